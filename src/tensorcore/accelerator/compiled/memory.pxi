# Puts the cache of freed blocks in front of NumPy's default allocator.
#
# `PyDataMem_SetHandler` holds for one context, and so for no thread that starts later. So the functions are exchanged
# inside the default handler itself. An array may then be made with the cache and freed without it, or the reverse.
from cpython.pycapsule cimport PyCapsule_GetPointer


cdef extern from *:
    """
    #include "runtime/block_cache.hpp"

    static tc::BlockCache block_cache;
    static PyDataMemAllocator numpys_allocator;

    static void* allocate_cached(void*, size_t bytes) { return block_cache.allocate(bytes); }
    static void release_cached(void*, void* block, size_t bytes) { block_cache.release(block, bytes); }

    static void* allocate_zeros(void* context, size_t count, size_t size) {
      void* block = numpys_allocator.calloc(context, count, size);
      if (count * size >= tc::BlockCache::kLeastBytes) block_cache.forget(block);
      return block;
    }

    static void* resize(void* context, void* block, size_t bytes) {
      block_cache.forget(block);
      void* resized = numpys_allocator.realloc(context, block, bytes);
      block_cache.forget(resized);
      return resized;
    }

    static void open_cache(PyDataMemAllocator* allocator) {
      if (allocator->malloc == allocate_cached) return;
      numpys_allocator = *allocator;
      block_cache.open({allocator->ctx, allocator->malloc, allocator->free});
      *allocator = {allocator->ctx, allocate_cached, allocate_zeros, resize, release_cached};
    }

    static void close_cache(PyDataMemAllocator* allocator) {
      if (allocator->malloc == allocate_cached) *allocator = numpys_allocator;
      block_cache.close();
    }
    """
    ctypedef struct PyDataMemAllocator:
        pass

    ctypedef struct PyDataMem_Handler:
        unsigned char version
        PyDataMemAllocator allocator

    PyObject* PyDataMem_DefaultHandler
    void open_cache(PyDataMemAllocator*)
    void close_cache(PyDataMemAllocator*)
    size_t kept_bytes "block_cache.kept_bytes"()


cdef PyDataMemAllocator* default_allocator() except NULL:
    cdef PyDataMem_Handler* handler = <PyDataMem_Handler*>PyCapsule_GetPointer(
        <object>PyDataMem_DefaultHandler, "mem_handler"
    )
    if handler.version != 1:
        raise LookupError(f"the allocator's interface has version {handler.version}")
    return &handler.allocator


def open_result_cache():
    open_cache(default_allocator())


def close_result_cache():
    close_cache(default_allocator())


def cached_bytes():
    return kept_bytes()
