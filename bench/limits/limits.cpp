// What the hardware can do, from the plainest loops.

#include <hwy/cache_control.h>
#include <hwy/highway.h>
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>

#include "suanzi/runtime.hpp"
#include "timing.hpp"

namespace bench {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kTag;
constexpr int64_t kLanes = hn::MaxLanes(kTag), kBlock = 16 * kLanes;

auto huge_pages(int64_t bytes) {
  constexpr size_t kPage = 2 << 20;
  const size_t rounded = (bytes / kPage + 1) * kPage;
  void* memory = std::aligned_alloc(kPage, rounded);
  if (memory == nullptr) throw std::bad_alloc();
  madvise(memory, rounded, MADV_HUGEPAGE);
  std::memset(memory, 0, rounded);
  return std::unique_ptr<float, void (*)(void*)>(static_cast<float*>(memory), std::free);
}

template <class Vector>
void keep(Vector vector) {
  [[maybe_unused]] const volatile float sink = hn::ReduceSum(kTag, vector);
}

// Times pass(first, count) over `bytes` of floats, shared evenly among the threads or else on one.
template <class Pass>
double best_time(double seconds, int64_t bytes, const Pass& pass) {
  const int threads = suanzi::thread_count();
  const int64_t each = bytes / 4 / threads / kBlock * kBlock;
  const double shared = microseconds(seconds, [&] {
#pragma omp parallel for num_threads(threads) schedule(static)
    for (int thread = 0; thread < threads; ++thread) pass(thread * each, each);
  });
  return shared > 50 ? shared : std::min(shared, microseconds(seconds, [&] { pass(0, each * threads); }));
}

}  // namespace

double copy_limit(double seconds, int64_t bytes) {
  const auto source = huge_pages(bytes), target = huge_pages(bytes);
  const float* const from = source.get();
  float* const to = target.get();
  const auto by_library = [=](int64_t first, int64_t count) { std::memcpy(to + first, from + first, 4 * count); };
  const auto by_vectors = [=](int64_t first, int64_t count) {
    for (int64_t i = first; i < first + count; i += kLanes) hn::Store(hn::Load(kTag, from + i), kTag, to + i);
  };
  const auto by_streaming = [=](int64_t first, int64_t count) {
    for (int64_t i = first; i < first + count; i += kLanes) hn::Stream(hn::Load(kTag, from + i), kTag, to + i);
    hwy::FlushStream();
  };
  return std::min({best_time(seconds, bytes, by_library), best_time(seconds, bytes, by_vectors),
                   best_time(seconds, bytes, by_streaming)});
}

double read_limit(double seconds, int64_t bytes) {
  const auto source = huge_pages(bytes);
  return best_time(seconds, bytes, [from = source.get()](int64_t first, int64_t count) {
    auto even = hn::Zero(kTag), odd = even;
    for (int64_t i = first; i < first + count; i += 2 * kLanes) {
      even = hn::Or(even, hn::Load(kTag, from + i));
      odd = hn::Or(odd, hn::Load(kTag, from + i + kLanes));
    }
    keep(hn::Or(even, odd));
  });
}

double flops_limit(double seconds, int64_t flops) {
  constexpr int kChains = 12;
  constexpr int64_t kSteps = 1 << 17;
  const double time = best_time(seconds, 4 * kSteps, [](int64_t first, int64_t count) {
    const auto half = hn::Set(kTag, 0.5F);
    hn::Vec<decltype(kTag)> chains[kChains];
#pragma GCC unroll 12
    for (int i = 0; i < kChains; ++i) chains[i] = hn::Iota(kTag, first + i);
    for (int64_t step = 0; step < count; ++step) {
#pragma GCC unroll 12
      for (auto& chain : chains) chain = hn::MulAdd(chain, half, half);
    }
#pragma GCC unroll 12
    for (const auto& chain : chains) keep(chain);
  });
  return time * static_cast<double>(flops) / (2 * kLanes * kChains * kSteps);
}

}  // namespace bench
