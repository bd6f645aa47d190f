// The tree of the summation orders. Their constants are in generated/tables.hpp, and docs/numerics.md states them in
// full.
#pragma once

#include "view.hpp"

namespace tc {

// Spans and chunks merge in a binary tree aligned to the index. This is how many of `leaves` go to the left child.
static constexpr Index left_leaves(Index leaves) {
  return Index{1} << (63 - __builtin_clzll(static_cast<unsigned long long>(leaves - 1)));
}

// Where the two children of the subtree [first, end) meet, if a leaf holds `leaf` values.
static constexpr Index tree_middle(Index first, Index end, Index leaf) {
  return first + left_leaves(ceil_div(end - first, leaf)) * leaf;
}

// How many partial results wait at once while a tree of `leaves` is evaluated depth first.
static constexpr Index tree_depth(Index leaves) {
  return leaves <= 1 ? 0 : 64 - __builtin_clzll(static_cast<unsigned long long>(leaves - 1));
}

// The same tree from the bottom up: merge(left, right) folds one leaf's slot into another's. Slot 0 ends as the root.
template <class Merge>
static void merge_in_tree(Index leaves, Merge merge) {
  for (Index gap = 1; gap < leaves; gap *= 2) {
    for (Index left = 0; left + gap < leaves; left += 2 * gap) merge(left, left + gap);
  }
}

}  // namespace tc
