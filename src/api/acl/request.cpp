#include "api/acl/request.hpp"

#include <array>
#include <bit>

#include "api/acl/runtime.hpp"
#include "core/tensor_state.hpp"
#include "plan/plan.hpp"

namespace suanzi::acl {
namespace {

constexpr size_t kUsualInputs = 6;

// A handle that owns nothing, and so costs no atomic operation.
Tensor borrow(const Tensor& tensor) { return Tensor({std::shared_ptr<void>(), tensor.state().get()}); }

// Planning reads only a weak scalar's dtype, so one of each serves for all.
Tensor weak_like(const Scalar& value) {
  static const Tensor* const by_dtype = [] {
    auto* tensors = new Tensor[kDTypeCount];
    for (const Scalar& sample :
         {Scalar(false), Scalar(0), Scalar(UINT64_MAX), Scalar(0.0), Scalar(std::complex(0.0))}) {
      tensors[static_cast<int>(sample.dtype())] = sample;
    }
    return tensors;
  }();
  return borrow(by_dtype[static_cast<int>(value.dtype())]);
}

// A descriptor belongs to no device: an operator runs on the current one.
Tensor view_on(Device device, const TensorDescriptor& tensor) {
  if (tensor.view.state()->device == device) return borrow(tensor.view);
  return Tensor::over(nullptr, tensor.view.dtype(), tensor.shape, tensor.strides, device);
}

// Plan::run would refuse the same, but phase one is where clients look for it.
void check_scalars_fit(const Executor& executor) {
  if (executor.scalars.empty()) return;
  for (const Parameter& parameter : executor.plan->schedule().parameters) {
    for (const Scalar& scalar : executor.scalars) {
      if (parameter.input >= 0 && executor.arguments[parameter.input] == scalar.data() &&
          !scalar.fits(parameter.dtype)) {
        fail(ErrorKind::invalid_argument, "the scalar ", scalar, " does not fit ", parameter.dtype);
      }
    }
  }
}

}  // namespace

Request::Request(std::string_view name, uint64_t* workspace_size, aclOpExecutor** executor)
    : call_(name),
      workspace_size_(not_null("workspaceSize", workspace_size)),
      result_(not_null("executor", executor)),
      executor_(HandleTable<Executor>::create()),
      in_place_(name.starts_with("aclnnInplace")) {}

void Request::note_type(const char* name, aclDataType type, EnumSet allowed) {
  if ((set_of(type) & allowed) == 0 && type_fault_.name == nullptr) type_fault_ = {name, type, allowed};
}

Request::Operand Request::operand(const char* name, const aclTensor* handle, EnumSet types) {
  const auto& tensor = object_of<TensorDescriptor>(name, handle);
  note_type(name, tensor.type, types);
  return {name, &tensor, parameter_count_};
}

Request& Request::input(const char* name, const aclTensor* tensor, EnumSet types) {
  inputs_.push_back(operand(name, tensor, types));
  ++parameter_count_;
  return *this;
}

Request& Request::input(const char* name, const aclTensorList* list, EnumSet types) {
  const std::vector<const aclTensor*>& members = object_of<TensorList>(name, list).values;
  if (members.empty()) fail(ErrorKind::invalid_argument, name, " is an empty list");
  for (const aclTensor* member : members) inputs_.push_back(operand("a tensor of the list", member, types));
  ++parameter_count_;
  return *this;
}

Request& Request::input(const Scalar& scalar) {
  inputs_.push_back({});
  executor_->scalars.push_back(scalar);
  return *this;
}

Request& Request::out(const char* name, const aclTensor* tensor, EnumSet types) {
  out_ = operand(name, tensor, types);
  return *this;
}

const Scalar& Request::value(const char* name, const aclScalar* scalar, EnumSet types) {
  const auto& descriptor = object_of<ScalarDescriptor>(name, scalar);
  note_type(name, descriptor.type, types);
  return descriptor.value;
}

double Request::real_attr(const char* name, const aclScalar* scalar) {
  const Scalar& given = value(name, scalar, kReals);
  double real = 0;
  if (given.dtype() == DType::float64) {
    std::memcpy(&real, given.data(), sizeof real);
  } else if (given.kind() != Kind::complex) {
    real = given.as<double>();
  }
  call_.attr(std::bit_cast<uint64_t>(real));
  return real;
}

Dims Request::dims_attr(const char* name, const aclIntArray* array) {
  const std::vector<int64_t>& values = object_of<IntArray>(name, array).values;
  if (values.size() > kMaxRank) {
    fail(ErrorKind::invalid_argument, name, " has ", values.size(), " values; allowed: at most ", kMaxRank);
  }
  const Dims dims = values;
  call_.attr(dims);
  return dims;
}

void Request::check() const {
  const auto for_each_tensor = [&](const auto& visit) {
    for (const Operand& input : inputs_) {
      if (input.tensor != nullptr) visit(input.name, *input.tensor);
    }
    visit(out_.name, *out_.tensor);
  };
  const auto require_same = [&](const char* what, auto first, auto out) {
    if (first != out) {
      fail(ErrorKind::type_mismatch, out_.name, " has ", what, " ", name_of(out), ", but must have ", inputs_[0].name,
           "'s, ", name_of(first));
    }
  };
  if (type_fault_.name != nullptr) refuse_type(type_fault_.name, type_fault_.type, type_fault_.allowed);
  if (same_type_) require_same("dtype", inputs_[0].tensor->type, out_.tensor->type);
  for_each_tensor([](const char* name, const TensorDescriptor& tensor) {
    if ((set_of(tensor.format) & kPlainFormats) == 0) refuse_format(name, tensor.format);
  });
  if (same_format_) require_same("format", inputs_[0].tensor->format, out_.tensor->format);
  for_each_tensor([](const char* name, const TensorDescriptor& tensor) { tensor.require_sound(name); });
}

void Request::bind() {
  Executor& executor = *executor_;
  const auto bind_tensor = [&](const Operand& operand) {
    const TensorDescriptor& tensor = *operand.tensor;
    const auto argument = static_cast<int>(executor.arguments.size());
    executor.bindings.push_back({operand.name, tensor.layout_hash, argument, operand.parameter, tensor.alignment});
    executor.arguments.push_back(tensor.first_element());
  };
  const Scalar* scalar = executor.scalars.data();
  for (const Operand& input : inputs_) {
    if (input.tensor != nullptr) {
      bind_tensor(input);
    } else {
      executor.arguments.push_back(const_cast<void*>(scalar++->data()));
    }
  }
  bind_tensor(out_);
  executor.in_place = in_place_;
}

void Request::plan_list(Call::Body body) {
  check();
  const Device device = current_device();
  std::array<Tensor, kUsualInputs> few;
  std::vector<Tensor> many(inputs_.size() > few.size() ? inputs_.size() : 0);
  const std::span<Tensor> tensors(many.empty() ? few.data() : many.data(), inputs_.size());
  const Scalar* scalar = executor_->scalars.data();
  for (size_t i = 0; i < tensors.size(); ++i) {
    tensors[i] = inputs_[i].tensor != nullptr ? view_on(device, *inputs_[i].tensor) : weak_like(*scalar++);
  }
  const Tensor out = view_on(device, *out_.tensor);
  executor_->plan = call_.into(out).plan(body, tensors);
  bind();
  check_scalars_fit(*executor_);
  executor_->birth.store(next_birth(), std::memory_order_relaxed);
  *workspace_size_ = executor_->plan->workspace_bytes();
  *result_ = static_cast<aclOpExecutor*>(executor_.keep());
}

}  // namespace suanzi::acl
