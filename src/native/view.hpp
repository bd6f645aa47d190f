// The vocabulary that every part of the native library shares. Kernels include this file under their own instruction
// set's flags, so its functions are static: the linker must never hand one set's copy to another.
#pragma once

#include <cstddef>
#include <cstdint>

#include "generated/tables.hpp"

namespace tc {

using Index = std::ptrdiff_t;
static_assert(sizeof(Index) == 8, "tensorcore needs a 64-bit platform");
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensorcore needs a little-endian platform");

// NumPy's limit.
constexpr int kMaxDims = 64;

static constexpr Index size_of(DType dtype) { return kElementTypes[dtype].size; }
static constexpr bool is_integer(DType dtype) {
  return kElementTypes[dtype].kind == 'i' || kElementTypes[dtype].kind == 'u';
}
static constexpr bool is_complex(DType dtype) { return kElementTypes[dtype].kind == 'c'; }
static constexpr bool is_inexact(DType dtype) { return kElementTypes[dtype].kind == 'f' || is_complex(dtype); }

// The type in which sums of `dtype` are kept until they are rounded, once.
static constexpr DType accumulator_of(DType dtype) { return kElementTypes[dtype].accumulator; }
static constexpr bool is_half(DType dtype) { return accumulator_of(dtype) != dtype; }

static constexpr bool order_matters(ReduceOp op, DType compute) {
  return kOrders[op] == kOrderAlways || (kOrders[op] == kOrderIfInexact && is_inexact(compute));
}

// A strided array that someone else owns. Strides are in bytes, and nothing needs to be aligned.
struct View {
  char* data;
  DType dtype;
  bool swapped;  // The bytes of each number are in the other order.
  int ndim;
  const Index* shape;
  const Index* strides;
};

// Whether a kernel for `dtype` can use the values as they are stored.
static constexpr bool holds(const View& x, DType dtype) { return x.dtype == dtype && !x.swapped; }

static constexpr Index lesser(Index a, Index b) { return a < b ? a : b; }
static constexpr Index greater(Index a, Index b) { return a > b ? a : b; }
static constexpr Index magnitude(Index a) { return a < 0 ? -a : a; }
static constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
static constexpr Index round_up(Index a, Index b) { return ceil_div(a, b) * b; }

}  // namespace tc
