#include "map/audit.hpp"

#include <algorithm>
#include <cstring>

#include "order.hpp"
#include "runtime/float_flags.hpp"

namespace tc {
namespace {

// A block of results is searched while it is still in the first-level cache, and its sum is one chunk.
constexpr Index kBlock = kChunk, kWidestElement = 16;
// Up to here, looking at each result is quicker than calling a kernel.
constexpr Index kFew = 8;

enum Kind : unsigned { kNormal, kZero, kSubnormal, kInfinite, kNotANumber };
constexpr int kKindBits = 3;

// Sorts floating-point numbers by their bits.
template <class Bits, int ExponentBits>
struct Numbers {
  static constexpr Index kSize = sizeof(Bits);
  static constexpr Bits kLeastNormal = Bits{1} << (8 * kSize - 1 - ExponentBits);
  static constexpr Bits kInfinity = kLeastNormal * ((1 << ExponentBits) - 1);

  static Bits magnitude_at(const char* p) {
    Bits bits;
    std::memcpy(&bits, p, kSize);
    return bits & (kInfinity | (kLeastNormal - 1));
  }

  static Kind kind_at(const char* p) {
    const Bits bits = magnitude_at(p);
    if (bits >= kInfinity) return bits == kInfinity ? kInfinite : kNotANumber;
    return bits >= kLeastNormal ? kNormal : bits ? kSubnormal : kZero;
  }
};

template <class Real>
void judge_block(const Formula& formula, const Chain::Register* operands, Index count, bool with_tiny) {
  Audit& audit = *formula.audit;
  const int parts = is_complex(formula.types[0]) ? 2 : 1;
  const int result_parts = is_complex(formula.types[formula.inputs]) ? 2 : 1;
  const Chain::Register& out = operands[formula.inputs];

  // This loop has no branch to mispredict, however the marked results are strewn.
  std::uint16_t marked[2 * kBlock];
  Index found = 0;
  const auto least = with_tiny ? Real::kLeastNormal : 0;
  for (Index i = 0; i < count * result_parts; ++i) {
    const auto bits = Real::magnitude_at(out.data + i * Real::kSize);
    marked[found] = static_cast<std::uint16_t>(i >> (result_parts - 1));
    found += (bits >= Real::kInfinity) | (bits < least);
  }

  unsigned judged[kBlock];
  unsigned* end = judged;
  for (Index n = 0; n < found; ++n) {
    char* inputs[kMostMapInputs];
    unsigned kinds = 0;
    for (int k = 0; k < formula.inputs; ++k) {
      inputs[k] = operands[k].data + marked[n] * operands[k].stride;
      for (int part = 0; part < parts; ++part)
        kinds = kinds << kKindBits | Real::kind_at(inputs[k] + part * Real::kSize);
    }
    const char* result = out.data + marked[n] * out.stride;
    for (int part = 0; part < result_parts; ++part)
      kinds = kinds << kKindBits | Real::kind_at(result + part * Real::kSize);
    if (std::find(judged, end, kinds) != end) continue;
    *end++ = kinds;
    if (const int flags = audit.judge(audit.operation, inputs)) audit.flags |= flags;
  }
}

template <class Real>
bool are_finite(const KernelTable& kernels, DType dtype, const char* values, Index count) {
  alignas(kWidestElement) char sum[kWidestElement];
  const Index size = size_of(dtype);
  if (count > kFew && !is_half(dtype)) {
    // A sum that overflows only costs a closer look.
    kernels.reduce[kSum][dtype].along({sum, values, 0, nullptr, 1, count, 0});
    values = sum, count = 1;
  }
  bool finite = true;
  for (Index at = 0; at < count * size; at += Real::kSize) finite &= Real::magnitude_at(values + at) < Real::kInfinity;
  return finite;
}

template <class Real>
void run_blocks(const KernelTable& kernels, const Formula& formula, Chain& chain, Index count) {
  const int last = formula.inputs;
  Chain::Register next[kMostMapInputs + 1], block[kMostMapInputs + 1];
  alignas(64) char saved[kBlock * kWidestElement];
  for (int k = 0; k <= last; ++k) next[k] = chain.operand(k);
  for (; count > 0; count -= kBlock) {
    const Index length = lesser(kBlock, count);
    bool in_place = false;
    for (int k = 0; k <= last; ++k) {
      chain.operand(k) = block[k] = next[k];
      next[k].data += length * next[k].stride;
    }
    for (int k = 0; k < last; ++k) {
      if (block[k].data == block[last].data) block[k].data = saved, in_place = true;
    }
    if (in_place) std::memcpy(saved, block[last].data, static_cast<std::size_t>(length * size_of(formula.types[last])));
    chain.run(length, 0);
    // Underflow is the one flag that a body is sure to raise when it should. Rounding to half precision may not.
    const bool may_underflow = (exchange_float_flags(0) & kUnderflow) || Real::kSize == 2;
    const bool with_tiny = may_underflow && !(formula.audit->flags & kUnderflow);
    if (with_tiny || !are_finite<Real>(kernels, formula.types[last], block[last].data, length)) {
      judge_block<Real>(formula, block, length, with_tiny);
    }
  }
}

}  // namespace

void run_audited(const KernelTable& kernels, const Formula& formula, Chain& chain, Index count) {
  const DType result = formula.types[formula.inputs];
  switch (size_of(result) / (is_complex(result) ? 2 : 1)) {
    case 2:
      return run_blocks<Numbers<std::uint16_t, 5>>(kernels, formula, chain, count);
    case 4:
      return run_blocks<Numbers<std::uint32_t, 8>>(kernels, formula, chain, count);
    default:
      return run_blocks<Numbers<std::uint64_t, 11>>(kernels, formula, chain, count);
  }
}

}  // namespace tc
