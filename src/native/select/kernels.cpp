// Fills the table's selections. Compiled once per instruction set.
#include <limits>

#include "select/comparison.hpp"
#include "simd/bits.hpp"

namespace tc::TC_ISA {
namespace {

template <class T>
struct Order {
  using Key = std::conditional_t<sizeof(T) == 4, i32, i64>;
  using L = Lanes<Key>;
  using V = Vec<Key>;
  static constexpr Key kLeast = std::numeric_limits<Key>::min(), kGreatest = ~kLeast;

  static TC_INLINE V flip_for(const Run& run) { return splat<V>(run.largest ? 0 : -1); }

  static TC_INLINE V key_of(V bits, V flip) {
    if constexpr (std::is_floating_point_v<T>) {
      const V size = bits & kGreatest, infinity = V(splat<Vec<T>>(static_cast<T>(__builtin_inf())));
      return (size > infinity ? splat<V>(kGreatest) : bits < 0 ? -size : size) ^ flip;
    } else {
      return bits ^ (std::is_signed_v<T> ? flip : flip ^ kLeast);
    }
  }

  static void keys(const Run& run, char* keys) {
    const V flip = flip_for(run);
    const Index whole = run.count / L::count * kVectorBytes, rest = run.count % L::count;
    for (Index at = 0; at < whole; at += kVectorBytes) L::write(keys + at, key_of(L::read(run.values + at), flip));
    if (rest) L::write(keys + whole, key_of(L::read(run.values + whole, rest), flip));
  }

  static void rank(const char* keys, Index count, char* ranks) {
    for (Index first = 0; first < count; first += L::count) {
      const Index end = lesser(count, first + L::count);
      const V own = L::read(keys + first * L::size);
      V before{};
      Index j = 0;
      for (; j < first; ++j) before = L::repeat(keys + j * L::size) >= own ? before + 1 : before;
      for (; j < end; ++j) {
        const V other = L::repeat(keys + j * L::size);
        before -= (other > own) | ((other == own) & ~first_lanes<V>(j - first + 1));
      }
      for (; j < count; ++j) before = L::repeat(keys + j * L::size) > own ? before + 1 : before;
      L::write(ranks + first * L::size, before);
    }
  }

  // The values fall into a few more groups than `k`, and each group's best is one value.
  static std::int64_t floor(const Run& run, Index k) {
    const Index groups = round_up(k + k / 2, L::count), turns = run.count / groups;
    if (groups > kMostRanked || turns < 2) return kLeast;
    const V flip = flip_for(run);
    Key best[kMostRanked], ranks[kMostRanked];
    Index group = 0;
    do {
      V most = splat<V>(kLeast);
      for (Index turn = 0; turn < turns; ++turn) {
        const V key = key_of(L::read(run.values + (turn * groups + group) * L::size), flip);
        most = key > most ? key : most;
      }
      L::write(reinterpret_cast<char*>(best + group), most);
    } while ((group += L::count) < groups);
    rank(reinterpret_cast<char*>(best), groups, reinterpret_cast<char*>(ranks));
    Key found = 0;
    for (Index i = 0; i < groups; ++i) found |= ranks[i] == static_cast<Key>(k - 1) ? best[i] : 0;
    return found;
  }

  static Index sift(const Run& given, std::int64_t floor, std::int32_t* positions) {
    constexpr Index kTogether = 4 * L::count;
    const Run run = given;
    const V flip = flip_for(run), least = splat<V>(static_cast<Key>(floor));
    Index found = 0, i = 0;
    const auto note = [&](u64 bits) TC_LAMBDA {
      for (; bits; bits &= bits - 1) positions[found++] = static_cast<std::int32_t>(i + __builtin_ctzll(bits));
    };
    for (; i + kTogether <= run.count; i += kTogether) {
      V keys[4], most = splat<V>(kLeast);
      TC_UNROLL for (int v = 0; v < 4; ++v) {
        keys[v] = key_of(L::read(run.values + i * L::size + v * kVectorBytes), flip);
        most = keys[v] > most ? keys[v] : most;
      }
      if (!any(Vec<u64>(most >= least))) continue;
      u64 bits = 0;
      TC_UNROLL for (int v = 0; v < 4; ++v) bits |= u64{lane_bits(keys[v] >= least)} << v * L::count;
      note(bits);
    }
    u64 bits = 0;
    for (Index j = i; j < run.count; j += L::count) {
      const V keys = key_of(L::read(run.values + j * L::size, lesser(L::count, run.count - j)), flip);
      bits |= u64{lane_bits(keys >= least)} << (j - i);
    }
    note(bits & ((u64{1} << (run.count - i)) - 1));
    return found;
  }

  static constexpr OrderKernels kKernels = {keys, floor, sift, rank};
};

template <class T>
void distances(const Distances& job) {
  using L = Lanes<T>;
  using V = Vec<T>;
  const Distances t = job;
  const V query = L::repeat(t.query_square);
  for (Index i = 0; i < t.count; i += L::count) {
    const Index n = lesser(L::count, t.count - i);
    const V squares = query + L::read(t.row_squares + i * L::size, n), dots = L::read(t.scores + i * L::size, n);
    V result = squares - (dots + dots);
    if constexpr (std::is_floating_point_v<T>) {
      // No sum here, nor the distance itself, is rounded more often than a block has terms and 64 times more. Together
      // they err by less than five times that many roundings of the squares, and by one underflow in each term.
      constexpr T kUnit = std::numeric_limits<T>::epsilon() / 2, kTiny = std::numeric_limits<T>::min();
      constexpr T kInfinity = std::numeric_limits<T>::infinity();
      const T share = 5 * kUnit * static_cast<T>(lesser(t.width, kDepthBlock) + 64);
      result -= squares * share + kTiny * static_cast<T>(t.width);
      result = result < kInfinity ? result : splat<V>(-kInfinity);
    }
    if (n == L::count) {
      L::write(t.scores + i * L::size, result);
    } else {
      L::write(t.scores + i * L::size, result, n);
    }
  }
}

struct ByBytes {
  static constexpr Index kMostWords = 31;  // After so many, a byte's count could overflow.

  static TC_INLINE Vec<u32> count(Vec<u32> v) { return Vec<u32>(bits_in_bytes(Vec<u8>(v))); }
  static TC_INLINE Vec<u32> total(Vec<u32> counts) {
    const Vec<u32> halves = (counts & 0x00ff00ff) + (counts >> 8 & 0x00ff00ff);
    return (halves & 0xffff) + (halves >> 16);
  }
};

}  // namespace

void install_select(KernelTable& table) {
  SelectKernels& select = table.select;
  select.order[kFloat32] = Order<float>::kKernels;
  select.order[kFloat64] = Order<double>::kKernels;
  select.order[kInt32] = Order<i32>::kKernels;
  select.order[kUInt32] = Order<u32>::kKernels;
  select.order[kInt64] = Order<i64>::kKernels;
  select.order[kUInt64] = Order<u64>::kKernels;
  select.distances[kFloat32] = distances<float>;
  select.distances[kFloat64] = distances<double>;
  select.distances[kInt32] = distances<u32>;
  select.compare = compare_rows<ByBytes>;
}

}  // namespace tc::TC_ISA
