#include "suanzi/reduce.hpp"

#include <functional>

#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ops/call.hpp"
#include "ops/encoded/sparse.hpp"
#include "ops/memory_order.hpp"
#include "ops/promotion.hpp"
#include "ops/repeated_squaring.hpp"
#include "suanzi/complex.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/shape.hpp"

namespace suanzi {
namespace {

// Fewer terms are quicker to fold than to make up for.
constexpr int64_t kManyTerms = 64;

// Part by part, as a complex product would spread one part's infinity to the other.
Tensor multiple_of(const Tensor& x, int64_t n) {
  if (is_complex(x)) return complex(multiple_of(real(x), n), multiple_of(imag(x), n));
  return x * ir::cast(ir::constant(n, DType::int64), x.dtype());
}

// By squaring, which doubles every error so far, so floats take their widest type.
Tensor power_of(const Tensor& x, int64_t n) {
  const DType wide = is_complex(x) ? DType::complex128 : has_kind(kFloat, x.dtype()) ? DType::float64 : x.dtype();
  return ir::cast(power_by_squaring(ir::cast(x, wide), n, std::multiplies()), x.dtype());
}

// A tensor's axes, divided into the reduced and the kept.
struct Reduction {
  Reduction(const Tensor& x, const Axes& axes) : mask(axis_mask(axes, x.ndim())), with_ones(x.shape()) {
    for (int axis = 0; axis < x.ndim(); ++axis) {
      if (has_axis(mask, axis)) {
        count *= std::exchange(with_ones[axis], 1);
      } else {
        kept.push_back(with_ones[axis]);
      }
    }
  }

  // Keeps the reduced axes, and gives `identity` where they are empty.
  Tensor fold(Opcode combine, const Tensor& x, bool identity) const {
    if (count == 0) return ir::broadcast(ir::constant(identity, x.dtype()), with_ones);
    Tensor once = ir::reduce(combine, x, mask);
    if (repeats == 1 || combine == Opcode::maximum || combine == Opcode::minimum) return once;
    return combine == Opcode::add ? multiple_of(once, repeats) : power_of(once, repeats);
  }

  // In the type that x computes in.
  Tensor mean(const Tensor& x) const {
    const DType wide = compute_type(inexact_type(x.dtype()));
    const Tensor total =
        x.is_sparse() ? encoded::sparse_sum(x, mask, wide) : fold(Opcode::add, convert(x, wide), false);
    const auto divisor = static_cast<double>(count);
    // Part by part, as a complex division would spread one part's infinity to the other.
    return is_complex(total) ? complex(real(total) / divisor, imag(total) / divisor) : total / divisor;
  }

  Tensor variance(const Tensor& x, double correction) const {
    const Tensor centre = mean(x), distance = convert(x, centre.dtype()) - centre;
    const Tensor squares = is_complex(x) ? square(real(distance)) + square(imag(distance)) : square(distance);
    return fold(Opcode::add, squares, false) / std::max(static_cast<double>(count) - correction, 0.0);
  }

