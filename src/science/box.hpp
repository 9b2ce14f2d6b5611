#pragma once

#include "suanzi/integrate.hpp"

namespace suanzi::science {

// The domain of an integral, as an image of the unit cube.
class Box {
 public:
  struct Mapped {
    Tensor x;
    Tensor slope;  // dx/du, which broadcasts to x
  };

  explicit Box(const integrate::Bounds& bounds);
  // Of float64 vectors that have been checked.
  Box(const Tensor& low, const Tensor& high, bool is_finite);

  int64_t dimensions() const { return low_.shape()[0]; }
  Device device() const { return low_.device(); }
  const Tensor& low() const { return low_; }
  const Tensor& high() const { return high_; }
  // Whether the bounds are known to be.
  bool is_finite() const { return is_finite_; }

  // u is inside (0, 1), and its first axis is the dimensions or has length 1. A v that is given is 1 - u without its
  // rounding, which lets points come as close to the high end as to the low one.
  Mapped map(const Tensor& u, const Tensor& v = {}) const;

 private:
  Tensor low_, high_;
  bool is_finite_;
};

// A user's integrand, with its results as rows of real components.
class Integrand {
 public:
  // It learns what f returns from the first call, and until then has no components.
  explicit Integrand(const UnaryFunction& f) : f_(f) {}
  // Makes that call, on a few points.
  Integrand(const UnaryFunction& f, const Box& box);

  // From coordinates as [dimensions, points] to float64 [components, points].
  Tensor operator()(const Tensor& coordinates) const;

  int64_t components() const { return components_; }
  // The two parts of a complex element are neighbouring components.
  bool is_complex() const { return kind_of(dtype_) == Kind::complex; }
  // The relative rounding of its results.
  double epsilon() const;
  // From a value and an error for each component.
  integrate::Estimate estimate(const Tensor& values, const Tensor& errors) const;

 private:
  Tensor call(const Tensor& coordinates) const;

  const UnaryFunction& f_;
  mutable bool has_learnt_ = false;
  mutable Dims shape_;
  mutable DType dtype_ = DType::float64;
  mutable int64_t components_ = 0;
};

}  // namespace suanzi::science
