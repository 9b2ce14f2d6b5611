#pragma once

#include "core/encoding.hpp"
#include "suanzi/quantized.hpp"

namespace suanzi::encoded {

// The parts are the codes, the float32 scale and the int32 zero point. The last two have rank 0, except that the
// scale is a vector if there is a channel axis.
class Quantized final : public Encoding {
 public:
  static constexpr int kPerTensor = -1;

  Quantized(std::vector<Tensor> parts, bool is_symmetric, int channel_axis);

  const Tensor& codes() const { return parts[0]; }
  const Tensor& scale() const { return parts[1]; }
  const Tensor& zero_point() const { return parts[2]; }

  Tensor with_parts(std::vector<Tensor> new_parts) const override;
  bool reads_like(const Encoding& other) const override { return hash() == other.hash(); }
  // Unequal whenever reads_like is false.
  uint64_t hash() const override { return 2 * (channel_axis + 2) + (is_symmetric ? 1 : 0); }
  Tensor decoded() const override;
  Tensor broadcast(const Dims& new_shape) const override;
  Tensor permute(const Dims& axes) const override;
  Tensor slice(const Dims& start, const Dims& length, const Dims& step) const override;
  Tensor diagonal() const override;
  Tensor reshape(const Dims& new_shape) const override;
  Tensor concat(std::span<const Tensor> tensors, int axis) const override;
  Tensor gather(int axis, std::span<const Tensor> indices) const override;

  const bool is_symmetric;
  const int channel_axis;

 private:
  Tensor with(const Tensor& new_codes, const Tensor& new_scale, int new_axis) const;
};

// Refuses a tensor that is not quantised.
const Quantized& quantized_of(const Tensor& q);

// A channel's scale, shaped to broadcast against a tensor of that rank. Any other is returned as it is.
Tensor along_axis(const Tensor& scale, int channel_axis, int rank);

}  // namespace suanzi::encoded
