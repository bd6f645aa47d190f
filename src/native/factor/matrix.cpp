#include "factor/matrix.hpp"

#include <cstdlib>
#include <new>

#include "runtime/system.hpp"

namespace tc::factor {

// A small factorisation takes dozens of these, and malloc is several times faster than aligned_alloc.
Memory::Memory(Index bytes) {
  using system::kHugePage;
  // A matrix is walked across its lines too, which needs a TLB entry for each line if the pages are small.
  const bool is_huge = bytes >= kHugePage / 2;
  const Index alignment = is_huge ? kHugePage : kCacheLine, size = round_up(bytes, alignment);
  allocation_ = std::malloc(static_cast<std::size_t>(size + alignment));
  if (!allocation_) throw std::bad_alloc();
  start_ = static_cast<char*>(allocation_) + (-reinterpret_cast<Index>(allocation_) & (alignment - 1));
  if (is_huge) system::prefer_huge_pages(start_, static_cast<std::size_t>(size));
}

Memory::~Memory() { std::free(allocation_); }

}  // namespace tc::factor
