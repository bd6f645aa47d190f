"""What the sharding logic asks of a pool: hold values, run functions on them, and hand arrays back."""

from __future__ import annotations

import os
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Self

from tensorcore.backends.devices import DeviceArray
from tensorcore.backends.pool import contractions, operations
from tensorcore.backends.pool.remote import Handle, Worker
from tensorcore.backends.pool.row_sums import run_row_sum
from tensorcore.backends.pool.selection import run_selection
from tensorcore.backends.pool.sharded import PackedCopies
from tensorcore.backends.pool.tasks import Layout
from tensorcore.backends.protocol import (
    Contraction,
    Correlation,
    Map,
    Operand,
    Product,
    Reduce,
    RowSum,
    Search,
    Selection,
)
from tensorcore.backends.registry import REPRODUCIBLE
from tensorcore.backends.staged import StagedBackend
from tensorcore.errors import BackendUnavailableError
from tensorcore.formula.stages import Schedule
from tensorcore.spec.dtypes import Array


class Pool(StagedBackend):
    """A backend whose devices are workers. The values that they hold never change."""

    # How many multiply-adds of a product pay for moving one byte.
    _work_per_byte: int
    # Whether `_gather` moves only the view. If not, it moves the whole value.
    _gathers_views = True

    def __init__(self) -> None:
        self._closed, self._parent = False, os.getpid()
        self._packed = PackedCopies()

    @property
    @abstractmethod
    def devices(self) -> tuple[Worker, ...]:
        """One device for each worker, for ``tc.asarray(x, device=...)``."""

    @property
    def available(self) -> bool:
        return bool(self.devices)

    @abstractmethod
    def _scatter(self, placements: Sequence[tuple[Worker, Array]]) -> list[Handle]:
        """Copy each array to its worker, in C order. They have all been read when this returns."""

    def _replicate(self, values: Array, devices: Sequence[Worker]) -> list[Handle]:
        """As `_scatter`, for one array that several workers need."""
        return self._scatter([(device, values) for device in devices])

    @abstractmethod
    def _submit(self, device: Worker, function: Callable[..., Any], handles: Sequence[Handle], nbytes: int) -> Handle:
        """Have a worker call `function` with these values, wherever they are. It does not wait.

        `nbytes` is the size of the largest array that the call is known to take or make.
        """

    def _together(self) -> AbstractContextManager[None]:
        """Within it, the pool may hold this thread's calls back, to submit them all at once."""
        return nullcontext()

    @abstractmethod
    def _wait(self, handles: Sequence[Handle]) -> None:
        """Block until all these values exist. As soon as one of them cannot, raise the reason."""

    @abstractmethod
    def _gather(self, views: Sequence[tuple[Handle, Layout, Array]]) -> None:
        """Wait for each value, and copy a view of it into the array."""

    def close(self) -> None:
        """Free all that the pool holds. Its tensors can no longer be used."""
        self._closed = True
        self._packed.clear()

    @property
    def _is_inherited(self) -> bool:
        """Whether this is a forked child, which has the pool's objects but none of the threads that serve them."""
        return os.getpid() != self._parent

    @property
    def _is_usable(self) -> bool:
        return not self._closed and not self._is_inherited

    def _check_open(self) -> None:
        if self._closed:
            raise BackendUnavailableError(
                f"the {self.name} pool has been closed and its tensors are gone; read or save results before close()"
            )
        if self._is_inherited:
            raise BackendUnavailableError(f"backend {self.name!r} is unavailable: {self.info}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(f"a {type(self).__name__} cannot be pickled or copied; make one in each process that needs it")

    def _map(self, request: Map, outs: Sequence[Operand | None]) -> list[Operand]:
        with self._together():
            return operations.run_map(request, outs)

    def _reduce(self, request: Reduce, out: Operand | None) -> Operand:
        with self._together():
            return operations.run_reduce(request, out)

    def _product(self, request: Product[Operand], out: Operand | None) -> Operand:
        with self._together():
            return operations.run_product(self, request, out)

    def _contract(self, request: Contraction) -> Operand:
        with self._together():
            return contractions.run_contraction(request)

    def _correlate(self, request: Correlation) -> Operand:
        with self._together():
            return contractions.run_correlation(request)

    def _sum_rows(self, request: RowSum) -> Operand:
        return run_row_sum(request)

    def _select(self, request: Selection | Search) -> tuple[Array, Array]:
        return run_selection(request)

    def _deliver(self, result: Operand, out: Operand | None, placed: Sequence[DeviceArray]) -> Operand:
        return operations.deliver(result, out, placed)

    def _describe(self, schedule: Schedule, arguments: Sequence[Any]) -> str:
        return REPRODUCIBLE._describe(schedule, arguments)
