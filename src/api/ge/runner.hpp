#pragma once

#include <memory>
#include <vector>

#include "api/ge/steps.hpp"
#include "core/recent.hpp"
#include "suanzi/transforms.hpp"

namespace suanzi::graphs {

// A graph in a session, with its latest plans. Many threads may run it at once.
class Runner {
 public:
  Runner(const ge::Graph& graph, Device device) : device_(device), steps_(steps_of(graph.state(), device)) {}

  std::vector<ge::Tensor> run(const std::vector<ge::Tensor>& inputs);

 private:
  struct Variant {
    Compiled compiled;
    // The bytes of the inputs whose values decide shapes.
    std::vector<uint8_t> deciding_bytes;
  };

  Compiled compile(const Tensors& arguments) const;
  // The result of each step, or only of those that decide shapes. `known` has the latter, on the host.
  Tensors evaluate(const Tensors& arguments, bool only_deciding, Tensors& known) const;

  const Device device_;
  const Steps steps_;
  Recent<std::shared_ptr<const Variant>> variants_{kMaxCompiled};
};

}  // namespace suanzi::graphs
