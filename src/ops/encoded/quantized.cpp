#include "ops/encoded/quantized.hpp"

#include <algorithm>

#include "ir/primitives.hpp"
#include "ir/trace.hpp"
#include "ops/call.hpp"
#include "ops/encoded/route.hpp"
#include "ops/promotion.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/reduce.hpp"
#include "suanzi/shape.hpp"

// What becomes of a quantised tensor's codes and scale under each shape operator.
namespace suanzi::encoded {
namespace {

Tensor dequantized(const Tensor& codes, const Tensor& scale, const Tensor& zero_point) {
  const auto body = [](const Tensor& codes, const Tensor& scale, const Tensor& zero_point) {
    return compute(Opcode::dequantize, DType::float32, {codes, scale, zero_point});
  };
  return Call("dequantize").like_inputs().run(body, codes, scale, zero_point);
}

bool are_surely_equal(const Tensor& a, const Tensor& b) {
  if (a.state() == b.state()) return true;
  if (a.is_traced() || b.is_traced() || a.device() != b.device()) return false;
  const ir::Untraced untraced;
  return all(equal(a, b)).item().as<bool>();
}

}  // namespace

Quantized::Quantized(std::vector<Tensor> parts, bool is_symmetric, int channel_axis)
    : Encoding(Form::quantized, DType::float32, parts[0].shape(), parts),
      is_symmetric(is_symmetric),
      channel_axis(channel_axis) {
  check_shape(shape, dtype);
}

const Quantized& quantized_of(const Tensor& q) {
  if (!q.is_quantized()) fail(ErrorKind::type_mismatch, "the tensor is not quantised, but must be");
  return static_cast<const Quantized&>(*encoding_of(q));
}

Tensor along_axis(const Tensor& scale, int channel_axis, int rank) {
  if (channel_axis == Quantized::kPerTensor) return scale;
  Dims shape = Dims::filled(rank - channel_axis, 1);
  shape[0] = scale.size();
  return ir::reshape(scale, shape);
}

Tensor Quantized::with_parts(std::vector<Tensor> new_parts) const {
  return encoded_tensor(std::make_shared<const Quantized>(std::move(new_parts), is_symmetric, channel_axis));
}

Tensor Quantized::with(const Tensor& new_codes, const Tensor& new_scale, int new_axis) const {
  return encoded_tensor(std::make_shared<const Quantized>(std::vector{new_codes, new_scale, zero_point()}, is_symmetric,
                                                          channel_axis == kPerTensor ? kPerTensor : new_axis));
}

Tensor Quantized::decoded() const {
  return dequantized(codes(), along_axis(scale(), channel_axis, shape.size()), zero_point());
}

Tensor Quantized::broadcast(const Dims& new_shape) const {
  const int axis = channel_axis + new_shape.size() - shape.size();
  return with(ir::broadcast(codes(), new_shape),
              channel_axis == kPerTensor ? scale() : ir::broadcast(scale(), {new_shape[axis]}), axis);
}

Tensor Quantized::permute(const Dims& axes) const {
  const auto axis = static_cast<int>(std::find(axes.begin(), axes.end(), channel_axis) - axes.begin());
  return with(ir::permute(codes(), axes), scale(), axis);
}

Tensor Quantized::slice(const Dims& start, const Dims& length, const Dims& step) const {
  const int axis = channel_axis;
  return with(ir::slice(codes(), start, length, step),
              axis == kPerTensor ? scale() : ir::slice(scale(), {start[axis]}, {length[axis]}, {step[axis]}), axis);
}

Tensor Quantized::diagonal() const {
  return with(ir::diagonal(codes()), scale(), std::min(channel_axis, shape.size() - 2));
}

Tensor Quantized::reshape(const Dims& new_shape) const {
  const Tensor new_codes = suanzi::reshape(codes(), new_shape);
  if (channel_axis == kPerTensor) return with(new_codes, scale(), kPerTensor);
  const int64_t size = element_count(shape), channels = shape[channel_axis];
  if (size == 0) return with(new_codes, ones({}, DType::float32, codes().device()), kPerTensor);
  // The channels go to the new axis that holds the whole of the old one, and perhaps parts of its neighbours.
  const int64_t before = element_count(shape.range(0, channel_axis)), after = size / before / channels;
  int64_t new_before = 1;
  for (int axis = 0; axis < new_shape.size(); new_before *= new_shape[axis++]) {
    const int64_t length = new_shape[axis], new_after = size / new_before / length;
    if (before % new_before != 0 || after % new_after != 0 || (channels == 1 && length > 1)) continue;
    if (length == channels) return with(new_codes, scale(), axis);
    const Tensor spread =
        ir::broadcast(ir::reshape(scale(), {channels, 1}), {before / new_before, channels, after / new_after});
    return with(new_codes, suanzi::reshape(spread, {length}), axis);
  }
  if (channels == 1) return with(new_codes, ir::reshape(scale(), {}), kPerTensor);
  return frozen(suanzi::reshape(decoded(), new_shape));
}

Tensor Quantized::concat(std::span<const Tensor> tensors, int axis) const {
  std::vector<Tensor> all_codes, scales;
  for (const Tensor& tensor : tensors) {
    const Quantized& other = quantized_of(tensor);
    if (!reads_like(other) || other.codes().dtype() != codes().dtype() ||
        !(is_symmetric || are_surely_equal(zero_point(), other.zero_point())) ||
        !(axis == channel_axis || are_surely_equal(scale(), other.scale()))) {
      return {};
    }
    all_codes.push_back(other.codes());
    scales.push_back(other.scale());
  }
  return with(suanzi::concat(all_codes, axis), axis == channel_axis ? suanzi::concat(scales) : scale(), channel_axis);
}

Tensor Quantized::gather(int axis, std::span<const Tensor> indices) const {
  const Tensor new_codes = gathered(codes(), axis, indices);
  const int count = static_cast<int>(indices.size()), rank = new_codes.ndim() - shape.size() + count;
  if (channel_axis < axis) return with(new_codes, scale(), channel_axis);
  if (channel_axis >= axis + count) return with(new_codes, scale(), channel_axis - count + rank);
  const Tensor scales = gathered(scale(), 0, indices.subspan(channel_axis - axis, 1));
  if (scales.ndim() == 0) return with(new_codes, scales, kPerTensor);
  // The channels can follow an index that runs along one axis.
  const int64_t* along = std::find(scales.shape().begin(), scales.shape().end(), scales.size());
  if (along != scales.shape().end()) {
    const int new_axis = axis + rank - static_cast<int>(scales.shape().end() - along);
    const Tensor vector = suanzi::reshape(scales, {scales.size()});
    return with(new_codes, ir::broadcast(vector, {new_codes.shape()[new_axis]}), new_axis);
  }
  Dims lying = scales.shape();
  for (int rest = axis + count; rest < shape.size(); ++rest) lying.push_back(1);
  return dequantized(new_codes, suanzi::reshape(scales, lying), zero_point());
}

}  // namespace suanzi::encoded
