#include "api/boundary.hpp"

#include <cstdio>
#include <new>

namespace suanzi::api {
namespace {

// A fixed buffer, so that running out of memory can be reported too. Longer messages are cut.
thread_local char message[1024];
thread_local uint64_t failures;

ErrorKind keep(ErrorKind kind, std::string_view function, std::string_view cause) {
  std::snprintf(message, sizeof message, "%.*s: %.*s", static_cast<int>(function.size()), function.data(),
                static_cast<int>(cause.size()), cause.data());
  ++failures;
  return kind;
}

}  // namespace

ErrorKind record_failure(std::string_view function) noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return keep(error.kind(), function, error.cause());
  } catch (const std::bad_alloc&) {
    return keep(ErrorKind::out_of_memory, function, "out of host memory");
  } catch (const std::length_error&) {
    return keep(ErrorKind::out_of_memory, function, "a count is too large for host memory");
  } catch (const std::exception& error) {
    return keep(ErrorKind::internal, function, error.what());
  } catch (...) {
    return keep(ErrorKind::internal, function, "an unknown exception was thrown");
  }
}

const char* recent_message() noexcept { return message; }
uint64_t failure_count() noexcept { return failures; }

}  // namespace suanzi::api
