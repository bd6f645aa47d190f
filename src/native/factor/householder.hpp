// Householder reflectors, H = I - tau v vᴴ with v[0] = 1, and the QR factorisation. The conventions are LAPACK's, which
// NumPy shows in qr(mode="raw").
#pragma once

#include "factor/product.hpp"

namespace tc::factor {

template <class T>
struct Reflection {
  double beta;  // Hᴴ x is beta and then zeros. Its sign is not that of the real part of x[0].
  T tau;
  T factor;  // What the tail of x was multiplied by, if the matrix is normalised.
};

// Whether the matrix was scaled to a largest element of about 1, so that a tail that is tiny can be taken for zero.
enum Range { kAnyRange, kNormalised };

// Overwrites x[1:] with v[1:].
template <class T>
Reflection<T> make_reflector(const Executor& executor, T* x, Index length, Range range);

// Q = H[0] H[1] ..., where the v of H[j] lies below the diagonal in column j of `tails`.
template <class T>
struct Reflectors {
  Matrix<T> tails;
  const T* taus;
};

enum Sense { kDirect, kAdjoint };

// If `c` starts as the identity, a reflector leaves the columns before its own alone.
enum Start { kAnyMatrix, kIdentity };

// c = Q c, or c = Qᴴ c. Either the rows or the columns of `c` are contiguous.
template <class T>
void apply_reflectors(const Executor& executor, Reflectors<T> q, Sense sense, Matrix<T> c, Start start = kAnyMatrix);

// Overwrites `a`, whose columns are contiguous, with R and the tails.
template <class T>
void factorise_qr(const Executor& executor, Matrix<T> a, T* taus);

}  // namespace tc::factor
