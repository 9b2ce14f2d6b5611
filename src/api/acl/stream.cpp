// Streams and events.

#include <chrono>

#include "api/acl/runtime.hpp"

namespace suanzi::acl {
namespace {

struct Marker {
  static constexpr HandleType kHandleType = HandleType::event;
  void clear() { recorded = false; }

  Backend& backend() const { return backend_of(device); }
  bool is_complete() const { return recorded && backend().is_complete(event); }

  Device device;
  Event event = nullptr;
  std::atomic<bool> recorded = false;
};

Marker& marker_of(aclrtEvent event) { return object_of<Marker>("event", event); }

aclError create_stream(const char* function, aclrtStream* stream) {
  return runtime_call(function, [&] {
    not_null("stream", stream);
    auto queue = HandleTable<Queue>::create();
    queue->device = present_device();
    queue->stream = queue->backend().create_stream();
    *stream = queue.keep();
  });
}

aclError destroy_stream(const char* function, aclrtStream stream) {
  return runtime_call(function, [&] {
    const auto queue = HandleTable<Queue>::claim(stream);
    if (!queue) refuse_handle("stream", stream);
    queue->backend().synchronize_stream(queue->stream);
    queue->backend().destroy_stream(queue->stream);
  });
}

aclError synchronize_stream(const char* function, aclrtStream stream, int32_t timeout) {
  return runtime_call(function, [&] {
    const Queue queue = queue_of(stream);
    if (timeout < -1) fail(ErrorKind::invalid_argument, "timeout is ", timeout, "; allowed: -1 or more");
    if (timeout <= 0) return queue.backend().synchronize_stream(queue.stream);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(timeout);
    while (!queue.backend().is_idle(queue.stream)) {
      if (std::chrono::steady_clock::now() > deadline) {
        throw RuntimeError(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, ErrorKind::device,
                           text_of("the stream is still busy after ", timeout, " ms"));
      }
      std::this_thread::yield();
    }
  });
}

aclError create_event(const char* function, aclrtEvent* event) {
  return runtime_call(function, [&] {
    not_null("event", event);
    auto marker = HandleTable<Marker>::create();
    marker->device = present_device();
    marker->event = marker->backend().create_event();
    *event = marker.keep();
  });
}

}  // namespace

Queue queue_of(aclrtStream stream) {
  return stream == nullptr ? Queue{present_device()} : object_of<Queue>("stream", stream);
}

Stream stream_on(Device device, aclrtStream stream) {
  if (stream == nullptr) return nullptr;
  const Queue& queue = object_of<Queue>("stream", stream);
  if (queue.device != device) {
    throw RuntimeError(ACL_ERROR_RT_STREAM_CONTEXT, ErrorKind::invalid_argument,
                       text_of("stream belongs to ", queue.device, ", but the work belongs to ", device));
  }
  return queue.stream;
}

}  // namespace suanzi::acl

using namespace suanzi;
using namespace suanzi::acl;

aclError aclrtCreateStream(aclrtStream* stream) { return create_stream(__func__, stream); }

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t /*flag*/) {
  return create_stream(__func__, stream);
}

aclError aclrtDestroyStream(aclrtStream stream) { return destroy_stream(__func__, stream); }
aclError aclrtDestroyStreamForce(aclrtStream stream) { return destroy_stream(__func__, stream); }
aclError aclrtSynchronizeStream(aclrtStream stream) { return synchronize_stream(__func__, stream, -1); }

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) {
  return synchronize_stream(__func__, stream, timeout);
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return runtime_call(__func__, [&] {
    const Queue queue = queue_of(stream);
    *not_null("status", status) =
        queue.backend().is_idle(queue.stream) ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
  });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return runtime_call(__func__, [&] {
    const Queue queue = queue_of(stream);
    const Marker& marker = marker_of(event);
    if (marker.recorded) queue.backend().wait_for(marker.event, queue.stream);
  });
}

aclError aclrtCreateEvent(aclrtEvent* event) { return create_event(__func__, event); }
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flag*/) { return create_event(__func__, event); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t /*flag*/) { return create_event(__func__, event); }

aclError aclrtDestroyEvent(aclrtEvent event) {
  return runtime_call(__func__, [&] {
    const auto marker = HandleTable<Marker>::claim(event);
    if (!marker) refuse_handle("event", event);
    marker->backend().destroy_event(marker->event);
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return runtime_call(__func__, [&] {
    const Marker& marker = marker_of(event);
    if (marker.recorded) marker.backend().synchronize_event(marker.event);
  });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return runtime_call(__func__, [&] {
    Marker& marker = marker_of(event);
    marker.backend().record(marker.event, stream_on(marker.device, stream));
    marker.recorded = true;
  });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return runtime_call(__func__, [&] {
    Marker& marker = marker_of(event);
    queue_of(stream);
    marker.recorded = false;
  });
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status) {
  return runtime_call(__func__, [&] {
    *not_null("status", status) =
        marker_of(event).is_complete() ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY;
  });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return runtime_call(__func__, [&] {
    *not_null("status", status) =
        marker_of(event).is_complete() ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
  });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent start, aclrtEvent end) {
  return runtime_call(__func__, [&] {
    not_null("ms", ms);
    const Marker& first = object_of<Marker>("start", start);
    const Marker& last = object_of<Marker>("end", end);
    if (first.device != last.device) {
      fail(ErrorKind::invalid_argument, "start belongs to ", first.device, ", but end to ", last.device);
    }
    if (!first.is_complete() || !last.is_complete()) {
      fail(ErrorKind::invalid_argument, "both events must have been recorded and be complete");
    }
    *ms = first.backend().elapsed_milliseconds(first.event, last.event);
  });
}
