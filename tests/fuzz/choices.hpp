#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <span>
#include <vector>

// Each target of this folder defines it, for libFuzzer or for replay.cpp to call.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

#define REQUIRE(condition) \
  ((condition) ? void() : (std::fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), std::abort()))

// Reads a fuzzer's bytes as decisions. When they run out, each is the first one.
class Choices {
 public:
  Choices(const uint8_t* data, size_t size) : rest_(data, size) {}

  bool remain() const { return !rest_.empty(); }

  uint8_t byte() {
    if (rest_.empty()) return 0;
    const uint8_t first = rest_[0];
    rest_ = rest_.subspan(1);
    return first;
  }
  int64_t below(size_t count) { return static_cast<int64_t>(byte() % count); }
  bool rarely() { return byte() >= 240; }

  template <class T>
  T among(std::initializer_list<T> values) {
    return values.begin()[below(values.size())];
  }
  template <class T>
  T& among(std::vector<T>& values) {
    return values[below(values.size())];
  }

  // Usually from 0 to 4, and otherwise one that arithmetic may overflow on.
  int64_t integer() {
    if (!rarely()) return below(5);
    return among<int64_t>(
        {-1, -2, -3, 9, INT32_MAX, int64_t{1} << 32, int64_t{1} << 62, INT64_MAX, INT64_MIN, -INT64_MAX});
  }
  // Usually up to four of them.
  std::vector<int64_t> integers() { return integers(rarely() ? below(20) : below(5)); }
  std::vector<int64_t> integers(size_t count) {
    std::vector<int64_t> values(count);
    for (int64_t& value : values) value = integer();
    return values;
  }

 private:
  std::span<const uint8_t> rest_;
};
