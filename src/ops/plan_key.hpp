#pragma once

#include <span>

#include "core/small_vector.hpp"
#include "core/tensor_state.hpp"
#include "ir/trace.hpp"

// What a plan depends on in its arguments.
namespace suanzi {

using PlanKey = SmallVector<uint64_t, 64>;

inline uint64_t word_of(Device device) {
  return static_cast<uint64_t>(device.type) | static_cast<uint64_t>(static_cast<uint32_t>(device.index)) << 8;
}

inline void describe(const Tensor& tensor, PlanKey& key) {
  const TensorState& state = state_of(tensor);
  if (state.node >= 0) ir::refuse_escaped();
  if (state.encoding != nullptr) refuse_encoded(tensor);
  const auto& [dtype, shape, strides] = state.layout;
  uint64_t* word = key.grow_by(1 + 2 * shape.size());
  *word++ =
      word_of(state.device) << 24 | shape.size() << 16 | static_cast<int>(state.weak) << 8 | static_cast<int>(dtype);
  for (int axis = 0; axis < shape.size(); ++axis) {
    *word++ = shape[axis];
    *word++ = strides[axis];
  }
}

// Refuses tensors on different devices. A scalar on the host goes with tensors on any device.
Device common_device(std::span<const Tensor* const> inputs, const Tensor* out, Device fallback);

}  // namespace suanzi
