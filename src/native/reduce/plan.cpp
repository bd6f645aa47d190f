// Every threshold here was tuned on an AMD Zen 3 with AVX2. tests/native/test_plans.cpp shows what they choose.
#include "reduce/plan.hpp"

#include <stdexcept>

#include "runtime/scratch.hpp"
#include "runtime/subtrees.hpp"

namespace tc {
namespace {

// A row of at most this many bytes is narrow: it fills no more than a few vectors.
constexpr Index kNarrowRowBytes = 128;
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
    : value_type(value_type_of(reduction, x, given)),
      reader(kernels, x, reduction.is_statistic() ? reduction.compute : value_type, value_type),
      weight_reader(kernels, given ? Encoding(*given) : Encoding(value_type), value_type),
      source(reduction.source),
      positions(reduction.op == kArgMax || reduction.op == kArgMin),
      centred(reduction.summand != kValueItself) {
  choose_kernels(kernels, reduction);
  if (!last.kernel.along) throw std::invalid_argument("the reduction is not defined for this dtype");
  if (given) {
    weights = given->data;
    weight_step = given->strides[0];
  }
  arrange_axes(reduction, x, out, addend);
  const AlongFn narrow = given ? narrow_rows_kernel(kernels) : nullptr;
  has_narrow_rows = narrow != nullptr;
  if (narrow) last.kernel.along = narrow;
  walk = narrow ? kAlong : choose_walk();
  direct = !source && reader.is_identity() && runs.depth() == 0;
  direct_weights = weight_reader.is_identity();
  if (walk == kAlong) plan_along(kernels, reduction, x, given);
  if (walk == kAcross) plan_across();
  if (walk == kDense) plan_dense();
  // The kernels for the other walks look for themselves whether their results are settled.
  constexpr Index kRowsPerLook = 4 * kChunk;
  if (settling >= 0 && walk != kAlong) leaf = lesser(leaf, kRowsPerLook);
}

void ReducePlan::choose_kernels(const KernelTable& kernels, const Reduction& reduction) {
  const auto statistic = [&](StatisticOp op) { return &kernels.statistic[op][value_type]; };
  const ReduceOp op = reduction.op;
  last.kernel = kernels.reduce[op][value_type];
  if (reduction.scaled) last.kernel = kernels.scaled_product[value_type];
  if (reduction.skips_nan) {
    last.kernel = *statistic(op == kSum ? kNumberSum : op == kMax ? kNumberMax : kNumberMin);
    if (reduction.mean) last.companion = statistic(kGapCount);
  }
  if (reduction.summand == kSquaredDeviation) centring = last;
  if (centred) last = {*statistic(reduction.skips_nan ? kNumberDeviations : kDeviations)};
  if (reduction.opposite) {
    last.companion = &kernels.reduce[op == kMax ? kMin : kMax][value_type];
  } else if (value_type == kBool) {
    settling = settling_value(op);
  }
}

bool ReducePlan::is_settled(const char* partials, Index count) const {
  if (settling < 0) return false;
  const char* values = partials + (positions ? sizeof(Index) : 0);
  for (Index i = 0; i < count; ++i) {
    if (values[i * partial_size()] != settling) return false;
  }
  return true;
}

void ReducePlan::arrange_axes(const Reduction& reduction, const View& x, const View& out, const View* addend) {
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
  if (!positions) runs.sort_by(0);  // A position counts in C order.
  runs.coalesce();
  run = runs.take_innermost();
  outer.sort_by(kX);
  outer.coalesce();
  constexpr Index kFewValues = 128;  // With fewer under the innermost kept axis, a longer one becomes the width.
  const bool tiny = outer.depth() > 1 && outer[outer.depth() - 1].extent * count < kFewValues;
  width_is_outer = tiny && outer.longest() < outer.depth() - 1;
  width = width_is_outer ? outer.take(outer.longest()) : outer.take_innermost();
}

// For a dot product: null unless its rows are narrow and dense.
AlongFn ReducePlan::narrow_rows_kernel(const KernelTable& kernels) const {
  const Index size = size_of(value_type);
  const bool is_dense = reader.is_identity() && run.stride[0] == size && width.stride[kX] == count * size;
  return is_dense && count > 1 && count <= kMostNarrowValues ? kernels.dots[value_type].narrow_rows : nullptr;
}

ReducePlan::Walk ReducePlan::choose_walk() const {
  const Index size = size_of(value_type), step = magnitude(width.stride[kX]);
  if (count == 0 || width.extent == 0) return kAcross;
  if (width.extent == 1) return kAlong;
  // Folding a vector's lanes for each result would cost more than transposing a short axis.
  constexpr Index kShortRun = 8, kShortForPositions = 32, kShortForRowKernels = 4, kShortRunBytes = 16;
  constexpr Index kResultsWorthTransposing = 16;
  Index most_short = kShortRun;
  if (last.kernel.suits_short_rows && run.stride[0] == size && !source) most_short = kShortForRowKernels;
  if (positions) most_short = kShortForPositions;
  const bool is_short = run.extent <= most_short || run.extent * size <= kShortRunBytes;
  if (is_short && width.extent >= kResultsWorthTransposing) return kAcross;
  if (step == 0 || step >= magnitude(run.stride[0])) return kAlong;
  return width.extent * size <= kNarrowRowBytes && count >= 2 * kLanes && !weights && !positions ? kDense : kAcross;
}

void ReducePlan::plan_along(const KernelTable& kernels, const Reduction& reduction, const View& x, const View* given) {
  const Index size = size_of(value_type), own_size = size_of(x.dtype);
  direct &= run.stride[0] == size || count == 1;
  direct_weights &= !weights || weight_step == size || count == 1;
  if (!source && runs.depth() == 0 && run.stride[0] == own_size && !x.swapped && is_integer(value_type)) {
    AlongFn widening = nullptr;
    if (reduction.op == kSum && size == 8) widening = kernels.widening_sum[x.dtype];
    if (given && size == 4 && is_byte(x.dtype) && is_byte(given->dtype) && weight_step == 1) {
      widening = kernels.byte_dot[x.dtype == kInt8][given->dtype == kInt8];
    }
    if (widening) {
      last.kernel.along = widening;
      direct = true;
      direct_weights = true;
    }
  }
  constexpr Index kMostRows = 1024;
  block = lesser(width.extent, kMostRows);
  leaf = direct && direct_weights ? kEndless : greater(kChunk, kStagedBytes / size);
  if (source) leaf *= 2;  // Memory idles between two calls of a source, which costs more than the larger buffer does.
  if (!direct) buffer_size = greater(kStagedBytes, leaf * size);
  if (source && source->crosswise) {
    constexpr Index kCrosswiseBytes = 512 << 10;  // Enough long runs to use whole cache lines of their transpose.
    if (runs.depth()) leaf = greater(leaf, lesser(kCrosswiseBytes / size, power_of_two_within(count)));
    buffer_size = greater(leaf * size, lesser(kCrosswiseBytes, block * lesser(leaf, count) * size));
  }
  // An input this large comes from memory, where one stream reaches only two thirds of a core's bandwidth.
  constexpr Index kUncachedBytes = 12 << 20, kStreamBytes = 128 << 10;
  from_memory = direct && !positions && !reduction.scaled && results() * count >= kUncachedBytes / own_size;
  // A lone dot product has two streams already, and more do not help it.
  if (from_memory && !weights && width.extent == 1) leaf = kStreams * kStreamBytes / own_size;
  if (direct && companion()) leaf = kCompanionBytes / size / (width.extent == 1 ? 1 : kStreams);
  // The second round finds a block's values in the second-level cache.
  constexpr Index kRereadBytes = 128 << 10, kRowGroup = 16;
  if (has_centring()) {
    const Index rows = kRereadBytes / (count * own_size);
    block = lesser(block, rows > kRowGroup ? rows / kRowGroup * kRowGroup : greater(rows, from_memory ? kStreams : 1));
  }
  if (settling >= 0 && count > leaf) block = 1;  // No row waits for another to be settled.
}

void ReducePlan::plan_across() {
  const Index size = size_of(value_type);
  direct &= width.stride[kX] == size;
  leaf = is_ordered() || !direct || !direct_weights ? kChunk : kEndless;
  // Long rows stream well from memory; the limit keeps their partial results in the first-level cache.
  block = lesser(width.extent, kStagedBytes / partial_size());
  const Index row = block * size;
  constexpr Index kCompactBytes = 48 << 10, kCompactNarrowBytes = 120 << 10;
  const Index leaf_bytes = lesser(count, leaf) * magnitude(run.stride[0]);
  compact = direct && leaf_bytes <= (row <= kNarrowRowBytes ? kCompactNarrowBytes : kCompactBytes);
  // Keeping every lane in memory pays once each takes several rows, and sooner where a row is too short for a stream.
  constexpr Index kStreamedRowBytes = 2048, kShortRowsPerLane = 2, kLongRowsPerLane = 8;
  const Index rows_per_lane = row < kStreamedRowBytes ? kShortRowsPerLane : kLongRowsPerLane;
  sweeps = direct && !compact && is_ordered() && count > rows_per_lane * kLanes;
  if (companion() && row >= kStreamedRowBytes) sweeps = false;  // One call would take more than the cache holds.
  // Measured on a Zen 4: rows longer than a block stream well by themselves, and all their lanes would crowd the cache.
  if (weights && width.extent > block) sweeps = false;
  if (direct) return;
  // Converting row by row suits rows that are long and lie together in memory.
  constexpr Index kLongRowBytes = 256;
  staged = row < kLongRowBytes || magnitude(run.stride[0]) < magnitude(width.stride[kX]);
  const Index rows = staged ? greater(1, lesser(count, leaf)) : kMostAcrossLanes;
  if (staged) block = lesser(block, greater(kStagedBytes / (rows * size), kNarrowRowBytes / size));
  buffer_size = rows * Scratch::room(block * size);
}

void ReducePlan::plan_dense() {
  const Index size = size_of(value_type), row = width.extent * size;
  direct &= width.stride[kX] == size && run.stride[0] == row;
  block = width.extent;
  // Where the order is free, enough rows go together to fill several vectors whatever the row's length.
  dense_rows = is_ordered() ? kLanes : greater(kLanes, kNarrowRowBytes / size);
  leaf = kChunk;
  if (!is_ordered()) leaf = direct ? kEndless : greater(kChunk, power_of_two_within(kStagedBytes / row));
  if (!direct) buffer_size = leaf * row;
}

double ReducePlan::source_nanoseconds() const { return source ? static_cast<double>(count) * source->nanoseconds : 0; }

double ReducePlan::nanoseconds(Index value_bytes) const {
  constexpr double kPerResult = 0.5, kDirectBytesPerNanosecond = 50, kConvertedBytesPerNanosecond = 10;
  // Weights that serve many results stay in cache, and cost nothing unless they are complex.
  const Index factor = weights && (results() == 1 || is_complex(value_type)) ? 2 : 1;
  const Index kernel_count = 1 + has_centring() + (companion() != nullptr);
  const double bytes = static_cast<double>(count) * static_cast<double>(value_bytes * factor * kernel_count);
  const double speed = direct || source ? kDirectBytesPerNanosecond : kConvertedBytesPerNanosecond;
  const double folding = has_narrow_rows ? 0 : kPerResult;
  return static_cast<double>(results()) * (folding + bytes / speed + source_nanoseconds());
}

void ReducePlan::cut(Index threads, Index even_tasks) {
  // A task reads about this many values at most, or computes them for this long, so that an interrupt is seen soon.
  constexpr Index kTaskValues = Index{1} << 22;
  constexpr double kTaskNanoseconds = 2e6;
  const Index total = results();
  const auto for_source = static_cast<Index>(static_cast<double>(total) * source_nanoseconds() / kTaskNanoseconds);
  const Index for_interrupts = greater(total * count / kTaskValues, for_source);
  // Many rows from memory are read fastest in long runs, which a thread then also finds in its cache next time.
  constexpr Index kManyRowsPerThread = 16;
  const bool long_runs = from_memory && width.extent >= kManyRowsPerThread * threads;
  tasks = greater(long_runs ? threads : even_tasks, for_interrupts);
  // Rows that are reduced along can go to different threads at no cost.
  if (walk == kAlong) block = lesser(block, ceil_div(total, tasks));

  constexpr Index kMostPartialBytes = 4 << 20;  // This bounds the memory of the pieces' partial results.
  const Index subtrees = blocks() < tasks ? greater(tasks, kEvenShare * threads) : 1;
  const Index most_pieces = lesser(ceil_div(subtrees, blocks()), kMostPartialBytes / partial_size() / total);
  piece = most_pieces > 1 ? piece_length(count, kChunk, 2 * most_pieces - 1) : count;
  const Index pieces = piece < count ? ceil_div(count, piece) : 1;
  if (walk == kAcross && blocks() * pieces < threads) {
    constexpr Index kBlockUnit = 64;  // So many results fill whole cache lines, whatever their size.
    const Index parts = ceil_div(threads, outer.size() * pieces);
    block = lesser(block, round_up(ceil_div(width.extent, parts), kBlockUnit));
  }
}

}  // namespace tc
