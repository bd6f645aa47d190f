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

// Adds `bytes` to `total`, unless that would pass `most`. Says whether it did.
bool add_within(std::size_t& total, std::size_t bytes, std::size_t most) {
  const bool fits = total + bytes <= most;
  if (fits) total += bytes;
  return fits;
}

// A block that has waited through this many requests is no part of the program's present loop.
constexpr std::size_t kMostIdleRequests = 1024;

// Beside the work on a block of this size, a system call takes no time.
constexpr std::size_t kBytesWorthASystemCall = 1 << 20;

// In each of the two lists. Their memory is reserved at the start, since an allocator must not throw.
constexpr std::size_t kMostBlocks = 64;

}  // namespace

// Nobody waits for the cache, so neither a fork nor a signal can hang on it. A call that finds it busy goes past it.
class BlockCache::Turn {
 public:
  explicit Turn(BlockCache& cache) : cache_(cache), is_ours_(!cache.is_busy_.exchange(true)) {
    if (!is_ours_) {
      cache.missed_a_call_ = true;
    } else if (cache.missed_a_call_.exchange(false)) {
      cache.lent_.clear();  // That call may have freed one of these.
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

BlockCache::BlockCache(const Allocator& behind) : behind_(behind) {
  kept_.reserve(kMostBlocks);
  lent_.reserve(kMostBlocks);
}

void BlockCache::drain() {
  if (const Turn turn(*this); turn) release_all();
}

void* BlockCache::allocate(std::size_t bytes) {
  if (bytes < kLeastBytes) return behind_.allocate(behind_.context, bytes);
  const Turn turn(*this);
  if (!turn) return behind_.allocate(behind_.context, bytes);
  ++requests_;
  if (!kept_.empty() && requests_ - kept_[0].kept_since > kMostIdleRequests) release_kept(0);
  // The newest that fits is the likeliest to be in the processor's cache.
  for (std::size_t i = kept_.size(); i-- > 0;) {
    const Block block = kept_[i];
    if (!suits(block.capacity, bytes)) continue;
    kept_.erase(kept_.begin() + i);
    kept_bytes_ -= block.capacity;
    return lend({block.address, block.capacity, true, bytes});
  }
  if (!system::limits_reserved_memory()) {
    const bool is_proven = admit(bytes);
    const std::size_t capacity = bytes <= kMostBytes ? capacity_for(bytes) : bytes;
    if (void* address = behind_.allocate(behind_.context, capacity)) return lend({address, capacity, is_proven, bytes});
  }
  release_all();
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
  if (bytes >= kBytesWorthASystemCall && system::limits_reserved_memory()) release_all();
  const Block block = take_lent(address);
  if (block.asked == bytes && block.capacity <= kMostBytes) return keep(block);
  behind_.release(behind_.context, address, bytes);
}

void BlockCache::forget(void* address) {
  if (const Turn turn(*this); turn) take_lent(address);
}

// A block that has been lent for long is forgotten, and will be released in the ordinary way.
void* BlockCache::lend(const Block& block) {
  take_lent(block.address);
  if (lent_.size() == kMostBlocks) lent_.erase(lent_.begin());
  lent_.push_back(block);
  return block.address;
}

// Gives an empty block for an address that it does not know.
BlockCache::Block BlockCache::take_lent(void* address) {
  const auto found = std::find_if(lent_.begin(), lent_.end(), [&](const Block& x) { return x.address == address; });
  if (found == lent_.end()) return {};
  const Block block = *found;
  lent_.erase(found);
  return block;
}

void BlockCache::keep(Block block) {
  block.kept_since = requests_;
  while (kept_.size() == kMostBlocks || kept_bytes_ + block.capacity > kMostBytes) release_kept(0);
  kept_.push_back(block);
  kept_bytes_ += block.capacity;
  std::size_t unproven = 0, warm = 0;
  for (std::size_t i = kept_.size(); i-- > 0;) {
    Block& x = kept_[i];
    if (!x.is_proven && !add_within(unproven, x.capacity, kLeeway)) {
      release_kept(i);
    } else if (!x.is_offered && !add_within(warm, x.capacity, kWarmBytes)) {
      system::offer_pages(static_cast<char*>(x.address), x.capacity);
      x.is_offered = true;
    }
  }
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
  while (!kept_.empty()) release_kept(0);
  lent_.clear();
  std::fill_n(remembered_, kMostRemembered, 0);
}

void BlockCache::release_kept(std::size_t position) {
  const Block block = kept_[position];
  kept_.erase(kept_.begin() + position);
  remember(block.capacity);
  kept_bytes_ -= block.capacity;
  behind_.release(behind_.context, block.address, block.capacity);
}

}  // namespace tc
