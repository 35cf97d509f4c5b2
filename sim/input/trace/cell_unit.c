#include "sim/input/trace/cell_unit.h"

#include <string.h>

#include "sim/input/document/field.h"
#include "sim/input/trace/column_name.h"

typedef struct {
    const char *word;
    double factor;
} Suffix;

/* In this case only: "m" is milli, or minutes. */
static const Suffix MAGNITUDES[] = {{"", 1}, {"K", 1e3}, {"k", 1e3}, {"M", 1e6}, {"Mil", 1e6}, {"Bil", 1e9}};

/* 0 if it is no rate of requests, such as "ms" or "MB/s". */
static double period_s(const char *unit)
{
    g_autofree char *word = g_ascii_strdown(unit, -1);
    char *slash = strchr(word, '/');
    if (!slash) {
        return g_strv_contains(FIELD_WORDS("rps", "qps", "reqps", "ops", "cps"), word) ? 1
               : g_strv_contains(FIELD_WORDS("rpm", "opm", "cpm"), word)               ? 60
                                                                                       : 0;
    }
    *slash = '\0';
    const bool counts =
        g_strv_contains(FIELD_WORDS("", "req", "reqs", "requests", "ops", "c", "evt", "msg"), word);
    const double unit_s = column_name_unit_s(slash + 1);
    return counts && unit_s >= 1 ? unit_s : 0;
}

bool cell_unit_parse(const char *text, CellNumber *number, double *per_s)
{
    *per_s = 0;
    if (cell_number_parse(text, number)) {
        return true;
    }
    const size_t length = strspn(text, "0123456789+-.,' ");
    g_autofree char *digits = g_strchomp(g_strndup(text, length));
    if (!cell_number_parse(digits, number)) {
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(MAGNITUDES); i++) {
        if (g_str_has_prefix(text + length, MAGNITUDES[i].word)) {
            const char *unit = text + length + strlen(MAGNITUDES[i].word);
            *per_s = period_s(unit + strspn(unit, " "));
            if (!*unit || *per_s > 0) {
                number->value *= MAGNITUDES[i].factor;
                return true;
            }
        }
    }
    return false;
}
