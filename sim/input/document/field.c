#include "sim/input/document/field.h"

#include <string.h>

#include "sim/input/document/number_text.h"
#include "sim/input/document/suggest.h"

Field field_root(const Value *value, const char *name, GError **error)
{
    g_assert(error);
    return (Field){.value = value, .key = name, .error = error};
}

bool field_present(const Field *field)
{
    return value_kind(field->value) != VALUE_NULL;
}

bool field_ok(const Field *field)
{
    return *field->error == NULL;
}

Origin field_origin(const Field *field)
{
    while (!field->value && field->parent) {
        field = field->parent;
    }
    return value_origin(field->value);
}

static void append_path(GString *path, const Field *field)
{
    if (!field->parent) {
        g_string_append(path, field->key ? field->key : "");
        return;
    }
    append_path(path, field->parent);
    if (!field->key) {
        g_string_append_printf(path, "[%zu]", field->index);
        return;
    }
    /* An object's name is set apart from the path within it. */
    const bool after_object = !field->parent->parent && strchr(path->str, '/');
    g_string_append_printf(path, "%s%s", path->len == 0 ? "" : after_object ? ": " : ".", field->key);
}

void field_fail(const Field *field, const char *format, ...)
{
    if (!field_ok(field)) {
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    append_path(text, field);
    g_string_append(text, text->len > 0 ? ": " : "");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
    origin_fail(field->error, field_origin(field), "%s", text->str);
}

void field_expected(const Field *field, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *expected = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *found = value_describe(field->value);
    field_fail(field, "found %s, expected %s", found, expected);
}

static bool readable(const Field *field)
{
    return field_ok(field) && field_present(field);
}

static size_t count_as(const Field *field, ValueKind kind)
{
    if (!readable(field)) {
        return 0;
    }
    const ValueKind found = value_kind(field->value);
    const size_t count = value_count(field->value);
    if (found == kind || (count == 0 && (found == VALUE_LIST || found == VALUE_MAP))) {
        return count;
    }
    field_expected(field, kind == VALUE_LIST ? "a list" : "a map of keys and values");
    return 0;
}

size_t field_count(const Field *list)
{
    return count_as(list, VALUE_LIST);
}

size_t field_key_count(const Field *map)
{
    return count_as(map, VALUE_MAP);
}

Field field_get(const Field *map, const char *key)
{
    const Value *value = field_key_count(map) > 0 ? value_get(map->value, key) : NULL;
    return (Field){.value = value, .parent = map, .key = key, .error = map->error};
}

Field field_require(const Field *map, const char *key)
{
    const Field field = field_get(map, key);
    if (!field_present(&field)) {
        field_fail(&field, "missing, and it is required");
    }
    return field;
}

Field field_at(const Field *list_or_map, size_t index)
{
    return (Field){.value = value_at(list_or_map->value, index),
                   .parent = list_or_map,
                   .key = value_key_at(list_or_map->value, index),
                   .index = index,
                   .error = list_or_map->error};
}

void field_allow_keys(const Field *map, const char *const *keys)
{
    for (size_t i = 0; i < field_key_count(map); i++) {
        const Field field = field_at(map, i);
        if (!g_strv_contains(keys, field.key)) {
            g_autofree char *hint = suggest_text(field.key, keys);
            field_fail(&field, "unknown key, %s", hint);
        }
    }
}

bool field_bool(const Field *field, bool fallback)
{
    if (readable(field) && value_kind(field->value) != VALUE_BOOL) {
        field_expected(field, "true or false");
    }
    return readable(field) ? value_bool(field->value) : fallback;
}

const char *field_string(const Field *field, const char *fallback)
{
    const ValueKind kind = value_kind(field->value);
    if (readable(field) && kind != VALUE_STRING) {
        field_expected(field, "text%s",
                       kind == VALUE_BOOL || kind == VALUE_NUMBER ? " (put it in quotes)" : "");
    }
    return readable(field) ? value_string(field->value) : fallback;
}

const char *field_required_string(const Field *map, const char *key)
{
    const Field field = field_require(map, key);
    return field_string(&field, "");
}

static bool is_number(const Field *field)
{
    return value_kind(field->value) == VALUE_NUMBER && isfinite(value_number(field->value));
}

static void expected_range(const Field *field, const char *what, double least, double most)
{
    const double unbounded = (double)INT32_MAX;
    const double found = value_number(field->value);
    const char *text = value_string(field->value);
    if (text && *text && text[strspn(text, "0123456789.")] == '\0') {
        field_expected(field, "%s without quotes", what);
    } else if (most < unbounded || found > most) {
        field_expected(field, "%s from %.15g to %.15g", what, least, most);
    } else if (least > -unbounded || found < least) {
        field_expected(field, "%s of at least %.15g", what, least);
    } else {
        field_expected(field, "%s", what);
    }
}

int64_t field_integer(const Field *field, int64_t fallback, int64_t least, int64_t most)
{
    const double number = value_number(field->value);
    if (readable(field) && (!is_number(field) || number != floor(number) || number < (double)least ||
                            number > (double)most || number >= 0x1p63)) {
        expected_range(field, "a whole number", (double)least, (double)most);
    }
    return readable(field) ? (int64_t)number : fallback;
}

double field_number(const Field *field, double fallback, double least, double most)
{
    const double number = value_number(field->value);
    if (readable(field) && (!is_number(field) || number < least || number > most)) {
        expected_range(field, "a number", least, most);
    }
    return readable(field) ? number : fallback;
}

int field_choice(const Field *field, int fallback, const char *const *choices)
{
    if (!readable(field)) {
        return fallback;
    }
    const char *text = value_string(field->value);
    for (int i = 0; text && choices[i]; i++) {
        if (strcmp(text, choices[i]) == 0) {
            return i;
        }
    }
    g_autofree char *found = value_describe(field->value);
    g_autofree char *expected = suggest_text("", choices);
    field_fail(field, "found %s, %s", found, expected);
    return fallback;
}

Quantity field_quantity(const Field *field, Quantity fallback)
{
    if (!readable(field)) {
        return fallback;
    }
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    const char *text = value_string(field->value);
    if (is_number(field)) {
        /* With 17 digits 0.1 would be a hair more, and round up to 101m. */
        text = g_ascii_formatd(digits, sizeof digits, "%.15g", value_number(field->value));
    }
    Quantity quantity;
    if (text && quantity_parse(text, &quantity)) {
        return quantity;
    }
    field_expected(field, "a quantity such as 250m, 2 or 512Mi");
    return fallback;
}

double field_seconds(const Field *field, double fallback_s)
{
    if (!readable(field)) {
        return fallback_s;
    }
    const char *text = value_string(field->value);
    const double seconds = text ? parse_seconds(text) : is_number(field) ? value_number(field->value) : NAN;
    if (isfinite(seconds) && seconds >= 0) {
        return seconds;
    }
    field_expected(field, "a duration of 0 or more: seconds, or text such as \"250ms\", \"1h30m\" or \"7d\"");
    return fallback_s;
}

static void expected_duration(const Field *field, const char *bound, TimeMs bound_ms)
{
    if (bound_ms > DAY_MS && bound_ms % DAY_MS == 0) {
        field_expected(field, "a duration of %s %" G_GINT64_FORMAT " days", bound, bound_ms / DAY_MS);
    } else {
        field_expected(field, "a duration of %s %.15gs", bound, time_to_s(bound_ms));
    }
}

TimeMs field_duration(const Field *field, TimeMs fallback_ms, TimeMs least_ms, TimeMs most_ms)
{
    const TimeMs time_ms = time_from_s(field_seconds(field, 0));
    if (readable(field) && time_ms < least_ms) {
        expected_duration(field, "at least", least_ms);
    } else if (readable(field) && time_ms > most_ms) {
        expected_duration(field, "at most", most_ms);
    }
    return readable(field) ? time_ms : fallback_ms;
}

double field_share(const Field *field, double fallback, double most)
{
    if (!readable(field)) {
        return fallback;
    }
    const char *text = value_string(field->value);
    const double fraction = text ? parse_share(text) : is_number(field) ? value_number(field->value) : NAN;
    if (isfinite(fraction) && fraction >= 0 && fraction <= most) {
        return fraction;
    }
    if (isfinite(most)) {
        field_expected(field, "a fraction from 0 to %.15g, or a percentage such as \"5%%\"", most);
    } else {
        field_expected(field, "a fraction, or a percentage such as \"5%%\"");
    }
    return fallback;
}
