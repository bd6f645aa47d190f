// Moving by masks and indices, joining, and scans.
#include "checker.hpp"
#include "move/move.hpp"
#include "samples.hpp"

namespace tc::test {
namespace {

call::Call call_in(const Context& context) {
  call::Call call;
  call.context = context;
  return call;
}

// One value in `odds` is false, or for negative odds true. A true one is any byte but zero.
Array mask_of(Index count, Index odds) {
  Array mask(kBool, {count});
  for (Index i = 0; i < count; ++i) {
    *mask.address(i) = (below(magnitude(odds)) == 0) == (odds < 0) ? static_cast<char>(1 + below(255)) : 0;
  }
  return mask;
}

void check_mask(Checker& checker, DType dtype, Index count, Index width, Index odds) {
  const Array mask = mask_of(count, odds);
  std::vector<Index> places, ranks;
  for (Index i = 0; i < count; ++i) {
    ranks.push_back(static_cast<Index>(places.size()));
    if (*mask.address(i)) places.push_back(i);
  }
  const auto found = static_cast<Index>(places.size());
  if (found == 0) return;
  const Layout layout = width == 1 && below(3) == 0 ? kStrided : kShifted;
  const Array all = sample(dtype, {count, width}, layout), values = sample(dtype, {found, width}, kRowMajor);
  // A negative step stands for compressing `x` into `chosen`.
  const auto move = [&](const Context& context, const Array& x, const Array& chosen, Index step) {
    call::Call call = call_in(context);
    call::Mask counted;
    Items items;
    if (counted.count(call, mask.view()) != found || !call::find_items(x.view(), 1, items))
      return checker.fail("count");
    step < 0 ? counted.compress(call, items, chosen.address(0)) : counted.expand(call, items, chosen.address(0), step);
  };
  Array chosen(dtype, {found, width});
  checker.check(
      "compress " + all.describe(), chosen, 1, [&](const Context& context) { move(context, all, chosen, -1); },
      [&](Index i) { return all.get(places[i / width] * width + i % width); });
  for (const Index step : {Index{0}, Index{1}}) {
    Array out = all;
    checker.check(
        "expand " + all.describe(), out, 1,
        [&](const Context& context) { move(context, out, values, step * width * size_of(dtype)); },
        [&](Index i) {
          return *mask.address(i / width) ? values.get(ranks[i / width] * step * width + i % width) : all.get(i);
        });
  }
}

void check_gather(Checker& checker, Index lines, Index length, Index count, Index width) {
  const Array x = sample(kUInt8, {lines, length, width}, kShifted);
  Array indices(kInt64, {count}), out(kUInt8, {lines, count, width});
  std::vector<Index> places;
  for (Index i = 0; i < count; ++i) {
    places.push_back(below(length));
    *reinterpret_cast<Index*>(indices.address(i)) = places.back() - below(2) * length;
  }
  const View given = indices.view();
  checker.check(
      "gather " + x.describe(), out, 1,
      [&](const Context& context) {
        call::Call call = call_in(context);
        if (!call::gather(call, x.view(), 1, &given, 1, out.view())) checker.fail("gather has declined");
      },
      [&](Index i) { return x.get((i / width / count * length + places[i / width % count]) * width + i % width); });
}

void check_scan(Checker& checker, DType dtype, Index rows, Index cols, int axis) {
  const Array x = sample(dtype, {rows, cols}, below(2) ? kShifted : kColumnMajor);
  Array out(dtype, {rows, cols}), wanted = x;
  const Index step = axis == 0 ? cols : 1;
  for (Index i = 0; i < x.size(); ++i) {
    if (axis == 0 ? i >= cols : i % cols > 0) wanted.set(i, apply(kAdd, wanted.get(i - step), x.get(i)));
  }
  checker.check(
      "scan " + x.describe(), out, 1,
      [&](const Context& context) {
        call::Call call = call_in(context);
        call::scan(call, kRunningSum, x.view(), axis, out.view());
      },
      [&](Index i) { return wanted.get(i); });
}

}  // namespace

void test_move(Checker& checker) {
  for (const Index odds : {2, 40, -40, 1000}) {
    for (const DType dtype : {kUInt8, kUInt16, kUInt32, kUInt64}) {
      for (const Index count : {1 + below(63), Index{128}, 300 + below(64)}) check_mask(checker, dtype, count, 1, odds);
    }
    check_mask(checker, kUInt32, 33000, 1, odds);
  }
  for (Index width = 1; width <= 66; ++width) {
    check_mask(checker, kUInt8, 70, width, width % 2 ? 2 : 1000);
    check_gather(checker, 2, 9, 11, width);
  }
  check_gather(checker, 3, 1000, 9000, 4);
  for (const DType dtype : {kInt32, kInt64, kFloat32, kFloat64, kComplex64}) {
    for (const int axis : {0, 1}) {
      for (const Index lines : {1, 2, 3, 4, 7, 9, 37})
        check_scan(checker, dtype, axis ? lines : 5, axis ? 5 : lines, axis);
    }
  }
  for (const int axis : {0, 1}) check_scan(checker, kFloat64, 40, 1100, axis);
}

}  // namespace tc::test
