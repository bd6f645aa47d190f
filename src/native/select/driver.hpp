// Selects the best of each of many lines of values, which a feeder shows to the selectors a tile at a time.
//
// A task takes a *band* of neighbouring lines. If bands are too few for the threads, each is cut into *pieces* along
// its lines, whose selections are merged in the order of their indices. Neither changes what is selected.
#pragma once

#include <algorithm>

#include "runtime/team.hpp"
#include "select/selector.hpp"

namespace tc {

struct SelectionJob {
  const OrderKernels& kernels;
  Index k;
  bool largest;
  Index bands, band;  // How many there are, and the most lines in one.
  Index count, tile;  // The values in a line, and how many of them are fed at once.
  double nanoseconds;
};

// The most lines in a band, so that their selectors stay within a few MiB.
inline Index most_lines_for(Index k) { return greater(1, (Index{1} << 17) / k); }

// Each thread makes a feeder with `make_feeder()`. It has these members:
//
//   Index open(band)                            Turns to a band, and says how many lines it has.
//   void feed(first, count, shared, selectors)  Shows each line's selector these of its values.
//   void deliver(line, selector)                Stores a finished selection.
template <class Key, class MakeFeeder>
void select(const Context& context, const SelectionJob& job, const MakeFeeder& make_feeder) {
  constexpr Index kTasksPerThread = 4;
  Team team(context, job.nanoseconds);
  // Every piece has a selection of its own to warm up.
  const Index most_pieces = team.size() > 1 ? greater(1, job.count / greater(4 * job.tile, 16 * job.k)) : 1;
  const Index piece =
      round_up(ceil_div(job.count, lesser(most_pieces, ceil_div(kTasksPerThread * team.size(), job.bands))), job.tile);
  const Index pieces = ceil_div(job.count, piece), together = pieces > 1 ? 1 : ceil_div(job.bands, team.tasks());
  std::vector<std::vector<Selector<Key>>> partial(pieces > 1 ? job.bands * pieces : 0);

  team.share(ceil_div(job.bands, together) * pieces, [&](Team::Queue& queue) {
    Selection<Key> shared(job.kernels, job.k, job.largest);
    auto feeder = make_feeder();
    std::vector<Selector<Key>> selectors;
    for (Index task; queue.next(task);) {
      const Index first = task % pieces * piece, end = lesser(job.count, first + piece);
      for (Index band = task / pieces * together, last = lesser(job.bands, band + together); band < last; ++band) {
        const Index lines = feeder.open(band);
        selectors.resize(job.band);
        for (Index line = 0; line < lines; ++line) selectors[line].clear();
        for (Index done = first; done < end; done += job.tile) {
          feeder.feed(done, lesser(job.tile, end - done), shared, selectors.data());
          team.poll();
        }
        for (Index line = 0; line < lines; ++line) {
          if (pieces > 1) {
            selectors[line].shrink(shared);
          } else {
            selectors[line].finish(shared);
            feeder.deliver(line, selectors[line]);
          }
        }
        if (pieces > 1) partial[task].swap(selectors);
      }
    }
  });
  if (pieces == 1) return;

  team.share(job.bands, [&](Team::Queue& queue) {
    Selection<Key> shared(job.kernels, job.k, job.largest);
    auto feeder = make_feeder();
    for (Index band; queue.next(band);) {
      for (Index line = 0, lines = feeder.open(band); line < lines; ++line) {
        Selector<Key> whole;
        for (Index i = 0; i < pieces; ++i) whole.take_all(shared, partial[band * pieces + i][line]);
        whole.finish(shared);
        feeder.deliver(line, whole);
      }
    }
  });
}

}  // namespace tc
