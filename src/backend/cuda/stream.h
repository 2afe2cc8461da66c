/* A stream of the driver's, which holds back calls of kernels so that they go as one chain.
 * Whatever else is asked of it flushes them first. It has one user, but any thread may flush it,
 * wait for it, or have it forget a function. The GPU's context is current during these calls. */
#pragma once

#include "backend/cuda/courier.h"

#include <pthread.h>

struct stream {
    cu_stream handle;
    struct courier courier;
    pthread_mutex_t lock; /* for what follows */
    /* The courier's. It stands for good, since twins would be wrong about the device's memory. */
    cu_result failure;
    size_t count;
    struct call held[MOST_CALLS_IN_CHAIN];
    struct chains chains;
};

/* It starts as all zeros. A stream that has been used is never destroyed. */
cu_result stream_create(struct stream *stream);
void stream_destroy(struct stream *stream);

/* These may be held back, and a failure be reported later. */
cu_result stream_call(struct stream *stream, const struct call *call);
cu_result stream_carry(struct stream *stream, struct parcel parcel);

bool stream_holds_calls(struct stream *stream);
cu_result stream_flush(struct stream *stream);
void stream_forget(struct stream *stream, cu_function function);

/* By the copy engines, with pinned memory. */
cu_result stream_upload(struct stream *stream, device_address to, const void *from, size_t size);
cu_result stream_download(struct stream *stream, void *to, device_address from, size_t size);
cu_result stream_clear(struct stream *stream, device_address address, size_t size);

cu_result stream_wait(struct stream *stream);
/* Waits as well, for a kernel that does nothing. */
cu_result stream_ping(struct stream *stream);
/* Waits for a share of a parcel that has been flushed, and so for all calls before the parcel's. */
cu_result stream_await(struct stream *stream, const receipt *arrived);
