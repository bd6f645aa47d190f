#include "runtime/spare_threads.hpp"

// std::thread would not do: it has no stack size, and it calls free(), for which glibc maps 64 MiB for each thread.
#include <pthread.h>

#include <cctype>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace tc {
namespace {

using namespace std::chrono_literals;

#ifdef __linux__
long own_id() { return syscall(SYS_gettid); }
bool is_counted(long id) { return syscall(SYS_tgkill, getpid(), id, 0) == 0; }
#else
long own_id() { return 0; }
bool is_counted(long) { return false; }
#endif

// An ended thread is gone within microseconds, unless a debugger holds on to it.
constexpr auto kLongestExit = 1s;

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
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (kStackBytes) pthread_attr_setstacksize(&attributes, kStackBytes);
    const int error = pthread_create(&handle_, &attributes, run, this);
    pthread_attr_destroy(&attributes);
    return error == 0;
  }

  int finish() {
    pthread_join(handle_, nullptr);
    // Linux lets a join return a moment before it stops counting the thread against the limits.
    const auto deadline = std::chrono::steady_clock::now() + kLongestExit;
    while (is_counted(id_) && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
    return result_;
  }

 private:
  static void* run(void* erased) {
    TrialThread& self = *static_cast<TrialThread*>(erased);
    self.id_ = own_id();
    if (self.function_) self.result_ = self.function_();
    const std::lock_guard<std::mutex> pass(*self.gate_);
    return nullptr;
  }

  pthread_t handle_{};
  std::mutex* gate_ = nullptr;
  int (*function_)() = nullptr;
  long id_ = 0;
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
