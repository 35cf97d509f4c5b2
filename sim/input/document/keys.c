#include "sim/input/document/keys.h"

#include <string.h>

#include "sim/input/document/suggest.h"

static ShortText short_text(const char *text)
{
    ShortText result;
    g_strlcpy(result.text, text, sizeof result.text);
    return result;
}

static bool is_endless(const Key *key, const Field *field)
{
    return key->endless && (g_strcmp0(value_string(field->value), key->endless) == 0 ||
                            value_number(field->value) == INFINITY);
}

static void read_bool(const Key *key G_GNUC_UNUSED, const Field *field, void *place)
{
    *(bool *)place = field_bool(field, false);
}

static ShortText show_bool(const Key *key G_GNUC_UNUSED, const void *place)
{
    return short_text(*(const bool *)place ? "true" : "false");
}

static void read_integer(const Key *key, const Field *field, void *place)
{
    const int64_t least = (int64_t)key->least, most = (int64_t)key->most;
    *(int32_t *)place =
        is_endless(key, field) ? INT32_MAX : (int32_t)field_integer(field, least, least, most);
}

static ShortText show_integer(const Key *key, const void *place)
{
    const int32_t number = *(const int32_t *)place;
    ShortText digits;
    g_snprintf(digits.text, sizeof digits.text, "%d", number);
    return key->endless && number == INT32_MAX ? short_text(key->endless) : digits;
}

static void read_number(const Key *key, const Field *field, void *place)
{
    *(double *)place = field_number(field, key->least, key->least, key->most);
}

static void read_fraction(const Key *key, const Field *field, void *place)
{
    *(double *)place = field_share(field, 0, key->most);
}

static ShortText show_fraction(const Key *key G_GNUC_UNUSED, const void *place)
{
    return format_percent(*(const double *)place);
}

static void read_ms(const Key *key, const Field *field, void *place)
{
    const TimeMs least_ms = (TimeMs)key->least, most_ms = (TimeMs)key->most;
    *(TimeMs *)place =
        is_endless(key, field) ? TIME_NEVER : field_duration(field, least_ms, least_ms, most_ms);
}

static ShortText show_ms(const Key *key, const void *place)
{
    const TimeMs time_ms = *(const TimeMs *)place;
    return key->endless && time_ms == TIME_NEVER ? short_text(key->endless) : format_ms(time_ms);
}

static void read_seconds(const Key *key, const Field *field, void *place)
{
    TimeMs time_ms;
    read_ms(key, field, &time_ms);
    *(double *)place = time_ms == TIME_NEVER ? INFINITY : time_to_s(time_ms);
}

static ShortText show_seconds(const Key *key, const void *place)
{
    return show_ms(key, &(TimeMs){time_from_s(*(const double *)place)});
}

static void read_exact_seconds(const Key *key G_GNUC_UNUSED, const Field *field, void *place)
{
    *(double *)place = field_seconds(field, 0);
}

static void read_choice(const Key *key, const Field *field, void *place)
{
    const int index = field_choice(field, 0, key->words);
    if (key->size == sizeof(bool)) {
        *(bool *)place = index;
    } else {
        g_assert(key->size == sizeof index);
        *(int *)place = index;
    }
}

static ShortText show_choice(const Key *key, const void *place)
{
    return short_text(key->words[key->size == sizeof(bool) ? *(const bool *)place : *(const int *)place]);
}

static void read_text(const Key *key G_GNUC_UNUSED, const Field *field, void *place)
{
    *(const char **)place = field_string(field, "");
}

const KeyType KEY_TYPE_BOOL = {"boolean", read_bool, show_bool};
const KeyType KEY_TYPE_INTEGER = {"integer", read_integer, show_integer};
const KeyType KEY_TYPE_NUMBER = {"number", read_number, NULL};
const KeyType KEY_TYPE_FRACTION = {"hpasim.Share", read_fraction, show_fraction};
const KeyType KEY_TYPE_MS = {"hpasim.Duration", read_ms, show_ms};
const KeyType KEY_TYPE_SECONDS = {"hpasim.Duration", read_seconds, show_seconds};
const KeyType KEY_TYPE_EXACT_SECONDS = {"hpasim.Duration", read_exact_seconds, NULL};
const KeyType KEY_TYPE_CHOICE = {"@", read_choice, show_choice};
const KeyType KEY_TYPE_TEXT = {"string", read_text, NULL};

static bool is_named(const KeySection *section, const Key *key, const char *written)
{
    const char *name = key->name;
    while (*name && (*name == *written || (section->has_dashes && *name == '-' && *written == '_'))) {
        name++;
        written++;
    }
    return !*name && !*written;
}

const Key *keys_find(const KeySection *section, const char *name)
{
    for (const Key *key = section->keys; key->name; key++) {
        if (is_named(section, key, name)) {
            return key;
        }
    }
    const Key *found = NULL;
    for (const KeySection *const *part = section->parts; part && *part && !found; part++) {
        found = keys_find(*part, name);
    }
    return found;
}

