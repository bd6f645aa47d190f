// The kernels for a few rows times a packed matrix, which read its panels as they are stored and widen them in
// registers.
#pragma once

#include "kernel_table.hpp"

namespace tc {

// The columns in a panel of 8-bit or 16-bit values. Those of wider values are as wide as a tile.
constexpr Index kNarrowPanelWidth = 64;
// The rows in a group of 8-bit integers.
constexpr Index kQuad = 4;
constexpr int kMostFewRows = 8;

// Some rows times one panel, over at most one block of K.
struct RowsByPanel {
  const char* a;  // The cells of one step of K are neighbours.
  Index a_depth;
  const char* b;
  char* c;
  Index c_row;
  Index cells;  // They end with a whole group of the panel's rows.
  bool accumulates;
  // The kernel fetches memory from here on, as much as it reads of the panel divided by `sharers`.
  const char* ahead;
  Index sharers;
};

struct FewRowKernel {
  Index width, group;  // Of the panels that it reads.
  Index most_rows;
  void (*multiply[kMostFewRows])(const RowsByPanel&);  // By rows - 1.
  // Turns a tile's width of a panel into the cells that the format's own microkernel reads. It may write a group more.
  void (*widen)(char* cells, const char* panel, Index count);
};

}  // namespace tc
