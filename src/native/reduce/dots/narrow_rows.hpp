// Dot products of dense rows of a few real values. Each term has a lane of the order to itself, so it is just a rounded
// product. So whole vectors are multiplied as they lie, and only then sorted into columns.
#pragma once

#include "kernel_table.hpp"
#include "simd/transpose.hpp"

namespace tc::TC_ISA {

// Takes the lanes of vector number `Vector` that belong to `Column`, if rows have `Width` values.
template <int Width, int Column, int Vector>
struct BlendColumn {
  static constexpr int source(int i, int count) { return (Vector * count + i) % Width == Column ? count + i : i; }
};

template <int Width, int Column>
struct SortColumn {
  static constexpr int source(int i, int count) { return (i * Width + Column) % count; }
};

// With an odd width, no two values of a column are in the same lane of their vectors.
template <int Width, int Column, int Vector = 1, class V>
TC_INLINE V odd_column(const V* rows, V found) {
  if constexpr (Vector == Width) {
    return shuffle<SortColumn<Width, Column>>(found, found);
  } else {
    return odd_column<Width, Column, Vector + 1>(rows,
                                                 shuffle<BlendColumn<Width, Column, Vector>>(found, rows[Vector]));
  }
}

// The subtree of lanes Lane, Lane + Stride, ... for an odd width.
template <int Width, int Lane = 0, int Stride = 1, class V>
TC_INLINE V fold_odd(const V* rows) {
  if constexpr (Lane + Stride >= Width) {
    return odd_column<Width, Lane>(rows, rows[0]);
  } else {
    return fold_odd<Width, Lane, 2 * Stride>(rows) + fold_odd<Width, Lane + Stride, 2 * Stride>(rows);
  }
}

// The sum of each row that `Width` vectors hold. The last step of a fold adds the odd lanes' sum to the even ones'.
template <int Width, class V>
TC_INLINE V fold_rows(const V* rows) {
  if constexpr (Width % 2) {
    return fold_odd<Width>(rows);
  } else if constexpr (Width == 2 * kCount<V>) {
    // The first step of the fold adds a row's two vectors, which takes no shuffle.
    V halves[Width / 2];
    TC_UNROLL for (int v = 0; v < Width / 2; ++v) halves[v] = rows[2 * v] + rows[2 * v + 1];
    return fold_rows<Width / 2>(halves);
  } else {
    V even[Width / 2], odd[Width / 2];
    TC_UNROLL for (int v = 0; v < Width / 2; ++v) {
      even[v] = shuffle<EverySecondLane<0>>(rows[2 * v], rows[2 * v + 1]);
      odd[v] = shuffle<EverySecondLane<1>>(rows[2 * v], rows[2 * v + 1]);
    }
    return fold_rows<Width / 2>(even) + fold_rows<Width / 2>(odd);
  }
}

// Does whole vectors of lines, and says how many lines that was. The lines of `b` are dense too, or all the same.
template <class T, int Width = kMostNarrowValues>
Index multiply_narrow_rows(const Dots& job) {
  if constexpr (Width > 2) {
    if (job.count < Width) return multiply_narrow_rows<T, Width - 1>(job);
  }
  using L = Lanes<T>;
  using V = typename L::V;
  const Dots j = job;
  char repeated[Width * kVectorBytes];
  const char* b = j.b_line ? j.b : repeated;
  for (Index i = 0; i < L::count && !j.b_line; ++i)
    __builtin_memcpy(repeated + i * Width * L::size, j.b, Width * L::size);
  Index line = 0;
  for (; line + L::count <= j.lines; line += L::count) {
    V products[Width];
    TC_UNROLL for (int v = 0; v < Width; ++v) {
      products[v] = L::read(j.a + line * j.a_line + v * kVectorBytes) * L::read(b + line * j.b_line + v * kVectorBytes);
    }
    L::write(j.sums + line * L::size, fold_rows<Width>(products) + V{});
  }
  return line;
}

}  // namespace tc::TC_ISA
