"""Groups of calls on shared operands, and a way for many threads to make them at once.

The calls of a group go to one function with different types, shapes and layouts, so each undoes what the last one had
cached. Most arrays are small, so that the threads spend their time in the binding and not in the kernels.
"""

import concurrent.futures
import functools
import hashlib
import itertools
import sys
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

import numpy as np

import tensorcore as tc

Group = list[Callable[[], Any]]
THREADS = 8
FLOATS = ("float16", "float32", "float64", "complex64", "complex128")
TYPES = ("int8", "uint16", "int32", "int64", *FLOATS)
# Enough for a call to release the GIL, use the library's threads, and take its result from the cache of blocks.
LARGE = (300, 300)


def at_once(work: Callable[[int], Any]) -> list[Any]:
    """What `work` gives for the number of each thread. They all start together."""
    barrier = threading.Barrier(THREADS)

    def start(number: int) -> Any:
        barrier.wait()
        return work(number)

    with concurrent.futures.ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(start, range(THREADS)))


def bits(result: Any) -> Hashable:
    if isinstance(result, tuple):
        return tuple(map(bits, result))
    array = np.asarray(result)
    return type(result), array.dtype, array.shape, array.tobytes()


def digests(results: Iterable[Hashable]) -> list[str]:
    return [hashlib.sha256(repr(result).encode()).hexdigest() for result in results]


def together(group: Group, rounds: int) -> list[list[str]]:
    """For each call, the digests of the different results that the threads got."""

    def work(number: int) -> list[set[Hashable]]:
        seen = [{bits(call())} for call in group]  # The threads meet at each first call, and are apart afterwards.
        for k in [(k + number) % len(group) for k in range(len(group))] * (rounds - 1):
            seen[k].add(bits(group[k]()))
        return seen

    sys.setswitchinterval(1e-5)
    return [digests(set().union(*seen)) for seen in zip(*at_once(work), strict=True)]


def alone(group: Group) -> list[list[str]]:
    return [digests([bits(call())]) for call in group]


def values(dtype: str, shape: tuple[int, ...]) -> np.ndarray:
    real, imaginary = np.random.default_rng(shape).uniform(1, 3, (2, *shape))
    x = (real + 1j * imaginary if dtype.startswith("complex") else real).astype(dtype)
    x.flags.writeable = False
    return x


def matrices(types: tuple[str, ...] = TYPES) -> list[np.ndarray]:
    layouts = [((5, 5), lambda x: x), ((4, 4), np.transpose), ((6, 3), lambda x: x[::-2])]
    return [view(values(dtype, shape)) for shape, view in layouts for dtype in types]


def each(functions: list[Callable[[Any], Any]], operands: list[Any]) -> Iterator[Group]:
    return ([functools.partial(function, x) for x in operands] for function in functions)


def shortest() -> Iterator[Group]:
    """These take the way that skips parsing, if their types are those of the last call on any thread."""
    vectors = [values(dtype, (3,)) for dtype in TYPES]
    for function, arity in ((tc.add, 2), (tc.dot, 2), (tc.sum, 1)):
        yield [functools.partial(function, *[x] * arity) for x in vectors]


def elementwise() -> Iterator[Group]:
    functions = [lambda x: tc.add(x, x), lambda x: tc.multiply(x, 1.5), lambda x: tc.add(x, x[0], np.empty_like(x))]
    yield from each([*functions, tc.exp, lambda x: tc.power(x, 2), lambda x: tc.where(x == 2, x, 0)], matrices())


def large() -> Iterator[Group]:
    operands = [values(dtype, LARGE) for dtype in ("int32", "float32", "float64")]
    functions = [lambda x: tc.add(x, x.T), tc.exp, lambda x: tc.sum(x, 0), lambda x: tc.matmul(x[:40], x)]
    yield from each([*functions, lambda x: tc.topk(x, 3), lambda x: tc.linalg.inv(x[:70, :70])], operands)


def products() -> Iterator[Group]:
    functions = [
        lambda x: tc.matmul(x, x),
        lambda x: tc.dot(x[0], x[1]),
        lambda x: tc.gemm(x, x, x, alpha=2),
        lambda x: tc.einsum("ij,kj->ik", x, x),
        lambda x: tc.einsum("ij,jk,kl->li", x, x, x),
        lambda x: tc.tensordot(x, x),
        lambda x: tc.outer(x[0], x[1]),
        lambda x: tc.convolve(x[0], x[1]),
    ]
    yield from each(functions, matrices())
    for weights in [tc.pack(values(dtype, (5, 70))) for dtype in ("int8", "float16", "float32")]:
        yield from each([functools.partial(tc.matmul, b=weights)], [values(dtype, (3, 5)) for dtype in TYPES])


