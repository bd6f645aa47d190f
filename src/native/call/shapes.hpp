// Broadcasting, and the order in which a new array's axes lie in memory.
#pragma once

#include "view.hpp"

namespace tc::call {

struct Shape {
  int ndim = 0;
  Index extents[kMaxDims];

  void push(Index extent) { extents[ndim++] = extent; }

  // Says whether the two fit.
  bool broadcast_with(int other_ndim, const Index* other) {
    if (const int more = other_ndim - ndim; more > 0) {
      for (int i = other_ndim - 1; i >= 0; --i) extents[i] = i >= more ? extents[i - more] : 1;
      ndim = other_ndim;
    }
    Index* own = extents + ndim - other_ndim;
    for (int i = 0; i < other_ndim; ++i) {
      if (own[i] == 1) own[i] = other[i];
      if (other[i] != 1 && other[i] != own[i]) return false;
    }
    return true;
  }
};

inline bool broadcasts_to(const View& x, int ndim, const Index* extents) {
  if (x.ndim > ndim) return false;
  for (int i = 0; i < x.ndim; ++i) {
    if (x.shape[i] != 1 && x.shape[i] != extents[ndim - x.ndim + i]) return false;
  }
  return true;
}

// A double, since a broadcast view may have more elements than an Index holds.
inline double element_count(const View& x) {
  double count = 1;
  for (int i = 0; i < x.ndim; ++i) count *= static_cast<double>(x.shape[i]);
  return count;
}

// The strides of a dense array. As in NumPy, its axes lie in the order of those of the `models`, which broadcast to
// it, and in C order where they disagree. Returns whether that is another order than C's.
bool lay_out_like(const View* models, int count, DType dtype, int ndim, const Index* shape, Index* strides);

}  // namespace tc::call
