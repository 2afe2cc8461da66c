#include "jni/export.h"

#include "base/error.h"
#include "base/os/files.h"

#include <stdlib.h>

struct export {
    const struct binding *binding;
    const char *stem;
};

/* A field that is still 0 is taken to be set later, and the object's arrays to be stand-ins. */
static bool is_telling(const struct value *value, const struct jvm_source *source) {
    if (source->kind == SOURCE_LENGTH && !source->number)
        return false;
    if (value->kind == VALUE_SCALAR)
        return value->bits || source->kind == SOURCE_NEED;
    return value->kind == VALUE_LOCAL || value->has_rows;
}

static weft_status write_files(struct arena *arena, void *context) {
    const struct export *export = context;
    const struct jvm_program *program = &export->binding->program->translated;
    size_t count = program->image.parameter_count;
    struct value *values = ARENA_NEW(arena, struct value, count);
    for (size_t i = 0; i < count; i++)
        if (is_telling(&export->binding->values[i], &program->sources[i]))
            values[i] = export->binding->values[i];
    TRY(file_write(arena_format(arena, "%s.values", export->stem), values, count * sizeof *values));
    struct bytes image;
    TRY(image_encode(&program->image, &image));
    arena_defer(arena, free, image.data);
    return file_write(arena_format(arena, "%s.image", export->stem), image.data, image.size);
}

weft_status export_binding(const struct binding *binding, const char *stem) {
    struct arena arena = {0};
    weft_status status = arena_guard(&arena, write_files, &(struct export){binding, stem});
    arena_release(&arena);
    return status;
}
