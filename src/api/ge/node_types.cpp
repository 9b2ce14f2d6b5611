// Each type of node, as a row and the public operator that it stands for.

#include "api/ge/node_types.hpp"

#include <algorithm>

#include "api/ge/tensors.hpp"
#include "core/fail.hpp"
#include "suanzi/activation.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/padding.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::graphs {
namespace {

using Attributes = std::span<const ge::AttrValue>;
using Inputs = std::span<const Tensor>;

void require_dtype(std::string_view input, const Tensor& x, std::initializer_list<DType> allowed) {
  if (std::ranges::count(allowed, x.dtype()) > 0) return;
  std::string names;
  for (DType dtype : allowed) names += text_of(names.empty() ? "" : ", ", name_in_graph(dtype));
  fail(ErrorKind::type_mismatch, input, " is ", name_in_graph(x.dtype()), "; allowed: ", names);
}

Formula bind_const(Attributes attributes, Device device) {
  Tensor value = to_device(copy(view_of(value_as<ge::Tensor>(attributes[0]))), device);
  return [value](Inputs) { return value; };
}

Formula bind_power(Attributes attributes, Device) {
  return [exponent = value_as<float>(attributes[0]), scale = value_as<float>(attributes[1]),
          shift = value_as<float>(attributes[2])](Inputs x) {
    require_dtype("x", x[0], {DType::float16, DType::bfloat16, DType::float32});
    return power(x[0], exponent, scale, shift);
  };
}

Formula bind_elu(Attributes attributes, Device) {
  return [alpha = value_as<float>(attributes[0]), scale = value_as<float>(attributes[1]),
          input_scale = value_as<float>(attributes[2])](Inputs x) { return elu(x[0], alpha, scale, input_scale); };
}

Formula bind_celu(Attributes attributes, Device) {
  return [alpha = value_as<float>(attributes[0])](Inputs x) { return celu(x[0], alpha); };
}

Formula bind_cast(Attributes attributes, Device) {
  return [dtype = dtype_of("dst_type", value_as<int64_t>(attributes[0]))](Inputs x) { return astype(x[0], dtype); };
}

template <Tensor (*kOperator)(const Tensor&, const Tensor&, const Tensor&)>
Formula bind_binary(Attributes, Device) {
  return [](Inputs x) { return kOperator(x[0], x[1], {}); };
}

struct NamedMode {
  std::string_view name;
  PadMode mode;
};

PadMode mode_among(const std::vector<NamedMode>& modes, const ge::AttrValue& attribute) {
  const auto name = value_as<std::string>(attribute);
  const NamedMode* found = find_named(modes, name);
  if (found == nullptr) fail(ErrorKind::invalid_argument, "mode is \"", name, "\"; allowed: ", names_in(modes));
  return found->mode;
}

// Unlike NumPy's, these reflections take only what the axis has.
Tensor padded(const Tensor& x, const Tensor& paddings, bool in_pairs, PadMode mode, const Tensor& fill) {
  require_dtype("paddings", paddings, {DType::int32, DType::int64});
  const int rank = x.ndim();
  if (paddings.size() != 2 * rank || (in_pairs && paddings.ndim() > 1 && paddings.shape() != Dims{rank, 2})) {
    fail(ErrorKind::dimensions_mismatch, "paddings has shape ", paddings.shape(),
         ", but must hold two widths for each axis of shape ", x.shape());
  }
  const auto* widths = static_cast<const std::byte*>(paddings.data());
  const auto width = [&](int i) {
    return Scalar::load(paddings.dtype(), widths + i * size_of(paddings.dtype())).as<int64_t>();
  };
  Dims before, after;
  for (int axis = 0; axis < rank; ++axis) {
    before.push_back(width(in_pairs ? 2 * axis : axis));
    after.push_back(width(in_pairs ? 2 * axis + 1 : rank + axis));
    const int64_t most = std::max<int64_t>(x.shape()[axis] - (mode == PadMode::reflect ? 1 : 0), 0);
    if ((mode == PadMode::reflect || mode == PadMode::symmetric) && std::max(before[axis], after[axis]) > most) {
      fail(ErrorKind::invalid_argument, "the padding of axis ", axis, " is ", Dims{before[axis], after[axis]},
           ", but shape ", x.shape(), " allows at most ", most);
    }
  }
  return pad(x, before, after, mode, fill);
}

Formula bind_mirror_pad(Attributes attributes, Device) {
  const PadMode mode = mode_among({{"REFLECT", PadMode::reflect}, {"SYMMETRIC", PadMode::symmetric}}, attributes[0]);
  return [mode](Inputs x) { return padded(x[0], x[1], true, mode, false); };
}

Formula bind_pad(Attributes attributes, Device) {
  const PadMode mode = mode_among(
      {{"constant", PadMode::constant}, {"reflect", PadMode::reflect}, {"edge", PadMode::edge}}, attributes[0]);
  return [mode, in_pairs = value_as<bool>(attributes[1])](Inputs x) {
    if (x[2].defined()) require_dtype("constant_values", x[2], {x[0].dtype()});
    return padded(x[0], x[1], in_pairs, mode, x[2].defined() ? x[2] : Tensor(false));
  };
}

}  // namespace

// Never destroyed, as operators may outlive any static object.
const std::vector<NodeType>& node_types() {
  using enum ge::AttrValue::Kind;
  static const auto& types = *new std::vector<NodeType>{
      {"Data", {{"x", InputType::unconnected}}, {{"index", integer, 0}}, nullptr},
      {"Const", {}, {{"value", tensor}}, bind_const},
      {"Power", {{"x"}}, {{"power", real, 1.0}, {"scale", real, 1.0}, {"shift", real, 0.0}}, bind_power},
      {"Elu", {{"x"}}, {{"alpha", real, 1.0}, {"scale", real, 1.0}, {"input_scale", real, 1.0}}, bind_elu},
      {"CeluV2", {{"x"}}, {{"alpha", real, 1.0}}, bind_celu},
      {"MirrorPad", {{"x"}, {"paddings", InputType::known}}, {{"mode", text}}, bind_mirror_pad},
      {"PadV3",
       {{"x"}, {"paddings", InputType::known}, {"constant_values", InputType::optional}},
       {{"mode", text, "constant"}, {"paddings_contiguous", boolean, true}},
       bind_pad},
      {"Add", {{"x1"}, {"x2"}}, {}, bind_binary<add>},
      {"Mul", {{"x1"}, {"x2"}}, {}, bind_binary<multiply>},
      {"Cast", {{"x"}}, {{"dst_type", integer}}, bind_cast},
  };
  return types;
}

}  // namespace suanzi::graphs
