#pragma once

#include <cstdint>
#include <span>

#include "suanzi/random.hpp"

// What the random operators share.
namespace suanzi::random {

// Binary digits in the significand of a float dtype.
constexpr int precision_of(DType dtype) {
  if (is_half(dtype)) return dtype == DType::float16 ? 11 : 8;
  return dtype == DType::float32 ? 24 : 53;
}

// The words of a seed's sequence from position `first` on.
void fill_with_bits(std::span<uint64_t> words, uint64_t first, Seed seed);

// Sobol's direction numbers for one dimension, under one of the seed's independent scrambles, of which sobol() uses
// number 0. Returns the coordinate of the first point. The first binary digit of each is its highest bit.
uint64_t scrambled_directions(int64_t dimension, int64_t scramble, std::span<uint64_t> directions, Seed seed);

// A row-major tensor in host memory, even inside a trace.
Tensor host_tensor(const Dims& shape, DType dtype);

}  // namespace suanzi::random
