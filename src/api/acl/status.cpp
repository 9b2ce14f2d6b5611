#include "api/acl/status.hpp"

namespace suanzi::acl {

aclError runtime_status(ErrorKind kind) {
  try {
    throw;
  } catch (const RuntimeError& error) {
    return error.status;
  } catch (...) {
    if (kind == ErrorKind::out_of_memory) return ACL_ERROR_RT_MEMORY_ALLOCATION;
    if (kind == ErrorKind::device) return ACL_ERROR_RT_FAILURE;
    return kind == ErrorKind::internal ? ACL_ERROR_INTERNAL_ERROR : ACL_ERROR_INVALID_PARAM;
  }
}

aclnnStatus aclnn_status(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::uninitialized:
      return ACLNN_ERR_PARAM_NULLPTR;
    case ErrorKind::invalid_argument:
    case ErrorKind::type_mismatch:
    case ErrorKind::dimensions_mismatch:
    case ErrorKind::out_of_range:
      return ACLNN_ERR_PARAM_INVALID;
    case ErrorKind::out_of_memory:
      return ACLNN_ERR_INNER_CREATE_EXECUTOR;
    default:
      return ACLNN_ERR_INNER;
  }
}

void refuse_handle(std::string_view name, const void* handle) {
  if (handle == nullptr) fail(ErrorKind::uninitialized, name, " is null");
  throw RuntimeError(ACL_ERROR_RT_INVALID_HANDLE, ErrorKind::invalid_argument,
                     text_of(name, " has been destroyed, or is not a handle of that type"));
}

}  // namespace suanzi::acl

const char* aclGetRecentErrMsg() { return suanzi::api::recent_message(); }
