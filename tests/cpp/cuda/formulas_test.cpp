// Every opcode and cast gives the CPU's bits. One program holds many, and each row of its output picks one.
#include <cmath>
#include <limits>
#include <random>

#include "cases.hpp"

namespace suanzi::cuda::test {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kSpecial[] = {0.0,   -0.0,  1,       -1,    2,      -2,     0.5,       3,          -2.5,
                               65520, 1e-40, -1e-310, 3e38,  -1e308, 0x1p31, -0x1p63,   0x1p64,     88.9,
                               -104,  710,   1e22,    255.5, -128.5, 7,      kInfinity, -kInfinity, NAN};
constexpr int64_t kSpecialCount = std::size(kSpecial), kPairs = kSpecialCount * kSpecialCount;

// A row for operand number `operand`: pairs of special values, then moderate numbers, then random bits.
Access operand_row(Case& one, DType dtype, int operand, int64_t columns) {
  std::mt19937_64 random(operand + 1);
  Access row = one.array(dtype, {columns}, [&](int64_t i) {
    if (i >= kPairs) return std::ldexp(static_cast<double>(random() >> 11) * 0x1p-52 - 1, static_cast<int>(i % 7));
    return kSpecial[(operand == 0 ? i : operand == 1 ? i / kSpecialCount : random() >> 1) % kSpecialCount];
  });
  Bytes& bytes = one.buffers.back();
  for (size_t i = bytes.size() / 4 * 3; i < bytes.size(); ++i) bytes[i] = static_cast<std::byte>(random());
  row.strides.insert(0, 0);
  return row;
}

// Finishes a case whose row r holds the value of instruction choices[r].
void store_choices(Case& one, const std::vector<int>& choices, int64_t columns) {
  one.program.shape = {std::ssize(choices), columns};
  const int row = one.load({kPositions, DType::int64, 0, {1, 0}});
  int result = choices[0];
  for (size_t r = 0; r < choices.size(); ++r) {
    const int is_row = one.apply(Opcode::equal, {row, one.scalar(DType::int64, static_cast<double>(r))});
    result = one.apply(Opcode::where, {is_row, choices[r], result});
  }
  one.kernel = MapKernel{one.program, one.array(one.result_dtype(), one.program.shape)};
}

void fill_with_opcodes(Case& one, DType dtype, const std::vector<Opcode>& opcodes, int64_t columns) {
  std::vector<int> operands, choices;
  operands.reserve(kMaxArity);
  for (int i = 0; i < kMaxArity; ++i) operands.push_back(one.load(operand_row(one, dtype, i, columns)));
  for (Opcode opcode : opcodes) {
    std::vector<int> used(operands.begin(), operands.begin() + traits_of(opcode).arity);
    if (opcode == Opcode::where) used[0] = one.cast(used[0], DType::boolean);
    // Bool and real results fit the operands' dtype exactly.
    const int value = one.apply(opcode, used);
    choices.push_back(result_type(opcode, dtype) == complex_type(dtype) ? value : one.cast(value, dtype));
    one.name += text_of(" ", traits_of(opcode).name);
  }
  store_choices(one, choices, columns);
}

TEST_F(Kernels, EveryOpcodeGivesTheCpusBits) {
  const int64_t columns = is_emulated() ? 1200 : 100'000;
  constexpr size_t kOpcodesInKernel = 16;
  for (int type = 0; type < kDTypeCount; ++type) {
    const auto dtype = static_cast<DType>(type);
    std::vector<std::vector<Opcode>> groups = {{}, {}};  // The first has those that make complex numbers.
    for (int number = 0; number < kOpcodeCount; ++number) {
      const auto opcode = static_cast<Opcode>(number);
      if (!accepts(opcode, dtype)) continue;
      if (has_kind(kInexact, dtype) && groups.back().size() == kOpcodesInKernel) groups.emplace_back();
      (traits_of(opcode).result == Result::complex ? groups.front() : groups.back()).push_back(opcode);
    }
    for (const auto& group : groups) {
      if (!group.empty()) fill_with_opcodes(add_case(dtype, " in rows of ", columns, ":"), dtype, group, columns);
    }
  }
  expect_the_cpus_results();
}

TEST_F(Kernels, EveryCastGivesTheCpusBits) {
  const int64_t columns = is_emulated() ? 1200 : 100'000;
  for (int type = 0; type < kDTypeCount; ++type) {
    const auto to = static_cast<DType>(type);
    Case& one = add_case("to ", to, " from each dtype in rows of ", columns);
    std::vector<int> choices;
    for (int from = 0; from < kDTypeCount; ++from) {
      const int value = one.cast(one.load(operand_row(one, static_cast<DType>(from), 0, columns)), to);
      choices.push_back(one.cast(value, compute_type(to)));
    }
    store_choices(one, choices, columns);
  }
  expect_the_cpus_results();
}

}  // namespace
}  // namespace suanzi::cuda::test
