#include "ops/selection.hpp"

#include <algorithm>

#include "core/layout.hpp"
#include "core/tensor_state.hpp"
#include "ir/primitives.hpp"
#include "ops/call.hpp"
#include "plan/kernel.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/reduce.hpp"
#include "suanzi/shape.hpp"

namespace suanzi {
namespace {

const Tensor* mask_in(const Index& index) {
  const Tensor* tensor = std::get_if<Tensor>(&index);
  return tensor != nullptr && tensor->dtype() == DType::boolean ? tensor : nullptr;
}

// The axes that an ellipsis stands for.
int spare_axes(const Tensor& x, const std::vector<Index>& indices) {
  int used = 0, ellipses = 0;
  for (const Index& index : indices) {
    if (const Tensor* mask = mask_in(index)) {
      used += mask->ndim();
    } else if (std::holds_alternative<Ellipsis>(index)) {
      ++ellipses;
    } else if (!std::holds_alternative<NewAxis>(index)) {
      ++used;
    }
  }
  if (ellipses > 1) fail(ErrorKind::out_of_range, "an index may have one ellipsis, but this has ", ellipses);
  if (used > x.ndim())
    fail(ErrorKind::out_of_range, "there are indices for ", used, " axes, but the shape is ", x.shape());
  return x.ndim() - used;
}

// Walks an index from left to right.
class Selector {
 public:
  Selector(const Tensor& x, int spare) : x_(x), spare_(spare), length_(x.shape()) {}

  void operator()(int64_t position) {
    const int64_t length = length_[axis_];
    if (position < -length || position >= length) refuse_index(position, length);
    note_advanced();
    start_[axis_] = position < 0 ? position + length : position;
    length_[axis_++] = 1;
  }

  void operator()(const Slice& slice) {
    if (slice.step == 0) fail(ErrorKind::invalid_argument, "a slice's step must not be 0");
    const int64_t length = length_[axis_];
    const bool forwards = slice.step > 0;
    const int64_t lowest = forwards ? 0 : -1, highest = lowest + length;
    const auto clipped = [&](int64_t end) { return std::clamp(end < 0 ? end + length : end, lowest, highest); };
    const int64_t start = slice.start ? clipped(*slice.start) : forwards ? lowest : highest;
    const int64_t stop = slice.stop ? clipped(*slice.stop) : forwards ? highest : lowest;
    const int64_t count =
        (forwards ? start >= stop : start <= stop) ? 0 : (stop - start - (forwards ? 1 : -1)) / slice.step + 1;
    start_[axis_] = count > 0 ? start : 0;
    step_[axis_] = count > 1 ? slice.step : 1;
    length_[axis_] = count;
    keep(1);
    note_basic();
  }

  void operator()(NewAxis) {
    shape_.push_back(1);
    note_basic();
  }

  void operator()(Ellipsis) {
    keep(spare_);
    note_basic();
  }

  void operator()(const Tensor& index) {
    note_advanced();
    if (index.dtype() == DType::boolean) return add_mask(index);
    if (kind_of(index.dtype()) != Kind::integer) {
      fail(ErrorKind::out_of_range, "an index is ", index.dtype(), ", but must be an integer or bool");
    }
    add_index(index, shape_.size());
    keep(1);
  }

  Selection finish() {
    keep(length_.size() - axis_);
    if (indices_.empty() && shape_.size() != length_.size() && x_.is_dense() && !ir::has_traced_views(x_)) {
      return {reshaped_slice()};
    }
    Tensor view = ir::reshape(ir::slice(x_, start_, length_, step_), shape_);
    if (indices_.empty()) return {std::move(view)};
    if (picked_.size() == 1 && !separated_) return {std::move(view), static_cast<int>(picked_[0]), std::move(indices_)};
    // NumPy's rule: the picked axes stay in place if no slice, new axis or ellipsis lies between them, or else go
    // first.
    const int first = separated_ ? 0 : static_cast<int>(picked_[0]);
    Dims destination;
    for (int i = 0; i < picked_.size(); ++i) destination.push_back(first + i);
    return {moveaxis(view, picked_, destination), first, std::move(indices_)};
  }

 private:
  // One view in place of two, as x[i] is among the commonest calls. Only axes of length 1 have come or gone.
  Tensor reshaped_slice() const {
    Dims strides = x_.strides();
    const int64_t offset = slice_strides(strides, start_, step_);
    Layout layout{x_.dtype(), shape_, Dims()};
    for (int old = 0; const int64_t length : shape_) {
      while (length != 1 && length_[old] == 1) ++old;
      layout.strides.push_back(length == 1 ? 1 : strides[old++]);
    }
    return view_of(x_, layout, offset * size_of(layout.dtype));
  }

