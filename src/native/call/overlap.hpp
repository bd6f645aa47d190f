// Whether views share memory. Where proving that they do not would take long, they count as if they did.
#pragma once

#include "view.hpp"

namespace tc::call {

// From the lowest byte of a view to just past its highest. An empty one has no bytes.
struct Span {
  std::intptr_t low, high;
};

inline Span span_of(const View& x) {
  const auto start = reinterpret_cast<std::intptr_t>(x.data);
  Span span = {start, start + size_of(x.dtype)};
  for (int i = 0; i < x.ndim; ++i) {
    if (x.shape[i] == 0) return {0, 0};
    const Index reach = (x.shape[i] - 1) * x.strides[i];
    span.low += lesser(reach, 0);
    span.high += greater(reach, 0);
  }
  return span;
}

inline bool spans_meet(const View& a, const View& b) {
  const Span p = span_of(a), q = span_of(b);
  return p.low < q.high && q.low < p.high;
}

bool may_overlap(const View& a, const View& b);
bool may_overlap_itself(const View& x);
bool are_same_elements(const View& a, const View& b);

}  // namespace tc::call
