#include "core/fail.hpp"
#include "cuda/sequence.hpp"

namespace suanzi::cuda {

void generate(Sequence& /*sequence*/, const BlockKernel& /*kernel*/) {
  fail(ErrorKind::internal, "only the CPU is asked for blocks of points");
}

}  // namespace suanzi::cuda
