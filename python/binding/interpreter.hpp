#pragma once

#include <Python.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "suanzi/error.hpp"

// References, exceptions and the interpreter's lock.
namespace suanzi::python {

// Thrown when Python's own error indicator is set.
struct PythonError {};

inline void check(int status) {
  if (status < 0) throw PythonError();
}

// An owned reference.
class Ref {
 public:
  // Takes over what a C API call returned, and throws if the call failed.
  explicit Ref(PyObject* result) : object_(result) {
    if (result == nullptr) throw PythonError();
  }
  static Ref to(PyObject* borrowed) { return Ref(Py_NewRef(borrowed)); }
  Ref(Ref&& other) noexcept : object_(other.release()) {}
  ~Ref() { Py_XDECREF(object_); }

  PyObject* get() const { return object_; }
  PyObject* release() { return std::exchange(object_, nullptr); }

 private:
  PyObject* object_;
};

// The UTF-8 of a str, which lives as long as the str.
std::string_view view_of(PyObject* text);
std::string repr_of(PyObject* object);

// Throws an Error for the enclosing `guarded` to name.
[[noreturn]] void refuse(ErrorKind kind, const std::string& cause);
[[noreturn]] void raise(PyObject* type, const std::string& message);
// Clears Python's error and gives its message, if it is a `type`. Throws any other.
std::string take_error(PyObject* type);

// Sets Python's error from the C++ exception being handled.
void set_error(const char* operation);

// The boundary of each entry point: gives what `body` returns, or sets Python's error and gives `failure`.
template <class Body, class Result = PyObject*>
Result guarded(const char* operation, const Body& body, Result failure = nullptr) {
  try {
    return body();
  } catch (const PythonError&) {
    return failure;
  } catch (const std::exception&) {
    set_error(operation);
    return failure;
  }
}

// Lets other threads run Python during its scope, and lets Ctrl-C stop the operators called there.
class Unlocked {
 public:
  explicit Unlocked(bool wanted = true) {
    if (wanted) unlock();
  }
  Unlocked(const Unlocked&) = delete;
  ~Unlocked() {
    if (thread_ != nullptr) relock();
  }

 private:
  void unlock();
  void relock();

  PyThreadState* thread_ = nullptr;
};

// Takes the lock back during its scope, for a callback from code that runs in an Unlocked one.
class Locked {
 public:
  Locked();
  Locked(const Locked&) = delete;
  ~Locked();

 private:
  bool was_unlocked_;
};

// A reference that any thread may drop, with or without the lock, and also after the interpreter has gone.
std::shared_ptr<const void> keep_alive(PyObject* object);

// Has long operators look for signals. Returns the exception type for an index or axis that is out of range.
PyObject* set_up_interpreter();

}  // namespace suanzi::python
