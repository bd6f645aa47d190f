// In the basis of its halves' vectors, a tridiagonal piece is D + rho z zᵀ (Cuppen). A bidiagonal one is D with its
// first row replaced by z, so its squares are those of D² + z zᵀ (Gu and Eisenstat). Either way the new values are the
// roots of a secular equation, whose poles are the old values.
//
// First the piece is deflated. A pole whose z is negligible is a value already, and of two poles that nearly coincide,
// one can be rotated into that state. The vectors of the roots then multiply the old vectors. Most old vectors are zero
// in one half, so they are grouped by that, which halves the product.
#include "factor/merge.hpp"

#include <algorithm>

#include "factor/product.hpp"

namespace tc::factor {
namespace {

// What deflation may change the piece by, relative to its largest element.
constexpr double kDeflationTolerance = 2 * kEpsilon;

// The pole at zero of a bidiagonal piece is never deflated, so its z is raised to this. The square of its square is
// still a normal number.
constexpr double kLeastZ = 0x1p-200;

// Roots to a task. With vectors, these are the columns of a product.
constexpr Index kMostRoots = 192;

// Where an old vector can be other than zero.
enum Extent : int { kUpperRows, kAllRows, kLowerRows, kDeflated };

// Moves all of one column's z to another.
struct Rotation {
  Index kept, emptied;
  double cosine, sine;
  bool turns_left_vectors;
};

class Merge {
 public:
  Merge(const Conquest& conquest, Piece piece)
      : c_(conquest),
        piece_(piece),
        n_(piece.size),
        width_(n_ + piece.has_extra_column),
        upper_(n_ / 2 + c_.is_bidiagonal),
        values_(c_.values + piece.first),
        edges_(c_.edges.some_cols(piece.first, width_)),
        memory_((kArrays * Index{sizeof(double)} + Index{sizeof(Rotation)}) * width_) {}

  void run(const Executor& executor) {
    form_z();
    deflate();
    group();
    solve(executor);
    for (Index i = 0; i < n_; ++i) values_[i] = (i < count_ ? root(i) : old_values_[sources_[i]]) * unit_;
    // The least singular value is in proportion to a z that is so small.
    if (c_.is_bidiagonal) values_[0] *= raised_by_;
  }

 private:
  static constexpr Index kArrays = 14;

  template <class T>
  T* take() {
    T* array = reinterpret_cast<T*>(memory_.data() + taken_);
    taken_ += width_ * Index{sizeof(T)};
    return array;
  }

  // The column of the pole at zero. It is the upper half's null vector, and on the left the middle row's unit vector.
  Index middle() const { return upper_ - 1; }

  // Also scales the piece, and leaves in `edges_` the first and last rows of the two halves' vectors side by side.
  void form_z() {
    const double link = upper_ < width_ ? c_.links[piece_.first + upper_ - 1] : 0;
    double largest = absolute(link);
    for (Index j = 0; j < n_; ++j) largest = std::max(largest, absolute(values_[j]));
    unit_ = unit_of(largest);
    const double shrink = 1 / unit_;
    tolerance_ = kDeflationTolerance * std::max(1.0, largest * shrink);
    rho_ = c_.is_bidiagonal ? 1 : absolute(link) * shrink;
    const double upper_factor = c_.is_bidiagonal ? values_[middle()] * shrink : 1;
    const double lower_factor = c_.is_bidiagonal ? link * shrink : __builtin_copysign(1, link);
    for (Index j = 0; j < width_; ++j) {
      double& inner_edge = edges_(j < upper_ ? 1 : 0, j);
      old_z_[j] = inner_edge * (j < upper_ ? upper_factor : lower_factor);
      inner_edge = 0;
      old_values_[j] = j < n_ ? values_[j] * shrink : 0;
      extents_[j] = j < upper_ ? kUpperRows : kLowerRows;
    }
  }

  Rotation rotation_between(Index kept, Index emptied, bool turns_left_vectors) const {
    const double shrink = 1 / unit_of(std::max(absolute(old_z_[kept]), absolute(old_z_[emptied])));
    const double x = old_z_[kept] * shrink, y = old_z_[emptied] * shrink;
    const double length = __builtin_copysign(__builtin_sqrt(x * x + y * y), x);
    return {kept, emptied, x / length, y / length, turns_left_vectors};
  }

