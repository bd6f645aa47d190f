// Generated from src/tensorcore/spec/ by `make generate`; do not edit.
// Compiled once per instruction set.
#include "generated/operations.hpp"
#include "map/kernel.hpp"

namespace tc::TC_ISA {
namespace {

struct division_any_fmod_float64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0, V<double> x1) {
    const auto v0 = modulo(x0, x1);
    return v0;
  }
};

struct division_any_fmod_float32 : Body<8> {
  static TC_INLINE V<float> apply(V<float> x0, V<float> x1) {
    const auto v0 = convert<double>(x0);
    const auto v1 = convert<double>(x1);
    const auto v2 = v0 / v1;
    const auto v3 = rounded_down(v2);
    const auto v4 = all<double>(4503599627370496.0) <= v3;
    const auto v5 = -v3;
    const auto v6 = fused(v5, v1, v0);
    const auto v7 = v6 != v6;
    const auto v8 = v4 | v7;
    const auto v9 = v6 < all<double>(0.0);
    const auto v10 = v6 + v1;
    const auto v11 = v9 ? v10 : v6;
    const bool b12 = any_lane(v8);
    const auto v13 = rarely<division_any_fmod_float64>(b12, v8, v11, v0, v1);
    const auto v14 = convert<float>(v13);
    return v14;
  }
};

struct AddBool : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = convert<u8>(x0) != 0;
    const auto v1 = convert<u8>(x1) != 0;
    const auto v2 = v0 | v1;
    return truth(v2);
  }
};

struct AddInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = x0 + x1;
    return v0;
  }
};

struct AddInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = x0 + x1;
    return v0;
  }
};

struct AddInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = x0 + x1;
    return v0;
  }
};

struct AddInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = x0 + x1;
    return v0;
  }
};

struct AddFloat16 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0, V<float> x1) {
    const auto v0 = x0 + x1;
    return v0;
  }
};

struct AddFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0, V<double> x1) {
    const auto v0 = x0 + x1;
    return v0;
  }
};

struct SubtractInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = x0 - x1;
    return v0;
  }
};

struct SubtractInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = x0 - x1;
    return v0;
  }
};

struct SubtractInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = x0 - x1;
    return v0;
  }
};

struct SubtractInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = x0 - x1;
    return v0;
  }
};

struct SubtractFloat16 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0, V<float> x1) {
    const auto v0 = x0 - x1;
    return v0;
  }
};

struct SubtractFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0, V<double> x1) {
    const auto v0 = x0 - x1;
    return v0;
  }
};

struct MultiplyBool : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = convert<u8>(x0) != 0;
    const auto v1 = convert<u8>(x1) != 0;
    const auto v2 = v0 & v1;
    return truth(v2);
  }
};

struct MultiplyInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = times(x0, x1);
    return v0;
  }
};

struct MultiplyInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = times(x0, x1);
    return v0;
  }
};

struct MultiplyInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = times(x0, x1);
    return v0;
  }
};

struct MultiplyInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = times(x0, x1);
    return v0;
  }
};

struct MultiplyFloat16 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0, V<float> x1) {
    const auto v0 = times(x0, x1);
    return v0;
  }
};

struct MultiplyFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0, V<double> x1) {
    const auto v0 = times(x0, x1);
    return v0;
  }
};

struct MultiplyComplex64 : Body<4> {
  static TC_INLINE Parts<V<float>> apply(Parts<V<float>> x0, Parts<V<float>> x1) {
    const auto v0 = times(x0.re, x1.re);
    const auto v1 = times(x0.re, x1.im);
    const auto v2 = times(x0.im, x1.im);
    const auto v3 = times(x0.im, x1.re);
    const auto v4 = v0 - v2;
    const auto v5 = v1 + v3;
    return {v4, v5};
  }
};

struct MultiplyComplex128 : Body<8> {
  static TC_INLINE Parts<V<double>> apply(Parts<V<double>> x0, Parts<V<double>> x1) {
    const auto v0 = times(x0.re, x1.re);
    const auto v1 = times(x0.re, x1.im);
    const auto v2 = times(x0.im, x1.im);
    const auto v3 = times(x0.im, x1.re);
    const auto v4 = v0 - v2;
    const auto v5 = v1 + v3;
    return {v4, v5};
  }
};

struct DivideFloat16 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0, V<float> x1) {
    const auto v0 = x0 / x1;
    return v0;
  }
};

struct DivideFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0, V<double> x1) {
    const auto v0 = x0 / x1;
    return v0;
  }
};

struct DivideComplex64 : Body<4> {
  static TC_INLINE Parts<V<float>> apply(Parts<V<float>> x0, Parts<V<float>> x1) {
    const auto v0 = absolute(x1.re);
    const auto v1 = absolute(x1.im);
    const auto v2 = v0 + v1;
    const auto v3 = v2 == all<float>(0.0);
    const auto v4 = v1 <= v0;
    const auto v5 = v4 ? x1.im : x1.re;
    const auto v6 = -x0.re;
    const auto v7 = v4 ? x1.re : x1.im;
    const auto v8 = v5 / v7;
    const auto v9 = times(x0.im, v8);
    const auto v10 = x0.re + v9;
    const auto v11 = times(v6, v8);
    const auto v12 = times(x0.re, v8);
    const auto v13 = x0.im + v11;
    const auto v14 = v12 + x0.im;
    const auto v15 = v4 ? v10 : v14;
    const auto v16 = v9 + v6;
    const auto v17 = v3 ? x0.re : v15;
    const auto v18 = v4 ? v13 : v16;
    const auto v19 = v3 ? x0.im : v18;
    const auto v20 = times(v5, v8);
    const auto v21 = v7 + v20;
    const auto v22 = all<float>(1.0) / v21;
    const auto v23 = v3 ? V<float>(all<u32>(0x7f800000)) : v22;
    const auto v24 = times(v17, v23);
    const auto v25 = times(v19, v23);
    return {v24, v25};
  }
};

struct DivideComplex128 : Body<8> {
  static TC_INLINE Parts<V<double>> apply(Parts<V<double>> x0, Parts<V<double>> x1) {
    const auto v0 = absolute(x1.re);
    const auto v1 = absolute(x1.im);
    const auto v2 = v0 + v1;
    const auto v3 = v2 == all<double>(0.0);
    const auto v4 = v1 <= v0;
    const auto v5 = v4 ? x1.im : x1.re;
    const auto v6 = -x0.re;
    const auto v7 = v4 ? x1.re : x1.im;
    const auto v8 = v5 / v7;
    const auto v9 = times(x0.im, v8);
    const auto v10 = x0.re + v9;
    const auto v11 = times(v6, v8);
    const auto v12 = times(x0.re, v8);
    const auto v13 = x0.im + v11;
    const auto v14 = v12 + x0.im;
    const auto v15 = v4 ? v10 : v14;
    const auto v16 = v9 + v6;
    const auto v17 = v3 ? x0.re : v15;
    const auto v18 = v4 ? v13 : v16;
    const auto v19 = v3 ? x0.im : v18;
    const auto v20 = times(v5, v8);
    const auto v21 = v7 + v20;
    const auto v22 = all<double>(1.0) / v21;
    const auto v23 = v3 ? V<double>(all<u64>(0x7ff0000000000000)) : v22;
    const auto v24 = times(v17, v23);
    const auto v25 = times(v19, v23);
    return {v24, v25};
  }
};

struct DividePartsComplex64 : Body<4> {
  static TC_INLINE Parts<V<float>> apply(Parts<V<float>> x0, Parts<V<float>> x1) {
    const auto v0 = x0.re / x1.re;
    const auto v1 = x0.im / x1.re;
    return {v0, v1};
  }
};

struct DividePartsComplex128 : Body<8> {
  static TC_INLINE Parts<V<double>> apply(Parts<V<double>> x0, Parts<V<double>> x1) {
    const auto v0 = x0.re / x1.re;
    const auto v1 = x0.im / x1.re;
    return {v0, v1};
  }
};

struct MaximumInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = V<u8>(greatest(V<i8>(x0), V<i8>(x1)));
    return v0;
  }
};

struct MaximumUInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = greatest(x0, x1);
    return v0;
  }
};

struct MaximumInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = V<u16>(greatest(V<i16>(x0), V<i16>(x1)));
    return v0;
  }
};

struct MaximumUInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = greatest(x0, x1);
    return v0;
  }
};

struct MaximumInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = V<u32>(greatest(V<i32>(x0), V<i32>(x1)));
    return v0;
  }
};

struct MaximumUInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = greatest(x0, x1);
    return v0;
  }
};

struct MaximumInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<u64>(greatest(V<i64>(x0), V<i64>(x1)));
    return v0;
  }
};

struct MaximumUInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = greatest(x0, x1);
    return v0;
  }
};

struct MaximumFloat16 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0, V<float> x1) {
    const auto v0 = greatest(x0, x1);
    return v0;
  }
};

struct MaximumFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0, V<double> x1) {
    const auto v0 = greatest(x0, x1);
    return v0;
  }
};

struct MaximumComplex64 : Body<4> {
  static TC_INLINE Parts<V<float>> apply(Parts<V<float>> x0, Parts<V<float>> x1) {
    const auto v0 = x0.re != x0.re;
    const auto v1 = x0.im != x0.im;
    const auto v2 = v0 | v1;
    const auto v3 = x1.re != x1.re;
    const auto v4 = v2 | v3;
    const auto v5 = x1.im != x1.im;
    const auto v6 = v4 | v5;
    const auto v7 = x1.re < x0.re;
    const auto v8 = x1.im == x1.im;
    const auto v9 = v7 & v8;
    const auto v10 = x0.im == x0.im;
    const auto v11 = v9 & v10;
    const auto v12 = x1.re == x0.re;
    const auto v13 = x1.im < x0.im;
    const auto v14 = v12 & v13;
    const auto v15 = v11 | v14;
    const auto v16 = x1.im == x0.im;
    const auto v17 = v12 & v16;
    const auto v18 = V<u32>(x1.re);
    const auto v19 = V<u32>(x0.re);
    const auto v20 = V<i32>(v18) < V<i32>(v19);
    const auto v21 = V<u32>(x1.im);
    const auto v22 = v21 == v21;
    const auto v23 = v20 & v22;
    const auto v24 = V<u32>(x0.im);
    const auto v25 = v24 == v24;
    const auto v26 = v23 & v25;
    const auto v27 = v18 == v19;
    const auto v28 = V<i32>(v21) < V<i32>(v24);
    const auto v29 = v27 & v28;
    const auto v30 = v26 | v29;
    const auto v31 = v17 & v30;
    const auto v32 = v15 | v31;
    const auto v33 = v32 ? x0.re : x1.re;
    const auto v34 = v32 ? x0.im : x1.im;
    const auto v35 = v6 ? V<float>(all<u32>(0x7fc00000)) : v33;
    const auto v36 = v6 ? V<float>(all<u32>(0x7fc00000)) : v34;
    return {v35, v36};
  }
};

struct MaximumComplex128 : Body<8> {
  static TC_INLINE Parts<V<double>> apply(Parts<V<double>> x0, Parts<V<double>> x1) {
    const auto v0 = x0.re != x0.re;
    const auto v1 = x0.im != x0.im;
    const auto v2 = v0 | v1;
    const auto v3 = x1.re != x1.re;
    const auto v4 = v2 | v3;
    const auto v5 = x1.im != x1.im;
    const auto v6 = v4 | v5;
    const auto v7 = x1.re < x0.re;
    const auto v8 = x1.im == x1.im;
    const auto v9 = v7 & v8;
    const auto v10 = x0.im == x0.im;
    const auto v11 = v9 & v10;
    const auto v12 = x1.re == x0.re;
    const auto v13 = x1.im < x0.im;
    const auto v14 = v12 & v13;
    const auto v15 = v11 | v14;
    const auto v16 = x1.im == x0.im;
    const auto v17 = v12 & v16;
    const auto v18 = V<u64>(x1.re);
    const auto v19 = V<u64>(x0.re);
    const auto v20 = V<i64>(v18) < V<i64>(v19);
    const auto v21 = V<u64>(x1.im);
    const auto v22 = v21 == v21;
    const auto v23 = v20 & v22;
    const auto v24 = V<u64>(x0.im);
    const auto v25 = v24 == v24;
    const auto v26 = v23 & v25;
    const auto v27 = v18 == v19;
    const auto v28 = V<i64>(v21) < V<i64>(v24);
    const auto v29 = v27 & v28;
    const auto v30 = v26 | v29;
    const auto v31 = v17 & v30;
    const auto v32 = v15 | v31;
    const auto v33 = v32 ? x0.re : x1.re;
    const auto v34 = v32 ? x0.im : x1.im;
    const auto v35 = v6 ? V<double>(all<u64>(0x7ff8000000000000)) : v33;
    const auto v36 = v6 ? V<double>(all<u64>(0x7ff8000000000000)) : v34;
    return {v35, v36};
  }
};

struct MinimumInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = V<u8>(least(V<i8>(x0), V<i8>(x1)));
    return v0;
  }
};

struct MinimumUInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = least(x0, x1);
    return v0;
  }
};

struct MinimumInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = V<u16>(least(V<i16>(x0), V<i16>(x1)));
    return v0;
  }
};

struct MinimumUInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = least(x0, x1);
    return v0;
  }
};

struct MinimumInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = V<u32>(least(V<i32>(x0), V<i32>(x1)));
    return v0;
  }
};

struct MinimumUInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = least(x0, x1);
    return v0;
  }
};

struct MinimumInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<u64>(least(V<i64>(x0), V<i64>(x1)));
    return v0;
  }
};

struct MinimumUInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = least(x0, x1);
    return v0;
  }
};

struct MinimumFloat16 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0, V<float> x1) {
    const auto v0 = least(x0, x1);
    return v0;
  }
};

struct MinimumFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0, V<double> x1) {
    const auto v0 = least(x0, x1);
    return v0;
  }
};

struct MinimumComplex64 : Body<4> {
  static TC_INLINE Parts<V<float>> apply(Parts<V<float>> x0, Parts<V<float>> x1) {
    const auto v0 = x0.re != x0.re;
    const auto v1 = x0.im != x0.im;
    const auto v2 = v0 | v1;
    const auto v3 = x1.re != x1.re;
    const auto v4 = v2 | v3;
    const auto v5 = x1.im != x1.im;
    const auto v6 = v4 | v5;
    const auto v7 = x0.re < x1.re;
    const auto v8 = x0.im == x0.im;
    const auto v9 = v7 & v8;
    const auto v10 = x1.im == x1.im;
    const auto v11 = v9 & v10;
    const auto v12 = x0.re == x1.re;
    const auto v13 = x0.im < x1.im;
    const auto v14 = v12 & v13;
    const auto v15 = v11 | v14;
    const auto v16 = x0.im == x1.im;
    const auto v17 = v12 & v16;
    const auto v18 = V<u32>(x0.re);
    const auto v19 = V<u32>(x1.re);
    const auto v20 = V<i32>(v18) < V<i32>(v19);
    const auto v21 = V<u32>(x0.im);
    const auto v22 = v21 == v21;
    const auto v23 = v20 & v22;
    const auto v24 = V<u32>(x1.im);
    const auto v25 = v24 == v24;
    const auto v26 = v23 & v25;
    const auto v27 = v18 == v19;
    const auto v28 = V<i32>(v21) < V<i32>(v24);
    const auto v29 = v27 & v28;
    const auto v30 = v26 | v29;
    const auto v31 = v17 & v30;
    const auto v32 = v15 | v31;
    const auto v33 = v32 ? x0.re : x1.re;
    const auto v34 = v32 ? x0.im : x1.im;
    const auto v35 = v6 ? V<float>(all<u32>(0x7fc00000)) : v33;
    const auto v36 = v6 ? V<float>(all<u32>(0x7fc00000)) : v34;
    return {v35, v36};
  }
};

struct MinimumComplex128 : Body<8> {
  static TC_INLINE Parts<V<double>> apply(Parts<V<double>> x0, Parts<V<double>> x1) {
    const auto v0 = x0.re != x0.re;
    const auto v1 = x0.im != x0.im;
    const auto v2 = v0 | v1;
    const auto v3 = x1.re != x1.re;
    const auto v4 = v2 | v3;
    const auto v5 = x1.im != x1.im;
    const auto v6 = v4 | v5;
    const auto v7 = x0.re < x1.re;
    const auto v8 = x0.im == x0.im;
    const auto v9 = v7 & v8;
    const auto v10 = x1.im == x1.im;
    const auto v11 = v9 & v10;
    const auto v12 = x0.re == x1.re;
    const auto v13 = x0.im < x1.im;
    const auto v14 = v12 & v13;
    const auto v15 = v11 | v14;
    const auto v16 = x0.im == x1.im;
    const auto v17 = v12 & v16;
    const auto v18 = V<u64>(x0.re);
    const auto v19 = V<u64>(x1.re);
    const auto v20 = V<i64>(v18) < V<i64>(v19);
    const auto v21 = V<u64>(x0.im);
    const auto v22 = v21 == v21;
    const auto v23 = v20 & v22;
    const auto v24 = V<u64>(x1.im);
    const auto v25 = v24 == v24;
    const auto v26 = v23 & v25;
    const auto v27 = v18 == v19;
    const auto v28 = V<i64>(v21) < V<i64>(v24);
    const auto v29 = v27 & v28;
    const auto v30 = v26 | v29;
    const auto v31 = v17 & v30;
    const auto v32 = v15 | v31;
    const auto v33 = v32 ? x0.re : x1.re;
    const auto v34 = v32 ? x0.im : x1.im;
    const auto v35 = v6 ? V<double>(all<u64>(0x7ff8000000000000)) : v33;
    const auto v36 = v6 ? V<double>(all<u64>(0x7ff8000000000000)) : v34;
    return {v35, v36};
  }
};

struct NegativeInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = -x0;
    return v0;
  }
};

struct NegativeInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0) {
    const auto v0 = -x0;
    return v0;
  }
};

struct NegativeInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0) {
    const auto v0 = -x0;
    return v0;
  }
};

struct NegativeInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0) {
    const auto v0 = -x0;
    return v0;
  }
};

struct NegativeFloat16 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0) {
    const auto v0 = -x0;
    return v0;
  }
};

struct NegativeFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0) {
    const auto v0 = -x0;
    return v0;
  }
};

struct FmaxFloat32 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0, V<float> x1) {
    const auto v0 = x0 != x0;
    const auto v1 = x1 != x1;
    const auto v2 = greatest(x0, x1);
    const auto v3 = v1 ? x0 : v2;
    const auto v4 = v0 ? x1 : v3;
    return v4;
  }
};

struct FmaxFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0, V<double> x1) {
    const auto v0 = x0 != x0;
    const auto v1 = x1 != x1;
    const auto v2 = greatest(x0, x1);
    const auto v3 = v1 ? x0 : v2;
    const auto v4 = v0 ? x1 : v3;
    return v4;
  }
};

struct FminFloat32 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0, V<float> x1) {
    const auto v0 = x0 != x0;
    const auto v1 = x1 != x1;
    const auto v2 = least(x0, x1);
    const auto v3 = v1 ? x0 : v2;
    const auto v4 = v0 ? x1 : v3;
    return v4;
  }
};

struct FminFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0, V<double> x1) {
    const auto v0 = x0 != x0;
    const auto v1 = x1 != x1;
    const auto v2 = least(x0, x1);
    const auto v3 = v1 ? x0 : v2;
    const auto v4 = v0 ? x1 : v3;
    return v4;
  }
};

struct PositiveInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    return x0;
  }
};

struct PositiveInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0) {
    return x0;
  }
};

struct PositiveInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0) {
    return x0;
  }
};

struct PositiveInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0) {
    return x0;
  }
};

struct PositiveFloat32 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0) {
    return x0;
  }
};

struct PositiveFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0) {
    return x0;
  }
};

struct AbsoluteBool : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = convert<u8>(x0) != 0;
    return truth(v0);
  }
};

struct AbsoluteInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = V<u8>(absolute(V<i8>(x0)));
    return v0;
  }
};

struct AbsoluteInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0) {
    const auto v0 = V<u16>(absolute(V<i16>(x0)));
    return v0;
  }
};

struct AbsoluteInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0) {
    const auto v0 = V<u32>(absolute(V<i32>(x0)));
    return v0;
  }
};

struct AbsoluteInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0) {
    const auto v0 = V<u64>(absolute(V<i64>(x0)));
    return v0;
  }
};

struct AbsoluteFloat32 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0) {
    const auto v0 = absolute(x0);
    return v0;
  }
};

struct AbsoluteFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0) {
    const auto v0 = absolute(x0);
    return v0;
  }
};

struct AbsoluteComplex64 : Body<4> {
  static TC_INLINE V<float> apply(Parts<V<float>> x0) {
    const auto v0 = absolute(x0.re);
    const auto v1 = v0 == V<float>(all<u32>(0x7f800000));
    const auto v2 = absolute(x0.im);
    const auto v3 = v2 == V<float>(all<u32>(0x7f800000));
    const auto v4 = v1 | v3;
    const auto v5 = greatest(v0, v2);
    const auto v6 = least(v0, v2);
    const auto v7 = v5 == all<float>(0.0);
    const auto v8 = v7 ? all<float>(1.0) : v5;
    const auto v9 = v6 / v8;
    const auto v10 = fused(v9, v9, all<float>(1.0));
    const auto v11 = root(v10);
    const auto v12 = times(v5, v11);
    const auto v13 = v4 ? V<float>(all<u32>(0x7f800000)) : v12;
    return v13;
  }
};

struct AbsoluteComplex128 : Body<8> {
  static TC_INLINE V<double> apply(Parts<V<double>> x0) {
    const auto v0 = absolute(x0.re);
    const auto v1 = v0 == V<double>(all<u64>(0x7ff0000000000000));
    const auto v2 = absolute(x0.im);
    const auto v3 = v2 == V<double>(all<u64>(0x7ff0000000000000));
    const auto v4 = v1 | v3;
    const auto v5 = greatest(v0, v2);
    const auto v6 = least(v0, v2);
    const auto v7 = v5 == all<double>(0.0);
    const auto v8 = v7 ? all<double>(1.0) : v5;
    const auto v9 = v6 / v8;
    const auto v10 = fused(v9, v9, all<double>(1.0));
    const auto v11 = root(v10);
    const auto v12 = times(v5, v11);
    const auto v13 = v4 ? V<double>(all<u64>(0x7ff0000000000000)) : v12;
    return v13;
  }
};

struct FloorDivideInt8 : Body<4> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = convert<u32>(V<i8>(x0));
    const auto v1 = convert<float>(V<i32>(v0));
    const auto v2 = convert<u32>(V<i8>(x1));
    const auto v3 = convert<float>(V<i32>(v2));
    const auto v4 = v3 == all<float>(0.0);
    const auto v5 = all<float>(1.0) / v3;
    const auto v6 = v4 ? all<float>(0.0) : v5;
    const auto v7 = absolute(v6);
    const auto v8 = fused(v7, all<float>(0.5), all<float>(-0.5));
    const auto v9 = fused(v1, v6, v8);
    const auto v10 = v9 + all<float>(12582912.0);
    const auto v11 = V<u32>(v10);
    const auto v12 = convert<u8>(v11);
    return v12;
  }
};

struct FloorDivideUInt8 : Body<4> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = convert<u32>(x0);
    const auto v1 = convert<float>(V<i32>(v0));
    const auto v2 = convert<u32>(x1);
    const auto v3 = convert<float>(V<i32>(v2));
    const auto v4 = v3 == all<float>(0.0);
    const auto v5 = all<float>(1.0) / v3;
    const auto v6 = v4 ? all<float>(0.0) : v5;
    const auto v7 = absolute(v6);
    const auto v8 = fused(v7, all<float>(0.5), all<float>(-0.5));
    const auto v9 = fused(v1, v6, v8);
    const auto v10 = v9 + all<float>(12582912.0);
    const auto v11 = V<u32>(v10);
    const auto v12 = convert<u8>(v11);
    return v12;
  }
};

struct FloorDivideInt16 : Body<4> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = convert<u32>(V<i16>(x0));
    const auto v1 = convert<float>(V<i32>(v0));
    const auto v2 = convert<u32>(V<i16>(x1));
    const auto v3 = convert<float>(V<i32>(v2));
    const auto v4 = v3 == all<float>(0.0);
    const auto v5 = all<float>(1.0) / v3;
    const auto v6 = v4 ? all<float>(0.0) : v5;
    const auto v7 = absolute(v6);
    const auto v8 = fused(v7, all<float>(0.5), all<float>(-0.5));
    const auto v9 = fused(v1, v6, v8);
    const auto v10 = v9 + all<float>(12582912.0);
    const auto v11 = V<u32>(v10);
    const auto v12 = convert<u16>(v11);
    return v12;
  }
};

struct FloorDivideUInt16 : Body<4> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = convert<u32>(x0);
    const auto v1 = convert<float>(V<i32>(v0));
    const auto v2 = convert<u32>(x1);
    const auto v3 = convert<float>(V<i32>(v2));
    const auto v4 = v3 == all<float>(0.0);
    const auto v5 = all<float>(1.0) / v3;
    const auto v6 = v4 ? all<float>(0.0) : v5;
    const auto v7 = absolute(v6);
    const auto v8 = fused(v7, all<float>(0.5), all<float>(-0.5));
    const auto v9 = fused(v1, v6, v8);
    const auto v10 = v9 + all<float>(12582912.0);
    const auto v11 = V<u32>(v10);
    const auto v12 = convert<u16>(v11);
    return v12;
  }
};

struct FloorDivideInt32 : Body<8> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = convert<double>(V<i32>(x0));
    const auto v1 = convert<double>(V<i32>(x1));
    const auto v2 = v1 == all<double>(0.0);
    const auto v3 = all<double>(1.0) / v1;
    const auto v4 = v2 ? all<double>(0.0) : v3;
    const auto v5 = absolute(v4);
    const auto v6 = fused(v5, all<double>(0.5), all<double>(-0.5));
    const auto v7 = fused(v0, v4, v6);
    const auto v8 = v7 + all<double>(6755399441055744.0);
    const auto v9 = V<u64>(v8);
    const auto v10 = convert<u32>(v9);
    return v10;
  }
};

struct FloorDivideUInt32 : Body<8> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = x0 ^ all<u32>(0x80000000);
    const auto v1 = convert<u32>(v0);
    const auto v2 = convert<double>(V<i32>(v1));
    const auto v3 = convert<double>(x1);
    const auto v4 = v3 == all<double>(0.0);
    const auto v5 = all<double>(1.0) / v3;
    const auto v6 = v4 ? all<double>(0.0) : v5;
    const auto v7 = absolute(v6);
    const auto v8 = fused(v7, all<double>(0.5), all<double>(-0.5));
    const auto v9 = fused(v6, all<double>(2147483648.0), v8);
    const auto v10 = fused(v2, v6, v9);
    const auto v11 = v10 + all<double>(6755399441055744.0);
    const auto v12 = V<u64>(v11);
    const auto v13 = convert<u32>(v12);
    return v13;
  }
};

struct FloorDivideInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = x1 == all<u64>(0x0);
    const auto v1 = V<u64>(absolute(V<i64>(x1)));
    const auto v2 = convert<u64>(V<i64>(v1));
    const auto v3 = V<u64>(absolute(V<i64>(x0)));
    const auto v4 = x0 == all<u64>(0x0);
    const auto v5 = x0 ^ x1;
    const auto v6 = V<u64>(V<i64>(v5) >> 63);
    const auto v7 = v4 ? all<u64>(0x0) : v6;
    const auto v8 = v3 + v7;
    const auto v9 = convert<u64>(V<i64>(v8));
    const auto v10 = convert<double>(v9);
    const auto v11 = convert<double>(v2);
    const auto v12 = all<double>(0.9999999999999991) / v11;
    const auto v13 = times(v12, all<double>(6.103515625e-05));
    const auto v14 = fused(v10, v13, all<double>(-0.5));
    const auto v15 = v14 + all<double>(6755399441055744.0);
    const auto v16 = V<u64>(v15);
    const auto v17 = v16 << 14;
    const auto v18 = times(v17, v2);
    const auto v19 = v9 - v18;
    const auto v20 = convert<double>(v19);
    const auto v21 = fused(v20, v12, all<double>(-0.5));
    const auto v22 = v21 + all<double>(6755399441055744.0);
    const auto v23 = V<u64>(v22);
    const auto v24 = v23 - all<u64>(0x4338000000000000);
    const auto v25 = times(v24, v2);
    const auto v26 = v19 - v25;
    const auto v27 = v2 <= v26;
    const auto v28 = v17 + v24;
    const auto v29 = v28 + all<u64>(0x1);
    const auto v30 = v27 ? v29 : v28;
    const auto v31 = convert<u64>(v30);
    const auto v32 = v31 ^ v7;
    const auto v33 = v0 ? all<u64>(0x0) : v32;
    return v33;
  }
};

