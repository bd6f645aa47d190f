// One value of any dtype, and scalar arithmetic on it that shares no code with the library.
#pragma once

#include "generated/operations.hpp"

namespace tc::test {

struct Number {
  DType dtype;
  __int128_t integer;  // Of a bool or an integer.
  double re, im;       // Of the others.
};

inline bool is_exact(DType dtype) { return !is_inexact(dtype); }
const char* name_of(DType dtype);

// These wrap or round to `dtype`.
Number from_integer(DType dtype, __int128_t value);
Number from_parts(DType dtype, double re, double im = 0);
Number cast(const Number& x, DType dtype);

// Every NaN is stored as the same one, since payloads and signs are no part of a result.
Number load(const char* p, DType dtype, bool swapped);
void store(char* p, const Number& x, bool swapped);

bool is_nan(const Number& x);

// By value, the real part first.
bool is_less(const Number& a, const Number& b);

// The operands have one dtype, which is the result's.
Number apply(MapOp op, const Number& a, const Number& b);

// a * b + c, with one rounding for real numbers.
Number multiply_add(const Number& a, const Number& b, const Number& c);

}  // namespace tc::test
