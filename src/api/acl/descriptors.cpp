#include "api/acl/descriptors.hpp"

#include "api/acl/runtime.hpp"
#include "core/hash.hpp"
#include "core/tensor_state.hpp"

namespace suanzi::acl {
namespace {

constexpr int kMaxAclRank = 8;
constexpr uint64_t kMaxArraySize = uint64_t{1} << 24;

using FloatArray = ArrayDescriptor<float, HandleType::float_array>;
using BoolArray = ArrayDescriptor<bool, HandleType::bool_array>;
using ScalarList = ArrayDescriptor<const aclScalar*, HandleType::scalar_list>;

template <class T>
std::span<const T> span_of(const char* name, const T* values, uint64_t count, uint64_t limit) {
  if (count > limit) fail(ErrorKind::invalid_argument, name, " has ", count, " values; allowed: at most ", limit);
  return {count == 0 ? values : not_null(name, values), count};
}

// The arguments of aclCreateTensor, once they are known to be readable.
struct View {
  std::span<const int64_t> shape;
  aclDataType type;
  const int64_t* strides;
  int64_t offset;
  aclFormat format;
  std::span<const int64_t> storage_shape;
  void* storage;
};

// Without storage dims, only the start of the storage is known.
void check_within_storage(const TensorDescriptor& tensor, const Layout& layout) {
  check_shape(tensor.storage_shape, layout.dtype);
  const int64_t element_bytes = size_of(layout.dtype);
  const int64_t stored = tensor.storage_shape.empty() ? INT64_MAX / 32 : element_count(tensor.storage_shape);
  const auto [low, high] = extent_of(layout);
  if (tensor.offset < 0 || tensor.offset > stored || tensor.offset * element_bytes + low < 0 ||
      high > (stored - tensor.offset) * element_bytes) {
    fail(ErrorKind::invalid_argument, "the view with shape ", tensor.shape, ", strides ", tensor.strides,
         " and offset ", tensor.offset, " leaves its storage of shape ", tensor.storage_shape);
  }
}

void derive_view(TensorDescriptor& tensor, bool has_strides) {
  const DType dtype = dtype_of(tensor.type);
  if (!has_strides) {
    check_shape(tensor.shape, dtype);
    tensor.strides = row_major_strides(tensor.shape);
  }
  if (tensor.shape.size() > kMaxAclRank) {
    fail(ErrorKind::dimensions_mismatch, "the rank is ", tensor.shape.size(), "; allowed: at most ", kMaxAclRank);
  }
  tensor.view = Tensor::over(nullptr, dtype, tensor.shape, tensor.strides, current_device());
  const TensorState& state = *tensor.view.state();
  const bool empty = state.size == 0;
  if (!empty) check_within_storage(tensor, state.layout);
  tensor.byte_offset = empty ? 0 : tensor.offset * size_of(dtype);
  tensor.alignment = empty ? 0 : size_of(real_type(dtype));
  tensor.layout_hash = hash_with(tensor.shape.size() << 8, tensor.type);
  for (int axis = 0; axis < tensor.shape.size(); ++axis) {
    const int64_t length = tensor.shape[axis];
    tensor.layout_hash = hash_with(hash_with(tensor.layout_hash, length), length > 1 ? tensor.strides[axis] : 0);
  }
}

void describe(TensorDescriptor& tensor, const View& view) {
  tensor.clear();
  tensor.type = view.type;
  tensor.format = view.format;
  tensor.offset = view.offset;
  tensor.storage = view.storage;
  tensor.shape = view.shape;
  tensor.strides = std::span(view.strides, view.strides == nullptr ? 0 : view.shape.size());
  tensor.storage_shape = view.storage_shape;
  try {
    derive_view(tensor, view.strides != nullptr);
  } catch (const Error& error) {
    tensor.defect = error;
  }
}

template <class Descriptor, class Handle, class Fill>
Handle* create(const char* function, const Fill& fill) {
  Handle* handle = nullptr;
  aclnn_call(function, [&] {
    auto descriptor = HandleTable<Descriptor>::create();
    fill(*descriptor);
    handle = static_cast<Handle*>(descriptor.keep());
  });
  return handle;
}

template <class Array, class Handle, class Element>
Handle* create_array(const char* function, const Element* values, uint64_t size) {
  return create<Array, Handle>(function, [&](Array& array) {
    const auto given = span_of("value", values, size, kMaxArraySize);
    array.values.assign(given.begin(), given.end());
  });
}

template <class Descriptor>
aclnnStatus destroy(const char* function, const void* handle) {
  return aclnn_call(function, [&] {
    if (handle != nullptr && !HandleTable<Descriptor>::destroy(handle)) refuse_handle("the descriptor", handle);
  });
}

// A member may be in the list twice, or have been destroyed on its own.
template <class List, class Member>
aclnnStatus destroy_list(const char* function, const void* handle) {
  return aclnn_call(function, [&] {
    if (handle == nullptr) return;
    const auto list = HandleTable<List>::claim(handle);
    if (!list) refuse_handle("the list", handle);
    for (const void* member : list->values) HandleTable<Member>::destroy(member);
  });
}

template <class Array>
aclnnStatus get_size(const char* function, const void* array, uint64_t* size) {
  return aclnn_call(function, [&] { *not_null("size", size) = object_of<Array>("array", array).values.size(); });
}

template <class T>
aclnnStatus get(const char* function, const aclTensor* tensor, T TensorDescriptor::* field, T* result) {
  return aclnn_call(function, [&] {
    *not_null("the result pointer", result) = object_of<TensorDescriptor>("tensor", tensor).*field;
  });
}

aclnnStatus get_dims(const char* function, const aclTensor* tensor, Dims TensorDescriptor::* field, int64_t** values,
                     uint64_t* count) {
  return aclnn_call(function, [&] {
    const Dims& dims = object_of<TensorDescriptor>("tensor", tensor).*field;
    not_null("values", values);
    not_null("count", count);
    *values = new int64_t[dims.size()];
    *count = dims.size();
    std::copy(dims.begin(), dims.end(), *values);
  });
}

}  // namespace
}  // namespace suanzi::acl

