#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "suanzi/export.hpp"

namespace suanzi {

enum class DeviceType : uint8_t { cpu, cuda };

struct SUANZI_API Device {
  DeviceType type = DeviceType::cpu;
  int index = 0;

  // Reads "cpu", "cuda" or "cuda:N".
  static Device parse(std::string_view text);
  std::string name() const;
  bool is_cpu() const { return type == DeviceType::cpu; }
  bool operator==(const Device&) const = default;
};

}  // namespace suanzi
