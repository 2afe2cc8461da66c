/* A kernel that copies between pinned host memory and the GPU's. Unlike the GPU's copy engines, it
 * can go in one chain with a user's kernel, and it tells the host of each share that has arrived.
 * But it would wait for other streams' kernels, so it serves only a GPU's sole queue. */
#pragma once

#include "backend/cuda/chains.h"

enum { COURIER_ALIGNMENT = 16, COURIER_SHARE_BYTES = 16 * 1024, MOST_PARCELS = 8 };

/* A share sets its own, in pinned memory, when it has arrived. */
typedef _Atomic uint32_t receipt;

/* The GPU reaches pinned memory by the host's addresses. The kernel reads this layout. */
struct parcel {
    device_address to, from; /* equal modulo COURIER_ALIGNMENT */
    uint64_t size;
    receipt *receipts; /* for a download; null for an upload */
};

struct courier {
    cu_module module;
    cu_function function;
};

/* The GPU's context is current. After a failure, the module may still need unloading. */
cu_result courier_load(struct courier *courier);

/* Makes a call that carries this parcel. */
void courier_begin(const struct courier *courier, struct call *call, struct parcel parcel);
/* Adds one to such a call, unless it is full, or the parcel has to follow those that it has. */
bool courier_join(struct call *call, struct parcel parcel);
