"""Comparisons of real values. The operands have one type, or are an int64 and a uint64 in either order."""

from __future__ import annotations

from collections.abc import Callable

from tensorcore.ir.dtypes import uint64
from tensorcore.ir.node import UOp


def _by_value(compare: Callable[[UOp, UOp], UOp], if_less: bool, if_greater: bool) -> Callable[[UOp, UOp], UOp]:
    def body(a: UOp, b: UOp) -> UOp:
        if a.dtype.kind == b.dtype.kind:
            return compare(a, b)
        is_negative, answer = (a < 0, if_less) if a.dtype.kind == "i" else (b < 0, if_greater)
        unsigned = compare(a.cast(uint64), b.cast(uint64))
        return is_negative | unsigned if answer else ~is_negative & unsigned

    return body


equal = _by_value(UOp.eq, if_less=False, if_greater=False)
not_equal = _by_value(UOp.ne, if_less=True, if_greater=True)
less = _by_value(UOp.__lt__, if_less=True, if_greater=False)
less_equal = _by_value(UOp.__le__, if_less=True, if_greater=False)
greater = _by_value(UOp.__gt__, if_less=False, if_greater=True)
greater_equal = _by_value(UOp.__ge__, if_less=False, if_greater=True)
