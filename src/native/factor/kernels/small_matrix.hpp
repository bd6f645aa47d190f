// Small matrices, one to a lane. N is a vector of doubles, or a complex pair of them.
//
// A lane's result must not depend on its neighbours. So a kernel may skip a step only if it would change no lane, and
// where lanes differ it selects between values. A matrix that is alone takes the same kernel.
#pragma once

#include "factor/kernels/doubles.hpp"

namespace tc::TC_ISA::factoring {

TC_INLINE V select(M mask, V a, V b) { return mask ? a : b; }
TC_INLINE ComplexOf<V> select(M mask, ComplexOf<V> a, ComplexOf<V> b) {
  return {mask ? a.re : b.re, mask ? a.im : b.im};
}

template <class N>
TC_INLINE N constant(double x) {
  return from_real<N>(all(x));
}

template <class N>
TC_INLINE void exchange_where(M mask, N& a, N& b) {
  const N first = a, second = b;
  a = select(mask, second, first);
  b = select(mask, first, second);
}

// As the scalar function of this name in number.hpp.
TC_INLINE V unit_of(V size) {
  const V power = V(M(size) & kExponentBits);
  return power < kLeastUnit ? all(kLeastUnit) : power > kGreatestUnit ? all(kGreatestUnit) : power;
}

template <class N>
struct Small {
  N* data;
  Index rows, cols;

  TC_INLINE N& operator()(Index i, Index j) const { return data[i * cols + j]; }
  TC_INLINE N* begin() const { return data; }
  TC_INLINE N* end() const { return data + rows * cols; }

  TC_INLINE void set_identity() const {
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < cols; ++j) (*this)(i, j) = constant<N>(i == j);
    }
  }

  // The lanes of `mask` become NaN.
  TC_INLINE void spoil(M mask) const {
    if (!in_any_lane(mask)) return;
    for (N& x : *this) x = select(mask, x * all(__builtin_nan("")), x);
  }
};

// Hands out the call's working memory.
class Workspace {
 public:
  TC_INLINE explicit Workspace(const LaneCall& call) : next_(call.work) {}

  template <class N>
  TC_INLINE Small<N> take(Index rows, Index cols) {
    const Small<N> taken = {reinterpret_cast<N*>(next_), rows, cols};
    next_ += rows * cols * Index{sizeof(N)};
    return taken;
  }

 private:
  char* next_;
};

template <int... Lane>
TC_INLINE V read_lanes(double* const* data, Index at, std::integer_sequence<int, Lane...>) {
  return V{data[Lane][at]...};
}

template <class N>
__attribute__((noinline)) Small<N> read_matrix(Workspace& work, const LaneOperand& operand) {
  constexpr auto lanes = std::make_integer_sequence<int, kLanes>{};
  const LaneOperand x = operand;
  const Small<N> a = work.take<N>(x.rows, x.cols);
  for (Index i = 0; i < x.rows; ++i) {
    for (Index j = 0; j < x.cols; ++j) {
      const Index at = i * x.row + j * x.col;
      N value = from_real<N>(read_lanes(x.data, at, lanes));
      if constexpr (kParts<N> == 2) value.im = read_lanes(x.data, at + 1, lanes);
      a(i, j) = x.conjugated ? conjugate(value) : value;
    }
  }
  return a;
}

template <class N>
__attribute__((noinline)) void write_matrix(const LaneOperand& operand, Small<N> a) {
  const LaneOperand x = operand;
  for (Index i = 0; i < x.rows; ++i) {
    for (Index j = 0; j < x.cols; ++j) {
      const Index at = i * x.row + j * x.col;
      const N value = x.conjugated ? conjugate(a(i, j)) : a(i, j);
      TC_UNROLL for (int lane = 0; lane < kLanes; ++lane) {
        x.data[lane][at] = real(value)[lane];
        if constexpr (kParts<N> == 2) x.data[lane][at + 1] = value.im[lane];
      }
    }
  }
}

}  // namespace tc::TC_ISA::factoring
