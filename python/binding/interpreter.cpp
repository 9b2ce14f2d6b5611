#include "interpreter.hpp"

#include <unistd.h>

#include <new>

#include "suanzi/runtime.hpp"

namespace suanzi::python {
namespace {

PyObject* out_of_range_error;

// Set while this thread is in an Unlocked scope.
thread_local PyThreadState* unlocked_thread;

// Python ends a daemon thread that asks for the lock during shutdown by unwinding its stack, which aborts the process
// at the first destructor on the way. Such a thread sleeps here instead, until the process ends.
template <class Acquire>
[[gnu::noinline]] void acquire_or_sleep(const Acquire& acquire) {
  struct Sleeper {
    bool unwinding = true;
    ~Sleeper() {
      while (unwinding) pause();
    }
  } sleeper;
  acquire();
  sleeper.unwinding = false;
}

void check_signals() {
  if (unlocked_thread == nullptr) return;
  const Locked locked;
  check(PyErr_CheckSignals());
}

class SharedReference {
 public:
  explicit SharedReference(PyObject* object) : object_(Py_NewRef(object)) {}
  SharedReference(const SharedReference&) = delete;
  ~SharedReference() {
    if (Py_IsInitialized() == 0) return;
    PyGILState_STATE state;
    acquire_or_sleep([&] { state = PyGILState_Ensure(); });
    Py_DECREF(object_);
    PyGILState_Release(state);
  }

 private:
  PyObject* object_;
};

PyObject* exception_for(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid_argument:
    case ErrorKind::dimensions_mismatch:
    case ErrorKind::uninitialized:
      return PyExc_ValueError;
    case ErrorKind::type_mismatch:
      return PyExc_TypeError;
    case ErrorKind::out_of_range:
      return out_of_range_error;
    case ErrorKind::out_of_memory:
      return PyExc_MemoryError;
    case ErrorKind::not_converged:
      return PyExc_ArithmeticError;
    case ErrorKind::device:
    case ErrorKind::internal:
      break;
  }
  return PyExc_RuntimeError;
}

}  // namespace

std::string_view view_of(PyObject* text) {
  Py_ssize_t size = 0;
  const char* characters = PyUnicode_AsUTF8AndSize(text, &size);
  if (characters == nullptr) throw PythonError();
  return {characters, static_cast<size_t>(size)};
}

std::string repr_of(PyObject* object) { return std::string(view_of(Ref(PyUnicode_FromFormat("%.80R", object)).get())); }

void refuse(ErrorKind kind, const std::string& cause) { throw Error(kind, "", cause); }

void raise(PyObject* type, const std::string& message) {
  PyErr_Format(type, "%s", message.c_str());
  throw PythonError();
}

std::string take_error(PyObject* type) {
  if (PyErr_ExceptionMatches(type) == 0) throw PythonError();
  const Ref error(PyErr_GetRaisedException());
  return std::string(view_of(Ref(PyObject_Str(error.get())).get()));
}

void set_error(const char* operation) {
  try {
    throw;
  } catch (const Error& error) {
    // A private function leaves the naming to the operator that it calls.
    const std::string cause(error.cause());
    const bool is_private = operation[0] == '_' && operation[1] != '_';
    const bool is_named = operation[0] == '_' && cause != error.what();
    const std::string message = is_named ? error.what() : operation + int{is_private} + (": " + cause);
    PyErr_Format(exception_for(error.kind()), "%s", message.c_str());
  } catch (const std::bad_alloc&) {
    PyErr_Format(PyExc_MemoryError, "%s: out of memory", operation);
  } catch (const std::length_error&) {
    PyErr_Format(PyExc_MemoryError, "%s: the result is too large", operation);
  } catch (const std::exception& error) {
    PyErr_Format(PyExc_RuntimeError, "%s: %s", operation, error.what());
  }
}

void Unlocked::unlock() { unlocked_thread = thread_ = PyEval_SaveThread(); }

void Unlocked::relock() {
  unlocked_thread = nullptr;
  acquire_or_sleep([&] { PyEval_RestoreThread(thread_); });
}

Locked::Locked() : was_unlocked_(unlocked_thread != nullptr) {
  if (PyThreadState* const thread = std::exchange(unlocked_thread, nullptr)) {
    acquire_or_sleep([&] { PyEval_RestoreThread(thread); });
  }
}

Locked::~Locked() {
  if (was_unlocked_) unlocked_thread = PyEval_SaveThread();
}

std::shared_ptr<const void> keep_alive(PyObject* object) { return std::make_shared<SharedReference>(object); }

PyObject* set_up_interpreter() {
  const Ref bases(PyTuple_Pack(2, PyExc_IndexError, PyExc_ValueError));
  out_of_range_error = Ref(PyErr_NewExceptionWithDoc("suanzi.OutOfRangeError", "An index or an axis is out of range.",
                                                     bases.get(), nullptr))
                           .release();
  set_interrupt_check(check_signals);
  return out_of_range_error;
}

}  // namespace suanzi::python
