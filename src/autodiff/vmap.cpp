#include "autodiff/stage.hpp"
#include "autodiff/sweeps.hpp"
#include "core/encoding.hpp"
#include "core/fail.hpp"
#include "ir/primitives.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/shape.hpp"

namespace suanzi {
namespace {

struct Mapping {
  Tensors arguments;  // as the function sees them
  Tensors placeholders;
  Tensors batches;
};

Mapping map_arguments(const Tensors& arguments, const AxisOf& axis_of) {
  Mapping mapping{arguments, {}, {}};
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::optional<int64_t> axis = axis_of(i);
    if (!axis) continue;
    if (arguments[i].ndim() == 0)
      fail(ErrorKind::dimensions_mismatch, "an argument has rank 0, so no axis of it can be mapped");
    // Strings have no dense form, so their places in the table are mapped.
    const Encoding* strings = arguments[i].dtype() == DType::string ? encoding_of(arguments[i]) : nullptr;
    const Tensor batch =
        moveaxis(autodiff::as_traced(strings != nullptr ? strings->parts[0] : arguments[i]), {*axis}, {0});
    if (!mapping.batches.empty() && batch.shape()[0] != mapping.batches[0].shape()[0]) {
      fail(ErrorKind::dimensions_mismatch, "the mapped axes have lengths ", mapping.batches[0].shape()[0], " and ",
           batch.shape()[0], ", but must be equally long");
    }
    mapping.batches.push_back(batch);
    mapping.arguments[i] = ir::placeholder(batch.dtype(), batch.shape().range(1, batch.ndim()));
    mapping.placeholders.push_back(mapping.arguments[i]);
    if (strings != nullptr) mapping.arguments[i] = strings->with_parts({mapping.arguments[i]});
  }
  if (mapping.batches.empty()) fail(ErrorKind::invalid_argument, "no argument is mapped, but one at least must be");
  return mapping;
}

Tensors map_results(const Mapping& mapping, Tensors results, const AxisOf& axis_of) {
  // The members' sparse or string results differ in their one part alone. Quantised ones may differ in scale.
  for (Tensor& result : results) result = result.is_quantized() ? to_dense(result) : result;
  const Tensors batched = autodiff::batch(mapping.placeholders, mapping.batches, parts_of(results));
  for (size_t i = 0; i < results.size(); ++i) {
    const std::optional<int64_t> axis = axis_of(i);
    if (!axis && batched[i].defined()) {
      fail(ErrorKind::invalid_argument, "a result has no axis to be mapped along, but depends on a mapped argument");
    }
    if (!axis) continue;
    const Dims shape = autodiff::prepended(mapping.batches[0].shape()[0], results[i].shape());
    Tensor all = batched[i].defined() && results[i].is_dense() ? batched[i] : ir::broadcast(results[i], shape);
    if (batched[i].defined() && !all.is_dense()) {
      all = with_each_part(all, [&](const Tensor& part) { return ir::reshape(batched[i], part.shape()); });
    }
    results[i] = moveaxis(all, {0}, {*axis});
  }
  return results;
}

}  // namespace

Tensors vmap(const Function& f, const Tensors& arguments, const AxisOf& argument_axis, const AxisOf& result_axis) {
  const auto body = [&] {
    const Mapping mapping = named("vmap", [&] { return map_arguments(arguments, argument_axis); });
    const Tensors results = autodiff::flattened(f(mapping.arguments));
    return Derivatives{named("vmap", [&] { return map_results(mapping, results, result_axis); })};
  };
  return autodiff::staged("vmap", body).values;
}

}  // namespace suanzi
