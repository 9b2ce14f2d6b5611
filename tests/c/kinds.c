// Sparse, quantised and string tensors.

#include "check.h"

static suanzi_tensor integers(suanzi_tensor x) { return GET(astype, x, SUANZI_INT32); }

static void sparse(void) {
  suanzi_tensor indices = integers(tensor(INTS(2, 3), VALUES(1, 0, 1, 2, 0, 2)));
  suanzi_tensor a = GET(create_coo, indices, VECTOR(-1, 3, -2), INTS(2, 3));
  EXPECT(a, INTS(2, 3), VALUES(3, 0, 0, 0, 0, -3));
  EXPECT(GET(sparse_indices, a), INTS(2, 2), VALUES(0, 1, 0, 2));
  EXPECT(GET(matmul, a, VECTOR(1, 2, 3)), INTS(2), VALUES(3, -9));

  suanzi_tensor b = GET(create_csr, integers(VECTOR(0, 1, 1)), integers(VECTOR(1)), VECTOR(5), 2, 3);
  suanzi_tensor sum = GET(add, b, a);
  bool answer = false;
  CHECK(suanzi_is_sparse(sum, &answer) == SUANZI_STATUS_SUCCESS && answer);
  EXPECT(GET(sparse_indptr, sum), INTS(3), VALUES(0, 2, 3));
  EXPECT(GET(sparse_values, sum), INTS(3), VALUES(3, 5, -3));
  EXPECT(GET(sparse_with_values, b, VECTOR(7)), INTS(2, 3), VALUES(0, 7, 0, 0, 0, 0));
  EXPECT(GET(sparse_values, GET(to_storage, VECTOR(0, 4, 0), SUANZI_COO)), INTS(1), VALUES(4));

  REFUSED(OUT_OF_RANGE, "index 2", create_coo, indices, VECTOR(1, 2, 3), INTS(2, 2));
  REFUSED(INVALID_ARGUMENT, "indptr", create_csr, integers(VECTOR(0, 2, 1)), integers(VECTOR(1)), VECTOR(5), 2, 3);
}

static void quantised(void) {
  suanzi_tensor q = GET(quantize, VECTOR(1, 3, 1000), SUANZI_QT_ASYM_UINT8, VECTOR(2), integers(VECTOR(128)), 0);
  EXPECT(GET(astype, GET(int_repr, q), SUANZI_INT64), INTS(3), VALUES(128, 130, 255));
  EXPECT(GET(add, q, GET(dequantize, q)), INTS(3), VALUES(0, 8, 508));

  suanzi_tensor x = tensor(INTS(2, 2), VALUES(127, 1, -254, 2));
  suanzi_tensor turned =
      GET(permute_dims, GET(quantize, x, SUANZI_QT_SYM_PER_CHANNEL_INT8, nullptr, nullptr, 0), INTS(1, 0));
  suanzi_quantization parameters;
  CHECK_OK(suanzi_get_quantization(turned, &parameters));
  CHECK(parameters.type == SUANZI_QT_SYM_PER_CHANNEL_INT8 && parameters.axis == 1);
  EXPECT(KEEP(parameters.scale), INTS(2), VALUES(1, 2));
  EXPECT(GET(astype, KEEP(parameters.zero_point), SUANZI_INT64), INTS(2), VALUES(0, 0));
  EXPECT(GET(from_int_repr, GET(int_repr, turned), parameters.type, parameters.scale, nullptr, 1), INTS(2, 2),
         VALUES(127, -254, 1, 2));
  REFUSED(INVALID_ARGUMENT, "positive and finite", quantize, x, SUANZI_QT_SYM_INT8, VECTOR(0), nullptr, 0);
}

static void strings(void) {
  suanzi_tensor x = GET(create_strings, ((const char*[]){"算子", "elu"}), nullptr, INTS(2), CPU);
  suanzi_tensor y = GET(create_strings, (const char*[]){"elu\0x"}, (const size_t[]){5}, INTS(1), CPU);
  const char* texts[3];
  size_t lengths[3];
  CHECK_OK(suanzi_read_strings(GET(concat, TENSORS(x, y), 0), 3, texts, lengths));
  CHECK(strcmp(texts[0], "算子") == 0 && lengths[2] == 5 && memcmp(texts[2], "elu\0x", 6) == 0);
  EXPECT(GET(equal, x, GET(flip, x, NONE)), INTS(2), VALUES(0, 0));
  CHECK(suanzi_read_strings(x, 1, texts, nullptr) == SUANZI_STATUS_OUT_OF_RANGE);
  REFUSED(TYPE_MISMATCH, "string", add, x, x);
  REFUSED(INVALID_ARGUMENT, "UTF-8", create_strings, (const char*[]){"\xc0\x80"}, nullptr, INTS(1), CPU);
}

void test_kinds(void) {
  sparse();
  quantised();
  strings();
}
