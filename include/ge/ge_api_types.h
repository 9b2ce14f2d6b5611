#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "../graph/ascend_string.h"
#include "../graph/ge_error_codes.h"

namespace ge {

using Status = uint32_t;
constexpr Status SUCCESS = GRAPH_SUCCESS;
constexpr Status FAILED = GRAPH_FAILED;

// The one option that has an effect: the number of the device, of the type that SUANZI_DEVICE names. A graph's options
// come first, then its session's, then GEInitialize's.
constexpr const char* OPTION_EXEC_DEVICE_ID = "ge.exec.deviceId";

}  // namespace ge
