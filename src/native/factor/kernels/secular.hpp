// The secular equation of divide and conquer, with one root or one pole to a lane. No lane sees another's values, so
// the width of the vector does not matter.
#pragma once

#include "factor/kernels/doubles.hpp"

namespace tc::TC_ISA::factoring {

// A root takes about five steps. Past the first limit every other step halves its bracket, and the second is only there
// so that no input can loop for ever.
constexpr int kTrustedSteps = 12, kMostSteps = 200;

// What rounding may leave of the function at a root, relative to the sum of its terms' sizes.
constexpr double kSecularNoise = 4 * kEpsilon;

// p - p(origin), without the cancellation of subtracting squares.
TC_INLINE V gap(bool squares, V pole, V origin) { return squares ? (pole - origin) * (pole + origin) : pole - origin; }

// Lanes past `end` repeat the last position.
TC_INLINE M positions_from(Index first, Index end) {
  const M positions = lane_positions() + first;
  return positions < end ? positions : splat<M>(end - 1);
}

TC_INLINE V gather(const double* values, M positions) {
  V result = {};
  TC_UNROLL for (int lane = 0; lane < kLanes; ++lane) result[lane] = values[positions[lane]];
  return result;
}

// Some terms of the function, and of its derivative.
struct PoleSum {
  V value, slope;

  TC_INLINE void add(V weight, V inverse_distance) {
    const V term = weight * inverse_distance;
    value += term;
    slope = fma_anywhere(term, inverse_distance, slope);
  }
};

TC_INLINE PoleSum choose(M mask, PoleSum a, PoleSum b) { return {mask ? a.value : b.value, mask ? a.slope : b.slope}; }

// Each root has two poles that its steps treat exactly: those around it, or for the last root the two before it.
class RootSearch {
 public:
  TC_INLINE RootSearch(const Secular& equation, M roots) : s_(equation), is_last_(roots == equation.count - 1) {
    low_pole_ = is_last_ ? roots - 1 : roots;
  }

  TC_INLINE void run() {
    start();
    for (int step = 0; step < kMostSteps; ++step) {
      advance(step);
      if (!in_any_lane(active_)) break;
      sum_outer_terms();
    }
  }

  V origin, offset;

 private:
  // The sums run from the far poles to the near ones, which is from small terms to large.
  TC_INLINE void sum_outer_terms() {
    const auto add = [&](PoleSum& terms, Index j, M counts) TC_LAMBDA {
      const V distance = gap(s_.squares, all(s_.poles[j]), origin) - offset;
      terms.add(all(s_.weights[j]), counts ? 1 / distance : V{});
    };
    left_ = PoleSum{};
    right_ = PoleSum{};
    for (Index j = 0, end = low_pole_[kLanes - 1]; j < end; ++j) add(left_, j, low_pole_ > j);
    for (Index j = s_.count - 1, end = low_pole_[0] + 1; j > end; --j) add(right_, j, low_pole_ < j - 1);
  }

  // The function's sign in the middle of the interval says which pole is nearer. The last root is no further from its
  // pole than the sum of the weights.
  TC_INLINE void start() {
    const V low = gather(s_.poles, low_pole_), high = gather(s_.poles, low_pole_ + 1);
    const V low_weight = gather(s_.weights, low_pole_), high_weight = gather(s_.weights, low_pole_ + 1);
    const V width = gap(s_.squares, high, low);
    double total = 0;
    if (is_last_[kLanes - 1]) {
      for (Index j = 0; j < s_.count; ++j) total += s_.weights[j];
    }
    origin = is_last_ ? high : low;
    offset = is_last_ ? all(total) : width * 0.5;
    sum_outer_terms();
    const V middle = 1 + left_.value + right_.value + (high_weight - low_weight) / offset;
    from_high_ = is_last_ | (middle < 0);
    origin = from_high_ ? high : low;
    offset = from_high_ & ~is_last_ ? -offset : offset;
    other_ = from_high_ ? -width : width;
    own_weight_ = from_high_ ? high_weight : low_weight;
    other_weight_ = from_high_ ? low_weight : high_weight;
    nearest_ = V{};
    furthest_ = unsigned_part(offset) * 2;
    previous_ = V{};
    active_ = ~M{};
    lumps_behind_ = M{};
  }

