#include "suanzi/creation.hpp"

#include <array>
#include <cmath>

#include "core/encoding.hpp"
#include "ir/primitives.hpp"
#include "ops/call.hpp"
#include "ops/promotion.hpp"
#include "plan/backend.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/shape.hpp"

namespace suanzi {
namespace {

Tensor filled(std::string_view name, const Dims& shape, const Tensor& value, std::optional<DType> dtype,
              Device device) {
  const auto body = [&](const Tensor& value) {
    const DType target = dtype.value_or(value.dtype());
    if (kind_of(target) != Kind::complex) require_kinds("the value", value.dtype(), kOrdered);
    return broadcast_to(convert(value, target), shape);
  };
  return Call(name).attr(shape).attr(dtype).on(device).run(body, value);
}

Tensor cleared(std::string_view name, const Dims& shape, DType dtype, Device device) {
  constexpr int64_t kFewestUntouched = 1 << 17;
  return named(name, [&] {
    require_numbers(dtype);
    check_shape(shape, dtype);
    if (element_count(shape) >= kFewestUntouched && !ir::is_tracing()) {
      Tensor untouched = allocate_zeros({dtype, shape, row_major_strides(shape)}, device, backend_of(device).memory());
      if (untouched.defined()) return untouched;
    }
    return filled(name, shape, false, dtype, device);
  });
}

Tensor filled_like(std::string_view name, const Tensor& x, const Tensor& value, std::optional<DType> dtype) {
  return named(name, [&] { return filled(name, x.shape(), value, dtype.value_or(x.dtype()), x.device()); });
}

void require_count(std::string_view argument, int64_t count) {
  if (count < 0) fail(ErrorKind::invalid_argument, argument, " is ", count, ", but must not be negative");
}

// An integer as the int64 with the same low bits.
int64_t wrapped(const Scalar& integer) {
  return integer.dtype() == DType::uint64 ? static_cast<int64_t>(integer.as<uint64_t>()) : integer.as<int64_t>();
}

__extension__ using Wide = __int128;

Wide widened(const Scalar& integer) {
  return integer.dtype() == DType::uint64 ? Wide{integer.as<uint64_t>()} : Wide{integer.as<int64_t>()};
}

int64_t checked_length(double length) {
  if (!(length < 0x1p62)) fail(ErrorKind::invalid_argument, "the length is ", length, ", but must be below 2^62");
  return static_cast<int64_t>(std::max(length, 0.0));
}

// start + i * step for each i, computed in `wide`.
Tensor ramp(int64_t count, DType wide, const Tensor& start, const Tensor& step) {
  return compute(Opcode::multiply_add, wide, {ir::iota({count}), step, start});
}

Tensor integer_range(const Scalar& start, const Scalar& stop, const Scalar& step, DType dtype, Device device) {
  const Wide first = widened(start), stride = widened(step);
  const Wide steps = (widened(stop) - first + stride - (stride > 0 ? 1 : -1)) / stride;
  const int64_t count = checked_length(static_cast<double>(steps)) == 0 ? 0 : static_cast<int64_t>(steps);
  const Wide last = first + (count - 1) * stride;
  const DType range = kind_of(dtype) == Kind::integer ? dtype : DType::int64;
  for (const Scalar& end :
       {start, last < 0 ? Scalar(static_cast<int64_t>(last)) : Scalar(static_cast<uint64_t>(last))}) {
    if (count > 0 && !end.fits(range)) fail(ErrorKind::invalid_argument, "the value ", end, " does not fit ", range);
  }
  // Few processors multiply 64-bit lanes quickly.
  const bool counts_up = stride == 1;
  const auto body = [&](const Tensor& start, const Tensor& step) {
    return ir::cast(counts_up ? ir::iota({count}) + start : ramp(count, DType::int64, start, step), dtype);
  };
  return Call("arange").attr(count).attr(counts_up).attr(dtype).on(device).run(body, Tensor(wrapped(start)),
                                                                               Tensor(wrapped(step)));
}

}  // namespace

Tensor empty(const Dims& shape, DType dtype, Device device) {
  return named("empty", [&] {
    if (ir::is_tracing()) return zeros(shape, dtype, device);
    require_numbers(dtype);
    check_shape(shape, dtype);
    return allocate_tensor({dtype, shape, row_major_strides(shape)}, device, backend_of(device).memory());
  });
}

Tensor zeros(const Dims& shape, DType dtype, Device device) { return cleared("zeros", shape, dtype, device); }
Tensor ones(const Dims& shape, DType dtype, Device device) { return filled("ones", shape, true, dtype, device); }

Tensor full(const Dims& shape, const Tensor& value, std::optional<DType> dtype, Device device) {
  return named("full", [&] {
    return filled("full", shape, value.ndim() > 0 && !value.is_traced() ? to_device(value, device) : value, dtype,
                  device);
  });
}

Tensor empty_like(const Tensor& x, std::optional<DType> dtype) {
  return named("empty_like", [&] { return empty(x.shape(), dtype.value_or(x.dtype()), x.device()); });
}

Tensor zeros_like(const Tensor& x, std::optional<DType> dtype) {
  return named("zeros_like", [&] { return cleared("zeros_like", x.shape(), dtype.value_or(x.dtype()), x.device()); });
}

Tensor ones_like(const Tensor& x, std::optional<DType> dtype) { return filled_like("ones_like", x, true, dtype); }

Tensor full_like(const Tensor& x, const Tensor& value, std::optional<DType> dtype) {
  return filled_like("full_like", x, value, dtype);
}

Tensor eye(int64_t rows, std::optional<int64_t> columns, int64_t k, DType dtype, Device device) {
  const Dims shape{rows, columns.value_or(rows)};
  const auto body = [&] {
    const Tensor blank = zeros(shape, dtype);
    const Tensor positions = diagonal(ir::iota(shape), k);
    const Tensor flat = ir::scatter(reshape(blank, {-1}), 0, std::array{positions}, ones_like(positions, dtype), false);
    return reshape(flat, shape);
  };
  return Call("eye").attr(shape).attr(k).attr(dtype).on(device).run(body);
}

Tensor arange(const Scalar& start, const Scalar& stop, const Scalar& step, std::optional<DType> dtype, Device device) {
  return named("arange", [&] {
    require_kinds("start", start.dtype(), kOrdered);
    require_kinds("stop", stop.dtype(), kOrdered);
    require_kinds("step", step.dtype(), kOrdered);
    if (step.as<double>() == 0) fail(ErrorKind::invalid_argument, "step must not be 0");
    if (std::max({start.kind(), stop.kind(), step.kind()}) <= Kind::integer) {
      return integer_range(start, stop, step, dtype.value_or(DType::int64), device);
    }
    const int64_t count = checked_length(std::ceil((stop.as<double>() - start.as<double>()) / step.as<double>()));
    const auto body = [&](const Tensor& start, const Tensor& step) {
      return ir::cast(ramp(count, DType::float64, start, step), dtype.value_or(DType::float64));
    };
    return Call("arange").attr(count).attr(dtype).on(device).run(body, Tensor(start), Tensor(step));
  });
}

Tensor linspace(const Scalar& start, const Scalar& stop, int64_t count, bool endpoint, std::optional<DType> dtype,
                Device device) {
  const bool is_real = std::max(start.kind(), stop.kind()) != Kind::complex;
  const auto first = start.as<std::complex<double>>(), last = stop.as<std::complex<double>>();
  const double intervals = std::max(static_cast<double>(count) - (endpoint ? 1 : 0), 1.0);
  // Halving first is exact where the difference would overflow.
  const bool overflows = std::isinf(std::abs(last - first));
  const auto step =
      overflows && intervals > 1 ? (last / 2.0 - first / 2.0) / intervals * 2.0 : (last - first) / intervals;

  const auto body = [&](const Tensor& start, const Tensor& stop, const Tensor& step) {
    require_count("the number of points", count);
    const DType wide = step.dtype(), target = dtype.value_or(wide);
    if (kind_of(wide) == Kind::complex) require_kinds("dtype", target, kComplex);
    const auto finished = [&](const Tensor& values) {
      return ir::cast(kind_of(target) == Kind::integer ? floor(values) : values, target);
    };
    // The ends are the bounds themselves, whatever rounding does to the step.
    const int64_t head = std::min<int64_t>(count, 1), tail = endpoint && count > 1 ? 1 : 0;
    const Tensor inner = ir::slice(ir::iota({count}), {head}, {count - head - tail}, {1});
    return concat(std::array{ir::broadcast(finished(convert(start, wide)), {head}),
                             finished(compute(Opcode::multiply_add, wide, {inner, step, start})),
                             ir::broadcast(finished(convert(stop, wide)), {tail})});
  };
  Call call("linspace");
  call.attr(count).attr(endpoint).attr(dtype).on(device);
  return call.run(body, Tensor(start), Tensor(stop), is_real ? Tensor(step.real()) : Tensor(step));
}

std::vector<Tensor> meshgrid(std::span<const Tensor> axes, GridIndexing indexing) {
  return named("meshgrid", [&] {
    const auto position = [&](int i) { return indexing == GridIndexing::xy && axes.size() > 1 && i < 2 ? 1 - i : i; };
    Dims shape;
    for (size_t i = 0; i < axes.size(); ++i) shape.push_back(axes[position(static_cast<int>(i))].size());
    std::vector<Tensor> grids;
    for (int i = 0; i < shape.size(); ++i) {
      Dims lying = Dims::filled(shape.size(), 1);
      lying[position(i)] = axes[i].size();
      grids.push_back(copy(broadcast_to(reshape(to_dense(axes[i]), lying), shape)));
    }
    return grids;
  });
}

}  // namespace suanzi
