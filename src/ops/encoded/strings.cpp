#include "suanzi/strings.hpp"

#include <algorithm>
#include <numeric>
#include <string>

#include "core/encoding.hpp"
#include "core/fail.hpp"
#include "core/hash.hpp"
#include "ir/primitives.hpp"
#include "ops/encoded/indices.hpp"
#include "ops/encoded/once.hpp"
#include "ops/encoded/route.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/shape.hpp"

// A tensor of strings is a sorted table of the distinct texts, and one part: each element's place in that table.
namespace suanzi {
namespace encoded {
namespace {

struct Table {
  std::vector<std::string> texts;
  Once<uint64_t> hash;
};
using SharedTable = std::shared_ptr<const Table>;

// The table of some texts, and their places in it.
std::pair<SharedTable, Tensor> tabulate(std::span<const std::string_view> texts) {
  std::vector<std::pair<std::string_view, size_t>> sorted;
  sorted.reserve(texts.size());
  for (std::string_view text : texts) sorted.emplace_back(text, sorted.size());
  std::ranges::sort(sorted, {}, &std::pair<std::string_view, size_t>::first);
  const auto table = std::make_shared<Table>();
  const Tensor places = new_indices(std::ssize(texts));
  const std::span<int64_t> place = span_of(places);
  for (const auto& [text, position] : sorted) {
    if (table->texts.empty() || table->texts.back() != text) table->texts.emplace_back(text);
    place[position] = std::ssize(table->texts) - 1;
  }
  return {table, places};
}

// Overlong forms, surrogates and values past U+10FFFF are not valid.
bool is_utf8(std::string_view text) {
  for (size_t i = 0; i < text.size();) {
    const auto lead = static_cast<uint8_t>(text[i++]);
    const int length = std::countl_one(lead);
    if (length == 0) continue;
    if (length == 1 || length > 4) return false;
    uint32_t point = lead & 0x7F >> length;
    for (int k = 1; k < length; ++k, ++i) {
      if (i == text.size() || (text[i] & 0xC0) != 0x80) return false;
      point = point << 6 | (text[i] & 0x3F);
    }
    constexpr uint32_t kLeast[] = {0x80, 0x800, 0x10000};
    if (point < kLeast[length - 2] || point > 0x10FFFF || point >> 11 == 0xD800 >> 11) return false;
  }
  return true;
}

Tensor string_tensor(SharedTable table, const Tensor& places);

class Strings final : public Encoding {
 public:
  Strings(SharedTable table, const Tensor& places)
      : Encoding(Form::strings, DType::string, places.shape(), {places}), table(std::move(table)) {}

  const Tensor& places() const { return parts[0]; }

  Tensor with_parts(std::vector<Tensor> new_parts) const override { return with(new_parts[0]); }
  bool reads_like(const Encoding& other) const override {
    const SharedTable& others = static_cast<const Strings&>(other).table;
    return table == others || table->texts == others->texts;
  }
  uint64_t hash() const override {
    return table->hash.get([&] {
      return std::accumulate(
          table->texts.begin(), table->texts.end(), uint64_t{1},
          [](uint64_t hash, const auto& text) { return hash_with(hash, std::hash<std::string>()(text)); });
    });
  }
  Tensor decoded() const override { refuse_encoded(with(places())); }

  Tensor broadcast(const Dims& new_shape) const override { return with(ir::broadcast(places(), new_shape)); }
  Tensor permute(const Dims& axes) const override { return with(ir::permute(places(), axes)); }
  Tensor slice(const Dims& start, const Dims& length, const Dims& step) const override {
    return with(ir::slice(places(), start, length, step));
  }
  Tensor diagonal() const override { return with(ir::diagonal(places())); }
  Tensor reshape(const Dims& new_shape) const override { return with(suanzi::reshape(places(), new_shape)); }
  Tensor concat(std::span<const Tensor> tensors, int axis) const override;
  Tensor gather(int axis, std::span<const Tensor> indices) const override {
    return with(gathered(places(), axis, indices));
  }

  const SharedTable table;

