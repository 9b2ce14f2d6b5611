#pragma once

#include <functional>
#include <memory>

#include "core/function_ref.hpp"
#include "suanzi/transforms.hpp"

namespace suanzi {
class Plan;
}

// Runs a user's function over many points, a cache-sized chunk at a time.
namespace suanzi::science {

using ChunkFunction = std::function<Tensors(const Tensors&)>;

// Work that is done again and again, on arguments of one layout, and that calls a user's function.
class Repeated {
 public:
  explicit Repeated(ChunkFunction body) : body_(std::move(body)) {}

  // Makes it one fused plan, if the function can be traced and then gives what it gives untraced. One that draws noise
  // of its own does not. Within a transform it is left as it is.
  void try_to_fuse(const Tensors& examples);
  // Only then may several threads call it.
  bool is_fused() const { return plan_ != nullptr; }
  Tensors operator()(const Tensors& arguments) const;

 private:
  ChunkFunction body_;
  std::shared_ptr<const Plan> plan_;
  Tensors captured_;
};

// How many float64 values the widest tensor of a chunk should have.
int64_t chunk_elements(Device device);

// Sums over a range of items. Its chunks, and the parts that they are grouped in, follow from the sizes alone, so the
// bits do not depend on which thread or process computes a part.
class ChunkedSum {
 public:
  struct Terms {
    // What differs from one chunk to another.
    std::function<Tensors(int64_t first, int64_t count)> arguments;
    // The sums over a chunk.
    std::function<Tensors(const Tensors& arguments, int64_t count)> sums;
  };

  // A power of two, for items that each take `item_elements` values. A trace records each chunk, so there they are few.
  static int64_t chunk_length(int64_t items, int64_t item_elements, Device device);

  ChunkedSum(int64_t items, int64_t chunk, Device device, Terms terms);

  int64_t parts() const;
  Tensors part(int64_t index);
  Tensors total();
  Tensors total_of(FunctionRef<Tensors(int64_t)> part) const;

 private:
  void prepare();
  Tensors sum_part(int64_t index) const;

  int64_t items_, chunk_, chunks_;
  Device device_;
  Terms terms_;
  Repeated whole_chunk_;
};

}  // namespace suanzi::science
