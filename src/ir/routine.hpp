#pragma once

#include <cstdint>
#include <string_view>

namespace suanzi {

// The primitives that a back end runs whole, never fused. Each works on the last axes of its operands; those before
// are a batch, of one shape in every operand and in the result. Beside each are its operands and its attributes.
// clang-format off
#define SUANZI_ROUTINES(X) \
  /* Fourier transforms of one operand, in single or double precision. The attributes are {rank, sign, scaling}: the \
     last `rank` axes, 1 to 3, are summed against exp(sign 2 pi i j k / n), and the result is divided by \
     N^(scaling / 2), where scaling is 0, 1 or 2 and N is the product of the lengths n. Lengths of 1 occur. */ \
  X(fft)   /* complex to complex; the sign is -1 or 1 */ \
  X(rfft)  /* real [..., n] to complex [..., n / 2 + 1]; the sign is -1 */ \
  /* Complex [..., n / 2 + 1] to real [..., n]; the sign is 1. The operand need not be Hermitian: the last axis goes \
     last, and ignores the imaginary parts that it then finds at 0 and, for an even n, at n / 2. */ \
  X(irfft) \
  \
  /* Eigenvalues and right eigenvectors. Operand: a [n, n], of float32, float64 or their complex, with n > 0. \
     Attribute: whether vectors are wanted. Result, complex: [1, n], the values, or [1 + n, n], the values and then \
     the matrix whose column j belongs to value j. Values ascend by real part, then by imaginary part. Each vector has \
     2-norm 1, and its first entry whose squared modulus is at least kEigAnchor of the largest is real and positive. \
     An entry of a that is not finite throws invalid_argument, and a failure to converge not_converged. */ \
  X(eig) \
  \
  /* The x [n, k] for which a x = b, by LU with partial pivoting. Operands: a [n, n] and b [n, k], of the result's \
     dtype: float32, float64 or their complex. One a often serves many b, through batch strides of 0. Attribute: \
     whether an a that is not finite, or has a pivot of exactly 0, throws invalid_argument. If not, its x is NaN. */ \
  X(solve) \
  \
  /* A CSR matrix [m, k] times a dense one. Operands: offsets [m + 1] of int64, columns [count] of int32 or int64, \
     values [count] and dense [k, n]. Row i has the entries from offsets[i] up to offsets[i + 1]. The first two are \
     valid, and contiguous along their last axis. The others have the dtype of the result [m, n]: float32, float64 \
     or their complex, or on the CPU int64. Attribute, 1 on the CPU only: whether the matrix is transposed, so that \
     dense is [m, n] and the result [k, n]. */ \
  X(sparse_matmul) \
  /* On the CPU only. For each entry (i, j) of such a matrix, the sum of left[i, :] * right[j, :]. Operands: offsets, \
     columns, left [m, n] and right [k, n]. Result: [count]. */ \
  X(sampled_matmul)
// clang-format on

// Below 1, so that rounding does not choose between the equal entries that symmetry gives an eigenvector.
inline constexpr double kEigAnchor = 1 - 0x1p-10;

enum class Routine : uint8_t {
#define SUANZI_ENUMERATOR(name) name,
  SUANZI_ROUTINES(SUANZI_ENUMERATOR)
#undef SUANZI_ENUMERATOR
};

constexpr std::string_view name_of(Routine routine) {
#define SUANZI_NAME(name) #name,
  constexpr std::string_view kNames[] = {SUANZI_ROUTINES(SUANZI_NAME)};
#undef SUANZI_NAME
  return kNames[static_cast<int>(routine)];
}

}  // namespace suanzi
