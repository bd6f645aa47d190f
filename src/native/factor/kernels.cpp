// The table of kernels for factorisations. Compiled once per instruction set.
#include "factor/kernels/columns.hpp"
#include "factor/kernels/secular.hpp"
#include "factor/kernels/small_elimination.hpp"
#include "factor/kernels/small_jacobi.hpp"

namespace tc::TC_ISA {
namespace factoring {

template <class T>
constexpr ColumnKernels<T> column_kernels() {
  return {dots<T>, combine<T>, reflect<T>, hermitian_product<T>, largest<T>, scale<T>, divide<T>, substitute<T>};
}

// In the order of Factorisation.
template <class N>
constexpr LaneFn kLaneKernels[] = {
    small_cholesky<N>,          small_solve<N>, small_inverse<N>, small_pivots<N>, small_pivots<N>, small_reflectors<N>,
    small_orthogonal_factor<N>, small_eigh<N>,  small_svd<N>,     nullptr};

constexpr FactorTable make_table() {
  FactorTable table = {};
  table.real_columns = column_kernels<double>();
  table.complex_columns = column_kernels<Complex>();
  table.signed_copy = signed_copy;
  table.find_roots = find_roots;
  table.fit_weights = fit_weights;
  table.form_vectors = form_vectors;
  table.lanes = kLanes;
  table.real_lanes = kLaneKernels<V>;
  table.complex_lanes = kLaneKernels<ComplexOf<V>>;
  return table;
}

constexpr FactorTable kTable = make_table();

}  // namespace factoring

void install_factor(KernelTable& table) { table.factor = &factoring::kTable; }

}  // namespace tc::TC_ISA
