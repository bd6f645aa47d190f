"""What is asked of a backend. Every request has been checked: its shapes agree and its casts are allowed."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, SupportsIndex, TypeAlias, TypeVar

from tensorcore._kernels import Factoriser, Panels
from tensorcore.backends.devices import Device, DeviceArray, cast_operand
from tensorcore.formula.equations import Equation
from tensorcore.formula.pairings import Pairing
from tensorcore.formula.stages import Schedule
from tensorcore.formula.terms import Formula
from tensorcore.spec.dtypes import Array, DType, Shape, UnsupportedError
from tensorcore.spec.reductions import Reduction

Axes: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | None
# One on a device belongs to the backend that gets the request.
Operand: TypeAlias = Array | DeviceArray
Held = TypeVar("Held", bound=Operand, covariant=True)


class Map(NamedTuple):
    """A formula at each element of `shape`, to which the operands broadcast. It has a result for each output."""

    name: str
    formula: Formula
    operands: tuple[Operand, ...]
    shape: Shape


class Reduce(NamedTuple):
    """A reduction in `compute`, over `axes` of `domain`. `shape` either drops those axes or keeps them with length one.

    The values are those of the one operand; or of `formula`, and then several axes are taken in C order.
    """

    row: Reduction
    operands: tuple[Operand, ...]
    domain: Shape
    axes: tuple[int, ...]
    compute: DType
    dtype: DType
    shape: Shape
    formula: Formula | None = None


class Product(NamedTuple, Generic[Held]):
    """``alpha * matmul(a, b) + beta * addend``. The scalars are 0-d, in the accumulator's type; None stands for 1.

    The CPU also takes arrays for them, if both operands are matrices. With `panels`, `b` is only their outline.
    """

    a: Held
    b: Held
    dtype: DType
    shape: Shape
    alpha: Array | None = None
    beta: Array | None = None
    addend: Held | None = None
    panels: Panels | None = None

    def unpacked(self) -> Product[Held | Array]:
        request: Product[Any] = self
        return request if self.panels is None else request._replace(b=self.panels.unpacked(), panels=None)


class RowSum(NamedTuple):
    """``function(cut, shared)``, which sums over the rows of the operands in `cut` as a product of matrices would.

    So it may be called on any subtree of those rows, and the results added. It takes operands of any one device.
    """

    function: Callable[[Sequence[Operand], Sequence[Operand]], Operand]
    cut: tuple[Operand, ...]
    shared: tuple[Operand, ...]
    dtype: DType
    shape: Shape


class Einsum(NamedTuple):
    """An equation, computed in `dtype` by at least one pairing. Each operand promotes to that type or rounds to it."""

    name: str
    equation: Equation
    pairings: tuple[Pairing, ...]
    operands: tuple[Operand, ...]
    dtype: DType
    conjugates: bool  # The first operand.
    order: str = "K"  # Of a new result.
    most_elements: int = 0  # The caller's limit on an intermediate result, if it has one.


class Contraction(NamedTuple):
    """The sum of ``a * b`` over `axes` of `domain`, taken in C order. Both have its number of axes, and broadcast.

    The order is that of a product with a vector if `as_vectors`, and else that of two matrices. `shape` keeps the
    summed axes with length one.
    """

    a: Operand
    b: Operand
    domain: Shape
    axes: tuple[int, ...]
    as_vectors: bool
    conjugates: bool  # Takes the complex conjugate of `a`. Only with `as_vectors`.
    dtype: DType
    shape: Shape


class Correlation(NamedTuple):
    """For each lag, the dot product of the vectors ``a[lag:]`` and `v`, over the part in which they overlap.

    If it `reverses`, `v` is read backwards, and otherwise it is conjugated.
    """

    a: Operand
    v: Operand
    reverses: bool
    lags: range
    dtype: DType


class Selection(NamedTuple):
    """The `k` largest or smallest values along an axis, and their indices."""

    x: Operand
    k: int
    axis: int
    largest: bool


class Search(NamedTuple):
    """For each row of `queries`, its scores in `dtype` with the `k` nearest `rows`, and their indices."""

    queries: Array
    rows: Operand
    k: int
    metric: str
    dtype: DType


class Factorisation(NamedTuple):
    factoriser: Factoriser
    a: Array
    b: Array | None = None
    cutoff: float = 0


class Backend(ABC):
    """A place where operations run.

    Attributes
    ----------
    name : str
    available : bool
        Whether it can run here.
    info : str
        What it runs on; if it is unavailable, the reason and the remedy.
    """

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def available(self) -> bool: ...

    @property
    @abstractmethod
    def info(self) -> str: ...

    # There is a method for each family of operations, which declines until a backend overrides it. One with `out` fills
    # and returns that, or makes a new result where it is None. An `out` may overlap the operands. A new result is on a
    # device if an operand is.

    def _declined(self, name: str) -> UnsupportedError:
        return UnsupportedError(f"{name} is not supported by backend {self.name!r}; move the tensor with .to('cpu')")

    def _map(self, request: Map, outs: Sequence[Operand | None]) -> list[Operand]:
        raise self._declined(request.name)

    def _reduce(self, request: Reduce, out: Operand | None) -> Operand:
        raise self._declined(request.row.name)

    def _product(self, request: Product[Operand], out: Operand | None) -> Operand:
        raise self._declined("matmul")

    def _einsum(self, request: Einsum, out: Operand | None) -> Operand:
        raise self._declined(request.name)

    def _correlate(self, request: Correlation) -> Operand:
        raise self._declined("correlate")

    def _select(self, request: Selection | Search) -> tuple[Array, Array]:
        """Both results are on the CPU."""
        raise self._declined("topk" if isinstance(request, Selection) else "search")

    def _factorise(self, request: Factorisation) -> tuple[bool, list[Array]]:
        """Whether it succeeded for every matrix, and the results in double precision."""
        raise self._declined(f"linalg.{request.factoriser.name}")

    def _statistic(self, request: Reduce, ddof: float, out: Operand | None) -> Operand | None:
        """A short cut. Without one, `_run` gets the statistic's graph."""
        return None

    @abstractmethod
    def _run(self, schedule: Schedule, arguments: Sequence[Any], outs: tuple[Any, ...] | None) -> list[Operand]:
        """All the stages of a graph, for operands and Python numbers whose shapes have yet to be checked."""

    @abstractmethod
    def _describe(self, schedule: Schedule, arguments: Sequence[Any]) -> str:
        """The code that `_run` would run, for people to read."""

    def _store(self, name: str, result: Operand, out: Operand) -> Operand:
        """Cast `result` into `out`, however much is lost."""
        result = cast_operand(result, out.dtype.newbyteorder("="))
        return self._map(Map(name, Formula.copy_of(result.dtype), (result,), result.shape), [out])[0]

    def _sum_rows(self, request: RowSum) -> Operand:
        return request.function(request.cut, request.shared)

    def _device_named(self, operation: str, name: str) -> Device | None:
        """None if the name is not of the form that this backend's devices have."""
        return None

    def _holds(self, producer: Any) -> bool:
        """Whether the memory of a DLPack producer is on the kind of device that this backend has."""
        return False

    def _borrow(self, operation: str, producer: Any, *, writeable: bool) -> DeviceArray:
        """The memory of a producer that it `_holds`."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<backend {self.name}{'' if self.available else ', unavailable'}: {self.info}>"
