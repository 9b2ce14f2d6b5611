#pragma once

#include <cstring>

#include "cpu/simd/moves.hpp"

namespace suanzi::cpu {

// Writes pieces of a large result past the caches. Where one piece goes on from the last within a cache line, that line
// is put together here, as writing part of it would first fetch it from main memory.
class Streamer {
 public:
  explicit Streamer(const Moves& moves) : moves_(moves) {}
  Streamer(const Streamer&) = delete;
  Streamer& operator=(const Streamer&) = delete;
  ~Streamer() {
    flush();
    moves_.finish_streaming();
  }

  // `upcoming` is as for Moves::stream.
  void write(std::byte* to, const std::byte* from, int64_t bytes, const std::byte* upcoming = nullptr) {
    if (held_ != 0 && to == end_ && held_ + bytes >= kLine) {
      const int64_t head = kLine - held_;
      std::memcpy(line_ + held_, from, head);
      moves_.stream(to - held_, line_, kLine, nullptr);
      to += head, from += head, bytes -= head;
    } else {
      flush();
    }
    end_ = to + bytes;
    held_ = bytes < kLine ? 0 : static_cast<int64_t>(reinterpret_cast<uintptr_t>(end_) % kLine);
    moves_.stream(to, from, bytes - held_, upcoming);
    if (held_ != 0) std::memcpy(line_, from + bytes - held_, held_);
  }

 private:
  static constexpr int64_t kLine = 64;

  void flush() {
    if (held_ != 0) std::memcpy(end_ - held_, line_, held_);
  }

  const Moves& moves_;
  // The first `held_` bytes of the line in which the last piece ended.
  alignas(kLine) std::byte line_[kLine];
  int64_t held_ = 0;
  std::byte* end_ = nullptr;
};

}  // namespace suanzi::cpu
