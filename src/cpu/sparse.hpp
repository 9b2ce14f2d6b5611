#pragma once

#include <memory>

#include "plan/backend.hpp"

namespace suanzi::cpu {

// For sparse_matmul and sampled_matmul.
std::unique_ptr<Executable> make_sparse_product(const RoutineKernel& kernel);

}  // namespace suanzi::cpu
