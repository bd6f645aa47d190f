// The rounded functions for one value, with the bits of the array kernels. They may compute cases that they do not
// choose, so their floating-point flags mean nothing. libm.hpp gives them C's manners.
#pragma once

#include "generated/operations.hpp"

namespace tc {

// Those of one operand ignore the second.
template <class T>
using ScalarFn = T (*)(T, T);

struct ScalarTable {
  ScalarFn<float> float32[kMapOpCount];
  ScalarFn<double> float64[kMapOpCount];
  ScalarFn<double> erfc, lgamma, tgamma;
};

}  // namespace tc
