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
    : kernels_(kernels),
      epilogue_(epilogue),
      working_(accumulator_of(compute)),
      to_working_(kernels, accumulator, working_),
      addend_reader_(kernels, epilogue.addend ? Encoding(*epilogue.addend) : Encoding(compute), compute, working_),
      to_out_(kernels, epilogue.is_empty() ? accumulator : working_, compute, out),
      multiply_(epilogue.is_empty() ? nullptr : kernels.map[find_kernel(kMultiply, working_)]),
      add_(epilogue.is_empty() ? nullptr : kernels.map[find_kernel(kAdd, working_)]) {}

void ResultWriter::write(const Copy& job, const EpilogueArrays& given) const {
  if (epilogue_.is_empty()) return to_out_.run(job);
  constexpr Index kPiece = 512, kShortRowBytes = 256;
  alignas(64) char values[kPiece * 16], terms[kPiece * 16], factors[kPiece * 16];
  const Index size = size_of(working_), most_cols = lesser(job.cols, kPiece);
  const bool joins_rows = most_cols * size < kShortRowBytes || job.dst_col != job.src_col;
  const Index most_rows = joins_rows ? kPiece / most_cols : 1;
  const char* added = nullptr;
  for (Index j = 0; j < job.cols; j += most_cols) {
    for (Index i = 0; i < job.rows; i += most_rows) {
      const Index rows = lesser(most_rows, job.rows - i), cols = lesser(most_cols, job.cols - j);
      const Index row = cols * size, count = rows * cols;
      const auto is_run = [&](const Converter& converter, Index row_step, Index col_step) {
        return converter.is_identity() && col_step == size && (rows == 1 || row_step == row);
      };
      const char* sums = job.src + i * job.src_row + j * job.src_col;
      if (!is_run(to_working_, job.src_row, job.src_col)) {
        to_working_.run({values, row, size, sums, job.src_row, job.src_col, rows, cols});
        sums = values;
      }
      char* dst = job.dst + i * job.dst_row + j * job.dst_col;
      char* result = is_run(to_out_, job.dst_row, job.dst_col) ? dst : values;
      const EpilogueArrays here = given.at(i, j);
      const auto read = [&](int which, const Converter& reader, char* buffer) -> const char* {
        const Grid grid = here.grid[which];
        if (is_run(reader, grid.row, grid.col)) return here.data[which];
        reader.run({buffer, row, size, here.data[which], grid.row, grid.col, rows, cols});
        return buffer;
      };
      const auto scale = [&](char* out, const char* x, const char* scalar, const View* array, int which) {
        if (!scalar && !array) return x;
        const char* by = scalar ? scalar : read(which, Converter(kernels_, *array, working_), factors);
        run(multiply_, out, x, by, count, scalar ? scalar_flag(1) : 0);
        return static_cast<const char*>(out);
      };
      sums =
          scale(epilogue_.addend ? values : result, sums, epilogue_.alpha, epilogue_.alphas, EpilogueArrays::kAlphas);
      if (epilogue_.addend) {
        // A bias is the same for every row, so its terms are made once.
        if (i == 0 || here.grid[EpilogueArrays::kAddend].row != 0 || here.grid[EpilogueArrays::kBetas].row != 0) {
          added = read(EpilogueArrays::kAddend, addend_reader_, terms);
          added = scale(terms, added, epilogue_.beta, epilogue_.betas, EpilogueArrays::kBetas);
        }
        run(add_, result, sums, added, count, 0);
      }
      if (result != dst) to_out_.run({dst, job.dst_row, job.dst_col, values, row, size, rows, cols});
    }
  }
}

}  // namespace tc
