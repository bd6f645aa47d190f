// Compiled once per instruction set.
#include "kernel_table.hpp"
#include "map/extremes.hpp"
#include "move/table.hpp"
#include "simd/masks.hpp"

namespace tc::TC_ISA {
namespace {

// ---- Masks and indices

constexpr Index kWord = 64;  // The items whose mask is read at once.

// Moves an item of exactly `Size` bytes; or if it `IsLonger`, of up to twice as many. A size of 0 stands for any.
template <Index Size, bool IsLonger = false>
struct Mover {
  static constexpr Index kSize = IsLonger ? 0 : Size;

  static TC_INLINE void move(char* to, const char* from, Index bytes) {
    __builtin_memcpy(to, from, static_cast<std::size_t>(Size ? Size : bytes));
    if (IsLonger) __builtin_memcpy(to + bytes - Size, from + bytes - Size, Size);
  }
};

template <class Work>
TC_INLINE void with_mover(Index bytes, Work work) {
  if (bytes == 8) return work(Mover<8>{});
  if (bytes == 4) return work(Mover<4>{});
  if (bytes == 1) return work(Mover<1>{});
  if (bytes == 2) return work(Mover<2>{});
  if (bytes == 3) return work(Mover<3>{});
  if (bytes < 8) return work(Mover<4, true>{});
  if (bytes <= 16) return work(Mover<8, true>{});
  if (bytes <= 32) return work(Mover<16, true>{});
  if (bytes <= 64) return work(Mover<32, true>{});
  work(Mover<0>{});
}

TC_INLINE u64 word_of(const char* mask, Index left) {
  if (left >= kWord) return true_bytes(mask);
  u64 bits = 0;
  for (Index i = 0; i < left; ++i) bits |= u64{mask[i] != 0} << i;
  return bits;
}

Index count_true(const char* mask, Index count) {
  Index total = 0;
  for (Index i = 0; i < count; i += kWord) total += __builtin_popcountll(word_of(mask + i, count - i));
  return total;
}

#ifdef TC_LANE_MASKS
// For a word of items that touch. It may use a whole word of `chosen`.
template <Index Size, bool Expands>
TC_INLINE void move_lanes(char* all, u64 bits, char* chosen, Index chosen_step) {
  constexpr Index kLanes = kVectorBytes / Size;
  using Word = std::conditional_t<Size == 4, u32, u64>;
  TC_UNROLL for (Index i = 0; i < kWord; i += kLanes, all += kVectorBytes) {
    const auto some = static_cast<u32>(bits >> i & ((1 << kLanes) - 1));
    if (!Expands) {
      store(chosen, compress<Size>(load<Vec<u64>>(all), some));
    } else if (chosen_step) {
      store_where<Size>(all, expand<Size>(load<Vec<u64>>(chosen), some), some);
    } else {
      store_where<Size>(all, Vec<u64>(splat<Vec<Word>>(load<Word>(chosen))), some);
    }
    chosen += __builtin_popcount(some) * chosen_step;
  }
}
#endif

template <class M, bool Expands>
void move_masked(const Masked job) {
  const Index step = job.all.step, bytes = job.all.bytes;
  char* chosen = job.chosen;
  Index left = job.chosen_count;
  const auto move = [&](char* item) TC_LAMBDA {
    M::move(Expands ? item : chosen, Expands ? chosen : item, bytes);
    chosen += job.chosen_step;
  };
  for (Index first = 0; first < job.count; first += kWord) {
    u64 bits = word_of(job.mask + first, job.count - first);
    const Index found = __builtin_popcountll(bits);
    char* const all = job.all.data + first * step;
    if ((left -= found) < 0) return;
#ifdef TC_LANE_MASKS
    if constexpr (M::kSize == 4 || M::kSize == 8) {
      if (step == bytes && found > 2 && first + kWord <= job.count && left + found >= kWord) {
        move_lanes<M::kSize, Expands>(all, bits, chosen, job.chosen_step);
        chosen += found * job.chosen_step;
        continue;
      }
    }
#endif
    if (found == kWord && step == bytes && job.chosen_step) {
      Mover<M::kSize * kWord>::move(Expands ? all : chosen, Expands ? chosen : all, kWord * bytes);
      chosen += kWord * bytes;
    } else if (found == kWord) {
#pragma GCC unroll 4
      for (Index i = 0; i < kWord; ++i) move(all + i * step);
    } else {
      for (; bits; bits &= bits - 1) move(all + __builtin_ctzll(bits) * step);
    }
  }
}

template <bool Expands>
void move_by_mask(const Masked& job) {
  with_mover(job.all.bytes, [&](auto mover) { move_masked<decltype(mover), Expands>(job); });
}

bool add_offsets(Index* __restrict offsets, bool continues, const char* __restrict indices, Index count, Index length,
                 Index step) {
  u64 faults = 0;
  for (Index i = 0; i < count; ++i) {
    const i64 given = load<i64>(indices + 8 * i);
    const u64 index = static_cast<u64>(given) + static_cast<u64>(given >> 63 & length);
    faults |= index | (static_cast<u64>(length - 1) - index);
    offsets[i] = static_cast<Index>((continues ? static_cast<u64>(offsets[i]) : 0) + index * static_cast<u64>(step));
  }
  return faults >> 63 == 0;
}

void gather(char* out, const Items& source, const Index* offsets, Index count) {
  const char* const data = source.data;
  const Index bytes = source.bytes;
  with_mover(bytes, [=](auto mover) {
    const Index size = mover.kSize ? mover.kSize : bytes;
#pragma GCC unroll 4
    for (Index i = 0; i < count; ++i) mover.move(out + i * size, data + offsets[i], bytes);
  });
}

void copy_past_cache(char* out, const char* x, Index bytes) {
  constexpr Index kAhead = 4096;
  Index done = lesser(bytes, -reinterpret_cast<Index>(out) & (kVectorBytes - 1));
  Mover<0>::move(out, x, done);
  for (; done + kVectorBytes <= bytes; done += kVectorBytes) {
    __builtin_prefetch(x + done + kAhead);
    stream(out + done, load<Vec<u64>>(x + done));
  }
  Mover<0>::move(out + done, x + done, bytes - done);
  finish_streams();
}

// ---- Scans

// The extremes of floating-point numbers work on their bits.
template <class T, ScanOp Op, bool IsFloat>
TC_INLINE T next(T so_far, T x) {
  if constexpr (Op == kRunningSum)
    return so_far + x;
  else if constexpr (Op == kRunningProduct)
    return so_far * x;
  else if constexpr (IsFloat)
    return extreme_of(so_far, x, Op == kRunningMax, false);
  else
    return (so_far > x) == (Op == kRunningMax) ? so_far : x;
}

template <class T, ScanOp Op, bool IsFloat = false>
struct Scanner {
  static constexpr Index kSize = sizeof(T), kMostTogether = 4;

