#include "abi/blas_imports.hpp"

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstring>
#include <mutex>
#include <set>
#include <unordered_map>

#include "abi/fortran.hpp"
#include "abi/libm.hpp"
#include "call/settings.hpp"

namespace tc::abi {
namespace {

// The BLAS that a library is linked to.
enum Provider { kNone, kNarrow, kMkl, kWide };

// Never destroyed: a daemon thread may call BLAS while the process exits.
struct State {
  const KernelTable* kernels = nullptr;
  std::string path;
  void (*alone)(void (*)()) = nullptr;
  std::once_flag loading;
  std::atomic<bool> was_tried{false};
  const char* fault = nullptr;
  std::unordered_map<std::string, void*> ours;
  std::mutex mutex;  // For `wide_users`.
  std::set<std::string> wide_users;
  std::string asked;  // The library and the prefix that `provider` was last found for.
  Provider provider = kNone;
}& state = *new State;

bool remove_prefix(std::string_view& name, std::string_view prefix) {
  const bool has_it = name.substr(0, prefix.size()) == prefix;
  if (has_it) name.remove_prefix(prefix.size());
  return has_it;
}

bool remove_suffix(std::string_view& name, std::string_view suffix) {
  const bool has_it = name.size() > suffix.size() && name.substr(name.size() - suffix.size()) == suffix;
  if (has_it) name.remove_suffix(suffix.size());
  return has_it;
}

void* ours_for(std::string_view name) {
  const auto found = state.ours.find(std::string(name));
  return found == state.ours.end() ? nullptr : found->second;
}

void load() {
  std::call_once(state.loading, [] {
    Routines routines;
    add_blas(routines);
    add_lapack(routines);
    state.ours.insert(routines.begin(), routines.end());
    std::unordered_map<std::string_view, void*> functions;
    for (const auto& [name, function] : libm_functions(*state.kernels)) functions[name] = function;
    state.fault = bundle::load(state.path.c_str(), [&](std::string_view name) -> void* {
      if (remove_prefix(name, bundle::kPrefix)) return ours_for(name);
      return functions.count(name) ? functions[name] : nullptr;
    });
    state.was_tried = true;
  });
}

// A name does not show the width of the integers. This count is 1 in 32 bits, and negative in 64.
Provider provider_of(void* library, const std::string& prefix) {
  void* const scale = imports::find_import(library, (prefix + "dscal_").c_str());
  if (!scale) return kNone;
  const std::int64_t count = -(std::int64_t{1} << 32) + 1, step = 1;
  double factor = 2, x = 1;
  call_fortran(scale, &count, &factor, &x, &step);
  return x == 1 ? kWide : imports::find_import(library, "MKL_Get_Version") ? kMkl : kNarrow;
}

// ---- The routines through which NumPy's wheels reach LAPACK for `eig`, and for its draws. Their integers are wide.

using Wide = std::int64_t;

struct Narrowed {
  int value;
  Wide* result;
  ~Narrowed() {
    if (result) *result = value;
  }
  int* get() { return &value; }
};

struct AsItIs {
  void* pointer;
  void* get() { return pointer; }
};

Narrowed narrowed(const Wide* x) { return {static_cast<int>(std::clamp<Wide>(*x, INT_MIN, INT_MAX)), nullptr}; }
Narrowed narrowed(Wide* result) { return {0, result}; }
AsItIs narrowed(void* x) { return {x}; }

// The third argument is the matrix's size. Past `Largest`, NumPy's own routine runs.
template <const char* Stem, int Largest, class First, class Second, class... Rest>
struct WideRoutine {
  static inline void* numpys = nullptr;

