// The driver of many dot products whose operands both change from one to the next.
//
// It keeps the order that reduce/reduce.cpp describes, and uses that file's words.
#include "contract/dots.hpp"

#include <cstring>

#include "contract/tuning.hpp"
#include "reduce/reduce.hpp"
#include "runtime/scratch.hpp"
#include "runtime/subtrees.hpp"
#include "trace.hpp"

namespace tc {
namespace {

using Loop = Loops<3>::Loop;
constexpr int kA = DotStack::kA, kB = DotStack::kB, kOut = DotStack::kOut;

double nanoseconds(const DotStack& stack, Index results) {
  const auto bytes = static_cast<double>(stack.depth.extent) * static_cast<double>(size_of(stack.compute));
  return static_cast<double>(results) * (kDotNanoseconds + bytes / kDotBytesPerNanosecond);
}

// The type of the kernel that serves `compute`. Wider integers have the same low bits, and bools are counted.
DType working_type(DType compute) {
  if (is_inexact(compute)) return accumulator_of(compute);
  return compute == kBool || size_of(compute) == 8 ? kInt64 : kInt32;
}

class DotMultiplier {
 public:
  DotMultiplier(const Context& context, const DotStack& stack, Loops<3>& kept)
      : stack_(stack),
        count_(stack.depth.extent),
        working_(working_type(stack.compute)),
        size_(size_of(working_)),
        kernel_(context.kernels->dots[working_]),
        merge_(context.kernels->reduce[kSum][working_].merge),
        readers_{Converter(*context.kernels, stack.a, stack.compute, working_),
                 Converter(*context.kernels, stack.b, stack.compute, working_)},
        writer_(*context.kernels, working_, stack.compute, stack.out),
        team_(context, nanoseconds(stack, kept.size())),
        outer_(kept),
        width_(take_width(kept)) {
    choose_walk();
  }

  void run() {
    const Index blocks = outer_.size() * ceil_div(width_.extent, block_);
    const Index tasks = greater(team_.tasks(), outer_.size() * width_.extent * count_ / kTaskValues);
    if (blocks < tasks && count_ > kChunk) return run_in_pieces(blocks, ceil_div(tasks, blocks));
    const Index per_task = ceil_div(blocks, tasks);
    team_.run(ceil_div(blocks, per_task), [&](Index task) {
      Workspace space(*this);
      for (Index i = task * per_task; i < lesser(blocks, (task + 1) * per_task); ++i) {
        const Block b = block(i);
        const bool in_place = writer_.is_identity() && (width_.stride[kOut] == size_ || b.width == 1);
        tree(space, b, 0, count_, in_place ? b.out : space.stack, space.stack + block_bytes());
        if (!in_place) write(b, space.stack);
      }
    });
  }

 private:
  struct Block {
    const char* operands[2];
    char* out;
    Index width;
  };

  struct Workspace {
    explicit Workspace(const DotMultiplier& m)
        : stack_bytes(m.block_bytes() * (tree_depth(ceil_div(m.count_, kChunk)) + 1 + (m.goes_across_ ? kLanes : 0))),
          scratch(stack_bytes + m.staged_bytes(kA) + m.staged_bytes(kB)),
          stack(scratch.take(stack_bytes)),
          staged{scratch.take(m.staged_bytes(kA)), scratch.take(m.staged_bytes(kB))} {}

    Index stack_bytes;
    Scratch scratch;
    char* stack;
    char* staged[2];
  };

  // The innermost kept axis in memory, unless that is so short that a block's overhead would show.
  Loop take_width(Loops<3>& kept) const {
    kept.sort_by(kA);
    const bool is_tiny = kept.depth() > 1 && kept[kept.depth() - 1].extent * count_ < kFewInnerValues;
    return is_tiny ? kept.take(kept.longest()) : kept.take_innermost();
  }

  void choose_walk() {
    const auto reach = [](const Loop& loop) { return magnitude(loop.stride[kA]) + magnitude(loop.stride[kB]); };
    goes_across_ = width_.extent > 1 && (count_ == 1 || reach(width_) < reach(stack_.depth));
    for (const int k : {kA, kB}) {
      is_direct_[k] = readers_[k].is_identity() && (goes_across_ ? width_ : stack_.depth).stride[k] == size_;
    }
    const bool is_staged = !is_direct_[kA] || !is_direct_[kB];
    Index most = kFirstLevelBytes / (size_ * lesser(count_, kChunk));
    if (goes_across_) most = (is_staged ? kStagedAcrossBytes : kAcrossBytes) / size_;
    if (!goes_across_ && !is_staged) most = round_up(most, kLeastLines);
    block_ = lesser(width_.extent, most);
  }

