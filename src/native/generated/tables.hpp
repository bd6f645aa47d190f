// Generated from src/tensorcore/spec/ by `make generate`; do not edit.
#pragma once

#include <cstddef>

namespace tc {

enum DType : int {
    kBool,
    kInt8,
    kUInt8,
    kInt16,
    kUInt16,
    kInt32,
    kUInt32,
    kInt64,
    kUInt64,
    kInt128,
    kUInt128,
    kFloat16,
    kBFloat16,
    kFloat32,
    kFloat64,
    kComplex64,
    kComplex128,
    kDTypeCount,
};

struct ElementType {
  const char* name;
  signed char size;
  char kind;
  DType accumulator;
};

static constexpr ElementType kElementTypes[] = {
    {"bool", 1, 'b', kBool},
    {"int8", 1, 'i', kInt8},
    {"uint8", 1, 'u', kUInt8},
    {"int16", 2, 'i', kInt16},
    {"uint16", 2, 'u', kUInt16},
    {"int32", 4, 'i', kInt32},
    {"uint32", 4, 'u', kUInt32},
    {"int64", 8, 'i', kInt64},
    {"uint64", 8, 'u', kUInt64},
    {"int128", 16, 'i', kInt128},
    {"uint128", 16, 'u', kUInt128},
    {"float16", 2, 'f', kFloat32},
    {"bfloat16", 2, 'f', kFloat32},
    {"float32", 4, 'f', kFloat32},
    {"float64", 8, 'f', kFloat64},
    {"complex64", 8, 'c', kComplex64},
    {"complex128", 16, 'c', kComplex128},
};

enum ReduceOp : int {
    kSum,
    kProd,
    kMax,
    kMin,
    kAnd,
    kOr,
    kXor,
    kArgMax,
    kArgMin,
    kDot,
    kReduceOpCount,
};

static constexpr const char* kReductionNames[] = {
    "sum",
    "prod",
    "max",
    "min",
    "and",
    "or",
    "xor",
    "argmax",
    "argmin",
    "dot",
};

enum Order {
    kOrderNever,
    kOrderIfInexact,
    kOrderAlways,
};

static constexpr Order kOrders[] = {
    kOrderIfInexact,
    kOrderIfInexact,
    kOrderNever,
    kOrderNever,
    kOrderNever,
    kOrderNever,
    kOrderNever,
    kOrderAlways,
    kOrderAlways,
    kOrderIfInexact,
};

constexpr std::ptrdiff_t kDepthBlock = 256;
constexpr std::ptrdiff_t kBlocksPerSpan = 16;
constexpr std::ptrdiff_t kLanes = 32;
constexpr std::ptrdiff_t kChunk = 1024;

}  // namespace tc
