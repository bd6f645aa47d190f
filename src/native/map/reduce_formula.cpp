// Presents a formula to the reducer as an array, so that the summation order has one implementation.
#include <new>
#include <utility>

#include "map/domain.hpp"
#include "map/evaluator.hpp"
#include "map/map.hpp"

namespace tc {
namespace {

// The array has the domain's axes, in its order. A gap after each axis keeps the reducer from joining any of them, so
// each request is a matrix in every input too.
class FormulaSource final : public Source {
 public:
  FormulaSource(const KernelTable& kernels, const Formula& formula, const Domain& domain, const View* operands,
                DType compute)
      : formula_(formula),
        domain_(domain),
        compute_(compute),
        staging_(kernels, formula, operands, &compute, domain.size(), domain.transposed_axis() >= 0, false) {
    Index stride = size_of(compute);
    for (int axis = domain.depth() - 1; axis >= 0; --axis) {
      strides_[axis] = stride;
      stride = stride * greater(1, domain.extent(axis)) + size_of(compute);
    }
    workspace_bytes = staging_.workspace_bytes();
    nanoseconds = formula.nanoseconds;
    crosswise = domain.is_crosswise() || domain.transposed_axis() >= 0;
  }

  View view() { return {&origin_, compute_, false, domain_.depth(), domain_.extents(), strides_}; }

  void prepare(char* workspace) const override { Evaluator::create(staging_, workspace); }

  void read(char* workspace, const Copy& given) const override {
    Copy job = given;
    if (job.rows == 0 || job.cols == 0) return;
    if (job.cols == 1 || (job.rows > 1 && job.src_row < job.src_col)) {
      std::swap(job.rows, job.cols), std::swap(job.src_row, job.src_col), std::swap(job.dst_row, job.dst_col);
    }
    Evaluator& evaluator = *std::launder(reinterpret_cast<Evaluator*>(workspace));
    for (int k = formula_.uniforms; k < formula_.inputs; ++k) evaluator.place(k) = {staging_.operands[k].data, 0, 0};
    translate(job.src - &origin_, [&](int k, Index bytes) { evaluator.place(k).data += bytes; });
    if (job.rows > 1) translate(job.src_row, [&](int k, Index bytes) { evaluator.place(k).row += bytes; });
    translate(job.src_col, [&](int k, Index bytes) { evaluator.place(k).col += bytes; });
    evaluator.place(formula_.inputs) = {job.dst, job.dst_row, job.dst_col};
    evaluator.run(job.rows, job.cols);
  }

 private:
  // Calls add(input, bytes) with the parts of the distance in each input that `distance` in the array means.
  template <class Add>
  void translate(Index distance, const Add& add) const {
    for (int axis = 0; distance > 0; ++axis) {
      if (distance < strides_[axis]) continue;
      const Index steps = distance / strides_[axis];
      distance -= steps * strides_[axis];
      for (int k = formula_.uniforms; k < formula_.inputs; ++k) add(k, steps * domain_.stride(axis, k));
    }
  }

  const Formula& formula_;
  const Domain& domain_;
  DType compute_;
  Staging staging_;
  Index strides_[kMaxDims];
  char origin_ = 0;
};

}  // namespace

void reduce_formula(const Context& context, const Formula& formula, const Reduction& reduction, const View* operands) {
  const View& result = operands[formula.inputs];
  const Domain domain(operands, formula.inputs + 1, reduction.axes, order_matters(reduction.op, reduction.compute));
  Index shape[kMaxDims], strides[kMaxDims], input_strides[kMaxDims];
  // The reducer puts an axis that does not move outermost, which may not be its place in C order.
  bool repeats = false;
  for (int axis = 0; axis < domain.depth(); ++axis) {
    const bool reduced = domain.reduced() >> axis & 1;
    shape[axis] = reduced ? 1 : domain.extent(axis);
    strides[axis] = domain.stride(axis, formula.inputs), input_strides[axis] = domain.stride(axis, 0);
    repeats |= reduced && input_strides[axis] == 0;
  }
  const View out = {result.data, result.dtype, result.swapped, domain.depth(), shape, strides};
  Reduction arranged = reduction;
  arranged.axes = domain.reduced();
  if (formula.is_copy() && !domain.is_crosswise() && !repeats) {
    const View& x = operands[0];
    return reduce(context, arranged, {x.data, x.dtype, x.swapped, domain.depth(), domain.extents(), input_strides},
                  out);
  }
  FormulaSource source(*context.kernels, formula, domain, operands, reduction.compute);
  arranged.source = &source;
  reduce(context, arranged, source.view(), out);
}

}  // namespace tc
