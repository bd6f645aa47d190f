// How many threads a call may use. Any thread may ask, with or without the interpreter's lock.
#pragma once

#include "runtime/context.hpp"

namespace tc::call {

// Who has set the default count.
enum Authority {
  kMachine,  // Nobody has, so it is a ceiling on the CPUs that the caller may use.
  kOpenMp,
  kProgram,  // It has named tensorcore, which outranks what it says to NumPy's BLAS.
};
void set_default_threads(int threads, Authority authority);

// Calls that stand in for NumPy's obey the limits on NumPy's BLAS, which the loaded module at `path` links to.
// `named` is the count that the environment gives to BLAS, and `inherited` the one that it gives to OpenMP, or 0.
void follow_blas(const char* path, int named, int inherited);

struct ThreadState {
  int chosen_threads = 0;     // By `tc.options`, or 0.
  bool is_for_numpy = false;  // Python code is answering one of NumPy's calls.
};
ThreadState& this_thread();

// Sets all but `kernels` and `interrupted`.
void set_threads(Context& context, ThreadState state);

}  // namespace tc::call
