// Eigenvalues and singular values of small matrices, by cyclic Jacobi rotations.
//
// A lane that has converged gets the identity for a rotation while its neighbours go on. That can change nothing but
// the sign of a zero, so every zero is made +0 afterwards.
#pragma once

#include "factor/kernels/small_householder.hpp"

namespace tc::TC_ISA::factoring {

// Convergence is quadratic and takes under ten sweeps. What could be left after these is far below rounding error.
constexpr int kMostSweeps = 30;

// In a matrix whose largest element is about 1, a smaller square is not worth a rotation, and might lose digits.
constexpr double kLeastSquare = 0x1p-900;

// The rotation that makes [[first, coupling], [conjugate(coupling), second]] diagonal, in the lanes that are `active`.
template <class N>
struct Rotation {
  V cosine;
  N sine;
  V shift;  // What `first` loses and `second` gains.

  TC_INLINE Rotation(V first, V second, N coupling, M active) {
    const V half_gap = (second - first) * 0.5, square = squared_size(coupling);
    const V run = unsigned_part(half_gap) + sqrt(half_gap * half_gap + square), length = sqrt(run * run + square);
    cosine = active ? run / length : all(1);
    sine = select(active, coupling / (half_gap < 0 ? -length : length), N{});
    shift = active ? square / (half_gap < 0 ? -run : run) : V{};
  }

  TC_INLINE void apply(N& x, N& y) const {
    const N old = x;
    x = old * cosine - conjugate(sine) * y;
    y = sine * old + y * cosine;
  }

