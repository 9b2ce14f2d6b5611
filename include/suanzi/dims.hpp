#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "suanzi/export.hpp"

namespace suanzi {

inline constexpr int kMaxRank = 16;

// A shape, strides or a list of axes. Growing past kMaxRank throws.
class SUANZI_API Dims {
 public:
  Dims() {}  // Leaves the values unset, as tensors are made on the hot path.
  Dims(std::span<const int64_t> values) {
    for (int64_t value : values) push_back(value);
  }
  Dims(std::initializer_list<int64_t> values) : Dims(std::span(values.begin(), values.size())) {}
  Dims(const std::vector<int64_t>& values) : Dims(std::span(values)) {}

  static Dims filled(int size, int64_t value) {
    Dims dims;
    while (dims.size() < size) dims.push_back(value);
    return dims;
  }

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  int64_t& operator[](int i) { return values_[i]; }
  int64_t operator[](int i) const { return values_[i]; }
  int64_t& back() { return values_[size_ - 1]; }
  int64_t back() const { return values_[size_ - 1]; }
  int64_t* begin() { return values_; }
  int64_t* end() { return values_ + size_; }
  const int64_t* begin() const { return values_; }
  const int64_t* end() const { return values_ + size_; }

  void push_back(int64_t value) {
    if (size_ == kMaxRank) refuse_rank();
    values_[size_++] = value;
  }
  void pop_back() { --size_; }
  void insert(int position, int64_t value) {
    push_back(value);
    std::rotate(begin() + position, end() - 1, end());
  }
  void erase(int position) {
    std::copy(begin() + position + 1, end(), begin() + position);
    --size_;
  }
  // The values from `first` up to, but without, `last`.
  Dims range(int first, int last) const { return std::span<const int64_t>(begin() + first, begin() + last); }

  friend bool operator==(const Dims& a, const Dims& b) {
    // With a predicate this is a short loop, and not a call of memcmp.
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](int64_t x, int64_t y) { return x == y; });
  }

 private:
  [[noreturn]] static void refuse_rank();

  int size_ = 0;
  int64_t values_[kMaxRank];
};

// The axes that an operator works on: all of them by default. Negative ones count from the end.
class Axes {
 public:
  Axes() = default;
  Axes(int64_t axis) : Axes({axis}) {}
  Axes(std::initializer_list<int64_t> axes) : list_(axes), all_(false) {}
  Axes(const Dims& axes) : list_(axes), all_(false) {}

  bool is_all() const { return all_; }
  const Dims& list() const { return list_; }

 private:
  Dims list_;
  bool all_ = true;
};

}  // namespace suanzi
