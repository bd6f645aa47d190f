// A line is scanned in its own order, as in NumPy, so only different lines can share vectors or threads.
#include "call/shapes.hpp"
#include "move/move.hpp"
#include "runtime/loops.hpp"

namespace tc::call {
namespace {

constexpr double kNanosecondsPerElement = 0.3;
constexpr Index kTaskElements = 16384;
// Of a band of lines that touch. A narrower one would defeat the prefetcher, and a wider one the first-level cache.
constexpr Index kLeastBandBytes = 2048, kMostBandBytes = 16384;

// A complex sum is that of each part.
DType lane_type(ScanOp op, DType dtype) {
  if (op != kRunningSum || !is_complex(dtype)) return dtype;
  return dtype == kComplex64 ? kFloat32 : kFloat64;
}

}  // namespace

bool can_scan(const Call& call, ScanOp op, DType dtype) {
  return call.context.kernels->move->scan[op][lane_type(op, dtype)];
}

void scan(Call& call, ScanOp op, const View& given, int axis, const View& out) {
  const double elements = element_count(out);
  const Unlocked unlocked(call, elements);
  if (given.dtype != out.dtype) tc::assign(call.context, given, out);
  const View& x = given.dtype == out.dtype ? given : out;
  const DType dtype = lane_type(op, out.dtype);
  const Index size = size_of(dtype), length = out.shape[axis];
  Loops<2> outer;
  for (int i = 0; i < out.ndim; ++i) {
    if (i != axis) outer.push({out.shape[i], {out.strides[i], x.strides[i]}});
  }
  outer.push({size_of(out.dtype) / size, {size, size}});
  outer.sort_by(0);
  outer.coalesce();
  const auto lines = outer.take_innermost();

  Team team(call.context, lines.extent * outer.size() > 1 ? elements * kNanosecondsPerElement : 0);
  Index band = round_up(ceil_div(kTaskElements, length), 4);
  if (magnitude(lines.stride[0]) < magnitude(out.strides[axis])) {
    const Index bands = round_up(ceil_div(lines.extent * size, kMostBandBytes), team.size());
    band = greater(kLeastBandBytes / size, round_up(ceil_div(lines.extent, bands), 16));
  }
  const Index bands = ceil_div(lines.extent, band), parts = bands * outer.size();
  const Index per_task = ceil_div(kTaskElements, lesser(band, lines.extent) * length);
  const ScanFn kernel = call.context.kernels->move->scan[op][dtype];
  team.run(ceil_div(parts, per_task), [&](Index task) {
    for (Index part = task * per_task; part < lesser(parts, (task + 1) * per_task); ++part) {
      const Index first = part % bands * band;
      const auto at = outer.offsets(part / bands);
      kernel({out.data + at[0] + first * lines.stride[0], lines.stride[0], out.strides[axis],
              x.data + at[1] + first * lines.stride[1], lines.stride[1], x.strides[axis],
              lesser(band, lines.extent - first), length});
    }
  });
}

}  // namespace tc::call
