#include "core/fail.hpp"
#include "cpu/executables.hpp"
#include "ir/routine.hpp"

namespace suanzi::cpu {

std::unique_ptr<Executable> make_executable(const RoutineKernel& kernel) {
  switch (kernel.routine) {
    default:
      fail(ErrorKind::internal, name_of(kernel.routine), " has no CPU kernel");
  }
}

}  // namespace suanzi::cpu
