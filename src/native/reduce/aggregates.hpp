// Reductions whose partial result is one value of the accumulator's type.
#pragma once

#include "kernel_table.hpp"
#include "order.hpp"
#include "reduce/intake.hpp"
#include "reduce/scaled_lanes.hpp"

namespace tc::TC_ISA {

// Rows up to this long fold their lanes together; longer ones may be read as streams. Tuned on an AMD Zen 3.
constexpr Index kShortRowBytes = 2048, kShortUncachedRowBytes = 512;
// Where the order is free, a row of this many bytes is read as streams by itself.
constexpr Index kStreamedRowBytes = 32 << 10;
constexpr Index kFetchedAheadBytes = 8192;
// How many bools are read before a look at whether they settle the result.
constexpr Index kBoolsPerLook = 4096;

// Of two vectors whose lanes i and i + Half are to be combined, the lower or the upper of those lanes. The first
// vector's take the lower places.
template <int Half, bool Upper>
struct FoldedLanes {
  static constexpr int source(int i, int count) { return (i & Half ? count + i - Half : i) + Upper * Half; }
};

// The first few values of a vector. Where that takes many branches, all the kernels of a type share one copy of them.
template <class L>
struct FirstValues {
  static constexpr bool kIsInline = kIsTuned && (L::size >= 4 || kVectorBytes == 64);
  using V = typename L::V;

  static __attribute__((noinline)) V read_apart(const char* p, Index count) { return L::read(p, count); }
  static __attribute__((noinline)) void write_apart(char* p, V v, Index count) { L::write(p, v, count); }

  static TC_INLINE V read(const char* p, Index count) {
    if constexpr (L::count == 1) {
      return L::read(p);
    } else if constexpr (kIsInline) {
      return L::read(p, count);
    } else {
      return count == L::count ? L::read(p) : read_apart(p, count);
    }
  }

  static TC_INLINE void write(char* p, V v, Index count) {
    if constexpr (L::count == 1) {
      L::write(p, v);
    } else if constexpr (kIsTuned && kVectorBytes != 32) {
      L::write(p, v, count);
    } else {
      if (count == L::count) return L::write(p, v);
      write_apart(p, v, count);
    }
  }
};

// What a reduction takes in at each step.
enum class Intake {
  kValue,
  kWeighted,         // The value times a weight.
  kDeviation,        // Its squared distance from a centre.
  kNumberDeviation,  // The same, or 0 for NaN.
};

// Op's reduction of values of type T.
template <class Op, class T, Intake Taken = Intake::kValue>
struct Aggregate {
  using In = Lanes<T>;
  using Wide = typename In::Wide;
  using Out = Lanes<Wide>;
  using V = typename In::V;
  static constexpr bool kWeighted = Taken == Intake::kWeighted;
  static constexpr bool kCentred = Taken == Intake::kDeviation || Taken == Intake::kNumberDeviation;
  static constexpr bool kIsSum = std::is_same_v<Op, Add>,
                        kIsProduct = std::is_same_v<Op, Product> || std::is_same_v<Op, ScaledProduct>;
  static constexpr bool kIsExtreme = std::is_same_v<Op, Maximum> || std::is_same_v<Op, Minimum>;
  static constexpr bool kOrdered = kIsFloating<Wide> && (kIsSum || kIsProduct);
  // Where the order is free, four vectors are enough to hide the latency.
  static constexpr Index kVectors = kOrdered ? kLanes / In::count : 4, kStep = kVectors * In::count;

  // Unrolled loops take long to compile, and gain little where a step is many instructions. So there are grades of
  // code. The rare kernels have one small loop for each walk.
  static constexpr bool kIsRare =
      !kIsTuned || (kIsProduct && !std::is_floating_point_v<T>) || (kIsComplex<T> && !kIsSum);
  // The common ones read several rows at once.
  static constexpr bool kHasStreams = !kIsRare && (kOrdered || kWeighted || std::is_floating_point_v<T>) &&
                                      !(kIsComplex<T> && kCentred) && !kIsGap<T> && !kIsProduct;
  // The most common also have code of its own for each length of a row, up to this many vectors.
  static constexpr Index kShortVectors = [] {
    if (kIsRare || kIsProduct || Taken == Intake::kNumberDeviation) return 0;
    if (std::is_floating_point_v<T>) return kIsSum && !kCentred ? 8 : 2;
    if (std::is_integral_v<T> && kIsExtreme && In::size >= 4) return 2;
    return kIsComplex<T> && kWeighted && In::count > 1 ? 8 : 0;
  }();

