// The acl runtime. The environment variable SUANZI_DEVICE chooses what it drives: cpu (the default) or cuda.
#pragma once

#include "acl_base.h"
#include "acl_rt.h"

// Optional. `configPath` may be null, and is not read. A repeat gives ACL_ERROR_REPEAT_INITIALIZE.
ACL_FUNC_VISIBILITY aclError aclInit(const char* configPath);
// Drops the executors that never ran, except repeatable ones. aclInit may follow.
ACL_FUNC_VISIBILITY aclError aclFinalize(void);
