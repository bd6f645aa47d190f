"""Reduces an angle that is not negative to whole quarter turns and a small rest."""

from __future__ import annotations

from typing import NamedTuple

from tensorcore.ir.functions.coefficients import PI, TURN_ZEROS, TURNS_PER_RADIAN
from tensorcore.ir.functions.floats import bits_of, format_of, split
from tensorcore.ir.functions.pairs import ordered_sum, two_product, two_sum
from tensorcore.ir.node import UOp, constant
from tensorcore.ir.numerics import encode

# Up to here, three floats hold enough of pi, and a rounded quotient keeps the rest within the polynomials' interval.
HUGE = {32: 2.0**18, 64: 2.0**40}
# A float64 angle comes no nearer than 2**-62 to a quarter turn. So after its own 53 bits, four pieces of this size
# leave the rest over 70 good bits.
_PIECE_BITS = 48


class Angle(NamedTuple):
    """``n * pi / 2 + r + low``, where `r` is at most about pi / 4."""

    shifted: UOp  # The low bits of this float are n.
    r: UOp
    low: UOp


def _nearest_quarter(x: UOp) -> tuple[UOp, UOp]:
    shifter = format_of(x).shifter
    shifted = x.fma(float(2 / PI), shifter)
    return shifted, shifted - shifter


def reduce_roughly(x: UOp) -> tuple[UOp, UOp]:
    """As `reduce`, with `low` rounded into `r`."""
    shifted, n = _nearest_quarter(x)
    for part in split(PI / 2, x.dtype, 3):
        x = n.fma(-part, x)
    return shifted, x


def reduce(x: UOp) -> Angle:
    """Up to `HUGE`, by Cody and Waite's method."""
    shifted, n = _nearest_quarter(x)
    first, second, third = split(PI / 2, x.dtype, 3)
    product, product_low = two_product(n, -second)
    r, low = ordered_sum(n.fma(-first, x), product)
    return Angle(shifted, r, low + n.fma(-third, product_low))


def _window(start: UOp) -> list[UOp]:
    """Three words of `TURNS_PER_RADIAN`, from the bit `start` on. Lanes cannot index a table, so they choose."""
    words = [constant(word, start.dtype) for word in TURNS_PER_RADIAN]
    for step in (8, 4, 2, 1):
        skips = (start & 64 * step).ne(0)
        words = [skips.where(words[place + step], words[place]) for place in range(step + 3)]
    offset = start & 63
    return [words[place] << offset | words[place + 1] >> 64 - offset for place in range(3)]


def _pieces(window: list[UOp], like: UOp) -> list[UOp]:
    """The window as a fraction, which is the sum of four floats."""
    a, b, c = window
    pieces = []
    for place, field in enumerate((a >> 16, a << 32 | b >> 32, b << 16 | c >> 48, c), 1):
        # The last place of this float is that of the piece.
        anchor = 2.0 ** (format_of(like).fraction_bits - place * _PIECE_BITS)
        pieces.append((field & (1 << _PIECE_BITS) - 1 | encode(anchor, like.dtype)).bitcast(like.dtype) - anchor)
    return pieces


def reduce_huge(x: UOp) -> Angle:
    """A float64 from `HUGE` on, by Payne and Hanek's method.

    It is an integer times a power of two. The bits of 1 / (2 pi) that this power moves above the point only give whole
    turns, so they are skipped.
    """
    form = format_of(x)
    fraction = bits_of(x) & (1 << form.fraction_bits) - 1
    integer = (fraction | encode(2.0**form.fraction_bits, x.dtype)).bitcast(x.dtype)
    start = (bits_of(x) >> form.fraction_bits) - (form.bias + form.fraction_bits - TURN_ZEROS)
    first, second, third, fourth = (two_product(integer, piece) for piece in _pieces(_window(start), x))
    # All the sums that keep no error here are exact.
    turns, error = two_sum((first.high - first.high.floor()) + first.low, second.high)
    shifted = turns.fma(4, form.shifter)
    turns, first_error = two_sum((shifted - form.shifter).fma(-0.25, turns), error + second.low)
    turns, second_error = two_sum(turns, third.high)
    turns_low = (first_error + second_error) + (third.low + fourth.high)
    turn, turn_low = split(2 * PI, x.dtype)
    r, low = two_product(turns, turn)
    # An infinity has no angle.
    return Angle(shifted, r + (x - x), turns_low.fma(turn, turns.fma(turn_low, low)))
