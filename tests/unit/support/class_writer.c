#include "class_writer.h"

#include "front/jvm/class_file.h"

#include <stdlib.h>
#include <string.h>

enum { JAVA_8 = 52, FRAME_SIZE = 8, LINE = 7 };

static void put_bytes(struct byte_run *run, const void *data, size_t size) {
    if (size > MAX_WRITTEN_BYTES - run->size)
        abort();
    memcpy(run->data + run->size, data, size);
    run->size += size;
}

#define PUT(run, ...) put_bytes(run, CODE(__VA_ARGS__))

static uint16_t write_text(struct class_writer *writer, const char *text) {
    size_t length = strlen(text);
    PUT(&writer->constants, CONSTANT_UTF8, U2(length));
    put_bytes(&writer->constants, text, length);
    return ++writer->constant_count;
}

static uint16_t write_class_name(struct class_writer *writer, const char *name) {
    uint16_t text = write_text(writer, name);
    PUT(&writer->constants, CONSTANT_CLASS, U2(text));
    return ++writer->constant_count;
}

uint16_t write_reference(struct class_writer *writer, const char *owner, const char *name,
                         const char *descriptor) {
    uint16_t class = write_class_name(writer, owner);
    uint16_t first = write_text(writer, name), second = write_text(writer, descriptor);
    PUT(&writer->constants, CONSTANT_NAME_AND_TYPE, U2(first), U2(second));
    uint16_t signature = ++writer->constant_count;
    PUT(&writer->constants, *descriptor == '(' ? CONSTANT_METHOD : CONSTANT_FIELD, U2(class),
        U2(signature));
    return ++writer->constant_count;
}

static void write_member(struct class_writer *writer, struct byte_run *run, const char *name,
                         const char *descriptor, unsigned attribute_count) {
    uint16_t first = write_text(writer, name), second = write_text(writer, descriptor);
    PUT(run, U2(ACCESS_PUBLIC), U2(first), U2(second), U2(attribute_count));
}

void write_field(struct class_writer *writer, const char *name, const char *descriptor) {
    write_member(writer, &writer->fields, name, descriptor, 0);
    writer->field_count++;
}

void write_method(struct class_writer *writer, const char *name, const char *descriptor,
                  const uint8_t *code, size_t size) {
    write_member(writer, &writer->methods, name, descriptor, code != NULL);
    writer->method_count++;
    if (!code)
        return;
    uint16_t attribute = write_text(writer, "Code"), lines = write_text(writer, "LineNumberTable");
    struct byte_run body = {0};
    PUT(&body, U2(FRAME_SIZE), U2(FRAME_SIZE), U2(0), U2(size));
    put_bytes(&body, code, size);
    PUT(&body, U2(0), U2(1), U2(lines), U2(0), U2(6), U2(1), U2(0), U2(LINE));
    PUT(&writer->methods, U2(attribute), U2(0), U2(body.size));
    put_bytes(&writer->methods, body.data, body.size);
}

void write_class(struct class_writer *writer, const char *name, const char *superclass,
                 struct byte_run *file) {
    uint16_t own = write_class_name(writer, name), above = write_class_name(writer, superclass);
    file->size = 0;
    PUT(file, U2(0xCAFE), U2(0xBABE), U2(0), U2(JAVA_8), U2(writer->constant_count + 1));
    put_bytes(file, writer->constants.data, writer->constants.size);
    PUT(file, U2(ACCESS_PUBLIC), U2(own), U2(above), U2(0), U2(writer->field_count));
    put_bytes(file, writer->fields.data, writer->fields.size);
    PUT(file, U2(writer->method_count));
    put_bytes(file, writer->methods.data, writer->methods.size);
    PUT(file, U2(0));
}
