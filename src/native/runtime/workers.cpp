// Each calling thread has a crew of OpenMP workers. Two habits of libgomp decide how wide a region is.
//
// It ends the workers that a region leaves out, and starts them again for the next wide one. So a region with work
// for only a few takes the whole crew along, until the program has done without the others for a while.
//
// It ends the process if it cannot start a worker, and so does libomp. So a crew grows only by as many threads as we
// have just been able to start ourselves.
#include "runtime/workers.hpp"

#ifdef _OPENMP
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <new>
#include <string_view>
#include <utility>

#include "runtime/places.hpp"
#include "runtime/system.hpp"

#ifndef KMP_VERSION_MAJOR
// Only libomp has these, so they are null under libgomp.
extern "C" [[gnu::weak]] int kmp_get_blocktime();
extern "C" [[gnu::weak]] void kmp_set_blocktime(int milliseconds);
#endif

namespace tc {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Ending and replacing a worker takes about 0.15 ms, so this much work makes up for a large crew.
constexpr double kKeptForNanoseconds = 20e6;

// After a refusal, a crew makes do for this long before it tries to grow again.
constexpr auto kRetryInterval = 1s;

// How long libomp's idle workers spin, in milliseconds. With 0 they would sleep between the calls of a loop too.
constexpr int kDefaultBlockTime = 200, kBlockTime = 1;
const bool kUserChoseWaiting =
    std::getenv("KMP_BLOCKTIME") || std::getenv("KMP_LIBRARY") || std::getenv("OMP_WAIT_POLICY");

// Held from a trial of new threads until OpenMP has started its own, so that two crews do not count on the same room.
std::mutex growing;

// OpenMP's count for a thread that has set none, or 0 until it is needed.
std::atomic<int> default_count{0};

// The bytes of stack that the user has asked OpenMP to give a thread, or 0.
std::size_t read_stack_bytes() {
  for (const char* name : {"OMP_STACKSIZE", "GOMP_STACKSIZE"}) {
    const char* const text = std::getenv(name);
    std::size_t size = 0;
    char unit = 'K';
    if (!text || std::sscanf(text, "%zu %c", &size, &unit) < 1) continue;
    const std::size_t power = std::string_view("BKMG").find(static_cast<char>(std::toupper(unit)));
    if (power != std::string_view::npos) return size << (10 * power);
  }
  return 0;
}

const std::size_t kStackBytes = read_stack_bytes();

// How many of OpenMP's threads the system would let this process add now, up to `wanted`. Many limits bear on that
// (RLIMIT_NPROC, a cgroup's pids.max, address space), and some count other processes, so it is found by trying.
int spare_threads(int wanted) {
  std::vector<system::Thread> trials(static_cast<std::size_t>(wanted));
  const auto pass = [](void* gate) { const std::lock_guard<std::mutex> lock(*static_cast<std::mutex*>(gate)); };
  std::mutex gate;
  int started = 0;
  gate.lock();
  while (started < wanted && trials[started].start(kStackBytes, pass, &gate)) ++started;
  gate.unlock();
  for (int i = 0; i < started; ++i) trials[i].join();
  return started;
}

class Crew {
 public:
  // How many threads OpenMP holds for this caller, with the caller itself.
  int size() const { return size_; }

  int width_for(const ParallelRegion& region) {
    most_wanted_ = std::max(most_wanted_, region.wanted);
    const bool keeps_all = region.wanted < size_ && narrow_work_ < kKeptForNanoseconds;
    if (keeps_all) return std::min(size_, region.allowed);
    const int width = std::min(std::exchange(most_wanted_, 0), region.allowed);
    narrow_work_ = 0;
    return width > std::max(size_, ceiling_) && Clock::now() < next_try_ ? ceiling_ : width;
  }

  void count_work(double nanoseconds) {
    if (most_wanted_ > 0) narrow_work_ += nanoseconds;
  }

