// The thresholds of the contraction drivers. None of them changes a bit.
#pragma once

#include "reduce/tuning.hpp"

namespace tc {

// ---- Copies that join axes

// With so many rows, a product runs near its full speed; and one of so few terms is over before a copy would be.
constexpr double kLongRun = 96, kFewTerms = 2048;
constexpr Index kLargeCopyBytes = 4 << 20;  // Such a copy needs huge pages.

// ---- Stacks of dot products

constexpr Index kFewDotValues = 4096;      // Planning would take longer than so many do.
constexpr Index kValuesWorthACall = 2048;  // A call of `dot` costs as much as so many values do.
constexpr Index kVisitsPerThread = 8;      // So many calls of it come out even between the threads.
// Across, the lanes of a block wait in the second-level cache, and each line is long enough to be a stream.
constexpr Index kAcrossBytes = 2048, kStagedAcrossBytes = kFirstLevelBytes / kLanes;
constexpr Index kMostTurns = 2;    // Across, in one call of the kernel. Each is two streams from memory.
constexpr Index kLeastLines = 16;  // Along, the kernel folds a vector's worth of lines at once.
constexpr double kDotNanoseconds = 1, kDotBytesPerNanosecond = 25;

// ---- Interleaved stacks and correlations

// Interleaved, every term is loaded anew. With more rows and columns than this, a tile's reuse repays the gathering.
constexpr Index kMostSide = 32;
constexpr Index kLeastMatrices = 8;  // Fewer leave most of a vector idle.
constexpr Index kRunBytes = 1024;    // Of each element's neighbours at a time, so that small matrices stay in cache.
constexpr Index kLeastWindows = 16, kMostWindows = 1 << 14;  // In one task of a correlation. This bounds its buffer.
constexpr double kCachedBytesPerNanosecond = 100;            // Both read their values from the caches.

}  // namespace tc
