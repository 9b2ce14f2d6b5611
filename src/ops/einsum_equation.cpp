#include "ops/einsum_equation.hpp"

#include <string>

#include "core/fail.hpp"

namespace suanzi {
namespace {

constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  fail(ErrorKind::invalid_argument, parts...);
}

std::string name_of_label(int64_t label) {
  return label < kLetterCount ? text_of("label '", kLetters.substr(label, 1), "'") : "an axis of '...'";
}

// The subscripts of one operand, or of the output, as written.
struct Subscripts {
  Dims letters;
  int ellipsis = -1;  // the number of letters before it, if there is one

  Dims labels(int ellipsis_rank) const {
    Dims labels = letters;
    for (int axis = 0; axis < ellipsis_rank; ++axis) labels.insert(ellipsis, kLetterCount + axis);
    return labels;
  }
};

Subscripts read_subscripts(std::string_view text) {
  Subscripts subscripts;
  for (size_t i = 0; i < text.size(); ++i) {
    if (const size_t letter = kLetters.find(text[i]); letter != std::string_view::npos) {
      if (subscripts.letters.size() == kMaxRank) refuse("a term has more labels than the ", kMaxRank, " axes allowed");
      subscripts.letters.push_back(static_cast<int64_t>(letter));
    } else if (text.substr(i).starts_with("...")) {
      if (subscripts.ellipsis >= 0) refuse("a term has '...' twice, but may have it once");
      subscripts.ellipsis = subscripts.letters.size();
      i += 2;
    } else if (text[i] != ' ') {
      const bool printable = text[i] > ' ' && text[i] <= '~';
      refuse("the equation has ",
             printable ? text_of("a stray '", text.substr(i, 1), "'") : text_of("byte ", static_cast<uint8_t>(text[i])),
             ", but takes only letters, spaces, '...', commas between operands and one '->'");
    }
  }
  return subscripts;
}

std::vector<Subscripts> read_inputs(std::string_view text) {
  std::vector<Subscripts> inputs;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(',', start), text.size());
    inputs.push_back(read_subscripts(text.substr(start, end - start)));
    start = end + 1;
  }
  return inputs;
}

Dims labels_of_operand(const Subscripts& subscripts, const Dims& shape, size_t position) {
  const int unlabelled = shape.size() - subscripts.letters.size();
  if (unlabelled < 0 || (unlabelled > 0 && subscripts.ellipsis < 0)) {
    fail(ErrorKind::dimensions_mismatch, "operand ", position, " has shape ", shape, ", but the equation gives it ",
         subscripts.letters.size(), " labels; each axis needs a label or '...'");
  }
  return subscripts.labels(unlabelled);
}

// A length of 1 stretches to match another operand, but not to match another axis of the same one.
LabelLengths lengths_of(const std::vector<Dims>& inputs, std::span<const Tensor> operands) {
  LabelLengths lengths;
  lengths.fill(1);
  std::array<size_t, kLabelCount> source = {};
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Dims &labels = inputs[i], &shape = operands[i].shape();
    for (int axis = 0; axis < labels.size(); ++axis) {
      const int64_t label = labels[axis];
      if (shape[axis] != shape[std::find(labels.begin(), labels.end(), label) - labels.begin()]) {
        fail(ErrorKind::dimensions_mismatch, "operand ", i, " has shape ", shape, ", but its axes with ",
             name_of_label(label), " must be equally long");
      }
      if (shape[axis] == 1) continue;
      if (lengths[label] != 1 && lengths[label] != shape[axis]) {
        fail(ErrorKind::dimensions_mismatch, name_of_label(label), " has length ", lengths[label], " in operand ",
             source[label], " of shape ", operands[source[label]].shape(), " and ", shape[axis], " in operand ", i,
             " of shape ", shape, ", but the lengths must be equal or 1");
      }
      lengths[label] = shape[axis];
      source[label] = i;
    }
  }
  return lengths;
}

using LabelCounts = std::array<int, kLabelCount>;

// The ellipsis, then the letters that appear once, in the order of ASCII.
Subscripts implicit_output(const LabelCounts& uses) {
  Subscripts output{.ellipsis = 0};
  for (int letter = 0; letter < kLetterCount; ++letter) {
    if (uses[letter] == 1) output.letters.push_back(letter);
  }
  return output;
}

void check_output(const Subscripts& output, const LabelCounts& uses, int ellipsis_rank) {
  if (ellipsis_rank > 0 && output.ellipsis < 0) {
    refuse("the operands' '...' stands for ", ellipsis_rank, " axes, so the output needs '...' too");
  }
  for (int64_t letter : output.letters) {
    if (uses[letter] == 0) refuse("the output has ", name_of_label(letter), ", which no operand has");
    if (std::count(output.letters.begin(), output.letters.end(), letter) > 1) {
      refuse("the output repeats ", name_of_label(letter), ", but may have each label once");
    }
  }
}

}  // namespace

Equation parse_equation(std::string_view text, std::span<const Tensor> operands) {
  const size_t arrow = text.find("->");
  const std::vector<Subscripts> inputs = read_inputs(text.substr(0, arrow));
  if (inputs.size() != operands.size()) {
    refuse("the equation is for ", inputs.size(), " operands, but was given ", operands.size());
  }

  Equation equation;
  LabelCounts uses = {};
  int ellipsis_rank = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    equation.inputs.push_back(labels_of_operand(inputs[i], operands[i].shape(), i));
    for (int64_t label : equation.inputs.back()) ++uses[label];
    ellipsis_rank = std::max(ellipsis_rank, operands[i].ndim() - inputs[i].letters.size());
  }
  equation.lengths = lengths_of(equation.inputs, operands);

  const Subscripts output =
      arrow == std::string_view::npos ? implicit_output(uses) : read_subscripts(text.substr(arrow + 2));
  check_output(output, uses, ellipsis_rank);
  equation.output = output.labels(ellipsis_rank);
  return equation;
}

}  // namespace suanzi
