#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <utility>
#include <vector>

#include "ascend_string.h"
#include "types.h"

namespace ge {
namespace detail {
struct TensorState;
}

class Shape {
 public:
  Shape() = default;
  explicit Shape(std::vector<int64_t> dims) : dims_(std::move(dims)) {}
  Shape(std::initializer_list<int64_t> dims) : dims_(dims) {}

  std::vector<int64_t> GetDims() const { return dims_; }
  // 0 for an axis that is not there.
  int64_t GetDim(size_t axis) const { return axis < dims_.size() ? dims_[axis] : 0; }
  // 0 if the rank is unknown.
  size_t GetDimNum() const { return dims_.size() == 1 && dims_[0] == UNKNOWN_DIM_NUM ? 0 : dims_.size(); }
  // The number of elements, which is 1 for rank 0. It is -1 if it is unknown or overflows.
  int64_t GetShapeSize() const {
    int64_t count = 1;
    for (int64_t length : dims_) {
      if (length < 0 || __builtin_mul_overflow(count, length, &count)) return -1;
    }
    return count;
  }

  const std::vector<int64_t>& dims() const { return dims_; }

 private:
  std::vector<int64_t> dims_;
};

class TensorDesc {
 public:
  TensorDesc() = default;
  explicit TensorDesc(Shape shape, Format format = FORMAT_ND, DataType type = DT_FLOAT)
      : shape_(std::move(shape)), format_(format), type_(type) {}

  Shape GetShape() const { return shape_; }
  void SetShape(const Shape& shape) { shape_ = shape; }
  Format GetFormat() const { return format_; }
  void SetFormat(Format format) { format_ = format; }
  DataType GetDataType() const { return type_; }
  void SetDataType(DataType type) { type_ = type; }
  // Kept for the caller. The shape alone gives the rank.
  int64_t GetRealDimCnt() const { return real_dim_count_; }
  void SetRealDimCnt(int64_t count) { real_dim_count_ = count; }
  // Where the memory lies that Tensor::SetData copies from.
  Placement GetPlacement() const { return placement_; }
  void SetPlacement(Placement placement) { placement_ = placement; }

  const Shape& shape() const { return shape_; }

 private:
  Shape shape_;
  Format format_ = FORMAT_ND;
  DataType type_ = DT_FLOAT;
  Placement placement_ = kPlacementHost;
  int64_t real_dim_count_ = 0;
};

// A shared handle to a description and to dense, row-major bytes in host memory.
class GE_FUNC_VISIBILITY Tensor {
 public:
  explicit Tensor(const TensorDesc& desc);
  Tensor() : Tensor(TensorDesc()) {}
  // These leave the tensor without data if SetData fails.
  Tensor(const TensorDesc& desc, const uint8_t* data, size_t size) : Tensor(desc) { SetData(data, size); }
  Tensor(const TensorDesc& desc, const std::vector<uint8_t>& data) : Tensor(desc) { SetData(data); }
  // Moving copies, so that a handle is never empty.
  Tensor(const Tensor&) = default;
  Tensor& operator=(const Tensor&) = default;

  TensorDesc GetTensorDesc() const;
  graphStatus SetTensorDesc(const TensorDesc& desc);

  // Null if there is no data. It is valid until SetData, or until the last handle goes.
  uint8_t* GetData();
  const uint8_t* GetData() const;
  // In bytes.
  size_t GetSize() const;
  // Copies.
  graphStatus SetData(const uint8_t* data, size_t size);
  graphStatus SetData(const std::vector<uint8_t>& data) { return SetData(data.data(), data.size()); }

  explicit Tensor(std::shared_ptr<detail::TensorState> state) : state_(std::move(state)) {}
  const detail::TensorState& state() const { return *state_; }

 private:
  std::shared_ptr<detail::TensorState> state_;
};

}  // namespace ge
