// The driver of reductions, and of products with a vector.
//
// A reduction uses each value once, so its speed is that of reading memory in the order in which it lies. Its bits,
// though, must depend on neither the layout nor the threads. So order.hpp fixes the order by index alone: value i of a
// *chunk* of 1024 joins *lane* i % 32, the lanes fold in halves, and the chunks merge in a binary tree. These lanes
// belong to the order, whatever the width of the CPU's vectors. Any subtree gives a *partial result*, which can be
// computed anywhere and merged later, by a thread or by a shard. Where the order cannot matter, as for integers and
// max, the same loops run with fewer constraints.
//
// plan.cpp joins the reduced axes into one, and picks one of the *walks* of plan.hpp through that same tree. Where the
// reduced axis is the contiguous one, a vector holds lanes of one result. Where a kept axis is, it holds one lane of
// several results, and row after row is added to it.
//
// A walker (walker.cpp) computes a *block* of neighbouring results. It descends the tree to a *leaf*, which is as many
// values as it gives to the kernels at once, and converts the leaf first if they cannot read it where it lies. Tasks
// take whole blocks. If blocks are too few to go round, a task takes a *piece*, which is a subtree of one block, and
// runtime/subtrees.hpp merges the pieces.
//
// A variance takes two *rounds* of that walk, for the mean and for the deviations from it. Where a task has whole
// blocks, it does both before it moves on, so that the second finds the values in cache and no array of means is kept.
//
// The thresholds behind all these choices are in tuning.hpp.
#include "reduce/reduce.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "reduce/last_steps.hpp"
#include "reduce/walker.hpp"
#include "runtime/float_flags.hpp"
#include "runtime/subtrees.hpp"
#include "trace.hpp"

namespace tc {
namespace {

class Reducer {
 public:
  Reducer(const Context& context, const Reduction& reduction, const View& x, const View* weights, const View& out,
          const Epilogue& epilogue)
      : plan_(*context.kernels, reduction, x, weights, out, epilogue.addend),
        last_steps_(*context.kernels, reduction, plan_.count),
        writer_(*context.kernels, last_steps_.finished_type(), last_steps_.result_type(), out, epilogue),
        x_(x.data),
        out_(out.data),
        addend_(epilogue.addend ? epilogue.addend->data : nullptr),
        team_(context, plan_.nanoseconds()) {}

  void run() {
    if (plan_.results() == 0) return;
    plan_.cut(team_.size(), team_.tasks());
    if (is_tracing) trace("plan", {}, plan_.describe());
    if (plan_.piece >= plan_.count) return run_whole();
    if (!settles_at_once()) run_in_pieces();
  }

 private:
  struct ResultBlock {
    const char* x;
    char* out;
    const char* addend;
    Index width;
  };

  ResultBlock block(Index i) const {
    // Blocks that share cache lines follow each other.
    const Index per_row = ceil_div(plan_.width.extent, plan_.block), visits = plan_.outer.size();
    const Index first = (plan_.width_is_outer ? i / visits : i % per_row) * plan_.block;
    const auto at = plan_.outer.offsets(plan_.width_is_outer ? i % visits : i / per_row);
    const auto& step = plan_.width.stride;
    return {x_ + at[ReducePlan::kX] + first * step[ReducePlan::kX],
            out_ + at[ReducePlan::kOut] + first * step[ReducePlan::kOut],
            addend_ + at[ReducePlan::kAddend] + first * step[ReducePlan::kAddend],
            lesser(plan_.block, plan_.width.extent - first)};
  }

