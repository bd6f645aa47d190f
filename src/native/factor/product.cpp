// A factorisation makes thousands of products, most of them small, and subtracts them in place from inside tasks of its
// own. So it drives the microkernel itself: the packing of b takes the sign, and the tiles add straight to c.
#include "factor/product.hpp"

#include "convert/converter.hpp"
#include "gemm/macrokernel.hpp"
#include "order.hpp"
#include "runtime/scratch.hpp"

namespace tc::factor {
namespace {

// A packed block of b fills half of a typical second-level cache.
constexpr Index kPackedBytes = 384 << 10;
// Rows of `a` that are taken at a time: a multiple of every tile's height, and few enough to follow a diagonal.
constexpr Index kStripRows = 24;

template <class T>
char* bytes_of(T* data) {
  return reinterpret_cast<char*>(data);
}

// target = source or its negative, where the target's rows are contiguous if a sign changes.
template <class T>
void copy_block(const Executor& executor, Matrix<T> target, Matrix<T> source, bool negates) {
  constexpr Index size = sizeof(T);
  const bool conjugates = target.conjugated != source.conjugated, changes_sign = negates || conjugates;
  if (source.col != 1 || !changes_sign) {
    copy_kernel(executor.kernels,
                size)({bytes_of(target.data), target.row * size, target.col * size, bytes_of(source.data),
                       source.row * size, source.col * size, source.rows, source.cols});
    source = target;
  }
  if (!changes_sign) return;
  executor.table.signed_copy({reinterpret_cast<double*>(target.data), target.row * kParts<T>,
                              reinterpret_cast<double*>(source.data), source.row * kParts<T>, source.rows,
                              source.cols * kParts<T>, negates, negates != conjugates});
}

// A product whose result has contiguous rows.
template <class T>
class Multiplication {
 public:
  Multiplication(const Executor& executor, Matrix<T> c, Update update, Matrix<T> a, Matrix<T> b, Part part)
      : kernel_(executor.kernels.gemm[kParts<T> == 2 ? kFormatComplex128 : kFormatFloat64]),
        c_(c),
        a_(a),
        b_(b),
        update_(update),
        part_(part),
        depth_(lesser(a.cols, kDepthBlock)) {}

  void run(const Executor& executor) const {
    const double nanoseconds = product_nanoseconds<T>(c_.rows, c_.cols, a_.cols) / (part_ == kWhole ? 1 : 2);
    const Index threads = executor.threads_for(nanoseconds), unit = kernel_.tile_cols;
    const Index most_cols = kPackedBytes / (depth_ * Index{sizeof(T)}) / unit * unit;
    if (threads == 1 && c_.cols <= most_cols) return multiply_region(executor, 0, c_.rows, 0, c_.cols);

    // Each region packs its own b, so rows are split only while they stay many or regions are few.
    constexpr Index kRowsWorthPacking = 384, kRegionsPerThread = 4;
    const Index wanted = part_ == kWhole ? threads : kRegionsPerThread * threads;
    Index across = ceil_div(c_.cols, most_cols), down = 1;
    while (threads > 1 && (across * down < wanted || (across * down % threads && across * down < 4 * wanted))) {
      const bool splits_rows = c_.rows / down > lesser(kRowsWorthPacking, 2 * c_.cols / across);
      if (splits_rows || c_.cols / across <= unit) {
        ++down;
      } else {
        ++across;
      }
    }
    const Index cols = round_up(ceil_div(c_.cols, across), unit),
                rows = round_up(ceil_div(c_.rows, down), kernel_.tile_rows);
    across = ceil_div(c_.cols, cols);
    down = ceil_div(c_.rows, rows);
    executor.run(across * down, nanoseconds, [&](const Executor& own, Index task) {
      const Index row = task / across * rows, col = task % across * cols;
      multiply_region(own, row, lesser(c_.rows, row + rows), col, lesser(c_.cols, col + cols));
    });
  }

 private:
  // The microkernel reads `a` where it lies if a strip stays in the first-level cache there.
  bool stages_a(Index cols) const {
    constexpr Index kCrowdingBytes = 2048, kFewLines = 64;
    const bool is_crowded = (a_.col == 1 ? a_.row : a_.col) * Index{sizeof(T)} % kCrowdingBytes == 0;
    const bool is_reused = cols > 2 * kernel_.tile_cols;
    return a_.conjugated || (is_reused && is_crowded) || (a_.col != 1 && depth_ > kFewLines);
  }

