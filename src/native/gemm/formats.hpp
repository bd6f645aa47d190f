// Chooses the microkernel for a product.
#pragma once

#include "runtime/context.hpp"

namespace tc {

// The format for operands of this type when nothing is known of their values.
Format plain_format(const KernelTable& kernels, DType dtype);

// For integers, the fastest format that is exact for the operands' range. `a` and `b` have two axes or more.
Format choose_format(const Context& context, DType compute, const View& a, const View& b);

}  // namespace tc
