// Keeps the k best of the values that it is shown.
//
// A selector knows a floor that a value's key must reach to matter, and a vector kernel sifts out the few that do. They
// wait in the order of their indices. When there are twice too many, the best k stay and the floor rises.
#pragma once

#include <limits>
#include <vector>

#include "kernel_table.hpp"

namespace tc {

// What the selectors of one thread share. Key is the signed integer that is as large as their values.
template <class Key>
struct Selection {
  static constexpr Index kMostScanned = 2048;

  const OrderKernels& kernels;
  Index k;
  bool largest;

  std::int32_t positions[kMostScanned];
  std::vector<Key> keys, other_keys, values;
  std::vector<Index> indices;
  std::vector<std::size_t> counts;

  Selection(const OrderKernels& kernels, Index k, bool largest) : kernels(kernels), k(k), largest(largest) {}
};

// Indices must rise from call to call.
template <class Key>
class Selector {
 public:
  void clear() {
    count_ = 0;
    floor_ = kLeast;
    is_closed_ = false;
  }

  // Looks at up to kMostScanned contiguous values, the first of which has the index `first`.
  void scan(Selection<Key>& shared, const char* values, Index count, Index first);

  // Finds which of such values would matter, and leaves their positions in `shared`.
  Index sift(Selection<Key>& shared, const char* values, Index count) const {
    return is_closed_ ? 0 : shared.kernels.sift({values, count, shared.largest}, floor_, shared.positions);
  }

  // Takes one value for each of the first `count` positions in `shared`.
  void take(Selection<Key>& shared, const char* values, Index count, Index first);

  void take_all(Selection<Key>& shared, const Selector& later);

  // Leaves at most k values, in no more memory than they need.
  void shrink(Selection<Key>& shared);

  // Leaves the best k values, best first.
  void finish(Selection<Key>& shared);

  const char* values() const { return reinterpret_cast<const char*>(values_.data()); }
  const Index* indices() const { return indices_.data(); }

 private:
  static constexpr Key kLeast = std::numeric_limits<Key>::min();

  void make_room(Index more);
  Key* keys(Selection<Key>& shared) const;
  void prune(Selection<Key>& shared);
  void sort_by_digits(Selection<Key>& shared);

  std::vector<Key> values_;  // Their bits.
  std::vector<Index> indices_;
  Index count_ = 0;
  Key floor_ = kLeast;
  bool is_closed_ = false;  // It has k values than which none is better.
};

}  // namespace tc
