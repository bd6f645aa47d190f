#include "call/shapes.hpp"
#include "convert/converter.hpp"
#include "move/move.hpp"
#include "runtime/loops.hpp"

namespace tc::call {
namespace {

constexpr Index kPiece = 512;          // Its offsets stay in the first-level cache.
constexpr Index kShortItemBytes = 64;  // One piece of such is over before it could be planned.
// Guesses from a Zen 5, for a source that is in cache.
constexpr double kNanosecondsPerItem = 0.6, kBytesPerNanosecond = 30, kTaskNanoseconds = 4e3;

}  // namespace

bool gather(Call& call, const View& x, int axis, const View* indices, int count, const View& out) {
  const int rest = axis + count;
  Items source;
  if (!find_items({x.data, x.dtype, false, x.ndim - rest, x.shape + rest, x.strides + rest}, 0, source)) return false;
  Loops<1> outer;
  for (int i = 0; i < axis; ++i) outer.push({x.shape[i], {x.strides[i]}});
  outer.coalesce();

  const KernelTable& kernels = *call.context.kernels;
  const auto length = static_cast<Index>(element_count(indices[0]));
  const auto find_offsets = [&](Index first, Index size, Index* offsets) {
    bool are_within = true;
    for (int k = 0; k < count; ++k) {
      const Index width = size_of(indices[k].dtype);
      const char* given = indices[k].data + first * width;
      char widened[kPiece * 8];
      if (width < 8) kernels.cast[indices[k].dtype][kInt64](widened, given, size), given = widened;
      are_within &= kernels.move->add_offsets(offsets, k > 0, given, size, x.shape[axis + k], x.strides[axis + k]);
    }
    return are_within;
  };

  if (outer.depth() == 0 && length <= kPiece && source.bytes <= kShortItemBytes) {
    Index offsets[kPiece];
    if (!find_offsets(0, length, offsets)) return false;
    kernels.move->gather(out.data, source, offsets, length);
    return true;
  }

  // A task takes one piece of the indices through some of the outer lines.
  const double each = kNanosecondsPerItem + 2 * static_cast<double>(source.bytes) / kBytesPerNanosecond;
  const auto per_task = static_cast<Index>(kTaskNanoseconds / each) + 1;
  const Index piece = lesser(lesser(length, kPiece), per_task), pieces = ceil_div(length, piece);
  const Index lines = outer.size(), lines_per_task = ceil_div(per_task, piece);
  const double nanoseconds = static_cast<double>(lines * length) * each;
  std::atomic<bool> has_fault{false};
  const Unlocked unlocked(call, 2 * nanoseconds);
  Team(call.context, nanoseconds).run(ceil_div(lines, lines_per_task) * pieces, [&](Index task) {
    const Index first = task % pieces * piece, size = lesser(piece, length - first),
                top = task / pieces * lines_per_task;
    Index offsets[kPiece];
    if (!find_offsets(first, size, offsets)) return has_fault.store(true);
    for (Index line = top; line < lesser(lines, top + lines_per_task); ++line) {
      const Items from = {x.data + outer.offsets(line)[0], 0, source.bytes};
      kernels.move->gather(out.data + (line * length + first) * source.bytes, from, offsets, size);
    }
  });
  return !has_fault;
}

}  // namespace tc::call
