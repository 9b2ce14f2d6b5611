#pragma once

#include <type_traits>

namespace suanzi::cpu {

// Calls `use` with an element size as a compile-time constant.
template <class Use>
decltype(auto) with_element_size(int size, const Use& use) {
  switch (size) {
    case 1:
      return use(std::integral_constant<int, 1>());
    case 2:
      return use(std::integral_constant<int, 2>());
    case 4:
      return use(std::integral_constant<int, 4>());
    case 8:
      return use(std::integral_constant<int, 8>());
    default:
      return use(std::integral_constant<int, 16>());
  }
}

}  // namespace suanzi::cpu
