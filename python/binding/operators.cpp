#include "families.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/linalg.hpp"
#include "suanzi/shape.hpp"
#include "suanzi/transforms.hpp"

// Python's operators on tensors, each of which is the function of the same meaning.
namespace suanzi::python {
namespace {

bool is_number(PyObject* object) {
  if (is_tensor(object)) return tensor_in(object).is_weak();
  return PyLong_Check(object) || PyFloat_CheckExact(object) || PyComplex_CheckExact(object);
}

// Under jit a Python number is a weak tensor. Arithmetic on such numbers alone gives another, as it does in Python.
PyObject* keeping_weakness(PyObject* result, PyObject* a, PyObject* b) {
  if (result == nullptr || !is_number(a) || !is_number(b)) return result;
  return guarded("jit", [strong = Ref(result)] { return to_python(weakened(tensor_in(strong.get()))).release(); });
}

template <auto kTarget>
PyObject* unary(PyObject* x) {
  PyObject* const slots[] = {x, Py_None};
  return keeping_weakness(function_for<kTarget>.run(slots), x, x);
}

bool is_text(PyObject* object) {
  return PyUnicode_Check(object) || (is_tensor(object) && tensor_in(object).dtype() == DType::string);
}

PyObject* apply(const Function& function, PyObject* a, PyObject* b, PyObject* out) {
  if ((!is_operand(a) || !is_operand(b)) && !(is_text(a) && is_text(b))) Py_RETURN_NOTIMPLEMENTED;
  PyObject* const slots[] = {a, b, out};
  return keeping_weakness(function.run(slots), a, b);
}

template <auto kTarget>
PyObject* binary(PyObject* a, PyObject* b) {
  return apply(function_for<kTarget>, a, b, Py_None);
}

// A traced, sparse or quantised tensor has no memory to change, so its name is bound to the result.
template <auto kTarget>
PyObject* in_place(PyObject* a, PyObject* b) {
  return apply(function_for<kTarget>, a, b, tensor_in(a).is_traced() || !tensor_in(a).is_dense() ? Py_None : a);
}

template <binaryfunc kPower>
PyObject* without_modulus(PyObject* a, PyObject* b, PyObject* modulus) {
  if (modulus != Py_None) Py_RETURN_NOTIMPLEMENTED;
  return kPower(a, b);
}

PyObject* divide_with_remainder(PyObject* a, PyObject* b) {
  return guarded("divmod", [&] {
    Ref quotient(binary<floor_divide>(a, b));
    if (quotient.get() == Py_NotImplemented) return quotient.release();
    return PyTuple_Pack(2, quotient.get(), Ref(binary<remainder>(a, b)).get());
  });
}

PyObject* compare(PyObject* a, PyObject* b, int operation) {
  // In the order of Py_LT to Py_GE.
  static constexpr binaryfunc kComparisons[] = {binary<less>,      binary<less_equal>, binary<equal>,
                                                binary<not_equal>, binary<greater>,    binary<greater_equal>};
  return kComparisons[operation](a, b);
}

template <auto kTarget>
void add_binary(Slots& slots, int plain_id, int in_place_id) {
  add_slot(slots, plain_id, binary<kTarget>);
  add_slot(slots, in_place_id, in_place<kTarget>);
}

}  // namespace

void add_operator_slots(Slots& slots) {
  add_slot(slots, Py_nb_negative, unary<negative>);
  add_slot(slots, Py_nb_positive, unary<copy>);
  add_slot(slots, Py_nb_absolute, unary<abs>);
  add_slot(slots, Py_nb_invert, unary<bitwise_invert>);
  add_binary<add>(slots, Py_nb_add, Py_nb_inplace_add);
  add_binary<subtract>(slots, Py_nb_subtract, Py_nb_inplace_subtract);
  add_binary<multiply>(slots, Py_nb_multiply, Py_nb_inplace_multiply);
  add_binary<divide>(slots, Py_nb_true_divide, Py_nb_inplace_true_divide);
  add_binary<floor_divide>(slots, Py_nb_floor_divide, Py_nb_inplace_floor_divide);
  add_binary<remainder>(slots, Py_nb_remainder, Py_nb_inplace_remainder);
  add_binary<bitwise_and>(slots, Py_nb_and, Py_nb_inplace_and);
  add_binary<bitwise_or>(slots, Py_nb_or, Py_nb_inplace_or);
  add_binary<bitwise_xor>(slots, Py_nb_xor, Py_nb_inplace_xor);
  add_binary<bitwise_left_shift>(slots, Py_nb_lshift, Py_nb_inplace_lshift);
  add_binary<bitwise_right_shift>(slots, Py_nb_rshift, Py_nb_inplace_rshift);
  add_binary<matmul>(slots, Py_nb_matrix_multiply, Py_nb_inplace_matrix_multiply);
  add_slot(slots, Py_nb_power, without_modulus<binary<pow>>);
  add_slot(slots, Py_nb_inplace_power, without_modulus<in_place<pow>>);
  add_slot(slots, Py_nb_divmod, divide_with_remainder);
  add_slot(slots, Py_tp_richcompare, compare);
}

}  // namespace suanzi::python
