// A block of a 1 x 1 product is one chain of FMAs, each of which waits for the last. But the blocks of one product are
// independent, and so are the members of a stack. Whichever there are enough of take a vector's lanes.
#include "gemm/chains.hpp"

#include "runtime/subtrees.hpp"

namespace tc {
namespace {

constexpr int kA = GemmProblem::kA, kB = GemmProblem::kB, kOut = GemmProblem::kOut;

// The most chains in one call of the kernel. It is a whole number of spans, and of vectors.
constexpr Index kMostChains = 64;

template <class Real>
class ChainMultiplier {
 public:
  ChainMultiplier(const Context& context, DType compute, const GemmProblem& problem, const View& out,
                  const Epilogue& epilogue)
      : p_(problem),
        kernel_(context.kernels->gemm[kSize == 4 ? kFormatFloat32 : kFormatFloat64]),
        chains_(context.kernels->dots[kernel_.value].chains),
        writer_(*context.kernels, kernel_.accumulator, compute, out, epilogue),
        blocks_(ceil_div(p_.k, kDepthBlock)),
        bytes_(2 * kSize * static_cast<double>(p_.outer.size() * p_.stack.extent * p_.k)),
        team_(context, bytes_ / kBytesPerNanosecond) {}

  void run() {
    if (blocks_ <= kBlocksPerSpan && p_.stack.extent >= kernel_.lanes) return run_members();
    const Index matrices = p_.outer.size() * p_.stack.extent;
    const Index most_pieces = matrices >= team_.tasks() ? 1 : 2 * kEvenShare * team_.size();
    const Index piece = lesser(kMostTaskBlocks, piece_length(blocks_, kBlocksPerSpan, most_pieces));
    const auto sum_at = [](char* partial) -> Real& { return *reinterpret_cast<Real*>(partial); };
    const auto work = [&](PieceQueue queue) {
      for (Piece p; queue.next(p);) sum_at(p.partial) = sum_blocks(p_.place(p.tree), p.first, p.end);
    };
    const auto merge = [&](Index, char* left, char* right) { sum_at(left) += sum_at(right); };
    const auto finish = [&](Index matrix, char* sum) { write(p_.place(matrix), 1, &sum_at(sum)); };
    reduce_subtrees(team_, {matrices, blocks_, piece, kSize}, work, merge, finish);
  }

 private:
  using Place = GemmProblem::Place;
  using Sums = std::array<Real, 2 * kMostChains>;
  static constexpr Index kSize = sizeof(Real);
  static constexpr double kBytesPerNanosecond = 50, kCachedBytes = 4 << 20;
  static constexpr Index kMostTaskBlocks = 1 << 14;  // After so many, an interrupt is looked for.

  void write(const Place& at, Index count, const Real* sums) const {
    const auto& step = p_.stack.stride;
    const Copy job = {p_.data[kOut] + at[kOut], 0, step[kOut], reinterpret_cast<const char*>(sums), 0, kSize, 1, count};
    EpilogueArrays arrays = p_.arrays_at(at);
    for (int i = 0; i < EpilogueArrays::kCount; ++i) arrays.grid[i] = {0, step[GemmProblem::kArrays + i]};
    writer_.write(job, arrays);
  }

  // `count` chains of one length that start at `block` and lie these steps apart.
  void run_chains(const Place& at, Index block, Index count, Index a_step, Index b_step, Real* sums) const {
    const Index first = block * kDepthBlock, depth = lesser(kDepthBlock, p_.k - first);
    const char *a = p_.data[kA] + at[kA] + first * kSize, *b = p_.data[kB] + at[kB] + first * kSize;
    Dots job = {reinterpret_cast<char*>(sums), a, a_step, b, b_step, count, depth};
    job.from_memory = bytes_ > kCachedBytes;
    chains_(job);
  }

  // Each lane takes a member of the stack.
  void run_members() {
    // The last group takes what is left over too, so that none has fewer members than a vector has lanes.
    const Index groups = greater(1, p_.stack.extent / kMostChains);
    team_.run(p_.outer.size() * groups, [&](Index task) {
      const Index group = task % groups, first = group * kMostChains;
      const Index count = group + 1 == groups ? p_.stack.extent - first : kMostChains;
      Sums sums, more;
      // One vector's worth at a time, so that its rows are read from start to end.
      const Index most = blocks_ == 1 ? count : kernel_.lanes;
      for (Index next = 0; next < count; next += most) {
        const Index member = lesser(next, count - most);
        const Place at = p_.place(task / groups * p_.stack.extent + first + member);
        run_chains(at, 0, most, p_.stack.stride[kA], p_.stack.stride[kB], &sums[member]);
        for (Index block = 1; block < blocks_; ++block) {
          run_chains(at, block, most, p_.stack.stride[kA], p_.stack.stride[kB], more.data());
          for (Index i = 0; i < most; ++i) sums[member + i] += more[i];
        }
      }
      write(p_.place(task / groups * p_.stack.extent + first), count, sums.data());
    });
  }

  // Each lane takes a block. Blocks [first, end) are a subtree of spans.
  Real sum_blocks(const Place& at, Index first, Index end) const {
    if (end - first > kMostChains) {
      const Index middle = tree_middle(first, end, kBlocksPerSpan);
      return sum_blocks(at, first, middle) + sum_blocks(at, middle, end);
    }
    Sums sums;
    const Index count = end - first, whole = lesser(end, p_.k / kDepthBlock) - first;
    if (whole) run_chains(at, first, whole, kDepthBlock * kSize, kDepthBlock * kSize, sums.data());
    if (whole < count) run_chains(at, first + whole, 1, 0, 0, &sums[whole]);
    for (Index i = 0; i < count; ++i) {
      if (i % kBlocksPerSpan) sums[i - i % kBlocksPerSpan] += sums[i];
    }
    merge_in_tree(ceil_div(count, kBlocksPerSpan),
                  [&](Index left, Index right) { sums[left * kBlocksPerSpan] += sums[right * kBlocksPerSpan]; });
    return sums[0];
  }

  const GemmProblem& p_;
  const GemmKernel& kernel_;
  const DotsFn chains_;
  const ResultWriter writer_;
  const Index blocks_;
  const double bytes_;
  Team team_;
};

}  // namespace

bool suits_chains(const GemmKernel& kernel, DType compute, const GemmProblem& p) {
  constexpr Index kLeastDepth = 16;  // Shorter chains overlap in the processor by themselves.
  const auto is_plain = [&](const Lines& x) {
    return x.view->dtype == compute && !x.view->swapped && x.depth == kernel.cell_size;
  };
  const bool has_several = p.stack.extent >= kernel.lanes || p.k >= 2 * kDepthBlock;
  const bool is_real = compute == kFloat32 || compute == kFloat64;
  return p.m == 1 && p.n == 1 && is_real && is_plain(p.a) && is_plain(p.b) && p.k >= kLeastDepth && has_several;
}

void multiply_chains(const Context& context, DType compute, const GemmProblem& problem, const View& out,
                     const Epilogue& epilogue) {
  if (compute == kFloat32) return ChainMultiplier<float>(context, compute, problem, out, epilogue).run();
  ChainMultiplier<double>(context, compute, problem, out, epilogue).run();
}

}  // namespace tc
