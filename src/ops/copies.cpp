#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ir/trace.hpp"
#include "ops/call.hpp"
#include "ops/encoded/route.hpp"
#include "ops/promotion.hpp"
#include "ops/views.hpp"
#include "suanzi/shape.hpp"

namespace suanzi {
namespace {

void require_parts(std::span<const Tensor> parts) {
  if (parts.empty()) fail(ErrorKind::invalid_argument, "the list of tensors is empty, but needs one at least");
}

// The axis, counted from 0, if the parts can be joined along it.
int joining_axis(std::span<const Tensor> parts, int64_t axis) {
  require_parts(parts);
  const Dims& first = parts[0].shape();
  if (first.empty()) fail(ErrorKind::dimensions_mismatch, "a tensor of rank 0 has no axis to join along");
  const int normal = normal_axis(axis, first.size());
  for (const Tensor& part : parts) {
    Dims shape = part.shape();
    if (shape.size() == first.size()) shape[normal] = first[normal];
    if (shape != first) {
      fail(ErrorKind::dimensions_mismatch, "shapes ", first, " and ", part.shape(), " may differ along axis ", normal,
           " only");
    }
  }
  return normal;
}

// Parts of one shape, each with a new axis.
std::vector<Tensor> expanded(std::span<const Tensor> parts, int64_t axis) {
  require_parts(parts);
  std::vector<Tensor> layers;
  for (const Tensor& part : parts) {
    if (part.shape() != parts[0].shape()) {
      fail(ErrorKind::dimensions_mismatch, "shapes ", parts[0].shape(), " and ", part.shape(), " must be equal");
    }
    layers.push_back(expand_dims(part, {axis}));
  }
  return layers;
}

std::vector<Tensor> in_common_type(std::span<const Tensor> parts) {
  const DType dtype = common_type(parts);
  std::vector<Tensor> converted;
  for (const Tensor& part : parts) converted.push_back(convert(part, dtype));
  return converted;
}

// `tails` has, for each axis, how many elements come round to the front.
Tensor rolled(Tensor x, const Dims& tails) {
  if (x.ndim() > 1 && x.is_dense() && x.is_traced() && !ir::Trace::active().is_transformed()) {
    Dims after = tails;
    for (int64_t& width : after) width = -width;
    return ir::pad(x, tails, after, PadMode::wrap, ir::constant(false, x.dtype()));
  }
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (tails[axis] == 0) continue;
    const int64_t cut = x.shape()[axis] - tails[axis];
    const Tensor parts[] = {narrow(x, axis, cut, tails[axis]), narrow(x, axis, 0, cut)};
    x = concat(parts, axis);
  }
  return x;
}

}  // namespace

Tensor copy(const Tensor& x, const Tensor& out) {
  const auto body = [&](const Tensor& x) {
    if (!out.defined()) return convert(x, x.dtype());
    const bool fits = x.is_weak() && kind_of(x.dtype()) <= kind_of(out.dtype());
    return broadcast_to(convert(x, fits ? out.dtype() : x.dtype()), out.shape());
  };
  // A tensor that is not dense never changes, so it is its own copy.
  const auto itself = [&] { return out.defined() ? Tensor() : x; };
  return Call("copy").if_encoded(itself).into(out).run(body, x);
}

Tensor astype(const Tensor& x, DType dtype, const Tensor& out) {
  const auto body = [&](const Tensor& x) { return ir::cast(x, dtype); };
  const auto itself = [&] { return x.dtype() == dtype && !x.is_quantized() ? x : Tensor(); };
  return Call("astype").attr(dtype).elementwise().if_encoded(itself).into(out).run(body, x);
}

Tensor concat(std::span<const Tensor> parts, int64_t axis, const Tensor& out) {
  const auto body = [&](std::span<const Tensor> parts) {
    const int normal = joining_axis(parts, axis);
    return ir::concat(in_common_type(parts), normal);
  };
  const auto kept = [&] { return encoded::concat(parts, joining_axis(parts, axis)); };
  return Call("concat").attr(axis).if_encoded(kept).into(out).run_list(body, parts);
}

Tensor stack(std::span<const Tensor> parts, int64_t axis, const Tensor& out) {
  const auto body = [&](std::span<const Tensor> parts) { return concat(expanded(in_common_type(parts), axis), axis); };
  const auto kept = [&] {
    const std::vector<Tensor> layers = expanded(parts, axis);
    return encoded::concat(layers, joining_axis(layers, axis));
  };
  return Call("stack").attr(axis).if_encoded(kept).into(out).run_list(body, parts);
}

Tensor roll(const Tensor& x, const Dims& shifts, const Axes& axes) {
  const auto body = [&](const Tensor& x) {
    const Dims list = axes.is_all() ? Dims{0} : axes.list();
    if (shifts.size() != 1 && shifts.size() != list.size()) {
      fail(ErrorKind::invalid_argument, "shift is ", shifts, ", but must be one value, or one for each axis");
    }
    const Tensor source = axes.is_all() ? reshape(x, {x.size()}) : x;
    Dims tails = Dims::filled(source.ndim(), 0);
    for (int i = 0; i < list.size(); ++i) {
      const int axis = normal_axis(list[i], source.ndim());
      const int64_t length = source.shape()[axis], shift = shifts[shifts.size() == 1 ? 0 : i];
      if (x.size() > 0) tails[axis] = (tails[axis] + shift % length + length) % length;
    }
    return reshape(rolled(source, tails), x.shape());
  };
  Call call("roll");
  if (!axes.is_all()) call.like_inputs();
  return call.attr(shifts).attr(axes).if_encoded([&] { return body(x); }).run(body, x);
}

}  // namespace suanzi
