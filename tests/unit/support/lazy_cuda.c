#include "lazy_cuda.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

#define UNUSED __attribute__((unused))

struct lazy_cuda lazy_cuda;

size_t random_below(size_t limit) {
    static unsigned seed;
    return (size_t)rand_r(&seed) % limit;
}

static cu_result maybe_fail(void) {
    if (!lazy_cuda.fail_after)
        return CU_SUCCESS;
    return --lazy_cuda.fail_after ? CU_SUCCESS : CU_ERROR_OUT_OF_MEMORY;
}

/* ---- Streams ---- */

enum { MOST_WAITING = 8192, KERNEL_WORDS = ENTRY_SLOTS + LAZY_KERNEL_SLOTS };

/* A kernel, or else a copy, or else a clearing. */
struct operation {
    cu_function kernel;
    uint64_t words[KERNEL_WORDS];
    void *to;
    const void *from;
    size_t size;
};

struct cu_stream {
    size_t queued, done;
    struct operation ring[MOST_WAITING];
};

struct cu_event {
    cu_stream stream;
    size_t position;
};

static struct cu_stream streams[2];
static struct cu_event events[64];
static size_t stream_count, event_count;

static cu_result enqueue(cu_stream stream, struct operation operation) {
    if (stream->queued - stream->done == MOST_WAITING)
        abort();
    stream->ring[stream->queued++ % MOST_WAITING] = operation;
    lazy_cuda.waiting++;
    return CU_SUCCESS;
}

static void advance(cu_stream stream, size_t position) {
    for (; stream->done < position; stream->done++, lazy_cuda.waiting--) {
        const struct operation *next = &stream->ring[stream->done % MOST_WAITING];
        if (next->kernel)
            next->kernel->run(next->words);
        else if (next->from)
            memcpy(next->to, next->from, next->size);
        else
            memset(next->to, 0, next->size);
    }
}

static cu_result create_stream(cu_stream *stream, unsigned flags UNUSED) {
    CU_TRY(stream_count < COUNT_OF(streams) ? maybe_fail() : CU_ERROR_OUT_OF_MEMORY);
    *stream = &streams[stream_count++];
    (*stream)->queued = (*stream)->done = 0;
    return CU_SUCCESS;
}

static cu_result destroy_stream(cu_stream stream UNUSED) {
    stream_count--;
    return CU_SUCCESS;
}

static cu_result wait_for_stream(cu_stream stream) {
    advance(stream, stream->queued);
    return maybe_fail();
}

static cu_result query_stream(cu_stream stream) {
    size_t steps = 1 + random_below(2 * (stream->queued - stream->done) + 1);
    advance(stream, MIN(stream->done + steps, stream->queued));
    return stream->done < stream->queued ? CU_ERROR_NOT_READY : CU_SUCCESS;
}

static cu_result create_event(cu_event *event, unsigned flags UNUSED) {
    CU_TRY(event_count < COUNT_OF(events) ? maybe_fail() : CU_ERROR_OUT_OF_MEMORY);
    *event = &events[event_count++];
    (*event)->stream = NULL;
    return CU_SUCCESS;
}

static cu_result record_event(cu_event event, cu_stream stream) {
    CU_TRY(maybe_fail());
    *event = (struct cu_event){stream, stream->queued};
    return CU_SUCCESS;
}

static cu_result wait_for_event(cu_event event) {
    if (event->stream)
        advance(event->stream, event->position);
    return maybe_fail();
}

/* ---- Memory ---- */

static cu_result allocate_pinned(void **memory, size_t size, unsigned flags UNUSED) {
    CU_TRY(maybe_fail());
    if (posix_memalign(memory, 256, size))
        abort();
    lazy_cuda.live_blocks++;
    return CU_SUCCESS;
}

static cu_result release_pinned(void *memory) {
    free(memory);
    lazy_cuda.live_blocks--;
    return CU_SUCCESS;
}

static cu_result allocate(device_address *address, size_t size) {
    return allocate_pinned((void **)address, size, 0);
}

static cu_result release(device_address address) {
    if (lazy_cuda.waiting)
        abort();
    return release_pinned((void *)address);
}

static cu_result copy(void *to, device_address from, size_t size, cu_stream stream) {
    return enqueue(stream, (struct operation){.to = to, .from = (void *)from, .size = size});
}

static cu_result download(void *to, device_address from, size_t size, cu_stream stream) {
    CU_TRY(maybe_fail());
    return copy(to, from, size, stream);
}

static cu_result upload(device_address to, const void *from, size_t size, cu_stream stream) {
    lazy_cuda.bytes_uploaded += size;
    return download((void *)to, (uintptr_t)from, size, stream);
}

static cu_result set_bytes(device_address to, unsigned char zero UNUSED, size_t size,
                           cu_stream stream) {
    return download((void *)to, 0, size, stream);
}

/* ---- Kernels ---- */

static struct cu_function courier;

/* A kernel with its arguments, as the driver keeps them. */
struct cu_node {
    cu_function function;
    unsigned parcel_count;
    union {
        uint64_t words[KERNEL_WORDS];
        struct parcel parcels[MOST_PARCELS];
    };
};

static struct cu_node keep(cu_function function, unsigned grid_height, void **parameters) {
    struct cu_node node = {.function = function, .parcel_count = grid_height};
    if (function == &courier)
        memcpy(node.parcels, parameters[0], grid_height * sizeof *node.parcels);
    for (size_t i = 0; function != &courier && i < KERNEL_WORDS; i++)
        node.words[i] = *(uint64_t *)parameters[i];
    return node;
}