  static TC_INLINE V identity() { return Op::template identity<Wide>(); }
  static TC_INLINE V combine(V a, V b) { return Op::template apply<Wide>(a, b); }

  static TC_INLINE V step(V partial, V value, V weight) {
    if constexpr (kWeighted) {
      return add_product<Wide>(partial, value, weight);
    } else {
      return combine(partial, value);
    }
  }

  // A fused product can underflow to -0. Making that +0 lets absent lanes count as zeros on any path.
  static TC_INLINE V close(V partial) {
    if constexpr (kWeighted && kOrdered) {
      return partial + V{};
    } else {
      return partial;
    }
  }

  static TC_INLINE V term(V value, V centre) {
    if constexpr (kCentred) {
      return squared_deviation<T, Taken == Intake::kNumberDeviation>(value, centre);
    } else {
      return value;
    }
  }

  static TC_INLINE V centre_of(const Along& j, Index row) {
    if constexpr (kCentred) {
      return In::repeat(j.centres + row * In::size);
    } else {
      return V{};
    }
  }

  static TC_INLINE V read_padded(const char* p, Index count, V centre) {
    const V terms = term(FirstValues<In>::read(p, count), centre);
    if constexpr ((std::is_base_of_v<Add, Op> && !kCentred) || kIsFactor<T> || In::count == 1) {
      return terms;
    } else {
      return first_lanes<V>(count * In::parts) ? terms : identity();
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

  // One row of values, and what goes with them.
  struct Row {
    const char* x;
    const char* weights;
    V centre;

    // `partial` with the vector that starts at value i.
    TC_INLINE V add(V partial, Index i) const {
      const Index offset = i * In::size;
      return step(partial, term(In::read(x + offset), centre), kWeighted ? In::read(weights + offset) : V{});
    }

    TC_INLINE V add_first(V partial, Index i, Index count) const {
      const Index offset = i * In::size;
      const V factors = kWeighted ? FirstValues<In>::read(weights + offset, count) : V{};
      return step(partial, read_padded(x + offset, count, centre), factors);
    }
  };

  // Prefetches what will follow `count` values from value i on.
  static TC_INLINE void fetch_ahead(const char* values, Index i, Index count) {
    for (Index byte = 0; byte < count * In::size; byte += 64) {
      __builtin_prefetch(values + i * In::size + byte + kFetchedAheadBytes);
    }
  }

  static TC_INLINE Row row_of(const Along& j, Index row) { return {j.x + row * j.x_row, j.weights, centre_of(j, row)}; }

  // Folds values [i, end) into one vector. The lanes stay in memory, where a loop can index them.
  static TC_INLINE V fold_by_loops(const Row& row, Index i, Index end) {
    V lanes[kVectors];
    Index used = 0;
    for (; used < kVectors && i + In::count <= end; i += In::count) lanes[used++] = row.add(identity(), i);
    for (; i + In::count <= end; i += In::count) lanes[lane_of(i)] = row.add(lanes[lane_of(i)], i);
    if (used < kVectors) lanes[used++] = identity();
    if (i < end) lanes[lane_of(i)] = row.add_first(lanes[lane_of(i)], i, end - i);
#pragma GCC unroll 1
    for (Index half = kVectors / 2; half > 0; half /= 2) {
#pragma GCC unroll 1
      for (; used > half; --used) lanes[used - 1 - half] = combine(lanes[used - 1 - half], lanes[used - 1]);
    }
    return lanes[0];
  }

  static TC_INLINE u64 lane_of(Index i) { return static_cast<u64>(i) / In::count % kVectors; }

  struct Partials {
    V lanes[kVectors];

    TC_INLINE Partials() { TC_UNROLL for (V& v : lanes) v = identity(); }

    // Adds values [i, end) and folds the vectors into one.
    TC_INLINE V finish(const Row& row, Index i, Index end) {
      for (; i + kStep <= end; i += kStep) {
        TC_UNROLL for (Index v = 0; v < kVectors; ++v) lanes[v] = row.add(lanes[v], i + v * In::count);
      }
      if constexpr (kOrdered) {
        if (i < end) add_in_their_lanes(row, i, end);
      } else {
#pragma GCC unroll 1
        for (; i + In::count <= end; i += In::count) lanes[0] = row.add(lanes[0], i);
        if (i < end) lanes[1] = row.add_first(lanes[1], i, end - i);
      }
      TC_UNROLL for (Index half = kVectors / 2; half > 0; half /= 2) {
        TC_UNROLL for (Index v = 0; v < half; ++v) lanes[v] = combine(lanes[v], lanes[v + half]);
      }
      return lanes[0];
    }

    // For fewer values than a step takes.
    TC_INLINE void add_in_their_lanes(const Row& row, Index i, Index end) {
      const Index vectors = (end - i) / In::count, rest = (end - i) % In::count, last = (end - rest) * In::size;
      V values = identity(), factors{};
      if (rest) values = read_padded(row.x + last, rest, row.centre);
      if (rest && kWeighted) factors = FirstValues<In>::read(row.weights + last, rest);
      TC_UNROLL for (Index v = 0; v < kVectors; ++v) {
        if (v < vectors) lanes[v] = row.add(lanes[v], i + v * In::count);
        if (v == vectors) lanes[v] = step(lanes[v], values, factors);
      }
    }
  };

  // Folds values [i, end) into one vector, in any order.
  static TC_INLINE V fold_freely(const Row& row, Index i, Index end) {
    const Index steps = (end - i) / kStep;
    const bool streams = (end - i) * In::size >= kStreamedRowBytes;
    const Index gap = streams ? steps * In::count : In::count, advance = streams ? In::count : kStep;
    V a = identity(), b = a, c = a, d = a;
    for (Index at = i; at < i + steps * advance; at += advance) {
      a = row.add(a, at);
      b = row.add(b, at + gap);
      c = row.add(c, at + 2 * gap);
      d = row.add(d, at + 3 * gap);
    }
#pragma GCC unroll 1
    for (i += steps * kStep; i + In::count <= end; i += In::count) a = row.add(a, i);
    if (i < end) b = row.add_first(b, i, end - i);
    return combine(combine(a, c), combine(b, d));
  }

  // As `fold_freely`, for any and all. It stops once a value has settled the result.
  static TC_INLINE V fold_until_settled(const Row& row, Index i, Index end) {
    for (; i < end; i += kBoolsPerLook) {
      const V found = fold_freely(row, i, lesser(end, i + kBoolsPerLook));
      if (any(Vec<u64>(found ^ identity()))) return identity() ^ 1;
    }
    return identity();
  }

  // The result for values [first, end), in the first value of a vector. `first` is a multiple of a step.
  static TC_INLINE V fold(const Row& row, Index first, Index end) {
    if constexpr (std::is_same_v<T, Bool> && !std::is_same_v<Op, Xor>) {
      return fold_until_settled(row, first, end);
    } else if constexpr (kIsRare && (kOrdered || kIsComplex<T>)) {
      return close(fold_lanes(fold_by_loops(row, first, end)));
    } else if constexpr (!kOrdered) {
      return fold_lanes(fold_freely(row, first, end));
    } else {
      return close(fold_lanes(Partials().finish(row, first, end)));
    }
  }

  // `Streams` rows in step with each other, `gap` rows apart.
  template <int Streams, bool Fetches = false>
  static TC_INLINE void rows(const Along& j, Index row, Index gap) {
    const auto stream = [&](int s) TC_LAMBDA { return row_of(j, row + s * gap); };
    // The tree is a binary counter: each set bit of the number of finished chunks has a subtree that waits.
    V waiting[Streams][kOrdered ? 64 : 1];
    for (Index first = 0, done = 0, top = 0;; first += kChunk, ++done) {
      const Index end = kOrdered ? lesser(j.count, first + kChunk) : j.count;
      const Index below = end == j.count ? 0 : top - __builtin_ctzll(~static_cast<u64>(done));
      const auto deliver = [&](int s, V total) TC_LAMBDA {
        for (Index level = top; level > below; --level) total = combine(waiting[s][level - 1], total);
        if (end == j.count) return Out::write(j.out + (row + s * gap) * Out::size, total, 1);
        waiting[s][below] = total;
      };
      if constexpr (Streams == 1 && !Fetches) {
        deliver(0, fold(stream(0), first, end));
      } else {
        Partials partials[Streams];
        Index i = first;
        for (; i + kStep <= end; i += kStep) {
          if (Fetches) fetch_ahead(stream(0).x, i, kStep);
          TC_UNROLL for (Index v = 0; v < kVectors; ++v) {
            TC_UNROLL for (int s = 0; s < Streams; ++s) {
              partials[s].lanes[v] = stream(s).add(partials[s].lanes[v], i + v * In::count);
            }
          }
        }
        if (Fetches) fetch_ahead(stream(0).x, i, end - i);
#pragma GCC unroll 1
        for (int s = 0; s < Streams; ++s) deliver(s, close(fold_lanes(partials[s].finish(stream(s), i, end))));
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
        vectors[i] = combine(shuffle<FoldedLanes<Half * In::parts, false>>(vectors[i], vectors[i + Half]),
                             shuffle<FoldedLanes<Half * In::parts, true>>(vectors[i], vectors[i + Half]));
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
      for (Index i = 0; i < In::count; ++i) {
        if (j.fetch == Fetch::kAhead) fetch_ahead(row_of(j, row + i).x, 0, j.count);
        totals[i] = reduce(row_of(j, row + i));
      }
      Out::write(j.out + row * Out::size, close(fold_each(totals)));
    }
    return row;
  }

  // Rows of `Whole` whole vectors and at most one more, with the weights in registers.
  template <Index Whole = 0>
  static TC_INLINE Index short_rows(const Along& j) {
    if constexpr (Whole == kShortVectors) {
      return in_groups(j, [&](const Row& row) TC_LAMBDA { return Partials().finish(row, 0, j.count); });
    } else {
      constexpr Index kBytes = In::count * In::size;
      const Index rest = j.count - Whole * In::count;
      if (rest > In::count) return short_rows<Whole + 1>(j);
      V weights[Whole + 1] = {};
      if constexpr (kWeighted) {
        TC_UNROLL for (Index v = 0; v < Whole; ++v) weights[v] = In::read(j.weights + v * kBytes);
        weights[Whole] = In::read(j.weights + Whole * kBytes, rest);
      }
      return in_groups(j, [&](const Row& row) TC_LAMBDA {
        constexpr Index kUsed = lesser(Whole + 1, kVectors);
        V lanes[kUsed];
        TC_UNROLL for (Index v = 0; v <= Whole; ++v) {
          const char* x = row.x + v * kBytes;
          const V values = v < Whole ? term(In::read(x), row.centre) : read_padded(x, rest, row.centre);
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
      if (j.rows >= In::count && bytes > 0 &&
          bytes <= (j.fetch == Fetch::kInStreams ? kShortUncachedRowBytes : kShortRowBytes)) {
        row = short_rows(j);
      }
    }
    // Rows that go together also share the loads of their weights.
    if constexpr (kHasStreams) {
      for (; j.fetch == Fetch::kAhead && row < j.rows; ++row) rows<1, true>(j, row, 0);
      if (row == 0 && (j.fetch == Fetch::kInStreams || (kWeighted && bytes > kShortRowBytes))) {
        const Index gap = j.rows / kStreams;
        for (; row < gap; ++row) rows<kStreams>(j, row, gap);
        row *= kStreams;
      }
    }
    for (; row < j.rows; ++row) rows<1>(j, row, 0);
  }

  // `Width` vectors of columns over `Chains` lanes. A `Partial` vector holds `count` columns.
  template <int Width, int Chains, bool Partial>
  static TC_INLINE void columns(const Across& j, Index col, Index count) {
    char* out = j.out + col * Out::size;
    const auto previous = [&](int w) TC_LAMBDA {
      return Partial ? FirstValues<Out>::read(out, count) : Out::read(out + w * Out::count * Out::size);
    };
    const auto read = [&](const char* row, int w) TC_LAMBDA {
      const char* p = row + w * In::count * In::size;
      return Partial ? FirstValues<In>::read(p, count) : In::read(p);
    };
    V partials[Chains][Width], centres[Width];
    TC_UNROLL for (int w = 0; w < Width; ++w) {
      centres[w] = kCentred ? read(j.centres + col * In::size, w) : V{};
      TC_UNROLL for (auto& chain : partials) chain[w] = Chains == 1 && j.resume ? previous(w) : identity();
    }
    const char *x = j.x + col * In::size, *weights = j.weights;
    // A prefetcher follows each load instruction. One that stepped from row to row would have it fetch further rows,
    // which are not wanted yet, so each of a few rows has instructions of its own.
    constexpr int kRows = kOrdered && kHasStreams && Width == 4 ? 8 : Chains;
    for (Index first = 0; first < j.count; first += kRows) {
      TC_UNROLL for (int row = 0; row < kRows; ++row) {
        if (first + row == j.count) break;
        V(&chain)[Width] = partials[row % Chains];
        V weight{};
        if constexpr (kWeighted) weight = In::repeat(weights);
        TC_UNROLL for (int w = 0; w < Width; ++w) chain[w] = step(chain[w], term(read(x, w), centres[w]), weight);
        x += j.x_row;
        weights += j.weight_step;
      }
    }
    TC_UNROLL for (int w = 0; w < Width; ++w) {
      V total = partials[0][w];
      if constexpr (Chains == 4) {
        total = combine(combine(total, partials[2][w]), combine(partials[1][w], partials[3][w]));
      }
      if (j.merge) total = combine(previous(w), total);
      total = close(total);
      if constexpr (Partial) {
        FirstValues<Out>::write(out, total, count);
      } else {
        Out::write(out + w * Out::count * Out::size, total);
      }
    }
  }

  template <int Chains>
  static void across(const Across& job) {
    constexpr int kWide = Chains == 1 ? 4 : 3;
    for (Across j = job; j.repeats > 0; --j.repeats) {
      Index col = 0;
      if constexpr (!kIsRare) {
        for (; col + kWide * In::count <= j.width; col += kWide * In::count) columns<kWide, Chains, false>(j, col, 0);
      }
      if constexpr (kShortVectors > 2) {
        if (col + 2 * In::count <= j.width) {
          columns<2, Chains, false>(j, col, 0);
          col += 2 * In::count;
        }
      }
      for (; col < j.width; col += In::count) columns<1, Chains, true>(j, col, lesser(In::count, j.width - col));
      j.out += j.width * Out::size;
      j.x += j.x_repeat;
      j.weights += j.weight_repeat;
    }
  }

  static void merge(char* left, const char* right, Index count) {
    constexpr Index kBytes = Out::count * Out::size;
    for (; count >= Out::count; count -= Out::count, left += kBytes, right += kBytes) {
      Out::write(left, combine(Out::read(left), Out::read(right)));
    }
    using Few = FirstValues<Out>;
    if (count) Few::write(left, combine(Few::read(left, count), Few::read(right, count)), count);
  }

  static ReduceKernel kernel() {
    ReduceKernel result = {Out::size, along, across<1>, nullptr, Aggregate<Op, Wide>::merge};
    // A step of integers is so cheap that transposing their shortest rows still wins.
    result.suits_short_rows = kShortVectors > 0 && !std::is_integral_v<T>;
    if constexpr (kOrdered) result.across_lanes = across<4>;
    return result;
  }
};

}  // namespace tc::TC_ISA
