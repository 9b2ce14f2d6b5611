#include "lapack/lapack.hpp"

#include <algorithm>
#include <cctype>
#include <tuple>
#include <type_traits>

namespace suanzi::lapack {
namespace {

using Complex64 = std::complex<float>;
using Complex128 = std::complex<double>;
using Int = const int*;
using Flag = const char*;

}  // namespace

// Routines in Fortran also take the length of each flag.
template <class T>
using RealGeev = void(Flag, Flag, Int, T*, Int, T*, T*, T*, Int, T*, Int, T*, Int, int*, size_t, size_t);
template <class T>
using ComplexGeev = void(Flag, Flag, Int, T*, Int, T*, T*, Int, T*, Int, T*, Int, typename T::value_type*, int*, size_t,
                         size_t);
template <class T>
using Getrf = void(Int, Int, T*, Int, int*, int*);
template <class T>
using Getrs = void(Flag, Int, Int, const T*, Int, Int, T*, Int, int*);
template <class T>
using Laswp = void(Int, T*, Int, Int, Int, Int, Int);
template <class T>
using Trsm = void(Flag, Flag, Flag, Flag, Int, Int, const T*, const T*, Int, T*, Int);
template <class T>
using Gemm = void(Flag, Flag, Int, Int, Int, const T*, const T*, Int, const T*, Int, const T*, T*, Int);
template <class T>
using Lanv2 = void(T*, T*, T*, T*, T*, T*, T*, T*, T*, T*);
template <class T>
using Rot = void(Int, T*, Int, T*, Int, const T*, const T*);

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses, readability-identifier-naming)
#define SUANZI_DECLARE(prefix, T, Geev) \
  extern "C" Geev<T> prefix##geev_;     \
  extern "C" Getrf<T> prefix##getrf_;   \
  extern "C" Getrs<T> prefix##getrs_;   \
  extern "C" Laswp<T> prefix##laswp_;   \
  extern "C" Trsm<T> prefix##trsm_;     \
  extern "C" Gemm<T> __real_##prefix##gemm_;
SUANZI_DECLARE(s, float, RealGeev)
SUANZI_DECLARE(d, double, RealGeev)
SUANZI_DECLARE(c, Complex64, ComplexGeev)
SUANZI_DECLARE(z, Complex128, ComplexGeev)
#undef SUANZI_DECLARE
extern "C" Lanv2<float> slanv2_;
extern "C" Lanv2<double> dlanv2_;
extern "C" Rot<float> srot_;
extern "C" Rot<double> drot_;

// The routine of this name for the type T.
#define SUANZI_FORTRAN(start, name)                                          \
  std::get<2 * !std::is_floating_point_v<T> + (sizeof(std::abs(T())) == 8)>( \
      std::make_tuple(start##s##name, start##d##name, start##c##name, start##z##name))

namespace {

// Those of the geev call that this thread is in.
thread_local ForEach for_each_task = nullptr;
template <class T>
thread_local Iterate<T> iterate_qr = nullptr;

// Cuts the longer side of c into a few parts.
template <class T>
void gemm_in_parts(Flag a_form, Flag b_form, Int m, Int n, Int k, const T* alpha, const T* a, Int a_lead, const T* b,
                   Int b_lead, const T* beta, T* c, Int c_lead) {
  constexpr double kLeastProducts = 3e6;
  constexpr int kLeastLength = 96, kMostParts = 16;
  const auto gemm = SUANZI_FORTRAN(__real_, gemm_);
  const bool by_rows = *m > *n;
  const int length = std::max(*m, *n);
  const double worthwhile = std::min<double>(1.0 * *m * *n * *k / kLeastProducts, 1.0 * length / kLeastLength);
  const int parts = worthwhile < 2 ? 1 : std::min<int>(worthwhile, kMostParts) / 2 * 2;
  const auto start = [&](int64_t part) { return part == parts ? length : length * part / parts / 8 * 8; };
  for_each_task(parts, [&](int64_t part) {
    const int64_t first = start(part);
    const int count = static_cast<int>(start(part + 1) - first);
    if (by_rows) {
      const T* rows = a + first * (std::toupper(*a_form) == 'N' ? 1 : *a_lead);
      gemm(a_form, b_form, &count, n, k, alpha, rows, a_lead, b, b_lead, beta, c + first, c_lead);
    } else {
      const T* columns = b + first * (std::toupper(*b_form) == 'N' ? *b_lead : 1);
      gemm(a_form, b_form, m, &count, k, alpha, a, a_lead, columns, b_lead, beta, c + first * *c_lead, c_lead);
    }
  });
}

// LAPACK's lahqr, which also gives the eigenvalues, and each block of two rows its standard form.
template <class T>
int find_schur_form(const Hessenberg<T>& problem, T* real, T* imaginary) {
  const auto lanv2 = std::get<Lanv2<T>*>(std::tuple(&slanv2_, &dlanv2_));
  const auto rot = std::get<Rot<T>*>(std::tuple(&srot_, &drot_));
  const auto [h, n, first, end, is_whole, z, z_rows] = problem;
  const int reached = iterate_qr<T>(problem), one = 1;
  for (int k = reached; k < end; ++k) {
    real[k] = h(k, k), imaginary[k] = 0;
    if (k + 1 == end || h(k + 1, k) == 0) continue;
    T cosine, sine;
    lanv2(&h(k, k), &h(k, k + 1), &h(k + 1, k), &h(k + 1, k + 1), &real[k], &imaginary[k], &real[k + 1],
          &imaginary[k + 1], &cosine, &sine);
    const int beyond = n - k - 2;
    if (is_whole && beyond > 0) rot(&beyond, &h(k, k + 2), &h.lead, &h(k + 1, k + 2), &h.lead, &cosine, &sine);
    if (is_whole) rot(&k, &h(0, k), &one, &h(0, k + 1), &one, &cosine, &sine);
    if (z_rows > 0) rot(&z_rows, &z(0, k), &one, &z(0, k + 1), &one, &cosine, &sine);
    ++k;
  }
  return reached == first ? 0 : reached;
}

// `spare` holds 2 n real numbers. A `length` of -1 asks for the best one, in work[0].
template <class T, class Real>
int call_geev(int n, Columns<T> a, bool wants_vectors, std::complex<Real>* values, Columns<T> vectors, Real* spare,
              T* work, int length) {
  const auto geev = SUANZI_FORTRAN(, geev_);
  const Flag right = wants_vectors ? "V" : "N";
  const int one = 1;
  int info = 0;
  if constexpr (std::is_floating_point_v<T>) {
    geev("N", right, &n, a.data, &a.lead, spare, spare + (length < 0 ? 0 : n), nullptr, &one, vectors.data,
         &vectors.lead, work, &length, &info, 1, 1);
    for (int j = 0; j < n && length >= 0; ++j) values[j] = {spare[j], spare[n + j]};
  } else {
    geev("N", right, &n, a.data, &a.lead, values, nullptr, &one, vectors.data, &vectors.lead, work, &length, spare,
         &info, 1, 1);
  }
  return info;
}

}  // namespace

#define SUANZI_WRAP(prefix, T)                                                                                      \
  extern "C" void __wrap_##prefix##gemm_(Flag a_form, Flag b_form, Int m, Int n, Int k, const T* alpha, const T* a, \
                                         Int a_lead, const T* b, Int b_lead, const T* beta, T* c, Int c_lead) {     \
    gemm_in_parts(a_form, b_form, m, n, k, alpha, a, a_lead, b, b_lead, beta, c, c_lead);                           \
  }
SUANZI_WRAP(s, float)
SUANZI_WRAP(d, double)
SUANZI_WRAP(c, Complex64)
SUANZI_WRAP(z, Complex128)
#undef SUANZI_WRAP

#define SUANZI_WRAP(prefix, T)                                                                                         \
  extern "C" void __wrap_##prefix##lahqr_(Int is_whole, Int has_z, Int n, Int low, Int high, T* h, Int h_lead,         \
                                          T* real, T* imaginary, Int z_low, Int z_high, T* z, Int z_lead, int* info) { \
    const Columns<T> rows = {*has_z != 0 ? z + *z_low - 1 : nullptr, *z_lead};                                         \
    const int count = *has_z != 0 ? *z_high - *z_low + 1 : 0;                                                          \
    *info = find_schur_form<T>({{h, *h_lead}, *n, *low - 1, *high, *is_whole != 0, rows, count}, real, imaginary);     \
  }
