#include "blas/cblas.hpp"

#include <algorithm>
#include <complex>
#include <cstring>
#include <limits>
#include <optional>

#include "map/map.hpp"
#include "runtime/loops.hpp"
#include "runtime/system.hpp"
#include "runtime/team.hpp"

namespace tc {
namespace {

// Builds of BLAS decorate their symbols, and no build promises its choice.
struct Naming {
  const char *prefix, *suffix;
  bool wide;  // Its integers have 64 bits.
};
constexpr Naming kNamings[] = {
    {"scipy_", "64_", true}, {"", "64_", true}, {"", "$NEWLAPACK$ILP64", true}, {"scipy_", "", false}, {"", "", false},
};

// A type's place in the order of BLAS's prefixes s, d, c and z, or -1.
constexpr int slot_of(DType dtype) {
  return dtype == kFloat32 ? 0 : dtype == kFloat64 ? 1 : dtype == kComplex64 ? 2 : dtype == kComplex128 ? 3 : -1;
}

// By slot.
struct Library {
  void *gemm[4], *gemv[4], *dot[4];
  bool wide;
};
std::optional<Library> library;

constexpr int kRowMajor = 101, kAsIs = 111, kTransposed = 112;

struct BlasMatrix {
  int form;
  Index leading;
};

std::optional<BlasMatrix> layout_of(Index rows, Index cols, Index row, Index col, Index size) {
  const auto leading = [&](Index lines, Index stride, Index length) {
    return lines == 1 ? length : stride % size == 0 && stride / size >= length ? stride / size : 0;
  };
  if (const Index n = leading(rows, row, cols); n && (cols == 1 || col == size)) return BlasMatrix{kAsIs, n};
  if (const Index n = leading(cols, col, rows); n && (rows == 1 || row == size)) return BlasMatrix{kTransposed, n};
  return std::nullopt;
}

struct BlasProduct {
  DType dtype;
  Index m, n, k;
  BlasMatrix a, b, c;
  const char *alpha, *beta;  // Null means 1.
  bool adds;
};

template <class T, class Int>
void call_blas(const BlasProduct& product, const char* a, const char* b, char* c) {
  constexpr bool kReal = std::is_floating_point_v<T>;
  using Scalar = std::conditional_t<kReal, T, const T*>;
  T scalars[2] = {1, product.adds ? T{1} : T{0}};
  if (product.alpha) std::memcpy(static_cast<void*>(scalars), product.alpha, sizeof(T));
  if (product.beta && product.adds) std::memcpy(static_cast<void*>(scalars + 1), product.beta, sizeof(T));
  const auto scalar = [&](int i) -> Scalar {
    if constexpr (kReal) {
      return scalars[i];
    } else {
      return scalars + i;
    }
  };
  const int slot = slot_of(product.dtype);
  const Int m = static_cast<Int>(product.m), n = static_cast<Int>(product.n), k = static_cast<Int>(product.k);
  const Int lda = static_cast<Int>(product.a.leading), ldb = static_cast<Int>(product.b.leading);
  const Int ldc = static_cast<Int>(product.c.leading);
  // The steps of a as one row, and of b as one column.
  const Int a_step = product.a.form == kAsIs ? 1 : lda, b_step = product.b.form == kAsIs ? ldb : 1;

  using Gemv = void(int, int, Int, Int, Scalar, const char*, Int, const char*, Int, Scalar, char*, Int);
  using Gemm = void(int, int, int, Int, Int, Int, Scalar, const char*, Int, const char*, Int, Scalar, char*, Int);
  const auto gemv = reinterpret_cast<Gemv*>(library->gemv[slot]);
  if (m == 1 && n == 1 && !product.alpha && !product.adds) {
    if constexpr (kReal) {
      const T sum =
          reinterpret_cast<T (*)(Int, const char*, Int, const char*, Int)>(library->dot[slot])(k, a, a_step, b, b_step);
      std::memcpy(c, &sum, sizeof sum);
    } else {
      reinterpret_cast<void (*)(Int, const char*, Int, const char*, Int, char*)>(library->dot[slot])(k, a, a_step, b,
                                                                                                     b_step, c);
    }
  } else if (n == 1) {
    const bool as_is = product.a.form == kAsIs;
    gemv(kRowMajor, product.a.form, as_is ? m : k, as_is ? k : m, scalar(0), a, lda, b, b_step, scalar(1), c, ldc);
  } else if (m == 1) {
    const bool as_is = product.b.form == kAsIs;
    gemv(kRowMajor, as_is ? kTransposed : kAsIs, as_is ? k : n, as_is ? n : k, scalar(0), b, ldb, a, a_step, scalar(1),
         c, 1);
  } else {
    reinterpret_cast<Gemm*>(library->gemm[slot])(kRowMajor, product.a.form, product.b.form, m, n, k, scalar(0), a, lda,
                                                 b, ldb, scalar(1), c, ldc);
  }
}

template <class Int>
auto* caller_for(DType dtype) {
  constexpr decltype(&call_blas<float, Int>) callers[] = {call_blas<float, Int>, call_blas<double, Int>,
                                                          call_blas<std::complex<float>, Int>,
                                                          call_blas<std::complex<double>, Int>};
  return callers[slot_of(dtype)];
}

// An operand as a stack of matrices. A vector lacks its rows or its columns, which then count as one.
struct BlasStack {
  BlasStack(const View& x, bool has_rows, bool has_cols) : outer(x) {
    outer.ndim -= has_rows + has_cols;
    const int row_axis = outer.ndim, col_axis = x.ndim - 1;
    rows = has_rows ? x.shape[row_axis] : 1;
    cols = has_cols ? x.shape[col_axis] : 1;
    layout =
        layout_of(rows, cols, has_rows ? x.strides[row_axis] : 0, has_cols ? x.strides[col_axis] : 0, size_of(x.dtype));
  }

