#include "gemm/worker.hpp"

#include <cstring>

#include "gemm/macrokernel.hpp"

namespace tc {
namespace {

// Wide rows get one more cache line, so that those of a tile do not compete for the same cache sets.
Index sums_row_bytes(const GemmPlan& plan) {
  const Index bytes = plan.cols * plan.kernel.cell_size;
  return bytes % kCrowdingSumsStride ? bytes : bytes + kLineBytes;
}

// Widening writes whole groups.
Index packed_stride(const GemmPlan& plan) {
  return panel_stride(plan.kernel, plan.panels ? round_up(plan.depth, kQuad) : plan.depth);
}

Index packed_bytes(const GemmPlan& plan) {
  if (plan.direct_b || plan.direct_panels || plan.strategy == GemmPlan::kThin) return 0;
  return ceil_div(plan.cols, plan.kernel.tile_cols) * packed_stride(plan);
}

Index stacked_sums(const GemmPlan& plan) {
  const Index for_chains = is_complex(plan.kernel.value) ? 2 : plan.cells > kDepthBlock;
  return tree_depth(ceil_div(plan.piece, plan.order.span)) +
         (plan.strategy == GemmPlan::kStreamed ? for_chains : plan.order.exact > 0);
}

}  // namespace

GemmWorker::GemmWorker(const GemmPlan& plan, Team& team)
    : plan_(plan),
      kernel_(plan.kernel),
      team_(team),
      has_offsets_(plan.a.offset() || plan.b.offset()),
      sums_row_(sums_row_bytes(plan)),
      sums_bytes_(Scratch::room(plan.rows * sums_row_)),
      a_row_(Scratch::room(plan.depth * kernel_.cell_size) + kLineBytes),
      a_bytes_(plan.direct_a ? 0 : plan.strip * a_row_),
      b_bytes_(packed_bytes(plan)),
      stack_bytes_(stacked_sums(plan) * sums_bytes_),
      totals_bytes_(has_offsets_ ? Scratch::room(4 * (plan.rows + plan.cols)) : 0),
      scratch_((plan.direct_out ? 0 : sums_bytes_) + stack_bytes_ + a_bytes_ + b_bytes_ + totals_bytes_),
      spare_(scratch_.take(plan.direct_out ? 0 : sums_bytes_)),
      stack_(scratch_.take(stack_bytes_)),
      a_buffer_(scratch_.take(a_bytes_)),
      b_buffer_(scratch_.take(b_bytes_)),
      totals_(scratch_.take(totals_bytes_)) {}

void GemmWorker::sum(const Region& region, Index first, Index end, char* sums, Index sums_row) {
  region_ = region;
  if (region.rows == 0) return;
  if (first < end) return tree(first, end, {sums, sums_row}, stack_);
  for (Index i = 0; i < region.rows; ++i) {
    std::memset(sums + i * sums_row, 0, static_cast<std::size_t>(region.cols * kernel_.cell_size));
  }
}

void GemmWorker::merge(Sums sums, const char* more) const {
  for (Index i = 0; i < region_.rows; ++i) plan_.merge(sums.data + i * sums.row, more + i * sums_row_, region_.cols);
}

void GemmWorker::tree(Index first, Index end, Sums sums, char* free) {
  if (end - first > plan_.order.span) {
    const Index middle = tree_middle(first, end, plan_.order.span);
    tree(first, middle, sums, free);
    tree(middle, end, {free, sums_row_}, free + sums_bytes_);
    return merge(sums, free);
  }
  switch (plan_.strategy) {
    case GemmPlan::kBlocked:
      if (plan_.order.exact) return in_exact_blocks(first, end, sums, {free, sums_row_});
      blocked(first, end, sums);
      if (has_offsets_) settle(kKeepExact, first, end, sums, sums);
      return;
    case GemmPlan::kStreamed:
      return streamed(first, end, sums, free);
    case GemmPlan::kThin:
      return thin(first, end, sums);
  }
}

void GemmWorker::point_at_a(const Patch& patch, Tile& tile) {
  const GemmOperand& a = plan_.a;
  if (plan_.direct_a) {
    tile.a = a.address(region_.a, patch);
    tile.a_row = a.line_stride();
    tile.a_depth = a.depth_stride();
  } else {
    a.write(region_.a, patch, a_buffer_, a_row_, kernel_.cell_size);
    tile.a = a_buffer_;
    tile.a_row = a_row_;
    tile.a_depth = kernel_.cell_size;
  }
  if (!plan_.direct_a && a.runs_along_depth()) {
    tile.ahead = a.address(region_.a, patch) + patch.lines * a.line_stride();
    tile.ahead_row = a.line_stride();
    tile.ahead_depth = a.depth_stride() * kernel_.cell_depth;
  }
}

// Makes the kernel's cells from panels that hold something else.
void GemmWorker::stage_panels(const Patch& patch, Index stride) const {
  const Panels& panels = *plan_.panels;
  const Index size = kernel_.cell_size, wide = kernel_.tile_cols, first_row = patch.first_cell * kernel_.cell_depth;
  for (Index done = 0, cols; done < patch.lines; done += cols) {
    const Index col = patch.first_line + done, inside = col % panels.width;
    cols = lesser(patch.lines - done, lesser(wide - done % wide, panels.width - inside));
    char* dst = b_buffer_ + done / wide * stride + done % wide * size;
    if (plan_.widener) {
      plan_.widener->widen(dst, panels.address(first_row, col), patch.cells);
    } else if (panels.group == 1) {
      plan_.b.write(panels.address(0, col), {0, cols, patch.first_cell, patch.cells}, dst, size, wide * size);
    } else {
      constexpr Index kCells = 64;
      char rows[kCells * kQuad * kNarrowPanelWidth];
      for (Index cell = 0; cell < patch.cells; cell += kCells) {
        const Index cells = lesser(kCells, patch.cells - cell), row = first_row + cell * kernel_.cell_depth;
        const Index values = lesser(cells * kernel_.cell_depth, plan_.problem.k - row);
        panels.separate(row, values, col, cols, rows, panels.row_bytes());
        plan_.b.ending_after(values).write(rows, {0, cols, 0, cells}, dst + cell * wide * size, size, wide * size);
      }
    }
  }
}

// Returns the stride from one panel to the next.
Index GemmWorker::point_at_b(const Patch& patch, Tile& tile) {
  const Index panel_row = kernel_.tile_cols * kernel_.cell_size;
  const char* source = plan_.b.address(region_.b, patch);
  tile.b_depth = plan_.direct_b ? plan_.b.depth_stride() : panel_row;
  if (plan_.direct_b) {
    tile.b = source;
    return panel_row;
  }
  if (plan_.direct_panels) {
    tile.b = plan_.panels->address(patch.first_cell * kernel_.cell_depth, patch.first_line);
    return plan_.panels->panel_bytes();
  }
  if (plan_.panels) source = plan_.panels->address(patch.first_cell * kernel_.cell_depth, patch.first_line);
  // The last cell of K may be part empty, so it is told apart from a full one at the same address.
  const bool ends_depth = patch.first_cell + patch.cells == plan_.cells;
  const std::array<Index, 3> wanted = {reinterpret_cast<Index>(source), patch.lines, 2 * patch.cells + ends_depth};
  const Index stride = packed_stride(plan_);
  if (packed_ != wanted) {
    if (plan_.panels) {
      stage_panels(patch, stride);
    } else {
      plan_.b.write_panels(region_.b, patch, b_buffer_, stride);
    }
    packed_ = wanted;
  }
  tile.b = b_buffer_;
  return stride;
}

void GemmWorker::multiply(const Tile& block, Index first_row, Index rows, Index panel_stride) const {
  if (!plan_.problem.is_lower) return multiply_block(kernel_, block, rows, region_.cols, panel_stride);
  const Index diagonal = region_.first_row + first_row - region_.first_col;
  multiply_lower_block(kernel_, block, rows, region_.cols, panel_stride, diagonal);
}

void GemmWorker::in_exact_blocks(Index first, Index end, Sums sums, Sums exact) {
  for (Index cell = first, stop; cell < end; cell = stop) {
    stop = lesser(end, cell + (cell == first ? plan_.order.exact : plan_.order.block));
    blocked(cell, stop, exact);
    settle(cell == first ? kRound : kRoundAndAdd, cell, stop, exact, sums);
  }
}

void GemmWorker::blocked(Index first, Index end, Sums sums) {
  if (has_offsets_) std::memset(totals_, 0, static_cast<std::size_t>(totals_bytes_));
  Tile tile;
  tile.c_row = sums.row;
  for (Index cell = first; cell < end; cell += plan_.depth) {
    const Index depth = lesser(plan_.depth, end - cell);
    const Index stride = point_at_b({region_.first_col, region_.cols, cell, depth}, tile);
    // Over several blocks, one strip at a time, so that its rows are read from start to end.
    const Index strip = depth > kDepthBlock ? kernel_.tile_rows : plan_.strip;
    for (Index i = 0; i < region_.rows; i += strip) {
      const Index rows = lesser(strip, region_.rows - i);
      point_at_a({region_.first_row + i, rows, cell, depth}, tile);
      tile.c = sums.data + i * sums.row;
      for (Index done = 0; done < depth; done += plan_.order.block) {
        Tile block = tile;
        block.a += done * tile.a_depth;
        block.b += done * tile.b_depth;
        block.depth = lesser(plan_.order.block, depth - done);
        block.mode = cell + done == first ? kOverwrite : kAccumulate;
        multiply(block, i, rows, stride);
        if (has_offsets_) add_byte_sums(block, i, rows, stride);
      }
      if (i % kRowsPerPoll < rows) team_.poll();
    }
  }
}

// The microkernel gives the sums too, as products with bytes of one.
void GemmWorker::add_byte_sums(const Tile& block, Index first_row, Index rows, Index panel_stride) {
  static constexpr char ones[4] = {1, 1, 1, 1};
  if (plan_.b.offset()) {
    Tile by_row = block;
    by_row.b = ones;
    by_row.b_depth = 0;
    by_row.c = totals_ + 4 * first_row;
    by_row.c_row = 4;
    by_row.mode = kAccumulate;
    multiply_block(kernel_, by_row, rows, 1, 0);
  }
  if (plan_.a.offset() && first_row == 0) {
    Tile by_col = block;
    by_col.a = ones;
    by_col.a_row = 0;
    by_col.a_depth = 0;
    by_col.c = totals_ + 4 * plan_.rows;
    by_col.mode = kAccumulate;
    multiply_block(kernel_, by_col, 1, region_.cols, panel_stride);
  }
}

// The kernel summed x * y, and the operands' values are x + p and y + q.
void GemmWorker::settle(Settling how, Index first, Index end, Sums exact, Sums sums) const {
  const auto p = static_cast<std::uint32_t>(plan_.a.offset()), q = static_cast<std::uint32_t>(plan_.b.offset());
  const auto values = static_cast<std::uint32_t>(lesser(end * kQuad, plan_.problem.k) - first * kQuad);
  auto* const row_totals = reinterpret_cast<std::uint32_t*>(totals_);
  std::uint32_t* const col_terms = p ? row_totals + plan_.rows : nullptr;
  for (Index j = 0; p && j < region_.cols; ++j) col_terms[j] *= -p;
  for (Index i = 0; i < region_.rows; ++i) {
    plan_.kernels.settle[how](sums.data + i * sums.row, exact.data + i * exact.row, reinterpret_cast<char*>(col_terms),
                              q ? q * (row_totals[i] + p * values) : 0, region_.cols);
  }
}

void GemmWorker::streamed(Index first, Index end, Sums sums, char* free) {
  const bool has_more_state = is_complex(kernel_.value);
  Tile tile;
  tile.more_state = sums_bytes_;
  for (Index block = first; block < end; block += kDepthBlock) {
    const bool in_place = block == first && !has_more_state;
    const Index block_end = lesser(end, block + kDepthBlock);
    tile.c = in_place ? sums.data : free;
    tile.c_row = in_place ? sums.row : sums_row_;
    for (Index cell = block; cell < block_end; cell += plan_.depth) {
      tile.depth = lesser(plan_.depth, end - cell);
      tile.mode = cell == block ? kOverwrite : kResume;
      tile.suspends = has_more_state && cell + tile.depth < block_end;
      point_at_a({region_.first_row, region_.rows, cell, tile.depth}, tile);
      const Index stride = point_at_b({region_.first_col, region_.cols, cell, tile.depth}, tile);
      if (plan_.reads_ahead) {
        multiply_and_fetch(tile, stride);
      } else {
        multiply(tile, 0, region_.rows, stride);
      }
    }
    if (block != first) {
      merge(sums, free);
    } else if (!in_place) {
      const auto bytes = static_cast<std::size_t>(region_.cols * kernel_.cell_size);
      for (Index i = 0; i < region_.rows; ++i) std::memcpy(sums.data + i * sums.row, free + i * sums_row_, bytes);
    }
    team_.poll();
  }
}

// The tiles use the operands' rows in bursts, which the hardware's prefetcher follows badly. So each strip first
// prefetches its share of the rows that come next.
void GemmWorker::multiply_and_fetch(Tile tile, Index panel_stride) const {
  const Index strips = ceil_div(region_.rows, kernel_.tile_rows), share = ceil_div(tile.depth, strips);
  const char* next[] = {tile.a + tile.depth * tile.a_depth, tile.b + tile.depth * tile.b_depth};
  const Index bytes[] = {share * tile.a_depth, share * tile.b_depth};
  for (Index strip = 0, done = 0; strip < strips; ++strip) {
    for (int k = 0; k < 2; ++k) {
      for (Index byte = 0; byte < bytes[k]; byte += kLineBytes) __builtin_prefetch(next[k] + byte, 0, 2);
      next[k] += bytes[k];
    }
    const Index rows = (region_.rows - done) / (strips - strip);
    multiply(tile, done, rows, panel_stride);
    done += rows;
    tile.a += rows * tile.a_row;
    tile.c += rows * tile.c_row;
  }
}

void GemmWorker::thin(Index first, Index end, Sums sums) {
  Tile rows;
  point_at_a({region_.first_row, region_.rows, first, end - first}, rows);
  const char* b = plan_.b.address(region_.b, {region_.first_col, region_.cols, first, end - first});
  plan_.thin(
      {rows.a, rows.a_row, b, plan_.b.line_stride(), sums.data, sums.row, region_.cols, end - first, plan_.is_b_far});
  team_.poll();
}

}  // namespace tc
