#pragma once

#include <memory>

#include "convert/result_writer.hpp"
#include "runtime/context.hpp"

namespace tc {

// A right operand in the layout that one microkernel reads.
struct Panels {
  const GemmKernel* kernel;
  DType source;  // The type of the values that were packed.
  Index stride;  // From one panel to the next.
  char* data;
  std::unique_ptr<char[]> memory;
};

Panels pack(const Context& context, const View& b);

// NumPy's matmul, computed in `compute`. The shapes must agree, and `out` must not overlap `a` or `b`. `panels` may be
// those of `b`.
void matmul(const Context& context, DType compute, const View& a, const View& b, const View& out,
            const Epilogue& epilogue = {}, const Panels* panels = nullptr);

}  // namespace tc
