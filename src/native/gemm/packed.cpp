// With few rows there is little reuse to arrange, and the time goes to reading the matrix. So each thread takes
// neighbouring panels and reads them from start to end, as one stream that the kernels prefetch. The rows are staged
// once for all threads.
#include <algorithm>
#include <cstring>

#include "gemm/route.hpp"
#include "reduce/reduce.hpp"
#include "runtime/scratch.hpp"
#include "runtime/team.hpp"

namespace tc {
namespace {

class FewRowMultiplier {
 public:
  FewRowMultiplier(const Context& context, const GemmKernel& format, const Matmul& call)
      : kernels_(*context.kernels),
        kernel_(*reader_of(kernels_, format, call)),
        p_(call),
        b_(*call.panels),
        a_(kernels_, format, p_.a, call.compute, format.left_bytes, p_.k),
        order_(format, call.compute, call.a.dtype, b_.dtype, p_.k),
        writer_(kernels_, order_.sums, call.compute, call.out, call.epilogue),
        size_(format.cell_size),
        cell_depth_(format.cell_depth),
        cells_(round_up(p_.k, b_.group) / cell_depth_),
        span_(is_integer(order_.sums) ? cells_ : order_.span),
        rows_(p_.m + (a_.offset() != 0)),
        passes_(ceil_div(rows_, kernel_.most_rows)),
        is_one_tile_(rows_ <= format.tile_rows && b_.width <= (rows_ == 1 ? 8 * format.lanes : format.tile_cols)),
        staged_(new char[rows_ * cells_ * size_]),
        team_(context, static_cast<double>(b_.bytes()) / kPanelBytesPerNanosecond +
                           static_cast<double>(rows_ * cells_ * p_.n / format.lanes) / kPanelVectorsPerNanosecond) {}

  void run() {
    stage_rows();
    const Index together = std::clamp<Index>(b_.count() / team_.tasks(), 1, kMostFewRowCols / b_.width) * b_.width;
    const EpilogueArrays arrays = p_.arrays_at({});
    const Index panel_bytes = b_.panel_bytes();
    team_.share(ceil_div(p_.n, together), [&](Team::Queue& queue) {
      const Index bytes = (tree_depth(ceil_div(cells_, span_)) + 2) * sums_bytes();
      Scratch scratch(bytes);
      char* const sums = scratch.take(bytes);
      for (Index task; queue.next(task);) {
        const Index first = task * together, cols = lesser(together, p_.n - first);
        const char* panel = b_.address(0, first);
        for (Index j = 0; j < cols; j += b_.width, panel += panel_bytes) tree(panel, 0, cells_, sums + j * size_);
        char* out = p_.data[GemmProblem::kOut] + first * p_.out.col;
        writer_.write({out, p_.out.row, p_.out.col, sums, sums_row(), size_, p_.m, cols}, arrays.at(0, first));
      }
    });
  }

 private:
  Index sums_row() const { return kMostFewRowCols * size_ + kLineBytes; }
  Index sums_bytes() const { return rows_ * sums_row(); }

  // Where the kernel shifts a's bytes by 128, a further row holds shifted zeros. Its sums are what the shift adds.
  void stage_rows() {
    const Index step = rows_ * size_, cells = ceil_div(p_.k, cell_depth_);
    if (rows_ > p_.m) std::memset(staged_.get(), 0x80, static_cast<std::size_t>(cells * step));
    a_.write(p_.data[GemmProblem::kA], {0, p_.m, 0, cells}, staged_.get(), size_, step);
    std::memset(staged_.get() + cells * step, 0, static_cast<std::size_t>((cells_ - cells) * step));
  }

  // The memory after `sums` is free.
  void tree(const char* panel, Index first, Index end, char* sums) const {
    char* const spare = sums + sums_bytes();
    if (end - first > span_) {
      const Index middle = tree_middle(first, end, span_);
      tree(panel, first, middle, sums);
      tree(panel, middle, end, spare);
      const MergeFn merge = kernels_.reduce[kSum][order_.sums].merge;
      for (Index i = 0; i < p_.m; ++i) merge(sums + i * sums_row(), spare + i * sums_row(), b_.width);
    } else if (order_.exact) {
      for (Index cell = first, stop; cell < end; cell = stop) {
        stop = lesser(end, cell + (cell == first ? order_.exact : order_.block));
        multiply(panel, cell, stop, spare);
        settle(cell == first ? kRound : kRoundAndAdd, spare, sums);
      }
    } else {
      multiply(panel, first, end, sums);
      if (rows_ > p_.m) settle(kKeepExact, sums, sums);
    }
  }

