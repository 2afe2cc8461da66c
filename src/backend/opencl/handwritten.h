/* OpenCL C that a user wrote. It runs as it is, with none of Weft's checks. */
#pragma once

#include "backend/opencl/device.h"
#include "ir/geometry.h"

struct handwritten_program {
    struct device *device;
    cl_program program;
};

enum handwritten_kind { HANDWRITTEN_SCALAR, HANDWRITTEN_BUFFER, HANDWRITTEN_LOCAL };

struct handwritten_argument {
    enum handwritten_kind kind;
    uint64_t size;  /* in bytes, of a scalar or of local memory */
    uint64_t value; /* a scalar's bits, or the address of an allocation's start, or 0 for null */
};

struct handwritten_call {
    const char *kernel;
    unsigned dimensions;
    struct geometry geometry; /* whose origin is not used */
    const struct handwritten_argument *arguments;
    unsigned argument_count;
};

/* Builds it for the OpenCL device that is most like `wanted`, which may be of any back end. */
weft_status handwritten_build(const struct device *wanted, const char *source,
                              struct handwritten_program *program);
void handwritten_release(struct handwritten_program *program);

/* Runs it to its end. The queue is one of the program's device. */
weft_status handwritten_run(const struct handwritten_program *program, struct queue *queue,
                            const struct handwritten_call *call);
