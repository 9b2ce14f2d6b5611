// Every aclnn operator. The installed headers aclnnop/aclnn_NAME.h and aclnnop/level2/aclnn_NAME.h all lead here.
#pragma once

#include "../aclnn/aclnn_base.h"

// An operator is two calls. The first checks its arguments, copies what it needs and plans. The second runs the plan
// in `workspace`, device memory of at least the size that the first reported, which may be null if that was 0.
#define ACLNN_OPERATOR(name, ...)                                                                        \
  ACL_FUNC_VISIBILITY aclnnStatus name##GetWorkspaceSize(__VA_ARGS__, uint64_t* workspaceSize,           \
                                                         aclOpExecutor** executor);                      \
  ACL_FUNC_VISIBILITY aclnnStatus name(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, \
                                       aclrtStream stream)

// scale * (x > 0 ? x : alpha * (exp(x * inputScale) - 1))
ACLNN_OPERATOR(aclnnElu, const aclTensor* self, const aclScalar* alpha, const aclScalar* scale,
               const aclScalar* inputScale, aclTensor* out);
ACLNN_OPERATOR(aclnnInplaceElu, aclTensor* selfRef, const aclScalar* alpha, const aclScalar* scale,
               const aclScalar* inputScale);
// x > 0 ? x : alpha * (exp(x / alpha) - 1)
ACLNN_OPERATOR(aclnnCelu, const aclTensor* self, const aclScalar* alpha, aclTensor* out);
ACLNN_OPERATOR(aclnnInplaceCelu, aclTensor* selfRef, const aclScalar* alpha);
// x <= threshold ? value : x
ACLNN_OPERATOR(aclnnThreshold, const aclTensor* self, const aclScalar* threshold, const aclScalar* value,
               aclTensor* out);

// Padding is (before, after) for each padded axis, last axis first.
ACLNN_OPERATOR(aclnnReflectionPad1d, const aclTensor* self, const aclIntArray* padding, aclTensor* out);
ACLNN_OPERATOR(aclnnReflectionPad2d, const aclTensor* self, const aclIntArray* padding, aclTensor* out);
ACLNN_OPERATOR(aclnnReflectionPad3d, const aclTensor* self, const aclIntArray* padding, aclTensor* out);
ACLNN_OPERATOR(aclnnReplicationPad1d, const aclTensor* self, const aclIntArray* padding, aclTensor* out);
ACLNN_OPERATOR(aclnnReplicationPad2d, const aclTensor* self, const aclIntArray* padding, aclTensor* out);
ACLNN_OPERATOR(aclnnReplicationPad3d, const aclTensor* self, const aclIntArray* padding, aclTensor* out);
// A negative width crops.
ACLNN_OPERATOR(aclnnConstantPadNd, const aclTensor* self, const aclIntArray* pad, const aclScalar* value,
               aclTensor* out);

// self + alpha * other, and self - alpha * other
ACLNN_OPERATOR(aclnnAdd, const aclTensor* self, const aclTensor* other, const aclScalar* alpha, aclTensor* out);
ACLNN_OPERATOR(aclnnSub, const aclTensor* self, const aclTensor* other, const aclScalar* alpha, aclTensor* out);
ACLNN_OPERATOR(aclnnAdds, const aclTensor* self, const aclScalar* other, const aclScalar* alpha, aclTensor* out);
ACLNN_OPERATOR(aclnnSubs, const aclTensor* self, const aclScalar* other, const aclScalar* alpha, aclTensor* out);
ACLNN_OPERATOR(aclnnInplaceAdd, aclTensor* selfRef, const aclTensor* other, const aclScalar* alpha);
ACLNN_OPERATOR(aclnnInplaceSub, aclTensor* selfRef, const aclTensor* other, const aclScalar* alpha);
ACLNN_OPERATOR(aclnnInplaceAdds, aclTensor* selfRef, const aclScalar* other, const aclScalar* alpha);
ACLNN_OPERATOR(aclnnInplaceSubs, aclTensor* selfRef, const aclScalar* other, const aclScalar* alpha);

// Division is true division.
ACLNN_OPERATOR(aclnnMul, const aclTensor* self, const aclTensor* other, aclTensor* out);
ACLNN_OPERATOR(aclnnDiv, const aclTensor* self, const aclTensor* other, aclTensor* out);
ACLNN_OPERATOR(aclnnMuls, const aclTensor* self, const aclScalar* other, aclTensor* out);
ACLNN_OPERATOR(aclnnDivs, const aclTensor* self, const aclScalar* other, aclTensor* out);
ACLNN_OPERATOR(aclnnInplaceMul, aclTensor* selfRef, const aclTensor* other);
ACLNN_OPERATOR(aclnnInplaceDiv, aclTensor* selfRef, const aclTensor* other);
ACLNN_OPERATOR(aclnnInplaceMuls, aclTensor* selfRef, const aclScalar* other);
ACLNN_OPERATOR(aclnnInplaceDivs, aclTensor* selfRef, const aclScalar* other);
ACLNN_OPERATOR(aclnnPowTensorScalar, const aclTensor* self, const aclScalar* exponent, aclTensor* out);
ACLNN_OPERATOR(aclnnPowTensorTensor, const aclTensor* self, const aclTensor* exponent, aclTensor* out);

