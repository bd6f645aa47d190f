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

    inline void raise_native_error() {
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
        kBool, kInt64, kUInt64, kBFloat16, kFloat64, kComplex128, kDTypeCount

    struct ElementType:
        const char* name
        char kind

    const ElementType kElementTypes[]

    Index magnitude(Index)
    Index size_of(DType)
    cbool is_integer(DType)
    cbool is_inexact(DType)
    cbool is_complex(DType)
    cbool is_half(DType)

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

cdef extern from "reduce/scaled_product.hpp" namespace "tc" nogil:
    void finish_scaled_products(DType, char*, Index, cbool)

cdef extern from "gemm/panels.hpp" namespace "tc" nogil:
    cppclass Panels:
        Panels()
        Panels(const KernelTable&, DType, Index, Index)
        char* data
        cbool is_plain()
        Index bytes()

    void pack(const Context&, const View&, const Panels&) except +raise_native_error
    void unpack(const Context&, const Panels&, const View&) except +raise_native_error

cdef extern from "select/select.hpp" namespace "tc" nogil:
    enum Metric:
        kDotProduct, kSquaredDistance, kHammingDistance

    void search(const Context&, Metric, const View&, const View&, const View&, const View&) except +raise_native_error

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

cdef extern from "blas/cblas.hpp" namespace "tc" nogil:
    string find_blas(const char*)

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

cdef extern from "runtime/block_cache.hpp" namespace "tc" nogil:
    cppclass BlockCache:
        void drain()
        void forget_all()
        size_t kept_bytes()

cdef extern from "call/settings.hpp" namespace "tc::call" nogil:
    enum Authority:
        kMachine, kOpenMp, kProgram

    struct ThreadState:
        int chosen_threads
        cbool is_for_numpy

    void set_default_threads(int, Authority)
    void follow_blas(const char*, int, int)
    ThreadState& this_thread()
    void set_threads(Context&, ThreadState)

cdef extern from "call/shapes.hpp" namespace "tc::call" nogil:
    cppclass Shape:
        int ndim
        Index extents[kMaxDims]
        void push(Index)
        cbool broadcast_with(int, const Index*)

    cbool broadcasts_to(const View&, int, const Index*)
    double element_count(const View&)
    cbool lay_out_like(const View*, int, DType, int, const Index*, Index*)

cdef extern from "call/overlap.hpp" namespace "tc::call" nogil:
    cbool spans_meet(const View&, const View&)
    cbool may_overlap(const View&, const View&)
    cbool are_same_elements(const View&, const View&)
    cbool may_overlap_itself(const View&)

ctypedef int (*Allocator)(Call*, DType, int, const Index*, const Index*, View*) except -1

cdef extern from "call/call.hpp" namespace "tc::call" nogil:
    enum: kMostEinsumOperands

    struct Scalar:
        double words[2]

    cppclass Call:
        Context context
        const Host* host
        cbool has_out, allows_scalar
        View out
        const View* where
        Scalar scalar

    struct Host:
        Allocator allocate
        void* (*unlock)() noexcept
        void (*relock)(void*) noexcept

    enum Fit:
        kFits, kDoesNotFit

    cppclass Product:
        View operands[5]
        unsigned present, weak
        const Panels* panels
        cbool tries_blas

    struct Pairing:
        int left, right
        uint64_t axes
        cbool as_vectors

    cppclass Einsum:
        vector[vector[int]] inputs
        vector[Pairing] pairings
        int labels, kept
        cbool is_strict, conjugates
        char order
        Index most_elements

    Fit store_number(const View&, DType, Scalar&) except +raise_native_error
    cbool settle(const Call&, View&, cbool, DType, Scalar&) except +raise_native_error
    cbool elementwise(Call&, const Formula&, View*, unsigned) except +raise_native_error
    cbool reduce(Call&, const Reduction&, const View&, DType, cbool) except +raise_native_error
    cbool multiply(Call&, Product&, DType) except +raise_native_error
    cbool einsum(Call&, const Einsum&, const View*, DType) except +raise_native_error
    cbool correlate(Call&, const View&, const View&, cbool, Index, Index, DType) except +raise_native_error
    void launch_map(Call&, const Formula&, const View*) except +raise_native_error
    void launch_reduce_formula(Call&, const Formula&, const Reduction&, const View*) except +raise_native_error
    void launch_topk(Call&, const View&, cbool, const View&, const View&) except +raise_native_error
    cbool launch_factorisation(Call&, const FactorRequest&) except +raise_native_error
    void assign(Call&, const View&, const View&) except +raise_native_error
    cbool copy(Call&, const View&, const View&) except +raise_native_error

cdef extern from "move/table.hpp" namespace "tc" nogil:
    struct Items:
        char* data
        Index step, bytes

    enum ScanOp:
        kScanOpCount

cdef extern from "move/move.hpp" namespace "tc::call" nogil:
    cppclass Mask:
        Index count(Call&, const View&) except +raise_native_error
        void compress(Call&, const Items&, char*) except +raise_native_error
        void expand(Call&, const Items&, char*, Index) except +raise_native_error

    cbool find_items(const View&, int, Items&)
    cbool gather(Call&, const View&, int, const View*, int, const View&) except +raise_native_error
    void join(Call&, const View*, Index, int, const View&) except +raise_native_error
    cbool can_scan(const Call&, ScanOp, DType)
    void scan(Call&, ScanOp, const View&, int, const View&) except +raise_native_error

cdef extern from "map/in_turn.hpp" namespace "tc" nogil:
    cbool map_in_turn(const KernelTable&, const Formula&, char**, Index, const Index*)
    void choose_in_turn(Index size, char**, Index count, const Index* steps, cbool largest, cbool skips_nan)


cdef extern from "imports/imports.hpp" namespace "tc::imports":
    cppclass Replacement:
        const char* name
        void* function

    cppclass Slot:
        pass

    ctypedef void* (*Chooser)(const Slot&) noexcept

    bint redirect(const vector[Replacement]&, Chooser) except +MemoryError
    void restore() except +MemoryError
    vector[string] refusals() except +MemoryError


cdef extern from "abi/libm.hpp" namespace "tc::abi":
    vector[Replacement] libm_functions(const KernelTable&) except +MemoryError
