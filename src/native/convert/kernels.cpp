// Copies between layouts, byte swaps and casts. Compiled once per instruction set.
#include "kernel_table.hpp"
#include "simd/transpose.hpp"

namespace tc::TC_ISA {
namespace {

template <class T>
void copy_scalars(const Copy c) {
  for (Index i = 0; i < c.rows; ++i) {
    char* dst = c.dst + i * c.dst_row;
    const char* src = c.src + i * c.src_row;
#pragma GCC unroll 4
    for (Index j = 0; j < c.cols; ++j) store(dst + j * c.dst_col, load<T>(src + j * c.src_col));
  }
}

// Rows of at least one vector. The last vector overlaps its neighbour in place of a tail loop.
void copy_rows(const Copy c, Index bytes) {
  for (Index i = 0; i < c.rows; ++i) {
    char* dst = c.dst + i * c.dst_row;
    const char* src = c.src + i * c.src_row;
    for (Index j = 0; j < bytes - kVectorBytes; j += kVectorBytes) store(dst + j, load<Vec<u64>>(src + j));
    store(dst + bytes - kVectorBytes, load<Vec<u64>>(src + bytes - kVectorBytes));
  }
}

template <class T>
void fill_rows(const Copy c) {
  for (Index i = 0; i < c.rows; ++i) {
    const T value = load<T>(c.src + i * c.src_row);
    for (Index j = 0; j < c.cols; ++j) store(c.dst + i * c.dst_row + j * Index{sizeof(T)}, value);
  }
}

// Prefetches the first `bytes` of each of `count` columns.
TC_INLINE void fetch_columns(const char* column, Index step, Index count, Index bytes) {
  for (; count > 0; --count, column += step) {
    for (Index byte = 0; byte < bytes; byte += 64) __builtin_prefetch(column + byte);
    __builtin_prefetch(column + bytes - 1);
  }
}

// The source is contiguous down its columns and the destination along its rows. Edge blocks overlap.
template <class T>
void transpose(const Copy c) {
  constexpr Index size = sizeof(T), lanes = kVectorBytes / size, height = 16 / size;
  // In a band of a large matrix, each column ends before the hardware's prefetcher has noticed it.
  constexpr Index kShortColumnBytes = 512, kFarBytes = 1 << 20, kAhead = greater(16, lanes);
  const bool fetches = c.rows * size <= kShortColumnBytes && c.cols * magnitude(c.src_col) >= kFarBytes;
  const bool is_tall = c.rows >= 256 && c.rows * c.dst_row >= kFarBytes;  // Too many rows for it to follow.
  for (Index next_col = 0; next_col < c.cols; next_col += lanes) {
    const Index j = lesser(next_col, c.cols - lanes);
    if (fetches) fetch_columns(c.src + (j + kAhead) * c.src_col, c.src_col, lanes, c.rows * size);
    for (Index next_row = 0; next_row < c.rows; next_row += height) {
      const Index i = lesser(next_row, c.rows - height);
      Vec<T> rows[height];
      load_columns(c.src + j * c.src_col + i * size, c.src_col, rows);
      TC_UNROLL for (Index r = 0; r < height; ++r) {
        char* const place = c.dst + (i + r) * c.dst_row + j * size;
        if (is_tall) __builtin_prefetch(place + 128, 1);
        store(place, rows[r]);
      }
    }
  }
}

// The same for rows that are shorter than a vector, in squares of 16 bytes.
template <class T>
void transpose_narrow(const Copy c) {
  constexpr Index size = sizeof(T), side = 16 / size;
  for (Index next_col = 0; next_col < c.cols; next_col += side) {
    const Index j = lesser(next_col, c.cols - side);
    for (Index next_row = 0; next_row < c.rows; next_row += side) {
      const Index i = lesser(next_row, c.rows - side);
      Vec<T, 16> rows[side];
      TC_UNROLL for (Index r = 0; r < side; ++r) rows[r] = load<Vec<T, 16>>(c.src + (j + r) * c.src_col + i * size);
      transpose_parts(rows);
      TC_UNROLL for (Index r = 0; r < side; ++r) store(c.dst + (i + r) * c.dst_row + j * size, rows[r]);
    }
  }
}

// Values of 16 bytes need no shuffles, but four columns at a time still fill whole cache lines.
void transpose_wide(const Copy c) {
  for (Index next = 0; next < c.cols; next += 4) {
    const Index j = lesser(next, c.cols - 4);
    for (Index i = 0; i < c.rows; ++i) {
      TC_UNROLL for (Index k = 0; k < 4; ++k) {
        store(c.dst + i * c.dst_row + (j + k) * 16, load<Vec<u64, 16>>(c.src + (j + k) * c.src_col + i * 16));
      }
    }
  }
}

// Separates the channels of pixels or points. With a constant count the compiler does it with shuffles.
template <class T, Index Channels>
void separate(char* __restrict dst, Index dst_row, const char* __restrict src, Index cols) {
  constexpr Index size = sizeof(T);
#ifndef __clang__
#pragma GCC ivdep
#endif
  for (Index j = 0; j < cols; ++j) {
    TC_UNROLL for (Index i = 0; i < Channels; ++i) {
      store(dst + i * dst_row + j * size, load<T>(src + (j * Channels + i) * size));
    }
  }
}

// For lane i, value i * Stride of some vectors, if it lies in vector `Next`, or for the first two in either.
template <int Stride, int Next>
struct EveryNth {
  static constexpr int source(int i, int count) {
    const int vector = i * Stride / count, lane = i * Stride % count;
    return vector == Next ? count + lane : Next == 1 && vector == 0 ? lane : i;
  }
};

template <int Stride, int Next = 1, class V>
TC_INLINE V take_every_nth(V taken, const char* p) {
  taken = shuffle<EveryNth<Stride, Next>>(taken, load<V>(p + Next * kVectorBytes));
  if constexpr (Next + 1 < Stride) return take_every_nth<Stride, Next + 1>(taken, p);
  return taken;
}

// Every second, third or fourth value. The gaps are read too, but nothing beyond the last value is.
template <class T, int Stride>
void copy_steps(const Copy c) {
  constexpr Index size = sizeof(T), lanes = kVectorBytes / size, kAhead = 2048;
  for (Index i = 0; i < c.rows; ++i) {
    char* dst = c.dst + i * c.dst_row;
    const char* src = c.src + i * c.src_row;
    Index left = c.cols;
    for (; left > lanes; left -= lanes, dst += kVectorBytes, src += Stride * kVectorBytes) {
      TC_UNROLL for (Index byte = 0; byte < Stride * kVectorBytes; byte += 64) __builtin_prefetch(src + kAhead + byte);
      store(dst, take_every_nth<Stride>(load<Vec<T>>(src), src));
    }
    for (Index j = 0; j < left; ++j) store(dst + j * size, load<T>(src + j * Stride * size));
  }
}

Copy with_axes_exchanged(const Copy& c) {
  return {c.dst, c.dst_col, c.dst_row, c.src, c.src_col, c.src_row, c.cols, c.rows};
}

template <class T>
void copy(const Copy& given) {
  constexpr Index size = sizeof(T);
  const bool down = given.cols == 1 || (given.rows > 1 && magnitude(given.dst_row) < magnitude(given.dst_col));
  const Copy c = down ? with_axes_exchanged(given) : given;
  if (c.dst_col == size && c.cols * size >= kVectorBytes) {
    if (c.src_col == size) return copy_rows(c, c.cols * size);
    if (c.src_col == 0) return fill_rows<T>(c);
    if constexpr (size < 16) {
      if (c.src_row == size && c.src_col == c.rows * size) {
        if (c.rows == 2) return separate<T, 2>(c.dst, c.dst_row, c.src, c.cols);
        if (c.rows == 3) return separate<T, 3>(c.dst, c.dst_row, c.src, c.cols);
        if (c.rows == 4) return separate<T, 4>(c.dst, c.dst_row, c.src, c.cols);
      }
      if (c.src_row == size && c.rows * size >= 16) return transpose<T>(c);
      if constexpr (kIsTuned && size >= 4) {
        if (c.src_col == 2 * size) return copy_steps<T, 2>(c);
        if (c.src_col == 3 * size) return copy_steps<T, 3>(c);
        if (c.src_col == 4 * size) return copy_steps<T, 4>(c);
      }
    } else if (c.src_row == size && c.cols >= 4) {
      return transpose_wide(c);
    }
  }
  if constexpr (kVectorBytes > 16 && size < 16) {
    const bool is_transposition = c.dst_col == size && c.src_row == size;
    if (is_transposition && lesser(c.rows, c.cols) * size >= 16) return transpose_narrow<T>(c);
  }
  copy_scalars<T>(c.cols < 8 && c.rows > c.cols ? with_axes_exchanged(c) : c);
}

template <class T>
void swap_bytes(char* data, Index count) {
  for (Index i = 0; i < count; ++i) {
    char* p = data + i * Index{sizeof(T)};
    if constexpr (sizeof(T) == 2) store(p, __builtin_bswap16(load<T>(p)));
    if constexpr (sizeof(T) == 4) store(p, __builtin_bswap32(load<T>(p)));
    if constexpr (sizeof(T) == 8) store(p, __builtin_bswap64(load<T>(p)));
  }
}

template <class From, class To>
void cast(char* __restrict dst, const char* __restrict src, Index count) {
  for (Index i = 0; i < count; ++i) {
    if constexpr (std::is_same_v<From, Bool>) {
      store(dst + i * Index{sizeof(To)}, static_cast<To>(static_cast<i32>(src[i] != 0)));
    } else if constexpr (std::is_same_v<To, Bool>) {
      dst[i] = load<From>(src + i * Index{sizeof(From)}) != 0;
    } else {
      store(dst + i * Index{sizeof(To)}, static_cast<To>(load<From>(src + i * Index{sizeof(From)})));
    }
  }
}

// Between float32 and a 16-bit float.
template <class From, class To>
void cast_lanes(char* dst, const char* src, Index count) {
  using In = Lanes<From>;
  using Out = Lanes<To>;
  Index i = 0;
#pragma GCC unroll 2
  for (; i + In::count <= count; i += In::count) Out::write(dst + i * Out::size, In::read(src + i * In::size));
  if (i < count) Out::write(dst + i * Out::size, In::read(src + i * In::size, count - i), count - i);
}

// Rounding to nearest twice can miss the nearest 16-bit float. Rounding to odd at 13 bits first cannot, and makes the
// step through float32 exact.
template <class Half>
void float64_to_half(char* dst, const char* src, Index count) {
  constexpr Index piece = 256;
  constexpr u64 dropped = (u64{1} << 40) - 1;
  char narrowed[piece * 4];
  for (Index first = 0; first < count; first += piece) {
    const Index n = lesser(piece, count - first);
    for (Index i = 0; i < n; ++i) {
      const u64 bits = load<u64>(src + (first + i) * 8), odd = (bits | ((bits & dropped) + dropped)) & ~dropped;
      store(narrowed + i * 4, static_cast<float>(load<double>(reinterpret_cast<const char*>(&odd))));
    }
    cast_lanes<float, Half>(dst + first * 2, narrowed, n);
  }
}

// float32 would round a wide integer before bfloat16 does. A double holds it exactly once its lowest bits, which can
// only break a tie, are folded into one.
template <class From>
void integer_to_bfloat16(char* dst, const char* src, Index count) {
  constexpr Index piece = 256;
  constexpr From dropped = 0xfff;
  char doubles[piece * 8];
  for (Index first = 0; first < count; first += piece) {
    const Index n = lesser(piece, count - first);
    for (Index i = 0; i < n; ++i) {
      const From whole = load<From>(src + (first + i) * Index{sizeof(From)});
      const bool is_long = __builtin_fabs(static_cast<double>(whole)) >= 0x1p53;
      store(doubles + i * 8, static_cast<double>(is_long ? (whole | ((whole & dropped) + dropped)) & ~dropped : whole));
    }
    float64_to_half<BFloat16>(dst + first * 2, doubles, n);
  }
}

template <class Real>
void real_to_complex(char* __restrict dst, const char* __restrict src, Index count) {
  constexpr Index size = sizeof(Real);
  for (Index i = 0; i < count; ++i) {
    store(dst + 2 * i * size, load<Real>(src + i * size));
    store(dst + (2 * i + 1) * size, Real{0});
  }
}

// A float beyond the integer type's range gives its nearest end, and NaN gives 0.
template <class From, class To>
void saturate(char* __restrict dst, const char* __restrict src, Index count) {
  constexpr To most = static_cast<To>(Wrapping<To>(~Wrapping<To>{0}) >> std::is_signed_v<To>),
               least = static_cast<To>(~most);
  constexpr From beyond = 2 * static_cast<From>(most / 2 + 1);
  for (Index i = 0; i < count; ++i) {
    const From x = load<From>(src + i * Index{sizeof(From)});
    const To inside = static_cast<To>(x > static_cast<From>(least) && x < beyond ? x : 0);
    store<To>(dst + i * Index{sizeof(To)}, x >= beyond ? most : x <= static_cast<From>(least) ? least : inside);
  }
}

template <class Real>
void complex_to_real(char* __restrict dst, const char* __restrict src, Index count) {
  constexpr Index size = sizeof(Real);
  for (Index i = 0; i < count; ++i) store(dst + i * size, load<Real>(src + 2 * i * size));
}

template <class Real>
void complex_to_bool(char* __restrict dst, const char* __restrict src, Index count) {
  constexpr Index size = sizeof(Real);
  for (Index i = 0; i < count; ++i)
    dst[i] = (load<Real>(src + 2 * i * size) != 0) | (load<Real>(src + (2 * i + 1) * size) != 0);
}

template <class From, class To>
void cast_complex(char* dst, const char* src, Index count) {
  cast<From, To>(dst, src, 2 * count);
}

}  // namespace

// A cast that is not here is made in several steps: see converter.cpp.
void install_convert(KernelTable& table) {
  table.copy[0] = copy<u8>;
  table.copy[1] = copy<u16>;
  table.copy[2] = copy<u32>;
  table.copy[3] = copy<u64>;
  table.copy[4] = copy<u128>;
  table.swap[1] = swap_bytes<u16>;
  table.swap[2] = swap_bytes<u32>;
  table.swap[3] = swap_bytes<u64>;

  const auto from_integer = [&](auto from) {
    using From = typename decltype(from)::type;
    CastFn* row = table.cast[from.dtype];
    for_each_integer([&](auto to) { row[to.dtype] = cast<From, Wrapping<typename decltype(to)::type>>; });
    row[kInt128] = cast<From, u128>;
    row[kUInt128] = cast<From, u128>;
    row[kFloat32] = cast<From, float>;
    row[kFloat64] = cast<From, double>;
  };
  from_integer(Typed<Bool, kBool>{});
  for_each_integer(from_integer);

  table.cast[kFloat16][kFloat32] = cast_lanes<Float16, float>;
  table.cast[kBFloat16][kFloat32] = cast_lanes<BFloat16, float>;
  table.cast[kFloat32][kFloat16] = cast_lanes<float, Float16>;
  table.cast[kFloat32][kBFloat16] = cast_lanes<float, BFloat16>;
  table.cast[kFloat64][kFloat16] = float64_to_half<Float16>;
  table.cast[kFloat64][kBFloat16] = float64_to_half<BFloat16>;
  table.cast[kInt32][kBFloat16] = integer_to_bfloat16<i32>;
  table.cast[kUInt32][kBFloat16] = integer_to_bfloat16<u32>;
  table.cast[kInt64][kBFloat16] = integer_to_bfloat16<i64>;
  table.cast[kUInt64][kBFloat16] = integer_to_bfloat16<u64>;
  table.cast[kFloat32][kFloat64] = cast<float, double>;
  table.cast[kFloat64][kFloat32] = cast<double, float>;
  table.cast[kFloat32][kComplex64] = real_to_complex<float>;
  table.cast[kFloat64][kComplex128] = real_to_complex<double>;
  table.cast[kComplex64][kComplex128] = cast_complex<float, double>;
  table.cast[kComplex128][kComplex64] = cast_complex<double, float>;

  // The casts that the `same_kind` rule forbids.
  for_each_integer([&](auto whole) {
    using T = typename decltype(whole)::type;
    table.cast[whole.dtype][kBool] = cast<Wrapping<T>, Bool>;
    table.cast[kFloat32][whole.dtype] = saturate<float, T>;
    table.cast[kFloat64][whole.dtype] = saturate<double, T>;
  });
  table.cast[kFloat32][kBool] = cast<float, Bool>;
  table.cast[kFloat64][kBool] = cast<double, Bool>;
  table.cast[kComplex64][kBool] = complex_to_bool<float>;
  table.cast[kComplex128][kBool] = complex_to_bool<double>;
  table.cast[kComplex64][kFloat32] = complex_to_real<float>;
  table.cast[kComplex128][kFloat64] = complex_to_real<double>;
}

}  // namespace tc::TC_ISA