struct FloorDivideUInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = x1 == all<u64>(0x0);
    const auto v1 = convert<double>(x0);
    const auto v2 = convert<double>(x1);
    const auto v3 = all<double>(0.9999999999999991) / v2;
    const auto v4 = times(v3, all<double>(6.103515625e-05));
    const auto v5 = fused(v1, v4, all<double>(-0.5));
    const auto v6 = v5 + all<double>(6755399441055744.0);
    const auto v7 = V<u64>(v6);
    const auto v8 = v7 << 14;
    const auto v9 = times(v8, x1);
    const auto v10 = x0 - v9;
    const auto v11 = convert<double>(v10);
    const auto v12 = fused(v11, v3, all<double>(-0.5));
    const auto v13 = v12 + all<double>(6755399441055744.0);
    const auto v14 = V<u64>(v13);
    const auto v15 = v14 - all<u64>(0x4338000000000000);
    const auto v16 = times(v15, x1);
    const auto v17 = v10 - v16;
    const auto v18 = x1 <= v17;
    const auto v19 = v8 + v15;
    const auto v20 = v19 + all<u64>(0x1);
    const auto v21 = v18 ? v20 : v19;
    const auto v22 = v0 ? all<u64>(0x0) : v21;
    return v22;
  }
};

struct FloorDivideFloat32 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0, V<float> x1) {
    const auto v0 = x1 == all<float>(0.0);
    const auto v1 = x0 / x1;
    const auto v2 = absolute(x0);
    const auto v3 = absolute(x1);
    const auto v4 = v2 / v3;
    const auto v5 = rounded_down(v4);
    const auto v6 = all<float>(8388608.0) <= v5;
    const auto v7 = -v5;
    const auto v8 = fused(v7, v3, v2);
    const auto v9 = v8 != v8;
    const auto v10 = v6 | v9;
    const auto v11 = v8 < all<float>(0.0);
    const auto v12 = v8 + v3;
    const auto v13 = v11 ? v12 : v8;
    const bool b14 = any_lane(v10);
    const auto v15 = rarely<division_any_fmod_float32>(b14, v10, v13, v2, v3);
    const auto v16 = V<u32>(v15);
    const auto v17 = V<u32>(x0);
    const auto v18 = v17 & all<u32>(0x80000000);
    const auto v19 = v16 | v18;
    const auto v20 = V<float>(v19);
    const auto v21 = v20 != all<float>(0.0);
    const auto v22 = v20 < all<float>(0.0);
    const auto v23 = x1 < all<float>(0.0);
    const auto v24 = v22 != v23;
    const auto v25 = v21 & v24;
    const auto v26 = x0 - v20;
    const auto v27 = v26 / x1;
    const auto v28 = v27 - all<float>(1.0);
    const auto v29 = v25 ? v28 : v27;
    const auto v30 = v29 == all<float>(0.0);
    const auto v31 = V<u32>(all<float>(0.0));
    const auto v32 = V<u32>(v1);
    const auto v33 = v32 & all<u32>(0x80000000);
    const auto v34 = v31 | v33;
    const auto v35 = V<float>(v34);
    const auto v36 = rounded_down(v29);
    const auto v37 = v29 - v36;
    const auto v38 = all<float>(0.5) < v37;
    const auto v39 = v36 + all<float>(1.0);
    const auto v40 = v38 ? v39 : v36;
    const auto v41 = v30 ? v35 : v40;
    const auto v42 = v0 ? v1 : v41;
    return v42;
  }
};

struct FloorDivideFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0, V<double> x1) {
    const auto v0 = x1 == all<double>(0.0);
    const auto v1 = x0 / x1;
    const auto v2 = absolute(x0);
    const auto v3 = absolute(x1);
    const auto v4 = v2 / v3;
    const auto v5 = rounded_down(v4);
    const auto v6 = all<double>(4503599627370496.0) <= v5;
    const auto v7 = -v5;
    const auto v8 = fused(v7, v3, v2);
    const auto v9 = v8 != v8;
    const auto v10 = v6 | v9;
    const auto v11 = v8 < all<double>(0.0);
    const auto v12 = v8 + v3;
    const auto v13 = v11 ? v12 : v8;
    const bool b14 = any_lane(v10);
    const auto v15 = rarely<division_any_fmod_float64>(b14, v10, v13, v2, v3);
    const auto v16 = V<u64>(v15);
    const auto v17 = V<u64>(x0);
    const auto v18 = v17 & all<u64>(0x8000000000000000);
    const auto v19 = v16 | v18;
    const auto v20 = V<double>(v19);
    const auto v21 = v20 != all<double>(0.0);
    const auto v22 = v20 < all<double>(0.0);
    const auto v23 = x1 < all<double>(0.0);
    const auto v24 = v22 != v23;
    const auto v25 = v21 & v24;
    const auto v26 = x0 - v20;
    const auto v27 = v26 / x1;
    const auto v28 = v27 - all<double>(1.0);
    const auto v29 = v25 ? v28 : v27;
    const auto v30 = v29 == all<double>(0.0);
    const auto v31 = V<u64>(all<double>(0.0));
    const auto v32 = V<u64>(v1);
    const auto v33 = v32 & all<u64>(0x8000000000000000);
    const auto v34 = v31 | v33;
    const auto v35 = V<double>(v34);
    const auto v36 = rounded_down(v29);
    const auto v37 = v29 - v36;
    const auto v38 = all<double>(0.5) < v37;
    const auto v39 = v36 + all<double>(1.0);
    const auto v40 = v38 ? v39 : v36;
    const auto v41 = v30 ? v35 : v40;
    const auto v42 = v0 ? v1 : v41;
    return v42;
  }
};

struct RemainderInt8 : Body<4> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = x1 == all<u8>(0x0);
    const auto v1 = convert<u32>(V<i8>(x0));
    const auto v2 = convert<float>(V<i32>(v1));
    const auto v3 = convert<u32>(V<i8>(x1));
    const auto v4 = convert<float>(V<i32>(v3));
    const auto v5 = v4 == all<float>(0.0);
    const auto v6 = all<float>(1.0) / v4;
    const auto v7 = v5 ? all<float>(0.0) : v6;
    const auto v8 = absolute(v7);
    const auto v9 = fused(v8, all<float>(0.5), all<float>(-0.5));
    const auto v10 = fused(v2, v7, v9);
    const auto v11 = v10 + all<float>(12582912.0);
    const auto v12 = V<u32>(v11);
    const auto v13 = convert<u8>(v12);
    const auto v14 = times(v13, x1);
    const auto v15 = x0 - v14;
    const auto v16 = v0 ? all<u8>(0x0) : v15;
    return v16;
  }
};

struct RemainderUInt8 : Body<4> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = x1 == all<u8>(0x0);
    const auto v1 = convert<u32>(x0);
    const auto v2 = convert<float>(V<i32>(v1));
    const auto v3 = convert<u32>(x1);
    const auto v4 = convert<float>(V<i32>(v3));
    const auto v5 = v4 == all<float>(0.0);
    const auto v6 = all<float>(1.0) / v4;
    const auto v7 = v5 ? all<float>(0.0) : v6;
    const auto v8 = absolute(v7);
    const auto v9 = fused(v8, all<float>(0.5), all<float>(-0.5));
    const auto v10 = fused(v2, v7, v9);
    const auto v11 = v10 + all<float>(12582912.0);
    const auto v12 = V<u32>(v11);
    const auto v13 = convert<u8>(v12);
    const auto v14 = times(v13, x1);
    const auto v15 = x0 - v14;
    const auto v16 = v0 ? all<u8>(0x0) : v15;
    return v16;
  }
};

struct RemainderInt16 : Body<4> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = x1 == all<u16>(0x0);
    const auto v1 = convert<u32>(V<i16>(x0));
    const auto v2 = convert<float>(V<i32>(v1));
    const auto v3 = convert<u32>(V<i16>(x1));
    const auto v4 = convert<float>(V<i32>(v3));
    const auto v5 = v4 == all<float>(0.0);
    const auto v6 = all<float>(1.0) / v4;
    const auto v7 = v5 ? all<float>(0.0) : v6;
    const auto v8 = absolute(v7);
    const auto v9 = fused(v8, all<float>(0.5), all<float>(-0.5));
    const auto v10 = fused(v2, v7, v9);
    const auto v11 = v10 + all<float>(12582912.0);
    const auto v12 = V<u32>(v11);
    const auto v13 = convert<u16>(v12);
    const auto v14 = times(v13, x1);
    const auto v15 = x0 - v14;
    const auto v16 = v0 ? all<u16>(0x0) : v15;
    return v16;
  }
};

struct RemainderUInt16 : Body<4> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = x1 == all<u16>(0x0);
    const auto v1 = convert<u32>(x0);
    const auto v2 = convert<float>(V<i32>(v1));
    const auto v3 = convert<u32>(x1);
    const auto v4 = convert<float>(V<i32>(v3));
    const auto v5 = v4 == all<float>(0.0);
    const auto v6 = all<float>(1.0) / v4;
    const auto v7 = v5 ? all<float>(0.0) : v6;
    const auto v8 = absolute(v7);
    const auto v9 = fused(v8, all<float>(0.5), all<float>(-0.5));
    const auto v10 = fused(v2, v7, v9);
    const auto v11 = v10 + all<float>(12582912.0);
    const auto v12 = V<u32>(v11);
    const auto v13 = convert<u16>(v12);
    const auto v14 = times(v13, x1);
    const auto v15 = x0 - v14;
    const auto v16 = v0 ? all<u16>(0x0) : v15;
    return v16;
  }
};

struct RemainderInt32 : Body<8> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = x1 == all<u32>(0x0);
    const auto v1 = convert<double>(V<i32>(x0));
    const auto v2 = convert<double>(V<i32>(x1));
    const auto v3 = v2 == all<double>(0.0);
    const auto v4 = all<double>(1.0) / v2;
    const auto v5 = v3 ? all<double>(0.0) : v4;
    const auto v6 = absolute(v5);
    const auto v7 = fused(v6, all<double>(0.5), all<double>(-0.5));
    const auto v8 = fused(v1, v5, v7);
    const auto v9 = v8 + all<double>(6755399441055744.0);
    const auto v10 = V<u64>(v9);
    const auto v11 = convert<u32>(v10);
    const auto v12 = times(v11, x1);
    const auto v13 = x0 - v12;
    const auto v14 = v0 ? all<u32>(0x0) : v13;
    return v14;
  }
};

struct RemainderUInt32 : Body<8> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = x1 == all<u32>(0x0);
    const auto v1 = x0 ^ all<u32>(0x80000000);
    const auto v2 = convert<u32>(v1);
    const auto v3 = convert<double>(V<i32>(v2));
    const auto v4 = convert<double>(x1);
    const auto v5 = v4 == all<double>(0.0);
    const auto v6 = all<double>(1.0) / v4;
    const auto v7 = v5 ? all<double>(0.0) : v6;
    const auto v8 = absolute(v7);
    const auto v9 = fused(v8, all<double>(0.5), all<double>(-0.5));
    const auto v10 = fused(v7, all<double>(2147483648.0), v9);
    const auto v11 = fused(v3, v7, v10);
    const auto v12 = v11 + all<double>(6755399441055744.0);
    const auto v13 = V<u64>(v12);
    const auto v14 = convert<u32>(v13);
    const auto v15 = times(v14, x1);
    const auto v16 = x0 - v15;
    const auto v17 = v0 ? all<u32>(0x0) : v16;
    return v17;
  }
};

struct RemainderInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = x1 == all<u64>(0x0);
    const auto v1 = V<u64>(absolute(V<i64>(x1)));
    const auto v2 = convert<u64>(V<i64>(v1));
    const auto v3 = V<u64>(absolute(V<i64>(x0)));
    const auto v4 = x0 == all<u64>(0x0);
    const auto v5 = x0 ^ x1;
    const auto v6 = V<u64>(V<i64>(v5) >> 63);
    const auto v7 = v4 ? all<u64>(0x0) : v6;
    const auto v8 = v3 + v7;
    const auto v9 = convert<u64>(V<i64>(v8));
    const auto v10 = convert<double>(v9);
    const auto v11 = convert<double>(v2);
    const auto v12 = all<double>(0.9999999999999991) / v11;
    const auto v13 = times(v12, all<double>(6.103515625e-05));
    const auto v14 = fused(v10, v13, all<double>(-0.5));
    const auto v15 = v14 + all<double>(6755399441055744.0);
    const auto v16 = V<u64>(v15);
    const auto v17 = v16 << 14;
    const auto v18 = times(v17, v2);
    const auto v19 = v9 - v18;
    const auto v20 = convert<double>(v19);
    const auto v21 = fused(v20, v12, all<double>(-0.5));
    const auto v22 = v21 + all<double>(6755399441055744.0);
    const auto v23 = V<u64>(v22);
    const auto v24 = v23 - all<u64>(0x4338000000000000);
    const auto v25 = times(v24, v2);
    const auto v26 = v19 - v25;
    const auto v27 = v2 <= v26;
    const auto v28 = v17 + v24;
    const auto v29 = v28 + all<u64>(0x1);
    const auto v30 = v27 ? v29 : v28;
    const auto v31 = convert<u64>(v30);
    const auto v32 = v31 ^ v7;
    const auto v33 = v0 ? all<u64>(0x0) : v32;
    const auto v34 = times(v33, x1);
    const auto v35 = x0 - v34;
    const auto v36 = v0 ? all<u64>(0x0) : v35;
    return v36;
  }
};

struct RemainderUInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = x1 == all<u64>(0x0);
    const auto v1 = convert<double>(x0);
    const auto v2 = convert<double>(x1);
    const auto v3 = all<double>(0.9999999999999991) / v2;
    const auto v4 = times(v3, all<double>(6.103515625e-05));
    const auto v5 = fused(v1, v4, all<double>(-0.5));
    const auto v6 = v5 + all<double>(6755399441055744.0);
    const auto v7 = V<u64>(v6);
    const auto v8 = v7 << 14;
    const auto v9 = times(v8, x1);
    const auto v10 = x0 - v9;
    const auto v11 = convert<double>(v10);
    const auto v12 = fused(v11, v3, all<double>(-0.5));
    const auto v13 = v12 + all<double>(6755399441055744.0);
    const auto v14 = V<u64>(v13);
    const auto v15 = v14 - all<u64>(0x4338000000000000);
    const auto v16 = times(v15, x1);
    const auto v17 = v10 - v16;
    const auto v18 = x1 <= v17;
    const auto v19 = v8 + v15;
    const auto v20 = v19 + all<u64>(0x1);
    const auto v21 = v18 ? v20 : v19;
    const auto v22 = v0 ? all<u64>(0x0) : v21;
    const auto v23 = times(v22, x1);
    const auto v24 = x0 - v23;
    const auto v25 = v0 ? all<u64>(0x0) : v24;
    return v25;
  }
};

struct RemainderFloat32 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0, V<float> x1) {
    const auto v0 = absolute(x0);
    const auto v1 = absolute(x1);
    const auto v2 = v0 / v1;
    const auto v3 = rounded_down(v2);
    const auto v4 = all<float>(8388608.0) <= v3;
    const auto v5 = -v3;
    const auto v6 = fused(v5, v1, v0);
    const auto v7 = v6 != v6;
    const auto v8 = v4 | v7;
    const auto v9 = v6 < all<float>(0.0);
    const auto v10 = v6 + v1;
    const auto v11 = v9 ? v10 : v6;
    const bool b12 = any_lane(v8);
    const auto v13 = rarely<division_any_fmod_float32>(b12, v8, v11, v0, v1);
    const auto v14 = V<u32>(v13);
    const auto v15 = V<u32>(x0);
    const auto v16 = v15 & all<u32>(0x80000000);
    const auto v17 = v14 | v16;
    const auto v18 = V<float>(v17);
    const auto v19 = v18 == all<float>(0.0);
    const auto v20 = V<u32>(all<float>(0.0));
    const auto v21 = V<u32>(x1);
    const auto v22 = v21 & all<u32>(0x80000000);
    const auto v23 = v20 | v22;
    const auto v24 = V<float>(v23);
    const auto v25 = v18 != all<float>(0.0);
    const auto v26 = v18 < all<float>(0.0);
    const auto v27 = x1 < all<float>(0.0);
    const auto v28 = v26 != v27;
    const auto v29 = v25 & v28;
    const auto v30 = v18 + x1;
    const auto v31 = v29 ? v30 : v18;
    const auto v32 = v19 ? v24 : v31;
    return v32;
  }
};

struct RemainderFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0, V<double> x1) {
    const auto v0 = absolute(x0);
    const auto v1 = absolute(x1);
    const auto v2 = v0 / v1;
    const auto v3 = rounded_down(v2);
    const auto v4 = all<double>(4503599627370496.0) <= v3;
    const auto v5 = -v3;
    const auto v6 = fused(v5, v1, v0);
    const auto v7 = v6 != v6;
    const auto v8 = v4 | v7;
    const auto v9 = v6 < all<double>(0.0);
    const auto v10 = v6 + v1;
    const auto v11 = v9 ? v10 : v6;
    const bool b12 = any_lane(v8);
    const auto v13 = rarely<division_any_fmod_float64>(b12, v8, v11, v0, v1);
    const auto v14 = V<u64>(v13);
    const auto v15 = V<u64>(x0);
    const auto v16 = v15 & all<u64>(0x8000000000000000);
    const auto v17 = v14 | v16;
    const auto v18 = V<double>(v17);
    const auto v19 = v18 == all<double>(0.0);
    const auto v20 = V<u64>(all<double>(0.0));
    const auto v21 = V<u64>(x1);
    const auto v22 = v21 & all<u64>(0x8000000000000000);
    const auto v23 = v20 | v22;
    const auto v24 = V<double>(v23);
    const auto v25 = v18 != all<double>(0.0);
    const auto v26 = v18 < all<double>(0.0);
    const auto v27 = x1 < all<double>(0.0);
    const auto v28 = v26 != v27;
    const auto v29 = v25 & v28;
    const auto v30 = v18 + x1;
    const auto v31 = v29 ? v30 : v18;
    const auto v32 = v19 ? v24 : v31;
    return v32;
  }
};

struct WhereBool : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1, V<u8> x2) {
    const auto v0 = convert<u8>(x0) != 0;
    const auto v1 = convert<u8>(x1) != 0;
    const auto v2 = convert<u8>(x2) != 0;
    const auto v3 = v0 ? v1 : v2;
    return truth(v3);
  }
};

struct WhereBoolInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1, V<u8> x2) {
    const auto v0 = convert<u8>(x0) != 0;
    const auto v1 = v0 ? x1 : x2;
    return v1;
  }
};

struct WhereBoolInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u8> x0, V<u16> x1, V<u16> x2) {
    const auto v0 = convert<u16>(x0) != 0;
    const auto v1 = v0 ? x1 : x2;
    return v1;
  }
};

struct WhereBoolInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u8> x0, V<u32> x1, V<u32> x2) {
    const auto v0 = convert<u32>(x0) != 0;
    const auto v1 = v0 ? x1 : x2;
    return v1;
  }
};

struct WhereBoolInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u8> x0, V<u64> x1, V<u64> x2) {
    const auto v0 = convert<u64>(x0) != 0;
    const auto v1 = v0 ? x1 : x2;
    return v1;
  }
};

struct WhereBoolFloat32 : Body<4> {
  static TC_INLINE V<float> apply(V<u8> x0, V<float> x1, V<float> x2) {
    const auto v0 = convert<u32>(x0) != 0;
    const auto v1 = v0 ? x1 : x2;
    return v1;
  }
};

struct WhereBoolFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<u8> x0, V<double> x1, V<double> x2) {
    const auto v0 = convert<u64>(x0) != 0;
    const auto v1 = v0 ? x1 : x2;
    return v1;
  }
};

struct WhereBoolComplex64 : Body<4> {
  static TC_INLINE Parts<V<float>> apply(V<u8> x0, Parts<V<float>> x1, Parts<V<float>> x2) {
    const auto v0 = convert<u32>(x0) != 0;
    const auto v1 = v0 ? x1.re : x2.re;
    const auto v2 = v0 ? x1.im : x2.im;
    return {v1, v2};
  }
};

struct WhereBoolComplex128 : Body<8> {
  static TC_INLINE Parts<V<double>> apply(V<u8> x0, Parts<V<double>> x1, Parts<V<double>> x2) {
    const auto v0 = convert<u64>(x0) != 0;
    const auto v1 = v0 ? x1.re : x2.re;
    const auto v2 = v0 ? x1.im : x2.im;
    return {v1, v2};
  }
};

struct PowerInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = V<i8>(x1) < V<i8>(all<u8>(0x0));
    const auto v1 = V<u8>(absolute(V<i8>(x0)));
    const auto v2 = v1 != all<u8>(0x1);
    const auto v3 = v0 & v2;
    const auto v4 = x1 & all<u8>(0x1);
    const auto v5 = v4 != all<u8>(0x0);
    const auto v6 = v5 ? x0 : all<u8>(0x1);
    const auto v7 = times(all<u8>(0x1), v6);
    const auto v8 = x1 & all<u8>(0x2);
    const auto v9 = v8 != all<u8>(0x0);
    const auto v10 = times(x0, x0);
    const auto v11 = v9 ? v10 : all<u8>(0x1);
    const auto v12 = times(v7, v11);
    const auto v13 = x1 & all<u8>(0x4);
    const auto v14 = v13 != all<u8>(0x0);
    const auto v15 = times(v10, v10);
    const auto v16 = v14 ? v15 : all<u8>(0x1);
    const auto v17 = times(v12, v16);
    const auto v18 = x1 & all<u8>(0x8);
    const auto v19 = v18 != all<u8>(0x0);
    const auto v20 = times(v15, v15);
    const auto v21 = v19 ? v20 : all<u8>(0x1);
    const auto v22 = times(v17, v21);
    const auto v23 = x1 & all<u8>(0x10);
    const auto v24 = v23 != all<u8>(0x0);
    const auto v25 = times(v20, v20);
    const auto v26 = v24 ? v25 : all<u8>(0x1);
    const auto v27 = times(v22, v26);
    const auto v28 = x1 & all<u8>(0x20);
    const auto v29 = v28 != all<u8>(0x0);
    const auto v30 = times(v25, v25);
    const auto v31 = v29 ? v30 : all<u8>(0x1);
    const auto v32 = times(v27, v31);
    const auto v33 = x1 & all<u8>(0x40);
    const auto v34 = v33 != all<u8>(0x0);
    const auto v35 = times(v30, v30);
    const auto v36 = v34 ? v35 : all<u8>(0x1);
    const auto v37 = times(v32, v36);
    const auto v38 = v3 ? all<u8>(0x0) : v37;
    return v38;
  }
};

struct PowerUInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = x1 & all<u8>(0x1);
    const auto v1 = v0 != all<u8>(0x0);
    const auto v2 = v1 ? x0 : all<u8>(0x1);
    const auto v3 = times(all<u8>(0x1), v2);
    const auto v4 = x1 & all<u8>(0x2);
    const auto v5 = v4 != all<u8>(0x0);
    const auto v6 = times(x0, x0);
    const auto v7 = v5 ? v6 : all<u8>(0x1);
    const auto v8 = times(v3, v7);
    const auto v9 = x1 & all<u8>(0x4);
    const auto v10 = v9 != all<u8>(0x0);
    const auto v11 = times(v6, v6);
    const auto v12 = v10 ? v11 : all<u8>(0x1);
    const auto v13 = times(v8, v12);
    const auto v14 = x1 & all<u8>(0x8);
    const auto v15 = v14 != all<u8>(0x0);
    const auto v16 = times(v11, v11);
    const auto v17 = v15 ? v16 : all<u8>(0x1);
    const auto v18 = times(v13, v17);
    const auto v19 = x1 & all<u8>(0x10);
    const auto v20 = v19 != all<u8>(0x0);
    const auto v21 = times(v16, v16);
    const auto v22 = v20 ? v21 : all<u8>(0x1);
    const auto v23 = times(v18, v22);
    const auto v24 = x1 & all<u8>(0x20);
    const auto v25 = v24 != all<u8>(0x0);
    const auto v26 = times(v21, v21);
    const auto v27 = v25 ? v26 : all<u8>(0x1);
    const auto v28 = times(v23, v27);
    const auto v29 = x1 & all<u8>(0x40);
    const auto v30 = v29 != all<u8>(0x0);
    const auto v31 = times(v26, v26);
    const auto v32 = v30 ? v31 : all<u8>(0x1);
    const auto v33 = times(v28, v32);
    const auto v34 = x1 & all<u8>(0x80);
    const auto v35 = v34 != all<u8>(0x0);
    const auto v36 = times(v31, v31);
    const auto v37 = v35 ? v36 : all<u8>(0x1);
    const auto v38 = times(v33, v37);
    return v38;
  }
};

struct PowerInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = V<i16>(x1) < V<i16>(all<u16>(0x0));
    const auto v1 = V<u16>(absolute(V<i16>(x0)));
    const auto v2 = v1 != all<u16>(0x1);
    const auto v3 = v0 & v2;
    const auto v4 = x1 & all<u16>(0x1);
    const auto v5 = v4 != all<u16>(0x0);
    const auto v6 = v5 ? x0 : all<u16>(0x1);
    const auto v7 = times(all<u16>(0x1), v6);
    const auto v8 = x1 & all<u16>(0x2);
    const auto v9 = v8 != all<u16>(0x0);
    const auto v10 = times(x0, x0);
    const auto v11 = v9 ? v10 : all<u16>(0x1);
    const auto v12 = times(v7, v11);
    const auto v13 = x1 & all<u16>(0x4);
    const auto v14 = v13 != all<u16>(0x0);
    const auto v15 = times(v10, v10);
    const auto v16 = v14 ? v15 : all<u16>(0x1);
    const auto v17 = times(v12, v16);
    const auto v18 = x1 & all<u16>(0x8);
    const auto v19 = v18 != all<u16>(0x0);
    const auto v20 = times(v15, v15);
    const auto v21 = v19 ? v20 : all<u16>(0x1);
    const auto v22 = times(v17, v21);
    const auto v23 = x1 & all<u16>(0x10);
    const auto v24 = v23 != all<u16>(0x0);
    const auto v25 = times(v20, v20);
    const auto v26 = v24 ? v25 : all<u16>(0x1);
    const auto v27 = times(v22, v26);
    const auto v28 = x1 & all<u16>(0x20);
    const auto v29 = v28 != all<u16>(0x0);
    const auto v30 = times(v25, v25);
    const auto v31 = v29 ? v30 : all<u16>(0x1);
    const auto v32 = times(v27, v31);
    const auto v33 = x1 & all<u16>(0x40);
    const auto v34 = v33 != all<u16>(0x0);
    const auto v35 = times(v30, v30);
    const auto v36 = v34 ? v35 : all<u16>(0x1);
    const auto v37 = times(v32, v36);
    const auto v38 = x1 & all<u16>(0x80);
    const auto v39 = v38 != all<u16>(0x0);
    const auto v40 = times(v35, v35);
    const auto v41 = v39 ? v40 : all<u16>(0x1);
    const auto v42 = times(v37, v41);
    const auto v43 = x1 & all<u16>(0x100);
    const auto v44 = v43 != all<u16>(0x0);
    const auto v45 = times(v40, v40);
    const auto v46 = v44 ? v45 : all<u16>(0x1);
    const auto v47 = times(v42, v46);
    const auto v48 = x1 & all<u16>(0x200);
    const auto v49 = v48 != all<u16>(0x0);
    const auto v50 = times(v45, v45);
    const auto v51 = v49 ? v50 : all<u16>(0x1);
    const auto v52 = times(v47, v51);
    const auto v53 = x1 & all<u16>(0x400);
    const auto v54 = v53 != all<u16>(0x0);
    const auto v55 = times(v50, v50);
    const auto v56 = v54 ? v55 : all<u16>(0x1);
    const auto v57 = times(v52, v56);
    const auto v58 = x1 & all<u16>(0x800);
    const auto v59 = v58 != all<u16>(0x0);
    const auto v60 = times(v55, v55);
    const auto v61 = v59 ? v60 : all<u16>(0x1);
    const auto v62 = times(v57, v61);
    const auto v63 = x1 & all<u16>(0x1000);
    const auto v64 = v63 != all<u16>(0x0);
    const auto v65 = times(v60, v60);
    const auto v66 = v64 ? v65 : all<u16>(0x1);
    const auto v67 = times(v62, v66);
    const auto v68 = x1 & all<u16>(0x2000);
    const auto v69 = v68 != all<u16>(0x0);
    const auto v70 = times(v65, v65);
    const auto v71 = v69 ? v70 : all<u16>(0x1);
    const auto v72 = times(v67, v71);
    const auto v73 = x1 & all<u16>(0x4000);
    const auto v74 = v73 != all<u16>(0x0);
    const auto v75 = times(v70, v70);
    const auto v76 = v74 ? v75 : all<u16>(0x1);
    const auto v77 = times(v72, v76);
    const auto v78 = v3 ? all<u16>(0x0) : v77;
    return v78;
  }
};

