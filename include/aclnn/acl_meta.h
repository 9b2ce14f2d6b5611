// The descriptors that aclnn operators take, and their executors.
#pragma once

#include <stdbool.h>

#include "../acl/acl_base.h"

typedef int32_t aclnnStatus;

// Not a macro, as programs have their own uses for so short a name.
static const aclnnStatus OK = 0;
#define ACLNN_SUCCESS 0
#define ACLNN_ERR_PARAM_NULLPTR 161001
#define ACLNN_ERR_PARAM_INVALID 161002
// These two numbers are Suanzi's own.
#define ACLNN_ERR_INNER 561000
#define ACLNN_ERR_INNER_CREATE_EXECUTOR 561101

// Handles, not addresses: one that is used after its end is refused.
typedef struct aclTensor aclTensor;
typedef struct aclScalar aclScalar;
typedef struct aclIntArray aclIntArray;
typedef struct aclFloatArray aclFloatArray;
typedef struct aclBoolArray aclBoolArray;
typedef struct aclTensorList aclTensorList;
typedef struct aclScalarList aclScalarList;
typedef struct aclOpExecutor aclOpExecutor;

// Creators copy all that they are given but a tensor's elements, and return null on failure.

// `stride` and `offset` count elements from `tensorData`, the start of the storage. Null strides mean row-major.
// `storageDims` multiply to the storage's element count, or are left out. `tensorData` may be bound later.
// A view that makes no sense is refused by the operator that receives it.
ACL_FUNC_VISIBILITY aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                                               const int64_t* stride, int64_t offset, aclFormat format,
                                               const int64_t* storageDims, uint64_t storageDimsNum, void* tensorData);
// Gives an existing descriptor new contents.
ACL_FUNC_VISIBILITY aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* viewDims, uint64_t viewDimsNum,
                                              aclDataType dataType, const int64_t* stride, int64_t offset,
                                              aclFormat format, const int64_t* storageDims, uint64_t storageDimsNum,
                                              void* tensorData);
ACL_FUNC_VISIBILITY aclScalar* aclCreateScalar(const void* value, aclDataType dataType);
ACL_FUNC_VISIBILITY aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size);
ACL_FUNC_VISIBILITY aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size);
ACL_FUNC_VISIBILITY aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size);
ACL_FUNC_VISIBILITY aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size);
ACL_FUNC_VISIBILITY aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size);

// Destroying null does nothing. Destroying a list destroys its members.
ACL_FUNC_VISIBILITY aclnnStatus aclDestroyTensor(const aclTensor* tensor);
ACL_FUNC_VISIBILITY aclnnStatus aclDestroyScalar(const aclScalar* scalar);
ACL_FUNC_VISIBILITY aclnnStatus aclDestroyIntArray(const aclIntArray* array);
ACL_FUNC_VISIBILITY aclnnStatus aclDestroyFloatArray(const aclFloatArray* array);
ACL_FUNC_VISIBILITY aclnnStatus aclDestroyBoolArray(const aclBoolArray* array);
ACL_FUNC_VISIBILITY aclnnStatus aclDestroyTensorList(const aclTensorList* array);
ACL_FUNC_VISIBILITY aclnnStatus aclDestroyScalarList(const aclScalarList* array);

ACL_FUNC_VISIBILITY aclnnStatus aclGetIntArraySize(const aclIntArray* array, uint64_t* size);
ACL_FUNC_VISIBILITY aclnnStatus aclGetFloatArraySize(const aclFloatArray* array, uint64_t* size);
ACL_FUNC_VISIBILITY aclnnStatus aclGetBoolArraySize(const aclBoolArray* array, uint64_t* size);
ACL_FUNC_VISIBILITY aclnnStatus aclGetTensorListSize(const aclTensorList* array, uint64_t* size);
ACL_FUNC_VISIBILITY aclnnStatus aclGetScalarListSize(const aclScalarList* array, uint64_t* size);

// These three give the caller a new array, to release with delete[].
ACL_FUNC_VISIBILITY aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** values, uint64_t* count);
ACL_FUNC_VISIBILITY aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** values, uint64_t* count);
ACL_FUNC_VISIBILITY aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** values, uint64_t* count);
ACL_FUNC_VISIBILITY aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset);
ACL_FUNC_VISIBILITY aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format);
ACL_FUNC_VISIBILITY aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType);
ACL_FUNC_VISIBILITY aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** addr);

// An executor ends when it runs, unless it has been made repeatable; then it ends when it is destroyed.
ACL_FUNC_VISIBILITY aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor);
ACL_FUNC_VISIBILITY aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor);

// These give a new storage address to a descriptor and, unless `executor` is null, to one of the executor's tensors,
// which was planned with the same dtype, shape and strides. `index` counts tensors, a list's members included.
// `irIndex` counts tensor parameters, a list as one, and `relativeIndex` is a place in the list. The Input and Output
// forms count among those alone. Each name is also spelled with a capital A.
#define ACL_DECLARE_REBINDING(name, dynamicName)                                                              \
  ACL_FUNC_VISIBILITY aclnnStatus name(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr); \
  ACL_FUNC_VISIBILITY aclnnStatus dynamicName(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,  \
                                              aclTensorList* tensors, void* addr)
ACL_DECLARE_REBINDING(aclSetTensorAddr, aclSetDynamicTensorAddr);
ACL_DECLARE_REBINDING(aclSetInputTensorAddr, aclSetDynamicInputTensorAddr);
ACL_DECLARE_REBINDING(aclSetOutputTensorAddr, aclSetDynamicOutputTensorAddr);
ACL_DECLARE_REBINDING(AclSetTensorAddr, AclSetDynamicTensorAddr);
ACL_DECLARE_REBINDING(AclSetInputTensorAddr, AclSetDynamicInputTensorAddr);
ACL_DECLARE_REBINDING(AclSetOutputTensorAddr, AclSetDynamicOutputTensorAddr);
#undef ACL_DECLARE_REBINDING
