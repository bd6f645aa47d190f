from collections.abc import Callable, Hashable, Iterable, Sequence
from contextvars import ContextVar
from types import ModuleType
from typing import Any, final

from tensorcore.spec.dtypes import Array, DType, Number, Shape
from tensorcore.spec.elementwise import Elementwise
from tensorcore.spec.reductions import Reduction

@final
class Settings:
    def __init__(self, threads: int, backend: Any, engine: Engine | None) -> None: ...
    @property
    def threads(self) -> int: ...
    @property
    def backend(self) -> Any: ...

class Wrapper: ...

class Holder(Wrapper):
    _data: Any
    _base: Any
    _is_scalar: bool
    def __getitem__(self, index: Any) -> Any: ...
    def __setitem__(self, index: Any, values: Any) -> None: ...

class Operation:
    def __init__(self, function: Callable[..., Any], coercion: ModuleType) -> None: ...
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...

class ElementwiseOperation(Operation):
    _row: Elementwise
    def __init__(
        self,
        function: Callable[..., Any],
        coercion: ModuleType,
        row: Elementwise,
        plan: Callable[..., Any],
        elsewhere: Callable[..., Any],
        scalar: bool = False,
    ) -> None: ...

class ReductionOperation(Operation):
    def __init__(
        self, function: Callable[..., Any], coercion: ModuleType, rows: dict[Any, Reduction], facade: ModuleType
    ) -> None: ...

class NormOperation(ReductionOperation):
    def __init__(
        self,
        function: Callable[..., Any],
        coercion: ModuleType,
        rows: dict[Any, Reduction],
        facade: ModuleType,
        program_for: Callable[..., Program | None],
    ) -> None: ...

class ProductOperation(Operation):
    def __init__(self, function: Callable[..., Any], coercion: ModuleType, facade: ModuleType) -> None: ...

class DotOperation(ProductOperation):
    def __init__(
        self, function: Callable[..., Any], coercion: ModuleType, facade: ModuleType, multiplication: Callable[..., Any]
    ) -> None: ...

class ContractionOperation(Operation):
    def __init__(
        self,
        function: Callable[..., Any],
        coercion: ModuleType,
        facade: ModuleType,
        equation_of: Callable[..., Any],
        *,
        flattens: bool = False,
        conjugates: bool = False,
    ) -> None: ...

class InnerOperation(ContractionOperation): ...
class TensordotOperation(ContractionOperation): ...
class VecdotOperation(ContractionOperation): ...
class EinsumOperation(ContractionOperation): ...

class CorrelationOperation(Operation):
    def __init__(
        self, function: Callable[..., Any], coercion: ModuleType, facade: ModuleType, *, reverses: bool
    ) -> None: ...

@final
class Operator:
    def __init__(
        self, operation: Operation, method: Callable[..., Any], reflected: bool, in_place: bool, keeps_tensors: bool
    ) -> None: ...

@final
class Panels: ...

class Packed:
    _matrix: Any
    _panels: Panels | None

@final
class Code:
    def __init__(
        self,
        types: Sequence[DType],
        uniforms: int,
        outputs: int,
        nanoseconds: float,
        *,
        entry: Any = None,
        lanes: int = 1,
        steps: Sequence[tuple[int | tuple[DType, DType], Sequence[int], int]] = (),
        constants: Sequence[Array] = (),
        temporaries: int = 0,
    ) -> None: ...

@final
class Engine:
    def __init__(self, instruction_set: str, blas: bool = False) -> None: ...
    @staticmethod
    def instruction_sets() -> list[str]: ...
    @property
    def instruction_set(self) -> str: ...
    @property
    def byte_products(self) -> str: ...
    def map(self, code: Code, arrays: Iterable[Array]) -> None: ...
    def reduce_formula(
        self, code: Code, row: Reduction, compute: DType, arrays: Iterable[Array], axes: Iterable[int]
    ) -> None: ...
    def assign(self, x: Array, out: Array) -> None: ...
    def reduce(
        self, row: Reduction, compute: DType, x: Array, axes: Iterable[int], out: Array, partial: bool = False
    ) -> None: ...
    def matmul(
        self,
        compute: DType,
        a: Array,
        b: Array,
        out: Array,
        alpha: Array | None = None,
        beta: Array | None = None,
        addend: Array | None = None,
        panels: Panels | None = None,
    ) -> None: ...
    def contract(
        self, compute: DType, a: Array, b: Array, axes: Sequence[int], as_vectors: bool, conjugates: bool, out: Array
    ) -> None: ...
    def correlate(self, a: Array, v: Array, first: int, conjugates: bool, out: Array) -> None: ...
    def pack(self, b: Array) -> Panels: ...

@final
class Pass:
    def __init__(
        self,
        code: Code,
        domain: Sequence[int],
        shape: Sequence[int],
        operands: Sequence[tuple[int, Sequence[int]]],
        reduction: tuple[Reduction, DType, Sequence[int], DType] | None,
        release: Sequence[int],
    ) -> None: ...

@final
class Program:
    def __init__(
        self,
        checks: Any,
        slots: list[Any],
        extents: Sequence[tuple[Iterable[tuple[int, int]], bool]],
        steps: list[tuple[int, Callable[..., Any] | None, Any]],
        passes: list[Pass],
        results: Sequence[tuple[int, DType, Sequence[int]]],
        last_reads: Sequence[int],
        returns_tuple: bool,
    ) -> None: ...
    def __call__(self, engine: Engine, arguments: Iterable[Any], outs: tuple[Any, ...] | None) -> list[Any]: ...

MISSING: object

class NumberTypeChanged(Exception): ...

def follow(value: Any, steps: tuple[tuple[Any, Any], ...]) -> Any: ...

class Guard:
    def __init__(self, owner: Any, steps: tuple[tuple[Any, Any], ...], value: Any) -> None: ...
    def holds(self) -> bool: ...

class Dispatcher:
    def _set_guards(self, guards: Iterable[Guard]) -> None: ...
    def _is_fresh(self) -> bool: ...
    @property
    def _programs(self) -> dict[Hashable, Program]: ...
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...
    def _run(self, values: list[Any], names: tuple[str, ...], out: Any) -> Any: ...

scoped_settings: ContextVar[Settings]

def set_reproducible_backend(backend: object, engine: Engine) -> None: ...
def set_default_engine(engine: Engine) -> None: ...
def set_default_threads(threads: int, follows_affinity: bool) -> None: ...
def thread_count() -> int: ...
def instruction_set() -> str: ...
def openmp_version() -> int: ...
def bound_cpus() -> list[int]: ...
def cpu_features() -> list[str]: ...
def find_blas(path: str) -> str: ...
def launch(function: int, argument: int, tasks: int) -> None: ...
def built_kernels() -> dict[tuple[str, tuple[str, ...]], int]: ...
def check_out(name: str, out: Any, dtype: DType, shape: Shape) -> None: ...
def destination(
    out: Array | None, dtype: DType, extents: Shape, read_anywhere: Sequence[Any], read_in_step: Sequence[Any]
) -> Array: ...
def from_number(dtype: DType, number: Number) -> Array: ...
def convert(x: Any, dtype: DType) -> Array: ...

@final
class Factoriser:
    def __init__(self, name: str, what: str, *, upper: bool = False, vectors: str = "reduced") -> None: ...
    @property
    def name(self) -> str: ...
    def run(self, a: Array, b: Array | None = None, cutoff: float = 0) -> tuple[bool, list[Array]]: ...

def rounded(x: Array, dtype: DType) -> Array: ...
def open_result_cache() -> None: ...
def cached_bytes() -> int: ...
