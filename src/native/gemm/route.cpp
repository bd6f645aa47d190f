#include "gemm/route.hpp"

#include <algorithm>

namespace tc {
namespace {

bool is_small(const KernelTable& kernels, const Matmul& call) {
  const View &a = call.a, &b = call.b, &out = call.out;
  const GemmKernel& kernel = kernels.gemm[plain_format(kernels, call.compute)];
  if (a.ndim != 2 || b.ndim != 2 || out.ndim != 2 || !holds(a, call.compute) || !holds(b, call.compute)) return false;
  const Index m = a.shape[0], k = a.shape[1], n = b.shape[1], size = size_of(call.compute);
  if (size != kernel.cell_size || b.strides[1] != size || greater(greater(m, n), k) > kDepthBlock) return false;
  if (m * k * round_up(n, kernel.lanes) * size > kSmallProductBytes) return false;
  if (2 * n <= kernel.lanes && k > kMostShallowDepth && m * k > kValuesWorthAPlan) return false;
  if (!call.epilogue.is_empty()) return m * n * size <= kSmallSumsBytes;
  return holds(out, call.compute) && out.strides[1] == size;
}

bool suits_chains(const KernelTable& kernels, const Matmul& call) {
  if (call.compute != kFloat32 && call.compute != kFloat64) return false;
  const GemmProblem p(call);
  const auto is_plain = [&](const Lines& x) {
    return holds(*x.view, call.compute) && x.depth == size_of(call.compute);
  };
  const Index lanes = kernels.gemm[plain_format(kernels, call.compute)].lanes;
  const bool has_several = p.stack.extent >= lanes || p.k >= 2 * kDepthBlock;
  return p.m == 1 && is_plain(p.a) && is_plain(p.b) && p.k >= kLeastChainDepth && has_several;
}

bool has_few_rows(const KernelTable& kernels, const Matmul& call) {
  const GemmProblem p(call);
  const Format format = few_row_format(kernels, call.compute, call.a.dtype, *call.panels);
  if (p.m > kMostRowsByPanels || p.matrices() > 1 || format == kFormatCount) return false;
  const GemmKernel& kernel = kernels.gemm[format];
  return reader_of(kernels, kernel, call) && p.m * p.k * kernel.cell_size <= kMostStagedBytes;
}

}  // namespace

Route choose_route(const KernelTable& kernels, const Matmul& call) {
  const View& out = call.out;
  if (!call.panels && (call.a.ndim == 1 || call.b.ndim == 1)) return Route::kVector;
  if (std::count(out.shape, out.shape + out.ndim, 0)) return Route::kNothing;
  if (call.panels && call.a.ndim == 1) return Route::kVectorByPanels;
  if (call.panels) return has_few_rows(kernels, call) ? Route::kFewRows : Route::kPlanned;
  if (is_small(kernels, call)) return Route::kSmall;
  const bool has_one_row = out.shape[out.ndim - 2] == 1, has_one_col = out.shape[out.ndim - 1] == 1;
  const bool is_line = out.ndim == 2 && (has_one_row || has_one_col);
  if (is_line && !is_inexact(call.compute) && call.epilogue.is_empty()) return Route::kExactLine;
  return has_one_row && has_one_col && suits_chains(kernels, call) ? Route::kChains : Route::kPlanned;
}

const char* name_of(Route route) {
  constexpr const char* kNames[] = {"nothing", "vector",   "exact line",       "small",
                                    "chains",  "few rows", "vector by panels", "planned"};
  return kNames[static_cast<int>(route)];
}

}  // namespace tc
