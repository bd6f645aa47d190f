// The way from a caller to the CPU's drivers.
//
// Each function here checks that its operands' shapes fit, finds a place for the result that spoils no operand, and
// launches a driver. It returns false, with nothing written, for a call that it does not take: the caller then names
// the fault, or takes a longer way. The caller chooses the types, since the rules of promotion are in Python. Nothing
// here knows Python, and a caller that holds a lock says in `Host` how to leave it.
#pragma once

#include <vector>

#include "factor/factorise.hpp"
#include "gemm/matmul.hpp"
#include "map/map.hpp"

namespace tc::call {

// Room for one value of any type.
struct Scalar {
  double words[2];
};

struct Call;

struct Host {
  // Makes an array and describes it in `view`. Null `strides` mean C order. If it gives -1, Interrupted is thrown.
  int (*allocate)(Call* call, DType dtype, int ndim, const Index* shape, const Index* strides, View* view);
  // These stand around work that is long enough for other threads to be let in.
  void* (*unlock)();
  void (*relock)(void*);
};

struct Call {
  Context context;
  const Host* host = nullptr;  // Without one, there must be an `out`.
  bool has_out = false;
  View out;                     // It may overlap the operands, and itself: then its later elements in C order win.
  const View* where = nullptr;  // A mask, for an elementwise call that has an `out`.
  bool allows_scalar = false;   // Without `out`, a result that has no axes goes to `scalar`.
  Scalar scalar;
};

// A *weak* operand is a Python number. It comes as a bool, int64, uint64, float64 or complex128 without axes, and takes
// the type that it meets. A call is declined unless NumPy would do that in silence.
enum Fit { kFits, kLeavesNormalRange, kDoesNotFit };
Fit store_number(const View& number, DType dtype, Scalar& target);

// Gives a single value the type that it is wanted in, which saves the driver a buffer. Says whether it could.
bool settle(const Call& call, View& x, bool is_weak, DType dtype, Scalar& storage);

// Bit k of `weak` is set if input k is weak. `operands` has room for the one output, to which the inputs broadcast.
bool elementwise(Call& call, const Formula& formula, View* operands, unsigned weak);

bool reduce(Call& call, const Reduction& reduction, const View& x, DType result, bool keepdims);

// alpha * matmul(a, b) + beta * addend.
struct Product {
  enum { kA, kB, kAlpha, kBeta, kAddend, kOperands };

  View operands[kOperands];
  unsigned present = 1 << kA | 1 << kB;
  unsigned weak = 0;
  const Panels* panels = nullptr;  // With these, b is only their outline.
  bool tries_blas = false;
};
bool multiply(Call& call, Product& product, DType compute);

// The sum over `axes` of one term, or of the product of two. The operands are the first terms, and each pairing makes
// the next one.
struct Pairing {
  int left, right;  // `right` is -1 for the sum of one term.
  std::uint64_t axes;
  bool as_vectors;
};

constexpr int kMostEinsumOperands = 63;

// As formula/equations.py and formula/pairings.py describe it. There is at least one pairing.
struct Einsum {
  std::vector<std::vector<int>> inputs;  // For each operand, the label of each axis.
  std::vector<Pairing> pairings;
  int labels, kept;
  bool is_strict, conjugates;
  char order = 'K';         // Of a new result.
  Index most_elements = 0;  // A further limit on an intermediate result, or 0.
};
bool einsum(Call& call, const Einsum& einsum, const View* operands, DType dtype);

// `count` values, from lag `first` on. `v` is read backwards if it `reverses`, and is otherwise conjugated.
bool correlate(Call& call, const View& a, const View& v, bool reverses, Index first, Index count, DType dtype);

// For a caller that has placed the outputs itself.
void launch_map(Call& call, const Formula& formula, const View* operands);
void launch_reduce_formula(Call& call, const Formula& formula, const Reduction& reduction, const View* operands);
void launch_topk(Call& call, const View& x, bool largest, const View& values, const View& indices);
bool launch_factorisation(Call& call, const factor::Request& request);  // As `factorise`.

// `out` = x, cast and broadcast. They must not overlap each other.
void assign(Call& call, const View& x, const View& out);

// The same for any two arrays, as NumPy does it. Where that leaves the order of the stores to chance, it declines.
bool copy(Call& call, const View& x, const View& out);

// Leaves the host's lock while it lives, if `work` elements take longer than the wait to get that back could.
class Unlocked {
 public:
  Unlocked(const Call& call, double work) : host_(work < kLeastWork ? nullptr : call.host) {
    if (host_) state_ = host_->unlock();
  }
  ~Unlocked() {
    if (host_) host_->relock(state_);
  }
  Unlocked(const Unlocked&) = delete;

 private:
  static constexpr double kLeastWork = 16384;

  const Host* host_;
  void* state_ = nullptr;
};

}  // namespace tc::call
