#include "factor/householder.hpp"

#include <optional>

#include "factor/panels.hpp"

namespace tc::factor {
namespace {

// A sum of squares in this range has lost nothing that matters to overflow or underflow.
constexpr double kLeastSafeSquare = 0x1p-800, kGreatestSafeSquare = 0x1p800;

// These sizes are part of the result's definition. They were tuned on an AMD Zen 4.
constexpr Index kLeafWidth = 8;
constexpr Index block_width(Index reflectors) { return reflectors < 640 ? 32 : 64; }
// Reflectors go one at a time over so few columns, or over a matrix that stays in cache.
constexpr Index kFewCols = 8, kFewDoubles = 6 << 10, kCachedDoubles = 64 << 10;

template <class T>
double sum_of_squares(const Executor& executor, T* x, Index length) {
  double* parts = reinterpret_cast<double*>(x);
  double sum;
  executor.columns<double>().dots({parts, 0, length * kParts<T>, 1}, parts, &sum);
  return sum;
}

// Some reflectors as one: Q = I - V T Vᴴ, with T upper triangular.
template <class T>
class BlockReflector {
 public:
  BlockReflector(const Executor& executor, Reflectors<T> q)
      : v_(q.tails.rows, q.tails.cols), t_(q.tails.cols, q.tails.cols) {
    const Index count = v_.cols;
    copy<T>(executor, v_, q.tails);
    for (Index j = 0; j < count; ++j) {
      for (Index i = 0; i <= j; ++i) v_(i, j) = from_real<T>(i == j ? 1.0 : 0.0);
    }
    const Owned<T, kByColumns> gram(count, count);
    multiply<T>(executor, gram, kAssign, v_.adjoint(), v_, kUpper);
    fill<T>(t_, T{});
    for (Index j = 0; j < count; ++j) {
      executor.columns<T>().combine(t_.block(0, 0, j, j).columns(), gram.at(0, j), t_.at(0, j));
      executor.columns<T>().scale(t_.at(0, j), j, -q.taus[j]);
      t_(j, j) = q.taus[j];
    }
  }

  void apply(const Executor& executor, Sense sense, Matrix<T> c) const {
    // The intermediate results lie as `c` does, so that the microkernel takes all three products the same way round.
    const Index count = v_.cols;
    const Index stride = padded<T>(c.col == 1 ? c.cols : count), size = stride * (c.col == 1 ? count : c.cols);
    const Buffer<T> memory(2 * size);
    const Matrix<T> sums = {memory.data(), count, c.cols, c.col == 1 ? stride : 1, c.col == 1 ? 1 : stride};
    Matrix<T> weights = sums;
    weights.data += size;
    multiply<T>(executor, sums, kAssign, v_.adjoint(), c);
    multiply<T>(executor, weights, kAssign, sense == kAdjoint ? t_.adjoint() : Matrix<T>(t_), sums);
    multiply<T>(executor, c, kSubtract, v_, weights);
  }

