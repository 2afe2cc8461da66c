#include "backend/opencl/device.h"

#include "backend/opencl/source/source.h"
#include "base/error.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/os/guest.h"

#include <CL/cl_ext.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PLATFORMS = 16,
    MAX_DEVICES = 64,
    MAX_DIMENSIONS = 16, /* that a driver may give limits for */
    VOLTA = 7,           /* the first of NVIDIA's GPUs whose items make progress on their own */
    /* A CPU driver keeps a whole group's private memory, and more, on one thread's stack. */
    DRIVER_STACK_BYTES = 4 * MAX_GROUP_SIZE * MAX_PRIVATE_BYTES,
};

static struct opencl_device devices[MAX_DEVICES];
static int device_count;

/* For a property of up to 64 bits. 0 if the device does not have it. */
static cl_ulong number_of(cl_device_id handle, cl_device_info property) {
    cl_ulong value = 0;
    return cl.GetDeviceInfo(handle, property, sizeof value, &value, NULL) == CL_SUCCESS ? value : 0;
}

static bool text_has(cl_device_id handle, cl_device_info property, const char *part) {
    size_t size = 0;
    cl.GetDeviceInfo(handle, property, 0, NULL, &size);
    char *text = calloc(size + 1, 1);
    bool has = text && cl.GetDeviceInfo(handle, property, size, text, NULL) == CL_SUCCESS &&
               strstr(text, part);
    free(text);
    return has;
}

static bool has_extension(cl_device_id handle, const char *name) {
    return text_has(handle, CL_DEVICE_EXTENSIONS, name);
}

static bool is_usable(cl_device_id handle) {
    const cl_device_fp_config needed = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
    return number_of(handle, CL_DEVICE_AVAILABLE) &&
           number_of(handle, CL_DEVICE_COMPILER_AVAILABLE) &&
           number_of(handle, CL_DEVICE_ENDIAN_LITTLE) &&
           (number_of(handle, CL_DEVICE_SINGLE_FP_CONFIG) & needed) == needed &&
           (text_has(handle, CL_DEVICE_PROFILE, "FULL") ||
            has_extension(handle, "cles_khr_int64")) &&
           !text_has(handle, CL_DEVICE_VERSION, "OpenCL 1.0") &&
           !text_has(handle, CL_DEVICE_VERSION, "OpenCL 1.1");
}

