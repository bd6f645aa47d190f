// Fits any matrix of operands to a formula, which knows only contiguous rows of plain values; if it is compiled, only
// whole vectors of them. What it cannot use where it lies goes through the converter and a buffer.
#pragma once

#include <vector>

#include "convert/converter.hpp"
#include "map/chain.hpp"

namespace tc {

// A transposed operand is read in bands of at least so many rows, so that most of its cache lines serve. A band is as
// long as the buffers allow, because the other operands stream well only in long runs.
constexpr Index kBandRows = 16;
constexpr Index kCacheLine = 64;

// What the tasks of one call share.
struct Staging {
  // No matrix will have more than `elements`. The outputs are stored as `result`, or else as their views say.
  Staging(const KernelTable& kernels, const Formula& formula, const View* operands, const DType* result, Index elements,
          bool transposed, bool in_place);

  int count() const { return formula.operands(); }
  Index buffer_bytes(int operand) const;
  Index workspace_bytes() const;

  const KernelTable& kernels;
  const Formula& formula;
  const View* operands;
  std::vector<Converter> converters;
  Index capacity;  // The elements in each buffer.
  bool in_place;
  bool bypasses_cache = false;  // An output that is written where it lies would only push the inputs out of the cache.
};

// Where one operand's matrix lies.
struct Place {
  char* data;
  Index row, col;
};

// Serves one task.
class Evaluator {
 public:
  // The evaluator lives at the start of `workspace`, and needs no destruction.
  static Evaluator& create(const Staging& staging, char* workspace);

  Place& place(int operand) { return slots_[operand].place; }

  // Computes a matrix at the operands' places.
  void run(Index rows, Index cols);

 private:
  friend struct Staging;

  struct Descriptor {
    char *allocated, *aligned;
    Index offset, sizes[2], strides[2];
  };
  struct Slot {
    Descriptor descriptor;
    Place place;
    Index size, parts;  // Of an element: its bytes, and how many numbers the code sees in it.
    bool plain;         // It needs no conversion.
    char* buffer;
    Copy held;  // What filled the buffer last. A broadcast input often wants the same again.
    // How the code is to reach the current piece.
    char* start;
    Index line;
    bool moves;
  };

  Evaluator(const Staging& staging, char* memory);

  // Rows shorter than this are joined into one line, so that one call serves many.
  Index shortest_line() const;

  static bool is_usable(const Slot& slot) {
    return slot.plain && slot.place.col == slot.size && (slot.place.row & (slot.size - 1)) == 0;
  }
  void copy(Index rows, Index cols);
  void run_row_in_place(Index cols);
  void run_piece(Index first_row, Index first_col, Index rows, Index cols);
  void run_lines(Index lines, Index length);
  void call(Index lines, Index first, Index vectors);
  void run_chain(Index lines, Index length);
  Index to_alignment(const char* address) const;

  const Staging& staging_;
  const Formula& formula_;
  const int count_;
  Slot* slots_;
  Index* words_;
  Chain chain_;
};

}  // namespace tc
