#include "select/ties.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <type_traits>
#include <utility>

#include "runtime/loops.hpp"

namespace tc::ties {
namespace {

// Up to this length, sorting each run of equal keys takes less time than dealing out the whole line.
constexpr Index kLongestSortedRun = 12;

template <class T>
struct Line {
  char* data;
  Index stride;

  T operator[](Index i) const {
    T value;
    std::memcpy(&value, data + i * stride, sizeof value);
    return value;
  }
  void set(Index i, T value) const { std::memcpy(data + i * stride, &value, sizeof value); }
};

// Each key is read as an integer of its size. For a float, `Infinity` has the bits of that.
template <class T, T Infinity = 0>
struct Keys {
  using Bits = T;

  static T rank(T bits) {
    if constexpr (Infinity == 0) {
      return bits;
    } else {
      const T size = bits & std::numeric_limits<T>::max();
      const T sign = bits >> (8 * sizeof(T) - 1);  // A branch on it would often be mispredicted.
      return size > Infinity ? std::numeric_limits<T>::max() : (size ^ sign) - sign;
    }
  }
};

template <class Visit>
void with_keys(DType dtype, const Visit& visit) {
  switch (dtype) {
    case kFloat32:
      return visit(Keys<std::int32_t, 0x7f800000>{});
    case kFloat64:
      return visit(Keys<std::int64_t, 0x7ff0000000000000>{});
    case kInt8:
      return visit(Keys<std::int8_t>{});
    case kInt16:
      return visit(Keys<std::int16_t>{});
    case kInt32:
      return visit(Keys<std::int32_t>{});
    case kInt64:
      return visit(Keys<std::int64_t>{});
    case kUInt16:
      return visit(Keys<std::uint16_t>{});
    case kUInt32:
      return visit(Keys<std::uint32_t>{});
    case kUInt64:
      return visit(Keys<std::uint64_t>{});
    default:
      return visit(Keys<std::uint8_t>{});
  }
}

// Calls visit(a, b) with where each line starts in the two arrays.
template <class Visit>
void for_each_line(const View& a, const View& b, int axis, const Visit& visit) {
  Loops<2> loops;
  for (int other = 0; other < a.ndim; ++other) {
    if (other != axis) loops.push({a.shape[other], {a.strides[other], b.strides[other]}});
  }
  loops.coalesce();
  for (Index line = 0, count = loops.size(); line < count; ++line) {
    const auto offsets = loops.offsets(line);
    visit(a.data + offsets[0], b.data + offsets[1]);
  }
}

// Without a comparison, so that it is vectorised on any CPU.
template <class Unsigned>
bool has_only_top_bit(Line<Unsigned> line, Index n) {
  constexpr Unsigned kTop = Unsigned{1} << (8 * sizeof(Unsigned) - 1);
  Unsigned found = 0;
  const auto scan = [&](Line<Unsigned> x) {
    for (Index i = 0; i < n; ++i) found |= ((x[i] ^ kTop) - 1) & ~(x[i] ^ kTop);
  };
  if (line.stride == sizeof(Unsigned)) {
    scan({line.data, sizeof(Unsigned)});
  } else {
    scan(line);
  }
  return found & kTop;
}

class IndexOrderer {
 public:
  explicit IndexOrderer(Index length) : n_(length) {}

  template <class K>
  void run(Line<typename K::Bits> keys, Line<Index> indices) {
    const auto rank = [&](Index i) { return K::rank(keys[indices[i]]); };
    long_runs_.clear();
    auto last = rank(0);
    for (Index i = 1; i < n_; ++i) {
      if (i + kAhead < n_) __builtin_prefetch(keys.data + indices[i + kAhead] * keys.stride);
      const auto next = rank(i);
      if (std::exchange(last, next) != next) continue;
      const Index start = i - 1;
      Index step = 1;
      for (; i + step < n_ && rank(i + step) == next; step *= 2) i += step;
      while (step /= 2) i += i + step < n_ && rank(i + step) == next ? step : 0;
      if (i - start < kLongestSortedRun) {
        sort(indices, start, i + 1);
      } else {
        long_runs_.push_back({start, i + 1});
      }
    }
    if (!long_runs_.empty()) deal(indices);
  }

 private:
  static constexpr Index kAhead = 48;

  struct Run {
    Index next, end;
  };

  static void sort(Line<Index> indices, Index start, Index end) {
    for (Index i = start + 1; i < end; ++i) {
      const Index index = indices[i];
      Index j = i;
      for (; j > start && indices[j - 1] > index; --j) indices.set(j, indices[j - 1]);
      indices.set(j, index);
    }
  }

  // Each index of a long run, from the least on, goes to the next place in that run.
  void deal(Line<Index> indices) {
    run_of_.assign(static_cast<std::size_t>(n_), 0);
    std::uint32_t number = 0;
    for (const Run& run : long_runs_) {
      ++number;
      for (Index i = run.next; i < run.end; ++i) run_of_[indices[i]] = number;
    }
    for (Index index = 0; index < n_; ++index) {
      if (const std::uint32_t own = run_of_[index]) indices.set(long_runs_[own - 1].next++, index);
    }
  }

