#include "convert/result_writer.hpp"

#include "map/formula.hpp"

namespace tc {
namespace {

void run(MapFn kernel, char* out, const char* a, const char* b, Index count, int flags) {
  const char* inputs[] = {a, b};
  kernel(out, inputs, count, flags);
}

}  // namespace

ResultWriter::ResultWriter(const KernelTable& kernels, DType accumulator, DType compute, const View& out,
                           const Epilogue& epilogue)
    : epilogue_(epilogue),
      working_(accumulator_of(compute)),
      to_working_(kernels, accumulator, working_),
      addend_reader_(kernels, epilogue.addend ? Encoding(*epilogue.addend) : Encoding(compute), compute, working_),
      to_out_(kernels, epilogue.is_empty() ? accumulator : working_, compute, out),
      multiply_(epilogue.is_empty() ? nullptr : kernels.map[find_kernel(kMultiply, working_)]),
      add_(epilogue.is_empty() ? nullptr : kernels.map[find_kernel(kAdd, working_)]) {}

void ResultWriter::write(const Copy& job, const char* addend, Grid grid) const {
  if (epilogue_.is_empty()) return to_out_.run(job);
  constexpr Index kPiece = 512, kShortRowBytes = 256;
  alignas(64) char values[kPiece * 16], terms[kPiece * 16];
  const Index size = size_of(working_), most_cols = lesser(job.cols, kPiece);
  const bool joins_rows = most_cols * size < kShortRowBytes || job.dst_col != job.src_col;
  const Index most_rows = joins_rows ? kPiece / most_cols : 1;
  for (Index j = 0; j < job.cols; j += most_cols) {
    for (Index i = 0; i < job.rows; i += most_rows) {
      const Index rows = lesser(most_rows, job.rows - i), cols = lesser(most_cols, job.cols - j);
      const Index row = cols * size, count = rows * cols;
      const auto is_run = [&](const Converter& converter, Index row_step, Index col_step) {
        return converter.is_identity() && col_step == size && (rows == 1 || row_step == row);
      };
      const char* sums = job.src + i * job.src_row + j * job.src_col;
      if (!is_run(to_working_, job.src_row, job.src_col)) {
        to_working_.run({values, row, size, sums, job.src_row, job.src_col, rows, cols}), sums = values;
      }
      char* dst = job.dst + i * job.dst_row + j * job.dst_col;
      char* result = is_run(to_out_, job.dst_row, job.dst_col) ? dst : values;
      if (epilogue_.alpha)
        run(multiply_, epilogue_.addend ? values : result, sums, epilogue_.alpha, count, scalar_flag(1));
      if (epilogue_.addend) {
        const char* given = addend + i * grid.row + j * grid.col;
        const bool in_place = !epilogue_.beta && is_run(addend_reader_, grid.row, grid.col);
        // A bias is the same for every row, so its terms are made once.
        if (!in_place && (i == 0 || grid.row != 0)) {
          addend_reader_.run({terms, row, size, given, grid.row, grid.col, rows, cols});
          if (epilogue_.beta) run(multiply_, terms, terms, epilogue_.beta, count, scalar_flag(1));
        }
        run(add_, result, epilogue_.alpha ? values : sums, in_place ? given : terms, count, 0);
      }
      if (result != dst) to_out_.run({dst, job.dst_row, job.dst_col, values, row, size, rows, cols});
    }
  }
}

}  // namespace tc
