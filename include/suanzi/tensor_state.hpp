#pragma once

#include <cstdint>
#include <memory>

#include "suanzi/device.hpp"
#include "suanzi/dims.hpp"
#include "suanzi/dtype.hpp"
#include "suanzi/scalar.hpp"

// What a Tensor points to. It is here so that the tensor's queries are inline, and is not part of the interface.
namespace suanzi {

class Encoding;

struct Layout {
  DType dtype;
  Dims shape;
  Dims strides;
};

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
  Scalar value;
};

}  // namespace suanzi
