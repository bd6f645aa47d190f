// Says which of other libraries' imports are BLAS's and LAPACK's, and where each is to go.
#pragma once

#include <string>
#include <vector>

#include "imports/format.hpp"
#include "kernel_table.hpp"

namespace tc::abi {

// Comes before all else here. `path` is the bundled OpenBLAS's. `alone(work)` must call `work` while no other thread
// changes the environment or forks.
void prepare_blas(const KernelTable& kernels, const std::string& path, void (*alone)(void (*work)()));

// Loads the bundled OpenBLAS if that has not been tried. Gives null, or why it cannot be used.
const char* blas_fault();

// An `imports::Chooser`. It is called as `alone` would call it.
void* blas_replacement(const imports::Slot& slot);

// The paths of libraries that call a BLAS whose integers have 64 bits. Of that, only NumPy's few routines are replaced.
std::vector<std::string> users_of_wide_blas();

}  // namespace tc::abi
