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
  X(eig) \
  \
  X(sparse_matmul)
// clang-format on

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
