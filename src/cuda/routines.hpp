#pragma once

#include "cuda/sequence.hpp"

// Each appends the steps for routines of ir/routine.hpp.
namespace suanzi::cuda {

void generate_fourier(Sequence& sequence, const RoutineKernel& kernel);
void generate_eig(Sequence& sequence, const RoutineKernel& kernel);
void generate_solve(Sequence& sequence, const RoutineKernel& kernel);
void generate_sparse_product(Sequence& sequence, const RoutineKernel& kernel);

// Reads the operands back, runs the CPU's kernel, and sends its result.
void generate_on_host(Sequence& sequence, const RoutineKernel& kernel);

// Waits for a program, and throws invalid_argument unless all its values are true.
void generate_requirement(Sequence& sequence, const Program& program, const char* complaint);

}  // namespace suanzi::cuda
