// Any text is refused with an error, or else gives the sums that a plain loop gives.

#include <algorithm>
#include <map>
#include <string>

#include "choices.hpp"
#include "suanzi/suanzi.hpp"

using namespace suanzi;

namespace {

// For an equation of letters alone, which einsum has accepted: the sum of all the elements of its result.
int64_t total_by_loop(const std::string& inputs, const std::vector<Tensor>& operands, std::map<char, int64_t> lengths) {
  std::map<char, int64_t> at;
  for (const auto& [label, length] : lengths) {
    if (length == 0) return 0;
    at[label] = 0;
  }
  for (int64_t total = 0;;) {
    int64_t product = 1;
    const char* label = inputs.c_str();
    for (const Tensor& operand : operands) {
      int64_t position = 0;
      for (int64_t length : operand.shape()) position = position * length + at[*label++] % length;
      product *= position % 3 - 1 + (position == 1);
      ++label;
    }
    total += product;
    auto digit = at.begin();
    for (; digit != at.end() && ++digit->second == lengths[digit->first]; ++digit) digit->second = 0;
    if (digit == at.end()) return total;
  }
}

}  // namespace

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Choices choices(data, size);
  std::string equation;
  for (int64_t left = choices.below(40); left > 0; --left) {
    if (choices.rarely()) {
      equation += choices.among<std::string>({"...", "->", " ", std::string(1, static_cast<char>(choices.byte()))});
    } else {
      equation += choices.among({'a', 'b', 'c', 'd', 'e', 'Z', ',', ','});
    }
  }
  // The operands mostly fit their terms, or little beyond the parser would be reached.
  const DType dtype = choices.among({DType::int64, DType::float64, DType::complex128});
  const std::string inputs = equation.substr(0, equation.find("->"));
  std::map<char, int64_t> lengths, used;
  std::vector<Tensor> operands;
  double work = 1;
  for (size_t start = 0, end = 0; start <= inputs.size(); start = end + 1) {
    end = std::min(inputs.find(',', start), inputs.size());
    Dims shape;
    int64_t count = 1;
    for (char label : inputs.substr(start, end - start)) {
      if (label == ' ' || (label == '.' && choices.below(2) == 0) || shape.size() == kMaxRank) continue;
      if (!lengths.contains(label))
        work *= static_cast<double>(lengths[label] = choices.among({2, 3, 1, 2, 3, 4, 2, 0}));
      shape.push_back(choices.rarely() ? choices.below(3) : lengths[label]);
      if (shape.back() != 1 || !used.contains(label)) used[label] = shape.back();
      count *= shape.back();
    }
    if (count > 4096 || work > 4096) return 0;
    const Tensor positions = arange(0, count);
    operands.push_back(reshape(astype(remainder(positions, 3) - 1 + equal(positions, 1), dtype), shape));
  }
  if (choices.rarely()) operands.pop_back();

  try {
    const auto total = astype(sum(einsum(equation, operands)), DType::int64).item().as<int64_t>();
    if (inputs.find_first_of(". ") == std::string::npos) REQUIRE(total == total_by_loop(inputs, operands, used));
  } catch (const Error& error) {
    REQUIRE(error.kind() == ErrorKind::invalid_argument || error.kind() == ErrorKind::dimensions_mismatch);
  }
  return 0;
}
