#include "backend/opencl/handwritten.h"

#include "backend/opencl/program.h"
#include "backend/opencl/queue.h"
#include "backend/opencl/regions.h"
#include "base/error.h"
#include "base/numbers.h"
#include "base/os/guest.h"

#include <string.h>

static int likeness(const struct device *device, const struct device *wanted) {
    if (device == wanted)
        return 3;
    if (device->info.is_gpu != wanted->info.is_gpu)
        return 0;
    return memcmp(device->uuid, wanted->uuid, sizeof device->uuid) == 0 ? 2 : 1;
}

weft_status handwritten_build(const struct device *wanted, const char *source,
                              struct handwritten_program *program) {
    if (opencl_count() == 0)
        return fail(WEFT_ERROR_DEVICE,
                    "OpenCL C needs an OpenCL driver, and this machine has none");
    for (int i = 0; i < opencl_count(); i++) {
        struct device *device;
        TRY(opencl_open(i, &device));
        if (i == 0 || likeness(device, wanted) > likeness(program->device, wanted))
            program->device = device;
    }
    return opencl_build(opencl_device_of(program->device), source, "-cl-kernel-arg-info",
                        &program->program);
}

void handwritten_release(struct handwritten_program *program) {
    cl.ReleaseProgram(program->program);
}

/* A driver would take a number of the right size for a buffer, and follow it. */
static cl_int check_kind(cl_kernel kernel, cl_uint index, enum handwritten_kind kind) {
    cl_kernel_arg_address_qualifier space;
    cl_int result = cl.GetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                                        sizeof space, &space, NULL);
    if (result != CL_SUCCESS)
        return result == CL_KERNEL_ARG_INFO_NOT_AVAILABLE ? CL_SUCCESS : result;
    bool is_scalar = space == CL_KERNEL_ARG_ADDRESS_PRIVATE;
    bool is_local = space == CL_KERNEL_ARG_ADDRESS_LOCAL;
    return is_scalar == (kind == HANDWRITTEN_SCALAR) && is_local == (kind == HANDWRITTEN_LOCAL)
               ? CL_SUCCESS
               : CL_INVALID_ARG_VALUE;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index,
                           const struct handwritten_argument *argument) {
    CL_TRY(check_kind(kernel, index, argument->kind));
    if (argument->kind == HANDWRITTEN_BUFFER)
        return cl_set_buffer(kernel, index, region_buffer(argument->value));
    return cl.SetKernelArg(kernel, index, MAX(argument->size, 1),
                           argument->kind == HANDWRITTEN_SCALAR ? &argument->value : NULL);
}

static weft_status run_kernel(cl_kernel kernel, struct queue *queue,
                              const struct handwritten_call *call) {
    uint64_t local_bytes = 0;
    for (cl_uint i = 0; i < call->argument_count; i++) {
        const struct handwritten_argument *argument = &call->arguments[i];
        weft_status status = cl_status(set_argument(kernel, i, argument), "pass it");
        if (status != WEFT_OK)
            return fail(status, "argument %u: %s", i + 1, weft_last_error());
        local_bytes += argument->kind == HANDWRITTEN_LOCAL ? argument->size : 0;
    }
    cl_ulong with_own_arrays = 0;
    cl.GetKernelWorkGroupInfo(kernel, queue->device->handle, CL_KERNEL_LOCAL_MEM_SIZE,
                              sizeof with_own_arrays, &with_own_arrays, NULL);
    TRY(opencl_check_local_memory(queue->device, MAX(local_bytes, with_own_arrays)));
    size_t items[3], group[3];
    for (int d = 0; d < 3; d++) {
        items[d] = (size_t)call->geometry.size[d];
        group[d] = (size_t)call->geometry.group[d];
    }
    /* A driver may finish compiling only now. */
    guest_visit_begin();
    struct fault none;
    weft_status status = cl_status(
        opencl_queue_kernel(queue, kernel, call->dimensions, items, group), "run the kernel");
    if (status == WEFT_OK)
        status = opencl_queue_wait(queue, &none);
    guest_visit_end();
    return status;
}

weft_status handwritten_run(const struct handwritten_program *program, struct queue *queue,
                            const struct handwritten_call *call) {
    cl_int result;
    cl_kernel kernel = cl.CreateKernel(program->program, call->kernel, &result);
    TRY(cl_status(result, "load the kernel"));
    weft_status status = run_kernel(kernel, queue, call);
    cl.ReleaseKernel(kernel);
    return status;
}
