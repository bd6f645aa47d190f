# Launches the native drivers on arrays that have been checked.
from tensorcore.spec.reductions import Finish, Taken

# Below this many elements or multiplications, a call is shorter than the wait to get the GIL back could be.
cdef double GIL_WORK = 16384

cdef list REDUCTION_NAMES = [native.kReductionNames[number].decode() for number in range(native.kReduceOpCount)]
cdef dict METRICS = {"dot": native.kDotProduct, "l2": native.kSquaredDistance, "hamming": native.kHammingDistance}


cdef inline bint is_short(Code code, const View* operands) noexcept:
    return size_of(operands[code.types.size() - 1]) * max(1.0, 4 * code.formula.nanoseconds) < GIL_WORK


cdef native.Reduction reduction_of(row, cnp.dtype compute, axes, bint partial) except *:
    cdef native.Reduction reduction
    reduction.op = <native.ReduceOp><int>REDUCTION_NAMES.index(row.kernels_of or row.name)
    reduction.compute = dtype_of(compute)
    reduction.mean = row.finish is Finish.DIVIDE_BY_COUNT and not partial
    reduction.partial, reduction.axes = partial, 0
    reduction.skips_nan, reduction.root = row.skips_nan, row.takes_root
    reduction.shifted = row.finish is Finish.SHIFT_TOWARDS_ONE
    if row.taken is Taken.SQUARED_SIZE:
        reduction.summand = native.kSquaredMagnitude
    elif row.taken is Taken.SQUARED_DEVIATION:
        reduction.summand = native.kSquaredDeviation
    for axis in axes:
        reduction.axes |= <uint64_t>1 << <int>axis
    return reduction


cdef inline int contract(
    const Context& context, const native.Contraction& contraction, const View& a, const View* b, const View& out
) except -1 nogil:
    if b == NULL:
        native.contract(context, contraction, a, out)
    else:
        native.contract(context, contraction, a, b[0], out)
    return 0


