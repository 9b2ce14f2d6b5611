// What every step promises about lengths, alignment, uniform operands and working in place.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "harness.hpp"

namespace suanzi::test {
namespace {

constexpr size_t kLongest = 150;  // more than a block of any step
constexpr std::byte kGuard{0xa5};

// Memory that ends at an unreadable page, so that reading past it faults.
class Fenced {
 public:
  Fenced() { mprotect(start_ + size_, size_, PROT_NONE); }
  Fenced(const Fenced&) = delete;
  ~Fenced() { munmap(start_, 2 * size_); }
  std::byte* last(size_t bytes) const { return start_ + size_ - bytes; }

 private:
  size_t size_ = sysconf(_SC_PAGESIZE);
  std::byte* start_ =
      static_cast<std::byte*>(mmap(nullptr, 2 * size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

struct Case {
  cpu::Step step;
  std::vector<Array> operands;
  DType result;

  // Runs on the elements from `first` on.
  Array run(size_t first, unsigned uniform, int in_place = -1) const {
    static const Fenced kMemory[kMaxArity];
    const size_t count = operands[0].size() - first;
    const void* in[kMaxArity];
    for (size_t i = 0; i < operands.size(); ++i) {
      const size_t size = size_of(operands[i].dtype), bytes = (uniform >> i & 1) != 0 ? size : count * size;
      in[i] = std::memcpy(kMemory[i].last(bytes), operands[i].bytes.data() + first * size, bytes);
    }
    Array got(result, count);
    const size_t margin = 64 + first % 3;
    std::vector<std::byte> guarded(got.bytes.size() + 2 * margin, kGuard);
    std::byte* out = in_place < 0 ? &guarded[margin] : kMemory[in_place].last(got.bytes.size());
    step(out, in, uniform, count);
    std::copy_n(out, got.bytes.size(), got.bytes.begin());
    std::fill_n(out, got.bytes.size(), kGuard);
    EXPECT_EQ(std::count(guarded.begin(), guarded.end(), kGuard), std::ssize(guarded)) << "wrote outside " << count;
    return got;
  }

  void expect_same(const Array& got, const Array& want, size_t first, const char* what) const {
    if (std::equal(got.bytes.begin(), got.bytes.end(), want.bytes.begin() + first * size_of(result))) return;
    for (size_t i = 0; i < got.size(); ++i) {
      ASSERT_TRUE(identical(got[i], want[first + i])) << what << describe(operands, first + i) << " is "
                                                      << describe(got[i]) << ", not " << describe(want[first + i]);
    }
  }

  void check() const {
    const Array whole = run(0, 0);
    for (size_t first = 1; first <= kLongest; ++first) expect_same(run(first, 0), whole, first, "shifted");
    for (size_t i = 0; i < operands.size(); ++i) {
      if (size_of(operands[i].dtype) == size_of(result)) expect_same(run(0, 0, i), whole, 0, "in place");
    }
    for (unsigned uniform = 1; uniform < 1U << operands.size(); ++uniform) {
      Case spread = *this;
      for (size_t i = 0; i < operands.size(); ++i) {
        if ((uniform >> i & 1) != 0) spread.operands[i] = {operands[i].dtype, Numbers(kLongest, operands[i][0])};
      }
      spread.expect_same(run(0, uniform), spread.run(0, 0), 0, "uniform");
    }
  }
};

// Mostly ordinary values, so that a special one's slow path meets neighbours that would not take it alone.
Array mixed_values(DType dtype, Random& random) {
  Numbers values = random_values(dtype, kLongest, random);
  const Numbers special = special_values(dtype);
  for (size_t i = 0; i < kLongest; ++i) {
    if (i > 20 && i < 100) values[i] = {Real(random() % 4096) / 512, Real(random() % 4096) / 512};
    if (random() % 30 == 0) values[i] = special[random() % special.size()];
  }
  return {dtype, values};
}

TEST(Dispatch, FollowsTheTarget) {
  std::vector<cpu::Step> seen;
  for_each_target([&] {
    for (const cpu::Step step :
         {cpu::elementwise_step(Opcode::elu, DType::float32), cpu::cast_step(DType::int8, DType::float32)}) {
      EXPECT_EQ(std::count(seen.begin(), seen.end(), step), 0);
      seen.push_back(step);
    }
  });
}

TEST(Layout, EveryOpcode) {
  for_each_target([] {
    Random random = seeded(8);
    for (int code = 0; code < kOpcodeCount; ++code) {
      const auto opcode = static_cast<Opcode>(code);
      for (const DType dtype : dtypes_of(opcode)) {
        SCOPED_TRACE(std::string(traits_of(opcode).name) + " " + std::string(name_of(dtype)));
        Case test = {cpu::elementwise_step(opcode, dtype), {}, result_type(opcode, dtype)};
        for (int i = 0; i < traits_of(opcode).arity; ++i) {
          test.operands.push_back(mixed_values(opcode == Opcode::where && i == 0 ? DType::boolean : dtype, random));
        }
        test.check();
      }
    }
  });
}

TEST(Layout, EveryCast) {
  for_each_target([] {
    Random random = seeded(9);
    for (const DType from : all_dtypes()) {
      for (const DType to : all_dtypes()) {
        SCOPED_TRACE(std::string(name_of(from)) + " to " + std::string(name_of(to)));
        if (from != to) Case{cpu::cast_step(from, to), {mixed_values(from, random)}, to}.check();
      }
    }
  });
}

}  // namespace
}  // namespace suanzi::test
