import ast
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import Any

CAN_COMPILE: bool

class Cursor:
    pattern: Any
    leaves: list[Any] | None

class Activation:
    cursor: Cursor | None
    samples: list[list[Any]]
    @property
    def code(self) -> CodeType: ...
    def variable(self, name: str) -> object: ...
    def give_back(self) -> None: ...

class Plan:
    spent: float
    due: float
    plain: float
    credit: float
    complaint: str | None
    runs: int

class Original:
    def __init__(self, code: CodeType) -> None: ...

class Guard:
    node: ast.stmt
    scope: Any
    loop: Guard | None
    number: int
    last: int
    last_if_true: int
    is_head: bool
    is_plain: bool
    spent: float
    typical: float
    runs: float
    statements: float
    first_seen: float
    due: float
    plans: list[Plan]
    history: Any
    def __init__(self, node: ast.stmt, scope: Any, loop: Guard | None, number: int, is_head: bool = False) -> None: ...
    def wake(self) -> None: ...

def is_our_failure(error: BaseException) -> bool: ...
def accounts() -> tuple[float, float, float, float]: ...
def code_as_written(function: FunctionType) -> CodeType: ...
def is_guarded(function: FunctionType) -> bool: ...
def follow_modules(
    on_module: Callable[[CodeType, dict[str, Any]], CodeType] | None,
    on_function: Callable[[FunctionType, float], None] | None,
    own_folders: tuple[str, ...],
) -> None: ...
def follow_script() -> None: ...
def follow_guards(on_guard: Callable[[Guard, Activation], None] | None) -> None: ...
