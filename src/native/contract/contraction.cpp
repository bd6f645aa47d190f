// Turns a contraction over any axes into a stack of products.
//
// The summed axes become one, K. A kept axis along which only `a` moves is one of *rows*, and one along which only `b`
// moves is one of *columns*. Each group should become one axis too. Where its strides do not allow that, either the
// operand is copied, or one axis is chosen and the others join the stack. No such choice changes a bit.
#include "contract/contraction.hpp"

#include "contract/dots.hpp"
#include "contract/tuning.hpp"
#include "gemm/matmul.hpp"
#include "map/map.hpp"
#include "runtime/loops.hpp"
#include "runtime/scratch.hpp"
#include "trace.hpp"

namespace tc {
namespace {

using Mask = std::uint64_t;
using Loop = Loops<3>::Loop;
enum { kA, kB, kOut };

constexpr Mask bit(int axis) { return Mask{1} << axis; }

Index step(const View& x, int axis) { return x.shape[axis] == 1 ? 0 : x.strides[axis]; }

// The axes along which `x` has a length other than one.
Mask axes_of(const View& x) {
  Mask mask = 0;
  for (int i = 0; i < x.ndim; ++i) mask |= x.shape[i] == 1 ? 0 : bit(i);
  return mask;
}

// Some axes, from the outermost in memory.
struct AxisOrder {
  int count = 0;
  int axes[kMaxDims];

  // Appends `mask` in C order; or if there is a `model`, in the order of its strides.
  void append(Mask mask, const View* model = nullptr) {
    for (const int first = count; mask; mask &= mask - 1) {
      const int axis = __builtin_ctzll(mask);
      int place = count++;
      for (; model && place > first && magnitude(step(*model, axes[place - 1])) < magnitude(step(*model, axis));
           --place) {
        axes[place] = axes[place - 1];
      }
      axes[place] = axis;
    }
  }
};

// An operand or the result: the caller's array, or a temporary that stands in for it.
class StandIn {
 public:
  explicit StandIn(const View& given) : view(given) {}

  bool is_temporary() const { return view.shape == shape_; }

  // Becomes a dense array with the axes of `order`, which have these `extents`.
  void allocate(const AxisOrder& order, const Index* extents) {
    for (int i = 0; i < view.ndim; ++i) {
      shape_[i] = 1;
      strides_[i] = 0;
    }
    constexpr Index kMostBytes = Index{1} << 56;  // No machine has more, and rounding it up cannot overflow.
    Index bytes = size_of(view.dtype);
    for (int i = order.count - 1; i >= 0; --i) {
      const int axis = order.axes[i];
      shape_[axis] = extents[axis];
      strides_[axis] = bytes;
      if (__builtin_mul_overflow(bytes, extents[axis], &bytes) || bytes > kMostBytes) throw std::bad_alloc();
    }
    memory_ = Memory(bytes, kLargeCopyBytes);
    view = {memory_.start(), view.dtype, false, view.ndim, shape_, strides_};
  }

  void copy(const Context& context, const AxisOrder& order, const Index* extents) {
    const View source = view;
    allocate(order, extents);
    assign(context, source, view);
  }

  View view;

 private:
  Memory memory_;
  Index shape_[kMaxDims], strides_[kMaxDims];
};

// A view that is put together from loops.
class LoopView {
 public:
  LoopView(const View& x, int operand) : view{x.data, x.dtype, x.swapped, 0, shape_, strides_}, operand_(operand) {}

  void push(const Loop& loop) {
    shape_[view.ndim] = loop.extent;
    strides_[view.ndim++] = loop.stride[operand_];
  }

  View view;

 private:
  int operand_;
  Index shape_[kMaxDims + 2], strides_[kMaxDims + 2];
};

class Contractor {
 public:
  Contractor(const Context& context, const Contraction& contraction, const View& a, const View& b, const View& out)
      : context_(context), contraction_(contraction), out_(out), arrays_{StandIn(a), StandIn(b), StandIn(out)} {
    for (int i = 0; i < out.ndim; ++i) extents_[i] = a.shape[i] == 1 ? b.shape[i] : a.shape[i];
    const Mask of_a = axes_of(a), of_b = axes_of(b);
    summed_ = (of_a | of_b) & contraction.axes;
    stack_ = of_a & of_b & ~summed_;
    own_[kA] = of_a & ~of_b & ~summed_;
    own_[kB] = of_b & ~of_a & ~summed_;
  }

  void run() {
    if (size(stack_ | own_[kA] | own_[kB]) == 0) return;
    for (const int operand : {kA, kB}) {
      if (!is_one_run(operand, summed_, nullptr)) copy_operand(operand);
    }
    if (contraction_.as_vectors) return multiply_vectors();
    for (const int operand : {kA, kB}) join_own_axes(operand);
    multiply_matrices();
    if (arrays_[kOut].is_temporary()) assign(context_, arrays_[kOut].view, out_);
  }

 private:
  double size(Mask mask) const {
    double product = 1;
    for (; mask; mask &= mask - 1) product *= static_cast<double>(extents_[__builtin_ctzll(mask)]);
    return product;
  }

  Loop loop_of(int axis) const {
    return {extents_[axis],
            {step(arrays_[kA].view, axis), step(arrays_[kB].view, axis), step(arrays_[kOut].view, axis)}};
  }

