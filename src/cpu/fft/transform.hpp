#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/function_ref.hpp"
#include "cpu/simd/fft_steps.hpp"

// Transforms of one length, on data that is laid out for them. pass.hpp applies them to any layout.
namespace suanzi::cpu::fft {

enum class Direction : uint8_t {
  across,  // An element is a vector, with a line in each lane, and any step will do.
  along,   // A sequence is one dense line.
};

struct Spec {
  const Steps* steps;
  int64_t length;
  int sign;
  Direction direction;
  // Whether one line is spread over the threads. It changes no bit of the result.
  bool threaded = false;
  // The line is 2 * length real numbers, read as complex ones. Its spectrum has length + 1 elements.
  bool real = false;

  int64_t element_bytes() const { return direction == Direction::across ? steps->vector_bytes : steps->number_bytes; }
  // Room for one sequence, in whole cache lines.
  int64_t sequence_bytes() const { return (length * element_bytes() + 63) / 64 * 64; }
  Spec with(int64_t other_length, Direction other_direction) const {
    return {steps, other_length, sign, other_direction, threaded && other_direction == Direction::along};
  }

  bool operator==(const Spec&) const = default;
};

// Immutable, and safe from many threads.
class Transform {
 public:
  virtual ~Transform() = default;

  // Transforms `count` sequences and multiplies by `scale`. `out` is `in` itself, or does not overlap it.
  virtual void run(const Sequences& in, const Sequences& out, int64_t count, double scale,
                   std::byte* scratch) const = 0;

  size_t scratch_bytes() const { return scratch_bytes_; }
  size_t table_bytes() const { return table_bytes_; }

 protected:
  size_t scratch_bytes_ = 0;
  size_t table_bytes_ = 0;
};

// By the quickest method.
std::unique_ptr<Transform> make_transform(const Spec& spec);
// The same, from the most recently used ones. Their tables are kept within 256 MiB, the newest one's aside.
std::shared_ptr<const Transform> cached_transform(const Spec& spec);

// The methods. method.hpp says which lengths each one takes.
std::unique_ptr<Transform> make_mixed_radix(const Spec& spec);
std::unique_ptr<Transform> make_folded(const Spec& spec);
std::unique_ptr<Transform> make_four_step(const Spec& spec, int64_t first_length);
std::unique_ptr<Transform> make_bluestein(const Spec& spec, int64_t padded_length);
std::unique_ptr<Transform> make_real(const Spec& spec);

inline constexpr int64_t kPieceElements = 2048;
// Covers 0 to `length` with calls of run(begin, end), in parallel if `threaded`. It cuts at multiples of
// kPieceElements, and leaves no shorter piece.
void for_each_piece(int64_t length, bool threaded, FunctionRef<void(int64_t, int64_t)> run);

}  // namespace suanzi::cpu::fft
