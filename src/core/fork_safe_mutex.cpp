#include "core/fork_safe_mutex.hpp"

#include <pthread.h>

namespace suanzi {
namespace {

std::mutex list_mutex;
ForkSafeMutex* newest = nullptr;

}  // namespace

ForkSafeMutex::ForkSafeMutex() {
  constexpr auto lock_all = [] {
    list_mutex.lock();
    for (ForkSafeMutex* mutex = newest; mutex != nullptr; mutex = mutex->next_) mutex->lock();
  };
  constexpr auto unlock_all = [] {
    for (ForkSafeMutex* mutex = newest; mutex != nullptr; mutex = mutex->next_) mutex->unlock();
    list_mutex.unlock();
  };
  [[maybe_unused]] static const int registered = pthread_atfork(lock_all, unlock_all, unlock_all);
  const std::lock_guard lock(list_mutex);
  next_ = newest;
  newest = this;
}

}  // namespace suanzi
