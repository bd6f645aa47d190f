#pragma once

#include "convert/result_writer.hpp"
#include "reduce/source.hpp"
#include "runtime/context.hpp"

namespace tc {

struct Reduction {
  ReduceOp op;
  DType compute;       // Values are cast to this type, and the result is rounded to it.
  std::uint64_t axes;  // Bit i is set if axis i is reduced.
  bool mean = false;   // Divide the sum by the number of values.
  // Leave the result in the accumulator's type. It is then a partial result: those of index-aligned subtrees of an
  // axis merge, by the elementwise form of `op`, into the bits of the whole.
  bool partial = false;
  const Source* source = nullptr;  // If there is one, it supplies the values.
};

// `out` has the shape of `x` with the reduced axes either dropped or of length one. They must not overlap.
void reduce(const Context& context, const Reduction& reduction, const View& x, const View& out);

// The dot product of the 1-D `weights` with `x` along `axis`. `out` has the other axes of `x`.
void dot(const Context& context, DType compute, const View& x, int axis, const View& weights, const View& out,
         const Epilogue& epilogue);

}  // namespace tc
