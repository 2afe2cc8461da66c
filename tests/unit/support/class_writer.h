/* Writes small class files, so that tests of the JVM front end need no JDK. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MAX_WRITTEN_BYTES = 4096 };

struct byte_run {
    uint8_t data[MAX_WRITTEN_BYTES];
    size_t size;
};

/* Starts as all zeros. */
struct class_writer {
    struct byte_run constants, fields, methods;
    uint16_t constant_count, field_count, method_count;
};

/* An instruction's operand, in a list of bytes. */
#define U2(value) (uint8_t)((value) >> 8), (uint8_t)(value)
/* A method's bytecode and its size. */
#define CODE(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})

/* Returns the index of a new constant that names a field or a method. */
uint16_t write_reference(struct class_writer *writer, const char *owner, const char *name,
                         const char *descriptor);
void write_field(struct class_writer *writer, const char *name, const char *descriptor);
/* A public method with room for 8 variables and 8 operands, all on line 7; with no code, a native
 * one. */
void write_method(struct class_writer *writer, const char *name, const char *descriptor,
                  const uint8_t *code, size_t size);
void write_class(struct class_writer *writer, const char *name, const char *superclass,
                 struct byte_run *file);
