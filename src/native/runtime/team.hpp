// Runs a call's tasks on OpenMP threads.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "runtime/context.hpp"
#include "runtime/float_mode.hpp"
#include "runtime/governor.hpp"

namespace tc {

// The OpenMP version that the library was built with, as yyyymm, or 0.
int openmp_version();

// The context's threads, or fewer if affinity, OpenMP's places or a limit on OpenMP says so.
int allowed_threads(const Context& context);

// Calls function(argument, task) for each task. This is how code that was compiled at run time gets threads.
using CompiledTask = void (*)(void* argument, Index task);
void launch(const Context& context, CompiledTask function, void* argument, Index tasks);

class Team {
 public:
  // `nanoseconds` is a rough guess of the time that the call would take on one thread.
  Team(const Context& context, double nanoseconds) : context_(context) {
    if (nanoseconds >= Governor::kWorthAWakefulThread) recruit(nanoseconds);
  }
  ~Team() {
    if (nanoseconds_ > 0) disband();
  }

  // The most threads that will work. There are fewer where the system has no more to give.
  Index size() const { return size_; }

  // How many tasks to cut evenly divisible work into. On average a thread idles for half of the last one.
  Index tasks() const { return tasks_; }

  // Hands one thread the numbers of its tasks.
  class Queue {
   public:
    bool next(Index& task) {
      team_.poll();
      return shares_ ? next_shared(task) : (task = turn_++) < count_;
    }

   private:
    friend class Team;
    struct Share;
    Queue(Team& team, Share* shares, Index count, Index own) : team_(team), shares_(shares), count_(count), own_(own) {}
    bool next_shared(Index& task);

    Team& team_;
    Share* shares_;  // Null for a thread that works alone, and then `count_` counts tasks, not shares.
    Index count_, own_, turn_ = 0;
  };

  // Calls work(queue) on each thread; the queues share out the numbers below `count`. An exception on one thread
  // stops the others and is thrown here. Their floating-point flags are raised here too.
  template <class Work>
  void share(Index count, const Work& work) {
    if (size_ > 1 && count > 1) {
      run_threads(count, [](const void* erased, Queue& queue) { (*static_cast<const Work*>(erased))(queue); }, &work);
    } else {
      Queue queue(*this, nullptr, count, 0);
      work(queue);
    }
  }

  // Calls task(i) for each i below `count`.
  template <class Task>
  void run(Index count, const Task& task) {
    share(count, [&](Queue& queue) {
      for (Index i; queue.next(i);) task(i);
    });
  }

  // Throws Interrupted if the call is to stop. Long tasks call this every few milliseconds at least.
  void poll() {
    if (lengthy_) check_interrupt();
  }

 private:
  using Clock = std::chrono::steady_clock;

  void recruit(double nanoseconds);
  void disband();
  void check_interrupt();
  void watch(const std::atomic<Index>& working);
  void run_threads(Index count, void (*call)(const void*, Queue&), const void* work);

  DefaultFloatMode float_mode_;
  const Context& context_;
  int size_ = 1, allowed_ = 1;
  Index tasks_ = 1;
  double nanoseconds_ = 0;  // It stays 0 for a call that is too short for any worker.
  bool is_governed_ = false, lengthy_ = false, wakes_workers_ = false;
  std::atomic<bool> stopping_{false};
  std::thread::id caller_;
  Clock::time_point next_check_;
};

}  // namespace tc
