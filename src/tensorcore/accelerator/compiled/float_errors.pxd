cdef int take_all_flags() noexcept nogil
cdef int report_flags(bytes name, int flags) except -1
cdef int confirmed(int flags, result, bint underflow_shows) except -1
