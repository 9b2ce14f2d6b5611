#include "core/layout.hpp"
#include "ops/call.hpp"
#include "ops/promotion.hpp"
#include "science/values.hpp"
#include "suanzi/suanzi.hpp"

namespace suanzi::integrate {
namespace {

using science::entries;

// Samples and their spacing, in the dtype that they compute in.
class Samples {
 public:
  Samples(const Tensor& y, const Tensor& spacing, bool has_x, int64_t axis)
      : dtype_(inexact_type(common_type({y, spacing}))), has_x_(has_x) {
    require_kinds("y", y.dtype(), kAnyKind);
    require_kinds(has_x ? "x" : "dx", spacing.dtype(), kNumber);
    y_ = convert(y, compute_type(dtype_));
    // Large integers, such as times in nanoseconds, are subtracted before they are rounded.
    const bool is_exact = has_x && kind_of(spacing.dtype()) == Kind::integer;
    spacing_ = convert(spacing, is_exact ? DType::int64 : is_complex(spacing) ? y_.dtype() : real_type(y_.dtype()));
    const int from_end = y.ndim() - normal_axis(axis, y.ndim());
    if (!has_x) {
      if (spacing.ndim() != 0) {
        fail(ErrorKind::dimensions_mismatch, "dx has shape ", spacing.shape(), ", but must have rank 0; use x");
      }
    } else {
      if (spacing.ndim() == 1) spacing_ = reshape(spacing_, prefixed(spacing.shape()[0], from_end));
      const int own = spacing_.ndim() - from_end;
      if (own < 0 || spacing_.shape()[own] != y.shape()[y.ndim() - from_end]) {
        fail(ErrorKind::dimensions_mismatch, "x has shape ", spacing.shape(), " and y has ", y.shape(),
             ", but they must be equally long on axis ", axis);
      }
      y_ = broadcast_to(y_, broadcast_shapes(y.shape(), spacing_.shape()));
    }
    axis_ = y_.ndim() - from_end;
  }

  Tensor total() const {
    const int64_t count = y_.shape()[axis_];
    if (has_x_ || count < 2) return finished(sum(doubled_areas(), axis_) * 0.5);
    // Each sample is read once.
    const Tensor ends = entries(y_, axis_, 0, 1) * 0.5 + entries(y_, axis_, count - 1, 1) * 0.5;
    return finished((sum(entries(y_, axis_, 1, count - 2), axis_) + squeeze(ends, axis_)) * spacing_);
  }

  Tensor running(bool include_initial) const {
    return finished(cumulative_sum(doubled_areas() * 0.5, axis_, {}, include_initial && y_.shape()[axis_] > 0));
  }

 private:
  static Dims prefixed(int64_t length, int rank) {
    Dims shape = Dims::filled(rank, 1);
    shape[0] = length;
    return shape;
  }

  Tensor doubled_areas() const {
    const int64_t count = y_.shape()[axis_], steps = std::max<int64_t>(count - 1, 0);
    const auto from = [&](const Tensor& x, int64_t first) {
      return entries(x, axis_ - y_.ndim() + x.ndim(), first, steps);
    };
    const Tensor widths = has_x_ ? from(spacing_, count - steps) - from(spacing_, 0) : spacing_;
    return (from(y_, count - steps) + from(y_, 0)) * widths;
  }

  Tensor finished(const Tensor& result) const { return convert(result, dtype_); }

  DType dtype_;
  bool has_x_;
  Tensor y_, spacing_;
  int axis_;
};

}  // namespace

Tensor trapezoid(const Tensor& y, const Tensor& x, const Tensor& dx, int64_t axis) {
  const auto body = [&](const Tensor& y, const Tensor& spacing) {
    return Samples(y, spacing, x.defined(), axis).total();
  };
  return Call("trapezoid").attr(x.defined()).attr(axis).run(body, y, x.defined() ? x : dx);
}

Tensor cumulative_trapezoid(const Tensor& y, const Tensor& x, const Tensor& dx, int64_t axis, bool include_initial) {
  const auto body = [&](const Tensor& y, const Tensor& spacing) {
    return Samples(y, spacing, x.defined(), axis).running(include_initial);
  };
  return Call("cumulative_trapezoid")
      .attr(x.defined())
      .attr(axis)
      .attr(include_initial)
      .run(body, y, x.defined() ? x : dx);
}

}  // namespace suanzi::integrate
