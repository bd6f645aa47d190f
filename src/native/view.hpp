// The vocabulary that every part of the native library shares. Kernels include this file under their own instruction
// set's flags, so its functions are static: the linker must never hand one set's copy to another.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tc {

using Index = std::ptrdiff_t;
static_assert(sizeof(Index) == 8, "tensorcore needs a 64-bit platform");
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensorcore needs a little-endian platform");

// NumPy's limit.
constexpr int kMaxDims = 64;

enum DType : int {
  kBool,
  kInt8,
  kUInt8,
  kInt16,
  kUInt16,
  kInt32,
  kUInt32,
  kInt64,
  kUInt64,
  kInt128,
  kUInt128,
  kFloat16,
  kBFloat16,
  kFloat32,
  kFloat64,
  kComplex64,
  kComplex128,
  kDTypeCount
};

static constexpr Index size_of(DType dtype) {
  constexpr signed char sizes[kDTypeCount] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 16, 16, 2, 2, 4, 8, 8, 16};
  return sizes[dtype];
}
static constexpr bool is_integer(DType dtype) { return dtype >= kInt8 && dtype <= kUInt128; }
static constexpr bool is_half(DType dtype) { return dtype == kFloat16 || dtype == kBFloat16; }
static constexpr bool is_complex(DType dtype) { return dtype >= kComplex64; }

// The type in which sums of `dtype` are kept until they are rounded, once.
static constexpr DType accumulator_of(DType dtype) { return is_half(dtype) ? kFloat32 : dtype; }

// A strided array that someone else owns. Strides are in bytes, and nothing needs to be aligned.
struct View {
  char* data;
  DType dtype;
  bool swapped;  // The bytes of each number are in the other order.
  int ndim;
  const Index* shape;
  const Index* strides;
};

enum MapOp : int { kAdd, kSubtract, kMultiply, kDivide, kMaximum, kMinimum, kNegative, kMapOpCount };

enum ReduceOp : int { kSum, kProd, kMax, kMin, kAnd, kOr, kXor, kArgMax, kArgMin, kDot, kReduceOpCount };

static constexpr Index lesser(Index a, Index b) { return a < b ? a : b; }
static constexpr Index greater(Index a, Index b) { return a > b ? a : b; }
static constexpr Index magnitude(Index a) { return a < 0 ? -a : a; }
static constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
static constexpr Index round_up(Index a, Index b) { return ceil_div(a, b) * b; }

}  // namespace tc