  // Each task finishes some blocks of results.
  void run_whole() {
    const Index count = plan_.blocks(), tasks = lesser(count, plan_.tasks);
    // Threads that kept adding to neighbouring results would fight over their cache lines.
    const bool is_private = team_.size() == 1 || plan_.is_along();
    const bool in_place = is_private && writer_.is_identity() && !plan_.companion() &&
                          plan_.width.stride[ReducePlan::kOut] == plan_.partial_size() &&
                          size_of(last_steps_.finished_type()) == plan_.partial_size();
    team_.run(tasks, [&](Index task) {
      Walker walker(plan_, plan_.count);
      for (Index i = count * task / tasks, end = count * (task + 1) / tasks; i < end; ++i) {
        const ResultBlock b = block(i);
        const Partials partials = in_place ? Partials{b.out, nullptr} : walker.spare();
        if (plan_.has_centring()) {
          walker.reduce(plan_.centring, b.x, b.width, 0, plan_.count, partials);
          last_steps_.make_means(partials.own, partials.beside, b.width);
          walker.set_centres(partials.own, b.width);
        }
        walker.reduce(plan_.last, b.x, b.width, 0, plan_.count, partials);
        finish(b, partials);
      }
    });
  }

  bool settles_at_once() const {
    if (plan_.settling < 0 || plan_.results() > 1) return false;
    Walker walker(plan_, kFirstLook);
    walker.reduce(plan_.last, x_, 1, 0, lesser(plan_.count, kFirstLook), walker.spare());
    if (!plan_.is_settled(walker.spare().own, 1)) return false;
    finish(block(0), walker.spare());
    return true;
  }

  // There are too few results to go round, so each task computes a subtree of some of them.
  void run_in_pieces() {
    if (!plan_.has_centring())
      return run_round(plan_.last, nullptr, [&](Index i, char* root) { finish(block(i), split(root)); });
    // Each block keeps its means, and beside them how many values it has passed over.
    std::vector<char> centres(plan_.blocks() * slot_bytes());
    const auto centres_of = [&](Index i) { return split(centres.data() + i * slot_bytes()); };
    run_round(plan_.centring, nullptr, [&](Index i, const char* root) {
      std::copy_n(root, slot_bytes(), centres_of(i).own);
      last_steps_.make_means(centres_of(i).own, centres_of(i).beside, block(i).width);
    });
    run_round(plan_.last, centres.data(), [&](Index i, char* root) { finish(block(i), {root, centres_of(i).beside}); });
  }

  // A slot holds a block of partial results, and then the companion's.
  Index slot_bytes() const {
    return plan_.block * (plan_.partial_size() + (plan_.companion() ? plan_.companion()->partial_size : 0));
  }
  Partials split(char* slot) const { return {slot, slot + plan_.block * plan_.partial_size()}; }

  template <class Deliver>
  void run_round(const Round& round, const char* centres, const Deliver& deliver) {
    const auto work = [&](PieceQueue queue) {
      Walker walker(plan_, plan_.piece);
      for (Piece p; queue.next(p);) {
        const ResultBlock b = block(p.tree);
        if (centres) walker.set_centres(centres + p.tree * slot_bytes(), b.width);
        walker.reduce(round, b.x, b.width, p.first, p.end, split(p.partial));
        if (plan_.is_settled(p.partial, b.width) && plan_.blocks() == 1) queue.stop_at(p.end);
      }
    };
    const auto merge = [&](Index i, char* left, char* right) {
      const Index width = block(i).width;
      round.kernel.merge(left, right, width);
      if (round.companion) round.companion->merge(split(left).beside, split(right).beside, width);
    };
    reduce_subtrees(team_, {plan_.blocks(), plan_.count, plan_.piece, slot_bytes()}, work, merge, deliver);
  }

  void finish(const ResultBlock& b, Partials partials) const {
    last_steps_.finish(partials.own, partials.beside, b.width);
    if (partials.own != b.out) write(b, b.out, partials.own);
    if (plan_.reduction.opposite) write(b, plan_.reduction.opposite + (b.out - out_), partials.beside);
  }

  void write(const ResultBlock& b, char* out, const char* results) const {
    const auto& step = plan_.width.stride;
    if (plan_.reduction.scaled && plan_.reduction.partial) {
      const Index size = plan_.partial_size();
      for (Index i = 0; i < b.width; ++i) std::copy_n(results + i * size, size, out + i * step[ReducePlan::kOut]);
      return;
    }
    writer_.write({out, 0, step[ReducePlan::kOut], results, 0, plan_.partial_size(), 1, b.width}, b.addend,
                  {0, step[ReducePlan::kAddend]});
  }

