// Starts and keeps OpenMP's workers. The library behind them may be GCC's libgomp or LLVM's libomp, whichever compiler
// built us, because conda installs the second under the name of the first.
#pragma once

namespace tc {

// `wanted`, or fewer if threadpoolctl has set a limit on this thread, or OMP_THREAD_LIMIT on all.
int within_openmp_limits(int wanted);

struct ParallelRegion {
  int wanted;   // How many threads have work, with the caller.
  int allowed;  // How many may be woken, with or without work.
};

// Calls job(argument, thread) on each of the region's threads, or on fewer if the system has no more to give. The
// caller is thread 0. The job must not throw.
using Job = void (*)(const void* argument, int thread);
void run_region(const ParallelRegion& region, Job job, const void* argument);

// Tells the caller's workers of a call that they had a part in, or might have had.
void count_work(double nanoseconds);

}  // namespace tc
