// Runs a formula's built kernels one after another, on blocks short enough for their results to stay in the first-level
// cache. Each rounds as compiled code would, so the two give the same bits.
#pragma once

#include "map/formula.hpp"

namespace tc {

class Chain {
 public:
  // Where a value lies for the current block. A single value has no stride.
  struct Register {
    char* data;
    Index stride;
  };

  static Index workspace_bytes(const Formula& formula);

  Chain(const KernelTable& kernels, const Formula& formula, char* workspace);

  Register& operand(int k) { return registers_[k]; }

  // Computes `count` elements from the operands' registers, which it uses up. `flags` go to the kernels of outputs.
  void run(Index count, int flags);

 private:
  void run_step(const Step& step, Index count, int flags);

  const KernelTable& kernels_;
  const Formula& formula_;
  Register* registers_;
};

}  // namespace tc
