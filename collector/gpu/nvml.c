/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/gpu/nvml.h"

#include "common/metric.h"

#include <dlfcn.h>
#include <stddef.h>

bool nvml_load(Nvml *nvml)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return false;
#define CALL(member, name, ...) nvml->member = dlsym(library, #name);
#include "collector/gpu/nvml.def"
#undef CALL
    return true;
}

const char *nvml_reason(unsigned code)
{
    switch (code) {
    case NV_SUCCESS:
        return NULL;
    case NV_ERROR_NOT_SUPPORTED:
    case NV_ERROR_FUNCTION_NOT_FOUND:
        return MISSING_UNSUPPORTED;
    case NV_ERROR_NO_PERMISSION:
        return MISSING_NO_PERMISSION;
    case NV_ERROR_NOT_FOUND:
    case NV_ERROR_DRIVER_NOT_LOADED:
        return MISSING_NO_DEVICE;
    case NV_ERROR_IN_USE:
        return MISSING_IN_USE;
    default:
        return MISSING_FAILED;
    }
}