struct PowerUInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = x1 & all<u16>(0x1);
    const auto v1 = v0 != all<u16>(0x0);
    const auto v2 = v1 ? x0 : all<u16>(0x1);
    const auto v3 = times(all<u16>(0x1), v2);
    const auto v4 = x1 & all<u16>(0x2);
    const auto v5 = v4 != all<u16>(0x0);
    const auto v6 = times(x0, x0);
    const auto v7 = v5 ? v6 : all<u16>(0x1);
    const auto v8 = times(v3, v7);
    const auto v9 = x1 & all<u16>(0x4);
    const auto v10 = v9 != all<u16>(0x0);
    const auto v11 = times(v6, v6);
    const auto v12 = v10 ? v11 : all<u16>(0x1);
    const auto v13 = times(v8, v12);
    const auto v14 = x1 & all<u16>(0x8);
    const auto v15 = v14 != all<u16>(0x0);
    const auto v16 = times(v11, v11);
    const auto v17 = v15 ? v16 : all<u16>(0x1);
    const auto v18 = times(v13, v17);
    const auto v19 = x1 & all<u16>(0x10);
    const auto v20 = v19 != all<u16>(0x0);
    const auto v21 = times(v16, v16);
    const auto v22 = v20 ? v21 : all<u16>(0x1);
    const auto v23 = times(v18, v22);
    const auto v24 = x1 & all<u16>(0x20);
    const auto v25 = v24 != all<u16>(0x0);
    const auto v26 = times(v21, v21);
    const auto v27 = v25 ? v26 : all<u16>(0x1);
    const auto v28 = times(v23, v27);
    const auto v29 = x1 & all<u16>(0x40);
    const auto v30 = v29 != all<u16>(0x0);
    const auto v31 = times(v26, v26);
    const auto v32 = v30 ? v31 : all<u16>(0x1);
    const auto v33 = times(v28, v32);
    const auto v34 = x1 & all<u16>(0x80);
    const auto v35 = v34 != all<u16>(0x0);
    const auto v36 = times(v31, v31);
    const auto v37 = v35 ? v36 : all<u16>(0x1);
    const auto v38 = times(v33, v37);
    const auto v39 = x1 & all<u16>(0x100);
    const auto v40 = v39 != all<u16>(0x0);
    const auto v41 = times(v36, v36);
    const auto v42 = v40 ? v41 : all<u16>(0x1);
    const auto v43 = times(v38, v42);
    const auto v44 = x1 & all<u16>(0x200);
    const auto v45 = v44 != all<u16>(0x0);
    const auto v46 = times(v41, v41);
    const auto v47 = v45 ? v46 : all<u16>(0x1);
    const auto v48 = times(v43, v47);
    const auto v49 = x1 & all<u16>(0x400);
    const auto v50 = v49 != all<u16>(0x0);
    const auto v51 = times(v46, v46);
    const auto v52 = v50 ? v51 : all<u16>(0x1);
    const auto v53 = times(v48, v52);
    const auto v54 = x1 & all<u16>(0x800);
    const auto v55 = v54 != all<u16>(0x0);
    const auto v56 = times(v51, v51);
    const auto v57 = v55 ? v56 : all<u16>(0x1);
    const auto v58 = times(v53, v57);
    const auto v59 = x1 & all<u16>(0x1000);
    const auto v60 = v59 != all<u16>(0x0);
    const auto v61 = times(v56, v56);
    const auto v62 = v60 ? v61 : all<u16>(0x1);
    const auto v63 = times(v58, v62);
    const auto v64 = x1 & all<u16>(0x2000);
    const auto v65 = v64 != all<u16>(0x0);
    const auto v66 = times(v61, v61);
    const auto v67 = v65 ? v66 : all<u16>(0x1);
    const auto v68 = times(v63, v67);
    const auto v69 = x1 & all<u16>(0x4000);
    const auto v70 = v69 != all<u16>(0x0);
    const auto v71 = times(v66, v66);
    const auto v72 = v70 ? v71 : all<u16>(0x1);
    const auto v73 = times(v68, v72);
    const auto v74 = x1 & all<u16>(0x8000);
    const auto v75 = v74 != all<u16>(0x0);
    const auto v76 = times(v71, v71);
    const auto v77 = v75 ? v76 : all<u16>(0x1);
    const auto v78 = times(v73, v77);
    return v78;
  }
};

struct PowerInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = V<i32>(x1) < V<i32>(all<u32>(0x0));
    const auto v1 = V<u32>(absolute(V<i32>(x0)));
    const auto v2 = v1 != all<u32>(0x1);
    const auto v3 = v0 & v2;
    const auto v4 = x1 & all<u32>(0x1);
    const auto v5 = v4 != all<u32>(0x0);
    const auto v6 = v5 ? x0 : all<u32>(0x1);
    const auto v7 = times(all<u32>(0x1), v6);
    const auto v8 = x1 & all<u32>(0x2);
    const auto v9 = v8 != all<u32>(0x0);
    const auto v10 = times(x0, x0);
    const auto v11 = v9 ? v10 : all<u32>(0x1);
    const auto v12 = times(v7, v11);
    const auto v13 = x1 & all<u32>(0x4);
    const auto v14 = v13 != all<u32>(0x0);
    const auto v15 = times(v10, v10);
    const auto v16 = v14 ? v15 : all<u32>(0x1);
    const auto v17 = times(v12, v16);
    const auto v18 = x1 & all<u32>(0x8);
    const auto v19 = v18 != all<u32>(0x0);
    const auto v20 = times(v15, v15);
    const auto v21 = v19 ? v20 : all<u32>(0x1);
    const auto v22 = times(v17, v21);
    const auto v23 = x1 & all<u32>(0x10);
    const auto v24 = v23 != all<u32>(0x0);
    const auto v25 = times(v20, v20);
    const auto v26 = v24 ? v25 : all<u32>(0x1);
    const auto v27 = times(v22, v26);
    const auto v28 = x1 & all<u32>(0x20);
    const auto v29 = v28 != all<u32>(0x0);
    const auto v30 = times(v25, v25);
    const auto v31 = v29 ? v30 : all<u32>(0x1);
    const auto v32 = times(v27, v31);
    const auto v33 = x1 & all<u32>(0x40);
    const auto v34 = v33 != all<u32>(0x0);
    const auto v35 = times(v30, v30);
    const auto v36 = v34 ? v35 : all<u32>(0x1);
    const auto v37 = times(v32, v36);
    const auto v38 = x1 & all<u32>(0x80);
    const auto v39 = v38 != all<u32>(0x0);
    const auto v40 = times(v35, v35);
    const auto v41 = v39 ? v40 : all<u32>(0x1);
    const auto v42 = times(v37, v41);
    const auto v43 = x1 & all<u32>(0x100);
    const auto v44 = v43 != all<u32>(0x0);
    const auto v45 = times(v40, v40);
    const auto v46 = v44 ? v45 : all<u32>(0x1);
    const auto v47 = times(v42, v46);
    const auto v48 = x1 & all<u32>(0x200);
    const auto v49 = v48 != all<u32>(0x0);
    const auto v50 = times(v45, v45);
    const auto v51 = v49 ? v50 : all<u32>(0x1);
    const auto v52 = times(v47, v51);
    const auto v53 = x1 & all<u32>(0x400);
    const auto v54 = v53 != all<u32>(0x0);
    const auto v55 = times(v50, v50);
    const auto v56 = v54 ? v55 : all<u32>(0x1);
    const auto v57 = times(v52, v56);
    const auto v58 = x1 & all<u32>(0x800);
    const auto v59 = v58 != all<u32>(0x0);
    const auto v60 = times(v55, v55);
    const auto v61 = v59 ? v60 : all<u32>(0x1);
    const auto v62 = times(v57, v61);
    const auto v63 = x1 & all<u32>(0x1000);
    const auto v64 = v63 != all<u32>(0x0);
    const auto v65 = times(v60, v60);
    const auto v66 = v64 ? v65 : all<u32>(0x1);
    const auto v67 = times(v62, v66);
    const auto v68 = x1 & all<u32>(0x2000);
    const auto v69 = v68 != all<u32>(0x0);
    const auto v70 = times(v65, v65);
    const auto v71 = v69 ? v70 : all<u32>(0x1);
    const auto v72 = times(v67, v71);
    const auto v73 = x1 & all<u32>(0x4000);
    const auto v74 = v73 != all<u32>(0x0);
    const auto v75 = times(v70, v70);
    const auto v76 = v74 ? v75 : all<u32>(0x1);
    const auto v77 = times(v72, v76);
    const auto v78 = x1 & all<u32>(0x8000);
    const auto v79 = v78 != all<u32>(0x0);
    const auto v80 = times(v75, v75);
    const auto v81 = v79 ? v80 : all<u32>(0x1);
    const auto v82 = times(v77, v81);
    const auto v83 = x1 & all<u32>(0x10000);
    const auto v84 = v83 != all<u32>(0x0);
    const auto v85 = times(v80, v80);
    const auto v86 = v84 ? v85 : all<u32>(0x1);
    const auto v87 = times(v82, v86);
    const auto v88 = x1 & all<u32>(0x20000);
    const auto v89 = v88 != all<u32>(0x0);
    const auto v90 = times(v85, v85);
    const auto v91 = v89 ? v90 : all<u32>(0x1);
    const auto v92 = times(v87, v91);
    const auto v93 = x1 & all<u32>(0x40000);
    const auto v94 = v93 != all<u32>(0x0);
    const auto v95 = times(v90, v90);
    const auto v96 = v94 ? v95 : all<u32>(0x1);
    const auto v97 = times(v92, v96);
    const auto v98 = x1 & all<u32>(0x80000);
    const auto v99 = v98 != all<u32>(0x0);
    const auto v100 = times(v95, v95);
    const auto v101 = v99 ? v100 : all<u32>(0x1);
    const auto v102 = times(v97, v101);
    const auto v103 = x1 & all<u32>(0x100000);
    const auto v104 = v103 != all<u32>(0x0);
    const auto v105 = times(v100, v100);
    const auto v106 = v104 ? v105 : all<u32>(0x1);
    const auto v107 = times(v102, v106);
    const auto v108 = x1 & all<u32>(0x200000);
    const auto v109 = v108 != all<u32>(0x0);
    const auto v110 = times(v105, v105);
    const auto v111 = v109 ? v110 : all<u32>(0x1);
    const auto v112 = times(v107, v111);
    const auto v113 = x1 & all<u32>(0x400000);
    const auto v114 = v113 != all<u32>(0x0);
    const auto v115 = times(v110, v110);
    const auto v116 = v114 ? v115 : all<u32>(0x1);
    const auto v117 = times(v112, v116);
    const auto v118 = x1 & all<u32>(0x800000);
    const auto v119 = v118 != all<u32>(0x0);
    const auto v120 = times(v115, v115);
    const auto v121 = v119 ? v120 : all<u32>(0x1);
    const auto v122 = times(v117, v121);
    const auto v123 = x1 & all<u32>(0x1000000);
    const auto v124 = v123 != all<u32>(0x0);
    const auto v125 = times(v120, v120);
    const auto v126 = v124 ? v125 : all<u32>(0x1);
    const auto v127 = times(v122, v126);
    const auto v128 = x1 & all<u32>(0x2000000);
    const auto v129 = v128 != all<u32>(0x0);
    const auto v130 = times(v125, v125);
    const auto v131 = v129 ? v130 : all<u32>(0x1);
    const auto v132 = times(v127, v131);
    const auto v133 = x1 & all<u32>(0x4000000);
    const auto v134 = v133 != all<u32>(0x0);
    const auto v135 = times(v130, v130);
    const auto v136 = v134 ? v135 : all<u32>(0x1);
    const auto v137 = times(v132, v136);
    const auto v138 = x1 & all<u32>(0x8000000);
    const auto v139 = v138 != all<u32>(0x0);
    const auto v140 = times(v135, v135);
    const auto v141 = v139 ? v140 : all<u32>(0x1);
    const auto v142 = times(v137, v141);
    const auto v143 = x1 & all<u32>(0x10000000);
    const auto v144 = v143 != all<u32>(0x0);
    const auto v145 = times(v140, v140);
    const auto v146 = v144 ? v145 : all<u32>(0x1);
    const auto v147 = times(v142, v146);
    const auto v148 = x1 & all<u32>(0x20000000);
    const auto v149 = v148 != all<u32>(0x0);
    const auto v150 = times(v145, v145);
    const auto v151 = v149 ? v150 : all<u32>(0x1);
    const auto v152 = times(v147, v151);
    const auto v153 = x1 & all<u32>(0x40000000);
    const auto v154 = v153 != all<u32>(0x0);
    const auto v155 = times(v150, v150);
    const auto v156 = v154 ? v155 : all<u32>(0x1);
    const auto v157 = times(v152, v156);
    const auto v158 = v3 ? all<u32>(0x0) : v157;
    return v158;
  }
};

struct PowerUInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = x1 & all<u32>(0x1);
    const auto v1 = v0 != all<u32>(0x0);
    const auto v2 = v1 ? x0 : all<u32>(0x1);
    const auto v3 = times(all<u32>(0x1), v2);
    const auto v4 = x1 & all<u32>(0x2);
    const auto v5 = v4 != all<u32>(0x0);
    const auto v6 = times(x0, x0);
    const auto v7 = v5 ? v6 : all<u32>(0x1);
    const auto v8 = times(v3, v7);
    const auto v9 = x1 & all<u32>(0x4);
    const auto v10 = v9 != all<u32>(0x0);
    const auto v11 = times(v6, v6);
    const auto v12 = v10 ? v11 : all<u32>(0x1);
    const auto v13 = times(v8, v12);
    const auto v14 = x1 & all<u32>(0x8);
    const auto v15 = v14 != all<u32>(0x0);
    const auto v16 = times(v11, v11);
    const auto v17 = v15 ? v16 : all<u32>(0x1);
    const auto v18 = times(v13, v17);
    const auto v19 = x1 & all<u32>(0x10);
    const auto v20 = v19 != all<u32>(0x0);
    const auto v21 = times(v16, v16);
    const auto v22 = v20 ? v21 : all<u32>(0x1);
    const auto v23 = times(v18, v22);
    const auto v24 = x1 & all<u32>(0x20);
    const auto v25 = v24 != all<u32>(0x0);
    const auto v26 = times(v21, v21);
    const auto v27 = v25 ? v26 : all<u32>(0x1);
    const auto v28 = times(v23, v27);
    const auto v29 = x1 & all<u32>(0x40);
    const auto v30 = v29 != all<u32>(0x0);
    const auto v31 = times(v26, v26);
    const auto v32 = v30 ? v31 : all<u32>(0x1);
    const auto v33 = times(v28, v32);
    const auto v34 = x1 & all<u32>(0x80);
    const auto v35 = v34 != all<u32>(0x0);
    const auto v36 = times(v31, v31);
    const auto v37 = v35 ? v36 : all<u32>(0x1);
    const auto v38 = times(v33, v37);
    const auto v39 = x1 & all<u32>(0x100);
    const auto v40 = v39 != all<u32>(0x0);
    const auto v41 = times(v36, v36);
    const auto v42 = v40 ? v41 : all<u32>(0x1);
    const auto v43 = times(v38, v42);
    const auto v44 = x1 & all<u32>(0x200);
    const auto v45 = v44 != all<u32>(0x0);
    const auto v46 = times(v41, v41);
    const auto v47 = v45 ? v46 : all<u32>(0x1);
    const auto v48 = times(v43, v47);
    const auto v49 = x1 & all<u32>(0x400);
    const auto v50 = v49 != all<u32>(0x0);
    const auto v51 = times(v46, v46);
    const auto v52 = v50 ? v51 : all<u32>(0x1);
    const auto v53 = times(v48, v52);
    const auto v54 = x1 & all<u32>(0x800);
    const auto v55 = v54 != all<u32>(0x0);
    const auto v56 = times(v51, v51);
    const auto v57 = v55 ? v56 : all<u32>(0x1);
    const auto v58 = times(v53, v57);
    const auto v59 = x1 & all<u32>(0x1000);
    const auto v60 = v59 != all<u32>(0x0);
    const auto v61 = times(v56, v56);
    const auto v62 = v60 ? v61 : all<u32>(0x1);
    const auto v63 = times(v58, v62);
    const auto v64 = x1 & all<u32>(0x2000);
    const auto v65 = v64 != all<u32>(0x0);
    const auto v66 = times(v61, v61);
    const auto v67 = v65 ? v66 : all<u32>(0x1);
    const auto v68 = times(v63, v67);
    const auto v69 = x1 & all<u32>(0x4000);
    const auto v70 = v69 != all<u32>(0x0);
    const auto v71 = times(v66, v66);
    const auto v72 = v70 ? v71 : all<u32>(0x1);
    const auto v73 = times(v68, v72);
    const auto v74 = x1 & all<u32>(0x8000);
    const auto v75 = v74 != all<u32>(0x0);
    const auto v76 = times(v71, v71);
    const auto v77 = v75 ? v76 : all<u32>(0x1);
    const auto v78 = times(v73, v77);
    const auto v79 = x1 & all<u32>(0x10000);
    const auto v80 = v79 != all<u32>(0x0);
    const auto v81 = times(v76, v76);
    const auto v82 = v80 ? v81 : all<u32>(0x1);
    const auto v83 = times(v78, v82);
    const auto v84 = x1 & all<u32>(0x20000);
    const auto v85 = v84 != all<u32>(0x0);
    const auto v86 = times(v81, v81);
    const auto v87 = v85 ? v86 : all<u32>(0x1);
    const auto v88 = times(v83, v87);
    const auto v89 = x1 & all<u32>(0x40000);
    const auto v90 = v89 != all<u32>(0x0);
    const auto v91 = times(v86, v86);
    const auto v92 = v90 ? v91 : all<u32>(0x1);
    const auto v93 = times(v88, v92);
    const auto v94 = x1 & all<u32>(0x80000);
    const auto v95 = v94 != all<u32>(0x0);
    const auto v96 = times(v91, v91);
    const auto v97 = v95 ? v96 : all<u32>(0x1);
    const auto v98 = times(v93, v97);
    const auto v99 = x1 & all<u32>(0x100000);
    const auto v100 = v99 != all<u32>(0x0);
    const auto v101 = times(v96, v96);
    const auto v102 = v100 ? v101 : all<u32>(0x1);
    const auto v103 = times(v98, v102);
    const auto v104 = x1 & all<u32>(0x200000);
    const auto v105 = v104 != all<u32>(0x0);
    const auto v106 = times(v101, v101);
    const auto v107 = v105 ? v106 : all<u32>(0x1);
    const auto v108 = times(v103, v107);
    const auto v109 = x1 & all<u32>(0x400000);
    const auto v110 = v109 != all<u32>(0x0);
    const auto v111 = times(v106, v106);
    const auto v112 = v110 ? v111 : all<u32>(0x1);
    const auto v113 = times(v108, v112);
    const auto v114 = x1 & all<u32>(0x800000);
    const auto v115 = v114 != all<u32>(0x0);
    const auto v116 = times(v111, v111);
    const auto v117 = v115 ? v116 : all<u32>(0x1);
    const auto v118 = times(v113, v117);
    const auto v119 = x1 & all<u32>(0x1000000);
    const auto v120 = v119 != all<u32>(0x0);
    const auto v121 = times(v116, v116);
    const auto v122 = v120 ? v121 : all<u32>(0x1);
    const auto v123 = times(v118, v122);
    const auto v124 = x1 & all<u32>(0x2000000);
    const auto v125 = v124 != all<u32>(0x0);
    const auto v126 = times(v121, v121);
    const auto v127 = v125 ? v126 : all<u32>(0x1);
    const auto v128 = times(v123, v127);
    const auto v129 = x1 & all<u32>(0x4000000);
    const auto v130 = v129 != all<u32>(0x0);
    const auto v131 = times(v126, v126);
    const auto v132 = v130 ? v131 : all<u32>(0x1);
    const auto v133 = times(v128, v132);
    const auto v134 = x1 & all<u32>(0x8000000);
    const auto v135 = v134 != all<u32>(0x0);
    const auto v136 = times(v131, v131);
    const auto v137 = v135 ? v136 : all<u32>(0x1);
    const auto v138 = times(v133, v137);
    const auto v139 = x1 & all<u32>(0x10000000);
    const auto v140 = v139 != all<u32>(0x0);
    const auto v141 = times(v136, v136);
    const auto v142 = v140 ? v141 : all<u32>(0x1);
    const auto v143 = times(v138, v142);
    const auto v144 = x1 & all<u32>(0x20000000);
    const auto v145 = v144 != all<u32>(0x0);
    const auto v146 = times(v141, v141);
    const auto v147 = v145 ? v146 : all<u32>(0x1);
    const auto v148 = times(v143, v147);
    const auto v149 = x1 & all<u32>(0x40000000);
    const auto v150 = v149 != all<u32>(0x0);
    const auto v151 = times(v146, v146);
    const auto v152 = v150 ? v151 : all<u32>(0x1);
    const auto v153 = times(v148, v152);
    const auto v154 = x1 & all<u32>(0x80000000);
    const auto v155 = v154 != all<u32>(0x0);
    const auto v156 = times(v151, v151);
    const auto v157 = v155 ? v156 : all<u32>(0x1);
    const auto v158 = times(v153, v157);
    return v158;
  }
};

