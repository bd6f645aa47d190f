#include "convert/result_writer.hpp"

namespace tc {

ResultWriter::ResultWriter(const KernelTable& kernels, DType accumulator, DType compute, const View& out,
                           const Epilogue& epilogue)
    : epilogue_(epilogue),
      working_(accumulator_of(compute)),
      to_working_(kernels, accumulator, working_),
      addend_reader_(kernels, epilogue.addend ? Encoding(*epilogue.addend) : Encoding(compute), compute, working_),
      to_out_(kernels, epilogue.is_empty() ? accumulator : working_, compute, out),
      multiply_(kernels.map[kMultiply][working_]),
      add_(kernels.map[kAdd][working_]) {}

void ResultWriter::write(const Copy& job, const char* addend, Grid grid) const {
  if (epilogue_.is_empty()) return to_out_.run(job);
  constexpr Index kPiece = 512;
  alignas(64) char values[kPiece * 16], terms[kPiece * 16];
  const Index size = size_of(working_), most_cols = lesser(job.cols, kPiece), most_rows = kPiece / most_cols;
  for (Index i = 0; i < job.rows; i += most_rows) {
    for (Index j = 0; j < job.cols; j += most_cols) {
      const Index rows = lesser(most_rows, job.rows - i), cols = lesser(most_cols, job.cols - j), row = cols * size;
      const char* sums = job.src + i * job.src_row + j * job.src_col;
      to_working_.run({values, row, size, sums, job.src_row, job.src_col, rows, cols});
      if (epilogue_.alpha) multiply_(values, values, epilogue_.alpha, rows * cols, kScalarB);
      if (epilogue_.addend) {
        addend_reader_.run({terms, row, size, addend + i * grid.row + j * grid.col, grid.row, grid.col, rows, cols});
        if (epilogue_.beta) multiply_(terms, terms, epilogue_.beta, rows * cols, kScalarB);
        add_(values, values, terms, rows * cols, 0);
      }
      char* dst = job.dst + i * job.dst_row + j * job.dst_col;
      to_out_.run({dst, job.dst_row, job.dst_col, values, row, size, rows, cols});
    }
  }
}

}  // namespace tc
