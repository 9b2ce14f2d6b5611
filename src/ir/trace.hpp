#pragma once

#include <memory>

#include "ir/graph.hpp"
#include "suanzi/tensor.hpp"

namespace suanzi::ir {

// While it lives, the operators that this thread calls are recorded in its graph instead of being run.
class Trace {
 public:
  explicit Trace(Device device);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  static Trace& active();

  // A traced stand-in for the input at `position`. A scalar on the host reaches kernels by value.
  Tensor input(int position, const Tensor& actual);
  Tensor emit(Node node, bool weak = false);
  // A concrete weak scalar becomes a constant.
  int node_of(const Tensor& tensor);

  const std::shared_ptr<Graph>& graph() const { return graph_; }

 private:
  std::shared_ptr<Graph> graph_ = std::make_shared<Graph>();
  Device device_;
  Trace* outer_;
};

}  // namespace suanzi::ir
