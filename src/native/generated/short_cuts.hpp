// Generated from src/tensorcore/spec/ by `make generate`; do not edit.
#pragma once

namespace tc {

// The body of `power` takes a short cut for these exponents, and for the whole powers of this base.
constexpr double kShortCutExponents[] = {1.0, 2.0, 3.0, 4.0, 0.5, -1.0, -2.0};
constexpr double kLiteralBase = 10;

}  // namespace tc
