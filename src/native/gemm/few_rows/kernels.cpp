// Fills the table's kernels for a few rows times a packed matrix. Compiled once per instruction set.
#include "gemm/few_rows/tiles.hpp"

namespace tc::TC_ISA {
namespace {

template <bool IsWanted>
void install([[maybe_unused]] KernelTable& table) {
  if constexpr (IsWanted) {
    table.few_rows[kFormatFloat64][kFloat64] = &kFewRows<RealReader<double>>;
    table.few_rows[kFormatFloat32][kFloat32] = &kFewRows<RealReader<float>>;
    table.few_rows[kFormatFloat32][kFloat16] = &kFewRows<RealReader<Float16>>;
    table.few_rows[kFormatFloat32][kBFloat16] = &kFewRows<RealReader<BFloat16>>;
    table.few_rows[kFormatFloat32][kInt8] = &kFewRows<BytesAsFloats<i32>>;
    table.few_rows[kFormatFloat32][kUInt8] = &kFewRows<BytesAsFloats<u32>>;
    table.few_rows[kFormatInt16Pairs][kInt8] = &kFewRows<BytesAsPairs<i16>>;
    table.few_rows[kFormatInt16Pairs][kUInt8] = &kFewRows<BytesAsPairs<u16>>;
  }
}

}  // namespace

void install_few_rows(KernelTable& table) { install<kIsTuned>(table); }

}  // namespace tc::TC_ISA
