#include "factor/table.hpp"

#include <cstring>
#include <stdexcept>

#define TC_EXTENSION(name, features, is_another_table)
#define TC_SET(name, features)                   \
  namespace tc::name {                           \
  extern const factor::FactorTable kFactorTable; \
  }
#include "instruction_sets.inc"
#undef TC_SET

namespace tc::factor {

const FactorTable& factor_table(const KernelTable& kernels) {
#define TC_SET(set, features) \
  if (std::strcmp(kernels.name, #set) == 0) return set::kFactorTable;
#include "instruction_sets.inc"
  throw std::logic_error("an instruction set has no kernels for factorisations");
}

}  // namespace tc::factor
