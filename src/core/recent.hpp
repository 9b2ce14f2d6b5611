#pragma once

#include <algorithm>
#include <list>

#include "core/fork_safe_mutex.hpp"

namespace suanzi {

// The latest few values, for many threads. They are made outside the lock, as making one may run the caller's code.
template <class Value>
class Recent {
 public:
  explicit Recent(size_t limit) : limit_(limit) {}

  template <class Matches, class Make>
  Value find_or_make(const Matches& matches, const Make& make) {
    {
      const std::lock_guard lock(mutex());
      if (const auto found = std::find_if(values_.begin(), values_.end(), matches); found != values_.end()) {
        values_.splice(values_.begin(), values_, found);
        return *found;
      }
    }
    std::list<Value> moving{make()};
    const std::lock_guard lock(mutex());
    values_.splice(values_.begin(), moving);
    if (values_.size() > limit_) moving.splice(moving.begin(), values_, std::prev(values_.end()));
    return values_.front();
  }

 private:
  // It is held only to search and to splice, so all the lists can share it.
  static ForkSafeMutex& mutex() {
    static ForkSafeMutex mutex;
    return mutex;
  }

  const size_t limit_;
  std::list<Value> values_;
};

}  // namespace suanzi
