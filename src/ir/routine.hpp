#pragma once

#include <cstdint>
#include <string_view>

namespace suanzi {

// The primitives that a back end runs whole, never fused. Each works on the last axes of its operands; those before
// are a batch, of one shape in every operand and in the result. Beside each are its operands and its attributes.
// clang-format off
#define SUANZI_ROUTINES(X) \
  X(fft) \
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
