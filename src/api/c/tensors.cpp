// A tensor's life, queries and indexing.

#include <cstdlib>
#include <tuple>

#include "api/c/arguments.hpp"
#include "core/encoding.hpp"
#include "core/layout.hpp"
#include "suanzi/complex.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/indexing.hpp"
#include "suanzi/runtime.hpp"
#include "suanzi/shape.hpp"
#include "suanzi/sparse.hpp"

namespace suanzi::c {
namespace {

// The standard lists axes from the fastest. This gives them from the slowest, as a row-major array has them.
Dims axes_in_memory(const int64_t* order, int rank) {
  Dims axes;
  for (int i = 0; i < rank; ++i) axes.push_back(order == nullptr ? i : normal_axis(order[rank - 1 - i], rank));
  axis_mask(axes, rank);  // refuses repeats
  return axes;
}

Tensor copied_from(const void* data, DType dtype, const Dims& shape, const int64_t* order, Device device) {
  check_shape(shape, dtype);
  if (element_count(shape) > 0) not_null("data", data);
  if (order == nullptr) return from_host(data, dtype, shape, device);
  const Dims axes = axes_in_memory(order, shape.size());
  Dims stored = shape, back = shape;
  for (int i = 0; i < axes.size(); ++i) {
    stored[i] = shape[axes[i]];
    back[axes[i]] = i;
  }
  return permute_dims(from_host(data, dtype, stored, device), back);
}

// An axis of length 1 has the stride of the one that it comes before.
Dims axes_from_fastest(const Tensor& x) {
  Dims axes;
  const auto key = [&](int64_t axis) { return std::tuple(std::abs(x.strides()[axis]), x.shape()[axis] != 1, -axis); };
  for (int axis = 0; axis < x.ndim(); ++axis) {
    axes.insert(static_cast<int>(std::ranges::lower_bound(axes, key(axis), {}, key) - axes.begin()), axis);
  }
  return axes;
}

suanzi_layout layout_of(const Tensor& x) {
  suanzi_layout layout{SUANZI_DENSE};
  if (x.is_sparse()) {
    layout.storage = sparse::format(x) == sparse::Format::coo ? SUANZI_COO : SUANZI_CSR;
    for (int i = 0; i < x.ndim(); ++i) layout.order[i] = x.ndim() - 1 - i;
    return layout;
  }
  const Tensor& strided = x.is_dense() ? x : encoding_of(x)->parts[0];
  std::ranges::copy(axes_from_fastest(strided), layout.order);
  std::ranges::copy(strided.strides(), layout.strides);
  return layout;
}

// The caller's memory, given back once the device has finished with it.
struct Loan {
  ~Loan() {
    if (release == nullptr) return;
    call("suanzi_destroy", [&] { synchronize(device); });
    release(context);
  }

  Device device;
  void (*release)(void*) = nullptr;
  void* context = nullptr;
};

suanzi_status update(const char* function, decltype(&at_set) apply, suanzi_tensor x, const suanzi_subscript* subscripts,
                     int count, suanzi_tensor value, suanzi_tensor* out) {
  return produce(function, out, [&] {
    const Tensor& base = tensor_of("x", x);
    const Tensor& update = tensor_like(base, "value", value);
    return apply(base, indices_of(subscripts, count), update);
  });
}

template <class T, class Read>
suanzi_status query(const char* function, suanzi_tensor x, T* result, const Read& read) {
  return call(function, [&] {
    const Tensor& tensor = tensor_of("x", x);
    *not_null("the result pointer", result) = static_cast<T>(read(tensor));
  });
}

}  // namespace
}  // namespace suanzi::c

using namespace suanzi;
using namespace suanzi::c;

const char* suanzi_error_message() { return api::recent_message(); }

const char* suanzi_status_name(suanzi_status status) {
  constexpr const char* kNames[] = {
      "STATUS_SUCCESS",          "STATUS_TYPE_MISMATCH", "STATUS_DIMENSIONS_MISMATCH", "STATUS_UNINITIALIZED_OBJECT",
      "STATUS_INVALID_ARGUMENT", "STATUS_ALLOC_FAILED",  "STATUS_OUT_OF_RANGE",        "STATUS_INTERNAL_ERROR"};
  return static_cast<size_t>(status) < std::size(kNames) ? kNames[status] : "an unknown status";
}

suanzi_status suanzi_device_count(suanzi_device_type type, int* count) {
  return call(__func__, [&] {
    require_enumerator("type", type, SUANZI_GPU);
    *not_null("count", count) = device_count(static_cast<DeviceType>(type));
  });
}

suanzi_status suanzi_synchronize(suanzi_device device) {
  return call(__func__, [&] { synchronize(device_of(device)); });
}

