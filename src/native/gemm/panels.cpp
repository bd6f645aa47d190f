#include "gemm/panels.hpp"

#include <cstring>

#include "convert/converter.hpp"
#include "gemm/few_rows.hpp"
#include "gemm/formats.hpp"
#include "gemm/tuning.hpp"
#include "runtime/team.hpp"

namespace tc {
namespace {

// One task moves so many rows of one panel.
constexpr Index kBand = 256;

void interleave(char* __restrict quads, const char* __restrict rows) {
  for (Index j = 0; j < kNarrowPanelWidth; ++j) {
    for (Index i = 0; i < kQuad; ++i) quads[kQuad * j + i] = rows[i * kNarrowPanelWidth + j];
  }
}

// Calls move(row, rows, col, cols) for each band of each panel.
template <class Move>
void for_each_band(const Context& context, const Panels& panels, const Move& move) {
  const Index count = panels.count(), bands = ceil_div(panels.shape[0], kBand);
  Team(context, static_cast<double>(panels.bytes()) / kPackedBytesPerNanosecond).run(bands * count, [&](Index i) {
    const Index row = i / count * kBand, col = i % count * panels.width;
    move(row, lesser(kBand, panels.shape[0] - row), col, lesser(panels.width, panels.shape[1] - col));
  });
}

}  // namespace

Panels::Panels(const KernelTable& kernels, DType dtype, Index rows, Index cols) : dtype(dtype), shape{rows, cols} {
  const Index size = size_of(dtype);
  width = size <= 2 ? kNarrowPanelWidth : kernels.gemm[plain_format(kernels, dtype)].tile_cols;
  group = size == 1 && is_integer(dtype) ? kQuad : 1;
  // The generic set gains nothing from panels, and leaves its users' products to BLAS.
  if (cols < width || rows == 0 || !kernels.few_rows[kFormatFloat32][kFloat32]) {
    width = cols;
    group = 1;
  }
  strides[0] = width * size;
  strides[1] = size;
}

void Panels::separate(Index row, Index rows, Index col, Index cols, char* __restrict dst, Index dst_row) const {
  const char* __restrict quads = address(row, col);
  for (Index done = 0; done < rows; done += kQuad, quads += kQuad * row_bytes(), dst += kQuad * dst_row) {
    for (Index i = 0; i < kQuad; ++i) {
      for (Index j = 0; j < cols; ++j) {
        std::uint32_t quad;
        std::memcpy(&quad, quads + kQuad * j, kQuad);
        dst[i * dst_row + j] = static_cast<char>(quad >> 8 * i);
      }
    }
  }
}

void pack(const Context& context, const View& b, const Panels& panels) {
  const Converter reader(*context.kernels, b, panels.dtype);
  for_each_band(context, panels, [&](Index row, Index rows, Index col, Index cols) {
    char staged[kBand * kNarrowPanelWidth];
    char* const target = panels.address(row, col);
    char* const plain = panels.group == 1 ? target : staged;
    const Index bytes = round_up(rows, panels.group) * panels.row_bytes();
    if (cols < panels.width || rows % panels.group) std::memset(plain, 0, static_cast<std::size_t>(bytes));
    const char* source = b.data + row * b.strides[0] + col * b.strides[1];
    reader.run({plain, panels.row_bytes(), panels.strides[1], source, b.strides[0], b.strides[1], rows, cols});
    if (plain == target) return;
    for (Index done = 0; done < bytes; done += kQuad * kNarrowPanelWidth) interleave(target + done, staged + done);
  });
}

void unpack(const Context& context, const Panels& panels, const View& out) {
  const Converter writer(*context.kernels, panels.dtype, out);
  for_each_band(context, panels, [&](Index row, Index rows, Index col, Index cols) {
    char staged[kBand * kNarrowPanelWidth];
    if (panels.group > 1) panels.separate(row, rows, col, cols, staged, panels.row_bytes());
    const char* plain = panels.group > 1 ? staged : panels.address(row, col);
    char* target = out.data + row * out.strides[0] + col * out.strides[1];
    writer.run({target, out.strides[0], out.strides[1], plain, panels.row_bytes(), panels.strides[1], rows, cols});
  });
}

}  // namespace tc
