// BLAS's large products and triangular solves, on our threads; and its sums of magnitudes, whose bundled kernels give
// bits that depend on the address. BLAS has no way to tell of a lack of memory, so that ends the process, as in
// OpenBLAS.
#include "abi/fortran.hpp"
#include "gemm/matmul.hpp"
#include "runtime/team.hpp"

namespace tc::abi {
namespace {

// A triangle up to this size is the bundled routine's, on strips of this width.
constexpr int kLeafSize = 48, kStripWidth = 192;
constexpr int kPanelWidth = 256;  // Of a symmetric result.

template <class T>
constexpr DType kDType = kIsComplex<T>  ? (kIsDouble<T> ? kComplex128 : kComplex64)
                         : kIsDouble<T> ? kFloat64
                                        : kFloat32;

// op(a), for an `a` that lies in columns.
template <class T>
struct Factor {
  const T* data;
  int leading;
  char op;

  Factor from(Index i, Index j) const { return {data + (op == 'N' ? i + j * leading : j + i * leading), leading, op}; }
  bool fits(int rows, int cols) const { return is_one_of(&op, "NTC") && leading >= (op == 'N' ? rows : cols); }
};

template <class T>
class MatrixView {
 public:
  MatrixView(Factor<T> x, Index rows, Index cols)
      : shape_{rows, cols}, strides_{sizeof(T), x.leading * Index{sizeof(T)}} {
    if constexpr (kIsComplex<T>) {
      if (x.op == 'C') {
        conjugates_.resize(static_cast<std::size_t>(rows * cols));
        for (Index i = 0; i < rows; ++i) {
          for (Index j = 0; j < cols; ++j) conjugates_[i * cols + j] = std::conj(x.data[i * x.leading + j]);
        }
        x.data = conjugates_.data();
        strides_[1] = cols * Index{sizeof(T)};
      }
    }
    if (x.op != 'N') std::swap(strides_[0], strides_[1]);
    view = {reinterpret_cast<char*>(const_cast<T*>(x.data)), kDType<T>, false, 2, shape_, strides_};
  }
  MatrixView(const MatrixView&) = delete;

  View view;

