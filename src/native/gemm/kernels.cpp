// Fills the table's matrix products. Compiled once per instruction set.
#include "gemm/cells.hpp"
#include "gemm/microkernel.hpp"
#include "simd/wide_multiply.hpp"

namespace tc::TC_ISA {
namespace {

template <class T>
using RealChain = LaneChain<T, add_product<T, VectorFor<T>>>;

TC_INLINE Vec<u32> add_common_bits(Vec<u32> sum, Vec<u32> a, Vec<u32> b) { return sum | (a & b); }

struct Bits : SingleChain<u32, add_common_bits> {
  static TC_INLINE V add(V a, V b) { return a | b; }
};

}  // namespace

void install_gemm(KernelTable& table) {
  table.byte_products = kByteProducts;
  table.gemm[kFormatFloat32] = make_kernel<RealChain<float>>(kFloat32, kFloat32);
  table.gemm[kFormatFloat64] = make_kernel<RealChain<double>>(kFloat64, kFloat64);
  table.gemm[kFormatComplex64] = make_kernel<ComplexChains<float>>(kComplex64, kComplex64);
  table.gemm[kFormatComplex128] = make_kernel<ComplexChains<double>>(kComplex128, kComplex128);
  table.gemm[kFormatInt32] = make_kernel<SingleChain<u32, add_product<u32, Vec<u32>>>>(kInt32, kInt32);
#ifdef TC_WIDE_MULTIPLY
  table.gemm[kFormatInt64] = make_kernel<SingleChain<u64, add_wide_product>>(kInt64, kInt64);
#else
  table.gemm[kFormatInt64] = make_kernel<Int64Chains>(kInt64, kInt64);
#endif
  table.gemm[kFormatPairs] =
      make_kernel<SingleChain<u32, add_pair_products>>(kInt16, kInt32, 2, encode_along<u16>, encode_across<u16>);
  table.gemm[kFormatBits] = make_kernel<Bits>(kBool, kUInt32, 32, encode_bits_along, encode_bits_across);
}

}  // namespace tc::TC_ISA
