#include "autodiff/recording.hpp"
#include "autodiff/sparse_rules.hpp"
#include "autodiff/stage.hpp"
#include "autodiff/sweeps.hpp"
#include "autodiff/traced_call.hpp"
#include "core/encoding.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ops/promotion.hpp"
#include "suanzi/complex.hpp"
#include "suanzi/shape.hpp"

namespace suanzi {
namespace {

using autodiff::of_stored_values;
using autodiff::on_patterns;
using autodiff::or_zero;
using autodiff::staged;
using autodiff::stored_values;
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
  return named("stop_gradient", [&] {
    if (!x.is_traced() || x.is_weak()) return x;
    return x.is_dense() ? ir::stop_gradient(x) : with_each_part(x, stop_gradient);
  });
}

Derivatives jvp(const Function& f, const Tensors& arguments, const Tensors& tangents) {
  return staged("jvp", [&] {
    Tensors points = arguments, along = tangents, returned;
    named("jvp", [&] { autodiff::match_patterns(points, along); });
    const Tensors directions = matched("jvp", "tangent", along, stored_values(points));
    const TracedCall call("jvp", of_stored_values(f, points, returned), stored_values(points));
    Tensors pushed = autodiff::push_forward(call.variables(), directions, call.values());
    for (size_t i = 0; i < pushed.size(); ++i) pushed[i] = or_zero(pushed[i], call.values()[i]);
    Derivatives all = call.with(on_patterns(returned, pushed));
    all.values = on_patterns(returned, all.values);
    return all;
  });
}

Pullback vjp(const Function& f, const Tensors& arguments) {
  const bool is_outermost = !is_tracing();
  autodiff::Recording backward;
  Tensors slots, returned;
  Derivatives forward = staged("vjp", [&] {
    const Tensors points = stored_values(arguments);
    TracedCall call("vjp", of_stored_values(f, arguments, returned), is_outermost ? autodiff::copied(points) : points);
    call.merge_common_work();
    for (const Tensor& value : call.values()) slots.push_back(ir::placeholder(value.dtype(), value.shape()));
    Tensors pulled = autodiff::pull_back(call.variables(), call.values(), slots);
    for (size_t i = 0; i < pulled.size(); ++i) pulled[i] = or_zero(pulled[i], points[i]);
    backward = autodiff::Recording(slots, pulled, is_outermost);
    return call.with({});
  });
  auto apply = [backward = std::move(backward), slots = std::move(slots), returned, arguments](const Tensors& given) {
    const auto pull = [&] {
      const Tensors cotangents = named("vjp", [&] { return autodiff::at_patterns(returned, given); });
      return Derivatives{backward(matched("vjp", "cotangent", cotangents, slots))};
    };
    return on_patterns(arguments, staged("vjp", pull).values);
  };
  return {on_patterns(returned, forward.values), std::move(forward.aux), std::move(apply)};
}

Replay record(const Function& f, const Tensors& arguments) {
  autodiff::Recording recording;
  Tensors variables;
  const Derivatives first = staged("record", [&] {
    for (const Tensor& argument : arguments) variables.push_back(ir::variable(autodiff::as_traced(argument)));
    const autodiff::Differentiating differentiating(2);  // As far as a replay is commonly differentiated.
    Tensors values = f(variables).values;
    for (Tensor& value : values) value = autodiff::as_traced(value);
    recording = autodiff::Recording(variables, values, true);
    return Derivatives{values};
  });
  auto apply = [recording = std::move(recording), variables = std::move(variables)](const Tensors& given) {
    return staged("record", [&] { return Derivatives{recording(matched("record", "argument", given, variables))}; })
        .values;
  };
  return {first.values, std::move(apply)};
}

Derivatives value_and_grad(const Function& f, const Tensors& arguments, bool holomorphic) {
  return staged("grad", [&] {
    const Function of_values = [&](const Tensors& values) { return f(on_patterns(arguments, values)); };
    TracedCall call("grad", of_values, stored_values(arguments));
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
    return call.with(on_patterns(arguments, call.row(0, ir::constant(1, values[0].dtype()), holomorphic)));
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
