// One step of divide and conquer: the values and vectors of a piece of the matrix, from those of its halves.
#pragma once

#include "factor/executor.hpp"

namespace tc::factor {

// The state of the whole matrix. A piece touches only its own stretch of each array and its own diagonal blocks, where
// its values lie in no particular order.
struct Conquest {
  bool is_bidiagonal;
  double* values;       // At first, the diagonal.
  const double* links;  // The elements beside the diagonal.
  // The first and the last row of each piece's `vectors`, which are all that the values depend on.
  Matrix<double> edges;
  Matrix<double> vectors, left_vectors, spare;  // Empty unless they are needed.
};

// Some rows. A piece of a bidiagonal matrix has one more column than rows, unless nothing is linked to its end, and
// that column's vector spans its null space.
struct Piece {
  Index first, size;
  bool has_extra_column;
};

// A bidiagonal piece keeps its middle row out of both halves.
inline Piece upper_half(const Conquest& c, Piece piece) { return {piece.first, piece.size / 2, c.is_bidiagonal}; }

inline Piece lower_half(const Conquest& c, Piece piece) {
  const Index skipped = piece.size / 2 + c.is_bidiagonal;
  return {piece.first + skipped, piece.size - skipped, piece.has_extra_column};
}

inline bool is_trivial(const Conquest& c, Piece piece) { return piece.size == (c.is_bidiagonal ? 0 : 1); }

void merge(const Executor& executor, const Conquest& conquest, Piece piece);

}  // namespace tc::factor
