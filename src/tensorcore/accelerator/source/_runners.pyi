from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tensorcore._kernels import Code, Reducer
from tensorcore.accelerator.source.guards import Activation, Plan
from tensorcore.formula.terms import Formula
from tensorcore.ir.llvm.jit import Entry
from tensorcore.spec.dtypes import DType

ABSENT: object
INVALID: int
PASS_LIMITS: tuple[int, int]
SCRATCH: tuple[int, int]
SCRATCH_BYTES: int
SERVICES: dict[str, int]

def is_plain(x: object) -> bool: ...
def tuple_of(*items: Any) -> tuple[Any, ...]: ...
def list_of(*items: Any) -> list[Any]: ...

class Step:
    target: int
    def expect(self, example: object) -> None: ...
    def pin(self, example: object) -> None: ...
    def finish(self, slots: Sequence[int]) -> None: ...
    def try_out(self, activation: Activation, slots: list[Any], target: int) -> Any: ...

class Apply(Step):
    def __init__(
        self,
        function: Callable[..., Any],
        arguments: Sequence[int],
        names: tuple[str, ...] = (),
        computes: bool = False,
    ) -> None: ...

class Globals(Step): ...

class Leaf(Step):
    def __init__(self, number: int) -> None: ...

class Place(Step): ...

class Local(Place):
    def __init__(self, index: int) -> None: ...

class Shared(Place):
    def __init__(self, holder: int) -> None: ...

class Keyed(Place):
    def __init__(self, holder: int, name: str, is_globals: bool) -> None: ...

class Member(Place):
    is_stored: bool
    def __init__(self, holder: int, name: str) -> None: ...

class Pass(Step):
    def __init__(
        self,
        code: Code,
        ndim: int,
        inputs: Sequence[tuple[int, list[int], list[int]]],
        others: Sequence[int],
        *,
        flags: int | None,
        is_ordered: bool,
        may_transpose: bool,
        destination: tuple[int, list[int], list[int], int] | None = None,
        reducer: Reducer | None = None,
        keeps_axes: bool = False,
        keeps_gil: bool = False,
    ) -> None: ...
    def replace_code(self, code: Code) -> None: ...

class Statements(Plan):
    passes: list[tuple[Pass, Formula]]
    def __init__(
        self,
        steps: list[Step],
        slots: list[Any],
        stores: Sequence[tuple[Place, int]],
        target: int,
        result: int | None,
        *,
        is_strict: bool,
        drops_variables: bool,
        passes: list[tuple[Pass, Formula]],
    ) -> None: ...

class Form:
    def __init__(self, kind: type, dtype: DType | None = None, ndim: int = 0) -> None: ...

class Variable:
    def __init__(self, offset: int, slot: int, entry_tags: Sequence[int], place: Place | None) -> None: ...

class Service:
    def __init__(
        self, forms: Iterable[Any], function: Any = None, names: tuple[str, ...] = (), pool: int = 0
    ) -> None: ...

class Loop(Plan):
    entry_kinds: dict[str, Any]
    def __init__(
        self,
        entry: Entry,
        *,
        steps: list[Step],
        slots: list[Any],
        words: list[int],
        forms: list[Form | None],
        variables: list[Variable],
        exits: list[Any],
        owners: list[int],
        holders: list[int],
        services: list[Service | None],
        pool_count: int,
        pattern: Any,
        position: int,
        entry_kinds: dict[str, Any],
        nothing: Callable[[], None],
        turns: int,
        watches_overflow: bool,
    ) -> None: ...
