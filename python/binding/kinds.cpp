#include "families.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/quantized.hpp"
#include "suanzi/sparse.hpp"
#include "suanzi/strings.hpp"

// Sparse, quantised and string tensors.
namespace suanzi::python {
namespace {

Tensor sparse_from_dense(const Tensor& x, std::string_view format) {
  if (format != "coo" && format != "csr") {
    refuse(ErrorKind::invalid_argument, "format is '" + std::string(format) + "'; it must be 'coo' or 'csr'");
  }
  return sparse::from_dense(x, format == "coo" ? sparse::Format::coo : sparse::Format::csr);
}

template <auto kMake>
Tensor quantized_by(const Tensor& x, std::string_view qtype, const Tensor& scale, const Tensor& zero_point,
                    std::optional<int64_t> axis) {
  return kMake(x, {parse_qtype(qtype), scale, zero_point, axis});
}

// Unlike to_dense, it gives memory inside a transform too.
Tensor known_elements(const Tensor& x) {
  const Tensor dense = to_dense(x);
  return dense.is_traced() ? concrete(dense) : dense;
}

Tensor strings_from(const Argument& list, const Dims& shape, Device device) {
  const Ref items(PySequence_Tuple(list.object));
  std::vector<std::string_view> texts;
  for (PyObject* item : objects_in(items.get())) texts.push_back(read<std::string_view>(list.with(item)));
  const Unlocked unlocked(is_large(shape));
  return from_strings(texts, shape, device);
}

}  // namespace

Ref call_kinds(const char* function, PyObject* argument) {
  return Ref(PyObject_CallMethod(Ref(PyImport_ImportModule("suanzi._kinds")).get(), function, "(O)", argument));
}

bool is_scipy_sparse(PyObject* object) {
  static PyObject* const kName = PyUnicode_InternFromString("tocoo");
  return !PyType_Check(object) && PyObject_HasAttr(object, kName) != 0;
}

Tensor from_scipy(PyObject* array) { return tensor_in(call_kinds("from_scipy", array).get()); }

Tensor from_texts(PyObject* object) {
  const Ref strings = call_kinds("from_texts", object);
  return is_tensor(strings.get()) ? tensor_in(strings.get()) : Tensor();
}

Ref to_texts(const Tensor& strings) {
  Ref list(PyList_New(0));
  for (std::string_view text : to_strings(strings)) check(PyList_Append(list.get(), to_python(text).get()));
  return list;
}

void add_kinds(const Module& module, const Module& sparse) {
  sparse.def<sparse::coo>(
      "coo(indices, values, shape)",
      "A sparse tensor of any rank. `indices` has a row for each axis and a column for each value.\n\n"
      "Entries may come in any order, and those that repeat are summed.");
  sparse.def<sparse::csr>(
      "csr(indptr, indices, values, shape)",
      "A sparse matrix whose row i has the columns and values from indptr[i] up to indptr[i + 1].\n\n"
      "A row's entries may come in any order, and those that repeat are summed.");
  sparse.def<sparse_from_dense>("from_dense(x, format: Literal['coo', 'csr']='coo')",
                                "The elements that are not zero. A tensor that is sparse already changes its format.");
  module.def_method<sparse::with_values>("with_values(x, values)",
                                         "A sparse tensor with these indices, and other stored values.");
  module.def_with_method<to_dense>("to_dense(x)", "A sparse or quantised tensor's elements; a dense one as it is.");
  module.def<known_elements>("_known(x)", "to_dense, with a traced result computed.");

  module.def<quantized_by<quantize>>(
      "quantize(x, qtype, scale=None, zero_point=None, axis=None)",
      "Integer codes that stand for (code - zero_point) * scale. Rounds half to even, and saturates.\n\n"
      "qtype is 'sym_int8', 'asym_int8', 'asym_uint8', 'sym_per_channel_int8', or one of those with 16. The\n"
      "per-channel types need `axis`. Without a scale, the codes span zero and x's finite elements.");
  module.def<quantized_by<from_int_repr>>("from_int_repr(codes, qtype, scale, zero_point=None, axis=None)",
                                          "A quantised tensor with existing codes, of the type's integer dtype.");
  module.def<dequantize>("dequantize(q, *, out=None)", "The float32 values of a quantised tensor.");
  module.def_method<int_repr>("int_repr(q)", "A quantised tensor's integer codes.", Unlock::never);

  module.def<strings_from>("_from_strings(texts: list[str], shape, device: str | None)", "The inverse of _texts.",
                           Unlock::never);
  module.def<to_texts>("_texts(x) -> list[str]", "The strings in row-major order.", Unlock::never);
}

}  // namespace suanzi::python
