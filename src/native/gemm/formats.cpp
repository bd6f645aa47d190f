#include "gemm/formats.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "gemm/few_rows.hpp"
#include "gemm/tuning.hpp"
#include "reduce/reduce.hpp"
#include "runtime/loops.hpp"

namespace tc {
namespace {

struct ValueRange {
  double low, high;

  bool fits_int16() const { return low >= -32768 && high <= 32767; }
  double size() const { return std::max(-low, high); }
};

ValueRange range_of(DType dtype) {
  if (dtype == kBool) return {0, 1};
  const double values = std::ldexp(1, 8 * static_cast<int>(size_of(dtype)));
  const bool is_signed = dtype == kInt8 || dtype == kInt16 || dtype == kInt32 || dtype == kInt64;
  return is_signed ? ValueRange{-values / 2, values / 2 - 1} : ValueRange{0, values - 1};
}

ValueRange measure(const Context& context, const View& x) {
  // An axis that is broadcast repeats the same values.
  Index shape[kMaxDims];
  for (int i = 0; i < x.ndim; ++i) shape[i] = x.strides[i] == 0 ? 1 : x.shape[i];
  const View distinct = {x.data, x.dtype, x.swapped, x.ndim, shape, x.strides};
  const auto extreme = [&](ReduceOp op) {
    double value;
    const View out = {reinterpret_cast<char*>(&value), kFloat64, false, 0, nullptr, nullptr};
    reduce(context, {op, x.dtype, ~std::uint64_t{0}}, distinct, out);
    return value;
  };
  return {range_of(x.dtype).low < 0 ? extreme(kMin) : 0, extreme(kMax)};
}

// Whether no sum of products of such bfloat16 values can be subnormal. From 2^-55 on, each is a multiple of 2^-62, so
// every sum is a multiple of 2^-124. Only an operand with contiguous lines is looked at.
bool is_far_from_subnormal(const View& x) {
  constexpr std::uint16_t kLeastSize = (127 - 55) << 7;
  Loops<1> loops;
  for (int i = 0; i < x.ndim; ++i) loops.push({x.strides[i] == 0 ? 1 : x.shape[i], {x.strides[i]}});
  loops.sort_by(0);
  loops.coalesce();
  const auto line = loops.take_innermost();
  if (x.swapped || line.stride[0] != 2) return false;
  std::int16_t least = kLeastSize;
  for (Index i = 0, lines = loops.size(); i < lines; ++i) {
    const char* values = x.data + loops.offsets(i)[0];
    for (Index j = 0; j < line.extent; ++j) {
      std::uint16_t bits;
      std::memcpy(&bits, values + 2 * j, 2);
      least = std::min(least, static_cast<std::int16_t>((bits - 1) & 0x7fff));  // A zero becomes the largest.
    }
  }
  return least >= kLeastSize - 1;
}

Format byte_format(const KernelTable& kernels) {
  return kernels.gemm[kFormatQuads].cell_size ? kFormatQuads : kFormatInt16Pairs;
}

}  // namespace

Format plain_format(const KernelTable& kernels, DType dtype) {
  if (dtype == kBool) return kFormatBits;
  if (is_complex(dtype)) return dtype == kComplex64 ? kFormatComplex64 : kFormatComplex128;
  if (!is_integer(dtype)) return dtype == kFloat64 ? kFormatFloat64 : kFormatFloat32;
  if (size_of(dtype) <= 2) return size_of(dtype) == 1 ? byte_format(kernels) : kFormatInt16Pairs;
  return size_of(dtype) == 4 ? kFormatInt32 : kFormatInt64;
}

Format choose_format(const Context& context, DType compute, const View& a, const View& b, const Panels* panels) {
  // Panels hold b's values in another order, and some zeros.
  const Index size = size_of(b.dtype), count = panels ? panels->bytes() / size : 0;
  const View right = panels ? View{b.data, b.dtype, false, 1, &count, &size} : b;
  const Index m = a.shape[a.ndim - 2], k = a.shape[a.ndim - 1], n = b.shape[b.ndim - 1];
  const bool repays_reading = lesser(lesser(m, n), k) >= kLeastReuse;
  if ((compute == kBFloat16 || compute == kFloat32) && context.kernels->gemm[kFormatBFloat16Pairs].cell_size) {
    const bool are_halves = a.dtype == kBFloat16 && b.dtype == kBFloat16;
    if (are_halves && repays_reading && is_far_from_subnormal(a) && is_far_from_subnormal(right))
      return kFormatBFloat16Pairs;
  }
  const auto is_byte = [](const View& x) { return is_integer(x.dtype) && size_of(x.dtype) == 1; };
  if (accumulator_of(compute) == kFloat32 && is_byte(a) && is_byte(b) && k >= kLeastReuse) {
    return byte_format(*context.kernels);
  }
  if (!is_integer(compute)) return plain_format(*context.kernels, compute);
  const Format narrow =
      size_of(a.dtype) == 1 && size_of(b.dtype) == 1 ? byte_format(*context.kernels) : kFormatInt16Pairs;
  // Arithmetic that wraps at 16 bits or fewer needs only the low bits of each value.
  if (size_of(compute) <= 2) return narrow;

  // The limits keep a factor of two in hand, so the rounding of the bound itself cannot matter.
  const auto format_for = [&](ValueRange x, ValueRange y) {
    const double bound = x.size() * y.size() * static_cast<double>(k);
    if (x.fits_int16() && y.fits_int16() && (size_of(compute) == 4 || bound <= 0x1p30)) return narrow;
    if (size_of(compute) == 4 || bound <= 0x1p30) return kFormatInt32;
    // A negative sum must wrap into uint64, and a double would saturate.
    if (compute == kUInt64 && std::min(x.low, y.low) < 0) return kFormatInt64;
    return bound <= 0x1p52 && std::max(x.size(), y.size()) <= 0x1p52 ? kFormatFloat64 : kFormatInt64;
  };
  const Format by_type = format_for(range_of(a.dtype), range_of(b.dtype));
  if (by_type == narrow || !repays_reading) return by_type;
  return format_for(measure(context, a), measure(context, right));
}

Format few_row_format(const KernelTable& kernels, DType compute, DType a, const Panels& b) {
  const bool are_bytes = b.group == kQuad && is_integer(a) && size_of(a) == 1;
  // A sum of at most 2^14 products of bytes fits int32.
  const bool fits = is_integer(compute) && (size_of(compute) <= 4 || b.shape[0] <= 1 << 14);
  if (are_bytes && (fits || accumulator_of(compute) == kFloat32)) {
    return kernels.few_rows[kFormatQuads][b.dtype] ? kFormatQuads : kFormatInt16Pairs;
  }
  return is_inexact(compute) ? plain_format(kernels, compute) : kFormatCount;
}

DepthOrder::DepthOrder(const GemmKernel& kernel, DType compute, DType a, DType b, Index k)
    : sums(kernel.accumulator), exact(0) {
  if (is_inexact(compute) && is_integer(sums)) {
    const auto blocks = static_cast<Index>(0x1p24 / (range_of(a).size() * range_of(b).size() * kDepthBlock));
    if (k > blocks * kDepthBlock) {
      sums = kFloat32;
      exact = blocks * kDepthBlock / kernel.cell_depth;
    }
  }
  block = is_inexact(sums) ? kDepthBlock / kernel.cell_depth : kDepthBlock;
  span = block * kBlocksPerSpan;
}

}  // namespace tc
