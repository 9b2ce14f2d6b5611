// Sparse, quantised and string tensors.

#include <array>
#include <cstring>

#include "api/c/arguments.hpp"
#include "core/layout.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/quantized.hpp"
#include "suanzi/sparse.hpp"
#include "suanzi/strings.hpp"

namespace suanzi::c {
namespace {

static_assert(SUANZI_QT_ASYM_UINT16 == static_cast<int>(QType::asym_uint16));
static_assert(SUANZI_STRING == static_cast<int>(DType::string));

Tensor optional_tensor(const char* name, suanzi_tensor handle) {
  return handle == nullptr ? Tensor() : tensor_of(name, handle);
}

suanzi_status make_quantized(const char* function, decltype(&quantize) make, suanzi_tensor x, suanzi_qtype type,
                             suanzi_tensor scale, suanzi_tensor zero_point, int64_t axis, suanzi_tensor* out) {
  return produce(function, out, [&] {
    const Tensor& source = tensor_of("x", x);
    require_enumerator("type", type, SUANZI_QT_ASYM_UINT16);
    const bool has_channels = type == SUANZI_QT_SYM_PER_CHANNEL_INT8 || type == SUANZI_QT_SYM_PER_CHANNEL_INT16;
    return make(source, {static_cast<QType>(type), optional_tensor("scale", scale),
                         optional_tensor("zero_point", zero_point), has_channels ? std::optional(axis) : std::nullopt});
  });
}

template <class Part>
suanzi_status part_of(const char* function, suanzi_tensor x, suanzi_tensor* out, const Part& part) {
  return produce(function, out, [&] { return part(tensor_of("x", x)); });
}

}  // namespace
}  // namespace suanzi::c

using namespace suanzi;
using namespace suanzi::c;

suanzi_status suanzi_create_coo(suanzi_tensor indices, suanzi_tensor values, const int64_t* shape, int rank,
                                suanzi_tensor* out) {
  return produce(__func__, out, [&] {
    return sparse::coo(tensor_of("indices", indices), tensor_of("values", values), dims_of("shape", shape, rank));
  });
}

suanzi_status suanzi_create_csr(suanzi_tensor indptr, suanzi_tensor indices, suanzi_tensor values, int64_t rows,
                                int64_t columns, suanzi_tensor* out) {
  return produce(__func__, out, [&] {
    return sparse::csr(tensor_of("indptr", indptr), tensor_of("indices", indices), tensor_of("values", values),
                       {rows, columns});
  });
}

suanzi_status suanzi_to_storage(suanzi_tensor x, suanzi_storage storage, suanzi_tensor* out) {
  return part_of(__func__, x, out, [&](const Tensor& tensor) {
    require_enumerator("storage", storage, SUANZI_CSR);
    if (storage == SUANZI_DENSE) return to_dense(tensor);
    return sparse::from_dense(tensor, storage == SUANZI_COO ? sparse::Format::coo : sparse::Format::csr);
  });
}

suanzi_status suanzi_is_sparse(suanzi_tensor x, bool* answer) {
  return call(__func__, [&] { *not_null("answer", answer) = tensor_of("x", x).is_sparse(); });
}

suanzi_status suanzi_sparse_values(suanzi_tensor x, suanzi_tensor* out) {
  return part_of(__func__, x, out, sparse::values);
}

suanzi_status suanzi_sparse_indices(suanzi_tensor x, suanzi_tensor* out) {
  return part_of(__func__, x, out, sparse::indices);
}

suanzi_status suanzi_sparse_indptr(suanzi_tensor x, suanzi_tensor* out) {
  return part_of(__func__, x, out, sparse::indptr);
}

suanzi_status suanzi_sparse_with_values(suanzi_tensor x, suanzi_tensor values, suanzi_tensor* out) {
  return part_of(__func__, x, out,
                 [&](const Tensor& tensor) { return sparse::with_values(tensor, tensor_of("values", values)); });
}

suanzi_status suanzi_quantize(suanzi_tensor x, suanzi_qtype type, suanzi_tensor scale, suanzi_tensor zero_point,
                              int64_t axis, suanzi_tensor* out) {
  return make_quantized(__func__, quantize, x, type, scale, zero_point, axis, out);
}

suanzi_status suanzi_from_int_repr(suanzi_tensor x, suanzi_qtype type, suanzi_tensor scale, suanzi_tensor zero_point,
                                   int64_t axis, suanzi_tensor* out) {
  return make_quantized(__func__, from_int_repr, x, type, scale, zero_point, axis, out);
}

suanzi_status suanzi_is_quantized(suanzi_tensor x, bool* answer) {
  return call(__func__, [&] { *not_null("answer", answer) = tensor_of("x", x).is_quantized(); });
}

suanzi_status suanzi_dequantize(suanzi_tensor x, suanzi_tensor* out) {
  return part_of(__func__, x, out, [](const Tensor& tensor) { return dequantize(tensor); });
}

suanzi_status suanzi_int_repr(suanzi_tensor x, suanzi_tensor* out) { return part_of(__func__, x, out, int_repr); }

suanzi_status suanzi_get_quantization(suanzi_tensor x, suanzi_quantization* quantization) {
  return call(__func__, [&] {
    const Quantization found = quantization_of(tensor_of("x", x));
    not_null("quantization", quantization);
    suanzi_tensor handles[2];
    publish(std::array{found.scale, found.zero_point}, handles);
    *quantization = {static_cast<suanzi_qtype>(found.type), handles[0], handles[1], found.axis.value_or(-1)};
  });
}

suanzi_status suanzi_create_strings(const char* const* texts, const size_t* lengths, const int64_t* shape, int rank,
                                    suanzi_device device, suanzi_tensor* out) {
  return produce(__func__, out, [&] {
    const Dims dims = dims_of("shape", shape, rank);
    check_shape(dims, DType::string);
    std::vector<std::string_view> views;
    for (int64_t i = 0; i < element_count(dims); ++i) {
      const char* text = not_null("a text", not_null("texts", texts)[i]);
      views.emplace_back(text, lengths == nullptr ? std::strlen(text) : lengths[i]);
    }
    return from_strings(views, dims, device_of(device));
  });
}

suanzi_status suanzi_read_strings(suanzi_tensor x, int64_t capacity, const char** texts, size_t* lengths) {
  return call(__func__, [&] {
    const Tensor& tensor = tensor_of("x", x);
    if (capacity < tensor.size()) {
      fail(ErrorKind::out_of_range, "capacity is ", capacity, ", but x has ", tensor.size(), " elements");
    }
    for (size_t i = 0; const std::string_view text : to_strings(tensor)) {
      not_null("texts", texts)[i] = text.data();  // NOLINT(bugprone-suspicious-stringview-data-usage): a NUL follows.
      if (lengths != nullptr) lengths[i] = text.size();
      ++i;
    }
  });
}
