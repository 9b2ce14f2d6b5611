#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "suanzi/device.hpp"
#include "suanzi/dims.hpp"
#include "suanzi/dtype.hpp"
#include "suanzi/error.hpp"
#include "suanzi/export.hpp"
#include "suanzi/scalar.hpp"
#include "suanzi/tensor_state.hpp"

namespace suanzi {

// A shared handle to a strided array. Copies of the handle, and views, see the same memory. A handle's dtype, shape
// and strides never change, so any number of threads may use one.
//
// A tensor may instead be sparse, quantised or of strings. Then it has no strides or data and never changes, and
// operators take it like any other.
//
// An operator's last parameter `out`, where given, receives the result and is returned. It has the result's shape
// and a dtype of the same or a later Kind. It may overlap the inputs, which are then read first, but not itself.
class SUANZI_API Tensor {
 public:
  // Holds nothing. Only defined() may be asked of it.
  Tensor() = default;
  // A weak scalar, which takes on the precision of the tensors that it meets: float32 times 2.0 is float32.
  Tensor(const Scalar& value);
  template <Number T>
  Tensor(T value) : Tensor(Scalar(value)) {}
  explicit Tensor(std::shared_ptr<const TensorState> state) : state_(std::move(state)) {}

  // Shares memory that someone else allocated. `data` is the element whose indices are all 0, aligned for the real
  // type; `strides` count elements and may be zero or negative. `owner` is dropped with the last view.
  static Tensor over(void* data, DType dtype, const Dims& shape, const Dims& strides, Device device = {},
                     std::shared_ptr<const void> owner = nullptr, bool read_only = false);

  bool defined() const { return state_ != nullptr; }
  DType dtype() const { return checked().layout.dtype; }
  Device device() const { return checked().device; }
  const Dims& shape() const { return checked().layout.shape; }
  const Dims& strides() const { return dense().layout.strides; }
  int ndim() const { return shape().size(); }
  int64_t size() const { return checked().size; }
  void* data() const { return dense().data; }
  // Dense and row-major.
  bool is_contiguous() const;
  bool is_read_only() const { return checked().read_only; }
  bool is_weak() const { return checked().weak; }
  // A traced tensor stands for a value in a graph, and has no memory.
  bool is_traced() const { return is_dense() ? state_->node >= 0 : has_traced_parts(); }
  // Neither sparse, nor quantised, nor of strings.
  bool is_dense() const { return checked().encoding == nullptr; }
  bool is_sparse() const;
  bool is_quantized() const;

  // The only element, from any device.
  Scalar item() const;

  const std::shared_ptr<const TensorState>& state() const { return state_; }

 private:
  friend const TensorState& state_of(const Tensor& tensor);
  friend const TensorState& dense_state_of(const Tensor& tensor);

  const TensorState& checked() const {
    if (!defined()) refuse_query();
    return *state_;
  }
  const TensorState& dense() const {
    if (!is_dense()) refuse_query();
    return *state_;
  }
  [[noreturn]] void refuse_query() const;
  bool has_traced_parts() const;

  std::shared_ptr<const TensorState> state_;
};

SUANZI_API Dims row_major_strides(const Dims& shape);

}  // namespace suanzi
