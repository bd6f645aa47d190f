#pragma once

#include "runtime/context.hpp"

namespace tc {

struct Contraction {
  DType compute;
  std::uint64_t axes;  // Bit i is set if axis i is summed. Several count as one axis, in C order.
  bool as_vectors;     // Sum in the order of a product with a vector, not in that of two matrices.
  bool conjugates;     // Take the complex conjugate of `a`. Only with `as_vectors`.
};

// The sum of a * b over some axes. All three have the same number of axes; `a` and `b` broadcast to each other, and
// `out` has their shape with length one along the summed axes. It must not overlap them.
void contract(const Context& context, const Contraction& contraction, const View& a, const View& b, const View& out);

// As `contract`, for the sum of `x` alone.
void contract(const Context& context, const Contraction& contraction, const View& x, const View& out);

// out[i] is the dot product of `v` with `a` from position `first + i` on, over the part in which the two overlap. There
// must be one. With `conjugates`, the complex conjugate of `v` is taken.
void correlate(const Context& context, DType compute, const View& a, const View& v, Index first, bool conjugates,
               const View& out);

}  // namespace tc
