#include <algorithm>
#include <numeric>

#include "checker.hpp"
#include "samples.hpp"
#include "select/select.hpp"

namespace tc::test {
namespace {

// The indices of a line's values, best first. The values are exact in a double.
std::vector<Index> in_order(std::vector<double> values, bool largest) {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index i, Index j) { return largest ? values[i] > values[j] : values[i] < values[j]; });
  return order;
}

double value_at(const Array& x, Index element) {
  double value;
  store(reinterpret_cast<char*>(&value), cast(x.get(element), kFloat64), false);
  return value;
}

Number number_of(Index index) { return load(reinterpret_cast<const char*>(&index), kInt64, false); }

void test_topk(Checker& checker, DType dtype, Index lines, Index count, Index k) {
  const bool largest = below(2);
  const Array x = sample(dtype, {lines, count}, any_layout(), between(0, 100));
  Array values(dtype, {lines, k}), indices(kInt64, {lines, k});
  std::vector<std::vector<Index>> orders;
  for (Index line = 0; line < lines; ++line) {
    std::vector<double> own;
    for (Index i = 0; i < count; ++i) own.push_back(value_at(x, line * count + i));
    orders.push_back(in_order(own, largest));
  }
  checker.check(
      "topk of " + x.describe(), indices, 1,
      [&](const Context& context) { topk(context, x.view(), largest, values.view(), indices.view()); },
      [&](Index i) { return number_of(orders[i / k][i % k]); });
}

void test_search(Checker& checker, Metric metric, DType dtype, Index lines, Index count, Index width) {
  constexpr Index k = 5;
  const Array queries = sample(dtype, {lines, width}, any_layout(), between(0, 100));
  const Array rows = sample(dtype, {count, width}, any_layout(), between(0, 100));
  Array scores(is_integer(dtype) ? kInt32 : accumulator_of(dtype), {lines, k}), indices(kInt64, {lines, k});
  std::vector<std::vector<Index>> orders;
  for (Index line = 0; line < lines; ++line) {
    std::vector<double> own(count);
    for (Index i = 0; i < count * width; ++i) {
      const auto q = static_cast<int>(value_at(queries, line * width + i % width)),
                 r = static_cast<int>(value_at(rows, i));
      own[i / width] += metric == kDotProduct        ? q * r
                        : metric == kSquaredDistance ? (q - r) * (q - r)
                                                     : __builtin_popcount(q ^ r);
    }
    orders.push_back(in_order(own, metric == kDotProduct));
  }
  checker.check(
      "search of " + rows.describe() + " by metric " + std::to_string(metric), indices, 1,
      [&](const Context& context) {
        search(context, metric, queries.view(), rows.view(), scores.view(), indices.view());
      },
      [&](Index i) { return number_of(orders[i / k][i % k]); });
}

}  // namespace

void test_select(Checker& checker) {
  for (DType dtype : {kInt8, kFloat16, kInt32, kUInt32, kFloat32, kInt64, kUInt64, kFloat64}) {
    for (Index count : {1, 7, 63, 65, 130}) test_topk(checker, dtype, 3, count, 1 + below(lesser(count, 9)));
    for (Index k : {3, 300}) test_topk(checker, dtype, 1, 2100, k);
  }
  for (Index lines : {1, 3}) {
    for (Index width : {5, 8, 133}) test_search(checker, kHammingDistance, kUInt8, lines, 70, width);
    for (DType dtype : {kInt8, kFloat16, kFloat32, kFloat64}) {
      for (Metric metric : {kDotProduct, kSquaredDistance}) test_search(checker, metric, dtype, lines, 2100, 3);
    }
  }
}

}  // namespace tc::test