  Index block_bytes() const { return Scratch::room(block_ * size_); }

  Index staged_bytes(int operand) const {
    return is_direct_[operand] ? 0 : Scratch::room(block_ * size_ * lesser(count_, goes_across_ ? kLanes : kChunk));
  }

  Block block(Index i) const {
    const Index per_row = ceil_div(width_.extent, block_), first = i % per_row * block_;
    auto at = outer_.offsets(i / per_row);
    for (const int k : {kA, kB, kOut}) at[k] += first * width_.stride[k];
    const Index width = lesser(block_, width_.extent - first);
    return {{stack_.a.data + at[kA], stack_.b.data + at[kB]}, stack_.out.data + at[kOut], width};
  }

  // There are too few results to go round, so each task computes one subtree of a block.
  void run_in_pieces(Index blocks, Index wanted) {
    const Index piece = piece_length(count_, kChunk, 2 * greater(wanted, kEvenShare * team_.size()));
    const auto work = [&](PieceQueue queue) {
      Workspace space(*this);
      for (Piece p; queue.next(p);) tree(space, block(p.tree), p.first, p.end, p.partial, space.stack);
    };
    const auto merge = [&](Index i, char* left, const char* right) { merge_(left, right, block(i).width); };
    const auto finish = [&](Index i, const char* sums) { write(block(i), sums); };
    reduce_subtrees(team_, {blocks, count_, piece, block_bytes()}, work, merge, finish);
  }

  void write(const Block& b, const char* sums) const { writer_.run(b.out, width_.stride[kOut], sums, size_, b.width); }

  void tree(Workspace& space, const Block& b, Index first, Index end, char* sums, char* free) const {
    if (end - first > kChunk) {
      const Index middle = tree_middle(first, end, kChunk);
      tree(space, b, first, middle, sums, free);
      tree(space, b, middle, end, free, free + block_bytes());
      return merge_(sums, free, b.width);
    }
    if (goes_across_) return across(space, b, first, end, sums, free);
    kernel_.along(job_for(space, b, first, end - first, sums));
  }

  // Values [first, first + count) of a block, as the walk's kernel takes them.
  Dots job_for(Workspace& space, const Block& b, Index first, Index count, char* sums) const {
    const Loop &down = goes_across_ ? stack_.depth : width_, &along = goes_across_ ? width_ : stack_.depth;
    const Index lines = goes_across_ ? count : b.width, length = goes_across_ ? b.width : count;
    const char* data[2];
    Index step[2];
    for (const int k : {kA, kB}) {
      const char* source = b.operands[k] + first * stack_.depth.stride[k];
      const bool repeats = down.stride[k] == 0;
      data[k] = is_direct_[k] ? source : space.staged[k];
      step[k] = is_direct_[k] || repeats ? down.stride[k] : length * size_;
      if (is_direct_[k]) continue;
      readers_[k].run(
          {space.staged[k], step[k], size_, source, down.stride[k], along.stride[k], repeats ? 1 : lines, length});
    }
    return {sums, data[kA], step[kA], data[kB], step[kB], lines, length, stack_.conjugates};
  }

  // One chunk. `lanes` has room for a line of sums for each lane.
  void across(Workspace& space, const Block& b, Index first, Index end, char* sums, char* lanes) const {
    const Index row = b.width * size_, most_turns = is_direct_[kA] && is_direct_[kB] ? kMostTurns : 1;
    for (Index at = first; at < end;) {
      const Index lines = lesser(kLanes, end - at);
      Dots job = job_for(space, b, at, lines, lanes);
      job.turns = lesser(most_turns, (end - at) / lines);
      job.a_turn = kLanes * job.a_line;
      job.b_turn = kLanes * job.b_line;
      job.resume = at > first;
      if (job.a_line == row && job.b_line == row) {
        job.count *= lines;
        job.lines = 1;
      }
      kernel_.across(job);
      at += job.turns * lines;
    }
    for (Index half = kLanes / 2, used = lesser(kLanes, end - first); half > 0; half /= 2) {
      if (used > half) merge_(lanes, lanes + half * row, (used - half) * b.width);
      used = lesser(used, half);
    }
    std::memcpy(sums, lanes, static_cast<std::size_t>(row));
  }

