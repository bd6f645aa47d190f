#include "runtime/scratch.hpp"

#include <utility>

namespace tc {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr Index kMostKept = 0;  // A block larger than was asked for would hide an overrun.
#else
constexpr Index kMostKept = Index{2} << 20;
#endif

}  // namespace

Scratch::Block& Scratch::kept() {
  thread_local Block block;
  return block;
}

Scratch::Scratch(Index bytes) {
  if (bytes == 0) return;
  // The block is moved, not borrowed, so that a signal handler that calls the library in mid-task gets another.
  block_ = std::exchange(kept(), {});
  if (block_.size < bytes) block_ = {std::unique_ptr<char[]>(new char[bytes + kAlignment]), bytes};
  next_ = block_.memory.get() + (-reinterpret_cast<std::uintptr_t>(block_.memory.get()) % kAlignment);
}

Scratch::~Scratch() {
  if (block_.memory && block_.size <= kMostKept) kept() = std::move(block_);
}

}  // namespace tc
