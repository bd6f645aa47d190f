// Linux and macOS.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <thread>

#include "runtime/system.hpp"

#ifdef __linux__
#include <sched.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#elif defined(__APPLE__)
#include <sys/sysctl.h>
#endif

namespace tc::system {
namespace {

std::uintptr_t page_bytes() { return static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE)); }

// The number with which a file starts, or 0.
std::ptrdiff_t read_number(const char* path) {
  std::FILE* const file = std::fopen(path, "r");
  if (!file) return 0;
  std::ptrdiff_t number = 0;
  const bool is_read = std::fscanf(file, "%td", &number) == 1;
  std::fclose(file);
  return is_read ? number : 0;
}

#ifdef __linux__
std::int64_t own_id() { return syscall(SYS_gettid); }
bool is_counted(std::int64_t id) { return syscall(SYS_tgkill, getpid(), id, 0) == 0; }
#else
std::int64_t own_id() { return 0; }
bool is_counted(std::int64_t) { return false; }
#endif

}  // namespace

const std::ptrdiff_t kHugePage = 2 << 20;

// The range shrinks to whole huge pages where it can, since a part of one would break it up.
void offer_pages(char* start, std::size_t bytes) {
  const std::uintptr_t page = bytes >= 2 * kHugePage ? kHugePage : page_bytes();
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const std::uintptr_t first = (address + page - 1) & -page, end = (address + bytes) & -page;
  if (first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_FREE);
}

bool limits_reserved_memory() {
  static const bool never_overcommits = read_number("/proc/sys/vm/overcommit_memory") == 2;
  const auto is_limited = [](auto resource) {
    rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  };
  return never_overcommits || is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA);
}

bool Thread::start(std::size_t stack_bytes, void (*function)(void*), void* argument) {
  function_ = function;
  argument_ = argument;
  const auto run = [](void* erased) -> void* {
    Thread& self = *static_cast<Thread*>(erased);
    self.id_ = own_id();
    self.function_(self.argument_);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (stack_bytes) pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t handle{};
  const int error = pthread_create(&handle, &attributes, run, this);
  pthread_attr_destroy(&attributes);
  handle_ = reinterpret_cast<std::uintptr_t>(handle);
  return error == 0;
}

void Thread::join() {
  pthread_join(reinterpret_cast<pthread_t>(handle_), nullptr);
  // Linux lets a join return microseconds before it stops counting the thread, or longer under a debugger.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  while (is_counted(id_) && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

bool at_fork(void (*before)(), void (*in_child)()) { return pthread_atfork(before, nullptr, in_child) == 0; }

void* find_symbol(const char* module_path, const char* name) {
  void* const module = dlopen(module_path, RTLD_LAZY | RTLD_NOLOAD);
  return module ? dlsym(module, name) : nullptr;
}

#ifdef __linux__

void prefer_huge_pages(void* start, std::size_t bytes) { madvise(start, bytes, MADV_HUGEPAGE); }

bool is_fresh(const char* address) {
  unsigned char resident = 1;
  mincore(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(address) & -page_bytes()), 1, &resident);
  return !(resident & 1);
}

// The first two entries are the first level's two halves.
std::ptrdiff_t l2_bytes() { return read_number("/sys/devices/system/cpu/cpu0/cache/index2/size") << 10; }

#ifdef __aarch64__
bool has_arm_dot_product() { return getauxval(AT_HWCAP) & HWCAP_ASIMDDP; }
#endif

// Both sets are arrays of words, from the lowest bit up.
static_assert(sizeof(CpuSet) == sizeof(cpu_set_t));

CpuSet own_cpus() {
  CpuSet cpus;
  sched_getaffinity(0, sizeof cpus, reinterpret_cast<cpu_set_t*>(&cpus));
  return cpus;
}

void confine_this_thread(const CpuSet& cpus) {
  // Linux remembers a mask that was set, and would keep the thread off the CPUs that its container gains later.
  if (cpus.any() && cpus != own_cpus()) sched_setaffinity(0, sizeof cpus, reinterpret_cast<const cpu_set_t*>(&cpus));
}

int current_cpu() { return sched_getcpu(); }

// Excluding the CPU for a moment moves the thread.
void leave_cpu(int cpu, int fewest) {
  if (sched_getcpu() != cpu) return;
  const CpuSet allowed = own_cpus();
  if (static_cast<int>(allowed.count()) < fewest) return;
  confine_this_thread(allowed & ~(CpuSet(1) << cpu));
  confine_this_thread(allowed);
}

#else

void prefer_huge_pages(void*, std::size_t) {}
bool is_fresh(const char*) { return false; }

std::ptrdiff_t l2_bytes() {
  const auto ask = [](const char* name) {
    std::ptrdiff_t value = 0;
    std::size_t size = sizeof value;
    sysctlbyname(name, &value, &size, nullptr, 0);
    return value;
  };
  const std::ptrdiff_t sharers = ask("hw.perflevel0.cpusperl2");
  return sharers ? ask("hw.perflevel0.l2cachesize") / sharers : 0;
}

bool has_arm_dot_product() { return true; }  // Every Apple core has it.

CpuSet own_cpus() { return {}; }
void confine_this_thread(const CpuSet&) {}
int current_cpu() { return 0; }
void leave_cpu(int, int) {}

#endif

}  // namespace tc::system
