"""The manual's table of operations and devices."""

from __future__ import annotations

from tensorcore.spec.elementwise import Elementwise
from tensorcore.spec.operations import OPERATIONS
from tensorcore.spec.reductions import REDUCTIONS, Order, Reduction

_KINDS = {"b": "bool", "i": "integer", "f": "float", "c": "complex"}
_ORDERS = {Order.NEVER: "Exact", Order.ALWAYS: "Exact", Order.IF_INEXACT: "[Fixed order](numerics.md#the-orders)"}


def _line(names: tuple[str, ...], row: Elementwise | Reduction, accuracy: str) -> str:
    kinds = ", ".join(word for kind, word in _KINDS.items() if kind in row.kinds)
    summary = row.summary.replace("``", "`").replace("|", "\\|")
    return (
        f"| {', '.join(f'`{name}`' for name in names)} | {summary} | {kinds} | {accuracy} | yes | yes | yes | yes |\n"
    )


def _accuracy(row: Elementwise) -> str:
    return "Exact" if row.error is None else "{:g}, {:g} ULP".format(*row.error)


def page() -> str:
    lines = [_line(row.public_names, row, _accuracy(row)) for row in OPERATIONS.values() if row.summary]
    lines += [_line((row.name,), row, _ORDERS[row.order]) for row in REDUCTIONS.values() if row.summary]
    return f"""\
# Operations and devices

Each of these is a public function of `tc`, whose parameters are in the [API reference](api.md#operations). NumPy's
function or operator of the same name also runs it when given a [Tensor](tensors.md). The factorisations are in
[Linear algebra](linalg.md).

The column "Accuracy" has three kinds of entry:

- **Exact:** for real values, the result has NumPy's bits.
- **3, 2 ULP** and the like: the largest error in float32, then in float64, in units in the last place.
  [Complex values](numerics.md#elementwise-functions) have bounds of their own.
- **Fixed order:** the rounding depends on the order of the additions or multiplications, which is the same everywhere.

In the last four columns, "yes" means that the function runs there and gives the same bits: on any CPU, on any
[shards](sharding.md), on a GPU, and inside a [fused function](fuse.md). The GPU column was tested only in an
[emulator](cuda.md).

| Function | Meaning | Computes in | Accuracy | CPU | Shards | GPU | In `fuse` |
|---|---|---|---|---|---|---|---|
{"".join(lines)}\
| `scale` | `x * alpha`, for a scalar `alpha`. | bool, integer, float, complex | Exact | yes | yes | yes | yes |
| `reduce` | A reduction by name, bitwise ones too. | As that reduction | As that reduction | yes | yes | yes | yes |
| `linalg.norm` | The norm of vectors or matrices. | float, complex | {_ORDERS[Order.IF_INEXACT]} \
| yes | yes | yes | except norms that need singular values |
| `cov` | The covariance matrix. | float, complex | {_ORDERS[Order.IF_INEXACT]} \
| yes | yes | runs, with other bits | not supported |
| `matmul`, `dot`, `gemm` | Products. | bool, integer, float, complex | {_ORDERS[Order.IF_INEXACT]} \
| yes | yes | other bits for floating-point matrices | not supported |
| `einsum`, `tensordot`, `inner` | Sums of products over any axes. | bool, integer, float, complex \
| {_ORDERS[Order.IF_INEXACT]} | yes | yes | other bits for floating-point matrices | not supported |
| `vdot`, `vecdot` | Dot products that conjugate the first operand. | bool, integer, float, complex \
| {_ORDERS[Order.IF_INEXACT]} | yes | yes | yes | not supported |
| `outer` | Each value of one operand times each of the other. | bool, integer, float, complex | Exact \
| yes | yes | yes | not supported |
| `convolve`, `correlate` | Dot products over sliding windows. | bool, integer, float, complex \
| {_ORDERS[Order.IF_INEXACT]} | yes | yes | yes | not supported |
| `topk` | The `k` largest or smallest values along an axis. | bool, integer, float | Exact \
| yes | yes | not supported | not supported |
| `search` | The nearest rows. | 8-bit integer, float | {_ORDERS[Order.IF_INEXACT]} \
| yes | yes | not supported | not supported |
"""
