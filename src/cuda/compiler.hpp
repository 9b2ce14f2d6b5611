#pragma once

#include <string>

namespace suanzi::cuda {

// Machine code for a generated source, which may include the files of cuda/device and math. An `architecture` of 90
// is compute capability 9.0. It needs NVRTC, but no driver.
std::string compile_to_cubin(const std::string& source, int architecture);

}  // namespace suanzi::cuda
