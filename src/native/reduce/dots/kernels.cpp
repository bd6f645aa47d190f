// Fills the table's kernels for many dot products. Compiled once per instruction set.
#include "reduce/aggregates.hpp"
#include "reduce/dots/narrow_rows.hpp"
#include "simd/transpose.hpp"

namespace tc::TC_ISA {
namespace {

template <class T>
struct DotProducts {
  using Dot = Aggregate<Add, T, Intake::kWeighted>;
  using L = Lanes<T>;
  using V = typename L::V;
  static constexpr Index kVectors = kLanes / L::count;

  // Multiplies and adds, after flipping the signs of a's imaginary parts if the job says so.
  struct MultiplyAdd {
    V signs{};

    TC_INLINE explicit MultiplyAdd(const Dots& j) {
      if constexpr (kIsComplex<T>) signs = j.conjugates ? make_complex(V{}, -V{}) : V{};
    }

    TC_INLINE V operator()(V sum, V a, V b) const {
      if constexpr (kIsComplex<T>) a = V(Mask<V>(a) ^ Mask<V>(signs));
      return add_product<T>(sum, a, b);
    }
  };

  // The lanes of one line, folded down to one vector.
  static TC_INLINE V fold_line(const MultiplyAdd& step, const char* a, const char* b, Index count) {
    V lanes[kVectors] = {};
    for (; count >= kLanes; count -= kLanes, a += kLanes * L::size, b += kLanes * L::size) {
      TC_UNROLL for (Index v = 0; v < kVectors; ++v) {
        lanes[v] = step(lanes[v], L::read(a + v * kVectorBytes), L::read(b + v * kVectorBytes));
      }
    }
    const Index whole = count / L::count, rest = count % L::count;
    const V last_a = rest ? L::read(a + whole * kVectorBytes, rest) : V{};
    const V last_b = rest ? L::read(b + whole * kVectorBytes, rest) : V{};
    TC_UNROLL for (Index v = 0; v < kVectors; ++v) {
      if (v == whole) {
        lanes[v] = step(lanes[v], last_a, last_b);
        break;
      }
      lanes[v] = step(lanes[v], L::read(a + v * kVectorBytes), L::read(b + v * kVectorBytes));
    }
    TC_UNROLL for (Index half = kVectors / 2; half > 0; half /= 2) {
      TC_UNROLL for (Index v = 0; v < half; ++v) lanes[v] += lanes[v + half];
    }
    return lanes[0];
  }

  static void along(const Dots& job) {
    const Dots j = job;
    const MultiplyAdd step(j);
    Index line = 0;
    if constexpr (std::is_floating_point_v<T> && kIsTuned) {
      const bool is_dense = j.a_line == j.count * L::size && (j.b_line == j.a_line || j.b_line == 0);
      if (is_dense && j.count > 1 && j.count <= kMostNarrowValues) line = multiply_narrow_rows<T>(j);
    }
    for (; line < j.lines; line += L::count) {
      const Index lines = lesser(L::count, j.lines - line);
      const char *a = j.a + line * j.a_line, *b = j.b + line * j.b_line;
      V totals[L::count];
      if (j.count <= L::count && lines == L::count) {
        TC_UNROLL for (V& total : totals) {
          total = step(V{}, L::read(a, j.count), L::read(b, j.count));
          a += j.a_line;
          b += j.b_line;
        }
        L::write(j.sums + line * L::size, Dot::close(Dot::fold_each(totals)));
        continue;
      }
      V stored[L::count];
#pragma GCC unroll 1
      for (Index i = 0; i < L::count; ++i) {
        stored[i] = i < lines ? fold_line(step, a + i * j.a_line, b + i * j.b_line, j.count) : V{};
      }
      L::write(j.sums + line * L::size, Dot::close(Dot::fold_each(stored)), lines);
    }
  }

  static void across(const Dots& job) {
    const Dots j = job;
    const MultiplyAdd step(j);
    const V zero = j.is_chain ? -V{} : V{};
    for (Index line = 0; line < j.lines; ++line) {
      const char *a = j.a + line * j.a_line, *b = j.b + line * j.b_line;
      char* sums = j.sums + line * j.count * L::size;
      const auto add = [&](Index offset, auto read) TC_LAMBDA {
        V sum = j.resume ? read(sums + offset) : V{};
        for (Index turn = 0; turn < j.turns; ++turn) {
          sum = step(sum, read(a + turn * j.a_turn + offset), read(b + turn * j.b_turn + offset));
        }
        return sum + zero;
      };
      const Index rest = j.count % L::count, end = (j.count - rest) * L::size;
      for (Index offset = 0; offset < end; offset += kVectorBytes) {
        L::write(sums + offset, add(offset, [](const char* p) TC_LAMBDA { return L::read(p); }));
      }
      if (rest) L::write(sums + end, add(end, [&](const char* p) TC_LAMBDA { return L::read(p, rest); }), rest);
    }
  }

