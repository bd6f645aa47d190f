"""Measure the error of tensorcore and NumPy on values drawn uniformly from [0, 1), against a wider type."""

import numpy as np

import tensorcore as tc
from tensorcore.cli.accuracy import error_meter

CASES = [
    ("sum", "float32", [(10_000_000,)], {}),
    ("sum", "float64", [(10_000_000,)], {}),
    ("sum", "float32", [(1000, 1000)], {"axis": 1}),
    ("sum", "float32", [(2_000_000, 3)], {"axis": 0}),
    ("sum", "float16", [(10_000, 100)], {"axis": 0}),
    ("dot", "float32", [(10_000_000,)] * 2, {}),
    ("matmul", "float32", [(1000, 4096), (4096,)], {}),
    ("matmul", "float16", [(256, 256)] * 2, {}),
    ("matmul", "float32", [(1024, 1024)] * 2, {}),
    ("matmul", "float64", [(256, 1024), (1024, 256)], {}),
    ("matmul", "complex64", [(512, 512)] * 2, {}),
    ("matmul", "float32", [(32, 1_000_000), (1_000_000, 32)], {}),
]


def row(name: str, dtype: str, shapes: list[tuple[int, ...]], options: dict[str, int]) -> str:
    rng = np.random.default_rng(0)
    imaginary = 1j if np.dtype(dtype).kind == "c" else 0
    inputs = [(rng.random(shape) + imaginary * rng.random(shape)).astype(dtype) for shape in shapes]
    error = error_meter(lambda *wide: getattr(np, name)(*wide, **options), inputs)
    ours, theirs = (error(getattr(module, name)(*inputs, **options)) for module in (tc, np))
    work = ", ".join(["x".join(map(str, shape)) for shape in shapes] + [f"axis {i}" for i in options.values()])
    return f"| {name} | {dtype} | {work} | {ours:.2f} | {theirs:.2f} |"


if __name__ == "__main__":
    print("| Operation | dtype | Shapes | tensorcore | NumPy |\n|---|---|---|---|---|")
    for case in CASES:
        print(row(*case), flush=True)
