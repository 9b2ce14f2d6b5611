#pragma once

#include <mutex>

namespace suanzi {

// A mutex that fork() takes first, so that the child never inherits it locked. It is never destroyed, and no other
// lock is taken while it is held.
class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();

 private:
  ForkSafeMutex* next_;
};

}  // namespace suanzi
