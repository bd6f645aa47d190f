#include "runtime/scratch.hpp"

#include <utility>

namespace tc {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr Index kMostKept = 0, kLeastHuge = Index{1} << 62;  // A block larger than was asked for would hide an overrun.
#else
// A packed block that lies in one huge page spreads evenly over the second-level cache and needs one TLB entry.
constexpr Index kMostKept = 2 << 20, kLeastHuge = 128 << 10;
#endif

thread_local Memory kept;

}  // namespace

Scratch::Scratch(Index bytes) {
  if (bytes == 0) return;
  // The block is moved, not borrowed, so that a signal handler that calls the library in mid-task gets another.
  block_ = std::exchange(kept, {});
  if (block_.size() < bytes) block_ = Memory(bytes, kLeastHuge);
  next_ = block_.start();
}

Scratch::~Scratch() {
  if (block_.start() && block_.size() <= kMostKept) kept = std::move(block_);
}

}  // namespace tc
