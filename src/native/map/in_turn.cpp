#include "map/in_turn.hpp"

#include <cmath>
#include <cstring>

#include "abi/scalars.hpp"
#include "map/audit.hpp"
#include "map/extremes.hpp"

namespace tc {
namespace {

// The last of `inputs` stands for both operands of a function that has only one.
template <class T, class Function>
void take_turns(char* const* operands, int inputs, Index count, const Index* steps, Function function) {
  const char *a = operands[0], *b = operands[inputs - 1];
  char* out = operands[inputs];
  const Index a_step = steps[0], b_step = steps[inputs - 1], out_step = steps[inputs];
  const auto read = [](const char* p) {
    T value;
    std::memcpy(&value, p, sizeof value);
    return value;
  };
  // In `reduce` and `accumulate` a result is the next first operand, and need not wait for memory.
  if (count > 1 && a_step == out_step && a + a_step == out) {
    T result = read(a);
    for (Index i = 0; i < count; ++i) {
      const T next = result = function(result, read(b + i * b_step));
      std::memcpy(out + i * out_step, &next, sizeof next);
    }
    return;
  }
  for (Index i = 0; i < count; ++i) {
    const T result = function(read(a + i * a_step), read(b + i * b_step));
    std::memcpy(out + i * out_step, &result, sizeof result);
  }
}

template <class T>
bool apply_rounded(ScalarFn<T> function, const Formula& formula, char* const* operands, Index count,
                   const Index* steps) {
  if (!function || !formula.audit) return false;
  Audit& audit = *formula.audit;
  int flags = 0;
  take_turns<T>(operands, formula.inputs, count, steps, [&](T x, T y) {
    const T result = function(x, y);
    if (!std::isnormal(result)) {
      T values[] = {x, y};
      char* const inputs[] = {reinterpret_cast<char*>(values), reinterpret_cast<char*>(values + 1)};
      flags |= audit.judge(audit.operation, inputs);
    }
    return result;
  });
  if (flags) audit.flags |= flags;
  return true;
}

template <class Real>
bool multiply_complex(char* const* operands, Index count, const Index* steps) {
  struct Parts {
    Real re, im;
  };
  take_turns<Parts>(operands, 2, count, steps,
                    [](Parts x, Parts y) { return Parts{x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re}; });
  return true;
}

template <class Bits>
void choose(char* const* operands, Index count, const Index* steps, bool largest, bool skips_nan) {
  take_turns<Bits>(operands, 2, count, steps, [=](Bits x, Bits y) { return extreme_of(x, y, largest, skips_nan); });
}

}  // namespace

bool map_in_turn(const KernelTable& kernels, const Formula& formula, char* const* operands, Index count,
                 const Index* steps) {
  if (!formula.is_one_kernel()) return false;
  const DefaultFloatMode float_mode;
  const MapOp op = kSignatures[formula.steps->kernel].op;
  switch (formula.types[0]) {
    case kFloat32:
      return apply_rounded(kernels.scalars->float32[op], formula, operands, count, steps);
    case kFloat64:
      return apply_rounded(kernels.scalars->float64[op], formula, operands, count, steps);
    case kComplex64:
      return op == kMultiply && multiply_complex<float>(operands, count, steps);
    case kComplex128:
      return op == kMultiply && multiply_complex<double>(operands, count, steps);
    default:
      return false;
  }
}

void choose_in_turn(Index size, char* const* operands, Index count, const Index* steps, bool largest, bool skips_nan) {
  if (size == 2) return choose<std::int16_t>(operands, count, steps, largest, skips_nan);
  if (size == 4) return choose<std::int32_t>(operands, count, steps, largest, skips_nan);
  choose<std::int64_t>(operands, count, steps, largest, skips_nan);
}

}  // namespace tc
