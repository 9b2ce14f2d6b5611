#include "suanzi/transforms.hpp"

// The transforms of functions of one tensor.
namespace suanzi {
namespace {

Function of_lists(UnaryFunction f) {
  return [f = std::move(f)](const Tensors& arguments) { return Results(f(arguments[0])); };
}

UnaryFunction derivative(Derivatives (*transform)(const Function&, const Tensors&, bool), UnaryFunction f,
                         bool holomorphic) {
  return [=, g = of_lists(std::move(f))](const Tensor& x) { return transform(g, {x}, holomorphic).derivatives[0]; };
}

}  // namespace

UnaryFunction jit(UnaryFunction f) {
  return [compiled = jit(of_lists(std::move(f)))](const Tensor& x) { return compiled({x})[0]; };
}

UnaryFunction vmap(UnaryFunction f, int64_t argument_axis, int64_t result_axis) {
  return [=, g = of_lists(std::move(f))](const Tensor& x) {
    return vmap(g, {x}, [&](size_t) { return argument_axis; }, [&](size_t) { return result_axis; })[0];
  };
}

UnaryFunction grad(UnaryFunction f, bool holomorphic) { return derivative(value_and_grad, std::move(f), holomorphic); }
UnaryFunction jacfwd(UnaryFunction f, bool holomorphic) { return derivative(jacfwd, std::move(f), holomorphic); }
UnaryFunction jacrev(UnaryFunction f, bool holomorphic) { return derivative(jacrev, std::move(f), holomorphic); }
UnaryFunction hessian(UnaryFunction f, bool holomorphic) { return derivative(hessian, std::move(f), holomorphic); }

UnaryFunction laplacian(UnaryFunction f, std::optional<std::vector<int64_t>> coordinates) {
  return [g = of_lists(std::move(f)), coordinates = std::move(coordinates)](const Tensor& x) {
    return value_grad_laplacian(g, x, coordinates).derivatives[1];
  };
}

}  // namespace suanzi
