#include "convert/converter.hpp"

#include <cstring>
#include <stdexcept>

namespace tc {
namespace {

// Two buffers of this many of the largest values stay in the first-level cache.
constexpr Index kPiece = 512;
constexpr Index kLongRowBytes = 512;  // The C library aligns the stores of a row, which pays from here on.

bool is_dense(Index row, Index col, Index rows, Index cols, Index size) {
  return (cols == 1 || col == size) && (rows == 1 || row == cols * size);
}

// Whether `dst` lies a few bytes further into its page than `src`, as in `u[1:] = v`. The instruction that the C
// library copies with then takes 14 times as long (Zen 3).
bool is_just_ahead(const char* dst, const char* src) {
  const auto distance = (reinterpret_cast<std::uintptr_t>(dst) - reinterpret_cast<std::uintptr_t>(src)) % 4096;
  return distance > 0 && distance < 32;
}

}  // namespace

void Converter::add_steps(DType from, DType to) {
  if (from == to || (is_integer(from) && is_integer(to) && size_of(from) == size_of(to))) return;
  if (const CastFn direct = kernels_.cast[from][to]) {
    steps_[step_count_++] = direct;
    return;
  }
  const DType stop = to == kComplex128 || from == kComplex128 ? kFloat64 : kFloat32;
  if (stop == from || stop == to) throw std::invalid_argument("there is no cast between these dtypes");
  add_steps(from, stop);
  add_steps(stop, to);
}

void Converter::swap(DType dtype, char* data, Index count) const {
  const Index parts = is_complex(dtype) || size_of(dtype) == 16 ? 2 : 1;
  kernels_.swap[__builtin_ctzll(static_cast<unsigned long long>(size_of(dtype) / parts))](data, count * parts);
}

void Converter::run_piece(const Copy& p) const {
  alignas(64) char buffers[2][kPiece * 16];
  const Index from_size = size_of(from_.dtype), to_size = size_of(to_.dtype), count = p.rows * p.cols;
  int spare = 0;
  const char* values = p.src;
  if (from_.swapped || step_count_ == 0 || !is_dense(p.src_row, p.src_col, p.rows, p.cols, from_size)) {
    copy_kernel(kernels_,
                from_size)({buffers[0], p.cols * from_size, from_size, p.src, p.src_row, p.src_col, p.rows, p.cols});
    if (from_.swapped) swap(from_.dtype, buffers[0], count);
    values = buffers[spare++];
  }
  const bool in_place = !to_.swapped && is_dense(p.dst_row, p.dst_col, p.rows, p.cols, to_size);
  for (int i = 0; i < step_count_; ++i, spare ^= 1) {
    if (in_place && i + 1 == step_count_) return steps_[i](p.dst, values, count);
    steps_[i](buffers[spare], values, count);
    values = buffers[spare];
  }
  if (to_.swapped) swap(to_.dtype, buffers[spare ^ 1], count);
  copy_kernel(kernels_, to_size)({p.dst, p.dst_row, p.dst_col, values, p.cols * to_size, to_size, p.rows, p.cols});
}

void Converter::run(const Copy& job) const {
  const Index from_size = size_of(from_.dtype), to_size = size_of(to_.dtype);
  if (job.rows == 0 || job.cols == 0) return;
  Copy c = job;
  if (c.cols == 1 || (c.rows > 1 && c.src_row == from_size && c.dst_row == to_size)) {
    c = {c.dst, c.dst_col, c.dst_row, c.src, c.src_col, c.src_row, c.cols, c.rows};
  }
  if (c.src_row == c.cols * c.src_col && c.dst_row == c.cols * c.dst_col) {
    c.cols *= c.rows;
    c.rows = 1;
  }
  const bool long_runs = c.src_col == from_size && c.dst_col == to_size && c.cols >= 16;
  if (is_identity()) {
    if (!long_runs || c.cols * to_size < kLongRowBytes) return copy_kernel(kernels_, to_size)(c);
    const auto bytes = static_cast<std::size_t>(c.cols * to_size);
    for (Index i = 0; i < c.rows; ++i) {
      const Copy row = {c.dst + i * c.dst_row, 0, to_size, c.src + i * c.src_row, 0, to_size, 1, c.cols};
      if (is_just_ahead(row.dst, row.src)) {
        copy_kernel(kernels_, to_size)(row);
      } else {
        std::memcpy(row.dst, row.src, bytes);
      }
    }
    return;
  }
  if (long_runs && step_count_ == 1 && !from_.swapped && !to_.swapped) {
    for (Index i = 0; i < c.rows; ++i) steps_[0](c.dst + i * c.dst_row, c.src + i * c.src_row, c.cols);
    return;
  }
  // Where a side is contiguous down its columns, a squarer piece uses whole cache lines of it.
  const bool transposed = c.rows >= 16 && (c.src_row == from_size || c.dst_row == to_size);
  const Index cols = lesser(c.cols, transposed ? 32 : kPiece), rows = kPiece / cols;
  for (Index i = 0; i < c.rows; i += rows) {
    for (Index j = 0; j < c.cols; j += cols) {
      run_piece({c.dst + i * c.dst_row + j * c.dst_col, c.dst_row, c.dst_col, c.src + i * c.src_row + j * c.src_col,
                 c.src_row, c.src_col, lesser(rows, c.rows - i), lesser(cols, c.cols - j)});
    }
  }
}

}  // namespace tc
