"""The manual's table of operations and devices."""

from __future__ import annotations

from collections import defaultdict

from tensorcore.spec.elementwise import Elementwise
from tensorcore.spec.operations import OPERATIONS
from tensorcore.spec.reductions import REDUCTIONS, Order

_KINDS = {"b": "bool", "i": "integer", "f": "float", "c": "complex"}
_ORDERS = {Order.NEVER: "Exact", Order.ALWAYS: "Exact", Order.IF_INEXACT: "Fixed order"}


def _kinds(kinds: str) -> str:
    words = [word for kind, word in _KINDS.items() if kind in kinds]
    return "Any type" if len(words) == len(_KINDS) else ", ".join(words)


def _rounded_line(row: Elementwise) -> str:
    assert row.error is not None
    names = ", ".join(f"`{name}`" for name in row.public_names)
    summary = row.summary.replace("``", "`").replace("|", "\\|")
    return f"| {names} | {summary} | {_kinds(row.kinds)} | {row.error[0]:g}, {row.error[1]:g} ULP |\n"


def _table(functions: list[tuple[str, str, str]]) -> str:
    """Takes each function's name, kinds and accuracy. Those that differ only in their names share a line."""
    names = defaultdict(list)
    for name, kinds, accuracy in functions:
        names[_kinds(kinds), accuracy].append(f"`{name}`")
    groups = sorted(names, key=lambda group: group[1] != "Exact")
    lines = [f"| {', '.join(names[kinds, accuracy])} | {kinds} | {accuracy} |" for kinds, accuracy in groups]
    return "\n".join(["| Functions | Compute in | Accuracy |", "|---|---|---|", *lines])


def page() -> str:
    public = [row for row in OPERATIONS.values() if row.summary]
    exact = [(name, row.kinds, "Exact") for row in public if row.error is None for name in row.public_names]
    rounded = [_rounded_line(row) for row in public if row.error is not None]
    reductions = [(row.name, row.kinds, _ORDERS[row.order]) for row in REDUCTIONS.values() if row.summary]
    return f"""\
# Operations and devices

Each of these is a function of `tc`. It means what NumPy's function of that name does, and the
[API reference](api.md#operations) describes those that NumPy lacks. NumPy's function or operator also runs it when
given a [Tensor](tensors.md). The factorisations are in [Linear algebra](linalg.md).

"Any type" means bool, integer, float or complex. Operands are promoted as in NumPy, so `tc.sin` takes integers, though
not complex values. The column "Accuracy" has three kinds of entry:

- **Exact:** for real values, the result has NumPy's bits, but for the
  [listed differences](numerics.md#differences-from-numpy).
- **3, 2 ULP** and the like: the largest error in float32, then in float64, in units in the last place.
  [Complex values](numerics.md#elementwise-functions) have bounds of their own.
- **Fixed order:** the rounding depends on the [order of the steps](numerics.md#the-orders), which is the same
  everywhere.

## Elementwise functions

{_table([*exact, ("scale", "bifc", "Exact")])}

The others are rounded:

| Function | Meaning | Computes in | Accuracy |
|---|---|---|---|
{"".join(rounded)}
## Reductions

{_table([*reductions, ("linalg.norm", "fc", "Fixed order")])}
| `reduce` | As the reduction that it names | The same |

`max` and `min` give NaN if any value is NaN, and `argmax` and `argmin` give the index of the first NaN.

## Products and selections

| Functions | Compute in | Accuracy | On a GPU |
|---|---|---|---|
| `matmul`, `dot`, `gemm`, `einsum`, `tensordot`, `inner` | Any type | Fixed order \
| Other bits for floating-point matrices |
| `cov` | float, complex | Fixed order | Other bits |
| `vdot`, `vecdot`, `convolve`, `correlate` | Any type | Fixed order | The same bits |
| `outer` | Any type | Exact | The same bits |
| `topk` | bool, integer, float | Exact | Not supported |
| `search` | 8-bit integer, float | Fixed order | Not supported |

## Where they run

Every function runs on any CPU and on [shards](sharding.md). The elementwise functions and reductions also run on a
[GPU](cuda.md) and inside a [fused function](fuse.md). Nothing in the last table can be fused, nor can a norm that needs
singular values. The bits are the same in all these places, with [a few exceptions](numerics.md#the-contract). The GPU's
bits have been tested only in an emulator.
"""
