/* Whichever call of the CUDA driver fails, each launch ends in the right result or an error, and no
 * memory is lost. */
#include "support/lazy_cuda.h"

#include "backend/cuda/launch.h"
#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { MOST_BYTES = SMALL_COPY_BYTES + 100 };
enum { IN_SLOT, OUT_SLOT, SIZE_SLOT };

static void run_copy(const uint64_t *words) {
    const uint64_t *slots = words + ENTRY_SLOTS;
    memcpy((void *)slots[OUT_SLOT], (void *)slots[IN_SLOT], slots[SIZE_SLOT]);
}

static struct cu_function copier = {run_copy};
static struct gpu gpu;
static uint64_t slots[LAZY_KERNEL_SLOTS];
static char in[MOST_BYTES], out[MOST_BYTES];

static weft_status copy_on(struct queue *queue) {
    struct executable executable = {.entry = &copier,
                                    .traits = {.global_slots = {1 << IN_SLOT | 1 << OUT_SLOT},
                                               .written_slots = {1 << OUT_SLOT}}};
    struct launch launch = {.executable = &executable,
                            .box.end = {1, 1, 1},
                            .slots = slots,
                            .slot_count = LAZY_KERNEL_SLOTS,
                            .pass_count = 6};
    weft_status status = cuda_backend.upload(queue, slots[IN_SLOT], in, slots[SIZE_SLOT]);
    cuda_backend.expect_download(queue, slots[OUT_SLOT], slots[SIZE_SLOT]);
    if (status == WEFT_OK)
        status = cuda_backend.launch(queue, &launch);
    weft_status finished = cuda_backend.finish(queue, &(struct fault){0});
    TRY(status);
    TRY(finished);
    return cuda_backend.download(queue, out, slots[OUT_SLOT], slots[SIZE_SLOT]);
}

/* Enough to get a twin and a graph. The input changes in every other one. */
static int count_failed_rounds(void) {
    int failures = 0;
    for (int round = 0; round < 12; round++) {
        struct queue *queue;
        memset(in, 1 + round / 2, sizeof in);
        memset(out, 0, sizeof out);
        weft_status status = cuda_backend.open_queue(&gpu.device, &queue);
        if (status == WEFT_OK) {
            status = copy_on(queue);
            cuda_backend.close_queue(queue);
        }
        if (status == WEFT_OK)
            assert_int_equal(memcmp(in, out, slots[SIZE_SLOT]), 0);
        else
            assert_non_null(strstr(weft_last_error(), "CUDA cannot"));
        failures += status != WEFT_OK;
    }
    return failures;
}

/* The back end keeps its queue for good. */
static void free_queue(struct queue *queue) {
    gpu_queues_forget(&gpu, &copier);
    cu.wait_for_stream(queue->stream.handle);
    void *blocks[] = {(void *)queue->stopped, queue->fault, queue->staging.small,
                      queue->staging.ring, queue->staging.fetches.area};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        if (blocks[i])
            cu.release_pinned(blocks[i]);
    free(queue);
}

/* Returns how many rounds failed, or -1 if there was no such call. */
static int fail_call(int call, size_t size) {
    gpu = (struct gpu){.device.info.compute_units = 1,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .context = (cu_context)&gpu};
    lazy_cuda_start();
    slots[SIZE_SLOT] = size;
    for (int slot = IN_SLOT; slot <= OUT_SLOT; slot++)
        assert_int_equal(cuda_backend.allocate(&gpu.device, size, &slots[slot]), WEFT_OK);
    lazy_cuda.fail_after = call;
    int failures = count_failed_rounds();
    bool was_injected = !lazy_cuda.fail_after;
    lazy_cuda.fail_after = 0;
    free_queue(gpu.queues);
    gpu.lingering = NULL;
    for (int slot = IN_SLOT; slot <= OUT_SLOT; slot++)
        cuda_backend.release(&gpu.device, slots[slot], size);
    assert_int_equal(lazy_cuda.live_blocks + lazy_cuda.live_graphs + lazy_cuda.live_replays, 0);
    assert_true(was_injected || !failures);
    return was_injected ? failures : -1;
}

static void each_call_fails_in_turn(void **state __attribute__((unused))) {
    const size_t sizes[] = {100, MOST_BYTES};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        int survived = 0, recovered = 0;
        for (int call = 1, failures; (failures = fail_call(call, sizes[s])) >= 0; call++) {
            survived += failures == 0;
            recovered += failures == 1;
        }
        assert_true(survived >= 10);
        assert_true(recovered >= 20);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_call_fails_in_turn)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
