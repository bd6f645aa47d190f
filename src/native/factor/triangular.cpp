#include "factor/triangular.hpp"

namespace tc::factor {
namespace {

// Up to this size a triangle is solved by substitution. Part of the result's definition.
constexpr Index kSubstitutedRows = 24;

template <class T>
void substitute(const Executor& executor, Matrix<T> t, Part part, Diagonal diagonal, Matrix<T> b) {
  // An upper triangle is a lower one that is read from the end.
  const Index start = part == kLower ? 0 : t.rows - 1, sense = part == kLower ? 1 : -1;
  Substitution<T> job;
  job.triangle = t.at(start, start);
  job.triangle_row = sense * t.row;
  job.triangle_col = sense * t.col;
  job.conjugated = t.conjugated;
  job.unit_diagonal = diagonal == kUnitDiagonal;
  job.b = b.at(start, 0);
  job.b_row = sense * b.row;
  job.rows = b.rows;
  job.cols = b.cols;
  executor.columns<T>().substitute(job);
}

}  // namespace

template <class T>
void solve_triangular(const Executor& executor, Matrix<T> t, Part part, Diagonal diagonal, Matrix<T> b) {
  const Index n = t.rows;
  if (b.is_empty()) return;
  if (n <= kSubstitutedRows) return substitute(executor, t, part, diagonal, b);
  const Index solved = first_half(n, kSubstitutedRows / 2), rest = n - solved;
  const Index solved_at = part == kLower ? 0 : rest, rest_at = part == kLower ? solved : 0;
  const Matrix<T> x = b.some_rows(solved_at, solved), y = b.some_rows(rest_at, rest);
  solve_triangular(executor, t.block(solved_at, solved_at, solved, solved), part, diagonal, x);
  multiply(executor, y, kSubtract, t.block(rest_at, solved_at, rest, solved), x);
  solve_triangular(executor, t.block(rest_at, rest_at, rest, rest), part, diagonal, y);
}

template void solve_triangular(const Executor&, Matrix<double>, Part, Diagonal, Matrix<double>);
template void solve_triangular(const Executor&, Matrix<Complex>, Part, Diagonal, Matrix<Complex>);

}  // namespace tc::factor
