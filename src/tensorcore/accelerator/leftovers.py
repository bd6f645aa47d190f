"""Notices the calls that are left to NumPy although their bits may depend on the machine."""

from __future__ import annotations

import functools
import os
import site
import sys
from collections.abc import Callable, Iterator, Sequence
from types import FrameType
from typing import Any

import numpy as np

from tensorcore.accelerator import libraries
from tensorcore.accelerator._takeover import CallHook, Hook, LoopHook
from tensorcore.accelerator.operands import overrides
from tensorcore.accelerator.ufuncs import loops_of
from tensorcore.spec.dtypes import DType

# It gets a description of the call, and the frame that made it.
Listener = Callable[[str, FrameType | None], None]
listeners: list[Listener] = []

# The ufuncs that NumPy gives to the C library, to BLAS or to vector code of its own.
_ROUNDED = """
    exp exp2 expm1 log log2 log10 log1p logaddexp logaddexp2 cbrt hypot power float_power sin cos tan arcsin arccos
    arctan arctan2 sinh cosh tanh arcsinh arccosh arctanh
""".split()  # noqa: SIM905
_ROUNDED_IF_COMPLEX = ("sqrt", "sign")
_TRANSFORMS = ("fft", "ifft", "rfft_n_even", "rfft_n_odd", "irfft")

_refused: set[str] = set()


@functools.cache
def _library_folders() -> tuple[str, ...]:
    installed = [os.path.dirname(os.__file__), os.path.dirname(os.path.dirname(np.__file__))]
    folders = (
        *installed,
        *site.getsitepackages(),
        site.getusersitepackages(),
        os.path.dirname(os.path.dirname(__file__)),
    )
    return ("<frozen", *(folder + os.sep for folder in folders))


def users_line(frame: FrameType | None) -> str:
    """The innermost line that is in no installed package, or else the innermost outside NumPy."""
    frames = []
    while frame is not None:
        if not frame.f_globals.get("__name__", "").startswith("numpy."):
            frames.append(frame)
        frame = frame.f_back
    own = [frame for frame in frames if not frame.f_code.co_filename.startswith(_library_folders())] or frames
    return f"{own[0].f_code.co_filename}:{own[0].f_lineno}" if own else "an unknown line"


def refuse(call: str, frame: FrameType | None) -> None:
    if call not in _refused:  # A library may catch the exception and go on.
        _refused.add(call)
        print(f"tensorcore: strict refuses {call}, first at {users_line(frame)}", file=sys.stderr)
    raise RuntimeError(f"accelerate(strict=True): {call} is left to NumPy, and its bits may depend on the machine")


def tell(call: str, frame: FrameType | None) -> None:
    for listener in listeners:
        listener(call, frame)


def _caller() -> FrameType | None:
    """The frame that called the watcher that calls this."""
    return sys._getframe(1).f_back


def _always(call: str, /, *args: Any, **kwargs: Any) -> None:
    tell(call, _caller())


def _is_held(dtype: DType) -> bool:
    """Whether the C library's functions of this type are ours."""
    return dtype.char not in "gG" and libraries.are_held()


def _transform(x: Any, /, *args: Any, **kwargs: Any) -> None:
    if not _is_held(np.asarray(x).dtype):
        tell("fft", _caller())


def _compute_type(ufunc: np.ufunc, operands: Sequence[Any], options: dict[str, Any]) -> DType | None:
    types = [type(x) if type(x) in (int, float, complex) else np.asarray(x).dtype for x in operands]
    try:
        named: dict[str, Any] = {"signature": options["signature"]} if options.get("signature") else {}
        if (wanted := options.get("dtype")) is not None:
            is_class = isinstance(wanted, type) and issubclass(wanted, np.dtype)
            named = {"signature": (*[None] * ufunc.nin, wanted if is_class else type(np.dtype(wanted)))}
        dtype: DType = ufunc.resolve_dtypes((*types, None), casting="unsafe", **named)[0]
    except TypeError:
        return None
    return dtype


def _by_method(method: str, left: dict[np.ufunc, set[str]], ufunc: np.ufunc, /, *args: Any, **kwargs: Any) -> None:
    """A call of the ufunc itself counts as `outer`, whose operands also come first."""
    operands = (args if method == "outer" else args[::2] if method == "at" else args[:1] * 2)[: ufunc.nin]
    if ufunc in left and len(operands) == ufunc.nin and not overrides("__array_ufunc__", args):
        dtype = _compute_type(ufunc, operands, kwargs)
        if dtype is not None and dtype.char in left[ufunc] and not _is_held(dtype):
            tell(f"{ufunc.__name__} of {dtype}", _caller())


def _by_lapack(call: str, /, *args: Any, **kwargs: Any) -> None:
    if not libraries.is_lapack_held():
        tell(call, _caller())


def _watchers(hooks: Sequence[Hook]) -> Iterator[tuple[str, Any, Callable[..., None]]]:
    taken = {(hook.ufunc, hook.dtypes[0].char) for hook in hooks if isinstance(hook, LoopHook)}
    left: dict[np.ufunc, set[str]] = {}
    for name in (*_ROUNDED, *_ROUNDED_IF_COMPLEX):
        ufunc, kinds = getattr(np, name), "fc" if name in _ROUNDED else "c"
        codes = {loop[0].char for loop in loops_of(ufunc) if loop[0].kind in kinds}
        left[ufunc] = {code for code in codes if (ufunc, code) not in taken}
        yield name, ufunc, functools.partial(_by_method, "outer", left, ufunc)
    for name in ("outer", "at", "reduce", "accumulate", "reduceat"):
        yield name, getattr(np.ufunc, name), functools.partial(_by_method, name, left)
    for name in ("eig", "eigvals"):
        yield name, getattr(np.linalg, name), functools.partial(_by_lapack, f"linalg.{name}")
    for name in _TRANSFORMS:
        yield name, getattr(np.fft._pocketfft_umath, name), _transform  # type: ignore[attr-defined]
    yield "interp", np.interp, functools.partial(_always, "interp")


def watches(hooks: Sequence[Hook]) -> Iterator[tuple[CallHook, Callable[..., None]]]:
    """Each watcher, with the hook that is to call it: one of `hooks`, or a new one."""
    known = {id(hook.target): hook for hook in hooks if isinstance(hook, CallHook)}
    for name, target, watcher in _watchers(hooks):
        yield known.get(id(target)) or CallHook(name, target, []), watcher
