// What is computed at each element, as the CPU runs it.
#pragma once

#include "generated/operations.hpp"
#include "runtime/team.hpp"

namespace tc {

// The position in kSignatures of the kernel whose last input has this type, or -1.
inline int find_kernel(MapOp op, DType last) {
  for (int i = kFirstSignatures[op]; i < kFirstSignatures[op + 1]; ++i) {
    if (kSignatures[i].inputs[kSignatures[i].arity - 1] == last) return i;
  }
  return -1;
}

constexpr int kCastStep = -1;

// One built kernel of a chain, or a cast. Its sources and its target are registers: the formula's operands come first,
// then its constants, then its temporaries.
struct Step {
  int kernel;      // Its position in kSignatures, or kCastStep.
  DType from, to;  // Of a cast.
  int sources[kMostMapInputs];
  int target;
};

constexpr Index kConstantBytes = 16;

struct Audit;

// A formula is either compiled code or a chain of steps. With neither, its one output is its one input.
struct Formula {
  int uniforms;         // This many inputs come first, and are a single value each.
  int inputs, outputs;  // Together they are the operands.
  const DType* types;   // What the formula reads or writes for each operand.
  double nanoseconds;   // A guess of the time for each element.

  // Code for a matrix whose rows are whole vectors of `lanes`. It takes these words, as backends/cpu/compiled.py lays
  // down: 1, 0, the rows, the vectors in a row, and for each operand the address of a 2-D MemRef descriptor and the
  // step from one vector to the next.
  CompiledTask code = nullptr;
  Index lanes = 1;

  // No step writes an output until every input has been read for the last time.
  const Step* steps = nullptr;
  int step_count = 0;
  const char* constants = nullptr;
  int constant_count = 0, temporaries = 0;

  // For a chain whose caller must know which floating-point exceptions it met. Its operands are not bfloat16.
  Audit* audit = nullptr;

  int operands() const { return inputs + outputs; }
  bool is_copy() const { return !code && step_count == 0; }
  // Its one kernel takes the operands in their order.
  bool is_one_kernel() const {
    if (step_count != 1 || steps->kernel == kCastStep || kSignatures[steps->kernel].arity != inputs) return false;
    for (int k = 0; k < inputs; ++k) {
      if (steps->sources[k] != k) return false;
    }
    return true;
  }
};

}  // namespace tc
