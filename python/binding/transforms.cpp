#include "suanzi/transforms.hpp"

#include "capsule.hpp"
#include "families.hpp"
#include "suanzi/lazy.hpp"

// The transforms on flat lists of tensors. The package's Python code takes trees apart and puts them together.
namespace suanzi::python {

// A callable from a tuple of tensors to a pair of lists, the values and the auxiliary tensors. It is borrowed.
template <>
struct Convert<suanzi::Function> {
  static std::string annotation() { return "Callable[[tuple[Tensor, ...]], tuple[list[Any], list[Any]]]"; }
  static suanzi::Function read(const Argument& argument) {
    return [callable = argument.object](const Tensors& arguments) {
      static const Parameter kResult = {"a result of the function"};
      const Locked locked;
      const Ref pair(PyObject_CallOneArg(callable, to_python(arguments).get()));
      const auto part = [&](int i) {
        return python::read<Tensors>({Ref(PySequence_GetItem(pair.get(), i)).get(), kResult});
      };
      return Results(part(0), part(1));
    };
  }
};

namespace {

using Flat = suanzi::Function;
using Apply = decltype(Pullback::apply);

// The outermost transform runs a plan of any size. Those inside it only record.
template <class Body>
auto unlocked(const Body& body) {
  const Unlocked scope(!is_tracing());
  return body();
}

Ref triple(const Ref& first, const Ref& second, const Ref& third) {
  return Ref(PyTuple_Pack(3, first.get(), second.get(), third.get()));
}

template <auto kTransform, class... Arguments>
Ref derive(const Flat& f, const Arguments&... arguments) {
  const Derivatives all = unlocked([&] { return kTransform(f, arguments...); });
  return triple(to_python(all.values), to_python(all.derivatives), to_python(all.aux));
}

Ref linearise(const Flat& f, const Tensors& arguments) {
  const Pullback pullback = unlocked([&] { return vjp(f, arguments); });
  return triple(to_python(pullback.values), capsule_of(pullback.apply), to_python(pullback.aux));
}

Ref record_call(const Flat& f, const Tensors& arguments) {
  const Replay replay = unlocked([&] { return record(f, arguments); });
  return Ref(PyTuple_Pack(2, to_python(replay.values).get(), capsule_of(replay.apply).get()));
}

Tensors apply_to(const Argument& capsule, const Tensors& arguments) {
  const Apply& apply = contents_of<Apply>(capsule.object);
  return unlocked([&] { return apply(arguments); });
}

// The list of the results' axes is filled in by the time that the function returns.
Tensors map(const Flat& f, const Tensors& arguments, const Argument& argument_axes, const Argument& result_axes) {
  const auto reader = [](const Argument& axes) {
    return [&axes](size_t position) {
      const Locked locked;
      return read<std::optional<int64_t>>(axes.with(Ref(PySequence_GetItem(axes.object, position)).get()));
    };
  };
  return unlocked([&] { return vmap(f, arguments, reader(argument_axes), reader(result_axes)); });
}

// Equal for the arguments that one compiled function accepts.
Ref signature_of(const Tensors& arguments) {
  std::vector<int64_t> words;
  for (const Tensor& x : arguments) {
    words.insert(words.end(), {x.ndim(), static_cast<int64_t>(x.dtype()) * 2 + int{x.is_weak()},
                               x.device().is_cpu() ? -1 : x.device().index});
    words.insert(words.end(), x.shape().begin(), x.shape().end());
    words.push_back(static_cast<int64_t>(Compiled::hash_of_kind(x)));
  }
  return Ref(PyBytes_FromStringAndSize(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(int64_t)));
}

Ref compile(const Flat& f, const Tensors& examples) { return capsule_of(Compiled(f, examples)); }

Tensors run_compiled(const Argument& capsule, const Tensors& arguments) {
  const Compiled& compiled = contents_of<Compiled>(capsule.object);
  return unlocked([&] { return compiled(arguments); });
}

Tensors captured_by(const Argument& capsule) { return contents_of<Compiled>(capsule.object).captured(); }

Ref explain(const Argument& capsule, const Tensors& arguments) {
  return to_python(std::string_view(contents_of<Compiled>(capsule.object).explain(arguments)));
}

template <class Lazy>
Ref make_lazy(const Flat& f, const Tensor& x, bool holomorphic) {
  const LazyDerivative lazy = unlocked([&] { return Lazy(f, x, holomorphic); });
  const Ref facts = triple(to_python(lazy.shape()), to_python(lazy.dtype()), to_python(lazy.value()));
  return triple(capsule_of(lazy), facts, to_python(lazy.aux()));
}

// Both wait for other threads' entries, which must not be done with the lock held.
Tensor lazy_entries(const Argument& capsule, const Argument& key) {
  const auto& lazy = contents_of<LazyDerivative>(capsule.object);
  const std::vector<Index> indices = indices_from(key.object, lazy.value());
  const Unlocked scope;
  return lazy[indices];
}

int64_t lazy_passes(const Argument& capsule) {
  const auto& lazy = contents_of<LazyDerivative>(capsule.object);
  const Unlocked scope;
  return lazy.passes();
}

template <auto kTransform>
void def_derivative(const Module& module, const std::string& name) {
  module.def<derive<kTransform, Tensors, bool>>(name + "(f, arguments, holomorphic) -> Any",
                                                "The values, derivatives and auxiliary tensors.", Unlock::never);
}

using Derivative = Derivatives (*)(const Flat&, const Tensors&, bool);

}  // namespace

void add_transforms(const Module& module) {
  constexpr Unlock kNever = Unlock::never;
  module.def<stop_gradient>("stop_gradient(x)", "x's value, through which no derivative passes.", kNever);
  module.def<is_tracing>("_is_tracing() -> bool", "Whether a transform records this thread's operators.", kNever);
  def_derivative<value_and_grad>(module, "_grad");
  def_derivative<Derivative{jacfwd}>(module, "_jacfwd");
  def_derivative<Derivative{jacrev}>(module, "_jacrev");
  def_derivative<Derivative{hessian}>(module, "_hessian");
  module.def<derive<jvp, Tensors, Tensors>>("_jvp(f, arguments, tangents) -> Any", "As _grad.", kNever);
  module.def<derive<value_grad_laplacian, Tensor, std::optional<std::vector<int64_t>>>>(
      "_laplacian(f, x, coordinates: Integers | None) -> Any", "As _grad.", kNever);
  module.def<linearise>("_vjp(f, arguments) -> Any", "The values, a pullback and the auxiliary tensors.", kNever);
  module.def<record_call>("_record(f, arguments) -> Any", "The values, and a replay.", kNever);
  module.def<apply_to>("_apply(function, arguments)", "Calls a pullback or a replay.", kNever);
  module.def<map>("_vmap(f, arguments, in_axes, out_axes)", "The mapped results.", kNever);
  module.def<signature_of>("_jit(arguments) -> bytes", "What a compiled function depends on.", kNever);
  module.def<compile>("_compile(f, examples) -> object", "Traces f.", kNever);
  module.def<run_compiled>("_run(compiled, arguments)", "The results.", kNever);
  module.def<captured_by>("_captured(compiled)", "What it reads besides its arguments.", kNever);
  module.def<explain>("_explain(compiled, arguments) -> str", "The plan.", kNever);
  module.def<make_lazy<Jacobian>>("_Jacobian(f, x, holomorphic) -> Any", "Its state, facts and aux.", kNever);
  module.def<make_lazy<Hessian>>("_Hessian(f, x, holomorphic) -> Any", "As _Jacobian.", kNever);
  module.def<lazy_entries>("_index(lazy, key)", "A lazy derivative's entries.", kNever);
  module.def<lazy_passes>("_passes(lazy) -> int", "The rows and columns computed so far.", kNever);
}

}  // namespace suanzi::python
