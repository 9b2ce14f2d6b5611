#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "suanzi/device.hpp"
#include "suanzi/dims.hpp"
#include "suanzi/dtype.hpp"
#include "suanzi/error.hpp"
#include "suanzi/scalar.hpp"

namespace suanzi {

void append(std::string& text, std::string_view part);
void append(std::string& text, const Scalar& part);
void append(std::string& text, const Dims& part);
void append(std::string& text, DType part);
void append(std::string& text, Device part);

// Joins strings, numbers, dims, dtypes and devices.
template <class... Parts>
std::string text_of(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

// Throws an Error whose cause is the parts joined. The enclosing `named` supplies the operator.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ErrorKind kind, const Parts&... parts) {
  throw Error(kind, "", text_of(parts...));
}

// Runs `body`, and puts `operation` at the head of any Error. The outermost name wins: it is the one that was called.
template <class Body>
decltype(auto) named(std::string_view operation, const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    throw Error(error.kind(), operation, error.cause());
  }
}

}  // namespace suanzi
