// Random choices and operands. They are the same on every machine, which <random>'s distributions are not. Make at
// most one draw in a call's arguments, since compilers evaluate those in different orders.
#pragma once

#include <functional>
#include <initializer_list>

#include "array.hpp"

namespace tc::test {

// The widest vector of any instruction set, in bytes. Tails are tested up to a multiple of it.
constexpr Index kWidestVector = 64;

// Every dtype but the 128-bit integers, which only reductions take.
constexpr std::initializer_list<DType> kArithmeticTypes = {kBool,     kInt8,    kUInt8,   kInt16,     kUInt16,
                                                           kInt32,    kUInt32,  kInt64,   kUInt64,    kFloat16,
                                                           kBFloat16, kFloat32, kFloat64, kComplex64, kComplex128};

Index below(Index limit);
inline Layout any_layout() { return static_cast<Layout>(below(kLayoutCount)); }

template <class T>
T one_of(std::initializer_list<T> choices) {
  return choices.begin()[below(choices.size())];
}

// Half of the time `dtype` itself, else one that casts to it, or that it casts to, by the same_kind rule.
DType source_for(DType dtype);
DType target_for(DType dtype);
bool can_cast(DType from, DType to);

using Draw = std::function<Number(DType)>;

// Integers of the whole range, and floats whose sums depend on their order.
Number ordinary(DType dtype);

// Zeros of both signs, infinities, NaN, subnormals and the limits of the range.
Number special(DType dtype);

// Any bits at all.
Number arbitrary(DType dtype);

// Values whose long products neither overflow nor vanish.
Number factor(DType dtype);

// Integers in [low, high], with both ends frequent.
Draw between(Index low, Index high);

// `rare` about once in `period` values.
Draw mixed(Draw usual, Draw rare, Index period);

// True is any byte but zero, as it may be in a view of other data.
Array sample(DType dtype, const Shape& shape, Layout layout, const Draw& draw = ordinary);

}  // namespace tc::test
