#include "ops/plan_key.hpp"

#include <optional>

#include "core/fail.hpp"

namespace suanzi {

Device common_device(std::span<const Tensor* const> inputs, const Tensor* out, Device fallback) {
  std::optional<Device> device;
  if (out != nullptr) device = out->device();
  for (const Tensor* input : inputs) {
    if (input->device().is_cpu() && input->ndim() == 0) continue;
    if (device && *device != input->device()) {
      fail(ErrorKind::invalid_argument, "the tensors are on ", input->device(), " and ", *device,
           ", but must be on one device");
    }
    device = input->device();
  }
  return device.value_or(fallback);
}

}  // namespace suanzi
