/* The class-file reader and the translator, on files and bytecode that no JVM would load. */
#include "front/jvm/bytecode.h"
#include "support/class_writer.h"
#include "support/mock_jvm.h"

#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { VERSION_OFFSET = 6, FIRST_CONSTANT_OFFSET = 10 };

/* for (int i = getGlobalId(); i != 0; i--) data[i] = i; */
static struct byte_run valid_class(void) {
    struct class_writer writer = {0};
    struct byte_run file;
    uint16_t id = write_reference(&writer, "K", "getGlobalId", "()I");
    uint16_t data = write_reference(&writer, "K", "data", "[I");
    write_field(&writer, "data", "[I");
    write_method(&writer, "run", "()V",
                 CODE(OP_ALOAD, 0, OP_INVOKEVIRTUAL, U2(id), OP_ISTORE, 1, OP_ILOAD, 1, OP_IFEQ,
                      U2(19), OP_ALOAD, 0, OP_GETFIELD, U2(data), OP_ILOAD, 1, OP_ILOAD, 1,
                      OP_IASTORE, OP_IINC, 1, 255, OP_GOTO, U2(-18), OP_RETURN));
    write_class(&writer, "K", KERNEL_CLASS, &file);
    return file;
}

static weft_status translate(const struct byte_run *file) {
    bool is_valid;
    weft_status status = translate_class_file(file->data, file->size, &is_valid);
    if (!is_valid)
        fail_msg("%s", weft_last_error());
    return status;
}

static void assert_refused(const struct byte_run *file, const char *reason) {
    assert_int_equal(translate(file), WEFT_ERROR_KERNEL);
    if (!strstr(weft_last_error(), reason))
        fail_msg("\"%s\" is not in: %s", reason, weft_last_error());
}

static void assert_code_refused(const char *reason, const uint8_t *code, size_t size) {
    struct class_writer writer = {0};
    struct byte_run file;
    write_method(&writer, "run", "()V", code, size);
    write_class(&writer, "K", KERNEL_CLASS, &file);
    assert_refused(&file, reason);
}

static void any_version_is_read(void **state) {
    (void)state;
    struct byte_run file = valid_class();
    assert_int_equal(translate(&file), WEFT_OK);
    memset(&file.data[VERSION_OFFSET - 2], 0xFF, 4);
    assert_int_equal(translate(&file), WEFT_OK);
}

static void every_cut_is_refused(void **state) {
    (void)state;
    struct byte_run file = valid_class();
    file.data[file.size++] = 0;
    assert_refused(&file, "goes on past its end");
    for (file.size -= 2; file.size; file.size--)
        assert_refused(&file, "a malformed class file");
    assert_refused(&file, "does not start as one does");
}

static void damage_is_named(void **state) {
    (void)state;
    static const struct {
        size_t offset;
        uint8_t byte;
        const char *reason;
    } DAMAGE[] = {
        {0, 0xCB, "does not start as one does"},
        {FIRST_CONSTANT_OFFSET, 2, "unknown kind"},
        {FIRST_CONSTANT_OFFSET + 3, 0, "not valid text"},
        {FIRST_CONSTANT_OFFSET + 3, 0xC3, "not valid text"},
        {FIRST_CONSTANT_OFFSET + 3, '[', "descriptor is malformed"},
        {FIRST_CONSTANT_OFFSET + 5, 0x7F, "missing or of the wrong kind"},
        {FIRST_CONSTANT_OFFSET + 6, 2, "missing or of the wrong kind"},
    };
    for (size_t i = 0; i < sizeof DAMAGE / sizeof *DAMAGE; i++) {
        struct byte_run file = valid_class();
        file.data[DAMAGE[i].offset] = DAMAGE[i].byte;
        assert_refused(&file, DAMAGE[i].reason);
    }
}

static void no_flipped_bit_gives_bad_ir(void **state) {
    (void)state;
    struct byte_run file = valid_class();
    size_t translated = 0;
    for (size_t bit = 0; bit < 8 * file.size; bit++) {
        file.data[bit / 8] ^= 1 << bit % 8;
        translated += translate(&file) == WEFT_OK;
        file.data[bit / 8] ^= 1 << bit % 8;
    }
    assert_in_range(translated, 1, 4 * file.size);
}

static void bytecode_that_would_not_verify_is_refused(void **state) {
    (void)state;
    static const char AT_LINE[] = "K.run(Unknown Source:7) has malformed bytecode";
    assert_code_refused(AT_LINE, CODE(OP_POP, OP_RETURN));
    assert_code_refused(AT_LINE, CODE(OP_ILOAD, 0, OP_RETURN));
    assert_code_refused(AT_LINE, CODE(OP_ICONST_0, OP_FCONST_0, OP_IADD, OP_RETURN));
    assert_code_refused(AT_LINE, CODE(OP_ICONST_0, OP_IRETURN));
    assert_code_refused(AT_LINE, CODE(OP_ICONST_0, OP_GOTO, U2(-1)));
    assert_code_refused(AT_LINE, CODE(OP_ALOAD, 0, OP_ARRAYLENGTH, OP_RETURN));
    assert_code_refused(AT_LINE, CODE(OP_ALOAD, 0, OP_GETFIELD, U2(999), OP_RETURN));

    static const char UNDECODED[] = "a method run with malformed bytecode";
    assert_code_refused(UNDECODED, CODE(OP_NOP));
    assert_code_refused(UNDECODED, CODE(0xFE, OP_RETURN));
    assert_code_refused(UNDECODED, CODE(OP_GOTO, U2(1), OP_RETURN));
    assert_code_refused(UNDECODED, CODE(OP_GOTO, U2(-9)));
    assert_code_refused(UNDECODED, CODE(OP_LLOAD, 7, OP_RETURN));
    assert_code_refused(UNDECODED, CODE(OP_RETURN, OP_SIPUSH, 0));
    assert_code_refused(UNDECODED, CODE(OP_ICONST_0, OP_TABLESWITCH, 0, 0, U2(0), U2(0), U2(0x8000),
                                        U2(0), U2(0x7FFF), U2(0xFFFF)));
}

static void a_loop_with_two_ways_in_is_refused(void **state) {
    (void)state;
    assert_code_refused("more than one way in",
                        CODE(OP_ICONST_0, OP_IFEQ, U2(4), OP_NOP, OP_NOP, OP_GOTO, U2(-2)));
}

static void a_class_that_extends_itself_is_refused(void **state) {
    (void)state;
    struct class_writer writer = {0};
    struct byte_run file;
    write_class(&writer, "K", "K", &file);
    assert_refused(&file, "K has");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_version_is_read),
        cmocka_unit_test(every_cut_is_refused),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(no_flipped_bit_gives_bad_ir),
        cmocka_unit_test(bytecode_that_would_not_verify_is_refused),
        cmocka_unit_test(a_loop_with_two_ways_in_is_refused),
        cmocka_unit_test(a_class_that_extends_itself_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
