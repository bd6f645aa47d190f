"""The floating `prod` of src/native/reduce/scaled_product.hpp, in the IR.

A partial result has the parts of the plain product, those of its significand, and its exponent.
"""

from __future__ import annotations

import functools
import math
import operator

import tensorcore.ir as ir
from tensorcore.backends.cuda.values import Parts, apply, choose
from tensorcore.ir.dtypes import unsigned_like
from tensorcore.ir.functions.floats import at_least, at_most, bits_of, format_of, power_of_two
from tensorcore.ir.node import UOp
from tensorcore.spec.dtypes import DType


def _split(partial: Parts) -> tuple[Parts, Parts, UOp]:
    parts = len(partial) // 2
    return partial[:parts], partial[parts:-1], partial[-1]


def _larger(a: UOp, b: UOp) -> UOp:
    return (a < b).where(b, a)


def _clamped(x: UOp, low: int, high: int) -> UOp:
    return at_most(at_least(x, low), high)


def _normalised(plain: Parts, significand: Parts, exponent: UOp | int) -> Parts:
    fraction_bits, bias = format_of(plain[0])
    fields = [bits_of(part) >> fraction_bits & 2 * bias + 1 for part in significand]
    field = _clamped(functools.reduce(_larger, fields), 1, 2 * bias)
    factor = power_of_two(2 * bias + 1 - field, significand[0])
    return (*plain, *(part * factor for part in significand), field.cast(ir.int64) - (bias + 1) + exponent)


def of_value(value: Parts) -> Parts:
    return _normalised(value, value, 0)


def _is_exactly_one(z: Parts) -> UOp:
    return z[0].eq(1) & bits_of(z[1]).eq(0)


def multiply(dtype: DType, a: Parts, b: Parts) -> Parts:
    (x, x_significand, x_exponent), (y, y_significand, y_exponent) = _split(a), _split(b)
    plain = apply("multiply", dtype, x, y)
    if dtype.kind == "c":
        plain = choose(_is_exactly_one(x), y, choose(_is_exactly_one(y), x, plain))
    return _normalised(plain, apply("multiply", dtype, x_significand, y_significand), x_exponent + y_exponent)


def _scaled(significand: Parts, exponent: UOp) -> Parts:
    like = significand[0]
    bias = format_of(like).bias
    first = _clamped(exponent, 1 - bias, bias - 2)
    second = _clamped(exponent - first, 1 - bias, bias)
    one, other = (power_of_two((step + bias).cast(unsigned_like(like.dtype)), like) for step in (first, second))
    return tuple((part + 0 if significand[1:] else part) * one * other for part in significand)


def _size(x: UOp) -> UOp:
    return (x < 0).where(-x, x)


def _is_finite(x: Parts) -> UOp:
    return (_size(x[0]) < math.inf) & (_size(x[-1]) < math.inf)


def finish(partial: Parts, shifted: bool) -> Parts:
    plain, significand, exponent = _split(partial)
    form = format_of(plain[0])
    if shifted:
        shift, most = (form.bias + 1) // 2 * 3, form.bias - 3
        return _scaled(significand, _clamped((exponent > 0).where(exponent - shift, exponent + shift), -most, most))
    scaled, epsilon = _scaled(significand, exponent), 2.0**-form.fraction_bits
    size = functools.reduce(_larger, map(_size, plain))
    tolerance = _larger(size * epsilon, at_most(size, form.least_normal * epsilon))
    are_close = [_size(x - y) <= tolerance for x, y in zip(plain, scaled, strict=True)]
    is_plain_right = functools.reduce(operator.and_, are_close, _is_finite(plain))
    return choose(is_plain_right | ~_is_finite(significand) if plain[1:] else is_plain_right, plain, scaled)
