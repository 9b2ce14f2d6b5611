#pragma once

#include <cstdint>
#include <vector>

#include "ir/graph.hpp"

namespace suanzi {

// What becomes of a node.
enum class Role : uint8_t {
  dead,     // the result does not need it
  uniform,  // one number for every element, computed from scalars by each kernel that uses it
  fused,    // computed inside its consumers' one kernel
  placed,   // in memory: an input, a view, or a kernel's output
};

// No kernel fuses more nodes than this, which bounds the storage that a back end needs for their values.
inline constexpr int kMaxFusedNodes = 48;

std::vector<Role> assign_roles(const ir::Computation& computation);

}  // namespace suanzi
