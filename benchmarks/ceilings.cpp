// Measures what this machine can do at best, using none of tensorcore's code. ceilings.py builds and runs it.
// Prints one line for each ceiling: its name, then operations or bytes a second on all threads together.
#include <omp.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#else
#error "The ceilings need AVX2, AVX-512 or NEON."
#endif

namespace {

// There are as many chains as the registers allow, so that no instruction waits for the one before it.
#if defined(__AVX512BW__)
constexpr std::size_t kWidth = 64, kChains = 24;
#define X86(name) _mm512_##name
#elif defined(__AVX2__)
constexpr std::size_t kWidth = 32, kChains = 12;
#define X86(name) _mm256_##name
#else
constexpr std::size_t kWidth = 16, kChains = 24;
#endif

using Floats [[gnu::vector_size(kWidth)]] = float;
using Doubles [[gnu::vector_size(kWidth)]] = double;
using Ints [[gnu::vector_size(kWidth)]] = std::uint32_t;
using Bits [[gnu::vector_size(kWidth)]] = long long;

constexpr int kRounds = 7;
constexpr std::size_t kHugePage = 2 << 20;
// With the gap between them, streams do not fall on the same sets of a cache.
constexpr std::size_t kMostStreams = 8, kGap = 320;

// Makes the compiler forget a register's value, so that it can neither hoist nor drop the work.
template <class V>
void forget(V& x) {
#ifdef X86
  asm volatile("" : "+v"(x));
#else
  asm volatile("" : "+w"(x));
#endif
}

#ifdef X86
#if defined(__AVX512VNNI__) || defined(__AVXVNNI__)
constexpr int kInt16Products = kWidth / 2, kInt8Products = kWidth;
Ints add_int16_products(Ints sum, Ints a, Ints b) { return Ints(X86(dpwssd_epi32)(Bits(sum), Bits(a), Bits(b))); }
Ints add_int8_products(Ints sum, Ints a, Ints b) { return Ints(X86(dpbusd_epi32)(Bits(sum), Bits(a), Bits(b))); }
#else
// The only 8-bit multiply-add here saturates, so exact products of bytes take the 16-bit one.
constexpr int kInt16Products = kWidth / 2, kInt8Products = kInt16Products;
Ints add_int16_products(Ints sum, Ints a, Ints b) { return sum + Ints(X86(madd_epi16)(Bits(a), Bits(b))); }
Ints add_int8_products(Ints sum, Ints a, Ints b) { return add_int16_products(sum, a, b); }
#endif
void store_past_cache(Floats* to, Floats x) { X86(stream_ps)(reinterpret_cast<float*>(to), x); }
#else
constexpr int kInt16Products = 4;
Ints add_int16_products(Ints sum, Ints a, Ints b) { return vmlal_high_u16(sum, uint16x8_t(a), uint16x8_t(b)); }
#ifdef __ARM_FEATURE_DOTPROD
constexpr int kInt8Products = 16;
Ints add_int8_products(Ints sum, Ints a, Ints b) { return vdotq_u32(sum, uint8x16_t(a), uint8x16_t(b)); }
#else
constexpr int kInt8Products = kInt16Products;
Ints add_int8_products(Ints sum, Ints a, Ints b) { return add_int16_products(sum, a, b); }
#endif
// These cores notice a run of stores, and bypass the cache by themselves.
void store_past_cache(Floats* to, Floats x) { *to = x; }
#endif

#ifdef __AVX512BF16__
constexpr int kBfloat16Products = kWidth / 2;
Floats add_bfloat16_products(Floats sum, Floats a, Floats b) { return _mm512_dpbf16_ps(sum, __m512bh(a), __m512bh(b)); }
#else
constexpr int kBfloat16Products = kWidth / 4;
Floats add_bfloat16_products(Floats sum, Floats a, Floats b) { return sum + a * b; }
#endif

// Every thread repeats `pass`, which returns the work that it did, for `seconds`. Gives the best round's rate.
template <class Pass>
double rate(double seconds, Pass pass) {
  double best = 0;
  for (int round = 0; round < kRounds; ++round) {
    double work = 0;
    const double start = omp_get_wtime();
#pragma omp parallel reduction(+ : work)
    do work += pass();
    while (omp_get_wtime() - start < seconds);
    best = std::max(best, work / (omp_get_wtime() - start));
  }
  return best;
}

// A product counts as two operations, with its addition.
template <class V, class Step>
double arithmetic(double seconds, int products, Step step) {
  return rate(seconds, [=] {
    constexpr int kRepeats = 20000;
    V sums[kChains] = {}, a = V{} + 1, b = a;
    forget(b);
    for (int i = 0; i < kRepeats; ++i) {
#pragma GCC unroll 24
      for (V& sum : sums) {
        forget(a);
        V next = step(sum, a, b);
        forget(next);
        sum = next;
      }
    }
    return 2.0 * products * kChains * kRepeats;
  });
}

// Advised as NumPy advises its large arrays. The kernel gives huge pages only to the aligned part.
struct Mapping {
  std::size_t length;
  void* base;
  char* data;

