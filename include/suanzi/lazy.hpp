#pragma once

#include <memory>
#include <vector>

#include "suanzi/indexing.hpp"
#include "suanzi/transforms.hpp"

namespace suanzi {

// A derivative whose entries are computed when indexed, and then kept. It calls f once, when it is made, and copies x
// and whatever f captures. f takes one tensor and has one result. Many threads may index it at once.
class SUANZI_API LazyDerivative {
 public:
  const Dims& shape() const;
  DType dtype() const;
  const Tensor& value() const;
  const Tensors& aux() const;

  // Takes integers, slices and an ellipsis, and returns a new tensor. A row costs one reverse pass and a column one
  // forward pass, and whichever of the two the index needs fewer of are computed.
  Tensor operator[](const std::vector<Index>& indices) const;
  // The rows and columns computed so far.
  int64_t passes() const;

 protected:
  LazyDerivative(const char* name, int order, const Function& f, const Tensor& x, bool holomorphic);

 private:
  class State;
  std::shared_ptr<State> state_;
};

// Has the result's shape and then x's.
class Jacobian : public LazyDerivative {
 public:
  Jacobian(const Function& f, const Tensor& x, bool holomorphic = false)
      : LazyDerivative("Jacobian", 1, f, x, holomorphic) {}
};

// Has the result's shape and then x's twice.
class Hessian : public LazyDerivative {
 public:
  Hessian(const Function& f, const Tensor& x, bool holomorphic = false)
      : LazyDerivative("Hessian", 2, f, x, holomorphic) {}
};

}  // namespace suanzi
