#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ops/call.hpp"
#include "ops/matmul.hpp"
#include "ops/promotion.hpp"
#include "suanzi/complex.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/linalg.hpp"
#include "suanzi/reduce.hpp"
#include "suanzi/shape.hpp"

// The helpers take a float or complex x that is not of a half type, and keep the reduced axes with length 1.
namespace suanzi::linalg {
namespace {

// The largest of some magnitudes, of which there may be none, or the smallest.
Tensor extreme(const Tensor& magnitudes, bool largest, const Axes& axes) {
  if (!largest) return min(magnitudes, axes, true);
  return magnitudes.size() == 0 ? sum(magnitudes, axes, true) : max(magnitudes, axes, true);
}

Tensor euclidean_norm(const Tensor& x, const Axes& axes) {
  const auto root_of_squares = [&](const auto& prepare) {
    if (!is_complex(x)) return sqrt(sum(square(prepare(x)), axes, true));
    return sqrt(sum(square(prepare(real(x))) + square(prepare(imag(x))), axes, true));
  };
  if (real_type(x.dtype()) == DType::float32) {
    return root_of_squares([](const Tensor& part) { return ir::cast(part, DType::float64); });
  }
  // A power of two, which changes no digit, brings very large and very small numbers to where their squares fit.
  const Tensor largest = extreme(is_complex(x) ? maximum(abs(real(x)), abs(imag(x))) : abs(x), true, axes);
  const Tensor factor = where(greater(largest, 0x1p450), 0x1p-600, where(less(largest, 0x1p-450), 0x1p600, 1.0));
  return root_of_squares([&](const Tensor& part) { return part * factor; }) / factor;
}

Tensor power_norm(const Tensor& x, double order, const Axes& axes) {
  const auto root_of_powers = [&](const Tensor& magnitudes) {
    return pow(ir::cast(sum(pow(magnitudes, order), axes, true), DType::float64), 1 / order);
  };
  const Tensor magnitudes = abs(x);
  if (std::abs(order) < 1 || x.size() == 0) return root_of_powers(magnitudes);
  // In units of the element that counts most, no power is above 1.
  const Tensor leading = extreme(magnitudes, order > 0, axes);
  const Tensor unit = where(logical_and(isfinite(leading), leading), leading, 1);
  return root_of_powers(magnitudes / unit) * unit;
}

Tensor vector_norm(const Tensor& x, double order, const Axes& axes) {
  if (order == 0) return sum(not_equal(x, 0), axes, true);
  if (order == 1) return sum(abs(x), axes, true);
  if (order == 2) return euclidean_norm(x, axes);
  return std::isinf(order) ? extreme(abs(x), order > 0, axes) : power_norm(x, order, axes);
}

Tensor matrix_norm(const Tensor& x, double order, int64_t rows, int64_t columns) {
  if (std::abs(order) == 1) return extreme(sum(abs(x), rows, true), order > 0, columns);
  if (std::isinf(order)) return extreme(sum(abs(x), columns, true), order > 0, rows);
  fail(ErrorKind::invalid_argument, "the order is ", order, std::abs(order) == 2 ? ", which needs singular values" : "",
       ", but a matrix takes 1, -1, inf, -inf, or no order for the Frobenius norm");
}

int count_of(const Axes& axes, const Tensor& x) { return axes.is_all() ? x.ndim() : axes.list().size(); }

Tensor norm_over(const Tensor& x, std::optional<double> order, const Axes& axes) {
  if (!order) return euclidean_norm(x, axes);
  if (std::isnan(*order)) fail(ErrorKind::invalid_argument, "the order is NaN, but must be a number");
  const int count = count_of(axes, x);
  if (count == 1) return vector_norm(x, *order, axes);
  if (count != 2) {
    fail(ErrorKind::invalid_argument, "an order needs one axis or two, but was given ", count, " of shape ", x.shape());
  }
  return axes.is_all() ? matrix_norm(x, *order, 0, 1) : matrix_norm(x, *order, axes.list()[0], axes.list()[1]);
}

// Long dense rows are quickest as dot products.
Tensor sum_of_squares(const Tensor& x, uint32_t axes, bool dense) {
  constexpr int64_t kLongRow = 256;
  Dims shape = x.shape();
  int64_t length = 1;
  int axis = x.ndim();
  while (axis > 0 && has_axis(axes, axis - 1)) length *= std::exchange(shape[--axis], 1);
  if (!dense || length < kLongRow || std::countr_zero(axes) < axis) return traced_sum(square(x), axes);
  const int64_t rows = x.size() / length;
  return ir::reshape(ir::matmul(ir::reshape(x, {rows, 1, length}), ir::reshape(x, {rows, length, 1})), shape);
}

// Whether no square overflowed, and those that underflowed cost less than a rounding.
template <class T>
bool squares_were_in_range(const Tensor& norms, int64_t terms) {
  const T least = std::sqrt(std::numeric_limits<T>::min() * static_cast<T>(terms));
  const T* const first = static_cast<const T*>(norms.data());
  return std::all_of(first, first + norms.size(), [least](T norm) { return norm >= least && std::isfinite(norm); });
}

// The 2-norm in one pass with no scaling, where its values can be read to see that none was needed. Otherwise nothing.
Tensor unscaled_norm(const Tensor& x, const Axes& axes, bool keepdims) {
  const DType dtype = compute_type(real_type(x.dtype()));
  if (ir::is_tracing() || !x.device().is_cpu() || x.is_weak() || !x.is_dense() || x.size() == 0 ||
      x.ndim() == kMaxRank || (dtype != DType::float32 && dtype != DType::float64)) {
    return {};
  }
  const auto body = [&](const Tensor& numbers) {
    const uint32_t mask = axis_mask(axes, x.ndim()), parts = is_complex(x) ? 1U << x.ndim() : 0;
    // The two parts are added along with the last axis, which they continue, or else at the end.
    Tensor total =
        sum_of_squares(ir::cast(numbers, dtype), mask | (parts & mask << 1), x.is_contiguous() && !is_half(x.dtype()));
    if (is_complex(x)) total = squeeze(traced_sum(total, parts), -1);
    return sqrt(keepdims ? total : squeeze(total, axes));
  };
  Tensor norms = Call("norm").attr(x.dtype()).attr(axes).attr(keepdims).run(body, is_complex(x) ? as_real(x) : x);
  const auto in_range = dtype == DType::float32 ? squares_were_in_range<float> : squares_were_in_range<double>;
  if (!in_range(norms, 2 * (x.size() / norms.size()))) return {};
  return is_half(x.dtype()) ? astype(norms, x.dtype()) : norms;
}

}  // namespace

Tensor norm(const Tensor& x, std::optional<double> order, const Axes& axes, bool keepdims, const Tensor& out) {
  Tensor quick = named("norm", [&] {
    return !order || (*order == 2 && count_of(axes, x) == 1) ? unscaled_norm(x, axes, keepdims) : Tensor();
  });
  if (quick.defined())
    return out.defined() ? Call("norm").into(out).run([](const Tensor& same) { return same; }, quick) : quick;
  const auto body = [&](const Tensor& x) {
    axis_mask(axes, x.ndim());
    const DType dtype = inexact_type(x.dtype());
    const Tensor result = ir::cast(norm_over(convert(x, compute_type(dtype)), order, axes), real_type(dtype));
    return keepdims ? result : squeeze(result, axes);
  };
  return Call("norm").attr(std::optional<Scalar>(order)).attr(axes).attr(keepdims).into(out).run(body, x);
}

}  // namespace suanzi::linalg