  void rotate(const Rotation& r) {
    old_z_[r.kept] = r.cosine * old_z_[r.kept] + r.sine * old_z_[r.emptied];
    if (extents_[r.kept] != extents_[r.emptied]) extents_[r.kept] = kAllRows;
    extents_[r.emptied] = kDeflated;
    rotations_[rotation_count_++] = r;
  }

  // Lists the columns of the poles that remain in `live_`, by ascending pole.
  void deflate() {
    Index* const order = sources_;
    Index candidates = 0;
    for (Index j = 0; j < n_; ++j) {
      if (c_.is_bidiagonal && j == middle()) continue;
      if (rho_ * absolute(old_z_[j]) <= tolerance_) {
        extents_[j] = kDeflated;
      } else {
        order[candidates++] = j;
      }
    }
    std::sort(order, order + candidates, [&](Index i, Index j) {
      return old_values_[i] == old_values_[j] ? i < j : old_values_[i] < old_values_[j];
    });
    if (c_.is_bidiagonal) {
      old_values_[middle()] = 0;
      live_[count_++] = middle();
      if (width_ > n_ && old_z_[n_] != 0) rotate(rotation_between(middle(), n_, false));
    }
    for (Index i = 0; i < candidates; ++i) admit(order[i]);
  }

  void admit(Index j) {
    if (c_.is_bidiagonal && old_values_[j] <= tolerance_) {
      const Rotation rotation = rotation_between(middle(), j, false);
      old_values_[j] *= rotation.cosine;
      return rotate(rotation);
    }
    if (count_ > c_.is_bidiagonal) {
      const Index previous = live_[count_ - 1];
      const double gap = old_values_[j] - old_values_[previous], x = old_z_[j], y = old_z_[previous];
      // The rotation would put gap * cosine * sine off the diagonal.
      if (absolute(gap * x * y) <= tolerance_ * (x * x + y * y)) {
        const Rotation rotation = rotation_between(j, previous, true);
        const double shift = gap * rotation.sine * rotation.sine;
        old_values_[j] = std::max(old_values_[previous], old_values_[j] - shift);
        old_values_[previous] += shift;
        rotate(rotation);
        --count_;
      }
    }
    live_[count_++] = j;
  }

  // Sets up the equation, and the order of the old vectors: by extent, and then those that are deflated.
  void group() {
    Index next[kDeflated + 1] = {};
    for (Index i = 0; i < count_; ++i) {
      for (int later = extents_[live_[i]] + 1; later <= kDeflated; ++later) ++next[later];
    }
    only_upper_ = next[kAllRows];
    not_only_lower_ = next[kLowerRows];
    for (Index i = 0; i < count_; ++i) {
      const Index j = live_[i];
      places_[i] = next[extents_[j]]++;
      sources_[places_[i]] = j;
      poles_[i] = old_values_[j];
      z_[i] = old_z_[j];
    }
    for (Index j = 0; j < n_; ++j) {
      if (extents_[j] == kDeflated) sources_[next[kDeflated]++] = j;
    }
    if (c_.is_bidiagonal && absolute(z_[0]) < kLeastZ) {
      raised_by_ = absolute(z_[0]) / kLeastZ;
      z_[0] = __builtin_copysign(kLeastZ, z_[0]);
    }
    for (Index i = 0; i < count_; ++i) weights_[i] = rho_ * z_[i] * z_[i];
  }

  // Deflates one row of the old vectors. Those that remain go to `gathered` in their groups.
  void rearrange(double* row, double* gathered, bool is_left) const {
    for (Index i = 0; i < rotation_count_; ++i) {
      const Rotation& r = rotations_[i];
      if (is_left && !r.turns_left_vectors) continue;
      const double kept = row[r.kept], emptied = row[r.emptied];
      row[r.kept] = r.cosine * kept + r.sine * emptied;
      row[r.emptied] = r.cosine * emptied - r.sine * kept;
    }
    for (Index j = 0; j < n_; ++j) gathered[j] = row[sources_[j]];
    for (Index j = count_; j < n_; ++j) row[j] = gathered[j];
  }

