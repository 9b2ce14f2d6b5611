#pragma once

#include <cstddef>

#include "math/opcode.hpp"
#include "suanzi/dtype.hpp"

// The precompiled SIMD steps that the tile interpreter strings together. Lookups return code for the best target
// that this processor runs.
namespace suanzi::cpu {

// Computes `count` elements, of any number, and touches no byte past them. Operands are dense arrays at any
// alignment, complex ones interleaved. Where bit i of `uniform` is set, in[i] is a single element that stands for
// all. `out` may equal an array operand with the same element size. A bool operand is true when its byte is not zero;
// a bool result is 0 or 1. Where bit kMaxArity + i is set, in[i] is part of a long pass over memory, and is prefetched.
using Step = void (*)(void* out, const void* const* in, unsigned uniform, size_t count);

// Requires accepts(opcode, operands).
Step elementwise_step(Opcode opcode, DType operands);

// Any two different dtypes, rounded once. Floats saturate to integers with NaN as 0, integers wrap to narrower
// ones, and complex numbers lose their imaginary part, except towards bool.
Step cast_step(DType from, DType to);

// Steps that give the same bits as several, or null where there is none.

// Widens its operands to float32, applies the formula, and rounds to `half`. With parameters, all operands but the
// first are uniform, and float32 already.
Step half_step(Opcode opcode, DType half, bool has_parameters);
// Its third operand where `less` or `less_equal` holds of the first two, and otherwise its fourth.
Step choice_step(Opcode comparison, DType dtype);
// Casts both operands to bool, and applies minimum, maximum or not_equal.
Step logical_step(Opcode opcode, DType operands);
// The square or the cube of multiply_add.
Step affine_power_step(int degree, DType dtype);
// Casts its first operand to float32, and dequantises that.
Step dequantize_step(DType codes);

}  // namespace suanzi::cpu
