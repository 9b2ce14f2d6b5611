#pragma once

#include <cstdint>
#include <memory>
#include <span>

// The process's most recently used plans, by keys that say all that went into them.
namespace suanzi {

class Plan;

inline constexpr size_t kCachedPlans = 2048;
// A plan grows with its graph, and so does its key. This bounds the words of all the keys.
inline constexpr size_t kCachedKeyWords = size_t{1} << 20;

std::shared_ptr<const Plan> find_cached_plan(std::span<const uint64_t> key);
void cache_plan(std::span<const uint64_t> key, std::shared_ptr<const Plan> plan);
void drop_cached_plans();

}  // namespace suanzi
