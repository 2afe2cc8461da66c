#include "base/settings.h"

#include "base/log.h"
#include "base/numbers.h"

#include <stdlib.h>

long setting_number(const char *variable, long least, long most, long otherwise) {
    const char *text = getenv(variable);
    if (!text || !*text)
        return otherwise;
    char *end;
    long number = strtol(text, &end, 10);
    if (number >= least && !*end)
        return MIN(number, most);
    log_line("ignoring %s=%s, which is not a whole number of at least %ld", variable, text, least);
    return otherwise;
}
