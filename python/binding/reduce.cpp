#include "suanzi/reduce.hpp"

#include "families.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::python {
namespace {

// `ddof` is NumPy's name for the array API's `correction`.
template <auto kSpread>
Tensor spread(const Tensor& x, const Axes& axes, bool keepdims, double correction, double ddof, const Tensor& out) {
  if (correction != 0 && ddof != 0) refuse(ErrorKind::invalid_argument, "give correction or ddof, not both");
  return kSpread(x, axes, keepdims, correction + ddof, out);
}

Tensor numpy_cumsum(const Tensor& x, std::optional<int64_t> axis, std::optional<DType> dtype, const Tensor& out) {
  return cumulative_sum(axis ? x : reshape(x, {x.size()}), axis, dtype, false, out);
}

}  // namespace

void add_reductions(const Module& module) {
  module.def_with_method<sum>("sum(x, axis=None, *, keepdims=False, dtype=None, out=None)",
                              "The sum over the given axes; by default, all. Float sums are pairwise.\n\n"
                              "x is cast to `dtype` first. By default bool and integers give 64 bits.");
  module.def_with_method<prod>("prod(x, axis=None, *, keepdims=False, dtype=None, out=None)",
                               "The product over the given axes; by default, all.\n\n"
                               "x is cast to `dtype` first. By default bool and integers give 64 bits.");
  module.def_with_method<mean>("mean(x, axis=None, *, keepdims=False, out=None)",
                               "The mean over the given axes; by default, all. Integers give float64.");
  module.def_with_method<spread<var>>(
      "var(x, axis=None, *, keepdims=False, correction=0.0, ddof=0.0, out=None)",
      "The sum of squared distances from the mean, over the count less `correction`, which NumPy calls ddof.");
  module.def_with_method<spread<stddev>>("std(x, axis=None, *, keepdims=False, correction=0.0, ddof=0.0, out=None)",
                                         "The square root of var.");
  module.def_with_method<max>("max(x, axis=None, *, keepdims=False, out=None)",
                              "The largest element along the given axes; NaN if any is. An empty axis is refused.");
  module.def_with_method<min>("min(x, axis=None, *, keepdims=False, out=None)",
                              "The smallest element along the given axes; NaN if any is. An empty axis is refused.");
  module.def_with_method<any>("any(x, axis=None, *, keepdims=False, out=None)",
                              "Whether any element along the given axes is non-zero.");
  module.def_with_method<all>("all(x, axis=None, *, keepdims=False, out=None)",
                              "Whether every element along the given axes is non-zero.");
  module.def_with_method<trace>("trace(x, offset=0, axis1=-2, axis2=-1, *, out=None)",
                                "The sum of diagonal(x, offset, axis1, axis2).");
  module.def<cumulative_sum>("cumulative_sum(x, axis=None, *, dtype=None, include_initial=False, out=None)",
                             "The running sum along an axis, which may be left out for a vector.\n\n"
                             "With include_initial the result starts with a zero.");
  module.def_method<numpy_cumsum>("cumsum(x, axis=None, *, dtype=None, out=None)",
                                  "The running sum along an axis. Without one, the tensor counts as flattened.");
}

}  // namespace suanzi::python
