#include "core/encoding.hpp"
#include "core/fail.hpp"
#include "ir/trace.hpp"
#include "plan/backend.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/shape.hpp"

// Moves elements between the host and devices.
namespace suanzi {
namespace {

Tensor over_host(const void* elements, DType dtype, const Dims& shape) {
  Tensor host = Tensor::over(const_cast<void*>(elements), dtype, shape, row_major_strides(shape));
  if (elements == nullptr && host.size() > 0) fail(ErrorKind::invalid_argument, "the address of the elements is null");
  return host;
}

// `to` is row-major, with x's dtype and shape.
void transfer(const Tensor& x, const Tensor& to) {
  const ir::Untraced untraced;
  if (x.device() == to.device()) {
    copy(x, to);
  } else if (!x.device().is_cpu() && !to.device().is_cpu()) {
    transfer(to_device(x, {}), to);
  } else if (x.size() > 0) {
    const Tensor dense = x.is_contiguous() ? x : copy(x);
    Backend& backend = backend_of(x.device().is_cpu() ? to.device() : x.device());
    backend.copy_bytes(to.data(), dense.data(), x.size() * size_of(x.dtype()), nullptr);
    backend.synchronize_stream(nullptr);
  }
}

// The elements of x, in memory.
Tensor readable(const Tensor& x) {
  const Tensor known = concrete(x);
  const ir::Untraced untraced;
  return to_dense(known);
}

}  // namespace

Tensor concrete(const Tensor& x) {
  if (!x.is_traced()) return x;
  return x.is_dense() ? ir::Trace::of(x).value_of(x) : with_each_part(x, concrete);
}

Tensor to_dense(const Tensor& x) {
  return named("to_dense", [&] { return x.is_dense() ? x : encoding_of(x)->decoded(); });
}

Tensor from_host(const void* elements, DType dtype, const Dims& shape, Device device) {
  return named("from_host", [&] {
    const ir::Untraced untraced;
    const Tensor host = over_host(elements, dtype, shape);
    Tensor result = empty(shape, dtype, device);
    transfer(host, result);
    return result;
  });
}

void to_host(const Tensor& x, void* elements) {
  named("to_host", [&] { transfer(readable(x), over_host(elements, x.dtype(), x.shape())); });
}

Tensor to_device(const Tensor& x, Device device) {
  return named("to_device", [&] {
    if (x.device() == device) return x;
    if (!x.is_dense()) return with_each_part(x, [&](const Tensor& part) { return to_device(part, device); });
    if (x.is_traced()) {
      ir::Trace& trace = ir::Trace::of(x);
      trace.use(device);
      if (trace.device() != device) fail(ErrorKind::invalid_argument, "a traced tensor cannot leave ", trace.device());
      return x;
    }
    const ir::Untraced untraced;
    Tensor result = empty(x.shape(), x.dtype(), device);
    transfer(x, result);
    return result;
  });
}

Scalar Tensor::item() const {
  return named("item", [&] {
    if (size() != 1)
      fail(ErrorKind::dimensions_mismatch, "the tensor has shape ", shape(), ", but must have one element");
    return Scalar::load(dtype(), to_device(readable(*this), {}).data());
  });
}

}  // namespace suanzi
