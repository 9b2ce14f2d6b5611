#pragma once

#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "arguments.hpp"

// Makes built-in functions and methods of C++ functions:
//
//   module.def<celu>("celu(x, alpha=1, *, out=None)", "The docstring.");
//
// The signature gives the names and defaults, in the order of the C++ parameters, whose types choose the conversions
// and the annotations in the stubs. A call allocates nothing of its own, which general binding libraries do not offer.
namespace suanzi::python {

// When a call lets other threads run Python.
enum class Unlock : uint8_t {
  if_large,  // going by its tensors and shapes
  always,    // the arguments' sizes say little about the work
  never,     // it makes a view, or uses Python objects
};

// An upper bound on the elements that a call goes through.
class Workload {
 public:
  void add(const Tensor& x);
  void add(const std::vector<Tensor>& tensors);
  void add(const Dims& lengths);
  template <class Other>
  void add(const Other&) {}

  bool is_large() const { return elements_ > kSmall; }

 private:
  static constexpr double kSmall = 16384;

  double elements_ = 1;
  const Dims* last_shape_ = nullptr;
};

template <class... Values>
bool is_large(const Values&... values) {
  Workload workload;
  (workload.add(values), ...);
  return workload.is_large();
}

class Function {
 public:
  using Entry = PyObject* (*)(PyObject * self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords);

  template <class Result, class... Types>
  void bind(Result (*target)(Types...), std::string_view signature, std::string_view doc, Unlock unlock) {
    target_ = reinterpret_cast<void (*)()>(target);
    invoke_ = invoke<Result, Types...>;
    unlock_ = unlock;
    describe(signature, doc, {Convert<std::decay_t<Types>>::annotation()...},
             std::is_same_v<Result, std::vector<Tensor>> ? "tuple[Tensor, ...]" : "Tensor");
  }

  // Python's vectorcall. A method's `self` is the first argument; a function passes null.
  PyObject* call(PyObject* self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) const;
  // With an object for each parameter.
  PyObject* run(PyObject* const* slots, Objects rest = {}) const;

 private:
  friend class Module;
  static constexpr int kMaxParameters = 8;

  template <class Result, class... Types>
  static Ref invoke(const Function& function, PyObject* const* slots, Objects rest) {
    const auto target = reinterpret_cast<Result (*)(Types...)>(function.target_);
    const auto finish = [&](const std::decay_t<Types>&... values) {
      const Unlock unlock = function.unlock_;
      const Unlocked unlocked(unlock == Unlock::always || (unlock == Unlock::if_large && is_large(values...)));
      return target(values...);
    };
    const auto compute = [&]<size_t... kI>(std::index_sequence<kI...>) {
      return finish(read<std::decay_t<Types>>({slots[kI], function.parameters_[kI], {slots, sizeof...(kI)}, rest})...);
    };
    if constexpr (std::is_void_v<Result>) {
      compute(std::index_sequence_for<Types...>());
      return Ref::to(Py_None);
    } else {
      Result result = compute(std::index_sequence_for<Types...>());
      if (function.out_ >= 0 && slots[function.out_] != Py_None) return Ref::to(slots[function.out_]);
      if constexpr (std::is_same_v<Result, Tensor> && sizeof...(Types) > 0) {
        if (is_tensor(slots[0]) && tensor_in(slots[0]).state() == result.state()) return Ref::to(slots[0]);
      }
      return to_python(std::move(result));
    }
  }

  void describe(std::string_view signature, std::string_view doc, const std::vector<std::string>& annotations,
                std::string_view result);
  int position_of(PyObject* keyword) const;

  void (*target_)() = nullptr;
  Ref (*invoke_)(const Function&, PyObject* const*, Objects) = nullptr;
  Unlock unlock_ = Unlock::if_large;
  int count_ = 0;
  int positional_ = 0;
  int out_ = -1;
  bool has_rest_ = false;  // It is the parameter after the positional ones.
  Parameter parameters_[kMaxParameters] = {};
  // Text that lives as long as the process.
  const char* name_ = nullptr;
  const char* doc_ = nullptr;
  const char* plain_parameters_ = nullptr;
  const char* typed_parameters_ = nullptr;
  const char* result_ = nullptr;
};

template <auto kTarget>
inline Function function_for;

// Adds functions to the extension module, under the name of the package module that shows them.
class Module {
 public:
  Module(PyObject* core, const char* public_name) : core_(core), public_name_(public_name) {}

  template <auto kTarget>
  void def(std::string_view signature, std::string_view doc, Unlock unlock = Unlock::if_large) const {
    function_for<kTarget>.bind(kTarget, signature, doc, unlock);
    add_function(function_for<kTarget>,
                 [](PyObject*, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
                   return function_for<kTarget>.call(nullptr, arguments, count, keywords);
                 });
  }

  // Makes a method of Tensor from a function that def() has added.
  template <auto kTarget>
  void method(const char* name) const {
    add_method(function_for<kTarget>, name,
               [](PyObject* self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
                 return function_for<kTarget>.call(self, arguments, count, keywords);
               });
  }

  template <auto kTarget>
  void def_with_method(std::string_view signature, std::string_view doc, Unlock unlock = Unlock::if_large) const {
    def<kTarget>(signature, doc, unlock);
    method<kTarget>(function_for<kTarget>.name_);
  }

  template <auto kTarget>
  void def_method(std::string_view signature, std::string_view doc, Unlock unlock = Unlock::if_large) const {
    function_for<kTarget>.bind(kTarget, signature, doc, unlock);
    method<kTarget>(function_for<kTarget>.name_);
  }

  void add_object(std::string_view name, PyObject* object) const;
  // Records a line of the stubs: `owner` is a module's name or "Tensor", and `parameters` is null for a property.
  void declare(const char* owner, const char* name, const char* parameters, const char* result) const;

 private:
  void add_function(const Function& function, Function::Entry entry) const;
  void add_method(const Function& function, const char* name, Function::Entry entry) const;

  PyObject* core_;
  const char* public_name_;
};

}  // namespace suanzi::python
