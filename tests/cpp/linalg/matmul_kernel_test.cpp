// The CPU's matmul kernel on every SIMD target. Small integers make every sum exact, so results are compared exactly.
#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <complex>
#include <numeric>
#include <random>
#include <vector>

#include "core/layout.hpp"
#include "cpu/executables.hpp"

namespace suanzi {
namespace {

using Engine = std::mt19937;

int64_t pick(Engine& engine, std::initializer_list<int64_t> choices) {
  return choices.begin()[engine() % choices.size()];
}

// Memory that ends at a page which faults when touched.
class Fenced {
 public:
  explicit Fenced(size_t bytes) : page_(getpagesize()), mapped_(round_up(bytes, page_) + page_) {
    start_ = static_cast<char*>(mmap(nullptr, mapped_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(start_ + mapped_ - page_, page_, PROT_NONE);
    data = start_ + mapped_ - page_ - bytes;
  }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() { munmap(start_, mapped_); }

  void* data;

 private:
  size_t page_, mapped_;
  char* start_;
};

// Mostly dense, in any order of axes, and at times with gaps, reversed or (for an input) repeated.
Access random_access(Engine& engine, int buffer, DType dtype, const Dims& shape, int64_t& span) {
  std::vector<int> order(shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (engine() % 3 == 0) std::swap(order[0], order[1]);
  if (engine() % 3 == 0) std::shuffle(order.begin(), order.end(), engine);
  Access access = {buffer, dtype, 0, shape};
  const bool dense = engine() % 2 == 0;
  span = 1;
  for (int axis : order) {
    const bool repeated = buffer < 2 && engine() % (axis < shape.size() - 2 ? 4 : 20) == 0;
    const int64_t stride = repeated ? 0 : dense ? span : pick(engine, {span, span, span + 1, -span});
    access.strides[axis] = stride;
    if (stride < 0) access.offset -= stride * (shape[axis] - 1);
    span += std::abs(stride) * (shape[axis] - 1);
  }
  return access;
}

template <class T>
T small_integer(Engine& engine) {
  const auto part = [&] { return static_cast<int>(engine() % 7) - 3; };
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(part());
  } else {
    return T(part(), part());
  }
}

template <class T>
void check_product(Engine& engine, const Dims& batch, int64_t m, int64_t n, int64_t k) {
  const int rank = batch.size();
  int64_t spans[3];
  const auto access = [&](int buffer, int64_t rows, int64_t columns) {
    Dims shape = batch;
    shape.push_back(rows);
    shape.push_back(columns);
    return random_access(engine, buffer, dtype_of<T>(), shape, spans[buffer]);
  };
  const MatmulKernel kernel = {batch, m, n, k, access(0, m, k), access(1, k, n), access(2, m, n)};
  const Fenced memory[] = {Fenced(spans[0] * sizeof(T)), Fenced(spans[1] * sizeof(T)), Fenced(spans[2] * sizeof(T))};
  void* const buffers[] = {memory[0].data, memory[1].data, memory[2].data};
  T* const data[] = {static_cast<T*>(buffers[0]), static_cast<T*>(buffers[1]), static_cast<T*>(buffers[2])};
  for (int i = 0; i < 3; ++i) std::generate_n(data[i], spans[i], [&] { return small_integer<T>(engine); });

  // Gaps in the output keep what they held.
  std::vector<T> expected(data[2], data[2] + spans[2]);
  for (int64_t matrix = 0; matrix < element_count(batch); ++matrix) {
    const auto row_of = [&](const Access& of, int64_t row) {
      int64_t offset = of.offset + row * of.strides[rank], rest = matrix;
      for (int axis = 0; axis < rank; rest /= batch[axis++]) offset += rest % batch[axis] * of.strides[axis];
      return offset;
    };
    for (int64_t i = 0; i < m; ++i) {
      const T *a = data[0] + row_of(kernel.a, i), *b = data[1] + row_of(kernel.b, 0);
      for (int64_t j = 0; j < n; ++j, b += kernel.b.strides.back()) {
        T sum = 0;
        for (int64_t p = 0; p < k; ++p) sum += a[p * kernel.a.strides.back()] * b[p * kernel.b.strides[rank]];
        expected[row_of(kernel.out, i) + j * kernel.out.strides.back()] = sum;
      }
    }
  }

  const auto executable = cpu::make_executable(kernel);
  const size_t scratch_bytes = round_up(executable->scratch_bytes(), 256);
  const Fenced scratch(scratch_bytes);
  std::fill_n(static_cast<char*>(scratch.data), scratch_bytes, -1);
  executable->run({buffers, nullptr, scratch.data, nullptr});
  ASSERT_TRUE(std::equal(expected.begin(), expected.end(), data[2]))
      << name_of(dtype_of<T>()) << ", " << element_count(batch) << " of " << m << "x" << k << " by " << k << "x" << n;
}

struct Limits {
  int64_t batch, m, n, k;
};

// Each length is from 1 to its limit, and m and n may change places.
void check_random_products(int count, Limits limits) {
  hwy::SetSupportedTargetsForTest(0);
  for (int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    Engine engine(count + target % 1000);
    const auto length = [&](int64_t most) { return 1 + static_cast<int64_t>(engine() % most); };
    for (int round = 0; round < count; ++round) {
      Dims batch;
      if (limits.batch > 1) batch.push_back(length(limits.batch));
      if (limits.batch > 1 && engine() % 2 == 0) batch.push_back(length(3));
      int64_t m = length(limits.m), n = length(limits.n);
      if (engine() % 2 == 0) std::swap(m, n);
      constexpr decltype(&check_product<float>) kChecks[] = {check_product<float>, check_product<double>,
                                                             check_product<std::complex<float>>,
                                                             check_product<std::complex<double>>};
      kChecks[round % 4](engine, batch, m, n, length(limits.k));
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(MatmulKernel, EveryTile) { check_random_products(600, {1, 20, 70, 40}); }
TEST(MatmulKernel, BatchesOfTinyMatrices) { check_random_products(600, {40, 6, 6, 6}); }
TEST(MatmulKernel, BatchesOfSmallMatrices) { check_random_products(60, {20, 10, 80, 50}); }
TEST(MatmulKernel, LongSums) { check_random_products(60, {2, 6, 20, 9000}); }
TEST(MatmulKernel, DotProducts) { check_random_products(24, {2, 1, 1, 100000}); }
TEST(MatmulKernel, MatricesTimesVectors) { check_random_products(40, {1, 2, 2500, 300}); }
TEST(MatmulKernel, ManyBlocks) { check_random_products(12, {1, 70, 700, 900}); }
TEST(MatmulKernel, TallMatrices) { check_random_products(24, {1, 5000, 40, 12}); }

}  // namespace
}  // namespace suanzi
