#pragma once

#include <atomic>
#include <cstdint>

#include "suanzi/tensor.hpp"

// Each element is a function of the seed and its own position, so neither threads nor devices change it.
namespace suanzi::random {

// Names one sequence of random numbers.
struct SUANZI_API Seed {
  // Differs on each call.
  static Seed fresh();
  Seed(uint64_t key, uint64_t stream = 0) : key(key), stream(stream) {}

  uint64_t key;
  uint64_t stream;
};

// Hands out a new sequence for each draw, to any number of threads.
class SUANZI_API Generator {
 public:
  explicit Generator(Seed first) : key_(first.key), stream_(first.stream) {}
  Seed next();
  Seed peek() const { return {key_, stream_}; }

 private:
  uint64_t key_;
  std::atomic<uint64_t> stream_;
};

// From low up to, but without, high. A complex dtype draws each part between the matching parts of the bounds.
SUANZI_API Tensor uniform(const Dims& shape, const Scalar& low = 0, const Scalar& high = 1,
                          DType dtype = DType::float64, Seed seed = Seed::fresh(), Device device = {});
// A complex dtype gives each part half of the variance.
SUANZI_API Tensor normal(const Dims& shape, const Scalar& mean = 0, double deviation = 1, DType dtype = DType::float64,
                         Seed seed = Seed::fresh(), Device device = {});
// 0 to count - 1, shuffled.
SUANZI_API Tensor permutation(int64_t count, Seed seed = Seed::fresh(), Device device = {});
inline constexpr int64_t kMaxSobolDimensions = 3667;
// The first `count` points of Sobol's sequence in the unit cube, as [count, dimensions].
SUANZI_API Tensor sobol(int64_t count, int64_t dimensions, bool scramble = true, DType dtype = DType::float64,
                        Seed seed = Seed::fresh(), Device device = {});

}  // namespace suanzi::random