  static void call(First first, Second second, const Wide* n, Rest... rest) noexcept {
    if (*n > Largest || blas_fault()) return call_fortran(numpys, first, second, n, rest...);
    static void* const bundled = bundle::find(Stem);
    call_fortran(bundled, narrowed(first).get(), narrowed(second).get(), narrowed(n).get(), narrowed(rest).get()...);
  }
};

constexpr char kRealEig[] = "dgeev_", kComplexEig[] = "zgeev_", kSvd[] = "dgesdd_", kEigh[] = "dsyevd_";
// Of a draw's factors only the signs count, which must be those that NumPy's own LAPACK gives. Up to this size every
// version gives the same, and rounding may decide. Beyond it, the version decides more often than the CPU does.
// accelerator/draws.py has the same number, to tell the report.
constexpr int kLargestDrawn = 25;
using In = const Wide*;
using Any = void*;
using RealEig = WideRoutine<kRealEig, INT_MAX, Any, Any, Any, In, Any, Any, Any, In, Any, In, Any, In, Wide*>;
using ComplexEig = WideRoutine<kComplexEig, INT_MAX, Any, Any, Any, In, Any, Any, In, Any, In, Any, In, Any, Wide*>;
using Svd = WideRoutine<kSvd, kLargestDrawn, Any, In, Any, In, Any, Any, In, Any, In, Any, In, Any, Wide*>;

struct Eigh : WideRoutine<kEigh, kLargestDrawn, Any, Any, Any, In, Any, Any, In, Any, In, Wide*> {
  // A query's answer is the first of the integers, whose upper half the bundled routine leaves alone.
  static void call(Any job, Any part, In n, Any a, In lda, Any values, Any work, In room, Wide* integers, In count,
                   Wide* info) noexcept {
    integers[0] = 0;
    WideRoutine::call(job, part, n, a, lda, values, work, room, integers, count, info);
  }
};

template <class Routine>
void* installed(const imports::Slot& slot) {
  Routine::numpys = imports::find_import(slot.handle, slot.name.data());
  return Routine::numpys ? reinterpret_cast<void*>(Routine::call) : nullptr;
}

void* wide_replacement(const imports::Slot& slot, std::string_view name) {
  if (name == kRealEig) return installed<RealEig>(slot);
  if (name == kComplexEig) return installed<ComplexEig>(slot);
  if (name == kSvd) return installed<Svd>(slot);
  return name == kEigh ? installed<Eigh>(slot) : nullptr;
}

void note_wide_user(const imports::Slot& slot) {
  const std::lock_guard<std::mutex> lock(state.mutex);
  state.wide_users.emplace(slot.library);
}

// Such as dgemm_, ilaenv_, cblas_ddot or LAPACKE_dgesv. The bundled library then says whether it is a routine.
bool looks_like_routine(std::string_view name) {
  if (remove_prefix(name, "cblas_") || remove_prefix(name, "LAPACKE_")) return true;
  const bool is_fortran = remove_suffix(name, "_") && name.size() >= 4 && std::strchr("sdczil", name[0]);
  return is_fortran && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == name.npos;
}

// MKL returns their results in another way than gfortran does.
bool returns_complex(std::string_view name) {
  const std::string_view stem = name.substr(1);
  return std::strchr("cz", name[0]) && (stem == "dotc_" || stem == "dotu_" || stem == "ladiv_");
}

}  // namespace

void prepare_blas(const KernelTable& kernels, const std::string& path, void (*alone)(void (*)())) {
  if (state.kernels) return;
  state.kernels = &kernels;
  state.path = path;
  state.alone = alone;
}

const char* blas_fault() {
  if (!state.was_tried) state.alone(load);
  return state.fault;
}

void* blas_replacement(const imports::Slot& slot) {
  std::string_view name = slot.name;
  const std::string_view prefix = remove_prefix(name, bundle::kPrefix) ? bundle::kPrefix : "";
  const bool is_wide = remove_suffix(name, "64_");
  if (!looks_like_routine(name)) return nullptr;
  if (is_wide) {
    note_wide_user(slot);
    return wide_replacement(slot, name);
  }
  const bool is_numpys = slot.library.find("/_umath_linalg.") != slot.library.npos;
  if (is_numpys && (name == kSvd || name == kEigh)) return nullptr;
  if (std::string asked = std::string(slot.library).append(prefix); asked != state.asked) {
    state.provider = provider_of(slot.handle, std::string(prefix));
    state.asked = std::move(asked);
  }
  if (state.provider == kWide) note_wide_user(slot);
  if (state.provider == kNone || state.provider == kWide || (state.provider == kMkl && returns_complex(name)))
    return nullptr;
  load();
  if (state.fault) return nullptr;
  void* const ours = ours_for(name);
  return ours ? ours : bundle::find(std::string(name));
}

std::vector<std::string> users_of_wide_blas() {
  const std::lock_guard<std::mutex> lock(state.mutex);
  return {state.wide_users.begin(), state.wide_users.end()};
}

Context context_for_libraries() {
  Context context = {state.kernels, 1, false, nullptr};
  call::set_threads(context, {call::this_thread().chosen_threads, true});
  return context;
}

}  // namespace tc::abi
