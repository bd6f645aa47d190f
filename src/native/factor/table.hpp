// The table through which the drivers of this folder reach one instruction set's kernels. Strides here count elements.
#pragma once

#include "factor/number.hpp"
#include "kernel_table.hpp"

namespace tc::factor {

// ---- Columns

// A sum down a column has this many lanes of doubles on every instruction set, which then fold in halves.
constexpr Index kSumLanes = 8;

// Some contiguous columns.
template <class T>
struct Columns {
  T* data;
  Index stride, length, count;
};

// Solves T x = b in place, for a small lower triangle and for b in contiguous rows.
template <class T>
struct Substitution {
  const T* triangle;
  Index triangle_row, triangle_col;
  bool conjugated, unit_diagonal;
  T* b;
  Index b_row, rows, cols;
};

// Copies contiguous rows of doubles, with a sign for the even ones and a sign for the odd ones.
struct SignedCopy {
  double* dst;
  Index dst_row;
  const double* src;
  Index src_row, rows, cols;
  bool negates_even, negates_odd;
};

// The diagonal blocks of this size hold both triangles of a Hermitian matrix.
constexpr Index kHermitianBlock = 8;

template <class T>
struct ColumnKernels {
  // out = aᴴ x.
  void (*dots)(const Columns<T>& a, const T* x, T* out);
  // y += a x, one column after another.
  void (*combine)(const Columns<T>& a, const T* x, T* y);
  // a -= tau v vᴴ a, where v is 1 followed by `tail`.
  void (*reflect)(const Columns<T>& a, const T* tail, T tau);
  // y = h x, where h is Hermitian and is zero but for `a` and its adjoint. `a` starts on the diagonal, and has whole
  // blocks.
  void (*hermitian_product)(const Columns<T>& a, const T* x, T* y);
  // The first position of the greatest |re| + |im|. NaN is greater than any number.
  Index (*largest)(const T* x, Index length);
  void (*scale)(T* x, Index length, T factor);
  void (*divide)(T* x, Index length, T divisor);
  void (*substitute)(const Substitution<T>&);
};

// ---- The secular equation

// 1 + sum of weight[j] / (p[j] - x) = 0 has one root after each p[j]. The p[j] are the poles, or else their squares.
// A root is kept as its offset from the nearer p, since only then are its distances from all of them accurate.
struct Secular {
  Index count;
  bool squares;
  const double* poles;  // Ascending, and apart.
  const double* weights;
  double* origins;  // For each root, that pole.
  double* offsets;
  double* z;  // The weights' roots, with signs.
};

// The unit vectors of some roots. Element j is z[j] / (p[j] - root). A left singular vector has that times poles[j],
// and -1 first.
struct SecularVectors {
  Index first, count;
  bool left;
  double* out;  // May be null. Element j goes to row places[j], and each root has a column.
  Index out_row;
  const Index* places;
  const double* edges[2];  // May be null. Two rows, whose products with the vectors go to `new_edges`.
  double* new_edges[2];
};

// ---- Small matrices, one to a lane

constexpr int kMostLanes = 8;
constexpr int kMostLaneOperands = 4;

// One operand of each lane's call. A lane without a matrix of its own repeats another's.
struct LaneOperand {
  double* data[kMostLanes];  // Null for a result that is not wanted.
  Index rows, cols;
  Index row, col;  // These strides count doubles.
  bool conjugated;
};

struct LaneCall {
  LaneOperand operands[kMostLaneOperands];  // Inputs, then results.
  char* work;                               // Aligned, and with room for one more than all of the operands.
};

// Says whether every lane succeeded.
using LaneFn = bool (*)(const LaneCall&);

struct FactorTable {
  ColumnKernels<double> real_columns;
  ColumnKernels<Complex> complex_columns;
  void (*signed_copy)(const SignedCopy&);
  void (*find_roots)(const Secular&, Index first, Index count);
  // Gives z the sizes for which the roots that were found are exact, which makes the vectors orthogonal.
  void (*fit_weights)(const Secular&, Index first, Index count);
  void (*form_vectors)(const Secular&, const SecularVectors&);
  Index lanes;
  // By Factorisation, and with its operands; but a determinant's are (a, a column whose product it is).
  const LaneFn *real_lanes, *complex_lanes;
};

}  // namespace tc::factor
