#include "factor/executor.hpp"

#include "runtime/team.hpp"

namespace tc::factor {
namespace {

// One team serves a whole call, so its workers are awake. Still, a step's data has to reach their caches.
constexpr double kNanosecondsWorthAThread = 6e3;

}  // namespace

Executor::Executor(const KernelTable& kernels, Team& team)
    : kernels(kernels), table(*kernels.factor), team_(team), threads_(team.size()) {}

Index Executor::threads_for(double nanoseconds) const {
  const double useful = nanoseconds / kNanosecondsWorthAThread;
  return useful >= static_cast<double>(threads_) ? threads_ : greater(1, static_cast<Index>(useful));
}

void Executor::poll() const { team_.poll(); }

void Executor::run_erased(Index count, double nanoseconds, ErasedTask call, const void* task) const {
  if (count > 1 && threads_for(nanoseconds) > 1) {
    Executor alone = *this;
    alone.threads_ = 1;
    return team_.run(count, [&](Index i) { call(task, alone, i); });
  }
  // Asking for the time would show in the briefest steps.
  const bool polls = nanoseconds > kNanosecondsWorthAThread;
  for (Index i = 0; i < count; ++i) {
    if (polls) poll();
    call(task, *this, i);
  }
}

}  // namespace tc::factor
