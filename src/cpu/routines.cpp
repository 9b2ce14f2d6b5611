#include <utility>

#include "cpu/executables.hpp"
#include "cpu/fft/fft.hpp"
#include "cpu/linalg/matrices.hpp"
#include "cpu/sparse.hpp"
#include "ir/routine.hpp"

namespace suanzi::cpu {

std::unique_ptr<Executable> make_executable(const RoutineKernel& kernel) {
  switch (kernel.routine) {
    case Routine::fft:
    case Routine::rfft:
    case Routine::irfft:
      return make_fourier(kernel);
    case Routine::eig:
      return linalg::make_eig(kernel);
    case Routine::solve:
      return linalg::make_solve(kernel);
    case Routine::sparse_matmul:
    case Routine::sampled_matmul:
      return make_sparse_product(kernel);
  }
  std::unreachable();
}

}  // namespace suanzi::cpu
