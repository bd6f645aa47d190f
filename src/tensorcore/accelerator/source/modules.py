"""Says which code is the program's own, reads its source, and has it guarded once that is worth the time.

A loop may be the whole program, so it gets its guards as its module begins. Any other function waits until samples of
NumPy's calls show that it is busy. Source is believed only if it compiles to the very code that Python was given, so
a stale `.pyc`, another import hook or an edit only leaves code uncompiled. Nothing is written to disk.

This runs before NumPy is imported, and so uses no other part of the package.
"""

from __future__ import annotations
import __future__

import ast
import contextlib
import functools
import opcode
import os
import sys
import time
import warnings
import weakref
from collections.abc import Iterator, Sequence
from types import CodeType, FunctionType
from typing import Any

from tensorcore.accelerator.source.guards import (
    CAN_COMPILE,
    accounts,
    code_as_written,
    follow_modules,
    is_guarded,
    is_our_failure,
)
from tensorcore.accelerator.source.rewriting import Key, Rewriter, Scope, children_of, codes_in, has_loop, key_of

# The share of a process's time that may go to compiling which has yet to pay for itself.
AT_RISK = 0.045
# Reading, checking and guarding take about this long for each byte of bytecode (Zen 5).
_SECONDS_PER_BYTE = 9e-7
# The least time that a program has still before it, and what the import of one of these packages adds to that.
_SHORTEST_REST, _SLOW_IMPORT_SECONDS = 0.15, 0.3
_SLOW_IMPORTS = frozenset({"jax", "matplotlib", "pandas", "scipy", "seaborn", "skimage", "sklearn", "torch", "xarray"})
_MOST_BYTES = 1 << 20

_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + os.sep
_STANDARD = os.path.dirname(os.__file__) + os.sep
_INSTALLED = tuple(f"{os.sep}{name}{os.sep}" for name in ("site-packages", "dist-packages"))
_BACKWARD_JUMPS = [number for name, number in opcode.opmap.items() if "JUMP_BACKWARD" in name and number < 256]
_FUTURE_FLAGS = __future__.annotations.compiler_flag

scopes: weakref.WeakSet[Scope] = weakref.WeakSet()
too_large: dict[str, str] = {}  # The paths and names of modules whose loops got no guards as they began.
settings = {"is_reporting": False}  # Loops then keep the guards that time them.
_packages: set[str] = set()
_busy: dict[Key, float] = {}
_ledger = {"guarding": 0.0}


def _is_cell(path: str) -> bool:
    """IPython keeps its cells' text for tracebacks, with no time of modification."""
    entry: Any = sys.modules["linecache"].cache.get(path, ()) if "IPython" in sys.modules else ()
    return len(entry) == 4 and entry[1] is None


def _is_named(module: str) -> bool:
    return any(module == name or module.startswith(f"{name}.") for name in _packages)


def is_own(path: str, namespace: dict[str, Any]) -> bool:
    name = namespace.get("__name__")
    if type(name) is not str or path.startswith(_PACKAGE):
        return False
    if path.startswith(_STANDARD) or any(part in path for part in _INSTALLED):
        return name == "__main__" or _is_named(name)
    return not path.startswith("<") or _is_cell(path)


@contextlib.contextmanager
def _without_warnings() -> Iterator[None]:
    """Python has given those of this source. `catch_warnings` would make it repeat the program's others too."""
    filters: Any = warnings.filters
    added = [("ignore", None, category, None, 0) for category in (SyntaxWarning, DeprecationWarning)]
    filters[:0] = added
    try:
        yield
    finally:
        filters[:] = [x for x in filters if all(x is not ours for ours in added)]


class Source:
    """A file or a cell. IPython compiles each statement of a cell by itself, which makes it a *unit*."""

    def __init__(self, path: str, flags: int, text: str | bytes) -> None:
        self.path, self.flags = path, flags
        with _without_warnings():
            tree = ast.parse(text, path)
            trees = [ast.Module([node], []) for node in tree.body] if isinstance(text, str) else [tree]
            # A tree takes longer to compile than the text that it came from.
            inputs: Sequence[Any] = trees if isinstance(text, str) else [text]
            codes = [compile(x, path, "exec", flags, dont_inherit=True) for x in inputs]
        self.units = list(zip(trees, codes, strict=True))
        self.guarded: dict[Key, CodeType] = {}

    @functools.cached_property
    def _codes(self) -> dict[Key, CodeType]:
        return {key_of(code): code for _, unit in self.units for code in codes_in(unit)}

    @functools.cached_property
    def _functions(self) -> dict[Key, tuple[Any, ast.stmt]]:
        """Each with the module's statement that holds it."""
        found = {}
        for top in (node for tree, _ in self.units for node in tree.body):
            waiting = [top]
            while waiting:
                waiting += children_of(node := waiting.pop())
                if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                    found[node.name, min(x.lineno for x in (node, *node.decorator_list))] = node, top
        return found

    def definition(self, code: CodeType) -> Any:
        """The node that `code` was compiled from, or None."""
        if self._codes.get(key_of(code)) != code:
            return None
        if code.co_name != "<lambda>":
            return self._functions.get(key_of(code), [None])[0]
        line = code.co_firstlineno
        tops = [top for tree, _ in self.units for top in tree.body if top.lineno <= line <= (top.end_lineno or 0)]
        found = [node for top in tops for node in ast.walk(top) if isinstance(node, ast.Lambda) and node.lineno == line]
        return found[0] if len(found) == 1 else None

    def _rewritten(self, tree: ast.Module, rewriter: Rewriter, original: CodeType) -> CodeType:
        with _without_warnings():
            code = rewriter.compile(tree, self.flags, {key_of(x): x for x in codes_in(original)})
        scopes.update(rewriter.scopes)
        return code

    def guard_loops(self, code: CodeType) -> CodeType:
        tree = next((tree for tree, unit in self.units if unit == code), None)
        return code if tree is None else self._rewritten(tree, Rewriter(self.path, has_loop), code)

    def guard_function(self, code: CodeType) -> CodeType:
        key = key_of(code)
        if key not in self.guarded and key in self._functions and self.definition(code):
            node, top = self._functions[key]
            whole = self._rewritten(ast.Module([top], []), Rewriter(self.path, lambda x: x is node), code)
            self.guarded[key] = next(x for x in codes_in(whole) if key_of(x) == key)
        return self.guarded[key] if key in self.guarded and self.definition(code) else code


