// What the routines that stand in front of the bundled BLAS and LAPACK share.
//
// Each takes a call only if it is large and valid. Any other goes to the bundled routine, which also reports the
// faults. The choice follows from the arguments' shapes alone, so it is the same on every machine.
#pragma once

#include <complex>
#include <string>
#include <vector>

#include "abi/bundle.hpp"
#include "imports/imports.hpp"
#include "runtime/context.hpp"

namespace tc::abi {

// By their names without the bundled library's prefix.
using Routines = std::vector<std::pair<std::string, void*>>;
void add_blas(Routines& routines);
void add_lapack(Routines& routines);

using Integer = const int*;
using Letter = const char*;

template <class T>
using Real = decltype(std::abs(T{}));
template <class T>
constexpr bool kIsComplex = !std::is_same_v<T, Real<T>>;
template <class T>
constexpr bool kIsDouble = std::is_same_v<Real<T>, double>;

template <class T>
std::string name_for(const char* stem) {
  return std::string(1, "sdcz"[kIsDouble<T> + 2 * kIsComplex<T>]) + stem;
}

template <class T, class Function>
void add(Routines& routines, const char* stem, Function* function) {
  routines.emplace_back(name_for<T>(stem) + "_", reinterpret_cast<void*>(function));
}

// Fortran expects the length of each letter after the arguments.
template <class... Arguments>
void call_fortran(void* function, Arguments... arguments) {
  using Length = std::size_t;
  reinterpret_cast<void (*)(Arguments..., Length, Length, Length, Length)>(function)(arguments..., 1, 1, 1, 1);
}

template <class T>
class Bundled {
 public:
  explicit Bundled(const char* stem) : function_(bundle::find(name_for<T>(stem) + "_")) {}

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    call_fortran(function_, arguments...);
  }

 private:
  void* function_;
};

inline char upper(Letter letter) { return static_cast<char>(*letter & ~0x20); }
inline bool is_one_of(Letter letter, std::string_view letters) { return letters.find(upper(letter)) != letters.npos; }

// From this many multiplications on, a call is ours. Like every threshold here, it is part of the results' definition.
inline bool is_large(double m, double n, double k) { return m > 0 && n > 0 && m * n * k >= 64 * 64 * 64; }

// With the threads that NumPy's calls have on this thread.
Context context_for_libraries();

// op(a) x = alpha b, or x op(a) = alpha b, in b's place.
template <class T>
void trsm(Letter side, Letter part, Letter op, Letter diagonal, Integer m, Integer n, const T* alpha, const T* a,
          Integer lda, T* b, Integer ldb) noexcept;

}  // namespace tc::abi
