// Products of matrices.
#include "gemm/formats.hpp"
#include "product.hpp"
#include "runtime/cpu.hpp"

namespace tc::test {
namespace {

struct Types {
  DType compute, a, b;
};

void check_shape(Checker& checker, Types types, Index m, Index k, Index n, Layout b_layout, int options = 0) {
  check_product(checker, types.compute, {types.a, {m, k}}, {types.b, {k, n}, b_layout}, options);
}

// Every height and width of a register tile.
void test_every_tile(Checker& checker, Types types) {
  const Index cell = greater(4, size_of(types.compute));
  for (Index n = 1; n <= 4 * kWidestVector / cell + 1; ++n) {
    for (Index m = 2; m <= kMostTileRows + 1; ++m) {
      const int options = one_of<int>({0, kPacked});
      check_shape(checker, types, m, 1 + below(9), n, kRowMajor, options);
    }
  }
}

// Every tail of a cell and of the unrolled loop, and the ends of blocks and spans for each depth of cell.
void test_every_depth(Checker& checker, Types types) {
  const Index n = 4 * kWidestVector / greater(4, size_of(types.compute)) + 3;
  for (Index k = 0; k <= (types.compute == kBool ? 130 : 36); ++k) {
    check_shape(checker, types, 7, k, n, k % 3 ? kRowMajor : kColumnMajor);
  }
  for (Index k : {256, 257, 1031}) check_shape(checker, types, 13, k, n, k % 2 ? kRowMajor : kColumnMajor);
  check_shape(checker, types, 3, types.compute == kBool ? 131'101 : 16'411, 2, kRowMajor);
}

// Many rows and a short K: b stays in registers if it is one vector wide, and a few panels go one after another.
void test_shallow_products(Checker& checker, Types types) {
  const Index lanes = kWidestVector / greater(4, size_of(types.compute));
  const Index step = types.compute == kBool ? 32 : is_exact(types.a) && size_of(types.a) <= 2 ? 2 : 1;
  const auto check = [&](Index m, Index depth, Index n) {
    const int options = one_of<int>({0, kPacked, kPacked | kAnyResult});
    check_shape(checker, types, m, (depth - 1) * step + 1, n, kRowMajor, options);
  };
  for (Index depth = 1; depth <= kMostShallowDepth; ++depth) check(4 * kMostTileRows + depth, depth, lanes > 4 ? 2 : 1);
  for (Index n : {Index{3}, lanes / 2, lanes / 2 + 1, lanes}) check(4 * kMostTileRows + 1, 2, n);
  for (Index n : {lanes + 1, 4 * lanes + 1}) check(16 * kMostTileRows + 3, 2, n);
}

// A single row has tiles of its own. A factor keeps integers from the kernels for a vector.
void test_single_row(Checker& checker, Types types) {
  const Index lanes = kWidestVector / greater(4, size_of(types.compute));
  for (Index n = lanes + 1; n <= (2 * kMostTileRows + 1) * lanes; n += lanes - 1) {
    check_shape(checker, types, 1, 3, n, kRowMajor, kScaled);
  }
}

// With few rows, b is streamed if its rows are contiguous, and transposed in registers if its columns are.
void test_few_rows(Checker& checker, Types types) {
  for (Index m = 1; m <= kMostThinRows + 1; ++m) {
    for (Layout layout : {kRowMajor, kColumnMajor}) {
      const Index k = 256 + below(40), n = 32 + below(40);
      check_shape(checker, types, m, k, n, layout);
    }
  }
}

void test_thin_tails(Checker& checker, Types types) {
  for (Index tail = 0; tail <= 32; ++tail) {
    check_shape(checker, types, 1 + below(kMostThinRows), 16 + tail, 64 - tail, kColumnMajor);
  }
  // Fewer columns than a vector holds. Where they are whole cache lines apart, a block may end inside a line.
  for (Index n = 1; n <= 17; ++n) {
    const Index k = one_of<Index>({64, 256, 257, 512, 544});
    check_shape(checker, types, 1 + below(kMostThinRows), k, n, kColumnMajor);
  }
  // From this depth, one vector of columns runs behind the other.
  check_shape(checker, types, 1, 4096 / size_of(types.b) + 77, 33, kColumnMajor);
  check_shape(checker, types, 2, 4096 + 21, 33, kColumnMajor);
  check_shape(checker, types, 2, 4096 + 21, 33, kRowMajor);
}

// Streamed complex chains wait in two places, which lie beyond the sums that wait in the tree over K.
void test_streamed_complex(Checker& checker, DType dtype) {
  check_shape(checker, {dtype, dtype, dtype}, 2, 4096 + 21, 9, kRowMajor);
  check_shape(checker, {dtype, dtype, dtype}, 5, 256 + 21, 17, kSwapped);
}

void test_stacks(Checker& checker, Types types) {
  for (Index size : {2, 3, 5, 9}) {
    check_product(checker, types.compute, {types.a, {11, size, size}}, {types.b, {11, size, size}});
  }
  check_product(checker, types.compute, {types.a, {5, 3, 20}}, {types.b, {20, 9}}, kPacked);
  check_product(checker, types.compute, {types.a, {2, 1, 4, 6}}, {types.b, {1, 3, 6, 17}});
}

void test_layouts_epilogues_and_casts(Checker& checker, DType compute) {
  const auto extent = [] { return one_of<Index>({0, 1, 1, 2, 3, 4, 7, 7, 16, 17, 17, 35, 70}); };
  const Index m = extent(), k = below(8) ? extent() : 270, n = extent();
  const bool stacked = below(4) == 0;
  const Factor a = {source_for(compute), stacked ? Shape{3, m, k} : Shape{m, k}, any_layout()};
  const Factor b = {source_for(compute), stacked && below(2) ? Shape{3, k, n} : Shape{k, n}, any_layout()};
  const int packed = b.shape.size() == 2 && below(3) == 0 ? kPacked : 0;
  const int epilogue = one_of<int>({0, 0, kScaled, kWithAddend, kScaled | kWithAddend, kScaled | kOntoItself});
  check_product(checker, compute, a, b, kAnyResult | packed | epilogue);
}

// Rows this long take the epilogue in pieces. The addend is broadcast at random.
void test_long_epilogues(Checker& checker, DType dtype) {
  for (int options : std::initializer_list<int>{kWithAddend, kScaled | kWithAddend, kOntoItself, kScaled}) {
    check_shape(checker, {dtype, dtype, dtype}, 3, 2, 512 + 19, kRowMajor, options);
  }
}

// Dense bools are settled by the start of K. A dense first row before sparse ones only makes them look so.
void test_saturation(Checker& checker) {
  constexpr Index k = 131;
  const Draw dense = mixed(between(1, 1), between(0, 0), 4), sparse = mixed(between(0, 0), between(1, 1), k);
  for (Index dense_rows : {1, 19}) {
    for (const Shape& b_shape : {Shape{k, 5}, Shape{k}}) {
      const Draw rows = [&, drawn = Index{0}](DType dtype) mutable {
        return (drawn++ < dense_rows * k ? dense : sparse)(dtype);
      };
      check_product(checker, kBool, {kBool, {19, k}, kRowMajor, rows}, {kBool, b_shape, kReversed, dense});
    }
  }
}

// Bytes at the ends of their range would saturate an instruction that sums pairs in 16 bits.
void test_extreme_bytes(Checker& checker, Types types) {
  for (Index x : {127, 128, 255}) {
    for (Index y : {127, 128, 255}) {
      check_product(checker, types.compute, {types.a, {7, 67}, kRowMajor, between(x, x)},
                    {types.b, {67, 19}, kRowMajor, between(y, y)});
    }
  }
}

// Wide integers take a narrower format where their range allows it.
void test_range(Checker& checker, DType dtype, Index a_size, Index b_size, Format format) {
  const Factor a = {dtype, {17, 32}, kRowMajor, between(-a_size, a_size - 1)};
  const Factor b = {dtype, {32, 19}, kRowMajor, between(-b_size, b_size - 1)};
  const Array x = sample(dtype, a.shape, a.layout, a.draw), y = sample(dtype, b.shape, b.layout, b.draw);
  const Format chosen = choose_format({&kernel_tables().back(), 1, false, nullptr}, dtype, x.view(), y.view());
  checker.require(chosen == format, "values below " + std::to_string(a_size) + " took another format");
  check_product(checker, dtype, a, b);
}

// Pairs of bfloat16 have blocks and spans of half as many cells, and must not be given values whose sums are subnormal.
void test_bfloat16_pairs(Checker& checker) {
  const auto scaled = [](double factor) -> Draw {
    return [=](DType dtype) { return from_parts(dtype, ordinary(dtype).re * factor); };
  };
  for (Index k : {17, 256, 257, 700, 4096 + 259}) {
    const Layout layout = k % 2 ? kRowMajor : kColumnMajor;
    check_product(checker, kFloat32, {kBFloat16, {17, k}, layout, ordinary}, {kBFloat16, {k, 19}, layout, ordinary});
  }
  for (double factor : {1.0, 0x1p-66}) {
    const Factor a = {kBFloat16, {17, 33}, kRowMajor, scaled(factor)}, b = {kBFloat16, {33, 70}, kRowMajor, a.draw};
    check_product(checker, kBFloat16, a, b);
    const Array x = sample(a.dtype, a.shape, a.layout, a.draw), y = sample(b.dtype, b.shape, b.layout, b.draw);
    const KernelTable& table = kernel_tables().back();
    const bool takes_pairs =
        choose_format({&table, 1, false, nullptr}, kBFloat16, x.view(), y.view()) != kFormatFloat32;
    const bool should = factor == 1 && table.gemm[kFormatBFloat16Pairs].cell_size;
    checker.require(takes_pairs == should, "bfloat16 took the wrong format");
  }
}

// These are large enough for threads on any table: by tiles, by subtrees of K, by columns and by matrices.
void test_large_products(Checker& checker) {
  const Types complex = {kComplex128, kComplex128, kComplex128};
  check_shape(checker, complex, 101, 261, 75, kRowMajor, kScaled | kWithAddend);
  check_shape(checker, complex, 9, 40'001, 3, kRowMajor);
  check_shape(checker, {kFloat64, kFloat64, kFloat64}, 50, 512, 530, kRowMajor, kPacked);
  check_shape(checker, {kInt32, kInt8, kUInt8}, 110, 1100, 140, kColumnMajor);
  check_shape(checker, {kFloat32, kFloat16, kFloat16}, 3, 300, 1100, kColumnMajor);
  // An even split of these columns would leave the last thread fewer than a thin kernel needs.
  check_shape(checker, {kFloat32, kFloat32, kFloat32}, 4, 4000, 97, kColumnMajor);
  check_product(checker, kFloat32, {kFloat32, {20'000, 3, 3}}, {kFloat32, {20'000, 3, 3}});
  // Operands as tall as these are streamed, although the result has more than a few rows.
  check_product(checker, kComplex128, {kComplex128, {7, 18'801}, kColumnMajor}, {kComplex128, {18'801, 7}});
}

// A few more regions than threads, each with several blocks of K.
void test_few_regions(Checker& checker, Types types, Index k) {
  check_product(checker, types.compute, {types.a, {8, 7, k}, kColumnMajor}, {types.b, {k, 67}}, kPacked);
}

// Each height of the kernels that widen panels, the staging for more rows, and a vector. K ends inside a group.
void test_packed(Checker& checker, Types types) {
  for (Index m : {1, 2, 3, 4, 5, 6, 7, 8, 9, 33}) check_shape(checker, types, m, 16 + m, 67, kRowMajor, kPacked);
  for (Index m : {2, 33}) check_shape(checker, types, m, 1283, 65, kRowMajor, kPacked | kScaled | kWithAddend);
  check_shape(checker, types, 1, 4099, 65, kRowMajor, kPacked | kAnyResult);
  check_product(checker, types.compute, {types.a, {35}}, {types.b, {35, 70}}, kPacked | kWithAddend);
}

}  // namespace

void test_matmul(Checker& checker) {
  const auto test_kernel = [&](Types types) {
    for (auto test :
         {test_every_tile, test_every_depth, test_shallow_products, test_single_row, test_few_rows, test_stacks}) {
      test(checker, types);
    }
  };
  for (DType dtype : kArithmeticTypes) {
    test_kernel({dtype, dtype, dtype});
    if (!is_exact(dtype) && !is_complex(dtype)) test_thin_tails(checker, {accumulator_of(dtype), dtype, dtype});
    if (is_complex(dtype)) test_streamed_complex(checker, dtype);
    for (int i = 0; i < 50; ++i) test_layouts_epilogues_and_casts(checker, dtype);
  }
  for (DType a : {kInt8, kUInt8, kBool}) {
    for (DType b : {kInt8, kUInt8, kBool}) {
      test_kernel({kInt32, a, b});
      for (DType compute : {kInt16, kInt32, kInt64}) test_extreme_bytes(checker, {compute, a, b});
    }
  }
  test_range(checker, kInt32, 1 << 15, 1 << 15, kFormatInt16Pairs);
  test_range(checker, kInt32, (1 << 15) + 1, 2, kFormatInt32);
  test_range(checker, kInt64, 1 << 15, 1 << 10, kFormatInt16Pairs);
  test_range(checker, kInt64, 1 << 20, 1 << 5, kFormatInt32);
  test_range(checker, kInt64, 1 << 27, 1 << 20, kFormatFloat64);
  test_range(checker, kInt64, 1 << 27, 1 << 27, kFormatInt64);
  for (DType dtype : {kInt32, kFloat16, kFloat32, kComplex128}) test_long_epilogues(checker, dtype);
  for (DType b : {kFloat32, kFloat16, kBFloat16, kInt8, kUInt8}) test_packed(checker, {kFloat32, kFloat32, b});
  for (DType b : {kFloat64, kInt8}) test_packed(checker, {kFloat64, kFloat64, b});
  for (DType a : {kInt8, kUInt8}) {
    for (DType b : {kInt8, kUInt8}) {
      test_packed(checker, {kInt32, a, b});
      test_packed(checker, {kFloat32, a, b});
    }
  }
  test_saturation(checker);
  test_bfloat16_pairs(checker);
  test_large_products(checker);
  test_few_regions(checker, {kFloat32, kFloat32, kFloat32}, 530);
  test_few_regions(checker, {kInt32, kInt8, kInt8}, 1101);
  test_few_regions(checker, {kInt32, kUInt8, kUInt8}, 1101);
}

}  // namespace tc::test
