#pragma once

#include "suanzi/suanzi.h"
#include "suanzi/transforms.hpp"

namespace suanzi::c {

// Lends x to the caller's function, and takes its results. If it fails, this throws.
Results call_back(suanzi_function f, void* context, const Tensor& x, int aux_count);
// As status_of, but a function's own failure keeps its status.
suanzi_status status_of_either(ErrorKind kind);

}  // namespace suanzi::c
