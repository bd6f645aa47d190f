# Puts the cache of freed blocks in front of NumPy's default allocator.
#
# `PyDataMem_SetHandler` holds for one context, and so for no thread that starts later. So the functions are exchanged
# inside the default handler itself. An array may then be made with the cache and freed without it, or the reverse.
from cpython.pycapsule cimport PyCapsule_GetPointer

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
    handler.allocator = cached[0] if is_wanted else numpys_allocator
