// Every formula file, in order. The others have no includes and no guard: a back end defines the vocabulary below in
// a namespace `formula`, and then reads them into it. They are C++17 and use no library.
//
// Each opcode is a function template `formula::<opcode>`. Its operands are of one type V, or Complex<V>. V holds
// lanes of one number type: a SIMD pack on the CPU, a plain scalar on a GPU. Bool operands arrive as uint8_t lanes
// of 0 or 1, except that `where` takes a mask first. Opcodes with a boolean result return a mask.
// Where `prepare_<opcode>(rest...)` exists, `<opcode>(first, prepared)` is the same function, so that a back end can
// study uniform operands once.
//
// The vocabulary. Every leaf is exact or correctly rounded, so all back ends give the same bits, NaNs' aside.
//   SUANZI_FORMULA           qualifies a function that is always inlined
//   SUANZI_OUTLINED          qualifies a function for a rare or long path, which need not be inlined
//   SUANZI_TABLE             qualifies a constant array for `lookup`
//   int8_t ... uint64_t      the integer types
//   Element<V>               the type of a lane
//   Like<T, V>               as many lanes as V, of type T
//   V(number)                that number in every lane
//   + - * /  & | ^ ~         as in C++; an int literal may stand on either side. Unary minus is for floats, and
//                            formulas never overflow a signed lane
//   << >>                    by an int or by a V, less than the lane's width
//   == != < <= > >=          give a mask, which has && || ! and serves all lanes of the same width
//   select(mask, a, b)       mask ? a : b
//   any(mask), all(mask)     over the lanes; they only choose between paths that agree on each lane
//   at_least(x, limit)       limit > x ? limit : x, so a NaN in x stays
//   at_most(x, limit)        limit < x ? limit : x
//   fma(a, b, c)             a * b + c, rounded once
//   square_root(x), magnitude(x), copy_sign(x, sign), is_nan(x)     on floats
//   round_down(x), round_up(x), round_even(x)                       on floats
//   times_power_of_two(x, n) for an integer n held in a V, with |n| <= 252 for float and 2044 for double. Rounded
//                            once, as by ldexp. Any other n gives some number, or NaN if x is NaN
//   convert<T>(x)            static_cast of each lane; a float must be in range for an integer T
//   reinterpret<T>(x)        the same bits as lanes of type T
//   multiply_low_words(a, b) the product of the low 32 bits of uint64_t lanes
//   lookup(table, index)     table[index % 32], for 32 doubles and unsigned lanes of the same width
//   float16_bits(x)          float lanes rounded to float16, as uint16_t lanes
//   float16_value(bits)      the reverse

// clang-format off
#include "math/numbers.inc"
#include "math/arithmetic.inc"
#include "math/complex_arithmetic.inc"
#include "math/products.inc"
#include "math/cast.inc"
#include "math/random.inc"
#include "math/coefficients.inc"
#include "math/exponential.inc"
#include "math/elu.inc"
#include "math/logarithm.inc"
#include "math/trigonometric.inc"
#include "math/division.inc"
#include "math/pow.inc"
#include "math/erf.inc"
#include "math/gamma.inc"
#include "math/complex_functions.inc"
#include "math/complex_pow.inc"
// clang-format on
