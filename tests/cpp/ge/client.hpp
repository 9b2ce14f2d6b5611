#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <string>
#include <vector>

#include "all_ops.h"
#include "ge/ge_api.h"

// What a graph program needs. The tests pass on any SUANZI_DEVICE.
namespace ge {

using Floats = std::vector<float>;

template <class T>
Tensor tensor(DataType type, const Shape& shape, const std::vector<T>& values) {
  return {TensorDesc(shape, FORMAT_ND, type), reinterpret_cast<const uint8_t*>(values.data()),
          values.size() * sizeof(T)};
}
inline Tensor floats(const Shape& shape, const Floats& values) { return tensor(DT_FLOAT, shape, values); }
inline Tensor floats(const Floats& values) { return floats({std::ssize(values)}, values); }
inline Tensor ints(const Shape& shape, const std::vector<int32_t>& values) { return tensor(DT_INT32, shape, values); }
inline op::Const constant(const Tensor& value) { return op::Const().set_attr_value(value); }

template <class T = float>
std::vector<T> values_of(const Tensor& x) {
  const auto* first = reinterpret_cast<const T*>(x.GetData());
  return {first, reinterpret_cast<const T*>(x.GetData() + x.GetSize())};
}
inline std::vector<int64_t> shape_of(const Tensor& x) { return x.GetTensorDesc().GetShape().GetDims(); }

inline Graph graph_of(const std::vector<Operator>& inputs, const std::vector<Operator>& outputs) {
  return Graph("test").SetInputs(inputs).SetOutputs(outputs);
}

// A session with one graph.
class Runnable {
 public:
  Runnable(const std::vector<Operator>& inputs, const std::vector<Operator>& outputs)
      : added_(session_.AddGraph(0, graph_of(inputs, outputs))) {}

  std::vector<Tensor> run_all(const std::vector<Tensor>& inputs) {
    std::vector<Tensor> outputs;
    EXPECT_EQ(session_.RunGraph(0, inputs, outputs), SUCCESS) << added_ << " " << GEGetErrorMsg();
    return outputs;
  }
  Tensor run(const std::vector<Tensor>& inputs) { return run_all(inputs).at(0); }

  // Whether adding the graph failed, or else running it, with `cause` in the message and the outputs left alone.
  testing::AssertionResult refuses(const std::vector<Tensor>& inputs, const std::string& cause) {
    std::vector<Tensor> outputs(3);
    const Status status = added_ == SUCCESS ? session_.RunGraph(0, inputs, outputs) : added_;
    if (status != GRAPH_FAILED || outputs.size() != 3) return testing::AssertionFailure() << "the status is " << status;
    return testing::AssertionResult(GEGetErrorMsg().find(cause) != std::string::npos) << GEGetErrorMsg();
  }

 private:
  Session session_{detail::Options()};
  Status added_;
};

}  // namespace ge
