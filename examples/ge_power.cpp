// A program for the GE graph interface, in C++11: elu((2 x + 1) ^ 3) on vectors of any length.

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "all_ops.h"
#include "ge/ge_api.h"

namespace {

void check(ge::Status status) {
  if (status == ge::SUCCESS) return;
  std::fprintf(stderr, "%s\n", ge::GEGetErrorMsg().c_str());
  std::exit(EXIT_FAILURE);
}

ge::Graph build_graph() {
  ge::op::Data x("x");
  check(x.update_input_desc_x(ge::TensorDesc(ge::Shape({-1}), ge::FORMAT_ND, ge::DT_FLOAT)));
  auto cube = ge::op::Power("cube").set_input_x(x).set_attr_power(3).set_attr_scale(2).set_attr_shift(1);
  auto elu = ge::op::Elu(std::string("elu")).set_input_x(cube);
  ge::Graph graph("example");
  graph.SetInputs({x}).SetOutputs({elu});
  return graph;
}

void run(ge::Session& session, const std::vector<float>& values) {
  const ge::TensorDesc desc(ge::Shape({static_cast<int64_t>(values.size())}), ge::FORMAT_ND, ge::DT_FLOAT);
  const ge::Tensor input(desc, reinterpret_cast<const uint8_t*>(values.data()), values.size() * sizeof(float));
  std::vector<ge::Tensor> outputs;
  check(session.RunGraph(0, {input}, outputs));
  const auto* results = reinterpret_cast<const float*>(outputs[0].GetData());
  for (size_t i = 0; i < values.size(); ++i) std::printf("%g -> %g\n", values[i], results[i]);
}

}  // namespace

int main() {
  const std::map<ge::AscendString, ge::AscendString> options = {{"ge.exec.deviceId", "0"}};
  check(ge::GEInitialize(options));
  {
    ge::Session session(options);
    check(session.AddGraph(0, build_graph()));
    run(session, {-1, 0, 1});
    run(session, {0.5F});
  }
  check(ge::GEFinalize());
}