SUANZI_WRAP(s, float)
SUANZI_WRAP(d, double)
#undef SUANZI_WRAP
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses, readability-identifier-naming)

template <class T>
size_t Routines<T>::geev_work_bytes(int n, bool vectors) {
  T best = 0;
  Real spare[2];
  call_geev<T, Real>(n, {nullptr, n}, vectors, nullptr, {nullptr, n}, spare, &best, -1);
  return static_cast<size_t>(std::real(best)) * sizeof(T) + 2 * n * sizeof(Real);
}

template <class T>
bool Routines<T>::geev(int n, Columns<T> a, std::complex<Real>* values, Columns<T> vectors, std::byte* work,
                       size_t work_bytes, ForEach for_each, Iterate<Real> iterate) {
  iterate_qr<Real> = iterate;
  for_each_task = for_each;
  const size_t own_bytes = work_bytes - 2 * n * sizeof(Real);
  return call_geev(n, a, vectors.data != nullptr, values, vectors, reinterpret_cast<Real*>(work + own_bytes),
                   reinterpret_cast<T*>(work), static_cast<int>(own_bytes / sizeof(T))) == 0;
}

template <class T>
bool Routines<T>::getrf(int rows, int columns, Columns<T> a, int* pivots) {
  int info = 0;
  SUANZI_FORTRAN(, getrf_)(&rows, &columns, a.data, &a.lead, pivots, &info);
  return info == 0;
}

template <class T>
void Routines<T>::getrs(int n, int columns, Columns<T> lu, const int* pivots, Columns<T> b) {
  int info = 0;
  SUANZI_FORTRAN(, getrs_)("N", &n, &columns, lu.data, &lu.lead, pivots, b.data, &b.lead, &info);
}

template <class T>
void Routines<T>::laswp(int columns, Columns<T> a, const int* pivots, int first, int end) {
  const int from_one = first + 1, step = 1;
  SUANZI_FORTRAN(, laswp_)(&columns, a.data, &a.lead, &from_one, &end, pivots, &step);
}

template <class T>
void Routines<T>::trsm(bool lower, int n, int columns, Columns<T> a, Columns<T> b) {
  const T one = 1;
  const auto trsm = SUANZI_FORTRAN(, trsm_);
  trsm("L", lower ? "L" : "U", "N", lower ? "U" : "N", &n, &columns, &one, a.data, &a.lead, b.data, &b.lead);
}

template <class T>
void Routines<T>::subtract_product(int m, int n, int k, Columns<T> a, Columns<T> b, Columns<T> c) {
  const T one = 1, minus_one = -1;
  const auto gemm = SUANZI_FORTRAN(__real_, gemm_);
  gemm("N", "N", &m, &n, &k, &minus_one, a.data, &a.lead, b.data, &b.lead, &one, c.data, &c.lead);
}

template struct Routines<float>;
template struct Routines<double>;
template struct Routines<Complex64>;
template struct Routines<Complex128>;

}  // namespace suanzi::lapack
