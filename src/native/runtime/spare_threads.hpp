// Starts threads where failure is harmless. OpenMP ends the process when the system refuses it one.
#pragma once

namespace tc {

// How many of OpenMP's threads the system would let this process add now, up to `wanted`. Many limits bear on that
// (RLIMIT_NPROC, a cgroup's pids.max, address space), and some count other processes, so it is found by trying.
int spare_threads(int wanted);

// Calls `function` on a new thread and returns its result, or 0 if no thread can be started.
int ask_new_thread(int (*function)());

}  // namespace tc
