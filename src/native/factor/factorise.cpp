#include "factor/factorise.hpp"

#include "factor/cholesky.hpp"
#include "factor/determinant.hpp"
#include "factor/eigh.hpp"
#include "factor/householder.hpp"
#include "factor/lu.hpp"
#include "factor/svd.hpp"
#include "runtime/loops.hpp"

namespace tc::factor {
namespace {

// The largest matrices that go one to a lane. Past these, one that is alone is faster in the blocked drivers. They are
// part of the result's definition, and were tuned on an AMD Zen 4.
constexpr Index kMostLaneSize = 16, kMostLaneQrSize = 12, kMostJacobiSize = 8;

// Matrices that take longer than this go one after another, each with all threads. That bounds the memory in use.
constexpr double kLongNanoseconds = 20e6;

// One matrix of an operand. Its strides count bytes.
using Slot = Matrix<char>;

template <class T>
Matrix<T> as(const Slot& slot) {
  constexpr Index size = sizeof(T);
  return {reinterpret_cast<T*>(slot.data), slot.rows, slot.cols, slot.row / size, slot.col / size, slot.conjugated};
}

Slot first_matrix(const Operand& operand) {
  const View& view = operand.view;
  const Index size = size_of(view.dtype);
  Slot slot = {view.data, 1, 1, size, size, false};
  const int axis = view.ndim - operand.core_axes;
  if (operand.core_axes > 0) {
    slot.rows = view.shape[axis];
    slot.row = view.strides[axis];
  }
  if (operand.core_axes > 1) {
    slot.cols = view.shape[axis + 1];
    slot.col = view.strides[axis + 1];
  }
  return slot;
}

double nanoseconds_for_one(const Request& request) {
  // Multiplications for each of m n min(m, n), at the speed of a product.
  constexpr double kWork[] = {0.3, 0.5, 1.3, 0.5, 0.5, 1.5, 1.5, 8, 14, 6};
  // What small matrices take for each element, and in all.
  constexpr double kPerElement[] = {2, 2, 3, 2, 2, 4, 4, 20, 30, 20}, kPerMatrix = 10;
  const Slot a = first_matrix(request.operands[0]);
  const Index shorter = lesser(a.rows, a.cols);
  const bool has_wide_partner = request.what == kSolve || request.what == kLeastSquares || request.what == kSvd;
  const Index partner = request.what == kOrthogonalFactor ? 2 : has_wide_partner ? 1 : -1;
  const Index more = partner < 0 ? 0 : first_matrix(request.operands[partner]).cols;
  const double products = kWork[request.what] * product_nanoseconds<double>(a.rows, a.cols, shorter) +
                          product_nanoseconds<double>(a.rows, a.cols, more);
  const double elements = static_cast<double>(a.rows) * static_cast<double>(a.cols + more);
  const double real = kPerMatrix + kPerElement[request.what] * elements + products;
  return is_complex(request.operands[0].view.dtype) ? 3 * real : real;
}

template <class T>
class Stack {
 public:
  explicit Stack(const Request& request) : request_(request) {
    for (int k = 0; k < request.count; ++k) first_[k] = first_matrix(request.operands[k]);
    if (request.upper) {
      // The upper factor is the transpose of the lower factor of aᵀ, and the upper triangle is the lower one of aᴴ.
      first_[0] = first_[0].transpose();
      if (request.what == kCholesky) first_[1] = first_[1].transpose();
      first_[0].conjugated = request.what == kEigh && kParts<T> == 2;
    }
    for (int axis = 0; axis < request.stack_axes; ++axis) {
      typename Loops<kMostOperands>::Loop loop = {request.stack[axis], {}};
      for (int k = 0; k < request.count; ++k) {
        View stack = request.operands[k].view;
        stack.ndim -= request.operands[k].core_axes;
        loop.stride[k] = stack.data ? broadcast_stride(stack, axis, request.stack_axes) : 0;
      }
      loops_.push(loop);
    }
    loops_.coalesce();
  }

