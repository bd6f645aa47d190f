#include "abi/bundle.hpp"

#include <cstdint>
#include <cstring>

#include "abi/fortran.hpp"
#include "runtime/float_mode.hpp"

namespace tc::abi::bundle {
namespace {

#ifdef __aarch64__
constexpr const char* kCoreType = "OPENBLAS_CORETYPE=ARMV8";
constexpr std::uint64_t kKnownAnswer = 0x13c807218c28123c;
bool has_its_instructions() { return true; }
#else
constexpr const char* kCoreType = "OPENBLAS_CORETYPE=Haswell";
constexpr std::uint64_t kKnownAnswer = 0xbf24f83541c228ee;
bool has_its_instructions() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
#endif

void* library = nullptr;

// A digest of results that change with the kernels, with the blocking of a long sum, and with LAPACK's version.
std::uint64_t answer() {
  const DefaultFloatMode mode;
  constexpr int n = 13, depth = 1100, step = 1, room = depth;
  constexpr double one = 1, zero = 0;
  std::vector<double> a(n * depth), results(n * n + 3 * n), work(room);
  std::uint64_t digest = 1;
  for (double& x : a) {
    digest = digest * 6364136223846793005u + 1;
    x = static_cast<double>(digest >> 11) * 0x1p-53 - 0.5;
  }
  double *const square = results.data(), *const column = square + n * n;
  int info = 0;
  Bundled<double>("gemm")("N", "N", &n, &n, &depth, &one, a.data(), &n, a.data(), &depth, &zero, square, &n);
  Bundled<double>("gemv")("T", &depth, &n, &one, a.data(), &depth, a.data(), &step, &zero, column, &step);
  Bundled<double>("geev")("N", "N", &n, square, &n, column + n, column + 2 * n, a.data(), &n, a.data(), &n, work.data(),
                          &room, &info);
  for (const double x : results) {
    std::uint64_t bits;
    std::memcpy(&bits, &x, sizeof bits);
    digest = (digest ^ bits ^ bits >> 32) * 1099511628211u;
  }
  return digest;
}

}  // namespace

const char* load(const char* path, const std::function<void*(std::string_view)>& replacement_for) {
  if (!has_its_instructions()) return "the bundled OpenBLAS needs a CPU with AVX2";
  library = imports::load_privately(path, {kCoreType, "OPENBLAS_L2_SIZE=512", "OPENBLAS_NUM_THREADS=1",
                                           "OPENBLAS_BLOCK_FACTOR=0", "OPENBLAS_VERBOSE=0"});
  if (!library || !find("openblas_get_num_threads")) return "the bundled OpenBLAS cannot be loaded";
  bool is_bound = true;
  imports::visit_all_slots(library, [&](const imports::Slot& slot) {
    if (void* const function = replacement_for(slot.name)) is_bound &= imports::write_slot(slot, function);
  });
  if (!is_bound) return "this system does not let us change the bundled OpenBLAS's imports";
  const int threads = reinterpret_cast<int (*)()>(find("openblas_get_num_threads"))();
  return threads == 1 && answer() == kKnownAnswer ? nullptr : "the bundled OpenBLAS has not given its known answer";
}

void* find(const std::string& name) { return imports::find(library, (std::string(kPrefix) + name).c_str()); }

}  // namespace tc::abi::bundle
