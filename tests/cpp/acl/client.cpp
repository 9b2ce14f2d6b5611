#include "client.hpp"

#include <bit>
#include <cmath>
#include <cstring>

namespace client {
namespace {

struct BFloat16 {
  BFloat16() = default;
  explicit BFloat16(double value) : bits(std::bit_cast<uint32_t>(static_cast<float>(value)) >> 16) {}
  explicit operator double() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
  uint16_t bits;
};

// Calls `use` with a value of the type of an element, or of a complex element's parts.
template <class Use>
void with_part(aclDataType type, const Use& use) {
  switch (type) {
    case ACL_FLOAT16:
      return use(_Float16{});
    case ACL_BF16:
      return use(BFloat16{});
    case ACL_FLOAT:
    case ACL_COMPLEX64:
      return use(float{});
    case ACL_DOUBLE:
    case ACL_COMPLEX128:
      return use(double{});
    case ACL_INT8:
      return use(int8_t{});
    case ACL_INT16:
      return use(int16_t{});
    case ACL_INT32:
      return use(int32_t{});
    case ACL_INT64:
      return use(int64_t{});
    case ACL_UINT16:
      return use(uint16_t{});
    case ACL_UINT32:
      return use(uint32_t{});
    case ACL_UINT64:
      return use(uint64_t{});
    default:
      return use(uint8_t{});
  }
}

Bytes encode(aclDataType type, const Values& values) {
  Bytes bytes;
  with_part(type, [&]<class T>(T) {
    bytes.resize(values.size() * sizeof(T));
    for (size_t i = 0; i < values.size(); ++i) {
      const auto part = static_cast<T>(values[i]);
      std::memcpy(&bytes[i * sizeof(T)], &part, sizeof(T));
    }
  });
  return bytes;
}

Ints row_major(const Ints& shape) {
  Ints strides(shape.size(), 1);
  for (size_t i = shape.size(); i-- > 1;) strides[i - 1] = strides[i] * shape[i];
  return strides;
}

}  // namespace

Memory::Memory(size_t size) : size_(size) {
  EXPECT_EQ(aclrtMalloc(&data_, size, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS) << aclGetRecentErrMsg();
  EXPECT_EQ(aclrtMemset(data_, size, kUnwritten, size), ACL_SUCCESS);
}

Memory::Memory(aclDataType type, const Values& values) : Memory(encode(type, values).size()) {
  write(encode(type, values));
}

Memory::~Memory() { EXPECT_EQ(aclrtFree(data_), ACL_SUCCESS); }

void Memory::write(const Bytes& bytes) const {
  EXPECT_EQ(aclrtMemcpy(data_, size_, bytes.data(), bytes.size(), ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
}

Bytes Memory::bytes() const {
  Bytes bytes(size_);
  EXPECT_EQ(aclrtMemcpy(bytes.data(), size_, data_, size_, ACL_MEMCPY_DEVICE_TO_HOST), ACL_SUCCESS);
  return bytes;
}

Values Memory::values(aclDataType type) const {
  const Bytes stored = bytes();
  Values values;
  with_part(type, [&]<class T>(T part) {
    for (size_t at = 0; at < stored.size(); at += sizeof(T)) {
      std::memcpy(&part, &stored[at], sizeof(T));
      values.push_back(static_cast<double>(part));
    }
  });
  return values;
}

View::View(void* data, aclDataType type, const Ints& shape, const Ints& strides, int64_t offset, const Ints& storage,
           aclFormat format)
    : tensor_(aclCreateTensor(shape.data(), shape.size(), type, strides.data(), offset, format, storage.data(),
                              storage.size(), data)) {
  EXPECT_NE(tensor_, nullptr) << aclGetRecentErrMsg();
}

Dense::Dense(aclDataType type, const Ints& shape, const Values& values, aclFormat format)
    : Memory(count_of(shape) * aclDataTypeSize(type)),
      View(data(), type, shape, row_major(shape), 0, shape, format),
      type(type) {
  write(encode(type, values));
}

aclScalar* number(double value, aclDataType type) { return aclCreateScalar(encode(type, {value, 0}).data(), type); }
aclIntArray* ints(const Ints& values) { return aclCreateIntArray(values.data(), values.size()); }
aclTensorList* list(const std::vector<const aclTensor*>& tensors) {
  return aclCreateTensorList(tensors.data(), tensors.size());
}

int64_t count_of(const Ints& shape) {
  int64_t count = 1;
  for (int64_t length : shape) count *= length;
  return count;
}

Values ramp(int64_t count, double first, double step) {
  Values values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = first + step * i;
  return values;
}

aclnnStatus run(const Planned& planned, decltype(&aclnnElu) phase_two) {
  if (planned.status != ACL_SUCCESS) return planned.status;
  const Memory workspace(planned.workspace_size);
  aclrtStream stream = nullptr;
  EXPECT_EQ(aclrtCreateStream(&stream), ACL_SUCCESS);
  const aclnnStatus status = phase_two(planned.workspace_size == 0 ? nullptr : workspace.data(), planned.workspace_size,
                                       planned.executor, stream);
  EXPECT_EQ(aclrtDestroyStream(stream), ACL_SUCCESS);
  return status;
}

testing::AssertionResult near(const Values& actual, const Values& expected, double tolerance) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " values, not " << expected.size();
  }
  for (size_t i = 0; i < actual.size(); ++i) {
    const double a = actual[i], b = expected[i];
    const bool same =
        std::isfinite(b) ? std::abs(a - b) <= tolerance * std::abs(b) : a == b || (std::isnan(a) && std::isnan(b));
    if (!same) return testing::AssertionFailure() << "value " << i << " is " << a << ", not " << b;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult refused(int status, int expected, const std::string& cause) {
  const std::string message = aclGetRecentErrMsg();
  if (status == expected && message.find(cause) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ", after: " << message;
}

}  // namespace client
