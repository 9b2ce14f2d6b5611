#include "function.hpp"

#include <cmath>
#include <cstring>
#include <limits>

namespace suanzi::python {
namespace {

const char* forever(std::string_view text) {
  const char* copy = strndup(text.data(), text.size());
  if (copy == nullptr) throw std::bad_alloc();
  return copy;
}

// Removes the part of `text` in front of the first `separator` outside brackets, and the separator.
std::string_view cut(std::string_view& text, std::string_view separator) {
  size_t end = 0;
  for (int depth = 0; end < text.size() && !(depth == 0 && text.substr(end).starts_with(separator)); ++end) {
    depth +=
        static_cast<int>(text[end] == '[' || text[end] == '(') - static_cast<int>(text[end] == ']' || text[end] == ')');
  }
  const std::string_view head = text.substr(0, end);
  text.remove_prefix(std::min(text.size(), end + separator.size()));
  return head;
}

PyObject* value_of(std::string_view literal) {
  if (literal == "None") return Py_None;
  const Ref scope(PyDict_New());
  return Ref(PyRun_String(std::string(literal).c_str(), Py_eval_input, scope.get(), scope.get())).release();
}

void append(std::string& list, std::string_view item) { list.append(list.empty() ? "" : ", ").append(item); }

// A parameter list with `self` in place of its first entry.
std::string with_self(std::string_view parameters, std::string self) {
  cut(parameters, ", ");
  if (!parameters.empty()) append(self, parameters);
  return self;
}

PyMethodDef* definition(const char* name, const std::string& parameters, const char* doc, Function::Entry entry) {
  // Python reads the signature from the head of the docstring.
  const char* text = forever(std::string(name) + "(" + parameters + ")\n--\n\n" + doc);
  return new PyMethodDef{name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(entry)),  // NOLINT(*-void)
                         METH_FASTCALL | METH_KEYWORDS, text};
}

}  // namespace

void Workload::add(const Tensor& x) {
  if (!x.defined()) return;
  // Work on a GPU may wait for the device.
  if (!x.device().is_cpu()) elements_ = std::numeric_limits<double>::infinity();
  const Dims& shape = x.shape();
  if (shape.empty() || (last_shape_ != nullptr && *last_shape_ == shape)) return;
  // Unequal shapes may broadcast to their outer product.
  last_shape_ = &shape;
  elements_ *= std::max<int64_t>(x.size(), 1);
}

void Workload::add(const std::vector<Tensor>& tensors) {
  for (const Tensor& x : tensors) add(x);
  elements_ *= tensors.size();
}

void Workload::add(const Dims& lengths) {
  for (int64_t length : lengths) elements_ *= 1 + std::fabs(static_cast<double>(length));
}

void Function::describe(std::string_view signature, std::string_view doc, const std::vector<std::string>& annotations,
                        std::string_view result) {
  name_ = forever(cut(signature, "("));
  doc_ = forever(doc);
  std::string_view list = cut(signature, ")");
  cut(signature, " -> ");
  result_ = forever(signature.empty() ? result : signature);

  std::string plain;
  std::string typed;
  bool keyword_only = false;
  while (!list.empty()) {
    std::string_view literal = cut(list, ", ");
    std::string_view declared = cut(literal, "=");
    const std::string_view name = cut(declared, ": ");
    const bool starred = name.starts_with('*');
    keyword_only = keyword_only || starred;
    append(plain, name);
    append(typed, name);
    if (name == "*") continue;
    if (count_ == kMaxParameters) refuse(ErrorKind::internal, std::string(name_) + " has too many parameters");

    Parameter& parameter = parameters_[count_];
    parameter.name = forever(name.substr(starred ? 1 : 0));
    parameter.keyword = Ref(PyUnicode_InternFromString(parameter.name)).release();
    parameter.is_out = name == "out";
    typed.append(": ").append(declared.empty() ? annotations.at(count_) : declared);
    if (starred) {
      has_rest_ = true;
      parameter.fallback = Py_Ellipsis;
    } else if (!literal.empty()) {
      parameter.fallback = value_of(literal);
      plain.append("=").append(literal);
      typed.append(literal == "None" ? " | None = " : " = ").append(literal);
    }
    if (parameter.is_out) out_ = count_;
    if (!keyword_only) ++positional_;
    ++count_;
  }
  if (std::cmp_not_equal(count_, annotations.size())) {
    refuse(ErrorKind::internal, std::string(name_) + "'s signature does not match its C++ function");
  }
  plain_parameters_ = forever(plain);
  typed_parameters_ = forever(typed);
}

