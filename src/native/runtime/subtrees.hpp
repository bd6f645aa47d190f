// Shares long sums between threads, when there are too few of them to go round. Each task computes a *piece*, which is
// a subtree of one sum. The pieces then merge in the tree of order.hpp, so their length cannot change a bit.
#pragma once

#include <memory>

#include "order.hpp"
#include "runtime/team.hpp"

namespace tc {

// A piece's length is a power of two, so it takes about this many for each thread to come out even.
constexpr Index kEvenShare = 4;

// The shortest subtree of which at most `most` cover `count` values.
inline Index piece_length(Index count, Index leaf, Index most) {
  Index piece = leaf;
  while (ceil_div(count, piece) > most) piece *= 2;
  return piece;
}

// Some trees of `count` values each, cut into pieces of `piece` values.
struct Forest {
  Index trees, count, piece;
  Index partial_bytes;
};

// Values [first, end) of a tree, and where their partial result goes.
struct Piece {
  Index tree, first, end;
  char* partial;
};

// Hands one thread its pieces.
struct PieceQueue {
  bool next(Piece& piece) {
    for (Index i; tasks.next(i);) {
      const Index first = i / forest.trees * forest.piece;
      piece = {i % forest.trees, first, lesser(forest.count, first + forest.piece),
               partials + i * forest.partial_bytes};
      if (first < needed) return true;
    }
    return false;
  }

  // Says that no tree needs its values from `end` on.
  void stop_at(Index end) {
    Index most = needed;
    while (end < most && !needed.compare_exchange_weak(most, end)) continue;
  }

  const Forest& forest;
  char* partials;
  Team::Queue& tasks;
  std::atomic<Index>& needed;
};

// Calls work(queue) on each thread. Then, for each tree, merge(tree, left, right) folds one partial result into
// another until one is left, which goes to finish(tree, root).
template <class Work, class Merge, class Finish>
void reduce_subtrees(Team& team, const Forest& forest, const Work& work, const Merge& merge, const Finish& finish) {
  const Index count = forest.trees * ceil_div(forest.count, forest.piece);
  const std::unique_ptr<char[]> partials(new char[count * forest.partial_bytes]);
  std::atomic<Index> needed{forest.count};
  team.share(count, [&](Team::Queue& tasks) { work(PieceQueue{forest, partials.get(), tasks, needed}); });
  for (Index tree = 0; tree < forest.trees; ++tree) {
    const auto partial = [&](Index piece) { return &partials[(piece * forest.trees + tree) * forest.partial_bytes]; };
    merge_in_tree(ceil_div(needed, forest.piece),
                  [&](Index left, Index right) { merge(tree, partial(left), partial(right)); });
    finish(tree, partial(0));
  }
}

}  // namespace tc
