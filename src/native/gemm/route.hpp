// The ways in which a product can be computed, and the choice between them. All of them give the same bits.
#pragma once

#include "gemm/plan.hpp"

namespace tc {

enum class Route {
  kNothing,         // The result is empty.
  kVector,          // An operand has one axis, so this is `dot`.
  kExactLine,       // One row or column of exact sums. Their order is free, so `dot` serves here too.
  kSmall,           // Planning would take longer than the product does.
  kChains,          // Results of 1 x 1, which have no tile to fill.
  kFewRows,         // A few rows times a packed matrix, whose speed is that of reading it once.
  kVectorByPanels,  // The same for a vector, which has the order of `dot`.
  kPlanned,         // All others. A GemmPlan says how.
};

// It reads no values and asks the machine nothing. tests/native/test_plans.cpp pins its choices.
Route choose_route(const KernelTable& kernels, const Matmul& call);

const char* name_of(Route route);

// The routes that have files of their own, chains.cpp and packed.cpp.
void multiply_chains(const Context& context, const Matmul& call);
void multiply_few_rows(const Context& context, const Matmul& call);
void multiply_vector_by_panels(const Context& context, const Matmul& call);

}  // namespace tc
