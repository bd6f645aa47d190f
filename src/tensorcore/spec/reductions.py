"""The table of reductions."""

from __future__ import annotations

import enum
import math
from typing import NamedTuple

from tensorcore.spec.dtypes import KINDS, DType, is_inexact


class State(enum.Enum):
    """What a partial result holds."""

    VALUE = enum.auto()
    POSITION = enum.auto()  # A value and its index. A step keeps the pair whose value it prefers, or else the earlier.


class Identity(enum.Enum):
    """The value that changes no partial result."""

    ZERO = enum.auto()
    ONE = enum.auto()
    ALL_BITS = enum.auto()
    # As in NumPy, these two are not the result of no values. That is an error.
    LOWEST = enum.auto()
    HIGHEST = enum.auto()


class Taken(enum.Enum):
    """What a step takes in of each value."""

    VALUE = enum.auto()
    SIZE = enum.auto()  # |x|
    SQUARED_SIZE = enum.auto()
    SQUARED_DEVIATION = enum.auto()  # |x - mean|², with the mean of the values that meet in the same result.


class Finish(enum.Enum):
    """What turns the last partial result into the result."""

    NOTHING = enum.auto()
    DIVIDE_BY_COUNT = enum.auto()
    SHIFT_TOWARDS_ONE = enum.auto()  # As src/native/reduce/scaled_product.hpp says.


class Order(enum.Enum):
    """When the result depends on the order of the values."""

    NEVER = enum.auto()
    IF_INEXACT = enum.auto()
    ALWAYS = enum.auto()


class Widening(enum.Enum):
    """What bool and integers are computed in, unless the call names a dtype."""

    NONE = enum.auto()
    TO_64_BITS = enum.auto()
    TO_FLOAT64 = enum.auto()
    TO_BOOL = enum.auto()  # For every type, and the call cannot name another.


class Reduction(NamedTuple):
    name: str
    step: str  # The elementwise operation that takes in a value, and that merges two partial results.
    identity: Identity
    order: Order
    state: State = State.VALUE
    finish: Finish = Finish.NOTHING
    kinds: str = KINDS
    widening: Widening = Widening.NONE
    kernels_of: str = ""  # The reduction whose native kernels it runs, if it has none of its own.
    summary: str = ""  # With one, it is a public function and a method.
    example: tuple[str, str] = ("", "")  # Arguments, and what the call prints.
    # A row with any of these is a statistic. Backends never see one: formula/statistics.py spells it with plain rows.
    taken: Taken = Taken.VALUE
    skips_nan: bool = False
    takes_root: bool = False

    def __hash__(self) -> int:
        """Rows are the keys of caches, and an enum's hash runs Python."""
        return hash(self.name)

    @property
    def is_statistic(self) -> bool:
        return self.taken is not Taken.VALUE or self.skips_nan

    @property
    def takes_initial(self) -> bool:
        return self.is_plain_fold or (self.skips_nan and self.finish is Finish.NOTHING)

    @property
    def takes_ddof(self) -> bool:
        return self.taken is Taken.SQUARED_DEVIATION

    @property
    def needs_values(self) -> bool:
        return self.identity in (Identity.LOWEST, Identity.HIGHEST)

    @property
    def takes_dtype(self) -> bool:
        return not self.needs_values and self.widening is not Widening.TO_BOOL

    @property
    def is_plain_fold(self) -> bool:
        """Whether it is its step and no more, as a ufunc's ``reduce`` is. `tc.reduce` takes these."""
        return self.state is State.VALUE and not self.kernels_of

    def is_scaled(self, compute: DType) -> bool:
        """Whether its partial results carry an exponent, so that they stay in range."""
        return self.step == "multiply" and is_inexact(compute)

    def order_matters(self, compute: DType) -> bool:
        return self.order is Order.ALWAYS or (self.order is Order.IF_INEXACT and is_inexact(compute))


