#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "suanzi/export.hpp"

namespace suanzi {

enum class ErrorKind : uint8_t {
  invalid_argument,
  type_mismatch,
  dimensions_mismatch,
  uninitialized,  // a default-constructed tensor
  out_of_range,   // an index or an axis
  out_of_memory,
  not_converged,
  device,  // a device is missing or has failed
  internal,
};

// What every operator throws. The message reads "operator: cause".
class SUANZI_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, std::string_view operation, std::string_view cause);

  ErrorKind kind() const { return kind_; }
  std::string_view cause() const { return what() + cause_start_; }

 private:
  ErrorKind kind_;
  size_t cause_start_;
};

}  // namespace suanzi
