// Working a panel ahead. A panel is slow to prepare and has little to share, so one thread prepares the next while the
// others apply the last.
#pragma once

#include "factor/executor.hpp"

namespace tc::factor {

// Calls prepare(executor), if there `is_next` panel, and update(executor, first, count) for stretches that cover `cols`
// columns. An update must treat each column by itself, since how they are grouped follows the number of threads.
template <class Prepare, class UpdateColumns>
void overlap(const Executor& executor, double nanoseconds, bool is_next, const Prepare& prepare, Index cols,
             const UpdateColumns& update) {
  constexpr Index kUnitCols = 32, kMostCols = 192, kTasksPerThread = 2;
  const Index threads = executor.threads_for(nanoseconds);
  const Index even_share = round_up(ceil_div(greater(1, cols), kTasksPerThread * threads), kUnitCols);
  const Index each = threads == 1 ? kMostCols : lesser(kMostCols, even_share);
  executor.run(is_next + ceil_div(cols, each), nanoseconds, [&](const Executor& own, Index task) {
    const Index first = (task - is_next) * each;
    if (first < 0) return prepare(own);
    update(own, first, lesser(each, cols - first));
  });
}

// The loop of a factorisation that goes from left to right, `width` columns at a time, for the first `steps` columns
// of `a`. factorise(executor, first, count) does a panel, and update(executor, first, count, col, cols) applies that
// panel to some later columns.
template <class T, class Factorise, class UpdateColumns>
void sweep_panels(const Executor& executor, Matrix<T> a, Index steps, Index width, const Factorise& factorise,
                  const UpdateColumns& update) {
  factorise(executor, 0, lesser(width, steps));
  for (Index first = 0; first < steps; first += width) {
    const Index count = lesser(width, steps - first), next = first + count;
    const Index ahead = lesser(width, steps - next), rest = next + ahead;
    const auto prepare = [&](const Executor& own) {
      update(own, first, count, next, ahead);
      factorise(own, next, ahead);
    };
    overlap(executor, product_nanoseconds<T>(a.rows - first, a.cols - next, count), ahead > 0, prepare, a.cols - rest,
            [&](const Executor& own, Index col, Index cols) { update(own, first, count, rest + col, cols); });
  }
}

}  // namespace tc::factor
