"""Hooks for SciPy's ``expit``, which calls the C library's ``exp`` and is the last step of every binary classifier."""

from __future__ import annotations

import functools
import sys

import numpy as np

from tensorcore.accelerator._takeover import Flags, Hook, Kernel, KernelLoop
from tensorcore.backends.cpu.chain import chain_of
from tensorcore.formula.graph import live_graph
from tensorcore.formula.recorder import Recorder
from tensorcore.formula.stages import Schedule
from tensorcore.formula.terms import Formula
from tensorcore.spec.dtypes import DType

MODULES = ("scipy.special._ufuncs",)


def _formula(dtype: DType) -> Formula:
    recorder = Recorder((), "expit")
    x, one = recorder.argument(dtype, 1), recorder.literal(1.0)
    decay = recorder.call("exp", recorder.call("negative", x))
    result = recorder.call("divide", one, recorder.call("add", one, decay))
    return Schedule(live_graph(recorder.nodes, 1, [result], returns_tuple=False)).stages[0].formula


def _kernel(expit: np.ufunc, dtype: DType) -> Kernel:
    return Kernel(expit, (dtype, dtype), chain_of(_formula(dtype)), Flags.NEVER_RAISED)


@functools.cache
def _hooks_for(expit: np.ufunc) -> list[Hook]:
    return [KernelLoop(expit, (x, x), functools.partial(_kernel, expit, x)) for x in map(np.dtype, "fd")]


def hooks() -> list[Hook]:
    """There are none until the program has imported SciPy's special functions."""
    expit = getattr(sys.modules.get(MODULES[0]), "expit", None)
    return _hooks_for(expit) if isinstance(expit, np.ufunc) else []
