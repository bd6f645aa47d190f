// The kernels and the threads that a step of a factorisation may use.
#pragma once

#include "factor/matrix.hpp"
#include "runtime/team.hpp"

namespace tc::factor {

// Rough times on one core, which only decide how work is shared. They cannot change a result.
template <class T>
double product_nanoseconds(Index m, Index n, Index k) {
  constexpr double kPerMultiplication = 0.05;
  return kPerMultiplication * kParts<T> * kParts<T> * static_cast<double>(m) * static_cast<double>(n) *
         static_cast<double>(k);
}

template <class T>
double pass_nanoseconds(Index m, Index n) {
  constexpr double kPerDouble = 0.2;
  return kPerDouble * kParts<T> * static_cast<double>(m) * static_cast<double>(n);
}

class Executor {
 public:
  Executor(const KernelTable& kernels, Team& team)
      : kernels(kernels), table(*kernels.factor), team_(team), threads_(team.size()) {}

  const KernelTable& kernels;
  const FactorTable& table;

  template <class T>
  const ColumnKernels<T>& columns() const {
    if constexpr (kParts<T> == 2) {
      return table.complex_columns;
    } else {
      return table.real_columns;
    }
  }

  // How many threads are worth using for work that would take one so long.
  Index threads_for(double nanoseconds) const {
    const double useful = nanoseconds / kNanosecondsWorthAThread;
    return useful >= static_cast<double>(threads_) ? threads_ : greater(1, static_cast<Index>(useful));
  }

  // Calls task(executor, i) for each i below `count`. Tasks that share the threads get an executor that has no more.
  template <class Task>
  void run(Index count, double nanoseconds, const Task& task) const {
    if (count > 1 && threads_for(nanoseconds) > 1) {
      Executor alone = *this;
      alone.threads_ = 1;
      return team_.run(count, [&](Index i) { task(alone, i); });
    }
    for (Index i = 0; i < count; ++i) {
      if (nanoseconds > kNanosecondsWorthAThread) poll();  // Asking for the time would show in the briefest steps.
      task(*this, i);
    }
  }

  // Calls task(executor, first, count) for stretches that cover `total`, and are multiples of `unit` but for the last.
  // Where they start follows the number of threads, so it must not affect the result.
  template <class Task>
  void split(Index total, Index unit, Index most, double nanoseconds, const Task& task) const {
    if (total == 0) return;
    const Index parts = round_up(ceil_div(total, most), threads_for(nanoseconds));
    const Index size = round_up(ceil_div(total, parts), unit);
    run(ceil_div(total, size), nanoseconds,
        [&](const Executor& executor, Index i) { task(executor, i * size, lesser(size, total - i * size)); });
  }

  // Throws if the call has been interrupted.
  void poll() const { team_.poll(); }

 private:
  // One team serves a whole call, so its workers are awake. Still, a step's data has to reach their caches.
  static constexpr double kNanosecondsWorthAThread = 6e3;

  Team& team_;
  Index threads_;
};

}  // namespace tc::factor
