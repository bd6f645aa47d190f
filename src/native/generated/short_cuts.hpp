// Generated from src/tensorcore/spec/ by `make generate`; do not edit.
#pragma once

namespace tc {

// The body of `power` takes a short cut for a half, whole exponents up to this size, and any whole power of this base.
constexpr double kMostWholeExponent = 15;
constexpr double kLiteralBase = 10;

}  // namespace tc
