#include "tensor_object.hpp"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

#include "suanzi/creation.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::python {
namespace {

// In the order of DType.
constexpr int kTypeNumbers[kDTypeCount] = {NPY_BOOL,   NPY_INT8,    NPY_INT16,   NPY_INT32,     NPY_INT64,
                                           NPY_UINT8,  NPY_UINT16,  NPY_UINT32,  NPY_UINT64,    NPY_FLOAT16,
                                           NPY_NOTYPE, NPY_FLOAT32, NPY_FLOAT64, NPY_COMPLEX64, NPY_COMPLEX128};

PyArrayObject* as_array(PyObject* object) { return reinterpret_cast<PyArrayObject*>(object); }

std::optional<DType> dtype_for(PyArray_Descr* descriptor) {
  int number = descriptor->type_num;
  if (number == NPY_LONGLONG) number = NPY_INT64;
  if (number == NPY_ULONGLONG) number = NPY_UINT64;
  for (int i = kDTypeCount - 1; i >= 0; --i) {
    if (kTypeNumbers[i] == number) return static_cast<DType>(i);
  }
  if (std::string_view(descriptor->typeobj->tp_name).ends_with("bfloat16") && PyDataType_ELSIZE(descriptor) == 2) {
    return DType::bfloat16;
  }
  return {};
}

bool may_be_text(PyArray_Descr* descriptor) {
  return descriptor->type_num == NPY_UNICODE || descriptor->type_num == NPY_VSTRING ||
         descriptor->type_num == NPY_OBJECT;
}

// A new reference, or null for bfloat16 until a package such as ml_dtypes has given NumPy that name.
PyArray_Descr* descriptor_for(DType dtype) {
  if (dtype != DType::bfloat16) return PyArray_DescrFromType(kTypeNumbers[static_cast<int>(dtype)]);
  PyArray_Descr* descriptor = nullptr;
  if (PyArray_DescrConverter(Ref(PyUnicode_FromString("bfloat16")).get(), &descriptor) == 0)
    take_error(PyExc_TypeError);
  return descriptor;
}

// Why a tensor cannot lie over the array's memory; null if it can.
const char* obstacle_to_sharing(PyArrayObject* array, int element_size) {
  if (!PyArray_ISNOTSWAPPED(array)) return "its bytes are swapped";
  if (!PyArray_ISALIGNED(array)) return "it is not aligned";
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    if (PyArray_DIM(array, axis) > 1 && (PyArray_STRIDE(array, axis) & (element_size - 1)) != 0) {
      return "its strides are not whole elements";
    }
  }
  return nullptr;
}

Ref array_over(const Tensor& x, PyArray_Descr* descriptor, Ref base, bool writable) {
  Dims strides = x.strides();
  for (int64_t& stride : strides) stride *= size_of(x.dtype());
  Ref array(PyArray_NewFromDescr(&PyArray_Type, descriptor, x.ndim(), x.shape().begin(), strides.begin(), x.data(),
                                 writable ? NPY_ARRAY_WRITEABLE : 0, nullptr));
  check(PyArray_SetBaseObject(as_array(array.get()), base.release()));
  return array;
}

}  // namespace

void set_up_numpy() { check(PyArray_ImportNumPyAPI()); }

bool is_numpy_array(PyObject* object) { return PyArray_Check(object); }
bool is_numpy_scalar(PyObject* object) { return PyArray_IsScalar(object, Generic); }

Tensor from_numpy(PyObject* object, const char* name, IfUnshareable fallback) {
  PyArrayObject* array = as_array(object);
  const std::optional<DType> dtype = dtype_for(PyArray_DESCR(array));
  if (!dtype && fallback == IfUnshareable::copy && may_be_text(PyArray_DESCR(array))) {
    if (Tensor strings = from_texts(object); strings.defined()) return strings;
  }
  if (!dtype) {
    refuse(ErrorKind::type_mismatch,
           std::string(name) + " has " + repr_of(reinterpret_cast<PyObject*>(PyArray_DESCR(array))) +
               "; it must hold bools, integers, floats or complex numbers, of at most 64 bits a part");
  }
  const int element_size = size_of(*dtype);
  if (const char* obstacle = obstacle_to_sharing(array, element_size)) {
    if (fallback == IfUnshareable::refuse) {
      refuse(ErrorKind::invalid_argument, std::string("cannot share the memory of ") + name + ": " + obstacle);
    }
    PyArray_Descr* native = PyArray_DescrNewByteorder(PyArray_DESCR(array), NPY_NATIVE);
    if (native == nullptr) throw PythonError();
    const Ref copy(PyArray_FromArray(array, native, NPY_ARRAY_CARRAY | NPY_ARRAY_ENSURECOPY | NPY_ARRAY_ENSUREARRAY));
    return from_numpy(copy.get(), name, IfUnshareable::refuse);
  }
  Dims shape;
  Dims strides;
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    shape.push_back(PyArray_DIM(array, axis));
    strides.push_back(PyArray_STRIDE(array, axis) >> __builtin_ctz(element_size));
  }
  return Tensor::over(PyArray_DATA(array), *dtype, shape, strides, {}, keep_alive(object), !PyArray_ISWRITEABLE(array));
}

