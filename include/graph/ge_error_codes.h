// The graph interface is for C++11 or later, under either of libstdc++'s string ABIs. For that, no exported function
// and no class here holds a std::string: whatever takes or gives one is inline.
#pragma once

#include <cstdint>

#define GE_FUNC_VISIBILITY __attribute__((visibility("default")))

namespace ge {

using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0;
// GEGetErrorMsg() then says why.
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;

}  // namespace ge
