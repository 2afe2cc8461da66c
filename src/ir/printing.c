#include "ir/printing.h"

#include "base/numbers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char FLAGS[] = "-+ #0'";

/* Each modifier stands between commas. */
static const struct {
    const char *letters, *modifiers;
    enum printed_type type;
} TYPES[] = {
    {"diouxX", ",,h,hh,", PRINTED_INT}, {"diouxX", ",l,ll,j,z,t,", PRINTED_LONG},
    {"c", ",,", PRINTED_INT},           {"fFeEgGaA", ",,l,", PRINTED_DOUBLE},
    {"s", ",,", PRINTED_STRING},
};

static const char *parse_amount(const char *text, int *amount, bool *fits) {
    if (*text == '*') {
        *amount = FROM_ARGUMENT;
        return text + 1;
    }
    size_t digits = strspn(text, "0123456789");
    long number = digits ? strtol(text, NULL, 10) : 0;
    *fits &= number <= INT_MAX;
    *amount = (int)MIN(number, INT_MAX);
    return text + digits;
}

bool parse_conversion(const char *text, struct conversion *conversion) {
    *conversion = (struct conversion){.length = 2, .precision = NO_PRECISION};
    if (text[1] == '%')
        return true;
    char flags[sizeof FLAGS] = "";
    const char *next = text + 1;
    for (; *next && strchr(FLAGS, *next); next++)
        if (!strchr(flags, *next))
            flags[strlen(flags)] = *next;
    bool fits = true;
    next = parse_amount(next, &conversion->width, &fits);
    if (*next == '.')
        next = parse_amount(next + 1, &conversion->precision, &fits);
    int modifier_length = (int)strspn(next, "hljztL");
    char letter = next[modifier_length], modifier[sizeof ",hh,"];
    conversion->length = (int)(next - text) + modifier_length + (letter > ' ');
    if (!fits || !letter || modifier_length > 2)
        return false;

    snprintf(modifier, sizeof modifier, ",%.*s,", modifier_length, next);
    snprintf(conversion->plain, sizeof conversion->plain, "%%%s*.*%.*s%c", flags, modifier_length,
             next, letter);
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (strchr(TYPES[i].letters, letter) && strstr(TYPES[i].modifiers, modifier))
            conversion->type = TYPES[i].type;
    return conversion->type != PRINTED_NOTHING;
}
