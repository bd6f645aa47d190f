// The microkernel for pairs of bfloat16. The instruction takes the high half of a cell first, so each pair is packed
// the other way round, and the chain then ascends as the order demands. formats.cpp keeps subnormals away from it.
#include "gemm/cells.hpp"
#include "gemm/microkernel.hpp"
#include "simd/bfloat16_pairs.hpp"

namespace tc::TC_ISA {
namespace {

void exchange_halves(char* cells, Index count) {
  for (Index i = 0; i < count; ++i) {
    const u32 cell = load<u32>(cells + 4 * i);
    store(cells + 4 * i, cell << 16 | cell >> 16);
  }
}

void exchanged_along(char* cells, const char* values, Index count, int) {
  encode_along<u16>(cells, values, count, 0);
  exchange_halves(cells, ceil_div(count, 2));
}

void exchanged_across(char* cells, const char* values, Index row, Index count, Index width, int) {
  encode_across<u16>(cells, values, row, count, width, 0);
  exchange_halves(cells, width);
}

}  // namespace

void install_extension(KernelTable& table) {
  using Chain = SingleChain<float, add_bfloat16_products>;
  table.gemm[kFormatBFloat16Pairs] = make_kernel<Chain>(kBFloat16, kFloat32, 2, exchanged_along, exchanged_across);
}

}  // namespace tc::TC_ISA
