#include "base/settings.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/text.h"

#include <stdlib.h>

static const struct {
    const char *variable;
    const char *choices; /* null for a whole number */
} SETTINGS[] = {
    {"WEFT_THREADS", NULL},
    {"WEFT_CACHE_MB", NULL},
    {"WEFT_SPECIALIZE", "hot never always"},
    {"WEFT_FALLBACK", "warn error"},
    {"WEFT_DUMP",
     "front prepared specialized item gangs cpu cuda-lowered cuda-optimized opencl-expanded all"},
};

/* Negative unless the text is a whole number. */
static long parse_number(const char *text) {
    char *end;
    long number = strtol(text, &end, 10);
    return end > text && !*end ? number : -1;
}

weft_status check_settings(void) {
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        const char *text = getenv(SETTINGS[i].variable), *choices = SETTINGS[i].choices;
        if (text && *text && (choices ? !is_among(text, choices) : parse_number(text) < 0))
            return fail(WEFT_ERROR_DEVICE, "%s is \"%s\", but must be %s%s", SETTINGS[i].variable,
                        text, choices ? "one of: " : "a whole number", choices ? choices : "");
    }
    return WEFT_OK;
}

long setting_number(const char *variable, long least, long most, long otherwise) {
    const char *text = getenv(variable);
    long number = text ? parse_number(text) : -1;
    return number >= least ? MIN(number, most) : otherwise;
}
