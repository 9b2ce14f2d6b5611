#pragma once

#include <optional>
#include <vector>

#include "api/acl/data_type.hpp"
#include "api/acl/status.hpp"
#include "suanzi/tensor.hpp"

// What the descriptors' handles stand for.
namespace suanzi::acl {

struct TensorDescriptor {
  static constexpr HandleType kHandleType = HandleType::tensor;
  void clear() {
    view = {};
    defect.reset();
  }

  // Throws the defect, if there is one.
  void require_sound(const char* name) const {
    if (defect) fail(defect->kind(), name, ": ", defect->cause());
  }
  // Null until an address is bound.
  void* first_element() const { return storage == nullptr ? nullptr : static_cast<std::byte*>(storage) + byte_offset; }

  // As the client gave them.
  aclDataType type;
  aclFormat format;
  int64_t offset;
  void* storage;
  Dims shape;
  Dims strides;
  Dims storage_shape;

  // A creator has no status to return, so what is wrong with a view waits here for an operator.
  std::optional<Error> defect;
  // The rest are set where there is no defect. The view has no memory: it is for planning.
  Tensor view;
  int64_t byte_offset;
  uint64_t layout_hash;
  // In bytes, or 0 for an empty view, which needs no address.
  int alignment;
};

struct ScalarDescriptor {
  static constexpr HandleType kHandleType = HandleType::scalar;
  void clear() {}

  aclDataType type;
  // Zero unless the type is among kNumbers.
  Scalar value;
};

template <class Element, HandleType kType>
struct ArrayDescriptor {
  static constexpr HandleType kHandleType = kType;
  void clear() {
    // Short arrays keep their memory for the slot's next use.
    if (values.capacity() > 4 * kMaxRank) values = std::vector<Element>();
  }

  std::vector<Element> values;
};

using IntArray = ArrayDescriptor<int64_t, HandleType::int_array>;
using TensorList = ArrayDescriptor<const aclTensor*, HandleType::tensor_list>;

}  // namespace suanzi::acl