  void multiply_region(const Executor& executor, Index top, Index bottom, Index left, Index right) const {
    constexpr Index size = sizeof(T), kDepthPerPoll = 16 * kDepthBlock, kRowsPerPoll = 32 * kStripRows;
    if (part_ == kLower) top = greater(top, left);
    if (part_ == kUpper) bottom = lesser(bottom, right);
    if (top >= bottom) return;
    const Index unit = kernel_.tile_cols, panel = depth_ * unit + kCacheLine / size, a_row = padded<T>(depth_);
    const Index panels = ceil_div(right - left, unit), staged = stages_a(right - left) ? kStripRows * a_row : 0;
    Scratch scratch(Scratch::room(panels * panel * size) + Scratch::room(staged * size));
    T* const packed = reinterpret_cast<T*>(scratch.take(panels * panel * size));
    T* const stage = reinterpret_cast<T*>(scratch.take(staged * size));

    for (Index k = 0; k < a_.cols; k += kDepthBlock) {
      const Index depth = lesser(kDepthBlock, a_.cols - k);
      if (k % kDepthPerPoll == kDepthBlock) executor.poll();
      for (Index i = 0; i < panels; ++i) {
        const Index col = left + i * unit, cols = lesser(unit, right - col);
        const Matrix<T> target = {packed + i * panel, depth, cols, unit, 1};
        copy_block(executor, target, b_.block(k, col, depth, cols), update_ == kSubtract);
      }
      const Index strip = staged || part_ != kWhole ? kStripRows : kRowsPerPoll;
      for (Index i = top; i < bottom; i += strip) {
        const Index rows = lesser(strip, bottom - i);
        if (i > top && (i - top) % kRowsPerPoll == 0) executor.poll();
        const Index skipped = part_ == kUpper ? greater(0, i - left) / unit : 0, first = left + skipped * unit;
        const Index end = part_ == kLower ? lesser(right, left + round_up(i + rows - left, kernel_.lanes)) : right;
        Matrix<T> a = a_.block(i, k, rows, depth);
        if (staged) {
          const Matrix<T> source = a;
          a = {stage, rows, depth, a_row, 1};
          copy_block(executor, a, source, false);
        }
        Tile tile = {};
        tile.a = bytes_of(a.data);
        tile.a_row = a.row * size;
        tile.a_depth = a.col * size;
        tile.b = bytes_of(packed + skipped * panel);
        tile.b_depth = unit * size;
        tile.c = bytes_of(c_.at(i, first));
        tile.c_row = c_.row * size;
        tile.depth = depth;
        tile.mode = update_ == kAssign && k == 0 ? kOverwrite : kAccumulate;
        multiply_block(kernel_, tile, rows, end - first, panel * size);
      }
    }
  }

  const GemmKernel& kernel_;
  const Matrix<T> c_, a_, b_;
  const Update update_;
  const Part part_;
  const Index depth_;
};

}  // namespace

template <class T>
void multiply(const Executor& executor, Matrix<T> c, Update update, Matrix<T> a, Matrix<T> b, Part part) {
  if (c.is_empty()) return;
  if (a.cols == 0 && update == kAssign) fill(c, T{});
  if (a.cols == 0) return;
  if (c.col == 1 || c.cols == 1) return Multiplication<T>(executor, c, update, a, b, part).run(executor);
  const Part mirrored = part == kWhole ? kWhole : part == kLower ? kUpper : kLower;
  Multiplication<T>(executor, c.transpose(), update, b.transpose(), a.transpose(), mirrored).run(executor);
}

template <class T>
void copy(const Executor& executor, Matrix<T> target, Matrix<T> source) {
  if (target.is_empty()) return;
  if (target.col != 1 && target.cols > 1) {
    target = target.transpose();
    source = source.transpose();
  }
  if (target.cols == 1) target.col = 1;
  // A transposing copy goes in blocks that stay in cache, and so uses whole cache lines on both sides.
  constexpr Index kBlockRows = 64, kBlockElements = 16 << 10;
  if (target.rows * target.cols <= kBlockElements) return copy_block(executor, target, source, false);
  const Index cols = source.col == 1
                         ? target.cols
                         : lesser(target.cols, round_up(kBlockElements / lesser(target.rows, kBlockRows), kSumLanes));
  const Index rows = round_up(ceil_div(kBlockElements, cols), kSumLanes), across = ceil_div(target.cols, cols);
  const double nanoseconds = 2 * pass_nanoseconds<T>(target.rows, target.cols);
  executor.run(ceil_div(target.rows, rows) * across, nanoseconds, [&](const Executor& own, Index task) {
    const Index i = task / across * rows, j = task % across * cols;
    const Index height = lesser(rows, target.rows - i), width = lesser(cols, target.cols - j);
    copy_block(own, target.block(i, j, height, width), source.block(i, j, height, width), false);
  });
}

template void multiply(const Executor&, Matrix<double>, Update, Matrix<double>, Matrix<double>, Part);
template void multiply(const Executor&, Matrix<Complex>, Update, Matrix<Complex>, Matrix<Complex>, Part);
template void copy(const Executor&, Matrix<double>, Matrix<double>);
template void copy(const Executor&, Matrix<Complex>, Matrix<Complex>);

}  // namespace tc::factor
