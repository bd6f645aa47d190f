// The routes and plans of typical calls on each instruction set, whichever CPU runs this. They change only the speed,
// so no other test would notice a wrong one. After retuning, measure, then update these.
#include <memory>

#include "checker.hpp"
#include "contract/dots.hpp"
#include "gemm/route.hpp"
#include "reduce/plan.hpp"
#include "runtime/cpu.hpp"

namespace tc::test {
namespace {

struct Machine {
  const char* set;
  Index vector_bytes, tile_vectors, cache_bytes;
  bool has_quads, prefers_one_stream = false;
};

constexpr Machine kZen3 = {"avx2", 32, 2, 512 << 10, false};
constexpr Machine kZen4 = {"avx512", 64, 4, 1 << 20, true};
constexpr Machine kZen5 = {"avx512", 64, 4, 1 << 20, true, true};
constexpr Machine kNeoverseN1 = {"neon", 16, 4, 1 << 20, true};

// The generic kernels, with those properties of a set's that a planner looks at. None of them is run.
struct Model {
  explicit Model(const Machine& machine) : machine(machine), table(kernel_tables()[0]) {
    if (machine.has_quads) {
      table.gemm[kFormatQuads] = table.gemm[kFormatInt16Pairs];
      table.gemm[kFormatQuads].value = kInt8;
      table.gemm[kFormatQuads].cell_depth = kQuad;
    }
    for (GemmKernel& kernel : table.gemm) {
      kernel.lanes = kernel.cell_size ? machine.vector_bytes / kernel.cell_size : 0;
      kernel.tile_cols = machine.tile_vectors * kernel.lanes;
    }
    table.prefers_one_stream = machine.prefers_one_stream;
    if (machine.vector_bytes == 64) {
      table.thin_vectors = 0;
      std::fill_n(table.thin[kFloat32], kMostThinRows, table.thin[kFloat32][0]);
    }
    reader.width = table.gemm[kFormatFloat32].tile_cols;
    reader.group = 1;
    table.few_rows[kFormatFloat32][kFloat32] = &reader;
    table.dots[kFloat32].narrow_rows = table.reduce[kDot][kFloat32].along;
    table.reduce[kSum][kFloat32].suits_short_rows = true;
  }
  Model(const Model&) = delete;

  Machine machine;
  KernelTable table;
  FewRowKernel reader = {};
};

// A planner reads no values, so this has none, though it has an address of its own.
struct Outline {
  Outline(Shape shape, DType dtype = kFloat32) : dtype(dtype), shape(shape), strides(shape.size(), size_of(dtype)) {
    for (std::size_t i = shape.size(); i > 1; --i) strides[i - 2] = strides[i - 1] * shape[i - 1];
  }
  Outline(Index rows, Index cols, DType dtype = kFloat32) : Outline(Shape{rows, cols}, dtype) {}

  Outline transposed() const {
    Outline result = *this;
    std::swap(result.shape[0], result.shape[1]);
    std::swap(result.strides[0], result.strides[1]);
    return result;
  }
  View view() const {
    return {origin.get(), dtype, false, static_cast<int>(shape.size()), shape.data(), strides.data()};
  }

