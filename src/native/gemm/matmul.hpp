#pragma once

#include "convert/result_writer.hpp"
#include "gemm/panels.hpp"

namespace tc {

// NumPy's matmul, computed in `compute`. The shapes must agree, and `out` must not overlap `a` or `b`.
void matmul(const Context& context, DType compute, const View& a, const View& b, const View& out,
            const Epilogue& epilogue = {});

// The same, to the last bit, for a packed matrix.
void matmul(const Context& context, DType compute, const View& a, const Panels& b, const View& out,
            const Epilogue& epilogue = {});

}  // namespace tc
