#pragma once

#include <cstdint>

namespace suanzi {

// Folds one more word into a hash.
inline uint64_t hash_with(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 32;
}

}  // namespace suanzi
