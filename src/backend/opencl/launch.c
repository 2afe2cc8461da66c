#include "backend/opencl/launch.h"

#include "backend/gpu/batches.h"
#include "backend/gpu/grid.h"
#include "backend/opencl/program.h"
#include "backend/opencl/queue.h"
#include "backend/opencl/regions.h"
#include "base/error.h"
#include "base/numbers.h"
#include "base/os/guest.h"

#include <string.h>

enum { ROW_ITEMS = 64 };

struct run {
    struct queue *queue;
    const struct launch *launch;
    struct block_shape shape;
    size_t work_group[3];
};

static bool shape_fits(struct block_shape shape, const struct opencl_device *device,
                       size_t most_items) {
    for (int d = 0; d < 3; d++)
        if ((size_t)shape.items[d] > device->max_group_extents[d])
            return false;
    return (size_t)shape.items[0] * shape.items[1] * shape.items[2] <= most_items;
}

/* A CPU driver compiles a kernel anew for each shape of work-group, so it gets only two. */
static struct block_shape choose_shape(const struct opencl_device *device,
                                       const struct launch *launch) {
    const struct box *box = &launch->box;
    size_t most_items = MIN(device->max_group_items, launch->executable->max_group_items);
    if (device->device.info.is_gpu) {
        struct block_shape shape = fastest_block_shape(box, device->device.info.compute_units);
        if (shape_fits(shape, device, most_items))
            return shape;
    }
    int32_t row = (int32_t)MIN(most_items, ROW_ITEMS);
    struct block_shape column = {{1, row, 1}};
    bool is_column = box->end[0] - box->begin[0] < row / 4 && box->end[1] - box->begin[1] > row;
    return is_column && shape_fits(column, device, most_items) ? column
                                                               : (struct block_shape){{row, 1, 1}};
}

static struct run start_run(struct queue *queue, const struct launch *launch) {
    struct run run = {queue, launch, .work_group = {launch->executable->group_items, 1, 1}};
    if (launch->executable->group_items) {
        memcpy(run.shape.items, launch->geometry.group, sizeof run.shape.items);
        return run;
    }
    run.shape = choose_shape(queue->device, launch);
    for (int d = 0; d < 3; d++)
        run.work_group[d] = (size_t)run.shape.items[d];
    return run;
}

static cl_int set_triple(cl_kernel entry, cl_uint parameter, const int32_t values[3]) {
    int32_t padded[4] = {values[0], values[1], values[2]};
    return cl.SetKernelArg(entry, parameter, sizeof padded, padded);
}

static cl_int set_arguments(const struct run *run) {
    const struct launch *launch = run->launch;
    const struct executable *executable = launch->executable;
    cl_kernel entry = executable->entry;
    CL_TRY(cl_set_buffer(entry, SOURCE_FAULT, run->queue->fault));
    CL_TRY(cl_set_buffer(entry, SOURCE_TABLES, executable->tables));
    CL_TRY(cl.SetKernelArg(entry, SOURCE_LOCAL, MAX(launch->local_bytes, LOCAL_ALIGNMENT), NULL));
    CL_TRY(cl.SetKernelArg(entry, SOURCE_LOCAL_BYTES, sizeof(int32_t), &launch->local_bytes));
    CL_TRY(set_triple(entry, SOURCE_SIZE, launch->geometry.size));
    CL_TRY(set_triple(entry, SOURCE_ORIGIN, launch->geometry.origin));
    cl_uint parameter = SOURCE_SLOTS;
    for (uint32_t i = 0; i < launch->slot_count; i++) {
        size_t size = executable->slots[i];
        if (size == SLOT_BUFFER) {
            CL_TRY(cl_set_buffer(entry, parameter++, region_buffer(launch->slots[i])));
            size = sizeof(device_address);
        }
        if (size != SLOT_UNUSED)
            CL_TRY(cl.SetKernelArg(entry, parameter++, size, &launch->slots[i]));
    }
    return CL_SUCCESS;
}

static cl_int queue_pass(const struct run *run, int32_t pass) {
    const struct box *box = &run->launch->box;
    cl_kernel entry = run->launch->executable->entry;
    CL_TRY(cl.SetKernelArg(entry, SOURCE_PASS, sizeof pass, &pass));
    struct grid grid = first_grid(box, run->shape);
    do {
        size_t items[3];
        for (int d = 0; d < 3; d++)
            items[d] = grid.blocks[d] * run->work_group[d];
        CL_TRY(set_triple(entry, SOURCE_BEGIN, grid.box.begin));
        CL_TRY(set_triple(entry, SOURCE_END, grid.box.end));
        CL_TRY(opencl_queue_kernel(run->queue, entry, 3, items, run->work_group));
    } while (next_grid(box, run->shape, &grid));
    return CL_SUCCESS;
}

static weft_status issue_batch(void *context, int32_t first, int32_t count) {
    const struct run *run = context;
    struct executable *executable = run->launch->executable;
    run->queue->may_fault |= executable->can_fault;
    pthread_mutex_lock(&executable->in_use);
    cl_int result = set_arguments(run);
    for (int32_t i = 0; i < count && result == CL_SUCCESS; i++)
        result = queue_pass(run, first + i);
    pthread_mutex_unlock(&executable->in_use);
    if (result == CL_SUCCESS)
        result = cl.Flush(run->queue->commands);
    return cl_status(result, "launch the kernel");
}

static weft_status wait_for_batch(void *context, bool *has_faulted) {
    const struct run *run = context;
    struct fault fault;
    TRY(opencl_queue_wait(run->queue, &fault));
    *has_faulted = fault.raised;
    return WEFT_OK;
}

weft_status opencl_launch(struct queue *queue, const struct launch *launch) {
    TRY(opencl_check_local_memory(queue->device, launch->local_bytes));
    struct run run = start_run(queue, launch);
    struct batcher batcher = {issue_batch, wait_for_batch, &run, 1};
    if (launch->executable->has_run)
        return run_batches(launch, &batcher);

    /* A driver may finish compiling, on a thread of its own, only when the kernel first runs. */
    guest_visit_begin();
    weft_status status = run_batches(launch, &batcher);
    launch->executable->has_run = cl.Finish(queue->commands) == CL_SUCCESS && status == WEFT_OK;
    guest_visit_end();
    return status;
}