static unsigned find_features(const struct opencl_device *device) {
    cl_device_id handle = device->handle;
    cl_device_fp_config floats = number_of(handle, CL_DEVICE_SINGLE_FP_CONFIG);
    bool has_long_atomics = has_extension(handle, "cl_khr_int64_base_atomics") &&
                            has_extension(handle, "cl_khr_int64_extended_atomics");
    /* PoCL runs a group's items one after another. Other CPU drivers put them in vector lanes. */
    bool is_independent =
        device->takes_ptx
            ? number_of(handle, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= VOLTA
            : !device->device.info.is_gpu && text_has(handle, CL_DEVICE_VERSION, "PoCL");
    return (number_of(handle, CL_DEVICE_DOUBLE_FP_CONFIG) ? FEATURE_DOUBLES : 0) |
           (floats & CL_FP_DENORM ? FEATURE_SUBNORMALS : 0) |
           (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ? FEATURE_ROUNDED_DIVISION : 0) |
           (has_long_atomics ? FEATURE_LONG_ATOMICS : 0) |
           (is_independent ? FEATURE_INDEPENDENT_ITEMS : 0);
}

static void find_group_limits(struct opencl_device *device) {
    size_t extents[MAX_DIMENSIONS] = {1, 1, 1};
    cl.GetDeviceInfo(device->handle, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof extents, extents, NULL);
    memcpy(device->max_group_extents, extents, sizeof device->max_group_extents);
    size_t items = number_of(device->handle, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    device->max_group_items = MIN(items, extents[0]);
}

/* A device may be of several types at once. */
static bool is_listed(cl_device_id handle) {
    for (int i = 0; i < device_count; i++)
        if (devices[i].handle == handle)
            return true;
    return false;
}

static void add_device(cl_platform_id platform, cl_device_id handle) {
    bool is_gpu = !(number_of(handle, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU);
    struct opencl_device *device = &devices[device_count];
    *device = (struct opencl_device){.platform = platform, .handle = handle, .name = "unnamed"};
    cl.GetDeviceInfo(handle, CL_DEVICE_NAME, sizeof device->name - 1, device->name, NULL);
    if (!is_usable(handle)) {
        log_line("leaving out %s, which lacks OpenCL 1.2's full profile", device->name);
        return;
    }
    snprintf(device->id, sizeof device->id, "opencl:%d", device_count++);
    device->device.backend = &opencl_backend;
    device->device.target = is_gpu ? "OpenCL C 1.2" : "OpenCL C 1.2 for a CPU";
    device->device.info = (weft_device_info){
        .id = device->id,
        .name = device->name,
        .is_gpu = is_gpu,
        .compute_units = (int)number_of(handle, CL_DEVICE_MAX_COMPUTE_UNITS),
        .memory_bytes = number_of(handle, CL_DEVICE_GLOBAL_MEM_SIZE),
    };
    /* Some drivers answer this without listing cl_khr_device_uuid. */
    cl.GetDeviceInfo(handle, CL_DEVICE_UUID_KHR, sizeof device->device.uuid, device->device.uuid,
                     NULL);
    device->takes_ptx = has_extension(handle, "cl_nv_compiler_options");
    device->features = find_features(device);
    find_group_limits(device);
    device->local_bytes = number_of(handle, CL_DEVICE_LOCAL_MEM_SIZE);
    pthread_mutex_init(&device->lock, NULL);
}

static void add_devices(cl_platform_id platform, cl_device_type type) {
    cl_device_id handles[MAX_DEVICES];
    cl_uint count;
    if (cl.GetDeviceIDs(platform, type, MAX_DEVICES, handles, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < MIN(count, MAX_DEVICES) && device_count < MAX_DEVICES; i++)
        if (!is_listed(handles[i]))
            add_device(platform, handles[i]);
}

static void list_devices(void) {
    static const cl_device_type TYPES[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                                           CL_DEVICE_TYPE_CPU};
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count;
    if (!cl_start() || cl.GetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
        return;
    for (size_t t = 0; t < COUNT_OF(TYPES); t++)
        for (cl_uint p = 0; p < MIN(count, MAX_PLATFORMS); p++)
            add_devices(platforms[p], TYPES[t]);
}

static void list_with_large_stacks(void *unused __attribute__((unused))) {
    size_t stack_bytes = exchange_default_stack_size(DRIVER_STACK_BYTES);
    list_devices();
    exchange_default_stack_size(stack_bytes);
}

static void start_drivers(void) {
    guest_call(list_with_large_stacks, NULL);
}

int opencl_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_drivers);
    return device_count;
}

weft_status opencl_open(int ordinal, struct device **device) {
    if (ordinal < 0 || ordinal >= opencl_count())
        return fail(WEFT_ERROR_DEVICE, "there is no device opencl:%d", ordinal);
    *device = &devices[ordinal].device;
    return WEFT_OK;
}

struct start {
    struct opencl_device *device;
    cl_int result;
};

static void create_context(void *argument) {
    struct start *start = argument;
    struct opencl_device *device = start->device;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform, 0};
    device->context = cl.CreateContext(properties, 1, &device->handle, NULL, NULL, &start->result);
}

/* A context may cost hundreds of milliseconds and megabytes, so listing a device makes none. */
weft_status opencl_start(struct opencl_device *device) {
    if (device->context)
        return WEFT_OK;
    struct start start = {device, CL_SUCCESS};
    pthread_mutex_lock(&device->lock);
    if (!device->context)
        guest_call(create_context, &start);
    pthread_mutex_unlock(&device->lock);
    return cl_status(start.result, "start the device");
}

weft_status opencl_check_local_memory(const struct opencl_device *device, uint64_t bytes) {
    if (bytes <= device->local_bytes)
        return WEFT_OK;
    return fail(WEFT_ERROR_DEVICE,
                "it needs %" PRIu64 " bytes of local memory, and %s (%s) has %" PRIu64, bytes,
                device->id, device->name, device->local_bytes);
}
