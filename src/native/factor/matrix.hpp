// The matrices that the drivers of this folder pass around, and the memory behind their own.
#pragma once

#include "factor/table.hpp"
#include "runtime/scratch.hpp"

namespace tc::factor {

constexpr Index kCacheLine = 64;
// A matrix is walked across its lines too, which needs a TLB entry for each line if the pages are small.
constexpr Index kLeastHugeBytes = 1 << 20;

// A view. Strides count elements, and either may be negative or zero in a matrix that is only read.
template <class T>
struct Matrix {
  T* data;
  Index rows, cols;
  Index row, col;
  bool conjugated = false;  // It stands for the conjugates of what it holds. Only copies and products heed it.

  T& operator()(Index i, Index j) const { return data[i * row + j * col]; }
  T* at(Index i, Index j) const { return data + i * row + j * col; }
  bool is_empty() const { return rows == 0 || cols == 0; }

  Matrix block(Index i, Index j, Index height, Index width) const {
    return {at(i, j), height, width, row, col, conjugated};
  }
  Matrix from(Index i, Index j) const { return block(i, j, rows - i, cols - j); }
  Matrix some_rows(Index first, Index count) const { return block(first, 0, count, cols); }
  Matrix some_cols(Index first, Index count) const { return block(0, first, rows, count); }
  Matrix transpose() const { return {data, cols, rows, col, row, conjugated}; }
  Matrix conjugate() const { return {data, rows, cols, row, col, kParts<T> == 2 && !conjugated}; }
  Matrix adjoint() const { return transpose().conjugate(); }

  // For a matrix whose columns are contiguous.
  Columns<T> columns() const { return {data, col, rows, cols}; }
};

// Calls visit(i, j) for each element, in the order of memory. Either way each column is visited from the top down.
template <class T, class Visit>
void for_each_element(const Matrix<T>& a, const Visit& visit) {
  if (magnitude(a.col) <= magnitude(a.row)) {
    for (Index i = 0; i < a.rows; ++i) {
      for (Index j = 0; j < a.cols; ++j) visit(i, j);
    }
  } else {
    for (Index j = 0; j < a.cols; ++j) {
      for (Index i = 0; i < a.rows; ++i) visit(i, j);
    }
  }
}

template <class T>
void fill(Matrix<T> a, T value) {
  if (a.col != 1 || (a.cols == 1 && a.row == 1)) a = a.transpose();
  if (a.col != 1) return for_each_element(a, [&](Index i, Index j) { a(i, j) = value; });
  for (Index i = 0; i < a.rows; ++i) {
    T* line = a.at(i, 0);
    for (Index j = 0; j < a.cols; ++j) line[j] = value;
  }
}

template <class T>
void set_identity(const Matrix<T>& a) {
  fill(a, T{});
  for (Index i = 0; i < lesser(a.rows, a.cols); ++i) a(i, i) = from_real<T>(1.0);
}

template <class T>
void fill_with_nan(const Matrix<T>& a) {
  if (a.data) fill(a, from_real<T>(1.0) * __builtin_nan(""));
}

template <class T>
class Buffer : Memory {
 public:
  explicit Buffer(Index count) : Memory(count * Index{sizeof(T)}, kLeastHugeBytes) {}
  T* data() const { return reinterpret_cast<T*>(start()); }
  T& operator[](Index i) const { return data()[i]; }
};

// The stride for lines of this length. A long one is an odd number of cache lines, so that it spreads over all sets.
template <class T>
Index padded(Index length) {
  constexpr Index kPerLine = kCacheLine / sizeof(T);
  return length <= kPerLine ? length : (ceil_div(length, kPerLine) | 1) * kPerLine;
}

enum Order { kByRows, kByColumns };

// A matrix with memory of its own, in which each row or each column is contiguous.
template <class T, Order Contiguous>
class Owned : Memory, public Matrix<T> {
 public:
  Owned(Index rows, Index cols) : Owned(rows, cols, padded<T>(Contiguous == kByRows ? cols : rows)) {}

 private:
  Owned(Index rows, Index cols, Index stride)
      : Memory((Contiguous == kByRows ? rows : cols) * stride * Index{sizeof(T)}, kLeastHugeBytes),
        Matrix<T>{reinterpret_cast<T*>(start()), rows, cols, Contiguous == kByRows ? stride : 1,
                  Contiguous == kByRows ? 1 : stride} {}
};

}  // namespace tc::factor
