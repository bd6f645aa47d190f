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

// Computes one for each visit of `kept`, with the bits that `dot` gives it. May change `kept`.
void dots(const Context& context, const DotStack& stack, Loops<3>& kept);

}  // namespace tc
