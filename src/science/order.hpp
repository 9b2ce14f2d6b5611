#pragma once

#include "suanzi/tensor.hpp"

// What the fractional operators of functions and of samples share.
namespace suanzi::science {

// Which ordinary derivative a fractional one is built on: the first for alpha <= 1, and the second above that.
enum class Steps : uint8_t { one, two, either };

// Refuses an order that is known to be out of range.
Steps check_order(const Tensor& alpha);
Tensor is_order(const Tensor& alpha);
// Refuses the first element of x that is known not to be `allowed`.
void require_all(const Tensor& allowed, std::string_view name, const Tensor& x, std::string_view rule);

// A choice between two values, of which one need not be defined if `steps` rules it out.
Tensor by_steps(Steps steps, const Tensor& alpha, const Tensor& one, const Tensor& two);

// What Riemann and Liouville's derivative adds to Caputo's, `elapsed` after the lower limit, given the function's value
// and slope at that limit.
Tensor initial_terms(const Tensor& value, const Tensor& slope, const Tensor& alpha, const Tensor& elapsed);

// float64 with a new first axis, which holds a real tensor or the two parts of a complex one. And back.
Tensor in_parts(const Tensor& x);
Tensor from_parts(const Tensor& parts, DType real_dtype);

}  // namespace suanzi::science
