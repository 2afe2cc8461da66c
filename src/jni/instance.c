#include "jni/instance.h"

#include "base/error.h"
#include "runtime/devices.h"
#include "runtime/progress.h"

#include <stdlib.h>

struct resident {
    struct resident *next;
    jarray array; /* global. Null for scratch, but while its contents are being copied. */
    weft_buffer *buffer;
    size_t holders;
    bool ahead; /* the device has results that have not been fetched */
};

struct holding {
    struct holding *next;
    uint64_t key;
    struct resident *resident; /* null while the path leads to no array */
};

static void *pin(void *context, void *handle) {
    JNIEnv *env = context;
    return JNI(GetPrimitiveArrayCritical, *(jarray *)handle, NULL);
}

static void unpin(void *context, void *handle, void *address, bool written) {
    JNIEnv *env = context;
    JNI(ReleasePrimitiveArrayCritical, *(jarray *)handle, address, written ? 0 : JNI_ABORT);
}

struct host_access access_to_arrays(JNIEnv *env) {
    return (struct host_access){pin, unpin, (void *)env};
}

struct instance *instance_create(void) {
    struct instance *instance = calloc(1, sizeof *instance);
    if (instance)
        progress_reset(&instance->progress);
    return instance;
}

/* ---- Holding ---- */

static void hold(struct holding *holding, struct resident *resident) {
    if (holding->resident)
        holding->resident->holders--;
    holding->resident = resident;
    if (resident)
        resident->holders++;
}

void instance_sweep(JNIEnv *env, struct instance *instance) {
    for (struct resident **link = &instance->residents, *resident; (resident = *link);) {
        if (resident->holders) {
            link = &resident->next;
            continue;
        }
        *link = resident->next;
        weft_buffer_free(resident->buffer);
        if (resident->array)
            JNI(DeleteGlobalRef, resident->array);
        free(resident);
    }
}

void instance_clear(JNIEnv *env, struct instance *instance) {
    for (struct holding *holding; (holding = instance->holdings);) {
        instance->holdings = holding->next;
        hold(holding, NULL);
        free(holding);
    }
    instance_sweep(env, instance);
}

void instance_free(JNIEnv *env, struct instance *instance) {
    instance_clear(env, instance);
    free(instance);
}

static weft_status find_holding(struct instance *instance, uint64_t key, struct holding **found) {
    for (*found = instance->holdings; *found; *found = (*found)->next)
        if ((*found)->key == key)
            return WEFT_OK;
    *found = malloc(sizeof **found);
    if (!*found)
        return fail_out_of_memory();
    **found = (struct holding){instance->holdings, key, NULL};
    instance->holdings = *found;
    return WEFT_OK;
}

static struct resident *find_resident(JNIEnv *env, const struct instance *instance, jarray array) {
    struct resident *resident = instance->residents;
    while (resident && !JNI(IsSameObject, resident->array, array))
        resident = resident->next;
    return resident;
}

/* On failure, the next sweep frees what was made. */
static weft_status add_resident(JNIEnv *env, struct instance *instance, enum buffer_origin origin,
                                jarray array, weft_array elements, struct resident **added) {
    struct resident *resident = *added = calloc(1, sizeof *resident);
    if (!resident)
        return fail_out_of_memory();
    resident->next = instance->residents;
    instance->residents = resident;
    resident->array = array ? JNI(NewGlobalRef, array) : NULL;
    if (array && !resident->array)
        return fail_out_of_memory();
    struct device *device = NULL;
    if (origin == BUFFER_COPIED)
        TRY(device_find("cpu", &device));
    struct host_access access = access_to_arrays(env);
    elements.data = &resident->array;
    return buffer_create(origin, elements, device, &access, &resident->buffer);
}

static weft_status copy(JNIEnv *env, struct resident *resident, enum direction direction,
                        int64_t offset, int64_t count) {
    struct host_access access = access_to_arrays(env);
    TRY(direction == UPLOAD ? buffer_put(resident->buffer, &access, offset, count)
                            : buffer_get(resident->buffer, &access, offset, count));
    resident->ahead &= count < buffer_elements(resident->buffer)->count;
    return WEFT_OK;
}

