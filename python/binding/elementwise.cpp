#include "suanzi/elementwise.hpp"

#include "families.hpp"
#include "suanzi/activation.hpp"
#include "suanzi/complex.hpp"

namespace suanzi::python {
namespace {

void add_activations(const Module& module) {
  module.def<elu>("elu(x, alpha=1.0, scale=1.0, input_scale=1.0, *, out=None)",
                  "scale * (x if x > 0 else alpha * expm1(x * input_scale)), for real floats.\n\n"
                  "If alpha or input_scale is not finite, the result is scale * (x if x > 0 else -alpha).");
  module.def<celu>("celu(x, alpha=1.0, *, out=None)",
                   "x if x > 0 else alpha * expm1(x / alpha), for real floats and a positive, finite alpha.");
  module.def<selu>("selu(x, *, out=None)", "The self-normalising ELU: alpha is 1.6733 and scale is 1.0507.");
  module.def<power>("power(x, power=1.0, scale=1.0, shift=0.0, *, out=None)",
                    "(scale * x + shift) ** power, for real floats. For an array of exponents, see pow.\n\n"
                    "A power within 1e-8 + 1e-5 * n of n = 0, 1, 2 or 3 counts as n. A zero base gives 0 or +inf\n"
                    "whatever its sign, and a negative one gives NaN unless the power is an integer.");
  module.def<threshold>("threshold(x, limit, value, *, out=None)",
                        "value where x <= limit and x elsewhere, in x's dtype.");
}

void add_complex(const Module& module) {
  module.def<is_complex>("is_complex(x) -> bool", "Whether x has a complex dtype.", Unlock::never);
  module.def<real>("real(x)", "A view of the real part. A real tensor is its own.", Unlock::never);
  module.def<imag>("imag(x)", "A view of the imaginary part; zeros for a real tensor.", Unlock::never);
  module.def<as_real>("as_real(x)", "A view of a complex tensor with a new last axis that holds the two parts.",
                      Unlock::never);
  module.def<as_complex>("as_complex(x)",
                         "The inverse of as_real: a view where the parts lie side by side in memory, or else a copy.");
}

template <auto kTarget>
void add_binary(const Module& module, const std::string& name, std::string summary) {
  // These two name their operands for what they are.
  const std::string own_names = name == "complex" ? "re, im" : name == "polar" ? "abs, angle" : "";
  if (!own_names.empty()) summary += ", where a, b = " + own_names;
  module.def<kTarget>(name + "(" + (own_names.empty() ? "a, b" : own_names) + ", *, out=None)",
                      summary + ". The operands broadcast.");
}

}  // namespace

void add_elementwise(const Module& module) {
#define SUANZI_DEF(name, summary) module.def<name>(#name "(x, *, out=None)", summary ", for each element.");
  SUANZI_UNARY_OPERATORS(SUANZI_DEF)
#undef SUANZI_DEF
#define SUANZI_DEF(name, summary) add_binary<name>(module, #name, summary);
  SUANZI_BINARY_OPERATORS(SUANZI_DEF)
#undef SUANZI_DEF
  module.method<conj>("conj");
  module.method<conj>("conjugate");
  module.method<round>("round");

  module.def<where>("where(condition, a, b, *, out=None)", "a where the condition holds and b elsewhere.");
  module.def_with_method<clip>("clip(x, min=None, max=None, *, out=None)",
                               "minimum(maximum(x, min), max). None is no bound.");
  module.def<scale>("scale(x, scale=1, bias=0, *, out=None)",
                    "scale * x + bias, rounded once. Both may be arrays, which broadcast.");
  module.def<promote>("promote(a, b) -> DType", "The dtype that operators give to a mix of two dtypes.", Unlock::never);
  add_activations(module);
  add_complex(module);
}

}  // namespace suanzi::python
