// Covers a block of a product with tiles.
#pragma once

#include "gemm/tuning.hpp"
#include "kernel_table.hpp"

namespace tc {

// Makes `tile` stand for `count` tiles that lie these steps apart.
inline void repeat(Tile& tile, Index count, Index a_step, Index b_step, Index c_step) {
  tile.repeats = count;
  tile.a_step = a_step;
  tile.b_step = b_step;
  tile.c_step = c_step;
}

// Moves `tile` on by `count` of its steps.
inline void advance(Tile& tile, Index count) {
  tile.a += count * tile.a_step;
  tile.b += count * tile.b_step;
  tile.c += count * tile.c_step;
}

// Runs the microkernel for tiles of this shape. Sets `tile.last_cols` to match.
inline void multiply_tiles(const GemmKernel& kernel, Tile& tile, Index rows, Index cols) {
  if (cols == kernel.tile_cols) return kernel.full[rows - 1](tile);
  int vectors = 0;
  for (tile.last_cols = cols; tile.last_cols > kernel.lanes; tile.last_cols -= kernel.lanes) ++vectors;
  kernel.edge[rows - 1][vectors](tile);
}

// Whether a block is better taken row by row, with all of b in registers.
inline bool is_shallow(const GemmKernel& kernel, Index rows, Index depth, Index cols) {
  return cols <= kernel.lanes && depth > 0 && depth <= kMostShallowDepth &&
         rows >= kLeastShallowStrips * kernel.tile_rows;
}

// `block` holds the corners, strides, depth and mode; its repeats and steps are ignored.
void multiply_block(const GemmKernel& kernel, const Tile& block, Index rows, Index cols, Index panel_stride);

// As `multiply_block`, but most of what lies above a diagonal is left out. Row 0 meets that diagonal in this column.
void multiply_lower_block(const GemmKernel& kernel, Tile block, Index rows, Index cols, Index panel_stride,
                          Index diagonal);

}  // namespace tc
