#pragma once

#include "contract/dots.hpp"

namespace tc {

// Multiplies a stack of small real matrices that is innermost in memory, with the bits of `matmul`. Says whether the
// stack was such a one; if so, `stack` has been changed.
bool multiply_interleaved(const Context& context, const DotStack& sums, const Loops<3>::Loop& rows,
                          const Loops<3>::Loop& cols, Loops<3>& stack);

}  // namespace tc
