#pragma once

#include "convert/result_writer.hpp"
#include "reduce/source.hpp"
#include "runtime/context.hpp"

namespace tc {

// What a sum takes of each value.
enum Summand {
  kValueItself,
  kSquaredMagnitude,  // |x|^2
  kSquaredDeviation,  // |x - mean|^2
};

struct Reduction {
  ReduceOp op;
  DType compute;       // Values are cast to this type, and the result is rounded to it.
  std::uint64_t axes;  // Bit i is set if axis i is reduced.
  bool mean = false;   // Divide the sum by the number of values.
  // Leave the result in the accumulator's type. It is then a partial result: those of index-aligned subtrees of an
  // axis merge, by the elementwise form of `op`, into the bits of the whole.
  bool partial = false;
  const Source* source = nullptr;  // If there is one, it supplies the values.
  // For kMax and kMin: if not null, the other extreme goes here. It has the layout and the encoding of the result.
  char* opposite = nullptr;

  // The statistics, which have the bits of their graphs in formula/statistics.py. `compute` is inexact, and there is no
  // source.
  Summand summand = kValueItself;
  bool skips_nan = false;  // For real values.
  double ddof = 0;         // A mean divides by this much less than the count.
  bool root = false;       // The result is the square root of that.

  // For a floating kProd; see scaled_product.hpp. Its `partial` result is scaled, and starts at each element of `out`.
  bool scaled = false;
  bool shifted = false;

  bool is_statistic() const { return summand != kValueItself || skips_nan; }
};

// `out` has the shape of `x` with the reduced axes either dropped or of length one. They must not overlap.
void reduce(const Context& context, const Reduction& reduction, const View& x, const View& out);

// The dot product of the 1-D `weights` with `x` along `axis`. `out` has the other axes of `x`.
void dot(const Context& context, DType compute, const View& x, int axis, const View& weights, const View& out,
         const Epilogue& epilogue);

}  // namespace tc
