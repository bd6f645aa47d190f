// Reflectors reduce the matrix to a real tridiagonal one, spectrum.hpp solves that, and the reflectors carry its
// vectors back.
//
// Each reflector needs a product of the remaining matrix with a vector, which is half of the reduction's arithmetic and
// most of its time. The changes that a panel of reflectors makes are kept aside, as A - P Qᴴ, and then made at once.
#include "factor/eigh.hpp"

#include <initializer_list>

#include "factor/householder.hpp"
#include "factor/normalise.hpp"
#include "factor/spectrum.hpp"

namespace tc::factor {
namespace {

// These sizes are part of the result's definition. They were tuned on an AMD Zen 4.
constexpr Index panel_width(Index n) { return n <= 128 ? 8 : n <= 1024 ? 16 : 32; }
// A product with a vector is summed from strips of columns. A pair of them, one long and one short, makes a task.
constexpr Index kLeastStrip = 64, kMostStrips = 32;

template <class T>
class Tridiagonaliser {
 public:
  // `a` has whole blocks, of which the first n rows and columns count and the others are zero.
  Tridiagonaliser(const Executor& executor, Matrix<T> a, Index n)
      : executor_(executor),
        kernels_(executor.columns<T>()),
        a_(a),
        n_(n),
        width_(panel_width(n)),
        p_(a.rows, 2 * width_),
        q_(a.rows, 2 * width_),
        partials_(a.rows, lesser(kMostStrips, ceil_div(a.rows, kLeastStrip))),
        factors_(greater(2 * width_, kMostStrips)) {}

  void run(double* diagonal, double* beside, T* taus) {
    for (Index first = 0; first < n_; first += width_) {
      const Index next = lesser(n_, first + width_);
      mirror_blocks(first);
      for (Index i = first; i < next; ++i) {
        const Index done = 2 * (i - first);
        for (Index k = 0; k < done; ++k) factors_[k] = -conjugate(q_(i, k));
        kernels_.combine(p_.block(i, 0, n_ - i, done).columns(), factors_.data(), a_.at(i, i));
        diagonal[i] = real(a_(i, i));
        if (i + 1 == n_) return;
        const Reflection<T> reflection = make_reflector(executor_, a_.at(i + 1, i), n_ - i - 1, kNormalised);
        beside[i] = reflection.beta;
        taus[i] = reflection.tau;
        extend_panel(i + 1, done, reflection.tau);
      }
      const Index rest = n_ - next;
      multiply(executor_, a_.block(next, next, rest, rest), kSubtract, p_.some_rows(next, rest),
               q_.some_rows(next, rest).adjoint(), kLower);
    }
  }

 private:
  // Makes the diagonal blocks Hermitian.
  void mirror_blocks(Index first) const {
    for (Index j = first; j < n_; ++j) {
      a_(j, j) = from_real<T>(real(a_(j, j)));
      for (Index i = j - j % kHermitianBlock; i < j; ++i) a_(i, j) = conjugate(a_(j, i));
    }
  }

  // The reflector that starts at row `top` changes A by v wᴴ + w vᴴ. P gains v and w, and Q gains w and v.
  void extend_panel(Index top, Index done, T tau) const {
    const Index start = top - top % kHermitianBlock, length = a_.rows - start;
    T* const v = p_.at(0, done);
    T* const w = p_.at(0, done + 1);
    for (Index i = start; i < a_.rows; ++i) v[i] = i > top ? a_(i, top - 1) : from_real<T>(i == top ? 1.0 : 0.0);
    multiply_by_vector(start, v, w);
    kernels_.dots(q_.block(start, 0, length, done).columns(), v + start, factors_.data());
    for (Index k = 0; k < done; ++k) factors_[k] = -factors_[k];
    kernels_.combine(p_.block(start, 0, length, done).columns(), factors_.data(), w + start);
    for (Index i = start; i < top; ++i) w[i] = T{};
    kernels_.scale(w + start, length, tau);
    T overlap;
    kernels_.dots({w + start, 0, length, 1}, v + start, &overlap);
    overlap = tau * overlap * -0.5;
    kernels_.combine({v + start, 0, length, 1}, &overlap, w + start);
    for (Index i = start; i < a_.rows; ++i) {
      q_(i, done) = w[i];
      q_(i, done + 1) = v[i];
    }
  }

  void multiply_by_vector(Index start, const T* x, T* y) const {
    const Index length = a_.rows - start;
    const Index wanted = lesser(kMostStrips, length / (2 * kLeastStrip) * 2);
    if (wanted == 0) return kernels_.hermitian_product(a_.from(start, start).columns(), x + start, y + start);
    const Index blocks = length / kHermitianBlock;
    const auto edge = [&](Index strip) { return start + blocks * strip / wanted * kHermitianBlock; };
    executor_.run(wanted / 2, pass_nanoseconds<T>(length, length) / 2, [&](const Executor&, Index task) {
      for (const Index strip : {task, wanted - 1 - task}) {
        const Index first = edge(strip);
        const Matrix<T> columns = a_.block(first, first, a_.rows - first, edge(strip + 1) - first);
        kernels_.hermitian_product(columns.columns(), x + first, strip ? partials_.at(first, strip) : y + first);
      }
    });
    const T one = from_real<T>(1.0);
    for (Index strip = 1; strip < wanted; ++strip) {
      const Index first = edge(strip);
      kernels_.combine({partials_.at(first, strip), 0, a_.rows - first, 1}, &one, y + first);
    }
  }

  const Executor& executor_;
  const ColumnKernels<T>& kernels_;
  const Matrix<T> a_;
  const Index n_, width_;
  const Owned<T, kByColumns> p_, q_, partials_;
  const Buffer<T> factors_;
};

}  // namespace

template <class T>
void eigh(const Executor& executor, Matrix<T> a, Matrix<double> values, Matrix<T> vectors) {
  const Index n = a.rows, whole = round_up(n, kHermitianBlock);
  const Owned<T, kByColumns> work(whole, whole);
  copy(executor, work.block(0, 0, n, n), a);
  fill(work.from(0, n), T{});
  for (Index j = 0; j < n; ++j) {
    fill(work.block(0, j, j, 1), T{});
    fill(work.block(n, j, whole - n, 1), T{});
    work(j, j) = from_real<T>(real(work(j, j)));
  }
  const double unit = normalise(executor, work.block(0, 0, n, n));
  if (!__builtin_isfinite(unit)) {
    fill_with_nan(values);
    return fill_with_nan(vectors);
  }

  const Buffer<double> diagonal(n), beside(n);
  const Buffer<T> taus(n);
  Tridiagonaliser<T>(executor, work, n).run(diagonal.data(), beside.data(), taus.data());
  const Spectrum spectrum(executor, Spectrum::kEigenvalues, n, diagonal.data(), beside.data(), vectors.data);
  for (Index i = 0; i < n; ++i) values(i, 0) = spectrum.value(i) * unit;
  if (!vectors.data) return;
  spectrum.write_vectors(executor, kRight, vectors);
  apply_reflectors<T>(executor, {work.block(1, 0, n - 1, n - 1), taus.data()}, kDirect, vectors.from(1, 0));
  orient_columns(executor, vectors, vectors.some_cols(0, 0));
}

template void eigh(const Executor&, Matrix<double>, Matrix<double>, Matrix<double>);
template void eigh(const Executor&, Matrix<Complex>, Matrix<double>, Matrix<Complex>);

}  // namespace tc::factor