 private:
  Index shape_[2], strides_[2];
  std::vector<T> conjugates_;
};

template <class T>
void multiply_views(T alpha, const View& a, const View& b, T beta, const View& c) {
  Epilogue epilogue;
  if (alpha != T{1}) epilogue.alpha = reinterpret_cast<const char*>(&alpha);
  if (beta != T{0}) epilogue.addend = &c;
  if (beta != T{0} && beta != T{1}) epilogue.beta = reinterpret_cast<const char*>(&beta);
  matmul(context_for_libraries(), kDType<T>, a, b, c, epilogue);
}

// c = alpha a b + beta c.
template <class T>
void multiply(int m, int n, int k, T alpha, Factor<T> a, Factor<T> b, T beta, T* c, int ldc) {
  if (is_large(m, n, k) && alpha != T{0} && a.fits(m, k) && b.fits(k, n) && ldc >= m) {
    const MatrixView<T> left(a, m, k), right(b, k, n), out({c, ldc, 'N'}, m, n);
    return multiply_views(alpha, left.view, right.view, beta, out.view);
  }
  static const Bundled<T> bundled("gemm");
  bundled(&a.op, &b.op, &m, &n, &k, &alpha, a.data, &a.leading, b.data, &b.leading, &beta, c, &ldc);
}

template <class T>
void gemm(Letter op_a, Letter op_b, Integer m, Integer n, Integer k, const T* alpha, const T* a, Integer lda,
          const T* b, Integer ldb, const T* beta, T* c, Integer ldc) noexcept {
  multiply<T>(*m, *n, *k, *alpha, {a, *lda, upper(op_a)}, {b, *ldb, upper(op_b)}, *beta, c, *ldc);
}

template <class T, class Scalar = std::conditional_t<kIsComplex<T>, const T*, T>>
void cblas_gemm(int order, int op_a, int op_b, int m, int n, int k, Scalar alpha, const T* a, int lda, const T* b,
                int ldb, Scalar beta, T* c, int ldc) noexcept {
  constexpr int kByRows = 101, kByColumns = 102, kFirstOp = 111;
  const auto letter = [](int op) { return op >= kFirstOp && op <= kFirstOp + 2 ? "NTC"[op - kFirstOp] : '?'; };
  const Factor<T> left = {a, lda, letter(op_a)}, right = {b, ldb, letter(op_b)};
  if (!is_large(m, n, k) || left.op == '?' || right.op == '?' || (order != kByRows && order != kByColumns)) {
    static void* const bundled = bundle::find("cblas_" + name_for<T>("gemm"));
    return reinterpret_cast<decltype(&cblas_gemm<T>)>(bundled)(order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta,
                                                               c, ldc);
  }
  const auto value = [](Scalar x) {
    if constexpr (kIsComplex<T>) {
      return *x;
    } else {
      return x;
    }
  };
  if (order == kByRows) return multiply(n, m, k, value(alpha), right, left, value(beta), c, ldc);
  multiply(m, n, k, value(alpha), left, right, value(beta), c, ldc);
}

template <class T>
void gemv(Letter op, Integer m, Integer n, const T* alpha, const T* a, Integer lda, const T* x, Integer x_step,
          const T* beta, T* y, Integer y_step) noexcept {
  const Factor<T> matrix = {a, *lda, upper(op)};
  const int rows = matrix.op == 'N' ? *m : *n, cols = matrix.op == 'N' ? *n : *m;
  const bool is_plain = *x_step > 0 && *y_step > 0 && *alpha != T{0} && !(kIsComplex<T> && matrix.op == 'C');
  if (!is_large(rows, cols, 1) || !is_plain || !matrix.fits(rows, cols)) {
    static const Bundled<T> bundled("gemv");
    return bundled(op, m, n, alpha, a, lda, x, x_step, beta, y, y_step);
  }
  const Index lengths[] = {cols, rows}, strides[] = {*x_step * Index{sizeof(T)}, *y_step * Index{sizeof(T)}};
  const auto vector = [&](const T* data, int which) {
    return View{reinterpret_cast<char*>(const_cast<T*>(data)), kDType<T>, false, 1, lengths + which, strides + which};
  };
  multiply_views(*alpha, MatrixView<T>(matrix, rows, cols).view, vector(x, 0), *beta, vector(y, 1));
}

// Solves or multiplies by a triangle. It is halved until nearly all the work is in products.
template <class T, bool Solves>
struct Triangular {
  char side, part, diagonal;
  Factor<T> a;
  int width;  // The length of b's other axis.
  T* b;
  int ldb;

  static const Bundled<T>& bundled() {
    static const Bundled<T> routine(Solves ? "trsm" : "trmm");
    return routine;
  }

  T* b_at(Index along, Index across) const { return b + (side == 'L' ? along + across * ldb : across + along * ldb); }

  void run_leaf(int first, int size, T alpha) const {
    const Context context = context_for_libraries();
    Team team(context, 0.1 * size * size * width);
    team.run(ceil_div(width, kStripWidth), [&](Index strip) {
      const int count = static_cast<int>(lesser(kStripWidth, width - strip * kStripWidth));
      bundled()(&side, &part, &a.op, &diagonal, side == 'L' ? &size : &count, side == 'L' ? &count : &size, &alpha,
                a.from(first, first).data, &a.leading, b_at(first, strip * kStripWidth), &ldb);
    });
  }

