#pragma once

#include <limits>
#include <memory>
#include <string>
#include <type_traits>

#include "ascend_string.h"
#include "tensor.h"

namespace ge {

// The value of an attribute. An integer may also be read as a float, and 0 or 1 as a bool.
class AttrValue {
 public:
  enum class Kind : int { none, boolean, integer, real, text, tensor };

  AttrValue() = default;
  AttrValue(bool value) : kind_(Kind::boolean), integer_(value) {}
  template <class T, typename std::enable_if<std::is_integral<T>::value || std::is_enum<T>::value, int>::type = 0>
  AttrValue(T value) : kind_(Kind::integer), integer_(static_cast<int64_t>(value)) {}
  template <class T, typename std::enable_if<std::is_floating_point<T>::value, int>::type = 0>
  AttrValue(T value) : kind_(Kind::real), real_(static_cast<float>(value)) {}
  AttrValue(AscendString value) : kind_(Kind::text), text_(std::move(value)) {}
  AttrValue(const char* value) : AttrValue(AscendString(value)) {}
  AttrValue(const std::string& value) : AttrValue(AscendString(value)) {}
  AttrValue(const Tensor& value) : kind_(Kind::tensor), tensor_(std::make_shared<Tensor>(value)) {}

  Kind kind() const { return kind_; }
  bool reads_as(Kind kind) const {
    if (kind_ != Kind::integer || kind == kind_) return kind == kind_;
    return kind == Kind::real || (kind == Kind::boolean && (integer_ == 0 || integer_ == 1));
  }

  // Each leaves `value` alone if it fails.
  graphStatus GetValue(bool& value) const { return give(reads_as(Kind::boolean), integer_ != 0, value); }
  graphStatus GetValue(int64_t& value) const { return give_integer<int64_t>(value); }
  graphStatus GetValue(int32_t& value) const { return give_integer<int32_t>(value); }
  graphStatus GetValue(uint32_t& value) const { return give_integer<uint32_t>(value); }
  graphStatus GetValue(DataType& value) const { return give_integer<int>(value); }
  graphStatus GetValue(float& value) const {
    return give(reads_as(Kind::real), kind_ == Kind::real ? real_ : static_cast<float>(integer_), value);
  }
  graphStatus GetValue(AscendString& value) const { return give(kind_ == Kind::text, text_, value); }
  graphStatus GetValue(std::string& value) const { return give(kind_ == Kind::text, text_.GetString(), value); }
  graphStatus GetValue(Tensor& value) const { return tensor_ ? give(true, *tensor_, value) : GRAPH_FAILED; }
  graphStatus GetValue(AttrValue& value) const { return give(kind_ != Kind::none, *this, value); }

 private:
  template <class Held, class T>
  static graphStatus give(bool fits, const Held& held, T& value) {
    if (fits) value = static_cast<T>(held);
    return fits ? GRAPH_SUCCESS : GRAPH_FAILED;
  }
  template <class Range, class T>
  graphStatus give_integer(T& value) const {
    const bool fits = integer_ >= std::numeric_limits<Range>::min() && integer_ <= std::numeric_limits<Range>::max();
    return give(kind_ == Kind::integer && fits, integer_, value);
  }

  Kind kind_ = Kind::none;
  float real_ = 0;
  int64_t integer_ = 0;
  AscendString text_;
  std::shared_ptr<const Tensor> tensor_;
};

}  // namespace ge
