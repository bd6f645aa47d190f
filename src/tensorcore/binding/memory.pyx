"""Gives large arrays their memory from the cache of freed blocks, through NumPy's interface for allocators."""

from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from cpython.ref cimport Py_INCREF

from tensorcore.binding cimport capi, native

cnp.import_array()


cdef extern from *:
    """
    #include "runtime/block_cache.hpp"

    // Arrays may outlive the module, so none of this is ever freed.
    static tc::BlockCache* block_cache;
    static PyDataMemAllocator numpys_allocator;
    static PyDataMem_Handler cached_handler = {"tensorcore", 1, {}};

    static void* allocate_cached(void*, size_t bytes) { return block_cache->allocate(bytes); }
    static void release_cached(void*, void* block, size_t bytes) { block_cache->release(block, bytes); }

    static void* allocate_zeros(void* context, size_t count, size_t size) {
      block_cache->make_way(count * size);
      void* block = numpys_allocator.calloc(context, count, size);
      if (!block) {
        block_cache->drain();
        block = numpys_allocator.calloc(context, count, size);
      }
      if (count * size >= tc::BlockCache::kLeastBytes) block_cache->forget(block);
      return block;
    }

    static void* resize_block(void* context, void* block, size_t bytes) {
      block_cache->forget(block);
      block_cache->make_way(bytes);
      void* resized = numpys_allocator.realloc(context, block, bytes);
      if (!resized) {
        block_cache->drain();
        resized = numpys_allocator.realloc(context, block, bytes);
      }
      block_cache->forget(resized);
      return resized;
    }

    static void open_cache(const PyDataMemAllocator* behind) {
      numpys_allocator = *behind;
      block_cache = new tc::BlockCache({behind->ctx, behind->malloc, behind->free});
      cached_handler.allocator = {behind->ctx, allocate_cached, allocate_zeros, resize_block, release_cached};
    }

    // Other threads may allocate meanwhile. The cache must see the end of each block that it lends, or it could take a
    // later block at that address to be as large. So its `malloc` is the last to come and the first to go.
    static void exchange_functions(PyDataMemAllocator* place, bool is_cache) {
      const PyDataMemAllocator* wanted = is_cache ? &cached_handler.allocator : &numpys_allocator;
      if (!is_cache) __atomic_store_n(&place->malloc, wanted->malloc, __ATOMIC_SEQ_CST);
      __atomic_store_n(&place->calloc, wanted->calloc, __ATOMIC_SEQ_CST);
      __atomic_store_n(&place->realloc, wanted->realloc, __ATOMIC_SEQ_CST);
      __atomic_store_n(&place->free, wanted->free, __ATOMIC_SEQ_CST);
      if (is_cache) __atomic_store_n(&place->malloc, wanted->malloc, __ATOMIC_SEQ_CST);
    }
    """
    native.BlockCache* block_cache
    capi.PyDataMem_Handler cached_handler
    void open_cache(const capi.PyDataMemAllocator*) except +MemoryError
    void exchange_functions(capi.PyDataMemAllocator* place, bint is_cache)


# malloc serves smaller results from memory that it keeps, and changing the handler would cost them a twentieth.
cdef double LEAST_CACHED_BYTES = 256 << 10
cdef object cached_handler_capsule = None
cdef bint serves_numpy = False


cdef capi.PyDataMem_Handler* default_handler() except NULL:
    return <capi.PyDataMem_Handler*>PyCapsule_GetPointer(<object>capi.PyDataMem_DefaultHandler, "mem_handler")


def open_result_cache():
    global cached_handler_capsule
    if block_cache == NULL:
        open_cache(&default_handler().allocator)
        cached_handler_capsule = PyCapsule_New(&cached_handler, "mem_handler", NULL)


def cached_bytes():
    return block_cache.kept_bytes() if block_cache else 0


def share_result_cache(bint is_wanted):
    """Empties the cache, and puts it in front of NumPy's default allocator or takes it away.

    `PyDataMem_SetHandler` holds for one context, and so for no thread that starts later. So the functions are exchanged
    inside the default handler itself. An array may then be made with the cache and freed without it, or the reverse.
    """
    global serves_numpy
    if block_cache == NULL:
        return
    if default_handler().version != 1:
        raise LookupError(f"the allocator's interface has version {default_handler().version}")
    block_cache.forget_all()
    block_cache.drain()
    if is_wanted != serves_numpy:
        exchange_functions(&default_handler().allocator, is_wanted)
        serves_numpy = is_wanted


cdef inline cnp.ndarray allocate_plainly(cnp.dtype dtype, int ndim, const Index* shape, const Index* strides):
    Py_INCREF(dtype)  # NumPy steals this reference.
    return <cnp.ndarray>capi.PyArray_NewFromDescr(
        &capi.PyArray_Type, dtype, ndim, <cnp.npy_intp*>shape, <cnp.npy_intp*>strides, NULL, 0, NULL
    )


cdef cnp.ndarray allocate(cnp.dtype dtype, int ndim, const Index* shape, const Index* strides):
    cdef double size = dtype.itemsize
    for i in range(ndim):
        size *= shape[i]
    if size < LEAST_CACHED_BYTES or not block_cache or serves_numpy:
        return allocate_plainly(dtype, ndim, shape, strides)
    if capi.PyDataMem_GetHandler() is not <object>capi.PyDataMem_DefaultHandler:  # The program has chosen its own.
        return allocate_plainly(dtype, ndim, shape, strides)
    former = capi.PyDataMem_SetHandler(cached_handler_capsule)
    try:
        return allocate_plainly(dtype, ndim, shape, strides)
    finally:
        capi.PyDataMem_SetHandler(former)
