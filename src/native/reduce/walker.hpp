#pragma once

#include "reduce/plan.hpp"
#include "runtime/scratch.hpp"

namespace tc {

// The partial results of a round's kernel, and those of its companion if it has one.
struct Partials {
  char* own;
  char* beside;
};

// Computes partial results as a plan lays down. One walker serves one task.
class Walker {
 public:
  // No range will be longer than `longest`.
  Walker(const ReducePlan& plan, Index longest);

  // Gives the next ranges a centre for each of `width` results. Until then the centres are 0.
  void set_centres(const char* centres, Index width);

  // Reduces values [first, end) for `width` results that start at `x`. The range is a subtree of the whole.
  void reduce(const Round& round, const char* x, Index width, Index first, Index end, Partials out);

  // Room for one block of partial results.
  Partials spare() const { return {spare_, beside(spare_)}; }

 private:
  void tree(Index first, Index end, char* out, char* free);
  void along(Index first, Index end, char* out, char* free);
  void in_streams(const char* x, char* out, char* free) const;
  void across(Index first, Index end, char* out, char* free);
  void lanes(Index lane, Index step, char* out, char* free, bool merges);
  void in_bands(char* out);
  void chain(Index row, Index step, char* out);
  Across rows(Index row, Index step, Index count, char* out, bool resume);
  void dense(Index first, Index end, char* out, char* free);
  void sweep(char* out, char* free);
  void fold_lanes(char* lanes, Index used, Index count, char* out) const;

  // These do for the companion too what they do for the kernel. Its partial results mirror the kernel's in memory.
  char* beside(const char* partials) const { return mirror_ + (partials - spare_) * mirror_scale_; }
  void run(const Along& job) const;
  void run(const Across& job, AcrossFn ReduceKernel::* walk) const;
  void merge(char* left, const char* right, Index count) const;
  void copy(char* out, const char* partials) const;

  void read(const Copy& job);
  void gather(const char* x, Index first, Index end, Index width, char* dst, Index dst_step, Index dst_width_step);
  const char* leaf_weights(Index first, Index end);

  const ReducePlan& plan_;
  const Index size_, block_bytes_, stack_bytes_, mirror_scale_, centre_bytes_;
  Scratch scratch_;
  char *spare_, *stack_, *mirror_, *centres_, *buffer_, *weight_buffer_, *workspace_;

  const Round* round_ = nullptr;
  const char* x_ = nullptr;
  Index width_ = 0;
  // The leaf that `across` is working on.
  Index leaf_first_ = 0, leaf_count_ = 0;
  const char* leaf_weights_ = nullptr;
};

}  // namespace tc
