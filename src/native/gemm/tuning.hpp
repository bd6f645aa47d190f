// The thresholds of the product drivers. None of them changes a bit, and tests/native/test_plans.cpp shows what they
// choose. They were tuned on an AMD Zen 3 with AVX2, those for chains and triangles on a Zen 4, and those for thin and
// shallow products on a Zen 5.
#pragma once

#include "reduce/tuning.hpp"

namespace tc {

// ---- Routes

constexpr Index kSmallProductBytes = 1 << 20;  // A small product multiplies so many at most.
constexpr Index kSmallSumsBytes = 8192;        // With an epilogue, its sums wait on the stack.
constexpr Index kValuesWorthAPlan = 2048;      // With most of each vector idle, so many may be better transposed.
constexpr Index kLeastChainDepth = 16;         // Shorter chains overlap in the processor by themselves.
constexpr Index kMostRowsByPanels = 32, kMostStagedBytes = 4 << 20;  // What counts as a few rows.
// If half of the bools are true, one element in a hundred million is still false after this many. A trial is made if
// the first element has so many true terms among them.
constexpr Index kTrialDepth = 64, kLeastHits = kTrialDepth / 8;
constexpr Index kLeastReuse = 16;  // Learning an operand's range pays if the product uses each value so many times.

// ---- Strategies

constexpr double kWorthTransposing = 0.9;    // Of the cycles that the product would take as it is given.
constexpr Index kLeastThinDepth = 16;        // A shorter K is packed faster than it is transposed in registers.
constexpr Index kLeastNarrowThinDepth = 64;  // The same for less than two vectors of columns.
constexpr Index kFewThinRows = 4;            // So many suit a thin kernel however few lanes a vector has.
constexpr Index kTallBytes = 4 << 20;        // Operands of this size are far larger than a core's caches.
// Mirroring an element costs about as much as computing it from so many cells, and a small triangle saves too little.
constexpr Index kMirrorCellsInCache = 48, kMirrorCellsInMemory = 128, kMostCachedRows = 512, kLeastMirrorVectors = 3;
constexpr Index kMirroredBand = 32;  // A task mirrors so many rows, which is a few cache lines of each column.

// ---- Packing and staging

constexpr Index kFewCells = 6;           // So many steps of K are as good as packed, however far apart they lie.
constexpr Index kNarrowStepBytes = 512;  // An operand is narrow if a step of K is a row of at most this size.
// Up to so many rows of a do not repay the packing of a compact b, or of a narrow one.
constexpr Index kRowsForCompact = 48, kRowsForNarrow = 128;
// Rows of a that are a multiple of 2 KiB apart share cache sets, and lose them to b on every tile. A copy stays put.
constexpr Index kCrowdingStride = 2048, kMostUncrowdedRows = 4, kPanelsWorthACopy = 16, kCellsWorthACopy = 128;
constexpr Index kCrowdingSumsStride = 512;  // Rows of sums that would be a multiple of this apart get a gap.
constexpr Index kTallStrip = 96;            // Staging a transposed a takes enough rows to use whole cache lines of it.
// Cells are encoded a line or a step of K at a time. With so few of one, that way is faster whichever way they lie.
constexpr Index kFewLines = 8, kFewSteps = 20;
constexpr Index kRowsFetchedAhead = 32;  // The steps of K that a tall product prefetches at a time.
constexpr Index kMostCellsInPlace = 64;  // Longer streamed sums are rewritten so often that they should be aligned.
constexpr Index kNearBytes = 4096;  // A single tile reads a panel from start to end, and fetches only so far ahead.

// ---- Regions and tasks

// These bound a thread's memory: a region's sums, and those of all levels of the tree over K.
constexpr Index kSumsBytes = 1 << 20, kTreeBytes = 8 << 20;
constexpr Index kCachedSumsBytes = 64 << 10;   // A region's sums, where small regions cost nothing.
constexpr Index kOffsetSumsBytes = 256 << 10;  // The same where each region costs the totals of b's columns.
constexpr Index kMostBlockedCols = 4096, kMostThinCols = 512, kMostFewRowCols = 256;  // Of a region.
constexpr Index kLeastThinVectors = 4;    // Of a region's columns, where threads share them.
constexpr Index kStreamedRows = 4;        // So many rows of streamed sums stay in the first-level cache.
constexpr Index kTasksPerThread = 4;      // With fewer, an uneven share shows.
constexpr Index kTasksPerIdleThread = 9;  // With fewer for each thread that idles in the last turn, that shows too.
constexpr Index kMostPiecesPerThread = 16;
constexpr Index kPackingWeight = 4;   // How much more it counts to pack b again than to read a again where it lies.
constexpr Index kLeastOwnPanels = 4;  // Threads get columns of their own if that leaves each so many panels.
constexpr Index kLeastCellsToShareRows = 128;  // With a K of 16, two threads that did so were slower than one.
constexpr double kGroupNanoseconds = 20e3;     // Small matrices of a stack go together until they make such a task.
constexpr Index kRowsPerPoll = 64, kChainBlocksPerPoll = 1 << 14;  // After so many, an interrupt is looked for.

// ---- Covering a block with tiles

constexpr Index kBriefDepth = 16;         // A tile of at most this many cells is over so soon that its call counts.
constexpr Index kLeastShallowStrips = 4;  // So many repay loading all of b into registers.
// A block counts as narrow and tall below so many panels and from so many strips. It then goes in runs of strips.
constexpr Index kFewPanels = 4, kManyStrips = 8, kStripsPerRun = 16;

// ---- Speeds, from which the number of threads follows

constexpr double kChainBytesPerNanosecond = 50, kCachedChainBytes = 4 << 20;
constexpr double kPanelBytesPerNanosecond = 30, kPanelVectorsPerNanosecond = 4, kPackedBytesPerNanosecond = 5;

}  // namespace tc
