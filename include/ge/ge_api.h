#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "../graph/graph.h"
#include "ge_api_types.h"

namespace ge {
namespace detail {
struct SessionState;

using Options = std::map<AscendString, AscendString>;

// For std::string. As a template, it leaves a braced list of options with one overload to match.
template <class Text>
Options options_from(const std::map<Text, Text>& options) {
  return Options(options.begin(), options.end());
}
}  // namespace detail

// Both are optional. GEFinalize forgets the options, and leaves sessions as they are.
GE_FUNC_VISIBILITY Status GEInitialize(const detail::Options& options);
template <class Text>
Status GEInitialize(const std::map<Text, Text>& options) {
  return GEInitialize(detail::options_from(options));
}
GE_FUNC_VISIBILITY Status GEFinalize();

// Why the calling thread's latest failed call failed.
GE_FUNC_VISIBILITY AscendString GEGetErrorMsgV2();
inline std::string GEGetErrorMsg() { return GEGetErrorMsgV2().GetString(); }

// Many threads may use one session at once.
class GE_FUNC_VISIBILITY Session {
 public:
  explicit Session(const detail::Options& options);
  explicit Session(std::initializer_list<detail::Options::value_type> options) : Session(detail::Options(options)) {}
  template <class Text>
  explicit Session(const std::map<Text, Text>& options) : Session(detail::options_from(options)) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // Checks the graph's structure and copies it, with its constants, so later changes to it are not seen.
  Status AddGraph(uint32_t id, const Graph& graph, const detail::Options& options = {});
  template <class Text>
  Status AddGraph(uint32_t id, const Graph& graph, const std::map<Text, Text>& options) {
    return AddGraph(id, graph, detail::options_from(options));
  }
  // Plans the graph, unless it has for these dtypes, shapes and paddings, and runs it. On success `outputs` is replaced
  // with new tensors.
  Status RunGraph(uint32_t id, const std::vector<Tensor>& inputs, std::vector<Tensor>& outputs);
  Status RemoveGraph(uint32_t id);

 private:
  std::unique_ptr<detail::SessionState> state_;
};

}  // namespace ge
