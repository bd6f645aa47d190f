// The complex functions, with the branch cuts and special values of C's Annex G. Those that arrays have run the arrays'
// kernel. The others are computed in float64 from the real functions, the inverses by Kahan's formulas.
#include "abi/manners.hpp"
#include "map/formula.hpp"

namespace tc::abi {
namespace {

using Z = Parts<double>;

constexpr double kInfinity = std::numeric_limits<double>::infinity(), kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kHalfPi = 1.5707963267948966, kLn2 = 0.6931471805599453;
// From here on, 1 is nothing beside a square, and tanh is 1.
constexpr double kFar = 0x1p30, kLevel = 22;
// The exponential of this is finite.
constexpr double kMostExponent = 709;

const MapFn* array_kernels;

template <MapOp Op, class T, class... More>
Parts<T> by_kernel(Parts<T> z, More... more) {
  static const int position = find_kernel(Op, sizeof(T) == sizeof(float) ? kComplex64 : kComplex128);
  const char* const inputs[] = {reinterpret_cast<const char*>(&z), reinterpret_cast<const char*>(&more)...};
  Parts<T> result;
  array_kernels[position](reinterpret_cast<char*>(&result), inputs, 1, 0);
  return result;
}

// C leaves a sign open where it would come from a NaN, and CPUs differ in that.
double signed_as(double magnitude, double x) { return std::copysign(magnitude, std::isnan(x) ? 1 : x); }

// `factor` times exp(x) / 2, which may be finite where the exponential is not.
double times_half_exp(double factor, double x) {
  if (factor == 0) return factor;
  const double third = compute(kExp, kMostExponent), rest = x - kMostExponent;
  if (rest <= kMostExponent) return factor * (third / 2) * compute(kExp, rest);
  return factor * (third / 2) * third * compute(kExp, rest - kMostExponent);
}

// The sine is sinh(x) cos(y) + i cosh(x) sin(y), and the cosine has sinh and cosh exchanged.
template <bool IsSine>
Z hyperbolic(Z z) {
  const auto [x, y] = z;
  if (!std::isfinite(y)) {
    if (x == 0) return IsSine ? Z{x, kNaN} : Z{kNaN, 0};
    return {std::isinf(x) ? kInfinity : kNaN, kNaN};
  }
  const double sine = compute(kSin, y), cosine = compute(kCos, y), sign = signed_as(1, x);
  if (std::fabs(x) > kMostExponent) {
    return {times_half_exp(IsSine ? sign * cosine : cosine, std::fabs(x)),
            times_half_exp(IsSine ? sine : sign * sine, std::fabs(x))};
  }
  const double odd = compute(kSinh, x), even = compute(kCosh, x);
  return {(IsSine ? odd : even) * cosine, std::isnan(x) && y == 0 ? y : (IsSine ? even : odd) * sine};
}

Z tanh(Z z) {
  const auto [x, y] = z;
  if (std::isinf(x) && !std::isfinite(y)) return {std::copysign(1, x), signed_as(0, y)};
  if (!std::isfinite(y) || std::isnan(x)) return {x == 0 ? x : kNaN, y == 0 ? y : kNaN};
  const double sine = compute(kSin, y), cosine = compute(kCos, y);
  if (std::fabs(x) > kLevel) {
    const double decay = compute(kExp, -std::fabs(x));
    return {std::copysign(1, x), 4 * sine * cosine * decay * decay};
  }
  const double odd = compute(kSinh, x), divisor = odd * odd + cosine * cosine;
  return {odd * compute(kCosh, x) / divisor, sine * cosine / divisor};
}

bool is_far(Z z) { return std::fabs(z.re) > kFar || std::fabs(z.im) > kFar; }
double log_of_twice(Z z) { return compute(kLog, compute(kHypot, z.re / 2, z.im / 2)) + 2 * kLn2; }

Z arcsin(Z z) {
  const auto [x, y] = z;
  if (is_far(z)) return {compute(kArctan2, x, std::fabs(y)), signed_as(log_of_twice(z), y)};
  if (std::isnan(x) || std::isnan(y)) return {x == 0 ? x : kNaN, kNaN};
  const Z below = by_kernel<kSqrt>(Z{1 - x, -y}), above = by_kernel<kSqrt>(Z{1 + x, y});
  return {compute(kArctan2, x, below.re * above.re - below.im * above.im),
          compute(kArcsinh, below.re * above.im - below.im * above.re)};
}

Z arccos(Z z) {
  const auto [x, y] = z;
  if (is_far(z)) return {compute(kArctan2, std::fabs(y), x), -signed_as(log_of_twice(z), y)};
  if (std::isnan(x) || std::isnan(y)) return {x == 0 ? kHalfPi : kNaN, kNaN};
  const Z below = by_kernel<kSqrt>(Z{1 - x, -y}), above = by_kernel<kSqrt>(Z{1 + x, y});
  return {2 * compute(kArctan2, below.re, above.re), compute(kArcsinh, above.re * below.im - above.im * below.re)};
}

Z arccosh(Z z) {
  const Z angle = arccos(z);
  return {std::fabs(angle.im), signed_as(angle.re, z.im)};
}

Z arctanh(Z z) {
  const double x = std::fabs(z.re), y = z.im, quarter_turn = std::isnan(y) ? kNaN : std::copysign(kHalfPi, y);
  if (std::isinf(x) || std::isinf(y)) return {signed_as(0, z.re), quarter_turn};
  if (std::isnan(x) || std::isnan(y)) return {x == 0 ? z.re : kNaN, kNaN};
  if (is_far(z)) {
    const double half = compute(kHypot, x / 2, y / 2);
    return {z.re / half / half / 4, quarter_turn - y / half / half / 4};
  }
  const bool is_at_pole = x == 1 && std::fabs(y) < 1 / kFar;
  const double re =
      is_at_pole ? (kLn2 - compute(kLog, std::fabs(y))) / 2 : compute(kLog1p, 4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
  return {std::copysign(re, z.re), compute(kArctan2, 2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

// -i f(i z), which makes a circular function of an odd hyperbolic one, and the reverse.
template <Z (*Function)(Z)>
Z turned(Z z) {
  const Z result = Function({-z.im, z.re});
  return {result.im, -result.re};
}

Z cos(Z z) { return hyperbolic<false>({-z.im, z.re}); }

template <Z (*Function)(Z), class T>
Parts<T> widened(Parts<T> z) {
  const Z result = Function({z.re, z.im});
  return {static_cast<T>(result.re), static_cast<T>(result.im)};
}

// What an infinite result of finite arguments means.
enum class Infinite { kOverflows, kIsPole };

template <auto Function, Infinite Meaning, class T, class... More>
Parts<T> with_manners(Parts<T> z, More... more) {
  const auto has_nan = [](Parts<T> w) { return std::isnan(w.re) || std::isnan(w.im); };
  const auto has_infinity = [](Parts<T> w) { return std::isinf(w.re) || std::isinf(w.im); };
  const auto is_tiny = [](T part) { return std::fabs(part) < std::numeric_limits<T>::min(); };
  Quiet quiet;
  z = pinned(z);
  const Parts<T> result = pinned(Function(z, more...));
  if (has_nan(z) || (has_nan(more) || ...)) return result;
  if (has_nan(result)) quiet.raise(kInvalid);
  if (has_infinity(z) || (has_infinity(more) || ...)) return result;
  if (has_infinity(result)) quiet.raise(Meaning == Infinite::kIsPole ? kDivideByZero : kOverflow);
  if (is_tiny(result.re) && is_tiny(result.im) && (result.re != 0 || result.im != 0)) quiet.raise(kUnderflow);
  return result;
}

template <class T>
Parts<T> power(Parts<T> a, Parts<T> b) {
  return with_manners<by_kernel<kPower, T, Parts<T>>, Infinite::kOverflows>(a, b);
}

}  // namespace

#define TC_BOTH(name, meaning, of_double, of_float)                 \
  named(#name, with_manners<of_double, Infinite::meaning, double>), \
      named(#name "f", with_manners<of_float, Infinite::meaning, float>)
#define TC_KERNEL(name, meaning, op) TC_BOTH(name, meaning, (by_kernel<op, double>), (by_kernel<op, float>))
#define TC_FORMULA(name, meaning, function) TC_BOTH(name, meaning, function, (widened<function, float>))

std::vector<imports::Replacement> complex_functions(const KernelTable& kernels) {
  array_kernels = kernels.map;
  return {
      TC_KERNEL(cexp, kOverflows, kExp),
      TC_KERNEL(clog, kIsPole, kLog),
      TC_KERNEL(csqrt, kOverflows, kSqrt),
      named("cpow", power<double>),
      named("cpowf", power<float>),
      TC_FORMULA(csinh, kOverflows, hyperbolic<true>),
      TC_FORMULA(ccosh, kOverflows, hyperbolic<false>),
      TC_FORMULA(ctanh, kOverflows, tanh),
      TC_FORMULA(csin, kOverflows, turned<hyperbolic<true>>),
      TC_FORMULA(ccos, kOverflows, cos),
      TC_FORMULA(ctan, kOverflows, turned<tanh>),
      TC_FORMULA(casin, kOverflows, arcsin),
      TC_FORMULA(cacos, kOverflows, arccos),
      TC_FORMULA(catan, kIsPole, turned<arctanh>),
      TC_FORMULA(casinh, kOverflows, turned<arcsin>),
      TC_FORMULA(cacosh, kOverflows, arccosh),
      TC_FORMULA(catanh, kIsPole, arctanh),
  };
}

}  // namespace tc::abi