ACLNN_OPERATOR(aclnnTanh, const aclTensor* self, aclTensor* out);
ACLNN_OPERATOR(aclnnSin, const aclTensor* self, aclTensor* out);
ACLNN_OPERATOR(aclnnCos, const aclTensor* self, aclTensor* out);
ACLNN_OPERATOR(aclnnSigmoid, const aclTensor* self, aclTensor* out);
ACLNN_OPERATOR(aclnnExp, const aclTensor* self, aclTensor* out);
ACLNN_OPERATOR(aclnnLog, const aclTensor* self, aclTensor* out);
ACLNN_OPERATOR(aclnnSqrt, const aclTensor* self, aclTensor* out);
ACLNN_OPERATOR(aclnnNeg, const aclTensor* self, aclTensor* out);
ACLNN_OPERATOR(aclnnAbs, const aclTensor* self, aclTensor* out);
ACLNN_OPERATOR(aclnnSign, const aclTensor* self, aclTensor* out);
ACLNN_OPERATOR(aclnnRelu, const aclTensor* self, aclTensor* out);
// condition ? self : other
ACLNN_OPERATOR(aclnnSWhere, const aclTensor* condition, const aclTensor* self, const aclTensor* other, aclTensor* out);

ACLNN_OPERATOR(aclnnReal, const aclTensor* self, aclTensor* out);
ACLNN_OPERATOR(aclnnAngleV2, const aclTensor* self, aclTensor* out);
ACLNN_OPERATOR(aclnnPolar, const aclTensor* abs, const aclTensor* angle, aclTensor* out);
ACLNN_OPERATOR(aclnnComplex, const aclTensor* real, const aclTensor* imag, aclTensor* out);

// No cubeMathType lowers precision.
ACLNN_OPERATOR(aclnnMatmul, const aclTensor* self, const aclTensor* mat2, aclTensor* out, int8_t cubeMathType);
ACLNN_OPERATOR(aclnnMm, const aclTensor* self, const aclTensor* mat2, aclTensor* out, int8_t cubeMathType);
ACLNN_OPERATOR(aclnnBatchMatMul, const aclTensor* self, const aclTensor* mat2, aclTensor* out, int8_t cubeMathType);
ACLNN_OPERATOR(aclnnEinsum, const aclTensorList* tensors, const char* equation, aclTensor* out);

// Empty `dims` mean every axis. `self` is cast to `dtype` first.
ACLNN_OPERATOR(aclnnReduceSum, const aclTensor* self, const aclIntArray* dims, bool keepDim, aclDataType dtype,
               aclTensor* out);
ACLNN_OPERATOR(aclnnMean, const aclTensor* self, const aclIntArray* dims, bool keepDim, aclDataType dtype,
               aclTensor* out);

ACLNN_OPERATOR(aclnnCast, const aclTensor* self, aclDataType dtype, aclTensor* out);
// Broadcasts and casts `src`.
ACLNN_OPERATOR(aclnnInplaceCopy, aclTensor* selfRef, const aclTensor* src);
ACLNN_OPERATOR(aclnnCat, const aclTensorList* tensors, int64_t dim, aclTensor* out);
// A size of -1 keeps the axis as it is.
ACLNN_OPERATOR(aclnnExpand, const aclTensor* self, const aclIntArray* size, aclTensor* out);
ACLNN_OPERATOR(aclnnPermute, const aclTensor* self, const aclIntArray* dims, aclTensor* out);
// Python's start:end:step along `dim`, with a positive step.
ACLNN_OPERATOR(aclnnSlice, const aclTensor* self, int64_t dim, int64_t start, int64_t end, int64_t step,
               aclTensor* out);

ACLNN_OPERATOR(aclnnInplaceZero, aclTensor* selfRef);
ACLNN_OPERATOR(aclnnInplaceFillScalar, aclTensor* selfRef, const aclScalar* value);
// From `from` up to, but without, `to`. Each pair of seed and offset names its own sequence.
ACLNN_OPERATOR(aclnnInplaceUniform, aclTensor* selfRef, double from, double to, uint64_t seed, uint64_t offset);

// Each gives the gradient of an operator's input from that of its result. `selfOrResult` is ELU's result if `isResult`,
// and then alpha and inputScale may not be negative. The paddings use only the dtype and shape of `self`.
ACLNN_OPERATOR(aclnnEluBackward, const aclTensor* gradOutput, const aclScalar* alpha, const aclScalar* scale,
               const aclScalar* inputScale, bool isResult, const aclTensor* selfOrResult, aclTensor* gradInput);
ACLNN_OPERATOR(aclnnTanhBackward, const aclTensor* gradOutput, const aclTensor* output, aclTensor* gradInput);
ACLNN_OPERATOR(aclnnSigmoidBackward, const aclTensor* gradOutput, const aclTensor* output, aclTensor* gradInput);
ACLNN_OPERATOR(aclnnReflectionPad1dBackward, const aclTensor* gradOutput, const aclTensor* self,
               const aclIntArray* padding, aclTensor* gradInput);
ACLNN_OPERATOR(aclnnReflectionPad2dBackward, const aclTensor* gradOutput, const aclTensor* self,
               const aclIntArray* padding, aclTensor* gradInput);
ACLNN_OPERATOR(aclnnReflectionPad3dBackward, const aclTensor* gradOutput, const aclTensor* self,
               const aclIntArray* padding, aclTensor* gradInput);

#undef ACLNN_OPERATOR
