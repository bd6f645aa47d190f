#include "gemm/plan.hpp"

#include <algorithm>
#include <utility>

#include "gemm/macrokernel.hpp"
#include "runtime/subtrees.hpp"

namespace tc {
namespace {

Lines lines_of(const View& view, int line_axis, int depth_axis) {
  // The stride of an axis of length one means nothing, so it gets the value that suits the kernels.
  const Index size = size_of(view.dtype);
  const Index line = view.shape[line_axis] == 1 ? size : view.strides[line_axis];
  return {&view, line, view.shape[depth_axis] == 1 ? magnitude(line) : view.strides[depth_axis]};
}

ThinFn thin_kernel(const KernelTable& kernels, const GemmKernel& kernel, DType compute, Index m, Index n, Index k,
                   const Lines& b) {
  const DType stored = b.view->dtype;
  const bool readable = accumulator_of(stored) == kernel.value && (stored == compute || compute == kFloat32);
  const bool has_few_cols = n < 2 * kernel.lanes;
  const Index least_depth = has_few_cols ? kLeastNarrowThinDepth : kLeastThinDepth;
  // Rows that fill over half of a vector do better in the lanes of the transposed product, if that repays packing them.
  const Index most_rows = has_few_cols ? kMostThinRows : greater(kFewThinRows, kernel.lanes / 2);
  const bool suits = m <= most_rows && n >= kernels.thin_vectors * kernel.lanes && k >= least_depth;
  const bool along_depth = b.depth == size_of(stored) && b.line != b.depth;
  return suits && readable && along_depth && !b.view->swapped ? kernels.thin[stored][m - 1] : nullptr;
}

// A guess of the cycles for one product with `b` as the operand that is read in vectors. The numbers in it are rough
// costs, which serve only to compare the two orientations.
double cycles(const KernelTable& kernels, const GemmKernel& kernel, DType compute, Index m, Index n, Index k,
              const Lines& a, const Lines& b, bool contiguous_out) {
  const double rows = static_cast<double>(m), cols = static_cast<double>(n), lanes = static_cast<double>(kernel.lanes);
  const double cells = static_cast<double>(ceil_div(k, kernel.cell_depth));
  const double vectors = static_cast<double>(ceil_div(n, kernel.lanes));
  const double writing = contiguous_out ? 0 : rows * cols * 4 / lanes + 20;
  if (thin_kernel(kernels, kernel, compute, m, n, k, b)) {
    const double shuffling = kernel.lanes > 8 ? 3 : 1.5;
    const double staging = a.depth == size_of(a.view->dtype) ? 0 : 1;
    return cells * (staging + vectors * (shuffling + rows / 2)) + writing;
  }
  const double per_step = 3.0 / static_cast<double>(kernel.tile_rows);
  if (is_shallow(kernel, m, ceil_div(k, kernel.cell_depth), n)) return rows * (0.5 + cells * per_step) + writing;
  const double per_vector = per_step * (vectors > 1 ? 1 : 1.5);
  const double packing =
      magnitude(b.depth) < magnitude(b.line) ? vectors * (5 * cells + 8) + 120 : vectors * 1.5 * cells;
  return rows * vectors * (cells * per_vector + 1) + packing + writing;
}

bool repays_mirror(const GemmKernel& kernel, const GemmProblem& p) {
  const Index cells = p.k * (is_complex(kernel.value) ? 2 : 1) / kernel.cell_depth;
  const Index least = p.n <= kMostCachedRows ? kMirrorCellsInCache : kMirrorCellsInMemory;
  return cells >= least && p.n >= kLeastMirrorVectors * kernel.lanes;
}

GemmProblem oriented(const KernelTable& kernels, const GemmKernel& kernel, const Matmul& call) {
  GemmProblem p(call);
  if (call.panels) return p;
  p.is_lower = !call.epilogue.has_arrays() && p.is_symmetric() && repays_mirror(kernel, p);
  const Index size = size_of(call.out.dtype);
  const double as_given = cycles(kernels, kernel, call.compute, p.m, p.n, p.k, p.a, p.b, p.out.col == size);
  const double transposed = cycles(kernels, kernel, call.compute, p.n, p.m, p.k, p.b, p.a, p.out.row == size);
  if (p.is_lower ? magnitude(p.out.row) < magnitude(p.out.col) : transposed < kWorthTransposing * as_given)
    p.transpose();
  return p;
}

// Whether the operand is as compact as its packed form would be, so that packing does not pay.
bool is_compact(const GemmOperand& x, Index cells) {
  return magnitude(x.depth_stride()) * lesser(cells, kDepthBlock) <= kFirstLevelBytes || cells <= kFewCells;
}

// Whether each step of K is one short row of the operand.
bool is_narrow(const GemmOperand& x) {
  return !x.runs_along_depth() && magnitude(x.depth_stride()) <= kNarrowStepBytes;
}

// Whether the microkernel could read whole vectors of b where it lies.
bool has_b_in_rows(const GemmPlan& plan) {
  return !plan.panels && plan.b.is_cells() && plan.b.line_stride() == plan.kernel.cell_size;
}

// Each long row of b is a stream. Short rows lie together, so more of them can go at once.
Index streamed_depth(const GemmPlan& plan) {
  if (plan.reads_ahead) return kRowsFetchedAhead;
  Index steps = kStreamsFollowed;
  while (plan.direct_b && steps < kDepthBlock && steps * magnitude(plan.b.depth_stride()) <= kFirstLevelBytes) {
    steps *= 2;
  }
  return steps;
}

// The size of each of `parts` nearly equal parts, in whole `unit`s.
Index part_size(Index total, Index parts, Index unit) { return lesser(total, round_up(ceil_div(total, parts), unit)); }

}  // namespace

GemmProblem::GemmProblem(const Matmul& call)
    : m(call.a.shape[call.a.ndim - 2]),
      n(call.b.shape[call.b.ndim - 1]),
      k(call.a.shape[call.a.ndim - 1]),
      a(lines_of(call.a, call.a.ndim - 2, call.a.ndim - 1)),
      b(lines_of(call.b, call.b.ndim - 1, call.b.ndim - 2)) {
  const View& result = call.out;
  const View* views[kMatrices] = {
      &call.a, &call.b, &result, call.epilogue.addend, call.epilogue.alphas, call.epilogue.betas};
  const int ndim = result.ndim;
  const auto stride = [&](int matrix, int axis) {
    return views[matrix] ? broadcast_stride(*views[matrix], axis, ndim) : 0;
  };
  const Index size = size_of(result.dtype);
  out = {m == 1 ? size : result.strides[ndim - 2], n == 1 ? size : result.strides[ndim - 1]};
  for (int i = 0; i < kMatrices; ++i) data[i] = views[i] ? views[i]->data : nullptr;
  for (int i = 0; i < EpilogueArrays::kCount; ++i)
    arrays[i] = {stride(kArrays + i, ndim - 2), stride(kArrays + i, ndim - 1)};
  for (int axis = 0; axis < ndim - 2; ++axis) {
    Loops<kMatrices>::Loop loop = {result.shape[axis], {}};
    for (int i = 0; i < kMatrices; ++i) loop.stride[i] = stride(i, axis);
    outer.push(loop);
  }
  outer.coalesce();
  stack = outer.take_innermost();

  // A stack times one matrix is one product, if its rows lie evenly.
  const auto& step = stack.stride;
  bool even = step[kA] == m * a.line && step[kOut] == m * out.row;
  for (int i = 0; i < EpilogueArrays::kCount; ++i) even &= step[kArrays + i] == m * arrays[i].row;
  if (stack.extent > 1 && step[kB] == 0 && (m == 1 || even)) {
    if (m == 1) {
      a.line = step[kA];
      out.row = step[kOut];
      for (int i = 0; i < EpilogueArrays::kCount; ++i) arrays[i].row = step[kArrays + i];
    }
    m *= stack.extent;
    stack = outer.take_innermost();
  }
}

GemmProblem::Place GemmProblem::place(Index visit, Index member) const {
  Place at = outer.offsets(visit);
  for (int i = 0; i < kMatrices; ++i) at[i] += member * stack.stride[i];
  return at;
}

EpilogueArrays GemmProblem::arrays_at(const Place& place) const {
  EpilogueArrays found;
  for (int i = 0; i < EpilogueArrays::kCount; ++i) {
    found.data[i] = data[kArrays + i] + place[kArrays + i];
    found.grid[i] = arrays[i];
  }
  return found;
}

void GemmProblem::transpose() {
  std::swap(m, n);
  std::swap(a, b);
  std::swap(out.row, out.col);
  for (Grid& grid : arrays) std::swap(grid.row, grid.col);
  std::swap(left, right);
}

bool GemmProblem::is_symmetric() const {
  bool is_same = data[kA] == data[kB] && m == n && a.line == b.line && a.depth == b.depth;
  is_same &= a.view->dtype == b.view->dtype && a.view->swapped == b.view->swapped;
  for (int i = 0; i < outer.depth(); ++i) is_same &= outer[i].stride[kA] == outer[i].stride[kB];
  return is_same && stack.stride[kA] == stack.stride[kB];
}

const FewRowKernel* reader_of(const KernelTable& kernels, const GemmKernel& kernel, const Matmul& call) {
  const Panels* b = call.panels;
  if (!b || !(is_integer(b->dtype) || call.compute == b->dtype || call.compute == kernel.value)) return nullptr;
  const FewRowKernel* reader = kernels.few_rows[&kernel - kernels.gemm][b->dtype];
  return reader && reader->width == b->width && reader->group == b->group ? reader : nullptr;
}

GemmPlan::GemmPlan(const KernelTable& kernels, const GemmKernel& kernel, const Matmul& call)
    : kernels(kernels),
      kernel(kernel),
      panels(call.panels),
      widener(reader_of(kernels, kernel, call)),
      problem(oriented(kernels, kernel, call)),
      a(kernels, kernel, problem.a, call.compute, kernel.left_bytes, problem.k),
      b(kernels, kernel, problem.b, call.compute, kernel.value, problem.k),
      order(kernel, call.compute, problem.a.view->dtype, problem.b.view->dtype, problem.k),
      writer(kernels, order.sums, call.compute, call.out, call.epilogue),
      merge(kernels.reduce[kernel.value == kBool ? kOr : kSum][order.sums].merge),
      thin(panels ? nullptr : thin_kernel(kernels, kernel, call.compute, problem.m, problem.n, problem.k, problem.b)),
      cells(ceil_div(problem.k, kernel.cell_depth)) {
  choose_strategy();
  choose_direct_operands();
  direct_out = writer.is_identity() && problem.out.col == kernel.cell_size && cells <= order.span;
}

void GemmPlan::choose_strategy() {
  const Index m = problem.m, n = problem.n, size = kernel.cell_size;
  // As in x.T @ x for a tall x.
  const bool is_tall = m * n * size <= kFirstLevelBytes && (m + n) * size * cells > kTallBytes;
  const bool few_rows = m <= 2 * kernel.tile_rows && !panels && !b.runs_along_depth();
  const bool b_in_rows = has_b_in_rows(*this);
  reads_ahead = is_tall && b_in_rows && a.is_cells() && is_narrow(a) && is_narrow(b) && !few_rows;
  const bool streams = reads_ahead || (few_rows && !(b_in_rows && is_compact(b, cells)));
  strategy = streams && kernel.cell_depth == 1 ? kStreamed : kBlocked;
  if (thin) strategy = kThin;
}

void GemmPlan::choose_direct_operands() {
  const Index size = kernel.cell_size;
  const bool a_suits = strategy == kThin ? a.depth_stride() == size : strategy == kStreamed || is_compact(a, cells);
  const bool crowded = a.line_stride() % kCrowdingStride == 0 && kernel.tile_rows > kMostUncrowdedRows;
  const bool repays_copy = problem.n >= kPanelsWorthACopy * kernel.tile_cols && cells >= kCellsWorthACopy;
  direct_a = a.is_cells() && a_suits && !(strategy == kBlocked && crowded && repays_copy);

  const bool packing_is_idle = is_compact(b, cells)
                                   ? problem.n * size <= kNarrowStepBytes || problem.m <= kRowsForCompact
                                   : is_narrow(b) && problem.m <= kRowsForNarrow;
  direct_b = has_b_in_rows(*this) && (strategy == kStreamed || packing_is_idle);
  const bool are_cells = panels && (panels->group == 1 ? b.is_cells() : widener && kernel.cell_depth == kQuad);
  direct_panels = are_cells && panels->width == kernel.tile_cols;
}

double GemmPlan::nanoseconds() const {
  const GemmProblem& p = problem;
  const double vectors = static_cast<double>(ceil_div(p.n, kernel.lanes));
  const double steps = static_cast<double>((p.is_lower ? p.m / 2 : p.m) + 3) * vectors * static_cast<double>(cells + 2);
  // A thin kernel uses each value of b so seldom that reading and transposing it may take longer than the arithmetic.
  const double bytes = static_cast<double>(p.n) * static_cast<double>(p.k * kernel.cell_size);
  const double reading = strategy == kThin ? bytes / kDirectBytesPerNanosecond : 0;
  return static_cast<double>(p.matrices()) * (5 + std::max(reading, steps / static_cast<double>(kernel.tile_rows)));
}

void GemmPlan::cut(Index threads, Index cache_bytes) {
  // Streamed sums are rewritten all the time, so they should be aligned and in no other thread's cache lines.
  if (strategy == kStreamed && (threads > 1 || cells > kMostCellsInPlace)) direct_out = false;
  is_b_far = problem.matrices() * problem.n * problem.k * size_of(problem.b.view->dtype) > threads * cache_bytes;
  choose_region(cache_bytes);
  split_depth(threads);
  split_regions(threads);
  choose_staging(cache_bytes);
}

void GemmPlan::choose_region(Index cache_bytes) {
  // A packed block of b takes half of the second-level cache, and a few rows of streamed sums half of the first.
  const Index size = kernel.cell_size, packed = greater(1, lesser(cells, kDepthBlock));
  Index most_cols = lesser(kMostBlockedCols, cache_bytes / 2 / (packed * size));
  if (strategy == kStreamed) most_cols = kFirstLevelBytes / (size * lesser(problem.m, kStreamedRows));
  if (strategy == kThin) most_cols = kMostThinCols;
  cols = part_size(problem.n, ceil_div(problem.n, greater(most_cols, kernel.tile_cols)), kernel.tile_cols);

  // With one block of K, the packed b serves region after region, so regions can be small enough to stay in cache.
  // With more, each region packs b anew and must be tall to repay that.
  const Index levels = tree_depth(ceil_div(cells, order.span)) + 1;
  const Index tall_bytes = direct_out ? 2 * kSumsBytes : lesser(kSumsBytes, kTreeBytes / levels);
  const Index small_bytes = a.offset() ? kOffsetSumsBytes : kCachedSumsBytes;
  const Index bytes = cells <= kDepthBlock ? small_bytes : tall_bytes;
  const Index most_rows = greater(2 * kernel.tile_rows, bytes / (cols * size));
  rows = part_size(problem.m, ceil_div(problem.m, most_rows), kernel.tile_rows);
}

// If there are fewer regions than threads, the threads share K.
void GemmPlan::split_depth(Index threads) {
  const GemmProblem& p = problem;
  const Index matrices = p.matrices();
  piece = cells;
  if (threads == 1 || cells <= order.span || matrices * ceil_div(p.m, rows) * ceil_div(p.n, cols) >= threads) return;
  const Index most = lesser(kMostPiecesPerThread * threads, kPiecesBytes / (matrices * p.m * p.n * kernel.cell_size));
  if (most >= 2) piece = piece_length(cells, order.span, most);
}

void GemmPlan::split_regions(Index threads) {
  const GemmProblem& p = problem;
  const Index matrices = p.matrices(), pieces = cells ? ceil_div(cells, piece) : 1;
  Index down = ceil_div(p.m, rows), across = ceil_div(p.n, cols);
  // With one block of K, more regions down cost nothing, and let a thread that starts late take fewer.
  if (threads > 1 && strategy == kBlocked && cells <= kDepthBlock) {
    // Each thread packs the columns of its own regions, so they had better not all have the same ones. But threads that
    // write parts of the same rows take cache lines from each other, and only a deep product hides that.
    if (direct_a && !direct_b && !panels && p.m <= kPackingWeight * p.n && cells >= kLeastCellsToShareRows) {
      across = greater(across, lesser(ceil_div(threads, matrices), p.n / (kLeastOwnPanels * kernel.tile_cols)));
    }
    down = greater(down, lesser(ceil_div(kTasksPerThread * threads, matrices * across), p.m / (2 * kernel.tile_rows)));
    down = ceil_div(p.m, part_size(p.m, down, kernel.tile_rows));
  }
  // A few large tasks must come out even between the threads.
  const Index least_cols = strategy == kThin ? kLeastThinVectors * kernel.lanes : kernel.tile_cols;
  while (true) {
    const Index tasks = matrices * down * across * pieces;
    // The regions of a triangle differ in size, so it takes more of them, and more still if some are empty.
    const Index least_tasks = (down > 1 ? 3 : 2) * threads;
    const bool are_even = !p.is_lower || down * across == 1 || threads == 1 || tasks >= least_tasks;
    const Index idle = round_up(tasks, threads) - tasks;
    if (tasks >= kTasksPerThread * threads ? tasks >= kTasksPerIdleThread * idle : idle == 0 && are_even) break;
    const bool can_split_rows = strategy == kBlocked && p.m / (down + 1) >= kernel.tile_rows;
    const bool can_split_cols = p.n / (across + 1) >= least_cols;
    if (!can_split_rows && !can_split_cols) break;
    // Splitting the rows repeats the packing of b, and splitting the columns repeats the staging of a.
    const bool prefers_rows = direct_b || p.m / down > p.n / across * (direct_a ? kPackingWeight : 1);
    if (can_split_rows && (prefers_rows || !can_split_cols)) {
      ++down;
    } else {
      ++across;
    }
  }
  cols = part_size(p.n, across, kernel.tile_cols);
  // Whole panels may make fewer regions across than were asked for. More regions down then keep the threads busy.
  const auto are_busy = [&] {
    const Index tasks = matrices * down * ceil_div(p.n, cols) * pieces;
    return static_cast<double>(tasks) >= kLeastBusyShare * static_cast<double>(round_up(tasks, threads));
  };
  while (strategy == kBlocked && !are_busy() && p.m / (down + 1) >= kernel.tile_rows) ++down;
  rows = part_size(p.m, down, strategy == kBlocked ? 2 : p.m);
  // A thin kernel needs a whole group of columns in the last region too.
  while (strategy == kThin && (p.n - 1) % cols + 1 < kernels.thin_vectors * kernel.lanes) {
    cols = lesser(p.n, cols + kernel.tile_cols);
  }
  const double per_matrix = nanoseconds() / static_cast<double>(matrices);
  const Index by_time = down * across * pieces > 1 ? 1 : static_cast<Index>(kGroupNanoseconds / per_matrix);
  group = greater(1, lesser(by_time, threads > 1 ? p.stack.extent / (2 * threads) : p.stack.extent));
}

void GemmPlan::choose_staging(Index cache_bytes) {
  depth = kDepthBlock;
  if (strategy == kThin) {
    depth = order.span;
  } else if (strategy == kStreamed) {
    depth = streamed_depth(*this);
  } else if (direct_a && a.runs_along_depth()) {
    // Where b is narrow, packing more of K at once lets the rows of a be read in longer runs.
    const Index block_bytes = round_up(cols, kernel.tile_cols) * kernel.cell_size * kDepthBlock;
    depth *= std::clamp<Index>(cache_bytes / 2 / block_bytes, 1, kBlocksPerSpan);
  }
  depth = lesser(cells, depth);

  const bool is_brief = cells <= kBriefDepth;
  const Index most_rows = direct_a || !a.runs_along_depth() || is_brief ? kTallStrip : kernel.tile_rows;
  strip = strategy != kBlocked || (direct_a && is_brief) ? rows : lesser(rows, most_rows);
}

std::string GemmPlan::describe() const {
  std::string text = strategy == kBlocked ? "blocked " : strategy == kStreamed ? "streamed " : "thin ";
  text += std::to_string(rows) + "x" + std::to_string(cols) + "x" + std::to_string(depth);
  if (kernel.cell_depth > 1) text += ", cells of " + std::to_string(kernel.cell_depth);
  if (problem.left != GemmProblem::kA) text += ", transposed";
  if (problem.is_lower) text += ", mirrored";
  if (!direct_a) text += ", stages a";
  if (!direct_b && !direct_panels && strategy != kThin) text += ", packs b";
  if (reads_ahead) text += ", reads ahead";
  if (piece < cells) text += ", " + std::to_string(ceil_div(cells, piece)) + " pieces";
  return text;
}

}  // namespace tc
