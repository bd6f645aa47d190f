// The vector of doubles that the kernels of this folder compute with.
#pragma once

#include "factor/table.hpp"
#include TC_ISA_HEADER

namespace tc::TC_ISA::factoring {

using namespace tc::factor;

using V = Vec<double>;
using M = Mask<V>;
constexpr Index kLanes = kCount<V>;

TC_INLINE V all(double x) { return splat<V>(x); }
TC_INLINE V unsigned_part(V x) { return V(M(x) & ~M(all(-0.0))); }
TC_INLINE V with_sign_of(V size, V sign) { return V(M(size) | (M(sign) & M(all(-0.0)))); }
TC_INLINE bool in_any_lane(M mask) { return any(Vec<u64>(mask)); }
TC_INLINE M lane_positions() { return lane_numbers<M>(std::make_integer_sequence<int, kLanes>{}); }

// The vector that starts `at` doubles into an array.
struct Whole {
  Index at;
  TC_INLINE V read(const void* array) const { return load<V>(static_cast<const char*>(array) + 8 * at); }
  TC_INLINE void write(void* array, V v) const { store(static_cast<char*>(array) + 8 * at, v); }
};

// Its first `count` lanes. The others read as zero.
struct Partial {
  Index at, count;
  TC_INLINE V read(const void* array) const {
    return V(load_first<8>(static_cast<const char*>(array) + 8 * at, count));
  }
  TC_INLINE void write(void* array, V v) const {
    store_first<8>(static_cast<char*>(array) + 8 * at, Vec<u64>(v), count);
  }
};

// Calls visit(place) for the vectors that cover `doubles` values.
template <class Visit>
TC_INLINE void for_each_vector(Index doubles, Visit visit) {
  Index at = 0;
  for (; at + kLanes <= doubles; at += kLanes) visit(Whole{at});
  if (at < doubles) visit(Partial{at, doubles - at});
}

}  // namespace tc::TC_ISA::factoring