  DType dtype;
  Shape shape, strides;
  std::shared_ptr<char> origin = std::make_shared<char>();
};

struct ProductCase {
  Outline a, b;
  Index threads = 1;
  bool is_packed = false;
};

// The route's name, or for a planned product its plan.
std::string route_of(const Model& model, const ProductCase& product) {
  const DType compute = product.a.dtype == kInt8 ? kInt32 : product.a.dtype;
  Shape shape(product.a.shape.begin(), product.a.shape.end() - 1);
  if (product.b.shape.size() > 1) shape.push_back(product.b.shape.back());
  const Outline result(shape, compute);
  const Panels panels(model.table, product.b.dtype, product.b.shape.front(), product.b.shape.back());
  const View a = product.a.view(), b = product.is_packed ? panels.outline() : product.b.view(), out = result.view();
  const Epilogue none;
  const Matmul call = {compute, a, b, out, none, product.is_packed ? &panels : nullptr};
  const Route route = choose_route(model.table, call);
  if (route != Route::kPlanned) return name_of(route);
  const Format format = choose_format({&model.table, 1, false, nullptr}, compute, a, b, call.panels);
  GemmPlan plan(model.table, model.table.gemm[format], call);
  plan.cut(product.threads, model.machine.cache_bytes);
  return plan.describe();
}

void expect(Checker& checker, const std::string& name, const std::string& found, const std::string& expected) {
  checker.require(found == expected, "the plan for " + name + " is '" + found + "', not '" + expected + "'");
}

// Where this CPU has the set, the model must be true to it.
void test_model(Checker& checker, const Model& model) {
  const auto geometry = [](const KernelTable& table) {
    std::string text = std::to_string(table.few_rows[kFormatFloat32][kFloat32]->width);
    text += " " + std::to_string(table.thin_vectors) + (table.thin[kFloat32][kMostThinRows - 1] ? "+" : "");
    for (const Format format : {kFormatFloat32, kFormatFloat64, kFormatInt16Pairs}) {
      const GemmKernel& kernel = table.gemm[format];
      for (const Index size : {kernel.tile_rows, kernel.tile_cols, kernel.lanes}) text += " " + std::to_string(size);
    }
    return text;
  };
  for (const KernelTable& table : kernel_tables()) {
    if (table.name != std::string(model.machine.set)) continue;
    expect(checker, "the tiles of " + label_of(table), geometry(model.table), geometry(table));
  }
}

void test_products(Checker& checker) {
  const Model models[] = {Model(kZen3), Model(kZen4), Model(kNeoverseN1)};
  for (const Model& model : models) test_model(checker, model);
  // One route for all three sets, or one for each.
  const auto check = [&](const std::string& name, const ProductCase& product, std::vector<std::string> expected) {
    for (std::size_t i = 0; i < 3; ++i) {
      expect(checker, name + " on " + models[i].machine.set, route_of(models[i], product),
             expected[i % expected.size()]);
    }
  };
  const Outline square(1000, 1000), crowded(1024, 1024), weights(4096, 4096), vector(Shape{4096});
  const Outline tall(1'000'000, 32), bytes(1024, 1024, kInt8), stack(Shape{5000, 16, 16});
  constexpr bool kPacked = true;
  check("no rows", {{0, 4096}, weights}, {"nothing"});
  check("a vector", {weights, vector}, {"vector"});
  check("a vector on the left", {vector, weights}, {"vector"});
  check("a row of bytes", {{1, 1024, kInt8}, bytes.transposed()}, {"exact line"});
  check("a small product", {{64, 64}, {64, 64}}, {"small"});
  check("a long row times a column", {{1, 100'000}, {100'000, 1}}, {"chains"});
  check("packed weights", {{4, 4096}, weights, 2, kPacked}, {"few rows"});
  check("a vector times packed weights", {vector, weights, 2, kPacked}, {"vector by panels"});

  // The sizes are a region's rows and columns, and the cells of K that are taken at once.
  check("a batch times packed weights", {{64, 4096}, weights, 2, kPacked},
        {"blocked 64x256x256, stages a", "blocked 64x512x256, stages a", "blocked 64x512x256, stages a"});
  check("four columns", {{128, 128}, {128, 4}},
        {"thin 4x128x128, transposed, stages a", "thin 4x128x128, transposed, stages a", "small"});
  check("six stacked dots", {Shape{6, 1, 100}, Shape{6, 100, 1}}, {"blocked 1x1x100", "blocked 1x1x100", "chains"});
  check("a square product", {square, square},
        {"blocked 1000x256x256, packs b", "blocked 1000x512x256, packs b", "blocked 1000x512x256, packs b"});
  check("a square product on 8 threads", {square, square, 8},
        {"blocked 500x128x512, packs b", "blocked 500x128x1000, packs b", "blocked 500x128x1000, packs b"});
  const Outline ragged(1100, 1100);
  check("few panels for 16 threads", {ragged, ragged, 16},
        {"blocked 550x144x256, packs b", "blocked 220x192x512, packs b", "blocked 550x144x768, packs b"});
  check("a shallow product keeps its rows whole", {{1000, 16}, {16, 1000}, 2}, {"blocked 18x1000x16, packs b"});
  check("a deeper one shares them", {{200, 128}, {128, 480}, 2},
        {"blocked 34x240x128, packs b", "blocked 30x256x128, packs b", "blocked 34x240x128, packs b"});
  check("rows 4 KiB apart", {crowded, crowded},
        {"blocked 1024x256x256, stages a, packs b", "blocked 1024x512x256, stages a, packs b",
         "blocked 1024x512x256, stages a, packs b"});
  check("bytes", {bytes, bytes},
        {"blocked 1024x256x256, cells of 2, stages a, packs b", "blocked 36x512x256, cells of 4, stages a, packs b",
         "blocked 36x512x256, cells of 4, stages a, packs b"});
  check("a stack", {stack, stack, 2}, {"blocked 16x16x16"});
  check("a few rows", {{4, 4096}, weights, 2},
        {"streamed 4x1024x8", "streamed 4x1024x8", "blocked 2048x4x256, transposed, stages a, packs b"});
  check("a row times a transpose", {{1, 4096}, weights.transposed(), 2}, {"thin 1x512x4096"});
  check("a small result from long rows", {{5, 4096}, Outline(13, 4096).transposed()},
        {"blocked 5x13x4096, packs b", "thin 5x13x4096", "blocked 13x5x4096, transposed, packs b"});
  check("a column", {weights, {4096, 1}, 2}, {"thin 1x512x4096, transposed"});
  check("its own transpose", {square, square.transposed(), 2},
        {"blocked 1000x256x256, mirrored, packs b", "blocked 1000x256x512, mirrored, packs b",
         "blocked 1000x256x512, mirrored, packs b"});
  check("two tall matrices", {tall.transposed(), {1'000'000, 32}, 2}, {"streamed 32x32x32, reads ahead, 31 pieces"});

  Machine larger = kZen3;
  larger.cache_bytes *= 2;
  expect(checker, "twice the cache", route_of(Model(larger), {square, square}), "blocked 1000x512x256, packs b");
}

// Stacks of `count` dot products of `depth` values, whose right operands lie `b_step` values apart.
void test_dots(Checker& checker) {
  const Model model(kZen3);
  const auto check = [&](const char* name, Index count, Index depth, Index b_step, DotsRoute expected) {
    const View floats = {nullptr, kFloat32, false, 0, nullptr, nullptr};
    Loops<3> kept;
    kept.push({count, {4 * depth, 4 * b_step, 4}});
    const DotStack stack = {kFloat32, false, floats, floats, floats, {depth, {4, 4, 0}}};
    checker.require(choose_route(model.table, stack, kept) == expected, std::string(name) + " took another route");
  };
  check("a few dots", 10, 10, 10, DotsRoute::kFew);
  check("many dots", 1000, 100, 100, DotsRoute::kInBlocks);
  check("dots with one vector", 1000, 100, 0, DotsRoute::kByVectors);
}

void test_walks(Checker& checker) {
  const auto check = [&](const char* name, ReduceOp op, const Outline& x, int axis, Index threads, const char* expected,
                         const Machine& machine = kZen3) {
    const Model model(machine);
    const Outline result(axis == 0 ? 1 : x.shape[0], axis == 1 ? 1 : x.shape[1]), vector(Shape{x.shape[axis]});
    const View weights = vector.view();
    ReducePlan plan(model.table, {op, kFloat32, std::uint64_t{1} << axis}, x.view(), op == kDot ? &weights : nullptr,
                    result.view(), nullptr);
    plan.cut(threads, threads);
    expect(checker, name, plan.describe(), expected);
  };
  // The size is the results in a block.
  const Outline large(4096, 4096);
  check("a long vector", kSum, {1, 10'000'000}, 1, 2, "along in streams 1, 10 pieces");
  check("cached rows", kSum, {1000, 1000}, 1, 2, "along 500");
  check("rows from memory", kSum, large, 1, 2, "along in streams 1024");
  check("rows from a Zen 5's memory", kSum, large, 1, 2, "along, fetching 1024", kZen5);
  check("short rows times a vector there", kDot, {100'000, 120}, 1, 2, "along, fetching 1024", kZen5);
  check("long rows times a vector there", kDot, {2000, 8192}, 1, 2, "along in streams 667", kZen5);
  check("short rows", kSum, {100'000, 3}, 1, 1, "lane by lane 1365, converts leaves");
  check("short rows times a vector", kDot, {100'000, 3}, 1, 1, "narrow rows 1024");
  check("columns", kSum, large, 0, 1, "lane by lane 4096, 4 pieces");
  check("columns of short rows", kSum, {4096, 1000}, 0, 1, "sweep 1000");
  check("columns in three pieces", kSum, {3000, 4096}, 0, 2, "lane by lane 2048, 3 pieces");
  check("cached columns", kSum, {100, 100}, 0, 1, "four lanes 100");
  check("the rows of a transpose", kSum, large.transposed(), 1, 1, "lane by lane 4096, 4 pieces");
  check("columns of another dtype", kSum, {4096, 4096, kInt16}, 0, 1, "lane by lane 4096, converts rows, 4 pieces");
  check("a few columns", kSum, {2'000'000, 3}, 0, 2, "dense 3, 8 pieces");
  check("the maxima of long rows", kMax, {100, 4096}, 0, 1, "across 4096");
  check("the maxima of rows that share pages", kMax, {10'000, 300}, 0, 1, "across in bands 300");
}

}  // namespace

void test_plans(Checker& checker) {
  test_products(checker);
  test_dots(checker);
  test_walks(checker);
}

}  // namespace tc::test
