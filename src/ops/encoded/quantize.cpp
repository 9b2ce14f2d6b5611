#include <algorithm>
#include <cfloat>
#include <cmath>

#include "ir/primitives.hpp"
#include "ir/trace.hpp"
#include "ops/call.hpp"
#include "ops/encoded/indices.hpp"
#include "ops/encoded/quantized.hpp"
#include "ops/promotion.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/reduce.hpp"
#include "suanzi/shape.hpp"

// Makes quantised tensors, from given parameters or calibrated ones, and reads them back.
namespace suanzi {
namespace {

using encoded::Quantized;

struct Traits {
  std::string_view name;
  DType codes;
  bool is_symmetric;
  bool is_per_channel;

  int64_t highest() const { return (int64_t{1} << (8 * size_of(codes) - (is_unsigned(codes) ? 0 : 1))) - 1; }
  int64_t lowest() const { return is_unsigned(codes) ? 0 : -highest() - 1; }
};

// In the order of QType.
constexpr Traits kTypes[] = {
    {"sym_int8", DType::int8, true, false},
    {"asym_int8", DType::int8, false, false},
    {"sym_per_channel_int8", DType::int8, true, true},
    {"asym_uint8", DType::uint8, false, false},
    {"sym_int16", DType::int16, true, false},
    {"asym_int16", DType::int16, false, false},
    {"sym_per_channel_int16", DType::int16, true, true},
    {"asym_uint16", DType::uint16, false, false},
};

const Traits& traits_of(QType type) {
  const auto row = static_cast<size_t>(type);
  if (row >= std::size(kTypes)) fail(ErrorKind::invalid_argument, "the quantised type ", row, " does not exist");
  return kTypes[row];
}

DType working_type(DType dtype) { return compute_type(inexact_type(dtype)); }

std::vector<double> numbers_in(const Tensor& x) {
  if (x.size() == 1) return {x.item().as<double>()};
  const ir::Untraced untraced;
  std::vector<double> numbers(x.size());
  to_host(astype(x, DType::float64), numbers.data());
  return numbers;
}

// The scale and zero point for one tensor, as Quantized holds them.
class Parameters {
 public:
  Parameters(const Tensor& x, const Quantization& given) : type_(traits_of(given.type)), device_(x.device()) {
    if (type_.is_per_channel != given.axis.has_value()) {
      fail(ErrorKind::invalid_argument, type_.name,
           type_.is_per_channel ? " needs the axis of the channels" : " has one scale, so it takes no axis");
    }
    if (given.axis) {
      axis = normal_axis(*given.axis, x.ndim());
      shape_.push_back(x.shape()[axis]);
    }
    if (given.scale.defined()) {
      accept(given.scale, given.zero_point.defined() ? given.zero_point : Tensor(0));
    } else if (given.zero_point.defined()) {
      fail(ErrorKind::invalid_argument, "a zero point needs a scale; give both, or neither to have them calibrated");
    } else {
      calibrate(x.is_traced() ? ir::stop_gradient(x) : x);
    }
  }

  Tensor tensor_of(const Tensor& codes) const {
    return encoded_tensor(
        std::make_shared<const Quantized>(std::vector{codes, scale, zero_point}, type_.is_symmetric, axis));
  }

  int axis = Quantized::kPerTensor;
  Tensor scale, zero_point;

 private:
  void check_shape_of(std::string_view name, const Tensor& parameter) const {
    if (parameter.shape() == shape_ || (parameter.size() == 1 && parameter.ndim() <= 1)) return;
    fail(ErrorKind::dimensions_mismatch, name, " has shape ", parameter.shape(), ", but must be one number",
         shape_.empty() ? "" : text_of(", or one for each of the ", shape_[0], " channels"));
  }

  void accept(const Tensor& given_scale, const Tensor& given_zero) {
    require_kinds("scale", given_scale.dtype(), kRealNumber);
    require_kinds("zero_point", given_zero.dtype(), kInteger);
    check_shape_of("scale", given_scale);
    check_shape_of("zero_point", given_zero);
    const int64_t low = type_.is_symmetric ? 0 : type_.lowest(), high = type_.is_symmetric ? 0 : type_.highest();
    for (const double value : given_scale.is_traced() ? std::vector<double>() : numbers_in(given_scale)) {
      if (static_cast<float>(value) > 0 && std::isfinite(static_cast<float>(value))) continue;
      fail(ErrorKind::invalid_argument, "a scale is ", value, ", but must be positive and finite in float32");
    }
    for (const double value : given_zero.is_traced() ? std::vector<double>() : numbers_in(given_zero)) {
      if (value >= static_cast<double>(low) && value <= static_cast<double>(high)) continue;
      fail(ErrorKind::invalid_argument, "zero_point is ", value, ", but must be ",
           low == high ? "0" : text_of("from ", low, " to ", high), " for ", type_.name);
    }
    const auto filled = [&](const Tensor& value, const Dims& shape, DType dtype) {
      const Tensor number = value.size() == 1 && value.ndim() > 0 ? reshape(value, {}) : value;
      return full(shape, number.is_weak() ? number : to_device(number, device_), dtype, device_);
    };
    scale = filled(given_scale, shape_, DType::float32);
    zero_point = filled(type_.is_symmetric ? Tensor(0) : given_zero, {}, DType::int32);
    if (!ir::is_tracing()) return;
    // A running plan cannot refuse a value, so a bad one makes every element NaN.
    const Tensor is_in_range = all(logical_and(greater_equal(given_zero, low), less_equal(given_zero, high)));
    scale = where(logical_and(is_in_range, logical_and(greater(scale, 0), isfinite(scale))), scale, NAN);
  }

