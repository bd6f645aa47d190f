# Puts the cache of freed blocks in front of NumPy's default allocator.
#
# `PyDataMem_SetHandler` holds for one context, and so for no thread that starts later. So the functions are exchanged
# inside the default handler itself. An array may then be made with the cache and freed without it, or the reverse.
from cpython.pycapsule cimport PyCapsule_GetPointer


cdef extern from *:
    """
    // Other threads may allocate meanwhile. The cache must see the end of each block that it lends, or it could take a
    // later block at that address to be as large. So its `malloc` is the last to come and the first to go.
    static void exchange_functions(PyDataMemAllocator* place, const PyDataMemAllocator* wanted, bool is_cache) {
      if (!is_cache) __atomic_store_n(&place->malloc, wanted->malloc, __ATOMIC_SEQ_CST);
      __atomic_store_n(&place->ctx, wanted->ctx, __ATOMIC_SEQ_CST);
      __atomic_store_n(&place->calloc, wanted->calloc, __ATOMIC_SEQ_CST);
      __atomic_store_n(&place->realloc, wanted->realloc, __ATOMIC_SEQ_CST);
      __atomic_store_n(&place->free, wanted->free, __ATOMIC_SEQ_CST);
      if (is_cache) __atomic_store_n(&place->malloc, wanted->malloc, __ATOMIC_SEQ_CST);
    }
    """
    void exchange_functions(native.PyDataMemAllocator* place, const native.PyDataMemAllocator* wanted, bint is_cache)


cdef native.PyDataMemAllocator numpys_allocator


cdef inline cnp.ndarray allocate(cnp.dtype dtype, int ndim, const Index* shape, const Index* strides):
    return allocate_plainly(dtype, ndim, shape, strides)


def use_result_cache(bint is_wanted):
    global numpys_allocator
    cdef native.PyDataMem_Handler* handler = <native.PyDataMem_Handler*>PyCapsule_GetPointer(
        <object>native.PyDataMem_DefaultHandler, "mem_handler"
    )
    cdef const native.PyDataMemAllocator* cached = _kernels.restarted_result_cache()
    if cached == NULL or is_wanted == (handler.allocator.malloc == cached.malloc):
        return
    if handler.version != 1:
        raise LookupError(f"the allocator's interface has version {handler.version}")
    if is_wanted:
        numpys_allocator = handler.allocator
    exchange_functions(&handler.allocator, cached if is_wanted else &numpys_allocator, is_wanted)
