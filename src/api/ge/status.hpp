#pragma once

#include "api/boundary.hpp"
#include "graph/ge_error_codes.h"

namespace suanzi::graphs {

// The graph interface has one status for every failure.
template <class Body>
ge::graphStatus graph_call(const char* function, const Body& body) {
  return api::guarded<ge::graphStatus>(function, [](ErrorKind) { return ge::GRAPH_FAILED; }, body);
}

}  // namespace suanzi::graphs
