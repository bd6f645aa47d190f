// In a product such as "ijb,jkb->ikb", no matrix lies together in memory, so `matmul` would gather each one. But the
// same element of neighbouring matrices does. Each lane then takes one matrix, and runs its chain along K.
#include "contract/dots.hpp"
#include "contract/tuning.hpp"
#include "runtime/team.hpp"

namespace tc {

constexpr int kA = DotStack::kA, kB = DotStack::kB, kOut = DotStack::kOut;

bool is_interleaved(const DotStack& sums, Index rows, Index cols, const Loops<3>& stack) {
  const DType type = sums.compute;
  const bool has_kernel = type == kFloat32 || type == kFloat64 || type == kInt32 || type == kInt64;
  if (!has_kernel || stack.depth() == 0 || sums.depth.extent > kDepthBlock || lesser(rows, cols) > kMostSide)
    return false;
  const Loops<3>::Loop inner = stack[stack.depth() - 1];
  const auto is_plain = [&](const View& x, int k) { return holds(x, type) && inner.stride[k] == size_of(type); };
  return is_plain(sums.a, kA) && is_plain(sums.b, kB) && is_plain(sums.out, kOut) && inner.extent >= kLeastMatrices;
}

void multiply_interleaved(const Context& context, const DotStack& sums, const Loops<3>::Loop& rows,
                          const Loops<3>::Loop& cols, Loops<3>& stack) {
  const Index size = size_of(sums.compute);
  const DotsFn across = context.kernels->dots[sums.compute].across;
  const Loops<3>::Loop inner = stack.take_innermost();
  const Index run = kRunBytes / size, runs = ceil_div(inner.extent, run), elements = rows.extent * cols.extent;
  const auto results = static_cast<double>(stack.size() * inner.extent * elements);
  Team team(context, results * static_cast<double>((sums.depth.extent + 1) * size) / kCachedBytesPerNanosecond);
  team.run(stack.size() * runs, [&](Index task) {
    const auto corner = stack.offsets(task / runs);
    const Index first = task % runs * run;
    Dots job = {};
    job.lines = 1;
    job.count = lesser(run, inner.extent - first);
    job.turns = sums.depth.extent;
    job.a_turn = sums.depth.stride[kA];
    job.b_turn = sums.depth.stride[kB];
    job.is_chain = true;
    for (Index i = 0; i < rows.extent; ++i) {
      for (Index j = 0; j < cols.extent; ++j) {
        const auto at = [&](int k) { return corner[k] + first * size + i * rows.stride[k] + j * cols.stride[k]; };
        job.sums = sums.out.data + at(kOut);
        job.a = sums.a.data + at(kA);
        job.b = sums.b.data + at(kB);
        across(job);
      }
      team.poll();
    }
  });
}

}  // namespace tc
