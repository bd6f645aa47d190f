#pragma once

#include "kernel_table.hpp"

namespace tc {

// What a call may use.
struct Context {
  const KernelTable* kernels;
  int threads;
  bool follows_affinity;  // Nobody asked for this count, so use no more threads than the caller has CPUs.
  // Asked now and then on the calling thread during a long call. If it says yes, the call throws Interrupted.
  bool (*interrupted)();
  // Asked before a large call starts its threads. It gives `wanted`, or fewer under another library's limit.
  int (*limit)(int wanted, int cpus) = nullptr;
};

struct Interrupted {};

}  // namespace tc
