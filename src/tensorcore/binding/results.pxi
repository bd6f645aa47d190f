# Gives large results their memory from the cache of freed blocks, through NumPy's interface for allocators.
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New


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
    """
    native.BlockCache* block_cache
    native.PyDataMem_Handler cached_handler
    void open_cache(const native.PyDataMemAllocator*) except +MemoryError

    object PyDataMem_GetHandler()
    object PyDataMem_SetHandler(object)


# malloc serves smaller results from memory that it keeps, and changing the handler would cost them a twentieth.
cdef double LEAST_CACHED_BYTES = 256 << 10
cdef object cached_handler_capsule = None


def open_result_cache():
    global cached_handler_capsule
    cdef void* default = PyCapsule_GetPointer(<object>native.PyDataMem_DefaultHandler, "mem_handler")
    if block_cache == NULL:
        open_cache(&(<native.PyDataMem_Handler*>default).allocator)
        cached_handler_capsule = PyCapsule_New(&cached_handler, "mem_handler", NULL)


def cached_bytes():
    return block_cache.kept_bytes() if block_cache else 0


cdef inline cnp.ndarray allocate(cnp.dtype dtype, int ndim, const Index* shape, const Index* strides):
    cdef double size = dtype.itemsize
    for i in range(ndim):
        size *= shape[i]
    if size < LEAST_CACHED_BYTES or not block_cache:
        return allocate_plainly(dtype, ndim, shape, strides)
    if PyDataMem_GetHandler() is not <object>native.PyDataMem_DefaultHandler:  # The program has chosen its own.
        return allocate_plainly(dtype, ndim, shape, strides)
    former = PyDataMem_SetHandler(cached_handler_capsule)
    try:
        return allocate_plainly(dtype, ndim, shape, strides)
    finally:
        PyDataMem_SetHandler(former)
