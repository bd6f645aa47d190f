// Chooses the microkernel for a product.
#pragma once

#include "gemm/panels.hpp"

namespace tc {

// The format for operands of this type when nothing is known of their values.
Format plain_format(const KernelTable& kernels, DType dtype);

// For integers, the fastest format that is exact for the operands' range. `a` and `b` have two axes or more. If there
// are `panels`, `b` is their outline.
Format choose_format(const Context& context, DType compute, const View& a, const View& b,
                     const Panels* panels = nullptr);

// For a few rows of type `a` times `b`: the format to which the types alone lead, or kFormatCount.
Format few_row_format(const KernelTable& kernels, DType compute, DType a, const Panels& b);

// How a product's sums are put together along K, in cells.
struct DepthOrder {
  DepthOrder(const GemmKernel& kernel, DType compute, DType a, DType b, Index k);

  DType sums;  // Their type.
  // Bytes that are to be multiplied in float32 take an integer kernel, because a block's chain is exact. This many
  // cells at the start of a span stay exact together, and each further block is rounded as it joins them. It is 0 if
  // the kernel's own sums serve.
  Index exact;
  Index block, span;  // Exact sums have no order to keep, and take longer ones.
};

}  // namespace tc
