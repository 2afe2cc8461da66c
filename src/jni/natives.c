/* The methods of the Java class Native, which documents them. */
#include "base/error.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/pool.h"
#include "front/jvm/descriptor.h"
#include "jni/binding.h"
#include "jni/constant_pool.h"
#include "jni/export.h"
#include "jni/host.h"
#include "jni/opencl.h"
#include "jni/run.h"
#include "runtime/auto/candidates.h"
#include "runtime/devices.h"

/* Every native method is static, and few have a use for their class. */
#define STATIC_METHOD JNIEnv *env __attribute__((unused)), jclass class __attribute__((unused))

/* ---- Devices ---- */

static jobject describe_device(JNIEnv *env, weft_status status, const struct device *device) {
    throw_failure(env, status);
    jstring id = status == WEFT_OK ? JNI(NewStringUTF, device->info.id) : NULL;
    jstring name = id ? new_string(env, device->info.name) : NULL;
    return name ? JNI(NewObject, java.device, java.new_device, to_handle(device), id, name,
                      device->info.is_gpu, device->info.compute_units,
                      (jlong)device->info.memory_bytes)
                : NULL;
}

static jobject find_device(STATIC_METHOD, jstring string) {
    const char *name = string ? JNI(GetStringUTFChars, string, NULL) : NULL;
    if (string && !name)
        return NULL;
    struct device *device = NULL;
    weft_status status = device_find(name, &device);
    if (name)
        JNI(ReleaseStringUTFChars, string, name);
    return describe_device(env, status, device);
}

static jobject device_numbered(STATIC_METHOD, jint index) {
    struct device *device = NULL;
    weft_status status = device_at(index, &device);
    return describe_device(env, status, device);
}

static jlong last_device(STATIC_METHOD) {
    return to_handle(launch_last_device());
}

static jobject device_of(STATIC_METHOD, jlong device) {
    return describe_device(env, WEFT_OK, from_handle(device));
}

static jboolean are_one_card(STATIC_METHOD, jlong first, jlong second) {
    return same_card(from_handle(first), from_handle(second));
}

static jboolean offer_to_gpus(STATIC_METHOD, jlong nanoseconds) {
    return automatic_has_gpus(nanoseconds);
}

static jint device_count(STATIC_METHOD) {
    return weft_device_count();
}

static jint thread_count(STATIC_METHOD) {
    return pool_thread_count();
}

static jlong compilations(STATIC_METHOD) {
    weft_statistics statistics = weft_get_statistics();
    return (jlong)(statistics.compilations + statistics.disk_cache_hits);
}

static void log_text(STATIC_METHOD, jstring string) {
    const char *line = log_enabled() ? JNI(GetStringUTFChars, string, NULL) : NULL;
    if (line) {
        log_line("%s", line);
        JNI(ReleaseStringUTFChars, string, line);
    }
}

/* ---- Entry points ---- */

static jlong create_entry(STATIC_METHOD) {
    return to_handle(entry_create());
}

static void free_entry(STATIC_METHOD, jlong entry) {
    entry_free(env, from_handle(entry));
}

static void translate(STATIC_METHOD, jlong entry, jstring string, jobject schema, jint version,
                      jboolean has_rows_in_place, jobject kernel) {
    const char *name = JNI(GetStringUTFChars, string, NULL);
    if (!name)
        return;
    struct layout layout = {version, has_rows_in_place};
    weft_status status = entry_translate(env, from_handle(entry), name, schema, layout, kernel);
    JNI(ReleaseStringUTFChars, string, name);
    throw_failure(env, status);
}

static weft_status export(struct binding *binding, struct instance *instance, jstring string) {
    JNIEnv *env = binding->env;
    TRY(binding_set_values(binding, instance, false));
    const char *stem = JNI(GetStringUTFChars, string, NULL);
    if (!stem)
        return check_pending(env);
    weft_status status = export_binding(binding, stem);
    JNI(ReleaseStringUTFChars, string, stem);
    return status;
}

