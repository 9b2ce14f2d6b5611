#pragma once

#include "core/allocator.hpp"
#include "core/layout.hpp"
#include "suanzi/tensor.hpp"

namespace suanzi {

// Refuses an undefined tensor.
inline const TensorState& state_of(const Tensor& tensor) { return tensor.checked(); }

// Refuses one that is not dense too.
inline const TensorState& dense_state_of(const Tensor& tensor) { return tensor.dense(); }
[[noreturn]] void refuse_encoded(const Tensor& tensor);

// A tensor with new memory. The layout is dense, and has passed check_shape.
Tensor allocate_tensor(const Layout& layout, Device device, Allocator& allocator);

// The same with every byte zero, or undefined where the allocator has no such memory to hand.
Tensor allocate_zeros(const Layout& layout, Device device, Allocator& allocator);

// Other elements of a concrete tensor's memory, starting `byte_offset` from its first.
Tensor view_of(const Tensor& base, const Layout& layout, int64_t byte_offset, bool read_only = false);

}  // namespace suanzi