_PLAIN = {
    row.name: row
    for row in (
        Reduction("sum", "add", Identity.ZERO, Order.IF_INEXACT, widening=Widening.TO_64_BITS,
                  summary="The sum, blocked and pairwise along every axis.",
                  example=("[[1, 2], [3, 4]], axis=0", "array([4, 6])")),
        Reduction("prod", "multiply", Identity.ONE, Order.IF_INEXACT, widening=Widening.TO_64_BITS,
                  summary="The product.", example=("[2, 3, 4]", "np.int64(24)")),
        Reduction("mean", "add", Identity.ZERO, Order.IF_INEXACT, finish=Finish.DIVIDE_BY_COUNT, kinds="fc",
                  widening=Widening.TO_FLOAT64, kernels_of="sum",
                  summary="The sum divided by the count; integers give float64, and no values give NaN.",
                  example=("[[1, 2], [3, 5]], axis=1", "array([1.5, 4. ])")),
        Reduction("max", "maximum", Identity.LOWEST, Order.NEVER,
                  summary="The largest value. NaN wins, and -0 is below +0.",
                  example=("[[1, 7], [3, 4]], axis=0", "array([3, 7])")),
        Reduction("min", "minimum", Identity.HIGHEST, Order.NEVER,
                  summary="The smallest value. NaN wins, and -0 is below +0.",
                  example=("[1.0, np.nan]", "np.float64(nan)")),
        Reduction("and", "bitwise_and", Identity.ALL_BITS, Order.NEVER, kinds="bui"),
        Reduction("or", "bitwise_or", Identity.ZERO, Order.NEVER, kinds="bui"),
        Reduction("xor", "bitwise_xor", Identity.ZERO, Order.NEVER, kinds="bui"),
        Reduction("any", "bitwise_or", Identity.ZERO, Order.NEVER, widening=Widening.TO_BOOL, kernels_of="or",
                  summary="Whether some value is not zero.", example=("[0.0, 0.5]", "np.True_")),
        Reduction("all", "bitwise_and", Identity.ALL_BITS, Order.NEVER, widening=Widening.TO_BOOL, kernels_of="and",
                  summary="Whether no value is zero.", example=("[0.0, 0.5]", "np.False_")),
        Reduction("argmax", "maximum", Identity.LOWEST, Order.ALWAYS, State.POSITION,
                  summary="The index of the first NaN, or else of the first largest value.",
                  example=("[1, 7, 7]", "np.int64(1)")),
        Reduction("argmin", "minimum", Identity.HIGHEST, Order.ALWAYS, State.POSITION,
                  summary="The index of the first NaN, or else of the first smallest value.",
                  example=("[[4, 2], [1, 3]], axis=1", "array([1, 0])")),
    )
}  # fmt: skip


def _without_nan(row: Reduction, summary: str, printed: str) -> Reduction:
    example = ("[1.0, np.nan, 5.0]", f"np.float64({printed})")
    kernels_of = row.kernels_of or row.name
    return row._replace(name=f"nan{row.name}", kernels_of=kernels_of, skips_nan=True, summary=summary, example=example)


_VAR = _PLAIN["mean"]._replace(
    name="var",
    taken=Taken.SQUARED_DEVIATION,
    summary="The variance: the mean of ``abs(x - x.mean()) ** 2``.",
    example=("[[1, 2], [3, 8]], axis=0", "array([1., 9.])"),
)
_STD = _VAR._replace(
    name="std",
    takes_root=True,
    summary="The standard deviation: the square root of the variance.",
    example=("[1, 3, 5], ddof=1", "np.float64(2.0)"),
)
_STATISTICS = (
    _VAR,
    _STD,
    _without_nan(_PLAIN["sum"], "The sum, in which NaN counts as 0.", "6.0"),
    _without_nan(_PLAIN["mean"], "The mean of the values that are not NaN.", "3.0"),
    _without_nan(_VAR, "The variance of the values that are not NaN.", "4.0"),
    _without_nan(_STD, "The standard deviation of the values that are not NaN.", "2.0"),
    _without_nan(_PLAIN["max"], "The largest value that is not NaN, or NaN if there is none.", "5.0"),
    _without_nan(_PLAIN["min"], "The smallest value that is not NaN, or NaN if there is none.", "1.0"),
)
REDUCTIONS = _PLAIN | {row.name: row for row in _STATISTICS}
OPPOSITES = {_PLAIN["max"]: _PLAIN["min"], _PLAIN["min"]: _PLAIN["max"]}


def _norm(plain: str, taken: Taken) -> Reduction:
    return _PLAIN[plain]._replace(
        name="norm", kinds="fc", widening=Widening.TO_FLOAT64, kernels_of=plain, summary="", taken=taken
    )


# The norms of vectors that are one reduction, by their `ord`.
NORMS = {
    2: _norm("sum", Taken.SQUARED_SIZE)._replace(takes_root=True),
    1: _norm("sum", Taken.SIZE),
    math.inf: _norm("max", Taken.SIZE),
    -math.inf: _norm("min", Taken.SIZE),
}

# What is left of a floating product that is beyond the range, for an `initial` that may bring it back.
SHIFTED_PROD = _PLAIN["prod"]._replace(finish=Finish.SHIFT_TOWARDS_ONE, kernels_of="prod", summary="")

# A product with a vector: a sum whose step takes in the product of two values, fused if they are real.
DOT = Reduction("dot", "add", Identity.ZERO, Order.IF_INEXACT)
