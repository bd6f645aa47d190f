#include "reduce/walker.hpp"

#include <cstring>

#include "order.hpp"
#include "runtime/cpu.hpp"

namespace tc {
namespace {

// How many blocks of partial results one leaf needs beside its own.
Index blocks_within_leaf(const ReducePlan& plan) {
  if (plan.walk == Walk::kDense) return plan.dense_rows;
  if (plan.walk == Walk::kSweep) return kLanes;
  if (plan.is_along()) return 1;  // Even the smallest block has room for the streams of one row.
  return plan.is_ordered() ? tree_depth(kLanes) : 0;
}

Index rows_of_centres(const ReducePlan& plan) { return plan.walk == Walk::kDense ? plan.dense_rows : 1; }

void copy_bytes(char* out, const char* bytes, Index count) { std::memcpy(out, bytes, static_cast<std::size_t>(count)); }

Index weight_bytes(const ReducePlan& plan) {
  return plan.weight_reading == Reading::kInPlace ? 0 : plan.leaf * size_of(plan.value_type);
}

Index workspace_bytes(const ReducePlan& plan) {
  return plan.reduction.source ? plan.reduction.source->workspace_bytes : 0;
}

}  // namespace

Walker::Walker(const ReducePlan& plan, Index longest)
    : plan_(plan),
      size_(size_of(plan.value_type)),
      block_bytes_(Scratch::room(plan.block * plan.partial_size())),
      stack_bytes_(block_bytes_ * (tree_depth(longest / plan.leaf + 1) + blocks_within_leaf(plan))),
      mirror_scale_(plan.companion() ? plan.companion()->partial_size / plan.partial_size() : 0),
      centre_bytes_(plan.is_centred() ? block_bytes_ * rows_of_centres(plan) : 0),
      scratch_((block_bytes_ + stack_bytes_) * (1 + mirror_scale_) + centre_bytes_ + Scratch::room(plan.buffer_size) +
               Scratch::room(weight_bytes(plan)) + Scratch::room(workspace_bytes(plan))),
      spare_(scratch_.take(block_bytes_)),
      stack_(scratch_.take(stack_bytes_)),
      mirror_(scratch_.take((block_bytes_ + stack_bytes_) * mirror_scale_)),
      centres_(scratch_.take(centre_bytes_)),
      buffer_(scratch_.take(plan.buffer_size)),
      weight_buffer_(scratch_.take(weight_bytes(plan))),
      workspace_(scratch_.take(workspace_bytes(plan))) {
  if (plan.reduction.source) plan.reduction.source->prepare(workspace_);
  if (plan.is_centred() && !plan.has_centring()) std::memset(centres_, 0, static_cast<std::size_t>(centre_bytes_));
}

void Walker::set_centres(const char* centres, Index width) {
  for (Index i = 0; i < rows_of_centres(plan_); ++i) copy_bytes(centres_ + i * width * size_, centres, width * size_);
}

void Walker::reduce(const Round& round, const char* x, Index width, Index first, Index end, Partials out) {
  round_ = &round;
  x_ = x;
  width_ = width;
  if (!round.companion) return tree(first, end, out.own, stack_);
  tree(first, end, spare_, stack_);
  if (out.own == spare_) return;
  copy_bytes(out.own, spare_, width * plan_.partial_size());
  copy_bytes(out.beside, mirror_, width * round.companion->partial_size);
}

void Walker::run(const Along& job) const {
  round_->kernel.along(job);
  if (!round_->companion) return;
  Along again = job;
  again.out = beside(job.out);
  again.fetch = Fetch::kCached;
  round_->companion->along(again);
}

void Walker::run(const Across& job, AcrossFn ReduceKernel::* walk) const {
  (round_->kernel.*walk)(job);
  if (!round_->companion) return;
  Across again = job;
  again.out = beside(job.out);
  (round_->companion->*walk)(again);
}

void Walker::merge(char* left, const char* right, Index count) const {
  round_->kernel.merge(left, right, count);
  if (round_->companion) round_->companion->merge(beside(left), beside(right), count);
}

void Walker::copy(char* out, const char* partials) const {
  copy_bytes(out, partials, width_ * plan_.partial_size());
  if (round_->companion) copy_bytes(beside(out), beside(partials), width_ * round_->companion->partial_size);
}

void Walker::tree(Index first, Index end, char* out, char* free) {
  if (end - first > plan_.leaf) {
    const Index middle = tree_middle(first, end, plan_.leaf);
    tree(first, middle, out, free);
    if (plan_.is_settled(out, width_)) return;
    tree(middle, end, free, free + block_bytes_);
    return merge(out, free, width_);
  }
  if (plan_.is_along()) return along(first, end, out, free);
  if (plan_.walk == Walk::kDense) return dense(first, end, out, free);
  across(first, end, out, free);
}

void Walker::read(const Copy& job) {
  if (plan_.reduction.source) return plan_.reduction.source->read(workspace_, job);
  plan_.reader.run(job);
}

// Converts values [first, end) of `width` results into a buffer with the given strides.
void Walker::gather(const char* x, Index first, Index end, Index width, char* dst, Index dst_step,
                    Index dst_width_step) {
  const Index length = plan_.run.extent, step = plan_.run.stride[0], width_step = plan_.width.stride[ReducePlan::kX];
  const Loops<1>& runs = plan_.runs;
  while (first < end) {
    const Index run = runs.depth() ? first / length : 0, start = first - run * length;
    const char* src = x + runs.offsets(run)[0] + start * step;
    Index taken = lesser(length - start, end - first);
    if (runs.depth() && taken == length && width < (end - first) / length) {
      // Short runs: one call takes many of them for one result.
      const auto& next = runs[runs.depth() - 1];
      const Index many = lesser((end - first) / length, next.extent - run % next.extent);
      for (Index w = 0; w < width; ++w) {
        read({dst + w * dst_width_step, length * dst_step, dst_step, src + w * width_step, next.stride[0], step, many,
              length});
      }
      taken *= many;
    } else {
      read({dst, dst_step, dst_width_step, src, step, width_step, taken, width});
    }
    first += taken;
    dst += taken * dst_step;
  }
}

const char* Walker::leaf_weights(Index first, Index end) {
  if (!plan_.weights) return nullptr;
  const char* weights = plan_.weights + first * plan_.weight_step;
  if (plan_.weight_reading == Reading::kInPlace) return weights;
  plan_.weight_reader.run(weight_buffer_, size_, weights, plan_.weight_step, end - first);
  return weight_buffer_;
}

void Walker::along(Index first, Index end, char* out, char* free) {
  const Index count = end - first, x_row = plan_.width.stride[ReducePlan::kX], row = count * size_;
  const char* weights = leaf_weights(first, end);
  const char* x = x_ + first * plan_.run.stride[0];
  Fetch fetch = Fetch::kCached;
  if (plan_.walk == Walk::kAlongInStreams) fetch = Fetch::kInStreams;
  if (plan_.walk == Walk::kAlongFetching) fetch = Fetch::kAhead;
  if (fetch == Fetch::kInStreams && plan_.is_ordered() && width_ == 1 && count == plan_.leaf && !weights) {
    return in_streams(x, out, free);
  }
  Along job = {out, buffer_, row, weights, width_, count, first, fetch};
  const Index most = !plan_.is_direct() ? plan_.buffer_size / row : round_->companion ? kCompanionBytes / row : width_;
  for (Index i = 0; i < width_; i += most) {
    job.out = out + i * plan_.partial_size();
    job.centres = centres_ + i * size_;
    job.rows = lesser(most, width_ - i);
    if (plan_.is_direct()) {
      job.x = x + i * x_row;
      job.x_row = x_row;
    } else {
      gather(x_ + i * x_row, first, end, job.rows, buffer_, size_, row);
    }
    run(job);
  }
}

// Reads a whole leaf of one row as its equal subtrees, side by side.
void Walker::in_streams(const char* x, char* out, char* free) const {
  const Index size = plan_.partial_size(), part = plan_.leaf / kStreams;
  char centres[kStreams * size_of(kComplex128)];
  for (Index i = 0; plan_.is_centred() && i < kStreams; ++i) copy_bytes(centres + i * size_, centres_, size_);
  run({free, x, part * plan_.run.stride[0], nullptr, kStreams, part, 0, Fetch::kInStreams, centres});
  merge_in_tree(kStreams, [&](Index left, Index right) { merge(free + left * size, free + right * size, 1); });
  copy(out, free);
}

void Walker::across(Index first, Index end, char* out, char* free) {
  leaf_first_ = first;
  leaf_count_ = end - first;
  leaf_weights_ = leaf_weights(first, end);
  if (plan_.reading == Reading::kByLeaf) gather(x_, first, end, width_, buffer_, Scratch::room(width_ * size_), size_);
  if (plan_.walk == Walk::kSweep) return sweep(out, free);
  if (plan_.is_ordered()) return lanes(0, 1, out, free, false);
  if (plan_.walk == Walk::kAcrossInBands && leaf_count_ >= kStreamsFollowed) return in_bands(out);
  chain(0, 1, out);
}

// Where the order is free, each call takes one row from each of several bands, so that every band is read in order.
void Walker::in_bands(char* out) {
  const Index height = leaf_count_ / kStreamsFollowed, rest = leaf_count_ % kStreamsFollowed;
  for (Index row = 0; row < height; ++row)
    run(rows(row, height, kStreamsFollowed, out, row > 0), &ReduceKernel::across);
  if (rest) run(rows(leaf_count_ - rest, 1, rest, out, true), &ReduceKernel::across);
}

// The leaf's rows row, row + step, ... as a kernel's argument.
Across Walker::rows(Index row, Index step, Index count, char* out, bool resume) {
  const Index first = leaf_first_ + row, buffer_row = Scratch::room(width_ * size_);
  const Index weight_step = plan_.weight_reading == Reading::kInPlace ? plan_.weight_step : size_;
  Across job = {};
  job.out = out;
  job.x = buffer_;
  job.x_row = buffer_row;
  job.weights = leaf_weights_ + row * weight_step;
  job.weight_step = step * weight_step;
  job.width = width_;
  job.count = count;
  job.first = first;
  job.resume = resume;
  job.centres = centres_;
  if (plan_.is_direct()) {
    job.x = x_ + first * plan_.run.stride[0];
    job.x_row = step * plan_.run.stride[0];
  } else if (plan_.reading == Reading::kByLeaf) {
    job.x += row * buffer_row;
    job.x_row *= step;
  } else if (plan_.reduction.source && plan_.runs.depth() == 0) {
    const Index x_row = plan_.run.stride[0];
    read({buffer_, buffer_row, size_, x_ + first * x_row, step * x_row, plan_.width.stride[ReducePlan::kX], count,
          width_});
  } else {
    for (Index i = 0; i < count; ++i) {
      gather(x_, first + i * step, first + i * step + 1, width_, buffer_ + i * buffer_row, 0, size_);
    }
  }
  return job;
}

// Folds the leaf's rows row, row + step, ... one after the other.
void Walker::chain(Index row, Index step, char* out) {
  const bool cached = plan_.reading == Reading::kByLeaf || (plan_.is_direct() && width_ * size_ <= kLongRowBytes);
  Index most = kStreamsFollowed;
  if (plan_.is_direct() && plan_.finds_positions()) most = kPositionStreams;
  if (plan_.is_direct() && plan_.is_ordered() && l1_cache_ways() <= most) most = kLaneRowsInFewWays;
  if (cached) most = kMostAcross;
  const Index count = ceil_div(leaf_count_ - row, step);
  Index done = 0;
  do {
    run(rows(row + done * step, step, lesser(most, count - done), out, done > 0), &ReduceKernel::across);
    done += most;
  } while (done < count);
}

// The subtree of the lanes lane, lane + step, ..., written to `out` or merged into it. Empty lanes are skipped.
void Walker::lanes(Index lane, Index step, char* out, char* free, bool merges) {
  const Index count = ceil_div(leaf_count_ - lane, step);
  // One kernel call does it if each row has a lane to itself, or if the subtree has few rows in four lanes or in one.
  const Index lane_count = kLanes / step;
  const bool four = count <= lesser(4, lane_count) ||
                    (lane_count == 4 && (count <= kMostAcrossLanes || plan_.walk == Walk::kFourLanes));
  if (four || (lane_count == 1 && count <= kStreamsFollowed)) {
    Across job = rows(lane, step, count, out, false);
    job.merge = merges;
    return run(job, four ? &ReduceKernel::across_lanes : &ReduceKernel::across);
  }
  char* target = merges ? free : out;
  if (step == kLanes) {
    chain(lane, step, target);
  } else {
    char* deeper = merges ? free + block_bytes_ : free;
    lanes(lane, 2 * step, target, deeper, false);
    lanes(lane + step, 2 * step, target, deeper, true);
  }
  if (merges) merge(out, free, width_);
}

// With `dense_rows` rows taken as one, each of its columns is one lane of one result.
void Walker::dense(Index first, Index end, char* out, char* free) {
  const Index row = width_ * size_, group = plan_.dense_rows, groups = (end - first) / group;
  const Index rest = (end - first) % group;
  const char* x = plan_.is_direct() ? x_ + first * row : buffer_;
  if (!plan_.is_direct()) gather(x_, first, end, width_, buffer_, row, size_);
  const Index most = greater(kLeastDenseGroups, lesser(kMostAcross, kFirstLevelBytes / (group * row)));
  const auto add = [&](Index first_group, Index count, Index rows) {
    Across job = {};
    job.out = free;
    job.x = x + first_group * group * row;
    job.x_row = group * row;
    job.width = rows * width_;
    job.count = count;
    job.resume = first_group > 0;
    job.centres = centres_;
    run(job, &ReduceKernel::across);
  };
  for (Index i = 0; i < groups; i += most) add(i, lesser(most, groups - i), group);
  if (rest) add(groups, 1, rest);
  fold_lanes(free, groups ? group : rest, group, out);
}

// Rows that follow each other belong to different lanes. With every lane's sums at hand, memory is read in order.
void Walker::sweep(char* out, char* free) {
  const Index whole = leaf_count_ / kLanes, rest = leaf_count_ % kLanes;
  const auto add = [&](Index turn, Index turns, Index lanes) {
    Across job = rows(turn * kLanes, kLanes, turns, free, turn > 0);
    job.repeats = lanes;
    job.x_repeat = job.x_row / kLanes;
    job.weight_repeat = job.weight_step / kLanes;
    run(job, &ReduceKernel::across);
  };
  for (Index turn = 0; turn < whole; turn += kStreamsFollowed)
    add(turn, lesser(kStreamsFollowed, whole - turn), kLanes);
  if (rest) add(whole, 1, rest);
  fold_lanes(free, whole ? kLanes : rest, kLanes, out);
}

// Folds `count` lanes in halves, of which the first `used` hold a row of partial results each.
void Walker::fold_lanes(char* lanes, Index used, Index count, char* out) const {
  const Index row = width_ * plan_.partial_size();
  for (Index half = count / 2; half > 0; half /= 2) {
    if (used <= half) continue;
    merge(lanes, lanes + half * row, (used - half) * width_);
    used = half;
  }
  copy(out, lanes);
}

}  // namespace tc
