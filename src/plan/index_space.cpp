#include "plan/index_space.hpp"

#include <algorithm>

#include "core/layout.hpp"

namespace suanzi {

void IndexSpace::sort_by(const Dims& strides) {
  const Dims order = axes_by_stride(strides);
  shape = permuted(shape, order);
  tags = permuted(tags, order);
  for (Access* access : accesses) access->strides = permuted(access->strides, order);
}

void IndexSpace::go_forwards_in(const Access& access) {
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (access.strides[axis] >= 0) continue;
    for (Access* each : accesses) {
      each->offset += (shape[axis] - 1) * each->strides[axis];
      each->strides[axis] = -each->strides[axis];
    }
  }
}

void IndexSpace::merge() {
  const auto drop = [&](int axis) {
    shape.erase(axis);
    tags.erase(axis);
    for (Access* access : accesses) access->strides.erase(axis);
  };
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (shape[axis] == 1) drop(axis);
  }
  for (int inner = shape.size() - 1; inner > 0; --inner) {
    const auto is_even = [&](const Access* access) {
      return access->strides[inner - 1] == access->strides[inner] * shape[inner];
    };
    if (tags[inner - 1] == tags[inner] && std::all_of(accesses.begin(), accesses.end(), is_even)) {
      shape[inner] *= shape[inner - 1];
      drop(inner - 1);
    }
  }
  if (shape.empty()) {
    shape.push_back(1);
    tags.push_back(0);
    for (Access* access : accesses) access->strides.push_back(1);
  }
}

}  // namespace suanzi