static void keep_lines(STATIC_METHOD) {
    host_keep_lines();
}

static jobject allocate(STATIC_METHOD, jclass type) {
    return JNI(AllocObject, type);
}

static jobject describe(STATIC_METHOD, jlong instance, jlong entry, jint version,
                        jboolean has_rows_in_place, jobject kernel, jobject pools, jstring stem) {
    struct layout layout = {version, has_rows_in_place};
    struct binding binding;
    jobject needs = NULL;
    weft_status status =
        binding_open(env, from_handle(entry), layout, kernel, pools, false, &binding);
    if (status == WEFT_OK && binding.program)
        status = binding_describe(&binding, &needs);
    if (status == WEFT_OK && binding.program && stem)
        status = export(&binding, from_handle(instance), stem);
    throw_failure(env, status);
    binding_close(&binding);
    return needs;
}

static jlong launch(STATIC_METHOD, jlong handle, jlong entry, jint version,
                    jboolean has_rows_in_place, jobject kernel, jobject pools, jlong device, jint x,
                    jint y, jint z, jint group_x, jint group_y, jint group_z, jint passes,
                    jboolean is_explicit, jboolean may_decline) {
    struct instance *instance = from_handle(handle);
    weft_range range = {.size = {x, y, z},
                        .group = {group_x, group_y, group_z},
                        .passes = passes,
                        .progress = &instance->progress};
    struct layout layout = {version, has_rows_in_place};
    struct binding binding;
    unsigned outcome = 0;
    weft_status status =
        binding_open(env, from_handle(entry), layout, kernel, pools, is_explicit, &binding);
    if (status == WEFT_OK && binding.program)
        status = binding_set_values(&binding, instance, is_explicit);
    if (status == WEFT_OK && binding.program)
        status = run_binding(&binding, &range, from_handle(device), may_decline, &outcome);
    throw_failure(env, status);
    binding_close(&binding);
    return binding.compile_nanoseconds << OUTCOME_BITS | outcome;
}

static jint facts_of_program(STATIC_METHOD, jlong entry, jint version, jboolean has_rows_in_place,
                             jobject kernel, jobject pools) {
    struct layout layout = {version, has_rows_in_place};
    const struct program *program =
        find_current_program(env, from_handle(entry), layout, kernel, pools);
    return program ? (jint)program_facts(program) : 0;
}

/* ---- Instances ---- */

static jlong create_instance(STATIC_METHOD) {
    return to_handle(instance_create());
}

static void free_instance(STATIC_METHOD, jlong instance) {
    instance_free(env, from_handle(instance));
}

static void clear(STATIC_METHOD, jlong instance) {
    instance_clear(env, from_handle(instance));
}

static void copy(STATIC_METHOD, jlong instance, jboolean to_device, jarray array, jint offset,
                 jint count) {
    throw_failure(env, instance_copy(env, from_handle(instance), to_device ? UPLOAD : DOWNLOAD,
                                     array, offset, count));
}

static void forget(STATIC_METHOD, jlong instance, jarray array) {
    instance_forget(env, from_handle(instance), array);
}

static void fetch_all(STATIC_METHOD, jlong instance) {
    throw_failure(env, instance_fetch_all(env, from_handle(instance)));
}

static jboolean read_scratch(STATIC_METHOD, jlong instance, jobject field, jarray contents) {
    uint64_t key = path_key(0, JNI(FromReflectedField, field));
    bool found = false;
    throw_failure(env, instance_read_scratch(env, from_handle(instance), key, contents, &found));
    return found;
}

static void write_scratch(STATIC_METHOD, jlong instance, jobject field, jarray contents,
                          jchar type) {
    uint64_t key = path_key(0, JNI(FromReflectedField, field));
    throw_failure(env, instance_write_scratch(env, from_handle(instance), key, contents,
                                              primitive_size((char)type)));
}

static jint current_pass(STATIC_METHOD, jlong handle) {
    struct instance *instance = from_handle(handle);
    return weft_current_pass(&instance->progress);
}

