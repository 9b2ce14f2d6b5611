#include "cuda/kernel_writer.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <numeric>

#include "core/layout.hpp"
#include "core/small_vector.hpp"

namespace suanzi::cuda {
namespace {

// A kernel's argument holds 32,764 bytes at most.
constexpr size_t kMaxWords = 4095;

struct Launch {
  void operator()(const Frame& frame) const {
    SmallVector<int64_t, 128> argument(words.size());
    std::copy(words.begin(), words.end(), argument.begin());
    for (const auto [word, buffer] : addresses)
      argument[word] += reinterpret_cast<int64_t>(buffer_start(frame, buffer));
    for (const auto [word, source] : parameters) std::memcpy(&argument[word], &frame.parameters[source], sizeof(Cell));
    for (int64_t& done = argument[0]; done < blocks; done += blocks_in_grid) {
      kernel->launch(std::min(blocks - done, blocks_in_grid), argument.data(), frame.stream);
    }
  }

  std::shared_ptr<const CompiledKernel> kernel;
  int64_t blocks;
  int64_t blocks_in_grid;
  Numbers words;
  std::vector<KernelWriter::Binding> addresses;
  std::vector<KernelWriter::Binding> parameters;
};

// Fills in the multiplier and the shift that follow a divisor.
void complete_divisor(int64_t* words, int index_bits) {
  const auto divisor = static_cast<uint64_t>(words[0]);
  const int shift = std::bit_width(divisor - 1);
  words[1] = static_cast<int64_t>((__uint128_t{(uint64_t{1} << shift) - divisor} << index_bits) / divisor + 1);
  words[2] = shift;
}

}  // namespace

AxisList all_axes(int rank) {
  AxisList axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

AxisList memory_order(const Dims& strides) {
  const Dims axes = axes_by_stride(strides);
  return {axes.begin(), axes.end()};
}

AxisList joined(AxisList first, const AxisList& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Numbers lengths_of(const Dims& shape, const AxisList& axes) {
  Numbers lengths;
  for (int axis : axes) lengths.push_back(axis == kNewAxis ? 1 : shape[axis]);
  return lengths;
}

Numbers strides_of(const Access& access, const AxisList& axes) {
  Numbers strides;
  for (int axis : axes) strides.push_back(axis == kNewAxis ? 0 : access.strides[axis]);
  return strides;
}

int64_t product(const Numbers& lengths) {
  int64_t result = 1;
  for (int64_t length : lengths) result *= length;
  return result;
}

bool is_dense(const Access& access, const Dims& shape, const AxisList& axes) {
  int64_t expected = 1;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    if (*axis == kNewAxis || shape[*axis] == 1) continue;
    if (access.strides[*axis] != expected) return false;
    expected *= shape[*axis];
  }
  return true;
}

std::string_view type_name(DType dtype) {
  constexpr std::string_view kNames[kDTypeCount] = {
      "uint8_t",  "int8_t",   "int16_t",  "int32_t", "int64_t", "uint8_t",        "uint16_t",       "uint32_t",
      "uint64_t", "uint16_t", "uint16_t", "float",   "double",  "Complex<float>", "Complex<double>"};
  return kNames[static_cast<int>(dtype)];
}

Access as_bits(Access access) {
  constexpr DType kBySize[] = {DType::uint8, DType::uint16, DType::uint32, DType::int64};
  if (kind_of(access.dtype) != Kind::complex) {
    access.dtype = kBySize[std::countr_zero(static_cast<unsigned>(size_of(access.dtype)))];
  }
  return access;
}

std::string KernelWriter::word(int64_t value) {
  words_.push_back(value);
  return text_of("words.at[", words_.size() - 1, "]");
}

std::string KernelWriter::index(int64_t value) {
  reaches(std::abs(value));
  return text_of("Index(", word(value), ")");
}

std::string KernelWriter::divisor(int64_t value) {
  divisors_.push_back(static_cast<int>(words_.size()));
  const std::string divisor = index(value), multiplier = index(0), shift = index(0);
  return text_of("{", comma_list(divisor, multiplier, shift), "}");
}

std::string KernelWriter::shape(const Numbers& lengths) {
  std::string text = text_of("Shape<Index, ", lengths.size(), ">{", index(product(lengths)), ", {");
  for (int64_t length : lengths) text += divisor(length) + ", ";
  return text + "}}";
}

std::string KernelWriter::parameter(int source, DType dtype) {
  int64_t cell[2] = {};
  if (source < 0) {
    sequence_.literal_at(source).store(dtype, cell);
  } else {
    parameters_.push_back({static_cast<int>(words_.size()), source});
  }
  const std::string low = word(cell[0]), high = word(cell[1]);
  return text_of("parameter<", type_name(dtype), ">(", comma_list(low, high), ")");
}

std::string KernelWriter::pointer(const Access& access, std::string_view type) {
  addresses_.push_back({static_cast<int>(words_.size()), access.buffer});
  return text_of("pointer<", type, ">(", word(access.offset * size_of(access.dtype)), ")");
}

std::string KernelWriter::strides(const Access& access, const Dims& shape, const AxisList& axes) {
  const Numbers lengths = lengths_of(shape, axes), strides = strides_of(access, axes);
  std::string text = text_of("Point<Index, ", axes.size(), ">{");
  int64_t extent = 0;
  for (size_t i = 0; i < axes.size(); ++i) {
    extent += (lengths[i] - 1) * std::abs(strides[i]);
    const bool is_structure = axes[i] == kNewAxis || (i + 1 == axes.size() && (strides[i] == 0 || strides[i] == 1));
    text += text_of(is_structure ? text_of(strides[i]) : index(lengths[i] > 1 ? strides[i] : 0), ", ");
  }
  reaches(extent);
  return text + "}";
}

std::string KernelWriter::view(const Access& access, const Dims& shape, const AxisList& axes, bool flat) {
  const std::string steps = strides(access, shape, axes);
  if (access.buffer == kPositions) {
    return text_of("Positions<Index, ", axes.size(), ">{", comma_list(word(access.offset), steps), "}");
  }
  const int64_t step = strides_of(access, axes).back();
  const char* spacing = flat && is_dense(access, shape, axes) ? "dense"
                        : step == 1                           ? "unit"
                        : step == 0                           ? "zero"
                                                              : "any";
  const std::string_view type = type_name(access.dtype);
  return text_of("View<", type, ", Spacing::", spacing, ", Index, ", axes.size(), ">{",
                 comma_list(pointer(access, type), steps), "}");
}

void KernelWriter::reaches(int64_t magnitude) { largest_ = std::max(largest_, magnitude); }

std::string KernelWriter::define(std::string_view name, std::string_view value) {
  line("const auto ", name, " = ", value, ";");
  return std::string(name);
}

void KernelWriter::finish(int64_t blocks) {
  if (words_.size() > kMaxWords) {
    fail(ErrorKind::invalid_argument, "a GPU kernel takes ", kMaxWords, " sizes, strides and scalars, not ",
         words_.size());
  }
  const Limits limits = sequence_.limits();
  const int index_bits = std::max(largest_, blocks) > limits.narrow_index ? 64 : 32;
  for (int word : divisors_) complete_divisor(&words_[word], index_bits);
  const std::string source = text_of("#include \"cuda/device/", header_, "\"\nusing namespace suanzi::cuda::device;\n",
                                     "extern \"C\" __global__ void __launch_bounds__(", kThreads, ") ", kKernelName,
                                     "(const Words<", words_.size(), "> words) {\n  using Index = int", index_bits,
                                     "_t;\n  const Index block = words.at[0] + blockIdx.x;\n", body_, "}\n");
  sequence_.append(Launch{sequence_.machine().kernels().find_or_compile(source), blocks, limits.blocks_in_grid, words_,
                          addresses_, parameters_});
}

}  // namespace suanzi::cuda
