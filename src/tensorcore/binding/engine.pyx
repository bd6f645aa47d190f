"""Runs the requests of the CPU's backends, whose arrays have been checked and may be of any layout and byte order."""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from libc.string cimport memcpy
from libcpp.vector cimport vector

from tensorcore.binding cimport native
from tensorcore.binding.code cimport Code, Contractor, Reducer
from tensorcore.binding.memory cimport allocate
from tensorcore.binding.native cimport DType, Index, View
from tensorcore.binding.panels cimport Panels
from tensorcore.binding.settings cimport Kernels, PythonCall, open_call
from tensorcore.binding.views cimport NOT_PLAIN, dtype_of, numpy_dtype, read_array, view_of

cnp.import_array()

cdef dict METRICS = {"dot": native.kDotProduct, "l2": native.kSquaredDistance, "hamming": native.kHammingDistance}


cdef vector[View] views_of(arrays, int room=0) except *:
    cdef vector[View] views
    for x in arrays:
        views.push_back(view_of(<cnp.ndarray?>x))
    views.resize(views.size() + room)
    return views


cdef finished(bint is_done, PythonCall* call, out):
    if not is_done:
        raise RuntimeError("tensorcore has let through a call whose shapes do not fit; please report it")
    return <object>call.made if out is None else out


@cython.final
cdef class Engine(Kernels):
    """A method with `out` fills and returns that, or makes a new array where it is None. `out` may overlap anything."""

    cdef int open(self, PythonCall* call, cnp.ndarray out) except -1:
        open_call(call, self)
        if out is not None:
            call.has_out, call.out = True, view_of(out)
        return 0

    def map(self, Code code not None, inputs, cnp.ndarray out):
        cdef PythonCall call
        cdef vector[View] operands = views_of(inputs, 1)
        self.open(&call, out)
        return finished(native.elementwise(call, code.formula, operands.data(), 0), &call, out)

    def map_into(self, Code code not None, arrays):
        """`arrays` are the inputs, then outputs that overlap nothing."""
        cdef PythonCall call
        cdef vector[View] operands = views_of(arrays)
        self.open(&call, None)
        native.launch_map(call, code.formula, operands.data())

    def reduce(self, Reducer reducer not None, cnp.ndarray x not None, bint keepdims, cnp.ndarray out, double ddof=0):
        cdef PythonCall call
        cdef native.Reduction reduction = reducer.reduction
        cdef View values = view_of(x)
        reduction.ddof = ddof
        self.open(&call, out)
        return finished(native.reduce(call, reduction, values, reducer.result, keepdims), &call, out)

    def reduce_formula(self, Code code not None, Reducer reducer not None, arrays):
        """`arrays` are the inputs, then a result that overlaps none and is broadcast to their whole shape."""
        cdef PythonCall call
        cdef vector[View] operands = views_of(arrays)
        self.open(&call, None)
        native.launch_reduce_formula(call, code.formula, reducer.reduction, operands.data())

    def merge_products(self, cnp.ndarray left, cnp.ndarray right):
        """Multiplies scaled partial results in `left` by those in `right`. Both are contiguous."""
        merge = self.table.scaled_product[<int>dtype_of(left.dtype[0])].merge
        merge(cnp.PyArray_BYTES(left), cnp.PyArray_BYTES(right), cnp.PyArray_SIZE(left))

    def finish_products(self, cnp.ndarray partials, bint shifted):
        cdef DType accumulator = dtype_of(partials.dtype[0])
        native.finish_scaled_products(accumulator, cnp.PyArray_BYTES(partials), cnp.PyArray_SIZE(partials), shifted)

    def assign(self, cnp.ndarray x not None, cnp.ndarray out not None):
        """They do not overlap each other."""
        cdef PythonCall call
        cdef View source = view_of(x)
        self.open(&call, out)
        native.assign(call, source, call.out)

    def matmul(self, cnp.dtype compute not None, tuple operands, Panels panels, cnp.ndarray out):
        """`operands` are a, b, alpha, beta and the addend, of which the last three may be None."""
        cdef PythonCall call
        cdef native.Product product
        cdef DType dtype = dtype_of(compute)
        for k, x in enumerate(operands):
            if x is not None:
                product.operands[<int>k] = view_of(<cnp.ndarray?>x)
                product.present |= 1u << <int>k
        if panels is not None:
            product.panels = &panels.panels
        product.tries_blas = self.tries_blas
        self.open(&call, out)
        return finished(native.multiply(call, product, dtype), &call, out)

    def einsum(self, Contractor contractor not None, arrays, cnp.ndarray out):
        cdef PythonCall call
        cdef vector[View] operands = views_of(arrays)
        self.open(&call, out)
        return finished(native.einsum(call, contractor.einsum, operands.data(), contractor.dtype), &call, out)

    def correlate(self, cnp.ndarray a not None, cnp.ndarray v not None, bint reverses, lags, cnp.dtype dtype not None):
        cdef PythonCall call
        cdef vector[View] operands = views_of((a, v))
        cdef DType compute = dtype_of(dtype)
        cdef Index first = lags.start, count = len(lags)
        self.open(&call, None)
        return finished(native.correlate(call, operands[0], operands[1], reverses, first, count, compute), &call, None)

    def topk(self, cnp.ndarray x not None, Index k, int axis, bint largest):
        cdef PythonCall call
        cdef View views[3]
        cdef Index shapes[3][native.kMaxDims]
        cdef Index strides[3][native.kMaxDims]
        cdef int i, last = cnp.PyArray_NDIM(x) - 1
        views[0] = view_of(x)
        memcpy(shapes[0], views[0].shape, views[0].ndim * sizeof(Index))
        shapes[0][axis] = k
        values = allocate(numpy_dtype(views[0].dtype), last + 1, shapes[0], NULL)
        indices = allocate(numpy_dtype(native.kInt64), last + 1, shapes[0], NULL)
        views[1], views[2] = view_of(values), view_of(indices)
        for i in range(3):  # The driver selects along the last axis.
            memcpy(shapes[i], views[i].shape, views[i].ndim * sizeof(Index))
            memcpy(strides[i], views[i].strides, views[i].ndim * sizeof(Index))
            shapes[i][axis], shapes[i][last] = shapes[i][last], shapes[i][axis]
            strides[i][axis], strides[i][last] = strides[i][last], strides[i][axis]
            views[i].shape = shapes[i]
            views[i].strides = strides[i]
        self.open(&call, None)
        native.launch_topk(call, views[0], largest, views[1], views[2])
        return values, indices

    def search(self, str metric, cnp.ndarray queries, cnp.ndarray rows, cnp.ndarray scores, cnp.ndarray indices):
        cdef PythonCall call
        cdef native.Metric number = METRICS[metric]
        cdef vector[View] views = views_of((queries, rows, scores, indices))
        self.open(&call, None)
        with nogil:
            native.search(call.context, number, views[0], views[1], views[2], views[3])


def plain_topk(x, k, axis, largest):
    """For a plain array and Python's own integers. It is None for any other call."""
    cdef View view
    cdef PythonCall call
    if read_array(<PyObject*>x, &view) == NOT_PLAIN or native.is_complex(view.dtype):
        return None
    if not (type(k) is type(axis) is int and -view.ndim <= axis < view.ndim):
        return None
    cdef int along = (<int>axis + view.ndim) % view.ndim
    engine = open_call(&call, None)
    return engine.topk(x, k, along, largest) if engine is not None and 0 <= k <= view.shape[along] else None
