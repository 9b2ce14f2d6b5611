// Any order of calls, on any descriptors, gives a documented status and stays inside the storage that it was told of.

#include <algorithm>
#include <array>
#include <tuple>

#include "acl/acl.h"
#include "aclnnop/aclnn_ops.h"
#include "choices.hpp"

namespace {

constexpr int64_t kStoredElements = 256;

aclnnStatus checked(aclnnStatus status) {
  REQUIRE(status == OK || status == ACLNN_ERR_PARAM_NULLPTR || status == ACLNN_ERR_PARAM_INVALID);
  return status;
}

// Its lists keep null and destroyed handles too.
class Client {
 public:
  explicit Client(Choices& choices) : choices_(choices) {
    for (int i = 0; i < 2; ++i) describe(nullptr, choices_.integers());
    while (choices_.remain()) step();
  }
  Client(const Client&) = delete;
  ~Client() {
    for (aclTensor* tensor : tensors_) aclDestroyTensor(tensor);
    for (aclScalar* scalar : scalars_) aclDestroyScalar(scalar);
    for (aclIntArray* array : arrays_) aclDestroyIntArray(array);
    for (aclTensorList* list : lists_) aclDestroyTensorList(list);
    for (const Planned& planned : planned_) aclDestroyAclOpExecutor(planned.executor);
  }

 private:
  struct Planned {
    aclOpExecutor* executor;
    uint64_t workspace_size;
    bool is_small;
  };

  aclDataType type() {
    if (choices_.rarely()) return static_cast<aclDataType>(choices_.below(44) - 1);
    return choices_.among({ACL_FLOAT, ACL_FLOAT, ACL_FLOAT, ACL_FLOAT16, ACL_DOUBLE, ACL_INT8, ACL_COMPLEX64});
  }

  // Each has storage of its own, of exactly the size that it is said to have.
  void describe(aclTensor* existing, const std::vector<int64_t>& shape) {
    const aclDataType dtype = type();
    const std::vector<int64_t> strides =
        choices_.below(4) == 3 ? choices_.integers(shape.size()) : std::vector<int64_t>();
    const int64_t offset = choices_.rarely() ? choices_.integer() : 0;
    const auto format = choices_.rarely() ? static_cast<aclFormat>(choices_.below(50) - 1) : ACL_FORMAT_ND;
    int64_t stored = 1;
    for (int64_t length : shape) stored = std::min(stored * std::clamp<int64_t>(length, 1, 4), kStoredElements);
    if (!strides.empty()) stored = choices_.below(kStoredElements);
    void* data = storage_.emplace_back(stored * aclDataTypeSize(dtype)).data();
    const int64_t* steps = strides.empty() ? nullptr : strides.data();
    if (existing != nullptr) {
      checked(aclInitTensor(existing, shape.data(), shape.size(), dtype, steps, offset, format, &stored, 1, data));
    } else {
      tensors_.push_back(aclCreateTensor(shape.data(), shape.size(), dtype, steps, offset, format, &stored, 1, data));
    }
    // A stride of 0 lets a little storage stand for years of work.
    double count = 1;
    for (int64_t length : shape) count *= static_cast<double>(length);
    all_are_small_ = all_are_small_ && (count < 1e4 || std::ranges::count(strides, 0) == 0);
  }

  aclTensor* tensor() { return choices_.among(tensors_); }

  aclScalar* scalar() {
    std::array<uint8_t, 16> bytes{choices_.byte(), 0, choices_.byte(), choices_.byte()};
    const aclDataType dtype = type();
    if (dtype == ACL_BOOL) bytes[0] &= 1;
    return scalars_.emplace_back(aclCreateScalar(bytes.data(), dtype));
  }

  aclIntArray* array() {
    const std::vector<int64_t> values = choices_.integers(choices_.below(7));
    return arrays_.emplace_back(aclCreateIntArray(values.data(), values.size()));
  }

  aclTensorList* list() {
    std::vector<const aclTensor*> members(choices_.below(4));
    for (auto& member : members) member = tensor();
    return lists_.emplace_back(aclCreateTensorList(members.data(), members.size()));
  }

