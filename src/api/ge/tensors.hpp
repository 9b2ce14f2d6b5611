#pragma once

#include <string>
#include <string_view>

#include "graph/tensor.h"
#include "suanzi/tensor.hpp"

struct ge::detail::TensorState {
  TensorDesc desc;
  // Dense, on the host, and of any dtype and shape. It is undefined if there is no data.
  suanzi::Tensor memory;
};

// Between the graph interface's tensors and the engine's.
namespace suanzi::graphs {

// Refuses a type that the engine does not compute with. `what` names its owner in the message.
DType dtype_of(std::string_view what, int64_t type);
std::string name_in_graph(DType dtype);

// The tensor's data as its description says, in place. It refuses data of another size.
Tensor view_of(const ge::Tensor& tensor);
// Shares x, which is dense and on the host.
ge::Tensor result_of(Tensor x, ge::Format format);

// A description that any tensor fits.
const ge::TensorDesc& any_tensor();
// Refuses a description that no tensor could fit.
void check_description(std::string_view what, const ge::TensorDesc& desc);
// Refuses a tensor that does not fit a description. Rank 0 counts as [1].
void require_fit(std::string_view what, const Tensor& x, const ge::TensorDesc& desc);

}  // namespace suanzi::graphs
