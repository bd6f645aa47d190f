// The driver of reductions, and of products with a vector.
//
// A reduction uses each value once, so its speed is that of reading memory in the order in which it lies. Its bits,
// though, must depend on neither the layout nor the threads. So order.hpp fixes the order by index alone: value i of a
// *chunk* of 1024 joins *lane* i % 32, the lanes fold in halves, and the chunks merge in a binary tree. These lanes
// belong to the order, whatever the width of the CPU's vectors. Any subtree gives a *partial result*, which can be
// computed anywhere and merged later, by a thread or by a shard. Where the order cannot matter, as for integers and
// max, the same loops run with fewer constraints.
//
// plan.cpp joins the reduced axes into one, and picks one of three *walks* through that same tree:
//
// - Along: the reduced axis is the contiguous one, so a vector holds lanes of one result.
// - Across: a kept axis is, so a vector holds one lane of several results, and row after row is added to it.
// - Dense: that kept axis is so short that a vector holds several whole rows.
//
// A walker (walker.cpp) computes a *block* of neighbouring results. It descends the tree to a *leaf*, which is as many
// values as it gives to the kernels at once, and converts the leaf first if they cannot read it where it lies. Tasks
// take whole blocks. If blocks are too few to go round, a task takes a *piece*, which is a subtree of one block, and
// this file merges the pieces.
//
// The thresholds in this folder were tuned on an AMD Zen 3 with AVX2.
#include "reduce/reduce.hpp"

#include <cstring>

#include "order.hpp"
#include "reduce/walker.hpp"
#include "runtime/team.hpp"

namespace tc {
namespace {

// Up to this size, planning would take longer than reducing a contiguous vector does.
constexpr Index kShortVectorBytes = 128 << 10;

template <class Real>
void divide(char* values, Index count, double divisor) {
  for (Index i = 0; i < count; ++i, values += sizeof(Real)) {
    Real value;
    std::memcpy(&value, values, sizeof value);
    value = static_cast<Real>(value / divisor);
    std::memcpy(values, &value, sizeof value);
  }
}

class Reducer {
 public:
  Reducer(const Context& context, const Reduction& reduction, const View& x, const View* weights, const View& out,
          const Epilogue& epilogue)
      : plan_(*context.kernels, reduction, x, weights, out, epilogue.addend),
        accumulator_(plan_.positions ? kInt64 : accumulator_of(reduction.compute)),
        writer_(*context.kernels, accumulator_, plan_.positions || reduction.partial ? accumulator_ : reduction.compute,
                out, epilogue),
        mean_(reduction.mean),
        x_(x.data),
        out_(out.data),
        addend_(epilogue.addend ? epilogue.addend->data : nullptr),
        team_(context, plan_.nanoseconds(size_of(x.dtype))) {}

  void run() {
    if (plan_.results() == 0) return;
    plan_.cut(team_.size(), team_.tasks());
    if (plan_.pieces > 1) return run_pieces();
    run_whole();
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
    const Index count = plan_.blocks(), per_task = ceil_div(count, plan_.tasks);
    // Threads that kept adding to neighbouring results would fight over their cache lines.
    const bool is_private = team_.size() == 1 || plan_.walk == ReducePlan::kAlong;
    const bool in_place = is_private && writer_.is_identity() &&
                          plan_.width.stride[ReducePlan::kOut] == plan_.kernel.partial_size && !plan_.positions;
    team_.run(ceil_div(count, per_task), [&](Index task) {
      Walker walker(plan_, plan_.count);
      for (Index i = task * per_task; i < lesser(count, (task + 1) * per_task); ++i) {
        const ResultBlock b = block(i);
        char* partials = in_place ? b.out : walker.spare();
        walker.reduce(b.x, b.width, 0, plan_.count, partials);
        finish(b, partials);
      }
    });
  }

  // There are too few results to go round, so each task computes some subtrees of them.
  void run_pieces() {
    const Index pieces = plan_.pieces, length = plan_.piece, tasks = plan_.tasks;
    const Index count = plan_.blocks(), slot = plan_.block * plan_.kernel.partial_size;
    const std::unique_ptr<char[]> partials(new char[count * pieces * slot]);
    const auto partial = [&](Index i, Index piece) { return partials.get() + (i * pieces + piece) * slot; };
    const Index subtrees = count * pieces;
    team_.run(tasks, [&](Index task) {
      Walker walker(plan_, length);
      for (Index subtree = subtrees * task / tasks; subtree < subtrees * (task + 1) / tasks; ++subtree) {
        const Index i = subtree % count, piece = subtree / count, first = piece * length;
        const ResultBlock b = block(i);
        walker.reduce(b.x, b.width, first, lesser(plan_.count, first + length), partial(i, piece));
      }
    });
    for (Index i = 0; i < count; ++i) {
      const ResultBlock b = block(i);
      merge_in_tree(pieces,
                    [&](Index left, Index right) { plan_.kernel.merge(partial(i, left), partial(i, right), b.width); });
      finish(b, partial(i, 0));
    }
  }

  void finish(const ResultBlock& b, char* partials) const {
    if (mean_) {
      const Index parts = is_complex(accumulator_) ? 2 : 1;
      const auto division = size_of(accumulator_) / parts == 4 ? divide<float> : divide<double>;
      division(partials, b.width * parts, static_cast<double>(plan_.count));
    }
    if (partials == b.out) return;
    const auto& step = plan_.width.stride;
    writer_.write({b.out, 0, step[ReducePlan::kOut], partials, 0, plan_.kernel.partial_size, 1, b.width}, b.addend,
                  {0, step[ReducePlan::kAddend]});
  }

  ReducePlan plan_;
  DType accumulator_;
  ResultWriter writer_;
  bool mean_;
  const char* x_;
  char* out_;
  const char* addend_;
  Team team_;
};

// Says whether the call was one on a short contiguous vector, and is done.
bool reduce_short_vector(const Context& context, ReduceOp op, DType compute, const View& x, const View* weights,
                         const View& out) {
  const auto plain = [&](const View& v) { return v.dtype == compute && !v.swapped; };
  const auto contiguous = [&](const View& v) { return plain(v) && v.ndim == 1 && v.strides[0] == size_of(compute); };
  if (!contiguous(x) || (weights && !contiguous(*weights)) || !plain(out)) return false;
  const ReduceKernel& kernel = context.kernels->reduce[op][compute];
  if (kernel.partial_size != size_of(compute) || x.shape[0] * kernel.partial_size > kShortVectorBytes) return false;
  const DefaultFloatMode float_mode;
  kernel.along({out.data, x.data, 0, weights ? weights->data : nullptr, 1, x.shape[0], 0});
  return true;
}

}  // namespace

void reduce(const Context& context, const Reduction& reduction, const View& x, const View& out) {
  const bool plain = reduction.axes == 1 && !reduction.mean && !reduction.source;
  if (plain && reduce_short_vector(context, reduction.op, reduction.compute, x, nullptr, out)) return;
  Reducer(context, reduction, x, nullptr, out, Epilogue{}).run();
}

void dot(const Context& context, DType compute, const View& x, int axis, const View& weights, const View& out,
         const Epilogue& epilogue) {
  if (epilogue.is_empty() && reduce_short_vector(context, kDot, compute, x, &weights, out)) return;
  Reducer(context, {kDot, compute, std::uint64_t{1} << axis}, x, &weights, out, epilogue).run();
}

}  // namespace tc
