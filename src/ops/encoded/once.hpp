#pragma once

#include <atomic>
#include <memory>

namespace suanzi::encoded {

// A value that is made when first needed. Threads that race each make one and the first is kept, so nobody waits, and
// a fork can find no lock held.
template <class T>
class Once {
 public:
  Once() = default;
  Once(const Once&) = delete;
  Once& operator=(const Once&) = delete;
  ~Once() { delete value_.load(); }

  template <class Make>
  const T& get(const Make& make) const {
    T* known = value_.load();
    if (known != nullptr) return *known;
    auto made = std::make_unique<T>(make());
    return value_.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
  }

 private:
  mutable std::atomic<T*> value_ = nullptr;
};

}  // namespace suanzi::encoded
