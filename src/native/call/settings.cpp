#include "call/settings.hpp"

#include <algorithm>
#include <atomic>

#include "runtime/system.hpp"

namespace tc::call {
namespace {

using BlasCount = int (*)();
constexpr const char* kBlasCounts[] = {
    "scipy_openblas_get_num_threads64_", "openblas_get_num_threads64_", "scipy_openblas_get_num_threads",
    "openblas_get_num_threads",          "MKL_Get_Max_Threads",         "flexiblas_get_num_threads",
};
constexpr int kMostOpenBlasThreads = 64;  // As NumPy's wheels build it.

std::atomic<int> default_threads{1}, named_for_blas{0}, blas_start{0};
std::atomic<Authority> default_authority{kProgram};
std::atomic<BlasCount> blas_count{nullptr};

// threadpoolctl sets BLAS's own count, for all threads. One that BLAS would have anyway is no limit.
int within_blas_limit(int wanted, int cpus) {
  const int count = blas_count.load()();
  const bool is_limit = count > 0 && count != blas_start && count < std::min(cpus, kMostOpenBlasThreads);
  return is_limit ? std::min(wanted, count) : wanted;
}

}  // namespace

void set_default_threads(int threads, Authority authority) {
  default_threads = threads;
  default_authority = authority;
}

void follow_blas(const char* path, int named, int inherited) {
  named_for_blas = named;
  blas_start = named ? named : inherited;
  for (const char* name : kBlasCounts) {
    if (void* symbol = system::find_symbol(path, name)) {
      blas_count = reinterpret_cast<BlasCount>(symbol);
      return;
    }
  }
}

ThreadState& this_thread() {
  thread_local ThreadState state;
  return state;
}

void set_threads(Context& context, ThreadState state) {
  context.threads = state.chosen_threads;
  context.follows_affinity = false;
  if (!state.chosen_threads) {
    context.threads = default_threads;
    context.follows_affinity = default_authority == kMachine;
    const int named = state.is_for_numpy && default_authority != kProgram ? named_for_blas.load() : 0;
    if (named) context.threads = std::min(context.threads, named);
  }
  context.limit = state.is_for_numpy && blas_count ? within_blas_limit : nullptr;
}

}  // namespace tc::call
