#include "core/layout.hpp"
#include "cuda/kernel_writer.hpp"
#include "cuda/program_builder.hpp"
#include "cuda/routines.hpp"
#include "ir/routine.hpp"
#include "suanzi/tensor.hpp"

namespace suanzi::cuda {

void generate_eig(Sequence& sequence, const RoutineKernel& kernel) {
  const auto& [shape, a] = kernel.inputs[0];
  const int64_t n = shape.back(), count = element_count(shape) / (n * n);
  if (n < sequence.limits().smallest_eig) return generate_on_host(sequence, kernel);

  const bool has_vectors = kernel.attributes[0] != 0;
  Access matrices = sequence.reserve_dense(a.dtype, shape);
  std::swap(matrices.strides[shape.size() - 2], matrices.strides.back());
  generate_copy(sequence, shape, a, matrices);
  ProgramBuilder builder{{{count * n * n}}};
  builder.apply(Opcode::isfinite, {builder.load(with_strides(matrices, {1}))});
  generate_requirement(sequence, builder.program, "a has an entry that is not finite");

  const DType complex = complex_type(a.dtype);
  const int type = library_type(a.dtype), value_type = library_type(complex);
  const int job = has_vectors ? kWithVectors : kWithoutVectors;
  size_t device_bytes = 0, host_bytes = 0;
  sequence.machine().solver().use(nullptr, [&](Handle handle) {
    cusolver().eig_bytes(handle, nullptr, kWithoutVectors, job, n, type, nullptr, n, value_type, nullptr, type, nullptr,
                         1, type, nullptr, n, type, &device_bytes, &host_bytes);
  });
  const Access values = sequence.reserve(complex, count * n);
  const Access vectors = sequence.reserve(a.dtype, has_vectors ? count * n * n : 0);
  const Access work = sequence.reserve(DType::uint8, static_cast<int64_t>(device_bytes));
  const Access outcome = sequence.reserve(DType::int32, 1);
  sequence.append([=, &machine = sequence.machine()](const Frame& frame) {
    std::vector<std::byte> host_work(host_bytes);
    for (int64_t i = 0; i < count; ++i) {
      machine.solver().use(frame.stream, [&](Handle handle) {
        cusolver().eig(handle, nullptr, kWithoutVectors, job, n, type, address_in(frame, matrices, i * n * n), n,
                       value_type, address_in(frame, values, i * n), type, nullptr, 1, type,
                       has_vectors ? address_in(frame, vectors, i * n * n) : nullptr, n, type, address_in(frame, work),
                       device_bytes, host_work.data(), host_bytes, address_in<int>(frame, outcome));
      });
      int unconverged = 0;
      read_back(frame, outcome, 1, &unconverged);
      if (unconverged != 0) fail(ErrorKind::not_converged, "the QR algorithm did not converge");
    }
  });

  // See device/eig.cuh.
  const AxisList axes = all_axes(shape.size());
  Numbers pairs = lengths_of(shape, axes);
  pairs[pairs.size() - 2] = 1;
  KernelWriter writer(sequence, "eig.cuh");
  writer.reaches(count * n * n);
  writer.line("arrange_eigenpair<", flag(has_vectors), ">(",
              comma_list("block", writer.shape(pairs), writer.pointer(values, type_name(complex)),
                         writer.pointer(vectors, type_name(a.dtype)),
                         writer.parameter(sequence.add_literal(kEigAnchor), real_type(a.dtype)),
                         writer.view(kernel.out.access, kernel.out.shape, axes)),
              ");");
  writer.finish(count * n);
}

}  // namespace suanzi::cuda
