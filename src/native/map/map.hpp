// The one elementwise driver. It runs any formula, built or compiled, over any number of operands in any layout.
//
// `Domain` puts the operands' axes in the order of their memory. The two innermost make a matrix, which map.cpp cuts
// into tiles for the threads. An `Evaluator` takes a tile in pieces: it passes on the operands that the formula can
// use where they lie, and moves the others through the converter and a buffer. A reduction asks the same evaluator for
// its values, a chunk at a time.
#pragma once

#include "map/formula.hpp"
#include "reduce/reduce.hpp"

namespace tc {

// The inputs broadcast to the one shape of the outputs. An output overlaps no input, unless it is the very same
// elements.
void map(const Context& context, const Formula& formula, const View* operands);

// out = x, cast and broadcast. They must not overlap.
void assign(const Context& context, const View& x, const View& out);

// Stores the one value of `x` as a `dtype`.
void cast_scalar(const KernelTable& kernels, const View& x, DType dtype, char* result);

// Reduces the formula's one output, without storing it. The last operand is the result, broadcast to the whole shape
// along the reduced axes. Several axes are taken in C order wherever the order could change the bits.
void reduce_formula(const Context& context, const Formula& formula, const Reduction& reduction, const View* operands);

}  // namespace tc
