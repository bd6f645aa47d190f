// Where a driver writes: in `out` if that spoils nothing, and otherwise in new memory.
#pragma once

#include <memory>

#include "call/call.hpp"
#include "call/shapes.hpp"

namespace tc::call {

// Memory for a dense view, whose `data` it sets.
std::unique_ptr<char[]> allocate_for(View& view);

class Result {
 public:
  // Whether the call has no `out`, or one of this shape.
  static bool fits(const Call& call, const Shape& shape);

  // The first `read_anywhere` inputs may be read at any time. The others are read in step with the writing, and so may
  // be `out` itself. New memory is laid out like the `models`.
  struct Inputs {
    const View* views;
    int count, read_anywhere;
    const View* models = nullptr;
    int model_count = 0;
  };
  static bool is_safe(const View& out, const Inputs& inputs);
  Result(Call& call, DType dtype, const Shape& shape, const Inputs& inputs);

  // Once the driver has finished.
  void deliver() {
    if (is_temporary_) assign(call_, view, call_.out);
  }

  View view;

 private:
  Call& call_;
  bool is_temporary_ = false;
  Index strides_[kMaxDims];
  std::unique_ptr<char[]> memory_;
};

}  // namespace tc::call