static void set_cancelled(STATIC_METHOD, jlong handle, jboolean is_cancelled) {
    struct instance *instance = from_handle(handle);
    instance->progress.cancelled = is_cancelled;
}

/* ---- What Java's own reflection may not touch ---- */

static jobjectArray methods_named(STATIC_METHOD, jclass type) {
    return methods_named_by(env, type);
}

static jlong read_number(STATIC_METHOD, jobject field, jchar type, jboolean is_static,
                         jobject holder) {
    return (jlong)field_read(env, holder, JNI(FromReflectedField, field), (char)type, is_static)
        .bits;
}

static jobject read_reference(STATIC_METHOD, jobject field, jobject holder) {
    return field_read(env, holder, JNI(FromReflectedField, field), 'L', false).object;
}

static void write_number(STATIC_METHOD, jobject field, jchar type, jboolean is_static,
                         jobject holder, jlong bits) {
    field_write(env, holder, JNI(FromReflectedField, field), (char)type, is_static, (uint64_t)bits);
}

#define ENGINE(name) "L" ENGINE_PACKAGE name ";"

static const JNINativeMethod METHODS[] = {
    {"findDevice", "(" STRING ")" ENGINE("EngineDevice"), find_device},
    {"deviceNumbered", "(I)" ENGINE("EngineDevice"), device_numbered},
    {"lastDevice", "()J", last_device},
    {"deviceOf", "(J)" ENGINE("EngineDevice"), device_of},
    {"areOneCard", "(JJ)Z", are_one_card},
    {"offerToGpus", "(J)Z", offer_to_gpus},
    {"deviceCount", "()I", device_count},
    {"threadCount", "()I", thread_count},
    {"compilations", "()J", compilations},
    {"log", "(" STRING ")V", log_text},
    {"createEntry", "()J", create_entry},
    {"freeEntry", "(J)V", free_entry},
    {"translate", "(J" STRING ENGINE("Schema") "IZ" OBJECT ")V", translate},
    {"describe", "(JJIZ" OBJECT ENGINE("Pools") STRING ")" ENGINE("EngineKernel$Needs"), describe},
    {"keepLines", "()V", keep_lines},
    {"allocate", "(Ljava/lang/Class;)" OBJECT, allocate},
    {"launch", "(JJIZ" OBJECT ENGINE("Pools") "JIIIIIIIZZ)J", launch},
    {"programFacts", "(JIZ" OBJECT ENGINE("Pools") ")I", facts_of_program},
    {"createInstance", "()J", create_instance},
    {"freeInstance", "(J)V", free_instance},
    {"clear", "(J)V", clear},
    {"copy", "(JZ" OBJECT "II)V", copy},
    {"forget", "(J" OBJECT ")V", forget},
    {"fetchAll", "(J)V", fetch_all},
    {"readScratch", "(J" FIELD OBJECT ")Z", read_scratch},
    {"writeScratch", "(J" FIELD OBJECT "C)V", write_scratch},
    {"currentPass", "(J)I", current_pass},
    {"setCancelled", "(JZ)V", set_cancelled},
    {"buildOpenCL", "(J[B)J", build_opencl},
    {"freeOpenCL", "(J)V", free_opencl},
    {"runOpenCL", "(J" STRING "[I[J[" OBJECT ")V", run_opencl},
    {"methodsNamedBy", "(" CLASS ")[" OBJECT, methods_named},
    {"readNumber", "(" FIELD "CZ" OBJECT ")J", read_number},
    {"readReference", "(" FIELD OBJECT ")" OBJECT, read_reference},
    {"writeNumber", "(" FIELD "CZ" OBJECT "J)V", write_number},
};

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved) {
    (void)reserved;
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) != JNI_OK || !java_look_up(env))
        return JNI_ERR;
    jclass class = JNI(FindClass, ENGINE_PACKAGE "Native");
    if (!class || JNI(RegisterNatives, class, METHODS, COUNT_OF(METHODS)) != JNI_OK)
        return JNI_ERR;
    return JNI_VERSION_1_8;
}
