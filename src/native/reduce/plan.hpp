// How a reduction walks its input, and how it is cut into tasks. Nothing decided here changes the result's bits.
#pragma once

#include "convert/converter.hpp"
#include "reduce/reduce.hpp"
#include "runtime/loops.hpp"

namespace tc {

// Half of the first-level cache, which is what a buffer or a block of partial results may fill.
constexpr Index kStagedBytes = 16 << 10;
// How much a kernel reads before its companion does. The second-level cache holds it easily.
constexpr Index kCompanionBytes = 256 << 10;

// One reading of the values. A companion takes each piece just after the kernel has, while that is still in cache. Its
// partial results are as large as the kernel's, or twice that.
struct Round {
  ReduceKernel kernel;
  const ReduceKernel* companion = nullptr;
};

// The reduced axes count as one axis of `count` values. The results are computed `block` at a time along one kept
// axis, `width`, for each visit of the other kept axes, `outer`.
struct ReducePlan {
  enum Walk {
    kAlong,   // Vectors run along the reduced axis.
    kAcross,  // Vectors run along `width`.
    kDense,   // `width` is so short that a vector holds several whole rows.
  };
  enum { kX, kOut, kAddend };

  // `weights` is null unless this is a dot product.
  ReducePlan(const KernelTable& kernels, const Reduction& reduction, const View& x, const View* weights,
             const View& out, const View* addend);

  // Sets `tasks` and `piece`, and may shorten `block`. `even_tasks` would suit work that divides evenly.
  void cut(Index threads, Index even_tasks);

  // A guess of the time on one thread, for values that lie in memory at this size.
  double nanoseconds(Index value_bytes) const;

  Index results() const { return outer.size() * width.extent; }
  Index blocks() const { return outer.size() * ceil_div(width.extent, block); }
  bool is_ordered() const { return last.kernel.across_lanes != nullptr; }
  Index partial_size() const { return last.kernel.partial_size; }
  bool has_centring() const { return centring.kernel.along != nullptr; }
  const ReduceKernel* companion() const { return last.companion ? last.companion : centring.companion; }

  // Whether no later value could change any of these partial results.
  bool is_settled(const char* partials, Index count) const;

  DType value_type;  // The type that the kernel reads.
  Round centring{};  // For deviations from the mean: the sums that give it.
  Round last{};
  Converter reader, weight_reader;
  const Source* source;  // If there is one, it takes the place of `reader`.
  const char* weights = nullptr;
  Index weight_step = 0;
  bool positions;
  bool centred;       // The last round's kernel wants centres.
  int settling = -1;  // For bools: the value that settles a result, if one does.

  Loops<3> outer;
  Loops<3>::Loop width;
  bool width_is_outer;  // The other kept axes lie inside `width` in memory.
  Loops<1> runs;        // The reduced axes but the innermost, which is `run`.
  Loops<1>::Loop run;
  Index count;

  Walk walk;
  bool direct;           // The kernel reads `x` where it lies.
  bool staged = false;   // For kAcross: whole leaves are converted at once, not row by row.
  bool compact = false;  // For kAcross: a leaf stays in cache while it is read in any order.
  bool sweeps = false;   // For kAcross: the lanes advance together, not one after the other.
  bool direct_weights = true;
  bool has_narrow_rows;      // For kAlong: a dot product takes the kernel for dense rows of a few values.
  bool from_memory = false;  // For kAlong: the input is too large for the caches.
  Index block;
  Index leaf;        // The values in one leaf of the tree: a power of two, in whole chunks where order matters.
  Index dense_rows;  // For kDense: the rows that are taken as one.
  Index buffer_size = 0;

  Index tasks;
  Index piece;  // The values in each subtree that is computed apart.

 private:
  void choose_kernels(const KernelTable& kernels, const Reduction& reduction);
  void arrange_axes(const Reduction& reduction, const View& x, const View& out, const View* addend);
  AlongFn narrow_rows_kernel(const KernelTable& kernels) const;
  Walk choose_walk() const;
  void plan_along(const KernelTable& kernels, const Reduction& reduction, const View& x, const View* weights);
  void plan_across();
  void plan_dense();
  double source_nanoseconds() const;
};

}  // namespace tc
