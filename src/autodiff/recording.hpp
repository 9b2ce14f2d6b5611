#pragma once

#include <memory>
#include <vector>

#include "ir/graph.hpp"
#include "suanzi/transforms.hpp"

namespace suanzi::autodiff {

// The part of the active trace that leads from some tensors to others, as a function that can be called again.
class Recording {
 public:
  Recording() = default;
  // With `outlives_trace`, which needs a Stage that runs once, it keeps what that has captured and may be called in
  // any later trace. Otherwise it may be called only in this one.
  Recording(const Tensors& sources, const Tensors& results, bool outlives_trace);

  // In the active trace, on tensors with the sources' dtypes and shapes.
  Tensors operator()(const Tensors& arguments) const;

 private:
  std::shared_ptr<const ir::Graph> graph_;
  Tensors sources_, results_;
  bool outlives_trace_ = false;
  Tensors inputs_;
  Device device_;
};

}  // namespace suanzi::autodiff
