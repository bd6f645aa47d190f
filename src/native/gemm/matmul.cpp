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
// is a subtree of spans. If they are a few more, an idle thread takes over a slower one's region at the next block.
//
// A matrix times its own transpose is symmetric, so only its lower triangle is computed, and then mirrored. A result of
// one element has no tile to fill, and goes to chains.cpp. A few rows times a packed matrix go to packed.cpp.
//
// The thresholds in this folder were tuned on an AMD Zen 3 with AVX2, and those for these two cases on a Zen 4.
#include "gemm/matmul.hpp"

#include <algorithm>
#include <stdexcept>

#include "gemm/chains.hpp"
#include "gemm/formats.hpp"
#include "gemm/macrokernel.hpp"
#include "gemm/packed.hpp"
#include "gemm/relay.hpp"
#include "gemm/saturation.hpp"
#include "gemm/worker.hpp"
#include "reduce/reduce.hpp"
#include "runtime/cpu.hpp"
#include "runtime/subtrees.hpp"

namespace tc {
namespace {

// A task mirrors so many rows, which is a few cache lines of each column that it reads.
constexpr Index kMirroredBand = 32;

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
    if (suits_relay()) return run_relay();
    run_whole();
  }

  // Copies the result's lower triangle to the upper.
  void mirror(CopyFn copy) {
    const Index bands = ceil_div(p_.m, kMirroredBand), matrices = p_.outer.size() * p_.stack.extent;
    team_.run(matrices * bands, [&](Index i) {
      const Index first = i % bands * kMirroredBand, end = lesser(p_.m, first + kMirroredBand);
      char* const out = p_.data[GemmProblem::kOut] + p_.place(i / bands)[GemmProblem::kOut];
      const Grid grid = p_.out;
      const auto at = [&](Index row, Index col) { return out + row * grid.row + col * grid.col; };
      if (end < p_.m)
        copy({at(first, end), grid.row, grid.col, at(end, first), grid.col, grid.row, end - first, p_.m - end});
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
  Index a_step() const { return p_.stack.stride[p_.transposed ? GemmProblem::kB : GemmProblem::kA]; }
  Index b_step() const { return p_.stack.stride[p_.transposed ? GemmProblem::kA : GemmProblem::kB]; }

  // Regions that share their columns of b are neighbours, so that a thread can keep them packed.
  Task task(Index i) const {
    const Index col = i / down_ % across_ * plan_.cols;
    const Index end_row = lesser(p_.m, (i % down_ + 1) * plan_.rows);
    // Of a triangle's region, only the rows that reach its columns count. There may be none.
    const Index row = std::clamp(p_.is_lower ? col : 0, i % down_ * plan_.rows, end_row);
    const Index group = i / (down_ * across_);
    const Index matrix = group % groups_ * plan_.group;
    auto at = p_.outer.offsets(group / groups_);
    for (int k = 0; k < GemmProblem::kMatrices; ++k) at[k] += matrix * p_.stack.stride[k];
    const char *a = p_.data[GemmProblem::kA] + at[GemmProblem::kA], *b = p_.data[GemmProblem::kB] + at[GemmProblem::kB];
    if (p_.transposed) std::swap(a, b);
    Task t;
    t.region = {a, b, row, end_row - row, col, lesser(plan_.cols, p_.n - col)};
    t.out = p_.data[GemmProblem::kOut] + at[GemmProblem::kOut] + row * p_.out.row + col * p_.out.col;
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
    repeat(tile, t.matrices, a_step(), b_step(), p_.stack.stride[GemmProblem::kOut]);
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
          t.region.a += a_step();
          t.region.b += b_step();
          t.out += p_.stack.stride[GemmProblem::kOut];
          for (int k = 0; k < EpilogueArrays::kCount; ++k)
            t.arrays.data[k] += p_.stack.stride[GemmProblem::kArrays + k];
        }
      }
    });
  }

  // Between blocks of K, the sums must wait in the result itself.
  bool suits_relay() const {
    constexpr Index kManyTasksPerThread = 32;  // So many come out even by themselves.
    const bool can_pause = plan_.strategy == GemmPlan::kBlocked && plan_.direct_out && plan_.depth < plan_.cells;
    if (!can_pause || plan_.order.exact || plan_.group > 1 || team_.size() == 1) return false;
    return task_count() > team_.size() && task_count() < kManyTasksPerThread * team_.size();
  }

  void run_relay() {
    Relay relay(task_count(), ceil_div(plan_.cells, plan_.depth), team_.size());
    team_.run(team_.size(), [&](Index) {
      GemmWorker worker(plan_, team_);
      for (Relay::Leg leg; relay.next(leg);) {
        const Task t = task(leg.region);
        const Index first = leg.block * plan_.depth;
        worker.sum(t.region, first, lesser(plan_.cells, first + plan_.depth), t.out, p_.out.row);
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

// Planning would take longer than a small plain product does. Says whether the call was such a one.
bool multiply_small(const Context& context, DType compute, const View& a, const View& b, const View& out) {
  const GemmKernel& kernel = context.kernels->gemm[plain_format(*context.kernels, compute)];
  const auto plain = [&](const View& v) { return v.ndim == 2 && v.dtype == compute && !v.swapped; };
  if (!plain(a) || !plain(b) || !plain(out) || size_of(compute) != kernel.cell_size) return false;
  const Index m = a.shape[0], k = a.shape[1], n = b.shape[1], size = kernel.cell_size;
  if (b.strides[1] != size || out.strides[1] != size || greater(greater(m, n), k) > kDepthBlock) return false;
  constexpr Index kMostMultipliedBytes = 1 << 20;
  if (m * k * round_up(n, kernel.lanes) * size > kMostMultipliedBytes) return false;
  // With most of each vector idle, it pays to consider the transposed product.
  constexpr Index kValuesWorthAPlan = 2048;
  if (2 * n <= kernel.lanes && k > kMostShallowDepth && m * k > kValuesWorthAPlan) return false;
  const DefaultFloatMode float_mode;
  Tile block = {};
  block.a = a.data;
  block.a_row = a.strides[0];
  block.a_depth = a.strides[1];
  block.b = b.data;
  block.b_depth = b.strides[0];
  block.c = out.data;
  block.c_row = out.strides[0];
  block.depth = k;
  block.mode = kOverwrite;
  multiply_block(kernel, block, m, n, kernel.tile_cols * size);
  return true;
}

// As `multiply_small`, for a product that has an epilogue.
bool multiply_small_and_finish(const Context& context, DType compute, const View& a, const View& b, const View& out,
                               const Epilogue& epilogue) {
  constexpr Index kMostBytes = 8192;
  const Index size = size_of(compute);
  if (out.ndim != 2 || out.shape[0] * out.shape[1] * size > kMostBytes) return false;
  alignas(kLineBytes) char sums[kMostBytes];
  const Index strides[] = {out.shape[1] * size, size};
  if (!multiply_small(context, compute, a, b, {sums, compute, false, 2, out.shape, strides})) return false;
  const DefaultFloatMode float_mode;
  const GemmProblem problem(a, b, out, epilogue);
  const Copy job = {out.data, out.strides[0], out.strides[1], sums, strides[0], size, out.shape[0], out.shape[1]};
  ResultWriter(*context.kernels, compute, compute, out, epilogue).write(job, problem.arrays_at({}));
  return true;
}

// The order of exact sums is free, so one row or column can take the faster kernels for a vector. Says whether it did.
bool multiply_as_vector(const Context& context, DType compute, const View& a, const View& b, const View& out) {
  if (out.ndim != 2 || (out.shape[0] != 1 && out.shape[1] != 1)) return false;
  const int along = out.shape[0] == 1;
  const View& vector = along ? a : b;
  const View weights = {vector.data, vector.dtype, vector.swapped, 1, vector.shape + along, vector.strides + along};
  const View line = {out.data, out.dtype, out.swapped, 1, out.shape + along, out.strides + along};
  dot(context, compute, along ? b : a, 1 - along, weights, line, {});
  return true;
}

// Mirroring an element costs about as much as computing it from so many cells, and a small triangle saves too little.
bool repays_mirror(const GemmKernel& kernel, const GemmProblem& problem) {
  constexpr Index kCellsInCache = 48, kCellsInMemory = 128, kMostCachedRows = 512, kLeastVectors = 3;
  const Index cells = problem.k * (is_complex(kernel.value) ? 2 : 1) / kernel.cell_depth;
  const Index least = problem.n <= kMostCachedRows ? kCellsInCache : kCellsInMemory;
  return cells >= least && problem.n >= kLeastVectors * kernel.lanes;
}

bool is_empty(const View& x) { return std::find(x.shape, x.shape + x.ndim, 0) != x.shape + x.ndim; }

void require_product(const Context& context, DType compute) {
  if (!context.kernels->reduce[kDot][compute].along) throw std::invalid_argument("there is no product of this dtype");
}

}  // namespace

void matmul(const Context& context, DType compute, const View& a, const View& b, const View& out,
            const Epilogue& epilogue) {
  require_product(context, compute);
  if (compute == kBool && epilogue.is_empty() && multiply_to_saturation(context, a, b, out)) return;
  if (b.ndim == 1) return dot(context, compute, a, a.ndim - 1, b, out, epilogue);
  if (a.ndim == 1) return dot(context, compute, b, b.ndim - 2, a, out, epilogue);
  if (is_empty(out)) return;
  if (epilogue.is_empty()) {
    if (multiply_small(context, compute, a, b, out)) return;
    if (compute <= kUInt64 && multiply_as_vector(context, compute, a, b, out)) return;
  } else if (multiply_small_and_finish(context, compute, a, b, out, epilogue)) {
    return;
  }

  const GemmKernel& kernel = context.kernels->gemm[choose_format(context, compute, a, b)];
  GemmProblem problem(a, b, out, epilogue);
  if (suits_chains(kernel, compute, problem)) return multiply_chains(context, compute, problem, out, epilogue);
  const bool mirrors = !epilogue.has_arrays() && problem.is_symmetric() && repays_mirror(kernel, problem);
  if (mirrors && magnitude(problem.out.row) < magnitude(problem.out.col)) problem.transpose();
  problem.is_lower = mirrors;
  GemmPlan plan(*context.kernels, kernel, compute, problem, out, epilogue, nullptr);
  Multiplier multiplier(context, plan);
  multiplier.run();
  if (mirrors) multiplier.mirror(copy_kernel(*context.kernels, size_of(out.dtype)));
}

void matmul(const Context& context, DType compute, const View& a, const Panels& b, const View& out,
            const Epilogue& epilogue) {
  const View outline = b.outline();
  if (b.is_plain()) return matmul(context, compute, a, outline, out, epilogue);
  require_product(context, compute);
  if (is_empty(out)) return;
  if (a.ndim == 1) return multiply_vector(context, compute, a, b, out, epilogue);
  GemmProblem problem(a, outline, out, epilogue);
  if (multiply_few_rows(context, compute, problem, b, out, epilogue)) return;
  const Index size = size_of(b.dtype), count = b.bytes() / size;
  const View values = {b.data, b.dtype, false, 1, &count, &size};
  const GemmKernel& kernel = context.kernels->gemm[choose_format(context, compute, a, outline, &values)];
  GemmPlan plan(*context.kernels, kernel, compute, problem, out, epilogue, &b);
  Multiplier(context, plan).run();
}

}  // namespace tc