  bool run(const Context& context) const {
    const Index count = loops_.size();
    if (count == 0) return true;
    const double each = nanoseconds_for_one(request_), nanoseconds = each * static_cast<double>(count);
    Team team(context, nanoseconds);
    const Executor executor(*context.kernels, team);
    std::atomic<bool> succeeded{true};
    const LaneFn kernel = lane_kernel(kParts<T> == 2 ? executor.table.complex_lanes : executor.table.real_lanes);
    const auto run_some = [&](const Executor& own, Index first, Index some) {
      if (!(kernel ? run_in_lanes(own, kernel, first, first + some) : run_singly(own, first, first + some)))
        succeeded = false;
    };
    if (count == 1 || each > kLongNanoseconds) {
      run_some(executor, 0, count);
    } else {
      constexpr double kTaskNanoseconds = 100e3;
      const Index unit = kernel ? kMostLanes : 1;
      executor.split(count, unit, greater(unit, static_cast<Index>(kTaskNanoseconds / each)), nanoseconds, run_some);
    }
    return succeeded;
  }

 private:
  LaneFn lane_kernel(const LaneFn* kernels) const {
    const Factorisation what = request_.what;
    const Index shorter = lesser(first_[0].rows, first_[0].cols), longer = greater(first_[0].rows, first_[0].cols);
    if (shorter == 0 || longer > kMostLaneSize || (what == kSolve && first_[1].cols > kMostLaneSize)) return nullptr;
    if ((what == kReflectors || what == kOrthogonalFactor) && shorter > kMostLaneQrSize) return nullptr;
    if ((what == kEigh || what == kSvd) && shorter > kMostJacobiSize) return nullptr;
    return kernels[what];
  }

  void find_matrices(Index position, Slot* slots) const {
    const auto offsets = loops_.offsets(position);
    for (int k = 0; k < request_.count; ++k) {
      slots[k] = first_[k];
      slots[k].data += offsets[k];
    }
  }

  bool run_in_lanes(const Executor& executor, LaneFn kernel, Index first, Index end) const {
    const Index lanes = executor.table.lanes, n = first_[0].rows;
    const bool is_determinant = request_.what == kDeterminant || request_.what == kLogDeterminant;
    const int count = is_determinant ? 1 : request_.count;
    LaneCall call;
    Index elements = 0;
    for (int k = 0; k < count; ++k) {
      constexpr Index size = sizeof(double);
      const Slot& slot = first_[k];
      call.operands[k] = {{}, slot.rows, slot.cols, slot.row / size, slot.col / size, slot.conjugated};
      elements += slot.rows * slot.cols;
    }
    T pivots[kMostLanes][kMostLaneSize];
    if (is_determinant) {
      call.operands[1] = {{}, n, 1, kParts<T>, 0, false};
      for (Index lane = 0; lane < lanes; ++lane) call.operands[1].data[lane] = reinterpret_cast<double*>(pivots[lane]);
    }
    const Buffer<T> work(2 * elements * lanes);
    call.work = reinterpret_cast<char*>(work.data());

    bool succeeded = true;
    for (; first < end; first += lanes) {
      for (Index lane = 0; lane < lanes; ++lane) {
        const auto offsets = loops_.offsets(lesser(first + lane, end - 1));
        for (int k = 0; k < count; ++k)
          call.operands[k].data[lane] = reinterpret_cast<double*>(first_[k].data + offsets[k]);
      }
      succeeded &= kernel(call);
      for (Index lane = 0; is_determinant && lane < lesser(lanes, end - first); ++lane) {
        Slot slots[kMostOperands];
        find_matrices(first + lane, slots);
        write_determinant(executor, pivots[lane], slots);
      }
    }
    return succeeded;
  }

  bool run_singly(const Executor& executor, Index first, Index end) const {
    bool succeeded = true;
    for (; first < end; ++first) {
      Slot slots[kMostOperands];
      find_matrices(first, slots);
      if (slots[0].rows == 0 || slots[0].cols == 0) {
        answer_for_empty(executor, slots);
      } else {
        succeeded &= run_blocked(executor, slots);
      }
    }
    return succeeded;
  }

