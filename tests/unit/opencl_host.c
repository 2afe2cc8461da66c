/* The OpenCL back end's dealings with its driver and its process: devices that lack something,
 * calls that fail, and signal handlers. It runs on the first OpenCL device. */
#include "backend/opencl/queue.h"
#include "backend/opencl/source/source.h"
#include "base/numbers.h"
#include "runtime/memory/device_memory.h"
#include "support/c_kernels.h"
#include "support/move_kernel.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS = 64 };

static const char SOURCE[] =
    "#include <math.h>\n"
    "#define ID weft_global_id(0)\n"
    "static const int $table\xc3\xa9[] = {3, 1, 4, 1, 5, 9, 2, 6};\n"
    "WEFT_KERNEL void plain(long *secret) { secret[ID] = $table\xc3\xa9[secret[ID]]; }\n"
    "WEFT_KERNEL void doubles(long *a) { a[ID] = a[ID] * 0.3; }\n"
    "WEFT_KERNEL void floats(long *a) { a[ID] = a[ID] * 0.3f; }\n"
    "WEFT_KERNEL void roots(long *a) { a[ID] = sqrtf(a[ID]); }\n"
    "WEFT_KERNEL void atomics(long *a) { weft_atomic_inc(a); }\n"
    "WEFT_KERNEL void spins(int *a) { while (weft_atomic_exchange(a, 1)); weft_atomic_store(a, 0); "
    "}\n"
    "WEFT_KERNEL void meets(long *a) { WEFT_LOCAL long s[9]; s[1] = 1; weft_barrier(); *a = *s; "
    "}\n";

static const char *const NAMES[] = {"plain",   "doubles", "floats", "roots",
                                    "atomics", "spins",   "meets"};
enum { PLAIN, DOUBLES, FLOATS, ROOTS, ATOMICS, SPINS, MEETS };

static struct kernel *kernels[COUNT_OF(NAMES)];
static int64_t cells[ITEMS];

static weft_status create_in_unit(struct unit *unit, void *context __attribute__((unused))) {
    image_list images = compile_c_kernels(unit, SOURCE);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        assert_ok(kernel_create(find_image(&images, NAMES[i]), &kernels[i]));
    return WEFT_OK;
}

static int create_kernels(void **state __attribute__((unused))) {
    return unit_run(create_in_unit, NULL);
}

static int free_kernels(void **state __attribute__((unused))) {
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        kernel_free(kernels[i]);
    return 0;
}

static struct opencl_device *first_device(void) {
    struct device *device;
    assert_ok(opencl_open(0, &device));
    return opencl_device_of(device);
}

static weft_status run(struct kernel *kernel) {
    for (int i = 0; i < ITEMS; i++)
        cells[i] = i % 8;
    weft_range range = weft_on(weft_groups(weft_range(ITEMS), ITEMS), "opencl");
    struct value value = {VALUE_HOST, .handle = cells, .count = ITEMS, .element_size = 8};
    return launch_run(&(struct launch_request){kernel, &range, &value, NULL, NULL}, NULL);
}

/* ---- The process ---- */

static void ignore(int number __attribute__((unused))) {
}

TEST(signal_handlers_stay_as_they_were) {
    struct sigaction before[NSIG] = {0}, after = {0};
    stack_t stack_before, stack_after;
    signal(SIGTERM, ignore);
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);
    sigaltstack(NULL, &stack_before);
    if (opencl_count() == 0)
        exit(77); /* which skips the whole program */
    assert_ok(run(kernels[PLAIN]));
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &after) == 0)
            assert_ptr_equal(after.sa_handler, before[number].sa_handler);
    sigaltstack(NULL, &stack_after);
    assert_ptr_equal(stack_after.ss_sp, stack_before.ss_sp);
    signal(SIGTERM, SIG_DFL);
}

static weft_status write_plain(struct unit *unit, void *code) {
    struct variant variant = {0};
    assert_ok(specialize_kernel(unit, &kernels[PLAIN]->prepared, &variant));
    return source_compile(unit, &kernels[PLAIN]->prepared, &variant, false, code);
}

TEST(no_name_of_the_users_is_in_the_source) {
    struct bytes code;
    assert_ok(unit_run(write_plain, &code));
    const char *text = source_text((const struct source_program *)code.data);
    assert_non_null(strstr(text, SOURCE_ENTRY_NAME));
    assert_null(strstr(text, "plain"));
    assert_null(strstr(text, "secret"));
    assert_null(strpbrk(text, "$\xc3"));
    free(code.data);
}

