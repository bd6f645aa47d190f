// The C library's rounded functions, with its signatures, special values, errno and floating-point flags, and our bits.
#pragma once

#include <vector>

#include "imports/imports.hpp"
#include "kernel_table.hpp"

namespace tc::abi {

// They run on these kernels until the next call.
std::vector<imports::Replacement> libm_functions(const KernelTable& kernels);

}  // namespace tc::abi
