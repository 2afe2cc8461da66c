#include "backend/cuda/stream.h"

#include "base/os/clock.h"
#include "base/os/threads.h"

#include <string.h>

enum {
    QUERY_NANOSECONDS = 50000,   /* between two looks for a failure */
    SPIN_NANOSECONDS = 10000000, /* after which the driver waits, as the program has told it to */
};

cu_result stream_create(struct stream *stream) {
    pthread_mutex_init(&stream->lock, NULL);
    CU_TRY(cu.create_stream(&stream->handle, CU_STREAM_NON_BLOCKING));
    return courier_load(&stream->courier);
}

void stream_destroy(struct stream *stream) {
    if (stream->courier.module)
        cu.unload_module(stream->courier.module);
    if (stream->handle)
        cu.destroy_stream(stream->handle);
    pthread_mutex_destroy(&stream->lock);
}

/* ---- Calls ---- */

/* Goes on after a failure, and returns the first. */
static cu_result start_held(struct stream *stream) {
    size_t count = stream->count;
    cu_result first = stream->failure;
    stream->count = 0;
    if (chains_replay(&stream->chains, stream->held, count, stream->handle))
        return first;
    for (const struct call *call = stream->held; call < stream->held + count; call++) {
        cu_result result = call_start(call, stream->handle);
        first = first ? first : result;
        if (result && call->function == stream->courier.function)
            stream->failure = result;
    }
    return first;
}

static cu_result make_room(struct stream *stream) {
    return stream->count == MOST_CALLS_IN_CHAIN ? start_held(stream) : CU_SUCCESS;
}

cu_result stream_call(struct stream *stream, const struct call *call) {
    pthread_mutex_lock(&stream->lock);
    cu_result result = make_room(stream);
    if (result == CU_SUCCESS)
        memcpy(&stream->held[stream->count++], call, call_bytes(call));
    pthread_mutex_unlock(&stream->lock);
    return result;
}

static cu_result hold_parcel(struct stream *stream, struct parcel parcel) {
    struct call *last = stream->count ? &stream->held[stream->count - 1] : NULL;
    if (last && last->function == stream->courier.function && courier_join(last, parcel))
        return CU_SUCCESS;
    CU_TRY(make_room(stream));
    courier_begin(&stream->courier, &stream->held[stream->count++], parcel);
    return CU_SUCCESS;
}

cu_result stream_carry(struct stream *stream, struct parcel parcel) {
    pthread_mutex_lock(&stream->lock);
    cu_result result = hold_parcel(stream, parcel);
    pthread_mutex_unlock(&stream->lock);
    return result;
}

bool stream_holds_calls(struct stream *stream) {
    pthread_mutex_lock(&stream->lock);
    bool holds = stream->count;
    pthread_mutex_unlock(&stream->lock);
    return holds;
}

cu_result stream_flush(struct stream *stream) {
    pthread_mutex_lock(&stream->lock);
    cu_result result = start_held(stream);
    pthread_mutex_unlock(&stream->lock);
    return result;
}

void stream_forget(struct stream *stream, cu_function function) {
    pthread_mutex_lock(&stream->lock);
    chains_forget(&stream->chains, function);
    pthread_mutex_unlock(&stream->lock);
}

/* ---- What flushes them ---- */

cu_result stream_upload(struct stream *stream, device_address to, const void *from, size_t size) {
    CU_TRY(stream_flush(stream));
    return cu.upload(to, from, size, stream->handle);
}

cu_result stream_download(struct stream *stream, void *to, device_address from, size_t size) {
    CU_TRY(stream_flush(stream));
    return cu.download(to, from, size, stream->handle);
}

cu_result stream_clear(struct stream *stream, device_address address, size_t size) {
    CU_TRY(stream_flush(stream));
    return cu.set_bytes(address, 0, size, stream->handle);
}

cu_result stream_wait(struct stream *stream) {
    cu_result flushed = stream_flush(stream), finished = cu.wait_for_stream(stream->handle);
    return flushed ? flushed : finished;
}

cu_result stream_ping(struct stream *stream) {
    struct call nothing;
    courier_begin(&stream->courier, &nothing, (struct parcel){0});
    CU_TRY(call_start(&nothing, stream->handle));
    return stream_wait(stream);
}

cu_result stream_await(struct stream *stream, const receipt *arrived) {
    for (int64_t start = clock_nanoseconds(), queried = start; !*arrived; processor_relax()) {
        int64_t now = clock_nanoseconds();
        if (now - start > SPIN_NANOSECONDS)
            return stream_wait(stream);
        if (now - queried > QUERY_NANOSECONDS) {
            if (cu.query_stream(stream->handle) != CU_ERROR_NOT_READY)
                return stream_wait(stream);
            queried = now;
        }
    }
    return CU_SUCCESS;
}