  // The braces fix the order in which the arguments are chosen.
#define PLAN(name, ...) plan(name##GetWorkspaceSize, std::tuple{__VA_ARGS__})
  template <class PhaseOne, class Arguments>
  void plan(PhaseOne phase_one, const Arguments& arguments) {
    Planned planned{nullptr, 0, all_are_small_};
    const auto call = [&](auto... each) { return phase_one(each..., &planned.workspace_size, &planned.executor); };
    if (checked(std::apply(call, arguments)) != OK) return;
    planned_.push_back(planned);
    if (choices_.rarely()) checked(aclSetAclOpExecutorRepeatable(planned.executor));
    if (!choices_.rarely()) run(planned);
  }

  static void run(const Planned& planned) {
    if (!planned.is_small || planned.workspace_size > 1 << 24) return;
    std::vector<std::byte> workspace(planned.workspace_size);
    checked(aclnnElu(workspace.data(), workspace.size(), planned.executor, nullptr));
  }

  void step() {
    const auto integer = [&] { return choices_.integer(); };
    switch (choices_.below(24)) {
      case 0:
      case 1:
      case 2:
        return describe(nullptr, choices_.integers());
      case 3: {
        aclTensor* existing = tensor();
        return describe(existing, choices_.integers());
      }
      case 4:
        return void(checked(aclDestroyTensor(tensor())));
      case 5:
        return void(checked(aclDestroyTensorList(list())));
      case 6: {
        int64_t* shape = nullptr;
        uint64_t rank = 0;
        if (checked(aclGetViewShape(tensor(), &shape, &rank)) == OK) describe(nullptr, {shape, shape + rank});
        return delete[] shape;
      }
      case 7: {
        const Planned& planned = choices_.among(planned_);
        aclTensor* bound = tensor();
        void* address = nullptr;
        checked(aclGetRawTensorAddr(bound, &address));
        checked(aclSetTensorAddr(planned.executor, integer(), bound, address));
        return run(planned);
      }
      case 8:
        return PLAN(aclnnElu, tensor(), scalar(), scalar(), scalar(), tensor());
      case 9:
        return PLAN(aclnnEluBackward, tensor(), scalar(), scalar(), scalar(), choices_.below(2) == 0, tensor(),
                    tensor());
      case 10:
        return PLAN(aclnnReflectionPad1d, tensor(), array(), tensor());
      case 11:
        return PLAN(aclnnReflectionPad2dBackward, tensor(), tensor(), array(), tensor());
      case 12:
        return PLAN(aclnnReplicationPad3d, tensor(), array(), tensor());
      case 13:
        return PLAN(aclnnConstantPadNd, tensor(), array(), scalar(), tensor());
      case 14:
        return PLAN(aclnnAdd, tensor(), tensor(), scalar(), tensor());
      case 15:
        return PLAN(aclnnMatmul, tensor(), tensor(), tensor(), int8_t{0});
      case 16:
        return PLAN(aclnnReduceSum, tensor(), array(), choices_.below(2) == 0, type(), tensor());
      case 17:
        return PLAN(aclnnMean, tensor(), array(), choices_.below(2) == 0, type(), tensor());
      case 18:
        return PLAN(aclnnCat, list(), integer(), tensor());
      case 19:
        return PLAN(aclnnSlice, tensor(), integer(), integer(), integer(), integer(), tensor());
      case 20:
        return PLAN(aclnnExpand, tensor(), array(), tensor());
      case 21:
        return PLAN(aclnnPermute, tensor(), array(), tensor());
      case 22:
        return PLAN(aclnnInplaceFillScalar, tensor(), scalar());
      default:
        return PLAN(aclnnInplaceCopy, tensor(), tensor());
    }
  }

  Choices& choices_;
  std::vector<std::vector<std::byte>> storage_;
  std::vector<aclTensor*> tensors_;
  std::vector<aclScalar*> scalars_;
  std::vector<aclIntArray*> arrays_;
  std::vector<aclTensorList*> lists_;
  std::vector<Planned> planned_{Planned{}};
  bool all_are_small_ = true;
};

}  // namespace

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Choices choices(data, size);
  const Client client(choices);
  return 0;
}
