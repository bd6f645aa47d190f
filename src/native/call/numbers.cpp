// Python numbers, rounded by our kernels. NumPy's casts would warn of overflow, obey a flush-to-zero mode that another
// library has set, and with some releases of ml_dtypes round twice.
#include <cmath>
#include <cstring>

#include "call/call.hpp"
#include "runtime/cpu.hpp"

namespace tc::call {
namespace {

template <class T>
T value_of(const View& number) {
  T value;
  std::memcpy(&value, number.data, sizeof value);
  return value;
}

__int128_t integer_of(const View& number) {
  if (number.dtype == kBool) return number.data[0];
  if (number.dtype == kUInt64) return value_of<std::uint64_t>(number);
  return value_of<std::int64_t>(number);
}

Fit store_integer(__int128_t value, DType dtype, Scalar& target) {
  const bool is_signed = kElementTypes[dtype].kind == 'i';
  const __int128_t beyond = value >> lesser(8 * size_of(dtype) - is_signed, 127);
  std::memcpy(&target, &value, sizeof value);
  return beyond == 0 || (is_signed && beyond == -1) ? kFits : kDoesNotFit;
}

bool is_normal_in(DType dtype, double value) {
  const double size = std::abs(value);
  if (size == 0 || !std::isfinite(size)) return true;
  return dtype == kFloat16 ? 6.2e-5 < size && size <= 65504 : 1.2e-38 < size && size < 3.3e38;
}

}  // namespace

Fit store_number(const View& number, DType dtype, Scalar& target) {
  if (is_integer(dtype))
    return is_inexact(number.dtype) ? kDoesNotFit : store_integer(integer_of(number), dtype, target);
  const KernelTable& kernels = kernel_tables().front();
  View source = number;
  Scalar wide = {};
  if (is_inexact(number.dtype)) {
    std::memcpy(&wide, number.data, static_cast<std::size_t>(size_of(number.dtype)));
  } else if (dtype != kBFloat16) {
    // NumPy takes an integer to its own types through the nearest double.
    const DefaultFloatMode float_mode;
    volatile const double nearest = number.dtype == kInt64 ? static_cast<double>(value_of<std::int64_t>(number))
                                                           : static_cast<double>(integer_of(number));
    wide.words[0] = nearest;
    source = {reinterpret_cast<char*>(&wide), kFloat64, false, 0, nullptr, nullptr};
  }
  if (dtype == kFloat64 || dtype == kComplex128) {
    target = wide;
    return kFits;
  }
  cast_scalar(kernels, source, dtype, reinterpret_cast<char*>(&target));
  const bool is_quiet = dtype == kBool || (is_normal_in(dtype, wide.words[0]) && is_normal_in(dtype, wide.words[1]));
  return is_quiet ? kFits : kLeavesNormalRange;
}

}  // namespace tc::call
