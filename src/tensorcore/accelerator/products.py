"""Hooks for ``matmul`` and ``dot``, and so for all that NumPy builds on them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tensorcore._kernels import Contractor, strided
from tensorcore.accelerator._takeover import (
    CallHook,
    Delegate,
    Forward,
    Guarded,
    Hook,
    LongStacks,
    NoteVectors,
    ProductLoop,
    UnlessScaling,
    WarnsOfStacks,
)
from tensorcore.accelerator.operands import (
    CORE,
    foremost_of,
    is_ours,
    is_transparent,
    like_the_foremost,
    product_operands,
    wrapped_like,
)
from tensorcore.accelerator.ufuncs import loops_of
from tensorcore.formula.equations import Equation, of_einsum
from tensorcore.formula.pairings import Pairing, pairings_of
from tensorcore.ops import products
from tensorcore.spec.dtypes import Array, DType
from tensorcore.spec.targets import common_shape

DOT_IS_SILENT = np.lib.NumpyVersion(np.__version__) < "2.3.0"


@functools.cache
def _forms_of(subscripts: str) -> list[tuple[Equation, list[Pairing]]]:
    equation = of_einsum(subscripts, *map(len, subscripts.partition("->")[0].split(",")))
    (pairing,) = pairings_of(equation, ())
    return [(equation, [form]) for form in dict.fromkeys([pairing, pairing._replace(as_vectors=True)])]


def product_loop(ufunc: np.ufunc, dtypes: tuple[DType, ...], subscripts: str, conjugates: bool = False) -> ProductLoop:
    """The subscripts are those of the loop's stacks, whose last label is summed."""
    return ProductLoop(ufunc, dtypes, *[Contractor(*form, dtypes[0], conjugates) for form in _forms_of(subscripts)])


def whole_stacks(
    compute: Callable[[Array, Array, Array], object],
    cores: tuple[int, int],
    a: Any,
    b: Any,
    /,
    out: Any = None,
    **options: Any,
) -> Any:
    """For a ufunc whose operands end in matrices or vectors, which have so many axes.

    NumPy would call our loop once for each short run of a stack whose axes it cannot join. As in NumPy, the axes of
    the result's stack lie in memory as the operands' do.
    """
    if not is_transparent(a, b):
        return NotImplemented
    x, y = np.asarray(a), np.asarray(b)
    dtype = np.result_type(x, y) if is_ours(x.dtype) and is_ours(y.dtype) else np.dtype(bool)
    if dtype.kind not in "fc" or not (x.size and y.size):
        return NotImplemented
    if cores == (1, 1) and type(options.get("axis")) is int:
        x, y = (np.moveaxis(z, options["axis"], -1) for z in (x, y))
        del options["axis"]
    if options.keys() - {"dtype"} or (options.get("dtype") is not None and dtype != options["dtype"]):
        return NotImplemented
    corners = [z[..., 0] if core == 1 else z[..., 0, 0] for z, core in zip((x, y), cores, strict=True)]
    if common_shape(*[z.shape for z in corners]) is None:
        return NotImplemented
    stack = np.nditer([*corners, None], op_dtypes=[None, None, bool]).operands[2]
    core = x.shape[x.ndim - cores[0] : -1] + y.shape[y.ndim - cores[1] + 1 :]
    if out is not None:
        if type(out) is not np.ndarray or (out.dtype, out.shape) != (dtype, stack.shape + core) or not out.flags.carray:
            return NotImplemented
        compute(x, y, out)
        return out
    layout = strided(stack, stack.shape + core, (*[4 * stride for stride in stack.strides], *(2, 1)[: len(core)]))
    out = np.empty_like(layout, dtype, "K")
    compute(x, y, out)
    return wrapped_like(foremost_of(a, b), out)


def plain_dot(x: Array, y: Array) -> Any:
    """Even with a scalar, NumPy gives a matrix to BLAS, whose result is in C order."""
    result = products.dot(x, y)
    return np.ascontiguousarray(result) if result.ndim == 2 else result


def _dot(a: Any, b: Any, out: Any = None) -> Any:
    """Any call that has got past ``__array_function__``."""
    if (operands := product_operands(a, b)) is None:
        return NotImplemented
    x, y = operands
    if out is None:
        return like_the_foremost(plain_dot(x, y), a, b)
    if not (isinstance(out, np.ndarray) and out.dtype == x.dtype and out.flags.carray):
        return NotImplemented
    if out.ndim != x.ndim + y.ndim - 2 if x.ndim and y.ndim else out.shape != x.shape + y.shape:
        return NotImplemented
    products.dot(x, y, np.asarray(out))
    return out if out.ndim else out[()]


def hooks() -> Iterator[Hook]:
    for dtypes in loops_of(np.matmul, "efdFD"):
        yield product_loop(np.matmul, dtypes, "smk,skn->smn")
    common = Forward(products.matmul, ("a", "b"), {"out": (None, (np.ndarray,))}, ordered_from=4, reports="matmul")
    stacks = LongStacks(Delegate(functools.partial(whole_stacks, products.matmul, (2, 2)), reports="matmul"), 2, 2)
    yield CallHook("matmul", np.matmul, [common, stacks, NoteVectors()])

    as_dot: dict[str, Any] = {"reports": "dot", "is_silent": DOT_IS_SILENT}
    plain = WarnsOfStacks(Forward(products.dot, ("a", "b"), {"out": (None, ())}, exact_out=True, **as_dot))
    general = UnlessScaling(WarnsOfStacks(Guarded(Delegate(_dot, **as_dot), "buifc")))
    yield CallHook("dot", np.dot, [plain])
    yield CallHook("dot", CORE._multiarray_umath.dot, [plain, general])
    yield CallHook("dot", np.ndarray.dot, [plain, general])
