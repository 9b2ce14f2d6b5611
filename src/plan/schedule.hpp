#pragma once

#include <memory>
#include <vector>

#include "core/layout.hpp"
#include "plan/kernel.hpp"
#include "suanzi/device.hpp"
#include "suanzi/scalar.hpp"

namespace suanzi {

namespace ir {
class Graph;
}

// What is to be planned.
struct Problem {
  std::shared_ptr<const ir::Graph> graph;
  int result;
  std::vector<Layout> inputs;
  Layout output;
  Device device;
  // Whether the output may be written only after every input has been read.
  bool staged = false;
};

// A number that kernels get from the host: a scalar input, or else a literal.
struct Parameter {
  DType dtype;
  int input = -1;
  Scalar literal;
};

// How an input may share memory with the output.
enum class Sharing : uint8_t {
  any,         // it has been read before the output is first written
  same_place,  // only element for element
  none,
};

// Kernels in the order that they run. Their buffers are the inputs, the output and the workspace, in that order.
struct Schedule {
  std::vector<Kernel> kernels;
  std::vector<Parameter> parameters;
  std::vector<Sharing> sharing;  // of each input
  // The part of the workspace that holds values between kernels.
  size_t temporary_bytes = 0;
};

Schedule make_schedule(const Problem& problem);

}  // namespace suanzi
