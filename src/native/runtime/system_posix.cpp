// Linux and macOS.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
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

#ifdef __linux__
std::int64_t own_id() { return syscall(SYS_gettid); }
bool is_counted(std::int64_t id) { return syscall(SYS_tgkill, getpid(), id, 0) == 0; }
#else
std::int64_t own_id() { return 0; }
bool is_counted(std::int64_t) { return false; }
#endif

}  // namespace

void* allocate_aligned(std::size_t alignment, std::size_t bytes) { return std::aligned_alloc(alignment, bytes); }
void free_aligned(void* memory) { std::free(memory); }

// The range shrinks to whole huge pages where it can, since a part of one would break it up.
void offer_pages(char* start, std::size_t bytes) {
  const std::uintptr_t page = bytes >= 2 * kHugePage ? kHugePage : page_bytes();
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const std::uintptr_t first = (address + page - 1) & -page, end = (address + bytes) & -page;
  if (first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_FREE);
}

bool limits_reserved_memory() {
  static const bool never_overcommits = [] {
    std::FILE* file = std::fopen("/proc/sys/vm/overcommit_memory", "r");
    const bool is_strict = file && std::fgetc(file) == '2';
    if (file) std::fclose(file);
    return is_strict;
  }();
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

std::string library_of(void* symbol) {
  Dl_info info;
  return dladdr(symbol, &info) ? info.dli_fname : "";
}

#ifdef __linux__

void prefer_huge_pages(void* start, std::size_t bytes) { madvise(start, bytes, MADV_HUGEPAGE); }

bool is_fresh(const char* address) {
  unsigned char resident = 1;
  mincore(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(address) & -page_bytes()), 1, &resident);
  return !(resident & 1);
}

std::ptrdiff_t l2_bytes() {
  // The first two entries are the first level's two halves.
  std::FILE* const file = std::fopen("/sys/devices/system/cpu/cpu0/cache/index2/size", "r");
  if (!file) return 0;
  std::ptrdiff_t kibibytes = 0;
  const bool is_read = std::fscanf(file, "%td", &kibibytes) == 1;
  std::fclose(file);
  return is_read ? kibibytes << 10 : 0;
}

#ifdef __aarch64__
bool has_arm_dot_product() { return getauxval(AT_HWCAP) & HWCAP_ASIMDDP; }
#endif

CpuSet CpuSet::of_this_thread() {
  CpuSet set;
  sched_getaffinity(0, sizeof set.words_, reinterpret_cast<cpu_set_t*>(set.words_));
  return set;
}

int CpuSet::count() const {
  int cpus = 0;
  for (const std::uint64_t word : words_) cpus += word ? __builtin_popcountll(word) : 0;
  return cpus;
}

void CpuSet::confine_this_thread() const {
  // Linux remembers a mask that was set, and would keep the thread off the CPUs that its container gains later.
  if (count() == 0 || std::memcmp(of_this_thread().words_, words_, sizeof words_) == 0) return;
  sched_setaffinity(0, sizeof words_, reinterpret_cast<const cpu_set_t*>(words_));
}

int current_cpu() { return sched_getcpu(); }

// Excluding the CPU for a moment moves the thread.
void leave_cpu(int cpu, int fewest) {
  cpu_set_t allowed;
  if (sched_getcpu() != cpu || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  if (CPU_COUNT(&allowed) < fewest) return;
  cpu_set_t others = allowed;
  CPU_CLR(cpu, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0) sched_setaffinity(0, sizeof allowed, &allowed);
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

CpuSet CpuSet::of_this_thread() { return {}; }
int CpuSet::count() const { return 0; }
void CpuSet::confine_this_thread() const {}
int current_cpu() { return 0; }
void leave_cpu(int, int) {}

#endif

}  // namespace tc::system
