// Products through the CBLAS library that another module of the process has already loaded.
#pragma once

#include <string>

#include "gemm/matmul.hpp"

namespace tc {

// Looks for CBLAS among the libraries that the loaded module at `path` depends on. Returns a description of the one
// that it found, or nothing.
std::string find_blas(const char* path);

// As `matmul`, but returns false, having written nothing, if BLAS cannot take these types, layouts or scalars.
bool blas_matmul(const Context& context, DType compute, const View& a, const View& b, const View& out,
                 const Epilogue& epilogue);

}  // namespace tc
