// Finds the floating-point exceptions that an operation ought to raise.
//
// A function's body computes all its cases and then chooses, so the processor's flags say nothing about it. But an
// exception leaves a mark on its result: NaN, an infinity, or a tiny value. An audit looks for those, a block at a
// time, and asks a judge about one element of each kind.
#pragma once

#include <atomic>

#include "map/chain.hpp"

namespace tc {

struct Audit {
  // The FloatFlags that the operation raises for one element, given the address of each input. Any thread may ask.
  int (*judge)(const void* operation, char* const* inputs);
  const void* operation;
  std::atomic<int> flags{0};
};

// As `chain.run(count, 0)`, for a formula that has an audit and one floating or complex output.
void run_audited(const KernelTable& kernels, const Formula& formula, Chain& chain, Index count);

}  // namespace tc
