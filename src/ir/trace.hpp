#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "ir/graph.hpp"
#include "suanzi/tensor.hpp"

namespace suanzi::ir {

// For a traced tensor that is used where its trace is not active.
[[noreturn]] void refuse_escaped();

// While it lives, the operators that this thread calls are recorded in its graph instead of being run.
class Trace {
 public:
  explicit Trace(Device device);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  virtual ~Trace();

  static Trace& active();
  // The active trace, which must be the one that made `traced`.
  static Trace& of(const Tensor& traced);

  // A traced stand-in for the input at `position`. A scalar on the host reaches kernels by value.
  Tensor input(int position, const Tensor& actual);
  Tensor emit(Node node, bool weak = false);
  // The same node of this or another graph, on other operands of the same shapes.
  Tensor emit_like(const Node& node, std::span<const Tensor> operands);

  // A concrete weak scalar becomes a constant, and any other concrete tensor is captured.
  int node_of(const Tensor& tensor);
  std::vector<int> nodes_of(std::span<const Tensor> tensors);
  Tensor tensor_of(int id);
  const Node& node(int id) const { return (*graph_)[id]; }
  const std::shared_ptr<Graph>& graph() const { return graph_; }

  // Where the graph will run. A GPU's tensors move a trace that began on the CPU there.
  Device device() const { return device_; }
  void use(Device device);

  // Whether the graph may hold nodes that only transforms make, so that it has to be simplified before it is planned.
  bool is_transformed() const { return transformed_; }
  void mark_transformed() { transformed_ = true; }

  // Where a plan serves one set of strides, its inputs have theirs noted, and a body may note an order for its result.
  // Any other tensor counts as row-major.
  void note_strides(const Tensor& traced, const Dims& strides) { strides_[node_of(traced)] = strides; }
  Dims strides_of(const Tensor& x) const;

  // A traced tensor's concrete value, in a trace that knows it.
  virtual Tensor value_of(const Tensor& traced);
  // Whether the graph is run again without the function that made it, as jit's is.
  virtual bool is_replayed() const { return false; }

 protected:
  virtual int capture(const Tensor& concrete);
  // Whether anyone still has a tensor for the node.
  bool is_held(int id) const { return id < std::ssize(handles_) && !handles_[id].expired(); }

 private:
  Tensor new_tensor(int id, bool weak) const;

  std::shared_ptr<Graph> graph_ = std::make_shared<Graph>();
  std::vector<std::weak_ptr<const TensorState>> handles_;
  std::map<int, Dims> strides_;
  Device device_;
  bool transformed_ = false;
  Trace* outer_;
};

// While it lives, operators run as if there were no trace.
class Untraced {
 public:
  Untraced();
  Untraced(const Untraced&) = delete;
  Untraced& operator=(const Untraced&) = delete;
  ~Untraced();

 private:
  Trace* suspended_;
};

}  // namespace suanzi::ir
