#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "core/fail.hpp"
#include "core/function_ref.hpp"
#include "core/small_vector.hpp"
#include "suanzi/tensor.hpp"

namespace suanzi {

class Plan;

// One call of an operator, whose body builds the result from primitives or other operators:
//
//   return Call("scale").attr(has_bias).into(out).run([&](const Tensor& x, const Tensor& factor) { ... }, x, factor);
//
// In a trace the body just runs. Otherwise the call looks for a cached plan and runs that; only on a miss does the body
// run, on traced stand-ins for the inputs. So checks of dtypes and shapes go in the body, where they cost nothing on a
// hit, and checks of values go before it. Whatever else steers the body must be given to attr(), and the body may use
// no tensor but its arguments. Weak scalars among the inputs are run-time parameters: a new value needs no new plan.
//
// A body need not know of sparse, quantised or string inputs. It gets the dense value of the first two, and the last
// are refused. An operator that can do better says so with elementwise() or if_encoded().
class Call {
 public:
  using Body = FunctionRef<Tensor(std::span<const Tensor>)>;

  // `name` has static storage, and heads the call's error messages.
  explicit Call(std::string_view name) : name_(name) { key_.push_back(reinterpret_cast<uintptr_t>(name.data())); }

  template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  Call& attr(T value) {
    key_.push_back(static_cast<uint64_t>(value));
    return *this;
  }
  Call& attr(const Dims& dims);
  Call& attr(const Axes& axes) { return attr(axes.is_all()).attr(axes.list()); }
  Call& attr(const Scalar& value);
  Call& attr(std::string_view text);
  template <class T>
  Call& attr(const std::optional<T>& value) {
    return value ? attr(true).attr(*value) : attr(false);
  }

  // Puts the result in `out`, if that is defined. It must outlive the call.
  Call& into(const Tensor& out) {
    out_ = out.defined() ? &out : nullptr;
    return *this;
  }
  // The device, for an operator with no tensor among its arguments.
  Call& on(Device device) {
    device_ = device;
    return *this;
  }
  // Lays a new result out as its inputs are, which lets transposed ones be read in order. The default is row-major,
  // or as the body asks through memory_order.hpp.
  Call& like_inputs() {
    like_inputs_ = true;
    return *this;
  }
  // Says that each element of the result depends on the broadcast inputs' elements at its own index alone, so that a
  // sparse input may stay sparse. It implies like_inputs().
  Call& elementwise() {
    is_elementwise_ = true;
    return like_inputs();
  }
  // `shortcut` is tried first when some input is not dense, and must outlive the call. Its result, unless undefined,
  // is the operator's. It may leave `out` to the call.
  Call& if_encoded(FunctionRef<Tensor()> shortcut) {
    shortcut_ = shortcut;
    return *this;
  }

  template <class Function, std::same_as<Tensor>... Inputs>
  Tensor run(const Function& body, const Inputs&... inputs) {
    const Tensor* const list[] = {&inputs..., nullptr};
    return run_pointers({list, sizeof...(Inputs)}, [&](std::span<const Tensor> traced) {
      return [&]<size_t... kI>(std::index_sequence<kI...>) {
        return body(traced[kI]...);
      }(std::index_sequence_for<Inputs...>());
    });
  }
  Tensor run_list(Body body, std::span<const Tensor> inputs);

  // Validates and plans without running or reading any memory, for callers that hold the two phases apart.
  std::shared_ptr<const Plan> plan(Body body, std::span<const Tensor> inputs);

 private:
  using Inputs = std::span<const Tensor* const>;

  Tensor run_pointers(Inputs inputs, Body body);
  Tensor run_encoded(Inputs inputs, Body body) const;
  Tensor record(Inputs inputs, Body body) const;
  std::shared_ptr<const Plan> find_plan(Inputs inputs, Body body);
  std::shared_ptr<const Plan> make_plan(Inputs inputs, Body body) const;

  std::string_view name_;
  const Tensor* out_ = nullptr;
  Device device_;
  bool like_inputs_ = false;
  bool is_elementwise_ = false;
  std::optional<FunctionRef<Tensor()>> shortcut_;
  SmallVector<uint64_t, 64> key_;
};

}  // namespace suanzi