  uint32_t mask;
  Dims with_ones;
  Dims kept;
  int64_t count = 1;    // of elements in each result
  int64_t repeats = 1;  // of each element that a fold gets
};

// The body gets x and its Reduction, and keeps the reduced axes.
template <class Body>
Tensor reduce(Call& call, const Tensor& x, const Axes& axes, bool keepdims, const Tensor& out, const Body& body) {
  const auto shaped = [&](const Tensor& x) {
    Reduction reduction(x, axes);
    const Tensor terms = reduction.count < kManyTerms ? x : without_repeats(x, reduction.mask);
    if (terms.size() > 0) reduction.repeats = x.size() / terms.size();
    return ir::reshape(body(terms, reduction), keepdims ? reduction.with_ones : reduction.kept);
  };
  return call.attr(axes).attr(keepdims).into(out).run(shaped, x);
}

// A shortcut that runs such a body on a sparse x.
template <class Body>
auto if_sparse(const Tensor& x, const Axes& axes, bool keepdims, const Body& body) {
  return [&x, &axes, keepdims, body] {
    if (!x.is_sparse()) return Tensor();
    const Reduction reduction(x, axes);
    return ir::reshape(body(reduction), keepdims ? reduction.with_ones : reduction.kept);
  };
}

DType sum_type(DType own, std::optional<DType> requested) {
  return requested.value_or(kind_of(own) > Kind::integer ? own : is_unsigned(own) ? DType::uint64 : DType::int64);
}

// x cast to the dtype of its sum, which is returned, and on to the type that computes in.
std::pair<Tensor, DType> summand(const Tensor& x, std::optional<DType> requested) {
  const DType dtype = sum_type(x.dtype(), requested);
  return {ir::cast(ir::cast(x, dtype), compute_type(dtype)), dtype};
}

Tensor accumulate(std::string_view name, Opcode combine, const Tensor& x, const Axes& axes, bool keepdims,
                  std::optional<DType> dtype, const Tensor& out) {
  const bool is_product = combine == Opcode::multiply;
  const auto sparse = if_sparse(x, axes, keepdims, [&](const Reduction& reduction) {
    return encoded::sparse_sum(x, reduction.mask, sum_type(x.dtype(), dtype));
  });
  Call call(name);
  if (!is_product) call.if_encoded(sparse);
  return reduce(call.attr(dtype), x, axes, keepdims, out, [&](const Tensor& x, const Reduction& reduction) {
    const auto [terms, result] = summand(x, dtype);
    const Opcode logical = is_product ? Opcode::minimum : Opcode::maximum;
    return ir::cast(reduction.fold(result == DType::boolean ? logical : combine, terms, is_product), result);
  });
}

Tensor extreme(std::string_view name, Opcode combine, const Tensor& x, const Axes& axes, bool keepdims,
               const Tensor& out) {
  Call call(name);
  return reduce(call, x, axes, keepdims, out, [&](const Tensor& x, const Reduction& reduction) {
    require_kinds("x", x.dtype(), kOrdered);
    if (reduction.count == 0) {
      fail(ErrorKind::invalid_argument, "x has shape ", x.shape(), ", but the reduced axes must not be empty");
    }
    return ir::cast(ir::reduce(combine, ir::cast(x, compute_type(x.dtype())), reduction.mask), x.dtype());
  });
}

Tensor spread(std::string_view name, bool takes_root, const Tensor& x, const Axes& axes, bool keepdims,
              double correction, const Tensor& out) {
  Call call(name);
  return reduce(call.attr(Scalar(correction)), x, axes, keepdims, out,
                [&](const Tensor& x, const Reduction& reduction) {
                  const Tensor variance = reduction.variance(x, correction);
                  return ir::cast(takes_root ? sqrt(variance) : variance, real_type(inexact_type(x.dtype())));
                });
}

}  // namespace

Tensor sum(const Tensor& x, const Axes& axes, bool keepdims, std::optional<DType> dtype, const Tensor& out) {
  return accumulate("sum", Opcode::add, x, axes, keepdims, dtype, out);
}

Tensor prod(const Tensor& x, const Axes& axes, bool keepdims, std::optional<DType> dtype, const Tensor& out) {
  return accumulate("prod", Opcode::multiply, x, axes, keepdims, dtype, out);
}

Tensor any(const Tensor& x, const Axes& axes, bool keepdims, const Tensor& out) {
  return accumulate("any", Opcode::add, x, axes, keepdims, DType::boolean, out);
}

Tensor all(const Tensor& x, const Axes& axes, bool keepdims, const Tensor& out) {
  return accumulate("all", Opcode::multiply, x, axes, keepdims, DType::boolean, out);
}

Tensor max(const Tensor& x, const Axes& axes, bool keepdims, const Tensor& out) {
  return extreme("max", Opcode::maximum, x, axes, keepdims, out);
}

Tensor min(const Tensor& x, const Axes& axes, bool keepdims, const Tensor& out) {
  return extreme("min", Opcode::minimum, x, axes, keepdims, out);
}

Tensor mean(const Tensor& x, const Axes& axes, bool keepdims, const Tensor& out) {
  const auto sparse = if_sparse(x, axes, keepdims, [&](const Reduction& reduction) {
    return astype(reduction.mean(x), inexact_type(x.dtype()));
  });
  Call call("mean");
  return reduce(call.if_encoded(sparse), x, axes, keepdims, out, [](const Tensor& x, const Reduction& reduction) {
    return ir::cast(reduction.mean(x), inexact_type(x.dtype()));
  });
}

Tensor var(const Tensor& x, const Axes& axes, bool keepdims, double correction, const Tensor& out) {
  return spread("var", false, x, axes, keepdims, correction, out);
}

Tensor stddev(const Tensor& x, const Axes& axes, bool keepdims, double correction, const Tensor& out) {
  return spread("std", true, x, axes, keepdims, correction, out);
}

Tensor trace(const Tensor& x, int64_t offset, int64_t axis1, int64_t axis2, const Tensor& out) {
  const auto body = [&](const Tensor& x) { return sum(diagonal(x, offset, axis1, axis2), -1); };
  const auto sparse = [&] { return x.is_sparse() ? body(x) : Tensor(); };
  return Call("trace").attr(offset).attr(axis1).attr(axis2).if_encoded(sparse).into(out).run(body, x);
}

Tensor cumulative_sum(const Tensor& x, std::optional<int64_t> axis, std::optional<DType> dtype, bool include_initial,
                      const Tensor& out) {
  const auto body = [&](const Tensor& x) {
    if (!axis && x.ndim() > 1) fail(ErrorKind::invalid_argument, "x has shape ", x.shape(), ", so an axis is needed");
    const Tensor values = x.ndim() == 0 ? reshape(x, {1}) : x;
    const int normal = normal_axis(axis.value_or(0), values.ndim());
    const Dims order = axes_in_memory(values);
    const Dims inverse = inverse_permutation(order);
    const auto [terms, result] = summand(ir::permute(values, order), dtype);
    require_kinds("dtype", result, kNumber);
    Tensor sums = ir::permute(ir::cast(ir::cumulative_sum(terms, static_cast<int>(inverse[normal])), result), inverse);
    if (!include_initial) return sums;
    Dims shape = sums.shape();
    shape[normal] = 1;
    const Tensor parts[] = {ir::broadcast(ir::constant(0, result), shape), sums};
    return ir::concat(parts, normal);
  };
  return Call("cumulative_sum").attr(axis).attr(dtype).attr(include_initial).like_inputs().into(out).run(body, x);
}

}  // namespace suanzi
