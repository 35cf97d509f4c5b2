#include "sim/input/trace/cell_number.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#define DIGITS "0123456789"

/* Copies a whole part whose thousands are set apart, such as 1,204,000, and gives their mark; or 0. */
static char take_groups(const char **text, char **plain)
{
    const char *rest = *text;
    const size_t leading = strspn(rest, DIGITS);
    const char mark = rest[leading];
    if (leading < 1 || leading > 3 || *rest == '0' || !mark || !strchr(",. '", mark) ||
        strspn(rest + leading + 1, DIGITS) != 3) {
        return 0;
    }
    for (; g_ascii_isdigit(*rest) || (*rest == mark && strspn(rest + 1, DIGITS) == 3); rest++) {
        if (*rest != mark) {
            *(*plain)++ = *rest;
        }
    }
    *text = rest;
    return mark;
}

bool cell_number_parse(const char *text, CellNumber *number)
{
    char plain[64], *end = plain;
    if (strlen(text) >= sizeof plain || text[strspn(text, DIGITS "+-.,eE '")]) {
        return false;
    }
    *number = (CellNumber){0};
    const char *rest = text;
    char grouping = take_groups(&rest, &end);
    const char *mark = strpbrk(text, ",.");
    if (grouping && mark && *mark == grouping && !strpbrk(mark + 1, ",.")) {
        number->doubtful_mark = (char)(*rest ? '\0' : grouping);
        rest = text;
        end = plain;
        grouping = 0;
    }
    mark = strpbrk(rest, ",.");
    if (mark && *mark == grouping) {
        return false;
    }
    if (mark && !number->doubtful_mark) {
        number->decimal_mark = *mark;
    } else if (grouping == ',' || grouping == '.') {
        number->decimal_mark = grouping == ',' ? '.' : ',';
    }
    g_strlcpy(end, rest, sizeof plain - (size_t)(end - plain));
    number->value = g_ascii_strtod(g_strdelimit(plain, ",", '.'), &end);
    return end > plain && *end == '\0' && isfinite(number->value);
}
