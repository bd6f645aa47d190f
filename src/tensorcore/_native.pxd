# The native library's interface, as the headers under src/native declare it.
from cpython.object cimport PyObject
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
        kBool, kInt64, kBFloat16, kFloat64, kComplex128, kDTypeCount

    struct ElementType:
        const char* name
        char kind

    const ElementType kElementTypes[]

    Index magnitude(Index)
    Index size_of(DType)
    cbool is_integer(DType)
    cbool is_inexact(DType)
    DType accumulator_of(DType)

    enum ReduceOp:
        kReduceOpCount

    const char* kReductionNames[]

    struct View:
        char* data
        DType dtype
        cbool swapped
        int ndim
        const Index* shape
        const Index* strides

    struct ReduceKernel:
        void (*merge)(char*, const char*, Index) noexcept

    struct KernelTable:
        ReduceKernel scaled_product[kDTypeCount]
        const char* name
        const char* byte_products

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

cdef extern from "reduce/reduce.hpp" namespace "tc" nogil:
    enum Summand:
        kValueItself, kSquaredMagnitude, kSquaredDeviation

    cppclass Reduction:
        ReduceOp op
        DType compute
        uint64_t axes
        cbool mean
        cbool partial
        char* opposite
        Summand summand
        cbool skips_nan
        double ddof
        cbool root
        cbool shifted

    void reduce(const Context&, const Reduction&, const View&, const View&) except +raise_native_error

cdef extern from "reduce/scaled_product.hpp" namespace "tc" nogil:
    void finish_scaled_products(DType, char*, Index, cbool)

cdef extern from "gemm/matmul.hpp" namespace "tc" nogil:
    cppclass Epilogue:
        const char* alpha
        const char* beta
        const View* addend
        const View* alphas
        const View* betas

    cppclass Panels:
        Panels()
        Panels(const KernelTable&, DType, Index, Index)
        char* data
        cbool is_plain()
        Index bytes()

    void pack(const Context&, const View&, const Panels&) except +raise_native_error
    void unpack(const Context&, const Panels&, const View&) except +raise_native_error
    void matmul(
        const Context&, DType, const View&, const View&, const View&, const Epilogue&
    ) except +raise_native_error
    void multiply_packed "tc::matmul"(
        const Context&, DType, const View&, const Panels&, const View&, const Epilogue&
    ) except +raise_native_error

cdef extern from "select/select.hpp" namespace "tc" nogil:
    enum Metric:
        kDotProduct, kSquaredDistance, kHammingDistance

    void topk(const Context&, const View&, cbool, const View&, const View&) except +raise_native_error
    void search(const Context&, Metric, const View&, const View&, const View&, const View&) except +raise_native_error

cdef extern from "contract/contraction.hpp" namespace "tc" nogil:
    struct Contraction:
        DType compute
        uint64_t axes
        cbool as_vectors
        cbool conjugates

    void contract(const Context&, const Contraction&, const View&, const View&, const View&) except +raise_native_error
    void contract(const Context&, const Contraction&, const View&, const View&) except +raise_native_error
    void correlate(
        const Context&, DType, const View&, const View&, Index, cbool, const View&
    ) except +raise_native_error

cdef extern from "factor/factorise.hpp" namespace "tc::factor" nogil:
    enum FactorisationKind "tc::factor::Factorisation":
        kCholesky, kSolve, kInverse, kDeterminant, kLogDeterminant, kReflectors, kOrthogonalFactor, kEigh, kSvd
        kLeastSquares

    struct FactorOperand "tc::factor::Operand":
        View view
        int core_axes

    struct FactorRequest "tc::factor::Request":
        FactorisationKind what
        cbool upper
        double cutoff
        int count
        FactorOperand operands[6]
        int stack_axes
        const Index* stack

    cbool factorise(const Context&, const FactorRequest&) except +raise_native_error
    double factorisation_nanoseconds "tc::factor::nanoseconds_for"(const FactorRequest&)

cdef extern from "blas/cblas.hpp" namespace "tc" nogil:
    string find_blas(const char*)
    cbool blas_matmul(
        const Context&, DType, const View&, const View&, const View&, const Epilogue&
    ) except +raise_native_error

cdef extern from "runtime/float_flags.hpp" namespace "tc" nogil:
    enum: kInvalid, kDivideByZero, kOverflow, kUnderflow

    int exchange_float_flags(int)

cdef extern from "map/audit.hpp" namespace "tc" nogil:
    cppclass Audit:
        int (*judge)(const void*, char* const*) noexcept nogil
        const void* operation
        int found "flags.load"()

cdef extern from "map/map.hpp" namespace "tc" nogil:
    enum: kMostMapInputs, kSignatureCount, kCastStep, kConstantBytes

    enum MapOp:
        kMapOpCount

    struct Signature:
        MapOp op
        int arity
        DType inputs[kMostMapInputs]

    const Signature kSignatures[]
    const char* kOperationNames[]

    struct Step:
        int kernel
        DType source_type "from"
        DType target_type "to"
        int sources[kMostMapInputs]
        int target

    cppclass Formula:
        int uniforms
        int inputs
        int outputs
        const DType* types
        double nanoseconds
        CompiledTask code
        Index lanes
        const Step* steps
        int step_count
        const char* constants
        int constant_count
        int temporaries
        Audit* audit

    void map(const Context&, const Formula&, const View*) except +raise_native_error
    void assign(const Context&, const View&, const View&) except +raise_native_error
    void cast_scalar(const KernelTable&, const View&, DType, char*) except +raise_native_error
    void reduce_formula(const Context&, const Formula&, const Reduction&, const View*) except +raise_native_error

cdef extern from "runtime/block_cache.hpp" namespace "tc" nogil:
    cppclass BlockCache:
        void drain()
        void forget_all()
        size_t kept_bytes()

cdef extern from "numpy/arrayobject.h":
    ctypedef struct PyDataMemAllocator:
        void* (*malloc)(void*, size_t) noexcept

    ctypedef struct PyDataMem_Handler:
        unsigned char version
        PyDataMemAllocator allocator

    PyObject* PyDataMem_DefaultHandler
