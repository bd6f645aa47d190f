// Each function has a range of *ordinary* arguments, on which its body raises no flag but "inexact". There it is called
// directly. Elsewhere its flags are thrown away, and C's are worked out from the result.
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "abi/manners.hpp"
#include "generated/short_cuts.hpp"

namespace tc::abi {
namespace {

// The terms of a series in a value of such a size neither underflow nor overflow.
template <class T>
constexpr T kSmall = sizeof(T) == sizeof(float) ? 0x1p-14 : 0x1p-60;
template <class T>
constexpr T kLarge = sizeof(T) == sizeof(float) ? 0x1p17 : 0x1p39;
// Nor do exponentials within this, or their rounding errors.
template <class T>
constexpr T kMostExponent = sizeof(T) == sizeof(float) ? 40 : 500;

template <class T>
auto bits_of(T x) {
  std::conditional_t<sizeof(T) == sizeof(float), std::uint32_t, std::uint64_t> bits;
  std::memcpy(&bits, &x, sizeof bits);
  return bits;
}

// For positive limits. Comparing the bits raises no flag for NaN, and leaves the floating-point units to the body.
template <class T>
bool is_between(T low, T x, T high) {
  return bits_of(x) - bits_of(low) - 1 < bits_of(high) - bits_of(low) - 1;
}

template <class T>
bool is_moderate(T x, T limit = kLarge<T>) {
  return is_between(kSmall<T>, std::fabs(x), limit);
}

template <class T>
bool is_normal_and_positive(T x) {
  return is_between(std::numeric_limits<T>::min(), x, std::numeric_limits<T>::max());
}

template <MapOp Op, class T>
bool is_ordinary(T a, T b) {
  if (Op == kLog || Op == kLog2 || Op == kLog10) return is_normal_and_positive(a);
  if (Op == kExp || Op == kExp2 || Op == kExpm1 || Op == kSinh || Op == kCosh) return is_moderate(a, kMostExponent<T>);
  if (Op == kArcsin || Op == kArccos || Op == kArctanh) return is_moderate(a, T{1});
  if (Op == kArccosh) return is_between(T{1}, a, kLarge<T>);
  if (Op == kLog1p) return is_moderate(a) && a > -1;
  if (Op == kHypot || Op == kArctan2) return is_moderate(a) && is_moderate(b);
  return is_moderate(a);
}

// The bodies need it. Asking the processor would take longer.
bool rounds_to_nearest() {
  static const volatile double kNudge = 0x1p-60;
  const double nudge = kNudge;
  return 1 + nudge == 1 - nudge;
}

// Which of a function's tiny results have underflowed.
enum class Tiny { kNone, kSubnormal, kZeroToo };

// What it would mean if a function's result for certain arguments were infinite, or tiny.
struct Meaning {
  bool is_pole;
  Tiny tiny;
};

// What C makes of a result that is not normal.
template <class T>
int flags_for(T result, T a, T b, Meaning meaning) {
  const auto [is_pole, tiny] = meaning;
  if (std::isnan(result)) return std::isnan(a) || std::isnan(b) ? 0 : kInvalid;
  if (std::isinf(a) || std::isinf(b)) return 0;
  if (std::isinf(result)) return is_pole ? kDivideByZero : kOverflow;
  if (result == 0) return tiny == Tiny::kZeroToo && a != 0 ? kUnderflow : 0;
  return tiny == Tiny::kNone ? 0 : kUnderflow;
}

template <class T, class Compute, class Classify>
T with_manners(T a, T b, const Compute& compute_from, const Classify& classify) {
  Quiet quiet;
  const T result = pinned(compute_from(a, b));
  if (std::isnormal(result)) return result;
  a = pinned(a);
  b = pinned(b);
  const int flags = pinned(flags_for(result, a, b, classify(a, b)));
  if (flags == kInvalid) errno = EDOM;
  if (flags & (kDivideByZero | kOverflow) || (flags == kUnderflow && result == 0)) errno = ERANGE;
  quiet.raise(flags);
  return result;
}

// No function overflows at these.
template <class T>
bool is_zero_or_unit(T x) {
  return x == 0 || std::fabs(x) == 1;
}

// A result that is exact has not underflowed, and glibc knows that of these.
template <class T>
bool is_exact(MapOp op, T a, T b) {
  if (op == kHypot) return true;
  if (sizeof(T) != sizeof(float) || (op != kExp2 && op != kPower)) return false;
  const double wide = compute<double>(op, a, b);
  return wide != 0 && wide == static_cast<float>(wide);
}

template <class T>
Meaning meaning_of(MapOp op, T a, T b) {
  const bool has_no_roots = op == kExp || op == kExp2 || op == kPower || op == kArctan2;
  const Tiny inexact = has_no_roots ? Tiny::kZeroToo : Tiny::kSubnormal;
  return {is_zero_or_unit(a), is_exact(op, a, b) ? Tiny::kNone : inexact};
}

template <class T>
[[gnu::noinline]] T unusual(MapOp op, T a, T b) {
  return with_manners(
      a, b, [op](T x, T y) { return compute(op, x, y); }, [op](T x, T y) { return meaning_of(op, x, y); });
}

template <MapOp Op, class T>
T binary(T a, T b) {
  return is_ordinary<Op>(a, b) && rounds_to_nearest() ? compute(Op, a, b) : unusual(Op, a, b);
}

template <MapOp Op, class T>
T unary(T x) {
  return binary<Op>(x, x);
}

// At least the size of the binary logarithm of a normal value.
int most_doublings(double x) { return std::abs(static_cast<int>(bits_of(x) >> 52) - 1023) + 1; }

template <class T>
T power(T x, T y) {
  if (!is_moderate(y) || !rounds_to_nearest()) return unusual(kPower, x, y);
  // The body would come to these short cuts too, but last.
  if (is_moderate(x)) {
    if (y == 2) return x * x;
    if (y == 3) return compute(kCube, x);
  }
  const T size = std::fabs(x);
  if (!is_normal_and_positive(size) || std::fabs(y) * static_cast<T>(most_doublings(size)) > kMostExponent<T>) {
    return unusual(kPower, x, y);
  }
  if (y == T{0.5} && x > 0) return std::sqrt(x);
  const bool is_whole = y == static_cast<T>(static_cast<std::int64_t>(y));
  if (is_whole && std::fabs(y) <= static_cast<T>(kMostWholeExponent)) {
    return y == -1 ? 1 / x : compute(kWholePower, x, y);
  }
  return x < 0 || (is_whole && x == static_cast<T>(kLiteralBase)) ? unusual(kPower, x, y) : compute(kPower, x, y);
}

template <class T>
T exp10(T x) {
  return power(T{10}, x);
}

template <class T>
void sincos(T x, T* sine, T* cosine) {
  *sine = unary<kSin>(x);
  *cosine = unary<kCos>(x);
}

template <class T>
T length_of(Parts<T> z) {
  return binary<kHypot>(z.re, z.im);
}

template <class T>
T angle_of(Parts<T> z) {
  return binary<kArctan2>(z.im, z.re);
}

// These three have no kernel for float32, so they round the other's result.
template <class T>
T special(ScalarFn<double> function, T x, Meaning (*classify)(T, T)) {
  return with_manners(x, x, [function](T a, T) { return static_cast<T>(function(pinned(a), 0)); }, classify);
}

template <class T>
Meaning without_roots(T x, T) {
  return {is_zero_or_unit(x), Tiny::kZeroToo};
}

template <class T>
T erfc(T x) {
  return special(scalars.erfc, x, without_roots<T>);
}

template <class T>
T tgamma(T x) {
  return special(scalars.tgamma, x, without_roots<T>);
}

template <class T>
T lgamma_with_sign(T x, int* sign) {
  const bool is_negative =
      std::isless(x, T{0}) && std::isfinite(x) && std::floor(x) != x && std::fmod(std::floor(x), 2) != 0;
  *sign = is_negative || (x == 0 && std::signbit(x)) ? -1 : 1;
  return special<T>(scalars.lgamma, x, [](T a, T) { return Meaning{a <= 0, Tiny::kSubnormal}; });
}

template <class T>
T lgamma(T x) {
#ifdef _WIN32
  int signgam;  // POSIX has it, and C does not.
#endif
  return lgamma_with_sign(x, &signgam);
}

}  // namespace

#define TC_REAL(name, function) named(#name, function<double>), named(#name "f", function<float>)
#define TC_KERNEL(name, arity, op) named(#name, arity<op, double>), named(#name "f", arity<op, float>)

std::vector<imports::Replacement> libm_functions(const KernelTable& kernels) {
  scalars = *kernels.scalars;
  std::vector<imports::Replacement> functions = {
      TC_KERNEL(exp, unary, kExp),
      TC_KERNEL(exp2, unary, kExp2),
      TC_KERNEL(expm1, unary, kExpm1),
      TC_KERNEL(log, unary, kLog),
      TC_KERNEL(log2, unary, kLog2),
      TC_KERNEL(log10, unary, kLog10),
      TC_KERNEL(log1p, unary, kLog1p),
      TC_KERNEL(cbrt, unary, kCbrt),
      TC_KERNEL(erf, unary, kErf),
      TC_KERNEL(sin, unary, kSin),
      TC_KERNEL(cos, unary, kCos),
      TC_KERNEL(tan, unary, kTan),
      TC_KERNEL(asin, unary, kArcsin),
      TC_KERNEL(acos, unary, kArccos),
      TC_KERNEL(atan, unary, kArctan),
      TC_KERNEL(sinh, unary, kSinh),
      TC_KERNEL(cosh, unary, kCosh),
      TC_KERNEL(tanh, unary, kTanh),
      TC_KERNEL(asinh, unary, kArcsinh),
      TC_KERNEL(acosh, unary, kArccosh),
      TC_KERNEL(atanh, unary, kArctanh),
      TC_KERNEL(hypot, binary, kHypot),
      TC_KERNEL(atan2, binary, kArctan2),
      TC_REAL(pow, power),
      TC_REAL(exp10, exp10),
      TC_REAL(sincos, sincos),
      TC_REAL(erfc, erfc),
      TC_REAL(tgamma, tgamma),
      TC_REAL(lgamma, lgamma),
      named("lgamma_r", lgamma_with_sign<double>),
      named("lgammaf_r", lgamma_with_sign<float>),
  };
#ifndef _WIN32  // There NumPy makes the complex functions from the real ones.
  functions.insert(functions.end(), {TC_REAL(cabs, length_of), TC_REAL(carg, angle_of)});
  for (const imports::Replacement& function : complex_functions(kernels)) functions.push_back(function);
#endif
  return functions;
}

}  // namespace tc::abi
