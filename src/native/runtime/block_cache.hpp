// Keeps large freed blocks for the next result of about their size.
//
// malloc gives such blocks back to the system, so each new one is cleared a page at a time, which takes longer than
// most operations do. The cache stands in front of another allocator, and every block is one of that allocator's: so
// either may free a block that the other handed out.
//
// What is kept must earn its place. A size is *proven* once it is asked for again, and beyond `kLeeway` only blocks of
// proven sizes stay. A request for a new size first frees as much as it takes, so that arrays which grow from step to
// step leave no trail. Under a limit on reserved memory nothing is kept, since any other allocation could fail for it.
#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

namespace tc {

class BlockCache {
 public:
  struct Allocator {
    void* context;
    void* (*allocate)(void* context, std::size_t bytes);
    void (*release)(void* context, void* block, std::size_t bytes);
  };

  // malloc keeps smaller blocks by itself.
  static constexpr std::size_t kLeastBytes = 64 << 10;
  static constexpr std::size_t kMostBytes = 256 << 20;
  static constexpr std::size_t kLeeway = 16 << 20;

  explicit BlockCache(const Allocator& behind);

  // Releases what it keeps, and forgets what it has lent.
  void drain();
  // For when blocks that it has lent may have been freed past it.
  void forget_all() { missed_a_call_ = true; }

  void* allocate(std::size_t bytes);
  void release(void* block, std::size_t bytes);
  // For when the allocator behind is about to hand out this much by itself.
  void make_way(std::size_t bytes);
  // For an address whose block is resized, or that the allocator behind has handed out by itself.
  void forget(void* block);

  std::size_t kept_bytes() const { return kept_bytes_; }

 private:
  struct Block {
    void* address;
    std::size_t capacity;
    bool is_proven;
    std::size_t asked = 0;    // What its user takes its size to be, while it is lent.
    bool is_offered = false;  // The system may take its pages back.
    std::size_t kept_since = 0;
  };

  class Turn;

  void* lend(const Block& block);
  Block take_lent(void* address);
  void keep(Block block);
  void release_kept(std::size_t position);
  void release_all();
  void remember(std::size_t capacity);
  bool admit(std::size_t bytes);

  const Allocator behind_;
  std::vector<Block> kept_, lent_;  // Oldest first.
  std::size_t kept_bytes_ = 0;
  std::size_t requests_ = 0;
  // The capacities that were last given up. A request for one of them proves its size.
  static constexpr int kMostRemembered = 16;
  std::size_t remembered_[kMostRemembered] = {};
  std::size_t remembered_count_ = 0;
  std::atomic<bool> is_busy_{false}, missed_a_call_{false};
};

}  // namespace tc
