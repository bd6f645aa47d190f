// Reductions whose partial result is one value of the accumulator's type.
#pragma once

#include "kernel_table.hpp"
#include "order.hpp"
#include "simd/arithmetic.hpp"

namespace tc::TC_ISA {

// Rows up to this long fold their lanes together; longer ones may be read as streams. Tuned on an AMD Zen 3.
constexpr Index kShortRowBytes = 2048, kShortUncachedRowBytes = 512;

// Of two vectors whose lanes i and i + Half are to be combined, the lower or the upper lanes of those pairs. The first
// vector's take the lower places.
template <int Half, bool Upper>
struct PairedLanes {
  static constexpr int source(int i, int count) { return (i & Half ? count + i - Half : i) + Upper * Half; }
};

// Op's reduction of values of type T. With `Weighted`, the sum of their products with weights.
template <class Op, class T, bool Weighted = false>
struct Aggregate {
  using In = Lanes<T>;
  using Wide = typename In::Wide;
  using Out = Lanes<Wide>;
  using V = typename In::V;
  static constexpr bool kOrdered = kIsFloating<Wide> && (std::is_same_v<Op, Add> || std::is_same_v<Op, Product>);
  // Where the order is free, four vectors are enough to hide the latency.
  static constexpr Index kVectors = kOrdered ? kLanes / In::count : 4, kStep = kVectors * In::count;

  // Each length of a row up to this many vectors has code of its own. That takes long to compile, so it is kept for the
  // most common reductions.
  static constexpr Index kShortVectors = !kIsTuned || std::is_same_v<Op, Product> ? 0
                                         : std::is_floating_point_v<T>            ? (std::is_same_v<Op, Add> ? 8 : 2)
                                         : kIsComplex<T> && Weighted && In::count > 1 ? 8
                                                                                      : 0;

  static TC_INLINE V identity() { return Op::template identity<Wide>(); }
  static TC_INLINE V combine(V a, V b) { return Op::template apply<Wide>(a, b); }

  static TC_INLINE V step(V partial, V value, V weight) {
    if constexpr (Weighted) {
      return add_product<Wide>(partial, value, weight);
    } else {
      return combine(partial, value);
    }
  }

  // A fused product can underflow to -0. Making that +0 lets absent lanes count as zeros on any path.
  static TC_INLINE V close(V partial) {
    if constexpr (Weighted && kOrdered) {
      return partial + V{};
    } else {
      return partial;
    }
  }

  static TC_INLINE V read_padded(const char* p, Index count) {
    if constexpr (std::is_base_of_v<Add, Op> || In::count == 1) {
      return In::read(p, count);
    } else {
      return first_lanes<V>(count * In::parts) ? In::read(p, count) : identity();
    }
  }

  // Leaves the result in the first value.
  template <Index Half = In::count / 2>
  static TC_INLINE V fold_lanes(V v) {
    if constexpr (Half == 0) {
      return v;
    } else {
      return fold_lanes<Half / 2>(combine(v, exchange<Half * In::parts>(v)));
    }
  }

  struct Partials {
    V lanes[kVectors];

    TC_INLINE Partials() { TC_UNROLL for (V& v : lanes) v = identity(); }

    TC_INLINE void add_vector(Index v, const char* x, const char* weights, Index i) {
      const Index offset = (i + v * In::count) * In::size;
      lanes[v] = step(lanes[v], In::read(x + offset), Weighted ? In::read(weights + offset) : V{});
    }

    TC_INLINE void add_step(const char* x, const char* weights, Index i) {
      TC_UNROLL for (Index v = 0; v < kVectors; ++v) add_vector(v, x, weights, i);
    }

    // Adds values [i, end) and folds the vectors into one.
    TC_INLINE V finish(const char* x, const char* weights, Index i, Index end) {
      for (; i + kStep <= end; i += kStep) add_step(x, weights, i);
      if (i < end) {
        const Index vectors = (end - i) / In::count, rest = (end - i) % In::count, last = (end - rest) * In::size;
        V values = identity(), factors{};
        if (rest) values = read_padded(x + last, rest);
        if (rest && Weighted) factors = In::read(weights + last, rest);
        TC_UNROLL for (Index v = 0; v < kVectors; ++v) {
          if (v < vectors) add_vector(v, x, weights, i);
          if (v == vectors) lanes[v] = step(lanes[v], values, factors);
        }
      }
      TC_UNROLL for (Index half = kVectors / 2; half > 0; half /= 2) {
        TC_UNROLL for (Index v = 0; v < half; ++v) lanes[v] = combine(lanes[v], lanes[v + half]);
      }
      return lanes[0];
    }
  };

