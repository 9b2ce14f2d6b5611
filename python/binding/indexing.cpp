#include "suanzi/indexing.hpp"

#include "families.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::python {
namespace {

const Parameter kIndex = {"an index"};
const Parameter kValue = {"the value"};

// What stands between the brackets.
struct Key {
  std::vector<Index> indices;
  bool has_arrays = false;
};

Tensor index_array(PyObject* item, Device device) {
  if (is_tensor(item) && tensor_in(item).device() == device) return tensor_in(item);
  Tensor array = import_array(item, kIndex.name, IfUnshareable::copy);
  if (!array.defined()) {
    array = from_nested(item, kIndex.name);
    if (array.size() == 0) array = astype(array, DType::int64);  // An empty list has no dtype of its own.
  }
  return to_device(array, device);
}

Index index_from(PyObject* item, const Tensor& x) {
  if (PySlice_Check(item)) {
    // A bound that is left out becomes one beyond the axis, where it is clipped.
    Py_ssize_t start = 0;
    Py_ssize_t stop = 0;
    Py_ssize_t step = 1;
    check(PySlice_Unpack(item, &start, &stop, &step));
    return Slice{start, stop, step};
  }
  if (item == Py_None) return NewAxis();
  if (item == Py_Ellipsis) return Ellipsis();
  const bool is_integer = PyLong_Check(item) ? !PyBool_Check(item) : PyIndex_Check(item) && !exports_dlpack(item);
  if (is_integer) {
    const int64_t position = PyNumber_AsSsize_t(item, PyExc_IndexError);
    if (position == -1 && PyErr_Occurred() != nullptr) throw PythonError();
    return position;
  }
  if (!is_operand(item) || PyFloat_Check(item) || PyComplex_Check(item)) {
    refuse(ErrorKind::out_of_range,
           "an index must be an integer, a slice, ..., None, or an array of integers or bools, not " + repr_of(item));
  }
  return index_array(item, x.device());
}

Key key_from(PyObject* object, const Tensor& x) {
  const Objects items = PyTuple_Check(object) ? objects_in(object) : Objects(&object, 1);
  Key key;
  key.indices.reserve(items.size());
  for (PyObject* item : items) {
    key.indices.push_back(index_from(item, x));
    key.has_arrays = key.has_arrays || std::holds_alternative<Tensor>(key.indices.back());
  }
  return key;
}

bool is_large_selection(const Tensor& x, const Key& key) {
  Workload workload;
  workload.add(x);
  for (const Index& index : key.indices) {
    if (const Tensor* array = std::get_if<Tensor>(&index)) workload.add(*array);
  }
  return workload.is_large();
}

Tensor value_for(const Tensor& x, PyObject* object) {
  Tensor value = read<Tensor>({object, kValue});
  return value.is_weak() ? value : to_device(value, x.device());
}

PyObject* get_item(PyObject* self, PyObject* object) {
  return guarded("index", [&] {
    const Tensor& x = tensor_in(self);
    const Key key = key_from(object, x);
    const auto select = [&] {
      const Unlocked unlocked((key.has_arrays && is_large_selection(x, key)) || x.is_sparse());
      return suanzi::index(x, key.indices);
    };
    return to_python(select()).release();
  });
}

int set_item(PyObject* self, PyObject* object, PyObject* value) {
  const auto set = [&] {
    if (value == nullptr) refuse(ErrorKind::invalid_argument, "a tensor's elements cannot be deleted");
    const Tensor& x = tensor_in(self);
    const Key key = key_from(object, x);
    const Tensor source = value_for(x, value);
    const Unlocked unlocked(is_large_selection(x, key));
    assign(x, key.indices, source);
    return 0;
  };
  return guarded("assign", set, -1);
}

template <auto kUpdate>
Tensor updated(const Tensor& x, const Argument& object, const Argument& value) {
  const Key key = key_from(object.object, x);
  const Tensor source = value_for(x, value.object);
  const Unlocked unlocked(is_large_selection(x, key));
  return kUpdate(x, key.indices, source);
}

Py_ssize_t length(PyObject* self) {
  const Tensor& x = tensor_in(self);
  if (x.ndim() > 0) return x.shape()[0];
  PyErr_SetString(PyExc_TypeError, "a tensor of rank 0 has no length, and cannot be iterated over");
  return -1;
}

PyObject* item_at(PyObject* self, Py_ssize_t position) {
  // Iteration ends on this error, which is slow to come by through a C++ exception.
  const Tensor& x = tensor_in(self);
  if (x.ndim() == 0 || position < 0 || position >= x.shape()[0]) {
    return PyErr_Format(PyExc_IndexError, "index: %zd is out of range", position);
  }
  return guarded("index", [&] { return to_python(suanzi::index(x, {Index(int64_t{position})})).release(); });
}

PyObject* iterate(PyObject* self) { return length(self) < 0 ? nullptr : PySeqIter_New(self); }

Tensor take_from(const Tensor& x, const Argument& indices, std::optional<int64_t> axis, const Tensor& out) {
  const Tensor positions = index_array(indices.object, x.device());
  const Unlocked unlocked(is_large(x, positions));
  return take(x, positions, axis, out);
}

}  // namespace

std::vector<Index> indices_from(PyObject* key, const Tensor& x) { return key_from(key, x).indices; }

void add_indexing_slots(Slots& slots) {
  add_slot(slots, Py_mp_subscript, get_item);
  add_slot(slots, Py_mp_ass_subscript, set_item);
  add_slot(slots, Py_mp_length, length);
  add_slot(slots, Py_sq_length, length);
  add_slot(slots, Py_sq_item, item_at);
  add_slot(slots, Py_tp_iter, iterate);
}

void add_indexing(const Module& module) {
  module.def<updated<at_set>>("_at_set(x, key, value)", "x.at[key].set(value)", Unlock::never);
  module.def<updated<at_add>>("_at_add(x, key, value)", "x.at[key].add(value)", Unlock::never);
  module.def_with_method<take_from>("take(x, indices: ArrayLike, axis=None, *, out=None)",
                                    "The elements at `indices` along an axis. Without one, x counts as flattened.",
                                    Unlock::never);
  module.def_with_method<nonzero>("nonzero(x)",
                                  "For each axis, the indices of the non-zero elements in row-major order.");
}

}  // namespace suanzi::python
