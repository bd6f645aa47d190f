// How a reduction walks its input, and how it is cut into tasks. Nothing decided here changes the result's bits.
#pragma once

#include <string>

#include "convert/converter.hpp"
#include "reduce/reduce.hpp"
#include "reduce/tuning.hpp"
#include "runtime/loops.hpp"

namespace tc {

enum class Walk {
  // Vectors run along the reduced axis.
  kAlong,
  kAlongInStreams,  // The input is too large for the caches, so it is read in several places at once.
  kAlongFetching,   // The same input on a CPU that prefers one stream, which the kernels prefetch.
  kNarrowRows,      // A dot product's rows are dense, and have a few values each.
  // Vectors run along a kept axis, and the order is free.
  kAcross,
  kAcrossInBands,  // Rows share pages, so each call takes one from each of several bands.
  // The same where the order is fixed.
  kLaneByLane,
  kFourLanes,  // A leaf stays in cache, so one call takes all the rows of four lanes.
  kSweep,      // All lanes advance together, so that memory is read in order.
  // The kept axis is so short that a vector holds several whole rows.
  kDense,
};

// How values reach the kernel: where they lie, or converted a leaf or a few rows at a time.
enum class Reading { kInPlace, kByLeaf, kByRows };

// One reading of the values. A companion takes each piece just after the kernel has, while that is still in cache. Its
// partial results are as large as the kernel's, or twice that.
struct Round {
  ReduceKernel kernel;
  const ReduceKernel* companion = nullptr;
};

// The reduced axes count as one axis of `count` values. The results are computed `block` at a time along one kept
// axis, `width`, for each visit of the other kept axes, `outer`.
struct ReducePlan {
  enum { kX, kOut, kAddend };

  // `weights` is null unless this is a dot product.
  ReducePlan(const KernelTable& kernels, const Reduction& reduction, const View& x, const View* weights,
             const View& out, const View* addend);

  // Sets `tasks` and `piece`, and may shorten `block`. `even_tasks` would suit work that divides evenly.
  void cut(Index threads, Index even_tasks);

  // A guess of the time on one thread.
  double nanoseconds() const;

  // For the trace and the tests. The size is `block`.
  std::string describe() const;

  Index results() const { return outer.size() * width.extent; }
  Index blocks() const { return outer.size() * ceil_div(width.extent, block); }
  bool is_along() const {
    return walk == Walk::kAlong || walk == Walk::kAlongInStreams || walk == Walk::kAlongFetching ||
           walk == Walk::kNarrowRows;
  }
  bool is_direct() const { return reading == Reading::kInPlace; }
  bool finds_positions() const { return reduction.op == kArgMax || reduction.op == kArgMin; }
  bool is_centred() const { return reduction.summand != kValueItself; }  // The last round's kernel wants centres.
  bool is_ordered() const { return last.kernel.across_lanes != nullptr; }
  Index partial_size() const { return last.kernel.partial_size; }
  bool has_centring() const { return centring.kernel.along != nullptr; }
  const ReduceKernel* companion() const { return last.companion ? last.companion : centring.companion; }

  // Whether no later value could change any of these partial results.
  bool is_settled(const char* partials, Index count) const;

  const Reduction reduction;  // Its source, if it has one, takes the place of `reader`.
  Index stored_size;          // Of a value in memory.
  DType value_type;           // The type that the kernel reads.
  Round centring{};           // For deviations from the mean: the sums that give it.
  Round last{};
  Converter reader, weight_reader;
  const char* weights = nullptr;
  Index weight_step = 0;
  int settling = -1;  // For bools: the value that settles a result, if one does.

  Loops<3> outer;
  Loops<3>::Loop width;
  bool width_is_outer;  // The other kept axes lie inside `width` in memory.
  Loops<1> runs;        // The reduced axes but the innermost, which is `run`.
  Loops<1>::Loop run;
  Index count;

  Walk walk;
  Reading reading = Reading::kByLeaf, weight_reading = Reading::kByLeaf;
  Index block;
  Index leaf;        // The values in one leaf of the tree: a power of two, in whole chunks where order matters.
  Index dense_rows;  // For kDense: the rows that are taken as one.
  Index buffer_size = 0;

  Index tasks;
  Index piece;  // The values in each subtree that is computed apart.

 private:
  void choose_kernels(const KernelTable& kernels);
  void arrange_axes(const View& x, const View& out, const View* addend);
  bool can_read_in_place() const { return !reduction.source && reader.is_identity() && runs.depth() == 0; }
  Walk choose_direction(const KernelTable& kernels) const;
  void plan_along(const KernelTable& kernels, const View& x, const View* weights);
  Index even_block(Index parts) const;
  void plan_across();
  void plan_dense();
  double source_nanoseconds() const;
};

}  // namespace tc
