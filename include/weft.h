/* Weft: run a data-parallel kernel, written as ordinary C, on CPU vector lanes or on a GPU.
 *
 * Every call may be made from any thread. A call that fails returns a status other than WEFT_OK
 * and leaves its reason in weft_last_error(). */
#ifndef WEFT_H
#define WEFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <weft/arguments.h>
#include <weft/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

#define WEFT_STATUS_LIST(X)                                                                        \
    X(WEFT_OK)                                                                                     \
    X(WEFT_CANCELLED)      /* weft_cancel skipped some passes; the results so far are delivered */ \
    X(WEFT_ERROR_ARGUMENT) /* a wrong count, type or pointer */                                    \
    X(WEFT_ERROR_RANGE)    /* a negative or overflowing range, or groups that do not divide it */  \
    X(WEFT_ERROR_KERNEL)   /* not a kernel, or one that cannot be compiled */                      \
    X(WEFT_ERROR_DEVICE)   /* an unknown, absent or failing device */                              \
    X(WEFT_ERROR_MEMORY)   /* no memory on the host or the device */                               \
    X(WEFT_ERROR_LIMIT)    /* a documented limit was passed */                                     \
    X(WEFT_ERROR_FAULT)    /* a work item failed a check, and the launch stopped */

#define WEFT_ENUMERATOR_(name) name,
typedef enum weft_status { WEFT_STATUS_LIST(WEFT_ENUMERATOR_) } weft_status;

/* The reason for this thread's latest failure, valid until its next one. Never null. */
const char *weft_last_error(void);

/* ---- Ranges ---- */

/* Lets other threads follow and cancel a launch's passes. It serves one launch at a time. */
typedef struct weft_progress weft_progress;

/* The work items of a launch, and how to run them. Start from weft_range(). */
typedef struct weft_range {
    int64_t size[3];         /* items in each dimension; 1 in unused ones */
    int64_t origin[3];       /* the first global id */
    int64_t group[3];        /* items in a group; all 0 lets Weft choose */
    int64_t passes;          /* how many times the range runs */
    const char *device;      /* spelled as in WEFT_DEVICE, which null stands for */
    weft_progress *progress; /* optional */
} weft_range;

static inline weft_range weft_range_(int64_t x, int64_t y, int64_t z) {
    weft_range range = {{x, y, z}, {0, 0, 0}, {0, 0, 0}, 1, NULL, NULL};
    return range;
}

static inline weft_range weft_origin_(weft_range range, int64_t x, int64_t y, int64_t z) {
    range.origin[0] = x;
    range.origin[1] = y;
    range.origin[2] = z;
    return range;
}

static inline weft_range weft_groups_(weft_range range, int64_t x, int64_t y, int64_t z) {
    range.group[0] = x;
    range.group[1] = y;
    range.group[2] = z;
    return range;
}

#define WEFT_XYZ_(x, y, z, ...) (int64_t)(x), (int64_t)(y), (int64_t)(z)
/* With more than three numbers, the compiler reports the long name as undeclared. */
#define WEFT_SEVENTH_(a, b, c, d, e, f, g, ...) g
#define WEFT_UP_TO_THREE_(function, ...)                                                           \
    (WEFT_SEVENTH_(__VA_ARGS__, weft_ranges_have_at_most_three_dimensions,                         \
                   weft_ranges_have_at_most_three_dimensions,                                      \
                   weft_ranges_have_at_most_three_dimensions, function, function, function, 0))

/* Each takes one to three numbers: weft_groups(weft_range(width, height), 16, 16). */
#define weft_range(...) WEFT_UP_TO_THREE_(weft_range_, __VA_ARGS__)(WEFT_XYZ_(__VA_ARGS__, 1, 1, 1))
#define weft_origin(range, ...)                                                                    \
    WEFT_UP_TO_THREE_(weft_origin_, __VA_ARGS__)(range, WEFT_XYZ_(__VA_ARGS__, 0, 0, 0))
#define weft_groups(range, ...)                                                                    \
    WEFT_UP_TO_THREE_(weft_groups_, __VA_ARGS__)(range, WEFT_XYZ_(__VA_ARGS__, 1, 1, 1))

static inline weft_range weft_passes(weft_range range, int64_t passes) {
    range.passes = passes;
    return range;
}

