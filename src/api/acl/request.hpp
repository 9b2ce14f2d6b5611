#pragma once

#include <span>
#include <utility>

#include "aclnnop/aclnn_ops.h"
#include "api/acl/descriptors.hpp"
#include "api/acl/executor.hpp"
#include "ops/call.hpp"

namespace suanzi::acl {

// Phase one of an operator, which lists its arguments and then gives a body made of public operators:
//
//   request.self(self, kFloats).input("other", other, kReals).out(out, kFloats).plan(
//       [](const Tensor& x, const Tensor& other) { return x * other; });
//
// The body receives the inputs in the order listed, under Call's rules. Null pointers are refused as they are listed;
// then come dtypes, formats and shapes, in that order.
class Request {
 public:
  Request(std::string_view name, uint64_t* workspace_size, aclOpExecutor** executor);

  // The first input, which an in-place operator calls selfRef.
  Request& self(const aclTensor* tensor, EnumSet types) { return input(in_place_ ? "selfRef" : "self", tensor, types); }
  Request& input(const char* name, const aclTensor* tensor, EnumSet types);
  Request& input(const char* name, const aclTensorList* list, EnumSet types);
  // A scalar input is a run-time parameter, so its value is no part of the plan.
  Request& input(const char* name, const aclScalar* scalar, EnumSet types) { return input(value(name, scalar, types)); }
  Request& input(const Scalar& scalar);
  Request& out(const char* name, const aclTensor* tensor, EnumSet types);
  Request& out(const aclTensor* tensor, EnumSet types) { return out(in_place_ ? "selfRef" : "out", tensor, types); }

  // Requires that out has the first input's dtype, or its format.
  Request& same_type() { return same_type_ = true, *this; }
  Request& same_format() { return same_format_ = true, *this; }

  template <class T>
  Request& attr(const T& value) {
    call_.attr(value);
    return *this;
  }
  // These read an argument and make it an attribute.
  double real_attr(const char* name, const aclScalar* scalar);
  Dims dims_attr(const char* name, const aclIntArray* array);

  // Reads a scalar, whose dtype is checked along with the tensors'.
  const Scalar& value(const char* name, const aclScalar* scalar, EnumSet types);

  // The output's descriptor, whose dtype and shape a body may read.
  const TensorDescriptor& target() const { return *out_.tensor; }

  template <size_t kInputs = 1, class Body>
  void plan(const Body& body) {
    plan_list([&](std::span<const Tensor> traced) {
      return [&]<size_t... kI>(std::index_sequence<kI...>) {
        return body(traced[kI]...);
      }(std::make_index_sequence<kInputs>());
    });
  }
  void plan_list(Call::Body body);

 private:
  // A tensor, or else the next of the executor's scalars.
  struct Operand {
    const char* name;
    const TensorDescriptor* tensor;
    int parameter;
  };
  struct TypeFault {
    const char* name;
    aclDataType type;
    EnumSet allowed;
  };

  Operand operand(const char* name, const aclTensor* handle, EnumSet types);
  void note_type(const char* name, aclDataType type, EnumSet allowed);
  void check() const;
  void bind();

  Call call_;
  uint64_t* workspace_size_;
  aclOpExecutor** result_;
  HandleTable<Executor>::Claim executor_;
  SmallVector<Operand, 8> inputs_;
  Operand out_{};
  int parameter_count_ = 0;
  // The first one met, kept until every pointer has been checked.
  TypeFault type_fault_{};
  bool in_place_;
  bool same_type_ = false;
  bool same_format_ = false;
};

}  // namespace suanzi::acl

// Defines an operator's two calls. `planning` is an expression in `request` and the parameters that follow it.
#define SUANZI_ACLNN(name, planning, ...)                                                                  \
  aclnnStatus name##GetWorkspaceSize(__VA_ARGS__, uint64_t* workspaceSize, aclOpExecutor** executor) {     \
    return suanzi::acl::aclnn_call(#name, [&] {                                                            \
      suanzi::acl::Request request(#name, workspaceSize, executor);                                        \
      planning;                                                                                            \
    });                                                                                                    \
  }                                                                                                        \
  aclnnStatus name(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) { \
    return suanzi::acl::phase_two(#name, workspace, workspaceSize, executor, stream);                      \
  }

// An operator and its in-place form, whose `planning` also sees `self` and `out`.
#define SUANZI_ACLNN_WITH_IN_PLACE(Name, planning, ...)                                   \
  SUANZI_ACLNN(aclnn##Name, planning, const aclTensor* self, __VA_ARGS__, aclTensor* out) \
  SUANZI_ACLNN(aclnnInplace##Name, const aclTensor* out = self; planning, aclTensor * self, __VA_ARGS__)
