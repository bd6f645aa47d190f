// The matrix is cut wherever an element beside the diagonal is negligible, and each part is halved down to single
// elements. All the work is in merge.cpp.
#include "factor/spectrum.hpp"

#include <algorithm>
#include <vector>

#include "factor/merge.hpp"
#include "factor/product.hpp"

namespace tc::factor {
namespace {

// In a normalised matrix, anything below this is far below rounding error, and its square is still a normal number.
constexpr double kNegligible = 0x1p-500;

bool is_negligible(double beside, double before, double after) {
  const double smaller = std::min(absolute(before), absolute(after));
  return absolute(beside) <= std::max(kNegligible, smaller * kEpsilon / 2);
}

// A root takes about this long for each pole.
double nanoseconds_for(const Conquest& conquest, Index n) {
  constexpr double kPerElement = 6, kPerValue = 600;
  const double size = static_cast<double>(n);
  return size * (kPerValue + kPerElement * size) +
         (conquest.vectors.is_empty() ? 0 : product_nanoseconds<double>(n, n, n));
}

void conquer(const Executor& executor, const Conquest& conquest, Piece piece) {
  if (is_trivial(conquest, piece)) return;
  for (const Piece half : {upper_half(conquest, piece), lower_half(conquest, piece)}) conquer(executor, conquest, half);
  merge(executor, conquest, piece);
}

// Pieces up to `most` are each a task. The merges above them come after their halves, and share the threads inside.
void plan(const Conquest& conquest, Piece piece, Index most, std::vector<Piece>& tasks, std::vector<Piece>& merges) {
  if (piece.size <= most) return tasks.push_back(piece);
  plan(conquest, upper_half(conquest, piece), most, tasks, merges);
  plan(conquest, lower_half(conquest, piece), most, tasks, merges);
  merges.push_back(piece);
}

}  // namespace

Spectrum::Spectrum(const Executor& executor, Kind kind, Index n, const double* diagonal, const double* beside,
                   bool with_vectors)
    : values_(n),
      order_(n),
      vectors_(with_vectors ? n : 0, n),
      left_vectors_(with_vectors && kind == kSingularValues ? n : 0, n) {
  const Owned<double, kByRows> spare(vectors_.rows, n), edges(2, n);
  const Buffer<double> links(n);
  for (Index i = 0; i < n; ++i) {
    const bool is_cut = i == n - 1 || is_negligible(beside[i], diagonal[i], diagonal[i + 1]);
    links[i] = is_cut ? 0 : beside[i];
    values_[i] = diagonal[i];
    // A tridiagonal matrix is its two halves and a matrix of rank one, which has a share of two diagonal elements.
    if (kind == kEigenvalues) values_[i] -= absolute(links[i]) + (i ? absolute(links[i - 1]) : 0);
    order_[i] = i;
  }
  fill<double>(edges, 1);
  set_identity<double>(vectors_);
  set_identity<double>(left_vectors_);
  const Conquest conquest = {kind == kSingularValues, values_.data(), links.data(), edges, vectors_,
                             left_vectors_,           spare};

  constexpr Index kLeastTask = 16, kTasksPerThread = 2;
  const Index threads = executor.threads_for(nanoseconds_for(conquest, n));
  const Index most = threads == 1 ? n : greater(kLeastTask, ceil_div(n, kTasksPerThread * threads));
  std::vector<Piece> tasks, merges;
  for (Index first = 0, last = 0; last < n; ++last) {
    if (links[last] != 0) continue;
    plan(conquest, {first, last + 1 - first, false}, most, tasks, merges);
    first = last + 1;
  }
  const Index count = static_cast<Index>(tasks.size());
  executor.run(count, static_cast<double>(count) * nanoseconds_for(conquest, n / count),
               [&](const Executor& own, Index task) { conquer(own, conquest, tasks[task]); });
  for (const Piece piece : merges) merge(executor, conquest, piece);

  const double sense = kind == kEigenvalues ? 1 : -1;
  std::sort(order_.data(), order_.data() + n, [&](Index i, Index j) {
    return values_[i] == values_[j] ? i < j : sense * values_[i] < sense * values_[j];
  });
}

void Spectrum::apply_pseudo_inverse(const Executor& executor, bool is_transposed, Index rank, Matrix<double> y) const {
  const Owned<double, kByRows> weights(y.rows, y.cols);
  multiply<double>(executor, weights, kAssign, (is_transposed ? vectors_ : left_vectors_).transpose(), y);
  for (Index i = 0; i < y.rows; ++i) {
    const Matrix<double> row = weights.some_rows(order_[i], 1);
    if (i < rank) {
      executor.columns<double>().divide(row.data, row.cols, value(i));
    } else {
      fill(row, 0.0);
    }
  }
  multiply<double>(executor, y, kAssign, is_transposed ? left_vectors_ : vectors_, weights);
}

}  // namespace tc::factor
