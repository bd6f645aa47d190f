// Runs the pairings of an einsum, in blocks where an intermediate result would be large.
//
// Every operand and intermediate result is a *term*: a view with one axis for each label, of length one where it lacks
// the label. The work in hand is a *box*, which is a stretch of each label. A pairing whose terms are too large halves
// the box along one label and does each half in turn. That changes no bit. Along a label that the pairing keeps, the
// halves are different elements of its result. Along the one that it sums, they are the two subtrees of the order.
#include <algorithm>
#include <cmath>

#include "call/overlap.hpp"
#include "call/result.hpp"
#include "contract/contraction.hpp"
#include "order.hpp"

namespace tc::call {
namespace {

using Mask = std::uint64_t;

// For each thread. A pairing reads two such terms, and its driver needs the rest of the contract's 16 MiB.
constexpr double kMostTermBytes = 4 << 20;
constexpr Index kSpan = kDepthBlock * kBlocksPerSpan;
// Each operand may be summed, and then takes part in one product, which may be summed too.
constexpr int kMostTerms = 4 * kMostEinsumOperands;

constexpr Mask bit(int label) { return Mask{1} << label; }

struct Term {
  View view;
  Index shape[kMaxDims], strides[kMaxDims];
  std::unique_ptr<char[]> memory;

  // It starts as the first element of `x`.
  void start(const View& x, int labels) {
    view = {x.data, x.dtype, x.swapped, labels, shape, strides};
    std::fill_n(shape, labels, 1);
    std::fill_n(strides, labels, 0);
  }

  // The axes of `x` are the first labels.
  void cover(const View& x, int labels) {
    start(x, labels);
    std::copy_n(x.shape, x.ndim, shape);
    std::copy_n(x.strides, x.ndim, strides);
  }
};

void apply(const Context& context, MapOp op, DType compute, const View& a, const View& b, const View& out) {
  constexpr double kBytesPerNanosecond = 20;
  const DType types[] = {compute, compute, compute};
  const Step step = {find_kernel(op, compute), compute, compute, {0, 1}, 2};
  Formula formula = {0, 2, 1, types, static_cast<double>(size_of(compute)) / kBytesPerNanosecond};
  formula.steps = &step;
  formula.step_count = 1;
  const View operands[] = {a, b, out};
  map(context, formula, operands);
}

class Evaluation {
 public:
  Evaluation(Call& call, const Einsum& einsum, const View* operands, DType dtype)
      : call_(call),
        einsum_(einsum),
        operands_(operands),
        operand_count_(static_cast<int>(einsum.inputs.size())),
        last_(operand_count_ + static_cast<int>(einsum.pairings.size()) - 1),
        dtype_(dtype),
        // 16-bit floats are rounded once, so intermediate results have the accumulator's type.
        compute_(last_ == operand_count_ ? dtype : accumulator_of(dtype)) {}

  bool run() {
    if (!measure()) return false;
    Shape shape;
    for (int label = 0; label < einsum_.kept; ++label) shape.push(length_[label]);
    if (!Result::fits(call_, shape)) return false;
    Term parts[2];
    View models[2];
    const int model_count = einsum_.order == 'C' || shape.ndim < 2 ? 0 : find_models(shape, parts, models);
    Result result(call_, dtype_, shape, {operands_, operand_count_, operand_count_, models, model_count});
    {
      const double work = size_of_box(~Mask{0});
      const Unlocked unlocked(call_, work / 4);
      may_cut_ = work > kSpan;
      if (may_cut_) find_limits(work, result.view);
      Term out;
      out.cover(result.view, einsum_.labels);
      compute(last_, out.view);
    }
    result.deliver();
    return true;
  }

 private:
  const Pairing& pairing_of(int term) const { return einsum_.pairings[term - operand_count_]; }
  bool is_ready(int term) const { return term < operand_count_ || held_[term]; }

  // Says whether the axes that share a label have lengths that fit.
  bool measure() {
    std::fill_n(first_, einsum_.labels, 0);
    std::fill_n(length_, einsum_.labels, 1);
    Mask seen = 0;
    for (int k = 0; k < operand_count_; ++k) {
      Mask own = 0;
      labels_[k] = 0;
      for (int axis = 0; axis < operands_[k].ndim; ++axis) {
        const int label = einsum_.inputs[k][axis];
        const Index extent = operands_[k].shape[axis];
        if (own & bit(label) && extent != (labels_[k] & bit(label) ? length_[label] : 1)) return false;
        const bool broadcasts = (extent == 1 || length_[label] == 1) && !(einsum_.is_strict && label >= einsum_.kept);
        if (seen & bit(label) && extent != length_[label] && !broadcasts) return false;
        own |= bit(label);
        if (extent == 1) continue;
        length_[label] = extent;
        labels_[k] |= bit(label);
      }
      seen |= own;
    }
    for (int term = operand_count_; term <= last_; ++term) {
      labels_[term] = labels_of_parts(pairing_of(term)) & ~pairing_of(term).axes;
      held_[term] = nullptr;
    }
    return true;
  }

