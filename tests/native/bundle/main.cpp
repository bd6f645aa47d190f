// Loads the OpenBLAS at the given path, which must give its known answer.
#include <cstdio>

#include "abi/blas_imports.hpp"
#include "runtime/cpu.hpp"

int main(int, char** arguments) {
  tc::abi::prepare_blas(tc::kernel_tables().back(), arguments[1], [](void (*work)()) { work(); });
  const char* const fault = tc::abi::blas_fault();
  std::puts(fault ? fault : "The bundled OpenBLAS has given its known answer.");
  return fault != nullptr;
}
