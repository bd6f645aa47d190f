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

template <Settling How>
void settle(char* out, const char* exact, const char* column_terms, u32 row_term, Index count) {
  const auto run = [&](Index j, auto... lanes) TC_LAMBDA {
    Vec<u32> sums = Lanes<u32>::read(exact + 4 * j, lanes...) + row_term;
    if (column_terms) sums -= Lanes<u32>::read(column_terms + 4 * j, lanes...);
    Vec<float> result = How == kKeepExact ? Vec<float>(sums) : __builtin_convertvector(Vec<i32>(sums), Vec<float>);
    if constexpr (How == kRoundAndAdd) result += Lanes<float>::read(out + 4 * j, lanes...);
    Lanes<float>::write(out + 4 * j, result, lanes...);
  };
  Index j = 0;
  for (; j + Lanes<u32>::count <= count; j += Lanes<u32>::count) run(j);
  if (j < count) run(j, count - j);
}

}  // namespace

void install_gemm(KernelTable& table) {
  table.byte_products = kByteProducts;
  table.settle[kKeepExact] = settle<kKeepExact>;
  table.settle[kRound] = settle<kRound>;
  table.settle[kRoundAndAdd] = settle<kRoundAndAdd>;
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
  table.gemm[kFormatInt16Pairs] =
      make_kernel<SingleChain<u32, add_pair_products>>(kInt16, kInt32, 2, encode_along<u16>, encode_across<u16>);
  table.gemm[kFormatBits] = make_kernel<Bits>(kBool, kUInt32, 32, encode_bits_along, encode_bits_across);
}

}  // namespace tc::TC_ISA
