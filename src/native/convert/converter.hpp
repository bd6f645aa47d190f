// The one way in which mixed, byte-swapped and strided operands reach a kernel, and results reach `out`.
#pragma once

#include "kernel_table.hpp"

namespace tc {

// How values are stored.
struct Encoding {
  DType dtype;
  bool swapped;

  Encoding(DType dtype) : dtype(dtype), swapped(false) {}
  Encoding(const View& view) : dtype(view.dtype), swapped(view.swapped) {}
};

inline CopyFn copy_kernel(const KernelTable& kernels, Index size) {
  return kernels.copy[__builtin_ctzll(static_cast<unsigned long long>(size))];
}

class Converter {
 public:
  // Values are rounded or wrapped to `via` on their way.
  Converter(const KernelTable& kernels, Encoding from, DType via, Encoding to)
      : kernels_(kernels), from_(from), to_(to) {
    if (from.dtype != via) add_steps(from.dtype, via);
    if (via != to.dtype) add_steps(via, to.dtype);
  }
  Converter(const KernelTable& kernels, Encoding from, Encoding to) : Converter(kernels, from, to.dtype, to) {}

  // Whether the bytes come out as they went in, so that a kernel could use them where they lie.
  bool is_identity() const { return step_count_ == 0 && !from_.swapped && !to_.swapped; }

  // The two sides must not overlap.
  void run(const Copy& job) const;

  void run(char* dst, Index dst_step, const char* src, Index src_step, Index count) const {
    run({dst, 0, dst_step, src, 0, src_step, 1, count});
  }

 private:
  void add_steps(DType from, DType to);
  void run_piece(const Copy& piece) const;
  void swap(DType dtype, char* data, Index count) const;

  const KernelTable& kernels_;
  Encoding from_, to_;
  int step_count_ = 0;
  CastFn steps_[6];  // A route has at most three steps, and there are two routes.
};

}  // namespace tc
