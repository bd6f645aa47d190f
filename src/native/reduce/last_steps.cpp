#include "reduce/last_steps.hpp"

#include <cstring>
#include <limits>

#include "map/formula.hpp"

namespace tc {
namespace {

DType real_part_of(DType dtype) { return dtype == kComplex64 ? kFloat32 : dtype == kComplex128 ? kFloat64 : dtype; }

template <class Real, class Divisor>
void divide_each(char* values, Index count, Divisor divisor) {
  for (Index i = 0; i < count; ++i, values += sizeof(Real)) {
    Real value;
    std::memcpy(&value, values, sizeof value);
    value = static_cast<Real>(value / divisor(i));
    std::memcpy(values, &value, sizeof value);
  }
}

}  // namespace

LastSteps::LastSteps(const KernelTable& kernels, const Reduction& reduction, Index count)
    : reduction_(reduction),
      count_(static_cast<double>(count)),
      real_(real_part_of(accumulator_of(reduction.compute))),
      finished_(accumulator_of(reduction.compute)),
      result_(reduction.partial ? finished_ : reduction.compute),
      parts_(is_complex(reduction.compute) ? 2 : 1) {
  if (reduction.op == kArgMax || reduction.op == kArgMin) {
    finished_ = kInt64;
    result_ = kInt64;
  }
  if (reduction.summand != kValueItself) {
    finished_ = real_;
    result_ = real_part_of(result_);
  }
  if (reduction.root) root_ = kernels.map[find_kernel(kSqrt, real_)];
}

// As in NumPy, too few values give a variance of NaN if NaN is skipped, and otherwise whatever dividing by 0 does.
void LastSteps::divide(char* sums, const char* gaps, Index width, double ddof) const {
  const auto by = [&](auto divisor) {
    if (real_ == kFloat32) return divide_each<float>(sums, width * parts_, divisor);
    divide_each<double>(sums, width * parts_, divisor);
  };
  const double count = count_;
  if (!reduction_.skips_nan) return by([freedom = count < ddof ? 0 : count - ddof](Index) { return freedom; });
  by([=](Index i) {
    double skipped;
    std::memcpy(&skipped, gaps + i * sizeof skipped, sizeof skipped);
    const double freedom = count - skipped - ddof;
    return freedom > 0 ? freedom : std::numeric_limits<double>::quiet_NaN();
  });
}

}  // namespace tc
