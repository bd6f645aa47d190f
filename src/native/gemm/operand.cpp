#include "gemm/operand.hpp"

namespace tc {
namespace {

constexpr Index kBufferBytes = 16 << 10;

// Bytes of the other signedness than the kernel's are shifted by 128, which flips their top bit.
int offset_between(DType source, DType value) {
  if (source == kInt8 && value == kUInt8) return -128;
  if (source == kUInt8 && value == kInt8) return 128;
  return 0;
}

}  // namespace

GemmOperand::GemmOperand(const KernelTable& kernels, const GemmKernel& kernel, const Lines& lines, DType compute,
                         DType value, Index k)
    : kernel_(kernel),
      lines_(lines),
      k_(k),
      // Floats round to the compute type first. Integers need not: the format was chosen to give the same low bits.
      // Nor do the values of a cell that holds several, since no compute type is narrower than they are.
      reader_(kernels, *lines.view, is_integer(compute) || kernel.cell_depth > 1 ? value : compute, value),
      copy_cells_(copy_kernel(kernels, kernel.cell_size)),
      offset_(offset_between(lines.view->dtype, value)) {}

void GemmOperand::encode_along(const char* src, Index lines, Index values, char* dst, Index dst_line) const {
  alignas(64) char converted[kBufferBytes];
  const Index size = size_of(kernel_.value);
  const bool direct = reader_.is_identity() && lines_.depth == size;
  for (Index i = 0; i < lines; ++i, src += lines_.line) {
    if (!direct) reader_.run(converted, size, src, lines_.depth, values);
    kernel_.encode_along(dst + i * dst_line, direct ? src : converted, values, offset_ & 0x80);
  }
}

void GemmOperand::encode_across(const char* src, Index lines, Index values, char* dst, Index dst_depth) const {
  alignas(64) char converted[kBufferBytes];
  const Index size = size_of(kernel_.value);
  const bool direct = reader_.is_identity() && lines_.line == size;
  for (Index k = 0; k < values; k += kernel_.cell_depth, dst += dst_depth) {
    const Index count = lesser(kernel_.cell_depth, values - k);
    const char* rows = src + k * lines_.depth;
    if (!direct) reader_.run({converted, lines * size, size, rows, lines_.depth, lines_.line, count, lines});
    kernel_.encode_across(dst, direct ? rows : converted, direct ? lines_.depth : lines * size, count, lines,
                          offset_ & 0x80);
  }
}

void GemmOperand::write(const char* matrix, const Patch& patch, char* dst, Index dst_line, Index dst_depth) const {
  if (kernel_.cell_depth == 1) {
    return reader_.run(
        {dst, dst_line, dst_depth, address(matrix, patch), lines_.line, lines_.depth, patch.lines, patch.cells});
  }
  // Cells are encoded in the operand's own orientation, a bufferful at a time, and transposed if `dst` has the other.
  alignas(64) char encoded[kBufferBytes];
  const bool along = patch.lines <= kFewLines || (runs_along_depth() && k_ > kFewSteps);
  constexpr Index kLongSide = 256, kShortSide = 16;  // So many cells of four bytes fill the buffer.
  const Index size = kernel_.cell_size;
  const Index most_lines = along ? kShortSide : kLongSide, most_cells = along ? kLongSide : kShortSide;
  const Index encoded_line = along ? most_cells * size : size, encoded_depth = along ? size : most_lines * size;
  const bool in_place = (along ? dst_depth : dst_line) == size;
  for (Index i = 0; i < patch.lines; i += most_lines) {
    for (Index j = 0; j < patch.cells; j += most_cells) {
      const Patch part = {patch.first_line + i, lesser(most_lines, patch.lines - i), patch.first_cell + j,
                          lesser(most_cells, patch.cells - j)};
      const Index values = lesser(part.cells * kernel_.cell_depth, k_ - part.first_cell * kernel_.cell_depth);
      char* target = dst + i * dst_line + j * dst_depth;
      char* cells = in_place ? target : encoded;
      if (along) {
        encode_along(address(matrix, part), part.lines, values, cells, in_place ? dst_line : encoded_line);
      } else {
        encode_across(address(matrix, part), part.lines, values, cells, in_place ? dst_depth : encoded_depth);
      }
      if (!in_place) {
        copy_cells_({target, dst_line, dst_depth, encoded, encoded_line, encoded_depth, part.lines, part.cells});
      }
    }
  }
}

void GemmOperand::write_panels(const char* matrix, const Patch& patch, char* dst, Index panel_stride) const {
  const Index size = kernel_.cell_size, cols = kernel_.tile_cols, panel_row = cols * size;
  constexpr Index kRows = 8, kRowBytes = kBufferBytes / kRows;
  if ((runs_along_depth() && patch.cells > kRows) || patch.lines <= cols) {
    for (Index i = 0; i < patch.lines; i += cols, dst += panel_stride) {
      const Patch panel = {patch.first_line + i, lesser(cols, patch.lines - i), patch.first_cell, patch.cells};
      write(matrix, panel, dst, size, panel_row);
    }
    return;
  }
  // Filling one panel at a time would read a sliver of each row. A few whole rows at a time read as streams.
  alignas(64) char staged[kBufferBytes];
  const bool direct = is_cells() && lines_.line == size;
  const Index most_lines = kRowBytes / size;
  for (Index j = 0; j < patch.cells; j += kRows) {
    for (Index i = 0; i < patch.lines; i += most_lines) {
      const Patch part = {patch.first_line + i, lesser(most_lines, patch.lines - i), patch.first_cell + j,
                          lesser(kRows, patch.cells - j)};
      if (!direct) write(matrix, part, staged, size, kRowBytes);
      const char* rows = direct ? address(matrix, part) : staged;
      const Index row = direct ? lines_.depth : kRowBytes;
      char* panel = dst + i / cols * panel_stride + j * panel_row;
      for (Index col = 0; col < part.lines; col += cols, panel += panel_stride) {
        copy_cells_({panel, panel_row, size, rows + col * size, row, size, part.cells, lesser(cols, part.lines - col)});
      }
    }
  }
}

}  // namespace tc