  // Each step waits for the last, so a few lines take turns.
  template <Index Lines>
  static void along(const Scan s) {
    for (Index first = 0; first < s.lines; first += Lines) {
      const char* x = s.x + first * s.x_line;
      char* out = s.out + first * s.out_line;
      T so_far[Lines];
      TC_UNROLL for (Index i = 0; i < Lines; ++i) store(out + i * s.out_line, so_far[i] = load<T>(x + i * s.x_line));
      for (Index j = 1; j < s.length; ++j) {
        x += s.x_step, out += s.out_step;
        TC_UNROLL for (Index i = 0; i < Lines; ++i) {
          store(out + i * s.out_line, so_far[i] = next<T, Op, IsFloat>(so_far[i], load<T>(x + i * s.x_line)));
        }
      }
    }
  }

  // The lines touch, so each lane of a vector takes one.
  static void across(const Scan s) {
    for (Index i = 0; i < s.lines; ++i) store(s.out + i * kSize, load<T>(s.x + i * kSize));
    for (Index j = 1; j < s.length; ++j) {
      const char *const x = s.x + j * s.x_step, *const last = s.out + (j - 1) * s.out_step;
      char* const out = s.out + j * s.out_step;
#ifndef __clang__
#pragma GCC ivdep
#endif
      for (Index i = 0; i < s.lines; ++i) {
        store(out + i * kSize, next<T, Op, IsFloat>(load<T>(last + i * kSize), load<T>(x + i * kSize)));
      }
    }
  }

  static void run(const Scan& given) {
    Scan s = given;
    if (s.x_line == kSize && s.out_line == kSize && s.lines > 2 * kMostTogether) return across(s);
    s.lines -= given.lines % kMostTogether;
    along<kMostTogether>(s);
    s.x += s.lines * s.x_line, s.out += s.lines * s.out_line;
    s.lines = given.lines % kMostTogether;
    s.lines == 3 ? along<3>(s) : s.lines == 2 ? along<2>(s) : along<1>(s);
  }
};

// `T` does the arithmetic, and `Ranked` is compared.
template <class T, class Ranked>
void install_scans(MoveKernels& kernels, DType dtype) {
  constexpr bool is_float = std::is_floating_point_v<T>;
  kernels.scan[kRunningSum][dtype] = Scanner<T, kRunningSum>::run;
  kernels.scan[kRunningProduct][dtype] = Scanner<T, kRunningProduct>::run;
  kernels.scan[kRunningMax][dtype] = Scanner<Ranked, kRunningMax, is_float>::run;
  kernels.scan[kRunningMin][dtype] = Scanner<Ranked, kRunningMin, is_float>::run;
}

}  // namespace

void install_move(KernelTable& table) {
  static MoveKernels kernels = {
      count_true, move_by_mask<false>, move_by_mask<true>, add_offsets, gather, copy_past_cache, {}};
  install_scans<float, i32>(kernels, kFloat32);
  install_scans<double, i64>(kernels, kFloat64);
  install_scans<u32, i32>(kernels, kInt32);
  install_scans<u64, i64>(kernels, kInt64);
  kernels.scan[kRunningSum][kUInt64] = kernels.scan[kRunningSum][kInt64];
  kernels.scan[kRunningProduct][kUInt64] = kernels.scan[kRunningProduct][kInt64];
  table.move = &kernels;
}

}  // namespace tc::TC_ISA
