"""The workloads of peers.py: inputs, how each library spells the work, and the target."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import ml_dtypes
import numpy as np

Shape = tuple[int, ...]

DTYPES = {
    "f16": np.float16, "bf16": ml_dtypes.bfloat16, "f32": np.float32, "f64": np.float64,
    "c64": np.complex64, "i8": np.int8, "u8": np.uint8, "i32": np.int32, "i64": np.int64,
    "u64": np.uint64, "bool": np.bool_,
}  # fmt: skip
# The ceiling that bounds each type's products, and how many of its multiplications one product takes at least.
# Bools are packed into bits, so only their traffic bounds them.
PEAKS = {
    "f16": ("float32", 1), "bf16": ("bfloat16", 1), "f32": ("float32", 1), "f64": ("float64", 1),
    "c64": ("float32", 4), "i8": ("int8", 1), "i32": ("int32", 1), "i64": ("int64", 1), "bool": (None, 1),
}  # fmt: skip


@dataclass(frozen=True)
class Case:
    """`spellings` maps a contender to an expression over the inputs a, b, c."""

    group: str
    name: str
    target: float  # fastest peer's time / tensorcore's time
    inputs: Callable[[np.random.Generator], list[np.ndarray]]
    spellings: dict[str, str]
    oracle: str  # NumPy expression over the inputs, with floats widened to double
    operations: float
    unit: str | None = None  # the key in ceilings.ARITHMETIC of the peak that bounds the operations
    setup: dict[str, str] = field(default_factory=dict)


def draw(rng: np.random.Generator, dtype: str, shape: tuple[int, ...]) -> np.ndarray:
    """Integers span their whole range; floats have a non-zero mean so that sums are well posed."""
    kind = np.dtype(DTYPES[dtype])
    if dtype == "bool":
        return rng.random(shape) < 0.03
    if kind.kind in "iu":
        return rng.integers(np.iinfo(kind).min, np.iinfo(kind).max, shape, kind, endpoint=True)
    values = rng.random(shape) - 0.4
    return (values + 1j * rng.random(shape) if kind.kind == "c" else values).astype(kind)


def arrays(dtype: str, *shapes: tuple[int, ...]) -> Callable:
    return lambda rng: [draw(rng, dtype, shape) for shape in shapes]


def label(shape: tuple[int, ...]) -> str:
    return "x".join(map(str, shape))


def matmul(
    group: str, dtype: str, left: Shape, right: Shape, target: float, x: str = "a", y: str = "b", **others: str | None
) -> Case:
    """`x` and `y` may be views of the inputs, such as `b.T`; `others` adds or drops (None) peers."""
    name = f"{dtype} {label(left)}{x[1:]} @ {label(right)}{y[1:]}"
    views = {"a": np.broadcast_to(0, left), "b": np.broadcast_to(0, right)}
    p, q = eval(x, views), eval(y, views)
    unit, multiplications = PEAKS[dtype]
    operations = 2.0 * p.size * (q.shape[-1] if q.ndim > 1 else 1) * multiplications
    spellings = {"tensorcore": f"tc.matmul({x}, {y})", "numpy": f"{x} @ {y}", "torch": f"{x} @ {y}"}
    oracle = others.pop("oracle", f"{x} @ {y}")
    spellings = {who: text for who, text in (spellings | others).items() if text}
    return Case(group, name, target, arrays(dtype, left, right), spellings, oracle, operations, unit)


def op(group: str, name: str, dtype: str, shapes: list[Shape], target: float, call: str, **others: str) -> Case:
    """`call` is the name and arguments that tensorcore and NumPy share."""
    spellings = {"tensorcore": f"tc.{call}", "numpy": f"np.{call}"} | others
    name = f"{dtype} {name} {' '.join(dict.fromkeys(map(label, shapes)))}"
    operations = math.prod(shapes[0]) * (2 if call.startswith("dot") else 1)
    unit = PEAKS[dtype][0] if dtype in PEAKS else None
    return Case(group, name, target, arrays(dtype, *shapes), spellings, spellings["numpy"], operations, unit)


def fused(name: str, dtype: str, shapes: list[Shape], target: float, body: str, numexpr: str) -> Case:
    compilers = {"tensorcore": "tc.fuse", "numba": "numba.njit(parallel=True, fastmath=True)", "jax": "jax.jit"}
    setup = {who: f"f = {compiler}(lambda a, b, c: {body})" for who, compiler in compilers.items()}
    spellings = {"tensorcore": "f(a, b, c)", "numpy": body, "torch": body, "numexpr": numexpr}
    spellings |= {"numba": "f(a, b, c)", "jax": "f(a, b, c).block_until_ready()"}
    name = f"{dtype} {name} {label(shapes[0])}"
    operations = math.prod(shapes[0]) * len(re.findall(r"[-+*]|sum", body))
    return Case("fused", name, target, arrays(dtype, *shapes), spellings, body, operations, PEAKS[dtype][0], setup)


def square(n: int) -> tuple[tuple[int, int], tuple[int, int]]:
    return (n, n), (n, n)


VIA_F32 = "(a.astype('f4') @ b.T.astype('f4')).astype(a.dtype)"
VIA_F64 = "(a.astype('f8') @ b.T.astype('f8')).astype('i4')"
PACKED = "nk.dots_packed(a, nk.dots_pack(b))"
TINY, CACHED, LARGE = (100,), (200_000,), (30_000_000,)

CASES = [
    matmul("gemm", "f32", *square(256), 1.1),
    matmul("gemm", "f32", *square(1024), 1.0),
    matmul("gemm", "f32", *square(2048), 1.0),
    matmul("gemm", "f64", *square(1024), 1.0),
    matmul("gemm", "f64", (1000, 777), (777, 1031), 1.0),
    matmul("gemm", "c64", *square(768), 1.0),
    matmul("gemm", "f32", (128, 768), (3072, 768), 1.1, y="b.T"),
    matmul("shapes", "f64", *square(4), 1.2, numpy="a.dot(b)"),
    matmul("shapes", "f32", *square(32), 1.2, numpy="a.dot(b)"),
    matmul("shapes", "f32", *square(96), 1.2, numpy="a.dot(b)"),
    matmul("shapes", "f32", (8, 4096), (4096, 4096), 1.5, y="b.T"),
    matmul("shapes", "f32", (4096, 4096), (4096,), 1.0),
    matmul("shapes", "f32", (4096,), (4096, 4096), 1.0),
    matmul("shapes", "f64", (200_000, 32), (200_000, 32), 1.5, x="a.T"),
    matmul("shapes", "f32", (1_000_000, 3), (3, 3), 3.0),
    matmul("shapes", "f64", (100_000, 3, 3), (100_000, 3, 3), 3.0),
    matmul("shapes", "f32", (5000, 16, 16), (5000, 16, 16), 1.5),
    matmul("shapes", "f32", (96, 128, 64), (96, 64, 128), 1.1),
    matmul("dtypes", "f16", *square(768), 1.5, y="b.T", numpy=VIA_F32, numkong=PACKED),
    matmul("dtypes", "bf16", *square(768), 1.1, y="b.T", numpy=VIA_F32),
    matmul("dtypes", "f16", (1, 4096), (4096, 4096), 1.0, y="b.T"),
    matmul("dtypes", "i8", *square(1024), 1.1, y="b.T", numpy=VIA_F64, oracle=VIA_F64, numkong=PACKED,
           torch="torch._int_mm(a, b.T)", tensorcore="tc.matmul(a, b.T, dtype='int32')"),
    matmul("dtypes", "i32", *square(512), 3.0),
    matmul("dtypes", "i64", *square(512), 2.5),
    matmul("dtypes", "bool", *square(1024), 8.0, numpy="a.astype('f4') @ b.astype('f4') > 0", torch=None,
           oracle="a.astype('f4') @ b.astype('f4') > 0"),
    op("vector", "dot", "f32", [TINY] * 2, 1.0, "dot(a, b)", numpy="a.dot(b)", torch="a @ b", numkong="nk.dot(a, b)"),
    op("vector", "dot", "f32", [CACHED] * 2, 1.0, "dot(a, b)", torch="a @ b", numkong="nk.dot(a, b)"),
    op("vector", "dot", "f64", [LARGE] * 2, 1.0, "dot(a, b)", torch="a @ b"),
    op("vector", "sum", "f64", [TINY], 1.0, "sum(a)", numpy="a.sum()", numkong="nk.sum(a)"),
    op("vector", "sum", "f32", [CACHED], 1.5, "sum(a)", torch="a.sum()", numkong="nk.sum(a)"),
    op("vector", "sum", "f32", [LARGE], 1.1, "sum(a)", torch="a.sum()", numkong="nk.sum(a)"),
    op("vector", "add", "f64", [TINY] * 2, 1.0, "add(a, b)", numpy="a + b", torch="a + b"),
    op("vector", "add", "f32", [CACHED] * 2, 1.0, "add(a, b)", torch="a + b", numkong="nk.add(a, b)"),
    op("vector", "add", "f32", [LARGE] * 2, 1.2, "add(a, b)", torch="a + b", numexpr="ne.evaluate('a + b')"),
    op("vector", "add with out=", "f32", [LARGE] * 3, 1.3, "add(a, b, out=c)", torch="torch.add(a, b, out=c)"),
    op("vector", "scale", "f64", [LARGE], 1.2, "scale(a, 2.5)", numpy="a * 2.5", torch="a * 2.5",
       numexpr="ne.evaluate('a * 2.5')"),
    op("vector", "add", "f16", [CACHED] * 2, 1.2, "add(a, b)", torch="a + b", numkong="nk.add(a, b)"),
    op("strided", "add transposed", "f64", [(3000, 3000)] * 2, 4.0, "add(a, b.T)", torch="a + b.T"),
    op("strided", "add, broadcasting", "f32", [(2_000_000, 3), (3,)], 3.0, "add(a, b)", torch="a + b"),
    op("strided", "sum axis 0", "f32", [(4000, 4000)], 1.3, "sum(a, axis=0)", torch="a.sum(0)"),
    op("strided", "sum axis 1", "f64", [(2_000_000, 3)], 8.0, "sum(a, axis=1)", torch="a.sum(1)"),
    op("strided", "sum axis 0", "f32", [(2_000_000, 3)], 4.0, "sum(a, axis=0)", torch="a.sum(0)"),
    op("strided", "max per channel", "u8", [(1080, 1920, 3)], 20.0, "max(a, axis=(0, 1))", torch="a.amax((0, 1))"),
    op("strided", "sum", "u8", [LARGE], 2.0, "sum(a)", torch="a.sum()", numkong="nk.sum(a)"),
    op("strided", "max", "f32", [LARGE], 1.0, "max(a)", torch="a.amax()"),
    op("strided", "xor", "u64", [(1_000_000,)], 1.5, "reduce(a, 'xor')", numpy="np.bitwise_xor.reduce(a)"),
    replace(
        op("edges", "x.T @ x of", "f64", [(2000, 1200)], 1.0, "matmul(a.T, a)", torch="a.T @ a"),
        operations=2000 * 1200 * 1201,  # one triangle
        unit="float64",
    ),
    matmul("edges", "f64", (4000,), (4000, 5000), 1.0),
    matmul("edges", "f64", (50_000, 120), (120,), 1.0),
    matmul("edges", "f32", (16_000, 5), (5,), 1.0),
    matmul("edges", "f32", (1, 1024), (4096, 1024), 0.7, y="b.T"),
    matmul("edges", "f64", (1, 100_000), (100_000, 1), 0.5),
    matmul("edges", "f32", (4096, 1, 768), (4096, 768, 1), 0.7),
    matmul("edges", "i8", (1, 1024), (4096, 1024), 1.0, y="b.T", numpy=VIA_F64, oracle=VIA_F64,
           torch="torch._int_mm(a, b.T)", tensorcore="tc.matmul(a, b.T, dtype='int32')"),
    op("edges", "max axis 1", "i32", [(300_000, 13)], 1.0, "max(a, axis=1)", torch="a.amax(1)"),
    op("edges", "add", "f32", [(30_000,)] * 2, 1.0, "add(a, b)", torch="a + b"),
    fused("2a+3b-c", "f64", [(10_000_000,)] * 3, 1.8, "2 * a + 3 * b - c", "ne.evaluate('2 * a + 3 * b - c')"),
    fused("polynomial", "f32", [CACHED] * 3, 3.0, "((a * b + c) * a + b) * a + c",
          "ne.evaluate('((a * b + c) * a + b) * a + c')"),
    fused("weighted distance", "f32", [(10_000_000,)] * 3, 6.0, "((a - b) * (a - b) * c).sum()",
          "ne.evaluate('sum((a - b) * (a - b) * c)')"),
]  # fmt: skip
