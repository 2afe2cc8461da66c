/* Runs a kernel on values that a language's binding has resolved. */
#pragma once

#include "runtime/kernel.h"
#include "runtime/memory/buffer.h"

enum value_kind {
    VALUE_NULL,   /* a null array; also what a PARAMETER_LOCAL is given */
    VALUE_SCALAR, /* `bits` */
    VALUE_HOST,   /* implicit mode: `count` elements of the host array `handle` */
    VALUE_BUFFER, /* explicit mode: `buffer`, which knows its own count and element size */
    VALUE_LOCAL,  /* local memory: `count` elements, or as `group_divisor` says */
};

/* What one parameter is given. Its type is the binding's to check; its size is checked here. */
struct value {
    enum value_kind kind;
    bool constant; /* the launch is refused if the kernel may write to it */
    bool has_rows; /* it is a buffer of rows, for the CPU alone */
    union {
        uint64_t bits; /* of the parameter's type, in the low bytes */
        void *handle;
        weft_buffer *buffer;
        int64_t group_divisor; /* as in a weft_array */
    };
    int64_t count;
    size_t element_size; /* of what `count` counts, which need not be the parameter's elements */
};

struct launch_request {
    struct kernel *kernel;
    const weft_range *range;
    const struct value *values;       /* one for each of the image's parameters */
    struct device *device;            /* optional: replaces the range's */
    const struct host_access *access; /* optional: for host arrays and buffers alike */
};

struct kernel_fault {
    const struct site *site; /* in the kernel's image */
    enum site_kind kind;     /* the site's, or SITE_NULL where the array indexed was null */
    int32_t item[3];         /* global ids */
    int64_t index, length;
};

/* Returns when the launch has finished. With WEFT_ERROR_FAULT it fills `fault`, unless that is
 * null. As it ends it sets the range's progress to pass -1 and not cancelled. */
weft_status launch_run(const struct launch_request *request, struct kernel_fault *fault);

/* The real device or the split that ran this thread's latest launch, or null. */
struct device *launch_last_device(void);

/* Checks the request and compiles what it needs on the first device that it will use, but runs
 * nothing. */
weft_status launch_compile(const struct launch_request *request);

/* Returns `status`. If that is a failure, its reason now starts with the kernel's name. */
weft_status name_kernel(const struct kernel *kernel, weft_status status);
