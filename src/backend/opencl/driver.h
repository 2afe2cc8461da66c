/* The part of OpenCL's API that Weft uses, bound at run time. */
#pragma once

#include <weft.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

// clang-format off
#define CL_FUNCTIONS(X)                                                                            \
    X(GetPlatformIDs) X(GetDeviceIDs) X(GetDeviceInfo) X(CreateContext)                            \
    X(CreateCommandQueue) X(ReleaseCommandQueue) X(Flush) X(Finish)                                \
    X(CreateBuffer) X(ReleaseMemObject)                                                            \
    X(EnqueueWriteBuffer) X(EnqueueReadBuffer) X(EnqueueFillBuffer)                                \
    X(CreateProgramWithSource) X(BuildProgram) X(GetProgramBuildInfo) X(ReleaseProgram)            \
    X(CreateKernel) X(GetKernelArgInfo) X(SetKernelArg) X(EnqueueNDRangeKernel) X(ReleaseKernel)\
    X(GetKernelWorkGroupInfo) X(WaitForEvents) X(ReleaseEvent)
// clang-format on

#define CL_MEMBER(name) __typeof__(cl##name) *name;
extern struct cl_driver {
    CL_FUNCTIONS(CL_MEMBER)
} cl;

/* Fills in `cl`. False, with no error, if there is no loader that works. It is called once, before
 * any other use of `cl`. */
bool cl_start(void);

/* The buffer may be null. */
static inline cl_int cl_set_buffer(cl_kernel kernel, cl_uint parameter, cl_mem buffer) {
    return cl.SetKernelArg(kernel, parameter, sizeof(cl_mem), (const void *)&buffer);
}

/* Reports anything but success as a failure to do `action`. */
weft_status cl_status(cl_int result, const char *action);

/* Returns OpenCL's result from the calling function, unless `call` succeeds. */
#define CL_TRY(call)                                                                               \
    do {                                                                                           \
        cl_int result_ = (call);                                                                   \
        if (result_ != CL_SUCCESS)                                                                 \
            return result_;                                                                        \
    } while (0)
