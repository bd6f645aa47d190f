// The account of what threads have cost, when a team heeds it, and the cache of freed blocks.
#include <cstdlib>
#include <map>
#include <thread>

#include "checker.hpp"
#include "runtime/block_cache.hpp"
#include "runtime/team.hpp"
#include "runtime/thread_account.hpp"

namespace tc::test {
namespace {

void expect(Checker& checker, bool holds, const char* promise) {
  checker.require(holds, std::string("it is not true that ") + promise);
}

// The mean time of a loop's calls, each of which takes `alone` or `threaded` nanoseconds.
double time_per_call(ThreadAccount& account, double& now, double alone, double threaded) {
  constexpr int kCalls = 20'000;
  const double start = now;
  for (int i = 0; i < kCalls; ++i) {
    const bool rests = account.advises_against(alone, now);
    now += rests ? alone : threaded;
    if (!rests) account.record(alone, threaded, now);
  }
  return (now - start) / kCalls;
}

void test_account(Checker& checker) {
  for (const double alone : {10e3, 100e3, 1e6}) {
    ThreadAccount account;
    double now = 0;
    expect(checker, time_per_call(account, now, alone, alone / 2) == alone / 2, "threads that pay are always used");
    expect(checker, time_per_call(account, now, alone, alone + 200e3) < 1.3 * alone, "a bad spell costs little");
    expect(checker, time_per_call(account, now, alone, alone / 2) < 0.55 * alone, "the end of a spell is noticed");
  }
}

// Whether some call stays on one thread, in a loop where the workers take no task and keep the caller waiting.
bool gives_up_on_idle_workers(const Context& context) {
  bool gave_up = false;
  const auto loop = [&] {
    const auto caller = std::this_thread::get_id();
    for (int i = 0; i < 20 && !gave_up; ++i) {
      Team team(context, 200e3);
      gave_up = team.size() == 1;
      team.share(2, [&](Team::Queue& queue) {
        if (std::this_thread::get_id() != caller) return std::this_thread::sleep_for(std::chrono::milliseconds(5));
        for (Index task; queue.next(task);) continue;
      });
    }
  };
  std::thread(loop).join();  // A new thread has a new account.
  return gave_up;
}

void test_giving_up(Checker& checker) {
  if (!openmp_version()) return;
  const auto cpus = static_cast<int>(std::thread::hardware_concurrency());
  expect(checker, gives_up_on_idle_workers({nullptr, 1024, true, nullptr}), "the default count heeds the account");
  expect(checker, gives_up_on_idle_workers({nullptr, cpus, false, nullptr}), "a thread for each CPU heeds it");
  expect(checker, !gives_up_on_idle_workers({nullptr, cpus + 1, false, nullptr}), "more than that ignore it");
}

// Remembers the size of each block that it has handed out, and refuses to go past a limit.
struct Heap {
  std::map<void*, std::size_t> blocks;
  std::size_t used = 0, limit = ~std::size_t{0};

  static void* allocate(void* context, std::size_t bytes) {
    Heap& heap = *static_cast<Heap*>(context);
    if (heap.used + bytes > heap.limit) return nullptr;
    heap.used += bytes;
    return heap.blocks.emplace(std::malloc(bytes), bytes).first->first;
  }

  static void release(void* context, void* block, std::size_t) {
    Heap& heap = *static_cast<Heap*>(context);
    heap.used -= heap.blocks.at(block);
    heap.blocks.erase(block);
    std::free(block);
  }
};

void test_cache(Checker& checker) {
  constexpr std::size_t kMiB = 1 << 20;
  Heap heap;
  BlockCache cache({&heap, Heap::allocate, Heap::release});

  cache.release(cache.allocate(1000), 1000);
  expect(checker, heap.used == 0, "a small block is freed at once");
  void* first = cache.allocate(kMiB + 1);
  cache.release(first, kMiB + 1);
  expect(checker, heap.blocks.count(first) && cache.allocate(kMiB + 999) == first, "a block serves a like size");
  expect(checker, heap.blocks.at(first) >= kMiB + 999, "a block that is used again is large enough");
  cache.release(first, kMiB + 999);

  void* many[10];
  for (const bool is_proven : {false, true}) {
    for (void*& block : many) block = cache.allocate(30 * kMiB);
    for (void* block : many) cache.release(block, 30 * kMiB);
    expect(checker, (cache.kept_bytes() > BlockCache::kLeeway) == is_proven, "only a size that comes again is kept");
  }
  expect(checker, heap.used == cache.kept_bytes() && heap.used <= BlockCache::kMostBytes, "the cache is bounded");

  heap.limit = 110 * kMiB;
  void* large = cache.allocate(100 * kMiB);
  expect(checker, large && heap.blocks.size() == 1, "kept blocks give way when memory is short");
  cache.release(large, 100 * kMiB);

  cache.drain();
  expect(checker, heap.used == 0, "a drained cache keeps nothing");
}

}  // namespace

void test_runtime(Checker& checker) {
  test_account(checker);
  test_giving_up(checker);
  test_cache(checker);
}

}  // namespace tc::test
