#include "runtime/block_cache.hpp"

#include <algorithm>

#include "runtime/system.hpp"

namespace tc {
namespace {

// The newest blocks, up to this many bytes, stay with the process, as the top of malloc's heap would. Offering pages
// to the system and writing to them again costs a tenth of the time of an operation on a block that is in cache.
constexpr std::size_t kWarmBytes = 64 << 20;

// Eight sizes for each power of two, so that a size that creeps upwards still finds its last block. Pages beyond those
// that were asked for are never touched, and cost only addresses.
std::size_t capacity_for(std::size_t bytes) {
  const std::size_t step = std::size_t{1} << (60 - __builtin_clzll(bytes));
  return (bytes + step - 1) / step * step;
}

bool suits(std::size_t capacity, std::size_t bytes) {
  return bytes <= capacity && capacity <= capacity_for(bytes) / 4 * 5;
}

// A block that has waited through this many requests is no part of the program's present loop.
constexpr std::size_t kMostIdleRequests = 1024;

// Beside the work on a block of this size, a system call takes no time.
constexpr std::size_t kBytesWorthASystemCall = 1 << 20;

}  // namespace

// Nobody waits for the cache, so neither a fork nor a signal can hang on it. A call that finds it busy goes past it.
class BlockCache::Turn {
 public:
  explicit Turn(BlockCache& cache) : cache_(cache), is_ours_(!cache.is_busy_.exchange(true)) {
    if (!is_ours_) {
      cache.missed_a_call_ = true;
    } else if (cache.missed_a_call_.exchange(false)) {
      cache.lent_.count = 0;  // That call may have freed one of these.
    }
  }
  ~Turn() {
    if (is_ours_) cache_.is_busy_ = false;
  }
  explicit operator bool() const { return is_ours_; }

 private:
  BlockCache& cache_;
  bool is_ours_;
};

BlockCache::Block BlockCache::Blocks::take(int position) {
  const Block block = items[position];
  std::copy(items + position + 1, items + count, items + position);
  --count;
  return block;
}

void BlockCache::drain() {
  if (const Turn turn(*this); turn) release_all();
}

void* BlockCache::allocate(std::size_t bytes) {
  if (bytes < kLeastBytes) return behind_.allocate(behind_.context, bytes);
  const Turn turn(*this);
  if (!turn) return behind_.allocate(behind_.context, bytes);
  ++requests_;
  if (kept_.count > 0 && requests_ - kept_.items[0].kept_since > kMostIdleRequests) release_kept(0);
  // The newest that fits is the likeliest to be in the processor's cache.
  for (int i = kept_.count - 1; i >= 0; --i) {
    if (!suits(kept_.items[i].capacity, bytes)) continue;
    Block block = kept_.take(i);
    kept_bytes_ -= block.capacity;
    block.is_proven = true;
    lend(block, bytes);
    return block.address;
  }
  if (!system::limits_reserved_memory()) {
    const bool is_proven = admit(bytes);
    const std::size_t capacity = bytes <= kMostBytes ? capacity_for(bytes) : bytes;
    if (void* address = behind_.allocate(behind_.context, capacity)) {
      lend({address, capacity, is_proven}, bytes);
      return address;
    }
  }
  release_all();
  lent_.count = 0;
  return behind_.allocate(behind_.context, bytes);
}

void BlockCache::make_way(std::size_t bytes) {
  if (bytes < kLeastBytes) return;
  const Turn turn(*this);
  if (!turn) return;
  admit(bytes);
  remember(bytes);  // A loop that repeats this request then keeps its other blocks.
}

void BlockCache::release(void* address, std::size_t bytes) {
  if (bytes < kLeastBytes) return behind_.release(behind_.context, address, bytes);
  const Turn turn(*this);
  if (!turn) return behind_.release(behind_.context, address, bytes);
  if (bytes >= kBytesWorthASystemCall && system::limits_reserved_memory()) {
    release_all();
    lent_.count = 0;
  }
  for (int i = lent_.count - 1; i >= 0; --i) {
    if (lent_.items[i].address != address) continue;
    const Block block = lent_.take(i);
    if (block.asked == bytes && block.capacity <= kMostBytes) return keep(block);
    break;
  }
  behind_.release(behind_.context, address, bytes);
}

void BlockCache::forget(void* address) {
  if (const Turn turn(*this); turn) drop_lent(address);
}

// A block that has been lent for long is forgotten, and will be released in the ordinary way.
void BlockCache::lend(Block block, std::size_t bytes) {
  drop_lent(block.address);
  if (lent_.count == Blocks::kMost) lent_.take(0);
  block.asked = bytes;
  lent_.add(block);
}

void BlockCache::drop_lent(void* address) {
  for (int i = lent_.count - 1; i >= 0; --i) {
    if (lent_.items[i].address == address) lent_.take(i);
  }
}

void BlockCache::keep(Block block) {
  block.is_offered = false;
  block.kept_since = requests_;
  while (kept_.count == Blocks::kMost || kept_bytes_ + block.capacity > kMostBytes) release_kept(0);
  kept_.add(block);
  kept_bytes_ += block.capacity;
  std::size_t unproven = 0;
  for (int i = kept_.count - 1; i >= 0; --i) {
    if (kept_.items[i].is_proven) continue;
    if (unproven + kept_.items[i].capacity > kLeeway) {
      release_kept(i);
    } else {
      unproven += kept_.items[i].capacity;
    }
  }
  offer_cold_blocks();
}

// For a request that no kept block serves. Says whether its size is proven, and otherwise frees as much.
bool BlockCache::admit(std::size_t bytes) {
  for (std::size_t& capacity : remembered_) {
    if (!suits(capacity, bytes)) continue;
    capacity = 0;
    return true;
  }
  const std::size_t before = kept_bytes_;
  while (kept_bytes_ > kLeeway && before - kept_bytes_ < bytes) release_kept(0);
  return false;
}

void BlockCache::remember(std::size_t capacity) { remembered_[remembered_count_++ % kMostRemembered] = capacity; }

void BlockCache::release_all() {
  while (kept_.count > 0) release_kept(0);
  std::fill_n(remembered_, kMostRemembered, 0);
}

void BlockCache::release_kept(int position) {
  const Block block = kept_.take(position);
  remember(block.capacity);
  kept_bytes_ -= block.capacity;
  behind_.release(behind_.context, block.address, block.capacity);
}

void BlockCache::offer_cold_blocks() {
  std::size_t newer = 0;
  for (int i = kept_.count - 1; i >= 0; --i) {
    Block& block = kept_.items[i];
    if (block.is_offered) continue;
    if (newer + block.capacity <= kWarmBytes) {
      newer += block.capacity;
    } else {
      system::offer_pages(static_cast<char*>(block.address), block.capacity);
      block.is_offered = true;
    }
  }
}

}  // namespace tc