  // `Streams` rows in step with each other, `gap` rows apart.
  template <int Streams>
  static TC_INLINE void rows(const Along& j, Index row, Index gap) {
    const auto x = [&](int s) TC_LAMBDA { return j.x + (row + s * gap) * j.x_row; };
    // The tree is a binary counter: each set bit of the number of finished chunks has a subtree that waits.
    V waiting[Streams][kOrdered ? 64 : 1];
    for (Index first = 0, done = 0, top = 0;; first += kChunk, ++done) {
      const Index end = kOrdered ? lesser(j.count, first + kChunk) : j.count;
      const Index below = end == j.count ? 0 : top - __builtin_ctzll(~static_cast<u64>(done));
      Partials partials[Streams];
      Index i = first;
      for (; Streams > 1 && i + kStep <= end; i += kStep) {
        TC_UNROLL for (Index v = 0; v < kVectors; ++v) {
          const Index offset = (i + v * In::count) * In::size;
          const V weight = Weighted ? In::read(j.weights + offset) : V{};
          TC_UNROLL for (int s = 0; s < Streams; ++s) partials[s].lanes[v] =
              step(partials[s].lanes[v], In::read(x(s) + offset), weight);
        }
      }
#pragma GCC unroll 1
      for (int s = 0; s < Streams; ++s) {
        V total = close(fold_lanes(partials[s].finish(x(s), j.weights, i, end)));
        for (Index level = top; level > below; --level) total = combine(waiting[s][level - 1], total);
        end == j.count ? Out::write(j.out + (row + s * gap) * Out::size, total, 1) : void(waiting[s][below] = total);
      }
      if (end == j.count) return;
      top = below + 1;
    }
  }

  // Folds the lanes of many vectors at once: value i of the result is that of vector i.
  template <Index Half = In::count / 2>
  static TC_INLINE V fold_each(V* vectors) {
    if constexpr (Half == 0) {
      return vectors[0];
    } else {
      TC_UNROLL for (Index i = 0; i < Half; ++i) {
        vectors[i] = combine(shuffle<PairedLanes<Half * In::parts, false>>(vectors[i], vectors[i + Half]),
                             shuffle<PairedLanes<Half * In::parts, true>>(vectors[i], vectors[i + Half]));
      }
      return fold_each<Half / 2>(vectors);
    }
  }

  // A vector's worth of rows at a time, where `reduce` brings a row down to one vector. Says how many rows it did.
  template <class Reduce>
  static TC_INLINE Index in_groups(const Along& j, const Reduce& reduce) {
    Index row = 0;
    for (; row + In::count <= j.rows; row += In::count) {
      V totals[In::count];
#pragma GCC unroll 1
      for (Index i = 0; i < In::count; ++i) totals[i] = reduce(j.x + (row + i) * j.x_row);
      Out::write(j.out + row * Out::size, close(fold_each(totals)));
    }
    return row;
  }

  // Rows of `Whole` whole vectors and at most one more, with the weights in registers.
  template <Index Whole = 0>
  static TC_INLINE Index short_rows(const Along& j) {
    if constexpr (Whole == kShortVectors) {
      return in_groups(j, [&](const char* x) TC_LAMBDA { return Partials().finish(x, j.weights, 0, j.count); });
    } else {
      constexpr Index kBytes = In::count * In::size;
      const Index rest = j.count - Whole * In::count;
      if (rest > In::count) return short_rows<Whole + 1>(j);
      V weights[Whole + 1] = {};
      if constexpr (Weighted) {
        TC_UNROLL for (Index v = 0; v < Whole; ++v) weights[v] = In::read(j.weights + v * kBytes);
        weights[Whole] = In::read(j.weights + Whole * kBytes, rest);
      }
      return in_groups(j, [&](const char* x) TC_LAMBDA {
        constexpr Index kUsed = lesser(Whole + 1, kVectors);
        V lanes[kUsed];
        TC_UNROLL for (Index v = 0; v <= Whole; ++v) {
          const V values = v < Whole ? In::read(x + v * kBytes) : read_padded(x + v * kBytes, rest);
          lanes[v % kUsed] = step(v < kUsed ? identity() : lanes[v % kUsed], values, weights[v]);
        }
        TC_UNROLL for (Index half = 4; half > 0; half /= 2) {
          TC_UNROLL for (Index v = half; v < 2 * half; ++v) {
            if (v < kUsed) lanes[v - half] = combine(lanes[v - half], lanes[v]);
          }
        }
        return lanes[0];
      });
    }
  }

