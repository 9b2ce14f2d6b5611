// Measures the error of the float32 functions on all 2^32 inputs, against the C library in double.
#include <atomic>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "../cpp/math/real_oracle.hpp"
#include "cpu/simd/steps.hpp"

namespace suanzi::test {
namespace {

struct Worst {
  double error = 0;
  float input = 0;
};

// Takes blocks of inputs until none is left.
Worst sweep_blocks(const RealFunction<double>& function, uint64_t stride, std::atomic<uint64_t>& next) {
  constexpr uint64_t kBlock = 4096;
  const cpu::Step step = cpu::elementwise_step(function.opcode, DType::float32);
  float inputs[kBlock], results[kBlock];
  const void* in[] = {inputs};
  Worst worst;
  for (uint64_t first = 0; (first = next.fetch_add(kBlock * stride)) <= UINT32_MAX;) {
    for (uint64_t i = 0; i < kBlock; ++i) inputs[i] = std::bit_cast<float>(static_cast<uint32_t>(first + i * stride));
    step(results, in, 0, kBlock);
    for (uint64_t i = 0; i < kBlock; ++i) {
      const double want = function.reference(inputs[i]);
      // Correctly rounded results, which are most, cannot be the worst once any is further than half a place off.
      const bool nearest = std::bit_cast<uint32_t>(results[i]) == std::bit_cast<uint32_t>(static_cast<float>(want));
      if (nearest && worst.error > 0.5) continue;
      const double error = ulp_error<float, double>(results[i], want, want);
      if (error > worst.error) worst = {error, inputs[i]};
    }
  }
  return worst;
}

bool sweep(const RealFunction<double>& function, uint64_t stride) {
  std::atomic<uint64_t> next = 0;
  std::vector<Worst> found(std::max(1U, std::thread::hardware_concurrency()));
  std::vector<std::thread> threads;
  threads.reserve(found.size());
  for (Worst& worst : found) threads.emplace_back([&] { worst = sweep_blocks(function, stride, next); });
  for (std::thread& thread : threads) thread.join();
  const Worst worst = *std::max_element(found.begin(), found.end(), [](Worst a, Worst b) { return a.error < b.error; });
  const bool holds = worst.error <= function.float_bound;
  std::printf("%-9s %6.3f ULP at %-16.9g bound %g%s\n", std::string(traits_of(function.opcode).name).c_str(),
              worst.error, worst.input, function.float_bound, holds ? "" : " BROKEN");
  std::fflush(stdout);
  return holds;
}

int refuse(std::string_view argument) {
  std::fprintf(stderr, "suanzi_sweep: cannot use '%s'\nUsage: suanzi_sweep [--stride=N] [NAME...]\nNames:",
               std::string(argument).c_str());
  for (const auto& function : kRealFunctions<double>)
    std::fprintf(stderr, " %s", std::string(traits_of(function.opcode).name).c_str());
  std::fputc('\n', stderr);
  return 2;
}

int run(const std::vector<std::string_view>& arguments) {
  constexpr std::string_view kStride = "--stride=";
  const auto& all = kRealFunctions<double>;
  uint32_t stride = 1;
  std::vector<RealFunction<double>> chosen;
  for (const std::string_view argument : arguments) {
    const auto* named = std::find_if(std::begin(all), std::end(all),
                                     [&](const auto& function) { return traits_of(function.opcode).name == argument; });
    if (named != std::end(all)) {
      chosen.push_back(*named);
    } else if (!argument.starts_with(kStride)) {
      return refuse(argument);
    } else {
      const auto [end, error] = std::from_chars(argument.begin() + kStride.size(), argument.end(), stride);
      if (error != std::errc() || end != argument.end() || stride == 0) return refuse(argument);
    }
  }
  if (chosen.empty()) chosen.assign(std::begin(all), std::end(all));
  bool holds = true;
  for (const auto& function : chosen) holds = sweep(function, stride) && holds;
  return holds ? 0 : 1;
}

}  // namespace
}  // namespace suanzi::test

int main(int argc, char** argv) { return suanzi::test::run({argv + 1, argv + argc}); }
