#include "suanzi/padding.hpp"

#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ops/call.hpp"
#include "ops/promotion.hpp"

namespace suanzi {
namespace {

Tensor padded(const Tensor& x, const Dims& before, const Dims& after, PadMode mode, const Tensor& fill) {
  if (before.size() != x.ndim() || after.size() != x.ndim()) {
    fail(ErrorKind::dimensions_mismatch, "the padding has widths ", before, " before and ", after,
         " after, but needs one of each for every axis of shape ", x.shape());
  }
  Dims shape = x.shape();
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (before[axis] < 0 || after[axis] < 0) {
      fail(ErrorKind::invalid_argument, "the padding of axis ", axis, " is ", Dims{before[axis], after[axis]},
           ", but must not be negative");
    }
    if (shape[axis] == 0 && mode != PadMode::constant && (before[axis] > 0 || after[axis] > 0)) {
      fail(ErrorKind::invalid_argument, "axis ", axis, " is empty, so only a constant can pad it");
    }
    if (__builtin_add_overflow(shape[axis], before[axis], &shape[axis]) ||
        __builtin_add_overflow(shape[axis], after[axis], &shape[axis])) {
      fail(ErrorKind::invalid_argument, "the padding of axis ", axis, " overflows its length");
    }
  }
  if (fill.size() != 1) {
    fail(ErrorKind::dimensions_mismatch, "the padding value has shape ", fill.shape(), ", but must be one number");
  }
  if (kind_of(x.dtype()) != Kind::complex) require_kinds("the padding value", fill.dtype(), kOrdered);
  const Tensor value = ir::reshape(convert(fill, x.dtype()), {});
  return x.size() == 0 ? ir::broadcast(value, shape) : ir::pad(x, before, after, mode, value);
}

// Pads the last `count` axes of a tensor that has channels, and perhaps a batch, in front of them.
Tensor pad_spatial(std::string_view name, int count, PadMode mode, const Tensor& x, const Dims& padding,
                   const Tensor& out) {
  const auto body = [&](const Tensor& x) {
    const Dims& shape = x.shape();
    const int rank = x.ndim();
    if (rank != count + 1 && rank != count + 2) {
      fail(ErrorKind::dimensions_mismatch, "the input has shape ", shape, ", but its rank must be ", count + 1, " or ",
           count + 2);
    }
    if (padding.size() != 2 * count) {
      fail(ErrorKind::invalid_argument, "padding is ", padding, ", but must have ", 2 * count, " values");
    }
    if (element_count(shape.range(rank - count - 1, rank)) == 0) {
      fail(ErrorKind::dimensions_mismatch, "the input has shape ", shape, ", but only a batch axis may be empty");
    }
    Dims before = Dims::filled(rank, 0), after = before;
    for (int i = 0; i < count; ++i) {
      const int axis = rank - 1 - i;
      before[axis] = padding[2 * i];
      after[axis] = padding[2 * i + 1];
      if (mode == PadMode::reflect && std::max(before[axis], after[axis]) >= shape[axis]) {
        fail(ErrorKind::invalid_argument, "the padding of axis ", axis, " is ", Dims{before[axis], after[axis]},
             ", but must be less than its length ", shape[axis]);
      }
    }
    return padded(x, before, after, mode, false);
  };
  return Call(name).attr(padding).like_inputs().into(out).run(body, x);
}

}  // namespace

Tensor pad(const Tensor& x, const Dims& before, const Dims& after, PadMode mode, const Tensor& value,
           const Tensor& out) {
  const auto body = [&](const Tensor& x, const Tensor& value) {
    return padded(x, before, after, mode, mode == PadMode::constant ? value : Tensor(false));
  };
  return Call("pad").attr(before).attr(after).attr(mode).like_inputs().into(out).run(body, x, value);
}

#define SUANZI_SPATIAL_PAD(name, count, mode)                            \
  Tensor name(const Tensor& x, const Dims& padding, const Tensor& out) { \
    return pad_spatial(#name, count, PadMode::mode, x, padding, out);    \
  }

SUANZI_SPATIAL_PAD(reflection_pad1d, 1, reflect)
SUANZI_SPATIAL_PAD(reflection_pad2d, 2, reflect)
SUANZI_SPATIAL_PAD(reflection_pad3d, 3, reflect)
SUANZI_SPATIAL_PAD(replication_pad1d, 1, edge)
SUANZI_SPATIAL_PAD(replication_pad2d, 2, edge)
SUANZI_SPATIAL_PAD(replication_pad3d, 3, edge)

}  // namespace suanzi
