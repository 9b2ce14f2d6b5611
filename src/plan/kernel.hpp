#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "math/opcode.hpp"
#include "suanzi/dims.hpp"
#include "suanzi/dtype.hpp"
#include "suanzi/padding.hpp"

// What the planner asks of a back end, in terms that suit any device. No kernel is empty, and none holds an address.
// A kernel's output overlaps none of its inputs, with one exception: a map may store exactly where it loads.
namespace suanzi {

// Stands for memory in which each int64 element holds its own position.
inline constexpr int kPositions = -1;

// The element at index i is buffers[buffer][offset + dot(i, strides)], counted in elements of `dtype`. Strides may be
// zero or negative, except that an output never overlaps itself. A buffer is aligned for its real type only.
struct Access {
  int buffer;
  DType dtype;
  int64_t offset;
  Dims strides;
};

struct Instruction {
  enum class Kind : uint8_t { load, parameter, cast, elementwise };

  Kind kind;
  DType dtype;  // of the result
  // The index into the program's loads, or into the frame's parameters.
  int source = 0;
  Opcode opcode = {};
  // Earlier instructions: one for a cast, or as many as the opcode takes.
  std::array<int, kMaxArity> operands = {};
};

inline int operand_count(const Instruction& instruction) {
  if (instruction.kind == Instruction::Kind::elementwise) return traits_of(instruction.opcode).arity;
  return instruction.kind == Instruction::Kind::cast ? 1 : 0;
}

// Values computed for each index of `shape`. Axes that can merge are merged, and there is at least one.
struct Program {
  Dims shape;
  std::vector<Access> loads;
  std::vector<Instruction> instructions;
};

// Stores a program's last value. The axes are in the order of the output's strides, largest first.
struct MapKernel {
  Program program;
  Access out;
};

// Combines a program's last value along `axes`, where the output's strides are 0. The axes are in the order of the
// largest load's strides. Float sums are pairwise or better, and the order depends on the kernel alone.
struct ReduceKernel {
  Program program;
  Access out;
  uint32_t axes;
  Opcode combine;  // add, multiply, maximum or minimum
};

// Running sums along `axis`, as accurate as pairwise ones.
struct ScanKernel {
  Dims shape;
  int axis;
  Access in;
  Access out;
};

// Neighbouring axes without padding are merged where strides allow. In wrap mode an axis may end early.
struct PadKernel {
  Dims in_shape;
  Dims out_shape;
  Dims before;
  PadMode mode;
  Access in;
  Access out;
  // The constant mode's value: a parameter's index, or one element of memory.
  std::variant<int, Access> fill;
};

// The adjoint of padding in a mode other than constant: each element of `out` is the sum of its copies in `in`, which
// has the padded shape. The order of a sum follows from the shapes alone. Axes are merged as for padding.
struct UnpadKernel {
  Dims in_shape;
  Dims out_shape;
  Dims before;
  PadMode mode;
  Access in;
  Access out;
};

// out[batch..., m, n] = a[batch..., m, k] times b[batch..., k, n]. Each access has the batch axes and then its two.
struct MatmulKernel {
  Dims batch;
  int64_t m, n, k;
  Access a;
  Access b;
  Access out;
  // Adds to `out`, one matrix with dense rows or columns. Only the body of a BlockKernel asks for it.
  bool accumulates = false;
};

// For each index i of `shape`, moves an element between values[i] and the table's element at i plus
// the sum of selector[i] * stride. A negative selector counts from the end of its `length`. One out of range throws
// out_of_range before anything is written. Where selectors repeat, the outcome is that of going in row-major order.
struct IndexedKernel {
  enum class Action : uint8_t { gather, assign, add };
  struct Selector {
    Access access;  // int64
    int64_t length;
    int64_t stride;
  };

  Action action;  // `add` never has a half type or bool
  Dims shape;
  Access table;
  Access values;
  std::vector<Selector> selectors;
};

// Writes the row-major positions of a mask's true elements as int64, and never more than `count` of them.
struct NonzeroKernel {
  Dims shape;
  Access mask;
  int64_t count;
  Access out;
};

enum class Routine : uint8_t;

// ir/routine.hpp says what each routine does. Its arguments have their nodes' shapes, and inputs may be empty.
struct RoutineKernel {
  struct Argument {
    Dims shape;
    Access access;
  };

  Routine routine;
  std::vector<int64_t> attributes;
  std::vector<Argument> inputs;
  Argument out;
};

struct Problem;

// Runs a plan of its own on one block of points after another. Only the CPU is asked for it.
struct BlockKernel {
  // It moves on by so many elements with each block, or with each share of the blocks.
  struct Argument {
    Access access;
    int64_t per_block;
    int64_t per_share;
  };

  int64_t blocks;
  int64_t shares;
  std::shared_ptr<const Problem> body;
  std::shared_ptr<const Problem> last_body;  // null unless the last block is shorter
  std::vector<Argument> inputs;
  // One that moves with each share is a dense sum, and an input too. It starts at zero.
  std::vector<Argument> outputs;
};

using Kernel = std::variant<MapKernel, ReduceKernel, ScanKernel, PadKernel, UnpadKernel, MatmulKernel, IndexedKernel,
                            NonzeroKernel, RoutineKernel, BlockKernel>;

// Throws IndexedKernel's error.
[[noreturn]] void refuse_index(int64_t index, int64_t length);

}  // namespace suanzi