struct PowerInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<i64>(x1) < V<i64>(all<u64>(0x0));
    const auto v1 = V<u64>(absolute(V<i64>(x0)));
    const auto v2 = v1 != all<u64>(0x1);
    const auto v3 = v0 & v2;
    const auto v4 = x1 & all<u64>(0x1);
    const auto v5 = v4 != all<u64>(0x0);
    const auto v6 = v5 ? x0 : all<u64>(0x1);
    const auto v7 = times(all<u64>(0x1), v6);
    const auto v8 = x1 & all<u64>(0x2);
    const auto v9 = v8 != all<u64>(0x0);
    const auto v10 = times(x0, x0);
    const auto v11 = v9 ? v10 : all<u64>(0x1);
    const auto v12 = times(v7, v11);
    const auto v13 = x1 & all<u64>(0x4);
    const auto v14 = v13 != all<u64>(0x0);
    const auto v15 = times(v10, v10);
    const auto v16 = v14 ? v15 : all<u64>(0x1);
    const auto v17 = times(v12, v16);
    const auto v18 = x1 & all<u64>(0x8);
    const auto v19 = v18 != all<u64>(0x0);
    const auto v20 = times(v15, v15);
    const auto v21 = v19 ? v20 : all<u64>(0x1);
    const auto v22 = times(v17, v21);
    const auto v23 = x1 & all<u64>(0x10);
    const auto v24 = v23 != all<u64>(0x0);
    const auto v25 = times(v20, v20);
    const auto v26 = v24 ? v25 : all<u64>(0x1);
    const auto v27 = times(v22, v26);
    const auto v28 = x1 & all<u64>(0x20);
    const auto v29 = v28 != all<u64>(0x0);
    const auto v30 = times(v25, v25);
    const auto v31 = v29 ? v30 : all<u64>(0x1);
    const auto v32 = times(v27, v31);
    const auto v33 = x1 & all<u64>(0x40);
    const auto v34 = v33 != all<u64>(0x0);
    const auto v35 = times(v30, v30);
    const auto v36 = v34 ? v35 : all<u64>(0x1);
    const auto v37 = times(v32, v36);
    const auto v38 = x1 & all<u64>(0x80);
    const auto v39 = v38 != all<u64>(0x0);
    const auto v40 = times(v35, v35);
    const auto v41 = v39 ? v40 : all<u64>(0x1);
    const auto v42 = times(v37, v41);
    const auto v43 = x1 & all<u64>(0x100);
    const auto v44 = v43 != all<u64>(0x0);
    const auto v45 = times(v40, v40);
    const auto v46 = v44 ? v45 : all<u64>(0x1);
    const auto v47 = times(v42, v46);
    const auto v48 = x1 & all<u64>(0x200);
    const auto v49 = v48 != all<u64>(0x0);
    const auto v50 = times(v45, v45);
    const auto v51 = v49 ? v50 : all<u64>(0x1);
    const auto v52 = times(v47, v51);
    const auto v53 = x1 & all<u64>(0x400);
    const auto v54 = v53 != all<u64>(0x0);
    const auto v55 = times(v50, v50);
    const auto v56 = v54 ? v55 : all<u64>(0x1);
    const auto v57 = times(v52, v56);
    const auto v58 = x1 & all<u64>(0x800);
    const auto v59 = v58 != all<u64>(0x0);
    const auto v60 = times(v55, v55);
    const auto v61 = v59 ? v60 : all<u64>(0x1);
    const auto v62 = times(v57, v61);
    const auto v63 = x1 & all<u64>(0x1000);
    const auto v64 = v63 != all<u64>(0x0);
    const auto v65 = times(v60, v60);
    const auto v66 = v64 ? v65 : all<u64>(0x1);
    const auto v67 = times(v62, v66);
    const auto v68 = x1 & all<u64>(0x2000);
    const auto v69 = v68 != all<u64>(0x0);
    const auto v70 = times(v65, v65);
    const auto v71 = v69 ? v70 : all<u64>(0x1);
    const auto v72 = times(v67, v71);
    const auto v73 = x1 & all<u64>(0x4000);
    const auto v74 = v73 != all<u64>(0x0);
    const auto v75 = times(v70, v70);
    const auto v76 = v74 ? v75 : all<u64>(0x1);
    const auto v77 = times(v72, v76);
    const auto v78 = x1 & all<u64>(0x8000);
    const auto v79 = v78 != all<u64>(0x0);
    const auto v80 = times(v75, v75);
    const auto v81 = v79 ? v80 : all<u64>(0x1);
    const auto v82 = times(v77, v81);
    const auto v83 = x1 & all<u64>(0x10000);
    const auto v84 = v83 != all<u64>(0x0);
    const auto v85 = times(v80, v80);
    const auto v86 = v84 ? v85 : all<u64>(0x1);
    const auto v87 = times(v82, v86);
    const auto v88 = x1 & all<u64>(0x20000);
    const auto v89 = v88 != all<u64>(0x0);
    const auto v90 = times(v85, v85);
    const auto v91 = v89 ? v90 : all<u64>(0x1);
    const auto v92 = times(v87, v91);
    const auto v93 = x1 & all<u64>(0x40000);
    const auto v94 = v93 != all<u64>(0x0);
    const auto v95 = times(v90, v90);
    const auto v96 = v94 ? v95 : all<u64>(0x1);
    const auto v97 = times(v92, v96);
    const auto v98 = x1 & all<u64>(0x80000);
    const auto v99 = v98 != all<u64>(0x0);
    const auto v100 = times(v95, v95);
    const auto v101 = v99 ? v100 : all<u64>(0x1);
    const auto v102 = times(v97, v101);
    const auto v103 = x1 & all<u64>(0x100000);
    const auto v104 = v103 != all<u64>(0x0);
    const auto v105 = times(v100, v100);
    const auto v106 = v104 ? v105 : all<u64>(0x1);
    const auto v107 = times(v102, v106);
    const auto v108 = x1 & all<u64>(0x200000);
    const auto v109 = v108 != all<u64>(0x0);
    const auto v110 = times(v105, v105);
    const auto v111 = v109 ? v110 : all<u64>(0x1);
    const auto v112 = times(v107, v111);
    const auto v113 = x1 & all<u64>(0x400000);
    const auto v114 = v113 != all<u64>(0x0);
    const auto v115 = times(v110, v110);
    const auto v116 = v114 ? v115 : all<u64>(0x1);
    const auto v117 = times(v112, v116);
    const auto v118 = x1 & all<u64>(0x800000);
    const auto v119 = v118 != all<u64>(0x0);
    const auto v120 = times(v115, v115);
    const auto v121 = v119 ? v120 : all<u64>(0x1);
    const auto v122 = times(v117, v121);
    const auto v123 = x1 & all<u64>(0x1000000);
    const auto v124 = v123 != all<u64>(0x0);
    const auto v125 = times(v120, v120);
    const auto v126 = v124 ? v125 : all<u64>(0x1);
    const auto v127 = times(v122, v126);
    const auto v128 = x1 & all<u64>(0x2000000);
    const auto v129 = v128 != all<u64>(0x0);
    const auto v130 = times(v125, v125);
    const auto v131 = v129 ? v130 : all<u64>(0x1);
    const auto v132 = times(v127, v131);
    const auto v133 = x1 & all<u64>(0x4000000);
    const auto v134 = v133 != all<u64>(0x0);
    const auto v135 = times(v130, v130);
    const auto v136 = v134 ? v135 : all<u64>(0x1);
    const auto v137 = times(v132, v136);
    const auto v138 = x1 & all<u64>(0x8000000);
    const auto v139 = v138 != all<u64>(0x0);
    const auto v140 = times(v135, v135);
    const auto v141 = v139 ? v140 : all<u64>(0x1);
    const auto v142 = times(v137, v141);
    const auto v143 = x1 & all<u64>(0x10000000);
    const auto v144 = v143 != all<u64>(0x0);
    const auto v145 = times(v140, v140);
    const auto v146 = v144 ? v145 : all<u64>(0x1);
    const auto v147 = times(v142, v146);
    const auto v148 = x1 & all<u64>(0x20000000);
    const auto v149 = v148 != all<u64>(0x0);
    const auto v150 = times(v145, v145);
    const auto v151 = v149 ? v150 : all<u64>(0x1);
    const auto v152 = times(v147, v151);
    const auto v153 = x1 & all<u64>(0x40000000);
    const auto v154 = v153 != all<u64>(0x0);
    const auto v155 = times(v150, v150);
    const auto v156 = v154 ? v155 : all<u64>(0x1);
    const auto v157 = times(v152, v156);
    const auto v158 = x1 & all<u64>(0x80000000);
    const auto v159 = v158 != all<u64>(0x0);
    const auto v160 = times(v155, v155);
    const auto v161 = v159 ? v160 : all<u64>(0x1);
    const auto v162 = times(v157, v161);
    const auto v163 = x1 & all<u64>(0x100000000);
    const auto v164 = v163 != all<u64>(0x0);
    const auto v165 = times(v160, v160);
    const auto v166 = v164 ? v165 : all<u64>(0x1);
    const auto v167 = times(v162, v166);
    const auto v168 = x1 & all<u64>(0x200000000);
    const auto v169 = v168 != all<u64>(0x0);
    const auto v170 = times(v165, v165);
    const auto v171 = v169 ? v170 : all<u64>(0x1);
    const auto v172 = times(v167, v171);
    const auto v173 = x1 & all<u64>(0x400000000);
    const auto v174 = v173 != all<u64>(0x0);
    const auto v175 = times(v170, v170);
    const auto v176 = v174 ? v175 : all<u64>(0x1);
    const auto v177 = times(v172, v176);
    const auto v178 = x1 & all<u64>(0x800000000);
    const auto v179 = v178 != all<u64>(0x0);
    const auto v180 = times(v175, v175);
    const auto v181 = v179 ? v180 : all<u64>(0x1);
    const auto v182 = times(v177, v181);
    const auto v183 = x1 & all<u64>(0x1000000000);
    const auto v184 = v183 != all<u64>(0x0);
    const auto v185 = times(v180, v180);
    const auto v186 = v184 ? v185 : all<u64>(0x1);
    const auto v187 = times(v182, v186);
    const auto v188 = x1 & all<u64>(0x2000000000);
    const auto v189 = v188 != all<u64>(0x0);
    const auto v190 = times(v185, v185);
    const auto v191 = v189 ? v190 : all<u64>(0x1);
    const auto v192 = times(v187, v191);
    const auto v193 = x1 & all<u64>(0x4000000000);
    const auto v194 = v193 != all<u64>(0x0);
    const auto v195 = times(v190, v190);
    const auto v196 = v194 ? v195 : all<u64>(0x1);
    const auto v197 = times(v192, v196);
    const auto v198 = x1 & all<u64>(0x8000000000);
    const auto v199 = v198 != all<u64>(0x0);
    const auto v200 = times(v195, v195);
    const auto v201 = v199 ? v200 : all<u64>(0x1);
    const auto v202 = times(v197, v201);
    const auto v203 = x1 & all<u64>(0x10000000000);
    const auto v204 = v203 != all<u64>(0x0);
    const auto v205 = times(v200, v200);
    const auto v206 = v204 ? v205 : all<u64>(0x1);
    const auto v207 = times(v202, v206);
    const auto v208 = x1 & all<u64>(0x20000000000);
    const auto v209 = v208 != all<u64>(0x0);
    const auto v210 = times(v205, v205);
    const auto v211 = v209 ? v210 : all<u64>(0x1);
    const auto v212 = times(v207, v211);
    const auto v213 = x1 & all<u64>(0x40000000000);
    const auto v214 = v213 != all<u64>(0x0);
    const auto v215 = times(v210, v210);
    const auto v216 = v214 ? v215 : all<u64>(0x1);
    const auto v217 = times(v212, v216);
    const auto v218 = x1 & all<u64>(0x80000000000);
    const auto v219 = v218 != all<u64>(0x0);
    const auto v220 = times(v215, v215);
    const auto v221 = v219 ? v220 : all<u64>(0x1);
    const auto v222 = times(v217, v221);
    const auto v223 = x1 & all<u64>(0x100000000000);
    const auto v224 = v223 != all<u64>(0x0);
    const auto v225 = times(v220, v220);
    const auto v226 = v224 ? v225 : all<u64>(0x1);
    const auto v227 = times(v222, v226);
    const auto v228 = x1 & all<u64>(0x200000000000);
    const auto v229 = v228 != all<u64>(0x0);
    const auto v230 = times(v225, v225);
    const auto v231 = v229 ? v230 : all<u64>(0x1);
    const auto v232 = times(v227, v231);
    const auto v233 = x1 & all<u64>(0x400000000000);
    const auto v234 = v233 != all<u64>(0x0);
    const auto v235 = times(v230, v230);
    const auto v236 = v234 ? v235 : all<u64>(0x1);
    const auto v237 = times(v232, v236);
    const auto v238 = x1 & all<u64>(0x800000000000);
    const auto v239 = v238 != all<u64>(0x0);
    const auto v240 = times(v235, v235);
    const auto v241 = v239 ? v240 : all<u64>(0x1);
    const auto v242 = times(v237, v241);
    const auto v243 = x1 & all<u64>(0x1000000000000);
    const auto v244 = v243 != all<u64>(0x0);
    const auto v245 = times(v240, v240);
    const auto v246 = v244 ? v245 : all<u64>(0x1);
    const auto v247 = times(v242, v246);
    const auto v248 = x1 & all<u64>(0x2000000000000);
    const auto v249 = v248 != all<u64>(0x0);
    const auto v250 = times(v245, v245);
    const auto v251 = v249 ? v250 : all<u64>(0x1);
    const auto v252 = times(v247, v251);
    const auto v253 = x1 & all<u64>(0x4000000000000);
    const auto v254 = v253 != all<u64>(0x0);
    const auto v255 = times(v250, v250);
    const auto v256 = v254 ? v255 : all<u64>(0x1);
    const auto v257 = times(v252, v256);
    const auto v258 = x1 & all<u64>(0x8000000000000);
    const auto v259 = v258 != all<u64>(0x0);
    const auto v260 = times(v255, v255);
    const auto v261 = v259 ? v260 : all<u64>(0x1);
    const auto v262 = times(v257, v261);
    const auto v263 = x1 & all<u64>(0x10000000000000);
    const auto v264 = v263 != all<u64>(0x0);
    const auto v265 = times(v260, v260);
    const auto v266 = v264 ? v265 : all<u64>(0x1);
    const auto v267 = times(v262, v266);
    const auto v268 = x1 & all<u64>(0x20000000000000);
    const auto v269 = v268 != all<u64>(0x0);
    const auto v270 = times(v265, v265);
    const auto v271 = v269 ? v270 : all<u64>(0x1);
    const auto v272 = times(v267, v271);
    const auto v273 = x1 & all<u64>(0x40000000000000);
    const auto v274 = v273 != all<u64>(0x0);
    const auto v275 = times(v270, v270);
    const auto v276 = v274 ? v275 : all<u64>(0x1);
    const auto v277 = times(v272, v276);
    const auto v278 = x1 & all<u64>(0x80000000000000);
    const auto v279 = v278 != all<u64>(0x0);
    const auto v280 = times(v275, v275);
    const auto v281 = v279 ? v280 : all<u64>(0x1);
    const auto v282 = times(v277, v281);
    const auto v283 = x1 & all<u64>(0x100000000000000);
    const auto v284 = v283 != all<u64>(0x0);
    const auto v285 = times(v280, v280);
    const auto v286 = v284 ? v285 : all<u64>(0x1);
    const auto v287 = times(v282, v286);
    const auto v288 = x1 & all<u64>(0x200000000000000);
    const auto v289 = v288 != all<u64>(0x0);
    const auto v290 = times(v285, v285);
    const auto v291 = v289 ? v290 : all<u64>(0x1);
    const auto v292 = times(v287, v291);
    const auto v293 = x1 & all<u64>(0x400000000000000);
    const auto v294 = v293 != all<u64>(0x0);
    const auto v295 = times(v290, v290);
    const auto v296 = v294 ? v295 : all<u64>(0x1);
    const auto v297 = times(v292, v296);
    const auto v298 = x1 & all<u64>(0x800000000000000);
    const auto v299 = v298 != all<u64>(0x0);
    const auto v300 = times(v295, v295);
    const auto v301 = v299 ? v300 : all<u64>(0x1);
    const auto v302 = times(v297, v301);
    const auto v303 = x1 & all<u64>(0x1000000000000000);
    const auto v304 = v303 != all<u64>(0x0);
    const auto v305 = times(v300, v300);
    const auto v306 = v304 ? v305 : all<u64>(0x1);
    const auto v307 = times(v302, v306);
    const auto v308 = x1 & all<u64>(0x2000000000000000);
    const auto v309 = v308 != all<u64>(0x0);
    const auto v310 = times(v305, v305);
    const auto v311 = v309 ? v310 : all<u64>(0x1);
    const auto v312 = times(v307, v311);
    const auto v313 = x1 & all<u64>(0x4000000000000000);
    const auto v314 = v313 != all<u64>(0x0);
    const auto v315 = times(v310, v310);
    const auto v316 = v314 ? v315 : all<u64>(0x1);
    const auto v317 = times(v312, v316);
    const auto v318 = v3 ? all<u64>(0x0) : v317;
    return v318;
  }
};

struct PowerUInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = x1 & all<u64>(0x1);
    const auto v1 = v0 != all<u64>(0x0);
    const auto v2 = v1 ? x0 : all<u64>(0x1);
    const auto v3 = times(all<u64>(0x1), v2);
    const auto v4 = x1 & all<u64>(0x2);
    const auto v5 = v4 != all<u64>(0x0);
    const auto v6 = times(x0, x0);
    const auto v7 = v5 ? v6 : all<u64>(0x1);
    const auto v8 = times(v3, v7);
    const auto v9 = x1 & all<u64>(0x4);
    const auto v10 = v9 != all<u64>(0x0);
    const auto v11 = times(v6, v6);
    const auto v12 = v10 ? v11 : all<u64>(0x1);
    const auto v13 = times(v8, v12);
    const auto v14 = x1 & all<u64>(0x8);
    const auto v15 = v14 != all<u64>(0x0);
    const auto v16 = times(v11, v11);
    const auto v17 = v15 ? v16 : all<u64>(0x1);
    const auto v18 = times(v13, v17);
    const auto v19 = x1 & all<u64>(0x10);
    const auto v20 = v19 != all<u64>(0x0);
    const auto v21 = times(v16, v16);
    const auto v22 = v20 ? v21 : all<u64>(0x1);
    const auto v23 = times(v18, v22);
    const auto v24 = x1 & all<u64>(0x20);
    const auto v25 = v24 != all<u64>(0x0);
    const auto v26 = times(v21, v21);
    const auto v27 = v25 ? v26 : all<u64>(0x1);
    const auto v28 = times(v23, v27);
    const auto v29 = x1 & all<u64>(0x40);
    const auto v30 = v29 != all<u64>(0x0);
    const auto v31 = times(v26, v26);
    const auto v32 = v30 ? v31 : all<u64>(0x1);
    const auto v33 = times(v28, v32);
    const auto v34 = x1 & all<u64>(0x80);
    const auto v35 = v34 != all<u64>(0x0);
    const auto v36 = times(v31, v31);
    const auto v37 = v35 ? v36 : all<u64>(0x1);
    const auto v38 = times(v33, v37);
    const auto v39 = x1 & all<u64>(0x100);
    const auto v40 = v39 != all<u64>(0x0);
    const auto v41 = times(v36, v36);
    const auto v42 = v40 ? v41 : all<u64>(0x1);
    const auto v43 = times(v38, v42);
    const auto v44 = x1 & all<u64>(0x200);
    const auto v45 = v44 != all<u64>(0x0);
    const auto v46 = times(v41, v41);
    const auto v47 = v45 ? v46 : all<u64>(0x1);
    const auto v48 = times(v43, v47);
    const auto v49 = x1 & all<u64>(0x400);
    const auto v50 = v49 != all<u64>(0x0);
    const auto v51 = times(v46, v46);
    const auto v52 = v50 ? v51 : all<u64>(0x1);
    const auto v53 = times(v48, v52);
    const auto v54 = x1 & all<u64>(0x800);
    const auto v55 = v54 != all<u64>(0x0);
    const auto v56 = times(v51, v51);
    const auto v57 = v55 ? v56 : all<u64>(0x1);
    const auto v58 = times(v53, v57);
    const auto v59 = x1 & all<u64>(0x1000);
    const auto v60 = v59 != all<u64>(0x0);
    const auto v61 = times(v56, v56);
    const auto v62 = v60 ? v61 : all<u64>(0x1);
    const auto v63 = times(v58, v62);
    const auto v64 = x1 & all<u64>(0x2000);
    const auto v65 = v64 != all<u64>(0x0);
    const auto v66 = times(v61, v61);
    const auto v67 = v65 ? v66 : all<u64>(0x1);
    const auto v68 = times(v63, v67);
    const auto v69 = x1 & all<u64>(0x4000);
    const auto v70 = v69 != all<u64>(0x0);
    const auto v71 = times(v66, v66);
    const auto v72 = v70 ? v71 : all<u64>(0x1);
    const auto v73 = times(v68, v72);
    const auto v74 = x1 & all<u64>(0x8000);
    const auto v75 = v74 != all<u64>(0x0);
    const auto v76 = times(v71, v71);
    const auto v77 = v75 ? v76 : all<u64>(0x1);
    const auto v78 = times(v73, v77);
    const auto v79 = x1 & all<u64>(0x10000);
    const auto v80 = v79 != all<u64>(0x0);
    const auto v81 = times(v76, v76);
    const auto v82 = v80 ? v81 : all<u64>(0x1);
    const auto v83 = times(v78, v82);
    const auto v84 = x1 & all<u64>(0x20000);
    const auto v85 = v84 != all<u64>(0x0);
    const auto v86 = times(v81, v81);
    const auto v87 = v85 ? v86 : all<u64>(0x1);
    const auto v88 = times(v83, v87);
    const auto v89 = x1 & all<u64>(0x40000);
    const auto v90 = v89 != all<u64>(0x0);
    const auto v91 = times(v86, v86);
    const auto v92 = v90 ? v91 : all<u64>(0x1);
    const auto v93 = times(v88, v92);
    const auto v94 = x1 & all<u64>(0x80000);
    const auto v95 = v94 != all<u64>(0x0);
    const auto v96 = times(v91, v91);
    const auto v97 = v95 ? v96 : all<u64>(0x1);
    const auto v98 = times(v93, v97);
    const auto v99 = x1 & all<u64>(0x100000);
    const auto v100 = v99 != all<u64>(0x0);
    const auto v101 = times(v96, v96);
    const auto v102 = v100 ? v101 : all<u64>(0x1);
    const auto v103 = times(v98, v102);
    const auto v104 = x1 & all<u64>(0x200000);
    const auto v105 = v104 != all<u64>(0x0);
    const auto v106 = times(v101, v101);
    const auto v107 = v105 ? v106 : all<u64>(0x1);
    const auto v108 = times(v103, v107);
    const auto v109 = x1 & all<u64>(0x400000);
    const auto v110 = v109 != all<u64>(0x0);
    const auto v111 = times(v106, v106);
    const auto v112 = v110 ? v111 : all<u64>(0x1);
    const auto v113 = times(v108, v112);
    const auto v114 = x1 & all<u64>(0x800000);
    const auto v115 = v114 != all<u64>(0x0);
    const auto v116 = times(v111, v111);
    const auto v117 = v115 ? v116 : all<u64>(0x1);
    const auto v118 = times(v113, v117);
    const auto v119 = x1 & all<u64>(0x1000000);
    const auto v120 = v119 != all<u64>(0x0);
    const auto v121 = times(v116, v116);
    const auto v122 = v120 ? v121 : all<u64>(0x1);
    const auto v123 = times(v118, v122);
    const auto v124 = x1 & all<u64>(0x2000000);
    const auto v125 = v124 != all<u64>(0x0);
    const auto v126 = times(v121, v121);
    const auto v127 = v125 ? v126 : all<u64>(0x1);
    const auto v128 = times(v123, v127);
    const auto v129 = x1 & all<u64>(0x4000000);
    const auto v130 = v129 != all<u64>(0x0);
    const auto v131 = times(v126, v126);
    const auto v132 = v130 ? v131 : all<u64>(0x1);
    const auto v133 = times(v128, v132);
    const auto v134 = x1 & all<u64>(0x8000000);
    const auto v135 = v134 != all<u64>(0x0);
    const auto v136 = times(v131, v131);
    const auto v137 = v135 ? v136 : all<u64>(0x1);
    const auto v138 = times(v133, v137);
    const auto v139 = x1 & all<u64>(0x10000000);
    const auto v140 = v139 != all<u64>(0x0);
    const auto v141 = times(v136, v136);
    const auto v142 = v140 ? v141 : all<u64>(0x1);
    const auto v143 = times(v138, v142);
    const auto v144 = x1 & all<u64>(0x20000000);
    const auto v145 = v144 != all<u64>(0x0);
    const auto v146 = times(v141, v141);
    const auto v147 = v145 ? v146 : all<u64>(0x1);
    const auto v148 = times(v143, v147);
    const auto v149 = x1 & all<u64>(0x40000000);
    const auto v150 = v149 != all<u64>(0x0);
    const auto v151 = times(v146, v146);
    const auto v152 = v150 ? v151 : all<u64>(0x1);
    const auto v153 = times(v148, v152);
    const auto v154 = x1 & all<u64>(0x80000000);
    const auto v155 = v154 != all<u64>(0x0);
    const auto v156 = times(v151, v151);
    const auto v157 = v155 ? v156 : all<u64>(0x1);
    const auto v158 = times(v153, v157);
    const auto v159 = x1 & all<u64>(0x100000000);
    const auto v160 = v159 != all<u64>(0x0);
    const auto v161 = times(v156, v156);
    const auto v162 = v160 ? v161 : all<u64>(0x1);
    const auto v163 = times(v158, v162);
    const auto v164 = x1 & all<u64>(0x200000000);
    const auto v165 = v164 != all<u64>(0x0);
    const auto v166 = times(v161, v161);
    const auto v167 = v165 ? v166 : all<u64>(0x1);
    const auto v168 = times(v163, v167);
    const auto v169 = x1 & all<u64>(0x400000000);
    const auto v170 = v169 != all<u64>(0x0);
    const auto v171 = times(v166, v166);
    const auto v172 = v170 ? v171 : all<u64>(0x1);
    const auto v173 = times(v168, v172);
    const auto v174 = x1 & all<u64>(0x800000000);
    const auto v175 = v174 != all<u64>(0x0);
    const auto v176 = times(v171, v171);
    const auto v177 = v175 ? v176 : all<u64>(0x1);
    const auto v178 = times(v173, v177);
    const auto v179 = x1 & all<u64>(0x1000000000);
    const auto v180 = v179 != all<u64>(0x0);
    const auto v181 = times(v176, v176);
    const auto v182 = v180 ? v181 : all<u64>(0x1);
    const auto v183 = times(v178, v182);
    const auto v184 = x1 & all<u64>(0x2000000000);
    const auto v185 = v184 != all<u64>(0x0);
    const auto v186 = times(v181, v181);
    const auto v187 = v185 ? v186 : all<u64>(0x1);
    const auto v188 = times(v183, v187);
    const auto v189 = x1 & all<u64>(0x4000000000);
    const auto v190 = v189 != all<u64>(0x0);
    const auto v191 = times(v186, v186);
    const auto v192 = v190 ? v191 : all<u64>(0x1);
    const auto v193 = times(v188, v192);
    const auto v194 = x1 & all<u64>(0x8000000000);
    const auto v195 = v194 != all<u64>(0x0);
    const auto v196 = times(v191, v191);
    const auto v197 = v195 ? v196 : all<u64>(0x1);
    const auto v198 = times(v193, v197);
    const auto v199 = x1 & all<u64>(0x10000000000);
    const auto v200 = v199 != all<u64>(0x0);
    const auto v201 = times(v196, v196);
    const auto v202 = v200 ? v201 : all<u64>(0x1);
    const auto v203 = times(v198, v202);
    const auto v204 = x1 & all<u64>(0x20000000000);
    const auto v205 = v204 != all<u64>(0x0);
    const auto v206 = times(v201, v201);
    const auto v207 = v205 ? v206 : all<u64>(0x1);
    const auto v208 = times(v203, v207);
    const auto v209 = x1 & all<u64>(0x40000000000);
    const auto v210 = v209 != all<u64>(0x0);
    const auto v211 = times(v206, v206);
    const auto v212 = v210 ? v211 : all<u64>(0x1);
    const auto v213 = times(v208, v212);
    const auto v214 = x1 & all<u64>(0x80000000000);
    const auto v215 = v214 != all<u64>(0x0);
    const auto v216 = times(v211, v211);
    const auto v217 = v215 ? v216 : all<u64>(0x1);
    const auto v218 = times(v213, v217);
    const auto v219 = x1 & all<u64>(0x100000000000);
    const auto v220 = v219 != all<u64>(0x0);
    const auto v221 = times(v216, v216);
    const auto v222 = v220 ? v221 : all<u64>(0x1);
    const auto v223 = times(v218, v222);
    const auto v224 = x1 & all<u64>(0x200000000000);
    const auto v225 = v224 != all<u64>(0x0);
    const auto v226 = times(v221, v221);
    const auto v227 = v225 ? v226 : all<u64>(0x1);
    const auto v228 = times(v223, v227);
    const auto v229 = x1 & all<u64>(0x400000000000);
    const auto v230 = v229 != all<u64>(0x0);
    const auto v231 = times(v226, v226);
    const auto v232 = v230 ? v231 : all<u64>(0x1);
    const auto v233 = times(v228, v232);
    const auto v234 = x1 & all<u64>(0x800000000000);
    const auto v235 = v234 != all<u64>(0x0);
    const auto v236 = times(v231, v231);
    const auto v237 = v235 ? v236 : all<u64>(0x1);
    const auto v238 = times(v233, v237);
    const auto v239 = x1 & all<u64>(0x1000000000000);
    const auto v240 = v239 != all<u64>(0x0);
    const auto v241 = times(v236, v236);
    const auto v242 = v240 ? v241 : all<u64>(0x1);
    const auto v243 = times(v238, v242);
    const auto v244 = x1 & all<u64>(0x2000000000000);
    const auto v245 = v244 != all<u64>(0x0);
    const auto v246 = times(v241, v241);
    const auto v247 = v245 ? v246 : all<u64>(0x1);
    const auto v248 = times(v243, v247);
    const auto v249 = x1 & all<u64>(0x4000000000000);
    const auto v250 = v249 != all<u64>(0x0);
    const auto v251 = times(v246, v246);
    const auto v252 = v250 ? v251 : all<u64>(0x1);
    const auto v253 = times(v248, v252);
    const auto v254 = x1 & all<u64>(0x8000000000000);
    const auto v255 = v254 != all<u64>(0x0);
    const auto v256 = times(v251, v251);
    const auto v257 = v255 ? v256 : all<u64>(0x1);
    const auto v258 = times(v253, v257);
    const auto v259 = x1 & all<u64>(0x10000000000000);
    const auto v260 = v259 != all<u64>(0x0);
    const auto v261 = times(v256, v256);
    const auto v262 = v260 ? v261 : all<u64>(0x1);
    const auto v263 = times(v258, v262);
    const auto v264 = x1 & all<u64>(0x20000000000000);
    const auto v265 = v264 != all<u64>(0x0);
    const auto v266 = times(v261, v261);
    const auto v267 = v265 ? v266 : all<u64>(0x1);
    const auto v268 = times(v263, v267);
    const auto v269 = x1 & all<u64>(0x40000000000000);
    const auto v270 = v269 != all<u64>(0x0);
    const auto v271 = times(v266, v266);
    const auto v272 = v270 ? v271 : all<u64>(0x1);
    const auto v273 = times(v268, v272);
    const auto v274 = x1 & all<u64>(0x80000000000000);
    const auto v275 = v274 != all<u64>(0x0);
    const auto v276 = times(v271, v271);
    const auto v277 = v275 ? v276 : all<u64>(0x1);
    const auto v278 = times(v273, v277);
    const auto v279 = x1 & all<u64>(0x100000000000000);
    const auto v280 = v279 != all<u64>(0x0);
    const auto v281 = times(v276, v276);
    const auto v282 = v280 ? v281 : all<u64>(0x1);
    const auto v283 = times(v278, v282);
    const auto v284 = x1 & all<u64>(0x200000000000000);
    const auto v285 = v284 != all<u64>(0x0);
    const auto v286 = times(v281, v281);
    const auto v287 = v285 ? v286 : all<u64>(0x1);
    const auto v288 = times(v283, v287);
    const auto v289 = x1 & all<u64>(0x400000000000000);
    const auto v290 = v289 != all<u64>(0x0);
    const auto v291 = times(v286, v286);
    const auto v292 = v290 ? v291 : all<u64>(0x1);
    const auto v293 = times(v288, v292);
    const auto v294 = x1 & all<u64>(0x800000000000000);
    const auto v295 = v294 != all<u64>(0x0);
    const auto v296 = times(v291, v291);
    const auto v297 = v295 ? v296 : all<u64>(0x1);
    const auto v298 = times(v293, v297);
    const auto v299 = x1 & all<u64>(0x1000000000000000);
    const auto v300 = v299 != all<u64>(0x0);
    const auto v301 = times(v296, v296);
    const auto v302 = v300 ? v301 : all<u64>(0x1);
    const auto v303 = times(v298, v302);
    const auto v304 = x1 & all<u64>(0x2000000000000000);
    const auto v305 = v304 != all<u64>(0x0);
    const auto v306 = times(v301, v301);
    const auto v307 = v305 ? v306 : all<u64>(0x1);
    const auto v308 = times(v303, v307);
    const auto v309 = x1 & all<u64>(0x4000000000000000);
    const auto v310 = v309 != all<u64>(0x0);
    const auto v311 = times(v306, v306);
    const auto v312 = v310 ? v311 : all<u64>(0x1);
    const auto v313 = times(v308, v312);
    const auto v314 = x1 & all<u64>(0x8000000000000000);
    const auto v315 = v314 != all<u64>(0x0);
    const auto v316 = times(v311, v311);
    const auto v317 = v315 ? v316 : all<u64>(0x1);
    const auto v318 = times(v313, v317);
    return v318;
  }
};

