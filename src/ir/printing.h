/* How a kernel prints. Each call of printf appends a record to a hidden buffer, the log, which no
 * back end can tell from any other. The host turns the records into text after the launch. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Kernel images write these layouts. The log is 64-bit words, and starts as zeros. Its last word
 * takes whatever does not fit before it. */
struct log_header {
    uint64_t claimed; /* words after the header, those of dropped records included */
    uint64_t calls;
};

/* After it comes a word for each argument: a number, or a string's length. Then come the bytes of
 * the strings, up to a whole word. */
struct log_record {
    uint64_t words; /* of all that */
    uint32_t format;
    int32_t pass;
    uint32_t phase; /* how many barriers the item has passed */
    int32_t item[3];
};

enum {
    LOG_BYTES = 32 << 20,
    LOG_WORDS = LOG_BYTES / sizeof(uint64_t),
    LOG_HEADER_WORDS = sizeof(struct log_header) / sizeof(uint64_t),
    LOG_RECORD_WORDS = sizeof(struct log_record) / sizeof(uint64_t),
};

enum printed_type { PRINTED_NOTHING, PRINTED_INT, PRINTED_LONG, PRINTED_DOUBLE, PRINTED_STRING };

enum { NO_PRECISION = -1, FROM_ARGUMENT = -2 };

/* A format's part from % to its letter. */
struct conversion {
    int length;             /* of that text */
    enum printed_type type; /* nothing for %% */
    int width, precision;
    char plain[16]; /* the same for the host's printf, with *.* for the two numbers */
};

/* `text` starts with %. Fails for what a kernel cannot print, and still sets the length. */
bool parse_conversion(const char *text, struct conversion *conversion);
