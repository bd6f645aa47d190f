// Scores a band of queries against one tile of rows after another, and selects while the tile is in the cache.
#include <cstring>
#include <utility>

#include "contract/contraction.hpp"
#include "gemm/matmul.hpp"
#include "map/formula.hpp"
#include "reduce/reduce.hpp"
#include "runtime/scratch.hpp"
#include "select/driver.hpp"
#include "select/select.hpp"

namespace tc {
namespace {

struct SearchProblem {
  const Context alone;  // For the work within a task.
  const View &queries, &rows, &scores, &indices;
  Index band, tile;

  Index width() const { return rows.shape[1]; }
};

// Some neighbouring rows of a matrix.
class Slice {
 public:
  Slice(const View& matrix, Index first, Index count)
      : Slice(matrix.data + first * matrix.strides[0], matrix, count, matrix.shape[1], matrix.strides[0],
              matrix.strides[1]) {}
  Slice(char* data, Encoding encoding, Index rows, Index cols, Index row, Index col)
      : data_(data), encoding_(encoding), shape_{rows, cols}, strides_{row, col} {}

  Slice transposed() const { return {data_, encoding_, shape_[1], shape_[0], strides_[1], strides_[0]}; }
  View view() const { return {data_, encoding_.dtype, encoding_.swapped, 2, shape_, strides_}; }

  // To rows of contiguous values of type `to`.
  void copy(const KernelTable& kernels, DType to, char* dst, Index dst_row) const {
    Converter(kernels, encoding_, to)
        .run({dst, dst_row, size_of(to), data_, strides_[0], strides_[1], shape_[0], shape_[1]});
  }

 private:
  char* data_;
  Encoding encoding_;
  Index shape_[2], strides_[2];
};

// Memory is taken when it is first needed.
char* room_in(Memory& memory, Index bytes) {
  if (!memory.start() || memory.size() < bytes) memory = Memory(bytes);
  return memory.start();
}

template <class Key>
class DotFeeder {
 public:
  explicit DotFeeder(const SearchProblem& problem) : p_(problem), kernels_(*p_.alone.kernels), type_(p_.scores.dtype) {}

  Index open(Index band) {
    first_query_ = band * p_.band;
    lines_ = lesser(p_.band, p_.queries.shape[0] - first_query_);
    return lines_;
  }

  void feed(Index first, Index count, Selection<Key>& shared, Selector<Key>* selectors) {
    const char* scores = multiply(first, count);
    for (Index i = 0; i < lines_; ++i) selectors[i].scan(shared, scores + i * scores_row(), count, first);
  }

  void deliver(Index line, const Selector<Key>& selector) const {
    const Index k = p_.scores.shape[1], at = (first_query_ + line) * k;
    std::memcpy(p_.scores.data + at * kSize, selector.values(), static_cast<std::size_t>(k * kSize));
    std::memcpy(p_.indices.data + at * sizeof(Index), selector.indices(), k * sizeof(Index));
  }

 protected:
  static constexpr Index kSize = sizeof(Key);

  Slice queries() const { return {p_.queries, first_query_, lines_}; }
  Index scores_row() const { return round_up(p_.tile * kSize, 64) + 64; }

  char* multiply(Index first, Index count) {
    char* scores = room_in(scores_, p_.band * scores_row());
    matmul(p_.alone, type_, queries().view(), Slice(p_.rows, first, count).transposed().view(),
           Slice(scores, type_, lines_, count, scores_row(), kSize).view());
    return scores;
  }

  const SearchProblem& p_;
  const KernelTable& kernels_;
  const DType type_;
  Index first_query_, lines_;
  Memory scores_;
};

// |q - r|^2 = |q|^2 + |r|^2 - 2 q.r is exact for integers. In floats it cancels, so there it only rules rows out, and
// the distances of the others are summed from their differences.
template <class Key>
class DistanceFeeder : public DotFeeder<Key> {
  using Base = DotFeeder<Key>;
  using Base::kernels_, Base::kSize, Base::lines_, Base::p_, Base::type_;

