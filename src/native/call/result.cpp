#include "call/result.hpp"

#include <algorithm>
#include <cstring>

#include "call/overlap.hpp"
#include "runtime/loops.hpp"

namespace tc::call {
namespace {

// One element after another, since threads and tiles would let chance decide which of two that overlap is kept.
void assign_in_order(const Context& context, const View& x, const View& out) {
  const DefaultFloatMode float_mode;
  Loops<2> rows;
  for (int i = 0; i < out.ndim; ++i) rows.push({out.shape[i], {broadcast_stride(x, i, out.ndim), out.strides[i]}});
  const auto [count, step] = rows.take_innermost();
  const Index together = magnitude(step[1]) < size_of(out.dtype) ? 1 : count;
  const Converter converter(*context.kernels, x, out);
  for (Index row = 0; row < rows.size(); ++row) {
    const auto at = rows.offsets(row);
    for (Index i = 0; i < count; i += together) {
      converter.run(out.data + at[1] + i * step[1], step[1], x.data + at[0] + i * step[0], step[0], together);
    }
  }
}

}  // namespace

std::unique_ptr<char[]> allocate_for(View& view) {
  constexpr std::uintptr_t kLineBytes = 64;
  constexpr double kMostBytes = 0x1p56;
  const double bytes = element_count(view) * static_cast<double>(size_of(view.dtype));
  if (bytes > kMostBytes) throw std::bad_alloc();
  std::unique_ptr<char[]> memory(new char[static_cast<std::size_t>(bytes) + kLineBytes]);
  view.data = memory.get() + -reinterpret_cast<std::uintptr_t>(memory.get()) % kLineBytes;
  return memory;
}

void assign(Call& call, const View& x, const View& out) {
  const Unlocked unlocked(call, element_count(out));
  if (may_overlap_itself(out)) return assign_in_order(call.context, x, out);
  tc::assign(call.context, x, out);
}

bool copy(Call& call, const View& x, const View& out) {
  if (!broadcasts_to(x, out.ndim, out.shape) || may_overlap_itself(out)) return false;
  if (are_same_elements(x, out)) return true;
  const Unlocked unlocked(call, element_count(out));
  if (!may_overlap(x, out)) {
    tc::assign(call.context, x, out);
  } else if (out.ndim == 1) {
    const Index size = size_of(out.dtype);
    if (x.dtype != out.dtype || out.strides[0] != size || broadcast_stride(x, 0, 1) != size) return false;
    std::memmove(out.data, x.data, static_cast<std::size_t>(out.shape[0] * size));
  } else {
    Index strides[kMaxDims];
    View saved = {nullptr, out.dtype, false, x.ndim, x.shape, strides};
    lay_out_like(&x, 1, saved.dtype, x.ndim, x.shape, strides);
    const auto memory = allocate_for(saved);
    tc::assign(call.context, x, saved);
    tc::assign(call.context, saved, out);
  }
  return true;
}

bool Result::is_safe(const View& out, const Inputs& inputs) {
  for (int k = 0; k < inputs.count; ++k) {
    const View& x = inputs.views[k];
    if (!spans_meet(x, out) || (k >= inputs.read_anywhere && are_same_elements(x, out))) continue;
    if (may_overlap(x, out)) return false;
  }
  return !may_overlap_itself(out);
}

bool Result::fits(const Call& call, const Shape& shape) {
  const View& out = call.out;
  return !call.has_out || std::equal(out.shape, out.shape + out.ndim, shape.extents, shape.extents + shape.ndim);
}

Result::Result(Call& call, DType dtype, const Shape& shape, const Inputs& inputs) : call_(call) {
  if (call.has_out && is_safe(call.out, inputs)) {
    view = call.out;
    return;
  }
  is_temporary_ = call.has_out;
  view = {reinterpret_cast<char*>(&call.scalar), dtype, false, shape.ndim, shape.extents, strides_};
  if (shape.ndim == 0 && (call.allows_scalar || is_temporary_)) return;
  const bool needs_strides = !call.host || (shape.ndim > 1 && inputs.model_count > 0);
  const bool is_permuted =
      needs_strides && lay_out_like(inputs.models, inputs.model_count, dtype, shape.ndim, shape.extents, strides_);
  if (!call.host) {
    memory_ = allocate_for(view);
  } else if (call.host->allocate(&call, dtype, shape.ndim, shape.extents, is_permuted ? strides_ : nullptr, &view)) {
    throw Interrupted{};
  }
}

}  // namespace tc::call
