// All that the library asks of the operating system. Only the system_*.cpp files know which one it is. Where a system
// lacks a feature, advice does nothing and a question gets the stated answer.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>

namespace tc::system {

// An ordinary page, where aligning memory to more would cost and gain nothing.
extern const std::ptrdiff_t kHugePage;

void prefer_huge_pages(void* start, std::size_t bytes);

// Whether the page at `address` is known to be untouched. The system clears such a page on the first store, which
// leaves it in the cache.
bool is_fresh(const char* address);

// Lets the system take back the pages within this range if it needs them before their next store. Their contents are
// then lost.
void offer_pages(char* start, std::size_t bytes);

// Whether memory that is merely reserved counts against a limit, as under `ulimit -v`. False if that is not known.
bool limits_reserved_memory();

// One core's share of its second-level cache, or 0. For CPUs that do not tell a program themselves.
std::ptrdiff_t l2_bytes();
bool has_arm_dot_product();

// The CPUs that a thread may run on. It is empty if they are not known.
using CpuSet = std::bitset<1024>;
CpuSet own_cpus();
void confine_this_thread(const CpuSet& cpus);

int current_cpu();

// Moves this thread off `cpu`, if it is there and may run on at least `fewest` CPUs.
void leave_cpu(int cpu, int fewest);

// std::thread has no stack size, and it calls free(), for which glibc maps 64 MiB for each thread.
class Thread {
 public:
  // False if the system refuses. A `stack_bytes` of 0 stands for the default.
  bool start(std::size_t stack_bytes, void (*function)(void*), void* argument);

  // Waits until the thread has ended and no longer counts against any limit.
  void join();

 private:
  void (*function_)(void*) = nullptr;
  void* argument_ = nullptr;
  std::uintptr_t handle_ = 0;
  [[maybe_unused]] std::int64_t id_ = 0;
};

// Either function may be null. The result is of use only to call this as the library loads.
bool at_fork(void (*before)(), void (*in_child)());

// A symbol of a module that is already loaded, or of a library that it links to. Null if there is none.
void* find_symbol(const char* module_path, const char* name);

}  // namespace tc::system
