#include <algorithm>

#include "core/layout.hpp"
#include "cuda/map_grid.hpp"
#include "cuda/program_text.hpp"

namespace suanzi::cuda {
namespace {

std::string mode_name(PadMode mode) {
  constexpr const char* kNames[] = {"constant", "reflect", "symmetric", "edge", "wrap"};
  return text_of("PadMode::", kNames[static_cast<int>(mode)]);
}

// After how many elements a padded axis repeats.
int64_t period_of(PadMode mode, int64_t length) {
  if (mode == PadMode::reflect) return std::max<int64_t>(2 * length - 2, 1);
  return mode == PadMode::symmetric ? 2 * length : length;
}

// Whether some padding reaches past the first image of its axis.
bool repeats(const PadKernel& kernel) {
  if (kernel.mode == PadMode::constant || kernel.mode == PadMode::edge) return false;
  for (int axis = 0; axis < kernel.in_shape.size(); ++axis) {
    const int64_t length = kernel.in_shape[axis], before = kernel.before[axis];
    const int64_t widest = std::max(before, kernel.out_shape[axis] - length - before);
    if (widest > length - (kernel.mode == PadMode::reflect ? 1 : 0)) return true;
  }
  return false;
}

}  // namespace

void generate(Sequence& sequence, const PadKernel& kernel) {
  const Access in = as_bits(kernel.in);
  const MapGrid grid(kernel.out_shape, as_bits(kernel.out), size_of(in.dtype), size_of(in.dtype), kMovedElements / 2);
  KernelWriter writer(sequence, "pad.cuh");

  const bool periodic = repeats(kernel);
  std::string axes;
  for (int axis : grid.axes()) {
    const int64_t length = kernel.in_shape[axis], before = kernel.before[axis], period = period_of(kernel.mode, length);
    if (periodic) writer.reaches(kernel.out_shape[axis] + period);
    axes += text_of("{",
                    comma_list(writer.index(length), writer.index(periodic ? period - before % period : -before),
                               periodic ? writer.divisor(period) : "{}"),
                    "}, ");
  }
  writer.line("const PaddedAxis<", comma_list(mode_name(kernel.mode), flag(periodic)), ", Index> axes[] = {", axes,
              "};");

  std::string fill = text_of(type_name(in.dtype), "{}");
  if (kernel.mode == PadMode::constant) {
    const Access* in_memory = std::get_if<Access>(&kernel.fill);
    fill = in_memory != nullptr ? writer.view(as_bits(*in_memory), {}, {kNewAxis}) + ".read(0)"
                                : writer.parameter(std::get<int>(kernel.fill), in.dtype);
  }
  writer.define("fill", fill);
  writer.define("in", writer.view(in, kernel.in_shape, grid.axes()));
  grid.finish(writer, "[&](const auto& run) SUANZI_INLINED { return load_padded(run, axes, in, fill); }");
}

void generate(Sequence& sequence, const UnpadKernel& kernel) {
  constexpr int64_t kLongestPlainSum = 32;
  constexpr int kWidestRun = 4;
  const AxisList axes = memory_order(kernel.out.strides);
  KernelWriter writer(sequence, "unpad.cuh");
  std::string folded;
  double most_copies = 1;
  for (int axis : axes) {
    const int64_t length = kernel.out_shape[axis], padded = kernel.in_shape[axis];
    const bool is_edge = kernel.mode == PadMode::edge;
    const int64_t period = period_of(kernel.mode, length);
    writer.reaches(padded + period);
    folded += text_of(", FoldedAxis<", mode_name(padded == length ? PadMode::constant : kernel.mode), ", Index>{",
                      comma_list(writer.index(length), writer.index(padded), writer.index(period),
                                 writer.index(is_edge ? kernel.before[axis] : kernel.before[axis] % period)),
                      "}");
    most_copies *= static_cast<double>(is_edge ? padded - length + 1 : ceil_divide(padded, length));
  }

  // A long sum of single precision is kept in double.
  const DType dtype = kernel.out.dtype;
  DType sum = compute_type(dtype);
  if (most_copies > kLongestPlainSum) sum = kind_of(dtype) == Kind::complex ? DType::complex128 : DType::float64;
  const auto converter = [](DType from, DType to) {
    return text_of("[](", type_name(from), " x) SUANZI_INLINED { return ", cast_text("x", from, to), "; }");
  };
  Numbers runs = lengths_of(kernel.out_shape, axes);
  const int width = runs.back() > 2 ? std::min(kWidestAccess / size_of(dtype), kWidestRun) : 1;
  runs.back() = ceil_divide(runs.back(), width);
  writer.line("unpad<", width, ">(",
              comma_list("block", writer.shape(runs), writer.view(kernel.in, kernel.in_shape, axes),
                         writer.view(kernel.out, kernel.out_shape, axes), identity_of(Opcode::add, sum),
                         converter(dtype, sum), converter(sum, dtype)),
              folded, ");");
  writer.finish(ceil_divide(product(runs), kThreads));
}

}  // namespace suanzi::cuda
