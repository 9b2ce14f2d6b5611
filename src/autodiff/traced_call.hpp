#pragma once

#include <string_view>

#include "suanzi/transforms.hpp"

namespace suanzi::autodiff {

// While it lives, what this thread traces is going to be differentiated `order` times more.
class Differentiating {
 public:
  explicit Differentiating(int order);
  Differentiating(const Differentiating&) = delete;
  Differentiating& operator=(const Differentiating&) = delete;
  ~Differentiating();

  static int total_order();

 private:
  int order_;
};

// A function that has been called, in the active trace, on variables for its arguments.
class TracedCall {
 public:
  // `name` heads the errors about the arguments and results, and `order` is that of the derivatives to come.
  TracedCall(std::string_view name, const Function& f, const Tensors& arguments, int order = 1);

  const Tensors& variables() const { return variables_; }
  const Tensors& values() const { return results_.values; }
  Derivatives with(Tensors derivatives) const { return {results_.values, std::move(derivatives), results_.aux}; }

  // Where the function works on many points, merges what its own transforms have in common. A reverse pass then goes
  // through that work once, and not once for each of them.
  void merge_common_work();

  // Refuses dtypes that have no Jacobian: integers, and complex to complex unless it is holomorphic.
  void require_jacobian(bool holomorphic) const;

  // Rows of one result's Jacobians, one tensor for each argument. They are at row-major `positions`, or else all.
  Tensors rows(size_t result, const Tensor& positions, bool holomorphic) const;
  // One such row, with no axis for the count.
  Tensors row(size_t result, const Tensor& direction, bool holomorphic) const;
  // Columns of one argument's Jacobians, one tensor for each result.
  Tensors columns(size_t argument, const Tensor& positions, bool holomorphic) const;

 private:
  std::string_view name_;
  Tensors variables_;
  Results results_{Tensors()};
};

// [count, like's shape...], where each member has a 1 at its row-major position and zeros elsewhere.
Tensor unit_vectors(const Tensor& positions, const Tensor& like);
// All of them, in order.
Tensor standard_basis(const Tensor& like);

// Results that are linear in the placeholder `direction`, for the unit vectors at `positions` or else for all of them.
Tensors at_unit_vectors(const Tensor& direction, const Tensor& positions, const Tensors& results);

// batch(), with a result that does not depend on the batch repeated for each member.
Tensors batch_all(const Tensors& placeholders, const Tensors& batches, const Tensors& results);

}  // namespace suanzi::autodiff
