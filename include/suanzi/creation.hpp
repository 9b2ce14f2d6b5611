#pragma once

#include <optional>
#include <span>
#include <vector>

#include "suanzi/tensor.hpp"

namespace suanzi {

// x itself, or the value of a traced tensor. That is known outside jit and vmap, but is refused for a float that a
// derivative is being taken of, which would silently be lost: use stop_gradient first. to_host and item do the same.
SUANZI_API Tensor concrete(const Tensor& x);
// Copies a dense row-major array of host memory.
SUANZI_API Tensor from_host(const void* elements, DType dtype, const Dims& shape, Device device = {});
// Copies x's elements, in row-major order, to host memory that has room for them.
SUANZI_API void to_host(const Tensor& x, void* elements);
// x itself if it is dense, or else a new tensor of its elements. It refuses strings, and a sparse tensor whose elements
// would not fit its device.
SUANZI_API Tensor to_dense(const Tensor& x);
// x itself if it is there already, or else a copy.
SUANZI_API Tensor to_device(const Tensor& x, Device device);

template <Number T>
Tensor asarray(const std::vector<T>& values, Device device = {}) {
  return from_host(values.data(), dtype_of<T>(), {static_cast<int64_t>(values.size())}, device);
}

SUANZI_API Tensor empty(const Dims& shape, DType dtype = DType::float64, Device device = {});
SUANZI_API Tensor zeros(const Dims& shape, DType dtype = DType::float64, Device device = {});
SUANZI_API Tensor ones(const Dims& shape, DType dtype = DType::float64, Device device = {});
// `value` is broadcast to `shape`, and gives the default dtype.
SUANZI_API Tensor full(const Dims& shape, const Tensor& value, std::optional<DType> dtype = {}, Device device = {});

SUANZI_API Tensor empty_like(const Tensor& x, std::optional<DType> dtype = {});
SUANZI_API Tensor zeros_like(const Tensor& x, std::optional<DType> dtype = {});
SUANZI_API Tensor ones_like(const Tensor& x, std::optional<DType> dtype = {});
SUANZI_API Tensor full_like(const Tensor& x, const Tensor& value, std::optional<DType> dtype = {});

// Ones on the k-th diagonal.
SUANZI_API Tensor eye(int64_t rows, std::optional<int64_t> columns = {}, int64_t k = 0, DType dtype = DType::float64,
                      Device device = {});
// By default int64 if all three are integers, or else float64.
SUANZI_API Tensor arange(const Scalar& start, const Scalar& stop, const Scalar& step = 1,
                         std::optional<DType> dtype = {}, Device device = {});
SUANZI_API Tensor linspace(const Scalar& start, const Scalar& stop, int64_t count, bool endpoint = true,
                           std::optional<DType> dtype = {}, Device device = {});

enum class GridIndexing : uint8_t { xy, ij };
SUANZI_API std::vector<Tensor> meshgrid(std::span<const Tensor> axes, GridIndexing indexing = GridIndexing::xy);

}  // namespace suanzi
