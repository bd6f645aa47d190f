// Cholesky and LU for small matrices. With no fused step, a matrix of small integers with proportional rows or columns
// nearly always gets a pivot of exactly zero, as its owner expects.
#pragma once

#include "factor/kernels/small_matrix.hpp"

namespace tc::TC_ISA::factoring {

template <class N>
bool small_cholesky(const LaneCall& call) {
  Workspace work(call);
  const Small<N> a = read_matrix<N>(work, call.operands[0]);
  M failed = {};
  for (Index j = 0; j < a.rows; ++j) {
    V pivot = real(a(j, j));
    for (Index k = 0; k < j; ++k) pivot -= squared_size(a(j, k));
    failed |= pivot <= 0;
    const V root = sqrt(pivot);
    a(j, j) = from_real<N>(root);
    for (Index i = j + 1; i < a.rows; ++i) {
      N sum = a(i, j);
      for (Index k = 0; k < j; ++k) sum = sum - a(i, k) * conjugate(a(j, k));
      a(i, j) = sum / root;
      a(j, i) = N{};
    }
  }
  a.spoil(failed);
  write_matrix(call.operands[1], a);
  return !in_any_lane(failed);
}

struct Elimination {
  M singular, odd;  // Whether a pivot was zero, and whether rows were exchanged an odd number of times.
};

// Makes `a` upper triangular, and does the same to the rows of `b`.
template <class N>
__attribute__((noinline)) Elimination eliminate(Small<N> a, Small<N> b) {
  const Index n = a.rows;
  Elimination result = {};
  for (Index k = 0; k < n; ++k) {
    V best = sum_of_parts(a(k, k));
    M best_row = splat<M>(k);
    for (Index i = k + 1; i < n; ++i) {
      const V size = sum_of_parts(a(i, k));
      const M wins = (size > best) | (size != size);
      best = wins ? size : best;
      best_row = wins ? splat<M>(i) : best_row;
    }
    const M moves = best_row != k;
    for (Index i = in_any_lane(moves) ? k + 1 : n; i < n; ++i) {
      const M is_pivot = best_row == i;
      if (!in_any_lane(is_pivot)) continue;
      for (Index j = k; j < n; ++j) exchange_where(is_pivot, a(k, j), a(i, j));
      for (Index j = 0; j < b.cols; ++j) exchange_where(is_pivot, b(k, j), b(i, j));
    }
    result.odd ^= moves;
    result.singular |= best == 0;
    const auto pivot = as_divisor(select(best == 0, constant<N>(1), a(k, k)));
    for (Index i = k + 1; i < n; ++i) {
      const N factor = a(i, k) / pivot;
      for (Index j = k + 1; j < n; ++j) a(i, j) = a(i, j) - factor * a(k, j);
      for (Index j = 0; j < b.cols; ++j) b(i, j) = b(i, j) - factor * b(k, j);
    }
  }
  return result;
}

template <class N>
__attribute__((noinline)) bool solve_and_write(Small<N> a, Small<N> b, const LaneOperand& out) {
  const M singular = eliminate(a, b).singular;
  for (Index k = a.rows - 1; k >= 0; --k) {
    const auto pivot = as_divisor(a(k, k));
    for (Index j = 0; j < b.cols; ++j) b(k, j) = b(k, j) / pivot;
    for (Index i = 0; i < k; ++i) {
      const N factor = a(i, k);
      for (Index j = 0; j < b.cols; ++j) b(i, j) = b(i, j) - factor * b(k, j);
    }
  }
  b.spoil(singular);
  write_matrix(out, b);
  return !in_any_lane(singular);
}

template <class N>
bool small_solve(const LaneCall& call) {
  Workspace work(call);
  const Small<N> a = read_matrix<N>(work, call.operands[0]), b = read_matrix<N>(work, call.operands[1]);
  return solve_and_write(a, b, call.operands[2]);
}

template <class N>
bool small_inverse(const LaneCall& call) {
  Workspace work(call);
  const Small<N> a = read_matrix<N>(work, call.operands[0]), b = work.take<N>(a.rows, a.rows);
  b.set_identity();
  return solve_and_write(a, b, call.operands[1]);
}

template <class N>
bool small_pivots(const LaneCall& call) {
  Workspace work(call);
  const Small<N> a = read_matrix<N>(work, call.operands[0]), pivots = work.take<N>(a.rows, 1);
  const M odd = eliminate(a, work.take<N>(a.rows, 0)).odd;
  for (Index i = 0; i < a.rows; ++i) pivots(i, 0) = a(i, i);
  pivots(0, 0) = select(odd, -a(0, 0), a(0, 0));
  write_matrix(call.operands[1], pivots);
  return true;
}

}  // namespace tc::TC_ISA::factoring
