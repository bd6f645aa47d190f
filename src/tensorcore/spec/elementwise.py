"""What a row of the table of elementwise operations says. The rows are in `operations.py`."""

from __future__ import annotations

import enum
from collections.abc import Mapping
from typing import NamedTuple

# A complex body which is the real one, on the real and the imaginary parts in turn.
BY_PARTS = "by parts"
# From this cost on, a formula avoids computing a term twice.
COSTLY = 8
# Up to this size, NumPy raises a complex value to a whole power by multiplying.
MOST_LITERAL_EXPONENT = 100
# Up to this size, we do so for a real value, in twice its precision.
MOST_WHOLE_EXPONENT = 15


class Compute(enum.Enum):
    """The type to compute in, unless the call names one. It is the operands' common type, but for these cases."""

    COMMON = enum.auto()
    BOOL_AS_INT8 = enum.auto()
    FLOAT64 = enum.auto()  # For bool and integers.
    LEAST_FLOAT = enum.auto()  # For bool and integers: the narrowest float that holds them.
    BY_VALUE = enum.auto()  # Integers stay exact, even where no one type holds both.
    TRUTH = enum.auto()  # Always bool: an operand counts as whether it is not zero.
    CHOICE = enum.auto()  # The first operand is a condition, which takes no part in promotion.


class Result(enum.Enum):
    SAME = enum.auto()  # The type that it is computed in.
    BOOL = enum.auto()
    UINT8 = enum.auto()
    REAL = enum.auto()  # That type's real part.


class Build(enum.Enum):
    """How its CPU kernels are built. Each step up makes them faster, and the build longer."""

    PLAIN = enum.auto()  # One loop for each instruction set. Half precision is cast to float32 and back.
    HOISTED = enum.auto()  # Also a loop for a scalar last operand, which does the work on that only once.
    TUNED = enum.auto()  # Also prefetching, aligned and streaming stores, and kernels for half precision.


class Elementwise(NamedTuple):
    """An elementwise operation.

    `body` and `complex_body` name functions under ``tensorcore/ir/functions/``, which are the only definition of its
    arithmetic. The first takes nodes of any real type; if there is an `error`, of float32 or float64 alone.
    """

    name: str
    parameters: tuple[str, ...]
    kinds: str  # Those of the types that it computes in.
    body: str
    complex_body: str = ""
    summary: str = ""  # With one, it is a public function.
    example: tuple[str, str] = ("", "")  # Arguments, and what the call prints.
    written_in: str = ""  # The module of `ops/` that has its public function, if the usual signature will not do.
    aliases: tuple[str, ...] = ()
    in_numpy: bool = True  # NumPy has a ufunc or a function of this name.
    operator: str = ""  # Its name in the module `operator`.
    compute: Compute = Compute.COMMON
    result: Result = Result.SAME
    cost: int = 1  # Roughly its instructions, for real values.
    error: tuple[float, float] | None = None  # Its bounds in ULP, in float32 and float64. None: it has NumPy's bits.
    build: Build = Build.PLAIN
    # It is a power. The operations named here have its bits when the exponent is a Python number of that value.
    # One with two parameters is given the exponent too.
    exponents: Mapping[float, str] = {}

    # Each row is one of its kind.
    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__  # type: ignore[misc]

    @property
    def arity(self) -> int:
        return len(self.parameters)

    @property
    def public_names(self) -> tuple[str, ...]:
        return (self.name, *self.aliases) if self.summary else ()
