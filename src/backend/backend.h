/* What the runtime asks of a kind of device. A back end only allocates, copies, compiles and
 * launches; which bytes are current where is the runtime's business. Any thread may make any call,
 * but a queue serves one thread at a time. */
#pragma once

#include "ir/geometry.h"
#include "passes/pipeline.h"

#include <stdatomic.h>

/* The first member of a back end's own description of a device. It lasts as long as the process. */
struct device {
    const struct backend *backend;
    weft_device_info info;
    const char *target; /* names all that compile's output depends on, for the kernel cache */
    uint8_t uuid[16];   /* the same through every driver; all zeros if it is not known */
};

struct executable; /* loaded code */
struct queue;      /* work that happens in order */

/* Offsets may be added to it. In a back end that shares host memory it is a host address. */
typedef uint64_t device_address;

/* The first fault of a launch. Generated code writes this layout. */
struct fault {
    _Atomic int32_t raised; /* the item that changes it from 0 to 1 fills in the rest */
    int32_t site;
    int32_t item[3]; /* global ids */
    int32_t unused;
    int64_t index, length;
};

struct weft_progress {
    _Atomic int32_t pass;
    _Atomic bool cancelled;
};

/* Host memory that may move, such as a Java array, and is held still for about 10 ms at a time.
 * Both calls come on the launching thread; between them it neither compiles nor waits for a GPU. */
struct host_pinning {
    weft_status (*acquire)(void *context, uint64_t *slots); /* writes the current addresses */
    void (*release)(void *context);
    void *context;
};

enum { LOCAL_ALIGNMENT = 16 };

struct launch {
    struct executable *executable;
    struct geometry geometry;
    struct box box; /* the part of the range to run; not empty */
    /* The kernel function's arguments. A scalar's bits are in the low bytes of its slot. A local
     * buffer's address is its offset in the group's local memory, a multiple of LOCAL_ALIGNMENT. */
    uint64_t *slots;
    uint32_t slot_count;
    uint32_t local_bytes; /* a multiple of LOCAL_ALIGNMENT */
    int32_t first_pass, pass_count;
    int spare_threads; /* of the pool, to leave to other devices */
    bool may_linger;   /* if it is very short and cannot fault, `finish` need not wait for it */
    struct weft_progress *progress;     /* optional */
    const struct host_pinning *pinning; /* optional, and only where host memory is shared */
};

struct backend {
    const char *name;
    bool shares_host_memory;
    /* Optional: whether a thorough variant (passes/variant.h) might be faster than this one. */
    bool (*gains_from_thoroughness)(const struct prepared_kernel *, const struct variant *);

    /* 0, with no error, where there is no driver. */
    int (*count_devices)(void);
    /* Gives the same device each time. */
    weft_status (*open_device)(int ordinal, struct device **device);

    /* Turns a unit from specialize_kernel into code that can be stored and loaded later. */
    weft_status (*compile)(struct device *, struct unit *, const struct prepared_kernel *,
                           const struct variant *, struct bytes *code);
    weft_status (*load)(struct device *, const struct bytes *code, struct executable **);
    void (*unload)(struct device *, struct executable *);

    /* At least one byte, aligned to 256, with any contents. */
    weft_status (*allocate)(struct device *, uint64_t size, device_address *address);
    void (*release)(struct device *, device_address address, uint64_t size);

    /* Both are cheap enough for every launch. A queue is finished before it is closed. */
    weft_status (*open_queue)(struct device *, struct queue **);
    void (*close_queue)(struct queue *);

    /* An upload has read its source on return; a download has filled its destination. */
    weft_status (*upload)(struct queue *, device_address to, const void *from, uint64_t size);
    weft_status (*download)(struct queue *, void *to, device_address from, uint64_t size);
    weft_status (*clear)(struct queue *, device_address address, uint64_t size);
    /* Before a launch, names bytes that will probably be downloaded as soon as it has finished.
     * Null in a back end that has no use for that. */
    void (*expect_download)(struct queue *, device_address from, uint64_t size);

    /* May return before the work is done. Passes stop at a fault, or between two of them when
     * `progress` is cancelled, which gives WEFT_CANCELLED. */
    weft_status (*launch)(struct queue *, const struct launch *);
    /* Waits for the queue. After a fault it fills `fault` and returns WEFT_ERROR_FAULT, with no
     * message, and the queue is as new. Work that it leaves to linger still comes before all that
     * is asked of the device afterwards. */
    weft_status (*finish)(struct queue *, struct fault *fault);
    /* Waits for the work that lingers. Null in a back end where none does. */
    weft_status (*settle)(struct device *);
    /* If the latest launch lingered, starts an empty kernel and waits for it, which shows how much
     * of a launch's time is the waiting. Null where `settle` is. */
    weft_status (*ping)(struct device *);
};

extern const struct backend cpu_backend, cuda_backend, opencl_backend;
