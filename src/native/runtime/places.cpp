#include "runtime/places.hpp"

#ifdef _OPENMP
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <set>

namespace tc {
namespace {

// OMP_PROC_BIND=primary keeps all workers on their caller's place. Its constant's name differs between versions.
constexpr auto kOnCallersPlace = static_cast<omp_proc_bind_t>(2);

bool binds_threads() { return omp_get_proc_bind() != omp_proc_bind_false && omp_get_num_places() > 0; }

thread_local bool introduced = false;

// libomp starts afresh in a forked child.
[[maybe_unused]] const bool kForkHandler = system::at_fork(nullptr, [] { introduced = false; });

void introduce_caller() {
  if (introduced) return;
  const system::CpuSet own = system::own_cpus();
  omp_get_max_threads();
  restore_affinity(own);
  introduced = true;
}

}  // namespace

void restore_affinity(const system::CpuSet& cpus) {
  if (!binds_threads()) system::confine_this_thread(cpus);
}

std::vector<int> bound_cpus() {
  introduce_caller();
  if (!binds_threads()) return {};
  std::set<int> cpus;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> members(static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, members.data());
    cpus.insert(members.begin(), members.end());
  }
  return {cpus.begin(), cpus.end()};
}

int usable_cpus() {
  introduce_caller();
  if (binds_threads()) {
    if (omp_get_proc_bind() == kOnCallersPlace) return omp_get_place_num_procs(std::max(omp_get_place_num(), 0));
    // The caller's affinity shows only its own place. The places never change.
    static std::atomic<int> count{0};
    if (count == 0) count = static_cast<int>(bound_cpus().size());
    return count;
  }
  // libomp's own answer dates from its start.
  const auto allowed = static_cast<int>(system::own_cpus().count());
  return allowed ? allowed : omp_get_num_procs();
}

}  // namespace tc
#else
namespace tc {

std::vector<int> bound_cpus() { return {}; }
int usable_cpus() { return 1; }

}  // namespace tc
#endif
