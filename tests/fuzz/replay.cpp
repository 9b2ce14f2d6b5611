// Stands in for libFuzzer in an ordinary build: runs a target on seeded random bytes, and on each file of a folder.

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>

#include "choices.hpp"

int main(int count, char** arguments) {
  REQUIRE(count == 2);
  for (const auto& file : std::filesystem::directory_iterator(arguments[1])) {
    std::ifstream stream(file.path(), std::ios::binary);
    const std::vector<uint8_t> bytes(std::istreambuf_iterator<char>(stream), {});
    std::printf("%s\n", file.path().c_str());
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
  }
  std::mt19937 random(1);
  for (int run = 0; run < 5000; ++run) {
    std::vector<uint8_t> bytes(random() % 200);
    for (uint8_t& byte : bytes) byte = random();
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
  }
}
