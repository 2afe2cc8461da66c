/* The part of the CUDA driver's API that Weft uses, bound at run time. */
#pragma once

#include "backend/backend.h"

typedef int cu_result;
typedef struct cu_context *cu_context;
typedef struct cu_module *cu_module;
typedef struct cu_function *cu_function;
typedef struct cu_stream *cu_stream;
typedef struct cu_event *cu_event;
typedef struct cu_graph *cu_graph;
typedef struct cu_node *cu_node;
typedef struct cu_replay *cu_replay; /* an instantiated graph */

enum {
    CU_SUCCESS = 0,
    CU_ERROR_OUT_OF_MEMORY = 2,
    CU_ERROR_NOT_READY = 600,
    CU_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    CU_ATTRIBUTE_CAPABILITY_MAJOR = 75,
    CU_JIT_ERROR_LOG = 5,
    CU_JIT_ERROR_LOG_SIZE = 6,
    CU_STREAM_NON_BLOCKING = 1,
    CU_EVENT_DISABLE_TIMING = 2,
};

struct cu_kernel_call {
    cu_function function;
    unsigned grid[3], block[3];
    unsigned shared_bytes;
    void **parameters, **extra;
};

// clang-format off
#define CU_FUNCTIONS(X)                                                                            \
    X(init, cuInit, unsigned flags)                                                                \
    X(describe_error, cuGetErrorString, cu_result, const char **)                                  \
    X(count_devices, cuDeviceGetCount, int *)                                                      \
    X(get_device, cuDeviceGet, int *device, int ordinal)                                           \
    X(get_name, cuDeviceGetName, char *, int capacity, int device)                                 \
    X(get_uuid, cuDeviceGetUuid_v2, uint8_t uuid[16], int device)                                  \
    X(get_attribute, cuDeviceGetAttribute, int *, int attribute, int device)                       \
    X(get_memory_size, cuDeviceTotalMem_v2, size_t *, int device)                                  \
    X(retain_context, cuDevicePrimaryCtxRetain, cu_context *, int device)                          \
    X(push_context, cuCtxPushCurrent_v2, cu_context)                                               \
    X(pop_context, cuCtxPopCurrent_v2, cu_context *)                                               \
    X(load_module, cuModuleLoadDataEx, cu_module *, const void *, unsigned, int *, void **)        \
    X(unload_module, cuModuleUnload, cu_module)                                                    \
    X(get_function, cuModuleGetFunction, cu_function *, cu_module, const char *)                   \
    X(allocate, cuMemAlloc_v2, device_address *, size_t)                                           \
    X(release, cuMemFree_v2, device_address)                                                       \
    X(allocate_pinned, cuMemHostAlloc, void **, size_t, unsigned flags)                            \
    X(release_pinned, cuMemFreeHost, void *)                                                       \
    X(upload, cuMemcpyHtoDAsync_v2, device_address, const void *, size_t, cu_stream)               \
    X(download, cuMemcpyDtoHAsync_v2, void *, device_address, size_t, cu_stream)                   \
    X(set_bytes, cuMemsetD8Async, device_address, unsigned char, size_t, cu_stream)                \
    X(create_stream, cuStreamCreate, cu_stream *, unsigned flags)                                  \
    X(destroy_stream, cuStreamDestroy_v2, cu_stream)                                               \
    X(wait_for_stream, cuStreamSynchronize, cu_stream)                                             \
    X(query_stream, cuStreamQuery, cu_stream)                                                      \
    X(create_event, cuEventCreate, cu_event *, unsigned flags)                                     \
    X(record_event, cuEventRecord, cu_event, cu_stream)                                            \
    X(wait_for_event, cuEventSynchronize, cu_event)                                                \
    X(launch, cuLaunchKernel, cu_function, unsigned, unsigned, unsigned, unsigned, unsigned,       \
      unsigned, unsigned shared_bytes, cu_stream, void **parameters, void **extra)                 \
    X(create_graph, cuGraphCreate, cu_graph *, unsigned flags)                                     \
    X(destroy_graph, cuGraphDestroy, cu_graph)                                                     \
    X(add_kernel_node, cuGraphAddKernelNode, cu_node *, cu_graph, const cu_node *after, size_t,    \
      const struct cu_kernel_call *)                                                               \
    X(create_replay, cuGraphInstantiateWithFlags, cu_replay *, cu_graph, unsigned long long)       \
    X(set_kernel_node, cuGraphExecKernelNodeSetParams, cu_replay, cu_node,                         \
      const struct cu_kernel_call *)                                                               \
    X(destroy_replay, cuGraphExecDestroy, cu_replay)                                               \
    X(launch_replay, cuGraphLaunch, cu_replay, cu_stream)
// clang-format on

#define CU_MEMBER(name, symbol, ...) cu_result (*name)(__VA_ARGS__);
extern struct cu_driver {
    CU_FUNCTIONS(CU_MEMBER)
} cu;

/* Fills in `cu` and starts the driver. False, with no error, if there is none that works. It is
 * called once, before any other use of `cu`. */
bool cu_start(void);

/* Reports anything but success as a failure to do `action`. */
weft_status cu_status(cu_result result, const char *action);

/* Returns the driver's result from the calling function, unless `call` succeeds. */
#define CU_TRY(call)                                                                               \
    do {                                                                                           \
        cu_result result_ = (call);                                                                \
        if (result_ != CU_SUCCESS)                                                                 \
            return result_;                                                                        \
    } while (0)