  void settle(Settling how, const char* exact, char* sums) const {
    const char* shifted_zeros = rows_ > p_.m ? exact + p_.m * sums_row() : nullptr;
    for (Index i = 0; i < p_.m; ++i) {
      kernels_.settle[how](sums + i * sums_row(), exact + i * sums_row(), shifted_zeros, 0, b_.width);
    }
  }

  // Each pass over a block takes some of the rows, and fetches its share of the next block.
  void multiply(const char* panel, Index first, Index end, char* sums) const {
    const Index block = kDepthBlock / cell_depth_, cell_bytes = cell_depth_ * b_.row_bytes();
    const Index distance = is_one_tile_ ? kNearBytes : block * cell_bytes;
    for (Index cell = first; cell < end; cell += block) {
      const Index cells = lesser(block, end - cell);
      const char* values = panel + cell * cell_bytes;
      for (Index pass = 0, row = 0; pass < passes_; ++pass) {
        const Index rows = (rows_ - row) / (passes_ - pass);
        const char* ahead = values + distance + pass * cells * cell_bytes / passes_;
        kernel_.multiply[rows - 1]({staged_.get() + (cell * rows_ + row) * size_, rows_ * size_, values,
                                    sums + row * sums_row(), sums_row(), cells, cell > first, ahead, passes_});
        row += rows;
      }
    }
  }

  const KernelTable& kernels_;
  const FewRowKernel& kernel_;
  const GemmProblem p_;
  const Panels& b_;
  const GemmOperand a_;
  const DepthOrder order_;
  const ResultWriter writer_;
  const Index size_, cell_depth_, cells_, span_, rows_, passes_;
  const bool is_one_tile_;
  const std::unique_ptr<char[]> staged_;
  Team team_;
};

}  // namespace

void multiply_few_rows(const Context& context, const Matmul& call) {
  const Format format = few_row_format(*context.kernels, call.compute, call.a.dtype, *call.panels);
  FewRowMultiplier(context, context.kernels->gemm[format], call).run();
}

void multiply_vector_by_panels(const Context& context, const Matmul& call) {
  const View &a = call.a, &out = call.out;
  const Panels& b = *call.panels;
  const Index k = b.shape[0], n = b.shape[1];
  if (is_integer(call.compute)) {  // Exact sums have no order to keep.
    const Index row_shape[] = {1, k}, row_strides[] = {0, a.strides[0]};
    const Index out_shape[] = {1, n}, out_strides[] = {0, out.strides[0]};
    return matmul(context, call.compute, {a.data, a.dtype, a.swapped, 2, row_shape, row_strides}, b,
                  {out.data, out.dtype, out.swapped, 2, out_shape, out_strides}, call.epilogue);
  }
  // Interleaved rows are separated first, in so many columns that they fit the staging memory.
  Index width = b.width;
  while (b.group > 1 && width > 1 && width * k > kMostStagedBytes) width /= 2;
  const Context alone = {context.kernels, 1, false, nullptr};
  const Index step = call.epilogue.addend ? broadcast_stride(*call.epilogue.addend, 0, 1) : 0;
  Team(context, static_cast<double>(k * n) * 4 / kPanelBytesPerNanosecond)
      .share(ceil_div(n, width), [&](Team::Queue& queue) {
        const std::unique_ptr<char[]> rows(b.group > 1 ? new char[round_up(k, b.group) * width] : nullptr);
        for (Index task; queue.next(task);) {
          const Index first = task * width, shape[] = {k, lesser(width, n - first)};
          const Index strides[] = {width * b.strides[1], b.strides[1]};
          if (rows) b.separate(0, k, first, shape[1], rows.get(), width);
          const View panel = {rows ? rows.get() : b.address(0, first), b.dtype, false, 2, shape, strides};
          View addend;
          Epilogue own = call.epilogue;
          if (const View* whole = own.addend) {
            addend = {whole->data + first * step, whole->dtype, whole->swapped, 1, shape + 1, &step};
            own.addend = &addend;
          }
          const View part = {out.data + first * out.strides[0], out.dtype, out.swapped, 1, shape + 1, out.strides};
          dot(alone, call.compute, panel, 0, a, part, own);
        }
      });
}

}  // namespace tc
