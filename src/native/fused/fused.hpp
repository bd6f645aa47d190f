// Runs formulas that were compiled at run time over arrays of any layout.
#pragma once

#include "reduce/reduce.hpp"
#include "runtime/team.hpp"

namespace tc {

// Compiled code for a matrix whose rows are whole vectors. It takes these words, as fusion/kernel.py lays down:
// 1, 0, the rows, the vectors in a row, and for each operand the address of a 2-D MemRef descriptor and the step from
// one vector to the next.
struct Formula {
  CompiledTask code;    // Null for a reduction of its one input as it stands.
  int uniforms;         // This many inputs come first, and are a single value each.
  int inputs, outputs;  // Together they are the operands.
  const DType* types;   // What the code reads or writes for each operand.
  Index lanes;
  double nanoseconds;  // A guess of the time for each element.
};

// The operands all have one shape, with a stride of 0 where they are broadcast. An output overlaps no input, except
// that with `in_place` it may be the very same elements.
void evaluate(const Context& context, const Formula& formula, const View* operands, bool in_place);

// Reduces the formula's one output, without storing it. The last operand is the result, broadcast along the reduced
// axes. Several axes are taken in C order wherever the order could change the bits.
void reduce_formula(const Context& context, const Formula& formula, const Reduction& reduction, const View* operands);

}  // namespace tc
