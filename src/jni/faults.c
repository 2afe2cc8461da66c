#include "jni/faults.h"

#include "base/error.h"

#include <stdio.h>

/* As Faults.create takes them: the site's own texts, and then three for each line of the trace. */
enum { SITE_TEXTS = 4 + MAX_MESSAGE_VALUES, TEXTS_PER_PLACE = 3 };

static weft_status set_texts(JNIEnv *env, jobjectArray array, jsize first, const char *const *texts,
                             jsize count) {
    for (jsize i = 0; i < count; i++) {
        jstring string = texts[i] ? JNI(NewStringUTF, texts[i]) : NULL;
        TRY(check_pending(env));
        JNI(SetObjectArrayElement, array, first + i, string);
        JNI(DeleteLocalRef, string);
        TRY(check_pending(env));
    }
    return WEFT_OK;
}

static weft_status create_cause(JNIEnv *env, const struct jvm_site *site,
                                const struct kernel_fault *fault, jthrowable *cause) {
    jsize depth = 0;
    for (const struct jvm_place *place = site->place; place; place = place->caller)
        depth++;
    jobjectArray texts =
        JNI(NewObjectArray, SITE_TEXTS + TEXTS_PER_PLACE * depth, java.string, NULL);
    TRY(check_pending(env));
    jintArray lines = JNI(NewIntArray, depth);
    TRY(check_pending(env));

    const char *const *pieces = site->message.pieces;
    const char *own[SITE_TEXTS] = {fault->site->detail, site->constructor, site->message.types,
                                   pieces[0],           pieces[1],         pieces[2]};
    TRY(set_texts(env, texts, 0, own, SITE_TEXTS));
    jsize index = 0;
    for (const struct jvm_place *place = site->place; place; place = place->caller, index++) {
        const char *names[TEXTS_PER_PLACE] = {place->class_name, place->method, place->file};
        TRY(set_texts(env, texts, SITE_TEXTS + TEXTS_PER_PLACE * index, names, TEXTS_PER_PLACE));
        JNI(SetIntArrayRegion, lines, index, 1, &(jint){(jint)place->line});
    }
    jvm_class enumeration = site->message.enumeration;
    *cause = JNI(CallStaticObjectMethod, java.faults, java.create_fault, fault->kind,
                 site->class ? site->class->reference : NULL,
                 enumeration ? enumeration->reference : NULL, texts, lines, (jlong)fault->index,
                 (jlong)fault->length);
    return check_pending(env);
}

void throw_fault(JNIEnv *env, const struct program *program, const struct kernel_fault *fault) {
    /* The exception's constructor may use the engine too. */
    char reason[1024];
    snprintf(reason, sizeof reason, "%s", weft_last_error());
    const struct kernel *kernel = program->kernel;
    const struct jvm_site *site = &program->translated.sites[fault->site - kernel->image.sites];
    jthrowable cause;
    if (create_cause(env, site, fault, &cause) != WEFT_OK)
        return;
    set_reason("%s", reason);
    throw_engine_exception(env, REASON_FAULT, cause);
}
