// The driver of matrix products.
//
// A product does m * n * k multiplications on far fewer values, so it runs at the speed of the arithmetic only if each
// value is used many times from wherever it has been brought. There are three levels of such reuse:
//
// - The microkernel keeps a *tile* of sums in registers, a few rows by a few vectors, while it runs along K. It counts
//   K in *cells*: a cell is one value, or several narrow ones that one instruction multiplies (formats.cpp).
// - The macrokernel passes a *strip* of a, some neighbouring rows, over one *panel* of b after another. A panel is as
//   wide as a tile, and packed so that the microkernel reads it from start to end.
// - A worker packs the panels of one *block*, 256 cells of K, into half of the second-level cache. They serve every
//   strip of its *region*, which is the rectangle of the result that one task computes.
//
// That is the blocked strategy. Packing does not pay if a has few rows or the result is small, so plan.cpp may stream b
// or take a thin kernel instead, and may first transpose the whole product.
//
// No such choice can change a bit, because order.hpp fixes the order along K: one chain of FMAs for each block, the 16
// blocks of a *span* added from left to right, and the spans merged in a tree. A region has one thread at a time, so
// threads never wait for each other in mid-product. If regions are fewer than threads, each task sums a *piece*, which
// is a subtree of spans.
//
// A matrix times its own transpose is symmetric, so only its lower triangle is computed, and then mirrored. Products
// that need no plan take the other routes of route.hpp. The thresholds behind all these choices are in tuning.hpp.
#include "gemm/matmul.hpp"

#include <algorithm>
#include <stdexcept>

#include "gemm/macrokernel.hpp"
#include "gemm/route.hpp"
#include "gemm/worker.hpp"
#include "reduce/reduce.hpp"
#include "runtime/cpu.hpp"
#include "runtime/subtrees.hpp"
#include "trace.hpp"

namespace tc {
namespace {

constexpr int kOut = GemmProblem::kOut;

class Multiplier {
 public:
  Multiplier(const Context& context, GemmPlan& plan)
      : plan_(plan), p_(plan.problem), team_(context, plan.nanoseconds()) {
    plan.cut(team_.size(), l2_cache_size());
    down_ = ceil_div(p_.m, plan.rows);
    across_ = ceil_div(p_.n, plan.cols);
    groups_ = ceil_div(p_.stack.extent, plan.group);
  }

  void run() {
    if (plan_.piece < plan_.cells) return run_in_pieces();
    run_whole();
  }

  // Copies the result's lower triangle to the upper.
  void mirror(CopyFn copy) {
    const Index bands = ceil_div(p_.m, kMirroredBand);
    team_.run(p_.matrices() * bands, [&](Index i) {
      const Index first = i % bands * kMirroredBand, end = lesser(p_.m, first + kMirroredBand);
      char* const out = p_.data[kOut] + p_.place(i / bands)[kOut];
      const Grid grid = p_.out;
      const auto at = [&](Index row, Index col) { return out + row * grid.row + col * grid.col; };
      if (end < p_.m) {
        copy({at(first, end), grid.row, grid.col, at(end, first), grid.col, grid.row, end - first, p_.m - end});
      }
      for (Index row = first; row + 1 < end; ++row) {
        copy({at(row, row + 1), 0, grid.col, at(row + 1, row), 0, grid.row, 1, end - row - 1});
      }
    });
  }

 private:
  // One region of `matrices` neighbours in the stack.
  struct Task {
    Region region;
    char* out;
    EpilogueArrays arrays;
    Index matrices;
  };

  Index task_count() const { return p_.outer.size() * groups_ * down_ * across_; }

  // Regions that share their columns of b are neighbours, so that a thread can keep them packed.
  Task task(Index i) const {
    const Index col = i / down_ % across_ * plan_.cols;
    const Index end_row = lesser(p_.m, (i % down_ + 1) * plan_.rows);
    // Of a triangle's region, only the rows that reach its columns count. There may be none.
    const Index row = std::clamp(p_.is_lower ? col : 0, i % down_ * plan_.rows, end_row);
    const Index group = i / (down_ * across_);
    const Index matrix = group % groups_ * plan_.group;
    const auto at = p_.place(group / groups_, matrix);
    const char *a = p_.data[p_.left] + at[p_.left], *b = p_.data[p_.right] + at[p_.right];
    Task t;
    t.region = {a, b, row, end_row - row, col, lesser(plan_.cols, p_.n - col)};
    t.out = p_.data[kOut] + at[kOut] + row * p_.out.row + col * p_.out.col;
    t.arrays = p_.arrays_at(at).at(row, col);
    t.matrices = lesser(plan_.group, p_.stack.extent - matrix);
    return t;
  }