@functools.lru_cache(maxsize=64)
def _read(path: str, flags: int, _version: object) -> Source:
    if _is_cell(path):
        return Source(path, flags, "".join(sys.modules["linecache"].cache[path][2]))
    with open(path, "rb") as file:
        return Source(path, flags, file.read())


def source_of(code: CodeType) -> Source | None:
    """None for what is no regular file, such as a pipe that Python has emptied, or is too large, or does not parse."""
    path, flags = code.co_filename, code.co_flags & _FUTURE_FLAGS
    try:
        if _is_cell(path):
            return _read(path, flags, None)
        status = os.stat(path)
        is_readable = os.path.isfile(path) and status.st_size <= _MOST_BYTES
        return _read(path, flags, (status.st_mtime_ns, status.st_size)) if is_readable else None
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
        if not is_our_failure(error):
            raise
        return None


def definition_of(function: FunctionType) -> Any:
    """Its node, if it is the program's own."""
    code = code_as_written(function)
    source = source_of(code) if is_own(code.co_filename, function.__globals__) else None
    return source and source.definition(code)


def allowance() -> float:
    """The seconds that compiling may take now, whether or not it will pay."""
    _, _, invested, saved = accounts()
    return AT_RISK * time.process_time() + saved - invested - _ledger["guarding"]


def _meet(code: CodeType, namespace: dict[str, Any]) -> CodeType:
    """If this fails, as when a second copy of a nested loop is one too many for Python, the code stays as it is."""
    if code.co_name != "<module>" or not is_own(code.co_filename, namespace):
        return code
    start, work = time.perf_counter(), time.thread_time()
    try:
        # The bytecode says only whether the source is worth reading.
        codes = [x for x in codes_in(code) if x is code or not x.co_name.startswith("<")]
        operations = b"".join([x.co_code for x in codes])[::2]
        if not any(jump in operations for jump in _BACKWARD_JUMPS):
            return code
        imports = _SLOW_IMPORTS.intersection(name.partition(".")[0] for name in code.co_names) - sys.modules.keys()
        cost, rest = 2 * len(operations) * _SECONDS_PER_BYTE, _SHORTEST_REST + _SLOW_IMPORT_SECONDS * len(imports)
        if cost > allowance() + AT_RISK * rest and not _is_named(namespace["__name__"]):
            too_large[code.co_filename] = namespace["__name__"]
            return code
        source = source_of(code)
        return code if source is None else source.guard_loops(code)
    finally:
        # A wait for a core is not our cost, and Windows counts a thread's time in steps of 16 ms.
        _ledger["guarding"] += min(time.perf_counter() - start, time.thread_time() - work)


def _notice(function: FunctionType, seconds: float) -> None:
    code = code_as_written(function)
    if is_guarded(function) or code.co_name.startswith("<") or not is_own(code.co_filename, function.__globals__):
        return
    place = code.co_filename, code.co_firstlineno
    _busy[place] = busy = _busy.get(place, 0.0) + seconds
    cost = _SECONDS_PER_BYTE * os.path.getsize(code.co_filename) if os.path.isfile(code.co_filename) else 0
    if 2 * busy < cost or (busy < 2 * cost and cost > allowance()):
        return
    # It is not tried again soon, whether this fails or the function is given its code back.
    _busy[place] = -20 * max(busy, 0.05)
    if source := source_of(code):
        function.__code__ = source.guard_function(code)


def follow(wanted: bool | Sequence[str]) -> None:
    """`wanted` is as `compile` is for `accelerate`."""
    _packages.clear()
    _packages.update(() if isinstance(wanted, bool) else wanted)
    libraries = [sys.modules[name].__path__[0] + os.sep for name in ("numpy",) if name in sys.modules]
    folders = (_PACKAGE, _STANDARD, "<frozen", *libraries, *(x.replace("numpy", "llvmlite") for x in libraries))
    is_on = wanted is not False and CAN_COMPILE
    follow_modules(_meet if is_on else None, _notice if is_on else None, folders)
