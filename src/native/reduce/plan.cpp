#include "reduce/plan.hpp"

#include <cmath>
#include <stdexcept>

#include "runtime/scratch.hpp"
#include "runtime/subtrees.hpp"

namespace tc {
namespace {

constexpr Index kEndless = Index{1} << 62;  // A leaf that holds any axis whole.

// The kernels for 16-bit floats accumulate in float32, so they serve that type too, and need no converter.
DType value_type_of(const Reduction& reduction, const View& x, const View* weights) {
  if (reduction.is_statistic()) return accumulator_of(reduction.compute);
  const bool alike = !weights || weights->dtype == x.dtype;
  return reduction.compute == kFloat32 && is_half(x.dtype) && alike ? x.dtype : reduction.compute;
}

int settling_value(ReduceOp op) {
  if (op == kOr || op == kSum || op == kMax || op == kArgMax) return 1;
  return op == kAnd || op == kProd || op == kMin || op == kArgMin ? 0 : -1;
}

bool is_byte(DType dtype) { return dtype == kInt8 || dtype == kUInt8; }

Index power_of_two_within(Index n) { return left_leaves(n + 1); }

}  // namespace

ReducePlan::ReducePlan(const KernelTable& kernels, const Reduction& reduction, const View& x, const View* given,
                       const View& out, const View* addend)
    : reduction(reduction),
      stored_size(size_of(x.dtype)),
      value_type(value_type_of(reduction, x, given)),
      reader(kernels, x, reduction.is_statistic() ? reduction.compute : value_type, value_type),
      weight_reader(kernels, given ? Encoding(*given) : Encoding(value_type), value_type) {
  choose_kernels(kernels);
  if (!last.kernel.along) throw std::invalid_argument("the reduction is not defined for this dtype");
  if (given) {
    weights = given->data;
    weight_step = given->strides[0];
  }
  arrange_axes(x, out, addend);
  if (weight_reader.is_identity()) weight_reading = Reading::kInPlace;
  walk = choose_direction(kernels);
  if (is_along()) {
    plan_along(kernels, x, given);
  } else if (walk == Walk::kDense) {
    plan_dense();
  } else {
    plan_across();
  }
  // The kernels for the walks along look for themselves whether their results are settled.
  if (settling >= 0 && !is_along()) leaf = lesser(leaf, kRowsPerLook);
}

void ReducePlan::choose_kernels(const KernelTable& kernels) {
  const auto statistic = [&](StatisticOp op) { return &kernels.statistic[op][value_type]; };
  const ReduceOp op = reduction.op;
  last.kernel = kernels.reduce[op][value_type];
  if (reduction.scaled) last.kernel = kernels.scaled_product[value_type];
  if (reduction.skips_nan) {
    if (op != kSum && op != kMax && op != kMin)
      throw std::invalid_argument("the reduction has no kernel that skips NaN");
    last.kernel = *statistic(op == kSum ? kNumberSum : op == kMax ? kNumberMax : kNumberMin);
    if (reduction.mean) last.companion = statistic(kGapCount);
  }
  if (reduction.summand == kSquaredDeviation) centring = last;
  if (is_centred()) last = {*statistic(reduction.skips_nan ? kNumberDeviations : kDeviations)};
  if (reduction.opposite) {
    last.companion = &kernels.reduce[op == kMax ? kMin : kMax][value_type];
  } else if (value_type == kBool) {
    settling = settling_value(op);
  }
}

bool ReducePlan::is_settled(const char* partials, Index count) const {
  if (settling < 0) return false;
  const char* values = partials + (finds_positions() ? sizeof(Index) : 0);
  for (Index i = 0; i < count; ++i) {
    if (values[i * partial_size()] != settling) return false;
  }
  return true;
}

void ReducePlan::arrange_axes(const View& x, const View& out, const View* addend) {
  for (int i = 0, kept = 0; i < x.ndim; ++i) {
    if (reduction.axes >> i & 1) {
      runs.push({x.shape[i], {x.strides[i]}});
    } else {
      const int axis = out.ndim == x.ndim ? i : kept++;
      outer.push(
          {x.shape[i], {x.strides[i], out.strides[axis], addend ? broadcast_stride(*addend, axis, out.ndim) : 0}});
    }
  }
  count = runs.size();
  if (!finds_positions()) runs.sort_by(0);  // A position counts in C order.
  runs.coalesce();
  run = runs.take_innermost();
  outer.sort_by(kX);
  outer.coalesce();
  const bool tiny = outer.depth() > 1 && outer[outer.depth() - 1].extent * count < kFewInnerValues;
  width_is_outer = tiny && outer.longest() < outer.depth() - 1;
  width = width_is_outer ? outer.take(outer.longest()) : outer.take_innermost();
}

// The `plan_` functions below refine kAlong and kAcross.
Walk ReducePlan::choose_direction(const KernelTable& kernels) const {
  const Index size = size_of(value_type), step = magnitude(width.stride[kX]);
  const bool has_dense_rows = reader.is_identity() && run.stride[0] == size && width.stride[kX] == count * size;
  const bool is_narrow = count > 1 && count <= kMostNarrowValues && kernels.dots[value_type].narrow_rows;
  if (reduction.op == kDot && has_dense_rows && is_narrow) return Walk::kNarrowRows;
  if (count == 0 || width.extent == 0) return Walk::kAcross;
  if (width.extent == 1) return Walk::kAlong;
  Index most_short = kShortRun;
  if (last.kernel.suits_short_rows && run.stride[0] == size && !reduction.source) most_short = kShortForRowKernels;
  if (finds_positions()) most_short = kShortForPositions;
  const bool is_short = run.extent <= most_short || run.extent * size <= kShortRunBytes;
  const bool are_windows = step == size && count <= kLanes;  // They are a correlation's, and need no transposing.
  if ((is_short || are_windows) && width.extent >= kResultsWorthTransposing) return Walk::kAcross;
  if (step == 0 || step >= magnitude(run.stride[0])) return Walk::kAlong;
  const bool is_dense = width.extent * size <= kNarrowRowBytes && count >= 2 * kLanes;
  return is_dense && !weights && !finds_positions() ? Walk::kDense : Walk::kAcross;
}

void ReducePlan::plan_along(const KernelTable& kernels, const View& x, const View* given) {
  const Index size = size_of(value_type);
  const Source* source = reduction.source;
  if (walk == Walk::kNarrowRows) last.kernel.along = kernels.dots[value_type].narrow_rows;
  if (can_read_in_place() && (run.stride[0] == size || count == 1)) reading = Reading::kInPlace;
  if (weights && weight_step != size && count != 1) weight_reading = Reading::kByLeaf;
  if (!source && runs.depth() == 0 && run.stride[0] == stored_size && !x.swapped && is_integer(value_type)) {
    AlongFn widening = nullptr;
    if (reduction.op == kSum && size == 8) widening = kernels.widening_sum[x.dtype];
    if (given && size == 4 && is_byte(x.dtype) && is_byte(given->dtype) && weight_step == 1) {
      widening = kernels.byte_dot[x.dtype == kInt8][given->dtype == kInt8];
    }
    if (widening) {
      last.kernel.along = widening;
      reading = Reading::kInPlace;
      weight_reading = Reading::kInPlace;
    }
  }
  block = lesser(width.extent, kMostAlongRows);
  leaf = is_direct() && weight_reading == Reading::kInPlace ? kEndless : greater(kChunk, kFirstLevelBytes / size);
  if (source) leaf *= 2;  // Memory idles between two calls of a source, which costs more than the larger buffer does.
  if (!is_direct()) buffer_size = greater(kFirstLevelBytes, leaf * size);
  if (source && source->crosswise) {
    if (runs.depth()) leaf = greater(leaf, lesser(kCrosswiseBytes / size, power_of_two_within(count)));
    buffer_size = greater(leaf * size, lesser(kCrosswiseBytes, block * lesser(leaf, count) * size));
  }
  const bool can_stream = walk == Walk::kAlong && is_direct() && !finds_positions() && !reduction.scaled;
  if (can_stream && results() * count >= kUncachedBytes / stored_size) {
    // Long weights are a second stream, and rows that go together share its loads.
    const bool has_long_weights = weights && count * size > kFirstLevelBytes;
    walk = kernels.prefers_one_stream && !has_long_weights ? Walk::kAlongFetching : Walk::kAlongInStreams;
  }
  // A lone dot product has two streams already, and more do not help it.
  if (walk == Walk::kAlongInStreams && !weights && width.extent == 1) leaf = kStreams * kStreamBytes / stored_size;
  if (is_direct() && companion()) leaf = kCompanionBytes / size / (width.extent == 1 ? 1 : kStreams);
  if (has_centring()) {
    const Index rows = kRereadBytes / (count * stored_size), least = walk == Walk::kAlongInStreams ? kStreams : 1;
    block = lesser(block, rows > kRowGroup ? rows / kRowGroup * kRowGroup : greater(rows, least));
  }
  if (settling >= 0 && count > leaf) block = 1;  // No row waits for another to be settled.
}

// The length of each of so many like parts of the width. So many results fill whole cache lines, whatever their size.
Index ReducePlan::even_block(Index parts) const {
  return lesser(width.extent, round_up(ceil_div(width.extent, greater(1, parts)), kLineBytes));
}

void ReducePlan::plan_across() {
  const Index size = size_of(value_type);
  if (can_read_in_place() && width.stride[kX] == size) reading = Reading::kInPlace;
  if (is_ordered()) walk = Walk::kLaneByLane;
  leaf = is_ordered() || !is_direct() || weight_reading != Reading::kInPlace ? kChunk : kEndless;
  block = even_block(ceil_div(width.extent * partial_size(), is_direct() ? kWholeRowBytes : kFirstLevelBytes));
  const Index row = block * size, leaf_bytes = lesser(count, leaf) * magnitude(run.stride[0]);
  if (!is_direct()) {
    // Converting row by row suits rows that are long and lie together in memory.
    if (row >= kLongRowBytes && magnitude(run.stride[0]) >= magnitude(width.stride[kX])) reading = Reading::kByRows;
    const Index rows = reading == Reading::kByLeaf ? greater(1, lesser(count, leaf)) : kMostAcrossLanes;
    if (reading == Reading::kByLeaf)
      block = lesser(block, greater(kFirstLevelBytes / (rows * size), kNarrowRowBytes / size));
    buffer_size = rows * Scratch::room(block * size);
  } else if (!is_ordered()) {
    const bool rows_share_pages = row > kLongRowBytes && row < kPageBytes;
    if (rows_share_pages && leaf_bytes >= kFarBytes && !finds_positions()) walk = Walk::kAcrossInBands;
  } else if (leaf_bytes <= (row <= kNarrowRowBytes ? kCompactNarrowBytes : kCompactBytes)) {
    walk = Walk::kFourLanes;
  } else {
    const bool is_stream = row >= kLeastStreamBytes;
    // A companion would find none of a sweep's long rows in cache.
    const bool crowds_cache = row >= kLeastUnsweptBytes || (companion() && is_stream);
    if (count > (is_stream ? kLongRowsPerLane : kShortRowsPerLane) * kLanes && !crowds_cache) walk = Walk::kSweep;
  }
}

void ReducePlan::plan_dense() {
  const Index size = size_of(value_type), row = width.extent * size;
  if (can_read_in_place() && width.stride[kX] == size && run.stride[0] == row) reading = Reading::kInPlace;
  block = width.extent;
  // Where the order is free, enough rows go together to fill several vectors whatever the row's length.
  dense_rows = is_ordered() ? kLanes : greater(kLanes, kNarrowRowBytes / size);
  leaf = kChunk;
  if (!is_ordered()) leaf = is_direct() ? kEndless : greater(kChunk, power_of_two_within(kFirstLevelBytes / row));
  if (!is_direct()) buffer_size = leaf * row;
}

double ReducePlan::source_nanoseconds() const {
  return reduction.source ? static_cast<double>(count) * reduction.source->nanoseconds : 0;
}

double ReducePlan::nanoseconds() const {
  // Weights that serve many results stay in cache, and cost nothing unless they are complex.
  const Index factor = weights && (results() == 1 || is_complex(value_type)) ? 2 : 1;
  const Index kernel_count = 1 + has_centring() + (companion() != nullptr);
  const double bytes = static_cast<double>(count) * static_cast<double>(stored_size * factor * kernel_count);
  const double speed = is_direct() || reduction.source ? kDirectBytesPerNanosecond : kConvertedBytesPerNanosecond;
  const double folding = walk == Walk::kNarrowRows ? 0 : kFoldNanoseconds;
  return static_cast<double>(results()) * (folding + bytes / speed + source_nanoseconds());
}

void ReducePlan::cut(Index threads, Index even_tasks) {
  const Index total = results();
  const auto for_source =
      static_cast<Index>(static_cast<double>(total) * source_nanoseconds() / kSourceTaskNanoseconds);
  const Index for_interrupts = greater(total * count / kTaskValues, for_source);
  tasks = greater(even_tasks, for_interrupts);
  // Rows that are reduced along can go to different threads at no cost.
  if (is_along()) block = lesser(block, ceil_div(total, tasks));

  const Index subtrees = blocks() < tasks ? greater(tasks, kEvenShare * threads) : 1;
  const Index most_pieces = lesser(ceil_div(subtrees, blocks()), kPiecesBytes / partial_size() / total);
  piece = most_pieces > 1 ? piece_length(count, kChunk, 2 * most_pieces - 1) : count;
  if (is_along() || walk == Walk::kDense || threads == 1) return;
  // Whole rows stream best, so they are cut only as far as it takes to keep the threads busy.
  const double pieces = piece < count ? static_cast<double>(count) / static_cast<double>(piece) : 1;
  for (Index parts = ceil_div(width.extent, block); block > kLineBytes; block = even_block(++parts)) {
    const double turns = static_cast<double>(blocks()) * pieces / static_cast<double>(threads);
    const bool is_even = turns >= kLeastBusyShare * std::ceil(turns - kSliver);
    if (turns >= kLeastBusyShare && (is_even || block * partial_size() < 2 * kLeastStreamBytes)) break;
  }
}

std::string ReducePlan::describe() const {
  constexpr const char* kWalks[] = {"along",           "along in streams", "along, fetching", "narrow rows", "across",
                                    "across in bands", "lane by lane",     "four lanes",      "sweep",       "dense"};
  std::string text = kWalks[static_cast<int>(walk)] + (" " + std::to_string(block));
  if (!is_direct()) text += reading == Reading::kByLeaf ? ", converts leaves" : ", converts rows";
  if (piece < count) text += ", " + std::to_string(ceil_div(count, piece)) + " pieces";
  return text;
}

}  // namespace tc
