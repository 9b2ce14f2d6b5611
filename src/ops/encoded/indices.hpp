#pragma once

#include <span>
#include <string_view>

#include "suanzi/tensor.hpp"

// Lists of indices, which are worked out on the host, also inside a trace, and then steer operators on any device.
namespace suanzi::encoded {

// Refuses what needs more bytes than the device has. The message starts with `what`.
void require_room(std::string_view what, double bytes, Device device);

// A vector on the host, whose elements are not set.
Tensor new_indices(int64_t count, DType dtype = DType::int64);
inline std::span<int64_t> span_of(const Tensor& indices) {
  return {static_cast<int64_t*>(indices.data()), static_cast<size_t>(indices.size())};
}
// A flat int64 copy of the values that x has now.
Tensor host_indices(const Tensor& x);
// Finished indices, on the device of the values that they go with.
Tensor beside(const Tensor& indices, const Tensor& values);

// values[sources]
Tensor picked(const Tensor& values, const Tensor& sources);
// For each target below `count`, the sum of its values. The sums are as accurate as pairwise ones.
Tensor summed(Tensor values, Tensor targets, int64_t count);

// x as a part of an encoded tensor: dense, and a copy unless nobody can write to it.
Tensor owned(const Tensor& x);

}  // namespace suanzi::encoded
