#pragma once

#include <cstddef>
#include <cstdint>

// Moves elements by their size alone. Nothing here reads or writes outside the elements' own span of memory.
namespace suanzi::cpu {

// Distances in bytes.
struct Pitch {
  int64_t row;
  int64_t column;
};

// One output vector's worth of a Pattern: `bytes` at `to`, picked from the two vectors at `from`.
struct Shuffle {
  int64_t from;
  int32_t to;
  int32_t bytes;
};

// Shuffles that together make `out_bytes` of dense output.
struct ShuffleList {
  const Shuffle* shuffles;
  size_t count;
  // A vector of lane indices for each. Lanes are as wide as an element, up to 4 bytes. All ones selects the fill.
  const std::byte* indices;
  int64_t out_bytes;
  int64_t source_advance;
  int element_size;
};

struct Moves {
  // The size of a vector, or 0 if this target shuffles no faster than it moves single elements.
  int shuffle_bytes;

  // Copies a rectangle of elements, by whichever means suits its pitches. The two sides do not overlap.
  void (*copy)(std::byte* to, Pitch to_pitch, const std::byte* from, Pitch from_pitch, int64_t rows, int64_t columns,
               int element_size);
  // Applies the list `repeats` times. `fill` is one element, or null if no lane selects it.
  void (*shuffle)(std::byte* to, const std::byte* from, const ShuffleList& list, int64_t repeats, const void* fill);
  // The same for float32 or float64, where each shuffle is added to the next until one has `bytes`. There is no fill.
  void (*sum_shuffles)(std::byte* to, const std::byte* from, const ShuffleList& list, int64_t repeats);
  // A copy whose stores bypass the cache. Other threads see them only after finish_streaming. Meanwhile it prefetches
  // as many bytes from `upcoming`, unless that is null.
  void (*stream)(std::byte* to, const std::byte* from, int64_t bytes, const std::byte* upcoming);
  void (*finish_streaming)();
  // start, start + step and so on.
  void (*count_up)(int64_t* to, int64_t start, int64_t step, int64_t count);
  // Adds index * stride to each offset. A negative index counts from `length`.
  void (*add_indices)(int64_t* offsets, const int64_t* indices, int64_t count, int64_t length, int64_t stride);
  // Whether every index is from -length to length - 1.
  bool (*are_in_range)(const int64_t* indices, int64_t count, int64_t length);
  // Writes `first` plus the position of each non-zero byte, and returns how many. `to` has room for count + 8.
  int64_t (*find_true)(int64_t* to, const std::byte* mask, int64_t count, int64_t first);
};

// For the best target that this processor runs.
const Moves& moves();

}  // namespace suanzi::cpu