 public:
  using Base::Base;

  Index open(Index band) {
    has_query_squares_ = false;
    return Base::open(band);
  }

  void feed(Index first, Index count, Selection<Key>& shared, Selector<Key>* selectors) {
    if (lines_ == 1 && is_inexact(type_)) {  // The rows' squares alone would take as long.
      for (Index i = 0; i < count; ++i) shared.positions[i] = static_cast<std::int32_t>(i);
      return selectors[0].scan(shared, measure(0, first, shared.positions, count), count, first);
    }
    char* scores = Base::multiply(first, count);
    char* const query_squares = room_in(query_squares_, p_.band * kSize);
    char* const row_squares = room_in(row_squares_, p_.tile * kSize);
    if (!std::exchange(has_query_squares_, true)) square(Base::queries().view(), query_squares);
    square(Slice(p_.rows, first, count).view(), row_squares);
    for (Index i = 0; i < lines_; ++i, scores += Base::scores_row()) {
      kernels_.select.distances[type_]({scores, query_squares + i * kSize, row_squares, count, p_.width()});
      if (is_integer(type_)) {
        selectors[i].scan(shared, scores, count, first);
      } else if (const Index found = selectors[i].sift(shared, scores, count)) {
        selectors[i].take(shared, measure(i, first, shared.positions, found), found, first);
      }
    }
  }

 private:
  void square(const View& x, char* squares) const {
    contract(p_.alone, {type_, 1 << 1, true, false}, x, x, Slice(squares, type_, x.shape[0], 1, kSize, kSize).view());
  }

  // The distances from one query to the rows at these positions after `first`.
  const char* measure(Index line, Index first, const std::int32_t* positions, Index count) {
    constexpr Index kDifferencesBytes = 16 << 10;
    const Index width = p_.width(), row = width * kSize, most = greater(1, kDifferencesBytes / greater(1, row));
    char* const distances = room_in(distances_, p_.tile * kSize);
    char* const query = room_in(differences_, (most + 1) * row);
    char* const differences = query + row;
    Slice(p_.queries, Base::first_query_ + line, 1).copy(kernels_, type_, query, row);
    const MapFn subtract = kernels_.map[find_kernel(kSubtract, type_)];
    const bool are_plain = p_.rows.dtype == type_ && !p_.rows.swapped && p_.rows.strides[1] == kSize;
    Reduction sum_of_squares = {kSum, type_, 1 << 1};
    sum_of_squares.summand = kSquaredMagnitude;
    for (Index done = 0; done < count; done += most) {
      const Index rows = lesser(most, count - done);
      for (Index i = 0; i < rows; ++i) {
        const Slice values(p_.rows, first + positions[done + i], 1);
        char* const target = differences + i * row;
        if (!are_plain) values.copy(kernels_, type_, target, row);
        const char* inputs[] = {query, are_plain ? values.view().data : target};
        subtract(target, inputs, width, 0);
      }
      reduce(p_.alone, sum_of_squares, Slice(differences, type_, rows, width, row, kSize).view(),
             Slice(distances + done * kSize, type_, rows, 1, kSize, kSize).view());
    }
    return distances;
  }

  bool has_query_squares_ = false;
  Memory query_squares_, row_squares_, differences_, distances_;
};

// A tile is transposed once for all the queries, so that each lane of a vector counts for one row.
class BitFeeder : public DotFeeder<std::int32_t> {
 public:
  using DotFeeder::DotFeeder;

