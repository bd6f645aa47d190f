#include "runtime/cpu.hpp"

#include <unistd.h>

#include <algorithm>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

// CMake writes this file from its list of instruction sets. Its lines are TC_SET(name, "features") and
// TC_BYTE_DOT_SET(name, "features"), each extension after the set that it extends.
#define TC_SET(name, features)        \
  namespace tc::name {                \
  void install_convert(KernelTable&); \
  void install_map(KernelTable&);     \
  void install_reduce(KernelTable&);  \
  void install_gemm(KernelTable&);    \
  void install_pairs(KernelTable&);   \
  void install_thin(KernelTable&);    \
  }
#define TC_BYTE_DOT_SET(name, features) \
  namespace tc::name {                  \
  void install_byte_dot(KernelTable&);  \
  }
#include "instruction_sets.inc"
#undef TC_SET
#undef TC_BYTE_DOT_SET

namespace tc {

std::vector<std::string> cpu_features() {
  std::vector<std::string> found;
  [[maybe_unused]] const auto note = [&](const char* name, bool present) {
    if (present) found.emplace_back(name);
  };
#if defined(__x86_64__)
  // The builtin also checks that the operating system saves the registers. Not every compiler knows the last two.
  __builtin_cpu_init();
  note("avx2", __builtin_cpu_supports("avx2"));
  note("fma", __builtin_cpu_supports("fma"));
  note("avx512f", __builtin_cpu_supports("avx512f"));
  note("avx512bw", __builtin_cpu_supports("avx512bw"));
  note("avx512dq", __builtin_cpu_supports("avx512dq"));
  note("avx512vl", __builtin_cpu_supports("avx512vl"));
  note("avx512vnni", __builtin_cpu_supports("avx512vnni"));
  unsigned a, b, c, d;
  note("f16c", __get_cpuid(1, &a, &b, &c, &d) && (c & bit_F16C));
  note("avxvnni", __get_cpuid_count(7, 1, &a, &b, &c, &d) && (a & (1u << 4)));
#elif defined(__aarch64__)
  note("neon", true);
#if defined(__linux__)
  note("dotprod", getauxval(AT_HWCAP) & HWCAP_ASIMDDP);
#elif defined(__APPLE__)
  note("dotprod", true);
#endif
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
    set::install_convert(table), set::install_map(table);           \
    set::install_reduce(table), set::install_gemm(table);           \
    set::install_pairs(table), set::install_thin(table);            \
    result.push_back(table);                                        \
  }
#define TC_BYTE_DOT_SET(set, features) \
  if (has features) {                  \
    KernelTable table = result.back(); \
    set::install_byte_dot(table);      \
    result.push_back(table);           \
  }
#include "instruction_sets.inc"
    return result;
  }());
  return tables;
}

Index l2_cache_size() {
  constexpr Index kTypical = 512 << 10;
#ifdef _SC_LEVEL2_CACHE_SIZE
  static const Index reported = sysconf(_SC_LEVEL2_CACHE_SIZE);
  if (reported > 0) return std::clamp(reported, kTypical / 2, kTypical * 4);
#endif
  return kTypical;
}

}  // namespace tc
