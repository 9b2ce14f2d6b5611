#include "api/c/callback.hpp"

#include "api/c/arguments.hpp"

namespace suanzi::c {
namespace {

// The callback's x, its result and its auxiliary tensors. They may repeat, or be destroyed already.
struct Lent {
  ~Lent() {
    for (suanzi_tensor handle : handles) destroy_if_live(handle);
  }

  std::vector<suanzi_tensor> handles;
};

// A callback's status, which goes back to the caller as it is.
struct CallbackError : std::runtime_error {
  CallbackError(suanzi_status status, const std::string& cause) : std::runtime_error(cause), status(status) {}
  suanzi_status status;
};

}  // namespace

suanzi_status status_of_either(ErrorKind kind) {
  try {
    throw;
  } catch (const CallbackError& error) {
    return error.status;
  } catch (...) {
    return status_of(kind);
  }
}

Results call_back(suanzi_function f, void* context, const Tensor& x, int aux_count) {
  Lent lent{std::vector<suanzi_tensor>(size_t{2} + aux_count)};
  suanzi_tensor* handles = lent.handles.data();
  publish(x, handles);
  const uint64_t failures = api::failure_count();
  if (const suanzi_status status = f(handles[0], context, handles + 1, aux_count == 0 ? nullptr : handles + 2)) {
    const bool has_cause = api::failure_count() != failures;
    throw CallbackError(status, text_of("the function returned ", suanzi_status_name(status),
                                        has_cause ? " after " : "", has_cause ? api::recent_message() : ""));
  }
  Results results = tensor_of("the function's result", handles[1]);
  for (int i = 0; i < aux_count; ++i) {
    results.aux.push_back(tensor_of(text_of("the function's aux[", i, "]").c_str(), handles[2 + i]));
  }
  return results;
}

}  // namespace suanzi::c
