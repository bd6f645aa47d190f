// The kernels that gain from a dot-product instruction for bytes. Compiled once per set that has such an extension.
#include "gemm/cells.hpp"
#include "gemm/few_rows/tiles.hpp"
#include "gemm/microkernel.hpp"
#include "reduce/widening.hpp"

namespace tc::TC_ISA {
namespace {

struct BytesAsQuads : QuadReader<u32, 1> {
  static TC_INLINE V read(const char* p, int) { return load<V>(p); }
  static TC_INLINE V add(V sum, V a, V b) { return add_quad_products(sum, a, b); }
};

}  // namespace

void install_extension(KernelTable& table) {
  table.byte_products = kByteProducts;
  table.gemm[kFormatInt16Pairs] =
      make_kernel<SingleChain<u32, add_pair_products>>(kInt16, kInt32, 2, encode_along<u16>, encode_across<u16>);
  table.gemm[kFormatQuads] =
      make_kernel<LaneChain<u32, add_quad_products>>(kInt8, kInt32, 4, encode_along<u8>, encode_across<u8>);
  table.gemm[kFormatQuads].left_bytes = kLeftBytes;
  table.few_rows[kFormatQuads][kInt8] = &kFewRows<BytesAsQuads>;
  install_byte_dots(table);
}

}  // namespace tc::TC_ISA
