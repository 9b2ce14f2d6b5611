#pragma once

#include <optional>

#include "interpreter.hpp"
#include "suanzi/tensor.hpp"

// The Python object that holds a tensor, and the exchange of tensors with other libraries.
namespace suanzi::python {

struct TensorObject {
  PyObject head;
  Tensor tensor;
  PyObject* weak_references;
};

inline PyTypeObject* tensor_type;

inline bool is_tensor(PyObject* object) { return Py_IS_TYPE(object, tensor_type); }
inline const Tensor& tensor_in(PyObject* object) { return reinterpret_cast<TensorObject*>(object)->tensor; }
Ref to_python(Tensor tensor);

// What an import does with memory that a tensor cannot share.
enum class IfUnshareable : uint8_t { copy, refuse };

// A tensor over the memory of a tensor, a NumPy array or a DLPack exporter; undefined for any other object.
// `name` is the argument's, for messages.
Tensor import_array(PyObject* object, const char* name, IfUnshareable fallback);
// The value of a Python bool, int, float or complex. NumPy's scalars are not among them.
std::optional<Scalar> python_number(PyObject* object);
// Whether Python's operators should try `object`, rather than leave the operation to it.
bool is_operand(PyObject* object);

void set_up_numpy();
bool is_numpy_array(PyObject* object);
bool is_numpy_scalar(PyObject* object);
Tensor from_numpy(PyObject* array, const char* name, IfUnshareable fallback);
// Numbers, nested sequences and whatever else NumPy makes an array of. Integers that `wanted` cannot hold are
// refused; apart from that the result need not have that dtype.
Tensor from_nested(PyObject* object, const char* name, std::optional<DType> wanted = {});
// A view, where NumPy can reach the memory and has the dtype. Otherwise a read-only copy, with float32 for bfloat16.
Ref to_numpy(PyObject* tensor, IfUnshareable fallback);
// What NumPy reads `object` as, if that is one of ours.
std::optional<DType> numpy_dtype(PyObject* object);

bool is_scipy_sparse(PyObject* object);
Tensor from_scipy(PyObject* array);
// A str, or nested lists or an array of them. Undefined for any other object.
Tensor from_texts(PyObject* object);
// A list of the elements in row-major order.
Ref to_texts(const Tensor& strings);
// Calls a function of suanzi._kinds.
Ref call_kinds(const char* function, PyObject* argument);

bool exports_dlpack(PyObject* object);
Tensor from_dlpack(PyObject* exporter, const char* name, IfUnshareable fallback);

}  // namespace suanzi::python