  void keep(int count) {
    for (; count > 0; --count) shape_.push_back(length_[axis_++]);
  }

  void note_basic() { after_advanced_ = seen_advanced_; }
  void note_advanced() {
    separated_ = separated_ || after_advanced_;
    seen_advanced_ = true;
  }

  void add_index(const Tensor& index, int axis) {
    picked_.push_back(axis);
    indices_.push_back(index.ndim() == 0 ? index : to_device(index, x_.device()));
  }

  void add_mask(const Tensor& mask) {
    const int end = axis_ + mask.ndim();
    const Dims covered = length_.range(axis_, end);
    if (mask.shape() != covered) {
      fail(ErrorKind::out_of_range, "a mask has shape ", mask.shape(), ", but the axes that it covers have ", covered);
    }
    if (mask.ndim() == 0 ||
        (x_.is_dense() && reshaped_strides(covered, x_.strides().range(axis_, end), {mask.size()}))) {
      add_index(nonzero_positions(mask), shape_.size());
      shape_.push_back(mask.size());
      axis_ = end;
      return;
    }
    for (const Tensor& coordinate : nonzero_coordinates(mask)) {
      add_index(coordinate, shape_.size());
      keep(1);
    }
  }

  const Tensor& x_;
  const int spare_;
  // The slice of x, and the next axis of it.
  Dims length_;
  Dims start_ = Dims::filled(length_.size(), 0);
  Dims step_ = Dims::filled(length_.size(), 1);
  int axis_ = 0;
  // The shape of the view so far, and the axes of it that `indices_` pick along.
  Dims shape_;
  Dims picked_;
  std::vector<Tensor> indices_;
  bool seen_advanced_ = false;
  bool after_advanced_ = false;
  bool separated_ = false;
};

// x or its truth values, and how many are true. For a small x, a call costs more than reading it twice.
std::pair<Tensor, int64_t> counted(const Tensor& x) {
  const Tensor mask = x.dtype() == DType::boolean || (x.is_dense() && x.size() < 2048) ? x : astype(x, DType::boolean);
  const auto body = [](const Tensor& mask) {
    return sum(ir::cast(mask, DType::boolean), {}, false, mask.size() <= UINT32_MAX ? DType::uint32 : DType::int64);
  };
  return {mask, Call("nonzero").run(body, mask).item().as<int64_t>()};
}

}  // namespace

Selection select(const Tensor& x, const std::vector<Index>& indices) {
  if (indices.size() == 1 && std::holds_alternative<Ellipsis>(indices[0]) && !x.is_weak()) return {x};
  const Tensor* only = indices.size() == 1 && x.ndim() > 0 ? std::get_if<Tensor>(indices.data()) : nullptr;
  if (only != nullptr && kind_of(only->dtype()) == Kind::integer && only->device() == x.device()) {
    Selection selection{x};
    selection.indices.reserve(2);  // A gather appends the view.
    selection.indices.push_back(*only);
    return selection;
  }
  Selector selector(x, spare_axes(x, indices));
  for (const Index& index : indices) std::visit(selector, index);
  return selector.finish();
}

Tensor nonzero_positions(const Tensor& x) {
  const auto [mask, count] = counted(x);
  const auto body = [&](const Tensor& mask) { return ir::nonzero(ir::cast(mask, DType::boolean), count); };
  return Call("nonzero").attr(count).run(body, mask);
}

std::vector<Tensor> nonzero_coordinates(const Tensor& x) {
  if (x.ndim() == 1) return {nonzero_positions(x)};
  const auto [mask, count] = counted(x);
  const auto body = [&](const Tensor& mask) {
    const Dims& shape = mask.shape();
    std::vector<Tensor> rows(shape.size(), ir::reshape(ir::nonzero(ir::cast(mask, DType::boolean), count), {1, count}));
    for (int axis = shape.size() - 1; axis > 0; --axis) {
      rows[axis - 1] = floor_divide(rows[axis], shape[axis]);
      rows[axis] = scale(rows[axis - 1], -shape[axis], rows[axis]);
    }
    return ir::concat(rows, 0);
  };
  return unstack(Call("nonzero").attr(count).run(body, mask));
}

}  // namespace suanzi
