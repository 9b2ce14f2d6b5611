#include "api/ge/tensors.hpp"

#include <algorithm>

#include "api/acl/data_type.hpp"
#include "api/acl/runtime.hpp"
#include "api/ge/status.hpp"
#include "core/layout.hpp"
#include "core/tensor_state.hpp"
#include "suanzi/creation.hpp"

namespace suanzi::graphs {
namespace {

struct NamedType {
  ge::DataType type;
  const char* name;
};

// In DType's order.
// clang-format off
#define NAMED(type) {ge::type, #type}
constexpr NamedType kTypes[] = {
    NAMED(DT_BOOL), NAMED(DT_INT8), NAMED(DT_INT16), NAMED(DT_INT32), NAMED(DT_INT64), NAMED(DT_UINT8),
    NAMED(DT_UINT16), NAMED(DT_UINT32), NAMED(DT_UINT64), NAMED(DT_FLOAT16), NAMED(DT_BF16), NAMED(DT_FLOAT),
    NAMED(DT_DOUBLE), NAMED(DT_COMPLEX64), NAMED(DT_COMPLEX128)};
#undef NAMED
// clang-format on

const NamedType* find_type(int64_t type) {
  const auto* found = std::ranges::find(kTypes, type, &NamedType::type);
  return found == std::end(kTypes) ? nullptr : found;
}

void require_plain(std::string_view what, ge::Format format) {
  if (format > ge::FORMAT_NC || (acl::set_of(format) & acl::kPlainFormats) == 0) {
    fail(ErrorKind::invalid_argument, what, " has format ", static_cast<int>(format),
         "; allowed: FORMAT_ND, NC, NCHW, NHWC, HWCN, NCDHW, NDHWC");
  }
}

bool has_unknown_rank(const Dims& shape) { return shape == Dims{ge::UNKNOWN_DIM_NUM}; }

size_t bytes_in(const Tensor& memory) { return memory.defined() ? memory.size() * size_of(memory.dtype()) : 0; }

// In the described dtype and shape if the bytes fit them, which saves each run a view.
Tensor copied_bytes(const uint8_t* data, size_t size, const ge::TensorDesc& desc) {
  if (size == 0) return {};
  if (data == nullptr) fail(ErrorKind::invalid_argument, "data is null, but size is ", size);
  if (size > PTRDIFF_MAX) fail(ErrorKind::out_of_memory, "cannot allocate ", size, " bytes of host memory");
  const Device device = desc.GetPlacement() == ge::kPlacementDevice ? acl::present_device() : Device();
  const Tensor bytes =
      Tensor::over(const_cast<uint8_t*>(data), DType::uint8, {static_cast<int64_t>(size)}, {1}, device);
  Tensor copy = device.is_cpu() ? from_host(data, DType::uint8, bytes.shape()) : to_device(bytes, {});
  const int element = ge::GetSizeByDataType(desc.GetDataType());
  const std::vector<int64_t>& shape = desc.shape().dims();
  if (element < 0 || shape.size() > kMaxRank || copy.size() % element != 0 ||
      copy.size() / element != desc.shape().GetShapeSize()) {
    return copy;
  }
  return suanzi::view_of(copy, {dtype_of("", desc.GetDataType()), shape, row_major_strides(shape)}, 0);
}

}  // namespace

DType dtype_of(std::string_view what, int64_t type) {
  const NamedType* found = find_type(type);
  if (found == nullptr) {
    fail(ErrorKind::type_mismatch, what, " is ", type, ", but must be a bool, integer, float or complex DataType");
  }
  return static_cast<DType>(found - kTypes);
}

std::string name_in_graph(DType dtype) { return kTypes[static_cast<int>(dtype)].name; }

Tensor view_of(const ge::Tensor& tensor) {
  const auto& [desc, memory] = tensor.state();
  const DType dtype = dtype_of("the dtype", desc.GetDataType());
  require_plain("the tensor", desc.GetFormat());
  if (memory.defined() && memory.dtype() == dtype && std::ranges::equal(memory.shape(), desc.shape().dims()))
    return memory;
  const Dims shape = desc.shape().dims();
  check_shape(shape, dtype);
  if (const size_t needed = element_count(shape) * size_of(dtype); bytes_in(memory) != needed) {
    fail(ErrorKind::dimensions_mismatch, "there are ", bytes_in(memory), " bytes of data, but shape ", shape, " of ",
         name_in_graph(dtype), " needs ", needed);
  }
  return memory.defined() ? suanzi::view_of(memory, {dtype, shape, row_major_strides(shape)}, 0) : empty(shape, dtype);
}

ge::Tensor result_of(Tensor x, ge::Format format) {
  ge::TensorDesc desc(ge::Shape(std::vector(x.shape().begin(), x.shape().end())), format,
                      kTypes[static_cast<int>(x.dtype())].type);
  desc.SetRealDimCnt(x.ndim());
  return ge::Tensor(
      std::make_shared<ge::detail::TensorState>(std::move(desc), x.size() == 0 ? Tensor() : std::move(x)));
}

const ge::TensorDesc& any_tensor() {
  static const auto& desc = *new ge::TensorDesc({ge::UNKNOWN_DIM_NUM}, ge::FORMAT_ND, ge::DT_UNDEFINED);
  return desc;
}

void check_description(std::string_view what, const ge::TensorDesc& desc) {
  if (desc.GetDataType() != ge::DT_UNDEFINED) dtype_of(text_of("the dtype of ", what), desc.GetDataType());
  require_plain(what, desc.GetFormat());
  const Dims shape = desc.shape().dims();
  if (!has_unknown_rank(shape) && std::ranges::any_of(shape, [](int64_t length) { return length < -1; })) {
    fail(ErrorKind::dimensions_mismatch, what, " has shape ", shape,
         ", but a length must be 0 or more, or -1 for any; the shape [-2] is any shape");
  }
}

void require_fit(std::string_view what, const Tensor& x, const ge::TensorDesc& desc) {
  if (const NamedType* type = find_type(desc.GetDataType()); type && static_cast<DType>(type - kTypes) != x.dtype()) {
    fail(ErrorKind::type_mismatch, what, " is ", name_in_graph(x.dtype()), ", but is described as ", type->name);
  }
  const Dims described = desc.shape().dims();
  const auto with_an_axis = [](const Dims& shape) { return shape.empty() ? Dims{1} : shape; };
  const auto fits = [](int64_t wanted, int64_t length) { return wanted == ge::UNKNOWN_DIM || wanted == length; };
  if (!has_unknown_rank(described) && !std::ranges::equal(with_an_axis(described), with_an_axis(x.shape()), fits)) {
    fail(ErrorKind::dimensions_mismatch, what, " has shape ", x.shape(), ", but is described as ", described);
  }
}

}  // namespace suanzi::graphs

namespace ge {

using suanzi::graphs::graph_call;

int GetSizeByDataType(DataType type) {
  return suanzi::graphs::find_type(type) == nullptr ? -1 : size_of(suanzi::graphs::dtype_of("", type));
}

Tensor::Tensor(const TensorDesc& desc) : state_(std::make_shared<detail::TensorState>(detail::TensorState{desc})) {}

TensorDesc Tensor::GetTensorDesc() const { return state_->desc; }

graphStatus Tensor::SetTensorDesc(const TensorDesc& desc) {
  return graph_call(__func__, [&] { state_->desc = desc; });
}

uint8_t* Tensor::GetData() { return state_->memory.defined() ? static_cast<uint8_t*>(state_->memory.data()) : nullptr; }
const uint8_t* Tensor::GetData() const { return const_cast<Tensor*>(this)->GetData(); }
size_t Tensor::GetSize() const { return suanzi::graphs::bytes_in(state_->memory); }

graphStatus Tensor::SetData(const uint8_t* data, size_t size) {
  return graph_call(__func__, [&] { state_->memory = suanzi::graphs::copied_bytes(data, size, state_->desc); });
}

}  // namespace ge
