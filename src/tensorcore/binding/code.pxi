# A formula as the CPU runs it.


def built_kernels():
    """The position of each built kernel, by its operation's name and those of its inputs' types."""
    cdef const native.Signature* signature
    positions = {}
    for position in range(native.kSignatureCount):
        signature = &native.kSignatures[position]
        inputs = tuple([TYPE_NAMES[signature.inputs[k]] for k in range(signature.arity)])
        positions[native.kOperationNames[<int>signature.op].decode(), inputs] = position
    return positions


@cython.final
cdef class Code:
    """`src/native/map/formula.hpp` says what its parts mean. Without `entry` or `steps`, it copies its one input.

    Parameters
    ----------
    types : sequence of dtypes
        Those of the inputs, then those of the `outputs`.
    entry
        Compiled code. It has an `address`.
    steps : sequence
        For each, a built kernel's position or else a cast's pair of dtypes; its sources; and its target.
    constants : sequence of arrays
    """

    cdef native.Formula formula
    cdef readonly tuple dtypes
    cdef object entry
    cdef bytes constants
    cdef vector[DType] types
    cdef vector[native.Step] steps

    def __init__(
        self, types, int uniforms, int outputs, double nanoseconds, *,
        entry=None, Index lanes=1, steps=(), constants=(), int temporaries=0,
    ):
        cdef native.Step step
        self.dtypes, self.entry = tuple(types), entry
        self.constants = b"".join([value.tobytes().ljust(native.kConstantBytes, b"\0") for value in constants])
        for dtype in self.dtypes:
            self.types.push_back(dtype_of(dtype))
        for kernel, sources, target in steps:
            if isinstance(kernel, int):
                step.kernel = kernel
            else:
                step.kernel = native.kCastStep
                step.source_type, step.target_type = dtype_of(kernel[0]), dtype_of(kernel[1])
            for k, source in enumerate(sources):
                step.sources[k] = source
            step.target = target
            self.steps.push_back(step)
        self.formula.uniforms, self.formula.inputs, self.formula.outputs = uniforms, len(types) - outputs, outputs
        self.formula.types, self.formula.nanoseconds, self.formula.lanes = self.types.data(), nanoseconds, lanes
        self.formula.code = <native.CompiledTask><uintptr_t>(0 if entry is None else entry.address)
        self.formula.steps, self.formula.step_count = self.steps.data(), self.steps.size()
        self.formula.constants, self.formula.constant_count = self.constants, len(constants)
        self.formula.temporaries = temporaries
