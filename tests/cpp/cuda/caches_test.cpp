#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "cases.hpp"
#include "cuda/block_cache.hpp"
#include "cuda/kernel_cache.hpp"

namespace suanzi::cuda::test {
namespace {

class LimitedMemory final : public Allocator {
 public:
  explicit LimitedMemory(size_t capacity) : left(capacity) {}
  ~LimitedMemory() { EXPECT_TRUE(blocks.empty()); }

  void* allocate(size_t bytes) override {
    if (bytes > left) fail(ErrorKind::out_of_memory, "full");
    left -= bytes;
    return blocks.emplace(std::malloc(1), bytes).first->first;
  }
  void release(void* block, size_t bytes) noexcept override {
    EXPECT_EQ(blocks.extract(block).mapped(), bytes);
    left += bytes;
    std::free(block);
  }

  size_t left;
  std::map<void*, size_t> blocks;
};

TEST(BlockCache, ReusesABlockOfNearlyTheSameSize) {
  LimitedMemory memory(1 << 20);
  BlockCache cache(memory, 1 << 20);
  void* block = cache.allocate(100'000);
  EXPECT_GE(memory.blocks[block], 100'000);
  EXPECT_LE(memory.blocks[block], 100'000 * 17 / 16);
  cache.release(block, 100'000);
  Allocation smaller, similar;
  EXPECT_NE(smaller.acquire(cache, 0), block);
  EXPECT_EQ(similar.acquire(cache, 100'001), block);
}

TEST(BlockCache, DropsTheOldestBlocksPastItsLimits) {
  LimitedMemory memory(1 << 30);
  BlockCache cache(memory, 4096);
  void* blocks[] = {cache.allocate(2048), cache.allocate(2048), cache.allocate(2048)};
  for (void* block : blocks) cache.release(block, 2048);
  cache.release(cache.allocate(8192), 8192);
  EXPECT_EQ(memory.blocks, (std::map<void*, size_t>{{blocks[1], 2048}, {blocks[2], 2048}}));

  BlockCache roomy(memory, 1 << 30);
  std::vector<void*> many(BlockCache::kMaxBlocks + 10);
  for (void*& block : many) block = roomy.allocate(512);
  for (void* block : many) roomy.release(block, 512);
  EXPECT_EQ(roomy.cached_bytes(), BlockCache::kMaxBlocks * 512);
}

TEST(BlockCache, EmptiesItselfBeforeRunningOutOfMemory) {
  LimitedMemory memory(8192);
  BlockCache cache(memory, 8192);
  cache.release(cache.allocate(4096), 4096);
  Allocation all;
  all.acquire(cache, 8192);
  EXPECT_EQ(cache.cached_bytes(), 0);
  EXPECT_THROW(cache.allocate(1), Error);
  EXPECT_THROW(cache.allocate(SIZE_MAX), Error);
}

TEST(KernelCache, KeepsTheSourcesUsedLast) {
  std::string compiled;
  KernelCache cache(2, [&](const std::string& source) {
    compiled += source;
    return KernelCache::Pointer(KernelCache::Pointer(), reinterpret_cast<const CompiledKernel*>(&compiled));
  });
  for (const char* source : {"a", "b", "a", "c", "a", "b"}) cache.find_or_compile(source);
  EXPECT_EQ(compiled, "abcb");
}

TEST_F(Device, NewShapesShareACompiledKernel) {
  const size_t before = machine_of(0).kernels().size();
  for (int64_t count = 2; count < 1 << 29; count = count * 3 + 1) {
    const Access array = {0, DType::float32, count, {1}};
    cuda_backend(0).compile(MapKernel{loading({count}, array), array});
    cuda_backend(0).compile(PadKernel{{count}, {count + 2}, {1}, PadMode::reflect, array, array, 0});
  }
  EXPECT_LE(machine_of(0).kernels().size(), before + 2);
}

}  // namespace
}  // namespace suanzi::cuda::test