  // Kept axes go in the order of the result's memory. Summed ones stay in C order.
  void find_loops(Mask mask, Loops<3>& loops) const {
    for (; mask; mask &= mask - 1) loops.push(loop_of(__builtin_ctzll(mask)));
    loops.sort_by(kOut);
    loops.coalesce();
  }

  // Whether an array walks some axes as one, when they are ordered as `AxisOrder::append` does it.
  bool is_one_run(int array, Mask mask, const View* model) const {
    if ((mask & (mask - 1)) == 0 || size(mask) == 0) return true;
    AxisOrder order;
    order.append(mask, model);
    const View& x = arrays_[array].view;
    for (int i = 1; i < order.count; ++i) {
      if (step(x, order.axes[i - 1]) != step(x, order.axes[i]) * extents_[order.axes[i]]) return false;
    }
    return true;
  }

  // The copy's innermost group is the one that has the original's innermost axis.
  void copy_operand(int operand) {
    AxisOrder given, order;
    given.append(axes_of(arrays_[operand].view), &arrays_[operand].view);
    const bool ends_with_own = own_[operand] & bit(given.axes[given.count - 1]);
    order.append(stack_, &out_);
    if (ends_with_own) order.append(summed_);
    order.append(own_[operand], &out_);
    if (!ends_with_own) order.append(summed_);
    arrays_[operand].copy(context_, order, extents_);
  }

  // Makes the rows or the columns one axis, if that repays the copies.
  void join_own_axes(int operand) {
    const Mask own = own_[operand], other = own_[1 - operand];
    if ((own & (own - 1)) == 0 || size(stack_ | own | other | summed_) <= kFewTerms) return;
    Loops<3> loops;
    find_loops(own, loops);
    // A short run repeats the packing of the other operand. That costs less than a copy only if the other is smaller.
    const auto run = static_cast<double>(loops[loops.depth() - 1].extent);
    if (run >= kLongRun || run >= size(other)) return;
    if (!is_one_run(operand, own, &out_)) copy_operand(operand);
    if (is_one_run(kOut, own, &out_) || run >= size(summed_)) return;
    AxisOrder order;
    for (const Mask group : {stack_, own_[kA], own_[kB]}) order.append(group, &out_);
    arrays_[kOut].allocate(order, extents_);
  }

  Loop depth() const {
    if (!summed_) return {1, {}};
    Loop loop = loop_of(63 - __builtin_clzll(summed_));
    loop.extent = static_cast<Index>(size(summed_));
    return loop;
  }

  void multiply_vectors() const {
    Loops<3> kept;
    find_loops(stack_ | own_[kA] | own_[kB], kept);
    const bool conjugates = contraction_.conjugates && is_complex(contraction_.compute);
    dots(context_, {contraction_.compute, conjugates, arrays_[kA].view, arrays_[kB].view, out_, depth()}, kept);
  }

  void multiply_matrices() const {
    Loops<3> stack;
    find_loops(stack_, stack);
    Loop sides[2];
    for (const int operand : {kA, kB}) {
      Loops<3> own;
      find_loops(own_[operand], own);
      sides[operand] = own.take_innermost();
      for (int i = 0; i < own.depth(); ++i) stack.push(own[i]);
    }
    stack.sort_by(kOut);
    const DotStack sums = {contraction_.compute, false,  arrays_[kA].view, arrays_[kB].view,
                           arrays_[kOut].view,   depth()};
    if (is_interleaved(sums, sides[kA].extent, sides[kB].extent, stack)) {
      if (is_tracing) trace("contract", {&sums.a, &sums.b}, "interleaved");
      return multiply_interleaved(context_, sums, sides[kA], sides[kB], stack);
    }
    LoopView a(arrays_[kA].view, kA), b(arrays_[kB].view, kB), out(arrays_[kOut].view, kOut);
    for (int i = 0; i < stack.depth(); ++i) {
      for (LoopView* x : {&a, &b, &out}) x->push(stack[i]);
    }
    a.push(sides[kA]);
    a.push(depth());
    b.push(depth());
    b.push(sides[kB]);
    out.push(sides[kA]);
    out.push(sides[kB]);
    matmul(context_, contraction_.compute, a.view, b.view, out.view);
  }

  const Context& context_;
  const Contraction& contraction_;
  const View& out_;
  StandIn arrays_[3];
  Index extents_[kMaxDims];
  Mask summed_, stack_, own_[2];  // None has an axis of length one.
};

}  // namespace

void contract(const Context& context, const Contraction& contraction, const View& a, const View& b, const View& out) {
  Contractor(context, contraction, a, b, out).run();
}

void contract(const Context& context, const Contraction& contraction, const View& x, const View& out) {
  // A reduction takes its axes in the order of their strides, and those along which nothing moves outermost.
  const auto rank = [&](int axis) { return static_cast<std::size_t>(magnitude(x.strides[axis]) - 1); };
  AxisOrder summed;
  summed.append(axes_of(x) & contraction.axes);
  bool is_in_order = true;
  for (int i = 1; i < summed.count; ++i) is_in_order &= rank(summed.axes[i - 1]) >= rank(summed.axes[i]);
  StandIn values(x);
  if (!is_in_order && order_matters(kSum, contraction.compute)) {
    AxisOrder order;
    order.append(axes_of(x));
    values.copy(context, order, x.shape);
  }
  reduce(context, {kSum, contraction.compute, contraction.axes}, values.view, out);
}

}  // namespace tc
