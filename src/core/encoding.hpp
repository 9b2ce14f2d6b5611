#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/tensor_state.hpp"

namespace suanzi {

// The elements of a sparse, quantised or string tensor: a few dense parts, and facts on the host that say how to read
// them. It never changes. Its methods are made of operators on the parts, so they serve inside a trace and outside one.
class Encoding {
 public:
  enum class Form : uint8_t { sparse, quantized, strings };

  Encoding(Form form, DType dtype, const Dims& shape, std::vector<Tensor> parts);
  virtual ~Encoding() = default;

  // Other parts of the same shapes, read in the same way. Nobody may write to them afterwards.
  virtual Tensor with_parts(std::vector<Tensor> parts) const = 0;
  // Whether `other`, of the same form, reads its parts in the same way.
  virtual bool reads_like(const Encoding& other) const = 0;
  // Equal where reads_like is true, and seldom elsewhere.
  virtual uint64_t hash() const = 0;
  // Refuses strings, and a sparse tensor that is too large for its device.
  virtual Tensor decoded() const = 0;

  // The views of ir/primitives.hpp. A result that cannot keep the form is dense.
  virtual Tensor broadcast(const Dims& new_shape) const = 0;
  virtual Tensor permute(const Dims& axes) const = 0;
  virtual Tensor slice(const Dims& start, const Dims& length, const Dims& step) const = 0;
  virtual Tensor diagonal() const = 0;
  virtual Tensor reshape(const Dims& new_shape) const = 0;

  // Of tensors of this form, whose shapes fit. Undefined if the result cannot keep the form.
  virtual Tensor concat(std::span<const Tensor> tensors, int axis) const = 0;
  // The same for ir::gather, with integer indices that have yet to be broadcast and checked.
  virtual Tensor gather(int axis, std::span<const Tensor> indices) const = 0;

  const Form form;
  const DType dtype;
  const Dims shape;
  // Traced or frozen. The first has an element for each one that is stored, and gives the device.
  const std::vector<Tensor> parts;
};

Tensor encoded_tensor(std::shared_ptr<const Encoding> encoding);

// Null for a dense tensor.
inline const Encoding* encoding_of(const Tensor& x) { return state_of(x).encoding; }

// Each tensor's parts in turn, where a dense tensor is its own one part.
std::vector<Tensor> parts_of(std::span<const Tensor> tensors);
// The inverse: tensors like the models, made of those parts.
std::vector<Tensor> with_parts(std::span<const Tensor> models, std::span<const Tensor> parts);

// x, which is not dense, with `change` applied to each part.
template <class Change>
Tensor with_each_part(const Tensor& x, const Change& change) {
  std::vector<Tensor> parts = encoding_of(x)->parts;
  for (Tensor& part : parts) part = change(part);
  return encoding_of(x)->with_parts(std::move(parts));
}

// A read-only view of memory that nobody writes to any more. A traced tensor is returned as it is.
Tensor frozen(const Tensor& x);

// Refuses the dtype of strings, which no dense tensor has.
void require_numbers(DType dtype);

}  // namespace suanzi
