#include "backend/opencl/driver.h"

#include "base/error.h"
#include "base/log.h"
#include "base/os/forks.h"
#include "base/os/library.h"

struct cl_driver cl;

bool cl_start(void) {
    void *library = library_open("libOpenCL.so.1");
    if (!library)
        return false;
    forks_note_driver();
    bool is_complete = true;
#define BIND(name)                                                                                 \
    cl.name = (__typeof__(cl.name))library_symbol(library, "cl" #name);                            \
    is_complete &= cl.name != NULL;
    CL_FUNCTIONS(BIND)
    if (!is_complete)
        log_line("the OpenCL loader is older than version 1.2");
    return is_complete;
}

static const char *describe(cl_int result) {
    switch (result) {
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
    case CL_INVALID_BUFFER_SIZE:
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "out of device memory";
    case CL_OUT_OF_HOST_MEMORY: return "out of host memory";
    case CL_OUT_OF_RESOURCES: return "the device is out of resources";
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: return "the device broke off the kernel";
    case CL_BUILD_PROGRAM_FAILURE: return "the source does not compile";
    case CL_INVALID_KERNEL_NAME: return "the source has no kernel of that name";
    case CL_INVALID_ARG_INDEX:
    case CL_INVALID_KERNEL_ARGS: return "the kernel takes another number of arguments";
    case CL_INVALID_MEM_OBJECT:
    case CL_INVALID_ARG_VALUE:
    case CL_INVALID_ARG_SIZE: return "an argument does not suit its parameter";
    case CL_INVALID_WORK_ITEM_SIZE:
    case CL_INVALID_WORK_GROUP_SIZE: return "the device cannot run it in groups of this size";
    default: return "the driver refuses";
    }
}

weft_status cl_status(cl_int result, const char *action) {
    if (result == CL_SUCCESS)
        return WEFT_OK;
    bool lacks_memory = result == CL_INVALID_BUFFER_SIZE || result == CL_OUT_OF_HOST_MEMORY ||
                        result == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return fail(lacks_memory ? WEFT_ERROR_MEMORY : WEFT_ERROR_DEVICE,
                "OpenCL cannot %s: %s (error %d)", action, describe(result), result);
}
