#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/fail.hpp"
#include "cuda/device/threads.cuh"
#include "cuda/sequence.hpp"

namespace suanzi::cuda {

using Numbers = std::vector<int64_t>;

// Which of an array's axes a kernel sees, in order. kNewAxis stands for one of length 1.
using AxisList = std::vector<int>;
inline constexpr int kNewAxis = -1;

AxisList all_axes(int rank);
// Largest stride first.
AxisList memory_order(const Dims& strides);
AxisList joined(AxisList first, const AxisList& second);
// Device code has no arrays of rank 0.
inline AxisList at_least_one(const AxisList& axes) { return axes.empty() ? AxisList{kNewAxis} : axes; }
Numbers lengths_of(const Dims& shape, const AxisList& axes);
Numbers strides_of(const Access& access, const AxisList& axes);
int64_t product(const Numbers& lengths);
// Whether each element's offset is its row-major position.
bool is_dense(const Access& access, const Dims& shape, const AxisList& axes);

// The type that holds `dtype` in device code. Half types are their bits, and bool is a byte.
std::string_view type_name(DType dtype);
// The access with one dtype for each size and alignment, so that kernels which only move elements are shared.
Access as_bits(Access access);

template <class... Parts>
std::string comma_list(const Parts&... parts) {
  std::string text;
  ((text += text.empty() ? "" : ", ", append(text, parts)), ...);
  return text;
}

inline std::string_view flag(bool value) { return value ? "true" : "false"; }

// Writes one kernel's source, and its argument beside it. Numbers go into the argument and not into the text, so that
// a new shape reuses the compiled kernel. Most methods return an expression for the kernel's body, which has the
// type `Index` and the value `block` in scope.
class KernelWriter {
 public:
  // `header` is in cuda/device.
  KernelWriter(Sequence& sequence, std::string_view header) : sequence_(sequence), header_(header) {}

  std::string word(int64_t value);
  std::string index(int64_t value);
  std::string divisor(int64_t value);
  std::string shape(const Numbers& lengths);
  std::string parameter(int source, DType dtype);
  std::string pointer(const Access& access, std::string_view type);
  std::string strides(const Access& access, const Dims& shape, const AxisList& axes);
  // Only maps know their runs' positions, which is what `flat` says.
  std::string view(const Access& access, const Dims& shape, const AxisList& axes, bool flat = false);
  // Makes Index wide enough for offsets of this size.
  void reaches(int64_t magnitude);

  template <class... Parts>
  void line(const Parts&... parts) {
    body_ += text_of("  ", parts..., "\n");
  }
  // Names a value, and returns the name.
  std::string define(std::string_view name, std::string_view value);

  // Compiles the kernel, and appends its launch to the sequence.
  void finish(int64_t blocks);

  struct Binding {
    int word;
    int source;  // a buffer or a parameter
  };

 private:
  Sequence& sequence_;
  std::string_view header_;
  std::string body_;
  Numbers words_ = {0};  // The first counts the blocks that earlier grids have run.
  std::vector<Binding> addresses_;
  std::vector<Binding> parameters_;
  std::vector<int> divisors_;
  int64_t largest_ = 0;
};

}  // namespace suanzi::cuda
