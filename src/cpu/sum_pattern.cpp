#include "cpu/sum_pattern.hpp"

#include <algorithm>

namespace suanzi::cpu {

SumPattern::SumPattern(const Sources& sources, int64_t row_stride, DType dtype, int64_t max_rows)
    : size_(size_of(real_type(dtype))) {
  const int parts = size_of(dtype) / size_;
  row_stride_ = row_stride * parts;
  for (const std::vector<int64_t>& offsets : sources) {
    for (int part = 0; part < parts; ++part) {
      for (int64_t& offset : sources_.emplace_back(offsets)) offset = offset * parts + part;
    }
  }
  while (group_rows_ * std::ssize(sources_) * size_ < 256 && 2 * group_rows_ <= max_rows) group_rows_ *= 2;
  if (moves_->shuffle_bytes > 0) plan_shuffles();
}

// Each shuffle starts at the lowest source left for its vector, and takes one for every lane that has any in reach.
void SumPattern::plan_shuffles() {
  Sources left;
  int64_t low = INT64_MAX, high = INT64_MIN;
  for (int64_t row = 0; row < group_rows_; ++row) {
    for (const std::vector<int64_t>& offsets : sources_) {
      std::vector<int64_t>& own = left.emplace_back(offsets);
      for (int64_t& offset : own) offset += row * row_stride_;
      std::sort(own.rbegin(), own.rend());
      low = std::min(low, own.back());
      high = std::max(high, own.front());
    }
  }
  const int64_t lanes = moves_->shuffle_bytes / size_, window = 2 * lanes, words = size_ / 4;
  if (high - low + 1 < window) return;

  for (int64_t first = 0; first < std::ssize(left); first += lanes) {
    const auto begin = left.begin() + first, end = begin + std::min(lanes, std::ssize(left) - first);
    for (;;) {
      int64_t lowest = INT64_MAX;
      for (auto own = begin; own != end; ++own) lowest = own->empty() ? lowest : std::min(lowest, own->back());
      if (lowest == INT64_MAX) break;
      const int64_t start = std::min(lowest, high + 1 - window);
      shuffles_.push_back({start * size_, static_cast<int32_t>(first * size_), 0});
      auto index = indices_.insert(indices_.end(), lanes * words, -1);
      for (auto own = begin; own != end; ++own, index += words) {
        if (own->empty() || own->back() >= start + window) continue;
        for (int word = 0; word < words; ++word)
          index[word] = static_cast<int32_t>((own->back() - start) * words + word);
        own->pop_back();
      }
    }
    shuffles_.back().bytes = static_cast<int32_t>((end - begin) * size_);
  }
}

void SumPattern::gather(std::byte* to, const std::byte* from, int64_t rows) const {
  const int64_t row_bytes = std::ssize(sources_) * size_, pitch = row_stride_ * size_;
  if (shuffles_.empty() || rows < group_rows_) {
    if (size_ == 4) return gather_singly(reinterpret_cast<float*>(to), reinterpret_cast<const float*>(from), rows);
    return gather_singly(reinterpret_cast<double*>(to), reinterpret_cast<const double*>(from), rows);
  }
  const ShuffleList list{
      shuffles_.data(),        shuffles_.size(),    reinterpret_cast<const std::byte*>(indices_.data()),
      group_rows_ * row_bytes, group_rows_ * pitch, size_};
  moves_->sum_shuffles(to, from, list, rows >> __builtin_ctzll(group_rows_));
  if ((rows & (group_rows_ - 1)) == 0) return;
  moves_->sum_shuffles(to + (rows - group_rows_) * row_bytes, from + (rows - group_rows_) * pitch, list, 1);
}

template <class Real>
void SumPattern::gather_singly(Real* to, const Real* from, int64_t rows) const {
  for (int64_t row = 0; row < rows; ++row) {
    for (const std::vector<int64_t>& offsets : sources_) {
      Real total = -Real{0};
      for (int64_t offset : offsets) total += from[row * row_stride_ + offset];
      *to++ = total;
    }
  }
}

}  // namespace suanzi::cpu
