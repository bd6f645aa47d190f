// Hamming distances with AVX-512's population count.
#include "select/comparison.hpp"
#include "simd/bits.hpp"

namespace tc::TC_ISA {
namespace {

struct ByWords {
  static constexpr Index kMostWords = Index{1} << 32;

  static TC_INLINE Vec<u32> count(Vec<u32> v) { return bits_in_words(v); }
  static TC_INLINE Vec<u32> total(Vec<u32> counts) { return counts; }
};

}  // namespace

void install_extension(KernelTable& table) { table.select.compare = compare_rows<ByWords>; }

}  // namespace tc::TC_ISA
