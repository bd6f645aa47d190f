// How a product is oriented and cut into regions. Nothing decided here changes the result's bits.
#pragma once

#include <string>

#include "gemm/few_rows.hpp"
#include "gemm/formats.hpp"
#include "gemm/matmul.hpp"
#include "gemm/operand.hpp"
#include "order.hpp"
#include "runtime/loops.hpp"

namespace tc {

// The arguments of `matmul`. If there are `panels`, `b` is their outline.
struct Matmul {
  DType compute;
  const View &a, &b, &out;
  const Epilogue& epilogue;
  const Panels* panels;
};

// A stack of m x k times k x n products.
struct GemmProblem {
  enum Matrix { kA, kB, kOut, kArrays, kMatrices = kArrays + EpilogueArrays::kCount };
  using Place = Loops<kMatrices>::Offsets;

  explicit GemmProblem(const Matmul& call);

  // Makes this the product of the transposes in the other order, which has the same elements.
  void transpose();

  // Whether `b` is the transpose of `a`. Multiplication commutes, so the result is then symmetric to the last bit.
  bool is_symmetric() const;

  Index matrices() const { return outer.size() * stack.extent; }

  // Where a member of `stack` starts at one visit of `outer`; and the same if matrices are numbered through both.
  Place place(Index visit, Index member) const;
  Place place(Index matrix) const { return place(matrix / stack.extent, matrix % stack.extent); }
  EpilogueArrays arrays_at(const Place& place) const;

  Index m, n, k;
  Lines a, b;
  Grid out, arrays[EpilogueArrays::kCount];
  char* data[kMatrices];
  Loops<kMatrices> outer;
  Loops<kMatrices>::Loop stack;  // The innermost of the stack's axes; `outer` holds the others.
  Matrix left = kA, right = kB;  // Whose data `a` and `b` describe.
  bool is_lower = false;         // Nothing above the diagonal is computed. It is mirrored from below.
};

struct GemmPlan {
  enum Strategy {
    kBlocked,   // A block of b stays in the second-level cache while strips of a pass over it.
    kStreamed,  // Few rows or a small result: b is read once, row by row, and the chains wait in memory.
    kThin,      // Few rows, and b contiguous along K.
  };

  GemmPlan(const KernelTable& kernels, const GemmKernel& kernel, const Matmul& call);

  // A guess of the time on one thread.
  double nanoseconds() const;

  // Sets the sizes below, for cores with this much second-level cache each.
  void cut(Index threads, Index cache_bytes);

  // For the trace and the tests. The sizes are `rows`, `cols` and `depth`.
  std::string describe() const;

  const KernelTable& kernels;
  const GemmKernel& kernel;
  const Panels* panels;
  const FewRowKernel* widener;  // If not null, it turns the panels into the kernel's cells.
  const GemmProblem problem;    // It may be the transpose of the call.
  GemmOperand a, b;
  DepthOrder order;
  ResultWriter writer;
  MergeFn merge;
  ThinFn thin;
  Strategy strategy;
  Index cells;                          // K in cells.
  bool direct_a, direct_b, direct_out;  // The microkernel uses the matrix where it lies.
  bool direct_panels;
  bool is_b_far;     // The threads' second-level caches cannot hold b.
  bool reads_ahead;  // For kStreamed: there is enough arithmetic to fetch later rows behind it.

  Index rows, cols;  // Of a region.
  Index depth;       // The cells of b that are packed at once.
  Index strip;       // The rows of a that are staged at once.
  Index group;       // The matrices of a stack in one task.
  Index piece;       // The cells in one thread's subtree of K.

 private:
  void choose_strategy();
  void choose_direct_operands();
  void choose_region(Index cache_bytes);
  void split_depth(Index threads);
  void split_regions(Index threads);
  void choose_staging(Index cache_bytes);
};

// The kernel that reads the call's panels as cells of `kernel`, rounded as the product needs them, or null.
const FewRowKernel* reader_of(const KernelTable& kernels, const GemmKernel& kernel, const Matmul& call);

}  // namespace tc
