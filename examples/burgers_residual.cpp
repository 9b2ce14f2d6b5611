// The loss of a physics-informed network for the viscous Burgers equation, and a few steps down its gradient.
#include <cmath>
#include <cstdio>
#include <numbers>
#include <suanzi/suanzi.hpp>

namespace sz = suanzi;

namespace {

constexpr double kViscosity = 0.01 / std::numbers::pi;

// The weights and biases take turns. A point is (x, t).
sz::Tensor network(const sz::Tensors& weights, sz::Tensor h) {
  for (size_t i = 0; i < weights.size(); i += 2) {
    h = sz::matmul(i == 0 ? h : sz::tanh(h), weights[i]) + weights[i + 1];
  }
  return sz::index(h, {0});
}

sz::Tensor residual(const sz::Tensors& weights, const sz::Tensor& point) {
  const sz::UnaryFunction u = [&](const sz::Tensor& at) { return network(weights, at); };
  const sz::Tensor slopes = sz::grad(u)(point), u_xx = sz::index(sz::hessian(u)(point), {0, 0});
  return sz::index(slopes, {1}) + u(point) * sz::index(slopes, {0}) - kViscosity * u_xx;
}

}  // namespace

int main() {
  sz::random::Generator generator(0);
  const sz::Tensor points = sz::random::uniform({10'000, 2}, 0, 1, sz::DType::float32, generator.next());
  sz::Tensors weights;
  for (int64_t rows = 2; int64_t columns : {50, 50, 50, 1}) {
    weights.push_back(
        sz::random::normal({rows, columns}, 0, 1 / std::sqrt(rows), sz::DType::float32, generator.next()));
    weights.push_back(sz::zeros({columns}, sz::DType::float32));
    rows = columns;
  }

  const sz::Function loss = [&](const sz::Tensors& own) {
    return sz::mean(sz::square(sz::vmap([&](const sz::Tensor& point) { return residual(own, point); })(points)));
  };
  // Gives the new weights, and then the old ones' loss.
  const auto descend = sz::jit(sz::Function([&](sz::Tensors own) {
    const sz::Derivatives all = sz::value_and_grad(loss, own);
    for (size_t i = 0; i < own.size(); ++i) own[i] = own[i] - 0.02 * all.derivatives[i];
    return sz::Results(own, all.values);
  }));
  for (int step = 0; step <= 20; ++step) {
    weights = descend(weights);
    if (step % 10 == 0) std::printf("step %2d: loss %.3e\n", step, weights.back().item().as<double>());
    weights.pop_back();
  }
}
