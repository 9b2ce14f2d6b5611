#pragma once

#include <memory>

#include "core/allocator.hpp"
#include "core/layout.hpp"
#include "suanzi/tensor.hpp"

namespace suanzi {

class Encoding;

struct TensorState {
  TensorState() {}  // Leaves the layout unset, as tensors are made on the hot path.

  Layout layout;
  Device device;
  int64_t size = 1;
  void* data = nullptr;
  bool read_only = false;
  bool weak = false;
  // Nothing can write to this memory any more, so a transform need not copy it.
  bool frozen = false;
  // Of a traced tensor: its node in the graph, which `owner` holds.
  int node = -1;
  // Of a tensor that is not dense: what stands for its elements, which `owner` holds. It has no data and no node.
  const Encoding* encoding = nullptr;
  // The memory is one of these: another's, kept alive by `owner`; this tensor's own; or a weak scalar's value.
  std::shared_ptr<const void> owner;
  Allocation allocation;
  Scalar value;
};

// Refuses an undefined tensor.
const TensorState& state_of(const Tensor& tensor);

// Refuses one that is not dense too.
const TensorState& dense_state_of(const Tensor& tensor);
[[noreturn]] void refuse_encoded(const Tensor& tensor);

// A tensor with new memory. The layout is dense, and has passed check_shape.
Tensor allocate_tensor(const Layout& layout, Device device, Allocator& allocator);

// Other elements of a concrete tensor's memory, starting `byte_offset` from its first.
Tensor view_of(const Tensor& base, const Layout& layout, int64_t byte_offset, bool read_only = false);

}  // namespace suanzi
