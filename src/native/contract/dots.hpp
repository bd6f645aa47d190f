#pragma once

#include "runtime/context.hpp"
#include "runtime/loops.hpp"

namespace tc {

// Many dot products. Loops have the strides of `a`, `b` and `out`; of the views, only the data and encoding count.
struct DotStack {
  enum { kA, kB, kOut };

  DType compute;
  bool conjugates;  // Of `a`.
  View a, b, out;
  Loops<3>::Loop depth;
};

enum class DotsRoute {
  kFew,        // Planning would take longer than these short, plain products do.
  kByVectors,  // One vector serves many results, so the work goes to `dot`.
  kInBlocks,   // A block of neighbouring results descends the tree to single chunks.
};

// It reads no values and asks the machine nothing.
DotsRoute choose_route(const KernelTable& kernels, const DotStack& stack, const Loops<3>& kept);

// Computes one for each visit of `kept`, with the bits that `dot` gives it. May change `kept`.
void dots(const Context& context, const DotStack& stack, Loops<3>& kept);

// Whether this is a stack of small real matrices that is innermost in memory.
bool is_interleaved(const DotStack& sums, Index rows, Index cols, const Loops<3>& stack);

// Multiplies such a stack, with the bits of `matmul`. Changes `stack`.
void multiply_interleaved(const Context& context, const DotStack& sums, const Loops<3>::Loop& rows,
                          const Loops<3>::Loop& cols, Loops<3>& stack);

}  // namespace tc
