#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>

#include "core/function_ref.hpp"
#include "suanzi/export.hpp"

// What the engine uses of LAPACK. It starts no thread and takes no lock, so any number of threads may call it, and
// fork. Exceptions pass through it.
namespace suanzi::lapack {

// A matrix whose columns are dense, and start `lead` elements apart.
template <class T>
struct Columns {
  T* data;
  int lead;

  T& operator()(int64_t i, int64_t j) const { return data[i + j * lead]; }
  Columns from(int64_t i, int64_t j) const { return {&(*this)(i, j), lead}; }
};

// Runs task(0) to task(count - 1) in any order.
using ForEach = void (*)(int64_t count, FunctionRef<void(int64_t)> task);

// A real matrix of order n, which is triangular but for a Hessenberg block in the rows from `first` up to `end`.
template <class T>
struct Hessenberg {
  Columns<T> h;
  int n, first, end;
  // Whether all of h is wanted, and not only its eigenvalues.
  bool is_whole;
  // Multiplied by each transformation from the right. It may have no rows.
  Columns<T> z;
  int z_rows;
};

// Leaves blocks of one or two rows on the diagonal, by an orthogonal similarity. It works upwards, and returns the row
// that it has reached: `first`, unless it fails to converge.
template <class T>
using Iterate = int (*)(const Hessenberg<T>& problem);

// For float, double and their std::complex.
template <class T>
struct SUANZI_API Routines {
  using Real = decltype(std::abs(T()));

  static size_t geev_work_bytes(int n, bool vectors);
  // Overwrites a, and says whether it converged. Without data, no vectors are made. For a real a, columns j and j + 1
  // hold the two parts of a complex vector, where value j has the positive imaginary part. The large products inside
  // are cut into tasks by their shape alone, and `iterate` stands in for the scalar QR algorithm on a real matrix.
  static bool geev(int n, Columns<T> a, std::complex<Real>* values, Columns<T> vectors, std::byte* work,
                   size_t work_bytes, ForEach for_each, Iterate<Real> iterate);

  // LU with partial pivoting, in place. Rows count from 1 in `pivots`. Returns false for a pivot of 0.
  static bool getrf(int rows, int columns, Columns<T> a, int* pivots);
  // Overwrites b with the solution, given getrf's results.
  static void getrs(int n, int columns, Columns<T> lu, const int* pivots, Columns<T> b);
  // Makes the exchanges of rows from pivots[first] up to, but without, pivots[end].
  static void laswp(int columns, Columns<T> a, const int* pivots, int first, int end);
  // Divides b on the left by a's lower triangle with ones on the diagonal, or by its upper triangle.
  static void trsm(bool lower, int n, int columns, Columns<T> a, Columns<T> b);
  // c -= a b
  static void subtract_product(int m, int n, int k, Columns<T> a, Columns<T> b, Columns<T> c);
};

}  // namespace suanzi::lapack