 private:
  Owned<T, kByColumns> v_, t_;
};

template <class T>
Reflectors<T> some_of(Reflectors<T> q, Index first, Index count) {
  return {q.tails.block(first, first, q.tails.rows - first, count), q.taus + first};
}

template <class T>
void apply_singly(const Executor& executor, Reflectors<T> q, Sense sense, Matrix<T> target, Start start) {
  const Index m = target.rows, count = q.tails.cols;
  const Owned<T, kByColumns> c(m, target.cols + 1);
  copy(executor, c.some_cols(0, target.cols), target);
  for (Index step = 0; step < count; ++step) {
    const Index k = sense == kAdjoint ? step : count - 1 - step, skipped = start == kIdentity ? k : 0;
    Matrix<T> tail = q.tails.block(k + 1, k, m - k - 1, 1);
    if (tail.row != 1) {
      copy(executor, c.block(0, target.cols, tail.rows, 1), tail);
      tail.data = c.at(0, target.cols);
    }
    const T tau = sense == kAdjoint ? conjugate(q.taus[k]) : q.taus[k];
    executor.columns<T>().reflect(c.block(k, skipped, m - k, target.cols - skipped).columns(), tail.data, tau);
    if (m > kFewDoubles) executor.poll();
  }
  copy(executor, target, c.some_cols(0, target.cols));
}

template <class T>
void factorise_singly(const Executor& executor, Matrix<T> a, T* taus) {
  for (Index k = 0; k < lesser(a.rows, a.cols); ++k) {
    const Reflection<T> reflection = make_reflector(executor, a.at(k, k), a.rows - k, kAnyRange);
    a(k, k) = from_real<T>(reflection.beta);
    taus[k] = reflection.tau;
    executor.columns<T>().reflect(a.from(k, k + 1).columns(), a.at(k + 1, k), conjugate(reflection.tau));
    if (a.rows > kCachedDoubles) executor.poll();
  }
}

template <class T>
void factorise_panel(const Executor& executor, Matrix<T> a, T* taus) {
  if (a.cols <= kLeafWidth || a.rows * a.cols * kParts<T> <= kCachedDoubles) return factorise_singly(executor, a, taus);
  const Index left = round_up(a.cols / 2, kLeafWidth);
  factorise_panel(executor, a.some_cols(0, left), taus);
  BlockReflector<T>(executor, {a.some_cols(0, left), taus}).apply(executor, kAdjoint, a.from(0, left));
  factorise_panel(executor, a.from(left, left), taus + left);
}

}  // namespace

template <class T>
Reflection<T> make_reflector(const Executor& executor, T* x, Index length, Range range) {
  double tail = sum_of_squares(executor, x + 1, length - 1), unit = 1;
  const double total = tail + squared_size(x[0]);
  const bool is_safe = total >= kLeastSafeSquare && total <= kGreatestSafeSquare;
  if (!is_safe) {
    double* parts = reinterpret_cast<double*>(x);
    if (range == kNormalised) fill<T>({x + 1, length - 1, 1, 1, 1}, T{});
    unit = unit_of(absolute(parts[executor.columns<double>().largest(parts, length * kParts<T>)]));
    executor.columns<double>().scale(parts, length * kParts<T>, 1 / unit);
    tail = sum_of_squares(executor, x + 1, length - 1);
  }
  const T head = x[0];
  if (tail == 0 && imaginary(head) == 0) return {real(head) * unit, T{}, T{}};
  const double beta = -__builtin_copysign(__builtin_sqrt(squared_size(head) + tail), real(head));
  const T lead = head - from_real<T>(beta), factor = from_real<T>(1.0) / as_divisor(lead);
  executor.columns<T>().scale(x + 1, length - 1, factor);
  return {beta * unit, -lead / beta, is_safe ? factor : T{}};
}

template <class T>
void apply_reflectors(const Executor& executor, Reflectors<T> q, Sense sense, Matrix<T> c, Start start) {
  const Index total = q.tails.cols;
  if (total == 0 || c.is_empty()) return;
  if (c.cols <= kFewCols || c.rows * c.cols * kParts<T> <= kFewDoubles)
    return apply_singly(executor, q, sense, c, start);

  const Index width = block_width(total), blocks = ceil_div(total, width);
  const auto first_of = [&](Index step) { return (sense == kAdjoint ? step : blocks - 1 - step) * width; };
  std::optional<BlockReflector<T>> prepared[2];
  const auto prepare = [&](const Executor& own, Index step) {
    prepared[step % 2].emplace(own, some_of(q, first_of(step), lesser(width, total - first_of(step))));
  };
  prepare(executor, 0);
  for (Index step = 0; step < blocks; ++step) {
    const Matrix<T> part = c.from(first_of(step), start == kIdentity ? first_of(step) : 0);
    const auto prepare_next = [&](const Executor& own) { prepare(own, step + 1); };
    const auto update = [&](const Executor& own, Index col, Index cols) {
      prepared[step % 2]->apply(own, sense, part.some_cols(col, cols));
    };
    const double nanoseconds = 2 * product_nanoseconds<T>(part.rows, part.cols, width);
    overlap(executor, nanoseconds, step + 1 < blocks, prepare_next, part.cols, update);
  }
}

template <class T>
void factorise_qr(const Executor& executor, Matrix<T> a, T* taus) {
  if (a.rows * a.cols * kParts<T> <= 2 * kFewDoubles) return factorise_singly(executor, a, taus);
  const Index steps = lesser(a.rows, a.cols), width = block_width(steps);
  std::optional<BlockReflector<T>> prepared[2];
  sweep_panels(
      executor, a, steps, width,
      [&](const Executor& own, Index first, Index count) {
        const Reflectors<T> panel = some_of<T>({a, taus}, first, count);
        factorise_panel(own, panel.tails, taus + first);
        if (first + count < a.cols) prepared[first / width % 2].emplace(own, panel);
      },
      [&](const Executor& own, Index first, Index, Index col, Index cols) {
        prepared[first / width % 2]->apply(own, kAdjoint, a.block(first, col, a.rows - first, cols));
      });
}

template Reflection<double> make_reflector(const Executor&, double*, Index, Range);
template Reflection<Complex> make_reflector(const Executor&, Complex*, Index, Range);
template void apply_reflectors(const Executor&, Reflectors<double>, Sense, Matrix<double>, Start);
template void apply_reflectors(const Executor&, Reflectors<Complex>, Sense, Matrix<Complex>, Start);
template void factorise_qr(const Executor&, Matrix<double>, double*);
template void factorise_qr(const Executor&, Matrix<Complex>, Complex*);

}  // namespace tc::factor