/* ---- Devices that lack something ---- */

static void assert_refused(int kernel, const char *reason) {
    assert_int_equal(run(kernels[kernel]), WEFT_ERROR_DEVICE);
    if (!strstr(weft_last_error(), reason) || !strstr(weft_last_error(), "opencl:0"))
        fail_msg("%s", weft_last_error());
}

TEST(a_device_refuses_only_what_it_lacks) {
    static const struct {
        int kernel;
        enum opencl_feature feature;
        const char *reason;
    } CASES[] = {
        {DOUBLES, FEATURE_DOUBLES, "doubles"},
        {FLOATS, FEATURE_SUBNORMALS, "subnormal"},
        {ROOTS, FEATURE_ROUNDED_DIVISION, "correctly rounded"},
        {ATOMICS, FEATURE_LONG_ATOMICS, "64-bit atomics"},
        {SPINS, FEATURE_INDEPENDENT_ITEMS, "spins"},
    };
    struct opencl_device *device = first_device();
    unsigned features = device->features;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        device->features = features & ~CASES[i].feature;
        assert_refused(CASES[i].kernel, CASES[i].reason);
    }
    device->features = FEATURE_SUBNORMALS;
    assert_ok(run(kernels[FLOATS]));
    assert_int_equal(cells[7], 2);
    device->features = features;
}

TEST(a_device_refuses_groups_that_do_not_fit) {
    struct opencl_device *device = first_device();
    size_t items = device->max_group_items;
    cl_ulong bytes = device->local_bytes;
    device->max_group_items = ITEMS / 2;
    assert_refused(MEETS, "groups of 64 items");
    assert_ok(run(kernels[PLAIN]));
    device->max_group_items = items;
    device->local_bytes = 64;
    assert_refused(MEETS, "bytes of local memory");
    device->local_bytes = bytes;
}

/* ---- Calls that fail ---- */

static struct cl_driver real;
static int calls_until_failure, live_objects;

static bool fails_now(void) {
    return --calls_until_failure == 0;
}

#define FAILING(name, parameters, arguments)                                                       \
    static cl_int failing_##name parameters {                                                      \
        return fails_now() ? CL_OUT_OF_RESOURCES : real.name arguments;                            \
    }
#define CREATING(type, name, parameters, arguments)                                                \
    static type failing_##name parameters {                                                        \
        *result = CL_OUT_OF_HOST_MEMORY;                                                           \
        type object = fails_now() ? NULL : real.name arguments;                                    \
        live_objects += object != NULL;                                                            \
        return object;                                                                             \
    }
#define RELEASING(type, name)                                                                      \
    static cl_int failing_##name(type object) {                                                    \
        live_objects--;                                                                            \
        return real.name(object);                                                                  \
    }
#define EVENTS cl_uint n, const cl_event *after, cl_event *event

CREATING(cl_mem, CreateBuffer, (cl_context c, cl_mem_flags f, size_t s, void *p, cl_int *result),
         (c, f, s, p, result))
CREATING(cl_program, CreateProgramWithSource,
         (cl_context c, cl_uint n, const char **s, const size_t *l, cl_int *result),
         (c, n, s, l, result))
CREATING(cl_kernel, CreateKernel, (cl_program p, const char *s, cl_int *result), (p, s, result))
CREATING(cl_command_queue, CreateCommandQueue,
         (cl_context c, cl_device_id d, cl_command_queue_properties p, cl_int *result),
         (c, d, p, result))
RELEASING(cl_mem, ReleaseMemObject)
RELEASING(cl_program, ReleaseProgram)
RELEASING(cl_kernel, ReleaseKernel)
RELEASING(cl_command_queue, ReleaseCommandQueue)
FAILING(BuildProgram,
        (cl_program p, cl_uint n, const cl_device_id *d, const char *o,
         void (*notify)(cl_program, void *), void *u),
        (p, n, d, o, notify, u))
FAILING(EnqueueWriteBuffer,
        (cl_command_queue q, cl_mem m, cl_bool b, size_t o, size_t s, const void *p, EVENTS),
        (q, m, b, o, s, p, n, after, event))
FAILING(EnqueueReadBuffer,
        (cl_command_queue q, cl_mem m, cl_bool b, size_t o, size_t s, void *p, EVENTS),
        (q, m, b, o, s, p, n, after, event))
FAILING(EnqueueFillBuffer,
        (cl_command_queue q, cl_mem m, const void *p, size_t z, size_t o, size_t s, EVENTS),
        (q, m, p, z, o, s, n, after, event))
