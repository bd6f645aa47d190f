# The storage of a packed matrix.


@cython.final
cdef class Panels:
    """A copy of a matrix, cast to `dtype`, in the layout that suits one engine. It never changes.

    `outline` has the matrix's shape and dtype, for the checks to look at.
    """

    cdef native.Panels panels
    cdef cnp.ndarray memory
    cdef readonly cnp.ndarray outline
    cdef object __weakref__

    def __init__(self, Engine engine not None, cnp.ndarray matrix not None, cnp.dtype dtype not None):
        cdef Context context = context_for(engine.kernels, current_settings())
        cdef View source = view_of(matrix)
        shape = shape_of(source)
        self.panels = native.Panels(engine.kernels[0], dtype_of(dtype), shape[0], shape[1])
        self.memory = np.empty(self.panels.bytes() + 64, np.uint8)
        self.memory = self.memory[-<uintptr_t>cnp.PyArray_DATA(self.memory) % 64 :][: self.panels.bytes()]
        self.panels.data = cnp.PyArray_BYTES(self.memory)
        with nogil:
            native.pack(context, source, self.panels)
        self.memory.flags.writeable = False
        if self.panels.is_plain():
            self.outline = np.ndarray(shape, dtype, self.memory)
        else:
            self.outline = np.broadcast_to(np.zeros((), dtype), shape)

    cpdef cnp.ndarray unpacked(self):
        """The matrix, which is not to be written to."""
        if self.panels.is_plain():
            return self.outline
        cdef Context context = context_for(default_engine.kernels, current_settings())
        cdef cnp.ndarray matrix = np.empty_like(self.outline, order="C")
        cdef View target = view_of(matrix)
        with nogil:
            native.unpack(context, self.panels, target)
        return matrix
