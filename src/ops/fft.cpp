#include "suanzi/fft.hpp"

#include <algorithm>

#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ir/routine.hpp"
#include "ops/call.hpp"
#include "ops/promotion.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::fft {
namespace {

constexpr int kForward = -1, kInverse = 1;
constexpr int kRoutineRank = 3;

struct Operator {
  std::string_view name;
  Routine routine;
  int sign;
  // One axis takes `n`, for which -1 is no default.
  bool takes_n = false;
};

Dims axes_of(const Tensor& x, const std::optional<Dims>& lengths, const Axes& axes) {
  const int count = !axes.is_all() ? axes.list().size() : lengths ? lengths->size() : x.ndim();
  axis_mask(axes, x.ndim());
  if (lengths && (lengths->size() != count || count > x.ndim())) {
    fail(ErrorKind::invalid_argument, "s is ", *lengths, ", but must have a length for each of ",
         std::min(count, x.ndim()), " axes");
  }
  Dims list;
  for (int i = 0; i < count; ++i)
    list.push_back(axes.is_all() ? x.ndim() - count + i : normal_axis(axes.list()[i], x.ndim()));
  return list;
}

// The shape of the signal, as against that of its spectrum.
Dims signal_shape(const Operator& op, const Tensor& x, const std::optional<Dims>& lengths, const Dims& axes) {
  Dims shape = x.shape();
  for (int i = 0; i < axes.size(); ++i) {
    int64_t& length = shape[static_cast<int>(axes[i])];
    if (lengths && ((*lengths)[i] != -1 || op.takes_n)) {
      length = (*lengths)[i];
      if (length < 1 && op.takes_n) fail(ErrorKind::invalid_argument, "n is ", length, ", but must be at least 1");
      if (length < 1) fail(ErrorKind::invalid_argument, "s is ", *lengths, ", but each must be at least 1, or -1");
      continue;
    }
    const bool is_halved = op.routine == Routine::irfft && i + 1 == axes.size();
    if (length < (is_halved ? 2 : 1)) {
      fail(ErrorKind::invalid_argument, "axis ", axes[i], " has length ", length, ", but needs at least ",
           is_halved ? 2 : 1, " unless ", op.takes_n ? "n" : "s", " is given");
    }
    if (is_halved) length = 2 * (length - 1);
  }
  return shape;
}

// Cuts x, converts it and pads it with zeros.
Tensor resized(const Tensor& x, const Dims& shape, DType dtype) {
  Dims kept = shape, added = shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    kept[axis] = std::min(shape[axis], x.shape()[axis]);
    added[axis] -= kept[axis];
  }
  const Tensor zero = ir::constant(0, dtype);
  if (x.size() == 0) return ir::broadcast(zero, shape);
  const Dims origin = Dims::filled(shape.size(), 0);
  const Tensor cut = x.shape() == kept ? x : ir::slice(x, origin, kept, Dims::filled(shape.size(), 1));
  return ir::pad(convert(cut, dtype), origin, added, PadMode::constant, zero);
}

// A routine, on any axes.
Tensor apply(Routine routine, const Tensor& x, const Dims& axes, const Dims& shape, int sign, int scaling) {
  Dims order;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (!std::ranges::contains(axes, axis)) order.push_back(axis);
  }
  for (int64_t axis : axes) order.push_back(axis);
  const DType dtype = routine == Routine::irfft ? real_type(x.dtype()) : complex_type(x.dtype());
  const Tensor result =
      ir::routine(routine, {ir::permute(x, order)}, dtype, permuted(shape, order), {axes.size(), sign, scaling});
  return ir::permute(result, inverse_permutation(order));
}

Tensor traced_transform(const Operator& op, const Tensor& x, const std::optional<Dims>& lengths, const Axes& given,
                        Norm norm) {
  if (norm > Norm::forward) fail(ErrorKind::invalid_argument, "norm must be backward, ortho or forward");
  if (op.routine == Routine::rfft && kind_of(x.dtype()) == Kind::complex) {
    fail(ErrorKind::type_mismatch, "x is ", x.dtype(), ", but must be real");
  }
  const DType complex = complex_type(inexact_type(x.dtype()));
  const Dims axes = axes_of(x, lengths, given);
  if (axes.empty() && op.routine != Routine::fft) fail(ErrorKind::invalid_argument, "there must be at least one axis");
  if (axes.empty()) return convert(x, complex);

  const Dims signal = signal_shape(op, x, lengths, axes);
  check_shape(signal, complex);
  Dims spectrum = signal;
  int64_t& halved = spectrum[static_cast<int>(axes.back())];
  if (op.routine != Routine::fft) halved = halved / 2 + 1;
  const int scaling = op.sign == kForward ? static_cast<int>(norm) : 2 - static_cast<int>(norm);

  // One routine takes the last axes. Any others are complex to complex, on the side of the spectrum.
  const int others = std::max(0, axes.size() - kRoutineRank);
  const auto apply_others = [&](Tensor y) {
    for (int first = 0; first < others; first += kRoutineRank) {
      y = apply(Routine::fft, y, axes.range(first, std::min(others, first + kRoutineRank)), spectrum, op.sign, scaling);
    }
    return y;
  };
  const Dims last = axes.range(others, axes.size());
  if (op.routine == Routine::rfft) {
    return apply_others(apply(op.routine, resized(x, signal, real_type(complex)), last, spectrum, op.sign, scaling));
  }
  return apply(op.routine, apply_others(resized(x, spectrum, complex)), last, signal, op.sign, scaling);
}

