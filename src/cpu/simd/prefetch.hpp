#pragma once

#include <cstddef>
#include <cstdint>

namespace suanzi::cpu {

// How far in front of a pass over memory to ask for its data. The processor's own prefetcher stays too close behind to
// draw the last-level cache's full bandwidth.
inline constexpr int64_t kPrefetchDistance = 4096;

// A hint only, so the address may lie outside any buffer.
[[gnu::always_inline]] inline void prefetch(const void* base, int64_t distance = kPrefetchDistance) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its array.
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(base) + distance));
}

}  // namespace suanzi::cpu
