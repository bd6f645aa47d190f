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
  const Turn turn(*this);
  while (turn && kept_.count > 0) release_oldest();
}

void* BlockCache::allocate(std::size_t bytes) {
  if (bytes < kLeastBytes) return behind_.allocate(behind_.context, bytes);
  const Turn turn(*this);
  if (!turn) return behind_.allocate(behind_.context, bytes);
  const std::size_t capacity = bytes <= kMostBytes ? capacity_for(bytes) : bytes;
  // The newest that fits is the likeliest to be in the processor's cache.
  for (int i = kept_.count - 1; i >= 0; --i) {
    if (kept_.items[i].capacity < bytes || kept_.items[i].capacity > capacity + capacity / 4) continue;
    const Block block = kept_.take(i);
    kept_bytes_ -= block.capacity;
    lend(block, bytes);
    return block.address;
  }
  if (void* address = behind_.allocate(behind_.context, capacity)) {
    lend({address, capacity, bytes, false}, bytes);
    return address;
  }
  // What is kept must never be the reason for a failure.
  while (kept_.count > 0) release_oldest();
  lent_.count = 0;
  return behind_.allocate(behind_.context, bytes);
}

void BlockCache::release(void* address, std::size_t bytes) {
  if (bytes < kLeastBytes) return behind_.release(behind_.context, address, bytes);
  const Turn turn(*this);
  if (!turn) return behind_.release(behind_.context, address, bytes);
  Block block = {address, bytes, bytes, false};
  for (int i = lent_.count - 1; i >= 0; --i) {
    if (lent_.items[i].address != address) continue;
    const Block known = lent_.take(i);
    if (known.asked != bytes) break;
    block.capacity = known.capacity;
    if (block.capacity > kMostBytes) break;
    while (kept_.count == Blocks::kMost || kept_bytes_ + block.capacity > kMostBytes) release_oldest();
    kept_.add(block);
    kept_bytes_ += block.capacity;
    return offer_cold_blocks();
  }
  behind_.release(behind_.context, address, block.capacity);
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

void BlockCache::release_oldest() {
  const Block block = kept_.take(0);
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