  View outer;
  Index rows, cols;
  std::optional<BlasMatrix> layout;
};

bool is_plain(const View& view, DType dtype) {
  auto bits = reinterpret_cast<Index>(view.data);
  for (int i = 0; i < view.ndim; ++i) bits |= view.shape[i] == 0 ? 1 : view.strides[i];
  return holds(view, dtype) && bits % (size_of(dtype) / (is_complex(dtype) ? 2 : 1)) == 0;
}

// BLAS skips the product when alpha is zero, and with it the NaN that zero times infinity must give.
bool is_zero(const char* scalar, DType dtype) {
  const Index part = size_of(dtype) / (is_complex(dtype) ? 2 : 1);
  int bits = 0;
  for (Index i = 0; i < size_of(dtype); ++i) bits |= scalar[i] & (i % part == part - 1 ? 0x7f : 0xff);
  return bits == 0;
}

}  // namespace

std::string find_blas(const char* path) {
  for (const Naming& naming : kNamings) {
    bool complete = true;
    const auto find = [&](const std::string& name) {
      void* symbol = system::find_symbol(path, (naming.prefix + name + naming.suffix).c_str());
      complete &= symbol != nullptr;
      return symbol;
    };
    Library found = {{}, {}, {}, naming.wide};
    for (int i = 0; i < 4; ++i) {
      const std::string stem = std::string("cblas_") + "sdcz"[i];
      found.gemm[i] = find(stem + "gemm");
      found.gemv[i] = find(stem + "gemv");
      found.dot[i] = find(stem + (i < 2 ? "dot" : "dotu_sub"));
    }
    if (!complete) continue;
    library = found;
    if (void* config = find("openblas_get_config")) return reinterpret_cast<const char* (*)()>(config)();
    return "NumPy's own CBLAS, which np.show_config() names";
  }
  return {};
}

bool blas_matmul(const Context& context, DType compute, const View& a, const View& b, const View& out,
                 const Epilogue& epilogue) {
  if (epilogue.alphas || epilogue.betas) return false;
  if (!library || slot_of(compute) < 0 || (epilogue.alpha && is_zero(epilogue.alpha, compute))) return false;
  if (!is_plain(a, compute) || !is_plain(b, compute) || !is_plain(out, compute)) return false;
  const BlasStack left(a, a.ndim > 1, true), right(b, true, b.ndim > 1), result(out, a.ndim > 1, b.ndim > 1);
  const auto la = left.layout, lb = right.layout, lc = result.layout;
  if (!la || !lb || !lc || lc->form != kAsIs) return false;
  const BlasProduct product = {compute, left.rows, right.cols,     left.cols,     *la,
                               *lb,     *lc,       epilogue.alpha, epilogue.beta, epilogue.addend != nullptr};
  const Index largest = std::max({product.m, product.n, product.k, la->leading, lb->leading, lc->leading});
  if (!library->wide && largest > std::numeric_limits<int>::max()) return false;

  if (epilogue.addend && epilogue.addend->data != out.data) assign(context, *epilogue.addend, out);
  Loops<3> stack;
  for (int i = 0, ndim = result.outer.ndim; i < ndim; ++i) {
    stack.push({out.shape[i],
                {broadcast_stride(left.outer, i, ndim), broadcast_stride(right.outer, i, ndim), out.strides[i]}});
  }
  const auto caller = library->wide ? caller_for<std::int64_t>(compute) : caller_for<int>(compute);
  // BLAS brings its own threads. The team of one is there to watch for an interrupt between matrices.
  const Context alone = {context.kernels, 1, false, context.interrupted};
  Team(alone, static_cast<double>(stack.size()) * static_cast<double>(product.m * product.n) *
                  static_cast<double>(product.k) / 20)
      .run(stack.size(), [&](Index i) {
        const auto at = stack.offsets(i);
        caller(product, a.data + at[0], b.data + at[1], out.data + at[2]);
      });
  return true;
}

}  // namespace tc