FAILING(EnqueueNDRangeKernel,
        (cl_command_queue q, cl_kernel k, cl_uint d, const size_t *o, const size_t *g,
         const size_t *l, EVENTS),
        (q, k, d, o, g, l, n, after, event))

static cl_int failing_WaitForEvents(cl_uint count, const cl_event *events) {
    return fails_now() ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                       : real.WaitForEvents(count, events);
}

// clang-format off
#define FAILING_FUNCTIONS(X)                                                                       \
    X(CreateBuffer) X(CreateProgramWithSource) X(CreateKernel) X(CreateCommandQueue)               \
    X(ReleaseMemObject) X(ReleaseProgram) X(ReleaseKernel) X(ReleaseCommandQueue) X(BuildProgram)  \
    X(EnqueueWriteBuffer) X(EnqueueReadBuffer) X(EnqueueFillBuffer) X(EnqueueNDRangeKernel)      \
    X(WaitForEvents)
// clang-format on

static size_t latest_row;

static cl_int note_row(cl_command_queue q, cl_kernel k, cl_uint d, const size_t *o, const size_t *g,
                       const size_t *group, EVENTS) {
    latest_row = group[0];
    return real.EnqueueNDRangeKernel(q, k, d, o, g, group, n, after, event);
}

static cl_int allow_few_items(cl_kernel k, cl_device_id d, cl_kernel_work_group_info what,
                              size_t size, void *value, size_t *written) {
    cl_int result = real.GetKernelWorkGroupInfo(k, d, what, size, value, written);
    if (what == CL_KERNEL_WORK_GROUP_SIZE)
        *(size_t *)value = ITEMS / 4;
    return result;
}

TEST(work_groups_keep_to_the_kernels_own_limit) {
    struct kernel *kernel;
    assert_ok(kernel_create(&kernels[PLAIN]->image, &kernel));
    real = cl;
    cl.EnqueueNDRangeKernel = note_row;
    cl.GetKernelWorkGroupInfo = allow_few_items;
    assert_ok(run(kernel));
    cl = real;
    assert_int_equal(latest_row, ITEMS / 4);
    assert_int_equal(cells[ITEMS - 3], 9);
    kernel_free(kernel);
}

/* So that each round makes the same calls. A queue that may hold a fault is not kept. */
static void release_all_that_is_kept(struct opencl_device *device) {
    release_spare_blocks(&device->device);
    for (struct queue *queue; device->idle_queues; opencl_queue_close(queue)) {
        assert_ok(opencl_queue_open(&device->device, &queue));
        queue->may_fault = true;
    }
}

TEST(each_call_may_fail_with_no_leak) {
    struct opencl_device *device = first_device();
    release_all_that_is_kept(device);
    real = cl;
#define REPLACE(name) cl.name = failing_##name;
    FAILING_FUNCTIONS(REPLACE)
    int errors = 0, kernels_broken_off = 0;
    for (int call = 1; calls_until_failure <= 0; call++) {
        struct kernel *kernel;
        assert_ok(kernel_create(&kernels[PLAIN]->image, &kernel));
        calls_until_failure = call;
        if (run(kernel) == WEFT_OK) {
            assert_int_equal(cells[ITEMS - 3], 9);
        } else {
            assert_true(strstr(weft_last_error(), "OpenCL cannot") ||
                        strstr(weft_last_error(), "out of memory on opencl"));
            errors++;
            kernels_broken_off += strstr(weft_last_error(), "broke off") != NULL;
        }
        kernel_free(kernel);
        release_all_that_is_kept(device);
        assert_int_equal(live_objects, 0);
    }
    cl = real;
    assert_in_range(errors, 9, 20);
    assert_int_equal(kernels_broken_off, 1);
}

int main(void) {
    setenv("WEFT_CACHE_DIR", "/dev/null", true); /* or a failed load would only be tried again */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signal_handlers_stay_as_they_were), /* first, as the driver starts */
        cmocka_unit_test(no_name_of_the_users_is_in_the_source),
        cmocka_unit_test(a_device_refuses_only_what_it_lacks),
        cmocka_unit_test(a_device_refuses_groups_that_do_not_fit),
        cmocka_unit_test(work_groups_keep_to_the_kernels_own_limit),
        cmocka_unit_test(each_call_may_fail_with_no_leak),
    };
    return cmocka_run_group_tests(tests, create_kernels, free_kernels);
}
