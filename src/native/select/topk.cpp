#include <cstring>

#include "convert/converter.hpp"
#include "runtime/loops.hpp"
#include "runtime/scratch.hpp"
#include "select/driver.hpp"
#include "select/select.hpp"

namespace tc {
namespace {

enum { kX, kValues, kIndices };

struct TopkProblem {
  TopkProblem(const KernelTable& kernels, const View& x, const View& values, const View& indices)
      : x(x),
        values(values),
        indices(indices),
        last(x.ndim - 1),
        count(x.shape[last]),
        k(values.shape[last]),
        compared(size_of(x.dtype) >= 4 ? x.dtype
                 : is_inexact(x.dtype) ? kFloat32
                                       : kInt32),
        reader(kernels, x, compared),
        is_direct(reader.is_identity() && x.strides[last] == size_of(compared)) {
    for (int i = 0; i < last; ++i) outer.push({x.shape[i], {x.strides[i], values.strides[i], indices.strides[i]}});
    outer.sort_by(kX);
    outer.coalesce();
    inner = outer.take_innermost();
    // A band reads whole cache lines of lines that lie side by side, and shares out the overhead of short ones.
    constexpr Index kBandValues = 8192, kSideBySide = 32;
    const bool are_side_by_side = magnitude(inner.stride[kX]) < magnitude(x.strides[last]);
    const Index wanted = are_side_by_side ? kSideBySide : std::clamp<Index>(kBandValues / 4 / count, 1, kSideBySide);
    band = lesser(inner.extent, lesser(wanted, most_lines_for(k)));
    bands = ceil_div(inner.extent, band);
    tile = lesser(count, lesser(Selection<int>::kMostScanned, 2 * kBandValues / band));
  }

  const View &x, &values, &indices;
  const int last;
  const Index count, k;
  const DType compared;
  const Converter reader;
  const bool is_direct;
  Loops<3> outer;
  Loops<3>::Loop inner;
  Index band, bands, tile;
};

template <class Key>
class LineFeeder {
 public:
  explicit LineFeeder(const TopkProblem& problem)
      : p_(problem),
        row_(Scratch::room(p_.tile * kSize) + 64),
        scratch_(p_.is_direct ? 0 : p_.band * row_),
        buffer_(scratch_.take(0)) {}

  Index open(Index band) {
    const Index first = band % p_.bands * p_.band;
    at_ = p_.outer.offsets(band / p_.bands);
    for (int i = 0; i < 3; ++i) at_[i] += first * p_.inner.stride[i];
    lines_ = lesser(p_.band, p_.inner.extent - first);
    return lines_;
  }

  void feed(Index first, Index count, Selection<Key>& shared, Selector<Key>* selectors) {
    const Index along = p_.x.strides[p_.last], across = p_.inner.stride[kX];
    const char* source = p_.x.data + at_[kX] + first * along;
    if (!p_.is_direct) p_.reader.run({buffer_, row_, kSize, source, across, along, lines_, count});
    for (Index i = 0; i < lines_; ++i) {
      selectors[i].scan(shared, p_.is_direct ? source + i * across : buffer_ + i * row_, count, first);
    }
  }

  void deliver(Index line, const Selector<Key>& selector) const {
    const auto start = [&](const View& view, int which) {
      return view.data + at_[which] + line * p_.inner.stride[which];
    };
    char *values = start(p_.values, kValues), *indices = start(p_.indices, kIndices);
    const Index size = size_of(p_.x.dtype), value_step = p_.values.strides[p_.last];
    const Index index_step = p_.indices.strides[p_.last];
    for (Index i = 0; i < p_.k; ++i, values += value_step, indices += index_step) {
      std::memcpy(indices, selector.indices() + i, sizeof(Index));
      if (size == kSize) {
        std::memcpy(values, selector.values() + i * kSize, kSize);
      } else {
        // A value that was widened is fetched again, which keeps a NaN's bits.
        const char* source = start(p_.x, kX) + selector.indices()[i] * p_.x.strides[p_.last];
        values[0] = source[p_.x.swapped ? size - 1 : 0];
        values[size - 1] = source[p_.x.swapped ? 0 : size - 1];
      }
    }
  }

 private:
  static constexpr Index kSize = sizeof(Key);

  const TopkProblem& p_;
  const Index row_;
  Scratch scratch_;
  char* const buffer_;
  // Of the open band.
  Loops<3>::Offsets at_;
  Index lines_;
};

template <class Key>
void select_lines(const Context& context, const TopkProblem& p, bool largest) {
  constexpr double kPerValue = 0.15, kPerSelected = 15, kPerLine = 60;  // Nanoseconds.
  const double per_line = kPerValue * static_cast<double>(p.count) + kPerSelected * static_cast<double>(p.k) + kPerLine;
  const SelectionJob job = {context.kernels->select.order[p.compared],
                            p.k,
                            largest,
                            p.outer.size() * p.bands,
                            p.band,
                            p.count,
                            p.tile,
                            static_cast<double>(p.outer.size() * p.inner.extent) * per_line};
  select<Key>(context, job, [&] { return LineFeeder<Key>(p); });
}

}  // namespace

void topk(const Context& context, const View& x, bool largest, const View& values, const View& indices) {
  if (std::count(values.shape, values.shape + values.ndim, 0)) return;
  const TopkProblem problem(*context.kernels, x, values, indices);
  if (size_of(problem.compared) == 4) return select_lines<std::int32_t>(context, problem, largest);
  select_lines<std::int64_t>(context, problem, largest);
}

}  // namespace tc
