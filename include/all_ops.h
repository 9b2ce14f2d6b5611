// Every node of the graph interface. Each has one output, y.
#pragma once

#include "graph/operator_reg.h"

namespace ge {
namespace op {

// clang-format off

// An input of the graph.
class Data : public Operator {
  GE_NODE(Data)
  GE_INPUT(x)
  GE_ATTRIBUTE(index, int64_t, int64_t)
};

class Const : public Operator {
  GE_NODE(Const)
  GE_ATTRIBUTE(value, Tensor, Tensor)
};

// (scale * x + shift) ^ power
class Power : public Operator {
  GE_NODE(Power)
  GE_INPUT(x)
  GE_ATTRIBUTE(power, float, float)
  GE_ATTRIBUTE(scale, float, float)
  GE_ATTRIBUTE(shift, float, float)
};

// scale * (x > 0 ? x : alpha * (exp(x * input_scale) - 1))
class Elu : public Operator {
  GE_NODE(Elu)
  GE_INPUT(x)
  GE_ATTRIBUTE(alpha, float, float)
  GE_ATTRIBUTE(scale, float, float)
  GE_ATTRIBUTE(input_scale, float, float)
};

// x > 0 ? x : alpha * (exp(x / alpha) - 1)
class CeluV2 : public Operator {
  GE_NODE(CeluV2)
  GE_INPUT(x)
  GE_ATTRIBUTE(alpha, float, float)
};

// `paddings` is [rank, 2]. `mode` must be set, to "REFLECT" or "SYMMETRIC".
class MirrorPad : public Operator {
  GE_NODE(MirrorPad)
  GE_INPUT(x)
  GE_INPUT(paddings)
  GE_ATTRIBUTE(mode, AscendString, std::string)
};

// `paddings` has (before, after) for each axis from the first; or, unless paddings_contiguous, every before and then
// every after. `mode` is "constant", "reflect" or "edge". Without constant_values the constant is 0.
class PadV3 : public Operator {
  GE_NODE(PadV3)
  GE_INPUT(x)
  GE_INPUT(paddings)
  GE_INPUT(constant_values)
  GE_ATTRIBUTE(mode, AscendString, std::string)
  GE_ATTRIBUTE(paddings_contiguous, bool, bool)
};

class Add : public Operator {
  GE_NODE(Add)
  GE_INPUT(x1)
  GE_INPUT(x2)
};

class Mul : public Operator {
  GE_NODE(Mul)
  GE_INPUT(x1)
  GE_INPUT(x2)
};

// `dst_type` must be set, to a DataType.
class Cast : public Operator {
  GE_NODE(Cast)
  GE_INPUT(x)
  GE_ATTRIBUTE(dst_type, int64_t, int64_t)
};

// clang-format on

}  // namespace op
}  // namespace ge
