// Integrals and fractional calculus.

#include "api/c/arguments.hpp"
#include "api/c/callback.hpp"
#include "suanzi/suanzi.hpp"

namespace suanzi::c {
namespace {

static_assert(SUANZI_SAMPLING_SOBOL == static_cast<int>(integrate::Sampling::sobol));
static_assert(SUANZI_FRACTIONAL_GRUNWALD_LETNIKOV == static_cast<int>(fractional::Definition::grunwald_letnikov));

UnaryFunction function_of(suanzi_function f, void* context) {
  return [f = not_null("f", f), context](const Tensor& x) { return call_back(f, context, x, 0).values[0]; };
}

integrate::Bounds bounds_of(suanzi_tensor handle) {
  const Tensor& table = tensor_of("bounds", handle);
  if (table.ndim() != 2 || table.shape()[1] != 2) {
    fail(ErrorKind::dimensions_mismatch, "bounds has shape ", table.shape(), ", but must be [dimensions, 2]");
  }
  integrate::Bounds bounds;
  for (const Tensor& row : unstack(table)) bounds.emplace_back(index(row, {0}), index(row, {1}));
  return bounds;
}

std::optional<int64_t> nodes_of(int64_t n) { return n == 0 ? std::nullopt : std::optional(n); }

fractional::Definition definition_of(suanzi_fractional_kind kind) {
  require_enumerator("kind", kind, SUANZI_FRACTIONAL_GRUNWALD_LETNIKOV);
  return static_cast<fractional::Definition>(kind);
}

Tensor positions_of(suanzi_tensor y, suanzi_tensor x) {
  return x == nullptr ? Tensor() : tensor_like(tensor_of("y", y), "x", x);
}

template <class Body>
suanzi_status produce_estimate(const char* function, suanzi_tensor* value, suanzi_tensor* error, const Body& body) {
  return api::guarded(function, status_of_either, [&] {
    not_null("value", value);
    const integrate::Estimate estimate = body();
    const Tensor both[] = {estimate.value, estimate.error};
    suanzi_tensor handles[2];
    publish(std::span(both, error == nullptr ? 1 : 2), handles);
    *value = handles[0];
    if (error != nullptr) *error = handles[1];
  });
}

// `body` gets its own handle to t, as the callback may destroy the caller's.
template <class Body>
suanzi_status produce_at(const char* function, suanzi_tensor t, suanzi_tensor* out, const Body& body) {
  return api::guarded(function, status_of_either, [&] {
    not_null("out", out);
    publish(body(Tensor(tensor_of("t", t))), out);
  });
}

}  // namespace
}  // namespace suanzi::c

using namespace suanzi;
using namespace suanzi::c;

suanzi_status suanzi_gauss(suanzi_function f, void* context, suanzi_tensor bounds, int64_t n, double rtol, double atol,
                           suanzi_tensor* value, suanzi_tensor* error) {
  return produce_estimate(__func__, value, error, [&] {
    return integrate::gauss(function_of(f, context), bounds_of(bounds), nodes_of(n), rtol, atol);
  });
}

suanzi_status suanzi_monte_carlo(suanzi_function f, void* context, suanzi_tensor bounds, int64_t n,
                                 const suanzi_seed* seed, suanzi_sampling method, suanzi_tensor* value,
                                 suanzi_tensor* error) {
  return produce_estimate(__func__, value, error, [&] {
    require_enumerator("method", method, SUANZI_SAMPLING_SOBOL);
    return integrate::monte_carlo(function_of(f, context), bounds_of(bounds), n, seed_of(seed),
                                  static_cast<integrate::Sampling>(method));
  });
}

suanzi_status suanzi_trapezoid(suanzi_tensor y, suanzi_tensor x, double dx, int64_t axis, suanzi_tensor* out) {
  return produce(__func__, out, [&] { return integrate::trapezoid(tensor_of("y", y), positions_of(y, x), dx, axis); });
}

suanzi_status suanzi_cumulative_trapezoid(suanzi_tensor y, suanzi_tensor x, double dx, int64_t axis,
                                          bool include_initial, suanzi_tensor* out) {
  return produce(__func__, out, [&] {
    return integrate::cumulative_trapezoid(tensor_of("y", y), positions_of(y, x), dx, axis, include_initial);
  });
}

suanzi_status suanzi_fractional_derivative(suanzi_function f, void* context, suanzi_tensor t, double alpha,
                                           double lower, suanzi_fractional_kind kind, int64_t n, suanzi_tensor* out) {
  return produce_at(__func__, t, out, [&](const Tensor& at) {
    return fractional::derivative(function_of(f, context), at, alpha, lower, definition_of(kind), nodes_of(n));
  });
}

suanzi_status suanzi_fractional_integral(suanzi_function f, void* context, suanzi_tensor t, double alpha, double lower,
                                         int64_t n, suanzi_tensor* out) {
  return produce_at(__func__, t, out, [&](const Tensor& at) {
    return fractional::integral(function_of(f, context), at, alpha, lower, nodes_of(n));
  });
}

suanzi_status suanzi_fractional_derivative_sampled(suanzi_tensor y, double alpha, double dt, int64_t axis,
                                                   suanzi_fractional_kind kind, suanzi_tensor* out) {
  return produce(__func__, out, [&] {
    return fractional::derivative_sampled(tensor_of("y", y), alpha, dt, axis, definition_of(kind));
  });
}

suanzi_status suanzi_fractional_integral_sampled(suanzi_tensor y, double alpha, double dt, int64_t axis,
                                                 suanzi_tensor* out) {
  return produce(__func__, out, [&] { return fractional::integral_sampled(tensor_of("y", y), alpha, dt, axis); });
}
