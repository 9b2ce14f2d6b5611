#include "arguments.hpp"

namespace suanzi::python {
namespace {

PyObject* dtype_objects[kDTypeCount + 1];

// A snapshot of an iterable's items, which reading one of them cannot change.
Ref items_of(const Argument& argument, std::string_view allowed) {
  PyObject* items = PySequence_Tuple(argument.object);
  if (items != nullptr) return Ref(items);
  take_error(PyExc_TypeError);
  argument.refuse_type(allowed);
}

template <class Item, class List>
List read_each(const Argument& argument, Objects items) {
  List list;
  for (PyObject* item : items) list.push_back(read<Item>(argument.with(item)));
  return list;
}

template <class List>
List read_integers(const Argument& argument) {
  if (is_one_integer(argument.object)) return read_each<int64_t, List>(argument, {&argument.object, 1});
  return read_each<int64_t, List>(argument,
                                  objects_in(items_of(argument, "an integer or a sequence of integers").get()));
}

std::vector<Tensor> read_tensors(const Argument& argument, Objects items) {
  return read_each<Tensor, std::vector<Tensor>>({argument.object, argument.parameter, items}, items);
}

std::optional<DType> dtype_named(std::string_view name) {
  for (int i = 0; i <= kDTypeCount; ++i) {
    if (name == name_of(static_cast<DType>(i))) return static_cast<DType>(i);
  }
  return {};
}

template <class List>
Ref tuple_of(const List& list) {
  Ref tuple(PyTuple_New(list.size()));
  Py_ssize_t position = 0;
  for (const auto& item : list) PyTuple_SET_ITEM(tuple.get(), position++, to_python(item).release());
  return tuple;
}

}  // namespace

void Argument::refuse_type(std::string_view allowed) const {
  refuse(ErrorKind::type_mismatch,
         std::string(parameter.name) + " must be " + std::string(allowed) + ", not " + repr_of(object));
}

bool is_one_integer(PyObject* object) {
  if (PyLong_Check(object)) return true;
  if (PyIndex_Check(object) == 0) return false;
  // Arrays of every rank have __index__, and all but those of rank 0 have a length.
  if (PyObject_Size(object) >= 0) return false;
  take_error(PyExc_TypeError);
  return true;
}

bool Convert<bool>::read(const Argument& argument) {
  const int truth = PyObject_IsTrue(argument.object);
  check(truth);
  return truth != 0;
}

int64_t Convert<int64_t>::read(const Argument& argument) {
  int overflow = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(argument.object, &overflow);
  if (overflow != 0) {
    refuse(ErrorKind::invalid_argument,
           std::string(argument.parameter.name) + " must fit int64, but is " + repr_of(argument.object));
  }
  if (value == -1 && PyErr_Occurred() != nullptr) {
    take_error(PyExc_TypeError);
    argument.refuse_type("an integer");
  }
  return value;
}

double Convert<double>::read(const Argument& argument) {
  if (PyFloat_CheckExact(argument.object)) return PyFloat_AS_DOUBLE(argument.object);
  const Scalar value = python::read<Scalar>(argument);
  if (value.kind() == Kind::complex) argument.refuse_type("a real number");
  return value.as<double>();
}

Scalar Convert<Scalar>::read(const Argument& argument) {
  if (const std::optional<Scalar> number = python_number(argument.object)) return *number;
  if (is_operand(argument.object)) {
    const Tensor x = python::read<Tensor>({argument.object, argument.parameter});
    if (x.size() == 1) return x.item();
  } else if (PyNumber_Check(argument.object) != 0) {
    return PyFloat_AS_DOUBLE(Ref(PyNumber_Float(argument.object)).get());
  }
  argument.refuse_type("a number");
}

std::string_view Convert<std::string_view>::read(const Argument& argument) {
  if (!PyUnicode_Check(argument.object)) argument.refuse_type("a string");
  return view_of(argument.object);
}

DType Convert<DType>::read(const Argument& argument) {
  PyObject* const object = argument.object;
  for (int i = 0; i <= kDTypeCount; ++i) {
    if (object == dtype_objects[i]) return static_cast<DType>(i);
  }
  std::optional<DType> dtype;
  if (PyUnicode_Check(object)) {
    dtype = dtype_named(view_of(object));
  } else if (std::string_view(Py_TYPE(object)->tp_name) == "torch.dtype") {
    dtype = dtype_named(repr_of(object).substr(std::string_view("torch.").size()));
  }
  if (!dtype && object != Py_None && !is_tensor(object)) dtype = numpy_dtype(object);
  if (!dtype) argument.refuse_type("bool, an integer, a float or a complex dtype, such as suanzi.float32");
  return *dtype;
}

Device Convert<Device>::read(const Argument& argument) {
  if (argument.object == Py_None) return {};
  if (!PyUnicode_Check(argument.object)) argument.refuse_type("a string such as 'cpu' or 'cuda:0'");
  return Device::parse(view_of(argument.object));
}

Dims Convert<Dims>::read(const Argument& argument) { return read_integers<Dims>(argument); }

Axes Convert<Axes>::read(const Argument& argument) {
  if (argument.object == Py_None) return {};
  return read_integers<Dims>(argument);
}

Rest<Dims> Convert<Rest<Dims>>::read(const Argument& argument) {
  if (argument.rest.size() == 1) return {read_integers<Dims>(argument.with(argument.rest[0]))};
  return {read_each<int64_t, Dims>(argument, argument.rest)};
}

std::vector<int64_t> Convert<std::vector<int64_t>>::read(const Argument& argument) {
  return read_integers<std::vector<int64_t>>(argument);
}

std::vector<Tensor> Convert<std::vector<Tensor>>::read(const Argument& argument) {
  return read_tensors(argument, objects_in(items_of(argument, "a sequence of arrays").get()));
}

Rest<std::vector<Tensor>> Convert<Rest<std::vector<Tensor>>>::read(const Argument& argument) {
  return {read_tensors(argument, argument.rest)};
}

Ref to_python(std::string_view text) { return Ref(PyUnicode_FromStringAndSize(text.data(), text.size())); }

Ref to_python(const Scalar& value) {
  switch (value.dtype()) {
    case DType::boolean:
      return to_python(value.as<bool>());
    case DType::int64:
      return to_python(value.as<int64_t>());
    case DType::uint64:
      return Ref(PyLong_FromUnsignedLongLong(value.as<uint64_t>()));
    case DType::float64:
      return Ref(PyFloat_FromDouble(value.as<double>()));
    default:
      const auto number = value.as<std::complex<double>>();
      return Ref(PyComplex_FromDoubles(number.real(), number.imag()));
  }
}

Ref to_python(DType dtype) { return Ref::to(dtype_objects[static_cast<int>(dtype)]); }
Ref to_python(const Dims& dims) { return tuple_of(dims); }
Ref to_python(const std::vector<Tensor>& tensors) { return tuple_of(tensors); }

void make_dtypes() {
  const Ref maker(PyImport_ImportModule("suanzi._dtype"));
  for (int i = 0; i <= kDTypeCount; ++i) {
    const auto dtype = static_cast<DType>(i);
    const char kind = is_unsigned(dtype) ? 'u' : "bifcT"[static_cast<int>(kind_of(dtype))];
    const Ref name = to_python(name_of(dtype));
    dtype_objects[i] =
        Ref(PyObject_CallMethod(maker.get(), "DType", "OCi", name.get(), kind, size_of(dtype))).release();
  }
}

}  // namespace suanzi::python
