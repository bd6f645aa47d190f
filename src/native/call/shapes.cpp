#include "call/shapes.hpp"

#include "runtime/loops.hpp"

namespace tc::call {
namespace {

enum Verdict { kKeep, kIndifferent, kExchange };

// One model that would keep two axes in their order outvotes the others.
Verdict verdict_on(const View* models, int count, int outer, int inner, int ndim) {
  Verdict verdict = kIndifferent;
  for (int k = 0; k < count; ++k) {
    const Index outer_step = magnitude(broadcast_stride(models[k], outer, ndim));
    const Index inner_step = magnitude(broadcast_stride(models[k], inner, ndim));
    if (outer_step == 0 || inner_step == 0) continue;
    if (outer_step >= inner_step) return kKeep;
    verdict = kExchange;
  }
  return verdict;
}

}  // namespace

bool lay_out_like(const View* models, int count, DType dtype, int ndim, const Index* shape, Index* strides) {
  int order[kMaxDims];
  bool is_permuted = false;
  // Each axis in turn sinks past the inner ones that the models put outside it.
  for (int axis = ndim - 1; axis >= 0; --axis) {
    int place = axis;
    for (int i = axis + 1; i < ndim; ++i) {
      const Verdict verdict = verdict_on(models, count, axis, order[i], ndim);
      if (verdict == kKeep) break;
      if (verdict == kExchange) place = i;
    }
    for (int i = axis; i < place; ++i) order[i] = order[i + 1];
    order[place] = axis;
    is_permuted |= place != axis;
  }
  auto stride = static_cast<std::size_t>(size_of(dtype));  // It may wrap, for a size that no allocator will grant.
  for (int i = ndim - 1; i >= 0; --i) {
    strides[order[i]] = static_cast<Index>(stride);
    stride *= static_cast<std::size_t>(shape[order[i]]);
  }
  return is_permuted;
}

}  // namespace tc::call
