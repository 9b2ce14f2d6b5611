#pragma once

#include "acl/acl.h"
#include "api/acl/status.hpp"
#include "plan/backend.hpp"

// What the parts of the acl runtime ask of each other.
namespace suanzi::acl {

// The type that SUANZI_DEVICE names, and the index of the calling thread's context, or else 0. It may be missing.
Device current_device();
// The same, refused unless it is there.
Device present_device();
// Any device of that type, refused likewise.
Device device_numbered(int32_t id);

// A stream as its back end knows it.
struct Queue {
  static constexpr HandleType kHandleType = HandleType::stream;
  void clear() {}

  Backend& backend() const { return backend_of(device); }

  Device device;
  Stream stream = nullptr;
};

// Null gives the current device's default stream.
Queue queue_of(aclrtStream stream);
// For work that belongs to `device`: null gives its default stream, and another device's stream is refused.
Stream stream_on(Device device, aclrtStream stream);

}  // namespace suanzi::acl