struct SquareInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = times(x0, x0);
    return v0;
  }
};

struct SquareInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0) {
    const auto v0 = times(x0, x0);
    return v0;
  }
};

struct SquareInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0) {
    const auto v0 = times(x0, x0);
    return v0;
  }
};

struct SquareInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0) {
    const auto v0 = times(x0, x0);
    return v0;
  }
};

struct SquareFloat32 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0) {
    const auto v0 = times(x0, x0);
    return v0;
  }
};

struct SquareFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0) {
    const auto v0 = times(x0, x0);
    return v0;
  }
};

struct SquareComplex64 : Body<4> {
  static TC_INLINE Parts<V<float>> apply(Parts<V<float>> x0) {
    const auto v0 = times(x0.re, x0.re);
    const auto v1 = times(x0.re, x0.im);
    const auto v2 = times(x0.im, x0.im);
    const auto v3 = times(x0.im, x0.re);
    const auto v4 = v0 - v2;
    const auto v5 = v1 + v3;
    return {v4, v5};
  }
};

struct SquareComplex128 : Body<8> {
  static TC_INLINE Parts<V<double>> apply(Parts<V<double>> x0) {
    const auto v0 = times(x0.re, x0.re);
    const auto v1 = times(x0.re, x0.im);
    const auto v2 = times(x0.im, x0.im);
    const auto v3 = times(x0.im, x0.re);
    const auto v4 = v0 - v2;
    const auto v5 = v1 + v3;
    return {v4, v5};
  }
};

struct SquaredSizeComplex64 : Body<4> {
  static TC_INLINE V<float> apply(Parts<V<float>> x0) {
    const auto v0 = times(x0.re, x0.re);
    const auto v1 = times(x0.im, x0.im);
    const auto v2 = v0 + v1;
    return v2;
  }
};

struct SquaredSizeComplex128 : Body<8> {
  static TC_INLINE V<double> apply(Parts<V<double>> x0) {
    const auto v0 = times(x0.re, x0.re);
    const auto v1 = times(x0.im, x0.im);
    const auto v2 = v0 + v1;
    return v2;
  }
};

struct SqrtFloat32 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0) {
    const auto v0 = root(x0);
    return v0;
  }
};

struct SqrtFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0) {
    const auto v0 = root(x0);
    return v0;
  }
};

struct SqrtComplex64 : Body<4> {
  static TC_INLINE Parts<V<float>> apply(Parts<V<float>> x0) {
    const auto v0 = absolute(x0.im);
    const auto v1 = v0 == V<float>(all<u32>(0x7f800000));
    const auto v2 = x0.re < all<float>(0.0);
    const auto v3 = absolute(x0.re);
    const auto v4 = v3 == V<float>(all<u32>(0x7f800000));
    const auto v5 = v0 < v3;
    const auto v6 = higher_or_second(opaque(v3), opaque(v0));
    const auto v7 = all<float>(1099511627776.0) < v6;
    const auto v8 = v6 < all<float>(9.094947017729282e-13);
    const auto v9 = v8 ? all<float>(1.2379400392853803e+27) : all<float>(1.0);
    const auto v10 = v7 ? all<float>(8.077935669463161e-28) : v9;
    const auto v11 = times(v3, v10);
    const auto v12 = times(x0.im, v10);
    const auto v13 = times(v12, v12);
    const auto v14 = fused(v11, v11, v13);
    const auto v15 = root(v14);
    const auto v16 = v11 + v15;
    const auto v17 = times(v16, all<float>(0.5));
    const auto v18 = root(v17);
    const auto v19 = V<u32>(v10);
    const auto v20 = all<u32>(0x7f000000) - v19;
    const auto v21 = V<float>(v20);
    const auto v22 = root(v21);
    const auto v23 = times(v18, v22);
    const auto v24 = v4 ? V<float>(all<u32>(0x7f800000)) : v23;
    const auto v25 = v24 == all<float>(0.0);
    const auto v26 = v24 + v24;
    const auto v27 = v25 ? all<float>(1.0) : v26;
    const auto v28 = v0 / v27;
    const auto v29 = v2 ? v28 : v24;
    const auto v30 = v2 ? v24 : v28;
    const auto v31 = v1 ? V<float>(all<u32>(0x7f800000)) : v29;
    const auto v32 = v1 ? V<float>(all<u32>(0x7f800000)) : v30;
    const auto v33 = absolute(v32);
    const auto v34 = V<u32>(v33);
    const auto v35 = x0.im != x0.im;
    const auto v36 = v35 ? all<float>(0.0) : x0.im;
    const auto v37 = V<u32>(v36);
    const auto v38 = v37 & all<u32>(0x80000000);
    const auto v39 = v34 | v38;
    const auto v40 = V<float>(v39);
    return {v31, v40};
  }
};

struct SqrtComplex128 : Body<8> {
  static TC_INLINE Parts<V<double>> apply(Parts<V<double>> x0) {
    const auto v0 = absolute(x0.im);
    const auto v1 = v0 == V<double>(all<u64>(0x7ff0000000000000));
    const auto v2 = x0.re < all<double>(0.0);
    const auto v3 = absolute(x0.re);
    const auto v4 = v3 == V<double>(all<u64>(0x7ff0000000000000));
    const auto v5 = v0 < v3;
    const auto v6 = higher_or_second(opaque(v3), opaque(v0));
    const auto v7 = all<double>(2.5822498780869086e+120) < v6;
    const auto v8 = v6 < all<double>(3.8725919148493183e-121);
    const auto v9 = v8 ? all<double>(5.260135901548374e+210) : all<double>(1.0);
    const auto v10 = v7 ? all<double>(1.90109156629516e-211) : v9;
    const auto v11 = times(v3, v10);
    const auto v12 = times(x0.im, v10);
    const auto v13 = times(v12, v12);
    const auto v14 = fused(v11, v11, v13);
    const auto v15 = root(v14);
    const auto v16 = v11 + v15;
    const auto v17 = times(v16, all<double>(0.5));
    const auto v18 = root(v17);
    const auto v19 = V<u64>(v10);
    const auto v20 = all<u64>(0x7fe0000000000000) - v19;
    const auto v21 = V<double>(v20);
    const auto v22 = root(v21);
    const auto v23 = times(v18, v22);
    const auto v24 = v4 ? V<double>(all<u64>(0x7ff0000000000000)) : v23;
    const auto v25 = v24 == all<double>(0.0);
    const auto v26 = v24 + v24;
    const auto v27 = v25 ? all<double>(1.0) : v26;
    const auto v28 = v0 / v27;
    const auto v29 = v2 ? v28 : v24;
    const auto v30 = v2 ? v24 : v28;
    const auto v31 = v1 ? V<double>(all<u64>(0x7ff0000000000000)) : v29;
    const auto v32 = v1 ? V<double>(all<u64>(0x7ff0000000000000)) : v30;
    const auto v33 = absolute(v32);
    const auto v34 = V<u64>(v33);
    const auto v35 = x0.im != x0.im;
    const auto v36 = v35 ? all<double>(0.0) : x0.im;
    const auto v37 = V<u64>(v36);
    const auto v38 = v37 & all<u64>(0x8000000000000000);
    const auto v39 = v34 | v38;
    const auto v40 = V<double>(v39);
    return {v31, v40};
  }
};

struct ReciprocalInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = V<u8>(absolute(V<i8>(x0)));
    const auto v1 = v0 == all<u8>(0x1);
    const auto v2 = v1 ? x0 : all<u8>(0x0);
    return v2;
  }
};

struct ReciprocalUInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = x0 == all<u8>(0x1);
    const auto v1 = v0 ? x0 : all<u8>(0x0);
    return v1;
  }
};

struct ReciprocalInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0) {
    const auto v0 = V<u16>(absolute(V<i16>(x0)));
    const auto v1 = v0 == all<u16>(0x1);
    const auto v2 = v1 ? x0 : all<u16>(0x0);
    return v2;
  }
};

struct ReciprocalUInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0) {
    const auto v0 = x0 == all<u16>(0x1);
    const auto v1 = v0 ? x0 : all<u16>(0x0);
    return v1;
  }
};

struct ReciprocalInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0) {
    const auto v0 = V<u32>(absolute(V<i32>(x0)));
    const auto v1 = v0 == all<u32>(0x1);
    const auto v2 = v1 ? x0 : all<u32>(0x0);
    return v2;
  }
};

struct ReciprocalUInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0) {
    const auto v0 = x0 == all<u32>(0x1);
    const auto v1 = v0 ? x0 : all<u32>(0x0);
    return v1;
  }
};

struct ReciprocalInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0) {
    const auto v0 = V<u64>(absolute(V<i64>(x0)));
    const auto v1 = v0 == all<u64>(0x1);
    const auto v2 = v1 ? x0 : all<u64>(0x0);
    return v2;
  }
};

struct ReciprocalUInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0) {
    const auto v0 = x0 == all<u64>(0x1);
    const auto v1 = v0 ? x0 : all<u64>(0x0);
    return v1;
  }
};

struct ReciprocalFloat32 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0) {
    const auto v0 = all<float>(1.0) / x0;
    return v0;
  }
};

struct ReciprocalFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0) {
    const auto v0 = all<double>(1.0) / x0;
    return v0;
  }
};

struct ReciprocalComplex64 : Body<4> {
  static TC_INLINE Parts<V<float>> apply(Parts<V<float>> x0) {
    const auto v0 = absolute(x0.im);
    const auto v1 = absolute(x0.re);
    const auto v2 = v0 <= v1;
    const auto v3 = v2 ? x0.im : x0.re;
    const auto v4 = v2 ? x0.re : x0.im;
    const auto v5 = v3 / v4;
    const auto v6 = v2 ? all<float>(1.0) : v5;
    const auto v7 = v2 ? v5 : all<float>(1.0);
    const auto v8 = times(v3, v5);
    const auto v9 = -v7;
    const auto v10 = v4 + v8;
    const auto v11 = v6 / v10;
    const auto v12 = v9 / v10;
    return {v11, v12};
  }
};

struct ReciprocalComplex128 : Body<8> {
  static TC_INLINE Parts<V<double>> apply(Parts<V<double>> x0) {
    const auto v0 = absolute(x0.im);
    const auto v1 = absolute(x0.re);
    const auto v2 = v0 <= v1;
    const auto v3 = v2 ? x0.im : x0.re;
    const auto v4 = v2 ? x0.re : x0.im;
    const auto v5 = v3 / v4;
    const auto v6 = v2 ? all<double>(1.0) : v5;
    const auto v7 = v2 ? v5 : all<double>(1.0);
    const auto v8 = times(v3, v5);
    const auto v9 = -v7;
    const auto v10 = v4 + v8;
    const auto v11 = v6 / v10;
    const auto v12 = v9 / v10;
    return {v11, v12};
  }
};

struct CubeInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = times(x0, x0);
    const auto v1 = times(v0, x0);
    return v1;
  }
};

struct CubeInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0) {
    const auto v0 = times(x0, x0);
    const auto v1 = times(v0, x0);
    return v1;
  }
};

struct CubeInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0) {
    const auto v0 = times(x0, x0);
    const auto v1 = times(v0, x0);
    return v1;
  }
};

struct CubeInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0) {
    const auto v0 = times(x0, x0);
    const auto v1 = times(v0, x0);
    return v1;
  }
};

struct FourthPowerInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = times(x0, x0);
    const auto v1 = times(v0, v0);
    return v1;
  }
};

struct FourthPowerInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0) {
    const auto v0 = times(x0, x0);
    const auto v1 = times(v0, v0);
    return v1;
  }
};

struct FourthPowerInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0) {
    const auto v0 = times(x0, x0);
    const auto v1 = times(v0, v0);
    return v1;
  }
};

struct FourthPowerInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0) {
    const auto v0 = times(x0, x0);
    const auto v1 = times(v0, v0);
    return v1;
  }
};

struct EqualBool : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = convert<u8>(x0) != 0;
    const auto v1 = convert<u8>(x1) != 0;
    const auto v2 = v0 == v1;
    return truth(v2);
  }
};

struct EqualInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = x0 == x1;
    return truth(v0);
  }
};

struct EqualInt16 : Body<2> {
  static TC_INLINE V<u8> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = x0 == x1;
    return truth(v0);
  }
};

struct EqualInt32 : Body<4> {
  static TC_INLINE V<u8> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = x0 == x1;
    return truth(v0);
  }
};

struct EqualInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = x0 == x1;
    return truth(v0);
  }
};

struct EqualFloat32 : Body<4> {
  static TC_INLINE V<u8> apply(V<float> x0, V<float> x1) {
    const auto v0 = x0 == x1;
    return truth(v0);
  }
};

struct EqualFloat64 : Body<8> {
  static TC_INLINE V<u8> apply(V<double> x0, V<double> x1) {
    const auto v0 = x0 == x1;
    return truth(v0);
  }
};

struct EqualComplex64 : Body<4> {
  static TC_INLINE V<u8> apply(Parts<V<float>> x0, Parts<V<float>> x1) {
    const auto v0 = x0.re == x1.re;
    const auto v1 = x0.im == x1.im;
    const auto v2 = v0 & v1;
    return truth(v2);
  }
};

struct EqualComplex128 : Body<8> {
  static TC_INLINE V<u8> apply(Parts<V<double>> x0, Parts<V<double>> x1) {
    const auto v0 = x0.re == x1.re;
    const auto v1 = x0.im == x1.im;
    const auto v2 = v0 & v1;
    return truth(v2);
  }
};

struct EqualInt64UInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<i64>(x0) < V<i64>(all<u64>(0x0));
    const auto v1 = ~v0;
    const auto v2 = convert<u64>(V<i64>(x0));
    const auto v3 = v2 == x1;
    const auto v4 = v1 & v3;
    return truth(v4);
  }
};

struct EqualUInt64Int64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<i64>(x1) < V<i64>(all<u64>(0x0));
    const auto v1 = ~v0;
    const auto v2 = convert<u64>(V<i64>(x1));
    const auto v3 = x0 == v2;
    const auto v4 = v1 & v3;
    return truth(v4);
  }
};

struct NotEqualBool : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = convert<u8>(x0) != 0;
    const auto v1 = convert<u8>(x1) != 0;
    const auto v2 = v0 != v1;
    return truth(v2);
  }
};

struct NotEqualInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = x0 != x1;
    return truth(v0);
  }
};

struct NotEqualInt16 : Body<2> {
  static TC_INLINE V<u8> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = x0 != x1;
    return truth(v0);
  }
};

struct NotEqualInt32 : Body<4> {
  static TC_INLINE V<u8> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = x0 != x1;
    return truth(v0);
  }
};

struct NotEqualInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = x0 != x1;
    return truth(v0);
  }
};

struct NotEqualFloat32 : Body<4> {
  static TC_INLINE V<u8> apply(V<float> x0, V<float> x1) {
    const auto v0 = x0 != x1;
    return truth(v0);
  }
};

struct NotEqualFloat64 : Body<8> {
  static TC_INLINE V<u8> apply(V<double> x0, V<double> x1) {
    const auto v0 = x0 != x1;
    return truth(v0);
  }
};

struct NotEqualComplex64 : Body<4> {
  static TC_INLINE V<u8> apply(Parts<V<float>> x0, Parts<V<float>> x1) {
    const auto v0 = x0.re == x1.re;
    const auto v1 = x0.im == x1.im;
    const auto v2 = v0 & v1;
    const auto v3 = ~v2;
    return truth(v3);
  }
};

struct NotEqualComplex128 : Body<8> {
  static TC_INLINE V<u8> apply(Parts<V<double>> x0, Parts<V<double>> x1) {
    const auto v0 = x0.re == x1.re;
    const auto v1 = x0.im == x1.im;
    const auto v2 = v0 & v1;
    const auto v3 = ~v2;
    return truth(v3);
  }
};

struct NotEqualInt64UInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<i64>(x0) < V<i64>(all<u64>(0x0));
    const auto v1 = convert<u64>(V<i64>(x0));
    const auto v2 = v1 != x1;
    const auto v3 = v0 | v2;
    return truth(v3);
  }
};

struct NotEqualUInt64Int64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<i64>(x1) < V<i64>(all<u64>(0x0));
    const auto v1 = convert<u64>(V<i64>(x1));
    const auto v2 = x0 != v1;
    const auto v3 = v0 | v2;
    return truth(v3);
  }
};

struct LessBool : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = convert<u8>(x0) != 0;
    const auto v1 = convert<u8>(x1) != 0;
    const auto v2 = ~v0;
    const auto v3 = v2 & v1;
    return truth(v3);
  }
};

struct LessInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = V<i8>(x0) < V<i8>(x1);
    return truth(v0);
  }
};

struct LessUInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = x0 < x1;
    return truth(v0);
  }
};

struct LessInt16 : Body<2> {
  static TC_INLINE V<u8> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = V<i16>(x0) < V<i16>(x1);
    return truth(v0);
  }
};

struct LessUInt16 : Body<2> {
  static TC_INLINE V<u8> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = x0 < x1;
    return truth(v0);
  }
};

struct LessInt32 : Body<4> {
  static TC_INLINE V<u8> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = V<i32>(x0) < V<i32>(x1);
    return truth(v0);
  }
};

struct LessUInt32 : Body<4> {
  static TC_INLINE V<u8> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = x0 < x1;
    return truth(v0);
  }
};

struct LessInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<i64>(x0) < V<i64>(x1);
    return truth(v0);
  }
};

struct LessUInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = x0 < x1;
    return truth(v0);
  }
};

struct LessFloat32 : Body<4> {
  static TC_INLINE V<u8> apply(V<float> x0, V<float> x1) {
    const auto v0 = x0 < x1;
    return truth(v0);
  }
};

struct LessFloat64 : Body<8> {
  static TC_INLINE V<u8> apply(V<double> x0, V<double> x1) {
    const auto v0 = x0 < x1;
    return truth(v0);
  }
};

struct LessComplex64 : Body<4> {
  static TC_INLINE V<u8> apply(Parts<V<float>> x0, Parts<V<float>> x1) {
    const auto v0 = x0.re < x1.re;
    const auto v1 = x0.im == x0.im;
    const auto v2 = v0 & v1;
    const auto v3 = x1.im == x1.im;
    const auto v4 = v2 & v3;
    const auto v5 = x0.re == x1.re;
    const auto v6 = x0.im < x1.im;
    const auto v7 = v5 & v6;
    const auto v8 = v4 | v7;
    return truth(v8);
  }
};

struct LessComplex128 : Body<8> {
  static TC_INLINE V<u8> apply(Parts<V<double>> x0, Parts<V<double>> x1) {
    const auto v0 = x0.re < x1.re;
    const auto v1 = x0.im == x0.im;
    const auto v2 = v0 & v1;
    const auto v3 = x1.im == x1.im;
    const auto v4 = v2 & v3;
    const auto v5 = x0.re == x1.re;
    const auto v6 = x0.im < x1.im;
    const auto v7 = v5 & v6;
    const auto v8 = v4 | v7;
    return truth(v8);
  }
};

struct LessInt64UInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<i64>(x0) < V<i64>(all<u64>(0x0));
    const auto v1 = convert<u64>(V<i64>(x0));
    const auto v2 = v1 < x1;
    const auto v3 = v0 | v2;
    return truth(v3);
  }
};

struct LessUInt64Int64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<i64>(x1) < V<i64>(all<u64>(0x0));
    const auto v1 = ~v0;
    const auto v2 = convert<u64>(V<i64>(x1));
    const auto v3 = x0 < v2;
    const auto v4 = v1 & v3;
    return truth(v4);
  }
};

struct LessEqualBool : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = convert<u8>(x0) != 0;
    const auto v1 = convert<u8>(x1) != 0;
    const auto v2 = ~v0;
    const auto v3 = v2 | v1;
    return truth(v3);
  }
};

struct LessEqualInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = V<i8>(x0) <= V<i8>(x1);
    return truth(v0);
  }
};

struct LessEqualUInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = x0 <= x1;
    return truth(v0);
  }
};

struct LessEqualInt16 : Body<2> {
  static TC_INLINE V<u8> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = V<i16>(x0) <= V<i16>(x1);
    return truth(v0);
  }
};

struct LessEqualUInt16 : Body<2> {
  static TC_INLINE V<u8> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = x0 <= x1;
    return truth(v0);
  }
};

struct LessEqualInt32 : Body<4> {
  static TC_INLINE V<u8> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = V<i32>(x0) <= V<i32>(x1);
    return truth(v0);
  }
};

struct LessEqualUInt32 : Body<4> {
  static TC_INLINE V<u8> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = x0 <= x1;
    return truth(v0);
  }
};

struct LessEqualInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<i64>(x0) <= V<i64>(x1);
    return truth(v0);
  }
};

struct LessEqualUInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = x0 <= x1;
    return truth(v0);
  }
};

struct LessEqualFloat32 : Body<4> {
  static TC_INLINE V<u8> apply(V<float> x0, V<float> x1) {
    const auto v0 = x0 <= x1;
    return truth(v0);
  }
};

struct LessEqualFloat64 : Body<8> {
  static TC_INLINE V<u8> apply(V<double> x0, V<double> x1) {
    const auto v0 = x0 <= x1;
    return truth(v0);
  }
};

struct LessEqualComplex64 : Body<4> {
  static TC_INLINE V<u8> apply(Parts<V<float>> x0, Parts<V<float>> x1) {
    const auto v0 = x0.re < x1.re;
    const auto v1 = x0.im == x0.im;
    const auto v2 = v0 & v1;
    const auto v3 = x1.im == x1.im;
    const auto v4 = v2 & v3;
    const auto v5 = x0.re == x1.re;
    const auto v6 = x0.im < x1.im;
    const auto v7 = v5 & v6;
    const auto v8 = v4 | v7;
    const auto v9 = x0.im == x1.im;
    const auto v10 = v5 & v9;
    const auto v11 = v8 | v10;
    return truth(v11);
  }
};

struct LessEqualComplex128 : Body<8> {
  static TC_INLINE V<u8> apply(Parts<V<double>> x0, Parts<V<double>> x1) {
    const auto v0 = x0.re < x1.re;
    const auto v1 = x0.im == x0.im;
    const auto v2 = v0 & v1;
    const auto v3 = x1.im == x1.im;
    const auto v4 = v2 & v3;
    const auto v5 = x0.re == x1.re;
    const auto v6 = x0.im < x1.im;
    const auto v7 = v5 & v6;
    const auto v8 = v4 | v7;
    const auto v9 = x0.im == x1.im;
    const auto v10 = v5 & v9;
    const auto v11 = v8 | v10;
    return truth(v11);
  }
};

struct LessEqualInt64UInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<i64>(x0) < V<i64>(all<u64>(0x0));
    const auto v1 = convert<u64>(V<i64>(x0));
    const auto v2 = v1 <= x1;
    const auto v3 = v0 | v2;
    return truth(v3);
  }
};

struct LessEqualUInt64Int64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<i64>(x1) < V<i64>(all<u64>(0x0));
    const auto v1 = ~v0;
    const auto v2 = convert<u64>(V<i64>(x1));
    const auto v3 = x0 <= v2;
    const auto v4 = v1 & v3;
    return truth(v4);
  }
};

struct GreaterBool : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = convert<u8>(x0) != 0;
    const auto v1 = convert<u8>(x1) != 0;
    const auto v2 = ~v1;
    const auto v3 = v2 & v0;
    return truth(v3);
  }
};

struct GreaterInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = V<i8>(x1) < V<i8>(x0);
    return truth(v0);
  }
};

struct GreaterUInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = x1 < x0;
    return truth(v0);
  }
};

struct GreaterInt16 : Body<2> {
  static TC_INLINE V<u8> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = V<i16>(x1) < V<i16>(x0);
    return truth(v0);
  }
};

struct GreaterUInt16 : Body<2> {
  static TC_INLINE V<u8> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = x1 < x0;
    return truth(v0);
  }
};

struct GreaterInt32 : Body<4> {
  static TC_INLINE V<u8> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = V<i32>(x1) < V<i32>(x0);
    return truth(v0);
  }
};

struct GreaterUInt32 : Body<4> {
  static TC_INLINE V<u8> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = x1 < x0;
    return truth(v0);
  }
};

struct GreaterInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<i64>(x1) < V<i64>(x0);
    return truth(v0);
  }
};

struct GreaterUInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = x1 < x0;
    return truth(v0);
  }
};

struct GreaterFloat32 : Body<4> {
  static TC_INLINE V<u8> apply(V<float> x0, V<float> x1) {
    const auto v0 = x1 < x0;
    return truth(v0);
  }
};

struct GreaterFloat64 : Body<8> {
  static TC_INLINE V<u8> apply(V<double> x0, V<double> x1) {
    const auto v0 = x1 < x0;
    return truth(v0);
  }
};

struct GreaterComplex64 : Body<4> {
  static TC_INLINE V<u8> apply(Parts<V<float>> x0, Parts<V<float>> x1) {
    const auto v0 = x1.re < x0.re;
    const auto v1 = x1.im == x1.im;
    const auto v2 = v0 & v1;
    const auto v3 = x0.im == x0.im;
    const auto v4 = v2 & v3;
    const auto v5 = x1.re == x0.re;
    const auto v6 = x1.im < x0.im;
    const auto v7 = v5 & v6;
    const auto v8 = v4 | v7;
    return truth(v8);
  }
};

struct GreaterComplex128 : Body<8> {
  static TC_INLINE V<u8> apply(Parts<V<double>> x0, Parts<V<double>> x1) {
    const auto v0 = x1.re < x0.re;
    const auto v1 = x1.im == x1.im;
    const auto v2 = v0 & v1;
    const auto v3 = x0.im == x0.im;
    const auto v4 = v2 & v3;
    const auto v5 = x1.re == x0.re;
    const auto v6 = x1.im < x0.im;
    const auto v7 = v5 & v6;
    const auto v8 = v4 | v7;
    return truth(v8);
  }
};

struct GreaterInt64UInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<i64>(x0) < V<i64>(all<u64>(0x0));
    const auto v1 = ~v0;
    const auto v2 = convert<u64>(V<i64>(x0));
    const auto v3 = x1 < v2;
    const auto v4 = v1 & v3;
    return truth(v4);
  }
};

struct GreaterUInt64Int64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<i64>(x1) < V<i64>(all<u64>(0x0));
    const auto v1 = convert<u64>(V<i64>(x1));
    const auto v2 = v1 < x0;
    const auto v3 = v0 | v2;
    return truth(v3);
  }
};

struct GreaterEqualBool : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = convert<u8>(x0) != 0;
    const auto v1 = convert<u8>(x1) != 0;
    const auto v2 = ~v1;
    const auto v3 = v2 | v0;
    return truth(v3);
  }
};