weft_status instance_hold(JNIEnv *env, struct instance *instance, uint64_t key, jarray array,
                          weft_array elements, bool written, weft_buffer **buffer) {
    struct holding *holding;
    TRY(find_holding(instance, key, &holding));
    struct resident *resident = array ? holding->resident : NULL;
    if (array && (!resident || !JNI(IsSameObject, resident->array, array))) {
        resident = find_resident(env, instance, array);
        if (!resident)
            TRY(add_resident(env, instance, BUFFER_IN_PLACE, array, elements, &resident));
        else if (holding->resident && !resident->ahead) /* a re-pointed field needs no put */
            TRY(copy(env, resident, UPLOAD, 0, elements.count));
    }
    hold(holding, resident);
    if (resident)
        resident->ahead |= written;
    *buffer = resident ? resident->buffer : NULL;
    return WEFT_OK;
}

static bool holds_length(const struct holding *holding, int64_t count) {
    return holding->resident && buffer_elements(holding->resident->buffer)->count == count;
}

weft_status instance_hold_scratch(JNIEnv *env, struct instance *instance, uint64_t key,
                                  weft_array elements, weft_buffer **buffer) {
    struct holding *holding;
    TRY(find_holding(instance, key, &holding));
    if (!holds_length(holding, elements.count)) {
        struct resident *resident;
        TRY(add_resident(env, instance, BUFFER_SCRATCH, NULL, elements, &resident));
        hold(holding, resident);
    }
    *buffer = holding->resident->buffer;
    return WEFT_OK;
}

/* ---- Copying ---- */

weft_status instance_copy(JNIEnv *env, struct instance *instance, enum direction direction,
                          jarray array, int64_t offset, int64_t count) {
    struct resident *resident = find_resident(env, instance, array);
    return resident ? copy(env, resident, direction, offset, count) : WEFT_OK;
}

static void let_go(JNIEnv *env, struct instance *instance, const struct resident *resident) {
    for (struct holding *holding = instance->holdings; holding; holding = holding->next)
        if (holding->resident == resident)
            hold(holding, NULL);
    instance_sweep(env, instance);
}

void instance_forget(JNIEnv *env, struct instance *instance, jarray array) {
    let_go(env, instance, find_resident(env, instance, array));
}

weft_status instance_fetch_all(JNIEnv *env, struct instance *instance) {
    for (struct resident *resident = instance->residents, *next; resident; resident = next) {
        next = resident->next;
        if (resident->ahead)
            TRY(copy(env, resident, DOWNLOAD, 0, buffer_elements(resident->buffer)->count));
        if (resident->array)
            let_go(env, instance, resident);
    }
    return WEFT_OK;
}

weft_status instance_read_scratch(JNIEnv *env, struct instance *instance, uint64_t key,
                                  jarray contents, bool *found) {
    struct holding *holding;
    TRY(find_holding(instance, key, &holding));
    jsize count = JNI(GetArrayLength, contents);
    *found = holds_length(holding, count);
    if (!*found)
        return WEFT_OK;
    holding->resident->array = contents;
    weft_status status = copy(env, holding->resident, DOWNLOAD, 0, count);
    holding->resident->array = NULL;
    return status;
}

weft_status instance_write_scratch(JNIEnv *env, struct instance *instance, uint64_t key,
                                   jarray contents, size_t element_size) {
    struct holding *holding;
    struct resident *resident;
    weft_array elements = {.count = JNI(GetArrayLength, contents), .element_size = element_size};
    TRY(find_holding(instance, key, &holding));
    weft_status status = add_resident(env, instance, BUFFER_COPIED, contents, elements, &resident);
    if (status == WEFT_OK) {
        JNI(DeleteGlobalRef, resident->array);
        resident->array = NULL;
        hold(holding, resident);
    }
    instance_sweep(env, instance);
    return status;
}
