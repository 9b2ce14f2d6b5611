#include "suanzi/runtime.hpp"

#include "plan/backend.hpp"

namespace suanzi {

std::string_view version() { return SUANZI_VERSION; }

int device_count(DeviceType type) { return type == DeviceType::cpu ? 1 : cuda_device_count(); }

void synchronize(Device device) { backend_of(device).synchronize_stream(nullptr); }

void order_before_stream(Device device, void* stream) {
  Backend& backend = backend_of(device);
  const auto destroy = [&](Event event) { backend.destroy_event(event); };
  const std::unique_ptr<void, decltype(destroy)> event(backend.create_event(), destroy);
  backend.record(event.get(), nullptr);
  backend.wait_for(event.get(), stream);
}

}  // namespace suanzi
