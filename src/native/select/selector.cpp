#include "select/selector.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace tc {
namespace {

// With more candidates than this, it is time to prune.
Index too_many(Index k) { return 2 * k + 32; }

template <class T>
T* with_room(std::vector<T>& buffer, Index count) {
  if (static_cast<Index>(buffer.size()) < count) buffer.resize(static_cast<std::size_t>(count));
  return buffer.data();
}

template <class Key>
char* bytes_of(Key* keys) {
  return reinterpret_cast<char*>(keys);
}

// Keys as their distances below the greatest of them, which are `bits` long.
template <class Key>
struct Descent {
  Key top;
  int bits;

  Descent(const Key* keys, Index count) : top(keys[0]) {
    Key bottom = top;
    for (Index i = 0; i < count; ++i) {
      top = std::max(top, keys[i]);
      bottom = std::min(bottom, keys[i]);
    }
    bits = top == bottom ? 0 : 64 - __builtin_clzll(of(bottom));
  }

  std::uint64_t of(Key key) const { return static_cast<std::uint64_t>(top) - static_cast<std::uint64_t>(key); }
};

// The k-th greatest key. Each round keeps only the keys that share its leading digit.
template <class Key>
Key kth_greatest(Selection<Key>& shared, const Key* keys, Index count, Index k) {
  constexpr int kDigit = 9;
  Key* const kept = with_room(shared.other_keys, count);
  while (true) {
    const Descent<Key> descent(keys, count);
    if (descent.bits == 0) return descent.top;
    const int shift = std::max(0, descent.bits - kDigit);
    Index counts[1 << kDigit] = {};
    for (Index i = 0; i < count; ++i) ++counts[descent.of(keys[i]) >> shift];
    std::uint64_t digit = 0;
    for (; counts[digit] < k; ++digit) k -= counts[digit];
    Index left = 0;
    for (Index i = 0; i < count; ++i) {
      const Key key = keys[i];
      kept[left] = key;
      left += descent.of(key) >> shift == digit;
    }
    keys = kept;
    count = left;
  }
}

}  // namespace

template <class Key>
void Selector<Key>::make_room(Index more) {
  with_room(values_, count_ + more);
  with_room(indices_, count_ + more);
}

template <class Key>
Key* Selector<Key>::keys(Selection<Key>& shared) const {
  Key* keys = with_room(shared.keys, count_ + kSpareKeys);
  shared.kernels.keys({values(), count_, shared.largest}, bytes_of(keys));
  return keys;
}

template <class Key>
void Selector<Key>::scan(Selection<Key>& shared, const char* values, Index count, Index first) {
  constexpr Index kFewValues = 16;  // Ranking so many takes no longer than finding a floor does.
  if (count_ == 0 && count <= kFewValues) {
    make_room(count);
    for (; count_ < count; ++count_) indices_[count_] = first + count_;
    std::memcpy(values_.data(), values, count * sizeof(Key));
    return;
  }
  const auto raise_floor = [&] {
    const auto own = static_cast<Key>(shared.kernels.floor({values, count, shared.largest}, shared.k));
    if (own <= floor_) return false;
    floor_ = own;
    return true;
  };
  if (count_ == 0) raise_floor();
  Index found = sift(shared, values, count);
  // Values that keep getting better would otherwise all be taken.
  if (found > too_many(shared.k) && count_ > 0 && raise_floor()) found = sift(shared, values, count);
  make_room(found);
  for (Index i = 0; i < found; ++i) {
    std::memcpy(&values_[count_ + i], values + shared.positions[i] * sizeof(Key), sizeof(Key));
    indices_[count_ + i] = first + shared.positions[i];
  }
  count_ += found;
  if (count_ > too_many(shared.k)) prune(shared);
}

template <class Key>
void Selector<Key>::take(Selection<Key>& shared, const char* values, Index count, Index first) {
  if (count == 0) return;
  make_room(count);
  std::memcpy(&values_[count_], values, count * sizeof(Key));
  for (Index i = 0; i < count; ++i) indices_[count_++] = first + shared.positions[i];
  if (count_ > too_many(shared.k)) prune(shared);
}

