#pragma once

#include <string_view>

#include "aclnn/acl_meta.h"
#include "api/boundary.hpp"
#include "api/handle_table.hpp"

// The statuses of the acl runtime and of aclnn. In both, ErrorKind::uninitialized stands for a null pointer.
namespace suanzi::acl {

using api::HandleTable;
using api::HandleType;

// An error for which the runtime has a status more exact than its kind's.
class RuntimeError : public Error {
 public:
  RuntimeError(aclError status, ErrorKind kind, std::string_view cause) : Error(kind, "", cause), status(status) {}
  aclError status;
};

aclError runtime_status(ErrorKind kind);
aclnnStatus aclnn_status(ErrorKind kind);

template <class Body>
aclError runtime_call(const char* function, const Body& body) {
  return api::guarded(function, runtime_status, body);
}

template <class Body>
aclnnStatus aclnn_call(const char* function, const Body& body) {
  return api::guarded(function, aclnn_status, body);
}

// Refuses a handle that is null or not live.
[[noreturn]] void refuse_handle(std::string_view name, const void* handle);

template <class T>
T* not_null(const char* name, T* pointer) {
  if (pointer == nullptr) refuse_handle(name, nullptr);
  return pointer;
}

template <class T>
T& object_of(const char* name, const void* handle) {
  T* object = HandleTable<T>::find(handle);
  if (object == nullptr) refuse_handle(name, handle);
  return *object;
}

}  // namespace suanzi::acl
