// A block of a 1 x 1 product is one chain of FMAs, each of which waits for the last. But the blocks of one product are
// independent, and so are the members of a stack. Whichever there are enough of take a vector's lanes.
#include "gemm/route.hpp"
#include "runtime/subtrees.hpp"

namespace tc {
namespace {

constexpr int kA = GemmProblem::kA, kB = GemmProblem::kB, kOut = GemmProblem::kOut;

// The most chains in one call of the kernel. It is a whole number of spans, and of vectors.
constexpr Index kMostChains = 64;

template <class Real>
class ChainMultiplier {
 public:
  ChainMultiplier(const Context& context, const Matmul& call)
      : p_(call),
        lanes_(context.kernels->gemm[plain_format(*context.kernels, call.compute)].lanes),
        chains_(context.kernels->dots[call.compute].chains),
        writer_(*context.kernels, call.compute, call.compute, call.out, call.epilogue),
        blocks_(ceil_div(p_.k, kDepthBlock)),
        bytes_(2 * kSize * static_cast<double>(p_.matrices() * p_.k)),
        team_(context, bytes_ / kChainBytesPerNanosecond) {}

  void run() {
    if (blocks_ <= kBlocksPerSpan && p_.stack.extent >= lanes_) return run_members();
    const Index most_pieces = p_.matrices() >= team_.tasks() ? 1 : 2 * kEvenShare * team_.size();
    const Index piece = lesser(kChainBlocksPerPoll, piece_length(blocks_, kBlocksPerSpan, most_pieces));
    const auto sum_at = [](char* partial) -> Real& { return *reinterpret_cast<Real*>(partial); };
    const auto work = [&](PieceQueue queue) {
      for (Piece p; queue.next(p);) sum_at(p.partial) = sum_blocks(p_.place(p.tree), p.first, p.end);
    };
    const auto merge = [&](Index, char* left, char* right) { sum_at(left) += sum_at(right); };
    const auto finish = [&](Index matrix, char* sum) { write(p_.place(matrix), 1, &sum_at(sum)); };
    reduce_subtrees(team_, {p_.matrices(), blocks_, piece, kSize}, work, merge, finish);
  }

 private:
  using Place = GemmProblem::Place;
  using Sums = std::array<Real, 2 * kMostChains>;
  static constexpr Index kSize = sizeof(Real);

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
    job.from_memory = bytes_ > kCachedChainBytes;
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
      const Index most = blocks_ == 1 ? count : lanes_;
      for (Index next = 0; next < count; next += most) {
        const Index member = lesser(next, count - most);
        const Place at = p_.place(task / groups, first + member);
        run_chains(at, 0, most, p_.stack.stride[kA], p_.stack.stride[kB], &sums[member]);
        for (Index block = 1; block < blocks_; ++block) {
          run_chains(at, block, most, p_.stack.stride[kA], p_.stack.stride[kB], more.data());
          for (Index i = 0; i < most; ++i) sums[member + i] += more[i];
        }
      }
      write(p_.place(task / groups, first), count, sums.data());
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

  const GemmProblem p_;
  const Index lanes_;
  const DotsFn chains_;
  const ResultWriter writer_;
  const Index blocks_;
  const double bytes_;
  Team team_;
};

}  // namespace

void multiply_chains(const Context& context, const Matmul& call) {
  if (call.compute == kFloat32) return ChainMultiplier<float>(context, call).run();
  ChainMultiplier<double>(context, call).run();
}

}  // namespace tc