  static void along(const Along& job) {
    const Along j = job;
    Index row = 0;
    const Index bytes = j.count * In::size;
    if constexpr (kShortVectors > 0) {
      if (j.rows >= In::count && bytes > 0 && bytes <= (j.from_memory ? kShortUncachedRowBytes : kShortRowBytes)) {
        row = short_rows(j);
      }
    }
    // Rows that go together also share the loads of their weights.
    if (row == 0 && (j.from_memory || (Weighted && bytes > kShortRowBytes))) {
      const Index gap = j.rows / kStreams;
      for (; row < gap; ++row) rows<kStreams>(j, row, gap);
      row *= kStreams;
    }
    for (; row < j.rows; ++row) rows<1>(j, row, 0);
  }

  // `Width` vectors of columns over `Chains` lanes. A `Partial` vector holds `count` columns.
  template <int Width, int Chains, bool Partial>
  static TC_INLINE void columns(const Across& j, Index col, Index count) {
    char* out = j.out + col * Out::size;
    const auto previous = [&](int w) TC_LAMBDA {
      return Partial ? Out::read(out, count) : Out::read(out + w * Out::count * Out::size);
    };
    V partials[Chains][Width];
    TC_UNROLL for (int w = 0; w < Width; ++w) {
      TC_UNROLL for (auto& chain : partials) chain[w] = Chains == 1 && j.resume ? previous(w) : identity();
    }
    for (Index first = 0; first < j.count; first += Chains) {
      TC_UNROLL for (int c = 0; c < Chains; ++c) {
        if (first + c == j.count) break;
        const char* x = j.x + (first + c) * j.x_row + col * In::size;
        V weight{};
        if constexpr (Weighted) weight = In::repeat(j.weights + (first + c) * j.weight_step);
        TC_UNROLL for (int w = 0; w < Width; ++w) {
          const V values = Partial ? In::read(x, count) : In::read(x + w * In::count * In::size);
          partials[c][w] = step(partials[c][w], values, weight);
        }
      }
    }
    TC_UNROLL for (int w = 0; w < Width; ++w) {
      V total = partials[0][w];
      if constexpr (Chains == 4) {
        total = combine(combine(total, partials[2][w]), combine(partials[1][w], partials[3][w]));
      }
      if (j.merge) total = combine(previous(w), total);
      Partial ? Out::write(out, close(total), count) : Out::write(out + w * Out::count * Out::size, close(total));
    }
  }

  template <int Chains>
  static void across(const Across& job) {
    constexpr int kWide = Chains == 1 ? 4 : 3;
    for (Across j = job; j.repeats > 0; --j.repeats) {
      Index col = 0;
      for (; col + kWide * In::count <= j.width; col += kWide * In::count) columns<kWide, Chains, false>(j, col, 0);
      if constexpr (kShortVectors > 2) {
        if (col + 2 * In::count <= j.width) columns<2, Chains, false>(j, col, 0), col += 2 * In::count;
      }
      for (; col < j.width; col += In::count) columns<1, Chains, true>(j, col, lesser(In::count, j.width - col));
      j.out += j.width * Out::size, j.x += j.x_repeat, j.weights += j.weight_repeat;
    }
  }

  static void merge(char* left, const char* right, Index count) {
    for (; count >= Out::count; count -= Out::count, left += sizeof(V), right += sizeof(V)) {
      Out::write(left, combine(Out::read(left), Out::read(right)));
    }
    if (count) Out::write(left, combine(Out::read(left, count), Out::read(right, count)), count);
  }

  static ReduceKernel kernel() {
    ReduceKernel result = {Out::size, along, across<1>, nullptr, Aggregate<Op, Wide>::merge, kShortVectors > 0};
    if constexpr (kOrdered) result.across_lanes = across<4>;
    return result;
  }
};

}  // namespace tc::TC_ISA
