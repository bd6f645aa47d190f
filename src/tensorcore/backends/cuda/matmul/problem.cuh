// What a matmul kernel is asked, and which part of it falls to a block. problem.py repeats these layouts.

constexpr int kStackAxes = 3;

// Strides count bytes.
struct Matrices {
  char* start;
  long long stack_strides[kStackAxes];
  long long row_stride, column_stride;
};

struct Problem {
  Matrices a, b, out, addend;
  unsigned stack[kStackAxes];
  int rows, columns, depth;

  __device__ __forceinline__ const Problem& at(char* left, char* right, char* result, char* terms) {
    a.start = left;
    b.start = right;
    out.start = result;
    addend.start = terms;
    return *this;
  }
};

// Blocks that run together go down this many tiles before they go across, so that they share both operands in L2.
constexpr unsigned kBandHeight = 8;

template <int kRows, int kColumns>
struct Tile {
  unsigned matrix[kStackAxes];
  int row, column;
  int rows, columns;  // Fewer than kRows and kColumns at the result's edges.

  __device__ __forceinline__ explicit Tile(const Problem& problem) {
    const unsigned down = (problem.rows + kRows - 1) / kRows, across = (problem.columns + kColumns - 1) / kColumns;
    unsigned number = blockIdx.x / (down * across);
#pragma unroll
    for (int axis = kStackAxes - 1; axis >= 0; --axis) {
      matrix[axis] = number % problem.stack[axis];
      number /= problem.stack[axis];
    }
    const unsigned tile = blockIdx.x % (down * across);
    const unsigned top = tile / (kBandHeight * across) * kBandHeight, in_band = tile % (kBandHeight * across);
    const unsigned height = min(kBandHeight, down - top);
    row = (top + in_band % height) * kRows;
    column = in_band / height * kColumns;
    rows = min(kRows, problem.rows - row);
    columns = min(kColumns, problem.columns - column);
  }

  // The address of an element of this block's matrix.
  __device__ __forceinline__ char* in(const Matrices& x, int i, int j) const {
    long long offset = i * x.row_stride + j * x.column_stride;
#pragma unroll
    for (int axis = 0; axis < kStackAxes; ++axis) offset += matrix[axis] * x.stack_strides[axis];
    return x.start + offset;
  }
};
