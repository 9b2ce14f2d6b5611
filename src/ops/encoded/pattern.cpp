#include "ops/encoded/pattern.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "core/encoding.hpp"
#include "core/hash.hpp"
#include "ops/views.hpp"
#include "suanzi/creation.hpp"

namespace suanzi::encoded {
namespace {

template <class Column>
void split_into_rows(std::span<const int64_t> positions, int64_t width, std::span<int64_t> offsets, Column* columns) {
  std::ranges::fill(offsets, 0);
  for (size_t i = 0; i < positions.size(); ++i) {
    ++offsets[positions[i] / width + 1];
    columns[i] = static_cast<Column>(positions[i] % width);
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
}

// Visits the keys of two patterns in order, until one has no more. `visit` gets the places of the next in each, the
// lower key, and whether they are equal. There is no branch on the keys, which would be mispredicted half the time.
template <class Visit>
std::pair<int64_t, int64_t> merge(std::span<const int64_t> left, std::span<const int64_t> right, const Visit& visit) {
  int64_t i = 0, j = 0;
  while (i < std::ssize(left) && j < std::ssize(right)) {
    const int64_t x = left[i], y = right[j];
    visit(i, j, std::min(x, y), x == y);
    i += static_cast<int>(x <= y);
    j += static_cast<int>(y <= x);
  }
  return {i, j};
}

// Which of two patterns have a key, as bits.
enum class Side : uint8_t { left = 1, right = 2, both = 3 };

// The keys of two patterns that lie in one range.
struct Piece {
  // Writes a side for each key of their union, until one has no more.
  void note_order(Side* sides) {
    const Side* const first = sides;
    const auto [i, j] = merge(left, right, [&](int64_t i, int64_t j, int64_t key, bool /*equal*/) {
      *sides++ = static_cast<Side>(static_cast<int>(left[i] == key) | static_cast<int>(right[j] == key) << 1);
    });
    noted = sides - first;
    count = noted + (std::ssize(left) - i) + (std::ssize(right) - j);
  }

  // The union's keys, from positions[start] on, and the place there of each key of the two.
  void write(const Side* sides, int64_t* positions, int64_t* of_left, int64_t* of_right) const {
    int64_t i = 0, j = 0, place = start;
    for (Side side : std::span(sides, noted)) {
      positions[place] = std::min(left[i], right[j]);
      of_left[i] = of_right[j] = place++;
      i += std::to_underlying(side) & 1;
      j += std::to_underlying(side) >> 1;
    }
    for (int64_t key : left.subspan(i)) positions[of_left[i++] = place++] = key;
    for (int64_t key : right.subspan(j)) positions[of_right[j++] = place++] = key;
  }

  std::span<const int64_t> left, right;
  int64_t noted = 0, count = 0, start = 0;
};

std::vector<Piece> pieces_of(std::span<const int64_t> left, std::span<const int64_t> right) {
  constexpr size_t kMostKeys = 1 << 14;
  std::vector<Piece> pieces;
  while (std::max(left.size(), right.size()) > kMostKeys) {
    const auto limit_of = [](std::span<const int64_t> keys) {
      return keys.size() > kMostKeys ? keys[kMostKeys] : INT64_MAX;
    };
    const int64_t limit = std::min(limit_of(left), limit_of(right));
    const auto take = [&](std::span<const int64_t>& keys) {
      const std::span<const int64_t> near = keys.first(std::min(keys.size(), kMostKeys));
      const auto count = static_cast<size_t>(std::ranges::lower_bound(near, limit) - near.begin());
      return std::exchange(keys, keys.subspan(count)).first(count);
    };
    pieces.push_back({take(left), take(right)});
  }
  pieces.push_back({left, right});
  return pieces;
}

// The first `count` positions, which are those of a or b if they are as many.
SharedPattern pattern_of(const Tensor& positions, int64_t count, const SharedPattern& a, const SharedPattern& b) {
  if (count == a->count()) return a;
  return count == b->count() ? b : make_pattern(a->shape(), narrow(positions, 0, 0, count));
}

}  // namespace

Pattern::Pattern(const Dims& shape, const Tensor& positions) : shape_(shape), positions_(frozen(positions)) {}

Pattern::Rows Pattern::compress() const {
  const int64_t width = shape_.back();
  const Tensor offsets = new_indices(element_count(shape_.range(0, shape_.size() - 1)) + 1);
  const Tensor columns = new_indices(count(), width <= INT32_MAX ? DType::int32 : DType::int64);
  if (width <= INT32_MAX) {
    split_into_rows(keys(), width, span_of(offsets), static_cast<int32_t*>(columns.data()));
  } else {
    split_into_rows(keys(), width, span_of(offsets), static_cast<int64_t*>(columns.data()));
  }
  return {frozen(offsets), frozen(columns)};
}

Pattern::Rows Pattern::rows(Device device) const {
  const Rows& host = rows_.get([&] { return compress(); });
  if (device.is_cpu()) return host;
  const auto upload = [&] {
    return Rows{frozen(to_device(host.offsets, device)), frozen(to_device(host.columns, device))};
  };
  const Rows& kept = rows_on_gpu_.get(upload);
  return kept.offsets.device() == device ? kept : upload();
}

Pattern::Permuted Pattern::permuted_by(const Dims& axes) const {
  const Dims shape = permuted(shape_, axes);
  Regrouping move(weighted(permuted(row_major_strides(shape), inverse_permutation(axes))), element_count(shape));
  return {make_pattern(shape, move.keys()), move};
}

const Pattern::Permuted& Pattern::transposed() const {
  return transposed_.get([&] {
    Dims axes = shape_;
    std::iota(axes.begin(), axes.end(), 0);
    std::swap(axes.back(), axes[axes.size() - 2]);
    return permuted_by(axes);
  });
}

uint64_t Pattern::hash() const {
  return hash_.get([&] { return std::accumulate(keys().begin(), keys().end(), uint64_t{1}, hash_with); });
}

bool Pattern::operator==(const Pattern& other) const {
  if (shape_ != other.shape_ || count() != other.count()) return false;
  return keys().data() == other.keys().data() || std::ranges::equal(keys(), other.keys());
}

Tensor Pattern::weighted(const Dims& weights, int64_t offset) const {
  return map(0, count(), [&](const Dims& index) {
    return std::inner_product(index.begin(), index.end(), weights.begin(), offset);
  });
}

Tensor Pattern::coordinates(int axis) const {
  return map(0, count(), [axis](const Dims& index) { return index[axis]; });
}

Union union_of(const SharedPattern& a, const SharedPattern& b) {
  if (*a == *b) return {a};
  // Comparing is slow, as each step waits for the last. So threads note the order within pieces, and then, knowing
  // where each piece goes, write them out.
  std::vector<Piece> pieces = pieces_of(a->keys(), b->keys());
  const int64_t most = a->count() + b->count();
  const Tensor notes = new_indices(most, DType::uint8);
  const auto for_each_piece = [&](const auto& work) {
    cpu::parallel_ranges(std::ssize(pieces), 2.0 * static_cast<double>(most), [&](int64_t begin, int64_t end) {
      for (; begin < end; ++begin) {
        Piece& piece = pieces[begin];
        const int64_t i = piece.left.data() - a->keys().data(), j = piece.right.data() - b->keys().data();
        work(piece, static_cast<Side*>(notes.data()) + i + j, i, j);
      }
    });
  };
  for_each_piece([](Piece& piece, Side* sides, int64_t /*i*/, int64_t /*j*/) { piece.note_order(sides); });
  int64_t count = 0;
  for (Piece& piece : pieces) piece.start = std::exchange(count, count + piece.count);

  const Tensor positions = new_indices(count);
  const Tensor places_a = new_indices(a->count()), places_b = new_indices(b->count());
  for_each_piece([&](const Piece& piece, const Side* sides, int64_t i, int64_t j) {
    piece.write(sides, span_of(positions).data(), span_of(places_a).data() + i, span_of(places_b).data() + j);
  });
  return {pattern_of(positions, count, a, b), places_a, places_b};
}

SharedPattern intersection_of(const SharedPattern& a, const SharedPattern& b) {
  if (*a == *b) return a;
  const Tensor positions = new_indices(std::min(a->count(), b->count()));
  int64_t *position = span_of(positions).data(), count = 0;
  merge(a->keys(), b->keys(), [&](int64_t /*i*/, int64_t /*j*/, int64_t key, bool equal) {
    position[count] = key;
    count += static_cast<int>(equal);
  });
  return pattern_of(positions, count, a, b);
}

}  // namespace suanzi::encoded
