"""The operators and the reductions' methods, made from the tables for Tensor, ShardedTensor and traced values."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tensorcore import _kernels
from tensorcore.backends.protocol import Axes
from tensorcore.ops import products, reductions
from tensorcore.spec.elementwise import Compute
from tensorcore.spec.operations import OPERATIONS
from tensorcore.spec.reductions import REDUCTIONS
from tensorcore.tensor import numpy_calls

if TYPE_CHECKING:
    from numpy.lib.mixins import NDArrayOperatorsMixin as _Typed
else:
    _Typed = object


class OperatorForm(NamedTuple):
    """One form of an operator."""

    operation: Any
    symbol: str  # Its name between the underscores, as "add".
    reflected: bool = False
    in_place: bool = False

    def on_arrays(self, *operands: Any, in_place: bool) -> Any:
        return getattr(operator, f"__{'i' * in_place}{self.symbol}__")(*operands)


class Operators(_Typed):
    __slots__ = ()

    def _operate(self, form: OperatorForm, *other: Any) -> Any:
        """What an operator gives. The binding does not ask when the operands are plain and on the CPU."""
        raise NotImplementedError

    def __divmod__(self, other: Any) -> Any:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> Any:
        return other // self, other % self

    def reduce(self, op: str, axis: Axes = None, **options: Any) -> Any:
        """`tc.reduce` of this tensor."""
        return reductions.reduce(self, op, axis, **options)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


def _add_operator(form: OperatorForm) -> None:
    def method(self: Operators, *other: Any) -> Any:
        return self._operate(form, *other)

    prefix = "r" * form.reflected + "i" * form.in_place
    compiled = _kernels.Operator(form.operation, method, form.reflected, form.in_place)
    setattr(Operators, f"__{prefix}{form.symbol}__", compiled)


def _add_method(function: Callable[..., Any]) -> None:
    """The method that is NumPy's `function` applied to the tensor, and that also takes ``backend=``."""
    ours = numpy_calls.FUNCTIONS[function]
    has_short_cut = ours is not products.dot  # Its second operand may have arithmetic of its own.

    def method(self: Operators, *args: Any, **kwargs: Any) -> Any:
        if "backend" in kwargs or (has_short_cut and len(args) <= 1 and kwargs.keys() <= {"axis", "keepdims"}):
            return ours(self, *args, **kwargs)
        return function(self, *args, **kwargs)

    method.__name__, method.__doc__ = function.__name__, f"`tc.{function.__name__}` of this tensor."
    setattr(Operators, function.__name__, method)


def _add_all() -> None:
    arithmetic = [OperatorForm(products.matmul, "matmul")]
    for row in OPERATIONS.values():
        if row.operator:
            form = OperatorForm(numpy_calls.UFUNCS[getattr(np, row.name)], row.operator.rstrip("_"))
            # Python reflects a comparison by itself.
            if row.arity == 2 and row.compute is not Compute.BY_VALUE:
                arithmetic.append(form)
            else:
                _add_operator(form)
    for form in arithmetic:
        _add_operator(form)
        _add_operator(form._replace(reflected=True))
        _add_operator(form._replace(in_place=True))
    for name in ("dot", *(row.name for row in REDUCTIONS.values() if row.summary)):
        if hasattr(np.ndarray, name):
            _add_method(getattr(np, name))


_add_all()