  Index n_;
  std::vector<Run> long_runs_;
  std::vector<std::uint32_t> run_of_;  // For each index, counted from 1; or 0.
};

// The commonest case, whose three places to write at fit in registers. They stay within the line even if another thread
// changes the keys.
template <class K, class Put>
void deal_around(Line<typename K::Bits> keys, Index n, typename K::Bits pivot, Put put) {
  Index below = 0, equal = 0, above = 0;
  for (Index i = 0; i < n; ++i) {
    equal += K::rank(keys[i]) < pivot;
    above += K::rank(keys[i]) <= pivot;
  }
  for (Index i = 0; i < n; ++i) {
    const auto rank = K::rank(keys[i]);
    const Index is_below = rank<pivot, is_above = rank> pivot;
    put(lesser(n - 1, equal + ((below - equal) & -is_below) + ((above - equal) & -is_above)), i);
    below += is_below;
    above += is_above;
    equal += 1 - is_below - is_above;
  }
}

}  // namespace

bool has_negative_zero(const View& keys) {
  if (keys.dtype != kFloat32 && keys.dtype != kFloat64) return false;
  Loops<1> loops;
  for (int axis = 0; axis < keys.ndim; ++axis) loops.push({keys.shape[axis], {keys.strides[axis]}});
  loops.sort_by(0);
  loops.coalesce();
  const auto inner = loops.take_innermost();
  bool found = false;
  with_keys(keys.dtype, [&](auto kind) {
    using Unsigned = std::make_unsigned_t<typename decltype(kind)::Bits>;
    for (Index line = 0, count = loops.size(); line < count && !found; ++line) {
      found = has_only_top_bit<Unsigned>({keys.data + loops.offsets(line)[0], inner.stride[0]}, inner.extent);
    }
  });
  return found;
}

void order_zeros(const View& keys, const View& sorted, int axis) {
  const Index n = keys.shape[axis];
  with_keys(keys.dtype, [&](auto kind) {
    using K = decltype(kind);
    for_each_line(keys, sorted, axis, [&](char* a, char* b) {
      const Line<typename K::Bits> from = {a, keys.strides[axis]}, to = {b, sorted.strides[axis]};
      Index place = 0;
      while (place < n && K::rank(to[place]) != 0) ++place;
      for (Index i = 0; i < n && place < n; ++i) {
        if (K::rank(from[i]) == 0) to.set(place++, from[i]);
      }
    });
  });
}

void order_indices(const View& keys, const View& indices, int axis) {
  IndexOrderer orderer(keys.shape[axis]);
  with_keys(keys.dtype, [&](auto kind) {
    for_each_line(keys, indices, axis, [&](char* a, char* b) {
      orderer.run<decltype(kind)>({a, keys.strides[axis]}, {b, indices.strides[axis]});
    });
  });
}

// A key's part is noted before any is moved, since another thread may change the keys.
void order_parts(const View& keys, const View& parted, bool has_indices, int axis, const std::vector<Index>& places) {
  const Index n = keys.shape[axis];
  const std::unique_ptr<std::uint32_t[]> parts(new std::uint32_t[n]);
  std::vector<Index> next;
  with_keys(keys.dtype, [&](auto kind) {
    using K = decltype(kind);
    using Bits = typename K::Bits;
    std::vector<Bits> pivots;
    for_each_line(keys, parted, axis, [&](char* a, char* b) {
      const Line<Bits> from = {a, keys.strides[axis]}, values = {b, parted.strides[axis]};
      const Line<Index> indices = {b, parted.strides[axis]};
      pivots.clear();
      for (const Index place : places) pivots.push_back(K::rank(has_indices ? from[indices[place]] : values[place]));
      std::sort(pivots.begin(), pivots.end());
      pivots.erase(std::unique(pivots.begin(), pivots.end()), pivots.end());
      if (pivots.size() == 1) {
        if (has_indices) return deal_around<K>(from, n, pivots[0], [=](Index to, Index i) { indices.set(to, i); });
        return deal_around<K>(from, n, pivots[0], [=](Index to, Index i) { values.set(to, from[i]); });
      }
      next.assign(2 * pivots.size() + 2, 0);
      for (Index i = 0; i < n; ++i) {
        const Bits rank = K::rank(from[i]);
        std::size_t part = 0;
        if (pivots.size() <= 8) {
          for (const Bits pivot : pivots) part += (rank >= pivot) + (rank > pivot);
        } else {
          const auto [low, high] = std::equal_range(pivots.begin(), pivots.end(), rank);
          part = static_cast<std::size_t>((low - pivots.begin()) + (high - pivots.begin()));
        }
        parts[i] = static_cast<std::uint32_t>(part);
        ++next[part + 1];
      }
      for (std::size_t part = 1; part < next.size(); ++part) next[part] += next[part - 1];
      for (Index i = 0; i < n && has_indices; ++i) indices.set(next[parts[i]]++, i);
      for (Index i = 0; i < n && !has_indices; ++i) values.set(next[parts[i]]++, from[i]);
    });
  });
}

}  // namespace tc::ties
