#include <climits>
#include <cmath>

#include "core/layout.hpp"
#include "cuda/kernel_writer.hpp"
#include "cuda/program_builder.hpp"
#include "cuda/routines.hpp"
#include "plan/lower.hpp"
#include "suanzi/tensor.hpp"

namespace suanzi::cuda {
namespace {

// Dense column-major copies: `count` matrices [n, n], which become their factors, and as many [n, columns], which
// become the solutions.
struct Systems {
  int64_t count, n, columns;
  Access matrices, sides;
};

// Scratch memory with the address of each matrix.
Access generate_addresses(Sequence& sequence, const Access& first, int64_t count, int64_t elements) {
  const Access addresses = sequence.reserve(DType::int64, count);
  KernelWriter writer(sequence, "access.cuh");
  writer.define("i", "block * suanzi::cuda::kThreads + Index(threadIdx.x)");
  writer.line("if (i < ", writer.index(count), ") ", writer.pointer(addresses, "char*"),
              "[i] = ", writer.pointer(first, "char"), " + i * ", writer.word(elements * size_of(first.dtype)), ";");
  writer.finish(ceil_divide(count, kThreads));
  return addresses;
}

// cuBLAS takes all the systems at once.
void generate_together(Sequence& sequence, const Systems& systems) {
  const int count = static_cast<int>(systems.count), n = static_cast<int>(systems.n);
  const int columns = static_cast<int>(systems.columns);
  const Access matrices = generate_addresses(sequence, systems.matrices, count, systems.n * n);
  const Access sides = generate_addresses(sequence, systems.sides, count, systems.n * columns);
  const Access pivots = sequence.reserve(DType::int32, systems.count * n);
  const Access outcomes = sequence.reserve(DType::int32, count);
  const Cublas& blas = cublas();
  const std::pair<const decltype(blas.factor_float32)&, const decltype(blas.solve_float32)&> by_dtype[] = {
      {blas.factor_float32, blas.solve_float32},
      {blas.factor_float64, blas.solve_float64},
      {blas.factor_complex64, blas.solve_complex64},
      {blas.factor_complex128, blas.solve_complex128}};
  const auto entries = by_dtype[static_cast<int>(systems.sides.dtype) - static_cast<int>(DType::float32)];
  sequence.append([=, &machine = sequence.machine()](const Frame& frame) {
    machine.blas().use(frame.stream, [&](Handle handle) {
      int bad_argument = 0;  // The status says so too.
      entries.first(handle, n, address_in<void*>(frame, matrices), n, address_in<int>(frame, pivots),
                    address_in<int>(frame, outcomes), count);
      entries.second(handle, kAsStored, n, columns, address_in<void*>(frame, matrices), n,
                     address_in<int>(frame, pivots), address_in<void*>(frame, sides), n, &bad_argument, count);
    });
  });
}

// cuSOLVER spreads each system over the whole GPU.
void generate_one_by_one(Sequence& sequence, const Systems& systems) {
  const int64_t n = systems.n;
  const int type = library_type(systems.sides.dtype);
  size_t device_bytes = 0, host_bytes = 0;
  sequence.machine().solver().use(nullptr, [&](Handle handle) {
    cusolver().factor_bytes(handle, nullptr, n, n, type, nullptr, n, type, &device_bytes, &host_bytes);
  });
  const Access work = sequence.reserve(DType::uint8, static_cast<int64_t>(device_bytes));
  const Access pivots = sequence.reserve(DType::int64, n), outcome = sequence.reserve(DType::int32, 1);
  sequence.append([=, &machine = sequence.machine()](const Frame& frame) {
    std::vector<std::byte> host_work(host_bytes);
    machine.solver().use(frame.stream, [&](Handle handle) {
      for (int64_t i = 0; i < systems.count; ++i) {
        void* matrix = address_in(frame, systems.matrices, i * n * n);
        cusolver().factor(handle, nullptr, n, n, type, matrix, n, address_in<int64_t>(frame, pivots), type,
                          address_in(frame, work), device_bytes, host_work.data(), host_bytes,
                          address_in<int>(frame, outcome));
        cusolver().solve(handle, nullptr, kAsStored, n, systems.columns, type, matrix, n,
                         address_in<int64_t>(frame, pivots), type,
                         address_in(frame, systems.sides, i * n * systems.columns), n, address_in<int>(frame, outcome));
      }
    });
    if (host_bytes > 0) driver().synchronize_stream(frame.stream);
  });
}

// Scratch memory with a bool for each matrix: whether the program's values, one for each element, are all true.
Access generate_for_each_matrix(Sequence& sequence, const Program& program) {
  const Access flags = sequence.reserve(DType::boolean, program.shape[0], {1, 0});
  generate(sequence, ReduceKernel{program, flags, 2, Opcode::minimum});
  return flags;
}

Access generate_is_finite(Sequence& sequence, const Systems& systems) {
  ProgramBuilder builder{{{systems.count, systems.n * systems.n}}};
  builder.apply(Opcode::isfinite, {builder.load(with_strides(systems.matrices, {systems.n * systems.n, 1}))});
  return generate_for_each_matrix(sequence, builder.program);
}

Access generate_has_pivots(Sequence& sequence, const Systems& systems) {
  ProgramBuilder builder{{{systems.count, systems.n}}};
  builder.cast(builder.load(with_strides(systems.matrices, {systems.n * systems.n, systems.n + 1})), DType::boolean);
  return generate_for_each_matrix(sequence, builder.program);
}

}  // namespace

void generate_solve(Sequence& sequence, const RoutineKernel& kernel) {
  constexpr int64_t kLargestTogether = 512;
  const RoutineKernel::Argument &a = kernel.inputs[0], &b = kernel.inputs[1], &out = kernel.out;
  const DType dtype = out.access.dtype;
  const int rows = b.shape.size() - 2;

  // The batch axes along which one matrix serves become more columns of its right-hand side.
  Systems systems = {1, b.shape[rows], b.shape.back()};
  const int64_t n = systems.n;
  Dims a_shape = a.shape, places = Dims::filled(b.shape.size(), 0), a_strides = places, b_strides = places;
  for (int axis = rows - 1; axis >= 0; --axis) {
    if (a.access.strides[axis] != 0) continue;
    a_shape[axis] = 1;
    b_strides[axis] = n * systems.columns;
    systems.columns *= b.shape[axis];
  }
  for (int axis = rows - 1; axis >= 0; --axis) {
    if (a.access.strides[axis] == 0) continue;
    places[axis] = systems.count;
    a_strides[axis] = systems.count * n * n;
    b_strides[axis] = systems.count * n * systems.columns;
    systems.count *= b.shape[axis];
  }
  a_strides[rows] = b_strides[rows] = 1;
  a_strides.back() = b_strides.back() = n;
  systems.matrices = sequence.reserve(dtype, element_count(a_shape), a_strides);
  systems.sides = sequence.reserve(dtype, element_count(b.shape), b_strides);
  generate_copy(sequence, a_shape, a.access, systems.matrices);
  generate_copy(sequence, b.shape, b.access, systems.sides);

  const Access is_finite = generate_is_finite(sequence, systems);
  const bool fits_int = std::max(systems.count, systems.columns) * n <= INT_MAX;
  if (systems.count > n / 32 && n <= kLargestTogether && systems.count > 1 && fits_int) {
    generate_together(sequence, systems);
  } else {
    generate_one_by_one(sequence, systems);
  }
  const Access has_pivots = generate_has_pivots(sequence, systems);

  if (kernel.attributes[0] != 0) {
    const auto for_all = [&](const Access& flags) { return loading({systems.count}, with_strides(flags, {1})); };
    generate_requirement(sequence, for_all(is_finite), "a has an entry that is not finite");
    generate_requirement(sequence, for_all(has_pivots), "a is singular");
    return generate_copy(sequence, out.shape, systems.sides, out.access);
  }
  ProgramBuilder builder{{out.shape}};
  const int is_solved = builder.apply(
      Opcode::minimum, {builder.load(with_strides(is_finite, places)), builder.load(with_strides(has_pivots, places))});
  const Scalar nan = kind_of(dtype) == Kind::complex ? Scalar(std::complex<double>(NAN, NAN)) : Scalar(NAN);
  builder.apply(Opcode::where,
                {is_solved, builder.load(systems.sides), builder.read_parameter(sequence.add_literal(nan), dtype)});
  generate(sequence, lower_map(builder.program, out.access));
}

}  // namespace suanzi::cuda
