#include <sys/mman.h>

#include <algorithm>
#include <thread>

#include "cpu/host_memory.hpp"
#include "support.hpp"

namespace suanzi::test {
namespace {

using cpu::host_allocator;

TEST(HostAllocator, GivesAlignedBlocksThatDoNotOverlap) {
  Random random(1);
  std::vector<std::pair<std::byte*, size_t>> blocks;
  for (int i = 0; i < 300; ++i) {
    const size_t bytes = random() % (size_t{1} << (i % 23));
    blocks.emplace_back(static_cast<std::byte*>(host_allocator().allocate(bytes)), bytes);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(blocks.back().first) % 64, 0);
    std::fill_n(blocks.back().first, bytes, static_cast<std::byte>(i));
  }
  for (size_t i = 0; i < blocks.size(); ++i) {
    const auto [block, bytes] = blocks[i];
    EXPECT_EQ(std::count(block, block + bytes, static_cast<std::byte>(i)), bytes);
    host_allocator().release(block, bytes);
  }
}

TEST(HostAllocator, ReusesAReleasedBlock) {
  for (const int64_t count : {0, 100, 100'000, 10'000'000}) {
    const void* first = empty({count}).data();
    EXPECT_EQ(empty({count}).data(), first) << count;
  }
}

TEST(HostAllocator, LeavesNewZerosUntouchedAndClearsUsedOnes) {
  const Dims shape{23'000'000};
  {
    const Tensor fresh = zeros(shape, DType::int64);
    unsigned char resident = 1;
    ASSERT_EQ(mincore(fresh.data(), 1, &resident), 0);
    EXPECT_EQ(resident & 1, 0);
    EXPECT_FALSE(any(fresh).item().as<bool>());
    copy(7, fresh);
  }
  EXPECT_FALSE(any(zeros(shape, DType::int64)).item().as<bool>());
}

TEST(HostAllocator, TakesBackBlocksFromOtherThreads) {
  std::vector<Tensor> tensors;
  std::jthread([&] {
    for (int i = 0; i < 100; ++i) tensors.push_back(full({50}, i));
  }).join();
  for (int i = 0; i < 100; ++i) EXPECT_EQ(sum(tensors[i]).item().as<int>(), 50 * i);
  std::jthread([&] { tensors.clear(); }).join();
  EXPECT_EQ(sum(ones({50})).item().as<double>(), 50);
}

// The blocks are never written to, so they take addresses but next to no memory.
TEST(HostAllocator, HoldsNoMoreThanTwoGibibytes) {
  constexpr size_t kBytes = 256 << 20;
  std::vector<void*> blocks(12);
  for (void*& block : blocks) block = host_allocator().allocate(kBytes);
  for (void* block : blocks) host_allocator().release(block, kBytes);
  unsigned char resident = 0;
  const auto is_mapped = [&](void* block) { return mincore(block, 1, &resident) == 0; };
  EXPECT_LE(std::count_if(blocks.begin(), blocks.end(), is_mapped), 8);
}

TEST(HostAllocator, RefusesWhatCannotBeHadAndCarriesOn) {
  for (const size_t bytes : {size_t{1} << 58, size_t{1} << 62, SIZE_MAX}) {
    EXPECT_EQ(kind_thrown_by([&] { host_allocator().allocate(bytes); }), ErrorKind::out_of_memory);
  }
  EXPECT_EQ(kind_thrown_by([] { zeros({int64_t{1} << 56}); }), ErrorKind::out_of_memory);
  EXPECT_EQ(sum(ones({1000})).item().as<double>(), 1000);
}

}  // namespace
}  // namespace suanzi::test
