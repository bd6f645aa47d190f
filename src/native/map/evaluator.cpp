#include "map/evaluator.hpp"

#include <cstring>
#include <new>
#include <utility>

#include "map/audit.hpp"
#include "move/table.hpp"
#include "runtime/scratch.hpp"

namespace tc {
namespace {

constexpr Index kPiece = 2048;  // A few buffers of this many elements stay in the first-level cache.
// Of all buffers together, which then fit the scratch memory that a thread keeps.
constexpr Index kMostBufferBytes = 3 << 19;
// Bypassing the cache ends with a fence, which a shorter line would not repay.
constexpr Index kLeastBypassedBytes = 4096;
constexpr Index kShortestChainBytes = 256;
constexpr Index kVectorsWorthAligning = 16;

enum Word { kTasks, kFault, kRows, kVectors, kOperands };

Index word_bytes(int operands) { return (kOperands + 2 * operands) * Index{sizeof(Index)}; }

}  // namespace

Staging::Staging(const KernelTable& kernels, const Formula& formula, const View* operands, const DType* result,
                 Index elements, bool transposed, bool in_place)
    : kernels(kernels), formula(formula), operands(operands), in_place(in_place) {
  Index bytes = 0;
  converters.reserve(static_cast<std::size_t>(count()));
  for (int k = 0; k < count(); ++k) {
    const Encoding stored = result ? Encoding(*result) : Encoding(operands[greater(k, formula.inputs)]);
    if (k >= formula.inputs) {
      converters.emplace_back(kernels, formula.types[k], stored);
    } else {
      // A copy is all done by its input's converter.
      converters.emplace_back(kernels, operands[k], formula.types[k], formula.is_copy() ? stored : formula.types[k]);
    }
    if (k >= formula.uniforms) bytes += size_of(formula.types[k]);
  }
  const Index most = lesser(transposed ? elements : kPiece, kMostBufferBytes / bytes);
  capacity = round_up(greater(1, lesser(elements, most)), formula.lanes);
}

Index Staging::buffer_bytes(int operand) const {
  if (formula.is_copy()) return 0;
  return Scratch::room((operand < formula.uniforms ? 1 : capacity) * size_of(formula.types[operand]));
}

Index Staging::workspace_bytes() const {
  Index bytes = Scratch::room(sizeof(Evaluator)) + Scratch::room(count() * Index{sizeof(Evaluator::Slot)}) +
                Scratch::room(word_bytes(count())) + Chain::workspace_bytes(formula);
  for (int k = 0; k < count(); ++k) bytes += buffer_bytes(k);
  return bytes;
}

Evaluator& Evaluator::create(const Staging& staging, char* workspace) {
  return *new (workspace) Evaluator(staging, workspace + Scratch::room(sizeof(Evaluator)));
}

Evaluator::Evaluator(const Staging& staging, char* memory)
    : staging_(staging), formula_(staging.formula), count_(staging.count()), chain_(staging.kernels, formula_, memory) {
  memory += Chain::workspace_bytes(formula_);
  const auto take = [&](Index bytes) { return std::exchange(memory, memory + Scratch::room(bytes)); };
  slots_ = reinterpret_cast<Slot*>(take(count_ * Index{sizeof(Slot)}));
  words_ = reinterpret_cast<Index*>(take(word_bytes(count_)));
  words_[kTasks] = 1, words_[kFault] = 0;
  for (int k = 0; k < count_; ++k) {
    Slot& slot = *new (slots_ + k) Slot{};
    slot.size = size_of(formula_.types[k]), slot.parts = is_complex(formula_.types[k]) ? 2 : 1;
    slot.plain = staging.converters[k].is_identity();
    slot.descriptor.aligned = slot.buffer = take(staging.buffer_bytes(k));
    words_[kOperands + 2 * k] = reinterpret_cast<Index>(&slot.descriptor), words_[kOperands + 2 * k + 1] = 0;
    slot.start = slot.buffer;
    if (k < formula_.uniforms) staging.converters[k].run(slot.buffer, slot.size, staging.operands[k].data, 0, 1);
  }
}

Index Evaluator::shortest_line() const {
  return formula_.code ? 2 * formula_.lanes : kShortestChainBytes / slots_[count_ - 1].size;
}

void Evaluator::copy(Index rows, Index cols) {
  const Place &x = place(0), &out = place(1);
  const Index size = slots_[1].size, bytes = cols * size;
  if (staging_.bypasses_cache && slots_[0].plain && x.col == size && out.col == size && bytes >= kLeastBypassedBytes) {
    for (Index i = 0; i < rows; ++i) staging_.kernels.move->stream(out.data + i * out.row, x.data + i * x.row, bytes);
  } else {
    staging_.converters[0].run({out.data, out.row, out.col, x.data, x.row, x.col, rows, cols});
  }
}

void Evaluator::run(Index rows, Index cols) {
  if (formula_.is_copy()) return copy(rows, cols);
  const Index lanes = formula_.lanes;
  bool streams = true, dense = rows > 1, transposed = false;
  for (int k = formula_.uniforms; k < count_; ++k) {
    const Place& place = slots_[k].place;
    streams &= is_usable(slots_[k]) || (k < formula_.inputs && place.col == 0);
    dense &= place.row == cols * place.col;
    transposed |= rows > 1 && place.row != 0 && magnitude(place.row) < magnitude(place.col);
  }
  if (dense) cols *= rows, rows = 1;
  if (streams && staging_.in_place && rows == 1 && formula_.code) return run_row_in_place(cols);

  // A matrix that streams needs buffers only for one vector of each row.
  Index most_cols = cols, most_rows = staging_.capacity / lanes;
  if (!streams || cols < shortest_line() || (staging_.in_place && cols % lanes)) {
    const Index piece = transposed ? staging_.capacity : lesser(staging_.capacity, kPiece);
    const Index widest = round_up(ceil_div(piece, transposed ? lesser(rows, kBandRows) : 1), lanes);
    most_cols = lesser(lesser(cols, piece), widest);
    most_rows = piece / most_cols;
  }
  for (Index i = 0; i < rows; i += most_rows) {
    for (Index j = 0; j < cols; j += most_cols) {
      run_piece(i, j, lesser(most_rows, rows - i), lesser(most_cols, cols - j));
    }
  }
}

// No element may be computed twice here, so the ragged ends go through the buffers.
void Evaluator::run_row_in_place(Index cols) {
  const Index lanes = formula_.lanes;
  const Index head = cols >= kPiece ? to_alignment(place(count_ - 1).data) : 0, body = (cols - head) / lanes * lanes;
  if (head) run_piece(0, 0, 1, head);
  if (body) run_piece(0, head, 1, body);
  if (head + body < cols) run_piece(0, head + body, 1, cols - head - body);
}

void Evaluator::run_piece(Index first_row, Index first_col, Index rows, Index cols) {
  const Index lanes = formula_.lanes;
  const bool joined = rows > 1 && cols < shortest_line();
  const Index length = joined ? rows * cols : cols;
  const bool redoes_inputs = staging_.in_place && length % lanes;
  const auto first = [&](const Place& at) { return at.data + first_row * at.row + first_col * at.col; };

  for (int k = formula_.uniforms; k < count_; ++k) {
    Slot& slot = slots_[k];
    const Place& at = slot.place;
    const bool is_input = k < formula_.inputs;
    slot.moves = !is_input || at.col != 0 || (joined && at.row != 0);
    const bool is_scalar = lanes == 1 && !slot.moves && slot.plain;  // A built kernel repeats it for itself.
    if (is_scalar || (is_usable(slot) && length >= lanes && (!joined || at.row == cols * slot.size) &&
                      (is_input || !redoes_inputs))) {
      slot.start = first(at), slot.line = at.row;
      continue;
    }
    const Index height = is_input && at.row == 0 && !(joined && slot.moves) ? 1 : rows;
    const Index width = slot.moves ? cols : lanes;
    slot.start = slot.buffer, slot.line = height > 1 ? width * slot.size : 0;
    const Copy job = {slot.buffer, width * slot.size, slot.size, first(at), at.row, at.col, height, width};
    if (!is_input || std::memcmp(&job, &slot.held, sizeof job) == 0) continue;
    staging_.converters[k].run(slot.held = job);
    // The spare lanes are computed too. As copies of the first, they raise no flag of their own.
    for (Index lane = height * width; lane < lanes; ++lane) {
      std::memcpy(slot.buffer + lane * slot.size, slot.buffer, static_cast<std::size_t>(slot.size));
    }
  }
  formula_.code ? run_lines(joined ? 1 : rows, greater(length, lanes)) : run_chain(joined ? 1 : rows, length);
  for (int k = formula_.inputs; k < count_; ++k) {
    const Slot& slot = slots_[k];
    if (slot.start != slot.buffer) continue;
    const Place& at = slot.place;
    staging_.converters[k].run({first(at), at.row, at.col, slot.buffer, cols * slot.size, slot.size, rows, cols});
  }
}

// A ragged end is covered by one more vector that overlaps its neighbour: an element has the same bits in any lane.
void Evaluator::run_lines(Index lines, Index length) {
  const Index lanes = formula_.lanes;
  const Slot& out = slots_[count_ - 1];
  // Stores that straddle cache lines cost more than that extra vector.
  const bool aligns =
      !staging_.in_place && length >= kVectorsWorthAligning * lanes && (lines == 1 || out.line % kCacheLine == 0);
  const Index head = aligns ? to_alignment(out.start) : 0;
  call(lines, head, (length - head) / lanes);
  if (head) call(lines, 0, 1);
  if ((length - head) % lanes) call(lines, length - lanes, 1);
}

void Evaluator::call(Index lines, Index first, Index vectors) {
  words_[kRows] = lines, words_[kVectors] = vectors;
  for (int k = formula_.uniforms; k < count_; ++k) {
    Slot& slot = slots_[k];
    slot.descriptor.aligned = slot.start + (slot.moves ? first * slot.size : 0);
    slot.descriptor.strides[0] = slot.line * slot.parts >> __builtin_ctzll(static_cast<std::uint64_t>(slot.size));
    words_[kOperands + 2 * k + 1] = slot.moves ? formula_.lanes * slot.parts : 0;
  }
  formula_.code(words_, 0);
}

void Evaluator::run_chain(Index lines, Index length) {
  const Slot& out = slots_[count_ - 1];
  const bool bypasses = staging_.bypasses_cache && out.start != out.buffer && length * out.size >= kLeastBypassedBytes;
  for (Index line = 0; line < lines; ++line) {
    for (int k = 0; k < count_; ++k) {
      const Slot& slot = slots_[k];
      chain_.operand(k) = {slot.start + line * slot.line, slot.moves ? slot.size : 0};
    }
    if (formula_.audit) {
      run_audited(staging_.kernels, formula_, chain_, length);
    } else {
      chain_.run(length, bypasses ? kBypassCache : 0);
    }
  }
}

// How many elements of the last output lie between `address` and the next aligned vector.
Index Evaluator::to_alignment(const char* address) const {
  const Index size = slots_[count_ - 1].size, unit = lesser(kCacheLine, formula_.lanes * size);
  return (-reinterpret_cast<Index>(address) & (unit - 1)) / size;
}

}  // namespace tc
