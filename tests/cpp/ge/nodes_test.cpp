#include <cmath>
#include <limits>

#include "client.hpp"

namespace ge {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity(), kNan = std::numeric_limits<float>::quiet_NaN();

void expect_near(const Tensor& actual, const Floats& expected) {
  const Floats values = values_of(actual);
  ASSERT_EQ(values.size(), expected.size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i]) && std::isnan(expected[i])) continue;
    EXPECT_FLOAT_EQ(values[i], expected[i]) << "at " << i;
  }
}

Tensor power_of(const Tensor& input, float power, float scale, float shift) {
  const op::Data x;
  const auto y = op::Power().set_input_x(x).set_attr_power(power).set_attr_scale(scale).set_attr_shift(shift);
  return Runnable({x}, {y}).run({input});
}

TEST(Power, TakesEachBranch) {
  const Tensor x = floats({-3, -1, 1, kNan});
  expect_near(power_of(x, 2.5, 0, 0), {0, 0, 0, 0});
  expect_near(power_of(x, 0, 2, 2), {1, 1, 1, 1});
  expect_near(power_of(x, 3, 0, -2), {-8, -8, -8, -8});
  expect_near(power_of(x, 0.5, 0, -2), {kNan, kNan, kNan, kNan});
  expect_near(power_of(x, -1, 0, 0), {kInfinity, kInfinity, kInfinity, kInfinity});
  expect_near(power_of(x, 1, 2, 2), {-4, 0, 4, kNan});
  expect_near(power_of(x, 2.00001F, 2, 2), {16, 0, 16, kNan});
  expect_near(power_of(x, 3, 2, 2), {-64, 0, 64, kNan});
  expect_near(power_of(x, 2.5, 2, 2), {kNan, 0, 32, kNan});
  expect_near(power_of(x, 5, 2, 2), {-1024, 0, 1024, kNan});
  expect_near(power_of(x, -1, 2, 2), {-0.25, kInfinity, 0.25, kNan});
}

TEST(Power, TakesThreeTypesAndAnyShape) {
  EXPECT_EQ(values_of<uint16_t>(power_of(tensor<uint16_t>(DT_FLOAT16, {1}, {0x4400}), 1.5, 1, 0))[0], 0x4800);
  EXPECT_EQ(values_of<uint16_t>(power_of(tensor<uint16_t>(DT_BF16, {1}, {0x4080}), 1.5, 1, 0))[0], 0x4100);
  EXPECT_EQ(shape_of(power_of(floats({2, 0}, {}), 2, 1, 0)), (std::vector<int64_t>{2, 0}));

  const op::Data x;
  auto y = op::Power("p").set_input_x(x);
  y.update_output_desc_y(TensorDesc({1}));
  Runnable identity({x}, {y});
  const Tensor scalar = identity.run({floats({}, {7})});
  EXPECT_TRUE(shape_of(scalar).empty());
  expect_near(scalar, {7});
  EXPECT_TRUE(
      identity.refuses({tensor<double>(DT_DOUBLE, {1}, {1})},
                       "RunGraph: in the Power node \"p\", x is DT_DOUBLE; allowed: DT_FLOAT16, DT_BF16, DT_FLOAT"));
  EXPECT_TRUE(identity.refuses({ints({1}, {1})}, "x is DT_INT32"));
  EXPECT_TRUE(identity.refuses({floats({1, 2})}, "y has shape"));
  EXPECT_TRUE(identity.refuses({tensor<uint16_t>(DT_BF16, {1}, {0})}, "y is DT_BF16, but is described as DT_FLOAT"));
}

TEST(Nodes, Activations) {
  const op::Data x;
  const auto scaled = op::Elu().set_input_x(x).set_attr_alpha(2).set_attr_scale(3).set_attr_input_scale(0.5);
  Runnable all({x}, {op::Elu().set_input_x(x), scaled, op::CeluV2().set_input_x(x).set_attr_alpha(2)});
  const std::vector<Tensor> y = all.run_all({floats({-0.5, 2})});
  expect_near(y.at(0), {std::expm1(-0.5F), 2});
  expect_near(y.at(1), {6 * std::expm1(-0.25F), 6});
  expect_near(y.at(2), {-0.44239843F, 2});
  EXPECT_TRUE(all.refuses({ints({1}, {1})}, "int32"));
  EXPECT_TRUE(Runnable({x}, {op::CeluV2().set_input_x(x).set_attr_alpha(0)}).refuses({floats({1})}, "alpha is 0"));
}

