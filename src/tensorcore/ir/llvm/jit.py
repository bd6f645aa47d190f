"""Turns one device's kernel into machine code. This is the only module that uses llvmlite.

llvmlite does its locking and its bookkeeping of ownership in Python. An exception between two of its steps frees an
object twice, or leaves its lock held. So it is called only where neither Ctrl-C nor a fork can break in.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import itertools
import re
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

from tensorcore import _forks, _kernels, _namesakes
from tensorcore._shelter import sheltered
from tensorcore.ir.llvm.renderer import entry_name, render
from tensorcore.ir.node import UOp
from tensorcore.ir.passes import PASSES, Pass, lower
from tensorcore.ir.passes.arithmetic import emulate_float16_casts

# As in the extra `jit`. The LLVM inside earlier releases cannot parse what the renderer writes.
OLDEST_LLVMLITE = (0, 45)


class InstructionSet(NamedTuple):
    features: tuple[str, ...]
    vector_bytes: int
    converts_float16: bool


_AVX2 = ("avx2", "fma", "f16c")
INSTRUCTION_SETS = {
    "generic": InstructionSet((), 16, False),
    "avx2": InstructionSet(_AVX2, 32, True),
    "avx512": InstructionSet((*_AVX2, "avx512f", "avx512bw", "avx512dq", "avx512vl"), 64, True),
    "neon": InstructionSet(("neon",), 16, True),
}


def current_set() -> InstructionSet:
    """The instruction set of the native kernels, which generated code keeps to as well."""
    return INSTRUCTION_SETS[_kernels.instruction_set()]


def llvm() -> Any:
    """llvmlite's binding, which may be called only through `sheltered`, and with `unforked` held."""
    _forks.wait_for_import("llvmlite.binding")
    try:
        with _namesakes.set_aside_for("llvmlite.binding"):
            import llvmlite.binding
    except ImportError as error:
        raise ImportError(
            "compiling a kernel needs llvmlite; install tensorcore with its extra `jit`, or run: pip install llvmlite"
        ) from error
    # A build from an untagged checkout has no version to go by.
    version = re.match(r"(\d+)\.(\d+)", llvmlite.__version__)
    if version and tuple(map(int, version.groups())) < OLDEST_LLVMLITE:
        oldest = ".".join(map(str, OLDEST_LLVMLITE))
        raise ImportError(
            f"compiling a kernel needs llvmlite {oldest} or later, but {llvmlite.__version__} is installed; "
            f"run: pip install 'llvmlite>={oldest}'"
        )
    return llvmlite.binding


@functools.cache
def _initialise(binding: Any) -> None:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    # Numba's threads take this lock too. It is private, so compiling must not depend on finding it.
    with contextlib.suppress(AttributeError):
        _forks.wait_for_lock(binding.ffi.lib._lock._lock)


def source_of(
    kernels: Sequence[UOp], target: InstructionSet, *, guarded: bool = False, passes: Sequence[Pass] = PASSES
) -> str:
    """One LLVM module for kernels that each run on one device. Passes that have nothing to do may be left out."""

    def adapt(graph: UOp) -> UOp:
        return graph if target.converts_float16 else emulate_float16_casts(graph)

    lowered = [part for kernel in kernels for part in lower(kernel, passes)]
    attributes = f'"min-legal-vector-width"="{8 * target.vector_bytes}"'
    return render(lowered, adapt, attributes, guarded=guarded)


class Entry(NamedTuple):
    """One kernel of a module. Its `address` is valid for as long as `code` lives."""

    address: int
    code: MachineCode


# Each engine is kept here until the next compilation after its MachineCode is dropped. Its finaliser would call into
# LLVM on whichever thread dropped it, with no shelter.
_engines: dict[weakref.ref[MachineCode], Any] = {}
_dropped: list[weakref.ref[MachineCode]] = []


def _tidy(binding: Any, machine: Any, module: Any) -> None:
    with (
        binding.create_pipeline_tuning_options(speed_level=1) as options,
        binding.create_pass_builder(machine, options) as builder,
        binding.create_new_module_pass_manager() as passes,
    ):
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, builder)


class MachineCode:
    """`source`, compiled and loaded. That of a `Procedure` `has_variables`, which are first put in registers."""

    def __init__(self, source: str, target: InstructionSet, *, has_variables: bool = False) -> None:
        self._is_wanted, self._has_variables = True, has_variables
        try:
            self._addresses = sheltered(self._load_if_wanted, llvm(), source, target)
        finally:
            self._is_wanted = False

    def _load_if_wanted(self, binding: Any, source: str, target: InstructionSet) -> list[int]:
        with _forks.unforked:
            return self._load(binding, source, target) if self._is_wanted else []

    def _load(self, binding: Any, source: str, target: InstructionSet) -> list[int]:
        _initialise(binding)
        while _dropped:
            _engines.pop(_dropped.pop()).close()
        features = ",".join(f"+{feature}" for feature in target.features)
        host = binding.Target.from_triple(binding.get_process_triple())
        with host.create_target_machine(cpu="generic", features=features, opt=2, jit=True) as machine:
            # The passes have already vectorised and hoisted, so LLVM's optimiser would only cost time: this runs its
            # code generator alone. A context of its own is freed with all that LLVM interned for this kernel.
            with binding.create_context() as context, binding.parse_assembly(source, context) as module:
                module.triple = binding.get_process_triple()
                module.data_layout = str(machine.target_data)
                module.verify()
                if self._has_variables:
                    _tidy(binding, machine, module)
                code = machine.emit_object(module)
            engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
        _engines[weakref.ref(self, _dropped.append)] = engine
        engine.add_object_file(binding.ObjectFileRef.from_data(code))
        engine.finalize_object()
        names = itertools.takewhile(lambda name: f"@{name}(" in source, map(entry_name, itertools.count()))
        return [engine.get_function_address(name) for name in names]

    def entry(self, position: int = 0) -> Entry:
        return Entry(self._addresses[position], self)


@atexit.register
def _wait_for_abandoned_work() -> None:
    """LLVM's globals are destroyed at exit, which would crash a thread that is still using them."""
    with _forks.unforked:
        pass
