#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "cuda/program_builder.hpp"
#include "cuda/sequence.hpp"

namespace suanzi::cuda::test {

using Bytes = std::vector<std::byte>;
// Gives the value at a position in memory. Each part of a complex number has a position of its own.
using Values = std::function<double(int64_t)>;

// Integers from `low` to `high` that look random.
Values integers(int64_t low, int64_t high);

// Strides for axes laid out in `order`, slowest first, with `gap` unused elements after each row.
Dims strides_in_order(const Dims& shape, const Dims& order, int64_t gap = 0);

// A kernel and the memory that it runs on.
struct Case : ProgramBuilder {
  // A buffer that just holds a view. Sums of the default values are exact in any order.
  Access array(DType dtype, const Dims& shape, const Dims& strides, const Values& values = integers(-9, 9));
  Access array(DType dtype, const Dims& shape, const Values& values = integers(-9, 9));
  int parameter(DType dtype, double value);

  int scalar(DType dtype, double value) { return read_parameter(parameter(dtype, value), dtype); }
  DType result_dtype() const { return program.instructions.back().dtype; }

  std::string name;
  Kernel kernel;
  std::vector<Bytes> buffers;
  std::vector<DType> dtypes;
  std::vector<Cell> parameters;
  Limits limits;
  // The sign of a zero depends on the order of a product.
  bool zeros_are_equal = false;
  // How far a float may be from the CPU's, as a share of the largest in its buffer.
  double tolerance = 0;
};

// Forces 64-bit indices, and several grids for one kernel.
inline constexpr Limits kTinyLimits = {.blocks_in_grid = 2, .narrow_index = 0};

// Where a buffer lies, so that runs meet different alignments and stray accesses are caught.
enum class Placement { at_start, at_end, misaligned };

// Tests that need a GPU, real or emulated.
class Device : public testing::Test {
 public:
  static bool is_emulated();

 protected:
  void SetUp() override;
};

class Kernels : public Device {
 protected:
  template <class... Parts>
  Case& add_case(const Parts&... name) {
    return cases_.emplace_back(Case{{}, text_of(name...)});
  }
  // With every placement of the buffers, each case leaves in them what the CPU back end does. NaNs are all equal.
  void expect_the_cpus_results();

  static std::unique_ptr<Executable> compile(const Case& one);
  // Returns the buffers as the run leaves them, and puts any Error's message in `refusal`.
  static std::vector<Bytes> run(const Executable& executable, const Case& one, Placement placement,
                                std::string* refusal = nullptr);

  std::deque<Case> cases_;
};

}  // namespace suanzi::cuda::test
