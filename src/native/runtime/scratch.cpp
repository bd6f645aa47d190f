#include "runtime/scratch.hpp"

#include <new>
#include <utility>

namespace tc {
namespace {

using system::kHugePage;

#ifdef __SANITIZE_ADDRESS__
constexpr Index kMostKept = 0;  // A block larger than was asked for would hide an overrun.
#else
constexpr Index kMostKept = kHugePage;
#endif

}  // namespace

Scratch::Block& Scratch::kept() {
  thread_local Block block;
  return block;
}

Scratch::Block Scratch::allocate(Index bytes) {
  // A packed block that lies in one huge page spreads evenly over the second-level cache and needs one TLB entry.
  const Index unit = kMostKept && bytes >= (128 << 10) ? kHugePage : kAlignment, size = round_up(bytes, unit);
  Block block = {std::unique_ptr<char, Free>(static_cast<char*>(system::allocate_aligned(unit, size))), size};
  if (!block.memory) throw std::bad_alloc();
  if (unit == kHugePage) system::prefer_huge_pages(block.memory.get(), size);
  return block;
}

Scratch::Scratch(Index bytes) {
  if (bytes == 0) return;
  // The block is moved, not borrowed, so that a signal handler that calls the library in mid-task gets another.
  block_ = std::exchange(kept(), {});
  if (block_.size < bytes) block_ = allocate(bytes);
  next_ = block_.memory.get();
}

Scratch::~Scratch() {
  if (block_.memory && block_.size <= kMostKept) kept() = std::move(block_);
}

}  // namespace tc
