#include "jni/opencl.h"

#include "backend/opencl/handwritten.h"
#include "backend/opencl/source/source.h"
#include "base/error.h"
#include "jni/instance.h"
#include "runtime/memory/device_memory.h"
#include "runtime/plan.h"
#include "runtime/range.h"

#include <stdlib.h>

/* ---- Generated source ---- */

struct showing {
    struct plan plan;
    struct bytes code;
};

static weft_status write_source(struct unit *unit, void *context) {
    struct showing *showing = context;
    const struct prepared_kernel *kernel = &showing->plan.request->kernel->prepared;
    TRY(specialize_kernel(unit, kernel, &showing->plan.variant));
    return source_compile(unit, kernel, &showing->plan.variant, false, &showing->code);
}

static bool source_is_wanted(JNIEnv *env) {
    jclass config = JNI(FindClass, "com/aparapi/Config");
    jfieldID flag = config ? JNI(GetStaticFieldID, config, "enableShowGeneratedOpenCL", "Z") : NULL;
    return flag && JNI(GetStaticBooleanField, config, flag);
}

static void print(JNIEnv *env, const char *text) {
    jclass class = JNI(FindClass, ENGINE_PACKAGE "OpenCLProgram");
    jmethodID show = class ? JNI(GetStaticMethodID, class, "show", "(" STRING ")V") : NULL;
    jstring string = show ? new_string(env, text) : NULL;
    if (string)
        JNI(CallStaticVoidMethod, class, show, string);
}

weft_status show_generated_opencl(JNIEnv *env, const struct launch_request *request) {
    if (source_is_wanted(env)) {
        struct showing showing;
        TRY(plan_launch(request, &showing.plan));
        TRY(unit_run(write_source, &showing));
        print(env, source_text((const struct source_program *)showing.code.data));
        free(showing.code.data);
    }
    return check_pending(env);
}

/* ---- Hand-written source ---- */

jlong build_opencl(JNIEnv *env, jclass class __attribute__((unused)), jlong device,
                   jbyteArray source) {
    jsize length = JNI(GetArrayLength, source);
    char *text = calloc((size_t)length + 1, 1);
    struct handwritten_program *program = malloc(sizeof *program);
    if (text)
        JNI(GetByteArrayRegion, source, 0, length, (jbyte *)text);
    weft_status status = text && program ? handwritten_build(from_handle(device), text, program)
                                         : fail_out_of_memory();
    free(text);
    if (status == WEFT_OK)
        return to_handle(program);
    free(program);
    throw_failure(env, status);
    return 0;
}

void free_opencl(JNIEnv *env __attribute__((unused)), jclass class __attribute__((unused)),
                 jlong program) {
    handwritten_release(from_handle(program));
    free(from_handle(program));
}

/* In the order of OpenCLProgram.Passing. */
enum passing { PASSING_VALUE, PASSING_LOCAL, PASSING_IN, PASSING_IN_OUT };

/* A Java method has no more parameters than this. */
enum { MAX_ARGUMENTS = 255 };

struct given_argument {
    jlong passing, size, bits;
};

/* An array that is given twice has one block. */
struct moved_array {
    jarray array;
    uint64_t size;
    bool comes_back;
    struct block block;
};

struct invocation {
    JNIEnv *env;
    struct device_queue queue;
    struct handwritten_argument arguments[MAX_ARGUMENTS];
    struct moved_array arrays[MAX_ARGUMENTS];
    size_t array_count;
};

static weft_status move_array(const struct invocation *invocation, struct moved_array *moved,
                              enum direction direction) {
    struct host_access access = access_to_arrays(invocation->env);
    return host_copy(invocation->queue, direction, (struct host_array){&access, &moved->array},
                     moved->block.address, (struct extent){0, moved->size});
}

/* Even an array that is only written goes up, so that what the kernel skips comes back unchanged.
 */