  TC_INLINE void apply_to_columns(Small<N> a, Index p, Index q) const {
    for (Index i = 0; i < a.rows; ++i) apply(a(i, p), a(i, q));
  }
};

// Calls rotate(p, q), which says whether it did anything, for all pairs of columns until none does.
template <class Rotate>
TC_INLINE void sweep_until_still(Index n, Rotate rotate) {
  bool moved = true;
  for (int sweep = 0; moved && sweep < kMostSweeps; ++sweep) {
    moved = false;
    for (Index p = 0; p < n; ++p) {
      for (Index q = p + 1; q < n; ++q) moved |= rotate(p, q);
    }
  }
}

template <class N>
TC_INLINE void clear_signs_of_zeros(Small<N> a) {
  for (N& x : a) x = x + N{};
}

struct Scaling {
  V unit;
  M has_nan, is_not_finite;
};

// Scales `a` to a largest element of about 1. One that is not finite becomes zero.
template <class N>
__attribute__((noinline)) Scaling normalise(Small<N> a) {
  V largest = {};
  for (const N& x : a) largest = larger(largest, largest_part(x));
  const Scaling scaling = {unit_of(largest), largest != largest, ~(largest < __builtin_inf())};
  const V shrink = 1 / scaling.unit;
  for (N& x : a) x = select(scaling.is_not_finite, N{}, x * shrink);
  return scaling;
}

// Sorts `keys` upwards, and the columns of `a` and `b` with them. Equal keys keep their order.
template <class N>
__attribute__((noinline)) void sort_columns(Small<V> keys, Small<N> a, Small<N> b) {
  for (Index next = 1; next < keys.rows; ++next) {
    for (Index j = next; j > 0; --j) {
      const M is_early = keys(j, 0) < keys(j - 1, 0);
      if (!in_any_lane(is_early)) break;
      exchange_where(is_early, keys(j, 0), keys(j - 1, 0));
      for (Index i = 0; i < a.rows; ++i) exchange_where(is_early, a(i, j), a(i, j - 1));
      for (Index i = 0; i < b.rows; ++i) exchange_where(is_early, b(i, j), b(i, j - 1));
    }
  }
}

// The rule of normalise.hpp. The columns of `follower`, which may have fewer, turn with those of `leader`.
template <class N>
__attribute__((noinline)) void orient_columns(Small<N> leader, Small<N> follower) {
  for (Index j = 0; j < leader.cols; ++j) {
    V best = {};
    N chosen = {};
    M chosen_row = {};
    for (Index i = 0; i < leader.rows; ++i) {
      const V square = squared_size(leader(i, j));
      const M wins = square > best;
      best = wins ? square : best;
      chosen = select(wins, leader(i, j), chosen);
      chosen_row = wins ? splat<M>(i) : chosen_row;
    }
    const V size = kParts<N> == 2 ? sqrt(best) : unsigned_part(real(chosen));
    const N turn = conjugate(chosen) / size;
    for (Index i = 0; i < leader.rows; ++i)
      leader(i, j) = select(chosen_row == i, from_real<N>(size), leader(i, j) * turn);
    for (Index i = 0; j < follower.cols && i < follower.rows; ++i) follower(i, j) = follower(i, j) * turn;
  }
  clear_signs_of_zeros(leader);
  clear_signs_of_zeros(follower);
}

template <class N>
__attribute__((noinline)) void finish(const LaneOperand& out, Small<N> a, const Scaling& scaling) {
  a.spoil(scaling.is_not_finite);
  write_matrix(out, a);
}

template <class N>
bool small_eigh(const LaneCall& call) {
  Workspace work(call);
  const Small<N> a = read_matrix<N>(work, call.operands[0]), none = {};
  const Index n = a.rows;
  const bool wants_vectors = call.operands[2].data[0];
  const Small<V> values = work.take<V>(n, 1);
  const Small<N> vectors = work.take<N>(wants_vectors ? n : 0, n);
  for (Index i = 0; i < n; ++i) {
    a(i, i) = from_real<N>(real(a(i, i)));
    for (Index j = 0; j < i; ++j) a(j, i) = conjugate(a(i, j));
  }
  const Scaling scaling = normalise(a);
  for (Index i = 0; i < n; ++i) values(i, 0) = real(a(i, i));
  vectors.set_identity();

  sweep_until_still(n, [&](Index p, Index q) TC_LAMBDA {
    constexpr double kNegligible = kEpsilon * kEpsilon / 4;
    const V square = squared_size(a(p, q)), first = values(p, 0), second = values(q, 0);
    const M active = square > unsigned_part(first * second) * kNegligible + kLeastSquare;
    if (!in_any_lane(active)) return false;
    const Rotation<N> rotation(first, second, a(p, q), active);
    values(p, 0) = first - rotation.shift;
    values(q, 0) = second + rotation.shift;
    a(p, q) = select(active, N{}, a(p, q));
    a(q, p) = conjugate(a(p, q));
    for (Index i = 0; i < n; ++i) {
      if (i == p || i == q) continue;
      rotation.apply(a(i, p), a(i, q));
      a(p, i) = conjugate(a(i, p));
      a(q, i) = conjugate(a(i, q));
    }
    rotation.apply_to_columns(vectors, p, q);
    return true;
  });

  sort_columns(values, vectors, none);
  for (V& value : values) value = (value + 0.0) * scaling.unit;
  finish(call.operands[1], values, scaling);
  if (!wants_vectors) return true;
  orient_columns(vectors, none);
  finish(call.operands[2], vectors, scaling);
  return true;
}

// Rotates the columns of `a` until they are orthogonal, and those of `right` with them.
template <class N>
TC_INLINE void orthogonalise_columns(Small<N> a, Small<N> right) {
  // Anything smaller could be the rounding error of the inner product itself.
  const double negligible = kEpsilon * kEpsilon * static_cast<double>(a.rows);
  sweep_until_still(a.cols, [&](Index p, Index q) TC_LAMBDA {
    V first = {}, second = {};
    N coupling = {};
    for (Index i = 0; i < a.rows; ++i) {
      first += squared_size(a(i, p));
      second += squared_size(a(i, q));
      coupling = coupling + conjugate(a(i, p)) * a(i, q);
    }
    const M active = squared_size(coupling) > first * second * negligible + kLeastSquare;
    if (!in_any_lane(active)) return false;
    const Rotation<N> rotation(first, second, coupling, active);
    rotation.apply_to_columns(a, p, q);
    rotation.apply_to_columns(right, p, q);
    return true;
  });
}

// Takes (a, u, values, v) with a = u values vᴴ, and `a` no wider than tall. The left vectors come from a QR
// factorisation of the orthogonal columns, since scaling those would fail for a value of zero.
template <class N>
bool tall_svd(const LaneCall& call, bool left_leads) {
  Workspace work(call);
  const Small<N> a = read_matrix<N>(work, call.operands[0]);
  const Index n = a.cols;
  const bool wants_vectors = call.operands[1].data[0];
  const Small<V> values = work.take<V>(n, 1);
  const Small<N> right = work.take<N>(wants_vectors ? n : 0, n);
  const Scaling scaling = normalise(a);
  right.set_identity();
  orthogonalise_columns(a, right);

  for (Index j = 0; j < n; ++j) {
    const V unit = column_unit(a, 0, j), shrink = 1 / unit;
    V sum = {};
    for (Index i = 0; i < a.rows; ++i) sum += squared_size(a(i, j) * shrink);
    values(j, 0) = -sqrt(sum) * unit;
  }
  sort_columns(values, a, right);
  for (V& value : values) value = -value * scaling.unit;
  finish(call.operands[2], values, scaling);

  if (wants_vectors) {
    const Small<N> taus = work.take<N>(n, 1), left = work.take<N>(a.rows, call.operands[1].cols);
    clear_signs_of_zeros(a);
    triangularise(a, taus);
    multiply_reflectors(a, taus, left);
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < a.rows; ++i) left(i, j) = select(real(a(j, j)) < 0, -left(i, j), left(i, j));
    }
    orient_columns(left_leads ? left : right, left_leads ? right : left);
    finish(call.operands[1], left, scaling);
    finish(call.operands[3], right, scaling);
  }
  return !in_any_lane(scaling.has_nan);
}

TC_INLINE LaneOperand adjoint(LaneOperand x) {
  const LaneOperand given = x;
  x.rows = given.cols;
  x.cols = given.rows;
  x.row = given.col;
  x.col = given.row;
  x.conjugated = !given.conjugated;
  return x;
}

template <class N>
bool small_svd(const LaneCall& call) {
  const auto& [a, u, values, vh] = call.operands;
  if (a.rows >= a.cols) return tall_svd<N>({{a, u, values, adjoint(vh)}, call.work}, false);
  return tall_svd<N>({{adjoint(a), adjoint(vh), values, u}, call.work}, true);
}

}  // namespace tc::TC_ISA::factoring
