#include "client.hpp"

namespace client {
namespace {

Ints dims(decltype(&aclGetViewShape) getter, const aclTensor* tensor) {
  int64_t* values = nullptr;
  uint64_t count = 0;
  EXPECT_EQ(getter(tensor, &values, &count), ACL_SUCCESS);
  Ints copy(values, values + count);
  delete[] values;
  return copy;
}

TEST(Descriptors, GiveBackWhatTheyCopied) {
  int storage = 0;
  const View tensor(&storage, ACL_FLOAT16, {2, 3}, {1, 4}, 5, {20}, ACL_FORMAT_NC);
  int64_t offset = 0;
  aclFormat format = ACL_FORMAT_UNDEFINED;
  aclDataType type = ACL_DT_UNDEFINED;
  void* address = nullptr;
  EXPECT_EQ(dims(aclGetViewShape, tensor), (Ints{2, 3}));
  EXPECT_EQ(dims(aclGetViewStrides, tensor), (Ints{1, 4}));
  EXPECT_EQ(dims(aclGetStorageShape, tensor), Ints{20});
  ASSERT_OK(aclGetViewOffset(tensor, &offset));
  ASSERT_OK(aclGetFormat(tensor, &format));
  ASSERT_OK(aclGetDataType(tensor, &type));
  ASSERT_OK(aclGetRawTensorAddr(tensor, &address));
  EXPECT_TRUE(offset == 5 && format == ACL_FORMAT_NC && type == ACL_FLOAT16 && address == &storage);
  EXPECT_TRUE(refused(aclGetViewOffset(tensor, nullptr), 161001, "null"));
}

TEST(Descriptors, InitReplacesTheContentsAndNullStridesAreRowMajor) {
  const Memory memory(ACL_FLOAT, ramp(6));
  const View tensor(nullptr, ACL_INT4, {7}, {1}, 0, {7});
  const int64_t shape[] = {2, 3};
  ASSERT_OK(aclInitTensor(tensor, shape, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, memory.data()));
  EXPECT_EQ(dims(aclGetViewStrides, tensor), (Ints{3, 1}));
  EXPECT_TRUE(refused(aclInitTensor(tensor, nullptr, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr),
                      161001, "viewDims is null"));
  ASSERT_OK(RUN(aclnnInplaceMuls, tensor, number(2)));
  EXPECT_EQ(memory.values(ACL_FLOAT), ramp(6, 0, 2));
}

TEST(Descriptors, ArraysKnowTheirSizesAndEndOnce) {
  const float floats[] = {1, 2, 3};
  const bool bools[] = {true, false};
  aclIntArray* empty = aclCreateIntArray(nullptr, 0);
  aclFloatArray* three = aclCreateFloatArray(floats, 3);
  aclBoolArray* two = aclCreateBoolArray(bools, 2);
  uint64_t sizes[3] = {9, 9, 9};
  ASSERT_OK(aclGetIntArraySize(empty, &sizes[0]));
  ASSERT_OK(aclGetFloatArraySize(three, &sizes[1]));
  ASSERT_OK(aclGetBoolArraySize(two, &sizes[2]));
  EXPECT_TRUE(sizes[0] == 0 && sizes[1] == 3 && sizes[2] == 2);
  ASSERT_OK(aclDestroyIntArray(empty));
  ASSERT_OK(aclDestroyFloatArray(three));
  ASSERT_OK(aclDestroyBoolArray(two));
  ASSERT_OK(aclDestroyIntArray(nullptr));
  EXPECT_TRUE(invalid(aclDestroyIntArray(empty), "destroyed"));
}

TEST(Descriptors, ListsDestroyTheirMembers) {
  const aclTensor* tensor = aclCreateTensor(nullptr, 0, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr);
  const aclScalar* scalar = number(1);
  aclTensorList* tensors = list({tensor, tensor});
  aclScalarList* scalars = aclCreateScalarList(&scalar, 1);
  uint64_t tensor_count = 0, scalar_count = 0;
  ASSERT_OK(aclGetTensorListSize(tensors, &tensor_count));
  ASSERT_OK(aclGetScalarListSize(scalars, &scalar_count));
  EXPECT_TRUE(tensor_count == 2 && scalar_count == 1);
  ASSERT_OK(aclDestroyTensorList(tensors));
  ASSERT_OK(aclDestroyScalarList(scalars));
  EXPECT_TRUE(invalid(aclDestroyTensor(tensor), "destroyed"));
  EXPECT_TRUE(invalid(aclDestroyScalar(scalar), "destroyed"));
  EXPECT_TRUE(invalid(PLAN(aclnnNeg, tensor, Dense(ACL_FLOAT, {})).status, "self has been destroyed"));
}

TEST(Descriptors, CreatorsRefuseWhatTheyCannotRead) {
  const int64_t one = 1;
  EXPECT_EQ(aclCreateTensor(&one, uint64_t{1} << 40, ACL_FLOAT, &one, 0, ACL_FORMAT_ND, &one, 1, nullptr), nullptr);
  EXPECT_TRUE(says("aclCreateTensor: viewDims has 1099511627776 values"));
  EXPECT_EQ(aclCreateTensor(&one, 1, ACL_FLOAT, &one, 0, ACL_FORMAT_ND, nullptr, 1, nullptr), nullptr);
  EXPECT_EQ(aclCreateScalar(nullptr, ACL_FLOAT), nullptr);
  EXPECT_EQ(aclCreateIntArray(nullptr, 1), nullptr);
  EXPECT_EQ(aclCreateIntArray(&one, UINT64_MAX), nullptr);
}

TEST(Descriptors, OperatorsRefuseViewsThatMakeNoSense) {
  constexpr int64_t kHuge = int64_t{1} << 40;
  const struct {
    Ints shape, strides;
    int64_t offset;
    Ints storage;
    const char* cause;
  } cases[] = {
      {{4}, {1}, 1, {4}, "leaves its storage"},
      {{4}, {2}, 0, {6}, "leaves its storage"},
      {{4}, {-1}, 2, {4}, "leaves its storage"},
      {{4}, {1}, -1, {8}, "leaves its storage"},
      {{4}, {1}, INT64_MAX, {8}, "leaves its storage"},
      {{4}, {1}, INT64_MAX, {}, "leaves its storage"},
      {{4}, {1}, INT64_MIN, {}, "leaves its storage"},
      {{4}, {1}, 0, {0}, "leaves its storage"},
      {{-4}, {1}, 0, {4}, "negative"},
      {{4}, {1}, 0, {-4}, "negative"},
      {{kHuge, kHuge}, {0, 0}, 0, {4}, "overflow"},
      {{4}, {INT64_MAX}, 0, {4}, "overflow"},
      {{4}, {1}, 0, {kHuge, kHuge}, "overflow"},
      {Ints(9, 1), Ints(9, 1), 0, {4}, "the rank is 9; allowed: at most 8"},
  };
  const Dense sound(ACL_FLOAT, {4});
  for (const auto& [shape, strides, offset, storage, cause] : cases) {
    const View view(sound.data(), ACL_FLOAT, shape, strides, offset, storage);
    EXPECT_TRUE(invalid(RUN(aclnnNeg, view, sound), cause));
    EXPECT_TRUE(says("aclnnNeg: self: "));
    EXPECT_TRUE(invalid(RUN(aclnnNeg, sound, view), cause));
  }
  EXPECT_TRUE(invalid(RUN(aclnnNeg, sound, View(sound.data(), ACL_FLOAT, {4}, {0}, 0, {4})), "overlaps itself"));
  EXPECT_TRUE(sound.is_unwritten());
}

TEST(Descriptors, ViewsMayRunBackwardsRepeatOrHaveRankZero) {
  const Memory memory(ACL_FLOAT, ramp(6));
  const Dense out(ACL_FLOAT, {2, 3}), single(ACL_FLOAT, {});
  ASSERT_OK(RUN(aclnnAbs, View(memory.data(), ACL_FLOAT, {2, 3}, {0, -2}, 5, {6}), out));
  EXPECT_EQ(out.values(), (Values{5, 3, 1, 5, 3, 1}));
  ASSERT_OK(RUN(aclnnNeg, View(memory.data(), ACL_FLOAT, {}, {}, 4, {}), single));
  EXPECT_EQ(single.values(), Values{-4});
}

}  // namespace
}  // namespace client
