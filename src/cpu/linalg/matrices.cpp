#include "cpu/linalg/matrices.hpp"

#include "core/fail.hpp"

namespace suanzi::cpu::linalg {

void refuse_matrix(ErrorKind kind, const Dims& batch, int64_t position, std::string_view cause) {
  std::string index;
  for (int axis = batch.size() - 1; axis >= 0; --axis) {
    index = text_of(axis == 0 ? "[" : ", ", position % batch[axis], index.empty() ? "]" : index);
    position /= batch[axis];
  }
  fail(kind, "a", index, " ", cause);
}

}  // namespace suanzi::cpu::linalg
