#pragma once

#include <memory>

#include "runtime/system.hpp"
#include "view.hpp"

namespace tc {

// Working memory for one task, carved into aligned buffers. Each thread keeps one small block between calls, because
// fresh pages would cost a mid-sized call more than its arithmetic.
class Scratch {
 public:
  // `bytes` is the sum of room(size) over the buffers that will be taken.
  explicit Scratch(Index bytes);
  ~Scratch();

  static constexpr Index room(Index bytes) { return round_up(bytes, kAlignment); }

  char* take(Index bytes) {
    char* buffer = next_;
    next_ += room(bytes);
    return buffer;
  }

 private:
  static constexpr Index kAlignment = 64;
  struct Free {
    void operator()(char* memory) const { system::free_aligned(memory); }
  };
  struct Block {
    std::unique_ptr<char, Free> memory;
    Index size = 0;
  };
  static Block& kept();
  static Block allocate(Index bytes);

  Block block_;
  char* next_ = nullptr;
};

}  // namespace tc