  const DotStack& stack_;
  const Index count_;
  const DType working_;
  const Index size_;
  const DotKernel& kernel_;
  const MergeFn merge_;
  const Converter readers_[2], writer_;
  Team team_;
  const Loops<3>& outer_;
  const Loop width_;
  bool goes_across_, is_direct_[2];
  Index block_;
};

// The one kept axis of a few products.
Loop width_of(const DotStack& stack, const Loops<3>& kept) {
  return kept.depth() ? kept[0] : Loop{1, {0, 0, size_of(stack.compute)}};
}

bool are_few(const KernelTable& kernels, const DotStack& stack, const Loops<3>& kept) {
  const Index size = size_of(stack.compute);
  const Loop width = width_of(stack, kept), depth = stack.depth;
  if (kept.depth() > 1 || depth.extent > kChunk || width.extent * depth.extent > kFewDotValues) return false;
  if (depth.stride[kA] != size || depth.stride[kB] != size || width.stride[kOut] != size) return false;
  const DType type = stack.compute;
  return kernels.dots[type].along && holds(stack.a, type) && holds(stack.b, type) && holds(stack.out, type);
}

// How many results share a vector of the other operand, if this one is the matrix.
Index results_served(const Loops<3>& kept, int matrix) {
  Index served = 1;
  for (int i = 0; i < kept.depth(); ++i) served *= kept[i].stride[1 - matrix] == 0 ? kept[i].extent : 1;
  return served;
}

// One `dot` of a matrix with a vector, which does not move along `rows`, at each visit of `outer`.
void multiply_by_vectors(const Context& context, const DotStack& stack, const Loops<3>& kept) {
  const int matrix = results_served(kept, kB) > results_served(kept, kA) ? kB : kA;
  Loops<3> rows, outer;
  for (int i = 0; i < kept.depth(); ++i) {
    Loops<3>& group = kept[i].stride[1 - matrix] == 0 || stack.depth.extent == 0 ? rows : outer;
    group.push(kept[i]);
  }
  Index shape[kMaxDims + 1], strides[kMaxDims + 1], out_strides[kMaxDims];
  const int ndim = rows.depth();
  for (int i = 0; i < ndim; ++i) {
    shape[i] = rows[i].extent;
    strides[i] = rows[i].stride[matrix];
    out_strides[i] = rows[i].stride[kOut];
  }
  shape[ndim] = stack.depth.extent;
  strides[ndim] = stack.depth.stride[matrix];
  const auto multiply = [&](const Context& given, Index visit) {
    const auto at = outer.offsets(visit);
    const View &x = matrix == kA ? stack.a : stack.b, &w = matrix == kA ? stack.b : stack.a;
    const Index* weight_step = &stack.depth.stride[1 - matrix];
    dot(given, stack.compute, {x.data + at[matrix], x.dtype, x.swapped, ndim + 1, shape, strides}, ndim,
        {w.data + at[1 - matrix], w.dtype, w.swapped, 1, &stack.depth.extent, weight_step},
        {stack.out.data + at[kOut], stack.out.dtype, stack.out.swapped, ndim, shape, out_strides}, {});
  };
  if (outer.size() < kVisitsPerThread || outer.size() < kVisitsPerThread * allowed_threads(context)) {
    for (Index visit = 0; visit < outer.size(); ++visit) multiply(context, visit);
    return;
  }
  const Context alone = {context.kernels, 1, false, nullptr};
  Team team(context, nanoseconds(stack, outer.size() * rows.size()));
  team.run(outer.size(), [&](Index visit) { multiply(alone, visit); });
}

}  // namespace

DotsRoute choose_route(const KernelTable& kernels, const DotStack& stack, const Loops<3>& kept) {
  if (stack.depth.extent == 0) return DotsRoute::kByVectors;
  if (are_few(kernels, stack, kept)) return DotsRoute::kFew;
  const Index served = greater(results_served(kept, kA), results_served(kept, kB));
  const bool repays_calls = served == kept.size() || (served > 1 && served * stack.depth.extent >= kValuesWorthACall);
  return repays_calls && !stack.conjugates ? DotsRoute::kByVectors : DotsRoute::kInBlocks;
}

void dots(const Context& context, const DotStack& stack, Loops<3>& kept) {
  const DotsRoute route = choose_route(*context.kernels, stack, kept);
  constexpr const char* kNames[] = {"few", "by vectors", "in blocks"};
  if (is_tracing) trace("dots", {&stack.a, &stack.b}, kNames[static_cast<int>(route)]);
  if (route == DotsRoute::kByVectors) return multiply_by_vectors(context, stack, kept);
  if (route == DotsRoute::kInBlocks) return DotMultiplier(context, stack, kept).run();
  const Loop width = width_of(stack, kept);
  const DefaultFloatMode float_mode;
  context.kernels->dots[stack.compute].along({stack.out.data, stack.a.data, width.stride[kA], stack.b.data,
                                              width.stride[kB], width.extent, stack.depth.extent, stack.conjugates});
}

}  // namespace tc
