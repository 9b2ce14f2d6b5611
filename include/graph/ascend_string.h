#pragma once

#include <cstring>
#include <functional>
#include <string>
#include <vector>

namespace ge {

// Text, up to its first null character. A null pointer gives the empty text.
class AscendString {
 public:
  AscendString() = default;
  AscendString(const char* text) {
    if (text != nullptr) characters_.assign(text, text + std::strlen(text) + 1);
  }
  AscendString(const std::string& text) : AscendString(text.c_str()) {}

  const char* GetString() const { return characters_.empty() ? "" : characters_.data(); }
  size_t GetLength() const { return std::strlen(GetString()); }

  bool operator==(const AscendString& other) const { return compare(other) == 0; }
  bool operator!=(const AscendString& other) const { return compare(other) != 0; }
  bool operator<(const AscendString& other) const { return compare(other) < 0; }

 private:
  int compare(const AscendString& other) const { return std::strcmp(GetString(), other.GetString()); }

  std::vector<char> characters_;
};

}  // namespace ge

namespace std {
template <>
struct hash<ge::AscendString> {
  size_t operator()(const ge::AscendString& text) const { return hash<string>()(text.GetString()); }
};
}  // namespace std