  explicit Mapping(std::size_t bytes) : length(bytes + 2 * kHugePage) {
    base = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED) {
      std::perror("mmap");
      std::exit(1);
    }
    madvise(base, length, MADV_HUGEPAGE);
    data = static_cast<char*>(base) + -reinterpret_cast<std::uintptr_t>(base) % kHugePage;
  }
  Mapping(const Mapping&) = delete;
  ~Mapping() { munmap(base, length); }
};

enum Traffic { kRead, kCopy, kCopyPastCache };

// Passes over `bytes`, of which a copy reads one half and writes the other. Returns the bytes moved.
template <Traffic kTraffic, std::size_t kStreams>
double traverse(char* data, std::size_t bytes) {
  constexpr std::size_t kParts = kTraffic == kRead ? kStreams : 2 * kStreams, kLine = 64 / kWidth, kStep = 2 * kLine;
  const std::size_t length = bytes / kParts / kWidth / kStep * kStep, stride = length + kGap / kWidth;
  Floats* const from = reinterpret_cast<Floats*>(data);
  Floats* const to = from + kStreams * stride;
  for (std::size_t i = 0; i < length; i += kStep) {
#pragma GCC unroll 8
    for (std::size_t stream = 0; stream < kStreams; ++stream) {
#pragma GCC unroll 8
      for (std::size_t j = 0; j < kStep; ++j) {
        const std::size_t at = stream * stride + i + j;
        Floats x = from[at];
        forget(x);
        if (kTraffic == kCopy) to[at] = x;
        if (kTraffic == kCopyPastCache) store_past_cache(to + at, x);
      }
    }
  }
  return static_cast<double>(kParts * length * kWidth);
}

void bandwidth(double seconds, const char* level, std::size_t bytes) {
  const std::size_t threads = omp_get_max_threads(), each = bytes / threads;
  const std::size_t stride = (each + 2 * kMostStreams * kGap + kHugePage - 1) / kHugePage * kHugePage;
  const Mapping memory(threads * stride);
  const auto mine = [&] { return memory.data + omp_get_thread_num() * stride; };
#pragma omp parallel
  std::memset(mine(), 1, stride);
  const auto best = [&](auto... ways) { return std::max({rate(seconds, [&] { return ways(mine(), each); })...}); };
  std::printf("%s_read %g\n", level,
              best(traverse<kRead, 1>, traverse<kRead, 2>, traverse<kRead, 4>, traverse<kRead, kMostStreams>));
  std::printf("%s_copy %g\n", level,
              best(traverse<kCopy, 1>, traverse<kCopy, 4>, traverse<kCopyPastCache, 1>, traverse<kCopyPastCache, 2>,
                   traverse<kCopyPastCache, 4>));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 6) {
    std::fprintf(stderr, "usage: %s THREADS SECONDS_A_ROUND L2_BYTES LLC_BYTES MEMORY_BYTES\n", argv[0]);
    return 2;
  }
  omp_set_num_threads(std::atoi(argv[1]));
  const double seconds = std::atof(argv[2]);
  const auto multiply_add = [](auto sum, auto a, auto b) { return sum + a * b; };
  const auto bfloat16 = [](Floats sum, Floats a, Floats b) { return add_bfloat16_products(sum, a, b); };
  const auto int16 = [](Ints sum, Ints a, Ints b) { return add_int16_products(sum, a, b); };
  const auto int8 = [](Ints sum, Ints a, Ints b) { return add_int8_products(sum, a, b); };
  std::printf("float32 %g\n", arithmetic<Floats>(seconds, kWidth / 4, multiply_add));
  std::printf("float64 %g\n", arithmetic<Doubles>(seconds, kWidth / 8, multiply_add));
  std::printf("bfloat16 %g\n", arithmetic<Floats>(seconds, kBfloat16Products, bfloat16));
  std::printf("int8 %g\n", arithmetic<Ints>(seconds, kInt8Products, int8));
  std::printf("int16 %g\n", arithmetic<Ints>(seconds, kInt16Products, int16));
  std::printf("int32 %g\n", arithmetic<Ints>(seconds, kWidth / 4, multiply_add));
  std::printf("int64 %g\n", arithmetic<Bits>(seconds, kWidth / 8, multiply_add));
  bandwidth(seconds, "l2", std::atoll(argv[3]));
  bandwidth(seconds, "llc", std::atoll(argv[4]));
  bandwidth(seconds, "memory", std::atoll(argv[5]));
}