  Mask labels_of_parts(const Pairing& pairing) const {
    return labels_[pairing.left] | (pairing.right < 0 ? 0 : labels_[pairing.right]);
  }

  double size_of_box(Mask labels) const {
    double size = 1;
    for (int label = 0; label < einsum_.labels; ++label) {
      if (labels & bit(label)) size *= static_cast<double>(length_[label]);
    }
    return size;
  }

  static double stored_elements(const View& x) {
    const Span span = span_of(x);
    return std::min(element_count(x), static_cast<double>((span.high - span.low) / size_of(x.dtype)));
  }

  void find_limits(double work, const View& result) {
    most_ = kMostTermBytes / static_cast<double>(size_of(compute_));
    if (work > most_ && last_ > operand_count_) most_ *= allowed_threads(call_.context);
    most_held_ = std::max(most_, element_count(result));
    for (int k = 0; k < operand_count_; ++k) most_held_ = std::max(most_held_, stored_elements(operands_[k]));
    if (einsum_.most_elements == 0) return;
    most_held_ = std::min(most_held_, static_cast<double>(greater(einsum_.most_elements, kSpan)));
    most_ = std::min(most_, most_held_);
  }

  // What a new result is to be laid out like.
  int find_models(const Shape& shape, Term* parts, View* models) const {
    if (einsum_.order == 'F') {
      for (int i = 0; i < shape.ndim; ++i) parts[0].strides[i] = i + 1;
      models[0] = {nullptr, dtype_, false, shape.ndim, shape.extents, parts[0].strides};
      return 1;
    }
    const int count = outline_parts(pairing_of(last_), parts, models);
    for (int i = 0; i < count; ++i) models[i].ndim = shape.ndim;
    return count;
  }

  int outline_parts(const Pairing& pairing, Term* parts, View* views) const {
    const int count = pairing.right < 0 ? 1 : 2;
    for (int i = 0; i < count; ++i) {
      outline(i ? pairing.right : pairing.left, parts[i]);
      views[i] = parts[i].view;
    }
    return count;
  }

  // The part of a term that is in the box. One that is not ready has no data yet, and is laid out like its parts.
  void outline(int term, Term& x) const {
    if (term < operand_count_) {
      const View& operand = operands_[term];
      x.start(operand, einsum_.labels);
      for (int axis = 0; axis < operand.ndim; ++axis) x.strides[einsum_.inputs[term][axis]] += operand.strides[axis];
    } else {
      x.cover(held_[term] ? *held_[term] : View{nullptr, compute_, false, 0, nullptr, nullptr}, einsum_.labels);
    }
    for (int label = 0; label < einsum_.labels; ++label) {
      if (!(labels_[term] & bit(label))) continue;
      x.shape[label] = length_[label];
      x.view.data += first_[label] * x.strides[label];
    }
    if (is_ready(term)) return;
    Term parts[2];
    View models[2];
    const bool has_order = labels_[term] & (labels_[term] - 1);
    const int count = has_order ? outline_parts(pairing_of(term), parts, models) : 0;
    lay_out_like(models, count, compute_, einsum_.labels, x.shape, x.strides);
  }

  void obtain(int term, Term& x) {
    outline(term, x);
    if (is_ready(term)) return;
    x.memory = allocate_for(x.view);
    compute(term, x.view);
  }

  // `out` takes the part of the term that is in the box.
  void compute(int term, const View& out) {
    const Pairing& pairing = pairing_of(term);
    if (const int label = may_cut_ ? label_to_cut(term) : -1; label >= 0) return compute_in_halves(term, label, out);
    const Contraction contraction = {compute_, pairing.axes, pairing.as_vectors, einsum_.conjugates};
    Term a, b;
    obtain(pairing.left, a);
    if (pairing.right < 0) return contract(call_.context, contraction, a.view, out);
    obtain(pairing.right, b);
    if (!pairing.axes) return apply(call_.context, kMultiply, compute_, a.view, b.view, out);
    contract(call_.context, contraction, a.view, b.view, out);
  }

