#include "cpu/pattern.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/element_size.hpp"

namespace suanzi::cpu {
namespace {

// The lowest and highest of some offsets.
struct Span {
  int64_t low = INT64_MAX;
  int64_t high = INT64_MIN;

  Span with(int64_t offset) const {
    return offset == Pattern::kFill ? *this : Span{std::min(low, offset), std::max(high, offset)};
  }
  int64_t length() const { return low > high ? 0 : high - low + 1; }
};

}  // namespace

Pattern::Pattern(std::vector<int64_t> offsets, int64_t row_stride, int element_size, int64_t max_rows)
    : offsets_(std::move(offsets)),
      row_stride_(row_stride),
      size_(element_size),
      has_fill_(std::ranges::contains(offsets_, kFill)) {
  // A group spans two vectors of source where it can, and its indices stay small beside the L1 cache.
  const auto row_bytes = static_cast<int64_t>(offsets_.size()) * size_;
  const auto is_small = [&] {
    return group_rows_ * row_bytes < 256 || group_rows_ * std::abs(row_stride_) * size_ < 2 * moves_->shuffle_bytes;
  };
  while (is_small() && 2 * group_rows_ <= max_rows && 2 * group_rows_ * row_bytes <= 4096) group_rows_ *= 2;
  if (moves_->shuffle_bytes > 0) plan_shuffles();
}

void Pattern::plan_shuffles() {
  std::vector<int64_t> sources;
  Span whole;
  for (int64_t row = 0; row < group_rows_; ++row) {
    for (int64_t offset : offsets_) {
      sources.push_back(offset == kFill ? kFill : offset + row * row_stride_);
      whole = whole.with(sources.back());
    }
  }
  const int lane_size = std::min(size_, 4), lanes_each = size_ / lane_size;
  const size_t per_vector = moves_->shuffle_bytes / size_;
  const auto window = static_cast<int64_t>(2 * per_vector);
  if (whole.length() < window) return;

  for (size_t first = 0, last = 0; first < sources.size(); first = last) {
    Span span;
    for (; last < std::min(sources.size(), first + per_vector) && span.with(sources[last]).length() <= window; ++last) {
      span = span.with(sources[last]);
    }
    const int64_t start = std::min(span.low, whole.high + 1 - window);
    shuffles_.push_back(
        {start * size_, static_cast<int32_t>(first * size_), static_cast<int32_t>((last - first) * size_)});
    indices_.resize(indices_.size() + moves_->shuffle_bytes);
    std::byte* lane = &indices_[indices_.size() - moves_->shuffle_bytes];
    for (size_t i = first; i < last; ++i) {
      for (int part = 0; part < lanes_each; ++part, lane += lane_size) {
        const int64_t index = sources[i] == kFill ? -1 : (sources[i] - start) * lanes_each + part;
        std::memcpy(lane, &index, lane_size);
      }
    }
  }
  // A shuffle costs about as much as moving two or three elements singly.
  if (3 * shuffles_.size() > sources.size()) {
    shuffles_ = {};
    indices_ = {};
  }
}

void Pattern::gather(std::byte* to, const std::byte* from, int64_t rows, const void* fill) const {
  const auto row_bytes = static_cast<int64_t>(offsets_.size()) * size_;
  const int64_t pitch = row_stride_ * size_;
  if (pitch == 0 && rows > 8) {
    gather(to, from, 1, fill);
    for (int64_t done = 1; done < rows; done *= 2)
      std::memcpy(to + done * row_bytes, to, std::min(done, rows - done) * row_bytes);
    return;
  }
  if (uses_shuffles() && rows >= group_rows_) {
    const ShuffleList list{shuffles_.data(),        shuffles_.size(),    indices_.data(),
                           group_rows_ * row_bytes, group_rows_ * pitch, size_};
    const auto shuffle = [&](int64_t row, int64_t groups) {
      moves_->shuffle(to + row * row_bytes, from + row * pitch, list, groups, has_fill_ ? fill : nullptr);
    };
    shuffle(0, rows >> __builtin_ctzll(group_rows_));
    if ((rows & (group_rows_ - 1)) != 0) shuffle(rows - group_rows_, 1);
    return;
  }
  with_element_size(size_, [&, to, from](auto size) {
    std::byte* next = to;
    const int64_t *first = offsets_.data(), *end = first + offsets_.size();
    for (int64_t row = 0; row < rows; ++row) {
      const std::byte* source = from + row * pitch;
      for (const int64_t* offset = first; offset != end; ++offset, next += size) {
        std::memcpy(next, *offset == kFill ? fill : source + *offset * size, size);
      }
    }
  });
}

void Pattern::scatter(std::byte* to, const std::byte* from, int64_t rows) const {
  with_element_size(size_, [&, to, from](auto size) {
    const std::byte* next = from;
    for (int64_t row = 0; row < rows; ++row) {
      std::byte* target = to + row * row_stride_ * size;
      for (int64_t offset : offsets_) {
        std::memcpy(target + offset * size, next, size);
        next += size;
      }
    }
  });
}

}  // namespace suanzi::cpu
