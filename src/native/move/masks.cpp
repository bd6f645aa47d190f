#include <algorithm>
#include <numeric>

#include "call/shapes.hpp"
#include "move/move.hpp"

namespace tc::call {
namespace {

constexpr Index kBlock = 16384;
// Guesses from a Zen 5.
constexpr double kCountedPerNanosecond = 60, kBytesPerNanosecond = 30, kNanosecondsPerItem = 0.1;
// The values of a piece stay in the first-level cache between their compression, their formula and their expansion.
constexpr Index kPiece = 512, kWidestElement = 16;

}  // namespace

bool find_items(const View& x, int axes, Items& items) {
  Index bytes = size_of(x.dtype), count = 1;
  for (int i = x.ndim - 1; i >= axes; bytes *= x.shape[i--]) {
    if (x.shape[i] != 1 && x.strides[i] != bytes) return false;
  }
  items = {x.data, bytes, bytes};
  for (int i = axes - 1; i >= 0; count *= x.shape[i--]) {
    if (x.shape[i] == 1) continue;
    if (count == 1) items.step = x.strides[i];
    if (x.strides[i] != count * items.step) return false;
  }
  return true;
}

Index Mask::count(Call& call, const View& mask) {
  const auto kernel = call.context.kernels->move->count;
  data_ = mask.data;
  length_ = static_cast<Index>(element_count(mask));
  if (length_ <= kBlock) return total_ = kernel(data_, length_);
  const Unlocked unlocked(call, static_cast<double>(length_) / 8);
  starts_.resize(static_cast<std::size_t>(ceil_div(length_, kBlock) + 1));
  Team(call.context, static_cast<double>(length_) / kCountedPerNanosecond).run(ceil_div(length_, kBlock), [&](Index i) {
    starts_[i + 1] = kernel(data_ + i * kBlock, lesser(kBlock, length_ - i * kBlock));
  });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  return total_ = starts_.back();
}

void Mask::move(Call& call, void (*kernel)(const Masked&), const Items& all, char* chosen, Index chosen_step) const {
  const double bytes = static_cast<double>(total_) * static_cast<double>(all.bytes),
               length = static_cast<double>(length_);
  const Unlocked unlocked(call, length + bytes / 8);
  if (length_ <= kBlock) return kernel({all, data_, length_, chosen, chosen_step, total_});
  Team team(call.context, length * kNanosecondsPerItem + 2 * bytes / kBytesPerNanosecond);
  team.run(ceil_div(length_, kBlock), [&](Index i) {
    const Index first = i * kBlock, found = starts_[i + 1] - starts_[i];
    const Items some = {all.data + first * all.step, all.step, all.bytes};
    if (found)
      kernel({some, data_ + first, lesser(kBlock, length_ - first), chosen + starts_[i] * chosen_step, chosen_step,
              found});
  });
}

void Mask::compress(Call& call, const Items& all, char* chosen) const {
  move(call, call.context.kernels->move->compress, all, chosen, all.bytes);
}

void Mask::expand(Call& call, const Items& all, char* chosen, Index chosen_step) const {
  move(call, call.context.kernels->move->expand, all, chosen, chosen_step);
}

bool map_where(Call& call, const Formula& formula, const View* operands, const View& mask) {
  const int last = formula.inputs;
  const auto length = static_cast<Index>(element_count(mask));
  Items items[kMostMapInputs + 1];
  if (!find_items(mask, 0, items[0])) return false;
  for (int k = 0; k <= last; ++k) {
    const View& x = operands[k];
    if (k < last && x.ndim == 0) continue;
    if (x.dtype != formula.types[k] || x.ndim != mask.ndim || !find_items(x, x.ndim, items[k])) return false;
    if (!std::equal(x.shape, x.shape + x.ndim, mask.shape)) return false;
  }
  const MoveKernels& kernels = *call.context.kernels->move;
  const Context alone = {call.context.kernels, 1, false, nullptr};
  const auto run_piece = [&](Index first, Index count) {
    const Index found = kernels.count(mask.data + first, count);
    if (found == 0) return;
    alignas(64) char buffers[kMostMapInputs + 1][kPiece * kWidestElement];
    View views[kMostMapInputs + 1];
    Masked job = {};
    for (int k = 0; k <= last; ++k) {
      views[k] = operands[k];
      if (k < last && operands[k].ndim == 0) continue;
      const Items some = {items[k].data + first * items[k].step, items[k].step, items[k].bytes};
      job = {some, mask.data + first, count, buffers[k], some.bytes, found};
      const bool is_whole = found == count;
      views[k] = {is_whole ? some.data : buffers[k],          formula.types[k], false, 1, &found,
                  is_whole ? &items[k].step : &items[k].bytes};
      if (k < last && !is_whole) kernels.compress(job);
    }
    map(alone, formula, views);
    if (found < count) kernels.expand(job);
  };
  const double nanoseconds = static_cast<double>(length) * (formula.nanoseconds + (last + 1) * kNanosecondsPerItem);
  const Unlocked unlocked(call, 4 * nanoseconds);
  Team(call.context, nanoseconds).run(ceil_div(length, kBlock / 4), [&](Index task) {
    const Index end = lesser(length, (task + 1) * (kBlock / 4));
    for (Index first = task * (kBlock / 4); first < end; first += kPiece) run_piece(first, lesser(kPiece, end - first));
  });
  return true;
}

}  // namespace tc::call