 private:
  Tensor with(const Tensor& new_places) const { return string_tensor(table, new_places); }
};

Tensor string_tensor(SharedTable table, const Tensor& places) {
  return encoded_tensor(std::make_shared<const Strings>(std::move(table), places));
}

const Strings& strings_of(const Tensor& x) {
  if (x.dtype() != DType::string) fail(ErrorKind::type_mismatch, "a tensor is ", x.dtype(), ", but must be string");
  return static_cast<const Strings&>(*encoding_of(x));
}

// A small piece of a large tensor leaves that tensor's table behind, so that work on it costs what the piece holds.
Tensor compacted(const Tensor& x) {
  const bool is_small = !x.is_traced() && 2 * x.size() < std::ssize(strings_of(x).table->texts);
  return is_small ? from_strings(to_strings(x), x.shape(), x.device()) : x;
}

// New places for x's elements, given new ones for its table's texts.
Tensor replaced(const Tensor& x, const Tensor& new_places) {
  const Tensor& places = strings_of(x).places();
  return gathered(beside(new_places, places), 0, {&places, 1});
}

Tensor Strings::concat(std::span<const Tensor> tensors, int axis) const {
  std::vector<Tensor> all(tensors.begin(), tensors.end());
  if (std::ranges::all_of(all, [&](const Tensor& x) { return strings_of(x).table == table; })) {
    for (Tensor& x : all) x = strings_of(x).places();
    return with(suanzi::concat(all, axis));
  }
  std::vector<std::string_view> texts;
  for (Tensor& x : all) {
    x = compacted(x);
    texts.insert(texts.end(), strings_of(x).table->texts.begin(), strings_of(x).table->texts.end());
  }
  const auto [joint, new_places] = tabulate(texts);
  for (int64_t start = 0; Tensor& x : all) {
    const int64_t count = std::ssize(strings_of(x).table->texts);
    x = replaced(x, ir::slice(new_places, {start}, {count}, {1}));
    start += count;
  }
  return string_tensor(joint, suanzi::concat(all, axis));
}

}  // namespace

std::pair<Tensor, Tensor> comparable_strings(const Tensor& a, const Tensor& b) {
  const Strings &left = strings_of(a), &right = strings_of(b);
  if (left.table == right.table) return {left.places(), right.places()};
  if (a.size() < b.size()) {
    const auto [second, first] = comparable_strings(b, a);
    return {first, second};
  }
  const Tensor smaller = compacted(b);
  const std::vector<std::string>&known = left.table->texts, &sought = strings_of(smaller).table->texts;
  const Tensor new_places = new_indices(std::ssize(sought));
  std::ranges::transform(sought, span_of(new_places).begin(), [&](const std::string& text) {
    const auto found = std::ranges::lower_bound(known, text);
    return found != known.end() && *found == text ? found - known.begin() : -1;
  });
  return {left.places(), replaced(smaller, new_places)};
}

}  // namespace encoded

Tensor from_strings(std::span<const std::string_view> texts, const Dims& shape, Device device) {
  return named("from_strings", [&] {
    check_shape(shape, DType::string);
    if (element_count(shape) != std::ssize(texts)) {
      fail(ErrorKind::dimensions_mismatch, "there are ", texts.size(), " strings, which do not fill shape ", shape);
    }
    if (const auto bad = std::ranges::find_if_not(texts, encoded::is_utf8); bad != texts.end()) {
      fail(ErrorKind::invalid_argument, "string ", bad - texts.begin(), " is not valid UTF-8");
    }
    const auto [table, places] = encoded::tabulate(texts);
    return encoded::string_tensor(table, to_device(reshape(places, shape), device));
  });
}

std::vector<std::string_view> to_strings(const Tensor& x) {
  return named("to_strings", [&] {
    const encoded::Strings& strings = encoded::strings_of(x);
    const Tensor places = encoded::host_indices(concrete(strings.places()));
    std::vector<std::string_view> texts;
    texts.reserve(x.size());
    for (int64_t place : encoded::span_of(places)) texts.emplace_back(strings.table->texts[place]);
    return texts;
  });
}

}  // namespace suanzi