  void feed(Index first, Index count, Selection<std::int32_t>& shared, Selector<std::int32_t>* selectors) {
    const Index words = ceil_div(p_.width(), 4), padded = round_up(count, kComparedRows);
    char* const transposed = room_in(transposed_, 4 * words * round_up(p_.tile, kComparedRows));
    char* const counts = room_in(scores_, 4 * round_up(p_.tile, kComparedRows));
    Index stride;
    const char* rows = in_words(p_.rows, first, count, stride);
    copy_kernel(kernels_, 4)({transposed, 4 * padded, 4, rows, 4, stride, words, count});
    // Memory would idle while the bits are counted.
    const char* next = p_.rows.data + (first + count) * p_.rows.strides[0];
    for (Index byte = 0; byte < count * p_.width(); byte += 64) __builtin_prefetch(next + byte, 0, 2);
    for (Index i = 0; i < lines_; ++i) {
      kernels_.select.compare({counts, in_words(p_.queries, first_query_ + i, 1, stride), transposed, padded, words});
      selectors[i].scan(shared, counts, count, first);
    }
  }

 private:
  // Some rows as contiguous whole words, which lasts until the next call.
  const char* in_words(const View& matrix, Index first, Index count, Index& stride) {
    stride = matrix.strides[0];
    if (p_.width() % 4 == 0 && matrix.strides[1] == 1) return matrix.data + first * stride;
    stride = round_up(p_.width(), 4);
    char* const copy = room_in(padded_, p_.tile * stride);
    std::memset(copy, 0, static_cast<std::size_t>(count * stride));
    Slice(matrix, first, count).copy(kernels_, kUInt8, copy, stride);
    return copy;
  }

  Memory transposed_, padded_;
};

template <class Key, class Feeder>
void select_with(const Context& context, const SelectionJob& job, const SearchProblem& problem) {
  select<Key>(context, job, [&] { return Feeder(problem); });
}

}  // namespace

void search(const Context& context, Metric metric, const View& queries, const View& rows, const View& scores,
            const View& indices) {
  const Index lines = scores.shape[0], k = scores.shape[1], width = rows.shape[1];
  if (lines == 0 || k == 0) return;
  // A band's scores for one tile stay in the second-level cache, and a tile of bits in the first.
  constexpr Index kMostLines = 512, kMostScores = 64 << 10, kLeastTile = 256, kBitTileBytes = 24 << 10;
  constexpr Index kBitBytesPerQuery = 6 << 10;  // With few queries, a tile is short enough to be prefetched at once.
  const Index bands = ceil_div(lines, lesser(kMostLines, most_lines_for(k))), band = ceil_div(lines, bands);
  const bool of_bits = metric == kHammingDistance;
  const Index wanted = of_bits ? lesser(kBitTileBytes, band * kBitBytesPerQuery) / greater(1, width)
                               : greater(kLeastTile, kMostScores / band);
  const Index tile = std::clamp(wanted / kComparedRows * kComparedRows, kComparedRows, Selection<int>::kMostScanned);
  const SearchProblem problem = {{context.kernels, 1, false, nullptr}, queries, rows, scores, indices, band, tile};

  constexpr double kBytesPerNanosecond = 20, kScoredBytesPerNanosecond = 200;
  const double bytes = static_cast<double>(rows.shape[0]) * static_cast<double>(width * size_of(rows.dtype) + 16);
  const double nanoseconds = bytes * (1 / kBytesPerNanosecond + static_cast<double>(lines) / kScoredBytesPerNanosecond);
  const SelectionJob job = {context.kernels->select.order[scores.dtype],
                            k,
                            metric == kDotProduct,
                            ceil_div(lines, band),
                            band,
                            rows.shape[0],
                            tile,
                            nanoseconds};
  using Narrow = std::int32_t;
  using Wide = std::int64_t;
  if (of_bits) return select_with<Narrow, BitFeeder>(context, job, problem);
  if (size_of(scores.dtype) == 4) {
    if (metric == kDotProduct) return select_with<Narrow, DotFeeder<Narrow>>(context, job, problem);
    return select_with<Narrow, DistanceFeeder<Narrow>>(context, job, problem);
  }
  if (metric == kDotProduct) return select_with<Wide, DotFeeder<Wide>>(context, job, problem);
  select_with<Wide, DistanceFeeder<Wide>>(context, job, problem);
}

}  // namespace tc
