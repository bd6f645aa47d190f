"""Rewrites the arithmetic that processors lack in terms of what they all have, so that renderers stay small."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

from tensorcore.ir.dtypes import DType, float32, float64, is_half, signed_like, uint16, uint32
from tensorcore.ir.functions.division import fmod_of_magnitudes
from tensorcore.ir.functions.floats import with_sign_of
from tensorcore.ir.functions.pairs import two_sum
from tensorcore.ir.functions.powers import integer_power
from tensorcore.ir.graph import rewrite, walk
from tensorcore.ir.node import UOp, constant, elementwise, number_in
from tensorcore.ir.operations import spell_out
from tensorcore.ir.ops import COMPARISONS, SIGNATURES, Op, Routine
from tensorcore.spec.operations import OPERATIONS

# The operations that take many plain ones.
SUBROUTINES = frozenset({Op.FUNCTION, Op.POW, Op.FLOORDIV, Op.MOD})
# Beyond this cost in all, inlining would take longer to compile than a call takes to run. An upcast loop with a
# remainder counts each use twice.
_MOST_INLINED = 240
_COSTS = {Op.POW: 90, Op.FLOORDIV: 30, Op.MOD: 30}
_SHORT = 12  # A body of up to this cost is no longer than a call.


def cost_of(node: UOp) -> int:
    """Roughly the instructions behind a node. A constant right operand makes an integer power or division cheap."""
    if node.op is Op.FUNCTION:
        return OPERATIONS[node.arg].cost
    if node.op not in SUBROUTINES:
        return 1
    known = None if node.dtype.kind == "f" else number_in(node.src[1])
    return _SHORT if known is not None and (node.op is not Op.POW or 0 <= known < 256) else _COSTS[node.op]


def _inline(node: UOp, operands: tuple[UOp, ...]) -> UOp:
    if node.op is Op.FUNCTION:
        return inline_functions(spell_out(node.arg, operands), math.inf)
    if node.op is Op.POW:
        return integer_power(*operands)
    dtype = operands[0].dtype
    a, b = (operand.cast(float32) if is_half(dtype) else operand for operand in operands)
    return (_float_divmod if dtype.kind == "f" else _integer_divmod)(a, b)[node.op is Op.MOD].cast(dtype)


def inline_functions(kernel: UOp, most: float = _MOST_INLINED) -> UOp:
    """Spell out each of `SUBROUTINES`, unless there are so many that they should be called."""
    costs = [cost_of(node) for node in walk([kernel]) if node.op in SUBROUTINES]
    if not costs:
        return kernel
    few = sum(cost for cost in costs if cost > _SHORT) <= most

    def inline(node: UOp) -> UOp | None:
        return _inline(node, node.src) if node.op in SUBROUTINES and (few or cost_of(node) <= _SHORT) else None

    return rewrite(kernel, inline)


def subroutine(node: UOp, dtype: DType) -> tuple[str, UOp]:
    """The name of what computes a RARE or one of `SUBROUTINES` at the width of `dtype`, and a call of that."""
    op, operands = (Op.FUNCTION, node.src[2:]) if node.op is Op.RARE else (node.op, node.src)
    parameters = tuple(UOp(Op.SCALAR, dtype, (), f"p{number}") for number in range(len(operands)))
    return f"{node.arg or op}_{dtype}".replace(".", "_"), UOp(op, dtype, parameters, node.arg)


@functools.lru_cache(maxsize=64)
def body_of(call: UOp) -> UOp:
    """The lowered body of a node that `subroutine` gave."""
    return lower_arithmetic(_inline(call, call.src))


def lower_routine(routine: Routine) -> Routine:
    """A routine exists to keep its module short, so it calls the module's subroutines and inlines none.

    It runs only on a CPU, where a NaN that arithmetic gives has an operand's payload or none.
    """
    lower = functools.partial(_lower_node, keeps_payloads=True)
    return routine._replace(result=rewrite(inline_functions(routine.result, most=0), lower))


def _widen(x: UOp) -> UOp:
    """A half-precision value as float32."""
    if x.dtype.name == "float16":
        return x.cast(float32)
    bits = x.src[0] if x.op is Op.BITCAST else x.bitcast(uint16)
    # Between two operations the lanes can stay 32 bits wide, where `_narrow` would pack them and this unpack them.
    if bits.op is Op.CAST and bits.dtype.name == "uint16" and bits.src[0].dtype.name == "uint32":
        return (bits.src[0] << 16).bitcast(float32)
    return (bits.bitcast(uint16).cast(uint32) << 16).bitcast(float32)


def _narrow(x: UOp, dtype: DType, *, is_exact: bool = False, nans_fit: bool = False) -> UOp:
    """A float32 rounded to half precision. A NaN that fits has no low bits that rounding could carry upwards."""
    if dtype.name == "float16":
        return x.cast(dtype)
    bits = x.bitcast(uint32)
    if not is_exact:
        bits += 0x7FFF + (bits >> 16 & 1)
        bits = bits if nans_fit else x.ne(x).where(0x7FC00000, bits)
    return (bits >> 16).cast(uint16).bitcast(dtype)


def _round_to_odd(nearest: UOp, error: UOp) -> UOp:
    """Of the two values around ``nearest + error``, the one whose last bit is set.

    Rounding that to a narrower type gives what rounding the exact value would; rounding `nearest` may not.
    """
    bits = nearest.bitcast(signed_like(nearest.dtype))
    inexact = (error < 0) | (error > 0)
    towards_zero = (error < 0).ne(bits < 0).where(bits - 1, bits)
    return inexact.where(towards_zero | 1, bits).bitcast(nearest.dtype)


def _narrow_once(x: UOp, dtype: DType) -> UOp:
    """A float64 rounded directly to half precision."""
    single = x.cast(float32)
    return _narrow(_round_to_odd(single, x - single.cast(float64)), dtype)


def _to_odd_double(x: UOp) -> UOp:
    """An integer as a float64 that rounds to half precision as the integer does."""
    if x.dtype.bits < 64:
        return x.cast(float64)
    dropped = constant(0xFFF, x.dtype)
    folded = (x | (x & dropped) + dropped) & ~dropped
    return (abs(x.cast(float64)) < 2.0**53).where(x, folded).cast(float64)


def _half_cast(x: UOp, dtype: DType) -> UOp:
    if is_half(x.dtype):
        x = _widen(x)
    if not is_half(dtype):
        return x.cast(dtype)
    # An integer that float32 would round is beyond float16's range anyway.
    if x.dtype.kind != "f" and x.dtype.bits >= 32 and dtype.name == "bfloat16":
        x = _to_odd_double(x)
    return _narrow_once(x, dtype) if x.dtype.name == "float64" else _narrow(x.cast(float32), dtype)


def _half_arithmetic(node: UOp, keeps_payloads: bool) -> UOp:
    if node.op in (Op.NEG, Op.ABS):
        bits = node.src[0].bitcast(uint16)
        return (bits ^ 0x8000 if node.op is Op.NEG else bits & 0x7FFF).bitcast(node.dtype)
    operands = [_widen(source) for source in node.src]
    if node.op is Op.FMA:
        a, b, c = (operand.cast(float64) for operand in operands)
        return _narrow_once(_round_to_odd(*two_sum(a * b, c)), node.dtype)
    # float32 has more than twice the digits, so rounding twice gives the same result as rounding once.
    result = elementwise(node.op, *operands)
    if node.op in COMPARISONS:
        return result
    return _narrow(result, node.dtype, is_exact=node.op in (Op.MIN, Op.MAX), nans_fit=keeps_payloads)


def _float_divmod(a: UOp, b: UOp) -> tuple[UOp, UOp]:
    """Python's and NumPy's ``a // b`` and ``a % b``, down to the signs of zeros."""
    zero = constant(0, a.dtype)
    remainder = with_sign_of(fmod_of_magnitudes(abs(a), abs(b)), a)
    wrong_sign = remainder.ne(0) & (remainder < 0).ne(b < 0)
    quotient = (a - remainder) / b
    quotient = wrong_sign.where(quotient - 1, quotient)
    # The quotient is whole but for rounding, so this takes it to the nearest whole number.
    below = quotient.floor()
    whole = quotient.eq(0).where(with_sign_of(zero, a / b), (quotient - below > 0.5).where(below + 1, below))
    remainder = remainder.eq(0).where(with_sign_of(zero, b), wrong_sign.where(remainder + b, remainder))
    return b.eq(0).where(a / b, whole), remainder