Field keys_field(const KeySection *section, const Key *key, const Field *map)
{
    Field found = field_get(map, key->name);
    for (size_t i = 0; section->has_dashes && i < field_key_count(map); i++) {
        const Field field = field_at(map, i);
        if (!field_present(&field) || g_str_equal(field.key, key->name) ||
            !is_named(section, key, field.key)) {
            continue;
        }
        if (field_present(&found)) {
            field_fail(&field, "also given as \"%s\", expected one spelling", found.key);
        }
        found = field;
    }
    return found;
}

bool keys_written(const Field *map, const char *name)
{
    return value_kind(value_get(map->value, name)) != VALUE_NULL;
}

/* All names go to `names`, in the spelling of `typed`. Returns the summary of those that are not in `few`. */
static const char *list_names(const KeySection *section, const char *typed, GPtrArray *names, GPtrArray *few)
{
    for (const Key *key = section->keys; key->name; key++) {
        g_ptr_array_add(names, g_strdelimit(g_strdup(key->name), "-", strchr(typed, '_') ? '_' : '-'));
        if (!section->summary) {
            g_ptr_array_add(few, (char *)key->name);
        }
    }
    const char *summary = section->summary;
    for (const KeySection *const *part = section->parts; part && *part; part++) {
        const char *of_part = list_names(*part, typed, names, few);
        summary = of_part ? of_part : summary;
    }
    return summary;
}

static void fail_unknown(const KeySection *section, const Field *field)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_autoptr(GPtrArray) few = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    const char *summary = list_names(section, field->key, names, few);
    const char *nearest = suggest_nearest(field->key, (const char *const *)names->pdata);
    g_autofree char *expected = suggest_text("", (const char *const *)few->pdata);
    if (nearest) {
        field_fail(field, "unknown key, did you mean \"%s\"?", nearest);
    } else {
        field_fail(field, "unknown key, %s%s%s", expected, summary ? ", or " : "", summary ? summary : "");
    }
}

void keys_allow(const KeySection *section, const Field *map)
{
    for (size_t i = 0; i < field_key_count(map); i++) {
        const Field field = field_at(map, i);
        if (!keys_find(section, field.key)) {
            fail_unknown(section, &field);
        }
    }
}

static Value *fallback_value(const char *text)
{
    char *end;
    const double number = g_ascii_strtod(text, &end);
    if (g_str_equal(text, "true") || g_str_equal(text, "false")) {
        return value_new_bool((Origin){0}, *text == 't');
    }
    return *end ? value_new_string((Origin){0}, text) : value_new_number((Origin){0}, number);
}

void key_store(const Key *key, const Field *field, void *target)
{
    if (key->required && !field_present(field)) {
        field_fail(field, "missing, and it is required");
    }
    if (!key->type) {
        return;
    }
    max_align_t unused;
    void *place = key->size > 0 ? (char *)target + key->offset : (char *)&unused;
    if (field_present(field) && field_ok(field)) {
        key->type->read(key, field, place);
    } else if (key->fallback) {
        g_assert(key->type != &KEY_TYPE_TEXT); /* it would not outlive this call */
        g_autoptr(Value) value = fallback_value(key->fallback);
        GError *error = NULL;
        const Field fallback = field_root(value, key->name, &error);
        key->type->read(key, &fallback, place);
        g_assert_no_error(error);
    }
}

void keys_store(const KeySection *section, const Field *map, void *target)
{
    for (const Key *key = section->keys; key->name; key++) {
        const Field field = keys_field(section, key, map);
        key_store(key, &field, target);
    }
}

void keys_read(const KeySection *section, const Field *map, void *target)
{
    keys_allow(section, map);
    keys_store(section, map, target);
}

static bool can_show(const Key *key)
{
    return key->type && key->type->show && key->size > 0;
}

ShortText key_show(const Key *key, const void *target)
{
    g_assert(can_show(key) || key->fallback);
    return can_show(key) ? key->type->show(key, (const char *)target + key->offset)
                         : short_text(key->fallback);
}

bool key_is_assumed(const Key *key, const Field *map, unsigned conditions)
{
    return (key->listed & (conditions | KEY_ALWAYS)) && !keys_written(map, key->name);
}

char *keys_assumed(const KeySection *section, const Field *map, const void *target, unsigned conditions)
{
    GString *text = g_string_new(NULL);
    for (const Key *key = section->keys; key->name; key++) {
        if (key_is_assumed(key, map, conditions)) {
            g_string_append_printf(text, "%s%s %s", text->len > 0 ? ", " : "", key->name,
                                   key_show(key, target).text);
        }
    }
    return g_string_free(text, text->len == 0);
}

char *key_default_text(const KeySection *section, const Key *key)
{
    if (key->usual || key->fallback) {
        return g_strdup(key->usual ? key->usual : key->fallback);
    }
    g_autofree void *defaults = section->new_defaults && can_show(key) ? section->new_defaults() : NULL;
    return defaults ? g_strdup(key_show(key, defaults).text) : NULL;
}

void keys_list_sections(const KeySection *section, GPtrArray *sections)
{
    if (!section || g_ptr_array_find(sections, section, NULL)) {
        return;
    }
    g_ptr_array_add(sections, (KeySection *)section);
    for (const Key *key = section->keys; key->name; key++) {
        keys_list_sections(key->section, sections);
    }
    for (const KeySection *const *part = section->parts; part && *part; part++) {
        keys_list_sections(*part, sections);
    }
}
