#pragma once

#include <string>
#include <vector>

#include "core/layout.hpp"
#include "ir/graph.hpp"
#include "plan/kernel.hpp"
#include "suanzi/device.hpp"
#include "suanzi/scalar.hpp"

namespace suanzi {

// What is to be planned.
struct Problem {
  ir::Computation computation;
  std::vector<Layout> inputs;
  std::vector<Layout> outputs;  // one for each result
  Device device;
  // Whether the graph comes from a transform, and is worth the passes that a single operator's is not.
  bool transformed = false;
  // Whether the outputs may be written only after every input has been read.
  bool staged = false;
};

// A number that kernels get from the host: a scalar input, or else a literal.
struct Parameter {
  DType dtype;
  int input = -1;
  Scalar literal;
};

// How an input may share memory with the first output.
enum class Sharing : uint8_t {
  any,         // it has been read before the output is first written
  same_place,  // only element for element
  none,
};

// Kernels in the order that they run. Their buffers are the inputs, the outputs and the workspace, in that order.
struct Schedule {
  std::vector<Kernel> kernels;
  std::vector<Parameter> parameters;
  std::vector<Sharing> sharing;  // of each input
  // The part of the workspace that holds values between kernels.
  size_t temporary_bytes = 0;
};

Schedule make_schedule(const Problem& problem);

// A line for each kernel, which says what was fused into it.
std::string describe(const Schedule& schedule);

}  // namespace suanzi
