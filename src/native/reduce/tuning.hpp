// The thresholds of the reduction drivers. None of them changes a bit, and tests/native/test_plans.cpp shows what they
// choose. They were tuned on an AMD Zen 3 with AVX2, and those for reading memory on a Zen 5 too. Those within the
// kernels are at the top of aggregates.hpp.
#pragma once

#include "view.hpp"

namespace tc {

// ---- The machine, for products too

constexpr Index kLineBytes = 64;              // Of a cache line.
constexpr Index kFirstLevelBytes = 16 << 10;  // Half of that cache, which is what one buffer or operand may fill.
constexpr Index kStreamsFollowed = 8;         // Each long row is a stream from memory, and a core follows so many well.
constexpr Index kTaskValues = 1 << 22;        // A task reads about so many at most, so that an interrupt is seen soon.
constexpr Index kPiecesBytes = 4 << 20;       // This bounds the memory of all pieces' partial results.

// ---- Calls that need no plan

constexpr Index kSmallReductionBytes = 128 << 10;  // Planning would take longer than reducing so many does.
constexpr Index kFewShortRows = 32;                // More rows of at most kShortRun values have better walks.
constexpr Index kEarlyBools = 512;                 // argmax looks among so many before anything else.
constexpr Index kFirstLook = 4096;  // any and all stop early, so they look at so many before they wake any thread.

// ---- The choice of a walk

constexpr Index kFewInnerValues = 128;  // With fewer under the innermost kept axis, a longer one becomes the width.
// Folding a vector's lanes for each result would cost more than transposing so short an axis, for so many results.
constexpr Index kShortRun = 8, kShortForPositions = 32, kShortForRowKernels = 4, kShortRunBytes = 16;
constexpr Index kResultsWorthTransposing = 16;
constexpr Index kNarrowRowBytes = 128;  // Such a row fills no more than a few vectors.

// ---- Walks along

constexpr Index kMostAlongRows = 1024;        // In a block.
constexpr Index kCompanionBytes = 256 << 10;  // A kernel reads so many, and its companion finds them in cache.
constexpr Index kCrosswiseBytes =
    512 << 10;  // Enough long runs of a source to use whole cache lines of their transpose.
// An input this large comes from memory, where one stream reaches only two thirds of a core's bandwidth.
constexpr Index kUncachedBytes = 12 << 20, kStreamBytes = 128 << 10;
constexpr Index kRereadBytes = 128 << 10, kRowGroup = 16;  // A second round finds such a block in cache.

// ---- Walks across

constexpr Index kCompactBytes = 48 << 10, kCompactNarrowBytes = 120 << 10;  // Such a leaf stays in cache.
// Keeping every lane in memory pays once each takes several rows, and sooner where a row is too short for a stream.
constexpr Index kLeastStreamBytes = 2048, kShortRowsPerLane = 2, kLongRowsPerLane = 8;
constexpr Index kLeastUnsweptBytes = 8192;  // Such rows stream well in any order, so a lane takes them a few at a time.
constexpr Index kLaneRowsInFewWays = 4;     // They may all fall in one set of the first-level cache, beside the sums.
constexpr Index kWholeRowBytes = 64 << 10;  // A block's partial results, where rows are read in place.
constexpr Index kLongRowBytes = 256;        // Shorter rows count as cached, and are converted a leaf at a time.
constexpr Index kPositionStreams = 16;      // argmax and argmin take more rows in each call.
// Several rows in one page, read side by side, defeat the prefetcher. That matters beyond the second-level cache.
constexpr Index kPageBytes = 4096, kFarBytes = 512 << 10;
constexpr Index kRowsPerLook = 4 * kChunk;  // After so many, the walker looks whether bools have settled the results.
constexpr Index kLeastDenseGroups = 4;      // In one call of the kernel.

// ---- Tasks

// Tasks are even if they keep the threads this busy. A last turn of no more than a sliver does not count.
constexpr double kLeastBusyShare = 0.85, kSliver = 0.1;
constexpr double kFoldNanoseconds = 0.5, kDirectBytesPerNanosecond = 50, kConvertedBytesPerNanosecond = 10;
constexpr double kSourceTaskNanoseconds = 2e6;  // As kTaskValues, for values that are computed.

}  // namespace tc
