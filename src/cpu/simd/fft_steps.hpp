#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "suanzi/dtype.hpp"

// The SIMD kernels that Fourier transforms are built from. A vector holds whole complex numbers, one to a lane.
// A kernel works either across lines, with each lane on a transform of its own, or along one dense line.
// All distances are in bytes.
namespace suanzi::cpu::fft {

// Sequences whose elements are `step` apart, and whose starts are `next` apart.
struct Sequences {
  std::byte* data;
  int64_t step;
  int64_t next;

  Sequences from(int64_t sequence, int64_t element = 0) const {
    return {data + sequence * next + element * step, step, next};
  }
};

// Lines of complex numbers in any layout, whose imaginary parts are `part` after the real ones.
struct Lines {
  // A `part` for real numbers. Their imaginary parts are read as zeros, and not written.
  static constexpr int64_t kReal = 1;

  std::byte* data;
  int64_t step;
  int64_t next;
  int64_t part;

  Lines from(int64_t line, int64_t element = 0) const {
    return {data + line * next + element * step, step, next, part};
  }
};

struct Stage;
// Transforms `count` sequences of `radix` vectors, and multiplies by `scale`. It may work in place.
using Butterflies = void (*)(const Stage& stage, const Sequences& in, const Sequences& out, int64_t count,
                             double scale);

struct Stage {
  Butterflies run;
  int radix;
  int sign;
  // For each sequence, a complex factor for every element but the first.
  const std::byte* twiddles;
  // For a radix that has no butterfly of its own. With j and k from 1 to radix / 2: for each kRootGroup values of k,
  // for each j, for each k of the group, exp(2 pi i j k / radix).
  const std::byte* roots;
};

inline constexpr int kLargestButterfly = 16;
// Past this prime, a convolution is quicker than the sums themselves.
inline constexpr int kLargestRadix = 83;
inline constexpr int kRootGroup = 4;

struct Steps {
  DType dtype;  // complex64 or complex128
  int number_bytes;
  int vector_bytes;
  int lanes;

  // By radix, then by whether there are twiddles. Null where the target has too few registers.
  std::array<std::array<Butterflies, 2>, kLargestButterfly + 1> butterflies;
  std::array<Butterflies, 2> odd_butterflies;

  // Finishes `count` dense lines, each of whose lanes has had a transform of `length` >= lanes. It goes by runs of
  // `lanes` elements, the last of which overlaps the one before. For each lane but the first, the twiddles have a
  // vector that all runs share; then they have a further factor for each run and each such lane. Meanwhile it
  // prefetches the lines that are `coming`, if they have data, and their places after these in `out`.
  using Unfold = void (*)(const Sequences& in, const Sequences& out, int64_t count, int64_t length,
                          const std::byte* twiddles, int sign, double scale, const Sequences& coming);
  Unfold unfold;
  // It saves a product with a larger table: for each run and each such lane, a vector of real parts and one of
  // imaginary parts, with each part twice.
  Unfold unfold_short;

  // Between `count` lines and sequences of vectors, each of which holds `lanes` lines. Spare lanes are read as zeros.
  void (*gather)(const Lines& in, const Sequences& out, int64_t count, int64_t length);
  void (*scatter)(const Sequences& in, const Lines& out, int64_t count, int64_t length);

  // out = in * factors * scale, with a factor for each element.
  using Multiply = void (*)(const Sequences& in, const Sequences& out, int64_t length, const std::byte* factors,
                            double scale);
  Multiply multiply_across;
  Multiply multiply_along;
  // Multiplies each vector by a vector of `lane_factors`, and by a number of `factors`.
  void (*twist)(const Sequences& vectors, int64_t length, const std::byte* lane_factors, const std::byte* factors);

  // Goes between the spectrum of 2 * half real numbers and that of the same read as complex ones, for the elements k
  // and half - k with k from `begin` up to `end`. factors[k - begin] is sign i exp(sign pi i k / half). Along a line,
  // end - begin exceeds the lanes.
  using Untangle = void (*)(const Sequences& in, const Sequences& out, int64_t half, int64_t begin, int64_t end,
                            const std::byte* factors, int sign, double scale);
  Untangle untangle_across;
  Untangle untangle_along;
};

// For complex64 or complex128, on the best target that this processor runs.
const Steps& steps_for(DType dtype);

}  // namespace suanzi::cpu::fft
