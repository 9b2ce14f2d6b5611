#include "api/c/arguments.hpp"

#include "api/handle_table.hpp"
#include "core/encoding.hpp"
#include "plan/backend.hpp"

namespace suanzi::c {
namespace {

static_assert(SUANZI_MAX_RANK == kMaxRank);
static_assert(SUANZI_COMPLEX128 + 1 == kDTypeCount && SUANZI_FLOAT16 == static_cast<int>(DType::float16));
static_assert(SUANZI_GPU == static_cast<int>(DeviceType::cuda));

struct Held {
  static constexpr api::HandleType kHandleType = api::HandleType::standard_tensor;
  void clear() { tensor = {}; }

  Tensor tensor;
};
using Handles = api::HandleTable<Held>;

[[noreturn]] void refuse_handle(const char* name, suanzi_tensor handle) {
  fail(ErrorKind::uninitialized, name, handle == nullptr ? " is null" : " has been destroyed, or is not a tensor");
}

Index index_of(const suanzi_subscript& subscript) {
  require_enumerator("a subscript's kind", subscript.kind, SUANZI_SUBSCRIPT_TENSOR);
  switch (subscript.kind) {
    case SUANZI_SUBSCRIPT_ALL:
      return Slice{};
    case SUANZI_SUBSCRIPT_INTEGER:
      return subscript.start;
    case SUANZI_SUBSCRIPT_RANGE:
      return Slice{subscript.start, subscript.stop, subscript.step};
    case SUANZI_SUBSCRIPT_NEW_AXIS:
      return NewAxis{};
    case SUANZI_SUBSCRIPT_ELLIPSIS:
      return Ellipsis{};
    default:
      return tensor_of("a subscript's tensor", subscript.tensor);
  }
}

}  // namespace

suanzi_status status_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid_argument:
      return SUANZI_STATUS_INVALID_ARGUMENT;
    case ErrorKind::type_mismatch:
      return SUANZI_STATUS_TYPE_MISMATCH;
    case ErrorKind::dimensions_mismatch:
      return SUANZI_STATUS_DIMENSIONS_MISMATCH;
    case ErrorKind::uninitialized:
      return SUANZI_STATUS_UNINITIALIZED_OBJECT;
    case ErrorKind::out_of_range:
      return SUANZI_STATUS_OUT_OF_RANGE;
    case ErrorKind::out_of_memory:
      return SUANZI_STATUS_ALLOC_FAILED;
    default:
      return SUANZI_STATUS_INTERNAL_ERROR;
  }
}

void refuse_null(const char* name) { fail(ErrorKind::invalid_argument, name, " is null"); }

void require_enumerator(const char* name, int value, int last) {
  if (value < 0 || value > last) fail(ErrorKind::invalid_argument, name, " is ", value, "; allowed: 0 to ", last);
}

const Tensor& tensor_of(const char* name, suanzi_tensor handle) {
  const Held* held = Handles::find(handle);
  if (held == nullptr) refuse_handle(name, handle);
  return held->tensor;
}

const Tensor& tensor_like(const Tensor& first, const char* name, suanzi_tensor handle) {
  const Tensor& tensor = tensor_of(name, handle);
  if (tensor.dtype() != first.dtype()) {
    fail(ErrorKind::type_mismatch, name, " is ", tensor.dtype(), ", but must be ", first.dtype(),
         " like the tensor before it; suanzi_astype converts");
  }
  return tensor;
}

std::vector<Tensor> tensors_of(const char* name, const suanzi_tensor* handles, int count) {
  std::vector<Tensor> tensors;
  for (suanzi_tensor handle : span_of(name, handles, count)) {
    const std::string member = text_of(name, "[", tensors.size(), "]");
    tensors.push_back(tensors.empty() ? tensor_of(member.c_str(), handle)
                                      : tensor_like(tensors.front(), member.c_str(), handle));
  }
  return tensors;
}

Dims dims_of(const char* name, const int64_t* values, int count) { return span_of(name, values, count); }

Axes axes_of(const int64_t* axes, int count) { return count == 0 ? Axes() : dims_of("axes", axes, count); }

DType dtype_of(suanzi_dtype dtype) {
  require_enumerator("dtype", dtype, SUANZI_STRING);
  require_numbers(static_cast<DType>(dtype));
  return static_cast<DType>(dtype);
}

Device device_of(suanzi_device device) {
  require_enumerator("the device's type", device.type, SUANZI_GPU);
  if (device.index < 0 || (device.type == SUANZI_CPU && device.index > 0)) {
    fail(ErrorKind::out_of_range, "the device's index is ", device.index, ", but they count from 0, with one CPU");
  }
  const Device named{static_cast<DeviceType>(device.type), device.index};
  backend_of(named);  // says what is missing, if the device is
  return named;
}

random::Seed seed_of(const suanzi_seed* seed) {
  return seed == nullptr ? random::Seed::fresh() : random::Seed(seed->key, seed->stream);
}

Scalar scalar_of(const void* value, DType dtype) { return Scalar::load(dtype, not_null("value", value)); }

std::vector<Index> indices_of(const suanzi_subscript* subscripts, int count) {
  std::vector<Index> indices;
  for (const auto& subscript : span_of("subscripts", subscripts, count)) indices.push_back(index_of(subscript));
  return indices;
}

void write_shape(const Dims& lengths, int capacity, int64_t* shape) {
  if (capacity < lengths.size()) {
    fail(ErrorKind::out_of_range, "capacity is ", capacity, ", but the rank is ", lengths.size());
  }
  if (!lengths.empty()) std::copy(lengths.begin(), lengths.end(), not_null("shape", shape));
}

void publish(Tensor tensor, suanzi_tensor* out) {
  auto held = Handles::create();
  held->tensor = std::move(tensor);
  *out = static_cast<suanzi_tensor>(held.keep());
}

void publish(std::span<const Tensor> tensors, suanzi_tensor* out) {
  std::vector<suanzi_tensor> handles(tensors.size());
  try {
    for (size_t i = 0; i < tensors.size(); ++i) publish(tensors[i], &handles[i]);
  } catch (...) {
    for (suanzi_tensor handle : handles) destroy(handle);
    throw;
  }
  std::copy(handles.begin(), handles.end(), out);
}

bool destroy_if_live(suanzi_tensor handle) { return Handles::destroy(handle); }

void destroy(suanzi_tensor handle) {
  if (handle != nullptr && !destroy_if_live(handle)) refuse_handle("x", handle);
}

}  // namespace suanzi::c