  // In float64: the largest magnitude among each channel's finite elements, or its extreme on one side of zero.
  Tensor reach_of(const Tensor& x, Opcode side) const {
    const auto body = [&](const Tensor& x) {
      if (x.size() == 0) return zeros(shape_);
      const Tensor wide = convert(x, working_type(x.dtype())), signed_or_not = type_.is_symmetric ? abs(wide) : wide;
      const uint32_t axes = axis_mask({}, x.ndim()) & ~(shape_.empty() ? 0 : 1U << axis);
      const Tensor extreme = ir::reduce(side, where(isfinite(wide), signed_or_not, 0), axes);
      return compute(side, DType::float64, {ir::reshape(extreme, shape_), 0});
    };
    return Call("quantize").attr(type_.is_symmetric).attr(axis).attr(side).run(body, x);
  }

  void calibrate(const Tensor& x) {
    const Tensor high = reach_of(x, Opcode::maximum), low = type_.is_symmetric ? high : reach_of(x, Opcode::minimum);
    const auto step_of = [&](const Tensor& low, const Tensor& high) {
      const Tensor top = minimum(high, FLT_MAX);
      const Tensor step = type_.is_symmetric ? top / type_.highest()
                                             : (top - maximum(low, -FLT_MAX)) / (type_.highest() - type_.lowest());
      return where(equal(step, 0), 1, maximum(step, FLT_MIN));
    };
    const auto zero_of = [&](const Tensor& low, const Tensor& high) {
      if (type_.is_symmetric) return zeros({}, DType::int32);
      return ir::cast(type_.lowest() - round(maximum(low, -FLT_MAX) / step_of(low, high)), DType::int32);
    };
    const auto scale_of = [&](const Tensor& low, const Tensor& high) {
      // No code that the data reaches may stand for infinity.
      const Tensor zero = zero_of(low, high);
      const Tensor steps = maximum(type_.highest() - zero, type_.is_symmetric ? zero : zero - type_.lowest());
      return ir::cast(minimum(step_of(low, high), FLT_MAX * (1 - 0x1p-23) / steps), DType::float32);
    };
    zero_point = Call("quantize").attr(type_.name).run(zero_of, low, high);
    scale = Call("quantize").attr(type_.name).run(scale_of, low, high);
  }

  const Traits& type_;
  Device device_;
  Dims shape_;  // of the scale
};

}  // namespace

std::string_view name_of(QType type) { return traits_of(type).name; }

QType parse_qtype(std::string_view name) {
  const Traits* found = std::ranges::find(kTypes, name, &Traits::name);
  if (found != std::end(kTypes)) return static_cast<QType>(found - kTypes);
  std::string allowed;
  for (const Traits& type : kTypes) allowed += text_of(allowed.empty() ? "" : ", ", type.name);
  fail(ErrorKind::invalid_argument, "qtype is '", name, "', but must be one of ", allowed);
}

Tensor quantize(const Tensor& x, const Quantization& quantization) {
  return named("quantize", [&] {
    require_kinds("x", x.dtype(), kOrdered);
    const Tensor source = x.is_sparse() ? to_dense(x) : x;
    const Parameters parameters(source, quantization);
    const DType codes = traits_of(quantization.type).codes;
    const auto body = [&](const Tensor& x, const Tensor& scale, const Tensor& zero_point) {
      const Tensor spread = encoded::along_axis(scale, parameters.axis, x.ndim());
      return ir::cast(compute(Opcode::quantize, working_type(x.dtype()), {x, spread, zero_point}), codes);
    };
    Call call("quantize");
    call.attr(codes).attr(parameters.axis).like_inputs();
    return parameters.tensor_of(call.run(body, source, parameters.scale, parameters.zero_point));
  });
}

Tensor from_int_repr(const Tensor& codes, const Quantization& quantization) {
  return named("from_int_repr", [&] {
    if (const Traits& type = traits_of(quantization.type); codes.dtype() != type.codes) {
      fail(ErrorKind::type_mismatch, "the codes are ", codes.dtype(), ", but must be ", type.codes, " for ", type.name);
    }
    if (!quantization.scale.defined()) fail(ErrorKind::invalid_argument, "codes need a scale");
    return Parameters(codes, quantization).tensor_of(encoded::owned(codes));
  });
}

Tensor dequantize(const Tensor& q, const Tensor& out) {
  return named("dequantize", [&] {
    const Quantized& quantized = encoded::quantized_of(q);
    if (!out.defined()) return quantized.decoded();
    return Call("dequantize").into(out).run([](const Tensor& values) { return values; }, q);
  });
}

Tensor int_repr(const Tensor& q) {
  return named("int_repr", [&] { return encoded::quantized_of(q).codes(); });
}

Quantization quantization_of(const Tensor& q) {
  return named("quantization_of", [&] {
    const Quantized& quantized = encoded::quantized_of(q);
    const bool has_channels = quantized.channel_axis != Quantized::kPerTensor;
    const Traits* type = std::ranges::find_if(kTypes, [&](const Traits& each) {
      return each.codes == quantized.codes().dtype() && each.is_symmetric == quantized.is_symmetric &&
             each.is_per_channel == has_channels;
    });
    return Quantization{static_cast<QType>(type - kTypes), quantized.scale(),
                        ir::broadcast(quantized.zero_point(), quantized.scale().shape()),
                        has_channels ? std::optional<int64_t>(quantized.channel_axis) : std::nullopt};
  });
}

}  // namespace suanzi
