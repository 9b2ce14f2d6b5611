#include "suanzi/shape.hpp"

#include "families.hpp"

namespace suanzi::python {
namespace {

Tensor reshape_to(const Tensor& x, const Dims& shape) {
  const Unlocked unlocked(!x.is_contiguous() && is_large(x));  // It may copy.
  return reshape(x, shape);
}

Tensor reshape_method(const Tensor& x, const Rest<Dims>& shape) { return reshape_to(x, shape.value); }
Tensor ravel(const Tensor& x) { return reshape_to(x, {x.size()}); }
Tensor flatten(const Tensor& x) { return reshape(copy(x), {x.size()}); }

Tensor swap_axes(const Tensor& x, int64_t first, int64_t second) {
  const bool same = first == second || first == second + x.ndim() || second == first + x.ndim();
  return same ? moveaxis(x, {first}, {second}) : moveaxis(x, {first, second}, {second, first});
}

Tensor slice_of(const Tensor& x, const Dims& begin, const Dims& size, const std::optional<Dims>& step) {
  return slice(x, begin, size, step ? *step : Dims::filled(begin.size(), 1));
}

std::vector<Tensor> split_up(const Tensor& x, const Argument& cuts, int64_t axis) {
  if (is_one_integer(cuts.object)) return split(x, read<int64_t>(cuts), axis);
  return split(x, read<std::vector<int64_t>>(cuts), axis);
}

Tensor concat_all(const std::vector<Tensor>& parts, std::optional<int64_t> axis, const Tensor& out) {
  if (axis) return concat(parts, *axis, out);
  std::vector<Tensor> flat = parts;
  for (Tensor& part : flat) part = reshape(part, {part.size()});
  return concat(flat, 0, out);
}

Tensor stack_all(const std::vector<Tensor>& parts, int64_t axis, const Tensor& out) { return stack(parts, axis, out); }

}  // namespace

void add_shape(const Module& module) {
  constexpr Unlock kView = Unlock::never;
  constexpr std::string_view kReshape =
      "The same elements in a new shape, of which one length may be -1. A view where strides allow, or else a copy.";
  module.def<reshape_to>("reshape(x, shape)", kReshape, kView);
  module.def_method<reshape_method>("reshape(x, *shape)", kReshape, kView);
  module.def_method<ravel>("ravel(x)", "reshape(-1): a view where strides allow, or else a copy.", kView);
  module.def_method<flatten>("flatten(x)", "A copy with one axis.");
  module.def_method<swap_axes>("swapaxes(x, axis1, axis2)", "A view with two axes swapped.", kView);
  module.def<broadcast_to>("broadcast_to(x, shape)",
                           "A view of x in a larger shape, read-only where it repeats elements.", kView);
  module.def_with_method<squeeze>("squeeze(x, axis=None)",
                                  "A view without the given axes of length 1; by default, all.", kView);
  module.def<expand_dims>("expand_dims(x, axis=0)", "A view with axes of length 1 at these positions of the result.",
                          kView);
  module.def<permute_dims>("permute_dims(x, axes)", "A view whose i-th axis is x's axes[i].", kView);
  module.def<moveaxis>("moveaxis(x, source, destination)", "A view with axes moved and the others kept in order.",
                       kView);
  module.def<matrix_transpose>("matrix_transpose(x)", "A view with the last two axes swapped.", kView);
  module.def<flip>("flip(x, axis=None)", "A view with the given axes reversed; by default, all.", kView);
  module.def<slice_of>("slice(x, begin, size, step=None)",
                       "A view with, on each axis, every step-th element of the `size` that start at `begin`.\n\n"
                       "So an axis has ceil(size / step) elements. Steps are positive, and 1 by default.",
                       kView);
  module.def_with_method<diagonal>("diagonal(x, offset=0, axis1=-2, axis2=-1)",
                                   "A view that drops both axes and has their diagonal last.", kView);
  module.def<split_up>("split(x, indices_or_sections: Integers, axis=0)",
                       "Views of x: a number of equal parts, or the parts between a list of positions.", kView);
  module.def<unstack>("unstack(x, axis=0)", "A view for each position along an axis, without that axis.", kView);

  module.def_with_method<copy>("copy(x, *, out=None)", "A row-major copy, or x broadcast into `out`.");
  module.def<concat_all>("concat(arrays, axis: SupportsIndex | None=0, *, out=None)",
                         "The arrays joined along an existing axis. With axis=None they are flattened first.");
  module.def<stack_all>("stack(arrays, axis=0, *, out=None)", "Arrays of one shape joined along a new axis.");
  module.def<roll>("roll(x, shift, axis=None)",
                   "A copy with the elements moved round along each axis. Without axes, x rolls as if flattened.");
}

}  // namespace suanzi::python