struct GreaterEqualInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = V<i8>(x1) <= V<i8>(x0);
    return truth(v0);
  }
};

struct GreaterEqualUInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = x1 <= x0;
    return truth(v0);
  }
};

struct GreaterEqualInt16 : Body<2> {
  static TC_INLINE V<u8> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = V<i16>(x1) <= V<i16>(x0);
    return truth(v0);
  }
};

struct GreaterEqualUInt16 : Body<2> {
  static TC_INLINE V<u8> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = x1 <= x0;
    return truth(v0);
  }
};

struct GreaterEqualInt32 : Body<4> {
  static TC_INLINE V<u8> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = V<i32>(x1) <= V<i32>(x0);
    return truth(v0);
  }
};

struct GreaterEqualUInt32 : Body<4> {
  static TC_INLINE V<u8> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = x1 <= x0;
    return truth(v0);
  }
};

struct GreaterEqualInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<i64>(x1) <= V<i64>(x0);
    return truth(v0);
  }
};

struct GreaterEqualUInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = x1 <= x0;
    return truth(v0);
  }
};

struct GreaterEqualFloat32 : Body<4> {
  static TC_INLINE V<u8> apply(V<float> x0, V<float> x1) {
    const auto v0 = x1 <= x0;
    return truth(v0);
  }
};

struct GreaterEqualFloat64 : Body<8> {
  static TC_INLINE V<u8> apply(V<double> x0, V<double> x1) {
    const auto v0 = x1 <= x0;
    return truth(v0);
  }
};

struct GreaterEqualComplex64 : Body<4> {
  static TC_INLINE V<u8> apply(Parts<V<float>> x0, Parts<V<float>> x1) {
    const auto v0 = x1.re < x0.re;
    const auto v1 = x1.im == x1.im;
    const auto v2 = v0 & v1;
    const auto v3 = x0.im == x0.im;
    const auto v4 = v2 & v3;
    const auto v5 = x1.re == x0.re;
    const auto v6 = x1.im < x0.im;
    const auto v7 = v5 & v6;
    const auto v8 = v4 | v7;
    const auto v9 = x1.im == x0.im;
    const auto v10 = v5 & v9;
    const auto v11 = v8 | v10;
    return truth(v11);
  }
};

struct GreaterEqualComplex128 : Body<8> {
  static TC_INLINE V<u8> apply(Parts<V<double>> x0, Parts<V<double>> x1) {
    const auto v0 = x1.re < x0.re;
    const auto v1 = x1.im == x1.im;
    const auto v2 = v0 & v1;
    const auto v3 = x0.im == x0.im;
    const auto v4 = v2 & v3;
    const auto v5 = x1.re == x0.re;
    const auto v6 = x1.im < x0.im;
    const auto v7 = v5 & v6;
    const auto v8 = v4 | v7;
    const auto v9 = x1.im == x0.im;
    const auto v10 = v5 & v9;
    const auto v11 = v8 | v10;
    return truth(v11);
  }
};

struct GreaterEqualInt64UInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<i64>(x0) < V<i64>(all<u64>(0x0));
    const auto v1 = ~v0;
    const auto v2 = convert<u64>(V<i64>(x0));
    const auto v3 = x1 <= v2;
    const auto v4 = v1 & v3;
    return truth(v4);
  }
};

struct GreaterEqualUInt64Int64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<i64>(x1) < V<i64>(all<u64>(0x0));
    const auto v1 = convert<u64>(V<i64>(x1));
    const auto v2 = v1 <= x0;
    const auto v3 = v0 | v2;
    return truth(v3);
  }
};

struct BitwiseAndInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = x0 & x1;
    return v0;
  }
};

struct BitwiseAndInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = x0 & x1;
    return v0;
  }
};

struct BitwiseAndInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = x0 & x1;
    return v0;
  }
};

struct BitwiseAndInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = x0 & x1;
    return v0;
  }
};

struct BitwiseOrInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = x0 | x1;
    return v0;
  }
};

struct BitwiseOrInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = x0 | x1;
    return v0;
  }
};

struct BitwiseOrInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = x0 | x1;
    return v0;
  }
};

struct BitwiseOrInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = x0 | x1;
    return v0;
  }
};

struct BitwiseXorBool : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = convert<u8>(x0) != 0;
    const auto v1 = convert<u8>(x1) != 0;
    const auto v2 = v0 ^ v1;
    return truth(v2);
  }
};

struct BitwiseXorInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = x0 ^ x1;
    return v0;
  }
};

struct BitwiseXorInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = x0 ^ x1;
    return v0;
  }
};

struct BitwiseXorInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = x0 ^ x1;
    return v0;
  }
};

struct BitwiseXorInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = x0 ^ x1;
    return v0;
  }
};

struct InvertBool : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = convert<u8>(x0) != 0;
    const auto v1 = ~v0;
    return truth(v1);
  }
};

struct InvertInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = ~x0;
    return v0;
  }
};

struct InvertInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0) {
    const auto v0 = ~x0;
    return v0;
  }
};

struct InvertInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0) {
    const auto v0 = ~x0;
    return v0;
  }
};

struct InvertInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0) {
    const auto v0 = ~x0;
    return v0;
  }
};

struct LeftShiftInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = shifted_left(x0, x1);
    return v0;
  }
};

struct LeftShiftInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = shifted_left(x0, x1);
    return v0;
  }
};

struct LeftShiftInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = shifted_left(x0, x1);
    return v0;
  }
};

struct LeftShiftInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = shifted_left(x0, x1);
    return v0;
  }
};

struct RightShiftInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = V<u8>(shifted_right(V<i8>(x0), V<i8>(x1)));
    return v0;
  }
};

struct RightShiftUInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1) {
    const auto v0 = shifted_right(x0, x1);
    return v0;
  }
};

struct RightShiftInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = V<u16>(shifted_right(V<i16>(x0), V<i16>(x1)));
    return v0;
  }
};

struct RightShiftUInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1) {
    const auto v0 = shifted_right(x0, x1);
    return v0;
  }
};

struct RightShiftInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = V<u32>(shifted_right(V<i32>(x0), V<i32>(x1)));
    return v0;
  }
};

struct RightShiftUInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1) {
    const auto v0 = shifted_right(x0, x1);
    return v0;
  }
};

struct RightShiftInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = V<u64>(shifted_right(V<i64>(x0), V<i64>(x1)));
    return v0;
  }
};

struct RightShiftUInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1) {
    const auto v0 = shifted_right(x0, x1);
    return v0;
  }
};

struct BitwiseCountInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = V<u8>(absolute(V<i8>(x0)));
    const auto v1 = V<u8>(v0);
    const auto v2 = v1 >> 1;
    const auto v3 = v2 & all<u8>(0x55);
    const auto v4 = v1 - v3;
    const auto v5 = v4 & all<u8>(0x33);
    const auto v6 = v4 >> 2;
    const auto v7 = v6 & all<u8>(0x33);
    const auto v8 = v5 + v7;
    const auto v9 = v8 >> 4;
    const auto v10 = v8 + v9;
    const auto v11 = v10 & all<u8>(0xf);
    return v11;
  }
};

struct BitwiseCountUInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = x0 >> 1;
    const auto v1 = v0 & all<u8>(0x55);
    const auto v2 = x0 - v1;
    const auto v3 = v2 & all<u8>(0x33);
    const auto v4 = v2 >> 2;
    const auto v5 = v4 & all<u8>(0x33);
    const auto v6 = v3 + v5;
    const auto v7 = v6 >> 4;
    const auto v8 = v6 + v7;
    const auto v9 = v8 & all<u8>(0xf);
    return v9;
  }
};

struct BitwiseCountInt16 : Body<2> {
  static TC_INLINE V<u8> apply(V<u16> x0) {
    const auto v0 = V<u16>(absolute(V<i16>(x0)));
    const auto v1 = V<u16>(v0);
    const auto v2 = v1 >> 1;
    const auto v3 = v2 & all<u16>(0x5555);
    const auto v4 = v1 - v3;
    const auto v5 = v4 & all<u16>(0x3333);
    const auto v6 = v4 >> 2;
    const auto v7 = v6 & all<u16>(0x3333);
    const auto v8 = v5 + v7;
    const auto v9 = v8 >> 4;
    const auto v10 = v8 + v9;
    const auto v11 = v10 & all<u16>(0xf0f);
    const auto v12 = times(v11, all<u16>(0x101));
    const auto v13 = v12 >> 8;
    const auto v14 = convert<u8>(v13);
    return v14;
  }
};

struct BitwiseCountUInt16 : Body<2> {
  static TC_INLINE V<u8> apply(V<u16> x0) {
    const auto v0 = x0 >> 1;
    const auto v1 = v0 & all<u16>(0x5555);
    const auto v2 = x0 - v1;
    const auto v3 = v2 & all<u16>(0x3333);
    const auto v4 = v2 >> 2;
    const auto v5 = v4 & all<u16>(0x3333);
    const auto v6 = v3 + v5;
    const auto v7 = v6 >> 4;
    const auto v8 = v6 + v7;
    const auto v9 = v8 & all<u16>(0xf0f);
    const auto v10 = times(v9, all<u16>(0x101));
    const auto v11 = v10 >> 8;
    const auto v12 = convert<u8>(v11);
    return v12;
  }
};

struct BitwiseCountInt32 : Body<4> {
  static TC_INLINE V<u8> apply(V<u32> x0) {
    const auto v0 = V<u32>(absolute(V<i32>(x0)));
    const auto v1 = V<u32>(v0);
    const auto v2 = v1 >> 1;
    const auto v3 = v2 & all<u32>(0x55555555);
    const auto v4 = v1 - v3;
    const auto v5 = v4 & all<u32>(0x33333333);
    const auto v6 = v4 >> 2;
    const auto v7 = v6 & all<u32>(0x33333333);
    const auto v8 = v5 + v7;
    const auto v9 = v8 >> 4;
    const auto v10 = v8 + v9;
    const auto v11 = v10 & all<u32>(0xf0f0f0f);
    const auto v12 = times(v11, all<u32>(0x1010101));
    const auto v13 = v12 >> 24;
    const auto v14 = convert<u8>(v13);
    return v14;
  }
};

struct BitwiseCountUInt32 : Body<4> {
  static TC_INLINE V<u8> apply(V<u32> x0) {
    const auto v0 = x0 >> 1;
    const auto v1 = v0 & all<u32>(0x55555555);
    const auto v2 = x0 - v1;
    const auto v3 = v2 & all<u32>(0x33333333);
    const auto v4 = v2 >> 2;
    const auto v5 = v4 & all<u32>(0x33333333);
    const auto v6 = v3 + v5;
    const auto v7 = v6 >> 4;
    const auto v8 = v6 + v7;
    const auto v9 = v8 & all<u32>(0xf0f0f0f);
    const auto v10 = times(v9, all<u32>(0x1010101));
    const auto v11 = v10 >> 24;
    const auto v12 = convert<u8>(v11);
    return v12;
  }
};

struct BitwiseCountInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0) {
    const auto v0 = V<u64>(absolute(V<i64>(x0)));
    const auto v1 = V<u64>(v0);
    const auto v2 = v1 >> 1;
    const auto v3 = v2 & all<u64>(0x5555555555555555);
    const auto v4 = v1 - v3;
    const auto v5 = v4 & all<u64>(0x3333333333333333);
    const auto v6 = v4 >> 2;
    const auto v7 = v6 & all<u64>(0x3333333333333333);
    const auto v8 = v5 + v7;
    const auto v9 = v8 >> 4;
    const auto v10 = v8 + v9;
    const auto v11 = v10 & all<u64>(0xf0f0f0f0f0f0f0f);
    const auto v12 = times(v11, all<u64>(0x101010101010101));
    const auto v13 = v12 >> 56;
    const auto v14 = convert<u8>(v13);
    return v14;
  }
};

struct BitwiseCountUInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0) {
    const auto v0 = x0 >> 1;
    const auto v1 = v0 & all<u64>(0x5555555555555555);
    const auto v2 = x0 - v1;
    const auto v3 = v2 & all<u64>(0x3333333333333333);
    const auto v4 = v2 >> 2;
    const auto v5 = v4 & all<u64>(0x3333333333333333);
    const auto v6 = v3 + v5;
    const auto v7 = v6 >> 4;
    const auto v8 = v6 + v7;
    const auto v9 = v8 & all<u64>(0xf0f0f0f0f0f0f0f);
    const auto v10 = times(v9, all<u64>(0x101010101010101));
    const auto v11 = v10 >> 56;
    const auto v12 = convert<u8>(v11);
    return v12;
  }
};

struct IsnanBool : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = convert<u8>(x0) != 0;
    const auto v1 = v0 != v0;
    return truth(v1);
  }
};

struct IsnanInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = x0 != x0;
    return truth(v0);
  }
};

struct IsnanInt16 : Body<2> {
  static TC_INLINE V<u8> apply(V<u16> x0) {
    const auto v0 = x0 != x0;
    return truth(v0);
  }
};

struct IsnanInt32 : Body<4> {
  static TC_INLINE V<u8> apply(V<u32> x0) {
    const auto v0 = x0 != x0;
    return truth(v0);
  }
};

struct IsnanInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0) {
    const auto v0 = x0 != x0;
    return truth(v0);
  }
};

struct IsnanFloat32 : Body<4> {
  static TC_INLINE V<u8> apply(V<float> x0) {
    const auto v0 = x0 != x0;
    return truth(v0);
  }
};

struct IsnanFloat64 : Body<8> {
  static TC_INLINE V<u8> apply(V<double> x0) {
    const auto v0 = x0 != x0;
    return truth(v0);
  }
};

struct IsnanComplex64 : Body<4> {
  static TC_INLINE V<u8> apply(Parts<V<float>> x0) {
    const auto v0 = x0.re != x0.re;
    const auto v1 = x0.im != x0.im;
    const auto v2 = v0 | v1;
    return truth(v2);
  }
};

struct IsnanComplex128 : Body<8> {
  static TC_INLINE V<u8> apply(Parts<V<double>> x0) {
    const auto v0 = x0.re != x0.re;
    const auto v1 = x0.im != x0.im;
    const auto v2 = v0 | v1;
    return truth(v2);
  }
};

struct IsinfFloat32 : Body<4> {
  static TC_INLINE V<u8> apply(V<float> x0) {
    const auto v0 = absolute(x0);
    const auto v1 = v0 == V<float>(all<u32>(0x7f800000));
    return truth(v1);
  }
};

struct IsinfFloat64 : Body<8> {
  static TC_INLINE V<u8> apply(V<double> x0) {
    const auto v0 = absolute(x0);
    const auto v1 = v0 == V<double>(all<u64>(0x7ff0000000000000));
    return truth(v1);
  }
};

struct IsinfComplex64 : Body<4> {
  static TC_INLINE V<u8> apply(Parts<V<float>> x0) {
    const auto v0 = absolute(x0.re);
    const auto v1 = v0 == V<float>(all<u32>(0x7f800000));
    const auto v2 = absolute(x0.im);
    const auto v3 = v2 == V<float>(all<u32>(0x7f800000));
    const auto v4 = v1 | v3;
    return truth(v4);
  }
};

struct IsinfComplex128 : Body<8> {
  static TC_INLINE V<u8> apply(Parts<V<double>> x0) {
    const auto v0 = absolute(x0.re);
    const auto v1 = v0 == V<double>(all<u64>(0x7ff0000000000000));
    const auto v2 = absolute(x0.im);
    const auto v3 = v2 == V<double>(all<u64>(0x7ff0000000000000));
    const auto v4 = v1 | v3;
    return truth(v4);
  }
};

struct IsfiniteBool : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = convert<u8>(x0) != 0;
    const auto v1 = v0 == v0;
    return truth(v1);
  }
};

struct IsfiniteInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = x0 == x0;
    return truth(v0);
  }
};

struct IsfiniteInt16 : Body<2> {
  static TC_INLINE V<u8> apply(V<u16> x0) {
    const auto v0 = x0 == x0;
    return truth(v0);
  }
};

struct IsfiniteInt32 : Body<4> {
  static TC_INLINE V<u8> apply(V<u32> x0) {
    const auto v0 = x0 == x0;
    return truth(v0);
  }
};

struct IsfiniteInt64 : Body<8> {
  static TC_INLINE V<u8> apply(V<u64> x0) {
    const auto v0 = x0 == x0;
    return truth(v0);
  }
};

struct IsfiniteFloat32 : Body<4> {
  static TC_INLINE V<u8> apply(V<float> x0) {
    const auto v0 = absolute(x0);
    const auto v1 = v0 < V<float>(all<u32>(0x7f800000));
    return truth(v1);
  }
};

struct IsfiniteFloat64 : Body<8> {
  static TC_INLINE V<u8> apply(V<double> x0) {
    const auto v0 = absolute(x0);
    const auto v1 = v0 < V<double>(all<u64>(0x7ff0000000000000));
    return truth(v1);
  }
};

struct IsfiniteComplex64 : Body<4> {
  static TC_INLINE V<u8> apply(Parts<V<float>> x0) {
    const auto v0 = absolute(x0.re);
    const auto v1 = v0 < V<float>(all<u32>(0x7f800000));
    const auto v2 = absolute(x0.im);
    const auto v3 = v2 < V<float>(all<u32>(0x7f800000));
    const auto v4 = v1 & v3;
    return truth(v4);
  }
};

struct IsfiniteComplex128 : Body<8> {
  static TC_INLINE V<u8> apply(Parts<V<double>> x0) {
    const auto v0 = absolute(x0.re);
    const auto v1 = v0 < V<double>(all<u64>(0x7ff0000000000000));
    const auto v2 = absolute(x0.im);
    const auto v3 = v2 < V<double>(all<u64>(0x7ff0000000000000));
    const auto v4 = v1 & v3;
    return truth(v4);
  }
};

struct SignbitFloat32 : Body<4> {
  static TC_INLINE V<u8> apply(V<float> x0) {
    const auto v0 = V<u32>(x0);
    const auto v1 = V<i32>(v0) < V<i32>(all<u32>(0x0));
    return truth(v1);
  }
};

struct SignbitFloat64 : Body<8> {
  static TC_INLINE V<u8> apply(V<double> x0) {
    const auto v0 = V<u64>(x0);
    const auto v1 = V<i64>(v0) < V<i64>(all<u64>(0x0));
    return truth(v1);
  }
};

struct SignInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = V<u8>(least(V<i8>(x0), V<i8>(all<u8>(0x1))));
    const auto v1 = V<u8>(greatest(V<i8>(v0), V<i8>(all<u8>(0xff))));
    return v1;
  }
};

struct SignUInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0) {
    const auto v0 = least(x0, all<u8>(0x1));
    return v0;
  }
};

struct SignInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0) {
    const auto v0 = V<u16>(least(V<i16>(x0), V<i16>(all<u16>(0x1))));
    const auto v1 = V<u16>(greatest(V<i16>(v0), V<i16>(all<u16>(0xffff))));
    return v1;
  }
};

struct SignUInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0) {
    const auto v0 = least(x0, all<u16>(0x1));
    return v0;
  }
};

struct SignInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0) {
    const auto v0 = V<u32>(least(V<i32>(x0), V<i32>(all<u32>(0x1))));
    const auto v1 = V<u32>(greatest(V<i32>(v0), V<i32>(all<u32>(0xffffffff))));
    return v1;
  }
};

struct SignUInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0) {
    const auto v0 = least(x0, all<u32>(0x1));
    return v0;
  }
};

struct SignInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0) {
    const auto v0 = V<u64>(least(V<i64>(x0), V<i64>(all<u64>(0x1))));
    const auto v1 = V<u64>(greatest(V<i64>(v0), V<i64>(all<u64>(0xffffffffffffffff))));
    return v1;
  }
};

struct SignUInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0) {
    const auto v0 = least(x0, all<u64>(0x1));
    return v0;
  }
};

struct SignFloat32 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0) {
    const auto v0 = absolute(x0);
    const auto v1 = all<float>(0.0) < v0;
    const auto v2 = absolute(all<float>(1.0));
    const auto v3 = V<u32>(v2);
    const auto v4 = V<u32>(x0);
    const auto v5 = v4 & all<u32>(0x80000000);
    const auto v6 = v3 | v5;
    const auto v7 = V<float>(v6);
    const auto v8 = v1 ? v7 : v0;
    return v8;
  }
};

struct SignFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0) {
    const auto v0 = absolute(x0);
    const auto v1 = all<double>(0.0) < v0;
    const auto v2 = absolute(all<double>(1.0));
    const auto v3 = V<u64>(v2);
    const auto v4 = V<u64>(x0);
    const auto v5 = v4 & all<u64>(0x8000000000000000);
    const auto v6 = v3 | v5;
    const auto v7 = V<double>(v6);
    const auto v8 = v1 ? v7 : v0;
    return v8;
  }
};

struct SignComplex64 : Body<4> {
  static TC_INLINE Parts<V<float>> apply(Parts<V<float>> x0) {
    const auto v0 = absolute(x0.im);
    const auto v1 = absolute(x0.re);
    const auto v2 = v0 < v1;
    const auto v3 = higher_or_second(opaque(v1), opaque(v0));
    const auto v4 = v3 == V<float>(all<u32>(0x7f800000));
    const auto v5 = lower_or_second(opaque(v0), opaque(v1));
    const auto v6 = v5 == V<float>(all<u32>(0x7f800000));
    const auto v7 = v4 | v6;
    const auto v8 = all<float>(1099511627776.0) < v3;
    const auto v9 = v3 < all<float>(9.094947017729282e-13);
    const auto v10 = v9 ? all<float>(1.2379400392853803e+27) : all<float>(1.0);
    const auto v11 = v8 ? all<float>(8.077935669463161e-28) : v10;
    const auto v12 = times(v3, v11);
    const auto v13 = times(v5, v11);
    const auto v14 = times(v13, v13);
    const auto v15 = fused(v12, v12, v14);
    const auto v16 = root(v15);
    const auto v17 = V<u32>(v11);
    const auto v18 = all<u32>(0x7f000000) - v17;
    const auto v19 = V<float>(v18);
    const auto v20 = times(v16, v19);
    const auto v21 = v7 ? V<float>(all<u32>(0x7f800000)) : v20;
    const auto v22 = v21 == all<float>(0.0);
    const auto v23 = v1 == V<float>(all<u32>(0x7f800000));
    const auto v24 = v0 == V<float>(all<u32>(0x7f800000));
    const auto v25 = v23 & v24;
    const auto v26 = v21 == V<float>(all<u32>(0x7f800000));
    const auto v27 = v23 | v24;
    const auto v28 = v26 & v27;
    const auto v29 = all<float>(0.0) < v1;
    const auto v30 = all<float>(0.0) < v0;
    const auto v31 = absolute(all<float>(1.0));
    const auto v32 = V<u32>(v31);
    const auto v33 = V<u32>(x0.re);
    const auto v34 = V<u32>(x0.im);
    const auto v35 = v33 & all<u32>(0x80000000);
    const auto v36 = v34 & all<u32>(0x80000000);
    const auto v37 = v32 | v35;
    const auto v38 = v32 | v36;
    const auto v39 = V<float>(v37);
    const auto v40 = V<float>(v38);
    const auto v41 = v29 ? v39 : v1;
    const auto v42 = v30 ? v40 : v0;
    const auto v43 = v23 ? v41 : all<float>(0.0);
    const auto v44 = v24 ? v42 : all<float>(0.0);
    const auto v45 = v22 ? all<float>(1.0) : v21;
    const auto v46 = x0.re / v45;
    const auto v47 = x0.im / v45;
    const auto v48 = v28 ? v43 : v46;
    const auto v49 = v28 ? v44 : v47;
    const auto v50 = v25 ? V<float>(all<u32>(0x7fc00000)) : v48;
    const auto v51 = v25 ? V<float>(all<u32>(0x7fc00000)) : v49;
    const auto v52 = v22 ? all<float>(0.0) : v50;
    const auto v53 = v22 ? all<float>(0.0) : v51;
    return {v52, v53};
  }
};

struct SignComplex128 : Body<8> {
  static TC_INLINE Parts<V<double>> apply(Parts<V<double>> x0) {
    const auto v0 = absolute(x0.im);
    const auto v1 = absolute(x0.re);
    const auto v2 = v0 < v1;
    const auto v3 = higher_or_second(opaque(v1), opaque(v0));
    const auto v4 = v3 == V<double>(all<u64>(0x7ff0000000000000));
    const auto v5 = lower_or_second(opaque(v0), opaque(v1));
    const auto v6 = v5 == V<double>(all<u64>(0x7ff0000000000000));
    const auto v7 = v4 | v6;
    const auto v8 = all<double>(2.5822498780869086e+120) < v3;
    const auto v9 = v3 < all<double>(3.8725919148493183e-121);
    const auto v10 = v9 ? all<double>(5.260135901548374e+210) : all<double>(1.0);
    const auto v11 = v8 ? all<double>(1.90109156629516e-211) : v10;
    const auto v12 = times(v3, v11);
    const auto v13 = times(v5, v11);
    const auto v14 = times(v13, v13);
    const auto v15 = fused(v12, v12, v14);
    const auto v16 = root(v15);
    const auto v17 = V<u64>(v11);
    const auto v18 = all<u64>(0x7fe0000000000000) - v17;
    const auto v19 = V<double>(v18);
    const auto v20 = times(v16, v19);
    const auto v21 = v7 ? V<double>(all<u64>(0x7ff0000000000000)) : v20;
    const auto v22 = v21 == all<double>(0.0);
    const auto v23 = v1 == V<double>(all<u64>(0x7ff0000000000000));
    const auto v24 = v0 == V<double>(all<u64>(0x7ff0000000000000));
    const auto v25 = v23 & v24;
    const auto v26 = v21 == V<double>(all<u64>(0x7ff0000000000000));
    const auto v27 = v23 | v24;
    const auto v28 = v26 & v27;
    const auto v29 = all<double>(0.0) < v1;
    const auto v30 = all<double>(0.0) < v0;
    const auto v31 = absolute(all<double>(1.0));
    const auto v32 = V<u64>(v31);
    const auto v33 = V<u64>(x0.re);
    const auto v34 = V<u64>(x0.im);
    const auto v35 = v33 & all<u64>(0x8000000000000000);
    const auto v36 = v34 & all<u64>(0x8000000000000000);
    const auto v37 = v32 | v35;
    const auto v38 = v32 | v36;
    const auto v39 = V<double>(v37);
    const auto v40 = V<double>(v38);
    const auto v41 = v29 ? v39 : v1;
    const auto v42 = v30 ? v40 : v0;
    const auto v43 = v23 ? v41 : all<double>(0.0);
    const auto v44 = v24 ? v42 : all<double>(0.0);
    const auto v45 = v22 ? all<double>(1.0) : v21;
    const auto v46 = x0.re / v45;
    const auto v47 = x0.im / v45;
    const auto v48 = v28 ? v43 : v46;
    const auto v49 = v28 ? v44 : v47;
    const auto v50 = v25 ? V<double>(all<u64>(0x7ff8000000000000)) : v48;
    const auto v51 = v25 ? V<double>(all<u64>(0x7ff8000000000000)) : v49;
    const auto v52 = v22 ? all<double>(0.0) : v50;
    const auto v53 = v22 ? all<double>(0.0) : v51;
    return {v52, v53};
  }
};

struct CopysignFloat32 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0, V<float> x1) {
    const auto v0 = absolute(x0);
    const auto v1 = V<u32>(v0);
    const auto v2 = V<u32>(x1);
    const auto v3 = v2 & all<u32>(0x80000000);
    const auto v4 = v1 | v3;
    const auto v5 = V<float>(v4);
    return v5;
  }
};

struct CopysignFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0, V<double> x1) {
    const auto v0 = absolute(x0);
    const auto v1 = V<u64>(v0);
    const auto v2 = V<u64>(x1);
    const auto v3 = v2 & all<u64>(0x8000000000000000);
    const auto v4 = v1 | v3;
    const auto v5 = V<double>(v4);
    return v5;
  }
};

