# Checks and launches a call of matmul, dot or gemm.

cdef enum:
    LEFT = 0
    RIGHT = 1
    ADDEND = 2
    ALPHA = 3
    BETA = 4


cdef class Packed:
    """The base of PackedMatrix."""

    cdef public object _matrix  # The panels' outline, or else an array on a device.
    cdef public Panels _panels


cdef int check_alignment(str name, const View& a, const View& b) except -1:
    if a.ndim == 0 or b.ndim == 0:
        raise ValueError(f"{name}: shapes {shape_of(a)} and {shape_of(b)} include a scalar; did you mean tc.scale?")
    cdef Index depth = a.shape[a.ndim - 1], rows = b.shape[max(b.ndim - 2, 0)]
    if depth != rows:
        hint = f"; did you mean b.{'T' if b.ndim == 2 else 'mT'}?" if depth == b.shape[b.ndim - 1] else ""
        raise ValueError(f"{name}: shapes {shape_of(a)} and {shape_of(b)} do not align ({depth} != {rows}){hint}")
    return 0


cdef int find_product_shape(str name, const View& a, const View& b, Shape* shape) except -1:
    check_alignment(name, a, b)
    shape.ndim = 0
    broadcast(shape, max(a.ndim - 2, 0), a.shape)
    if not broadcast(shape, max(b.ndim - 2, 0), b.shape):
        raise ValueError(f"{name}: the stacks of shapes {shape_of(a)} and {shape_of(b)} cannot be broadcast together")
    if a.ndim > 1:
        shape.extents[shape.ndim] = a.shape[a.ndim - 2]
        shape.ndim += 1
    if b.ndim > 1:
        shape.extents[shape.ndim] = b.shape[b.ndim - 1]
        shape.ndim += 1
    return 0


cdef bint equals(const Scalar* value, DType dtype, bint number) except -1:
    """Whether a value is 0 or 1. By its bits, since a comparison takes a subnormal for zero in flush-to-zero mode."""
    cdef Scalar wanted
    cdef uint64_t bits, wanted_bits
    cdef int part, parts = 2 if kind_of(dtype) == b"c" else 1, size = native.size_of(dtype) // parts
    if dtype == native.kBool:
        return ((<char*>value)[0] != 0) == number
    store_number(&wanted, dtype, <int>number)
    for part in range(parts):
        bits = wanted_bits = 0
        memcpy(&bits, <char*>value + part * size, size)
        memcpy(&wanted_bits, <char*>&wanted + part * size, size)
        if wanted_bits == 0 and native.is_inexact(dtype):
            bits <<= 65 - 8 * size  # A zero's sign does not count.
        if bits != wanted_bits:
            return False
    return True


