#include <atomic>
#include <charconv>
#include <unordered_map>

#include "api/acl/runtime.hpp"
#include "api/ge/runner.hpp"
#include "api/ge/status.hpp"
#include "core/fork_safe_mutex.hpp"
#include "ge/ge_api.h"

namespace ge {
namespace {

using suanzi::ErrorKind;
using suanzi::fail;
using suanzi::graphs::graph_call;
using suanzi::graphs::Runner;

std::atomic<int32_t> default_device_id = 0;

// Guards every session's list of graphs. No graph is made, run or destroyed under it.
suanzi::ForkSafeMutex& graphs_mutex() {
  static suanzi::ForkSafeMutex mutex;
  return mutex;
}

int32_t device_id_in(const detail::Options& options, int32_t otherwise) {
  const auto found = options.find(OPTION_EXEC_DEVICE_ID);
  if (found == options.end()) return otherwise;
  const std::string_view text = found->second.GetString();
  int32_t id = 0;
  if (const auto [end, error] = std::from_chars(text.begin(), text.end(), id);
      end != text.end() || error != std::errc()) {
    fail(ErrorKind::invalid_argument, OPTION_EXEC_DEVICE_ID, " is \"", text, "\", but must be a device's number");
  }
  return id;
}

[[noreturn]] void refuse_id(uint32_t id) { fail(ErrorKind::invalid_argument, "the session has no graph ", id); }

}  // namespace

struct detail::SessionState {
  Options options;
  int32_t default_device_id;
  // A run holds its graph, so that another thread may remove it meanwhile.
  std::unordered_map<uint32_t, std::shared_ptr<Runner>> graphs;
};

Status GEInitialize(const detail::Options& options) {
  return graph_call(__func__,
                    [&] { default_device_id = suanzi::acl::device_numbered(device_id_in(options, 0)).index; });
}

Status GEFinalize() {
  default_device_id = 0;
  return SUCCESS;
}

AscendString GEGetErrorMsgV2() { return suanzi::api::recent_message(); }

Session::Session(const detail::Options& options) : state_(new detail::SessionState{options, default_device_id}) {}

Session::~Session() = default;

Status Session::AddGraph(uint32_t id, const Graph& graph, const detail::Options& options) {
  return graph_call(__func__, [&] {
    const int32_t device_id = device_id_in(options, device_id_in(state_->options, state_->default_device_id));
    const auto runner = std::make_shared<Runner>(graph, suanzi::acl::device_numbered(device_id));
    const std::lock_guard lock(graphs_mutex());
    if (!state_->graphs.emplace(id, runner).second) {
      fail(ErrorKind::invalid_argument, "the session has a graph ", id, " already; RemoveGraph frees its number");
    }
  });
}

Status Session::RunGraph(uint32_t id, const std::vector<Tensor>& inputs, std::vector<Tensor>& outputs) {
  return graph_call(__func__, [&] {
    std::unique_lock lock(graphs_mutex());
    const auto found = state_->graphs.find(id);
    if (found == state_->graphs.end()) refuse_id(id);
    const std::shared_ptr<Runner> runner = found->second;
    lock.unlock();
    outputs = runner->run(inputs);
  });
}

Status Session::RemoveGraph(uint32_t id) {
  return graph_call(__func__, [&] {
    std::unique_lock lock(graphs_mutex());
    const auto removed = state_->graphs.extract(id);
    lock.unlock();
    if (removed.empty()) refuse_id(id);
  });
}

}  // namespace ge
