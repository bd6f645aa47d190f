// Products of one row with one column, alone or stacked.
#pragma once

#include "gemm/plan.hpp"

namespace tc {

bool suits_chains(const GemmKernel& kernel, DType compute, const GemmProblem& problem);

void multiply_chains(const Context& context, DType compute, const GemmProblem& problem, const View& out,
                     const Epilogue& epilogue);

}  // namespace tc
