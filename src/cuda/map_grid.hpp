#pragma once

#include <string_view>

#include "cuda/kernel_writer.hpp"

namespace suanzi::cuda {

// How a map divides its output among threads. See device/map.cuh.
class MapGrid {
 public:
  // `widest_load` and `loaded_bytes` describe what is read from memory for each element, broadcast values aside.
  MapGrid(const Dims& shape, const Access& out, int widest_load, int loaded_bytes, int max_elements);

  // The order in which every view must see the axes.
  const AxisList& axes() const { return axes_; }
  bool crosses_rows() const { return crosses_rows_; }
  // Ends the kernel with the call that stores what `fetch` gives.
  void finish(KernelWriter& writer, std::string_view fetch) const;

 private:
  Dims shape_;
  Access out_;
  AxisList axes_;
  int width_;
  int runs_;
  bool crosses_rows_;
  bool aligns_;
};

// The most elements that a thread takes when it only moves them.
inline constexpr int kMovedElements = 32;

}  // namespace suanzi::cuda
