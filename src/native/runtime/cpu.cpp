#include "runtime/cpu.hpp"

#include <algorithm>

#include "runtime/system.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

// CMake writes this file from its list of instruction sets. Its lines are TC_SET(name, "features") and
// TC_EXTENSION(name, "features", is_another_table), each extension after the set that it extends.
#define TC_SET(name, features)         \
  namespace tc::name {                 \
  void install_convert(KernelTable&);  \
  void install_map(KernelTable&);      \
  void install_scalars(KernelTable&);  \
  void install_reduce(KernelTable&);   \
  void install_gemm(KernelTable&);     \
  void install_dots(KernelTable&);     \
  void install_thin(KernelTable&);     \
  void install_few_rows(KernelTable&); \
  void install_select(KernelTable&);   \
  void install_factor(KernelTable&);   \
  void install_move(KernelTable&);     \
  }
#define TC_EXTENSION(name, features, is_another_table) \
  namespace tc::name {                                 \
  void install_extension(KernelTable&);                \
  }
#include "instruction_sets.inc"
#undef TC_SET
#undef TC_EXTENSION

namespace tc {
namespace {

#if defined(__x86_64__)
// What cpuid leaves in the four registers, or zeros if the CPU has no such leaf.
struct Leaf {
  unsigned a = 0, b = 0, c = 0, d = 0;
};

Leaf leaf_of(unsigned number, unsigned part = 0) {
  Leaf leaf;
  __get_cpuid_count(number, part, &leaf.a, &leaf.b, &leaf.c, &leaf.d);
  return leaf;
}
#endif

// One core's share of a cache of data, or zeros where nobody says.
struct Cache {
  Index bytes = 0, ways = 0;
};

Cache reported_cache(unsigned level) {
#if defined(__x86_64__)
  // Intel and AMD list their caches in the same form, under different leaves.
  for (const unsigned leaf : {4u, 0x8000001du}) {
    unsigned a, b, c, d;
    for (unsigned cache = 0; cache < 8 && __get_cpuid_count(leaf, cache, &a, &b, &c, &d) && (a & 31); ++cache) {
      const Index ways = (b >> 22) + 1, partitions = (b >> 12 & 1023) + 1, line = (b & 4095) + 1, sets = Index{c} + 1;
      const bool holds_code_only = (a & 31) == 2;
      if ((a >> 5 & 7) == level && !holds_code_only) return {ways * partitions * line * sets, ways};
    }
  }
  return {};
#else
  return {level == 2 ? system::l2_bytes() : 0};  // Only the system may read an Arm core's registers.
#endif
}

// On a Zen 3, four streams read memory 1.3 times as fast as one that is prefetched. On a Zen 5, the one is up to 1.25
// times as fast for a long sum, and twice for rows of about a kilobyte.
bool prefers_one_stream() {
#if defined(__x86_64__)
  constexpr unsigned kZen5 = 0x1a;
  const unsigned signature = leaf_of(1).a, family = (signature >> 8 & 15) + (signature >> 20 & 255);
  return leaf_of(0).b == signature_AMD_ebx && family >= kZen5;
#else
  return false;
#endif
}

}  // namespace

std::vector<std::string> cpu_features() {
  std::vector<std::string> found;
  [[maybe_unused]] const auto note = [&](const char* name, bool present) {
    if (present) found.emplace_back(name);
  };
#if defined(__x86_64__)
  // Not __builtin_cpu_supports, whose data is in a runtime library that some toolchains leave empty.
  const Leaf basic = leaf_of(1), extended = leaf_of(7), later = leaf_of(7, 1);
  // An instruction is of use only if the system saves its registers.
  unsigned saved = 0, high;
  if (basic.c & bit_OSXSAVE) asm volatile("xgetbv" : "=a"(saved), "=d"(high) : "c"(0));
  constexpr unsigned kYmmState = 0x06, kZmmState = 0xe6, kAvxVnni = 1 << 4, kAvx512Bf16 = 1 << 5;
  const bool has_ymm = (saved & kYmmState) == kYmmState, has_zmm = (saved & kZmmState) == kZmmState;
  note("avx2", has_ymm && (extended.b & bit_AVX2));
  note("fma", has_ymm && (basic.c & bit_FMA));
  note("avx512f", has_zmm && (extended.b & bit_AVX512F));
  note("avx512bw", has_zmm && (extended.b & bit_AVX512BW));
  note("avx512dq", has_zmm && (extended.b & bit_AVX512DQ));
  note("avx512vl", has_zmm && (extended.b & bit_AVX512VL));
  note("avx512vnni", has_zmm && (extended.c & bit_AVX512VNNI));
  note("avx512vpopcntdq", has_zmm && (extended.c & bit_AVX512VPOPCNTDQ));
  note("f16c", has_ymm && (basic.c & bit_F16C));
  note("avxvnni", has_ymm && (later.a & kAvxVnni));
  // Intel's cores take longer for vdpbf16ps than for the two FMAs that it stands for.
  note("avx512bf16", has_zmm && (later.a & kAvx512Bf16) && leaf_of(0).b == signature_AMD_ebx);
#elif defined(__aarch64__)
  note("neon", true);
  note("dotprod", system::has_arm_dot_product());
#endif
  return found;
}

const std::vector<KernelTable>& kernel_tables() {
  // Never destroyed: a daemon thread may still be in a kernel while the process exits.
  static const auto& tables = *new std::vector<KernelTable>([] {
    const std::vector<std::string> present = cpu_features();
    const auto has = [&](std::initializer_list<const char*> features) {
      return std::all_of(features.begin(), features.end(), [&](const char* feature) {
        return std::find(present.begin(), present.end(), feature) != present.end();
      });
    };
    // Every table starts from the generic one, which alone has the kernels for rare work.
    std::vector<KernelTable> result;
#define TC_SET(set, features)                                       \
  if (has features) {                                               \
    KernelTable table = result.empty() ? KernelTable{} : result[0]; \
    table.name = #set;                                              \
    table.prefers_one_stream = prefers_one_stream();                \
    set::install_convert(table), set::install_map(table);           \
    set::install_reduce(table), set::install_gemm(table);           \
    set::install_dots(table), set::install_thin(table);             \
    set::install_few_rows(table), set::install_select(table);       \
    set::install_factor(table), set::install_move(table);           \
    set::install_scalars(table);                                    \
    result.push_back(table);                                        \
  }
#define TC_EXTENSION(set, features, is_another_table)      \
  if (has features) {                                      \
    if (is_another_table) result.push_back(result.back()); \
    set::install_extension(result.back());                 \
  }
#include "instruction_sets.inc"
    return result;
  }());
  return tables;
}

Index l1_cache_ways() {
  static const Index reported = reported_cache(1).ways;
  return reported;
}

Index l2_cache_size() {
  constexpr Index kTypical = 512 << 10;
  static const Index reported = reported_cache(2).bytes;
  return reported > 0 ? std::clamp(reported, kTypical / 2, kTypical * 4) : kTypical;
}

}  // namespace tc
