// Cuts a formula into tiles and shares them between threads.
#include "map/map.hpp"

#include "map/audit.hpp"
#include "map/domain.hpp"
#include "map/evaluator.hpp"
#include "runtime/cpu.hpp"
#include "runtime/loops.hpp"
#include "runtime/scratch.hpp"
#include "runtime/system.hpp"

namespace tc {
namespace {

constexpr Index kMostTileElements = 32768, kMostBandElements = 262144;
constexpr Index kTileMultiple = 256;  // A multiple of every formula's lanes, so that only a row's last tile is ragged.
constexpr Index kLeastTileCols = 256;
constexpr Index kCopiedBandRows = 512;  // A transposing copy needs no buffer, so it can read whole pages (Zen 5).
constexpr Index kShortRow = 64;
constexpr Index kBypassBytes =
    16 << 20;  // A result this large would only push the operands out of the last-level cache.
constexpr double kShortRunNanoseconds = 7e3;  // No shorter call is worth a second thread.
constexpr Index kShortCastBytes = 8192;       // Three of these are no burden on a thread's stack.
constexpr double kCopiedBytesPerNanosecond = 60;
constexpr double kLineNanoseconds = 1;    // To fetch a cache line from beyond the first level (Zen 3).
constexpr double kTaskNanoseconds = 5e5;  // Short enough to balance the threads and to see an interrupt soon.

// The axis that makes the rows of a tile, or -1.
int choose_rows(const Domain& domain) {
  const int along = domain.depth() - 1;
  if (along < 1) return -1;
  int down = along - 1;
  if (domain.extent(down) * domain.extent(along) >= kShortRow) return down;
  for (int axis = 0; axis < along; ++axis) {
    if (domain.extent(axis) > domain.extent(down)) down = axis;
  }
  return down;
}

// Whether `view` is `count` values in C order.
bool is_run(const View& view, Index count) {
  Index stride = size_of(view.dtype);
  for (int i = view.ndim - 1; i >= 0; stride *= view.shape[i--]) {
    if (view.shape[i] != 1 && view.strides[i] != stride) return false;
  }
  return !view.swapped && stride == count * size_of(view.dtype);
}

// Planning would take longer than one kernel on short vectors does. Says whether the call was such a one.
bool map_short_run(const Context& context, const Formula& formula, const View* operands) {
  if (!formula.is_one_kernel()) return false;
  const View& out = operands[formula.inputs];
  Index count = 1;
  for (int i = 0; i < out.ndim; ++i) count *= out.shape[i];
  if (static_cast<double>(count) * formula.nanoseconds > kShortRunNanoseconds) return false;
  if (out.dtype != formula.types[formula.inputs] || !is_run(out, count)) return false;
  const DefaultFloatMode float_mode;
  alignas(64) char buffers[kMostMapInputs][kShortCastBytes];
  char* inputs[kMostMapInputs];
  int flags = 0;
  for (int k = 0; k < formula.inputs; ++k) {
    const View& x = operands[k];
    const Index size = size_of(x.dtype);
    if (x.ndim == 1 && x.shape[0] == count && x.strides[0] != size && x.dtype == formula.types[k] && !x.swapped) {
      if (count * size > kShortCastBytes) return false;
      copy_kernel(*context.kernels, size)({inputs[k] = buffers[k], 0, size, x.data, 0, x.strides[0], 1, count});
      continue;
    }
    const Index length = is_run(x, count) ? count : 1;
    if (length == 1 && !is_run(x, 1)) return false;
    if (length != count) flags |= scalar_flag(k);
    inputs[k] = x.data;
    if (x.dtype == formula.types[k]) continue;
    const CastFn cast = context.kernels->cast[x.dtype][formula.types[k]];
    if (!cast || length * size_of(formula.types[k]) > kShortCastBytes) return false;
    inputs[k] = buffers[k];
    cast(inputs[k], x.data, length);
  }
  if (formula.audit) {
    Chain::Register registers[kMostMapInputs + 1];
    Chain chain(*context.kernels, formula, reinterpret_cast<char*>(registers));
    for (int k = 0; k < formula.inputs; ++k) {
      registers[k] = {inputs[k], flags & scalar_flag(k) ? 0 : size_of(formula.types[k])};
    }
    registers[formula.inputs] = {out.data, size_of(out.dtype)};
    run_audited(*context.kernels, formula, chain, count);
  } else {
    context.kernels->map[formula.steps->kernel](out.data, inputs, count, flags);
  }
  return true;
}

// Likewise for a copy, in any layout.
void assign_short(const KernelTable& kernels, const View& x, const View& out) {
  Loops<2> loops;
  for (int i = 0; i < out.ndim; ++i) loops.push({out.shape[i], {out.strides[i], broadcast_stride(x, i, out.ndim)}});
  loops.sort_by(0);
  loops.coalesce();
  const auto cols = loops.take_innermost();
  const bool is_narrow = loops.depth() > 1 && loops[loops.depth() - 1].extent * cols.extent < kShortRow;
  const auto rows = is_narrow ? loops.take(loops.longest()) : loops.take_innermost();
  const DefaultFloatMode float_mode;
  const Converter converter(kernels, x, out);
  for (Index i = 0, count = loops.size(); i < count; ++i) {
    const auto at = loops.offsets(i);
    converter.run({out.data + at[0], rows.stride[0], cols.stride[0], x.data + at[1], rows.stride[1], cols.stride[1],
                   rows.extent, cols.extent});
  }
}

bool is_in_place(const Formula& formula, const View* operands) {
  for (int i = 0; i < formula.inputs; ++i) {
    for (int k = formula.inputs; k < formula.operands(); ++k) {
      if (operands[i].data == operands[k].data) return true;
    }
  }
  return false;
}

// A page that has yet to be touched is cleared at the first store, which leaves it in the cache anyway. The allocator
// may have touched the ends, so this looks at the middle.
bool should_bypass_cache(const Domain& domain, const View& out, int operand) {
  if (domain.size() * size_of(out.dtype) < kBypassBytes) return false;
  const char* middle = out.data;
  for (int axis = 0; axis < domain.depth(); ++axis) middle += domain.extent(axis) / 2 * domain.stride(axis, operand);
  return !system::is_fresh(middle);
}

// Whether built kernels will wait for a buffer, which takes about as long again as their own loads and stores.
bool is_staged(const Formula& formula, const Domain& domain, const View* operands) {
  if (formula.code) return false;
  if (formula.is_copy()) return domain.transposed_axis() >= 0;
  const int along = domain.depth() - 1;
  for (int k = formula.uniforms; k < formula.operands(); ++k) {
    const Index stride = domain.stride(along, k);
    if (operands[k].dtype != formula.types[k] || operands[k].swapped) return true;
    if (stride != 0 && stride != size_of(formula.types[k])) return true;
  }
  return along > 0 && domain.extent(along) < kShortRow;
}

// The guesses are for vectors of 32 bytes. A core with wider ones is that much quicker with data in its own cache,
// where a second thread would then lose.
double pace_of(const KernelTable& kernels, const Formula& formula, const View* operands, Index elements) {
  Index bytes = 0;
  for (int k = 0; k < formula.operands(); ++k) bytes += operands[k].ndim ? size_of(operands[k].dtype) : 0;
  const bool is_wide = kernels.gemm[kFormatFloat32].lanes > 8;
  return is_wide && !formula.code && elements <= l2_cache_size() / greater(1, bytes) ? 0.5 : 1;
}

// What an element takes beyond the formula's own time, in the operands that have one value in each cache line.
double scattered_nanoseconds(const Formula& formula, const Domain& domain) {
  int count = 0;
  for (int k = formula.uniforms; k < formula.operands(); ++k) {
    count += magnitude(domain.stride(domain.depth() - 1, k)) >= kCacheLine;
  }
  return count * kLineNanoseconds;
}

void map_tiles(const Context& context, const Formula& formula, const View* operands) {
  const int count = formula.operands();
  const Domain domain(operands, count);
  const Index size = domain.size();
  if (size == 0) return;
  const double pace = is_staged(formula, domain, operands) ? 2 : pace_of(*context.kernels, formula, operands, size);
  const int transposed = domain.transposed_axis();
  const double scattered = transposed >= 0 ? 0 : scattered_nanoseconds(formula, domain);
  const double nanoseconds = static_cast<double>(size) * (formula.nanoseconds * pace + scattered);
  Team team(context, nanoseconds);
  const Index wanted = greater(team.tasks(), static_cast<Index>(nanoseconds / kTaskNanoseconds));

  const int along = domain.depth() - 1, down = transposed >= 0 ? transposed : choose_rows(domain);
  const Index height = domain.extent(down), width = domain.extent(along);
  const Index even_tiles = round_up(ceil_div(size, transposed >= 0 ? kMostBandElements : kMostTileElements), wanted);
  const Index area = round_up(ceil_div(size, even_tiles), kTileMultiple);
  const Index fewest_rows = transposed >= 0 ? lesser(height, formula.is_copy() ? kCopiedBandRows : kBandRows) : 1;
  const Index cols = lesser(width, greater(kLeastTileCols, area / fewest_rows / kTileMultiple * kTileMultiple));
  const Index rows = lesser(height, greater(fewest_rows, area / cols));
  const Index across = ceil_div(width, cols), per_matrix = ceil_div(height, rows) * across;
  const Index tiles = size / (height * width) * per_matrix, per_task = ceil_div(tiles, wanted);

  Staging staging(*context.kernels, formula, operands, nullptr, rows * cols, transposed >= 0,
                  is_in_place(formula, operands));
  staging.bypasses_cache =
      !formula.code && !staging.in_place && should_bypass_cache(domain, operands[count - 1], count - 1);
  const auto run_tile = [&](Evaluator& evaluator, Index tile) {
    const Index i = tile % per_matrix / across * rows, j = tile % across * cols;
    for (int k = formula.uniforms; k < count; ++k) {
      const Index row = domain.stride(down, k), col = domain.stride(along, k);
      evaluator.place(k) = {operands[k].data + i * row + j * col, row, col};
    }
    Index matrix = tile / per_matrix;
    for (int axis = along - 1; matrix > 0; --axis) {
      if (axis == down) continue;
      const Index position = matrix % domain.extent(axis);
      for (int k = formula.uniforms; k < count; ++k) evaluator.place(k).data += position * domain.stride(axis, k);
      matrix /= domain.extent(axis);
    }
    evaluator.run(lesser(rows, height - i), lesser(cols, width - j));
  };
  team.share(ceil_div(tiles, per_task), [&](Team::Queue& queue) {
    const Index bytes = staging.workspace_bytes();
    Scratch scratch(bytes);
    Evaluator& evaluator = Evaluator::create(staging, scratch.take(bytes));
    for (Index task; queue.next(task);) {
      for (Index tile = task * per_task; tile < lesser(tiles, (task + 1) * per_task); ++tile) run_tile(evaluator, tile);
    }
  });
}

}  // namespace

void map(const Context& context, const Formula& formula, const View* operands) {
  if (!map_short_run(context, formula, operands)) map_tiles(context, formula, operands);
}

void cast_scalar(const KernelTable& kernels, const View& x, DType dtype, char* result) {
  const DefaultFloatMode float_mode;
  const CastFn direct = x.swapped || x.dtype == dtype ? nullptr : kernels.cast[x.dtype][dtype];
  direct ? direct(result, x.data, 1) : Converter(kernels, x, dtype).run(result, 0, x.data, 0, 1);
}

void assign(const Context& context, const View& x, const View& out) {
  const DType types[] = {out.dtype, out.dtype};
  const View operands[] = {x, out};
  const double nanoseconds = static_cast<double>(size_of(x.dtype) + size_of(out.dtype)) / kCopiedBytesPerNanosecond;
  double total = nanoseconds;
  for (int i = 0; i < out.ndim; ++i) total *= static_cast<double>(out.shape[i]);
  if (total <= kShortRunNanoseconds) return assign_short(*context.kernels, x, out);
  map_tiles(context, {0, 1, 1, types, nanoseconds}, operands);
}

}  // namespace tc
