#include "map/chain.hpp"

#include "convert/converter.hpp"
#include "runtime/scratch.hpp"

namespace tc {
namespace {

constexpr Index kWidestElement = 16;
// A few temporaries of this many doubles stay in the first-level cache, and a kernel's call is lost in its loop.
constexpr Index kBlock = 512;
constexpr Index kMostTemporaryBytes = 4 << 20;

Index register_bytes(const Formula& formula) {
  return Scratch::room((formula.operands() + formula.constant_count + formula.temporaries) *
                       Index{sizeof(Chain::Register)});
}

// Even thousands of live values keep within a thread's allowance of memory.
Index block_of(const Formula& formula) {
  return lesser(kBlock, greater(1, kMostTemporaryBytes / kWidestElement / greater(1, formula.temporaries)));
}

}  // namespace

Index Chain::workspace_bytes(const Formula& formula) {
  return register_bytes(formula) + formula.temporaries * Scratch::room(block_of(formula) * kWidestElement);
}

Chain::Chain(const KernelTable& kernels, const Formula& formula, char* workspace)
    : kernels_(kernels), formula_(formula), registers_(reinterpret_cast<Register*>(workspace)) {
  Register* next = registers_ + formula.operands();
  for (int i = 0; i < formula.constant_count; ++i)
    *next++ = {const_cast<char*>(formula.constants) + i * kConstantBytes, 0};
  for (int i = 0; i < formula.temporaries; ++i) {
    *next++ = {workspace + register_bytes(formula) + i * Scratch::room(block_of(formula) * kWidestElement), 0};
  }
}

void Chain::run(Index count, int flags) {
  if (formula_.step_count == 1) return run_step(formula_.steps[0], count, flags);
  for (const Index block = block_of(formula_); count > 0; count -= block) {
    const Index length = lesser(block, count);
    for (int i = 0; i < formula_.step_count; ++i) run_step(formula_.steps[i], length, 0);
    for (int k = 0; k < formula_.operands(); ++k) registers_[k].data += length * registers_[k].stride;
  }
}

void Chain::run_step(const Step& step, Index count, int flags) {
  const bool is_cast = step.kernel == kCastStep;
  const int arity = is_cast ? 1 : kSignatures[step.kernel].arity;
  const char* inputs[kMostMapInputs] = {};
  bool moves = step.target < formula_.operands();
  for (int k = 0; k < arity; ++k) {
    const Register& source = registers_[step.sources[k]];
    inputs[k] = source.data;
    moves |= source.stride != 0;
    if (source.stride == 0) flags |= scalar_flag(k);
  }
  // What is made of single values is computed once.
  const Index length = moves ? count : 1, size = size_of(is_cast ? step.to : kSignatures[step.kernel].result);
  Register& target = registers_[step.target];
  if (!is_cast) {
    kernels_.map[step.kernel](target.data, inputs, length, flags);
  } else if (inputs[0] != target.data || step.from != step.to) {
    Converter(kernels_, step.from, step.to)
        .run(target.data, size, inputs[0], registers_[step.sources[0]].stride, length);
  }
  target.stride = moves ? size : 0;
}

}  // namespace tc