  // Fits c - s / x + S / (other - x) to the function's value and slope, and moves to that one's root. At first s is the
  // origin's own weight. If that gains too little, s also stands for the poles behind the origin (R.-C. Li, 1993).
  TC_INLINE void advance(int step) {
    const V x = offset, reach = other_ - x;
    const PoleSum behind = choose(from_high_, right_, left_);
    PoleSum ahead = choose(from_high_, left_, right_);
    ahead.add(other_weight_, 1 / reach);
    const V own_term = own_weight_ / x, rest = 1 + ahead.value + behind.value, f = rest - own_term;
    const V noise = 1 + unsigned_part(ahead.value) + unsigned_part(behind.value) + unsigned_part(own_term);
    const M is_root = unsigned_part(f) <= noise * kSecularNoise;

    const V size = unsigned_part(x);
    const M is_too_near = (f < 0) ^ (x < 0);
    nearest_ = is_too_near ? size : nearest_;
    furthest_ = is_too_near ? furthest_ : size;
    lumps_behind_ ^= (f * previous_ > 0) & (unsigned_part(f) * 10 > unsigned_part(previous_));
    previous_ = f;

    const V lumped = lumps_behind_ ? behind.slope * x : V{};
    const V pull = (lumps_behind_ ? ahead.slope : ahead.slope + behind.slope) * reach;
    const V s = own_weight_ + lumped * x, constant = rest + lumped;
    // The root solves c x² - a x + b = 0. Each form of the solution is used where it has no cancellation.
    const V c = constant - pull, shifted = other_ * constant - pull * x, a = shifted + s, b = s * other_;
    const V root = sqrt(squared_size(shifted - s) + 4 * s * pull * reach);
    const V q = (a > 0 ? a + root : a - root) * 0.5;
    const M divides_b = (a > 0) ^ is_last_;
    const V proposed = (divides_b ? b : q) / (divides_b ? q : c);

    const V wanted = x < 0 ? -proposed : proposed;
    const M is_inside = (wanted > 0) & (wanted >= nearest_) & (wanted <= furthest_);
    const M has_stalled = unsigned_part(wanted - size) <= size * kEpsilon;
    const M is_done = is_root | has_stalled | (furthest_ - nearest_ <= furthest_ * kEpsilon);
    const M bisects = active_ & ~is_done & (step >= kTrustedSteps && step % 2 ? ~M{} : ~is_inside);
    offset = active_ & is_inside ? proposed : x;
    if (in_any_lane(bisects)) {
      const V between = nearest_ > 0 ? sqrt(nearest_) * sqrt(furthest_) : furthest_ * 0.125;
      offset = bisects ? with_sign_of(between, x) : offset;
    }
    active_ &= ~is_done;
  }

  const Secular s_;
  const M is_last_;
  M low_pole_;  // The first of the two poles.
  M from_high_, active_, lumps_behind_;
  V other_;  // The offset of whichever of them is not the origin.
  V own_weight_, other_weight_;
  V nearest_, furthest_;  // The bracket, as distances from the origin.
  V previous_;
  PoleSum left_, right_;
};

inline void find_roots(const Secular& s, Index first, Index count) {
  if (s.count == 1) {
    s.origins[0] = s.poles[0];
    s.offsets[0] = s.weights[0];
    return;
  }
  for (Index i = first, end = first + count; i < end; i += kLanes) {
    RootSearch search(s, positions_from(i, end));
    search.run();
    const Partial place = {i, lesser(kLanes, end - i)};
    place.write(s.origins, search.origin);
    place.write(s.offsets, search.offset);
  }
}

// By Löwner's formula, as Gu and Eisenstat use it.
inline void fit_weights(const Secular& given, Index first, Index count) {
  const Secular s = given;
  for (Index j = first, end = first + count; j < end; j += kLanes) {
    const M own = positions_from(j, end);
    const V pole = gather(s.poles, own);
    V product = all(1);
    for (Index i = 0; i < s.count; ++i) {
      const V to_root = gap(s.squares, pole, all(s.origins[i])) - s.offsets[i];
      product *= to_root / (own == i ? all(1) : gap(s.squares, pole, all(s.poles[i])));
    }
    const Partial place = {j, lesser(kLanes, end - j)};
    place.write(s.z, with_sign_of(sqrt(unsigned_part(product)), place.read(s.z)));
  }
}

// The rows of `out` must have room for whole vectors.
inline void form_vectors(const Secular& equation, const SecularVectors& wanted) {
  const Secular s = equation;
  const SecularVectors w = wanted;
  for (Index i = w.first, end = w.first + w.count; i < end; i += kLanes) {
    const M roots = positions_from(i, end);
    const V origin = gather(s.origins, roots), offset = gather(s.offsets, roots);
    const Whole column = {i - w.first};
    V squares = {}, edges[2] = {};
    for (Index j = 0; j < s.count; ++j) {
      V element = s.z[j] / (gap(s.squares, all(s.poles[j]), origin) - offset);
      if (w.left) element = j == 0 ? all(-1) : element * s.poles[j];
      squares = fma_anywhere(element, element, squares);
      if (w.out) column.write(w.out + w.places[j] * w.out_row, element);
      if (!w.edges[0]) continue;
      TC_UNROLL for (int e = 0; e < 2; ++e) edges[e] = fma_anywhere(element, all(w.edges[e][j]), edges[e]);
    }
    const V norm = sqrt(squares);
    for (Index j = 0; w.out && j < s.count; ++j) {
      column.write(w.out + j * w.out_row, column.read(w.out + j * w.out_row) / norm);
    }
    if (!w.edges[0]) continue;
    TC_UNROLL for (int e = 0; e < 2; ++e) Partial{i, lesser(kLanes, end - i)}.write(w.new_edges[e], edges[e] / norm);
  }
}

}  // namespace tc::TC_ISA::factoring
