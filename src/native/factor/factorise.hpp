// Factorisations of stacks of matrices, in float64 or complex128.
//
// A result's bits depend on its own matrix alone. The algorithm and every block size follow from the shape and the
// type; a sum down a column has eight lanes on any instruction set; and threads share only work whose parts are
// independent, or are summed in an order that the shape fixes.
//
// A small matrix goes to a kernel that has one matrix to a vector lane (kernels/small_*.hpp), also when it is alone.
// A larger one goes to a blocked driver, which spends most of its time in the microkernel of gemm/.
#pragma once

#include "runtime/context.hpp"

namespace tc::factor {

// With their operands. A vector or a number counts as a matrix of one column.
enum Factorisation : int {
  kCholesky,          // (a, l)
  kSolve,             // (a, b, x)
  kInverse,           // (a, x)
  kDeterminant,       // (a, value)
  kLogDeterminant,    // (a, sign, log)
  kReflectors,        // (a, r above the reflectors' tails, taus). The first two may be the same.
  kOrthogonalFactor,  // (tails, taus, q)
  kEigh,              // (a, values, vectors)
  kSvd,               // (a, u, values, vh)
  kLeastSquares,      // (a, b, x, residuals, rank, values)
};

constexpr int kMostOperands = 6;

// Native and aligned, with strides that are multiples of the element's size. A result is in C order.
struct Operand {
  View view;      // Its data is null for vectors that are not wanted.
  int core_axes;  // The last so many axes are a matrix's or a vector's, and the others a stack's.
};

struct Request {
  Factorisation what;
  bool upper;     // For kCholesky and kEigh: the upper triangle takes the place of the lower.
  double cutoff;  // For kLeastSquares.
  int count;
  Operand operands[kMostOperands];
  int stack_axes;  // The shape that the stacks broadcast to.
  const Index* stack;
};

// Says whether it succeeded for every matrix. Where it did not, the results are NaN.
bool factorise(const Context& context, const Request& request);

// A rough guess of the time that it takes on one thread.
double nanoseconds_for(const Request& request);

}  // namespace tc::factor