TEST(Nodes, AddMulAndCast) {
  const op::Data a, b;
  const auto sum = op::Add().set_input_x1(a).set_input_x2(b, 0);
  const auto product = op::Mul().set_input_x1(sum, "y").set_input_x2_by_name(constant(floats({}, {100})), "y");
  Runnable graph({a, b}, {op::Cast().set_input_x(product).set_attr_dst_type(DT_INT8), sum});
  const std::vector<Tensor> y = graph.run_all({floats({2, 1}, {0, 1}), floats({-0.255F, 0.5})});
  EXPECT_EQ(y.at(0).GetTensorDesc().GetDataType(), DT_INT8);
  EXPECT_EQ(values_of<int8_t>(y[0]), (std::vector<int8_t>{-25, 50, 74, 127}));
  EXPECT_EQ(shape_of(y.at(1)), (std::vector<int64_t>{2, 2}));
  EXPECT_TRUE(graph.refuses({floats({1, 2}), floats({1, 2, 3})}, "in an unnamed Add node"));
  EXPECT_TRUE(Runnable({a}, {op::Cast().set_input_x(a)}).refuses({}, "dst_type is not set"));
  EXPECT_TRUE(Runnable({a}, {op::Cast().set_input_x(a).set_attr_dst_type(DT_STRING)}).refuses({}, "dst_type is 13"));
}

TEST(Nodes, MirrorPad) {
  const op::Data x, paddings;
  const auto padded = [&](const char* mode) {
    return op::MirrorPad().set_input_x(x).set_input_paddings(paddings).set_attr_mode(mode);
  };
  Runnable reflect({x, paddings}, {padded("REFLECT")}), symmetric({x, paddings}, {padded("SYMMETRIC")});
  const Tensor row = floats({1, 3}, {1, 2, 3});
  expect_near(reflect.run({row, ints({2, 2}, {0, 0, 2, 1})}), {3, 2, 1, 2, 3, 2});
  expect_near(reflect.run({row, ints({2, 2}, {0, 0, 1, 2})}), {2, 1, 2, 3, 2, 1});
  expect_near(symmetric.run({row, tensor<int64_t>(DT_INT64, {2, 2}, {1, 0, 0, 1})}), {1, 2, 3, 3, 1, 2, 3, 3});
  expect_near(symmetric.run({row, ints({2, 2}, {0, 0, 3, 0})}), {3, 2, 1, 1, 2, 3});
  EXPECT_TRUE(reflect.refuses({row, ints({2, 2}, {0, 0, 3, 0})}, "at most 2"));
  EXPECT_TRUE(symmetric.refuses({row, ints({2, 2}, {0, 2, 0, 0})}, "at most 1"));
  EXPECT_TRUE(reflect.refuses({row, ints({2, 2}, {0, 0, -1, 0})}, "negative"));
  EXPECT_TRUE(reflect.refuses({row, ints({1, 2}, {1, 1})}, "two widths for each axis"));
  EXPECT_TRUE(reflect.refuses({row, floats({2, 2}, {0, 0, 1, 1})}, "paddings is DT_FLOAT"));
  EXPECT_TRUE(Runnable({x, paddings}, {padded("reflect")}).refuses({}, "allowed: REFLECT, SYMMETRIC"));
}

TEST(Nodes, PadV3) {
  const op::Data x, fill;
  const auto padded = [&] { return op::PadV3().set_input_x(x).set_input_paddings(constant(ints({4}, {0, 1, 2, 0}))); };
  const Tensor row = floats({1, 2}, {1, 2});
  expect_near(Runnable({x}, {padded()}).run({row}), {0, 0, 1, 2, 0, 0, 0, 0});
  expect_near(Runnable({x}, {padded().set_attr_mode("edge")}).run({row}), {1, 1, 1, 2, 1, 1, 1, 2});
  expect_near(Runnable({x}, {padded().set_attr_paddings_contiguous(false)}).run({row}), {0, 1, 2, 0, 0, 0, 0, 0, 0});
  expect_near(Runnable({x}, {padded().set_attr_mode("reflect")}).run({floats({2, 3}, {1, 2, 3, 4, 5, 6})}),
              {3, 2, 1, 2, 3, 6, 5, 4, 5, 6, 3, 2, 1, 2, 3});
  Runnable filled({x, fill}, {padded().set_input_constant_values(fill)});
  expect_near(filled.run({row, floats({}, {7})}), {7, 7, 1, 2, 7, 7, 7, 7});
  expect_near(filled.run({row, floats({}, {8})}), {8, 8, 1, 2, 8, 8, 8, 8});
  EXPECT_TRUE(filled.refuses({row, ints({}, {7})}, "constant_values is DT_INT32"));
  EXPECT_TRUE(filled.refuses({row, floats({7, 8})}, "one number"));
}

TEST(Nodes, PaddingsMayBeComputed) {
  const op::Data x, half;
  const auto whole = op::Mul().set_input_x1(half).set_input_x2(constant(floats({}, {2})));
  const auto widths = op::Cast().set_input_x(whole).set_attr_dst_type(DT_INT64);
  Runnable graph({x, half}, {op::PadV3().set_input_x(x).set_input_paddings(widths), whole});
  const Tensor given = floats({0.5, 0});
  expect_near(graph.run({floats({5}), given}), {0, 5});
  Tensor(given).SetData(floats({0, 1}).GetData(), 8);
  expect_near(graph.run({floats({5}), given}), {5, 0, 0});
  expect_near(graph.run_all({floats({5}), floats({0.5, 0})}).at(1), {1, 0});
}

}  // namespace
}  // namespace ge
