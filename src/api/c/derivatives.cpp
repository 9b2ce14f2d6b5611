// The lazy Jacobian and Hessian of a callback.

#include <optional>

#include "api/c/arguments.hpp"
#include "api/c/callback.hpp"
#include "api/handle_table.hpp"
#include "suanzi/lazy.hpp"

namespace suanzi::c {
namespace {

struct HeldDerivative {
  static constexpr api::HandleType kHandleType = api::HandleType::standard_derivative;
  void clear() { derivative.reset(); }

  std::optional<LazyDerivative> derivative;
};
using Handles = api::HandleTable<HeldDerivative>;

[[noreturn]] void refuse_handle(suanzi_derivative handle) {
  fail(ErrorKind::uninitialized, "derivative", handle == nullptr ? " is null" : " has been destroyed, or is not one");
}

const LazyDerivative& derivative_of(suanzi_derivative handle) {
  const HeldDerivative* held = Handles::find(handle);
  if (held == nullptr || !held->derivative) refuse_handle(handle);
  return *held->derivative;
}

template <class Derivative>
suanzi_status create(const char* function, suanzi_function f, void* context, suanzi_tensor x, int aux_count,
                     bool holomorphic, suanzi_derivative* out) {
  return api::guarded(function, status_of_either, [&] {
    not_null("out", out);
    not_null("f", f);
    if (aux_count < 0) fail(ErrorKind::invalid_argument, "aux_count is ", aux_count, ", but must be 0 or more");
    // The callback may destroy the caller's handle.
    const Tensor point = tensor_of("x", x);  // NOLINT(performance-unnecessary-copy-initialization)
    auto held = Handles::create();
    held->derivative = Derivative([&](const Tensors& traced) { return call_back(f, context, traced[0], aux_count); },
                                  point, holomorphic);
    *out = static_cast<suanzi_derivative>(held.keep());
  });
}

template <class T, class Read>
suanzi_status query(const char* function, suanzi_derivative handle, T* result, const Read& read) {
  return call(function, [&] {
    const LazyDerivative& derivative = derivative_of(handle);
    *not_null("the result pointer", result) = static_cast<T>(read(derivative));
  });
}

}  // namespace
}  // namespace suanzi::c

using namespace suanzi;
using namespace suanzi::c;

suanzi_status suanzi_jacobian(suanzi_function f, void* context, suanzi_tensor x, int aux_count, bool holomorphic,
                              suanzi_derivative* out) {
  return create<Jacobian>(__func__, f, context, x, aux_count, holomorphic, out);
}

suanzi_status suanzi_hessian(suanzi_function f, void* context, suanzi_tensor x, int aux_count, bool holomorphic,
                             suanzi_derivative* out) {
  return create<Hessian>(__func__, f, context, x, aux_count, holomorphic, out);
}

suanzi_status suanzi_derivative_destroy(suanzi_derivative derivative) {
  return call(__func__, [&] {
    if (derivative != nullptr && !Handles::destroy(derivative)) refuse_handle(derivative);
  });
}

suanzi_status suanzi_derivative_index(suanzi_derivative derivative, const suanzi_subscript* subscripts, int count,
                                      suanzi_tensor* out) {
  return produce(__func__, out, [&] { return derivative_of(derivative)[indices_of(subscripts, count)]; });
}

suanzi_status suanzi_derivative_value(suanzi_derivative derivative, suanzi_tensor* out) {
  return produce(__func__, out, [&] { return derivative_of(derivative).value(); });
}

suanzi_status suanzi_derivative_aux(suanzi_derivative derivative, int position, suanzi_tensor* out) {
  return produce(__func__, out, [&] {
    const Tensors& aux = derivative_of(derivative).aux();
    if (position < 0 || position >= std::ssize(aux)) {
      fail(ErrorKind::out_of_range, "position is ", position, ", but there are ", aux.size(), " auxiliary tensors");
    }
    return aux[position];
  });
}

suanzi_status suanzi_derivative_get_dtype(suanzi_derivative derivative, suanzi_dtype* dtype) {
  return query(__func__, derivative, dtype, [](const LazyDerivative& found) { return found.dtype(); });
}

suanzi_status suanzi_derivative_get_rank(suanzi_derivative derivative, int* rank) {
  return query(__func__, derivative, rank, [](const LazyDerivative& found) { return found.shape().size(); });
}

suanzi_status suanzi_derivative_get_shape(suanzi_derivative derivative, int capacity, int64_t* shape) {
  return call(__func__, [&] { write_shape(derivative_of(derivative).shape(), capacity, shape); });
}

suanzi_status suanzi_derivative_get_passes(suanzi_derivative derivative, int64_t* passes) {
  return query(__func__, derivative, passes, [](const LazyDerivative& found) { return found.passes(); });
}
