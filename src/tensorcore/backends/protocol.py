"""What the facade asks of a backend. Every request has been checked: its shapes agree and its casts are allowed."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, TypeAlias

from tensorcore._kernels import Panels
from tensorcore.dtypes import Array, DType

Shape: TypeAlias = tuple[int, ...]
Operand: TypeAlias = Any  # A NumPy array, or a DeviceArray of the backend that gets the request.


class Map(NamedTuple):
    """An elementwise operation on one or two operands, which broadcast to `shape`."""

    op: str
    operands: tuple[Operand, ...]
    dtype: DType
    shape: Shape


class Reduce(NamedTuple):
    """A reduction of `x`, cast to `compute`. `shape` either drops the reduced axes or keeps them with length one."""

    op: str
    x: Operand
    axes: tuple[int, ...]
    compute: DType
    dtype: DType
    shape: Shape


class Product(NamedTuple):
    """``alpha * matmul(a, b) + beta * addend``. The scalars are 0-d, in the accumulator's type; None stands for 1."""

    a: Operand
    b: Operand
    dtype: DType
    shape: Shape
    alpha: Array | None = None
    beta: Array | None = None
    addend: Operand | None = None
    panels: Panels | None = None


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

    # Each of these fills and returns `out`, or a new result if it is None. `out` may overlap the operands.

    @abstractmethod
    def _map(self, request: Map, out: Operand | None) -> Operand: ...

    @abstractmethod
    def _reduce(self, request: Reduce, out: Operand | None) -> Operand: ...

    @abstractmethod
    def _product(self, request: Product, out: Operand | None) -> Operand: ...

    def __repr__(self) -> str:
        return f"<backend {self.name}{'' if self.available else ', unavailable'}: {self.info}>"
