#include "suanzi/complex.hpp"

#include <array>

#include "core/encoding.hpp"
#include "core/fail.hpp"
#include "ir/primitives.hpp"
#include "ops/promotion.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/shape.hpp"

namespace suanzi {
namespace {

// Of a concrete complex tensor's real parts.
Layout layout_of_parts(const Tensor& x) {
  Layout layout{real_type(x.dtype()), x.shape(), x.strides()};
  for (int64_t& stride : layout.strides) stride *= 2;
  return layout;
}

// The strides of x's pairs as complex numbers, if each pair is one.
std::optional<Dims> strides_of_pairs(const Tensor& x) {
  if (x.is_traced() || !x.is_dense() || is_half(x.dtype()) || x.strides().back() != 1) return std::nullopt;
  Dims strides;
  for (int axis = 0; axis < x.ndim() - 1; ++axis) {
    if (x.shape()[axis] > 1 && x.strides()[axis] % 2 != 0) return std::nullopt;
    strides.push_back(x.strides()[axis] / 2);
  }
  return strides;
}

}  // namespace

Tensor real(const Tensor& x) {
  return named("real", [&] {
    require_kinds("x", x.dtype(), kAnyKind);
    if (!is_complex(x)) return ir::reshape(x, x.shape());
    if (x.is_sparse()) return with_each_part(x, real);
    return ir::has_traced_views(x) ? ir::elementwise(Opcode::real, {x}) : view_of(x, layout_of_parts(x), 0);
  });
}

Tensor imag(const Tensor& x) {
  return named("imag", [&] {
    require_kinds("x", x.dtype(), kAnyKind);
    if (x.is_sparse()) return with_each_part(x, imag);
    if (!is_complex(x)) return ir::broadcast(zeros({}, x.dtype(), x.device()), x.shape());
    return ir::has_traced_views(x) ? ir::elementwise(Opcode::imag, {x})
                                   : view_of(x, layout_of_parts(x), size_of(x.dtype()) / 2);
  });
}

Tensor as_real(const Tensor& x) {
  return named("as_real", [&] {
    require_kinds("x", x.dtype(), kComplex);
    if (ir::has_traced_views(x) || x.is_sparse()) return stack(std::array{real(x), imag(x)}, -1);
    Layout layout = layout_of_parts(x);
    layout.shape.push_back(2);
    layout.strides.push_back(1);
    return view_of(x, layout, 0);
  });
}

Tensor as_complex(const Tensor& x) {
  return named("as_complex", [&] {
    require_kinds("x", x.dtype(), kFloat);
    if (x.ndim() == 0 || x.shape().back() != 2) {
      fail(ErrorKind::dimensions_mismatch, "x has shape ", x.shape(), ", but its last axis must have length 2");
    }
    if (const std::optional<Dims> strides = strides_of_pairs(x)) {
      return view_of(x, {complex_type(x.dtype()), x.shape().range(0, x.ndim() - 1), *strides}, 0);
    }
    const std::vector<Tensor> parts = unstack(x, -1);
    return complex(parts[0], parts[1]);
  });
}

}  // namespace suanzi
