#pragma once

#include "gemm/plan.hpp"
#include "runtime/scratch.hpp"
#include "runtime/team.hpp"

namespace tc {

// A rectangle of one matrix of the result.
struct Region {
  const char *a, *b;  // The whole matrices.
  Index first_row, rows, first_col, cols;
};

// Computes the sums of one region after another, on one thread.
class GemmWorker {
 public:
  GemmWorker(const GemmPlan& plan, Team& team);

  // Sums over cells [first, end), which is a subtree of the whole of K.
  void sum(const Region& region, Index first, Index end, char* sums, Index sums_row);

  // Room for one region's sums, unless the plan writes them straight to the result.
  char* spare() const { return spare_; }
  Index spare_row() const { return sums_row_; }

 private:
  struct Sums {
    char* data;
    Index row;
  };

  void tree(Index first, Index end, Sums sums, char* free);
  void blocked(Index first, Index end, Sums sums);
  void in_exact_blocks(Index first, Index end, Sums sums, Sums exact);
  void streamed(Index first, Index end, Sums sums, char* free);
  void multiply_and_fetch(Tile tile, Index panel_stride) const;
  void thin(Index first, Index end, Sums sums);
  void multiply(const Tile& block, Index first_row, Index rows, Index panel_stride) const;
  void merge(Sums sums, const char* more) const;

  void point_at_a(const Patch& patch, Tile& tile);
  Index point_at_b(const Patch& patch, Tile& tile);
  void stage_panels(const Patch& patch, Index stride) const;

  void add_byte_sums(const Tile& block, Index first_row, Index rows, Index panel_stride);
  void settle(Settling how, Index first, Index end, Sums exact, Sums sums) const;

  const GemmPlan& plan_;
  const GemmKernel& kernel_;
  Team& team_;
  const bool has_offsets_;
  const Index sums_row_, sums_bytes_, a_row_, a_bytes_, b_bytes_, stack_bytes_, totals_bytes_;
  Scratch scratch_;
  char *spare_, *stack_, *a_buffer_, *b_buffer_;
  char* totals_;  // With offsets: the sum of the bytes of each row of a, then of each column of b.

  Region region_;
  std::array<Index, 3> packed_ = {};  // Which patch b_buffer_ holds: its address, lines and cells.
};

}  // namespace tc
