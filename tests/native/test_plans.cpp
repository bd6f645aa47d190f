// What the planners choose for typical float32 calls on the CPU that they were tuned for, whichever CPU runs this.
// A plan changes only the speed, so no other test would notice a wrong one. After retuning, measure, then update these.
#include "checker.hpp"
#include "gemm/plan.hpp"
#include "reduce/plan.hpp"
#include "runtime/cpu.hpp"

namespace tc::test {
namespace {

constexpr Index kZen3CacheBytes = 512 << 10;

// The generic kernels, with the properties of AVX2's that a planner looks at. None of them is run.
KernelTable like_avx2() {
  KernelTable table = kernel_tables()[0];
  GemmKernel& kernel = table.gemm[kFormatFloat32];
  kernel.tile_rows = 6;
  kernel.tile_cols = 16;
  kernel.lanes = 8;
  table.reduce[kSum][kFloat32].suits_short_rows = true;
  return table;
}

// A planner reads no values, so this has none.
struct Matrix {
  Matrix(Index rows, Index cols, DType dtype = kFloat32)
      : dtype(dtype), shape{rows, cols}, strides{cols * size_of(dtype), size_of(dtype)} {}

  Matrix transposed() const {
    Matrix result = *this;
    std::swap(result.shape[0], result.shape[1]);
    std::swap(result.strides[0], result.strides[1]);
    return result;
  }
  View view() const { return {nullptr, dtype, false, 2, shape, strides}; }

  DType dtype;
  Index shape[2], strides[2];
};

std::string product_plan(const Matrix& left, const Matrix& right, Index threads, Index cache_bytes = kZen3CacheBytes) {
  const KernelTable table = like_avx2();
  const Matrix result(left.shape[0], right.shape[1]);
  const View a = left.view(), b = right.view(), out = result.view();
  const Epilogue none;
  GemmProblem problem(a, b, out, none);
  GemmPlan plan(table, table.gemm[kFormatFloat32], kFloat32, problem, out, none, nullptr);
  plan.cut(threads, cache_bytes);

  constexpr const char* kStrategies[] = {"blocked", "streamed", "thin"};
  std::string text = kStrategies[plan.strategy];
  text += " " + std::to_string(plan.rows) + "x" + std::to_string(plan.cols) + "x" + std::to_string(plan.depth);
  if (problem.transposed) text += ", transposed";
  if (!plan.direct_a) text += ", stages a";
  if (!plan.direct_b && plan.strategy != GemmPlan::kThin) text += ", packs b";
  if (plan.reads_ahead) text += ", reads ahead";
  if (plan.piece < plan.cells) text += ", " + std::to_string(ceil_div(plan.cells, plan.piece)) + " pieces";
  return text;
}

std::string sum_plan(const Matrix& x, int axis, Index threads) {
  const Matrix result(axis == 0 ? 1 : x.shape[0], axis == 1 ? 1 : x.shape[1]);
  ReducePlan plan(like_avx2(), {kSum, kFloat32, std::uint64_t{1} << axis}, x.view(), nullptr, result.view(), nullptr);
  plan.cut(threads, threads);

  constexpr const char* kWalks[] = {"along", "across", "dense"};
  std::string text = kWalks[plan.walk] + (" " + std::to_string(plan.block));
  if (!plan.direct) text += ", converts";
  if (plan.from_memory) text += ", from memory";
  if (plan.sweeps) text += ", sweeps";
  if (plan.piece < plan.count) text += ", " + std::to_string(ceil_div(plan.count, plan.piece)) + " pieces";
  return text;
}

}  // namespace

void test_plans(Checker& checker) {
  const auto expect = [&](const std::string& name, const std::string& found, const std::string& expected) {
    if (found == expected) return checker.pass();
    checker.fail("the plan for " + name + " is '" + found + "', not '" + expected + "'");
  };

  // The sizes are a region's rows and columns, and the cells of K that are taken at once.
  const Matrix square(1000, 1000), crowded(1024, 1024), weights(4096, 4096), tall(1'000'000, 32);
  expect("a square product", product_plan(square, square, 1), "blocked 1000x256x256, packs b");
  expect("twice the cache", product_plan(square, square, 1, 2 * kZen3CacheBytes), "blocked 1000x512x256, packs b");
  expect("a square product on 8 threads", product_plan(square, square, 8), "blocked 500x128x512, packs b");
  expect("rows 4 KiB apart", product_plan(crowded, crowded, 1), "blocked 1024x256x256, stages a, packs b");
  expect("a small product", product_plan({64, 64}, {64, 64}, 1), "blocked 64x64x64");
  expect("a few rows", product_plan({4, 4096}, weights, 2), "streamed 4x1024x8");
  expect("a row times a transpose", product_plan({1, 4096}, weights.transposed(), 2), "thin 1x512x4096");
  expect("a column", product_plan(weights, {4096, 1}, 2), "thin 1x512x4096, transposed");
  expect("a tall Gram matrix", product_plan(tall.transposed(), tall, 2), "streamed 32x32x32, reads ahead, 31 pieces");

  // The size is the results in a block.
  expect("a long vector", sum_plan({1, 10'000'000}, 1, 2), "along 1, from memory, 10 pieces");
  expect("cached rows", sum_plan(square, 1, 2), "along 500");
  expect("rows from memory", sum_plan(weights, 1, 2), "along 1024, from memory");
  expect("short rows", sum_plan({100'000, 3}, 1, 1), "across 1365, converts");
  expect("columns", sum_plan(weights, 0, 1), "across 4096, sweeps, 4 pieces");
  expect("the rows of a transpose", sum_plan(weights.transposed(), 1, 1), "across 4096, sweeps, 4 pieces");
  expect("columns of another dtype", sum_plan({4096, 4096, kInt16}, 0, 1), "across 4096, converts, 4 pieces");
  expect("a few columns", sum_plan({2'000'000, 3}, 0, 2), "dense 3, 8 pieces");
}

}  // namespace tc::test
