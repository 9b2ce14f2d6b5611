// The C++ interface, as a program would use it.

#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <thread>
#include <vector>

#include "suanzi/suanzi.hpp"

namespace {

namespace sz = suanzi;
using Floats = std::vector<float>;

Floats elements_of(const sz::Tensor& x) {
  Floats values(x.size());
  sz::to_host(x, values.data());
  return values;
}

TEST(Interface, ComputesTheActivations) {
  const sz::Tensor x = sz::asarray(Floats{-2, 0, 3});
  EXPECT_FLOAT_EQ(elements_of(sz::elu(x, 2, 3, 0.5))[0], 6 * std::expm1(-1.0F));
  EXPECT_FLOAT_EQ(elements_of(sz::celu(x, 0.5))[0], -0.4908422F);
  EXPECT_EQ(elements_of(sz::power(x, 2, 2, 1)), (Floats{9, 1, 49}));
}

TEST(Interface, ChainsOperatorsViewsAndScalars) {
  const sz::Tensor x = sz::reshape(sz::arange(0, 6, 1, sz::DType::float32), {2, 3});
  EXPECT_EQ((x * 2.5 + 1).dtype(), sz::DType::float32);
  EXPECT_EQ(elements_of(sz::sum(x * 2.5 + 1, 0)), (Floats{9.5, 14.5, 19.5}));
  EXPECT_EQ(elements_of(sz::matmul(x, sz::matrix_transpose(x))), (Floats{5, 14, 14, 50}));
  EXPECT_EQ(elements_of(sz::reflection_pad1d(sz::index(x, {sz::Slice{1}}), {2, 1})), (Floats{5, 4, 3, 4, 5, 4}));
  sz::assign(x, {sz::greater(x, 3)}, -1);
  EXPECT_EQ(elements_of(x), (Floats{0, 1, 2, 3, -1, -1}));
}

TEST(Interface, WorksInTheCallersMemoryAndKeepsItAlive) {
  auto memory = std::make_shared<Floats>(Floats{1, 2, 3, 4, 5});
  const std::weak_ptr<Floats> watch = memory;
  float* data = memory->data();
  sz::Tensor tail =
      sz::index(sz::Tensor::over(data, sz::DType::float32, {5}, {1}, {}, std::move(memory)), {sz::Slice{1}});
  sz::add(tail, sz::Tensor::over(data, sz::DType::float32, {4}, {1}), tail);
  EXPECT_EQ(*watch.lock(), (Floats{1, 3, 5, 7, 9}));
  tail = {};
  EXPECT_TRUE(watch.expired());
}

TEST(Interface, ARefusedCallSaysWhyAndWritesNothing) {
  const sz::Tensor out = sz::asarray(Floats{7, 7});
  try {
    sz::elu(sz::asarray(Floats{1, 2, 3}), 1, 1, 1, out);
    FAIL();
  } catch (const sz::Error& error) {
    EXPECT_EQ(error.kind(), sz::ErrorKind::dimensions_mismatch);
    EXPECT_TRUE(std::string_view(error.what()).starts_with("elu: out has shape")) << error.what();
  }
  EXPECT_EQ(elements_of(out), (Floats{7, 7}));
  EXPECT_THROW(sz::tanh(sz::Tensor()), sz::Error);
}

TEST(Interface, ThreadsShareTensorsAndGetTheSameBits) {
  const sz::Tensor x = sz::random::normal({700, 300}, 0, 1, sz::DType::float32, 1);
  const auto compute = [&] { return elements_of(sz::sum(sz::elu(x), 0) + sz::sum(x)); };
  const Floats expected = compute();
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int repeat = 0; repeat < 50; ++repeat) EXPECT_EQ(compute(), expected);
    });
  }
}

}  // namespace
