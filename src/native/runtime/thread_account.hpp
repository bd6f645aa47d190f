// Keeps count of whether threads have lately paid their way.
//
// A worker that shares a core with its caller, or has lost its own to another process, makes a short call many times
// slower: each waits out the other's spinning. No system call tells of that, least of all inside a virtual machine, so
// it is measured. The bits never depend on the number of threads.
#pragma once

#include <algorithm>

namespace tc {

// All times are in nanoseconds.
class ThreadAccount {
 public:
  // Whether a call that would take about `alone` on one thread had better do so.
  bool advises_against(double alone, double now) const { return now < rest_until_ && alone < kLossesPerCall * loss_; }

  // A threaded call has ended.
  void record(double alone, double taken, double now) {
    balance_ = std::min(balance_ + alone - taken, kMostCredit);
    if (balance_ >= kMostDebt) rest_per_loss_ = kLeastRest;
    if (balance_ >= -kMostDebt) return;
    loss_ = std::min(-balance_, kMostLoss);
    rest_until_ = now + std::min(rest_per_loss_ * loss_, kLongestRest);
    rest_per_loss_ = std::min(2 * rest_per_loss_, kMostRest);
    balance_ = 0;
  }

 private:
  // Waking the workers is a loss of about this much, which the calls that follow may make good.
  static constexpr double kMostDebt = 150e3;
  // Past gains excuse one slow call, but do not hide the start of a bad spell for long.
  static constexpr double kMostCredit = 2e6;
  // A rest is so many times as long as the loss. One mishap costs little, and in a long bad spell the tries that would
  // notice its end become rare. They cost more than is seen here, since the worker spins on after each.
  static constexpr double kLeastRest = 1, kMostRest = 64, kLongestRest = 25e6;
  // A call that is this much longer than the loss risks little by trying.
  static constexpr double kLossesPerCall = 5;
  // A process that was stopped for a while says nothing about its cores.
  static constexpr double kMostLoss = 5e6;

  double balance_ = 0, loss_ = 0, rest_until_ = 0, rest_per_loss_ = kLeastRest;
};

}  // namespace tc
