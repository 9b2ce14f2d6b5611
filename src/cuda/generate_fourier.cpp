#include <cmath>

#include "core/layout.hpp"
#include "cuda/map_grid.hpp"
#include "cuda/program_builder.hpp"
#include "cuda/routines.hpp"
#include "ir/routine.hpp"
#include "plan/lower.hpp"

namespace suanzi::cuda {
namespace {

// A batch of transforms between dense arrays.
class FourierPlan {
 public:
  FourierPlan(Handle context, const Dims& lengths, int64_t batches, DType in, DType out)
      : plan_(new int(0), Destroy{context}) {
    cufft().create(plan_.get());
    cufft().set_auto_allocation(*plan_, 0);
    std::vector<long long> sizes(lengths.begin(), lengths.end());
    cufft().make_plan(*plan_, lengths.size(), sizes.data(), nullptr, 1, 1, library_type(in), nullptr, 1, 1,
                      library_type(out), batches, &work_bytes_, library_type(complex_type(in)));
  }

  size_t work_bytes() const { return work_bytes_; }

  // A complex operand with a real result is overwritten.
  void run(void* in, void* out, int sign, void* work, Stream stream) {
    const std::lock_guard lock(mutex_);
    cufft().set_stream(*plan_, stream);
    if (work_bytes_ > 0) cufft().set_work_area(*plan_, work);
    cufft().execute(*plan_, in, out, sign < 0 ? kNegativeExponent : kPositiveExponent);
  }

 private:
  struct Destroy {
    void operator()(const int* plan) const {
      clean_up([&] {
        const ContextScope scope(context);
        driver().synchronize_context();  // Queued transforms read the plan's tables.
        cufft().destroy(*plan);
      });
      delete plan;
    }

    Handle context;
  };

  std::unique_ptr<int, Destroy> plan_;
  size_t work_bytes_ = 0;
  std::mutex mutex_;
};

// cuFFT's real results are defined only for a Hermitian operand. See device/hermitian.cuh.
void generate_hermitian_copy(Sequence& sequence, const RoutineKernel& kernel, const Access& to) {
  const auto& [shape, in] = kernel.inputs[0];
  const int size = size_of(in.dtype);
  const MapGrid grid(shape, to, size, size, 4);
  KernelWriter writer(sequence, "hermitian.cuh");
  // Axes of length 1 may be in any order, and mirroring them changes nothing.
  Numbers mirrored;
  int last = 0;
  for (int axis : grid.axes()) {
    if (axis == shape.size() - 1) last = static_cast<int>(mirrored.size());
    mirrored.push_back(axis >= shape.size() - kernel.attributes[0] ? kernel.out.shape[axis] : 0);
  }
  std::string lengths;
  for (int64_t length : mirrored) lengths += writer.index(length) + ", ";
  writer.define("lengths", text_of("Point<Index, ", shape.size(), ">{", lengths, "}"));
  writer.define("in", writer.view(in, shape, grid.axes()));
  grid.finish(writer,
              text_of("[&](const auto& run) SUANZI_INLINED { return load_hermitian<", last, ">(run, lengths, in); }"));
}

void generate_scaling(Sequence& sequence, const Dims& shape, const Access& from, const Access& to, double factor) {
  ProgramBuilder builder{{shape}};
  const int value = builder.load(from);
  const int scale = builder.read_parameter(sequence.add_literal(factor), real_type(from.dtype));
  if (kind_of(from.dtype) == Kind::complex) {
    const auto scaled = [&](Opcode part) {
      return builder.apply(Opcode::multiply, {builder.apply(part, {value}), scale});
    };
    builder.apply(Opcode::complex, {scaled(Opcode::real), scaled(Opcode::imag)});
  } else {
    builder.apply(Opcode::multiply, {value, scale});
  }
  generate(sequence, lower_map(builder.program, to));
}

bool is_dense(const RoutineKernel::Argument& argument) {
  return cuda::is_dense(argument.access, argument.shape, all_axes(argument.shape.size()));
}

void generate_transform(Sequence& sequence, const RoutineKernel& kernel, bool must_copy) {
  const RoutineKernel::Argument &in = kernel.inputs[0], &out = kernel.out;
  const Dims& signal = kernel.routine == Routine::irfft ? out.shape : in.shape;
  Dims lengths;
  for (int axis = signal.size() - static_cast<int>(kernel.attributes[0]); axis < signal.size(); ++axis) {
    if (signal[axis] > 1 || axis == signal.size() - 1) lengths.push_back(signal[axis]);
  }
  const int64_t count = element_count(lengths);

  Access source = in.access;
  if (kernel.routine == Routine::irfft) {
    source = sequence.reserve_dense(source.dtype, in.shape);
    generate_hermitian_copy(sequence, kernel, source);
  } else if (must_copy || !is_dense(in)) {
    source = sequence.reserve_dense(source.dtype, in.shape);
    generate_copy(sequence, in.shape, in.access, source);
  }
  const bool is_staged = must_copy || !is_dense(out);
  const Access result = is_staged ? sequence.reserve_dense(out.access.dtype, out.shape) : out.access;

  const auto plan = std::make_shared<FourierPlan>(sequence.machine().context(), lengths, element_count(signal) / count,
                                                  source.dtype, result.dtype);
  const Access work = sequence.reserve(DType::uint8, static_cast<int64_t>(plan->work_bytes()));
  sequence.append([=, sign = static_cast<int>(kernel.attributes[1])](const Frame& frame) {
    plan->run(address_in(frame, source), address_in(frame, result), sign, address_in(frame, work), frame.stream);
  });

  const double factor = std::pow(static_cast<double>(count), -0.5 * static_cast<double>(kernel.attributes[2]));
  if (factor != 1) return generate_scaling(sequence, out.shape, result, out.access, factor);
  if (is_staged) generate_copy(sequence, out.shape, result, out.access);
}

}  // namespace

// cuFFT wants even real arrays aligned for a complex number.
void generate_fourier(Sequence& sequence, const RoutineKernel& kernel) {
  const Access &in = kernel.inputs[0].access, &out = kernel.out.access;
  generate_aligned(sequence, {in, out}, size_of(complex_type(in.dtype)),
                   [kernel](Sequence& steps, bool must_copy) { generate_transform(steps, kernel, must_copy); });
}

}  // namespace suanzi::cuda
