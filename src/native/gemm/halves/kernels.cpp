// The microkernel for pairs of bfloat16. The instruction takes the high half of a cell first, so each pair is packed
// the other way round, and the chain then ascends as the order demands. formats.cpp keeps subnormals away from it.
#include "gemm/cells.hpp"
#include "gemm/microkernel.hpp"
#include "simd/bfloat16_pairs.hpp"

namespace tc::TC_ISA {
namespace {

void exchange_halves(char* cells, const char* pairs, Index count) {
  using L = Lanes<u32>;
  const auto exchanged = [](Vec<u32> v) TC_LAMBDA { return v << 16 | v >> 16; };
  for (; count >= L::count; count -= L::count, cells += kVectorBytes, pairs += kVectorBytes) {
    L::write(cells, exchanged(L::read(pairs)));
  }
  if (count) L::write(cells, exchanged(L::read(pairs, count)), count);
}

void exchanged_along(char* cells, const char* values, Index count, int) {
  const Index pairs = count / 2;
  exchange_halves(cells, values, pairs);
  if (count % 2) store(cells + 4 * pairs, u32{load<u16>(values + 4 * pairs)} << 16);
}

void exchanged_across(char* cells, const char* values, Index row, Index count, Index width, int) {
  encode_across<u16>(cells, values, row, count, width, 0);
  exchange_halves(cells, cells, width);
}

}  // namespace

void install_extension(KernelTable& table) {
  using Chain = SingleChain<float, add_bfloat16_products>;
  table.gemm[kFormatBFloat16Pairs] = make_kernel<Chain>(kBFloat16, kFloat32, 2, exchanged_along, exchanged_across);
}

}  // namespace tc::TC_ISA