def _integer_divmod(a: UOp, b: UOp) -> tuple[UOp, UOp]:
    """NumPy's ``a // b`` and ``a % b``: dividing by 0 gives 0, and the least integer over -1 wraps."""
    known, signed = number_in(b), a.dtype.kind == "i"
    if known is not None and known > 0 and known.bit_count() == 1:
        return a >> known.bit_length() - 1, a & known - 1
    # These two divisors make processors trap. Dividing by 1 instead also gives the right remainder, 0.
    traps = b.eq(0) | b.eq(-1) if signed else b.eq(0)
    divisor = b if known not in (None, 0, -1) else traps.where(1, b)
    quotient, remainder = elementwise(Op.QUOTIENT, a, divisor), elementwise(Op.REMAINDER, a, divisor)
    if signed:
        wrong_sign = remainder.ne(0) & ((remainder ^ b) < 0)
        quotient, remainder = wrong_sign.where(quotient - 1, quotient), wrong_sign.where(remainder + b, remainder)
    return traps.where(a * b, quotient), remainder


_LOGICAL: dict[Op, Callable[..., UOp]] = {
    Op.ADD: lambda a, b: a | b,
    Op.MAX: lambda a, b: a | b,
    Op.MUL: lambda a, b: a & b,
    Op.MIN: lambda a, b: a & b,
    Op.ABS: lambda a: a,
    Op.LT: lambda a, b: ~a & b,
    Op.LE: lambda a, b: ~a | b,
}


