#include <cstddef>
#include <new>

#include "families.hpp"
#include "suanzi/complex.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/indexing.hpp"
#include "suanzi/quantized.hpp"
#include "suanzi/shape.hpp"
#include "suanzi/sparse.hpp"

namespace suanzi::python {
namespace {

void destroy(PyObject* self) {
  auto* object = reinterpret_cast<TensorObject*>(self);
  if (object->weak_references != nullptr) PyObject_ClearWeakRefs(self);
  object->tensor.~Tensor();
  PyObject_Free(self);
  Py_DECREF(tensor_type);
}

PyObject* refuse_construction(PyTypeObject*, PyObject*, PyObject*) {
  return PyErr_Format(PyExc_TypeError, "Tensor: make one with suanzi.asarray, or a function such as suanzi.zeros");
}

// Properties.

const Dims& shape_of(const Tensor& x) { return x.shape(); }
int rank_of(const Tensor& x) { return x.ndim(); }
int64_t count_of(const Tensor& x) { return x.size(); }
DType dtype_in(const Tensor& x) { return x.dtype(); }
Ref device_of(const Tensor& x) { return to_python(std::string_view(x.device().name())); }
int element_size(const Tensor& x) { return size_of(x.dtype()); }
int64_t byte_count(const Tensor& x) { return x.size() * element_size(x); }
bool is_read_only(const Tensor& x) { return x.is_read_only(); }
bool is_traced(const Tensor& x) { return x.is_traced(); }

bool is_sparse(const Tensor& x) { return x.is_sparse(); }
bool is_csr(const Tensor& x) { return x.is_sparse() && sparse::format(x) == sparse::Format::csr; }
std::string_view format_of(const Tensor& x) { return is_csr(x) ? "csr" : "coo"; }
bool is_quantized(const Tensor& x) { return x.is_quantized(); }
std::string_view qtype_of(const Tensor& x) { return name_of(quantization_of(x).type); }
Tensor scale_of(const Tensor& x) { return quantization_of(x).scale; }
Tensor zero_point_of(const Tensor& x) { return quantization_of(x).zero_point; }

Ref channel_axis_of(const Tensor& x) {
  const std::optional<int64_t> axis = quantization_of(x).axis;
  return axis ? to_python(*axis) : Ref::to(Py_None);
}

Dims byte_strides(const Tensor& x) {
  Dims strides = x.strides();
  for (int64_t& stride : strides) stride *= element_size(x);
  return strides;
}

Tensor reverse_axes(const Tensor& x) {
  Dims axes;
  for (int axis = x.ndim() - 1; axis >= 0; --axis) axes.push_back(axis);
  const Unlocked unlocked(x.is_sparse());
  return permute_dims(x, axes);
}

template <auto kGet>
PyObject* get(PyObject* self, void* name) {
  return guarded(static_cast<const char*>(name), [&] { return to_python(kGet(tensor_in(self))).release(); });
}

// Other libraries probe for names such as `values`, and expect an AttributeError where there is none.
template <auto kHas, auto kGet>
PyObject* get_if(PyObject* self, void* name) {
  if (kHas(tensor_in(self))) return get<kGet>(self, name);
  const char* kind = kHas == is_quantized ? "quantised" : kHas == is_csr ? "CSR" : "sparse";
  return PyErr_Format(PyExc_AttributeError, "%s: only a %s tensor has it", static_cast<const char*>(name), kind);
}

// Assigns to the view that the property gives.
template <auto kGet>
int set(PyObject* self, PyObject* value, void* name) {
  const auto assign = [&] {
    if (value == nullptr) refuse(ErrorKind::type_mismatch, "it cannot be deleted");
    if (kGet == imag && !is_complex(tensor_in(self))) refuse(ErrorKind::type_mismatch, "the tensor is not complex");
    return PyObject_SetItem(to_python(kGet(tensor_in(self))).get(), Py_Ellipsis, value);
  };
  return guarded(static_cast<const char*>(name), assign, -1);
}

struct Property {
  const char* name;
  const char* annotation;
  getter get;
  const char* doc;
  setter set = nullptr;
};

constexpr Property kProperties[] = {
    {"shape", "tuple[int, ...]", get<shape_of>, "The length of each axis."},
    {"ndim", "int", get<rank_of>, "The number of axes."},
    {"size", "int", get<count_of>, "The number of elements."},
    {"dtype", "DType", get<dtype_in>, "The type of the elements."},
    {"device", "str", get<device_of>, "Where the elements are: 'cpu' or 'cuda:N'."},
    {"itemsize", "int", get<element_size>, "The bytes in one element."},
    {"nbytes", "int", get<byte_count>, "size * itemsize."},
    {"strides", "tuple[int, ...]", get<byte_strides>, "The bytes from one element to the next along each axis."},
    {"is_read_only", "bool", get<is_read_only>, "Whether assignment and `out=` refuse this tensor."},
    {"is_traced", "bool", get<is_traced>, "Whether it stands for a value inside a transform, such as jit or grad."},
    {"is_sparse", "bool", get<is_sparse>, "Whether only some elements are stored, and the others are zero."},
    {"format", "Literal['coo', 'csr']", get_if<is_sparse, format_of>, "How a sparse tensor presents its indices."},
    {"values", "Tensor", get_if<is_sparse, sparse::values>, "A sparse tensor's stored values, in row-major order."},
    {"indices", "Tensor", get_if<is_sparse, sparse::indices>, "Their indices, [rank, count]; for CSR, their columns."},
    {"indptr", "Tensor", get_if<is_csr, sparse::indptr>, "Where each row's entries start, and then their count."},
    {"is_quantized", "bool", get<is_quantized>, "Whether the elements are integer codes with a scale."},
    {"qtype", "str", get_if<is_quantized, qtype_of>, "A quantised tensor's type, such as 'asym_uint8'."},
    {"scale", "Tensor", get_if<is_quantized, scale_of>, "The step from one code to the next, or each channel's."},
    {"zero_point", "Tensor", get_if<is_quantized, zero_point_of>, "The code of zero, with the scale's shape."},
    {"channel_axis", "int | None", get_if<is_quantized, channel_axis_of>, "The axis along which the scale varies."},
    {"T", "Tensor", get<reverse_axes>, "A view with the axes in reverse order."},
    {"mT", "Tensor", get<matrix_transpose>, "A view with the last two axes swapped."},
    {"real", "Tensor", get<real>, "A view of the real part.", set<real>},
    {"imag", "Tensor", get<imag>, "A view of the imaginary part; zeros for a real tensor.", set<imag>},
};

// Conversions to Python's numbers.

Scalar only_number(const Tensor& x) {
  const Unlocked unlocked(!x.device().is_cpu());
  return x.item();
}

Ref only_element(const Tensor& x) {
  if (x.dtype() == DType::string && x.size() == 1) return Ref(PySequence_GetItem(to_texts(x).get(), 0));
  return to_python(only_number(x));
}

Ref element_of(PyObject* self) { return to_python(only_number(tensor_in(self))); }

int to_bool(PyObject* self) {
  const auto truth = [&] {
    if (const int64_t size = tensor_in(self).size(); size != 1) {
      refuse(ErrorKind::invalid_argument,
             "the truth value of " + std::to_string(size) + " elements is ambiguous; use any() or all()");
    }
    return PyObject_IsTrue(element_of(self).get());
  };
  return guarded("bool", truth, -1);
}

Ref to_number(PyObject* self, PyTypeObject& type) {
  if (const int64_t size = tensor_in(self).size(); size != 1) {
    refuse(ErrorKind::type_mismatch, "the tensor has " + std::to_string(size) + " elements; it must have one");
  }
  return Ref(PyObject_CallOneArg(reinterpret_cast<PyObject*>(&type), element_of(self).get()));
}

PyObject* to_int(PyObject* self) {
  return guarded("int", [&] { return to_number(self, PyLong_Type).release(); });
}

PyObject* to_float(PyObject* self) {
  return guarded("float", [&] { return to_number(self, PyFloat_Type).release(); });
}

Ref to_complex(const Argument& self) { return to_number(self.object, PyComplex_Type); }

PyObject* to_index(PyObject* self) {
  return guarded("index", [&] {
    const Tensor& x = tensor_in(self);
    if (x.ndim() != 0 || kind_of(x.dtype()) != Kind::integer) {
      refuse(ErrorKind::type_mismatch, "only an integer tensor of rank 0 stands for an integer");
    }
    return element_of(self).release();
  });
}

// Conversions to arrays and bytes.

Ref numpy_view(const Argument& self) { return to_numpy(self.object, IfUnshareable::copy); }

Ref numpy_array(const Argument& self, const Argument& dtype, std::optional<bool> copy) {
  Ref array = to_numpy(self.object, copy == false ? IfUnshareable::refuse : IfUnshareable::copy);
  if (dtype.object == Py_None && copy != true) return array;
  const Ref convert(PyObject_GetAttrString(Ref(PyImport_ImportModule("numpy")).get(), "array"));
  const Ref options(Py_BuildValue("{sO}", "copy", copy ? (*copy ? Py_True : Py_False) : Py_None));
  return Ref(PyObject_Call(convert.get(), Ref(PyTuple_Pack(2, array.get(), dtype.object)).get(), options.get()));
}

Ref to_list(const Argument& self) { return Ref(PyObject_CallMethod(numpy_view(self).get(), "tolist", nullptr)); }

Ref to_bytes(const Tensor& source) {
  const Tensor x = to_dense(source);
  Ref bytes(PyBytes_FromStringAndSize(nullptr, byte_count(x)));
  const Unlocked unlocked(is_large(x));
  to_host(x, PyBytes_AS_STRING(bytes.get()));
  return bytes;
}

Tensor transpose(const Tensor& x, const Rest<Dims>& axes) {
  return axes.value.empty() ? reverse_axes(x) : permute_dims(x, axes.value);
}

}  // namespace

Ref to_python(Tensor tensor) {
  // Weakness belongs to Python's numbers and their traced stand-ins, so an operator must not pass it on.
  if (tensor.is_weak() && !tensor.is_traced()) tensor = copy(tensor);
  Ref result(reinterpret_cast<PyObject*>(PyObject_New(TensorObject, tensor_type)));
  auto* object = reinterpret_cast<TensorObject*>(result.get());
  new (&object->tensor) Tensor(std::move(tensor));
  object->weak_references = nullptr;
  return result;
}

void add_tensor_type(const Module& module) {
  static PyMemberDef members[] = {
      {"__weaklistoffset__", Py_T_PYSSIZET, offsetof(TensorObject, weak_references), Py_READONLY}, {}};
  static PyGetSetDef properties[std::size(kProperties) + 1] = {};
  for (int i = 0; const Property& property : kProperties) {
    properties[i++] = {property.name, property.get, property.set, property.doc, const_cast<char*>(property.name)};
    module.declare("Tensor", property.name, nullptr, property.annotation);
  }

  Slots slots;
  add_slot(slots, Py_tp_doc,
           const_cast<char*>("A strided array on the CPU or a GPU, which behaves like NumPy's.\n\n"
                             "Make one with asarray, or a function such as zeros."));
  add_slot(slots, Py_tp_new, refuse_construction);
  add_slot(slots, Py_tp_dealloc, destroy);
  add_slot(slots, Py_tp_members, members);
  add_slot(slots, Py_tp_getset, properties);
  add_slot(slots, Py_tp_hash, PyObject_HashNotImplemented);
  add_slot(slots, Py_nb_bool, to_bool);
  add_slot(slots, Py_nb_int, to_int);
  add_slot(slots, Py_nb_float, to_float);
  add_slot(slots, Py_nb_index, to_index);
  add_operator_slots(slots);
  add_indexing_slots(slots);
  slots.push_back({});
  PyType_Spec spec = {"suanzi.Tensor", sizeof(TensorObject), 0, Py_TPFLAGS_DEFAULT, slots.data()};
  tensor_type = reinterpret_cast<PyTypeObject*>(Ref(PyType_FromSpec(&spec)).release());
  module.add_object("Tensor", reinterpret_cast<PyObject*>(tensor_type));

  module.def_method<only_element>("item(x) -> Any", "The only element, as a Python number or str.", Unlock::never);
  module.def_method<to_complex>("__complex__(x) -> builtins.complex", "complex(self)", Unlock::never);
  module.def_method<numpy_view>("numpy(x) -> NDArray[Any]", "numpy.asarray(self)", Unlock::never);
  module.def_method<numpy_array>("__array__(x, dtype=None, copy=None) -> NDArray[Any]",
                                 "A NumPy view. A tensor on a GPU gives a read-only copy, as does bfloat16, in "
                                 "float32, until ml_dtypes is imported.",
                                 Unlock::never);
  module.def_method<to_list>("tolist(x) -> Any", "The elements as nested lists of Python numbers.", Unlock::never);
  module.def_method<to_bytes>("tobytes(x) -> bytes", "The elements' bytes in row-major order.", Unlock::never);
  module.def_method<transpose>("transpose(x, *axes)", "A view with the axes in the order given; by default, reversed.",
                               Unlock::never);
}

}  // namespace suanzi::python
