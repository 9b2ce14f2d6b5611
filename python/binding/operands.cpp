#include "arguments.hpp"
#include "suanzi/creation.hpp"
#include "tensor_object.hpp"

// Which Python objects stand for a tensor, and how.
namespace suanzi::python {
namespace {

Scalar integer_value(PyObject* object) {
  int overflow = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(object, &overflow);
  if (overflow == 0) return value;
  const uint64_t large = PyLong_AsUnsignedLongLong(object);
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_Clear();
  // No integer dtype holds it, but x / math.factorial(25) has a plain meaning.
  const double rounded = PyLong_AsDouble(object);
  if (PyErr_Occurred() != nullptr) refuse(ErrorKind::invalid_argument, take_error(PyExc_OverflowError));
  return rounded;
}

Tensor weak_tensor(PyObject* object, const Scalar& value) {
  // Defaults are 0 or 1, and Python has one object for each small integer.
  static PyObject* const kZero = PyLong_FromLong(0);
  static PyObject* const kOne = PyLong_FromLong(1);
  static const auto* const kTensors = new Tensor[2]{0, 1};
  if (object == kZero || object == kOne) return kTensors[object == kOne ? 1 : 0];
  return value;
}

bool is_plain_sequence(PyObject* object) {
  return PyList_Check(object) || PyTuple_Check(object) || PyRange_Check(object);
}

bool may_hold_strings(PyObject* object) {
  return is_tensor(object) ? tensor_in(object).dtype() == DType::string
                           : is_numpy_array(object) || PyList_Check(object);
}

Device device_among(Objects objects) {
  for (PyObject* object : objects) {
    if (is_tensor(object) && !tensor_in(object).device().is_cpu()) return tensor_in(object).device();
  }
  return {};
}

}  // namespace

std::optional<Scalar> python_number(PyObject* object) {
  if (PyFloat_CheckExact(object)) return PyFloat_AS_DOUBLE(object);
  if (PyBool_Check(object)) return object == Py_True;
  if (PyLong_Check(object)) return integer_value(object);
  if (!PyComplex_CheckExact(object)) return {};
  return std::complex(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object));
}

bool is_operand(PyObject* object) {
  return is_tensor(object) || PyLong_Check(object) || PyFloat_CheckExact(object) || is_numpy_array(object) ||
         PyFloat_Check(object) || PyComplex_Check(object) || is_numpy_scalar(object) || is_plain_sequence(object) ||
         exports_dlpack(object) || is_scipy_sparse(object);
}

Tensor import_array(PyObject* object, const char* name, IfUnshareable fallback) {
  if (is_tensor(object)) return tensor_in(object);
  if (is_numpy_array(object)) return from_numpy(object, name, fallback);
  if (is_plain_sequence(object) || is_numpy_scalar(object)) return {};
  if (exports_dlpack(object)) return from_dlpack(object, name, fallback);
  return fallback == IfUnshareable::copy && is_scipy_sparse(object) ? from_scipy(object) : Tensor();
}

Tensor Convert<Tensor>::read(const Argument& argument) {
  PyObject* const object = argument.object;
  const Parameter& parameter = argument.parameter;
  if (is_tensor(object)) return tensor_in(object);
  if (object == Py_None && parameter.fallback == Py_None) return {};
  if (parameter.is_out) {
    Tensor out = import_array(object, parameter.name, IfUnshareable::refuse);
    if (!out.defined()) argument.refuse_type("a tensor, a NumPy array or another DLPack exporter");
    return out;
  }
  if (const std::optional<Scalar> number = python_number(object)) return weak_tensor(object, *number);
  if (Tensor x = import_array(object, parameter.name, IfUnshareable::copy); x.defined()) return x;
  // A lone str is more often a mistake than a tensor, unless it meets others.
  if (PyUnicode_Check(object) && std::ranges::none_of(argument.siblings, may_hold_strings)) {
    argument.refuse_type("an array, a number or nested lists");
  }
  return to_device(from_nested(object, parameter.name), device_among(argument.siblings));
}

}  // namespace suanzi::python
