#include "autodiff/fourier_rules.hpp"
#include "autodiff/linalg_rules.hpp"
#include "autodiff/sparse_rules.hpp"
#include "autodiff/sweeps.hpp"
#include "core/fail.hpp"
#include "ir/routine.hpp"

// Finds each routine's derivative rules.
namespace suanzi::autodiff {

Tensor routine_tangent(const Step& step) {
  switch (const auto routine = static_cast<Routine>(step.node.code)) {
    case Routine::fft:
    case Routine::rfft:
    case Routine::irfft:
      return fourier_tangent(step);
    case Routine::eig:
      return eig_tangent(step);
    case Routine::solve:
      return solve_tangent(step);
    case Routine::sparse_matmul:
    case Routine::sampled_matmul:
      return sparse_product_tangent(step);
    default:
      fail(ErrorKind::internal, name_of(routine), " has no derivative rule");
  }
}

Tensor routine_adjoint(const ir::Node& node, const Tensors& operands, size_t position, const Tensor& cotangent) {
  switch (const auto routine = static_cast<Routine>(node.code)) {
    case Routine::fft:
    case Routine::rfft:
    case Routine::irfft:
      return fourier_adjoint(node, operands[position], cotangent);
    case Routine::solve:
      return solve_adjoint(node, operands[0], cotangent);
    case Routine::sparse_matmul:
    case Routine::sampled_matmul:
      return sparse_product_adjoint(node, operands, position, cotangent);
    default:
      fail(ErrorKind::internal, "a derivative rule applies ", name_of(routine), " to a tangent");
  }
}

}  // namespace suanzi::autodiff
