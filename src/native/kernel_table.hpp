// The table of function pointers through which the portable drivers reach one instruction set's kernels.
#pragma once

#include "select/table.hpp"
#include "view.hpp"

namespace tc {

// ---- convert/

// Copies a rows x cols matrix between any two layouts.
struct Copy {
  char* dst;
  Index dst_row, dst_col;
  const char* src;
  Index src_row, src_col;
  Index rows, cols;
};
using CopyFn = void (*)(const Copy&);
using CastFn = void (*)(char* dst, const char* src, Index count);
using SwapFn = void (*)(char* data, Index count);

// ---- map/

constexpr int kMostMapInputs = 3;

// Computes a contiguous run. `out` may be the very same elements as an input.
using MapFn = void (*)(char* out, const char* const* inputs, Index count, int flags);

// Among a MapFn's flags: this input is a single value.
static constexpr int scalar_flag(int input) { return 1 << input; }
constexpr int kBypassCache = 1 << kMostMapInputs;

// ---- reduce/

// How to read values that are unlikely to be in cache: in several places at once, or in one with prefetching.
enum class Fetch { kCached, kInStreams, kAhead };

// Reduces each of `rows` contiguous runs of `count` values to one partial result.
struct Along {
  char* out;
  const char* x;
  Index x_row;
  const char* weights;  // For a dot product: `count` contiguous values.
  Index rows, count;
  Index first;  // The index of the first value, for the arg forms.
  Fetch fetch = Fetch::kCached;
  const char* centres = nullptr;  // For deviations: one for each row.
};

// Reduces `count` rows of `width` contiguous values to one row of partial results.
struct Across {
  char* out;
  const char* x;
  Index x_row;
  const char* weights;  // For a dot product: one value for each row.
  Index weight_step;
  Index width, count;
  Index first;
  bool resume;         // `out` holds the lane so far, and these rows continue it.
  bool merge = false;  // `out` holds the subtree to the left of these rows. For floating sums and products.
  // The folds do it this many times, each with the next row of `out` and with the other two advanced by their steps.
  Index repeats = 1, x_repeat = 0, weight_repeat = 0;
  const char* centres = nullptr;  // For deviations: one for each column.
};

// Most cores read memory much faster from a few places at once than from one.
constexpr int kStreams = 4;

// The most rows that `ReduceKernel::across` takes at once, and that `across_lanes` takes from a large matrix.
constexpr Index kMostAcross = 64;
constexpr Index kMostAcrossLanes = 8;

using AlongFn = void (*)(const Along&);
using AcrossFn = void (*)(const Across&);
using MergeFn = void (*)(char* left, const char* right, Index count);

struct ReduceKernel {
  Index partial_size;
  AlongFn along;
  AcrossFn across;        // The rows join one lane in turn.
  AcrossFn across_lanes;  // Row i joins lane i % 4, and the lanes fold in halves. Null where order cannot matter.
  MergeFn merge;
  bool suits_short_rows = false;  // `along` folds the lanes of many short rows together.
};

// Dot products whose operands both change from one to the next: `lines` lines of `count` contiguous values in each.
struct Dots {
  char* sums;
  const char* a;
  Index a_line;
  const char* b;
  Index b_line;
  Index lines, count;
  bool conjugates = false;  // Of `a`.
  // For `across`: each line of sums takes so many lines, which lie these steps apart, and may continue what it holds.
  Index turns = 1, a_turn = 0, b_turn = 0;
  bool resume = false;
  bool is_chain = false;     // For `across`: a sum that underflows to -0 stays so, as in a product of matrices.
  bool from_memory = false;  // For `chains`: the values are unlikely to be in cache.
};
using DotsFn = void (*)(const Dots&);

constexpr int kMostNarrowValues = 8;

// There are kernels for the floating accumulators, int32 and int64.
struct DotKernel {
  DotsFn along;   // A sum for each line of at most one chunk, in the order of a dot product.
  DotsFn across;  // A sum for each value. The lines of sums touch.
  DotsFn chains;  // For real types: a sum for each line of at most one block, in the order of a product of matrices.
  AlongFn narrow_rows;  // Where there is one, the faster kernel of `dot` for dense rows of at most kMostNarrowValues.
};

// The reductions that statistics are made of, beside the plain ones. All but the first pass over NaN.
enum StatisticOp : int {
  kDeviations,        // The sum of the squared distances from a centre.
  kNumberDeviations,  // The same.
  kNumberSum,
  kNumberMax,
  kNumberMin,
  kGapCount,  // How many values are NaN, as a double.
  kStatisticOpCount
};

// ---- gemm/

// A microkernel multiplies cells. A cell is as large as the accumulator, and holds one value or several that are
// neighbours along K.
enum Format : int {
  kFormatFloat32,
  kFormatFloat64,
  kFormatComplex64,
  kFormatComplex128,
  kFormatInt32,
  kFormatInt64,
  kFormatInt16Pairs,     // Two int16.
  kFormatQuads,          // Four bytes, where the CPU has a dot-product instruction for them.
  kFormatBits,           // 32 bools.
  kFormatBFloat16Pairs,  // Where the CPU multiplies two of them faster than one float32.
  kFormatCount
};

enum TileMode : int {
  kOverwrite,   // c = chain(0)
  kAccumulate,  // c = c + chain(0)
  kResume,      // c = chain(c)
};

// One tile of a product, repeated with its three pointers advanced by their steps.
struct Tile {
  const char* a;
  Index a_row, a_depth;
  const char* b;
  Index b_depth;
  char* c;
  Index c_row;
  Index depth;
  Index last_cols;  // The cells in the last vector of an edge tile.
  TileMode mode;
  Index repeats, a_step, b_step, c_step;
  // Where the next strip of a lies, for prefetching. If a is staged, that is not where this one is read.
  const char* ahead = nullptr;
  Index ahead_row = 0, ahead_depth = 0;
  // Complex chains have twice the state that c holds. Between a tile that `suspends` and one that resumes, the rest
  // lies this far beyond c.
  Index more_state = 0;
  bool suspends = false;
};
using TileFn = void (*)(const Tile&);

// Packs values into cells. `along` makes one line from `count` contiguous values; `across` makes one row of `width`
// cells from `count` rows. Both pad with zeros, and XOR `flip` into each byte-sized value.
using EncodeAlongFn = void (*)(char* cells, const char* values, Index count, int flip);
using EncodeAcrossFn = void (*)(char* cells, const char* values, Index row, Index count, Index width, int flip);

constexpr int kMostTileRows = 6;
constexpr int kMostTileVectors = 4;
constexpr int kMostShallowDepth = 8;

struct GemmKernel {
  DType value, accumulator;
  Index cell_size, cell_depth;
  Index tile_rows, tile_cols, lanes;
  TileFn full[kMostTileRows];                    // By rows - 1.
  TileFn edge[kMostTileRows][kMostTileVectors];  // By rows - 1 and vectors - 1.
  TileFn single_row[kMostTileRows];              // Edge tiles of one row and up to `tile_rows` vectors.
  TileFn shallow[kMostShallowDepth];             // By depth - 1. One row of one vector for each repeat; overwrites.
  EncodeAlongFn encode_along;                    // Null where a cell is one value.
  EncodeAcrossFn encode_across;
  DType left_bytes;  // How kFormatQuads reads the left operand's bytes; the right operand's are signed.
};

// A few rows times a matrix that is contiguous along K, over at most one span.
struct Thin {
  const char* a;  // In the accumulator's type, contiguous along K.
  Index a_row;
  const char* b;
  Index b_col;
  char* c;
  Index c_row;
  Index cols, depth;
  bool is_far;  // b is too large for the second-level cache.
};
using ThinFn = void (*)(const Thin&);

constexpr int kMostThinRows = 8;

// What becomes of the exact sums of a product of bytes.
enum Settling : int { kKeepExact, kRound, kRoundAndAdd, kSettlings };

// The sums are exact[j] + row_term - column_terms[j], in int32, where null stands for zeros. They round to float32.
// `out` may be `exact`.
using SettleFn = void (*)(char* out, const char* exact, const char* column_terms, std::uint32_t row_term, Index count);

struct FewRowKernel;  // In gemm/few_rows.hpp.

namespace factor {
struct FactorTable;  // In factor/table.hpp.
}
struct ScalarTable;  // In abi/scalars.hpp.
struct MoveKernels;  // In move/table.hpp.

struct KernelTable {
  const char* name;
  const char* byte_products;  // The instruction behind int8 products, for `info`.
  bool prefers_one_stream;    // This CPU reads memory fastest in one place, with prefetching.
  CopyFn copy[5];             // By log2 of the element size.
  SwapFn swap[4];
  CastFn cast[kDTypeCount][kDTypeCount];
  const MapFn* map;  // By the position of its signature in generated/operations.hpp.
  const ScalarTable* scalars;
  const MoveKernels* move;
  ReduceKernel reduce[kReduceOpCount][kDTypeCount];
  ReduceKernel statistic[kStatisticOpCount][kDTypeCount];
  ReduceKernel scaled_product[kDTypeCount];
  AlongFn widening_sum[kDTypeCount];  // Narrow integers to 64 bits.
  AlongFn byte_dot[2][2];             // To 32 bits, by whether x and the weights are signed.
  DotKernel dots[kDTypeCount];
  GemmKernel gemm[kFormatCount];
  ThinFn thin[kDTypeCount][kMostThinRows];                  // By the type of b and rows - 1. Null for too many rows.
  Index thin_vectors;                                       // They need at least this many vectors of columns.
  const FewRowKernel* few_rows[kFormatCount][kDTypeCount];  // By the type of the panels.
  SettleFn settle[kSettlings];
  SelectKernels select;
  const factor::FactorTable* factor;
};

}  // namespace tc
