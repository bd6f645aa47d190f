#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

namespace tc {

// Whether the page at `address` has yet to be touched. The kernel clears such a page on the first store, which leaves
// it in the cache.
inline bool is_fresh([[maybe_unused]] const char* address) {
#ifdef __linux__
  const auto page = reinterpret_cast<std::uintptr_t>(address) & -static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  unsigned char resident = 1;
  mincore(reinterpret_cast<void*>(page), 1, &resident);
  return !(resident & 1);
#else
  return false;
#endif
}

// Lets the system take back the pages within this range if it needs them before their next store. Their contents are
// then lost. The range shrinks to whole huge pages where it can, since a part of one would break it up.
inline void offer_pages(char* start, std::size_t bytes) {
  constexpr std::uintptr_t kHugePage = 2 << 20;
  const std::uintptr_t page = bytes >= 2 * kHugePage ? kHugePage : static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const std::uintptr_t first = (address + page - 1) & -page, end = (address + bytes) & -page;
  if (first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_FREE);
}

}  // namespace tc
