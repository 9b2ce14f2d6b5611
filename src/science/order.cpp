#include "science/order.hpp"

#include "core/fail.hpp"
#include "ir/trace.hpp"
#include "science/values.hpp"
#include "suanzi/suanzi.hpp"

namespace suanzi::science {

Tensor is_order(const Tensor& alpha) { return logical_and(greater(alpha, 0), less(alpha, 2)); }

void require_all(const Tensor& allowed, std::string_view name, const Tensor& x, std::string_view rule) {
  const std::optional<Tensor> mask = known(allowed), values = mask ? known(x) : std::nullopt;
  const ir::Untraced untraced;
  if (!values || surely(*mask)) return;
  const Tensor refused =
      index(reshape(broadcast_to(*values, mask->shape()), {-1}), {logical_not(reshape(*mask, {-1}))});
  fail(ErrorKind::invalid_argument, name, x.ndim() == 0 ? " is " : " holds ", index(refused, {0}).item(),
       ", but must be ", rule);
}

Steps check_order(const Tensor& alpha) {
  require_all(is_order(alpha), "alpha", alpha, "above 0 and below 2");
  return surely(less_equal(alpha, 1)) ? Steps::one : surely(greater(alpha, 1)) ? Steps::two : Steps::either;
}

Tensor by_steps(Steps steps, const Tensor& alpha, const Tensor& one, const Tensor& two) {
  return steps == Steps::one ? one : steps == Steps::two ? two : where(greater(alpha, 1), two, one);
}

Tensor initial_terms(const Tensor& value, const Tensor& slope, const Tensor& alpha, const Tensor& elapsed) {
  // 1 / gamma(1 - alpha) is written so that it passes smoothly through 0.
  const Tensor first = times_or_zero(value * (1 - alpha), pow(elapsed, -alpha));
  const Tensor second = times_or_zero(where(greater(alpha, 1), slope, 0), pow(elapsed, 1 - alpha));
  return where(isfinite(first), first + second, first) / gamma(2 - alpha);
}

Tensor in_parts(const Tensor& x) {
  return in_dtype(is_complex(x) ? moveaxis(as_real(x), {-1}, {0}) : expand_dims(x, {0}), DType::float64);
}

Tensor from_parts(const Tensor& parts, DType real_dtype) {
  if (parts.shape()[0] == 1) return in_dtype(squeeze(parts, 0), real_dtype);
  return in_dtype(complex(index(parts, {0}), index(parts, {1})), complex_type(real_dtype));
}

}  // namespace suanzi::science