  ReducePlan plan_;
  LastSteps last_steps_;
  ResultWriter writer_;
  const char* x_;
  char* out_;
  const char* addend_;
  Team team_;
};

// Says whether the call was one on a short contiguous vector, or a dot product with a few such rows, and is done.
bool reduce_small(const Context& context, ReduceOp op, DType compute, const View& x, int axis, const View* weights,
                  const View& out) {
  const Index size = size_of(compute);
  const auto is_plain = [&](const View& v, int along) { return holds(v, compute) && v.strides[along] == size; };
  const bool has_rows = weights && x.ndim == 2 && is_plain(out, 0);
  if ((x.ndim != 1 && !has_rows) || !is_plain(x, axis) || !holds(out, compute)) return false;
  const ReduceKernel& kernel = context.kernels->reduce[op][compute];
  const Index rows = has_rows ? x.shape[1 - axis] : 1, count = x.shape[axis];
  if (kernel.partial_size != size || rows * count * size > kSmallReductionBytes) return false;
  if ((weights && !is_plain(*weights, 0)) || (count <= kShortRun && rows > kFewShortRows)) return false;
  const DefaultFloatMode float_mode;
  kernel.along(
      {out.data, x.data, has_rows ? x.strides[1 - axis] : 0, weights ? weights->data : nullptr, rows, count, 0});
  return true;
}

// The same for the position of the first true value, if that comes early.
bool find_early_truth(const Reduction& reduction, const View& x, const View& out) {
  if (reduction.op != kArgMax || reduction.partial || x.dtype != kBool || x.ndim != 1) return false;
  if (x.strides[0] != 1 || out.dtype != kInt64 || out.swapped) return false;
  for (Index i = 0; i + 8 <= lesser(kEarlyBools, x.shape[0]); i += 8) {
    std::uint64_t word;
    std::memcpy(&word, x.data + i, 8);
    if (word == 0) continue;
    const Index position = i + __builtin_ctzll(word) / 8;
    std::memcpy(out.data, &position, 8);
    return true;
  }
  return false;
}

void reduce_once(const Context& context, const Reduction& reduction, const View& x, const View& out) {
  const bool plain =
      reduction.axes == 1 && !reduction.mean && !reduction.source && !reduction.opposite && !reduction.is_statistic();
  if (plain && reduce_small(context, reduction.op, reduction.compute, x, 0, nullptr, out)) return;
  if (plain && find_early_truth(reduction, x, out)) return;
  Reducer(context, reduction, x, nullptr, out, Epilogue{}).run();
}

// Says whether the plain product has stayed in range. If not, it leaves no flag raised.
bool try_plain_product(const Context& context, const Reduction& reduction, const View& x, const View& out) {
  const int earlier = exchange_float_flags(0);
  reduce_once(context, reduction, x, out);
  const int raised = exchange_float_flags(earlier);
  if (raised & (kOverflow | kUnderflow)) return false;
  raise_float_flags(raised);
  return true;
}

}  // namespace

void reduce(const Context& context, const Reduction& reduction, const View& x, const View& out) {
  if (is_tracing) trace("reduce", {&x}, kReductionNames[reduction.op]);
  if (reduction.op != kProd || !is_inexact(reduction.compute)) return reduce_once(context, reduction, x, out);
  if (!reduction.partial && !reduction.shifted && try_plain_product(context, reduction, x, out)) return;
  Reduction scaled = reduction;
  scaled.scaled = true;
  Reducer(context, scaled, x, nullptr, out, Epilogue{}).run();
}

void dot(const Context& context, DType compute, const View& x, int axis, const View& weights, const View& out,
         const Epilogue& epilogue) {
  if (epilogue.is_empty() && reduce_small(context, kDot, compute, x, axis, &weights, out)) return;
  Reducer(context, {kDot, compute, std::uint64_t{1} << axis}, x, &weights, out, epilogue).run();
}

}  // namespace tc