  void solve(const Executor& executor) {
    constexpr double kDivisionNanoseconds = 0.5, kDivisionsPerRoot = 6;
    const FactorTable& kernels = executor.table;
    const double pass = kDivisionNanoseconds * static_cast<double>(count_ * count_);
    const Secular equation = {count_, c_.is_bidiagonal, poles_, weights_, origins_, offsets_, z_};
    executor.split(count_, kMostLanes, kMostRoots, kDivisionsPerRoot * pass,
                   [&](const Executor&, Index first, Index count) { kernels.find_roots(equation, first, count); });
    executor.split(count_, kMostLanes, kMostRoots, pass,
                   [&](const Executor&, Index first, Index count) { kernels.fit_weights(equation, first, count); });

    // `old_z_` is free by now.
    for (Index e = 0; e < 2; ++e) {
      rearrange(edges_.at(e, 0), old_z_, false);
      for (Index i = 0; i < count_; ++i) old_edges_[e][i] = old_z_[places_[i]];
    }
    form_vectors(executor, equation, false);
    if (!c_.left_vectors.is_empty()) form_vectors(executor, equation, true);
  }

  void form_vectors(const Executor& executor, const Secular& equation, bool is_left) const {
    const Matrix<double>& all = is_left ? c_.left_vectors : c_.vectors;
    const Index rows = all.is_empty() ? 0 : is_left ? n_ : width_, corner = rows ? piece_.first : 0;
    const Matrix<double> vectors = all.block(corner, corner, rows, n_), old = c_.spare.block(corner, corner, rows, n_);
    executor.split(rows, 1, kMostRoots, 3 * pass_nanoseconds<double>(rows, n_),
                   [&](const Executor&, Index first, Index count) {
                     for (Index i = first; i < first + count; ++i) rearrange(vectors.at(i, 0), old.at(i, 0), is_left);
                   });

    const double nanoseconds = product_nanoseconds<double>(rows / 2 + 2 * kMostLanes, count_, count_);
    executor.split(count_, 4 * kMostLanes, kMostRoots, nanoseconds, [&](const Executor& own, Index first, Index count) {
      const Owned<double, kByRows> factor(rows ? count_ : 0, round_up(count, kMostLanes));
      SecularVectors wanted = {first, count, is_left, rows ? factor.data : nullptr, factor.row, places_, {}, {}};
      for (Index e = 0; e < 2 && !is_left; ++e) {
        wanted.edges[e] = old_edges_[e];
        wanted.new_edges[e] = edges_.at(e, 0);
      }
      own.table.form_vectors(equation, wanted);
      if (rows == 0) return;
      const Index lower = rows - upper_, lower_depth = count_ - only_upper_;
      multiply(own, vectors.block(0, first, upper_, count), kAssign, old.block(0, 0, upper_, not_only_lower_),
               factor.block(0, 0, not_only_lower_, count));
      multiply(own, vectors.block(upper_, first, lower, count), kAssign,
               old.block(upper_, only_upper_, lower, lower_depth), factor.block(only_upper_, 0, lower_depth, count));
    });
  }

  double root(Index i) const {
    return c_.is_bidiagonal ? __builtin_sqrt(origins_[i] * origins_[i] + offsets_[i]) : origins_[i] + offsets_[i];
  }

  const Conquest& c_;
  const Piece piece_;
  const Index n_, width_;
  const Index upper_;  // The rows and columns of the upper half's vectors.
  double* const values_;
  const Matrix<double> edges_;
  double unit_, rho_, tolerance_, raised_by_ = 1;
  Index count_ = 0, rotation_count_ = 0;
  Index only_upper_, not_only_lower_;  // Where the first and the second group end.

  const Buffer<char> memory_;
  Index taken_ = 0;
  // By old column.
  double* const old_values_ = take<double>();
  double* const old_z_ = take<double>();
  Rotation* const rotations_ = take<Rotation>();
  // By pole or root.
  Index* const live_ = take<Index>();
  Index* const places_ = take<Index>();
  double* const poles_ = take<double>();
  double* const weights_ = take<double>();
  double* const z_ = take<double>();
  double* const origins_ = take<double>();
  double* const offsets_ = take<double>();
  double* const old_edges_[2] = {take<double>(), take<double>()};
  // The old column at each place.
  Index* const sources_ = take<Index>();
  Extent* const extents_ = take<Extent>();
};

}  // namespace

void merge(const Executor& executor, const Conquest& conquest, Piece piece) { Merge(conquest, piece).run(executor); }

}  // namespace tc::factor
