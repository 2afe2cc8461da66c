/* Records lie in the order in which items claimed room for them. The first that is not whole ends
 * them. */
#include "runtime/api/printing.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/printing.h"
#include "runtime/composite.h"
#include "runtime/devices.h"
#include "runtime/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Formatting ---- */

struct reader {
    const uint64_t *word;
    const char *text, *end;
};

static uint64_t next_word(struct reader *reader) {
    return (const char *)reader->word < reader->text ? *reader->word++ : 0;
}

static size_t count_arguments(const char *format) {
    size_t count = 0;
    struct conversion conversion;
    for (; (format = strchr(format, '%')); format += conversion.length)
        if (parse_conversion(format, &conversion))
            count += (conversion.width == FROM_ARGUMENT) + (conversion.precision == FROM_ARGUMENT) +
                     (conversion.type != PRINTED_NOTHING);
    return count;
}

static void print_conversion(const struct conversion *conversion, struct reader *reader) {
    if (conversion->type == PRINTED_NOTHING) {
        putchar('%');
        return;
    }
    int width = conversion->width == FROM_ARGUMENT ? (int)next_word(reader) : conversion->width;
    int precision =
        conversion->precision == FROM_ARGUMENT ? (int)next_word(reader) : conversion->precision;
    uint64_t word = next_word(reader);
    double real;
    switch (conversion->type) {
    case PRINTED_INT: printf(conversion->plain, width, precision, (int)word); break;
    case PRINTED_LONG: printf(conversion->plain, width, precision, word); break;
    case PRINTED_DOUBLE:
        memcpy(&real, &word, sizeof real);
        printf(conversion->plain, width, precision, real);
        break;
    default:
        word = MIN(word, (uint64_t)(reader->end - reader->text));
        printf(conversion->plain, width, (int)word, reader->text);
        reader->text += word;
    }
}

static void print_record(const char *format, const struct log_record *record) {
    const uint64_t *words = (const uint64_t *)record;
    size_t numbers = MIN(LOG_RECORD_WORDS + count_arguments(format), record->words);
    struct reader reader = {words + LOG_RECORD_WORDS, (const char *)(words + numbers),
                            (const char *)(words + record->words)};
    struct conversion conversion;
    for (;; format += conversion.length) {
        size_t plain = strcspn(format, "%");
        fwrite(format, 1, plain, stdout);
        format += plain;
        if (!*format || !parse_conversion(format, &conversion))
            return;
        print_conversion(&conversion, &reader);
    }
}

/* ---- Ordering ---- */

/* As if the items ran one after another, from barrier to barrier. */
static int compare_records(const void *first, const void *second) {
    const struct log_record *a = *(const void *const *)first, *b = *(const void *const *)second;
    int64_t differences[] = {
        (int64_t)a->pass - b->pass,       (int64_t)a->phase - b->phase,
        (int64_t)a->item[2] - b->item[2], (int64_t)a->item[1] - b->item[1],
        (int64_t)a->item[0] - b->item[0], (const char *)a - (const char *)b,
    };
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i])
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

static size_t used_words(const uint64_t *log) {
    return LOG_HEADER_WORDS +
           MIN(((const struct log_header *)log)->claimed, LOG_WORDS - LOG_HEADER_WORDS - 1);
}

static weft_status print_log(const struct kernel_image *image, const uint64_t *log) {
    size_t used = used_words(log), count = 0;
    if (used == LOG_HEADER_WORDS)
        return WEFT_OK;
    const void **records = (const void **)malloc((used / LOG_RECORD_WORDS + 1) * sizeof *records);
    if (!records)
        return fail_out_of_memory();
    for (size_t at = LOG_HEADER_WORDS; at + LOG_RECORD_WORDS <= used;) {
        const struct log_record *record = (const struct log_record *)(log + at);
        if (record->words < LOG_RECORD_WORDS || record->words > used - at ||
            record->format >= image->format_count)
            break;
        records[count++] = record;
        at += record->words;
    }
    qsort((void *)records, count, sizeof *records, compare_records);
    flockfile(stdout);
    for (size_t i = 0; i < count; i++) {
        const struct log_record *record = records[i];
        print_record(image->formats[record->format], record);
    }
    fflush(stdout);
    funlockfile(stdout);
    free((void *)records);

    uint64_t calls = ((const struct log_header *)log)->calls;
    if (calls > count)
        fprintf(stderr,
                "weft: kernel %s: %" PRIu64 " of %" PRIu64
                " calls of printf were dropped, since one launch can hold only %d MiB of them\n",
                image->name, calls - count, calls, LOG_BYTES >> 20);
    return WEFT_OK;
}

/* ---- Launching ---- */

/* A named GPU gets a buffer, of which only the used part comes back. Anything else gets the host's
 * array itself, whose pages cost nothing until they are written. */
static weft_status make_log(const struct launch_request *request, uint64_t *words,
                            struct value *log) {
    struct device *device;
    TRY(device_find(request->range->device, &device));
    if (composite_of(device) || device->backend->shares_host_memory) {
        *log = (struct value){
            .kind = VALUE_HOST, .handle = words, .count = LOG_WORDS, .element_size = sizeof *words};
        return WEFT_OK;
    }
    log->kind = VALUE_BUFFER;
    return buffer_create(BUFFER_SCRATCH, weft_array(words, LOG_WORDS), device, NULL, &log->buffer);
}

static weft_status fetch_and_print(const struct kernel_image *image, const struct value *log,
                                   const uint64_t *words) {
    if (log->kind == VALUE_BUFFER) {
        TRY(buffer_get(log->buffer, NULL, 0, LOG_HEADER_WORDS));
        TRY(buffer_get(log->buffer, NULL, 0, (int64_t)used_words(words)));
    }
    return print_log(image, words);
}

weft_status launch_and_print(const struct launch_request *request, struct value *log) {
    uint64_t *words = calloc(LOG_WORDS, sizeof *words);
    weft_status status = words ? make_log(request, words, log) : fail_out_of_memory();
    if (status != WEFT_OK) {
        free(words);
        progress_reset(request->range->progress);
        return name_kernel(request->kernel, status);
    }
    status = launch_run(request, NULL);
    if (status == WEFT_OK || status == WEFT_CANCELLED || status == WEFT_ERROR_FAULT) {
        weft_status printed = fetch_and_print(&request->kernel->image, log, words);
        if (printed != WEFT_OK)
            status = name_kernel(request->kernel, printed);
    }
    if (log->kind == VALUE_BUFFER)
        weft_buffer_free(log->buffer);
    free(words);
    return status;
}
