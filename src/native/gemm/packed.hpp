// The products with a packed matrix whose speed is that of reading it once.
#pragma once

#include "gemm/plan.hpp"

namespace tc {

// Says whether the problem was one of few rows, of types that a FewRowKernel takes.
bool multiply_few_rows(const Context& context, DType compute, const GemmProblem& problem, const Panels& b,
                       const View& out, const Epilogue& epilogue);

// `a` has one axis, and so the order of a dot product.
void multiply_vector(const Context& context, DType compute, const View& a, const Panels& b, const View& out,
                     const Epilogue& epilogue);

}  // namespace tc