def _lower_node(node: UOp, keeps_payloads: bool = False) -> UOp | None:
    if node.op is Op.CAST and (is_half(node.dtype) or is_half(node.src[0].dtype)):
        return _half_cast(node.src[0], node.dtype)
    if node.op not in SIGNATURES or node.op in SUBROUTINES:
        return None
    dtype = node.src[0].dtype
    if is_half(dtype):
        return _half_arithmetic(node, keeps_payloads)
    if dtype.kind == "b" and node.op in _LOGICAL:
        return _LOGICAL[node.op](*node.src)
    if dtype.kind != "f" and node.op is Op.FMA:
        return node.src[0] * node.src[1] + node.src[2]
    return node.src[0] if dtype.kind == "u" and node.op is Op.ABS else None


def lower_arithmetic(kernel: UOp) -> UOp:
    return rewrite(kernel, _lower_node)


def _emulate_node(node: UOp) -> UOp | None:
    if node.op is not Op.CAST:
        return None
    x = node.src[0]
    if x.dtype.name == "float16":
        half = x.bitcast(uint16).cast(uint32)
        moved = (half & 0x7FFF) << 13
        # Multiplying corrects the exponent's bias, and normalises subnormals.
        finite = (moved.bitcast(float32) * 2.0**112).bitcast(uint32)
        return ((moved < 0x7C00 << 13).where(finite, moved | 0x7F800000) | (half & 0x8000) << 16).bitcast(float32)
    if node.dtype.name == "float16":
        magnitude = abs(x)
        bits = magnitude.bitcast(uint32)
        normal = (bits - (112 << 23) + 0xFFF + (bits >> 13 & 1)) >> 13
        # A unit in the last place of 0.5 is float16's least subnormal, so this addition does the rounding.
        subnormal = (magnitude + 0.5).bitcast(uint32) & 0x7FF
        beyond = x.ne(x).where(0x7E00, constant(0x7C00, bits.dtype))
        half = (magnitude < 65520).where((magnitude < 2.0**-14).where(subnormal, normal), beyond)
        return (half | x.bitcast(uint32) >> 16 & 0x8000).cast(uint16).bitcast(node.dtype)
    return None


def emulate_float16_casts(kernel: UOp) -> UOp:
    """For CPUs that cannot convert float16, after `lower_arithmetic`."""
    return rewrite(kernel, _emulate_node)
