// The CPUs that OpenMP's threads run on.
#pragma once

#include <vector>

#include "runtime/system.hpp"

namespace tc {

// The CPUs of OpenMP's places, if the user has told it to bind threads, as with OMP_PROC_BIND. Otherwise none.
std::vector<int> bound_cpus();

// How many CPUs the calling thread and its workers can run on. It must be a thread's first call into OpenMP.
int usable_cpus();

// Undoes what libomp does unasked, unless the user has told OpenMP to bind threads. It resets the affinity of each
// thread it meets, and libomp 16 pins those of a forked child one to a CPU, with every main thread on the first.
void restore_affinity(const system::CpuSet& cpus);

}  // namespace tc
