// The CPUs that OpenMP's threads run on.
#pragma once

#include <vector>

#include "runtime/system.hpp"

namespace tc {

// The CPUs of OpenMP's places, if the user has told it to bind threads, as with OMP_PROC_BIND. Otherwise none.
std::vector<int> bound_cpus();

// How many CPUs the calling thread and its workers can run on. It must be a thread's first call into OpenMP.
int usable_cpus();

// A thread's affinity, kept to undo what libomp does unasked. It resets that of each thread it meets, and in a forked
// child libomp 16 pins them one to a CPU, so that every child's main thread lands on the first.
class Affinity {
 public:
  void read() { cpus_ = system::CpuSet::of_this_thread(); }

  // Gives the calling thread the affinity that was read, if any, unless the user has told OpenMP to bind threads.
  void apply() const;

 private:
  system::CpuSet cpus_;
};

}  // namespace tc
