#include "gemm/macrokernel.hpp"

namespace tc {
namespace {

// One row has too few chains in a panel to hide their latency. Where b lies in whole rows, its tiles can be wider.
void multiply_single_row(const GemmKernel& kernel, Tile tile, Index cols) {
  const Index widest = kernel.tile_rows * kernel.lanes;
  const Index step = widest * kernel.cell_size;
  repeat(tile, (cols - 1) / widest, 0, step, step);
  tile.last_cols = kernel.lanes;
  if (tile.repeats) kernel.single_row[kernel.tile_rows - 1](tile);
  const Index rest = cols - tile.repeats * widest, whole = (rest - 1) / kernel.lanes;
  advance(tile, tile.repeats);
  tile.repeats = 1;
  tile.last_cols = rest - whole * kernel.lanes;
  kernel.single_row[whole](tile);
}

}  // namespace

void multiply_block(const GemmKernel& kernel, const Tile& block, Index rows, Index cols, Index panel_stride) {
  const Index tall = kernel.tile_rows, panels = cols / kernel.tile_cols, rest = cols % kernel.tile_cols;
  const bool one_panel = cols <= kernel.tile_cols;
  if (rows == 1 && !one_panel && panel_stride == kernel.tile_cols * kernel.cell_size) {
    return multiply_single_row(kernel, block, cols);
  }
  Tile tile = block;
  // A strip of a few brief tiles would not repay its calls, so such a block goes down one panel after another.
  if (!one_panel && panels < kFewPanels && block.depth <= kBriefDepth && rows >= kManyStrips * tall) {
    for (Index row = 0; row < rows; row += kStripsPerRun * tall) {
      for (Index col = 0; col < cols; col += kernel.tile_cols) {
        tile.a = block.a + row * block.a_row;
        tile.b = block.b + col / kernel.tile_cols * panel_stride;
        tile.c = block.c + row * block.c_row + col * kernel.cell_size;
        multiply_block(kernel, tile, lesser(kStripsPerRun * tall, rows - row), lesser(kernel.tile_cols, cols - col), 0);
      }
    }
    return;
  }
  if (is_shallow(kernel, rows, block.depth, cols) && block.mode == kOverwrite && !block.suspends) {
    repeat(tile, rows, block.a_row, 0, block.c_row);
    tile.last_cols = cols;
    return kernel.shallow[block.depth - 1](tile);
  }
  for (Index left = rows; left > 0;) {
    // A short strip has too few chains to hide their latency, so the last two strips share their rows evenly.
    Index height = lesser(left, tall);
    if (left > tall && left < 2 * tall) height = (left + 1) / 2;
    if (!block.ahead) {
      tile.ahead = tile.a + height * tile.a_row;
      tile.ahead_row = tile.a_row;
      tile.ahead_depth = tile.a_depth;
    }
    Index strips = 1;
    if (one_panel) {
      strips = greater(1, left / tall - 2);
      repeat(tile, strips, height * tile.a_row, 0, height * tile.c_row);
      multiply_tiles(kernel, tile, height, cols);
    } else {
      repeat(tile, panels, 0, panel_stride, kernel.tile_cols * kernel.cell_size);
      kernel.full[height - 1](tile);
      if (rest) {
        Tile edge = tile;
        advance(edge, panels);
        edge.repeats = 1;
        multiply_tiles(kernel, edge, height, rest);
      }
    }
    left -= strips * height;
    tile.a += strips * height * tile.a_row;
    tile.c += strips * height * tile.c_row;
  }
}

void multiply_lower_block(const GemmKernel& kernel, Tile block, Index rows, Index cols, Index panel_stride,
                          Index diagonal) {
  for (Index done = 0; done < rows;) {
    const Index width = lesser(cols, round_up(diagonal + done + kernel.tile_rows, kernel.lanes));
    const Index height = width == cols ? rows - done : lesser(kernel.tile_rows, rows - done);
    multiply_block(kernel, block, height, width, panel_stride);
    done += height;
    block.a += height * block.a_row;
    block.c += height * block.c_row;
  }
}

}  // namespace tc
