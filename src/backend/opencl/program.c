#include "backend/opencl/program.h"

#include "backend/opencl/queue.h"
#include "base/error.h"
#include "base/numbers.h"
#include "base/os/guest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static weft_status add_build_log(weft_status status, const struct opencl_device *device,
                                 cl_program program) {
    size_t size = 0;
    cl.GetProgramBuildInfo(program, device->handle, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        cl.GetProgramBuildInfo(program, device->handle, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    if (log && *log)
        set_reason("%s:\n%s", weft_last_error(), log);
    free(log);
    return status;
}

struct build {
    cl_program program;
    cl_device_id device;
    const char *options;
    cl_int result;
};

static void run_compiler(void *argument) {
    struct build *build = argument;
    build->result = cl.BuildProgram(build->program, 1, &build->device, build->options, NULL, NULL);
}

weft_status opencl_build(struct opencl_device *device, const char *source, const char *options,
                         cl_program *built) {
    TRY(opencl_start(device));
    cl_int result;
    cl_program program = cl.CreateProgramWithSource(device->context, 1, &source, NULL, &result);
    TRY(cl_status(result, "take the kernel's source"));
    struct build build = {program, device->handle, options, CL_SUCCESS};
    guest_call(run_compiler, &build);
    if (build.result == CL_SUCCESS) {
        *built = program;
        return WEFT_OK;
    }
    weft_status status =
        add_build_log(cl_status(build.result, "build the kernel"), device, program);
    cl.ReleaseProgram(program);
    return status;
}

static weft_status check_needs(const struct opencl_device *device,
                               const struct source_program *program) {
    static const struct {
        enum opencl_feature feature;
        const char *name;
    } FEATURES[] = {
        {FEATURE_DOUBLES, "doubles"},
        {FEATURE_SUBNORMALS, "subnormal floats"},
        {FEATURE_ROUNDED_DIVISION, "correctly rounded float division and square roots"},
        {FEATURE_LONG_ATOMICS, "64-bit atomics"},
        {FEATURE_INDEPENDENT_ITEMS, "progress while another work item spins on an atomic"},
    };
    for (size_t i = 0; i < COUNT_OF(FEATURES); i++)
        if (program->needs & ~device->features & FEATURES[i].feature)
            return fail(WEFT_ERROR_DEVICE, "it needs %s, which %s (%s) lacks", FEATURES[i].name,
                        device->id, device->name);
    if (program->group_items > device->max_group_items)
        return fail(WEFT_ERROR_DEVICE, "it needs groups of %u items, and %s (%s) allows %zu",
                    program->group_items, device->id, device->name, device->max_group_items);
    return WEFT_OK;
}

static weft_status build_entry_point(struct opencl_device *device,
                                     const struct source_program *program,
                                     struct executable *executable) {
    bool is_cpu = !device->device.info.is_gpu;
    bool divides = program->needs & FEATURE_ROUNDED_DIVISION;
    bool spins = program->needs & FEATURE_INDEPENDENT_ITEMS;
    char options[192]; /* source/entry.c explains the macros */
    snprintf(options, sizeof options, "-cl-std=CL1.2 -w%s%s%s%s%s",
             divides ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
             device->takes_ptx ? " -D WEFT_PTX" : "",
             device->takes_ptx && spins ? " -D WEFT_GATHER_WARPS" : "",
             is_cpu && program->group_items ? " -D WEFT_HIDE_BRANCHES" : "",
             is_cpu ? " -D WEFT_HIDE_RANGES" : "");
    TRY(opencl_build(device, source_text(program), options, &executable->program));
    cl_int result;
    executable->entry = cl.CreateKernel(executable->program, SOURCE_ENTRY_NAME, &result);
    if (result == CL_SUCCESS)
        result = cl.GetKernelWorkGroupInfo(
            executable->entry, device->handle, CL_KERNEL_WORK_GROUP_SIZE,
            sizeof executable->max_group_items, &executable->max_group_items, NULL);
    TRY(cl_status(result, "load the kernel"));
    return program->table_bytes ? opencl_create_buffer(device, program->table_bytes,
                                                       source_tables(program), &executable->tables)
                                : WEFT_OK;
}

weft_status opencl_load(struct device *device, const struct bytes *code,
                        struct executable **loaded) {
    const struct source_program *program = (const struct source_program *)code->data;
    TRY(check_needs(opencl_device_of(device), program));
    struct executable *executable = calloc(1, sizeof *executable);
    if (!executable)
        return fail_out_of_memory();
    executable->group_items = program->group_items;
    executable->can_fault = program->can_fault;
    memcpy(executable->slots, program->slots, sizeof executable->slots);
    pthread_mutex_init(&executable->in_use, NULL);
    weft_status status = build_entry_point(opencl_device_of(device), program, executable);
    if (status == WEFT_OK)
        *loaded = executable;
    else
        opencl_unload(device, executable);
    return status;
}

void opencl_unload(struct device *device, struct executable *executable) {
    (void)device;
    if (executable->tables)
        cl.ReleaseMemObject(executable->tables);
    if (executable->entry)
        cl.ReleaseKernel(executable->entry);
    if (executable->program)
        cl.ReleaseProgram(executable->program);
    pthread_mutex_destroy(&executable->in_use);
    free(executable);
}
