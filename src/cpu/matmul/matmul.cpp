#include "cpu/executables.hpp"
#include "cpu/matmul/problem.hpp"

namespace suanzi::cpu {

std::unique_ptr<Executable> make_executable(const MatmulKernel& kernel) {
  if (std::unique_ptr<Executable> direct = matmul::direct_product(kernel)) return direct;
  const matmul::Problem problem(kernel);
  std::unique_ptr<matmul::Method> best;
  const auto consider = [&](std::unique_ptr<matmul::Method> method) {
    if (!best || method->cycles() < best->cycles()) best = std::move(method);
  };
  for (const matmul::Problem& side : {problem, problem.transposed()}) {
    consider(blocked_method(side, matmul::Lanes::columns));
    consider(blocked_method(side, matmul::Lanes::dots));
  }
  for (size_t axis = 0; axis < problem.batch.size(); ++axis) consider(across_batch_method(problem, axis));
  return best;
}

}  // namespace suanzi::cpu
