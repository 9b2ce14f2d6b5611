#pragma once

#include <cstdint>

#include "core/allocator.hpp"
#include "plan/backend.hpp"

namespace suanzi::cpu {

// Keeps released blocks for reuse, as fresh pages cost several times a copy into them. It holds an eighth of the
// machine's memory at most, and never more than 2 GiB.
Allocator& host_allocator();

MemoryInfo host_memory_info();

// More than this does not stay in a core's own cache.
inline constexpr int64_t kCoreCacheBytes = 512 << 10;

// Whether a pass over this many bytes outgrows the last-level cache, so that its stores should bypass it.
bool outgrows_cache(double bytes);

}  // namespace suanzi::cpu
