# The native library's interface, as the headers under src/native declare it.
from libc.stdint cimport uint64_t
from libcpp cimport bool as cbool
from libcpp.string cimport string
from libcpp.vector cimport vector

cdef extern from *:
    """
    #include <new>
    #include <stdexcept>

    #include "runtime/team.hpp"

    static void raise_native_error() {
      try {
        throw;
      } catch (const tc::Interrupted&) {
        // The signal handler's exception is set already.
      } catch (const std::bad_alloc&) {
        PyErr_SetString(PyExc_MemoryError, "tensorcore could not allocate its working memory");
      } catch (const std::invalid_argument& error) {
        PyErr_SetString(PyExc_TypeError, error.what());
      } catch (const std::exception& error) {
        PyErr_SetString(PyExc_RuntimeError, error.what());
      }
    }
    """
    void raise_native_error()

cdef extern from "kernel_table.hpp" namespace "tc" nogil:
    ctypedef ptrdiff_t Index
    enum: kMaxDims

    enum DType:
        kBool, kInt8, kUInt8, kInt16, kUInt16, kInt32, kUInt32, kInt64, kUInt64, kInt128, kUInt128
        kFloat16, kBFloat16, kFloat32, kFloat64, kComplex64, kComplex128, kDTypeCount

    enum MapOp:
        kAdd, kSubtract, kMultiply, kDivide, kMaximum, kMinimum, kNegative, kMapOpCount

    enum ReduceOp:
        kSum, kProd, kMax, kMin, kAnd, kOr, kXor, kArgMax, kArgMin

    struct View:
        char* data
        DType dtype
        cbool swapped
        int ndim
        const Index* shape
        const Index* strides

    struct KernelTable:
        const char* name
        const char* byte_products
        void* map[kMapOpCount][kDTypeCount]

cdef extern from "runtime/cpu.hpp" namespace "tc" nogil:
    vector[string] cpu_features()
    const vector[KernelTable]& kernel_tables()

cdef extern from "runtime/team.hpp" namespace "tc" nogil:
    struct Context:
        const KernelTable* kernels
        int threads
        cbool follows_affinity
        cbool (*interrupted)() noexcept nogil

    ctypedef void (*CompiledTask)(void*, Index) noexcept nogil

    int openmp_version()
    int allowed_threads(const Context&)
    void launch(const Context&, CompiledTask, void*, Index) except +raise_native_error

cdef extern from "runtime/places.hpp" namespace "tc" nogil:
    vector[int] bound_cpus() except +raise_native_error

cdef extern from "map/map.hpp" namespace "tc" nogil:
    void map(const Context&, MapOp, DType, const View&, const View&, const View&) except +raise_native_error
    void assign(const Context&, const View&, const View&) except +raise_native_error

cdef extern from "reduce/reduce.hpp" namespace "tc" nogil:
    cppclass Reduction:
        ReduceOp op
        DType compute
        uint64_t axes
        cbool mean
        cbool partial

    void reduce(const Context&, const Reduction&, const View&, const View&) except +raise_native_error

cdef extern from "gemm/matmul.hpp" namespace "tc" nogil:
    cppclass Epilogue:
        const char* alpha
        const char* beta
        const View* addend

    cppclass Panels:
        pass

    Panels pack(const Context&, const View&) except +raise_native_error
    void matmul(
        const Context&, DType, const View&, const View&, const View&, const Epilogue&, const Panels*
    ) except +raise_native_error

cdef extern from "blas/cblas.hpp" namespace "tc" nogil:
    string find_blas(const char*)
    cbool blas_matmul(
        const Context&, DType, const View&, const View&, const View&, const Epilogue&
    ) except +raise_native_error

cdef extern from "fused/fused.hpp" namespace "tc" nogil:
    struct Formula:
        CompiledTask code
        int uniforms
        int inputs
        int outputs
        const DType* types
        Index lanes
        double nanoseconds

    void evaluate(const Context&, const Formula&, const View*, cbool) except +raise_native_error
    void reduce_formula(const Context&, const Formula&, const Reduction&, const View*) except +raise_native_error
