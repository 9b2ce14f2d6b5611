#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>

namespace suanzi {

// A list of plain values that allocates only past kInline of them. Boost's costs a second of compiling in each file.
template <class T, size_t kInline>
class SmallVector {
  static_assert(std::is_trivial_v<T>);

 public:
  SmallVector() {}
  // The values are left unset.
  explicit SmallVector(size_t size) { grow_by(size); }
  SmallVector(const SmallVector&) = delete;
  SmallVector& operator=(const SmallVector&) = delete;

  // Returns the first of `count` new, unset values.
  T* grow_by(size_t count) {
    if (size_ + count > capacity_) [[unlikely]] {
      reserve(2 * (size_ + count));
    }
    size_ += count;
    return end() - count;
  }
  void push_back(T value) { *grow_by(1) = value; }

  size_t size() const { return size_; }
  T* data() { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t i) { return data_[i]; }
  const T& operator[](size_t i) const { return data_[i]; }

 private:
  [[gnu::noinline]] void reserve(size_t capacity) {
    auto larger = std::make_unique_for_overwrite<T[]>(capacity);
    std::copy_n(data_, size_, larger.get());
    heap_ = std::move(larger);
    data_ = heap_.get();
    capacity_ = capacity;
  }

  T* data_ = inline_;
  size_t size_ = 0;
  size_t capacity_ = kInline;
  std::unique_ptr<T[]> heap_;
  T inline_[kInline];
};

}  // namespace suanzi