using namespace suanzi;
using namespace suanzi::acl;

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType, const int64_t* stride,
                           int64_t offset, aclFormat format, const int64_t* storageDims, uint64_t storageDimsNum,
                           void* tensorData) {
  return create<TensorDescriptor, aclTensor>(__func__, [&](TensorDescriptor& tensor) {
    describe(tensor, {span_of("viewDims", viewDims, viewDimsNum, kMaxRank), dataType, stride, offset, format,
                      span_of("storageDims", storageDims, storageDimsNum, kMaxRank), tensorData});
  });
}

aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                          const int64_t* stride, int64_t offset, aclFormat format, const int64_t* storageDims,
                          uint64_t storageDimsNum, void* tensorData) {
  return aclnn_call(__func__, [&] {
    auto& descriptor = object_of<TensorDescriptor>("tensor", tensor);
    // Made apart, so that running out of memory leaves the old one whole.
    TensorDescriptor fresh{};
    describe(fresh, {span_of("viewDims", viewDims, viewDimsNum, kMaxRank), dataType, stride, offset, format,
                     span_of("storageDims", storageDims, storageDimsNum, kMaxRank), tensorData});
    descriptor = std::move(fresh);
  });
}

aclScalar* aclCreateScalar(const void* value, aclDataType dataType) {
  return create<ScalarDescriptor, aclScalar>(__func__, [&](ScalarDescriptor& scalar) {
    not_null("value", value);
    scalar = {dataType, (set_of(dataType) & kNumbers) != 0 ? Scalar::load(dtype_of(dataType), value) : Scalar()};
  });
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return destroy<TensorDescriptor>(__func__, tensor); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return destroy<ScalarDescriptor>(__func__, scalar); }

#define DEFINE_ARRAY(Name, Element, destroyer)                                                \
  acl##Name* aclCreate##Name(Element const* value, uint64_t size) {                           \
    return create_array<Name, acl##Name>(__func__, value, size);                              \
  }                                                                                           \
  aclnnStatus aclDestroy##Name(const acl##Name* array) { return destroyer(__func__, array); } \
  aclnnStatus aclGet##Name##Size(const acl##Name* array, uint64_t* size) {                    \
    return get_size<Name>(__func__, array, size);                                             \
  }

DEFINE_ARRAY(IntArray, int64_t, destroy<IntArray>)
DEFINE_ARRAY(FloatArray, float, destroy<FloatArray>)
DEFINE_ARRAY(BoolArray, bool, destroy<BoolArray>)
DEFINE_ARRAY(TensorList, const aclTensor*, (destroy_list<TensorList, TensorDescriptor>))
DEFINE_ARRAY(ScalarList, const aclScalar*, (destroy_list<ScalarList, ScalarDescriptor>))

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** values, uint64_t* count) {
  return get_dims(__func__, tensor, &TensorDescriptor::shape, values, count);
}

aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** values, uint64_t* count) {
  return get_dims(__func__, tensor, &TensorDescriptor::storage_shape, values, count);
}

aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** values, uint64_t* count) {
  return get_dims(__func__, tensor, &TensorDescriptor::strides, values, count);
}

aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
  return get(__func__, tensor, &TensorDescriptor::offset, offset);
}

aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
  return get(__func__, tensor, &TensorDescriptor::format, format);
}

aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType) {
  return get(__func__, tensor, &TensorDescriptor::type, dataType);
}

aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** addr) {
  return get(__func__, tensor, &TensorDescriptor::storage, addr);
}
