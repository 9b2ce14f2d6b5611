#pragma once

#include <string>
#include <vector>

#include "cuda/kernel_writer.hpp"

namespace suanzi::cuda {

std::string cast_text(std::string value, DType from, DType to);

// Defines the function `fetch` that device code calls with each run, given the name of a view for each load. It
// yields the program's last value as `dtype`. Returns its name.
std::string define_fetch(KernelWriter& writer, const Program& program, const std::vector<std::string>& views,
                         DType dtype);
// The same, with the loads seen along `axes`.
std::string define_fetch(KernelWriter& writer, const Program& program, const AxisList& axes, DType dtype,
                         bool flat = false);

// How many elements one thread should take at a time, at most: a power of two. Each is another copy of the program
// to compile, and a long program hides the latency of memory without them.
int affordable_elements(const Program& program);

// The value that `combine` leaves every other unchanged with.
std::string identity_of(Opcode combine, DType dtype);

}  // namespace suanzi::cuda
