// QR for small matrices, with the conventions of householder.hpp.
#pragma once

#include "factor/kernels/small_matrix.hpp"

namespace tc::TC_ISA::factoring {

// What the part of column j from row `first` on is measured in, so that its squares are safe.
template <class N>
TC_INLINE V column_unit(Small<N> a, Index first, Index j) {
  V largest = {};
  for (Index i = first; i < a.rows; ++i) largest = larger(largest, largest_part(a(i, j)));
  return unit_of(largest);
}

// Applies I - tau v vᴴ, with the v of column k of `reflectors`, to the columns of `c` from `first` on.
template <class N>
__attribute__((noinline)) void reflect_columns(Small<N> reflectors, Index k, N tau, Small<N> c, Index first) {
  for (Index j = first; j < c.cols; ++j) {
    N sum = c(k, j);
    for (Index i = k + 1; i < c.rows; ++i) sum = sum + conjugate(reflectors(i, k)) * c(i, j);
    const N change = tau * sum;
    c(k, j) = c(k, j) - change;
    for (Index i = k + 1; i < c.rows; ++i) c(i, j) = c(i, j) - reflectors(i, k) * change;
  }
}

template <class N>
__attribute__((noinline)) void triangularise(Small<N> a, Small<N> taus) {
  for (Index k = 0; k < taus.rows; ++k) {
    const V unit = column_unit(a, k, k), shrink = 1 / unit;
    const N head = a(k, k) * shrink;
    V tail = {};
    for (Index i = k + 1; i < a.rows; ++i) tail += squared_size(a(i, k) * shrink);
    const M stays = (tail == 0) & (imaginary(head) == 0);
    const V beta = -with_sign_of(sqrt(squared_size(head) + tail), real(head));
    const N lead = head - from_real<N>(beta), factor = conjugate(lead) / squared_size(lead);
    for (Index i = k + 1; i < a.rows; ++i) a(i, k) = select(stays, N{}, a(i, k) * shrink * factor);
    a(k, k) = select(stays, a(k, k), from_real<N>(beta * unit));
    taus(k, 0) = select(stays, N{}, -lead / beta);
    reflect_columns(a, k, conjugate(taus(k, 0)), a, k + 1);
  }
}

template <class N>
TC_INLINE void multiply_reflectors(Small<N> reflectors, Small<N> taus, Small<N> q) {
  q.set_identity();
  for (Index k = taus.rows - 1; k >= 0; --k) reflect_columns(reflectors, k, taus(k, 0), q, k);
}

template <class N>
bool small_reflectors(const LaneCall& call) {
  Workspace work(call);
  const Small<N> a = read_matrix<N>(work, call.operands[0]), taus = work.take<N>(call.operands[2].rows, 1);
  triangularise(a, taus);
  write_matrix(call.operands[1], a);
  write_matrix(call.operands[2], taus);
  return true;
}

template <class N>
bool small_orthogonal_factor(const LaneCall& call) {
  Workspace work(call);
  const Small<N> a = read_matrix<N>(work, call.operands[0]), taus = read_matrix<N>(work, call.operands[1]);
  const Small<N> q = work.take<N>(call.operands[2].rows, call.operands[2].cols);
  multiply_reflectors(a, taus, q);
  write_matrix(call.operands[2], q);
  return true;
}

}  // namespace tc::TC_ISA::factoring