  void write_determinant(const Executor& executor, const T* pivots, const Slot* slots) const {
    const Determinant<T> determinant(pivots, slots[0].rows);
    *as<T>(slots[1]).data = request_.what == kDeterminant ? determinant.value() : determinant.sign();
    if (request_.what == kLogDeterminant) *as<double>(slots[2]).data = determinant.log_size(executor.kernels);
  }

  // The results that are not empty themselves.
  void answer_for_empty(const Executor& executor, const Slot* slots) const {
    const Factorisation what = request_.what;
    if (what == kDeterminant || what == kLogDeterminant) write_determinant(executor, nullptr, slots);
    if (what == kOrthogonalFactor) set_identity(as<T>(slots[2]));
    if (what == kSvd && slots[1].data) {
      set_identity(as<T>(slots[1]));
      set_identity(as<T>(slots[3]));
    }
    if (what == kLeastSquares) {
      const Matrix<T> b = as<T>(slots[1]);
      const Matrix<double> residuals = as<double>(slots[3]);
      fill(as<T>(slots[2]), T{});
      fill(residuals, 0.0);
      for_each_element(b, [&](Index i, Index j) { residuals(j, 0) += squared_size(b(i, j)); });
      fill(as<double>(slots[4]), 0.0);
    }
  }

  bool run_blocked(const Executor& executor, const Slot* slots) const {
    const Matrix<T> a = as<T>(slots[0]), second = as<T>(slots[1]), last = as<T>(slots[request_.count - 1]);
    const auto fail = [&] {
      fill_with_nan(last);
      return false;
    };
    switch (request_.what) {
      case kCholesky:
        return cholesky(executor, a, last) || fail();
      case kSolve:
      case kInverse: {
        Lu<T> lu(executor, a);
        if (lu.is_singular()) return fail();
        if (request_.what == kSolve) {
          lu.solve(executor, second, last);
        } else {
          lu.invert(executor, last);
        }
        return true;
      }
      case kDeterminant:
      case kLogDeterminant: {
        const Buffer<T> pivots(a.rows);
        Lu<T>(executor, a).write_pivots(pivots.data());
        write_determinant(executor, pivots.data(), slots);
        return true;
      }
      case kReflectors: {
        const Owned<T, kByColumns> work(a.rows, a.cols);
        copy<T>(executor, work, a);
        factorise_qr<T>(executor, work, last.data);
        copy<T>(executor, second, work);
        return true;
      }
      case kOrthogonalFactor: {
        const Owned<T, kByColumns> taus(second.rows, 1);
        copy<T>(executor, taus, second);
        set_identity(last);
        apply_reflectors<T>(executor, {a.some_cols(0, taus.rows), taus.data}, kDirect, last, kIdentity);
        return true;
      }
      case kEigh:
        eigh(executor, a, as<double>(slots[1]), last);
        return true;
      case kSvd:
        return svd(executor, a, second, as<double>(slots[2]), last);
      case kLeastSquares:
        return least_squares<T>(executor, a, second, request_.cutoff,
                                {as<T>(slots[2]), as<double>(slots[3]), as<double>(slots[4]), as<double>(slots[5])});
    }
    return false;
  }

  const Request& request_;
  Slot first_[kMostOperands];
  Loops<kMostOperands> loops_;
};

}  // namespace

double nanoseconds_for(const Request& request) {
  double total = nanoseconds_for_one(request);
  for (int axis = 0; axis < request.stack_axes; ++axis) total *= static_cast<double>(request.stack[axis]);
  return total;
}

bool factorise(const Context& context, const Request& request) {
  if (is_complex(request.operands[0].view.dtype)) return Stack<Complex>(request).run(context);
  return Stack<double>(request).run(context);
}

}  // namespace tc::factor
