// argmax and argmin. As in NumPy, the first NaN wins, and otherwise the first of the values that compare equal.
#pragma once

#include "reduce/aggregates.hpp"

namespace tc::TC_ISA {

template <bool Largest, class T>
struct Position {
  using Op = Extreme<Largest>;
  using In = Lanes<T>;
  using V = typename In::V;

  // The driver reads the index from the start of a partial result.
  struct Best {
    Index index;
    Element<V> value[In::parts];
  };

  static TC_INLINE bool is_nan(const Best& x) {
    return x.value[0] != x.value[0] || x.value[In::parts - 1] != x.value[In::parts - 1];
  }

  // Whether `later` replaces `earlier`.
  static TC_INLINE bool improves(const Best& later, const Best& earlier) {
    if (is_nan(earlier) || is_nan(later)) return !is_nan(earlier);
    const int part = later.value[0] == earlier.value[0] ? In::parts - 1 : 0;
    return Op::beats(later.value[part], earlier.value[part]);
  }

  static TC_INLINE Mask<V> improves(V later, V earlier) {
    const Mask<V> wins = Op::beats(later, earlier);
    if constexpr (kIsComplex<T>) {
      const Mask<V> lost = earlier != earlier, nan = later != later;
      const Mask<V> by_value = reals(wins) | (reals(later == earlier) & imaginaries(wins));
      return (by_value | nan | exchange<1>(nan)) & ~(lost | exchange<1>(lost));
    } else {
      return wins | ((later != later) & (earlier == earlier));
    }
  }

  static TC_INLINE Best take(V values, Index at, Index index) {
    Best result{index, {}};
    TC_UNROLL for (int part = 0; part < In::parts; ++part) result.value[part] = values[at * In::parts + part];
    return result;
  }

  // The first of `count` values that `extreme`, repeated in every lane, does not improve on.
  static TC_INLINE Index locate(const char* x, Index count, V extreme) {
    Index i = 0;
    while (i + In::count < count && !any(Vec<u64>(~improves(extreme, In::read(x + i * In::size))))) i += In::count;
    const Mask<V> passed = improves(extreme, FirstValues<In>::read(x + i * In::size, lesser(In::count, count - i)));
    Index lane = 0;
    while (lane + 1 < In::count && passed[lane * In::parts]) ++lane;
    return i + lane;
  }

  // Finds the extreme of each block at full speed, and searches only the block that wins.
  static void along(const Along& j) {
    constexpr Index kBlock = 4096 / In::size;
    for (Index row = 0; row < j.rows; ++row) {
      const char* x = j.x + row * j.x_row;
      Best best{};
      V extreme{};
      for (Index first = 0; first < j.count; first += kBlock) {
        const Index end = lesser(j.count, first + kBlock);
        const V found = Aggregate<Op, T>::fold({x, nullptr, V{}}, first, end);
        if (first == 0 || improves(take(found, 0, first), best)) {
          best = take(found, 0, first);
          extreme = found;
        }
        if (std::is_same_v<T, Bool> && best.value[0] == Largest) break;
      }
      best.index += j.first + locate(x + best.index * In::size, lesser(kBlock, j.count - best.index), extreme);
      store(j.out + row * Index{sizeof(Best)}, best);
    }
  }

  static void across(const Across& job) {
    const Across j = job;
    for (Index col = 0; col < j.width; col += In::count) {
      const Index count = lesser(In::count, j.width - col);
      const char* x = j.x + col * In::size;
      V best = FirstValues<In>::read(x, count);
      Mask<V> best_row{}, row{};
      for (Index i = 1; i < j.count; ++i) {
        const V values = FirstValues<In>::read(x + i * j.x_row, count);
        const Mask<V> better = improves(values, best);
        row += 1;
        best = better ? values : best;
        best_row = better ? row : best_row;
      }
      for (Index lane = 0; lane < count; ++lane) {
        char* out = j.out + (col + lane) * Index{sizeof(Best)};
        const Best found = take(best, lane, j.first + best_row[lane * In::parts]);
        if (!j.resume || improves(found, load<Best>(out))) store(out, found);
      }
    }
  }

  static void merge(char* left, const char* right, Index count) {
    for (; count > 0; --count, left += sizeof(Best), right += sizeof(Best)) {
      if (improves(load<Best>(right), load<Best>(left))) store(left, load<Best>(right));
    }
  }

  static ReduceKernel kernel() { return {sizeof(Best), along, across, nullptr, merge}; }
};

}  // namespace tc::TC_ISA