cdef class ProductOperation(Operation):
    """matmul, or gemm if `function` has its further parameters. `facade` takes the calls for other backends."""

    cdef object facade
    cdef Typings typings
    cdef bint is_gemm

    def __init__(self, function, coercion, facade):
        Operation.__init__(self, function, coercion)
        self.facade, self.typings, self.is_gemm = facade, Typings(), "alpha" in self.parameters

    cdef run(self, Call call, PyObject** slots):
        call.read(LEFT, <object>slots[OWN + LEFT], False)
        self.read_right(call, slots, False)
        return self.multiply(call, slots)

    cdef run_again(self, Settings settings, PyObject** args, Py_ssize_t count):
        cdef View views[3]
        cdef Index shape[2]
        cdef Scalar value
        cdef native.Epilogue none
        cdef Typing typing = self.typings.repeated(args, 2, views) if count == 2 and not self.is_gemm else None
        if typing is None or views[0].ndim not in (1, 2) or views[1].ndim not in (1, 2):
            return None
        cdef int rows = views[0].ndim - 1, ndim = rows + views[1].ndim - 1
        if views[0].shape[rows] != views[1].shape[0]:
            return None
        cdef cnp.ndarray result = None
        views[2] = scalar_view(&value, typing.compute)
        if ndim:
            shape[0] = views[0].shape[0]
            shape[rows] = views[1].shape[views[1].ndim - 1]
            result = allocate(typing.result, ndim, shape, NULL)
            set_view(&views[2], result, typing.compute)
        default_engine.run_matmul(settings, typing.compute, views[0], views[1], views[2], none, None)
        return result if ndim else PyArray_Scalar(&value, typing.result, NULL)

    cdef inline int read_right(self, Call call, PyObject** slots, bint may_be_weak) except -1:
        b = <object>slots[OWN + RIGHT]
        is_packed = not cnp.PyArray_CheckExact(b) and isinstance(b, Packed)
        return call.read(RIGHT, (<Packed>b)._matrix if is_packed else b, may_be_weak)

    cdef int read_epilogue(self, Call call, PyObject** slots) except -1:
        """Afterwards `call.codes` has ABSENT for each operand that takes no part in promotion."""
        cdef Engine engine = call.engine
        for k in (ALPHA, BETA):
            factor = <object>slots[OWN + k]
            call.read(k, factor, True)
            if call.is_placed(k) and call.views[k].ndim == 0:
                call.read(k, call.keep((<object>call.values[k]).read()), True)
            # The whole numbers 0 and 1 only switch a term off or on, so they leave a bool product bool.
            if type(factor) is int and factor in (0, 1):
                call.codes[k] = ABSENT
        call.engine = None if call.is_placed(ALPHA) or call.is_placed(BETA) else engine
        if slots[OWN + ADDEND] == <PyObject*>None:
            call.codes[ADDEND] = call.codes[BETA] = ABSENT
        else:
            call.read(ADDEND, <object>slots[OWN + ADDEND], True)
        return 0

    cdef Typing typing_of(self, Call call, dtype, int count):
        cdef uint64_t key = dtype_code(call.name, dtype)
        for k in range(count):
            key = key << CODE_BITS | call.codes[k]
        cdef Typing typing = self.typings.find(key)
        if typing is None:
            in_order = (LEFT, RIGHT, ALPHA, BETA, ADDEND)
            types = [call.type_of(k) for k in in_order if k < count and call.codes[k] != ABSENT]
            compute = promotion.compute_type(call.name, types, dtype, in_turn=True)
            typing = Typing.__new__(Typing)
            typing.compute = dtype_of(compute)
            self.typings.add(key, typing, compute)
        return typing

    cdef const char* factor(self, Call call, int k, DType compute) except? NULL:
        """A scalar of gemm in the accumulator's type, or NULL if it is 1."""
        cdef DType working = native.accumulator_of(compute)
        cdef Scalar value
        if call.codes[k] == ABSENT and <object>call.values[k] == 1:
            return NULL
        if call.is_weak(k):
            store_number(&value, working, <object>call.values[k])
        else:
            native.cast_scalar(default_engine.kernels[0], call.views[k], working, <char*>&value)
        call.scalars[k] = value
        call.views[k] = scalar_view(&call.scalars[k], working)
        return <char*>NULL if equals(&value, working, 1) else call.views[k].data

    cdef const View* array(self, Call call, int k, const Shape* shape) except NULL:
        cdef const View* x = &call.views[k]
        if not broadcasts_to(x.ndim, x.shape, shape.ndim, shape.extents):
            given, whole = shape_of(x[0]), as_tuple(shape.ndim, shape.extents)
            fault = f"{self.parameters[k]} has shape {given}, which does not broadcast to the product's {whole}"
            raise ValueError(f"{call.name}: {fault}")
        return x

    cdef const View* factors(self, Call call, int k, const Shape* shape, View* place) except NULL:
        """An array for alpha or beta. Its view moves to `place`, since that of the result may take its own."""
        if call.engine is not None and call.out is not None and spans_meet(call.views[k], view_of(call.out)):
            call.read(k, call.keep((<object>call.values[k]).copy()), False)
        place[0] = self.array(call, k, shape)[0]
        return place

    cdef int fill_epilogue(
        self, Call call, DType compute, const Shape* shape, native.Epilogue* epilogue, View* arrays
    ) except -1:
        if call.views[ALPHA].ndim:
            epilogue.alphas = self.factors(call, ALPHA, shape, arrays)
        else:
            epilogue.alpha = self.factor(call, ALPHA, compute)
        if call.codes[ADDEND] == ABSENT:
            return 0
        call.settle(ADDEND, compute)
        epilogue.addend = self.array(call, ADDEND, shape)
        if call.views[BETA].ndim:
            epilogue.betas = self.factors(call, BETA, shape, arrays + 1)
            return 0
        epilogue.beta = self.factor(call, BETA, compute)
        if epilogue.beta and equals(&call.scalars[BETA], call.views[BETA].dtype, 0):
            epilogue.beta = NULL
            epilogue.addend = NULL
        return 0

    cdef multiply(self, Call call, PyObject** slots):
        cdef Shape shape
        cdef native.Epilogue epilogue
        cdef View arrays[2]
        b = <object>slots[OWN + RIGHT]
        cdef bint is_packed = slots[OWN + RIGHT] != call.values[RIGHT] and isinstance(b, Packed)
        cdef Panels panels = (<Packed>b)._panels if is_packed else None
        find_product_shape(call.name, call.views[LEFT], call.views[RIGHT], &shape)
        if self.is_gemm:
            self.read_epilogue(call, slots)
        cdef Typing typing = self.typing_of(call, <object>slots[DTYPE], MOST_OPERANDS if self.is_gemm else 2)
        if self.is_gemm:
            self.fill_epilogue(call, typing.compute, &shape, &epilogue, arrays)
        if call.out is not None:
            call.check_out(typing.result, &shape, False, False)
        cdef bint has_arrays = epilogue.alphas or epilogue.betas
        if call.engine is None or (has_arrays and min(call.views[LEFT].ndim, call.views[RIGHT].ndim) == 1):
            request = self.facade.Product(
                call.operand(LEFT), call.operand(RIGHT), typing.result, as_tuple(shape.ndim, shape.extents),
                call.operand(ALPHA) if epilogue.alpha or epilogue.alphas else None,
                call.operand(BETA) if epilogue.beta or epilogue.betas else None,
                call.operand(ADDEND) if epilogue.addend else None, panels,
            )
            multiply = self.facade.multiply_in_steps if has_arrays else self.facade.multiply_elsewhere
            return multiply(call.name, request, call.out, <object>slots[BACKEND], is_packed)
        cdef int count = 3 if epilogue.addend else 2
        result = call.open_result(typing.result, &shape, count, 2)
        call.engine.run_matmul(
            call.settings, typing.compute, call.views[LEFT], call.views[RIGHT], call.views[count], epilogue, panels
        )
        return call.close_result(result, typing.result)


cdef class DotOperation(ProductOperation):
    """With a scalar it is `multiplication`, and with two stacks `facade` makes a matmul of it."""

    cdef ElementwiseOperation multiplication

    def __init__(self, function, coercion, facade, multiplication):
        ProductOperation.__init__(self, function, coercion, facade)
        self.multiplication = multiplication

    cdef run(self, Call call, PyObject** slots):
        call.read(LEFT, <object>slots[OWN + LEFT], True)
        self.read_right(call, slots, True)
        cdef const View* a = &call.views[LEFT]
        cdef const View* b = &call.views[RIGHT]
        if a.ndim == 0 or b.ndim == 0:
            call.read(RIGHT, <object>slots[OWN + RIGHT], True)  # A packed matrix is refused here.
            return self.multiplication.compute(call, slots)
        if a.ndim == 1 or b.ndim <= 2:
            return self.multiply(call, slots)
        check_alignment(call.name, a[0], b[0])
        dtype = self.typing_of(call, <object>slots[DTYPE], 2).result
        backend = <object>slots[BACKEND]
        return self.facade.dot_of_stacks(call.operand(LEFT), call.operand(RIGHT), dtype, call.out, backend)
