#include "sim/input/settings/vary_range.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *name;
    double size;
} Unit;

/* The first unit of each is that of a bare number. */
static const Unit DURATIONS[] = {{"s", 1},  {"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6},  {"ms", 1e-3},
                                 {"m", 60}, {"h", 3600},  {"d", 86400}, {"w", 604800}, {0}};
static const Unit QUANTITIES[] = {{"", 1},     {"m", 1e-3},    {"k", 1e3},     {"M", 1e6},     {"G", 1e9},
                                  {"T", 1e12}, {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40},
                                  {0}};
static const Unit SHARES[] = {{"", 1}, {"%", 0.01}, {0}};

typedef enum {
    PART_LOW,
    PART_HIGH,
    PART_STEP,
    PARTS,
} Part;

bool vary_looks_like_range(const char *text)
{
    const char *digits = text + (*text == '-');
    digits += *digits == '.';
    return g_ascii_isdigit(*digits) && strstr(text, "..") && !strchr(text, '/');
}

static const Unit *find_unit(const Unit *family, const char *name, size_t length)
{
    for (const Unit *unit = family; unit->name; unit++) {
        if (length == 0 || (strlen(unit->name) == length && strncmp(name, unit->name, length) == 0)) {
            return unit;
        }
    }
    return NULL;
}

/* In the family's first unit, or NAN. Only a duration may have several terms, as in 1h30m. */
static double read_amount(const char *text, const Unit *family, const Unit **smallest)
{
    double amount = 0;
    do {
        char *name;
        const double number = g_ascii_strtod(text, &name);
        const size_t length = strcspn(name, "0123456789.");
        const Unit *unit = name > text ? find_unit(family, name, length) : NULL;
        text = name + length;
        if (!unit || (*text && (family != DURATIONS || length == 0))) {
            return NAN;
        }
        if ((number != 0 || length > 0) && (!*smallest || unit->size < (*smallest)->size)) {
            *smallest = unit;
        }
        amount += number * unit->size;
    } while (*text);
    return amount;
}

static bool read_in(Vary *range, char *const *parts, const Unit *family)
{
    double amounts[PARTS] = {0};
    const Unit *unit = NULL;
    for (Part part = 0; part < PARTS && parts[part]; part++) {
        amounts[part] = read_amount(g_strstrip(parts[part]), family, &unit);
        if (!isfinite(amounts[part])) {
            return false;
        }
    }
    unit = unit ? unit : family;
    range->unit = unit->name;
    range->low = amounts[PART_LOW] / unit->size;
    range->high = amounts[PART_HIGH] / unit->size;
    range->step = amounts[PART_STEP] / unit->size;
    return isfinite(range->high - range->low) && isfinite(range->step);
}

/* "m" is a thousandth in these settings, and a minute in any other. */
static bool takes_quantity(const char *path)
{
    return g_regex_match_simple("(cpu|memory|target|value|tolerance|threshold)$", path, G_REGEX_CASELESS, 0);
}

static bool read_parts(Vary *range, char *const *parts)
{
    return read_in(range, parts, SHARES) ||
           (!takes_quantity(range->path) && read_in(range, parts, DURATIONS)) ||
           read_in(range, parts, QUANTITIES) || read_in(range, parts, DURATIONS);
}

static bool is_whole(double number)
{
    return fabs(number - round(number)) < 1e-9;
}

bool vary_range_read(Vary *range, const char *text, Origin origin, GError **error)
{
    g_auto(GStrv) ends = g_strsplit(text, "..", 2);
    g_auto(GStrv) rest = g_strsplit(ends[1], ":", 2);
    char *const parts[PARTS] = {ends[0], rest[0], rest[0] ? rest[1] : NULL};
    const char *expected = NULL;
    if (!parts[PART_HIGH] || strstr(text, "...") || !read_parts(range, parts)) {
        expected = "LOW..HIGH:STEP in one kind of unit, such as 30..90:5, 30s..5m:30s or 256Mi..1Gi:256Mi";
    } else if (range->low > range->high) {
        expected = "the lower end first";
    } else if (parts[PART_STEP] && range->step <= 0) {
        expected = "a step above 0";
    }
    if (expected) {
        origin_fail(error, origin, "%s: found \"%s\", expected %s", range->path, text, expected);
        return false;
    }
    range->is_range = true;
    range->whole = is_whole(range->low) && is_whole(range->high) && !strchr(parts[PART_LOW], '.') &&
                   !strchr(parts[PART_HIGH], '.');
    return true;
}