  void write(const Task& t, const char* sums, Index sums_row) const {
    const Region& r = t.region;
    Copy job = {t.out, p_.out.row, p_.out.col, sums, sums_row, plan_.kernel.cell_size, 1, 0};
    // The rows that cross a triangle's diagonal go one at a time, since their sums end there.
    const Index crossing = p_.is_lower ? std::clamp<Index>(r.first_col + r.cols - 1 - r.first_row, 0, r.rows) : 0;
    for (Index i = 0; i < crossing; ++i) {
      job.cols = r.first_row + i + 1 - r.first_col;
      plan_.writer.write(job, t.arrays.at(i, 0));
      job.dst += job.dst_row;
      job.src += job.src_row;
    }
    job.rows = r.rows - crossing;
    job.cols = r.cols;
    if (job.rows) plan_.writer.write(job, t.arrays.at(crossing, 0));
  }

  // Small plain matrices need nothing that a worker does, and a stack of them would feel its overhead.
  bool is_one_block() const {
    return plan_.direct_a && plan_.direct_b && plan_.direct_out && plan_.strategy == GemmPlan::kBlocked &&
           plan_.cells <= kDepthBlock;
  }

  void multiply_blocks(const Task& t) const {
    const GemmKernel& kernel = plan_.kernel;
    const Region& r = t.region;
    if (r.rows == 0) return;
    Tile tile = {};
    tile.a = r.a + r.first_row * p_.a.line;
    tile.a_row = p_.a.line;
    tile.a_depth = p_.a.depth;
    tile.b = r.b + r.first_col * p_.b.line;
    tile.b_depth = p_.b.depth;
    tile.c = t.out;
    tile.c_row = p_.out.row;
    tile.depth = plan_.cells;
    tile.mode = kOverwrite;
    repeat(tile, t.matrices, p_.stack.stride[p_.left], p_.stack.stride[p_.right], p_.stack.stride[kOut]);
    // Where each matrix is one tile, the microkernel itself walks the stack.
    if (r.rows <= kernel.tile_rows && r.cols <= kernel.tile_cols) return multiply_tiles(kernel, tile, r.rows, r.cols);
    const Index panel = kernel.tile_cols * kernel.cell_size;
    for (Index i = 0; i < t.matrices; ++i) {
      if (p_.is_lower) {
        multiply_lower_block(kernel, tile, r.rows, r.cols, panel, r.first_row - r.first_col);
      } else {
        multiply_block(kernel, tile, r.rows, r.cols, panel);
      }
      advance(tile, 1);
    }
  }

  void run_whole() {
    if (is_one_block()) return team_.run(task_count(), [&](Index i) { multiply_blocks(task(i)); });
    const auto& step = p_.stack.stride;
    team_.share(task_count(), [&](Team::Queue& queue) {
      GemmWorker worker(plan_, team_);
      for (Index i; queue.next(i);) {
        for (Task t = task(i); t.matrices > 0; --t.matrices) {
          if (plan_.direct_out) {
            worker.sum(t.region, 0, plan_.cells, t.out, p_.out.row);
          } else {
            worker.sum(t.region, 0, plan_.cells, worker.spare(), worker.spare_row());
            write(t, worker.spare(), worker.spare_row());
          }
          t.region.a += step[p_.left];
          t.region.b += step[p_.right];
          t.out += step[kOut];
          for (int k = 0; k < EpilogueArrays::kCount; ++k) t.arrays.data[k] += step[GemmProblem::kArrays + k];
        }
      }
    });
  }

  // A small result and a long K: each task sums one subtree of K for one region.
  void run_in_pieces() {
    const Index row = plan_.cols * plan_.kernel.cell_size;
    const auto work = [&](PieceQueue queue) {
      GemmWorker worker(plan_, team_);
      for (Piece p; queue.next(p);) worker.sum(task(p.tree).region, p.first, p.end, p.partial, row);
    };
    const auto merge = [&](Index tree, char* left, const char* right) {
      const Region region = task(tree).region;
      for (Index i = 0; i < region.rows; ++i) plan_.merge(left + i * row, right + i * row, region.cols);
    };
    const auto finish = [&](Index tree, const char* sums) { write(task(tree), sums, row); };
    reduce_subtrees(team_, {task_count(), plan_.cells, plan_.piece, plan_.rows * row}, work, merge, finish);
  }

