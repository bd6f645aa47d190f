// A nest of loops over several strided operands at once.
#pragma once

#include <array>

#include "view.hpp"

namespace tc {

// The stride of `view` along `axis` of a shape of `ndim` axes that it is broadcast to.
inline Index broadcast_stride(const View& view, int axis, int ndim) {
  const int own = axis - (ndim - view.ndim);
  return own < 0 || view.shape[own] == 1 ? 0 : view.strides[own];
}

template <int Operands>
class Loops {
 public:
  using Offsets = std::array<Index, Operands>;
  struct Loop {
    Index extent;
    Offsets stride;
  };

  // Written out so that the loops stay uninitialised, which tiny calls can feel.
  Loops() {}

  int depth() const { return depth_; }
  const Loop& operator[](int i) const { return loops_[i]; }

  // Adds an innermost loop, unless it would run once.
  void push(const Loop& loop) {
    if (loop.extent != 1) loops_[depth_++] = loop;
  }

  Loop take(int i) {
    const Loop taken = loops_[i];
    for (--depth_; i < depth_; ++i) loops_[i] = loops_[i + 1];
    return taken;
  }

  // The innermost loop, or one that runs once if there is none.
  Loop take_innermost() { return depth_ ? take(depth_ - 1) : Loop{1, {}}; }

  // Which loop runs longest. There must be one.
  int longest() const {
    int best = depth_ - 1;
    for (int i = 0; i < depth_; ++i) {
      if (loops_[i].extent > loops_[best].extent) best = i;
    }
    return best;
  }

  // Moves the operand's smallest strides innermost, and the loops that do not move it outermost. Ties keep their order.
  void sort_by(int operand) {
    const auto key = [&](const Loop& loop) { return static_cast<std::size_t>(magnitude(loop.stride[operand]) - 1); };
    for (int i = 1; i < depth_; ++i) {
      for (int j = i; j > 0 && key(loops_[j - 1]) < key(loops_[j]); --j) std::swap(loops_[j - 1], loops_[j]);
    }
  }

  // Joins neighbours that every operand walks as one loop. The order of the visits stays the same.
  void coalesce() {
    for (int i = depth_ - 1; i > 0; --i) {
      bool joins = true;
      for (int k = 0; k < Operands; ++k) joins &= loops_[i - 1].stride[k] == loops_[i].stride[k] * loops_[i].extent;
      if (joins) {
        const Index outer = take(i - 1).extent;
        loops_[i - 1].extent *= outer;
      }
    }
  }

  Index size() const {
    Index product = 1;
    for (int i = 0; i < depth_; ++i) product *= loops_[i].extent;
    return product;
  }

  // Where each operand stands at the given visit.
  Offsets offsets(Index visit) const {
    Offsets result{};
    for (int i = depth_ - 1; i >= 0; --i) {
      const Index position = i ? visit % loops_[i].extent : visit;
      if (i) visit /= loops_[i].extent;
      for (int k = 0; k < Operands; ++k) result[k] += position * loops_[i].stride[k];
    }
    return result;
  }

 private:
  int depth_ = 0;
  Loop loops_[kMaxDims];
};

}  // namespace tc
