#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>
#include <memory>
#include <string_view>

#include "cpu/simd/lane_steps.hpp"
#include "cpu/simd/moves.hpp"
#include "lapack/lapack.hpp"
#include "plan/backend.hpp"

// What the kernels of eig and solve share. T is float, double or their std::complex.
namespace suanzi::cpu::linalg {

std::unique_ptr<Executable> make_eig(const RoutineKernel& kernel);
std::unique_ptr<Executable> make_solve(const RoutineKernel& kernel);

// Calls `make` with a T.
template <class Make>
std::unique_ptr<Executable> for_dtype(DType dtype, const Make& make) {
  if (dtype == DType::float32) return make(float());
  if (dtype == DType::float64) return make(double());
  return dtype == DType::complex64 ? make(std::complex<float>()) : make(std::complex<double>());
}

template <class T>
using Real = typename lapack::Routines<T>::Real;
template <class T>
inline constexpr int kParts = std::is_same_v<T, Real<T>> ? 1 : 2;
inline constexpr int kMostLanes = 16;

inline Dims batch_of(const Dims& dims) { return dims.range(0, dims.size() - 2); }

// Says "a[1, 2] `cause`", for the matrix at a row-major position of the batch.
[[noreturn]] void refuse_matrix(ErrorKind kind, const Dims& batch, int64_t position, std::string_view cause);
inline constexpr std::string_view kNotFinite = "holds NaN or an infinity, but every entry must be finite";

// One matrix of a routine's argument. The strides count elements.
template <class T>
struct Strided {
  static Strided first_of(const RoutineKernel::Argument& argument, const Frame& frame) {
    const Dims& strides = argument.access.strides;
    return {reinterpret_cast<T*>(frame.address(argument.access)), strides[strides.size() - 2], strides.back()};
  }

  T& operator()(int64_t i, int64_t j) const { return data[i * row + j * column]; }
  Strided moved(int64_t offset) const { return {data + offset, row, column}; }
  Strided from_column(int64_t j) const { return moved(j * column); }

  bool is_finite(int n) const {
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) {
        if (!std::isfinite(std::real((*this)(i, j))) || !std::isfinite(std::imag((*this)(i, j)))) return false;
      }
    }
    return true;
  }

  T* data;
  int64_t row, column;
};

template <class T>
Strided<T> strided(lapack::Columns<T> matrix) {
  return {matrix.data, 1, matrix.lead};
}

template <class T>
void copy(Strided<T> to, Strided<T> from, int64_t rows, int64_t columns) {
  constexpr int kSize = sizeof(T);
  moves().copy(reinterpret_cast<std::byte*>(to.data), {to.row * kSize, to.column * kSize},
               reinterpret_cast<const std::byte*>(from.data), {from.row * kSize, from.column * kSize}, rows, columns,
               kSize);
}

// For LAPACK's copy of a matrix: whole cache lines, and an odd number of them, so that a row does not crowd one set.
template <class T>
int lead_for(int rows) {
  constexpr int kLine = 64 / sizeof(T);
  return ((rows + kLine - 1) / kLine | 1) * kLine;
}

// Matrices as LaneSteps holds them.
template <class T>
struct Packed {
  int64_t numbers() const { return int64_t{kParts<T>} * rows * columns * lanes; }

  T get(int i, int j, int lane) const {
    const Real<T>* const number = data + (i * columns + j) * lanes + lane;
    if constexpr (kParts<T> == 2) {
      return {number[0], number[rows * columns * lanes]};
    } else {
      return *number;
    }
  }
  void set(int i, int j, int lane, T value) const {
    Real<T>* const number = data + (i * columns + j) * lanes + lane;
    number[0] = std::real(value);
    if constexpr (kParts<T> == 2) number[rows * columns * lanes] = std::imag(value);
  }

  // Puts the first `count` columns of a matrix in a lane, from column `first` on.
  void put(int lane, Strided<T> from, int first, int count) const {
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < count; ++j) set(i, first + j, lane, from(i, j));
    }
  }

  Real<T>* data;
  int rows, columns, lanes;
};

}  // namespace suanzi::cpu::linalg