  const GemmPlan& plan_;
  const GemmProblem& p_;
  Team team_;
  Index down_, across_, groups_;
};

void multiply_planned(const Context& context, const Matmul& call) {
  const Format format = choose_format(context, call.compute, call.a, call.b, call.panels);
  GemmPlan plan(*context.kernels, context.kernels->gemm[format], call);
  Multiplier multiplier(context, plan);
  if (is_tracing) trace("plan", {}, plan.describe());
  multiplier.run();
  if (plan.problem.is_lower) multiplier.mirror(copy_kernel(*context.kernels, size_of(call.out.dtype)));
}

void multiply_small(const KernelTable& kernels, const Matmul& call) {
  const View &a = call.a, &b = call.b, &out = call.out;
  const GemmKernel& kernel = kernels.gemm[plain_format(kernels, call.compute)];
  const Index m = out.shape[0], n = out.shape[1], size = kernel.cell_size;
  const bool is_direct = call.epilogue.is_empty();
  alignas(kLineBytes) char sums[kSmallSumsBytes];
  const DefaultFloatMode float_mode;
  Tile block = {};
  block.a = a.data;
  block.a_row = a.strides[0];
  block.a_depth = a.strides[1];
  block.b = b.data;
  block.b_depth = b.strides[0];
  block.c = is_direct ? out.data : sums;
  block.c_row = is_direct ? out.strides[0] : n * size;
  block.depth = a.shape[1];
  block.mode = kOverwrite;
  multiply_block(kernel, block, m, n, kernel.tile_cols * size);
  if (is_direct) return;
  const ResultWriter writer(kernels, call.compute, call.compute, out, call.epilogue);
  writer.write({out.data, out.strides[0], out.strides[1], sums, n * size, size, m, n}, GemmProblem(call).arrays_at({}));
}

void multiply_exact_line(const Context& context, const Matmul& call) {
  const View& out = call.out;
  const int along = out.shape[0] == 1;
  const View& vector = along ? call.a : call.b;
  const View weights = {vector.data, vector.dtype, vector.swapped, 1, vector.shape + along, vector.strides + along};
  const View line = {out.data, out.dtype, out.swapped, 1, out.shape + along, out.strides + along};
  dot(context, call.compute, along ? call.b : call.a, 1 - along, weights, line, {});
}

// A product of dense bool arrays is true everywhere long before K ends. If it looks like one, this multiplies the start
// of K into `out`, and says whether that settled every element. It is no route, since the values decide.
bool saturates(const Context& context, const View& a, const View& b, const View& out) {
  const int a_axis = a.ndim - 1, b_axis = b.ndim > 1 ? b.ndim - 2 : 0;
  if (a.dtype != kBool || b.dtype != kBool || out.dtype != kBool || a.shape[a_axis] < 2 * kTrialDepth) return false;
  if (std::count(out.shape, out.shape + out.ndim, 0)) return false;
  // The first element shows how dense the operands are, so that sparse ones pay next to nothing.
  Index hits = 0;
  for (Index k = 0; k < kTrialDepth; ++k) hits += a.data[k * a.strides[a_axis]] && b.data[k * b.strides[b_axis]];
  if (hits < (out.ndim ? kLeastHits : 1)) return false;

  Index shapes[2][kMaxDims];
  const auto start_of = [](View x, int axis, Index* shape) {
    std::copy_n(x.shape, x.ndim, shape);
    shape[axis] = kTrialDepth;
    x.shape = shape;
    return x;
  };
  matmul(context, kBool, start_of(a, a_axis, shapes[0]), start_of(b, b_axis, shapes[1]), out);
  char all = 1;
  if (out.ndim) reduce(context, {kMin, kBool, ~std::uint64_t{0}}, out, {&all, kBool, false, 0, nullptr, nullptr});
  return all;
}

void multiply(const Context& context, const Matmul& call) {
  const View &a = call.a, &b = call.b;
  const KernelTable& kernels = *context.kernels;
  if (!kernels.reduce[kDot][call.compute].along) throw std::invalid_argument("there is no product of this dtype");
  const Route route = choose_route(kernels, call);
  if (is_tracing) trace("matmul", {&a, &b}, name_of(route));
  const bool may_saturate = call.compute == kBool && call.epilogue.is_empty() && !call.panels;
  if (may_saturate && saturates(context, a, b, call.out)) return;
  switch (route) {
    case Route::kVector:
      if (b.ndim == 1) return dot(context, call.compute, a, a.ndim - 1, b, call.out, call.epilogue);
      return dot(context, call.compute, b, b.ndim - 2, a, call.out, call.epilogue);
    case Route::kExactLine:
      return multiply_exact_line(context, call);
    case Route::kSmall:
      return multiply_small(kernels, call);
    case Route::kChains:
      return multiply_chains(context, call);
    case Route::kFewRows:
      return multiply_few_rows(context, call);
    case Route::kVectorByPanels:
      return multiply_vector_by_panels(context, call);
    case Route::kPlanned:
      return multiply_planned(context, call);
    case Route::kNothing:
      return;
  }
}

}  // namespace

void matmul(const Context& context, DType compute, const View& a, const View& b, const View& out,
            const Epilogue& epilogue) {
  multiply(context, {compute, a, b, out, epilogue, nullptr});
}

void matmul(const Context& context, DType compute, const View& a, const Panels& b, const View& out,
            const Epilogue& epilogue) {
  multiply(context, {compute, a, b.outline(), out, epilogue, b.is_plain() ? nullptr : &b});
}

}  // namespace tc
