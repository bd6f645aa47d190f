// Takes finished sums to `out`, through the epilogue if there is one.
#pragma once

#include "convert/converter.hpp"

namespace tc {

// Makes a product alpha * product + beta * addend. The scalars have the type accumulator_of(compute); null means 1.
struct Epilogue {
  const char* alpha = nullptr;
  const char* beta = nullptr;
  const View* addend = nullptr;  // Broadcasts to `out`, and either does not overlap it or is the very same elements.
  // Arrays in place of the scalars, for a product of matrices. They broadcast to `out`, and do not overlap it.
  const View* alphas = nullptr;
  const View* betas = nullptr;

  bool is_empty() const { return !alpha && !alphas && !addend; }
  bool has_arrays() const { return addend || alphas; }
};

// The strides of a matrix with the result's shape.
struct Grid {
  Index row, col;
};

// The part of each of an epilogue's arrays that belongs to some sums.
struct EpilogueArrays {
  enum { kAddend, kAlphas, kBetas, kCount };

  const char* data[kCount];
  Grid grid[kCount];

  EpilogueArrays at(Index row, Index col) const {
    EpilogueArrays moved = *this;
    for (int i = 0; i < kCount; ++i) moved.data[i] += row * grid[i].row + col * grid[i].col;
    return moved;
  }
};

class ResultWriter {
 public:
  ResultWriter(const KernelTable& kernels, DType accumulator, DType compute, const View& out, const Epilogue& epilogue);

  // Whether the sums are the result as they stand.
  bool is_identity() const { return epilogue_.is_empty() && to_out_.is_identity(); }

  // `job` goes from the sums to `out`.
  void write(const Copy& job, const EpilogueArrays& arrays) const;
  void write(const Copy& job, const char* addend, Grid grid) const { write(job, {{addend}, {grid}}); }

 private:
  const KernelTable& kernels_;
  const Epilogue& epilogue_;
  DType working_;
  Converter to_working_, addend_reader_, to_out_;
  MapFn multiply_, add_;
};

}  // namespace tc
