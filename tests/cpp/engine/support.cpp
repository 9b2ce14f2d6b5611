#include "support.hpp"

#include <hwy/targets.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <numeric>

#include "core/tensor_state.hpp"
#include "plan/plan_cache.hpp"

namespace suanzi::test {
namespace {

// Whole pages between two that cannot be touched.
struct Fence {
  explicit Fence(size_t needed) : bytes((needed / page + 1) * page) {
    begin = static_cast<std::byte*>(mmap(nullptr, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    begin += page;
    mprotect(begin, bytes, PROT_READ | PROT_WRITE);
    std::fill_n(begin, bytes, kGapByte);
  }
  Fence(const Fence&) = delete;
  ~Fence() { munmap(begin - page, bytes + 2 * page); }

  size_t page = sysconf(_SC_PAGESIZE);
  size_t bytes;
  std::byte* begin;
};

}  // namespace

void for_each_index(const Dims& shape, FunctionRef<void(const Dims&)> visit) {
  if (std::count(shape.begin(), shape.end(), 0) > 0) return;
  Dims index = Dims::filled(shape.size(), 0);
  for (int axis = 0; axis >= 0;) {
    visit(index);
    for (axis = shape.size() - 1; axis >= 0 && ++index[axis] == shape[axis]; --axis) index[axis] = 0;
  }
}

int64_t offset_of(const Dims& index, const Dims& strides) {
  return std::inner_product(index.begin(), index.end(), strides.begin(), int64_t{0});
}

std::vector<int64_t> offsets_of(const Dims& shape, const Dims& strides) {
  std::vector<int64_t> offsets;
  for_each_index(shape, [&](const Dims& index) { offsets.push_back(offset_of(index, strides)); });
  return offsets;
}

std::byte* element_at(const Tensor& x, const Dims& index) {
  return static_cast<std::byte*>(x.data()) + offset_of(index, x.strides()) * size_of(x.dtype());
}

Dims random_shape(Random& random, int64_t most_elements) {
  constexpr int64_t kLongest[] = {2, 4, 4, 9, 20, 40, 70, 300, 1100, 20000};
  Dims shape;
  for (int64_t rank = draw(random, 1, 4); shape.size() < rank;) {
    const int64_t length = draw(random, 1, std::min(kLongest[random() % std::size(kLongest)], most_elements));
    shape.insert(static_cast<int>(draw(random, 0, shape.size())), length);
    most_elements /= length;
  }
  return shape;
}

Dims random_strides(Random& random, const Dims& shape, bool may_repeat) {
  std::vector<int> order(shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (random() % 3 == 0) std::shuffle(order.begin(), order.end(), random);
  Dims strides = Dims::filled(shape.size(), 0);
  int64_t stride = 1;
  for (const int axis : order) {
    if (may_repeat && random() % 8 == 0) continue;
    if (random() % 6 == 0) stride += draw(random, 1, 3);
    strides[axis] = random() % 8 == 0 ? -stride : stride;
    stride *= shape[axis];
  }
  return strides;
}

Tensor fenced(Random& random, DType dtype, const Dims& shape, const Dims& strides) {
  int64_t below = 0, above = size_of(dtype);
  for (int axis = 0; axis < shape.size(); ++axis) {
    (strides[axis] < 0 ? below : above) += (shape[axis] - 1) * std::abs(strides[axis]) * size_of(dtype);
  }
  const auto fence = std::make_shared<Fence>(below + above);
  std::byte* first = random() % 2 == 0 ? fence->begin + below : fence->begin + fence->bytes - above;
  return Tensor::over(first, dtype, shape, strides, {}, fence);
}

bool gaps_are_intact(const Tensor& x) {
  for_each_index(x.shape(), [&](const Dims& at) { std::fill_n(element_at(x, at), size_of(x.dtype()), kGapByte); });
  const auto* fence = static_cast<const Fence*>(x.state()->owner.get());
  return static_cast<size_t>(std::count(fence->begin, fence->begin + fence->bytes, kGapByte)) == fence->bytes;
}

void on_every_target(FunctionRef<void()> body) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    drop_cached_plans();
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace suanzi::test
