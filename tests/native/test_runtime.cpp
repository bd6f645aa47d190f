// The governor of threads on simulated machines, when a team heeds it, and the cache of freed blocks.
#include <cstdlib>
#include <map>
#include <random>
#include <thread>
#include <vector>

#include "checker.hpp"
#include "runtime/block_cache.hpp"
#include "runtime/team.hpp"

namespace tc::test {
namespace {

void expect(Checker& checker, bool holds, const char* promise) {
  checker.require(holds, std::string("it is not true that ") + promise);
}

// A loop's calls, on a machine whose costs are made up. All times are in nanoseconds.
class Simulation {
 public:
  struct Call {
    double work;
    double pace = 1;     // Its time alone, over the guess.
    double pause = 1e3;  // The program's own time after it.
    double waiting = 0;  // What threads cost this call alone.
  };

  // What threads cost, beside their share of the work.
  struct Spell {
    double reading = 0;  // The caller's time to fetch a result from other cores, over the call's time alone.
    double waiting = 0;  // For a worker that has no core.
    int one_in = 1;      // Only one of so many calls waits.
  };

  explicit Simulation(int cores) : cores_(cores) {}

  // The loop's time over what it would take on one thread, and over what it would take with threads for every call.
  struct Ratios {
    double to_alone, to_threaded;
  };

  Ratios run(const std::vector<Call>& loop, const Spell& spell, double duration) {
    const double start = now_;
    double alone = 0, threaded = 0;
    for (std::size_t i = 0; now_ - start < duration; ++i) {
      const Call& call = loop[i % loop.size()];
      const int threads = static_cast<int>(std::min<double>(cores_, Governor::useful_threads(call.work, true)));
      const double time = call.work * call.pace * std::uniform_real_distribution(0.8, 1.2)(random_);
      const double shared =
          time / threads + 1500 + 250 * threads + call.waiting + (random_() % spell.one_in ? 0 : spell.waiting);
      const bool uses_threads = governor_.begin(call.work, now_);
      const double waking = now_ - last_threaded_ > kSpin ? kWaking : 0;
      now_ += uses_threads ? waking + shared : time + (was_threaded_ ? time : 0);
      governor_.end(now_);
      if (uses_threads) last_threaded_ = now_;
      now_ += call.pause + (uses_threads ? spell.reading * time : 0);
      was_threaded_ = uses_threads;
      alone += time + call.pause;
      threaded += shared + call.pause + spell.reading * time + (call.pause > kSpin ? kWaking : 0);
    }
    return {(now_ - start) / alone, (now_ - start) / threaded};
  }

 private:
  static constexpr double kSpin = 200e3, kWaking = 100e3;

  int cores_;
  Governor governor_;
  double now_ = 0, last_threaded_ = -1e9;
  bool was_threaded_ = false;
  std::minstd_rand random_;
};

void test_governor(Checker& checker) {
  const std::vector<Simulation::Call> loops[] = {
      {{12e3}},
      {{30e3, 4}},
      {{100e3, 0.7}},
      {{1e6, 2}},
      {{10e3}, {10e3, 2}, {14e3}, {10e3, 1, 30e3}},
      {{10e3}, {10e3}, {10e3}, {10e3, 1, 300e3}},
      {{20e3}, {400e3, 3}, {20e3}, {60e3, 1, 20e3}},
  };
  const Simulation::Spell bad_spells[] = {{1.5}, {0.7, 3e3}, {0, 400e3}, {0, 4e6, 20}};
  for (const int cores : {2, 16, 64}) {
    for (const auto& loop : loops) {
      for (const auto& spell : bad_spells) {
        Simulation from_start(cores), later(cores);
        expect(checker, from_start.run(loop, spell, 10e9).to_alone < 1.15, "a bad spell from the start costs little");
        expect(checker, later.run(loop, {}, 1e9).to_threaded < 1.06, "threads that pay are nearly always used");
        expect(checker, later.run(loop, spell, 1e9).to_alone < 1.15, "a bad spell is noticed");
        expect(checker, later.run(loop, {}, 1e9).to_threaded < 1.12, "the end of a spell is noticed");
      }
    }
    const std::vector<Simulation::Call> bursts = {{1e6}, {1e6}, {1e6}, {1e6, 1, 30e6}};
    expect(checker, Simulation(cores).run(bursts, {}, 10e9).to_threaded < 1.02, "a long pause is no fault of threads");
    const std::vector<Simulation::Call> one_loser = {{1e6, 1, 1e3, 5e6}, {0.7e6}, {0.7e6}, {0.7e6}};
    expect(checker, Simulation(cores).run(one_loser, {}, 10e9).to_alone < 1.15, "one call that loses is found");
    Simulation changing(cores);
    changing.run({{10.5e3, 5}}, {}, 1e9);
    expect(checker, changing.run({{10e3}}, {1.5}, 100e6).to_alone < 1.15, "another operation's pace is soon replaced");
    Simulation mixed(cores);
    mixed.run({{10e3}}, {1.5}, 1e9);
    expect(checker, mixed.run({{2e6}}, {}, 20e6).to_threaded < 1.02, "small calls that lose hold back no large ones");
  }
  const auto useful = [](double work, bool in_loop) {
    return static_cast<int>(Governor::useful_threads(work, in_loop));
  };
  expect(checker, useful(8e3, true) == 2 && useful(64e3, true) == 16, "short calls take a thread for each 4 us");
  expect(checker, useful(256e3, true) == 32 && useful(1.1e6, true) >= 64, "a wide barrier needs more work");
  expect(checker, useful(100e3, false) < 2 && useful(5e6, false) >= 64, "waking workers needs more still");
}

// Whether some call of a loop stays on one thread. Each takes its guessed time at least, so a rest must come.
bool rests(const Context& context) {
  bool rested = false;
  const auto loop = [&] {
    for (int i = 0; i < 50 && !rested; ++i) {
      const Team team(context, 200e3);
      rested = team.size() == 1;
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  };
  std::thread(loop).join();  // A new thread has a new governor.
  return rested;
}

void test_heeding(Checker& checker) {
  if (!openmp_version()) return;
  const auto cpus = static_cast<int>(std::thread::hardware_concurrency());
  expect(checker, rests({nullptr, 1024, true, nullptr}), "the default count heeds the governor");
  expect(checker, rests({nullptr, cpus, false, nullptr}), "a thread for each CPU heeds it");
  expect(checker, !rests({nullptr, cpus + 1, false, nullptr}), "more than that ignore it");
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
  test_governor(checker);
  test_heeding(checker);
  test_cache(checker);
}

}  // namespace tc::test
