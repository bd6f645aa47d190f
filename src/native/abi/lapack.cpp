// LAPACK's large factorisations and solves, on our threads.
//
// In double precision they are those of factor/. These work in memory of their own, so after a failure, or for a matrix
// that is not finite, the bundled routine still finds its arguments untouched and gives LAPACK's own answer. In single
// precision LAPACK's recursive routines run, which spend their time in the products of blas.cpp.
#include <new>

#include "abi/fortran.hpp"
#include "factor/cholesky.hpp"
#include "factor/eigh.hpp"
#include "factor/householder.hpp"
#include "factor/lu.hpp"
#include "factor/svd.hpp"

namespace tc::abi {
namespace {

using factor::apply_reflectors;
using factor::copy;
using factor::Executor;
using factor::factorise_qr;
using factor::Matrix;

template <class T>
using Element = std::conditional_t<kIsComplex<T>, factor::Complex, double>;
template <class T>
using Work = factor::Owned<Element<T>, factor::kByColumns>;

constexpr int kQuery = -1;

template <class T>
Matrix<Element<T>> matrix(T* data, Index rows, Index cols, Index leading) {
  return {reinterpret_cast<Element<T>*>(data), rows, cols, 1, leading};
}

// Says whether `work` has succeeded, on a matrix of this shape.
template <class Task>
bool on_our_threads(Index m, Index n, const Task& work) {
  try {
    const Context context = context_for_libraries();
    Team team(context, factor::product_nanoseconds<double>(m, n, lesser(m, n)));
    return work(Executor(*context.kernels, team));
  } catch (const std::bad_alloc&) {
    return false;
  }
}

// `bundled(work, room)` calls the bundled routine. Its answer to a query checks the other arguments for us.
template <class T, class Bundled, class Ours>
void with_workspace(bool is_ours, T* work, Integer room, int* info, const Bundled& bundled, const Ours& ours) {
  if (is_ours && *room > 0) {
    bundled(work, &kQuery);
    if (*info != 0 || (*room >= std::real(work[0]) && ours())) return;
  }
  bundled(work, room);
}

template <class T>
int first_zero_on_diagonal(const T* a, int n, Index leading) {
  for (int i = 0; i < n; ++i) {
    if (a[i * (leading + 1)] == T{0}) return i + 1;
  }
  return 0;
}

template <class T>
void potrf(Letter part, Integer n, T* a, Integer lda, int* info) noexcept {
  static const Bundled<T> bundled("potrf"), recursive("potrf2");
  if (!is_large(*n, *n, *n / 3) || *lda < *n || !is_one_of(part, "LU")) return bundled(part, n, a, lda, info);
  if constexpr (kIsDouble<T>) {
    const auto work = [&](const Executor& executor) {
      const Work<T> memory(*n, *n);
      const Matrix<Element<T>> own = memory;
      const bool is_lower = upper(part) == 'L';
      const Matrix<Element<T>> given = matrix(a, *n, *n, *lda);
      if (!cholesky(executor, is_lower ? given : given.transpose(), is_lower ? own : own.transpose())) return false;
      if (std::isnan(factor::real(own(*n - 1, *n - 1)))) return false;
      executor.split(*n, 1, 64, factor::pass_nanoseconds<T>(*n, *n), [&](const Executor&, Index first, Index count) {
        for (Index j = first; j < first + count; ++j) {
          std::copy(own.at(is_lower ? j : 0, j), own.at(is_lower ? *n : j + 1, j), given.at(is_lower ? j : 0, j));
        }
      });
      *info = 0;
      return true;
    };
    if (!on_our_threads(*n, *n, work)) bundled(part, n, a, lda, info);
  } else {
    recursive(part, n, a, lda, info);
  }
}

template <class T>
void getrf(Integer m, Integer n, T* a, Integer lda, int* exchanges, int* info) noexcept {
  static const Bundled<T> bundled("getrf"), recursive("getrf2");
  if (!is_large(*m, *n, lesser(*m, *n) / 3) || *lda < *m) return bundled(m, n, a, lda, exchanges, info);
  if constexpr (kIsDouble<T>) {
    const auto work = [&](const Executor& executor) {
      const Matrix<Element<T>> given = matrix(a, *n, *n, *lda);
      factor::Lu<Element<T>>(executor, given).write_factors(executor, given, exchanges);
      *info = first_zero_on_diagonal(a, *n, *lda);
      return true;
    };
    if (*m == *n && on_our_threads(*n, *n, work)) return;
  }
  recursive(m, n, a, lda, exchanges, info);
}

bool takes_solve(int n, int columns, int lda, int ldb) {
  return is_large(n, columns, n / 2) && columns > 1 && lda >= n && ldb >= n;
}

template <class T>
void getrs(Letter op, Integer n, Integer columns, const T* a, Integer lda, Integer exchanges, T* b, Integer ldb,
           int* info) noexcept {
  static const Bundled<T> bundled("getrs"), exchange_rows("laswp");
  if (!takes_solve(*n, *columns, *lda, *ldb) || !is_one_of(op, "NTC")) {
    return bundled(op, n, columns, a, lda, exchanges, b, ldb, info);
  }
  const T one = 1;
  const int forwards = 1, backwards = -1;
  const bool is_direct = upper(op) == 'N';
  if (is_direct) exchange_rows(columns, b, ldb, &forwards, n, exchanges, &forwards);
  for (const bool is_lower : {is_direct, !is_direct}) {
    trsm<T>("L", is_lower ? "L" : "U", op, is_lower ? "U" : "N", n, columns, &one, a, lda, b, ldb);
  }
  if (!is_direct) exchange_rows(columns, b, ldb, &forwards, n, exchanges, &backwards);
  *info = 0;
}

template <class T>
void gesv(Integer n, Integer columns, T* a, Integer lda, int* exchanges, T* b, Integer ldb, int* info) noexcept {
  static const Bundled<T> bundled("gesv");
  if (!is_large(*n, *columns, *n / 2) && !is_large(*n, *n, *n / 3))
    return bundled(n, columns, a, lda, exchanges, b, ldb, info);
  if (*columns < 1 || *lda < *n || *ldb < *n) return bundled(n, columns, a, lda, exchanges, b, ldb, info);
  getrf(n, n, a, lda, exchanges, info);
  if (*info == 0) getrs<T>("N", n, columns, a, lda, exchanges, b, ldb, info);
}

template <class T>
void trtrs(Letter part, Letter op, Letter diagonal, Integer n, Integer columns, const T* a, Integer lda, T* b,
           Integer ldb, int* info) noexcept {
  static const Bundled<T> bundled("trtrs");
  if (!takes_solve(*n, *columns, *lda, *ldb) || !is_one_of(part, "LU") || !is_one_of(op, "NTC") ||
      !is_one_of(diagonal, "NU")) {
    return bundled(part, op, diagonal, n, columns, a, lda, b, ldb, info);
  }
  const T one = 1;
  *info = upper(diagonal) == 'N' ? first_zero_on_diagonal(a, *n, *lda) : 0;
  if (*info == 0) trsm<T>("L", part, op, diagonal, n, columns, &one, a, lda, b, ldb);
}

bool is_worth_copying(int m, int n) { return is_large(m, n, lesser(m, n)) && lesser(m, n) >= 16; }

template <class T>
void geqrf(Integer m, Integer n, T* a, Integer lda, T* taus, T* work, Integer room, int* info) noexcept {
  static const Bundled<T> bundled("geqrf");
  const auto ours = [&](const Executor& executor) {
    const Work<T> own(*m, *n);
    copy<Element<T>>(executor, own, matrix(a, *m, *n, *lda));
    factorise_qr<Element<T>>(executor, own, reinterpret_cast<Element<T>*>(taus));
    const Matrix<Element<T>> factors = own;
    for (Index i = 0; i < lesser(*m, *n); ++i) {
      if (!std::isfinite(factor::real(factors(i, i)))) return false;
    }
    copy<Element<T>>(executor, matrix(a, *m, *n, *lda), own);
    return true;
  };
  with_workspace(
      is_worth_copying(*m, *n), work, room, info, [&](T* w, Integer r) { bundled(m, n, a, lda, taus, w, r, info); },
      [&] { return on_our_threads(*m, *n, ours); });
}

template <class T>
void ungqr(Integer m, Integer n, Integer k, T* a, Integer lda, T* taus, T* work, Integer room, int* info) noexcept {
  static const Bundled<T> bundled(kIsComplex<T> ? "ungqr" : "orgqr");
  const auto ours = [&](const Executor& executor) {
    const Work<T> q(*m, *n);
    set_identity(q);
    const factor::Reflectors<Element<T>> reflectors = {matrix(a, *m, *k, *lda), reinterpret_cast<Element<T>*>(taus)};
    apply_reflectors<Element<T>>(executor, reflectors, factor::kDirect, q, factor::kIdentity);
    copy<Element<T>>(executor, matrix(a, *m, *n, *lda), q);
    return true;
  };
  with_workspace(
      is_worth_copying(*m, *k), work, room, info, [&](T* w, Integer r) { bundled(m, n, k, a, lda, taus, w, r, info); },
      [&] { return on_our_threads(*m, *n, ours); });
}

// All the eigenvalues, and the vectors if they are asked for. Those may take the place of `a`.
template <class T>
bool whole_spectrum(Letter job, Letter part, int n, T* a, int lda, double* values, T* vectors, int ldv) {
  return on_our_threads(n, n, [&](const Executor& executor) {
    const bool has_vectors = upper(job) == 'V';
    const factor::Owned<Element<T>, factor::kByRows> own(has_vectors ? n : 0, n);
    const Matrix<Element<T>> given = matrix(a, n, n, lda);
    Matrix<Element<T>> wanted = own;
    if (!has_vectors) wanted.data = nullptr;
    eigh(executor, upper(part) == 'L' ? given : given.adjoint(), matrix(values, n, 1, 1), wanted);
    if (std::isnan(values[0])) return false;
    if (has_vectors) copy<Element<T>>(executor, matrix(vectors, n, n, ldv), own);
    return true;
  });
}

// The routines for complex matrices have another workspace, of real numbers. `Rest` stands for all after the first.
template <class T, class... Rest>
struct Spectra {
  // A query has put the least size of each at its start.
  static bool have_room() { return true; }
  template <class Item, class... Others>
  static bool have_room(const Item* least, Integer room, Others... others) {
    return *room >= *least && have_room(others...);
  }