  // Whether a pairing would need too much memory for this one of its parts.
  bool is_too_large(int part, const Pairing& pairing) const {
    if (part < 0 || size_of_box(labels_[part]) <= most_) return false;
    if (!is_ready(part)) return true;
    // An operand is copied if some of its axes must be joined and cannot. For windows, that is many times their memory.
    const Mask summed = labels_[part] & pairing.axes, kept = labels_[part] & ~pairing.axes;
    const bool joins = summed & (summed - 1) || (pairing.axes && !pairing.as_vectors && kept & (kept - 1));
    return joins && part < operand_count_ && element_count(operands_[part]) > 2 * stored_elements(operands_[part]);
  }

  // Calls visit(part) for each of the largest intermediate results under `term` that lack the label.
  template <class Visit>
  void for_each_lacking(int term, int label, const Visit& visit) const {
    for (const int part : {pairing_of(term).left, pairing_of(term).right}) {
      if (part < 0 || is_ready(part)) continue;
      if (labels_[part] & bit(label)) {
        for_each_lacking(part, label, visit);
      } else {
        visit(part);
      }
    }
  }

  static Index leaf_of(const Pairing& pairing) { return pairing.as_vectors ? kChunk : kSpan; }

  // A label of a part that is too large, or -1. The best leaves the least to be held, and has the longest stretch.
  int label_to_cut(int term) const {
    const Pairing& pairing = pairing_of(term);
    Mask wanted = 0;
    for (const int part : {pairing.left, pairing.right}) wanted |= is_too_large(part, pairing) ? labels_[part] : 0;
    // Each level of a cut sum keeps partial results, which are not to be rounded to 16 bits.
    constexpr double kPartialResults = 16;
    const Mask summed = labels_of_parts(pairing) & pairing.axes;
    const bool has_room = kPartialResults * size_of_box(labels_[term]) <= most_ && !is_half(compute_);
    if (!has_room || summed & (summed - 1)) wanted &= ~summed;
    int best = -1;
    double least_held = INFINITY;
    for (int label = 0; wanted && label < einsum_.labels; ++label) {
      if (!(wanted & bit(label)) || length_[label] <= (summed & bit(label) ? leaf_of(pairing) : 1)) continue;
      double held = 0;
      for_each_lacking(term, label, [&](int part) { held += size_of_box(labels_[part]); });
      if (held > least_held || (held == least_held && length_[label] <= length_[best])) continue;
      best = label;
      least_held = held;
    }
    return best;
  }

  // What lacks the label would be computed again for each half. It is held instead, if it is no larger than an operand.
  void compute_in_halves(int term, int label, const View& out) {
    std::vector<std::pair<int, std::unique_ptr<Term>>> holdings;
    for_each_lacking(term, label, [&](int part) {
      if (size_of_box(labels_[part]) <= most_held_) holdings.emplace_back(part, std::make_unique<Term>());
    });
    for (auto& [part, x] : holdings) {
      obtain(part, *x);
      for (int own = 0; own < einsum_.labels; ++own) {
        if (labels_[part] & bit(own)) x->view.data -= first_[own] * x->strides[own];
      }
      held_[part] = &x->view;
    }

    const Index first = first_[label], end = first + length_[label];
    const bool is_kept = labels_[term] & bit(label);
    const Index bounds[] = {first, is_kept ? (first + end) / 2 : tree_middle(first, end, leaf_of(pairing_of(term))),
                            end};
    Term halves[2];
    for (int i = 0; i < 2; ++i) {
      first_[label] = bounds[i];
      length_[label] = bounds[i + 1] - bounds[i];
      if (is_kept) {
        halves[i].cover(out, einsum_.labels);
        halves[i].shape[label] = length_[label];
        halves[i].view.data += (bounds[i] - first) * out.strides[label];
        compute(term, halves[i].view);
      } else {
        obtain(term, halves[i]);
      }
    }
    if (!is_kept) apply(call_.context, kAdd, compute_, halves[0].view, halves[1].view, out);
    first_[label] = first;
    length_[label] = end - first;
    for (const auto& holding : holdings) held_[holding.first] = nullptr;
    // No single block is long enough for its driver to look for a signal.
    if (call_.context.interrupted && call_.context.interrupted()) throw Interrupted{};
  }

  Call& call_;
  const Einsum& einsum_;
  const View* operands_;
  const int operand_count_, last_;
  const DType dtype_, compute_;
  Index first_[kMaxDims], length_[kMaxDims];  // The box.
  Mask labels_[kMostTerms];                   // For each term, those whose whole length in it is not one.
  const View* held_[kMostTerms];              // Each stands where index 0 of every label would be.
  bool may_cut_ = false;
  double most_ = 0, most_held_ = 0;  // In elements.
};

}  // namespace

bool einsum(Call& call, const Einsum& einsum, const View* operands, DType dtype) {
  return Evaluation(call, einsum, operands, dtype).run();
}

}  // namespace tc::call
