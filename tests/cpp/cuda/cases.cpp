#include "cases.hpp"

#include <unistd.h>

#include <cmath>
#include <cstring>

#include "cpu/simd/steps.hpp"
#include "suanzi/tensor.hpp"

namespace suanzi::cuda::test {
namespace {

void convert(void* out, DType to, const void* in, DType from, size_t count) {
  if (from != to) return cpu::cast_step(from, to)(out, &in, 0, count);
  std::memcpy(out, in, count * size_of(to));
}

Bytes encode(DType dtype, int64_t count, const Values& values) {
  std::vector<double> parts(count * size_of(dtype) / size_of(real_type(dtype)));
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = values(static_cast<int64_t>(i));
  Bytes bytes(count * size_of(dtype));
  convert(bytes.data(), real_type(dtype), parts.data(), DType::float64, parts.size());
  return bytes;
}

std::vector<Bytes> run_on_cpu(const Case& one) {
  std::vector<Bytes> buffers = one.buffers;
  std::vector<void*> addresses;
  addresses.reserve(buffers.size());
  for (Bytes& buffer : buffers) addresses.push_back(buffer.data());
  const auto executable = cpu_backend().compile(one.kernel);
  Allocation scratch;
  scratch.acquire(cpu_backend().memory(), executable->scratch_bytes() + 256);
  auto* aligned = static_cast<std::byte*>(scratch.get()) + -reinterpret_cast<uintptr_t>(scratch.get()) % 256;
  executable->run({addresses.data(), one.parameters.data(), aligned, nullptr});
  return buffers;
}

// Describes the first difference, if there is one.
std::string difference(const Bytes& actual, const Bytes& expected, DType dtype, const Case& one) {
  const DType part = real_type(dtype);
  const auto value_at = [&](const Bytes& bytes, size_t at) {
    double value = 0;
    convert(&value, DType::float64, &bytes[at], part, 1);
    return value;
  };
  double allowed = 0;
  for (size_t at = 0; one.tolerance > 0 && at < expected.size(); at += size_of(part)) {
    allowed = std::max(allowed, one.tolerance * std::abs(value_at(expected, at)));
  }
  for (size_t at = 0; at < actual.size(); at += size_of(part)) {
    if (std::memcmp(&actual[at], &expected[at], size_of(part)) == 0) continue;
    const double found = value_at(actual, at), wanted = value_at(expected, at);
    if ((std::isnan(found) && std::isnan(wanted)) || (one.zeros_are_equal && found == 0 && wanted == 0)) continue;
    if (one.tolerance > 0 && std::abs(found - wanted) <= allowed) continue;
    return text_of("element ", at / size_of(dtype), " is ", found, ", not ", wanted);
  }
  return "";
}

}  // namespace

Values integers(int64_t low, int64_t high) {
  static uint64_t draws = 0;
  return [=, salt = ++draws << 32](int64_t position) {
    uint64_t bits = (salt + position) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9;
    return static_cast<double>(low + static_cast<int64_t>((bits >> 20) % (high - low + 1)));
  };
}

Dims strides_in_order(const Dims& shape, const Dims& order, int64_t gap) {
  Dims strides = Dims::filled(shape.size(), 0);
  int64_t stride = 1;
  for (int i = order.size() - 1; i >= 0; --i) {
    const int axis = static_cast<int>(order[i]);
    strides[axis] = stride;
    stride = stride * shape[axis] + (i == order.size() - 1 ? gap : 0);
  }
  return strides;
}

Access Case::array(DType dtype, const Dims& shape, const Dims& strides, const Values& values) {
  const Extent extent = extent_of({dtype, shape, strides});
  buffers.push_back(encode(dtype, (extent.high - extent.low) / size_of(dtype), values));
  dtypes.push_back(dtype);
  return {static_cast<int>(buffers.size()) - 1, dtype, -extent.low / size_of(dtype), strides};
}

Access Case::array(DType dtype, const Dims& shape, const Values& values) {
  return array(dtype, shape, row_major_strides(shape), values);
}

int Case::parameter(DType dtype, double value) {
  const Bytes bytes = encode(dtype, 1, [=](int64_t) { return value; });
  std::copy(bytes.begin(), bytes.end(), parameters.emplace_back().bytes);
  return static_cast<int>(parameters.size()) - 1;
}

void Device::SetUp() {
  if (cuda_device_count() == 0) GTEST_SKIP() << "there is no GPU";
}

bool Device::is_emulated() { return cuda_backend(0).description() == "emulated GPU"; }

std::unique_ptr<Executable> Kernels::compile(const Case& one) {
  return make_executable(one.kernel, machine_of(0), one.limits);
}

std::vector<Bytes> Kernels::run(const Executable& executable, const Case& one, Placement placement,
                                std::string* refusal) {
  // Blocks straight from the driver, since a checker cannot see past the rounding of cached ones.
  DriverMemory memory(machine_of(0).context(), DriverMemory::Place::device);
  std::deque<Allocation> blocks;
  const auto upload = [&](const Bytes& bytes, int64_t alignment) {
    const int64_t size = round_up(std::max<int64_t>(std::ssize(bytes), 1), alignment);
    const int64_t shift = placement == Placement::at_end       ? round_up(size, getpagesize()) - size
                          : placement == Placement::misaligned ? alignment
                                                               : 0;
    void* start = static_cast<std::byte*>(blocks.emplace_back().acquire(memory, shift + size)) + shift;
    cuda_backend(0).copy_bytes(start, bytes.data(), bytes.size(), nullptr);
    return start;
  };
  std::vector<void*> addresses;
  addresses.reserve(one.buffers.size());
  for (size_t i = 0; i < one.buffers.size(); ++i) {
    addresses.push_back(upload(one.buffers[i], size_of(real_type(one.dtypes[i]))));
  }
  void* scratch = upload(Bytes(executable.scratch_bytes(), std::byte{0x7b}), 256);
  try {
    executable.run({addresses.data(), one.parameters.data(), scratch, nullptr});
  } catch (const Error& error) {
    if (refusal == nullptr) throw;
    *refusal = error.what();
  }
  std::vector<Bytes> buffers = one.buffers;
  for (size_t i = 0; i < buffers.size(); ++i) {
    cuda_backend(0).copy_bytes(buffers[i].data(), addresses[i], buffers[i].size(), nullptr);
  }
  cuda_backend(0).synchronize();
  return buffers;
}

void Kernels::expect_the_cpus_results() {
  ASSERT_FALSE(cases_.empty());
  std::vector<std::unique_ptr<Executable>> executables;
  executables.reserve(cases_.size());
  for (const Case& one : cases_) executables.push_back(compile(one));
  for (size_t i = 0; i < cases_.size(); ++i) {
    const Case& one = cases_[i];
    const std::vector<Bytes> expected = run_on_cpu(one);
    for (Placement placement : {Placement::at_start, Placement::at_end, Placement::misaligned}) {
      const std::vector<Bytes> actual = run(*executables[i], one, placement);
      for (size_t buffer = 0; buffer < actual.size(); ++buffer) {
        EXPECT_EQ(difference(actual[buffer], expected[buffer], one.dtypes[buffer], one), "")
            << one.name << ", buffer " << buffer << ", placement " << static_cast<int>(placement);
      }
    }
  }
}

}  // namespace suanzi::cuda::test
