// Layout arithmetic against lists of every element's offset.

#include "core/layout.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "support.hpp"

namespace suanzi::test {
namespace {

// Half of the layouts are orderly, and half have arbitrary strides.
void for_small_layouts(FunctionRef<void(Random&, const Dims&, const Dims&)> check) {
  Random random(1);
  for (int trial = 0; trial < 20000 && !testing::Test::HasFailure(); ++trial) {
    Dims shape, strides;
    for (int64_t rank = draw(random, 0, 4); shape.size() < rank;) {
      shape.push_back(draw(random, 1, 4));
      strides.push_back(draw(random, -12, 12));
    }
    if (trial % 2 == 0) strides = random_strides(random, shape, true);
    SCOPED_TRACE(text_of(shape, " by ", strides));
    check(random, shape, strides);
  }
}

TEST(Layout, ExtentSpansTheElements) {
  for_small_layouts([](Random&, const Dims& shape, const Dims& strides) {
    const std::vector<int64_t> offsets = offsets_of(shape, strides);
    const Extent extent = extent_of({DType::float32, shape, strides});
    EXPECT_EQ(extent.low, 4 * *std::min_element(offsets.begin(), offsets.end()));
    EXPECT_EQ(extent.high, 4 * *std::max_element(offsets.begin(), offsets.end()) + 4);
  });
}

TEST(Layout, OverlapIsARepeatedOffset) {
  for_small_layouts([](Random&, const Dims& shape, const Dims& strides) {
    std::vector<int64_t> offsets = offsets_of(shape, strides);
    std::sort(offsets.begin(), offsets.end());
    EXPECT_EQ(overlaps_itself(shape, strides), std::adjacent_find(offsets.begin(), offsets.end()) != offsets.end());
  });
}

TEST(Layout, ReshapeFindsStridesWheneverThereAreAny) {
  for_small_layouts([](Random& random, const Dims& shape, const Dims& strides) {
    const std::vector<int64_t> offsets = offsets_of(shape, strides);
    Dims new_shape;
    for (auto left = std::ssize(offsets); left > 1; left /= new_shape.back()) {
      const int64_t length = draw(random, 2, 9);
      new_shape.push_back(left % length == 0 ? length : new_shape.size() < 6 ? 1 : left);
    }
    // One step along each new axis gives the only strides that could work.
    Dims candidate = row_major_strides(new_shape);
    for (int axis = 0; axis < candidate.size(); ++axis) {
      candidate[axis] = new_shape[axis] > 1 ? offsets[candidate[axis]] : 0;
    }
    const std::optional<Dims> found = reshaped_strides(shape, strides, new_shape);
    EXPECT_EQ(found.has_value(), offsets_of(new_shape, candidate) == offsets) << text_of(new_shape);
    if (found) {
      EXPECT_EQ(offsets_of(new_shape, *found), offsets);
    }
  });
}

TEST(Layout, DenseStridesFillTheirMemoryInTheModelsOrder) {
  for_small_layouts([](Random&, const Dims& shape, const Dims& model) {
    const Dims strides = dense_strides_like(shape, model);
    std::vector<int64_t> offsets = offsets_of(shape, strides);
    std::sort(offsets.begin(), offsets.end());
    EXPECT_EQ(offsets, offsets_of({element_count(shape)}, {1}));
    for (int axis = 1; axis < shape.size(); ++axis) {
      EXPECT_TRUE(std::abs(model[axis]) > std::abs(model[0]) ? strides[axis] >= strides[0]
                                                             : strides[axis] <= strides[0]);
    }
  });
}

TEST(Layout, RefusesSizesThatOverflow) {
  constexpr int64_t kHuge = int64_t{1} << 40;
  EXPECT_THROW(check_shape({kHuge, kHuge}, DType::uint8), Error);
  EXPECT_THROW(check_shape({0, kHuge, kHuge}, DType::uint8), Error);
  EXPECT_THROW(extent_of({DType::float32, {kHuge}, {kHuge}}), Error);
  EXPECT_THROW(extent_of({DType::uint8, {2}, {INT64_MIN}}), Error);
}

}  // namespace
}  // namespace suanzi::test
