#pragma once

#include <memory>

#include "runtime/system.hpp"
#include "view.hpp"

namespace tc {

// Aligned memory that is not initialised.
class Memory {
 public:
  static constexpr Index kAlignment = 64;

  Memory() = default;

  // From `least_huge` bytes on, it lies in whole huge pages. Aligning by hand is several times faster than
  // aligned_alloc, and a small factorisation takes dozens of these.
  explicit Memory(Index bytes, Index least_huge = Index{1} << 62) {
    const bool is_huge = bytes >= least_huge;
    const Index unit = is_huge ? system::kHugePage : kAlignment;
    size_ = round_up(bytes, unit);
    allocation_.reset(new char[size_ + unit]);
    start_ = allocation_.get() + unit - (reinterpret_cast<Index>(allocation_.get()) & (unit - 1));
    if (is_huge) system::prefer_huge_pages(start_, static_cast<std::size_t>(size_));
  }

  char* start() const { return start_; }
  Index size() const { return size_; }

 private:
  std::unique_ptr<char[]> allocation_;
  char* start_ = nullptr;
  Index size_ = 0;
};

// Working memory for one task, carved into aligned buffers. Each thread keeps one small block between calls, because
// fresh pages would cost a mid-sized call more than its arithmetic.
class Scratch {
 public:
  // `bytes` is the sum of room(size) over the buffers that will be taken.
  explicit Scratch(Index bytes);
  ~Scratch();

  static constexpr Index room(Index bytes) { return round_up(bytes, Memory::kAlignment); }

  char* take(Index bytes) {
    char* buffer = next_;
    next_ += room(bytes);
    return buffer;
  }

 private:
  Memory block_;
  char* next_ = nullptr;
};

}  // namespace tc
