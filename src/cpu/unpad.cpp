#include "core/fail.hpp"
#include "cpu/executables.hpp"

namespace suanzi::cpu {

std::unique_ptr<Executable> make_executable(const UnpadKernel&) { fail(ErrorKind::internal, "unpad has no kernel"); }

}  // namespace suanzi::cpu