  static void heevd(Letter job, Letter part, Integer n, T* a, Integer lda, double* values, T* work, Integer room,
                    Rest... rest, int* info) noexcept {
    static const Bundled<T> bundled(kIsComplex<T> ? "heevd" : "syevd");
    with_workspace(
        is_worth_copying(*n, *n), work, room, info,
        [&](T* w, Integer r) { bundled(job, part, n, a, lda, values, w, r, rest..., info); },
        [&] { return have_room(rest...) && whole_spectrum(job, part, *n, a, *lda, values, a, *lda); });
  }

  static void heevr(Letter job, Letter range, Letter part, Integer n, T* a, Integer lda, const double* low,
                    const double* high, Integer first, Integer last, const double* tolerance, int* found,
                    double* values, T* vectors, Integer ldv, int* supports, T* work, Integer room, Rest... rest,
                    int* info) noexcept {
    static const Bundled<T> bundled(kIsComplex<T> ? "heevr" : "syevr");
    const auto theirs = [&](T* w, Integer r) {
      bundled(job, range, part, n, a, lda, low, high, first, last, tolerance, found, values, vectors, ldv, supports, w,
              r, rest..., info);
    };
    const auto ours = [&] {
      if (!have_room(rest...) || !whole_spectrum(job, part, *n, a, *lda, values, vectors, *ldv)) return false;
      *found = *n;
      for (int i = 0; upper(job) == 'V' && i < 2 * *n; ++i) supports[i] = i % 2 ? *n : 1;
      return true;
    };
    with_workspace(is_worth_copying(*n, *n) && upper(range) == 'A', work, room, info, theirs, ours);
  }
};

template <class T, class... Rest>
struct SingularValues {
  static void gesdd(Letter job, Integer m, Integer n, T* a, Integer lda, double* values, T* u, Integer ldu, T* vh,
                    Integer ldvh, T* work, Integer room, Rest... rest, int* info) noexcept {
    static const Bundled<T> bundled("gesdd");
    const auto ours = [&](const Executor& executor) {
      const Index least = lesser(*m, *n), left = upper(job) == 'A' ? *m : least, right = upper(job) == 'A' ? *n : least;
      const bool has_vectors = upper(job) != 'N';
      // The transposes lie in rows, as the results of `svd` do.
      const auto ut = matrix(has_vectors ? u : nullptr, *m, left, *ldu).transpose();
      const auto vht = matrix(has_vectors ? vh : nullptr, right, *n, *ldvh).transpose();
      return svd(executor, matrix(a, *m, *n, *lda).transpose(), vht, matrix(values, least, 1, 1), ut) &&
             !std::isnan(values[0]);
    };
    with_workspace(
        is_worth_copying(*m, *n) && is_one_of(job, "ASN"), work, room, info,
        [&](T* w, Integer r) { bundled(job, m, n, a, lda, values, u, ldu, vh, ldvh, w, r, rest..., info); },
        [&] { return on_our_threads(*m, *n, ours); });
  }
};

template <class T>
void add_for(Routines& routines) {
  add<T>(routines, "potrf", potrf<T>);
  add<T>(routines, "getrf", getrf<T>);
  add<T>(routines, "getrs", getrs<T>);
  add<T>(routines, "gesv", gesv<T>);
  add<T>(routines, "trtrs", trtrs<T>);
  if constexpr (kIsDouble<T>) {
    using Eigen =
        std::conditional_t<kIsComplex<T>, Spectra<T, double*, Integer, int*, Integer>, Spectra<T, int*, Integer>>;
    using Singular = std::conditional_t<kIsComplex<T>, SingularValues<T, double*, int*>, SingularValues<T, int*>>;
    add<T>(routines, "geqrf", geqrf<T>);
    add<T>(routines, kIsComplex<T> ? "ungqr" : "orgqr", ungqr<T>);
    add<T>(routines, kIsComplex<T> ? "heevd" : "syevd", Eigen::heevd);
    add<T>(routines, kIsComplex<T> ? "heevr" : "syevr", Eigen::heevr);
    add<T>(routines, "gesdd", Singular::gesdd);
  }
}

}  // namespace

void add_lapack(Routines& routines) {
  add_for<float>(routines);
  add_for<double>(routines);
  add_for<std::complex<float>>(routines);
  add_for<std::complex<double>>(routines);
}

}  // namespace tc::abi
