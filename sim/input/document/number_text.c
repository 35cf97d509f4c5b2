#include "sim/input/document/number_text.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

double parse_number(const char *text)
{
    char *end;
    const double number = g_ascii_strtod(text, &end);
    return end > text && !*end ? number : NAN;
}

/* Reads digits with an optional point and moves past them; NAN if there are none. */
static double take_decimal(const char **text)
{
    g_autofree char *digits = g_strndup(*text, strspn(*text, "0123456789."));
    char *end;
    const double number = g_ascii_strtod(digits, &end);
    *text += end - digits;
    return end > digits ? number : NAN;
}

double parse_seconds(const char *text)
{
    /* A fraction of a second is divided out, so that "8ms" is exactly the double 0.008. */
    static const struct {
        const char *name;
        double times, over;
    } UNITS[] = {{"ns", 1, 1e9}, {"us", 1, 1e6}, {"µs", 1, 1e6},  {"ms", 1, 1e3},  {"s", 1, 1},
                 {"m", 60, 1},   {"h", 3600, 1}, {"d", 86400, 1}, {"w", 604800, 1}};
    double seconds = 0;
    const char *rest = text;
    do {
        const bool first = rest == text;
        const double number = take_decimal(&rest);
        if (first && *rest == '\0') {
            return number;
        }
        size_t unit = 0;
        while (unit < G_N_ELEMENTS(UNITS) && !g_str_has_prefix(rest, UNITS[unit].name)) {
            unit++;
        }
        if (unit == G_N_ELEMENTS(UNITS)) {
            return NAN;
        }
        rest += strlen(UNITS[unit].name);
        seconds += number * UNITS[unit].times / UNITS[unit].over;
    } while (*rest);
    return seconds;
}

double parse_share(const char *text)
{
    const double number = take_decimal(&text);
    return strcmp(text, "%") == 0 ? number / 100 : *text == '\0' ? number : NAN;
}