static weft_status place_array(struct invocation *invocation, jarray array,
                               const struct given_argument *given, device_address *address) {
    JNIEnv *env = invocation->env;
    struct moved_array *moved = invocation->arrays, *end = moved + invocation->array_count;
    while (moved < end && !JNI(IsSameObject, moved->array, array))
        moved++;
    if (moved == end) {
        *moved = (struct moved_array){.array = array, .size = (uint64_t)given->size};
        TRY(block_allocate(invocation->queue.device, moved->size, &moved->block));
        invocation->array_count++;
        TRY(move_array(invocation, moved, UPLOAD));
    }
    moved->comes_back |= given->passing == PASSING_IN_OUT;
    *address = moved->block.address;
    return WEFT_OK;
}

static weft_status read_argument(struct invocation *invocation, jlongArray layout,
                                 jobjectArray arrays, jsize index) {
    JNIEnv *env = invocation->env;
    jlong words[3];
    JNI(GetLongArrayRegion, layout, 3 * index, 3, words);
    TRY(check_pending(env));
    struct given_argument given = {words[0], words[1], words[2]};
    struct handwritten_argument *argument = &invocation->arguments[index];
    *argument = (struct handwritten_argument){HANDWRITTEN_BUFFER, given.size, given.bits};
    if (given.passing == PASSING_VALUE || given.passing == PASSING_LOCAL) {
        argument->kind = given.passing == PASSING_VALUE ? HANDWRITTEN_SCALAR : HANDWRITTEN_LOCAL;
        return WEFT_OK;
    }
    jarray array = JNI(GetObjectArrayElement, arrays, index);
    TRY(check_pending(env));
    return array ? place_array(invocation, array, &given, &argument->value) : WEFT_OK;
}

static weft_status move_and_run(struct invocation *invocation,
                                const struct handwritten_program *program,
                                const struct handwritten_call *call, jlongArray layout,
                                jobjectArray arrays) {
    for (unsigned i = 0; i < call->argument_count; i++)
        TRY(read_argument(invocation, layout, arrays, (jsize)i));
    TRY(handwritten_run(program, invocation->queue.queue, call));
    for (size_t i = 0; i < invocation->array_count; i++)
        if (invocation->arrays[i].comes_back)
            TRY(move_array(invocation, &invocation->arrays[i], DOWNLOAD));
    return WEFT_OK;
}

static weft_status invoke(JNIEnv *env, const struct handwritten_program *program,
                          const char *kernel, jintArray shape, jlongArray layout,
                          jobjectArray arrays) {
    jint n[7];
    JNI(GetIntArrayRegion, shape, 0, 7, n);
    TRY(check_pending(env));
    weft_range range = {.size = {n[1], n[2], n[3]}, .group = {n[4], n[5], n[6]}, .passes = 1};
    struct invocation invocation = {.env = env};
    struct handwritten_call call = {.kernel = kernel,
                                    .dimensions = (unsigned)n[0],
                                    .arguments = invocation.arguments,
                                    .argument_count = (unsigned)JNI(GetArrayLength, arrays)};
    TRY(range_check(&range, &call.geometry));
    if (range_is_empty(&range))
        return WEFT_OK;
    if (JNI(EnsureLocalCapacity, (jint)call.argument_count + 1) != JNI_OK)
        return fail_out_of_memory();
    TRY(queue_open(program->device, &invocation.queue));
    weft_status status =
        queue_close(invocation.queue, move_and_run(&invocation, program, &call, layout, arrays));
    for (size_t i = 0; i < invocation.array_count; i++)
        block_free(invocation.arrays[i].block);
    return status;
}

void run_opencl(JNIEnv *env, jclass class __attribute__((unused)), jlong program, jstring kernel,
                jintArray range, jlongArray layout, jobjectArray arrays) {
    const char *name = JNI(GetStringUTFChars, kernel, NULL);
    if (!name)
        return;
    weft_status status = invoke(env, from_handle(program), name, range, layout, arrays);
    JNI(ReleaseStringUTFChars, kernel, name);
    throw_failure(env, status);
}
