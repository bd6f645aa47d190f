#pragma once

#include "factor/executor.hpp"

namespace tc::factor {

// The loop of a factorisation that goes from left to right, `width` columns at a time, for the first `steps` columns
// of `a`. factorise(executor, first, count) does a panel, and update(executor, first, count, col, cols) applies that
// panel to some later columns.
//
// A panel is slow and has little to share, so one thread updates and factorises the next panel while the others update
// the rest. An update must treat each column by itself, since how they are grouped follows the number of threads.
template <class T, class Factorise, class UpdateColumns>
void sweep_panels(const Executor& executor, Matrix<T> a, Index steps, Index width, const Factorise& factorise,
                  const UpdateColumns& update) {
  constexpr Index kUnitCols = 32, kMostCols = 192, kTasksPerThread = 2;
  factorise(executor, 0, lesser(width, steps));
  for (Index first = 0; first < steps; first += width) {
    const Index count = lesser(width, steps - first), next = first + count;
    const Index ahead = lesser(width, steps - next), others = a.cols - next - ahead;
    const double nanoseconds = product_nanoseconds<T>(a.rows - first, a.cols - next, count);
    const Index threads = executor.threads_for(nanoseconds);
    const Index even_share = round_up(ceil_div(greater(1, others), kTasksPerThread * threads), kUnitCols);
    const Index cols = threads == 1 ? kMostCols : lesser(kMostCols, even_share), leading = ahead > 0;
    executor.run(leading + ceil_div(others, cols), nanoseconds, [&](const Executor& own, Index task) {
      if (task < leading) {
        update(own, first, count, next, ahead);
        factorise(own, next, ahead);
      } else {
        const Index col = next + ahead + (task - leading) * cols;
        update(own, first, count, col, lesser(cols, a.cols - col));
      }
    });
  }
}

}  // namespace tc::factor
