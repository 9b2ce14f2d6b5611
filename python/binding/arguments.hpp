#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "interpreter.hpp"
#include "suanzi/tensor.hpp"
#include "tensor_object.hpp"

// Python objects to C++ values, and back.
namespace suanzi::python {

using Objects = std::span<PyObject* const>;

inline Objects objects_in(PyObject* tuple) {
  return {&PyTuple_GET_ITEM(tuple, 0), static_cast<size_t>(PyTuple_GET_SIZE(tuple))};
}

struct Parameter {
  const char* name;
  PyObject* keyword = nullptr;   // the name, interned
  PyObject* fallback = nullptr;  // the default, if there is one
  bool is_out = false;
};

struct Argument {
  PyObject* object;
  const Parameter& parameter;
  // All the call's named arguments. A list or a NumPy scalar goes to the device of the tensors among them.
  Objects siblings = {};
  // What a `*name` parameter has caught.
  Objects rest = {};

  // Another object that stands for this argument, such as one of its items.
  Argument with(PyObject* item) const { return {item, parameter, siblings}; }
  [[noreturn]] void refuse_type(std::string_view allowed) const;
};

// The type of a `*name` parameter.
template <class T>
struct Rest {
  T value;
};

// Convert<T> has `annotation`, T's type in the stubs, and `read`.
template <class T>
struct Convert;

#define SUANZI_CONVERT(Type, text)                   \
  template <>                                        \
  struct Convert<Type> {                             \
    static std::string annotation() { return text; } \
    static Type read(const Argument& argument);      \
  }

SUANZI_CONVERT(bool, "bool");
SUANZI_CONVERT(int64_t, "SupportsIndex");
SUANZI_CONVERT(double, "SupportsFloat");
SUANZI_CONVERT(std::string_view, "str");
SUANZI_CONVERT(Scalar, "ScalarLike");
SUANZI_CONVERT(DType, "DTypeLike");
SUANZI_CONVERT(Device, "str");  // None is the CPU.
SUANZI_CONVERT(Dims, "Integers");
SUANZI_CONVERT(Axes, "Integers");  // None is every axis.
SUANZI_CONVERT(Rest<Dims>, "Integers");
SUANZI_CONVERT(std::vector<int64_t>, "Integers");
SUANZI_CONVERT(Tensor, "ArrayLike");  // None, where that is the default, is the undefined tensor.
SUANZI_CONVERT(std::vector<Tensor>, "Iterable[ArrayLike]");
SUANZI_CONVERT(Rest<std::vector<Tensor>>, "ArrayLike");

// For a function that reads the argument itself. The signature gives the annotation.
template <>
struct Convert<Argument> {
  static std::string annotation() { return "Any"; }
  static Argument read(const Argument& argument) { return argument; }
};

template <class T>
struct Convert<std::optional<T>> {
  static std::string annotation() { return Convert<T>::annotation(); }
  static std::optional<T> read(const Argument& argument) {
    if (argument.object == Py_None) return {};
    return Convert<T>::read(argument);
  }
};

template <class T>
T read(const Argument& argument) {
  return Convert<T>::read(argument);
}

// Whether an argument that takes one integer or several was given one.
bool is_one_integer(PyObject* object);

inline Ref to_python(Ref object) { return object; }
inline Ref to_python(bool value) { return Ref::to(value ? Py_True : Py_False); }
inline Ref to_python(int64_t value) { return Ref(PyLong_FromLongLong(value)); }
inline Ref to_python(int value) { return to_python(int64_t{value}); }
Ref to_python(std::string_view text);
Ref to_python(const Scalar& value);
Ref to_python(DType dtype);
Ref to_python(const Dims& dims);
Ref to_python(const std::vector<Tensor>& tensors);

// Makes the one Python object of each dtype.
void make_dtypes();

}  // namespace suanzi::python
