// Usage: suanzi_bench SECONDS NAME:SIZE...
// Spends about SECONDS on each request, and prints its time in microseconds.

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "timing.hpp"

int main(int count, char** arguments) {
  constexpr std::pair<std::string_view, double (*)(double, int64_t)> kRequests[] = {
      {"copy:", bench::copy_limit},
      {"read:", bench::read_limit},
      {"flops:", bench::flops_limit},
      {"elu_aclnn:", bench::elu_through_aclnn},
      {"elu_c:", bench::elu_through_c},
      {"elu_cpp:", bench::elu_through_cpp},
      {"elu_ge:", bench::elu_through_ge},
      {"fft2_c:", bench::fft2_through_c},
      {"fft2_cpp:", bench::fft2_through_cpp},
      {"power_ge:", bench::power_through_ge},
      {"elu_backward_aclnn:", bench::elu_backward_through_aclnn},
      {"tanh_backward_aclnn:", bench::tanh_backward_through_aclnn},
      {"tanh_backward_c:", bench::tanh_backward_through_c}};
  for (int i = 2; i < count; ++i) {
    const std::string_view text = arguments[i];
    const auto* request = std::find_if(std::begin(kRequests), std::end(kRequests),
                                       [&](const auto& each) { return text.starts_with(each.first); });
    if (request == std::end(kRequests)) {
      std::fprintf(stderr, "suanzi_bench: unknown request %s\n", arguments[i]);
      return EXIT_FAILURE;
    }
    const int64_t size = std::strtoll(arguments[i] + request->first.size(), nullptr, 10);
    std::printf("%.6g\n", request->second(std::strtod(arguments[1], nullptr), size));
  }
}
