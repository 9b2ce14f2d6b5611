#include "plan/plan_cache.hpp"

#include <algorithm>
#include <array>
#include <list>
#include <vector>

#include "core/fork_safe_mutex.hpp"
#include "core/hash.hpp"

namespace suanzi {
namespace {

struct Entry {
  std::vector<uint64_t> key;
  uint64_t hash;
  std::shared_ptr<const Plan> plan;
};
using Position = std::list<Entry>::iterator;

struct Cache {
  ForkSafeMutex mutex;
  std::list<Entry> by_recency;
  size_t key_words = 0;
  // A power of two of them, as the division in a standard hash map would show in the time of a small call.
  std::array<std::vector<Position>, 2 * kCachedPlans> buckets;

  std::vector<Position>& bucket(uint64_t hash) { return buckets[hash % buckets.size()]; }
};

// Never destroyed, as operators may run while the process exits.
Cache& cache() {
  static Cache& instance = *new Cache;
  return instance;
}

// The products are independent, so a long key does not cost a long chain of them.
uint64_t hash_of(std::span<const uint64_t> key) {
  uint64_t hash = 0;
  for (uint64_t word : key) hash = (hash << 7 | hash >> 57) + hash_with(0, word);
  return hash_with(hash, key.size());
}

void trim(Cache& plans, size_t most, std::list<Entry>& evicted) {
  while (plans.by_recency.size() > most || plans.key_words > kCachedKeyWords) {
    const auto oldest = std::prev(plans.by_recency.end());
    plans.key_words -= oldest->key.size();
    std::erase(plans.bucket(oldest->hash), oldest);
    evicted.splice(evicted.begin(), plans.by_recency, oldest);
  }
}

}  // namespace

std::shared_ptr<const Plan> find_cached_plan(std::span<const uint64_t> key) {
  const uint64_t hash = hash_of(key);
  Cache& plans = cache();
  const std::lock_guard<std::mutex> lock(plans.mutex);
  for (const Position entry : plans.bucket(hash)) {
    if (entry->hash == hash && std::ranges::equal(key, entry->key)) {
      plans.by_recency.splice(plans.by_recency.begin(), plans.by_recency, entry);
      return entry->plan;
    }
  }
  return nullptr;
}

void cache_plan(std::span<const uint64_t> key, std::shared_ptr<const Plan> plan) {
  if (key.size() > kCachedKeyWords / 2) return;
  // Declared before the lock, so that an evicted plan is destroyed after it is released.
  std::list<Entry> moving{{{key.begin(), key.end()}, hash_of(key), std::move(plan)}};
  Cache& plans = cache();
  const std::lock_guard<std::mutex> lock(plans.mutex);
  plans.bucket(moving.front().hash).push_back(moving.begin());
  plans.by_recency.splice(plans.by_recency.begin(), moving);
  plans.key_words += key.size();
  trim(plans, kCachedPlans, moving);
}

void drop_cached_plans() {
  std::list<Entry> dropped;
  const std::lock_guard<std::mutex> lock(cache().mutex);
  trim(cache(), 0, dropped);
}

}  // namespace suanzi