int Function::position_of(PyObject* keyword) const {
  const int rest = has_rest_ ? positional_ : -1;
  for (int i = 0; i < count_; ++i) {
    if (parameters_[i].keyword == keyword && i != rest) return i;
  }
  for (int i = 0; i < count_; ++i) {
    if (PyUnicode_Compare(parameters_[i].keyword, keyword) == 0 && i != rest) return i;
  }
  return -1;
}

PyObject* Function::call(PyObject* self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) const {
  PyObject* slots[kMaxParameters];
  int filled = 0;
  if (self != nullptr) slots[filled++] = self;
  Py_ssize_t taken = 0;
  while (taken < count && filled < positional_) slots[filled++] = arguments[taken++];
  if (taken < count && !has_rest_) {
    return PyErr_Format(PyExc_TypeError, "%s: %zd positional arguments are too many; the parameters are (%s)", name_,
                        count, plain_parameters_);
  }
  for (int i = filled; i < count_; ++i) slots[i] = parameters_[i].fallback;

  for (Py_ssize_t k = 0; keywords != nullptr && k < PyTuple_GET_SIZE(keywords); ++k) {
    PyObject* const keyword = PyTuple_GET_ITEM(keywords, k);
    const int position = position_of(keyword);
    if (position < filled) {
      return PyErr_Format(PyExc_TypeError, "%s: the argument %R is %s; the parameters are (%s)", name_, keyword,
                          position < 0 ? "unknown" : "given twice", plain_parameters_);
    }
    slots[position] = arguments[count + k];
  }
  for (int i = filled; i < count_; ++i) {
    if (slots[i] == nullptr) {
      return PyErr_Format(PyExc_TypeError, "%s: the argument '%s' is missing; the parameters are (%s)", name_,
                          parameters_[i].name, plain_parameters_);
    }
  }
  return run(slots, {arguments + taken, arguments + count});
}

PyObject* Function::run(PyObject* const* slots, Objects rest) const {
  return guarded(name_, [&] { return invoke_(*this, slots, rest).release(); });
}

void Module::add_object(std::string_view name, PyObject* object) const {
  const Ref key = to_python(name);
  check(PyObject_SetAttr(core_, key.get(), object));
  // The package's other modules import theirs by name.
  if (std::string_view(public_name_) == "suanzi" && !name.starts_with('_')) {
    check(PyList_Append(Ref(PyObject_GetAttrString(core_, "__all__")).get(), key.get()));
  }
}

void Module::declare(const char* owner, const char* name, const char* parameters, const char* result) const {
  const Ref declarations(PyObject_GetAttrString(core_, "_declarations"));
  check(PyList_Append(declarations.get(), Ref(Py_BuildValue("sszs", owner, name, parameters, result)).get()));
}

void Module::add_function(const Function& function, Function::Entry entry) const {
  PyMethodDef* method = definition(function.name_, function.plain_parameters_, function.doc_, entry);
  const Ref object(PyCFunction_NewEx(method, core_, to_python(std::string_view(public_name_)).get()));
  add_object(function.name_, object.get());
  declare(public_name_, function.name_, function.typed_parameters_, function.result_);
}

void Module::add_method(const Function& function, const char* name, Function::Entry entry) const {
  PyMethodDef* method = definition(name, with_self(function.plain_parameters_, "$self, /"), function.doc_, entry);
  const Ref object(PyDescr_NewMethod(tensor_type, method));
  check(PyObject_SetAttrString(reinterpret_cast<PyObject*>(tensor_type), name, object.get()));
  declare("Tensor", name, with_self(function.typed_parameters_, "self, /").c_str(), function.result_);
}

}  // namespace suanzi::python
