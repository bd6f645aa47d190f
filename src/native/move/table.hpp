// The kernels that move data by a mask or by indices, and those of running sums and their kin.
#pragma once

#include "view.hpp"

namespace tc {

// Stretches of `bytes` each, which lie `step` apart. One is an element, or a whole row.
struct Items {
  char* data;
  Index step, bytes;
};

// The items for which a byte of `mask` is not zero go with those of `chosen`, in order. These touch, or else have no
// step. Only `chosen_count` of them are used, even if another thread has changed the mask since it was counted.
struct Masked {
  Items all;
  const char* mask;
  Index count;
  char* chosen;
  Index chosen_step, chosen_count;
};

// Each of `lines` lines of `out` gets the running results of that line of `x`, which may be the very same elements.
struct Scan {
  char* out;
  Index out_line, out_step;
  const char* x;
  Index x_line, x_step;
  Index lines, length;
};
using ScanFn = void (*)(const Scan&);

enum ScanOp : int { kRunningSum, kRunningProduct, kRunningMax, kRunningMin, kScanOpCount };

struct MoveKernels {
  Index (*count)(const char* mask, Index count);
  void (*compress)(const Masked&);
  void (*expand)(const Masked&);
  // Finds the offset of each int64 index, which may count from the end, and if it `continues` adds the one that is
  // there. Says whether all are within `length`.
  bool (*add_offsets)(Index* offsets, bool continues, const char* indices, Index count, Index length, Index step);
  void (*gather)(char* out, const Items& source, const Index* offsets, Index count);
  // Copies past the cache.
  void (*stream)(char* out, const char* x, Index bytes);
  ScanFn scan[kScanOpCount][kDTypeCount];
};

}  // namespace tc
