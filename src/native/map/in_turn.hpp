// One element after another, for the loops in which a step needs the result of the last, and for a very few elements.
#pragma once

#include "map/formula.hpp"

namespace tc {

// Says whether the formula is one operation that has a scalar form, with the bits of its kernel. The flags are then
// in its audit if it has one, and otherwise raised.
bool map_in_turn(const KernelTable& kernels, const Formula& formula, char* const* operands, Index count,
                 const Index* steps);

// For floating-point numbers of `size` bytes.
void choose_in_turn(Index size, char* const* operands, Index count, const Index* steps, bool largest, bool skips_nan);

}  // namespace tc
