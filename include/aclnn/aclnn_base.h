#pragma once

#include "acl_meta.h"

// Both are optional, and may be repeated. `configPath` may be null, and is not read.
ACL_FUNC_VISIBILITY aclnnStatus aclnnInit(const char* configPath);
// Drops the executors that never ran, except repeatable ones.
ACL_FUNC_VISIBILITY aclnnStatus aclnnFinalize(void);
