#include "suanzi/device.hpp"

#include <charconv>

#include "core/fail.hpp"

namespace suanzi {

Device Device::parse(std::string_view text) {
  if (text == "cpu" || text == "cpu:0") return {};
  if (text == "cuda") return {DeviceType::cuda, 0};
  constexpr std::string_view kPrefix = "cuda:";
  if (text.starts_with(kPrefix)) {
    int index = -1;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data() + kPrefix.size(), end, index).ptr == end && index >= 0) {
      return {DeviceType::cuda, index};
    }
  }
  fail(ErrorKind::invalid_argument, "device is '", text, "', but must be 'cpu', 'cuda' or 'cuda:N'");
}

std::string Device::name() const { return is_cpu() ? "cpu" : text_of("cuda:", index); }

}  // namespace suanzi