def reductions() -> Iterator[Group]:
    functions = [tc.sum, tc.mean, lambda x: tc.argmax(x.real, 0), lambda x: tc.nanvar(x, 1), tc.cov, tc.linalg.norm]
    yield from each([*functions, lambda x: tc.linalg.norm(x, 1)], matrices())


def programs() -> Iterator[Group]:
    """There are more kinds of call than a reduction keeps programs for."""
    kinds = itertools.product(TYPES, range(1, 5), (False, True), (1, np.array(1, "int8")))
    yield [
        functools.partial(tc.sum, values(dtype, (2,) * ndim), axis, keepdims=keepdims, initial=initial)
        for dtype, ndim, keepdims, initial in kinds
        for axis in range(ndim)
    ]


def factorisations() -> Iterator[Group]:
    functions = [getattr(tc.linalg, name) for name in ("inv", "slogdet", "qr", "eigh", "svd")]
    yield from each([*functions, lambda x: tc.linalg.solve(x, x[0])], matrices(FLOATS[1:]))


def selections() -> Iterator[Group]:
    yield from each([lambda x: tc.topk(x, 2), lambda x: tc.topk(x, 1, 0, largest=False)], matrices(TYPES[:-2]))
    yield from each([lambda x: tc.search(x[:2], x, 2), lambda x: tc.search(x, x, 1, "l2")], matrices(FLOATS[:3]))


def tensors() -> Iterator[Group]:
    functions = [lambda t: t + t, lambda t: 2 * t[1:], lambda t: t @ t.T, lambda t: t.sum(0), np.exp, np.mean]
    yield from each(functions, [tc.asarray(x) for x in matrices()])


def fused() -> Iterator[Group]:
    """The threads also load the tracer and the compiler."""
    shared: dict[str, Any] = {}

    def call(x: np.ndarray) -> Any:
        if not shared:
            shared.setdefault("distance", tc.fuse(lambda a, b: np.sqrt(((a - b) ** 2).sum(axis=-1))))
        return shared["distance"](x, x[0])

    yield from each([call], matrices(("int32", "float32", "float64")))


def fused_beside_changes() -> Iterator[Group]:
    """What the function takes from outside keeps changing, but never its result."""
    outside = {"factor": 2.5, "step": 0}
    function = tc.fuse(lambda x: x * outside["factor"] if outside["step"] >= 0 else x)

    def with_an_equal_factor(x: np.ndarray) -> Any:
        outside["factor"] = float("2.5")
        return function(x)

    def with_a_new_trace(x: np.ndarray) -> Any:
        outside["step"] += 1
        return function(x)

    operands = matrices(("float32", "float64"))
    steady = [call for group in each([function, with_an_equal_factor], operands) for call in group]
    yield steady * 10
    yield [*steady * 10, functools.partial(with_a_new_trace, operands[0])]


def first_uses() -> Iterator[Group]:
    """Each thread starts with another of the parts that are loaded late, which import each other."""
    x, order = values("float32", (5, 5)), itertools.count()

    def accelerated_exp() -> Any:
        with tc.accelerate():
            return np.exp(x)

    uses = [lambda: tc.fuse(np.exp)(x), accelerated_exp, lambda: tc.ir.scalar("x", tc.ir.float32), lambda: tc.shard]

    def use_all() -> Any:
        first = next(order)
        results = {k % len(uses): uses[k % len(uses)]() for k in range(first, first + len(uses))}
        return results[0], results[1]

    yield [use_all]


def accelerated() -> Iterator[Group]:
    """Each call turns the hooks on, unless another thread has."""

    def call(function: Callable[[Any], Any], x: np.ndarray) -> Any:
        with tc.accelerate():
            return function(x)

    functions = [
        np.exp,
        lambda x: np.log(x, out=np.zeros_like(x), where=x.real > 2),
        lambda x: x.sum(0, keepdims=True),
        lambda x: np.var(x, axis=1, ddof=1),
        lambda x: x @ x,
        lambda x: np.matmul(x.tolist(), x[0]),
        np.linalg.inv,
    ]
    yield from each([functools.partial(call, function) for function in functions], matrices(FLOATS[1:]))


def beside_switches() -> Iterator[Group]:
    """NumPy's exact functions give the same bits whether or not they meet a hook."""

    def switch(strict: bool) -> int:
        with tc.accelerate(strict):
            return 0

    functions = [lambda x: x + x, lambda x: np.maximum(x, 2, dtype=float), np.max, lambda x: x.argsort(kind="stable")]
    for group in each(functions, [*matrices(TYPES[:-2]), values("float64", (100, 100))]):
        yield [functools.partial(switch, False), *group * 3, functools.partial(switch, True), *group * 3]
