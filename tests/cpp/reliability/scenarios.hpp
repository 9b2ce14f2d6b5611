#pragma once

#include <cstdint>
#include <vector>

#include "suanzi/tensor.hpp"

namespace suanzi::test {

// A small program that makes its inputs, of about `size` rows, and frees all that it made.
struct Scenario {
  const char* name;
  // Gives a hash of its results. It throws std::bad_alloc for an interface's report of exhausted memory, and something
  // else for any other failure.
  uint64_t (*run)(int64_t size);
};

const std::vector<Scenario>& scenarios();

uint64_t digest_of(const Tensor& x);
Tensor sample(const Dims& shape, DType dtype = DType::float32);

}  // namespace suanzi::test
