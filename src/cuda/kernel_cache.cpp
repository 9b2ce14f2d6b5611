#include "cuda/kernel_cache.hpp"

namespace suanzi::cuda {

KernelCache::Pointer KernelCache::find_or_compile(const std::string& source) {
  std::unique_lock lock(mutex_);
  if (Pointer found = find(source)) return found;
  // Compiling is slow, so other threads carry on meanwhile, and one may finish the same source first.
  lock.unlock();
  Pointer compiled = compile_(source);
  lock.lock();
  if (Pointer found = find(source)) return found;

  newest_first_.emplace_front(source, compiled);
  by_source_.emplace(newest_first_.front().first, newest_first_.begin());
  if (newest_first_.size() > capacity_) {
    by_source_.erase(newest_first_.back().first);
    newest_first_.pop_back();
  }
  return compiled;
}

size_t KernelCache::size() {
  const std::lock_guard lock(mutex_);
  return newest_first_.size();
}

KernelCache::Pointer KernelCache::find(const std::string& source) {
  const auto found = by_source_.find(source);
  if (found == by_source_.end()) return nullptr;
  newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
  return found->second->second;
}

}  // namespace suanzi::cuda
