#pragma once

#include "suanzi/transforms.hpp"

namespace suanzi::science {

// A symmetric rule on [0, 1], as float64 tensors.
struct Rule {
  // Gauss and Legendre's, exact to degree 2n - 1.
  static Rule legendre(int64_t n, Device device);
  // Exact to degree 2n - 3, with its outer nodes `gap` from the ends. Like Lobatto's, it sees a jump that is close to
  // an end, and like Legendre's, it never touches a singular one.
  static Rule almost_closed(int64_t n, double gap, Device device);

  // The error of a sum over the last axis, whose terms are weighted samples. It is read from the samples' highest
  // Legendre coefficients. Where they fall quickly, it counts on `boldness` more such falls of the n / 2 or so that
  // lie between them and the rule's first neglected term.
  Tensor error_of(const Tensor& terms, int boldness) const;

  Tensor nodes;
  Tensor weights;
  // [n, 6]: the orthonormal polynomials of degree n - 1, n - 2 and so on, at the nodes.
  Tensor null_rules;
};

// These two take a batch of product rules, with coordinates or weights for each axis as [rules, nodes].

// Their points, as [axes, points].
Tensor points_of(const Tensors& coordinates);
// From values as [components, points], for each axis [components, rules, nodes]: the weighted samples, summed along all
// other axes.
Tensors marginals(Tensor values, const Tensors& weights);

}  // namespace suanzi::science