suanzi_status suanzi_create(const void* data, suanzi_dtype dtype, const int64_t* shape, int rank, const int64_t* order,
                            suanzi_device device, suanzi_tensor* out) {
  return produce(__func__, out, [&] {
    return copied_from(data, dtype_of(dtype), dims_of("shape", shape, rank), order, device_of(device));
  });
}

suanzi_status suanzi_wrap(void* data, suanzi_dtype dtype, const int64_t* shape, int rank, const int64_t* strides,
                          suanzi_device device, void (*release)(void*), void* context, suanzi_tensor* out) {
  return call(__func__, [&] {
    not_null("out", out);
    const Dims lengths = dims_of("shape", shape, rank);
    check_shape(lengths, dtype_of(dtype));
    if (element_count(lengths) > 0) not_null("data", data);
    const Dims steps = strides == nullptr ? row_major_strides(lengths) : dims_of("strides", strides, rank);
    const auto loan = std::make_shared<Loan>();
    loan->device = device_of(device);
    publish(Tensor::over(data, dtype_of(dtype), lengths, steps, loan->device, loan), out);
    loan->release = release;
    loan->context = context;
  });
}

suanzi_status suanzi_destroy(suanzi_tensor x) {
  return call(__func__, [&] { destroy(x); });
}

suanzi_status suanzi_get_dtype(suanzi_tensor x, suanzi_dtype* dtype) {
  return query(__func__, x, dtype, [](const Tensor& tensor) { return tensor.dtype(); });
}

suanzi_status suanzi_get_rank(suanzi_tensor x, int* rank) {
  return query(__func__, x, rank, [](const Tensor& tensor) { return tensor.ndim(); });
}

suanzi_status suanzi_get_size(suanzi_tensor x, int64_t* size) {
  return query(__func__, x, size, [](const Tensor& tensor) { return tensor.size(); });
}

suanzi_status suanzi_is_complex(suanzi_tensor x, bool* answer) { return query(__func__, x, answer, is_complex); }

suanzi_status suanzi_get_device(suanzi_tensor x, suanzi_device* device) {
  return query(__func__, x, device, [](const Tensor& tensor) {
    return suanzi_device{static_cast<suanzi_device_type>(tensor.device().type), tensor.device().index};
  });
}

suanzi_status suanzi_get_layout(suanzi_tensor x, suanzi_layout* layout) {
  return query(__func__, x, layout, layout_of);
}

suanzi_status suanzi_get_shape(suanzi_tensor x, int capacity, int64_t* shape) {
  return call(__func__, [&] { write_shape(tensor_of("x", x).shape(), capacity, shape); });
}

suanzi_status suanzi_read(suanzi_tensor x, const int64_t* order, size_t bytes, void* data) {
  return call(__func__, [&] {
    const Tensor& tensor = tensor_of("x", x);
    const Tensor ordered = order == nullptr ? tensor : permute_dims(tensor, axes_in_memory(order, tensor.ndim()));
    require_numbers(tensor.dtype());
    const size_t needed = tensor.size() * size_of(tensor.dtype());
    if (bytes < needed) fail(ErrorKind::out_of_range, "bytes is ", bytes, ", but x needs ", needed);
    if (needed > 0) to_host(ordered, not_null("data", data));
  });
}

suanzi_status suanzi_to_device(suanzi_tensor x, suanzi_device device, suanzi_tensor* out) {
  return produce(__func__, out, [&] {
    const Tensor& tensor = tensor_of("x", x);
    return to_device(tensor, device_of(device));
  });
}

suanzi_status suanzi_index(suanzi_tensor x, const suanzi_subscript* subscripts, int count, suanzi_tensor* out) {
  return produce(__func__, out, [&] {
    const Tensor& tensor = tensor_of("x", x);
    return index(tensor, indices_of(subscripts, count));
  });
}

suanzi_status suanzi_assign(suanzi_tensor value, const suanzi_subscript* subscripts, int count, suanzi_tensor target) {
  return call(__func__, [&] {
    const Tensor& source = tensor_of("value", value);
    const Tensor& destination = tensor_like(source, "target", target);
    assign(destination, indices_of(subscripts, count), source);
  });
}

suanzi_status suanzi_at_set(suanzi_tensor x, const suanzi_subscript* subscripts, int count, suanzi_tensor value,
                            suanzi_tensor* out) {
  return update(__func__, at_set, x, subscripts, count, value, out);
}

suanzi_status suanzi_at_add(suanzi_tensor x, const suanzi_subscript* subscripts, int count, suanzi_tensor value,
                            suanzi_tensor* out) {
  return update(__func__, at_add, x, subscripts, count, value, out);
}
