// If there are too few regions for the threads to share evenly, an idle thread takes over a slower thread's region at
// the next block of K. Each block packs its own part of b, so that repeats no work, and nobody waits.
#pragma once

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "view.hpp"

namespace tc {

class Relay {
 public:
  struct Leg {
    Index region = -1, block = 0;
  };

  Relay(Index regions, Index blocks, Index threads)
      : free_(static_cast<std::size_t>(regions), blocks), blocks_(blocks), threads_(threads), left_(regions * blocks) {}

  // Takes back the leg that this thread has run, if any, and gives it another. When there is none, the regions that
  // remain are all in other threads' hands.
  bool next(Leg& leg) {
    const std::lock_guard<std::mutex> lock(mutex_);
    Index* const regions = free_.data();
    Index own = 0;
    if (leg.region >= 0) {
      own = blocks_ - leg.block - 1;
      regions[leg.region] = own;
    }
    Index* const longest = std::max_element(regions, regions + free_.size());
    if (*longest == 0) return false;
    // A region stays with its thread, and so in its cache, unless another would otherwise finish last and alone.
    if (own == 0 || (*longest > own && *longest * threads_ > left_)) leg.region = longest - regions;
    leg.block = blocks_ - std::exchange(regions[leg.region], 0);
    --left_;
    return true;
  }

 private:
  std::mutex mutex_;
  std::vector<Index> free_;  // The blocks that each region still needs, or 0 while a thread has it.
  const Index blocks_, threads_;
  Index left_;
};

}  // namespace tc
