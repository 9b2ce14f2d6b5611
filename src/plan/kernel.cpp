#include "plan/kernel.hpp"

#include "core/fail.hpp"

namespace suanzi {

void refuse_index(int64_t index, int64_t length) {
  fail(ErrorKind::out_of_range, "index ", index, " is out of range for an axis of length ", length);
}

}  // namespace suanzi
