#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>

#include "suanzi/suanzi.hpp"

namespace suanzi {
namespace {

using Values = std::vector<double>;

Values values_of(const Tensor& x) {
  Values values(x.size());
  to_host(x, values.data());
  return values;
}

Tensor cubes(const Tensor& x) { return sum(pow(x, 3)) * index(x, {0}); }

TEST(Transforms, ComposeInAnyOrder) {
  const Tensor x = asarray(Values{1, 2});
  const Values second = {12, 12, 12, 12};
  EXPECT_EQ(values_of(grad(cubes)(x)), (Values{12, 12}));
  EXPECT_EQ(values_of(hessian(cubes)(x)), second);
  EXPECT_EQ(values_of(jacrev(jit(jacfwd(cubes)))(x)), second);
  EXPECT_EQ(values_of(jit(vmap(laplacian(cubes)))(stack(Tensors{x, 2 * x}))), (Values{24, 96}));
  EXPECT_EQ(values_of(grad(laplacian(cubes))(x)), (Values{36, 6}));
}

TEST(Transforms, TakeSeveralArgumentsAndAuxiliaryResults) {
  const Function f = [](const Tensors& x) { return Results({x[0] * x[1]}, {x[0] + x[1]}); };
  const Derivatives all = value_and_grad(f, {2.0, 5.0});
  EXPECT_EQ(values_of(stack(Tensors{all.values[0], all.derivatives[0], all.derivatives[1], all.aux[0]})),
            (Values{10, 5, 2, 7}));
  EXPECT_EQ(values_of(jvp(f, {2.0, 5.0}, {1.0, 10.0}).derivatives[0]), Values{25});
  EXPECT_EQ(values_of(stack(vjp(f, {2.0, 5.0}).apply({3.0}))), (Values{15, 6}));
}

TEST(Transforms, ACompiledFunctionRefusesOtherShapes) {
  const Compiled compiled([](const Tensors& x) { return Results(sin(x[0]) + 1); }, {zeros({3}, DType::float64)});
  EXPECT_EQ(values_of(compiled({zeros({3}, DType::float64)})[0]), (Values{1, 1, 1}));
  EXPECT_THROW(compiled({zeros({4}, DType::float64)}), Error);
}

TEST(Transforms, LazyDerivativesComputeOnlyWhatIsIndexed) {
  const Hessian lazy([](const Tensors& x) { return Results(cubes(x[0])); }, asarray(Values{1, 2, 3}));
  EXPECT_EQ(values_of(lazy[{2}]), (Values{27, 0, 18}));
  EXPECT_EQ(values_of(lazy[{Slice{}, 2}]), (Values{27, 0, 18}));
  EXPECT_EQ(lazy.passes(), 1);
}

TEST(Transforms, AnExceptionReachesTheCallerAndEndsTheTrace) {
  const UnaryFunction failing = [](const Tensor&) -> Tensor { throw std::domain_error("mine"); };
  EXPECT_THROW(jit(grad(failing))(1.0), std::domain_error);
  EXPECT_FALSE(is_tracing());
  EXPECT_EQ(values_of(grad([](const Tensor& x) { return sin(x); })(0.0)), Values{1});
}

}  // namespace
}  // namespace suanzi
