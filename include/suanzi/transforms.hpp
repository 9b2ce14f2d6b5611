#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "suanzi/tensor.hpp"

// Transforms of functions, which compose in any order and to any depth. A transform calls its function once, on traced
// tensors, and runs the result as one fused plan. Tensors that the function captures are constants to a derivative.
//
// The gradient of a real result in a complex argument is d/dx + i d/dy, so that subtracting it descends. With
// `holomorphic`, a derivative is f'(z).
namespace suanzi {

using Tensors = std::vector<Tensor>;

// What a function returns: its results, and any auxiliary tensors, which are passed on but not differentiated.
struct Results {
  Results(Tensors values, Tensors aux = {}) : values(std::move(values)), aux(std::move(aux)) {}
  Results(Tensor value) : values{std::move(value)} {}

  Tensors values;
  Tensors aux;
};

using Function = std::function<Results(const Tensors&)>;
using UnaryFunction = std::function<Tensor(const Tensor&)>;

struct Derivatives {
  Tensors values;
  Tensors derivatives;
  Tensors aux;
};

// x's value, with no derivative.
SUANZI_API Tensor stop_gradient(const Tensor& x);

// A traced scalar as a weak one. A jitted function's weak arguments stay weak, and so may what is made of them alone.
SUANZI_API Tensor weakened(const Tensor& traced);

// One derivative for each result, along tangents that have their arguments' shapes.
SUANZI_API Derivatives jvp(const Function& f, const Tensors& arguments, const Tensors& tangents);

struct Pullback {
  Tensors values;
  Tensors aux;
  // From a cotangent for each result to one for each argument, by the adjoint of jvp. It keeps copies of what f read.
  std::function<Tensors(const Tensors&)> apply;
};
SUANZI_API Pullback vjp(const Function& f, const Tensors& arguments);

struct Replay {
  Tensors values;
  // Repeats f's operators on other arguments of the same dtypes and shapes, with the same branches and random draws.
  std::function<Tensors(const Tensors&)> apply;
};
// Calls f once. It must not capture a traced tensor.
SUANZI_API Replay record(const Function& f, const Tensors& arguments);

// Of a function with one result of rank 0. One derivative for each argument.
SUANZI_API Derivatives value_and_grad(const Function& f, const Tensors& arguments, bool holomorphic = false);

// One derivative for each result and argument, results outermost, with the result's shape and then the argument's.
// jacfwd takes a forward pass for each element of the arguments, and jacrev a reverse pass for each of the results.
SUANZI_API Derivatives jacfwd(const Function& f, const Tensors& arguments, bool holomorphic = false);
SUANZI_API Derivatives jacrev(const Function& f, const Tensors& arguments, bool holomorphic = false);
// One derivative for each result, argument and argument.
SUANZI_API Derivatives hessian(const Function& f, const Tensors& arguments, bool holomorphic = false);

// In one forward pass, for a function of one real tensor. `coordinates` picks the row-major positions in x to take
// derivatives along; by default, all. The derivatives are each result's Jacobian and then each result's Laplacian.
// A Jacobian has the result's shape and then x's, or one axis for the coordinates if they were given.
SUANZI_API Derivatives value_grad_laplacian(const Function& f, const Tensor& x,
                                            const std::optional<std::vector<int64_t>>& coordinates = {});

// The mapped axis of the argument or result at a position, or nothing for one that is shared.
using AxisOf = std::function<std::optional<int64_t>(size_t)>;
// Returns the values and then the auxiliary tensors. `result_axis` is first called after f has returned.
SUANZI_API Tensors vmap(const Function& f, const Tensors& arguments, const AxisOf& argument_axis,
                        const AxisOf& result_axis);

// A function traced once, for arguments of the examples' dtypes, shapes and devices. Each call reads the tensors that
// it captured anew. Many threads may call it at once.
class SUANZI_API Compiled {
 public:
  Compiled(const Function& f, const Tensors& examples);

  // A sparse argument needs its example's indices too, a quantised one its type and axis, and strings its texts.
  bool accepts(const Tensors& arguments) const;
  // A hash of those facts, which is 0 for a dense tensor.
  static uint64_t hash_of_kind(const Tensor& argument);
  // The values and then the auxiliary tensors.
  Tensors operator()(const Tensors& arguments) const;
  // The tensors besides its arguments that each call reads.
  Tensors captured() const;
  // The kernels that a call would run, and what was fused into each.
  std::string explain(const Tensors& arguments) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Compiles f for each new set of argument dtypes and shapes, and keeps the latest kMaxCompiled.
inline constexpr size_t kMaxCompiled = 64;
SUANZI_API std::function<Tensors(const Tensors&)> jit(Function f);

// Whether a transform is recording this thread's operators. Then jit just calls its function.
SUANZI_API bool is_tracing();

// The same for functions of one tensor.
SUANZI_API UnaryFunction jit(UnaryFunction f);
SUANZI_API UnaryFunction vmap(UnaryFunction f, int64_t argument_axis = 0, int64_t result_axis = 0);
SUANZI_API UnaryFunction grad(UnaryFunction f, bool holomorphic = false);
SUANZI_API UnaryFunction jacfwd(UnaryFunction f, bool holomorphic = false);
SUANZI_API UnaryFunction jacrev(UnaryFunction f, bool holomorphic = false);
SUANZI_API UnaryFunction hessian(UnaryFunction f, bool holomorphic = false);
SUANZI_API UnaryFunction laplacian(UnaryFunction f, std::optional<std::vector<int64_t>> coordinates = {});

}  // namespace suanzi
