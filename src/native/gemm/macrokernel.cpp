#include "gemm/macrokernel.hpp"

namespace tc {

void multiply_block(const GemmKernel& kernel, const Tile& block, Index rows, Index cols, Index panel_stride) {
  const Index tall = kernel.tile_rows, panels = cols / kernel.tile_cols, rest = cols % kernel.tile_cols;
  const bool one_panel = cols <= kernel.tile_cols;
  Tile tile = block;
  for (Index left = rows; left > 0;) {
    // A short strip has too few chains to hide their latency, so the last two strips share their rows evenly.
    const Index height = left >= 2 * tall ? tall : left > tall ? (left + 1) / 2 : left;
    if (!block.ahead)
      tile.ahead = tile.a + height * tile.a_row, tile.ahead_row = tile.a_row, tile.ahead_depth = tile.a_depth;
    Index strips = 1;
    if (one_panel) {
      strips = greater(1, left / tall - 2);
      tile.repeats = strips, tile.a_step = height * tile.a_row, tile.b_step = 0, tile.c_step = height * tile.c_row;
      const Index cells_after = (left - strips * height) * cols;
      tile.may_overrun =
          tile.mode == kOverwrite && tile.c_row == cols * kernel.cell_size && cells_after >= kernel.lanes;
      select_tile(kernel, height, cols, tile)(tile);
    } else {
      tile.repeats = panels, tile.a_step = 0, tile.b_step = panel_stride;
      tile.c_step = kernel.tile_cols * kernel.cell_size;
      kernel.full[height - 1](tile);
      if (rest) {
        Tile edge = tile;
        edge.repeats = 1, edge.b += panels * panel_stride, edge.c += panels * tile.c_step;
        select_tile(kernel, height, rest, edge)(edge);
      }
    }
    left -= strips * height, tile.a += strips * height * tile.a_row, tile.c += strips * height * tile.c_row;
  }
}

}  // namespace tc