  // A chain is serial, so each lane takes one line.
  static TC_INLINE V chain_group(const Dots& j, const char* a, const char* b) {
    constexpr Index kPart = 16 / L::size, kLine = 64 / L::size;
    V sums{};
    const auto add_part = [&](Index k) TC_LAMBDA {
      V left[kPart], right[kPart];
      load_columns(a + k * L::size, j.a_line, left);
      load_columns(b + k * L::size, j.b_line, right);
      TC_UNROLL for (Index s = 0; s < kPart; ++s) sums = fma(left[s], right[s], sums);
    };
    Index k = 0;
    for (; j.from_memory && k + kLine <= j.count; k += kLine) {
      // These are more streams than the hardware follows, so the next group is fetched.
      TC_UNROLL for (Index i = L::count; i < 2 * L::count; ++i) {
        __builtin_prefetch(a + i * j.a_line + k * L::size, 0, 2);
        __builtin_prefetch(b + i * j.b_line + k * L::size, 0, 2);
      }
#pragma GCC unroll 1
      for (Index part = 0; part < kLine; part += kPart) add_part(k + part);
    }
    for (; k + kPart <= j.count; k += kPart) add_part(k);
    for (; k < j.count; ++k) {
      V left, right;
      for (Index i = 0; i < L::count; ++i) {
        left[i] = load<T>(a + i * j.a_line + k * L::size);
        right[i] = load<T>(b + i * j.b_line + k * L::size);
      }
      sums = fma(left, right, sums);
    }
    return sums;
  }

  // Too few lines to fill a vector. Side by side, single chains still hide each other's latency.
  static TC_INLINE void few_chains(const Dots& j) {
    constexpr Index kChains = 4;
    for (Index line = 0; line < j.lines; line += kChains) {
      const auto own = [&](Index i) TC_LAMBDA { return lesser(line + i, j.lines - 1); };
      T sums[kChains] = {};
      for (Index offset = 0; offset < j.count * L::size; offset += L::size) {
        TC_UNROLL for (Index i = 0; i < kChains; ++i) {
          const T a = load<T>(j.a + own(i) * j.a_line + offset), b = load<T>(j.b + own(i) * j.b_line + offset);
          if constexpr (L::size == 4) {
            sums[i] = __builtin_fmaf(a, b, sums[i]);
          } else {
            sums[i] = __builtin_fma(a, b, sums[i]);
          }
        }
      }
      TC_UNROLL for (Index i = 0; i < kChains; ++i) store(j.sums + own(i) * L::size, sums[i]);
    }
  }

  static void chains(const Dots& job) {
    const Dots j = job;
    if (j.lines < L::count) return few_chains(j);
    for (Index next = 0; next < j.lines; next += L::count) {
      const Index line = lesser(next, j.lines - L::count);  // The last group overlaps its neighbour.
      L::write(j.sums + line * L::size, chain_group(j, j.a + line * j.a_line, j.b + line * j.b_line));
    }
  }

  static void narrow_rows(const Along& j) { along({j.out, j.x, j.x_row, j.weights, 0, j.rows, j.count}); }

  static DotKernel kernel() {
    DotKernel result = {along, across, nullptr, nullptr};
    if constexpr (std::is_floating_point_v<T>) result.chains = chains;
    if constexpr (std::is_floating_point_v<T> && kIsTuned) result.narrow_rows = narrow_rows;
    return result;
  }
};

}  // namespace

void install_dots(KernelTable& table) {
  table.dots[kInt32] = DotProducts<u32>::kernel();
  table.dots[kInt64] = DotProducts<u64>::kernel();
  table.dots[kFloat32] = DotProducts<float>::kernel();
  table.dots[kFloat64] = DotProducts<double>::kernel();
  table.dots[kComplex64] = DotProducts<Complex<float>>::kernel();
  table.dots[kComplex128] = DotProducts<Complex<double>>::kernel();
}

}  // namespace tc::TC_ISA
