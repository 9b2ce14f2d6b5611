#include "cpu/fft/transform.hpp"

#include <algorithm>
#include <list>

#include "core/fork_safe_mutex.hpp"
#include "cpu/fft/method.hpp"
#include "cpu/thread_pool.hpp"

namespace suanzi::cpu::fft {
namespace {

constexpr size_t kCachedTransforms = 64;
constexpr size_t kCachedTableBytes = size_t{256} << 20;

struct Entry {
  Spec spec;
  std::shared_ptr<const Transform> transform;
};

struct Cache {
  ForkSafeMutex mutex;
  std::list<Entry> by_recency;
  size_t table_bytes = 0;
};

// Never destroyed, as operators may run while the process exits.
Cache& cache() {
  static Cache& instance = *new Cache;
  return instance;
}

}  // namespace

std::unique_ptr<Transform> make_transform(const Spec& spec) {
  if (spec.real) return make_real(spec);
  const Method method = best_method(*spec.steps, spec.length, spec.direction);
  switch (method.kind) {
    case Method::Kind::mixed_radix:
      return make_mixed_radix(spec);
    case Method::Kind::folded:
      return make_folded(spec);
    case Method::Kind::four_step:
      return make_four_step(spec, method.length);
    default:
      return make_bluestein(spec, method.length);
  }
}

std::shared_ptr<const Transform> cached_transform(const Spec& spec) {
  Cache& all = cache();
  std::list<Entry>& entries = all.by_recency;
  {
    const std::lock_guard<std::mutex> lock(all.mutex);
    const auto found =
        std::find_if(entries.begin(), entries.end(), [&](const Entry& each) { return each.spec == spec; });
    if (found != entries.end()) {
      entries.splice(entries.begin(), entries, found);
      return found->transform;
    }
  }
  // Declared before the lock, so that evicted transforms are destroyed after it is released.
  std::list<Entry> moving{{spec, make_transform(spec)}};
  const std::lock_guard<std::mutex> lock(all.mutex);
  all.table_bytes += moving.front().transform->table_bytes();
  entries.splice(entries.begin(), moving);
  while (entries.size() > kCachedTransforms || (entries.size() > 1 && all.table_bytes > kCachedTableBytes)) {
    all.table_bytes -= entries.back().transform->table_bytes();
    moving.splice(moving.begin(), entries, std::prev(entries.end()));
  }
  return entries.front().transform;
}

void for_each_piece(int64_t length, bool threaded, FunctionRef<void(int64_t, int64_t)> run) {
  constexpr double kElementNanoseconds = 0.25;
  const int64_t pieces = length / kPieceElements;
  if (!threaded || pieces < 2) return run(0, length);
  parallel_ranges(pieces, static_cast<double>(length) * kElementNanoseconds, [&](int64_t begin, int64_t end) {
    run(begin * kPieceElements, end == pieces ? length : end * kPieceElements);
  });
}

}  // namespace suanzi::cpu::fft
