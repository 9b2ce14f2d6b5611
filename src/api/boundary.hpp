#pragma once

#include <cstdint>
#include <string_view>

#include "core/fail.hpp"

// Where the engine's exceptions become a C interface's status and message.
namespace suanzi::api {

// Keeps "function: cause" of the exception being handled as this thread's message, and returns its kind.
ErrorKind record_failure(std::string_view function) noexcept;
// The calling thread's latest message, or an empty one.
const char* recent_message() noexcept;
// How many messages it has had.
uint64_t failure_count() noexcept;

// Runs `body`. Success is 0 in every interface; `status_of` is called while the exception is still being handled.
template <class Status, class Body>
Status guarded(const char* function, Status (*status_of)(ErrorKind), const Body& body) noexcept {
  try {
    body();
    return Status{};
  } catch (...) {
    return status_of(record_failure(function));
  }
}

}  // namespace suanzi::api
