// Decides how many threads a call gets, by comparing threaded calls with calls that really ran alone.
//
// Threads can lose for reasons that no system call tells of, least of all inside a virtual machine. Two may share a
// core, or sit on cores so far apart that moving a result between their caches takes longer than computing it. The
// caller pays part of that after the call, when it reads the result. So the pause until the next call counts too.
//
// Now and then the calls of a loop take a *rest* on one thread, which shows what calls of their size cost that way.
// Threaded calls add what they save on that to a balance. When the balance falls too far, the calls rest again, and for
// longer each time. The bits never depend on the number of threads.
//
// It reads no clock, so tests/native/test_runtime.cpp can simulate any machine. All times are in nanoseconds, and a
// call's *work* is a rough guess of its time on one thread.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace tc {

class Governor {
 public:
  // A parallel region costs about 2 us while the workers still spin from the last one, and 100 us once they sleep.
  static constexpr double kWorthAWakefulThread = 8e3, kWorthASleepingThread = 150e3;

  // How many threads a call has work for. In a loop, waking the workers once pays over the calls to come.
  static double useful_threads(double work, bool in_loop) {
    if (!in_loop) return 2 * work / kWorthASleepingThread;
    return std::min(2 * work / kWorthAWakefulThread, std::sqrt(work / kCostPerWorker));
  }

  // A call that has work for several threads begins. Says whether it should use them.
  bool begin(double work, double now) {
    if (last_.kind) settle(now);
    last_ = {nullptr, work, now, now, false};
    if (work >= kMostWork) return true;
    Kind& kind = kinds_[static_cast<int>(kKindsPerOctave * std::log2(work / kWorthAWakefulThread))];
    last_.kind = &kind;
    const double patience = kind.marks & mark_of(work) ? kPatience : kFirstPatience;
    if (kind.unchecked >= patience * shortest_rest(work)) start_rest();
    last_.rests = &kind == awaited_ || (work <= reach_ && (owed_ > 0 || now < rest_until_));
    if (last_.rests) kind.unchecked = 0;
    return !last_.rests;
  }

  void end(double now) { last_.end = now; }

 private:
  // A time for each unit of work.
  struct Pace {
    double time, work;

    bool is_known() const { return work > 0; }
    double of(double other_work) const { return time / work * other_work; }
    void add(double more_time, double more_work) { *this = {time + more_time, work + more_work}; }
  };

  // The calls of about one size.
  struct Kind {
    Pace call, pause;  // Of those that were measured in the rest numbered `rest`.
    unsigned rest;
    std::uint64_t marks;  // Of the calls among those.
    double unchecked;     // The work that one thread could have done in the time since one ran alone.
  };

  struct Call {
    Kind* kind;  // Null for one that is too long to be governed.
    double work, start, end;
    bool rests;
  };

  // What each worker adds to a region, whose barrier they pass one by one. It is an estimate.
  static constexpr double kCostPerWorker = 250;
  // A longer call hides the cost of threads, and on a large machine it would be a long wait for one.
  static constexpr double kMostWork = 16e6;
  static constexpr int kKindsPerOctave = 4, kKinds = 11 * kKindsPerOctave;
  // Reading a result is a small part of any longer pause, so that is the program's own affair.
  static constexpr double kPausePerWork = 40, kLongestPause = 4e6;
  // Threads run this many times as long as the rest that checks them, or the fewer if it is a call's first.
  static constexpr double kPatience = 50, kFirstPatience = 12;
  // Waking the workers is a loss of about this much, which the calls that follow may make good. A long call's time
  // varies by more than that.
  static constexpr double kMostDebt = 150e3, kDebtPerWork = 0.25;
  // Past gains excuse one slow call, but do not hide the start of a bad spell for long.
  static constexpr double kMostCredit = 4e6;
  // One mishap costs little, and in a long bad spell the tries that would notice its end become rare.
  static constexpr double kRestPerLoss = 8, kRestPerTry = 64, kLongestRest = 50e6;

  static double shortest_rest(double work) { return 3 * std::max(work, 100e3); }

  // Another operation seldom has the very same work, and may have quite another pace.
  static std::uint64_t mark_of(double work) { return std::uint64_t{1} << static_cast<unsigned>(work) % 61; }

  void start_rest() {
    owed_ = reach_ = shortest_rest(last_.work);
    awaited_ = last_.kind;
    ++rests_;
  }

  // Books the last call, now that its pause is over.
  void settle(double now) {
    const double work = last_.work, time = last_.end - last_.start, pause = now - last_.end;
    const bool pause_counts = pause <= std::min(kPausePerWork * work, kLongestPause);
    Kind& kind = *last_.kind;
    if (last_.rests) {
      // A rest's first calls fetch their data back from the workers' caches.
      const bool is_typical = owed_ <= 0.7 * reach_;
      owed_ -= work;
      if (!is_typical) return;
      if (&kind == awaited_) awaited_ = nullptr;
      if (kind.rest != rests_) kind = {{}, {}, rests_, 0, 0};
      kind.marks |= mark_of(work);
      kind.call.add(time, work);
      if (pause_counts) kind.pause.add(pause, work);
      return;
    }
    const double alone = kind.marks & mark_of(work) ? kind.call.of(work) : work;
    kind.unchecked += work * std::min(time / alone, 1.0);
    if (!kind.call.is_known()) return;
    const double saved_later = pause_counts && kind.pause.is_known() ? kind.pause.of(work) - pause : 0;
    book(kind.call.of(work) - time + saved_later, now);
  }

  void book(double saved, double now) {
    balance_ = std::min(balance_ + saved, kMostCredit);
    if (balance_ == kMostCredit) rest_length_ = 0;
    if (-balance_ <= kMostDebt + kDebtPerWork * last_.work + rest_length_ / kRestPerTry) return;
    rest_length_ = std::min(std::max(2 * rest_length_, -kRestPerLoss * balance_), kLongestRest);
    rest_until_ = now + rest_length_;
    balance_ = 0;
    start_rest();
  }

  Call last_ = {};
  Kind kinds_[kKinds] = {};
  double balance_ = 0;
  // Calls of up to `reach_` rest until they have done the work that is `owed_`, and until `rest_until_`.
  double reach_ = 0, owed_ = 0, rest_until_ = 0, rest_length_ = 0;
  unsigned rests_ = 0;
  const Kind* awaited_ = nullptr;  // It began the rest, so it rests until it has been measured.
};

}  // namespace tc