struct ConjugateComplex64 : Body<4> {
  static TC_INLINE Parts<V<float>> apply(Parts<V<float>> x0) {
    const auto v0 = -x0.im;
    return {x0.re, v0};
  }
};

struct ConjugateComplex128 : Body<8> {
  static TC_INLINE Parts<V<double>> apply(Parts<V<double>> x0) {
    const auto v0 = -x0.im;
    return {x0.re, v0};
  }
};

struct FloorFloat32 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0) {
    const auto v0 = rounded_down(x0);
    return v0;
  }
};

struct FloorFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0) {
    const auto v0 = rounded_down(x0);
    return v0;
  }
};

struct CeilFloat32 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0) {
    const auto v0 = -x0;
    const auto v1 = rounded_down(v0);
    const auto v2 = -v1;
    return v2;
  }
};

struct CeilFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0) {
    const auto v0 = -x0;
    const auto v1 = rounded_down(v0);
    const auto v2 = -v1;
    return v2;
  }
};

struct TruncFloat32 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0) {
    const auto v0 = absolute(x0);
    const auto v1 = rounded_down(v0);
    const auto v2 = V<u32>(v1);
    const auto v3 = V<u32>(x0);
    const auto v4 = v3 & all<u32>(0x80000000);
    const auto v5 = v2 | v4;
    const auto v6 = V<float>(v5);
    return v6;
  }
};

struct TruncFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0) {
    const auto v0 = absolute(x0);
    const auto v1 = rounded_down(v0);
    const auto v2 = V<u64>(v1);
    const auto v3 = V<u64>(x0);
    const auto v4 = v3 & all<u64>(0x8000000000000000);
    const auto v5 = v2 | v4;
    const auto v6 = V<double>(v5);
    return v6;
  }
};

struct RintFloat32 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0) {
    const auto v0 = absolute(x0);
    const auto v1 = v0 < all<float>(8388608.0);
    const auto v2 = v0 + all<float>(8388608.0);
    const auto v3 = v2 - all<float>(8388608.0);
    const auto v4 = v1 ? v3 : x0;
    const auto v5 = V<u32>(v4);
    const auto v6 = V<u32>(x0);
    const auto v7 = v6 & all<u32>(0x80000000);
    const auto v8 = v5 | v7;
    const auto v9 = V<float>(v8);
    return v9;
  }
};

struct RintFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0) {
    const auto v0 = absolute(x0);
    const auto v1 = v0 < all<double>(4503599627370496.0);
    const auto v2 = v0 + all<double>(4503599627370496.0);
    const auto v3 = v2 - all<double>(4503599627370496.0);
    const auto v4 = v1 ? v3 : x0;
    const auto v5 = V<u64>(v4);
    const auto v6 = V<u64>(x0);
    const auto v7 = v6 & all<u64>(0x8000000000000000);
    const auto v8 = v5 | v7;
    const auto v9 = V<double>(v8);
    return v9;
  }
};

struct ClipBool : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1, V<u8> x2) {
    const auto v0 = convert<u8>(x0) != 0;
    const auto v1 = convert<u8>(x1) != 0;
    const auto v2 = convert<u8>(x2) != 0;
    const auto v3 = v0 | v1;
    const auto v4 = v3 & v2;
    return truth(v4);
  }
};

struct ClipInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1, V<u8> x2) {
    const auto v0 = V<u8>(greatest(V<i8>(x0), V<i8>(x1)));
    const auto v1 = V<u8>(least(V<i8>(v0), V<i8>(x2)));
    return v1;
  }
};

struct ClipUInt8 : Body<1> {
  static TC_INLINE V<u8> apply(V<u8> x0, V<u8> x1, V<u8> x2) {
    const auto v0 = greatest(x0, x1);
    const auto v1 = least(v0, x2);
    return v1;
  }
};

struct ClipInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1, V<u16> x2) {
    const auto v0 = V<u16>(greatest(V<i16>(x0), V<i16>(x1)));
    const auto v1 = V<u16>(least(V<i16>(v0), V<i16>(x2)));
    return v1;
  }
};

struct ClipUInt16 : Body<2> {
  static TC_INLINE V<u16> apply(V<u16> x0, V<u16> x1, V<u16> x2) {
    const auto v0 = greatest(x0, x1);
    const auto v1 = least(v0, x2);
    return v1;
  }
};

struct ClipInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1, V<u32> x2) {
    const auto v0 = V<u32>(greatest(V<i32>(x0), V<i32>(x1)));
    const auto v1 = V<u32>(least(V<i32>(v0), V<i32>(x2)));
    return v1;
  }
};

struct ClipUInt32 : Body<4> {
  static TC_INLINE V<u32> apply(V<u32> x0, V<u32> x1, V<u32> x2) {
    const auto v0 = greatest(x0, x1);
    const auto v1 = least(v0, x2);
    return v1;
  }
};

struct ClipInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1, V<u64> x2) {
    const auto v0 = V<u64>(greatest(V<i64>(x0), V<i64>(x1)));
    const auto v1 = V<u64>(least(V<i64>(v0), V<i64>(x2)));
    return v1;
  }
};

struct ClipUInt64 : Body<8> {
  static TC_INLINE V<u64> apply(V<u64> x0, V<u64> x1, V<u64> x2) {
    const auto v0 = greatest(x0, x1);
    const auto v1 = least(v0, x2);
    return v1;
  }
};

struct ClipFloat32 : Body<4> {
  static TC_INLINE V<float> apply(V<float> x0, V<float> x1, V<float> x2) {
    const auto v0 = x1 != x1;
    const auto v1 = x2 != x2;
    const auto v2 = v0 | v1;
    const auto v3 = x0 < x1;
    const auto v4 = higher_or_second(x1, x0);
    const auto v5 = x2 < v4;
    const auto v6 = lower_or_second(x2, v4);
    const auto v7 = v2 ? V<float>(all<u32>(0x7fc00000)) : v6;
    return v7;
  }
};

struct ClipFloat64 : Body<8> {
  static TC_INLINE V<double> apply(V<double> x0, V<double> x1, V<double> x2) {
    const auto v0 = x1 != x1;
    const auto v1 = x2 != x2;
    const auto v2 = v0 | v1;
    const auto v3 = x0 < x1;
    const auto v4 = higher_or_second(x1, x0);
    const auto v5 = x2 < v4;
    const auto v6 = lower_or_second(x2, v4);
    const auto v7 = v2 ? V<double>(all<u64>(0x7ff8000000000000)) : v6;
    return v7;
  }
};

struct ClipComplex64 : Body<4> {
  static TC_INLINE Parts<V<float>> apply(Parts<V<float>> x0, Parts<V<float>> x1, Parts<V<float>> x2) {
    const auto v0 = x0.re != x0.re;
    const auto v1 = x0.im != x0.im;
    const auto v2 = v0 | v1;
    const auto v3 = x1.re != x1.re;
    const auto v4 = v2 | v3;
    const auto v5 = x1.im != x1.im;
    const auto v6 = v4 | v5;
    const auto v7 = x1.re < x0.re;
    const auto v8 = x1.im == x1.im;
    const auto v9 = v7 & v8;
    const auto v10 = x0.im == x0.im;
    const auto v11 = v9 & v10;
    const auto v12 = x1.re == x0.re;
    const auto v13 = x1.im < x0.im;
    const auto v14 = v12 & v13;
    const auto v15 = v11 | v14;
    const auto v16 = x1.im == x0.im;
    const auto v17 = v12 & v16;
    const auto v18 = V<u32>(x1.re);
    const auto v19 = V<u32>(x0.re);
    const auto v20 = V<i32>(v18) < V<i32>(v19);
    const auto v21 = V<u32>(x1.im);
    const auto v22 = v21 == v21;
    const auto v23 = v20 & v22;
    const auto v24 = V<u32>(x0.im);
    const auto v25 = v24 == v24;
    const auto v26 = v23 & v25;
    const auto v27 = v18 == v19;
    const auto v28 = V<i32>(v21) < V<i32>(v24);
    const auto v29 = v27 & v28;
    const auto v30 = v26 | v29;
    const auto v31 = v17 & v30;
    const auto v32 = v15 | v31;
    const auto v33 = v32 ? x0.re : x1.re;
    const auto v34 = v6 ? V<float>(all<u32>(0x7fc00000)) : v33;
    const auto v35 = v34 != v34;
    const auto v36 = v32 ? x0.im : x1.im;
    const auto v37 = v6 ? V<float>(all<u32>(0x7fc00000)) : v36;
    const auto v38 = v37 != v37;
    const auto v39 = v35 | v38;
    const auto v40 = x2.re != x2.re;
    const auto v41 = v39 | v40;
    const auto v42 = x2.im != x2.im;
    const auto v43 = v41 | v42;
    const auto v44 = v34 < x2.re;
    const auto v45 = v37 == v37;
    const auto v46 = v44 & v45;
    const auto v47 = x2.im == x2.im;
    const auto v48 = v46 & v47;
    const auto v49 = v34 == x2.re;
    const auto v50 = v37 < x2.im;
    const auto v51 = v49 & v50;
    const auto v52 = v48 | v51;
    const auto v53 = v37 == x2.im;
    const auto v54 = v49 & v53;
    const auto v55 = V<u32>(v34);
    const auto v56 = V<u32>(x2.re);
    const auto v57 = V<i32>(v55) < V<i32>(v56);
    const auto v58 = V<u32>(v37);
    const auto v59 = v58 == v58;
    const auto v60 = v57 & v59;
    const auto v61 = V<u32>(x2.im);
    const auto v62 = v61 == v61;
    const auto v63 = v60 & v62;
    const auto v64 = v55 == v56;
    const auto v65 = V<i32>(v58) < V<i32>(v61);
    const auto v66 = v64 & v65;
    const auto v67 = v63 | v66;
    const auto v68 = v54 & v67;
    const auto v69 = v52 | v68;
    const auto v70 = v69 ? v34 : x2.re;
    const auto v71 = v69 ? v37 : x2.im;
    const auto v72 = v43 ? V<float>(all<u32>(0x7fc00000)) : v70;
    const auto v73 = v43 ? V<float>(all<u32>(0x7fc00000)) : v71;
    return {v72, v73};
  }
};

struct ClipComplex128 : Body<8> {
  static TC_INLINE Parts<V<double>> apply(Parts<V<double>> x0, Parts<V<double>> x1, Parts<V<double>> x2) {
    const auto v0 = x0.re != x0.re;
    const auto v1 = x0.im != x0.im;
    const auto v2 = v0 | v1;
    const auto v3 = x1.re != x1.re;
    const auto v4 = v2 | v3;
    const auto v5 = x1.im != x1.im;
    const auto v6 = v4 | v5;
    const auto v7 = x1.re < x0.re;
    const auto v8 = x1.im == x1.im;
    const auto v9 = v7 & v8;
    const auto v10 = x0.im == x0.im;
    const auto v11 = v9 & v10;
    const auto v12 = x1.re == x0.re;
    const auto v13 = x1.im < x0.im;
    const auto v14 = v12 & v13;
    const auto v15 = v11 | v14;
    const auto v16 = x1.im == x0.im;
    const auto v17 = v12 & v16;
    const auto v18 = V<u64>(x1.re);
    const auto v19 = V<u64>(x0.re);
    const auto v20 = V<i64>(v18) < V<i64>(v19);
    const auto v21 = V<u64>(x1.im);
    const auto v22 = v21 == v21;
    const auto v23 = v20 & v22;
    const auto v24 = V<u64>(x0.im);
    const auto v25 = v24 == v24;
    const auto v26 = v23 & v25;
    const auto v27 = v18 == v19;
    const auto v28 = V<i64>(v21) < V<i64>(v24);
    const auto v29 = v27 & v28;
    const auto v30 = v26 | v29;
    const auto v31 = v17 & v30;
    const auto v32 = v15 | v31;
    const auto v33 = v32 ? x0.re : x1.re;
    const auto v34 = v6 ? V<double>(all<u64>(0x7ff8000000000000)) : v33;
    const auto v35 = v34 != v34;
    const auto v36 = v32 ? x0.im : x1.im;
    const auto v37 = v6 ? V<double>(all<u64>(0x7ff8000000000000)) : v36;
    const auto v38 = v37 != v37;
    const auto v39 = v35 | v38;
    const auto v40 = x2.re != x2.re;
    const auto v41 = v39 | v40;
    const auto v42 = x2.im != x2.im;
    const auto v43 = v41 | v42;
    const auto v44 = v34 < x2.re;
    const auto v45 = v37 == v37;
    const auto v46 = v44 & v45;
    const auto v47 = x2.im == x2.im;
    const auto v48 = v46 & v47;
    const auto v49 = v34 == x2.re;
    const auto v50 = v37 < x2.im;
    const auto v51 = v49 & v50;
    const auto v52 = v48 | v51;
    const auto v53 = v37 == x2.im;
    const auto v54 = v49 & v53;
    const auto v55 = V<u64>(v34);
    const auto v56 = V<u64>(x2.re);
    const auto v57 = V<i64>(v55) < V<i64>(v56);
    const auto v58 = V<u64>(v37);
    const auto v59 = v58 == v58;
    const auto v60 = v57 & v59;
    const auto v61 = V<u64>(x2.im);
    const auto v62 = v61 == v61;
    const auto v63 = v60 & v62;
    const auto v64 = v55 == v56;
    const auto v65 = V<i64>(v58) < V<i64>(v61);
    const auto v66 = v64 & v65;
    const auto v67 = v63 | v66;
    const auto v68 = v54 & v67;
    const auto v69 = v52 | v68;
    const auto v70 = v69 ? v34 : x2.re;
    const auto v71 = v69 ? v37 : x2.im;
    const auto v72 = v43 ? V<double>(all<u64>(0x7ff8000000000000)) : v70;
    const auto v73 = v43 ? V<double>(all<u64>(0x7ff8000000000000)) : v71;
    return {v72, v73};
  }
};

}  // namespace

void install_functions(MapFn* kernels);

