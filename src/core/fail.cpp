#include "core/fail.hpp"

#include <array>
#include <charconv>
#include <complex>

namespace suanzi {
namespace {

template <class T>
void append_number(std::string& text, T number) {
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

}  // namespace

Error::Error(ErrorKind kind, std::string_view operation, std::string_view cause)
    : std::runtime_error(operation.empty() ? std::string(cause) : text_of(operation, ": ", cause)),
      kind_(kind),
      cause_start_(operation.empty() ? 0 : operation.size() + 2) {}

void append(std::string& text, std::string_view part) { text += part; }

void append(std::string& text, const Scalar& part) {
  switch (part.dtype()) {
    case DType::boolean:
      text += part.as<bool>() ? "true" : "false";
      return;
    case DType::int64:
      return append_number(text, part.as<int64_t>());
    case DType::uint64:
      return append_number(text, part.as<uint64_t>());
    case DType::float64:
      return append_number(text, part.as<double>());
    default: {
      const auto z = part.as<std::complex<double>>();
      text += text_of(z.real(), std::signbit(z.imag()) ? "" : "+", z.imag(), "i");
    }
  }
}

void append(std::string& text, const Dims& part) {
  text += '[';
  for (int i = 0; i < part.size(); ++i) {
    if (i > 0) text += ", ";
    append_number(text, part[i]);
  }
  text += ']';
}

void append(std::string& text, DType part) { text += name_of(part); }
void append(std::string& text, Device part) { text += part.name(); }

}  // namespace suanzi
