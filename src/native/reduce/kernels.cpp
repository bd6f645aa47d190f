// Fills the table's reductions. Compiled once per instruction set.
#include "reduce/aggregates.hpp"
#include "reduce/positions.hpp"
#include "reduce/widening.hpp"

namespace tc::TC_ISA {
namespace {

template <class T>
void install_extremes(KernelTable& table, DType dtype) {
  table.reduce[kMax][dtype] = Aggregate<Maximum, T>::kernel();
  table.reduce[kMin][dtype] = Aggregate<Minimum, T>::kernel();
}

template <class T>
void install_ordering(KernelTable& table, DType dtype) {
  install_extremes<T>(table, dtype);
  table.reduce[kArgMax][dtype] = Position<true, T>::kernel();
  table.reduce[kArgMin][dtype] = Position<false, T>::kernel();
}

template <class T>
void install_wrapping(KernelTable& table, DType dtype) {
  table.reduce[kSum][dtype] = Aggregate<Add, T>::kernel();
  table.reduce[kAnd][dtype] = Aggregate<And, T>::kernel();
  table.reduce[kOr][dtype] = Aggregate<Or, T>::kernel();
  table.reduce[kXor][dtype] = Aggregate<Xor, T>::kernel();
#ifdef TC_RARE_KERNELS
  table.reduce[kProd][dtype] = Aggregate<Product, T>::kernel();
#endif
}

template <class Real>
void install_statistics(KernelTable& table, DType real, DType complex) {
  table.statistic[kDeviations][real] = Aggregate<Add, Real, Intake::kDeviation>::kernel();
  table.statistic[kDeviations][complex] = Aggregate<Add, Complex<Real>, Intake::kDeviation>::kernel();
  table.statistic[kNumberDeviations][real] = Aggregate<Add, Real, Intake::kNumberDeviation>::kernel();
  table.statistic[kNumberSum][real] = Aggregate<Add, Number<Real>>::kernel();
  table.statistic[kNumberMax][real] = Aggregate<FirstRank<true>, Rank<Real, true>>::kernel();
  table.statistic[kNumberMin][real] = Aggregate<FirstRank<false>, Rank<Real, false>>::kernel();
  table.statistic[kGapCount][real] = Aggregate<Add, Gap<Real>>::kernel();
}

}  // namespace

void install_reduce(KernelTable& table) {
  for_each_inexact([&](auto typed) {
    using T = typename decltype(typed)::type;
    install_ordering<T>(table, typed.dtype);
    table.reduce[kSum][typed.dtype] = Aggregate<Add, T>::kernel();
    table.reduce[kProd][typed.dtype] = Aggregate<Product, T>::kernel();
    table.reduce[kDot][typed.dtype] = Aggregate<Add, T, Intake::kWeighted>::kernel();
    table.scaled_product[typed.dtype] = Aggregate<ScaledProduct, Factor<T>>::kernel();
  });
  for_each_integer([&](auto typed) {
    using T = typename decltype(typed)::type;
    install_ordering<T>(table, typed.dtype);
    install_wrapping<Wrapping<T>>(table, typed.dtype);
    table.reduce[kDot][typed.dtype] = Aggregate<Add, Wrapping<T>, Intake::kWeighted>::kernel();
  });

  table.reduce[kSum][kBool] = Aggregate<Add, Bool>::kernel();
  table.reduce[kMax][kBool] = Aggregate<Add, Bool>::kernel();
  table.reduce[kOr][kBool] = Aggregate<Add, Bool>::kernel();
  table.reduce[kProd][kBool] = Aggregate<And, Bool>::kernel();
  table.reduce[kMin][kBool] = Aggregate<And, Bool>::kernel();
  table.reduce[kAnd][kBool] = Aggregate<And, Bool>::kernel();
  table.reduce[kDot][kBool] = Aggregate<Add, Bool, Intake::kWeighted>::kernel();
  table.reduce[kArgMax][kBool] = Position<true, Bool>::kernel();
  table.reduce[kArgMin][kBool] = Position<false, Bool>::kernel();

  install_statistics<float>(table, kFloat32, kComplex64);
  install_statistics<double>(table, kFloat64, kComplex128);

  table.widening_sum[kBool] = widening_sum<Bool, u16>;
  table.widening_sum[kInt8] = widening_sum<i8, u16>;
  table.widening_sum[kUInt8] = widening_sum<u8, u16>;
  table.widening_sum[kInt16] = widening_sum<i16, u32>;
  table.widening_sum[kUInt16] = widening_sum<u16, u32>;
  table.widening_sum[kInt32] = widening_sum<i32, u64>;
  table.widening_sum[kUInt32] = widening_sum<u32, u64>;
  install_byte_dots(table);

#ifdef TC_RARE_KERNELS
  table.reduce[kXor][kBool] = Aggregate<Xor, Bool>::kernel();
  install_wrapping<u128>(table, kInt128);
  install_wrapping<u128>(table, kUInt128);
  install_extremes<i128>(table, kInt128);
  install_extremes<u128>(table, kUInt128);
#endif
}

}  // namespace tc::TC_ISA