static void carry(cu_stream stream, struct parcel parcel) {
    static const uint32_t ARRIVED = 1;
    if ((parcel.to - parcel.from) % COURIER_ALIGNMENT)
        abort();
    lazy_cuda.bytes_uploaded += parcel.receipts ? 0 : parcel.size;
    for (size_t at = 0; at < parcel.size; at += COURIER_SHARE_BYTES) {
        copy((char *)parcel.to + at, parcel.from + at, MIN(parcel.size - at, COURIER_SHARE_BYTES),
             stream);
        if (parcel.receipts)
            copy((void *)parcel.receipts++, (uintptr_t)&ARRIVED, sizeof ARRIVED, stream);
    }
}

/* The courier takes its last parcel first. */
static cu_result start(cu_stream stream, const struct cu_node *node) {
    if (node->function != &courier) {
        struct operation operation = {.kernel = node->function};
        memcpy(operation.words, node->words, sizeof node->words);
        return enqueue(stream, operation);
    }
    for (size_t i = node->parcel_count; i-- > 0;)
        carry(stream, node->parcels[i]);
    return CU_SUCCESS;
}

static cu_result launch(cu_function function, unsigned x UNUSED, unsigned y, unsigned z UNUSED,
                        unsigned width UNUSED, unsigned height UNUSED, unsigned depth UNUSED,
                        unsigned shared UNUSED, cu_stream stream, void **parameters,
                        void **extra UNUSED) {
    CU_TRY(maybe_fail());
    struct cu_node node = keep(function, y, parameters);
    lazy_cuda.calls++;
    return start(stream, &node);
}

static cu_result load_module(cu_module *module, const void *text, unsigned count UNUSED,
                             int *options UNUSED, void **values UNUSED) {
    CU_TRY(maybe_fail());
    *module = (cu_module)text;
    return CU_SUCCESS;
}

static cu_result get_function(cu_function *function, cu_module module UNUSED,
                              const char *name UNUSED) {
    CU_TRY(maybe_fail());
    *function = &courier;
    return CU_SUCCESS;
}

static cu_result unload_module(cu_module module UNUSED) {
    return CU_SUCCESS;
}

/* ---- Graphs, each of which is its own replay ---- */

struct cu_graph {
    size_t count;
    struct cu_node nodes[MOST_CALLS_IN_CHAIN];
};

static cu_result create_graph(cu_graph *graph, unsigned flags UNUSED) {
    CU_TRY(maybe_fail());
    *graph = calloc(1, sizeof **graph);
    lazy_cuda.live_graphs++;
    return CU_SUCCESS;
}

static cu_result destroy_graph(cu_graph graph) {
    free(graph);
    lazy_cuda.live_graphs--;
    return CU_SUCCESS;
}

static cu_result add_kernel_node(cu_node *node, cu_graph graph, const cu_node *after, size_t count,
                                 const struct cu_kernel_call *call) {
    CU_TRY(maybe_fail());
    *node = &graph->nodes[graph->count++];
    if (*node != graph->nodes && (count != 1 || *after != *node - 1))
        abort();
    **node = keep(call->function, call->grid[1], call->parameters);
    return CU_SUCCESS;
}

static cu_result create_replay(cu_replay *replay, cu_graph graph, unsigned long long flags UNUSED) {
    CU_TRY(maybe_fail());
    if (lazy_cuda.refuses_graphs)
        return CU_ERROR_OUT_OF_MEMORY;
    *replay = (cu_replay)graph;
    lazy_cuda.live_replays++;
    return CU_SUCCESS;
}

static cu_result set_kernel_node(cu_replay replay UNUSED, cu_node node,
                                 const struct cu_kernel_call *call) {
    CU_TRY(maybe_fail());
    if (call->function != node->function)
        abort();
    *node = keep(call->function, call->grid[1], call->parameters);
    return CU_SUCCESS;
}

static cu_result destroy_replay(cu_replay replay UNUSED) {
    lazy_cuda.live_replays--;
    return CU_SUCCESS;
}

static cu_result launch_replay(cu_replay replay, cu_stream stream) {
    CU_TRY(maybe_fail());
    cu_graph graph = (cu_graph)replay;
    for (size_t i = 0; i < graph->count; i++, lazy_cuda.calls_replayed++)
        CU_TRY(start(stream, &graph->nodes[i]));
    return CU_SUCCESS;
}

/* ---- The rest ---- */

static cu_result describe_error(cu_result result UNUSED, const char **text) {
    *text = "refused";
    return CU_SUCCESS;
}

static cu_result push_context(cu_context context UNUSED) {
    return CU_SUCCESS;
}

static cu_result pop_context(cu_context *context UNUSED) {
    return CU_SUCCESS;
}

void lazy_cuda_start(void) {
    stream_count = event_count = 0;
    cu = (struct cu_driver){
        .describe_error = describe_error,
        .push_context = push_context,
        .pop_context = pop_context,
        .load_module = load_module,
        .unload_module = unload_module,
        .get_function = get_function,
        .allocate = allocate,
        .release = release,
        .allocate_pinned = allocate_pinned,
        .release_pinned = release_pinned,
        .upload = upload,
        .download = download,
        .set_bytes = set_bytes,
        .create_stream = create_stream,
        .destroy_stream = destroy_stream,
        .wait_for_stream = wait_for_stream,
        .query_stream = query_stream,
        .create_event = create_event,
        .record_event = record_event,
        .wait_for_event = wait_for_event,
        .launch = launch,
        .create_graph = create_graph,
        .destroy_graph = destroy_graph,
        .add_kernel_node = add_kernel_node,
        .create_replay = create_replay,
        .set_kernel_node = set_kernel_node,
        .destroy_replay = destroy_replay,
        .launch_replay = launch_replay,
    };
}
