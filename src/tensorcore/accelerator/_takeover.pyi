import enum
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from tensorcore._kernels import Code, Contractor, Engine
from tensorcore.spec.dtypes import Array, DType

class Flags(enum.IntEnum):
    NEVER_RAISED = 0
    AS_RAISED = 1
    AUDITED = 2

class Handler: ...

class Hook:
    name: str
    reached: int
    taken: int
    live: bool
    def is_in_place(self) -> bool: ...
    def install(self) -> None: ...
    def remove(self) -> None: ...

class CallHook(Hook):
    target: Any
    watcher: Callable[..., None] | None
    def __init__(self, name: str, target: Any, handlers: Iterable[Handler], *, gets_dense: bool = True) -> None: ...

class LoopHook(Hook):
    ufunc: np.ufunc
    dtypes: tuple[DType, ...]

class Kernel:
    dtypes: tuple[DType, ...]
    def __init__(
        self,
        ufunc: Any,
        dtypes: Iterable[DType],
        code: Code,
        flags: Flags,
        short_cuts: Iterable[Kernel] = ...,
        exponents: Array | None = ...,
    ) -> None: ...

class KernelLoop(LoopHook):
    def __init__(self, ufunc: np.ufunc, dtypes: Iterable[DType], make: Callable[[], Kernel | None]) -> None: ...
    def kernel(self) -> Kernel: ...

class ExtremeLoop(KernelLoop):
    def __init__(
        self,
        ufunc: np.ufunc,
        dtypes: Iterable[DType],
        make: Callable[[], Kernel | None],
        *,
        largest: bool,
        skips_nan: bool,
    ) -> None: ...

class ProductLoop(LoopHook):
    def __init__(
        self, ufunc: np.ufunc, dtypes: Iterable[DType], contractor: Contractor, of_vectors: Contractor | None = None
    ) -> None: ...

class FactorisationLoop(LoopHook):
    def __init__(
        self, ufunc: np.ufunc, dtypes: Iterable[DType], function: Callable[..., bool | None], twin: np.ufunc
    ) -> None: ...

class Elementwise(Handler):
    def __init__(
        self, name: str, arity: int, plan: Callable[..., Kernel | None], *, is_ufunc: bool, divides: bool
    ) -> None: ...

class LongStacks(Handler):
    def __init__(self, handler: Handler, left_core: int, right_core: int) -> None: ...

class WarnsOfStacks(Handler):
    def __init__(self, handler: Handler) -> None: ...

class ByOwner(Handler):
    def __init__(self, handlers: dict[Any, list[Handler]]) -> None: ...

class Guarded(Handler):
    def __init__(self, handler: Handler, kinds: str, *, reduces: bool = False) -> None: ...

class UnlessScaling(Handler):
    def __init__(self, handler: Handler) -> None: ...

class UnlessNoZeros(Handler):
    def __init__(self, handler: Handler) -> None: ...

class Outer(Handler):
    def __init__(self, handler: Handler) -> None: ...

class Scan(Handler):
    def __init__(self, ufunc: np.ufunc) -> None: ...

class SubscriptHook(Hook): ...
class NoteVectors(Handler): ...

class Later:
    def __init__(self, load: Callable[[], Callable[..., Any]]) -> None: ...

class Delegate(Handler):
    def __init__(
        self,
        function: Callable[..., Any],
        *,
        reports: str | None = ...,
        is_silent: bool = ...,
        objects_to_nan: bool = ...,
        witness: int = 0,
    ) -> None: ...

class ForwardSubscripts(Delegate):
    def __init__(self, function: Callable[..., Any], keywords: Iterable[str], *, is_silent: bool = ...) -> None: ...

class Forward(Delegate):
    def __init__(
        self,
        function: Callable[..., Any],
        operands: tuple[str, ...],
        options: Mapping[str, tuple[Any, tuple[type, ...]]],
        *,
        positional: int | None = ...,
        implied: dict[str, Any] | None = ...,
        kinds: str = ...,
        dimensions: range = ...,
        ordered_from: int = ...,
        least_size: int = 1,
        exact_out: bool = False,
        follows_layout: bool = False,
        reports: str | None = ...,
        is_silent: bool = ...,
        objects_to_nan: bool = ...,
        witness: int = 0,
    ) -> None: ...

class Draws(Handler): ...

class UnlessDrawing(Handler):
    def __init__(self, handler: Handler) -> None: ...

class Sort(Handler):
    def __init__(self, method: Any, *, gives_indices: bool, is_partial: bool) -> None: ...

def forget_float_flags() -> None: ...
def in_order_of(x: Array, axis: Any, result: Any, mask: Array | None = None) -> Any: ...
def copy_handlers() -> dict[Any, Handler]: ...
def take_handler() -> Handler: ...
def subscript_hooks() -> list[Hook]: ...
def core_dimensions(ufunc: np.ufunc) -> list[list[str]]: ...
def fail_at_exit() -> None: ...
def libm_addresses(kernels: Engine) -> dict[str, int]: ...
def redirect_slots(kernels: Engine, bundle: str | None) -> bool: ...
def blas_fault(kernels: Engine, bundle: str) -> str | None: ...
def users_of_wide_blas() -> list[str]: ...
def is_drawing() -> bool: ...
def restore_slots() -> None: ...
def has_refused_libraries() -> bool: ...
def refused_libraries() -> list[str]: ...
