"""`compile`, and the checked launch of what it returns."""

from __future__ import annotations

import ctypes

from tensorcore import _kernels
from tensorcore.ir.arguments import Bindings, Requirements
from tensorcore.ir.bounds import BoundsCheck
from tensorcore.ir.llvm import jit
from tensorcore.ir.llvm.renderer import FAULT, SOURCES
from tensorcore.ir.node import UOp
from tensorcore.ir.ops import Op
from tensorcore.ir.passes.devices import split_devices
from tensorcore.ir.schedule import effects_in
from tensorcore.ir.verifier import verify

# Several tasks for each thread let the others make up for one that starts late or shares its core.
_TASKS_PER_THREAD = 8


class _DeviceKernel:
    def __init__(self, kernel: UOp) -> None:
        self.kernel = kernel
        self.target = jit.current_set()
        self.bounds = BoundsCheck(kernel)
        self.source = jit.source_of([kernel], self.target)
        self.code = jit.MachineCode(self.source, self.target).entry()
        self.parallel = any(effect.op is Op.END and effect.src[0].arg.parallel for effect in effects_in(kernel.src[0]))
        self._guarded_code: jit.Entry | None = None

    @property
    def guarded_code(self) -> jit.Entry:
        # In Python 3.11 `cached_property` holds a lock meanwhile, which a forked child would wait on for ever.
        if self._guarded_code is None:
            source = jit.source_of([self.kernel], self.target, guarded=True)
            self._guarded_code = jit.MachineCode(source, self.target).entry()
        return self._guarded_code

    def launch(self, bindings: Bindings, safe: bool) -> None:
        code = self.code if safe else self.guarded_code
        threads = _kernels.thread_count() if self.parallel else 1
        tasks = threads * _TASKS_PER_THREAD if threads > 1 else 1
        fields = [
            bindings.bits[x] if x.op is Op.SCALAR else bindings.descriptors[x].descriptor_ptr.value or 0
            for x in self.kernel.src[1:]
        ]
        words = (ctypes.c_uint64 * (SOURCES + len(fields)))(tasks, 0, *fields)
        _kernels.launch(code.address, ctypes.addressof(words), tasks)
        if words[FAULT]:
            raise bindings.out_of_bounds(self.kernel.src[1 + words[FAULT] - SOURCES], "an index")


class CompiledKernel:
    """A kernel as machine code, made by `compile`. Call it with one argument for each of the kernel's sources.

    A buffer takes a `MemRef`, or anything that `MemRef.from_array` does; a stack takes a list of those; and a
    scalar takes a number. The call releases the GIL, and several threads may make it at once.

    Raises
    ------
    TypeError
        If an argument is missing or has the wrong dtype.
    ValueError
        If an array has the wrong rank or strides, or is read-only and stored to.
    OverflowError
        If an integer does not fit its scalar.
    IndexError
        If a load or store would leave its buffer. Memory outside the buffers is never touched.
    """

    def __init__(self, kernel: UOp) -> None:
        verify(kernel)
        jit.llvm()
        self._kernel, self._requirements = kernel, Requirements(kernel)
        self._devices = [_DeviceKernel(part) for part in split_devices(kernel)]

    @property
    def source(self) -> str:
        """The generated LLVM IR, to read. Its form may change in any release."""
        return "\n".join(device.source for device in self._devices)

    def __reduce__(self) -> tuple[type[CompiledKernel], tuple[UOp]]:
        # The graph travels, because the code is for this CPU.
        return CompiledKernel, (self._kernel,)

    def __call__(self, *arguments: object) -> None:
        bindings = self._requirements.bind(arguments)
        proofs = [device.bounds.is_safe(bindings) for device in self._devices]
        for device, safe in zip(self._devices, proofs, strict=True):
            device.launch(bindings, safe)


def compile(kernel: UOp) -> CompiledKernel:
    """Compile `kernel` for this CPU. The result serves every size, stride and scalar value.

    It keeps to the instruction set of the native kernels, so it follows ``TENSORCORE_ISA``, and runs on their threads.

    Raises
    ------
    ImportError
        If llvmlite, from the extra ``jit``, is not installed or is too old.

    Examples
    --------
    >>> import numpy as np
    >>> from tensorcore import ir
    >>> x, alpha = ir.buffer("x", ir.float32), ir.scalar("alpha", ir.float32)
    >>> i = ir.range(x.size(0), 0, upcast=8, parallel=True)
    >>> scale = ir.compile(ir.kernel([x, alpha], x.index(i).store(x.index(i).load() * alpha).end(i)))
    >>> values = np.arange(3, dtype="float32")
    >>> scale(values, 0.5)
    >>> values
    array([0. , 0.5, 1. ], dtype=float32)
    """
    return CompiledKernel(kernel)
