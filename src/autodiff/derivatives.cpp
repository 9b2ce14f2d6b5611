#include "autodiff/recording.hpp"
#include "autodiff/stage.hpp"
#include "autodiff/sweeps.hpp"
#include "autodiff/traced_call.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ops/promotion.hpp"
#include "suanzi/complex.hpp"
#include "suanzi/shape.hpp"

namespace suanzi {
namespace {

using autodiff::or_zero;
using autodiff::staged;
using autodiff::TracedCall;

// Tangents or cotangents, checked against the tensors that they belong to, and traced in those tensors' dtypes.
Tensors matched(std::string_view name, std::string_view noun, const Tensors& given, const Tensors& owners) {
  return named(name, [&] {
    if (given.size() != owners.size()) {
      fail(ErrorKind::invalid_argument, "there are ", given.size(), " ", noun, "s, but ", owners.size(), " are needed");
    }
    Tensors traced;
    for (size_t i = 0; i < given.size(); ++i) {
      if (given[i].shape() != owners[i].shape()) {
        fail(ErrorKind::dimensions_mismatch, "a ", noun, " has shape ", given[i].shape(), ", but must have ",
             owners[i].shape());
      }
      if (!is_complex(owners[i])) require_kinds(text_of("a real tensor's ", noun), given[i].dtype(), kOrdered);
      traced.push_back(ir::cast(autodiff::as_traced(given[i]), owners[i].dtype()));
    }
    return traced;
  });
}

// A Jacobian, from one with the result's or the argument's axes flattened.
Tensor shaped(const Tensor& jacobian, const Tensor& value, const Tensor& argument) {
  Dims shape = value.shape();
  for (int64_t length : argument.shape()) shape.push_back(length);
  return ir::reshape(jacobian, shape);
}

Derivatives forward_jacobians(std::string_view name, const Function& f, const Tensors& arguments, bool holomorphic) {
  const TracedCall call(name, f, arguments);
  call.require_jacobian(holomorphic);
  Tensors jacobians(call.values().size() * arguments.size());
  for (size_t j = 0; j < arguments.size(); ++j) {
    const Tensors columns = call.columns(j, {}, holomorphic);
    for (size_t i = 0; i < columns.size(); ++i) {
      jacobians[i * arguments.size() + j] = shaped(moveaxis(columns[i], {0}, {-1}), call.values()[i], arguments[j]);
    }
  }
  return call.with(jacobians);
}

Derivatives reverse_jacobians(std::string_view name, const Function& f, const Tensors& arguments, bool holomorphic) {
  const TracedCall call(name, f, arguments);
  call.require_jacobian(holomorphic);
  Tensors jacobians;
  for (size_t i = 0; i < call.values().size(); ++i) {
    const Tensors rows = call.rows(i, {}, holomorphic);
    for (size_t j = 0; j < rows.size(); ++j) jacobians.push_back(shaped(rows[j], call.values()[i], arguments[j]));
  }
  return call.with(jacobians);
}

}  // namespace

bool is_tracing() { return ir::is_tracing(); }

Tensor stop_gradient(const Tensor& x) {
  return named("stop_gradient", [&] { return x.is_traced() && !x.is_weak() ? ir::stop_gradient(x) : x; });
}

Derivatives jvp(const Function& f, const Tensors& arguments, const Tensors& tangents) {
  return staged("jvp", [&] {
    const Tensors directions = matched("jvp", "tangent", tangents, arguments);
    const TracedCall call("jvp", f, arguments);
    Tensors pushed = autodiff::push_forward(call.variables(), directions, call.values());
    for (size_t i = 0; i < pushed.size(); ++i) pushed[i] = or_zero(pushed[i], call.values()[i]);
    return call.with(pushed);
  });
}

Pullback vjp(const Function& f, const Tensors& arguments) {
  const bool is_outermost = !is_tracing();
  autodiff::Recording backward;
  Tensors slots;
  Derivatives forward = staged("vjp", [&] {
    TracedCall call("vjp", f, is_outermost ? autodiff::copied(arguments) : arguments);
    call.merge_common_work();
    for (const Tensor& value : call.values()) slots.push_back(ir::placeholder(value.dtype(), value.shape()));
    Tensors pulled = autodiff::pull_back(call.variables(), call.values(), slots);
    for (size_t i = 0; i < pulled.size(); ++i) pulled[i] = or_zero(pulled[i], arguments[i]);
    backward = autodiff::Recording(slots, pulled, is_outermost);
    return call.with({});
  });
  auto apply = [backward = std::move(backward), slots = std::move(slots)](const Tensors& cotangents) {
    return staged("vjp", [&] { return Derivatives{backward(matched("vjp", "cotangent", cotangents, slots))}; }).values;
  };
  return {std::move(forward.values), std::move(forward.aux), std::move(apply)};
}

Derivatives value_and_grad(const Function& f, const Tensors& arguments, bool holomorphic) {
  return staged("grad", [&] {
    TracedCall call("grad", f, arguments);
    call.merge_common_work();
    const Tensors& values = call.values();
    named("grad", [&] {
      if (values.size() != 1 || values[0].ndim() != 0) {
        fail(ErrorKind::type_mismatch, "the function gives ",
             values.size() == 1 ? text_of("shape ", values[0].shape()) : text_of(values.size(), " results"),
             ", but must give one scalar; use jacrev, or vmap over a function of one point");
      }
      if (is_complex(values[0]) && !holomorphic) {
        fail(ErrorKind::type_mismatch, "the result is ", values[0].dtype(),
             ", but must be real unless holomorphic is set");
      }
    });
    call.require_jacobian(holomorphic);
    return call.with(call.row(0, ir::constant(1, values[0].dtype()), holomorphic));
  });
}

Derivatives jacfwd(const Function& f, const Tensors& arguments, bool holomorphic) {
  return staged("jacfwd", [&] { return forward_jacobians("jacfwd", f, arguments, holomorphic); });
}

Derivatives jacrev(const Function& f, const Tensors& arguments, bool holomorphic) {
  return staged("jacrev", [&] { return reverse_jacobians("jacrev", f, arguments, holomorphic); });
}

Derivatives hessian(const Function& f, const Tensors& arguments, bool holomorphic) {
  return staged("hessian", [&] {
    Derivatives first;
    const Function jacobians = [&](const Tensors& x) {
      first = reverse_jacobians("hessian", f, x, holomorphic);
      return Results(first.derivatives);
    };
    Tensors second = forward_jacobians("hessian", jacobians, arguments, holomorphic).derivatives;
    return Derivatives{first.values, std::move(second), first.aux};
  });
}

}  // namespace suanzi