static inline weft_range weft_on(weft_range range, const char *device) {
    range.device = device;
    return range;
}

/* ---- Launching ---- */

typedef void (*weft_kernel)(void);

/* Runs `kernel` once for each item and pass of `range`, and returns when it has finished. A
 * GPU may leave a very short launch queued, ahead of whatever needs its results. */
weft_status weft_launch(weft_kernel kernel, const weft_range *range, const weft_argument *arguments,
                        size_t count);

/* weft_run(kernel, range, arguments...) is weft_launch with each argument tagged by its type. An
 * argument is a number, a weft_array, a weft_buffer *, a struct or NULL. */
#define weft_run(kernel, ...) WEFT_RUN_(kernel, __VA_ARGS__)

/* Has the compiler refuse a number in place of the range. */
static inline weft_status weft_run_(weft_kernel kernel, weft_range range,
                                    const weft_argument *arguments, size_t count) {
    return weft_launch(kernel, &range, arguments, count);
}

/* The device that ran this thread's latest launch, as WEFT_DEVICE spells it; "" before the first.
 * The string lasts as long as the process. */
const char *weft_last_device(void);

weft_status weft_progress_create(weft_progress **progress);
void weft_progress_free(weft_progress *progress);
/* The pass that is running, or -1 when none is. */
int weft_current_pass(const weft_progress *progress);
/* Lets the running pass finish, or else the next launch's first, and skips the rest. A launch
 * clears the request as it ends. */
void weft_cancel(weft_progress *progress);

/* ---- Explicit transfers ---- */

/* Makes a buffer that starts with the contents of `host`. From then on only put and get move data
 * between the two. The host array must outlive the buffer. */
weft_status weft_buffer_create(weft_array host, weft_buffer **buffer);
/* Makes a buffer of zeros with no host array: weft_scratch_create(weft_elements(int, n), &b). */
weft_status weft_scratch_create(weft_array elements, weft_buffer **buffer);
/* Accepts null. No launch may be using the buffer. */
void weft_buffer_free(weft_buffer *buffer);

/* Each has copied when it returns. Offsets and counts are in elements. */
weft_status weft_put(weft_buffer *buffer);
weft_status weft_get(weft_buffer *buffer);
weft_status weft_put_part(weft_buffer *buffer, int64_t offset, int64_t count);
weft_status weft_get_part(weft_buffer *buffer, int64_t offset, int64_t count);

/* ---- Devices ---- */

typedef struct weft_device_info {
    const char *id;   /* as WEFT_DEVICE spells it: "cpu", "cuda:0" */
    const char *name; /* the model; both strings last as long as the process */
    bool is_gpu;
    int compute_units; /* threads or multiprocessors */
    uint64_t memory_bytes;
} weft_device_info;

/* Device 0 is the CPU. Counting starts the drivers that are installed. */
int weft_device_count(void);
weft_status weft_device_describe(int index, weft_device_info *info);

/* Totals since the process started. */
typedef struct weft_statistics {
    uint64_t compilations;     /* kernel variants compiled to a device's code */
    uint64_t disk_cache_hits;  /* variants found on disk instead */
    uint64_t bytes_uploaded;   /* copied from host arrays to a GPU, or to a buffer */
    uint64_t bytes_downloaded; /* and back */
} weft_statistics;

weft_statistics weft_get_statistics(void);

/* ---- The kernel cache ---- */

typedef struct weft_cache_info {
    char folder[4096]; /* "" if the environment names none */
    uint64_t kernels;  /* compiled variants */
    uint64_t bytes;    /* that they take on disk, with the libraries that weft.jar has unpacked */
    uint64_t limit_bytes;
} weft_cache_info;

weft_status weft_cache_describe(weft_cache_info *info);
/* Removes Weft's files from the folder, and no others. Running programs are not disturbed. */
weft_status weft_cache_clear(void);

/* ---- For the code that `weft cc` generates ---- */

/* Ties a host function to its kernel image. Neither reads the image, which must stay in place. */
void weft_register_kernel(weft_kernel kernel, const void *image, size_t size);
void weft_unregister_kernel(weft_kernel kernel, const void *image);

#ifdef __cplusplus
}
#if __cplusplus >= 201103L
#include <weft/templates.h>
#endif
#endif

#endif