  // The program may need a thread of its own, so we never take the last. If that leaves too few, we settle for half.
  int affordable(int width) const {
    const int missing = width - size_;
    const int spare = spare_threads(missing + 1);
    return spare > missing ? width : std::max(size_, (size_ + spare + 1) / 2);
  }

  void record(int asked, int given) {
    size_ = given;
    if (given >= asked) return;
    ceiling_ = given;
    next_try_ = Clock::now() + kRetryInterval;
  }

 private:
  int size_ = 1;
  int most_wanted_ = 0;  // This and the work are since the last region that had work for everyone.
  double narrow_work_ = 0;
  int ceiling_ = 1;  // It holds until `next_try_`.
  Clock::time_point next_try_;
};

thread_local Crew own_crew;

// A forked child would wait for ever on workers that it does not have, so they are dismissed first.
void before_fork() {
  omp_pause_resource_all(omp_pause_soft);
  own_crew = Crew();
}

void in_forked_child() {
  new (&growing) std::mutex;  // A thread that the child lacks may hold it.
  default_count = 0;          // libomp starts afresh, from the child's environment and CPUs.
}

// Nothing that runs as the library loads may call OpenMP or wait for a thread: the loader's lock is held, and libomp
// takes it as it starts.
[[maybe_unused]] const bool kForkHandlers = system::at_fork(before_fork, in_forked_child);

// Inside a region the setting lasts for that region's thread alone, so other users of libomp keep their own.
void shorten_spinning() {
#ifndef KMP_VERSION_MAJOR
  if (!kmp_get_blocktime || !kmp_set_blocktime) return;
#endif
  if (!kUserChoseWaiting && kmp_get_blocktime() == kDefaultBlockTime) kmp_set_blocktime(kBlockTime);
}

void run_on(Crew& crew, const ParallelRegion& region, Job job, const void* argument) {
  const int asked = crew.width_for(region);
  int width = asked;
  std::unique_lock<std::mutex> growth(growing, std::defer_lock);
  system::CpuSet callers;
  if (asked > crew.size()) {
    callers = system::own_cpus();
    growth.lock();
    width = crew.affordable(asked);
  }
  // Workers get copies, side by side. Each further cache line that they fetch from the caller would add 0.1 us.
  const int wanted = region.wanted;
  const bool grows = growth.owns_lock();
#pragma omp parallel num_threads(width) firstprivate(wanted, grows, job, argument)
  {
    const int thread = omp_get_thread_num();
    if (thread == 0) crew.record(asked, omp_get_num_threads());
    if (thread == 0 && grows) growth.unlock();
    if (thread > 0 && grows) restore_affinity(callers);
    shorten_spinning();
    if (thread < wanted) job(argument, thread);
  }
}

}  // namespace

int within_openmp_limits(int wanted) {
  wanted = std::min(wanted, omp_get_thread_limit());
  const int count = omp_get_max_threads();
  if (count >= wanted) return wanted;
  // threadpoolctl sets OpenMP's count for one thread. A new thread shows the count that holds without such a limit.
  const auto ask = [](void*) { default_count = omp_get_max_threads(); };
  if (system::Thread thread; default_count == 0 && thread.start(kStackBytes, ask, nullptr)) thread.join();
  return count == default_count ? wanted : count;
}

void run_region(const ParallelRegion& region, Job job, const void* argument) {
  if (omp_get_level() == 0) return run_on(own_crew, region, job, argument);
  // This call comes from inside a region, as a signal handler's may. libgomp keeps no workers for a nested one.
  if (omp_get_active_level() >= omp_get_max_active_levels()) return job(argument, 0);
  Crew passing;
  run_on(passing, region, job, argument);
}

void count_work(double nanoseconds) { own_crew.count_work(nanoseconds); }

}  // namespace tc
#else
namespace tc {

int within_openmp_limits(int) { return 1; }
void run_region(const ParallelRegion&, Job job, const void* argument) { job(argument, 0); }
void count_work(double) {}

}  // namespace tc
#endif
