#pragma once

#include <memory>
#include <typeinfo>
#include <utility>

#include "interpreter.hpp"

// C++ objects that the package's Python classes hold.
namespace suanzi::python {

template <class T>
T& contents_of(PyObject* capsule) {
  void* contents = PyCapsule_GetPointer(capsule, typeid(T).name());
  if (contents == nullptr) throw PythonError();
  return *static_cast<T*>(contents);
}

template <class T>
Ref capsule_of(T value) {
  auto contents = std::make_unique<T>(std::move(value));
  Ref capsule(PyCapsule_New(contents.get(), typeid(T).name(), [](PyObject* self) { delete &contents_of<T>(self); }));
  contents.release();  // NOLINT(bugprone-unused-return-value): the capsule has it now.
  return capsule;
}

}  // namespace suanzi::python
