// Usage: suanzi_bench_limits SECONDS NAME:SIZE...
// Spends about SECONDS on each request, and prints its time in microseconds.

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#include "timing.hpp"

int main(int count, char** arguments) {
  const std::map<std::string, double (*)(double, int64_t)> requests{
      {"copy", bench::copy_limit}, {"read", bench::read_limit}, {"flops", bench::flops_limit}};
  // New threads may share a core at first.
  bench::read_limit(0.1, 1 << 22);
  for (int i = 2; i < count; ++i) {
    const std::string text = arguments[i];
    const size_t colon = text.find(':');
    const auto request = requests.find(text.substr(0, colon));
    if (request == requests.end()) {
      std::fprintf(stderr, "suanzi_bench_limits: unknown request %s\n", arguments[i]);
      return EXIT_FAILURE;
    }
    const int64_t size = std::strtoll(arguments[i] + colon + 1, nullptr, 10);
    std::printf("%.6g\n", request->second(std::strtod(arguments[1], nullptr), size));
  }
}
