#include "jni/run.h"

#include "base/error.h"
#include "base/os/clock.h"
#include "jni/faults.h"
#include "jni/loan.h"
#include "jni/opencl.h"
#include "runtime/devices.h"
#include "runtime/trace.h"

/* Bytecode would be missing from a trace. */
unsigned program_facts(const struct program *program) {
    const struct kernel *kernel = program->kernel;
    if (!kernel)
        return 0;
    bool is_like_bytecode = !program->translated.differs_from_bytecode && !trace_begin();
    return HAS_PROGRAM | (is_like_bytecode ? IS_LIKE_BYTECODE : 0) |
           (program->has_assumptions ? HAS_ASSUMPTIONS : 0) |
           (kernel->prepared.traits.loops.depth ? HAS_LOOPS : 0);
}

static bool is_cpu(const struct device *device) {
    return device->backend && device->backend->shares_host_memory;
}

static bool keeps_copies(const struct binding *binding, bool ran_on_cpu) {
    for (size_t i = 0; i < binding->program->translated.image.parameter_count; i++) {
        const struct value *value = &binding->values[i];
        if (value->kind == VALUE_BUFFER && !(ran_on_cpu && buffer_lent_array(value->buffer)))
            return true;
    }
    return false;
}

static weft_status compile_once(struct binding *binding, const struct launch_request *request) {
    if (binding->program->has_run)
        return WEFT_OK;
    TRY(show_generated_opencl(binding->env, request));
    int64_t start = clock_nanoseconds();
    TRY(launch_compile(request));
    binding->compile_nanoseconds += clock_nanoseconds() - start;
    binding->program->has_run = true;
    return WEFT_OK;
}

weft_status run_binding(struct binding *binding, weft_range *range, struct device *device,
                        bool may_decline, unsigned *outcome) {
    const struct program *program = binding->program;
    struct kernel *kernel = program->kernel;
    if (binding->rows)
        TRY(device_find("cpu", &device));
    if (!kernel->prepared.traits.uses_groups && !program->has_local_arrays)
        range->group[0] = range->group[1] = range->group[2] = 0;
    struct host_access access = access_to_arrays(binding->env);
    struct launch_request request = {kernel, range, binding->values, device, &access};
    *outcome = program_facts(program);
    bool declines = may_decline && *outcome & IS_LIKE_BYTECODE && loan_is_unsafe(binding, range) &&
                    (is_cpu(device) || (!device->backend && launches_stay_on_cpu()));
    if (!declines) {
        TRY(compile_once(binding, &request));
        struct kernel_fault fault;
        weft_status status = launch_with_loan(binding, request, &fault);
        if (status == WEFT_ERROR_FAULT)
            throw_fault(binding->env, program, &fault);
        if (status != WEFT_OK && status != WEFT_CANCELLED)
            return status;
    }
    bool ran_on_cpu = declines || is_cpu(launch_last_device());
    *outcome |= (declines ? DECLINED : 0) | (ran_on_cpu ? RAN_ON_CPU : 0) |
                (keeps_copies(binding, ran_on_cpu) ? KEEPS_COPIES : 0);
    return WEFT_OK;
}
