#include "runtime/spare_threads.hpp"

#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string_view>
#include <vector>

#include "runtime/system.hpp"

namespace tc {
namespace {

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

class TrialThread {
 public:
  // The thread calls `function`, if there is one, and ends once it can pass `gate`.
  bool start(std::mutex& gate, int (*function)()) {
    gate_ = &gate;
    function_ = function;
    return thread_.start(kStackBytes, run, this);
  }

  int finish() {
    thread_.join();
    return result_;
  }

 private:
  static void run(void* erased) {
    TrialThread& self = *static_cast<TrialThread*>(erased);
    if (self.function_) self.result_ = self.function_();
    const std::lock_guard<std::mutex> pass(*self.gate_);
  }

  system::Thread thread_;
  std::mutex* gate_ = nullptr;
  int (*function_)() = nullptr;
  int result_ = 0;
};

}  // namespace

int spare_threads(int wanted) {
  std::vector<TrialThread> trials(static_cast<std::size_t>(wanted));
  std::mutex gate;
  int started = 0;
  gate.lock();
  while (started < wanted && trials[started].start(gate, nullptr)) ++started;
  gate.unlock();
  for (int i = 0; i < started; ++i) trials[i].finish();
  return started;
}

int ask_new_thread(int (*function)()) {
  std::mutex gate;
  TrialThread thread;
  return thread.start(gate, function) ? thread.finish() : 0;
}

}  // namespace tc