void install_map(KernelTable& table) {
  static MapFn kernels[kSignatureCount];
  table.map = kernels;
  install_functions(kernels);
  kernels[0] = Kernel<AddBool, u8, u8, u8>::tuned;
  kernels[1] = Kernel<AddInt8, u8, u8, u8>::tuned;
  kernels[2] = Kernel<AddInt8, u8, u8, u8>::tuned;
  kernels[3] = Kernel<AddInt16, u16, u16, u16>::tuned;
  kernels[4] = Kernel<AddInt16, u16, u16, u16>::tuned;
  kernels[5] = Kernel<AddInt32, u32, u32, u32>::tuned;
  kernels[6] = Kernel<AddInt32, u32, u32, u32>::tuned;
  kernels[7] = Kernel<AddInt64, u64, u64, u64>::tuned;
  kernels[8] = Kernel<AddInt64, u64, u64, u64>::tuned;
  kernels[9] = Kernel<AddFloat16, Float16, Float16, Float16>::tuned;
  kernels[10] = Kernel<AddFloat16, BFloat16, BFloat16, BFloat16>::tuned;
  kernels[11] = Kernel<AddFloat16, float, float, float>::tuned;
  kernels[12] = Kernel<AddFloat64, double, double, double>::tuned;
  kernels[13] = Kernel<AddFloat16, ByParts<float>, ByParts<float>, ByParts<float>>::tuned;
  kernels[14] = Kernel<AddFloat64, ByParts<double>, ByParts<double>, ByParts<double>>::tuned;
  kernels[15] = Kernel<SubtractInt8, u8, u8, u8>::tuned;
  kernels[16] = Kernel<SubtractInt8, u8, u8, u8>::tuned;
  kernels[17] = Kernel<SubtractInt16, u16, u16, u16>::tuned;
  kernels[18] = Kernel<SubtractInt16, u16, u16, u16>::tuned;
  kernels[19] = Kernel<SubtractInt32, u32, u32, u32>::tuned;
  kernels[20] = Kernel<SubtractInt32, u32, u32, u32>::tuned;
  kernels[21] = Kernel<SubtractInt64, u64, u64, u64>::tuned;
  kernels[22] = Kernel<SubtractInt64, u64, u64, u64>::tuned;
  kernels[23] = Kernel<SubtractFloat16, Float16, Float16, Float16>::tuned;
  kernels[24] = Kernel<SubtractFloat16, BFloat16, BFloat16, BFloat16>::tuned;
  kernels[25] = Kernel<SubtractFloat16, float, float, float>::tuned;
  kernels[26] = Kernel<SubtractFloat64, double, double, double>::tuned;
  kernels[27] = Kernel<SubtractFloat16, ByParts<float>, ByParts<float>, ByParts<float>>::tuned;
  kernels[28] = Kernel<SubtractFloat64, ByParts<double>, ByParts<double>, ByParts<double>>::tuned;
  kernels[29] = Kernel<MultiplyBool, u8, u8, u8>::tuned;
  kernels[30] = Kernel<MultiplyInt8, u8, u8, u8>::tuned;
  kernels[31] = Kernel<MultiplyInt8, u8, u8, u8>::tuned;
  kernels[32] = Kernel<MultiplyInt16, u16, u16, u16>::tuned;
  kernels[33] = Kernel<MultiplyInt16, u16, u16, u16>::tuned;
  kernels[34] = Kernel<MultiplyInt32, u32, u32, u32>::tuned;
  kernels[35] = Kernel<MultiplyInt32, u32, u32, u32>::tuned;
  kernels[36] = Kernel<MultiplyInt64, u64, u64, u64>::tuned;
  kernels[37] = Kernel<MultiplyInt64, u64, u64, u64>::tuned;
  kernels[38] = Kernel<MultiplyFloat16, Float16, Float16, Float16>::tuned;
  kernels[39] = Kernel<MultiplyFloat16, BFloat16, BFloat16, BFloat16>::tuned;
  kernels[40] = Kernel<MultiplyFloat16, float, float, float>::tuned;
  kernels[41] = Kernel<MultiplyFloat64, double, double, double>::tuned;
  kernels[42] = Kernel<MultiplyComplex64, Complex<float>, Complex<float>, Complex<float>>::tuned;
  kernels[43] = Kernel<MultiplyComplex128, Complex<double>, Complex<double>, Complex<double>>::tuned;
  kernels[44] = Kernel<DivideFloat16, Float16, Float16, Float16>::tuned;
  kernels[45] = Kernel<DivideFloat16, BFloat16, BFloat16, BFloat16>::tuned;
  kernels[46] = Kernel<DivideFloat16, float, float, float>::tuned;
  kernels[47] = Kernel<DivideFloat64, double, double, double>::tuned;
  kernels[48] = Kernel<DivideComplex64, Complex<float>, Complex<float>, Complex<float>>::tuned;
  kernels[49] = Kernel<DivideComplex128, Complex<double>, Complex<double>, Complex<double>>::tuned;
  kernels[50] = Kernel<DividePartsComplex64, Complex<float>, Complex<float>, Complex<float>>::plain;
  kernels[51] = Kernel<DividePartsComplex128, Complex<double>, Complex<double>, Complex<double>>::plain;
  kernels[52] = Kernel<AddBool, u8, u8, u8>::tuned;
  kernels[53] = Kernel<MaximumInt8, u8, u8, u8>::tuned;
  kernels[54] = Kernel<MaximumUInt8, u8, u8, u8>::tuned;
  kernels[55] = Kernel<MaximumInt16, u16, u16, u16>::tuned;
  kernels[56] = Kernel<MaximumUInt16, u16, u16, u16>::tuned;
  kernels[57] = Kernel<MaximumInt32, u32, u32, u32>::tuned;
  kernels[58] = Kernel<MaximumUInt32, u32, u32, u32>::tuned;
  kernels[59] = Kernel<MaximumInt64, u64, u64, u64>::tuned;
  kernels[60] = Kernel<MaximumUInt64, u64, u64, u64>::tuned;
  kernels[61] = Kernel<MaximumFloat16, Float16, Float16, Float16>::tuned;
  kernels[62] = Kernel<MaximumFloat16, BFloat16, BFloat16, BFloat16>::tuned;
  kernels[63] = Kernel<MaximumFloat16, float, float, float>::tuned;
  kernels[64] = Kernel<MaximumFloat64, double, double, double>::tuned;
  kernels[65] = Kernel<MaximumComplex64, Complex<float>, Complex<float>, Complex<float>>::tuned;
  kernels[66] = Kernel<MaximumComplex128, Complex<double>, Complex<double>, Complex<double>>::tuned;
  kernels[67] = Kernel<MultiplyBool, u8, u8, u8>::tuned;
  kernels[68] = Kernel<MinimumInt8, u8, u8, u8>::tuned;
  kernels[69] = Kernel<MinimumUInt8, u8, u8, u8>::tuned;
  kernels[70] = Kernel<MinimumInt16, u16, u16, u16>::tuned;
  kernels[71] = Kernel<MinimumUInt16, u16, u16, u16>::tuned;
  kernels[72] = Kernel<MinimumInt32, u32, u32, u32>::tuned;
  kernels[73] = Kernel<MinimumUInt32, u32, u32, u32>::tuned;
  kernels[74] = Kernel<MinimumInt64, u64, u64, u64>::tuned;
  kernels[75] = Kernel<MinimumUInt64, u64, u64, u64>::tuned;
  kernels[76] = Kernel<MinimumFloat16, Float16, Float16, Float16>::tuned;
  kernels[77] = Kernel<MinimumFloat16, BFloat16, BFloat16, BFloat16>::tuned;
  kernels[78] = Kernel<MinimumFloat16, float, float, float>::tuned;
  kernels[79] = Kernel<MinimumFloat64, double, double, double>::tuned;
  kernels[80] = Kernel<MinimumComplex64, Complex<float>, Complex<float>, Complex<float>>::tuned;
  kernels[81] = Kernel<MinimumComplex128, Complex<double>, Complex<double>, Complex<double>>::tuned;
  kernels[82] = Kernel<NegativeInt8, u8, u8>::tuned;
  kernels[83] = Kernel<NegativeInt8, u8, u8>::tuned;
  kernels[84] = Kernel<NegativeInt16, u16, u16>::tuned;
  kernels[85] = Kernel<NegativeInt16, u16, u16>::tuned;
  kernels[86] = Kernel<NegativeInt32, u32, u32>::tuned;
  kernels[87] = Kernel<NegativeInt32, u32, u32>::tuned;
  kernels[88] = Kernel<NegativeInt64, u64, u64>::tuned;
  kernels[89] = Kernel<NegativeInt64, u64, u64>::tuned;
  kernels[90] = Kernel<NegativeFloat16, Float16, Float16>::tuned;
  kernels[91] = Kernel<NegativeFloat16, BFloat16, BFloat16>::tuned;
  kernels[92] = Kernel<NegativeFloat16, float, float>::tuned;
  kernels[93] = Kernel<NegativeFloat64, double, double>::tuned;
  kernels[94] = Kernel<NegativeFloat16, ByParts<float>, ByParts<float>>::tuned;
  kernels[95] = Kernel<NegativeFloat64, ByParts<double>, ByParts<double>>::tuned;
  kernels[96] = Kernel<FmaxFloat32, float, float, float>::plain;
  kernels[97] = Kernel<FmaxFloat64, double, double, double>::plain;
  kernels[98] = Kernel<FminFloat32, float, float, float>::plain;
  kernels[99] = Kernel<FminFloat64, double, double, double>::plain;
  kernels[100] = Kernel<PositiveInt8, u8, u8>::plain;
  kernels[101] = Kernel<PositiveInt8, u8, u8>::plain;
  kernels[102] = Kernel<PositiveInt16, u16, u16>::plain;
  kernels[103] = Kernel<PositiveInt16, u16, u16>::plain;
  kernels[104] = Kernel<PositiveInt32, u32, u32>::plain;
  kernels[105] = Kernel<PositiveInt32, u32, u32>::plain;
  kernels[106] = Kernel<PositiveInt64, u64, u64>::plain;
  kernels[107] = Kernel<PositiveInt64, u64, u64>::plain;
  kernels[108] = Kernel<PositiveFloat32, float, float>::plain;
  kernels[109] = Kernel<PositiveFloat64, double, double>::plain;
  kernels[110] = Kernel<PositiveFloat32, ByParts<float>, ByParts<float>>::plain;
  kernels[111] = Kernel<PositiveFloat64, ByParts<double>, ByParts<double>>::plain;
  kernels[112] = Kernel<AbsoluteBool, u8, u8>::plain;
  kernels[113] = Kernel<AbsoluteInt8, u8, u8>::plain;
  kernels[114] = Kernel<PositiveInt8, u8, u8>::plain;
  kernels[115] = Kernel<AbsoluteInt16, u16, u16>::plain;
  kernels[116] = Kernel<PositiveInt16, u16, u16>::plain;
  kernels[117] = Kernel<AbsoluteInt32, u32, u32>::plain;
  kernels[118] = Kernel<PositiveInt32, u32, u32>::plain;
  kernels[119] = Kernel<AbsoluteInt64, u64, u64>::plain;
  kernels[120] = Kernel<PositiveInt64, u64, u64>::plain;
  kernels[121] = Kernel<AbsoluteFloat32, float, float>::plain;
  kernels[122] = Kernel<AbsoluteFloat64, double, double>::plain;
  kernels[123] = Kernel<AbsoluteComplex64, float, Complex<float>>::plain;
  kernels[124] = Kernel<AbsoluteComplex128, double, Complex<double>>::plain;
  kernels[125] = Kernel<FloorDivideInt8, u8, u8, u8>::hoisted;
  kernels[126] = Kernel<FloorDivideUInt8, u8, u8, u8>::hoisted;
  kernels[127] = Kernel<FloorDivideInt16, u16, u16, u16>::hoisted;
  kernels[128] = Kernel<FloorDivideUInt16, u16, u16, u16>::hoisted;
  kernels[129] = Kernel<FloorDivideInt32, u32, u32, u32>::hoisted;
  kernels[130] = Kernel<FloorDivideUInt32, u32, u32, u32>::hoisted;
  kernels[131] = Kernel<FloorDivideInt64, u64, u64, u64>::hoisted;
  kernels[132] = Kernel<FloorDivideUInt64, u64, u64, u64>::hoisted;
  kernels[133] = Kernel<FloorDivideFloat32, float, float, float>::hoisted;
  kernels[134] = Kernel<FloorDivideFloat64, double, double, double>::hoisted;
  kernels[135] = Kernel<RemainderInt8, u8, u8, u8>::hoisted;
  kernels[136] = Kernel<RemainderUInt8, u8, u8, u8>::hoisted;
  kernels[137] = Kernel<RemainderInt16, u16, u16, u16>::hoisted;
  kernels[138] = Kernel<RemainderUInt16, u16, u16, u16>::hoisted;
  kernels[139] = Kernel<RemainderInt32, u32, u32, u32>::hoisted;
  kernels[140] = Kernel<RemainderUInt32, u32, u32, u32>::hoisted;
  kernels[141] = Kernel<RemainderInt64, u64, u64, u64>::hoisted;
  kernels[142] = Kernel<RemainderUInt64, u64, u64, u64>::hoisted;
  kernels[143] = Kernel<RemainderFloat32, float, float, float>::hoisted;
  kernels[144] = Kernel<RemainderFloat64, double, double, double>::hoisted;
  kernels[145] = Kernel<WhereBool, u8, u8, u8, u8>::plain;
  kernels[146] = Kernel<WhereBoolInt8, u8, u8, u8, u8>::plain;
  kernels[147] = Kernel<WhereBoolInt8, u8, u8, u8, u8>::plain;
  kernels[148] = Kernel<WhereBoolInt16, u16, u8, u16, u16>::plain;
  kernels[149] = Kernel<WhereBoolInt16, u16, u8, u16, u16>::plain;
  kernels[150] = Kernel<WhereBoolInt32, u32, u8, u32, u32>::plain;
  kernels[151] = Kernel<WhereBoolInt32, u32, u8, u32, u32>::plain;
  kernels[152] = Kernel<WhereBoolInt64, u64, u8, u64, u64>::plain;
  kernels[153] = Kernel<WhereBoolInt64, u64, u8, u64, u64>::plain;
  kernels[154] = Kernel<WhereBoolFloat32, float, u8, float, float>::plain;
  kernels[155] = Kernel<WhereBoolFloat64, double, u8, double, double>::plain;
  kernels[156] = Kernel<WhereBoolComplex64, Complex<float>, u8, Complex<float>, Complex<float>>::plain;
  kernels[157] = Kernel<WhereBoolComplex128, Complex<double>, u8, Complex<double>, Complex<double>>::plain;
  kernels[158] = Kernel<PowerInt8, u8, u8, u8>::plain;
  kernels[159] = Kernel<PowerUInt8, u8, u8, u8>::plain;
  kernels[160] = Kernel<PowerInt16, u16, u16, u16>::plain;
  kernels[161] = Kernel<PowerUInt16, u16, u16, u16>::plain;
  kernels[162] = Kernel<PowerInt32, u32, u32, u32>::plain;
  kernels[163] = Kernel<PowerUInt32, u32, u32, u32>::plain;
  kernels[164] = Kernel<PowerInt64, u64, u64, u64>::plain;
  kernels[165] = Kernel<PowerUInt64, u64, u64, u64>::plain;
  kernels[170] = Kernel<SquareInt8, u8, u8>::plain;
  kernels[171] = Kernel<SquareInt8, u8, u8>::plain;
  kernels[172] = Kernel<SquareInt16, u16, u16>::plain;
  kernels[173] = Kernel<SquareInt16, u16, u16>::plain;
  kernels[174] = Kernel<SquareInt32, u32, u32>::plain;
  kernels[175] = Kernel<SquareInt32, u32, u32>::plain;
  kernels[176] = Kernel<SquareInt64, u64, u64>::plain;
  kernels[177] = Kernel<SquareInt64, u64, u64>::plain;
  kernels[178] = Kernel<SquareFloat32, float, float>::plain;
  kernels[179] = Kernel<SquareFloat64, double, double>::plain;
  kernels[180] = Kernel<SquareComplex64, Complex<float>, Complex<float>>::plain;
  kernels[181] = Kernel<SquareComplex128, Complex<double>, Complex<double>>::plain;
  kernels[182] = Kernel<SquaredSizeComplex64, float, Complex<float>>::plain;
  kernels[183] = Kernel<SquaredSizeComplex128, double, Complex<double>>::plain;
  kernels[184] = Kernel<SqrtFloat32, float, float>::plain;
  kernels[185] = Kernel<SqrtFloat64, double, double>::plain;
  kernels[186] = Kernel<SqrtComplex64, Complex<float>, Complex<float>>::plain;
  kernels[187] = Kernel<SqrtComplex128, Complex<double>, Complex<double>>::plain;
  kernels[188] = Kernel<ReciprocalInt8, u8, u8>::plain;
  kernels[189] = Kernel<ReciprocalUInt8, u8, u8>::plain;
  kernels[190] = Kernel<ReciprocalInt16, u16, u16>::plain;
  kernels[191] = Kernel<ReciprocalUInt16, u16, u16>::plain;
  kernels[192] = Kernel<ReciprocalInt32, u32, u32>::plain;
  kernels[193] = Kernel<ReciprocalUInt32, u32, u32>::plain;
  kernels[194] = Kernel<ReciprocalInt64, u64, u64>::plain;
  kernels[195] = Kernel<ReciprocalUInt64, u64, u64>::plain;
  kernels[196] = Kernel<ReciprocalFloat32, float, float>::plain;
  kernels[197] = Kernel<ReciprocalFloat64, double, double>::plain;
  kernels[198] = Kernel<ReciprocalComplex64, Complex<float>, Complex<float>>::plain;
  kernels[199] = Kernel<ReciprocalComplex128, Complex<double>, Complex<double>>::plain;
  kernels[200] = Kernel<CubeInt8, u8, u8>::plain;
  kernels[201] = Kernel<CubeInt8, u8, u8>::plain;
  kernels[202] = Kernel<CubeInt16, u16, u16>::plain;
  kernels[203] = Kernel<CubeInt16, u16, u16>::plain;
  kernels[204] = Kernel<CubeInt32, u32, u32>::plain;
  kernels[205] = Kernel<CubeInt32, u32, u32>::plain;
  kernels[206] = Kernel<CubeInt64, u64, u64>::plain;
  kernels[207] = Kernel<CubeInt64, u64, u64>::plain;
  kernels[210] = Kernel<FourthPowerInt8, u8, u8>::plain;
  kernels[211] = Kernel<FourthPowerInt8, u8, u8>::plain;
  kernels[212] = Kernel<FourthPowerInt16, u16, u16>::plain;
  kernels[213] = Kernel<FourthPowerInt16, u16, u16>::plain;
  kernels[214] = Kernel<FourthPowerInt32, u32, u32>::plain;
  kernels[215] = Kernel<FourthPowerInt32, u32, u32>::plain;
  kernels[216] = Kernel<FourthPowerInt64, u64, u64>::plain;
  kernels[217] = Kernel<FourthPowerInt64, u64, u64>::plain;
  kernels[224] = Kernel<EqualBool, u8, u8, u8>::plain;
  kernels[225] = Kernel<EqualInt8, u8, u8, u8>::plain;
  kernels[226] = Kernel<EqualInt8, u8, u8, u8>::plain;
  kernels[227] = Kernel<EqualInt16, u8, u16, u16>::plain;
  kernels[228] = Kernel<EqualInt16, u8, u16, u16>::plain;
  kernels[229] = Kernel<EqualInt32, u8, u32, u32>::plain;
  kernels[230] = Kernel<EqualInt32, u8, u32, u32>::plain;
  kernels[231] = Kernel<EqualInt64, u8, u64, u64>::plain;
  kernels[232] = Kernel<EqualInt64, u8, u64, u64>::plain;
  kernels[233] = Kernel<EqualFloat32, u8, float, float>::plain;
  kernels[234] = Kernel<EqualFloat64, u8, double, double>::plain;
  kernels[235] = Kernel<EqualComplex64, u8, Complex<float>, Complex<float>>::plain;
  kernels[236] = Kernel<EqualComplex128, u8, Complex<double>, Complex<double>>::plain;
  kernels[237] = Kernel<EqualInt64UInt64, u8, u64, u64>::plain;
  kernels[238] = Kernel<EqualUInt64Int64, u8, u64, u64>::plain;
  kernels[239] = Kernel<NotEqualBool, u8, u8, u8>::plain;
  kernels[240] = Kernel<NotEqualInt8, u8, u8, u8>::plain;
  kernels[241] = Kernel<NotEqualInt8, u8, u8, u8>::plain;
  kernels[242] = Kernel<NotEqualInt16, u8, u16, u16>::plain;
  kernels[243] = Kernel<NotEqualInt16, u8, u16, u16>::plain;
  kernels[244] = Kernel<NotEqualInt32, u8, u32, u32>::plain;
  kernels[245] = Kernel<NotEqualInt32, u8, u32, u32>::plain;
  kernels[246] = Kernel<NotEqualInt64, u8, u64, u64>::plain;
  kernels[247] = Kernel<NotEqualInt64, u8, u64, u64>::plain;
  kernels[248] = Kernel<NotEqualFloat32, u8, float, float>::plain;
  kernels[249] = Kernel<NotEqualFloat64, u8, double, double>::plain;
  kernels[250] = Kernel<NotEqualComplex64, u8, Complex<float>, Complex<float>>::plain;
  kernels[251] = Kernel<NotEqualComplex128, u8, Complex<double>, Complex<double>>::plain;
  kernels[252] = Kernel<NotEqualInt64UInt64, u8, u64, u64>::plain;
  kernels[253] = Kernel<NotEqualUInt64Int64, u8, u64, u64>::plain;
  kernels[254] = Kernel<LessBool, u8, u8, u8>::plain;
  kernels[255] = Kernel<LessInt8, u8, u8, u8>::plain;
  kernels[256] = Kernel<LessUInt8, u8, u8, u8>::plain;
  kernels[257] = Kernel<LessInt16, u8, u16, u16>::plain;
  kernels[258] = Kernel<LessUInt16, u8, u16, u16>::plain;
  kernels[259] = Kernel<LessInt32, u8, u32, u32>::plain;
  kernels[260] = Kernel<LessUInt32, u8, u32, u32>::plain;
  kernels[261] = Kernel<LessInt64, u8, u64, u64>::plain;
  kernels[262] = Kernel<LessUInt64, u8, u64, u64>::plain;
  kernels[263] = Kernel<LessFloat32, u8, float, float>::plain;
  kernels[264] = Kernel<LessFloat64, u8, double, double>::plain;
  kernels[265] = Kernel<LessComplex64, u8, Complex<float>, Complex<float>>::plain;
  kernels[266] = Kernel<LessComplex128, u8, Complex<double>, Complex<double>>::plain;
  kernels[267] = Kernel<LessInt64UInt64, u8, u64, u64>::plain;
  kernels[268] = Kernel<LessUInt64Int64, u8, u64, u64>::plain;
  kernels[269] = Kernel<LessEqualBool, u8, u8, u8>::plain;
  kernels[270] = Kernel<LessEqualInt8, u8, u8, u8>::plain;
  kernels[271] = Kernel<LessEqualUInt8, u8, u8, u8>::plain;
  kernels[272] = Kernel<LessEqualInt16, u8, u16, u16>::plain;
  kernels[273] = Kernel<LessEqualUInt16, u8, u16, u16>::plain;
  kernels[274] = Kernel<LessEqualInt32, u8, u32, u32>::plain;
  kernels[275] = Kernel<LessEqualUInt32, u8, u32, u32>::plain;
  kernels[276] = Kernel<LessEqualInt64, u8, u64, u64>::plain;
  kernels[277] = Kernel<LessEqualUInt64, u8, u64, u64>::plain;
  kernels[278] = Kernel<LessEqualFloat32, u8, float, float>::plain;
  kernels[279] = Kernel<LessEqualFloat64, u8, double, double>::plain;
  kernels[280] = Kernel<LessEqualComplex64, u8, Complex<float>, Complex<float>>::plain;
  kernels[281] = Kernel<LessEqualComplex128, u8, Complex<double>, Complex<double>>::plain;
  kernels[282] = Kernel<LessEqualInt64UInt64, u8, u64, u64>::plain;
  kernels[283] = Kernel<LessEqualUInt64Int64, u8, u64, u64>::plain;
  kernels[284] = Kernel<GreaterBool, u8, u8, u8>::plain;
  kernels[285] = Kernel<GreaterInt8, u8, u8, u8>::plain;
  kernels[286] = Kernel<GreaterUInt8, u8, u8, u8>::plain;
  kernels[287] = Kernel<GreaterInt16, u8, u16, u16>::plain;
  kernels[288] = Kernel<GreaterUInt16, u8, u16, u16>::plain;
  kernels[289] = Kernel<GreaterInt32, u8, u32, u32>::plain;
  kernels[290] = Kernel<GreaterUInt32, u8, u32, u32>::plain;
  kernels[291] = Kernel<GreaterInt64, u8, u64, u64>::plain;
  kernels[292] = Kernel<GreaterUInt64, u8, u64, u64>::plain;
  kernels[293] = Kernel<GreaterFloat32, u8, float, float>::plain;
  kernels[294] = Kernel<GreaterFloat64, u8, double, double>::plain;
  kernels[295] = Kernel<GreaterComplex64, u8, Complex<float>, Complex<float>>::plain;
  kernels[296] = Kernel<GreaterComplex128, u8, Complex<double>, Complex<double>>::plain;
  kernels[297] = Kernel<GreaterInt64UInt64, u8, u64, u64>::plain;
  kernels[298] = Kernel<GreaterUInt64Int64, u8, u64, u64>::plain;
  kernels[299] = Kernel<GreaterEqualBool, u8, u8, u8>::plain;
  kernels[300] = Kernel<GreaterEqualInt8, u8, u8, u8>::plain;
  kernels[301] = Kernel<GreaterEqualUInt8, u8, u8, u8>::plain;
  kernels[302] = Kernel<GreaterEqualInt16, u8, u16, u16>::plain;
  kernels[303] = Kernel<GreaterEqualUInt16, u8, u16, u16>::plain;
  kernels[304] = Kernel<GreaterEqualInt32, u8, u32, u32>::plain;
  kernels[305] = Kernel<GreaterEqualUInt32, u8, u32, u32>::plain;
  kernels[306] = Kernel<GreaterEqualInt64, u8, u64, u64>::plain;
  kernels[307] = Kernel<GreaterEqualUInt64, u8, u64, u64>::plain;
  kernels[308] = Kernel<GreaterEqualFloat32, u8, float, float>::plain;
  kernels[309] = Kernel<GreaterEqualFloat64, u8, double, double>::plain;
  kernels[310] = Kernel<GreaterEqualComplex64, u8, Complex<float>, Complex<float>>::plain;
  kernels[311] = Kernel<GreaterEqualComplex128, u8, Complex<double>, Complex<double>>::plain;
  kernels[312] = Kernel<GreaterEqualInt64UInt64, u8, u64, u64>::plain;
  kernels[313] = Kernel<GreaterEqualUInt64Int64, u8, u64, u64>::plain;
  kernels[314] = Kernel<MultiplyBool, u8, u8, u8>::plain;
  kernels[315] = Kernel<BitwiseAndInt8, u8, u8, u8>::plain;
  kernels[316] = Kernel<BitwiseAndInt8, u8, u8, u8>::plain;
  kernels[317] = Kernel<BitwiseAndInt16, u16, u16, u16>::plain;
  kernels[318] = Kernel<BitwiseAndInt16, u16, u16, u16>::plain;
  kernels[319] = Kernel<BitwiseAndInt32, u32, u32, u32>::plain;
  kernels[320] = Kernel<BitwiseAndInt32, u32, u32, u32>::plain;
  kernels[321] = Kernel<BitwiseAndInt64, u64, u64, u64>::plain;
  kernels[322] = Kernel<BitwiseAndInt64, u64, u64, u64>::plain;
  kernels[323] = Kernel<AddBool, u8, u8, u8>::plain;
  kernels[324] = Kernel<BitwiseOrInt8, u8, u8, u8>::plain;
  kernels[325] = Kernel<BitwiseOrInt8, u8, u8, u8>::plain;
  kernels[326] = Kernel<BitwiseOrInt16, u16, u16, u16>::plain;
  kernels[327] = Kernel<BitwiseOrInt16, u16, u16, u16>::plain;
  kernels[328] = Kernel<BitwiseOrInt32, u32, u32, u32>::plain;
  kernels[329] = Kernel<BitwiseOrInt32, u32, u32, u32>::plain;
  kernels[330] = Kernel<BitwiseOrInt64, u64, u64, u64>::plain;
  kernels[331] = Kernel<BitwiseOrInt64, u64, u64, u64>::plain;
  kernels[332] = Kernel<BitwiseXorBool, u8, u8, u8>::plain;
  kernels[333] = Kernel<BitwiseXorInt8, u8, u8, u8>::plain;
  kernels[334] = Kernel<BitwiseXorInt8, u8, u8, u8>::plain;
  kernels[335] = Kernel<BitwiseXorInt16, u16, u16, u16>::plain;
  kernels[336] = Kernel<BitwiseXorInt16, u16, u16, u16>::plain;
  kernels[337] = Kernel<BitwiseXorInt32, u32, u32, u32>::plain;
  kernels[338] = Kernel<BitwiseXorInt32, u32, u32, u32>::plain;
  kernels[339] = Kernel<BitwiseXorInt64, u64, u64, u64>::plain;
  kernels[340] = Kernel<BitwiseXorInt64, u64, u64, u64>::plain;
  kernels[341] = Kernel<InvertBool, u8, u8>::plain;
  kernels[342] = Kernel<InvertInt8, u8, u8>::plain;
  kernels[343] = Kernel<InvertInt8, u8, u8>::plain;
  kernels[344] = Kernel<InvertInt16, u16, u16>::plain;
  kernels[345] = Kernel<InvertInt16, u16, u16>::plain;
  kernels[346] = Kernel<InvertInt32, u32, u32>::plain;
  kernels[347] = Kernel<InvertInt32, u32, u32>::plain;
  kernels[348] = Kernel<InvertInt64, u64, u64>::plain;
  kernels[349] = Kernel<InvertInt64, u64, u64>::plain;
  kernels[350] = Kernel<LeftShiftInt8, u8, u8, u8>::plain;
  kernels[351] = Kernel<LeftShiftInt8, u8, u8, u8>::plain;
  kernels[352] = Kernel<LeftShiftInt16, u16, u16, u16>::plain;
  kernels[353] = Kernel<LeftShiftInt16, u16, u16, u16>::plain;
  kernels[354] = Kernel<LeftShiftInt32, u32, u32, u32>::plain;
  kernels[355] = Kernel<LeftShiftInt32, u32, u32, u32>::plain;
  kernels[356] = Kernel<LeftShiftInt64, u64, u64, u64>::plain;
  kernels[357] = Kernel<LeftShiftInt64, u64, u64, u64>::plain;
  kernels[358] = Kernel<RightShiftInt8, u8, u8, u8>::plain;
  kernels[359] = Kernel<RightShiftUInt8, u8, u8, u8>::plain;
  kernels[360] = Kernel<RightShiftInt16, u16, u16, u16>::plain;
  kernels[361] = Kernel<RightShiftUInt16, u16, u16, u16>::plain;
  kernels[362] = Kernel<RightShiftInt32, u32, u32, u32>::plain;
  kernels[363] = Kernel<RightShiftUInt32, u32, u32, u32>::plain;
  kernels[364] = Kernel<RightShiftInt64, u64, u64, u64>::plain;
  kernels[365] = Kernel<RightShiftUInt64, u64, u64, u64>::plain;
  kernels[366] = Kernel<BitwiseCountInt8, u8, u8>::plain;
  kernels[367] = Kernel<BitwiseCountUInt8, u8, u8>::plain;
  kernels[368] = Kernel<BitwiseCountInt16, u8, u16>::plain;
  kernels[369] = Kernel<BitwiseCountUInt16, u8, u16>::plain;
  kernels[370] = Kernel<BitwiseCountInt32, u8, u32>::plain;
  kernels[371] = Kernel<BitwiseCountUInt32, u8, u32>::plain;
  kernels[372] = Kernel<BitwiseCountInt64, u8, u64>::plain;
  kernels[373] = Kernel<BitwiseCountUInt64, u8, u64>::plain;
  kernels[374] = Kernel<MultiplyBool, u8, u8, u8>::plain;
  kernels[375] = Kernel<AddBool, u8, u8, u8>::plain;
  kernels[376] = Kernel<BitwiseXorBool, u8, u8, u8>::plain;
  kernels[377] = Kernel<InvertBool, u8, u8>::plain;
  kernels[378] = Kernel<IsnanBool, u8, u8>::plain;
  kernels[379] = Kernel<IsnanInt8, u8, u8>::plain;
  kernels[380] = Kernel<IsnanInt8, u8, u8>::plain;
  kernels[381] = Kernel<IsnanInt16, u8, u16>::plain;
  kernels[382] = Kernel<IsnanInt16, u8, u16>::plain;
  kernels[383] = Kernel<IsnanInt32, u8, u32>::plain;
  kernels[384] = Kernel<IsnanInt32, u8, u32>::plain;
  kernels[385] = Kernel<IsnanInt64, u8, u64>::plain;
  kernels[386] = Kernel<IsnanInt64, u8, u64>::plain;
  kernels[387] = Kernel<IsnanFloat32, u8, float>::plain;
  kernels[388] = Kernel<IsnanFloat64, u8, double>::plain;
  kernels[389] = Kernel<IsnanComplex64, u8, Complex<float>>::plain;
  kernels[390] = Kernel<IsnanComplex128, u8, Complex<double>>::plain;
  kernels[391] = Kernel<IsnanBool, u8, u8>::plain;
  kernels[392] = Kernel<IsnanInt8, u8, u8>::plain;
  kernels[393] = Kernel<IsnanInt8, u8, u8>::plain;
  kernels[394] = Kernel<IsnanInt16, u8, u16>::plain;
  kernels[395] = Kernel<IsnanInt16, u8, u16>::plain;
  kernels[396] = Kernel<IsnanInt32, u8, u32>::plain;
  kernels[397] = Kernel<IsnanInt32, u8, u32>::plain;
  kernels[398] = Kernel<IsnanInt64, u8, u64>::plain;
  kernels[399] = Kernel<IsnanInt64, u8, u64>::plain;
  kernels[400] = Kernel<IsinfFloat32, u8, float>::plain;
  kernels[401] = Kernel<IsinfFloat64, u8, double>::plain;
  kernels[402] = Kernel<IsinfComplex64, u8, Complex<float>>::plain;
  kernels[403] = Kernel<IsinfComplex128, u8, Complex<double>>::plain;
  kernels[404] = Kernel<IsfiniteBool, u8, u8>::plain;
  kernels[405] = Kernel<IsfiniteInt8, u8, u8>::plain;
  kernels[406] = Kernel<IsfiniteInt8, u8, u8>::plain;
  kernels[407] = Kernel<IsfiniteInt16, u8, u16>::plain;
  kernels[408] = Kernel<IsfiniteInt16, u8, u16>::plain;
  kernels[409] = Kernel<IsfiniteInt32, u8, u32>::plain;
  kernels[410] = Kernel<IsfiniteInt32, u8, u32>::plain;
  kernels[411] = Kernel<IsfiniteInt64, u8, u64>::plain;
  kernels[412] = Kernel<IsfiniteInt64, u8, u64>::plain;
  kernels[413] = Kernel<IsfiniteFloat32, u8, float>::plain;
  kernels[414] = Kernel<IsfiniteFloat64, u8, double>::plain;
  kernels[415] = Kernel<IsfiniteComplex64, u8, Complex<float>>::plain;
  kernels[416] = Kernel<IsfiniteComplex128, u8, Complex<double>>::plain;
  kernels[417] = Kernel<SignbitFloat32, u8, float>::plain;
  kernels[418] = Kernel<SignbitFloat64, u8, double>::plain;
  kernels[419] = Kernel<SignInt8, u8, u8>::plain;
  kernels[420] = Kernel<SignUInt8, u8, u8>::plain;
  kernels[421] = Kernel<SignInt16, u16, u16>::plain;
  kernels[422] = Kernel<SignUInt16, u16, u16>::plain;
  kernels[423] = Kernel<SignInt32, u32, u32>::plain;
  kernels[424] = Kernel<SignUInt32, u32, u32>::plain;
  kernels[425] = Kernel<SignInt64, u64, u64>::plain;
  kernels[426] = Kernel<SignUInt64, u64, u64>::plain;
  kernels[427] = Kernel<SignFloat32, float, float>::plain;
  kernels[428] = Kernel<SignFloat64, double, double>::plain;
  kernels[429] = Kernel<SignComplex64, Complex<float>, Complex<float>>::plain;
  kernels[430] = Kernel<SignComplex128, Complex<double>, Complex<double>>::plain;
  kernels[431] = Kernel<CopysignFloat32, float, float, float>::plain;
  kernels[432] = Kernel<CopysignFloat64, double, double, double>::plain;
  kernels[433] = Kernel<PositiveInt8, u8, u8>::plain;
  kernels[434] = Kernel<PositiveInt8, u8, u8>::plain;
  kernels[435] = Kernel<PositiveInt16, u16, u16>::plain;
  kernels[436] = Kernel<PositiveInt16, u16, u16>::plain;
  kernels[437] = Kernel<PositiveInt32, u32, u32>::plain;
  kernels[438] = Kernel<PositiveInt32, u32, u32>::plain;
  kernels[439] = Kernel<PositiveInt64, u64, u64>::plain;
  kernels[440] = Kernel<PositiveInt64, u64, u64>::plain;
  kernels[441] = Kernel<PositiveFloat32, float, float>::plain;
  kernels[442] = Kernel<PositiveFloat64, double, double>::plain;
  kernels[443] = Kernel<ConjugateComplex64, Complex<float>, Complex<float>>::plain;
  kernels[444] = Kernel<ConjugateComplex128, Complex<double>, Complex<double>>::plain;
  kernels[445] = Kernel<AbsoluteBool, u8, u8>::plain;
  kernels[446] = Kernel<PositiveInt8, u8, u8>::plain;
  kernels[447] = Kernel<PositiveInt8, u8, u8>::plain;
  kernels[448] = Kernel<PositiveInt16, u16, u16>::plain;
  kernels[449] = Kernel<PositiveInt16, u16, u16>::plain;
  kernels[450] = Kernel<PositiveInt32, u32, u32>::plain;
  kernels[451] = Kernel<PositiveInt32, u32, u32>::plain;
  kernels[452] = Kernel<PositiveInt64, u64, u64>::plain;
  kernels[453] = Kernel<PositiveInt64, u64, u64>::plain;
  kernels[454] = Kernel<FloorFloat32, float, float>::plain;
  kernels[455] = Kernel<FloorFloat64, double, double>::plain;
  kernels[456] = Kernel<AbsoluteBool, u8, u8>::plain;
  kernels[457] = Kernel<PositiveInt8, u8, u8>::plain;
  kernels[458] = Kernel<PositiveInt8, u8, u8>::plain;
  kernels[459] = Kernel<PositiveInt16, u16, u16>::plain;
  kernels[460] = Kernel<PositiveInt16, u16, u16>::plain;
  kernels[461] = Kernel<PositiveInt32, u32, u32>::plain;
  kernels[462] = Kernel<PositiveInt32, u32, u32>::plain;
  kernels[463] = Kernel<PositiveInt64, u64, u64>::plain;
  kernels[464] = Kernel<PositiveInt64, u64, u64>::plain;
  kernels[465] = Kernel<CeilFloat32, float, float>::plain;
  kernels[466] = Kernel<CeilFloat64, double, double>::plain;
  kernels[467] = Kernel<AbsoluteBool, u8, u8>::plain;
  kernels[468] = Kernel<PositiveInt8, u8, u8>::plain;
  kernels[469] = Kernel<PositiveInt8, u8, u8>::plain;
  kernels[470] = Kernel<PositiveInt16, u16, u16>::plain;
  kernels[471] = Kernel<PositiveInt16, u16, u16>::plain;
  kernels[472] = Kernel<PositiveInt32, u32, u32>::plain;
  kernels[473] = Kernel<PositiveInt32, u32, u32>::plain;
  kernels[474] = Kernel<PositiveInt64, u64, u64>::plain;
  kernels[475] = Kernel<PositiveInt64, u64, u64>::plain;
  kernels[476] = Kernel<TruncFloat32, float, float>::plain;
  kernels[477] = Kernel<TruncFloat64, double, double>::plain;
  kernels[478] = Kernel<RintFloat32, float, float>::plain;
  kernels[479] = Kernel<RintFloat64, double, double>::plain;
  kernels[480] = Kernel<RintFloat32, ByParts<float>, ByParts<float>>::plain;
  kernels[481] = Kernel<RintFloat64, ByParts<double>, ByParts<double>>::plain;
  kernels[482] = Kernel<ClipBool, u8, u8, u8, u8>::plain;
  kernels[483] = Kernel<ClipInt8, u8, u8, u8, u8>::plain;
  kernels[484] = Kernel<ClipUInt8, u8, u8, u8, u8>::plain;
  kernels[485] = Kernel<ClipInt16, u16, u16, u16, u16>::plain;
  kernels[486] = Kernel<ClipUInt16, u16, u16, u16, u16>::plain;
  kernels[487] = Kernel<ClipInt32, u32, u32, u32, u32>::plain;
  kernels[488] = Kernel<ClipUInt32, u32, u32, u32, u32>::plain;
  kernels[489] = Kernel<ClipInt64, u64, u64, u64, u64>::plain;
  kernels[490] = Kernel<ClipUInt64, u64, u64, u64, u64>::plain;
  kernels[491] = Kernel<ClipFloat32, float, float, float, float>::plain;
  kernels[492] = Kernel<ClipFloat64, double, double, double, double>::plain;
  kernels[493] = Kernel<ClipComplex64, Complex<float>, Complex<float>, Complex<float>, Complex<float>>::plain;
  kernels[494] = Kernel<ClipComplex128, Complex<double>, Complex<double>, Complex<double>, Complex<double>>::plain;
}

}  // namespace tc::TC_ISA