  void run(int first, int size, T alpha) const {
    if (size <= kLeafSize) return run_leaf(first, size, alpha);
    // The `source` half of b reaches the `target` half through the block off the diagonal.
    const int half = static_cast<int>(round_up(size / 2, kLeafSize / 2));
    const bool is_lower = (part == 'L') == (a.op == 'N'), source_leads = is_lower == (side == 'L');
    const int source = source_leads ? first : first + half, sources = source_leads ? half : size - half;
    const int target = source_leads ? first + half : first, targets = size - sources;
    const auto update = [&](T factor, T beta) {
      const Factor<T> known = {b_at(source, 0), ldb, 'N'};
      if (side == 'L')
        return multiply(targets, width, sources, factor, a.from(target, source), known, beta, b_at(target, 0), ldb);
      multiply(width, targets, sources, factor, known, a.from(source, target), beta, b_at(target, 0), ldb);
    };
    if (Solves) {
      run(source, sources, alpha);
      update(T{-1}, alpha);
      run(target, targets, T{1});
    } else {
      run(target, targets, alpha);
      update(alpha, T{1});
      run(source, sources, alpha);
    }
  }

  static void call(Letter side, Letter part, Letter op, Letter diagonal, Integer m, Integer n, const T* alpha,
                   const T* a, Integer lda, T* b, Integer ldb) noexcept {
    const int size = upper(side) == 'L' ? *m : *n, width = upper(side) == 'L' ? *n : *m;
    const Factor<T> triangle = {a, *lda, upper(op)};
    if (!is_large(size, width, size / 2) || *alpha == T{0} || !is_one_of(side, "LR") || !is_one_of(part, "LU") ||
        !is_one_of(diagonal, "NU") || !triangle.fits(size, size) || *ldb < *m) {
      return bundled()(side, part, op, diagonal, m, n, alpha, a, lda, b, ldb);
    }
    Triangular{upper(side), upper(part), upper(diagonal), triangle, width, b, *ldb}.run(0, size, *alpha);
  }
};

// One triangle of c = alpha a bᴴ + beta c, in panels of columns. Its diagonal is made real.
template <class T>
void update_triangle(char part, char op, int n, int k, T alpha, Factor<T> a, Factor<T> b, Real<T> beta, T* c, int ldc) {
  a.op = op;
  b.op = op != 'N' ? 'N' : kIsComplex<T> ? 'C' : 'T';
  std::vector<T> square(static_cast<std::size_t>(lesser(n, kPanelWidth) * lesser(n, kPanelWidth)));
  for (int first = 0; first < n; first += kPanelWidth) {
    const int size = std::min(kPanelWidth, n - first);
    const int start = part == 'L' ? first + size : 0, rows = part == 'L' ? n - start : first;
    T* const panel = c + Index{first} * ldc;
    if (rows) multiply<T>(rows, size, k, alpha, a.from(start, 0), b.from(0, first), beta, panel + start, ldc);
    multiply<T>(size, size, k, alpha, a.from(first, 0), b.from(0, first), 0, square.data(), size);
    for (Index j = 0; j < size; ++j) {
      T* const column = panel + j * ldc + first;
      const T* const sums = square.data() + j * size;
      for (Index i = part == 'L' ? j : 0; i < (part == 'L' ? size : j + 1); ++i) {
        column[i] = beta == 0 ? sums[i] : sums[i] + beta * column[i];
      }
      if (kIsComplex<T>) column[j] = std::real(column[j]);
    }
  }
}

template <class T>
bool takes_update(Letter part, Letter op, int n, int k, Factor<T> a, int ldc) {
  return is_large(n, k, n / 2) && is_one_of(part, "LU") && is_one_of(op, kIsComplex<T> ? "NC" : "NTC") &&
         a.fits(n, k) && ldc >= n;
}

// syrk for a real type, and herk for a complex one.
template <class T>
void herk(Letter part, Letter op, Integer n, Integer k, const Real<T>* alpha, const T* a, Integer lda,
          const Real<T>* beta, T* c, Integer ldc) noexcept {
  static const Bundled<T> bundled(kIsComplex<T> ? "herk" : "syrk");
  const Factor<T> x = {a, *lda, upper(op)};
  if (*alpha == 0 || !takes_update(part, op, *n, *k, x, *ldc))
    return bundled(part, op, n, k, alpha, a, lda, beta, c, ldc);
  update_triangle<T>(upper(part), x.op, *n, *k, *alpha, x, x, *beta, c, *ldc);
}

template <class T>
void her2k(Letter part, Letter op, Integer n, Integer k, const T* alpha, const T* a, Integer lda, const T* b,
           Integer ldb, const Real<T>* beta, T* c, Integer ldc) noexcept {
  static const Bundled<T> bundled(kIsComplex<T> ? "her2k" : "syr2k");
  const Factor<T> x = {a, *lda, upper(op)}, y = {b, *ldb, upper(op)};
  if (*alpha == T{0} || !takes_update(part, op, *n, *k, x, *ldc) || !y.fits(*n, *k)) {
    return bundled(part, op, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  }
  T conjugate = *alpha;
  if constexpr (kIsComplex<T>) conjugate = std::conj(conjugate);
  update_triangle<T>(upper(part), x.op, *n, *k, *alpha, x, y, *beta, c, *ldc);
  update_triangle<T>(upper(part), x.op, *n, *k, conjugate, y, x, 1, c, *ldc);
}

template <class T>
Real<T> cblas_asum(int n, const T* x, int step) noexcept {
  constexpr int kLanes = 8;
  const auto size = [&](Index i) { return std::abs(std::real(x[i * step])) + std::abs(std::imag(x[i * step])); };
  Real<T> sums[kLanes] = {};
  if (step <= 0) return 0;
  Index i = 0;
  for (; i + kLanes <= n; i += kLanes) {
    for (int lane = 0; lane < kLanes; ++lane) sums[lane] += size(i + lane);
  }
  for (int lane = 0; i < n; ++i, ++lane) sums[lane] += size(i);
  return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

template <class T>
Real<T> asum(Integer n, const T* x, Integer step) noexcept {
  return cblas_asum(*n, x, *step);
}

template <class T>
void add_for(Routines& routines) {
  add<T>(routines, "gemm", gemm<T>);
  add<T>(routines, "gemv", gemv<T>);
  add<T>(routines, "trsm", Triangular<T, true>::call);
  add<T>(routines, "trmm", Triangular<T, false>::call);
  add<T>(routines, kIsComplex<T> ? "herk" : "syrk", herk<T>);
  add<T>(routines, kIsComplex<T> ? "her2k" : "syr2k", her2k<T>);
  const std::string sum = (kIsComplex<T> ? name_for<Real<T>>("") : "") + name_for<T>("asum");
  routines.emplace_back(sum + "_", reinterpret_cast<void*>(asum<T>));
  routines.emplace_back("cblas_" + sum, reinterpret_cast<void*>(cblas_asum<T>));
  routines.emplace_back("cblas_" + name_for<T>("gemm"), reinterpret_cast<void*>(cblas_gemm<T>));
}

}  // namespace

template <class T>
void trsm(Letter side, Letter part, Letter op, Letter diagonal, Integer m, Integer n, const T* alpha, const T* a,
          Integer lda, T* b, Integer ldb) noexcept {
  Triangular<T, true>::call(side, part, op, diagonal, m, n, alpha, a, lda, b, ldb);
}

#define TC_TRSM(T)                                                                                      \
  template void trsm(Letter, Letter, Letter, Letter, Integer, Integer, const T*, const T*, Integer, T*, \
                     Integer) noexcept
TC_TRSM(float);
TC_TRSM(double);
TC_TRSM(std::complex<float>);
TC_TRSM(std::complex<double>);

void add_blas(Routines& routines) {
  add_for<float>(routines);
  add_for<double>(routines);
  add_for<std::complex<float>>(routines);
  add_for<std::complex<double>>(routines);
}

}  // namespace tc::abi
