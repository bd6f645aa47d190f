// Turns an operand of a product, as it lies in memory, into the cells that a microkernel reads.
#pragma once

#include "convert/converter.hpp"
#include "gemm/tuning.hpp"

namespace tc {

// A matrix whose lines run along K: the rows of the left operand, or the columns of the right one.
struct Lines {
  const View* view;
  Index line, depth;  // Strides.
};

// Some of an operand's lines, and some of the cells of each.
struct Patch {
  Index first_line, lines;
  Index first_cell, cells;
};

class GemmOperand {
 public:
  // `value` is the type that the kernel takes this operand's values to have. `k` counts values, not cells.
  GemmOperand(const KernelTable& kernels, const GemmKernel& kernel, const Lines& lines, DType compute, DType value,
              Index k);

  Index line_stride() const { return lines_.line; }
  Index depth_stride() const { return lines_.depth; }
  bool runs_along_depth() const { return magnitude(lines_.depth) < magnitude(lines_.line); }

  // Whether the operand's memory holds cells already.
  bool is_cells() const { return kernel_.cell_depth == 1 && reader_.is_identity(); }

  // What must be added to each byte in a cell to give the operand's value.
  int offset() const { return offset_; }

  const char* address(const char* matrix, const Patch& patch) const {
    return matrix + patch.first_line * lines_.line + patch.first_cell * kernel_.cell_depth * lines_.depth;
  }

  // The same for a matrix that has only `k` values in a line.
  GemmOperand ending_after(Index k) const {
    GemmOperand shorter = *this;
    shorter.k_ = k;
    return shorter;
  }

  // Writes a patch's cells to a buffer with the given strides.
  void write(const char* matrix, const Patch& patch, char* dst, Index dst_line, Index dst_depth) const;

  // Writes a patch as panels of `tile_cols` lines, in each of which the cells of one step of K are neighbours.
  void write_panels(const char* matrix, const Patch& patch, char* dst, Index panel_stride) const;

 private:
  void encode_along(const char* src, Index lines, Index values, char* dst, Index dst_line) const;
  void encode_across(const char* src, Index lines, Index values, char* dst, Index dst_depth) const;

  const GemmKernel& kernel_;
  Lines lines_;
  Index k_;
  Converter reader_;
  CopyFn copy_cells_;
  int offset_;
};

// From one panel to the next. The extra cache line keeps panels from competing for the same cache sets.
inline Index panel_stride(const GemmKernel& kernel, Index cells) {
  return round_up(cells * kernel.tile_cols * kernel.cell_size, kLineBytes) + kLineBytes;
}

}  // namespace tc