Tensor transform(const Operator& op, const Tensor& x, const std::optional<Dims>& lengths, const Axes& axes, Norm norm,
                 const Tensor& out) {
  const auto body = [&](const Tensor& x) { return traced_transform(op, x, lengths, axes, norm); };
  return Call(op.name)
      .attr(op.routine)
      .attr(op.sign)
      .attr(op.takes_n)
      .attr(lengths)
      .attr(axes)
      .attr(norm)
      .into(out)
      .run(body, x);
}

Tensor shifted(std::string_view name, const Tensor& x, const Axes& axes, int direction) {
  const auto body = [&](const Tensor& x) {
    const Dims list = axes_of(x, {}, axes);
    Dims shifts;
    for (int64_t axis : list) shifts.push_back(direction * (x.shape()[static_cast<int>(axis)] / 2));
    return roll(x, shifts, list);
  };
  return Call(name).attr(axes).attr(direction).like_inputs().run(body, x);
}

Tensor frequencies(std::string_view name, int64_t n, double spacing, bool is_real, DType dtype, Device device) {
  named(name, [&] {
    if (n < 1) fail(ErrorKind::invalid_argument, "n is ", n, ", but must be at least 1");
    if (spacing == 0) fail(ErrorKind::invalid_argument, "d is 0, but the points must be apart");
  });
  const auto body = [&](const Tensor& span) {
    require_kinds("dtype", dtype, kFloat);
    const Dims shape{is_real ? n / 2 + 1 : n};
    check_shape(shape, DType::float64);
    const Tensor k = ir::iota(shape);
    return ir::cast(ir::cast(is_real ? k : where(less(k, (n + 1) / 2), k, k - n), DType::float64) / span, dtype);
  };
  return Call(name).attr(n).attr(is_real).attr(dtype).on(device).run(body, Tensor(static_cast<double>(n) * spacing));
}

}  // namespace

#define SUANZI_SEVERAL_AXES(name, routine, sign)                                                               \
  Tensor name(const Tensor& x, const std::optional<Dims>& s, const Axes& axes, Norm norm, const Tensor& out) { \
    return transform({#name, Routine::routine, sign}, x, s, axes, norm, out);                                  \
  }
#define SUANZI_TRANSFORMS(name, routine, sign)                                                         \
  Tensor name(const Tensor& x, std::optional<int64_t> n, int64_t axis, Norm norm, const Tensor& out) { \
    const std::optional<Dims> lengths = n ? std::optional(Dims{*n}) : std::nullopt;                    \
    return transform({#name, Routine::routine, sign, true}, x, lengths, axis, norm, out);              \
  }                                                                                                    \
  SUANZI_SEVERAL_AXES(name##2, routine, sign)                                                          \
  SUANZI_SEVERAL_AXES(name##n, routine, sign)

SUANZI_TRANSFORMS(fft, fft, kForward)
SUANZI_TRANSFORMS(ifft, fft, kInverse)
SUANZI_TRANSFORMS(rfft, rfft, kForward)
SUANZI_TRANSFORMS(irfft, irfft, kInverse)

Tensor fftshift(const Tensor& x, const Axes& axes) { return shifted("fftshift", x, axes, 1); }
Tensor ifftshift(const Tensor& x, const Axes& axes) { return shifted("ifftshift", x, axes, -1); }

Tensor fftfreq(int64_t n, double d, DType dtype, Device device) {
  return frequencies("fftfreq", n, d, false, dtype, device);
}
Tensor rfftfreq(int64_t n, double d, DType dtype, Device device) {
  return frequencies("rfftfreq", n, d, true, dtype, device);
}

}  // namespace suanzi::fft
