"""A kernel's launch, and the forms that its arguments take."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from tensorcore.backends.cuda.nvrtc import Kernel
from tensorcore.spec.dtypes import DType, Shape

if TYPE_CHECKING:
    from tensorcore.backends.cuda.device import Gpu

# Queues work on a GPU that is the current one. In its arguments, each array has become its pointer.
Action: TypeAlias = Callable[["Gpu", list[Any]], None]

_WORDS = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}


class Explanation(NamedTuple):
    """A pass over memory, as a fused function's `explain` shows it."""

    title: str
    graphs: Sequence[object]
    source: str


@dataclass(slots=True)
class Launch:
    """The action that queues a kernel."""

    kernel: Kernel
    grid: Shape
    block: Shape
    explain: Callable[[], Explanation] | None  # Only a kernel that begins a pass has one.

    def __call__(self, gpu: Gpu, args: list[Any]) -> None:
        gpu.load(self.kernel)(self.grid, self.block, args, self.kernel.shared_bytes, gpu.stream)


class Scalar(NamedTuple):
    """An argument that is made of a scalar on the host, whose value changes from call to call of a plan."""

    convert: Callable[[Any], Any]
    value: Any


def by_value(argument: Any) -> Any:
    """The bytes of a NumPy scalar or 0-d array, in the form that CuPy passes to a kernel fastest."""
    if type(argument) is np.int64:
        return argument
    array = np.asarray(argument).reshape(1)
    return array.view(_WORDS[array.itemsize])[0] if array.itemsize in _WORDS else array.view(f"V{array.itemsize}")


def scalar_argument(x: Any, dtype: DType, part: int = 0, parts: int = 1) -> Scalar:
    """One of the equal parts of a scalar on the host, after a cast to `dtype`."""
    if dtype.kind == "b":
        return Scalar(lambda value: np.uint8(value != 0), x)
    word = _WORDS[dtype.itemsize // parts]
    return Scalar(lambda value: np.frombuffer(np.asarray(value, dtype).tobytes(), word)[part], x)
