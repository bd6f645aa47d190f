// The kernels behind `topk` and `search`.
//
// They compare values by their *keys*: signed integers of the same size, the greatest of which is the best. Zeros of
// both signs have one key, and so have all NaNs, which count as the largest values.
#pragma once

#include "view.hpp"

namespace tc {

// The most keys that `rank` takes. It compares each with every other, but without a branch.
constexpr Index kMostRanked = 256;

// Some contiguous values.
struct Run {
  const char* values;
  Index count;
  bool largest;  // Whether the largest are the best.
};

// Keys and ranks are read and written in whole vectors, so they need room for up to this many more.
constexpr Index kSpareKeys = 16;

struct OrderKernels {
  void (*keys)(const Run&, char* keys);
  // A key that at least `k` of the values reach, and not many more. It may be the least of all keys.
  std::int64_t (*floor)(const Run&, Index k);
  // Finds the positions of the values whose keys reach `floor`, and says how many there are.
  Index (*sift)(const Run&, std::int64_t floor, std::int32_t* positions);
  // For each key, how many come before it: those that are greater, and those that are equal and lie earlier. The ranks
  // have the keys' type.
  void (*rank)(const char* keys, Index count, char* ranks);
};

// Turns one query's dot products with some rows into squared distances, given the squared lengths of both. For floats
// the results are only lower bounds.
struct Distances {
  char* scores;
  const char* query_square;
  const char* row_squares;
  Index count, width;
};

// The rows whose words are compared at once.
constexpr Index kComparedRows = 64;

// Counts the bits in which a query differs from each of some rows.
struct Comparison {
  char* counts;  // int32
  const char* query;
  const char* rows;  // Transposed: one word of each of them, then the next word.
  Index row_count;   // A multiple of kComparedRows.
  Index words;       // Of 32 bits.
};

struct SelectKernels {
  OrderKernels order[kDTypeCount];  // For types of 32 and 64 bits.
  void (*distances[kDTypeCount])(const Distances&);
  void (*compare)(const Comparison&);
};

}  // namespace tc
