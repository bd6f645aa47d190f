// The larger or the smaller of each pair, one after another, for the loops in which a step needs the result of the
// last.
#pragma once

#include <cstdint>
#include <cstring>
#include <limits>

#include "view.hpp"

namespace tc::accelerator {

// It works on the bits, as integers that rank -0 below +0. NumPy's choice between those varies with the CPU.
template <class Bits>
void choose_in_turn(char* const* operands, Index count, const Index* steps, bool largest, bool skips_nan) {
  constexpr Bits kSize = std::numeric_limits<Bits>::max();
  constexpr Bits kInfinity = kSize & ~(kSize >> (sizeof(Bits) == 2 ? 5 : sizeof(Bits) == 4 ? 8 : 11));
  const auto rank = [](Bits x) -> Bits { return x < 0 ? x ^ kSize : x; };
  for (Index i = 0; i < count; ++i) {
    Bits a, b;
    std::memcpy(&a, operands[0] + i * steps[0], sizeof a);
    std::memcpy(&b, operands[1] + i * steps[1], sizeof b);
    bool keeps_a = (rank(a) > rank(b)) == largest;
    if ((b & kSize) > kInfinity) keeps_a = skips_nan;
    if ((a & kSize) > kInfinity) keeps_a = !skips_nan;
    std::memcpy(operands[2] + i * steps[2], keeps_a ? &a : &b, sizeof a);
  }
}

inline void choose_in_turn(Index size, char* const* operands, Index count, const Index* steps, bool largest,
                           bool skips_nan) {
  if (size == 2) return choose_in_turn<std::int16_t>(operands, count, steps, largest, skips_nan);
  if (size == 4) return choose_in_turn<std::int32_t>(operands, count, steps, largest, skips_nan);
  choose_in_turn<std::int64_t>(operands, count, steps, largest, skips_nan);
}

}  // namespace tc::accelerator
