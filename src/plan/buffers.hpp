#pragma once

#include <cstddef>
#include <vector>

#include "plan/schedule.hpp"

// Passes over finished kernels, about the buffers that they use.
namespace suanzi {

inline constexpr size_t kWorkspaceAlignment = 256;

// The kernels name temporary i as the buffer `workspace + i`. This moves them all into the buffer `workspace`, where
// those that are never live together share space, and returns its size.
size_t pack_temporaries(std::vector<Kernel>& kernels, int workspace, const std::vector<size_t>& temporary_bytes);

// For each input. The first output is the buffer after them.
std::vector<Sharing> find_sharing(std::vector<Kernel>& kernels, int input_count);

}  // namespace suanzi
