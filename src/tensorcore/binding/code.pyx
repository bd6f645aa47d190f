"""What a native call is to compute, spelled once for many calls."""

cimport cython
from libc.stdint cimport uintptr_t

from tensorcore.binding.native cimport Index
from tensorcore.binding.views cimport dtype_of

cnp.import_array()

cdef dict REDUCTIONS = {native.kReductionNames[number].decode(): number for number in range(native.kReduceOpCount)}
cdef dict SUMMANDS = {
    "value": native.kValueItself, "square": native.kSquaredMagnitude, "deviation": native.kSquaredDeviation
}


def built_kernels():
    """The position of each built kernel, by its operation's name and those of its inputs' types."""
    cdef const native.Signature* signature
    positions = {}
    for position in range(native.kSignatureCount):
        signature = &native.kSignatures[position]
        inputs = tuple([native.kElementTypes[<int>signature.inputs[k]].name.decode() for k in range(signature.arity)])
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


cdef uint64_t mask_of(axes) except? 0:
    return sum([1 << axis for axis in axes])


@cython.final
cdef class Reducer:
    """`src/native/reduce/reduce.hpp` says what its parts mean."""

    def __init__(
        self, str op, cnp.dtype compute, axes, cnp.dtype result, *,
        bint mean=False, str summand="value", bint skips_nan=False, bint root=False, bint shifted=False,
        bint partial=False,
    ):
        self.result = dtype_of(result)
        self.reduction.op = REDUCTIONS[op]
        self.reduction.compute = dtype_of(compute)
        self.reduction.axes = mask_of(axes)
        self.reduction.summand = SUMMANDS[summand]
        self.reduction.mean, self.reduction.skips_nan, self.reduction.root = mean, skips_nan, root
        self.reduction.shifted, self.reduction.partial = shifted, partial


@cython.final
cdef class Contractor:
    """An equation and its pairings, as `src/native/call/call.hpp` takes them."""

    def __init__(self, equation, pairings, cnp.dtype dtype, bint conjugates, str order="K", Index most_elements=0):
        self.dtype = dtype_of(dtype)
        self.einsum.inputs, self.einsum.labels, self.einsum.kept = equation.inputs, len(equation.names), equation.kept
        self.einsum.is_strict, self.einsum.conjugates = equation.is_strict, conjugates
        self.einsum.order, self.einsum.most_elements = ord(order), most_elements
        for terms, axes, as_vectors in pairings:
            right = terms[1] if terms[1:] else -1
            self.einsum.pairings.push_back(native.Pairing(terms[0], right, mask_of(axes), as_vectors))
