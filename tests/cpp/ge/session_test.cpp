#include <thread>
#include <unordered_set>

#include "api/ge/builder.hpp"
#include "client.hpp"

namespace ge {
namespace {

op::Add sum_of(const Operator& a, const Operator& b) { return op::Add().set_input_x1(a).set_input_x2(b); }

TEST(Builder, KeepsAttributesAndDescriptions) {
  auto pad = op::PadV3(std::string("pad"));
  EXPECT_EQ(pad.GetName() + pad.GetOpType(), "padPadV3");
  EXPECT_EQ(pad.get_attr_mode(), "constant");
  EXPECT_TRUE(pad.get_attr_paddings_contiguous());
  Operator(pad).SetAttr("mode", std::string("edge"));
  AscendString mode;
  EXPECT_EQ(pad.get_attr_mode(mode), GRAPH_SUCCESS);
  EXPECT_EQ(std::unordered_set<AscendString>{"edge"}.count(mode), 1);

  float number = 5;
  int32_t narrow = 5;
  EXPECT_EQ(pad.GetAttr("mode", number), GRAPH_FAILED);
  EXPECT_EQ(op::Data().set_attr_index(int64_t{1} << 40).GetAttr("index", narrow), GRAPH_FAILED);
  EXPECT_EQ(number + static_cast<float>(narrow), 10);
  EXPECT_EQ(Operator("p", "Power").SetAttr("power", 3).GetAttr("power", number), GRAPH_SUCCESS);
  EXPECT_EQ(number, 3);

  EXPECT_EQ(pad.get_input_desc_x().GetDataType(), DT_UNDEFINED);
  EXPECT_EQ(pad.update_input_desc_x(TensorDesc({-1, 3}, FORMAT_NC, DT_INT8)), GRAPH_SUCCESS);
  EXPECT_EQ(pad.GetInputDescByName("x").GetShape().GetDim(1), 3);
  EXPECT_EQ(pad.UpdateInputDesc("y", TensorDesc()), GRAPH_FAILED);
  EXPECT_EQ(GEGetErrorMsg(), "UpdateInputDesc: the PadV3 node \"pad\" has no input \"y\"");
  EXPECT_EQ(Shape({2, 3}).GetShapeSize(), 6);
  EXPECT_EQ(Shape({2, -1}).GetShapeSize(), -1);
  EXPECT_EQ(Shape({INT64_MAX, 2}).GetShapeSize(), -1);
  EXPECT_EQ(Shape({-2}).GetDimNum(), 0);
  EXPECT_EQ(GetSizeByDataType(DT_COMPLEX64), 8);
}

TEST(Builder, TensorsCopyTheirData) {
  std::vector<uint8_t> bytes = {1, 2, 3};
  Tensor x(TensorDesc({3}, FORMAT_ND, DT_UINT8), bytes);
  bytes[0] = 9;
  EXPECT_EQ(x.SetData(nullptr, 2), GRAPH_FAILED);
  EXPECT_EQ(x.SetData(bytes.data(), SIZE_MAX), GRAPH_FAILED);
  EXPECT_EQ(x.SetData(x.GetData(), 3), GRAPH_SUCCESS);
  EXPECT_EQ(values_of<uint8_t>(x), (std::vector<uint8_t>{1, 2, 3}));
  EXPECT_EQ(Tensor().GetData(), nullptr);
}

TEST(Session, OrdersInputsByIndexOrElseAsListed) {
  op::Data a, b;
  const std::vector<Tensor> inputs = {floats({1}), floats({2})};
  EXPECT_EQ(values_of(Runnable({b, constant(inputs[0]), a}, {a}).run(inputs)), Floats{2});
  EXPECT_EQ(values_of(Runnable({b.set_attr_index(1), a}, {a}).run(inputs)), Floats{1});
  EXPECT_TRUE(Runnable({a.set_attr_index(1), b}, {a}).refuses(inputs, "has index 1"));
  EXPECT_TRUE(Runnable({a.set_attr_index(-1), b}, {a}).refuses(inputs, "has index -1"));
}

TEST(Session, TakesWhateverFitsTheDescription) {
  op::Data rows("rows"), any;
  rows.update_input_desc_x(TensorDesc({-1, 2}));
  any.update_output_desc_y(TensorDesc({-2}));
  Runnable graph({rows, any}, {sum_of(rows, any)});
  // More shapes than a session keeps plans for.
  for (int64_t count : {0, 1, 2}) {
    for (int64_t n = count; n < 70; ++n) {
      EXPECT_EQ(values_of(graph.run({floats({n, 2}, Floats(2 * n, 1)), floats({}, {2})})), Floats(2 * n, 3));
    }
  }
  const Tensor pair = floats({1, 2}, {1, 2});
  EXPECT_EQ(shape_of(graph.run({pair, floats({1, 1, 1}, {1})})), (std::vector<int64_t>{1, 1, 2}));
  EXPECT_TRUE(graph.refuses({floats({1, 2}), pair}, "the Data node \"rows\", x has shape"));
  EXPECT_TRUE(graph.refuses({ints({1, 2}, {1, 2}), pair}, "x is DT_INT32"));
  EXPECT_TRUE(graph.refuses({pair}, "there are 1 inputs, but the graph takes 2"));
  EXPECT_TRUE(graph.refuses({pair, floats({3}, {1, 2})}, "8 bytes of data"));
  EXPECT_TRUE(graph.refuses({pair, floats({-1}, {1})}, "-1"));
  EXPECT_TRUE(graph.refuses({pair, floats({INT64_MAX, INT64_MAX}, {1})}, "shape"));
  EXPECT_TRUE(graph.refuses({pair, floats(Shape(std::vector<int64_t>(17, 1)), {1})}, "16"));
  EXPECT_TRUE(graph.refuses({pair, Tensor(TensorDesc({0}, FORMAT_FRACTAL_NZ))}, "format 29"));
  EXPECT_TRUE(graph.refuses({pair, Tensor(TensorDesc({0}, FORMAT_ND, DT_STRING))}, "dtype is 13"));
}

TEST(Session, RefusesBadGraphs) {
  const op::Data x("x");
  const auto elu = [&] { return op::Elu("e").set_input_x(x); };
  const auto refused = [&](const Operator& y, const char* cause) { return Runnable({x}, {y}).refuses({}, cause); };
  EXPECT_TRUE(refused(op::Elu("e"), "AddGraph: in the Elu node \"e\", the input x is not set"));
  EXPECT_TRUE(refused(Operator("c", "Celu").SetInput("x", x), "the type is \"Celu\"; allowed: Data, Const, Power"));
  EXPECT_TRUE(refused(op::Elu().set_input_x(Operator()), "the type is \"\""));
  EXPECT_TRUE(refused(elu().SetInput("z", x), "no input \"z\"; allowed: x"));
  EXPECT_TRUE(refused(elu().set_input_x(x, 1), "is output 1 of the Data node \"x\""));
  EXPECT_TRUE(refused(elu().SetAttr("alpah", 2.0), "no attribute \"alpah\"; allowed: alpha, scale, input_scale"));
  EXPECT_TRUE(refused(elu().SetAttr("alpha", "2"), "alpha is text, but must be a float"));
  EXPECT_TRUE(refused(op::Const(), "value is not set"));
  EXPECT_TRUE(refused(constant(Tensor(TensorDesc({2}))), "0 bytes of data"));
  EXPECT_TRUE(refused(sum_of(x, op::Data("other")), "\"other\" is needed"));
  EXPECT_TRUE(Runnable({x}, {}).refuses({}, "no outputs"));
  EXPECT_TRUE(Runnable({x, x}, {x}).refuses({}, "twice"));
  EXPECT_TRUE(Runnable({elu()}, {x}).refuses({}, "takes Data nodes"));
  op::Data odd;
  odd.update_output_desc_y(TensorDesc({3, -2}));
  EXPECT_TRUE(Runnable({odd}, {odd}).refuses({}, "a length must be"));
  EXPECT_EQ(values_of(Runnable({x}, {elu().SetAttr("_hint", true)}).run({floats({1})})), Floats{1});
}

TEST(Session, RefusesCyclesWhichOwnNothing) {
  const op::Data x;
  std::weak_ptr<const detail::Node> watched;
  {
    op::Add first("first");
    const auto last = op::Elu("last").set_input_x(op::Elu().set_input_x(first));
    first.set_input_x1(x).set_input_x2(last);
    watched = last.node().inputs.at("x").source;
    EXPECT_TRUE(Runnable({x}, {last}).refuses({}, "the input x2 is the Elu node \"last\", which closes a cycle"));
    EXPECT_TRUE(Runnable({x}, {first.set_input_x2(first)}).refuses({}, "closes a cycle"));
    first.set_input_x2(x);
    EXPECT_EQ(values_of(Runnable({x}, {last}).run({floats({1})})), Floats{2});
    first.set_input_x2(last);
  }
  EXPECT_TRUE(watched.expired());
}

TEST(Session, KeepsItsOwnCopyOfEachGraph) {
  ASSERT_EQ(GEInitialize({{"ge.exec.deviceId", "0"}, {"ge.graphRunMode", "1"}}), SUCCESS);
  Session session(std::map<std::string, std::string>{});
  const op::Data x;
  Tensor value = floats({10});
  auto y = sum_of(x, constant(value));
  Graph graph;
  graph.AddOp(x);
  ASSERT_EQ(session.AddGraph(7, graph.SetOutputs({y, x, y})), SUCCESS);
  EXPECT_EQ(session.AddGraph(7, graph), FAILED);
  value.GetData()[3] = 0;
  y.set_input_x2(x);
  ASSERT_EQ(session.AddGraph(8, graph), SUCCESS);

  const Tensor input = floats({1});
  std::vector<Tensor> tensors = {input};
  ASSERT_EQ(session.RunGraph(7, tensors, tensors), SUCCESS);
  ASSERT_EQ(tensors.size(), 3);
  EXPECT_EQ(values_of(tensors[2]), Floats{11});
  EXPECT_NE(tensors[0].GetData(), tensors[2].GetData());
  EXPECT_NE(tensors[1].GetData(), input.GetData());
  EXPECT_EQ(session.RemoveGraph(7), SUCCESS);
  EXPECT_EQ(session.RemoveGraph(7), FAILED);
  EXPECT_EQ(session.RunGraph(7, {input}, tensors), FAILED);
  EXPECT_EQ(session.RunGraph(8, {input}, tensors), SUCCESS);
  EXPECT_EQ(values_of(tensors[0]), Floats{2});

  EXPECT_EQ(session.AddGraph(9, graph, {{"ge.exec.deviceId", "99"}}), FAILED);
  EXPECT_EQ(Session({{"ge.exec.deviceId", "0x"}}).AddGraph(0, graph), FAILED);
  EXPECT_EQ(GEInitialize({{"ge.exec.deviceId", "-1"}}), FAILED);
  EXPECT_EQ(GEFinalize(), SUCCESS);
}

TEST(Session, ManyThreadsShareOne) {
  const op::Data x;
  Runnable graph({x}, {sum_of(x, x)});
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int thread = 0; thread < 8; ++thread) {
    threads.emplace_back([&, value = static_cast<float>(thread)] {
      for (int n = 0; n < 100; ++n) EXPECT_EQ(values_of(graph.run({floats(Floats(n, value))})), Floats(n, 2 * value));
    });
  }
}

TEST(Session, DepthNeedsNoStack) {
  constexpr int kDepth = 100'000;
  const op::Data x;
  const op::Const one = constant(floats({1}));
  Operator y = x;
  for (int i = 0; i < kDepth; ++i) y = sum_of(y, one);
  EXPECT_EQ(values_of(Runnable({x}, {y}).run({floats({0, 5})})), (Floats{kDepth, kDepth + 5}));

  // From the output back, and with 2^100 paths.
  const op::Add top;
  op::Add lowest = top;
  for (int i = 1; i < 100; ++i) {
    const op::Add below;
    lowest.set_input_x1(below).set_input_x2(below);
    lowest = below;
  }
  lowest.set_input_x1(x).set_input_x2(x);
  EXPECT_EQ(values_of(Runnable({x}, {top}).run({floats({1})})), Floats{0x1p100F});
}

}  // namespace
}  // namespace ge
