// Moves data by masks and indices, joins arrays, and scans them. The caller has checked the shapes and placed the
// result, which overlaps no input.
#pragma once

#include <vector>

#include "call/call.hpp"
#include "move/table.hpp"

namespace tc::call {

// The items of an array whose first `axes` axes make one sequence, and whose others are dense. Says whether it is such.
bool find_items(const View& x, int axes, Items& items);

// A dense mask, counted in blocks so that threads can share it.
class Mask {
 public:
  Index count(Call& call, const View& mask);

  // `chosen` has an item for each true value, or only one if it has no step.
  void compress(Call& call, const Items& all, char* chosen) const;
  void expand(Call& call, const Items& all, char* chosen, Index chosen_step) const;

 private:
  void move(Call& call, void (*kernel)(const Masked&), const Items& all, char* chosen, Index chosen_step) const;

  const char* data_;
  Index length_, total_;
  std::vector<Index> starts_;  // For a long mask: the true values before each block, and before the end.
};

// As `map`, for the elements where a dense mask is true. Says whether each operand is a single value or dense in the
// shape of the mask, and has the formula's type.
bool map_where(Call& call, const Formula& formula, const View* operands, const View& mask);

// `indices` are dense integer arrays of one shape, for consecutive axes of `x` from `axis` on. `out` is dense. Says
// whether the further axes of `x` are dense, and every index is within its axis.
bool gather(Call& call, const View& x, int axis, const View* indices, int count, const View& out);

// Puts the parts into `out`, one after another along `axis`.
void join(Call& call, const View* parts, Index count, int axis, const View& out);

// The running results along an axis, in the type of `out`, which may be the very same elements as `x`.
bool can_scan(const Call& call, ScanOp op, DType dtype);
void scan(Call& call, ScanOp op, const View& x, int axis, const View& out);

}  // namespace tc::call
