#pragma once

#include "runtime/context.hpp"

namespace tc {

// out = op(a, b), computed in `compute`; a unary operation is given its operand twice. The operands broadcast to the
// shape of `out`, and each either does not overlap it or is the very same elements.
void map(const Context& context, MapOp op, DType compute, const View& a, const View& b, const View& out);

// out = x, cast and broadcast. They must not overlap.
void assign(const Context& context, const View& x, const View& out);

}  // namespace tc