template <class Key>
void Selector<Key>::take_all(Selection<Key>& shared, const Selector& later) {
  make_room(later.count_);
  std::copy_n(later.values_.begin(), later.count_, values_.begin() + count_);
  std::copy_n(later.indices_.begin(), later.count_, indices_.begin() + count_);
  count_ += later.count_;
  if (count_ > too_many(shared.k)) prune(shared);
}

template <class Key>
void Selector<Key>::prune(Selection<Key>& shared) {
  const Key* const all = keys(shared);
  Key last = 0;
  if (count_ <= kMostRanked) {
    Key ranks[kMostRanked];
    shared.kernels.rank(reinterpret_cast<const char*>(all), count_, bytes_of(ranks));
    last = all[std::find(ranks, ranks + count_, shared.k - 1) - ranks];
  } else {
    last = kth_greatest(shared, all, count_, shared.k);
  }
  Index ties = shared.k - std::count_if(all, all + count_, [&](Key key) { return key > last; });
  Index kept = 0;
  for (Index i = 0; i < count_; ++i) {
    const bool is_wanted_tie = (all[i] == last) & (ties > 0);
    values_[kept] = values_[i];
    indices_[kept] = indices_[i];
    kept += (all[i] > last) | is_wanted_tie;
    ties -= is_wanted_tie;
  }
  count_ = kept;
  is_closed_ = last == ~kLeast;
  floor_ = is_closed_ ? last : last + 1;
}

template <class Key>
void Selector<Key>::shrink(Selection<Key>& shared) {
  if (count_ > shared.k) prune(shared);
  values_.resize(count_);
  values_.shrink_to_fit();
  indices_.resize(count_);
  indices_.shrink_to_fit();
}

// From the last digit to the first, which keeps equal keys in their order.
template <class Key>
void Selector<Key>::sort_by_digits(Selection<Key>& shared) {
  const Descent<Key> descent(keys(shared), count_);
  const int longest = count_ > 4096 ? 11 : 8, rounds = (descent.bits + longest - 1) / longest;
  for (int round = 0; round < rounds; ++round) {
    const Key* const all = round ? keys(shared) : shared.keys.data();
    const int length = (descent.bits + rounds - 1) / rounds;
    const auto digit = [&](Index i) { return descent.of(all[i]) >> round * length & ((1 << length) - 1); };
    shared.counts.assign(std::size_t{1} << length, 0);
    std::size_t* const places = shared.counts.data();
    for (Index i = 0; i < count_; ++i) ++places[digit(i)];
    std::size_t total = 0;
    for (std::size_t& place : shared.counts) place = std::exchange(total, total + place);
    Key* const values = with_room(shared.values, count_);
    Index* const indices = with_room(shared.indices, count_);
    for (Index i = 0; i < count_; ++i) {
      const std::size_t place = places[digit(i)]++;
      values[place] = values_[i];
      indices[place] = indices_[i];
    }
    values_.swap(shared.values);
    indices_.swap(shared.indices);
  }
}

template <class Key>
void Selector<Key>::finish(Selection<Key>& shared) {
  if (count_ > std::max(kMostRanked, shared.k)) prune(shared);
  if (count_ > kMostRanked) return sort_by_digits(shared);
  Key ranks[kMostRanked];
  shared.kernels.rank(bytes_of(keys(shared)), count_, bytes_of(ranks));
  Key* const values = with_room(shared.values, count_);
  Index* const indices = with_room(shared.indices, count_);
  for (Index i = 0; i < count_; ++i) {
    values[ranks[i]] = values_[i];
    indices[ranks[i]] = indices_[i];
  }
  values_.swap(shared.values);
  indices_.swap(shared.indices);
}

template class Selector<std::int32_t>;
template class Selector<std::int64_t>;

}  // namespace tc