Tensor from_nested(PyObject* object, const char* name, std::optional<DType> wanted) {
  PyObject* const discovered = is_numpy_scalar(object) ? PyArray_FromScalar(object, nullptr) : PyArray_FROM_O(object);
  if (discovered == nullptr) {
    refuse(ErrorKind::invalid_argument, std::string(name) + " does not make an array: " + take_error(PyExc_ValueError));
  }
  const Ref array(discovered);
  const std::optional<DType> found = dtype_for(PyArray_DESCR(as_array(discovered)));
  if (wanted == DType::string || may_be_text(PyArray_DESCR(as_array(discovered)))) {
    if (Tensor strings = from_texts(object); strings.defined()) return strings;
    if (wanted == DType::string)
      refuse(ErrorKind::type_mismatch, std::string(name) + " must hold str alone, not " + repr_of(object));
  }
  if (PyArray_TYPE(as_array(discovered)) == NPY_OBJECT && wanted && kind_of(*wanted) >= Kind::floating &&
      PyArray_NDIM(as_array(discovered)) > 0) {
    // Such as integers beyond 64 bits, or fractions.
    const int widest = kind_of(*wanted) == Kind::complex ? NPY_COMPLEX128 : NPY_FLOAT64;
    return from_numpy(Ref(PyArray_Cast(as_array(discovered), widest)).get(), name, IfUnshareable::copy);
  }
  if (!found) {
    refuse(
        ErrorKind::type_mismatch,
        std::string(name) + " must be an array, a number or nested lists of numbers or of str, not " + repr_of(object));
  }
  if (wanted && wanted != found && kind_of(*wanted) == Kind::integer && kind_of(*found) != Kind::complex &&
      (PyLong_Check(object) || PyList_Check(object) || PyTuple_Check(object) || PyRange_Check(object))) {
    // Reading each integer again keeps those exact that a float64 array has rounded, and finds those that do not fit.
    if (PyObject* exact = PyArray_FromAny(object, descriptor_for(*wanted), 0, 0, NPY_ARRAY_FORCECAST, nullptr)) {
      return from_numpy(Ref(exact).get(), name, IfUnshareable::copy);
    }
    const std::string cause = take_error(PyExc_Exception);
    if (kind_of(*found) == Kind::integer) {
      refuse(ErrorKind::invalid_argument,
             std::string(name) + " does not fit " + std::string(name_of(*wanted)) + ": " + cause);
    }
  }
  return from_numpy(discovered, name, IfUnshareable::copy);
}

Ref to_numpy(PyObject* tensor, IfUnshareable fallback) {
  Tensor x = tensor_in(tensor);
  if (x.is_traced()) return to_numpy(to_python(concrete(x)).get(), fallback);
  if (!x.is_dense()) {
    if (fallback == IfUnshareable::refuse) {
      refuse(ErrorKind::invalid_argument, "NumPy cannot share a sparse, quantised or string tensor");
    }
    return call_kinds("to_numpy", tensor);
  }
  PyArray_Descr* const descriptor = descriptor_for(x.dtype());
  if (descriptor != nullptr && x.device().is_cpu())
    return array_over(x, descriptor, Ref::to(tensor), !x.is_read_only());
  const bool widen = descriptor == nullptr;
  Py_XDECREF(descriptor);
  if (fallback == IfUnshareable::refuse) {
    refuse(ErrorKind::invalid_argument, widen ? "NumPy can share a bfloat16 tensor only once ml_dtypes is imported"
                                              : "NumPy cannot share a tensor on " + x.device().name());
  }
  {
    const Unlocked unlocked;
    x = to_device(x, {});
    if (widen) x = astype(x, DType::float32);
  }
  Ref base = to_python(x);
  return array_over(x, descriptor_for(x.dtype()), std::move(base), false);
}

std::optional<DType> numpy_dtype(PyObject* object) {
  PyArray_Descr* descriptor = nullptr;
  if (PyArray_DescrConverter(object, &descriptor) == 0) {
    take_error(PyExc_Exception);
    return {};
  }
  const Ref owner(reinterpret_cast<PyObject*>(descriptor));
  return may_be_text(descriptor) && descriptor->type_num != NPY_OBJECT ? DType::string : dtype_for(descriptor);
}

}  // namespace suanzi::python