@cython.final
cdef class Engine:
    """The kernels of one instruction set. With `blas`, products go to BLAS where it can take them."""

    cdef const native.KernelTable* kernels
    cdef bint blas

    def __cinit__(self, str instruction_set not None, bint blas=False):
        cdef size_t i
        self.blas = blas
        for i in range(native.kernel_tables().size()):  # The last table of a name is its fastest.
            if native.kernel_tables()[i].name.decode() == instruction_set:
                self.kernels = &native.kernel_tables()[i]
        if self.kernels == NULL:
            raise ValueError(f"this CPU has no {instruction_set} kernels")

    @staticmethod
    def instruction_sets():
        """Those that this CPU runs, from generic to the fastest."""
        cdef size_t i
        names = [native.kernel_tables()[i].name.decode() for i in range(native.kernel_tables().size())]
        return list(dict.fromkeys(names))

    @property
    def instruction_set(self):
        return self.kernels.name.decode()

    @property
    def byte_products(self):
        return self.kernels.byte_products.decode()

    cdef int run_map(self, Settings settings, Code code, const View* operands) except -1:
        cdef Context context = context_for(self.kernels, settings)
        if is_short(code, operands):
            native.map(context, code.formula, operands)
        else:
            with nogil:
                native.map(context, code.formula, operands)
        return 0

    cdef int run_reduce_formula(
        self, Settings settings, Code code, const native.Reduction& reduction, const View* operands
    ) except -1:
        cdef Context context = context_for(self.kernels, settings)
        if is_short(code, operands):
            native.reduce_formula(context, code.formula, reduction, operands)
        else:
            with nogil:
                native.reduce_formula(context, code.formula, reduction, operands)
        return 0

    cdef int run_reduce(
        self, Settings settings, const native.Reduction& reduction, const View& x, const View& out
    ) except -1:
        cdef Context context = context_for(self.kernels, settings)
        if size_of(x) + size_of(out) < GIL_WORK:
            native.reduce(context, reduction, x, out)
        else:
            with nogil:
                native.reduce(context, reduction, x, out)
        return 0

    cdef int run_matmul(
        self, Settings settings, DType compute, const View& a, const View& b, const View& out,
        const native.Epilogue& epilogue, Panels panels,
    ) except -1:
        """With `panels`, `b` is only their outline."""
        cdef Context context = context_for(self.kernels, settings)
        cdef const native.Panels* packed = <native.Panels*>NULL if panels is None else &panels.panels
        if packed and self.blas and b.dtype == compute == native.accumulator_of(compute) and native.is_inexact(compute):
            matrix = panels.unpacked()
            return self.run_matmul(settings, compute, a, view_of(matrix), out, epilogue, None)
        if size_of(out) * (a.shape[a.ndim - 1] + 1) < 4 * GIL_WORK:
            return self.multiply(context, compute, a, b, out, epilogue, packed)
        with nogil:
            self.multiply(context, compute, a, b, out, epilogue, packed)
        return 0

    cdef inline int multiply(
        self, const Context& context, DType compute, const View& a, const View& b, const View& out,
        const native.Epilogue& epilogue, const native.Panels* packed,
    ) except -1 nogil:
        if packed:
            native.multiply_packed(context, compute, a, packed[0], out, epilogue)
        elif not (self.blas and native.blas_matmul(context, compute, a, b, out, epilogue)):
            native.matmul(context, compute, a, b, out, epilogue)
        return 0

    cdef int run_contraction(
        self, Settings settings, const native.Contraction& contraction, const View& a, const View* b, const View& out
    ) except -1:
        cdef Context context = context_for(self.kernels, settings)
        cdef double work = 1
        for i in range(a.ndim):
            work *= max(1, a.shape[i], 1 if b == NULL else b.shape[i])
        if work < 4 * GIL_WORK:
            contract(context, contraction, a, b, out)
        else:
            with nogil:
                contract(context, contraction, a, b, out)
        return 0

    cdef int run_correlation(
        self, Settings settings, DType compute, const View& a, const View& v, Index first, bint conjugates,
        const View& out,
    ) except -1:
        cdef Context context = context_for(self.kernels, settings)
        if size_of(out) * min(a.shape[0], v.shape[0]) < 4 * GIL_WORK:
            native.correlate(context, compute, a, v, first, conjugates, out)
        else:
            with nogil:
                native.correlate(context, compute, a, v, first, conjugates, out)
        return 0

    def map(self, Code code, arrays):
        """`arrays` are the inputs, then the outputs."""
        cdef vector[View] operands
        for x in arrays:
            operands.push_back(view_of(x))
        self.run_map(current_settings(), code, operands.data())

    def reduce_formula(self, Code code, row, cnp.dtype compute, arrays, axes):
        """`arrays` are the inputs, then the result, which is broadcast to their whole shape."""
        cdef vector[View] operands
        for x in arrays:
            operands.push_back(view_of(x))
        self.run_reduce_formula(current_settings(), code, reduction_of(row, compute, axes, False), operands.data())

    cpdef assign(self, cnp.ndarray x, cnp.ndarray out):
        cdef Context context = context_for(self.kernels, current_settings())
        cdef View source = view_of(x), target = view_of(out)
        if size_of(target) < GIL_WORK:
            native.assign(context, source, target)
        else:
            with nogil:
                native.assign(context, source, target)

    def reduce(self, row, cnp.dtype compute, cnp.ndarray x, axes, cnp.ndarray out, bint partial=False):
        self.run_reduce(current_settings(), reduction_of(row, compute, axes, partial), view_of(x), view_of(out))

    def merge_products(self, cnp.ndarray left, cnp.ndarray right):
        """Multiplies scaled partial results in `left` by those in `right`. Both are contiguous."""
        merge = self.kernels.scaled_product[<int>dtype_of(left.dtype[0])].merge
        merge(cnp.PyArray_BYTES(left), cnp.PyArray_BYTES(right), cnp.PyArray_SIZE(left))

    def finish_products(self, cnp.ndarray partials, bint shifted):
        cdef DType accumulator = dtype_of(partials.dtype[0])
        native.finish_scaled_products(accumulator, cnp.PyArray_BYTES(partials), cnp.PyArray_SIZE(partials), shifted)

    def matmul(
        self, cnp.dtype compute, cnp.ndarray a, cnp.ndarray b, cnp.ndarray out,
        cnp.ndarray alpha=None, cnp.ndarray beta=None, cnp.ndarray addend=None, Panels panels=None,
    ):
        cdef native.Epilogue epilogue
        cdef View views[3]
        if alpha is not None and cnp.PyArray_NDIM(alpha):
            views[0], epilogue.alphas = view_of(alpha), &views[0]
        elif alpha is not None:
            epilogue.alpha = cnp.PyArray_BYTES(alpha)
        if beta is not None and cnp.PyArray_NDIM(beta):
            views[1], epilogue.betas = view_of(beta), &views[1]
        elif beta is not None:
            epilogue.beta = cnp.PyArray_BYTES(beta)
        if addend is not None:
            views[2], epilogue.addend = view_of(addend), &views[2]
        self.run_matmul(current_settings(), dtype_of(compute), view_of(a), view_of(b), view_of(out), epilogue, panels)

    def contract(
        self, cnp.dtype compute, cnp.ndarray a, cnp.ndarray b, axes, bint as_vectors, bint conjugates, cnp.ndarray out
    ):
        cdef View right = view_of(b)
        cdef uint64_t mask = sum([1 << axis for axis in axes])
        cdef native.Contraction contraction = native.Contraction(dtype_of(compute), mask, as_vectors, conjugates)
        self.run_contraction(current_settings(), contraction, view_of(a), &right, view_of(out))

    def correlate(self, cnp.ndarray a, cnp.ndarray v, Index first, bint conjugates, cnp.ndarray out):
        cdef DType compute = dtype_of(out.descr)
        self.run_correlation(current_settings(), compute, view_of(a), view_of(v), first, conjugates, view_of(out))

    cpdef tuple topk(self, cnp.ndarray x, Index k, int axis, bint largest):
        cdef Context context = context_for(self.kernels, current_settings())
        cdef View views[3]
        cdef Index shapes[3][native.kMaxDims]
        cdef Index strides[3][native.kMaxDims]
        cdef int i, last = cnp.PyArray_NDIM(x) - 1
        set_any_view(&views[0], x)
        memcpy(shapes[0], views[0].shape, views[0].ndim * sizeof(Index))
        shapes[0][axis] = k
        values = allocate(numpy_dtype(views[0].dtype), last + 1, shapes[0], NULL)
        indices = allocate(numpy_dtype(native.kInt64), last + 1, shapes[0], NULL)
        set_any_view(&views[1], values)
        set_any_view(&views[2], indices)
        for i in range(3):  # The driver selects along the last axis.
            memcpy(shapes[i], views[i].shape, views[i].ndim * sizeof(Index))
            memcpy(strides[i], views[i].strides, views[i].ndim * sizeof(Index))
            shapes[i][axis], shapes[i][last] = shapes[i][last], shapes[i][axis]
            strides[i][axis], strides[i][last] = strides[i][last], strides[i][axis]
            views[i].shape = shapes[i]
            views[i].strides = strides[i]
        if size_of(views[0]) < GIL_WORK:
            native.topk(context, views[0], largest, views[1], views[2])
        else:
            with nogil:
                native.topk(context, views[0], largest, views[1], views[2])
        return values, indices

    def search(self, str metric, cnp.ndarray queries, cnp.ndarray rows, cnp.ndarray scores, cnp.ndarray indices):
        cdef Context context = context_for(self.kernels, current_settings())
        cdef native.Metric number = METRICS[metric]
        cdef View wanted = view_of(queries), known = view_of(rows), best = view_of(scores), places = view_of(indices)
        with nogil:
            native.search(context, number, wanted, known, best, places)


def destination(cnp.ndarray out, cnp.dtype dtype, extents, read_anywhere, read_in_step):
    cdef Shape shape
    cdef vector[View] inputs
    read_shape(&shape, extents)
    for x in (*read_anywhere, *read_in_step):
        inputs.push_back(view_of(x))
    return place_for(out, dtype, &shape, inputs.data(), inputs.size(), len(read_anywhere))


def topk_of_plain(x, k, axis, largest):
    """For a plain array and Python's own integers. It is None wherever there is more to check, or an error to name."""
    cdef int code = plain_type(x)
    if code < 0 or kind_of(code) == b"c" or type(k) is not int or type(axis) is not int:
        return None
    cdef int ndim = cnp.PyArray_NDIM(<cnp.ndarray>x)
    if not (-ndim <= axis < ndim and 0 <= k <= cnp.PyArray_DIM(<cnp.ndarray>x, (<int>axis + ndim) % ndim)):
        return None
    if default_engine is None or current_settings().backend is not None:
        return None
    return default_engine.topk(x, k, (<int>axis + ndim) % ndim, largest)
