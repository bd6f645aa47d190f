#include "runtime/team.hpp"

#include <algorithm>
#include <exception>
#include <vector>

#include "runtime/float_flags.hpp"
#include "runtime/places.hpp"
#include "runtime/system.hpp"
#include "runtime/workers.hpp"
#include "trace.hpp"

namespace tc {
namespace {

using namespace std::chrono_literals;

// Idle workers spin for longer than this. But a longer gap may hide another library's threaded call, whose workers
// would wait for ours to fall asleep.
constexpr auto kWakeful = 50us;
constexpr auto kCheckInterval = 50ms;
constexpr double kLengthyNanoseconds = 1e6, kTaskNanoseconds = 30e3, kShortestTaskNanoseconds = 6e3;

// Each calling thread has workers of its own.
struct Caller {
  Governor governor;
  std::chrono::steady_clock::time_point last_call, last_threaded_call;  // When they ended.
  int cpus = 0;
};
thread_local Caller this_caller;

double nanoseconds_of(std::chrono::steady_clock::time_point moment) {
  return std::chrono::duration<double, std::nano>(moment.time_since_epoch()).count();
}

int threads_within(const Context& context, int cpus) {
  const int wanted = context.follows_affinity ? std::min(context.threads, cpus) : context.threads;
  return within_openmp_limits(context.limit ? context.limit(wanted, cpus) : wanted);
}

}  // namespace

#ifdef _OPENMP
int openmp_version() { return _OPENMP; }
#else
int openmp_version() { return 0; }
#endif

int allowed_threads(const Context& context) { return threads_within(context, usable_cpus()); }

void launch(const Context& context, CompiledTask function, void* argument, Index tasks) {
  // The caller has judged that each task is worth a thread.
  Team(context, static_cast<double>(tasks - 1) * kLengthyNanoseconds).run(tasks, [&](Index i) {
    function(argument, i);
  });
}

void Team::recruit(double nanoseconds) {
  Caller& caller = this_caller;
  const auto now = Clock::now();
  const bool in_loop = now - caller.last_call < kWakeful;
  const double useful = Governor::useful_threads(nanoseconds, in_loop);
  if (useful >= 2) {
    // Reading the affinity is a system call, so calls in a loop make do with the last answer.
    if (!in_loop || caller.cpus == 0) caller.cpus = usable_cpus();
    allowed_ = threads_within(context_, caller.cpus);
    size_ = static_cast<int>(std::min<double>(useful, allowed_));
  }
  // Whoever asks for more threads than the machine has CPUs wants them for another reason than speed.
  static const auto machine = static_cast<int>(std::thread::hardware_concurrency());
  const bool insists = !context_.follows_affinity && context_.threads > machine;
  is_governed_ = size_ > 1 && !insists;
  if (is_governed_ && !caller.governor.begin(nanoseconds, nanoseconds_of(now))) size_ = 1;

  const double share = nanoseconds / size_;
  const double fewest = std::clamp(share / kShortestTaskNanoseconds, 1.0, 4.0);
  if (size_ > 1) tasks_ = size_ * static_cast<Index>(std::clamp(share / kTaskNanoseconds, fewest, 32.0));
  nanoseconds_ = nanoseconds;
  wakes_workers_ = now - caller.last_threaded_call >= kWakeful;
  lengthy_ = nanoseconds >= kLengthyNanoseconds;
  caller_ = std::this_thread::get_id();
  next_check_ = now + kCheckInterval;
}

void Team::disband() {
  Caller& caller = this_caller;
  caller.last_call = Clock::now();
  if (size_ > 1) caller.last_threaded_call = caller.last_call;
  if (is_governed_) caller.governor.end(nanoseconds_of(caller.last_call));
  if (allowed_ > 1) count_work(nanoseconds_);
}

void Team::check_interrupt() {
  if (context_.interrupted && std::this_thread::get_id() == caller_ && Clock::now() >= next_check_) {
    if (context_.interrupted()) stopping_ = true;
    next_check_ = Clock::now() + kCheckInterval;
  }
  if (stopping_.load(std::memory_order_relaxed)) throw Interrupted{};
}

// Each thread starts on a contiguous share, which keeps its data in its own cache from call to call. Then it helps
// with the others' shares, since a thread can lose its core for a long while.
struct alignas(64) Team::Queue::Share {
  std::atomic<Index> next;
  Index end;
};

bool Team::Queue::next_shared(Index& task) {
  for (; turn_ < count_ && !team_.stopping_; ++turn_) {
    Share& share = shares_[(own_ + turn_) % count_];
    task = share.next++;
    if (task < share.end) return true;
  }
  return false;
}

// Only the caller can see an interrupt, so it must not sit in OpenMP's barrier while long tasks remain.
void Team::watch(const std::atomic<Index>& working) {
  for (const auto patient_until = Clock::now() + kCheckInterval; working > 0; poll()) {
    if (Clock::now() < patient_until) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(100us);
    }
  }
}

void Team::run_threads(Index count, void (*call)(const void*, Queue&), const void* erased) {
  const Index threads = lesser(size_, count);
  std::vector<Queue::Share> shares(static_cast<std::size_t>(threads));
  for (Index i = 0; i < threads; ++i) {
    shares[i].next = count * i / threads;
    shares[i].end = count * (i + 1) / threads;
  }
  if (is_tracing) trace("team", {}, std::to_string(count) + " tasks for " + std::to_string(size_) + " threads");
  std::atomic<Index> working{0};
  std::atomic<bool> failed{false};
  std::atomic<int> workers_flags{0};
  std::exception_ptr failure;
  const int callers_cpu = system::current_cpu();

  const auto work = [&](Index me) {
    // When no core is idle, as while OpenBLAS's workers spin, Linux wakes a worker on its caller's core and leaves
    // the two to share it.
    if (me > 0) system::leave_cpu(callers_cpu, static_cast<int>(threads));
    if (me == 0 && wakes_workers_) std::this_thread::yield();  // A worker on this core must run before it can leave.
    const DefaultFloatMode float_mode;
    if (me > 0) exchange_float_flags(0);
    const bool watches = lengthy_ && me == 0;
    if (lengthy_ && !watches) ++working;
    try {
      Queue queue(*this, shares.data(), threads, me);
      call(erased, queue);
      if (watches) watch(working);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
      stopping_ = true;
    }
    if (const int raised = me > 0 ? exchange_float_flags(0) : 0) workers_flags |= raised;
    if (lengthy_ && !watches) --working;
  };
  const Job job = [](const void* erased_work, int me) { (*static_cast<decltype(&work)>(erased_work))(me); };
  run_region({static_cast<int>(threads), allowed_}, job, &work);
  raise_float_flags(workers_flags);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tc
