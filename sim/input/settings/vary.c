#include "sim/input/settings/vary.h"

#include <math.h>
#include <string.h>

#include "sim/input/settings/settings.h"
#include "sim/input/settings/vary_range.h"
#include "sim/spec/limits.h"

#define OPTION "--vary"
#define ORIGIN ((Origin){g_intern_static_string(OPTION), 0})

Vary *vary_new_list(const char *path, const Value *values)
{
    Vary *vary = g_new(Vary, 1);
    *vary = (Vary){.path = g_strdup(path), .values = values, .shown = value_ref(values), .unit = ""};
    return vary;
}

void vary_free(Vary *vary)
{
    g_clear_pointer(&vary->values, value_unref);
    g_clear_pointer(&vary->shown, value_unref);
    g_free(vary->path);
    g_free(vary);
}

Value *vary_value_at(const Vary *range, double number)
{
    /* Twelve digits drop what adding steps leaves behind: 0.1 + 0.2 is 0.3. */
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    const bool is_zero = fabs(number) < range->step * 1e-9;
    g_ascii_formatd(digits, sizeof digits, "%.12g", is_zero ? 0 : number);
    if (!*range->unit) {
        return value_new_number(ORIGIN, g_ascii_strtod(digits, NULL));
    }
    g_autofree char *text = g_strconcat(digits, range->unit, NULL);
    return value_new_string(ORIGIN, text);
}

static bool list_steps(Vary *range, GError **error)
{
    const double count = floor((range->high - range->low) / range->step + 1e-9) + 1;
    if (count > LIMIT_COMBINATIONS) {
        origin_fail(error, ORIGIN, "%s has %.15g values, expected at most a million", range->path, count);
        return false;
    }
    if (count > 1 && range->step < fmax(fabs(range->low), fabs(range->high)) * 1e-11) {
        origin_fail(error, ORIGIN, "%s has steps too fine to tell apart, expected a larger one", range->path);
        return false;
    }
    Value *values = value_new_list(ORIGIN);
    for (size_t i = 0; i < (size_t)count; i++) {
        value_append(values, vary_value_at(range, range->low + (double)i * range->step));
    }
    range->values = values;
    range->shown = value_ref(values);
    return true;
}

/* Up to the first comma outside brackets and quotes. */
static size_t item_length(const char *text)
{
    int depth = 0;
    char quote = '\0';
    size_t length = 0;
    for (; text[length] && (text[length] != ',' || depth > 0 || quote); length++) {
        const char letter = text[length];
        if (quote) {
            length += letter == '\\' && quote == '"' && text[length + 1];
            quote = (char)(letter == quote ? '\0' : quote);
        } else if (strchr("\"'", letter) && (length == 0 || !g_ascii_isalnum(text[length - 1]))) {
            quote = letter;
        } else {
            depth += (strchr("([{", letter) != NULL) - (strchr(")]}", letter) != NULL);
        }
    }
    return length;
}

static bool add_item(const char *path, const char *text, Value *values, Value *shown, OpenedFiles *opened,
                     GError **error)
{
    if (vary_looks_like_range(text)) {
        origin_fail(error, ORIGIN, "%s has the range %s in a list, expected one or the other", path, text);
        return false;
    }
    const Value *value = settings_read_value(path, text, ORIGIN.file, opened, error);
    if (!value) {
        return false;
    }
    const Value *plain =
        value_kind(value) == VALUE_OPAQUE ? value_new_string(ORIGIN, text) : value_ref(value);
    value_append(values, value);
    value_append(shown, plain);
    return true;
}

static bool check_repeats(const Vary *vary, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < value_count(vary->shown); i++) {
        char *text = vary_value_text(value_at(vary->shown, i));
        if (!g_hash_table_add(seen, text)) {
            origin_fail(error, ORIGIN, "%s has %s twice, expected each value once", vary->path, text);
            return false;
        }
    }
    return true;
}

static bool read_list(Vary *vary, const char *text, OpenedFiles *opened, GError **error)
{
    Value *values = value_new_list(ORIGIN);
    Value *shown = value_new_list(ORIGIN);
    vary->values = values;
    vary->shown = shown;
    do {
        g_autofree char *item = g_strndup(text, item_length(text));
        text += strlen(item);
        if (!add_item(vary->path, g_strstrip(item), values, shown, opened, error)) {
            return false;
        }
    } while (*text++);
    return check_repeats(vary, error);
}

static Vary *parse(const char *text, OpenedFiles *opened, GError **error)
{
    g_auto(GStrv) sides = g_strsplit(text, "=", 2);
    if (g_strv_length(sides) != 2 || !*g_strstrip(sides[0])) {
        origin_fail(error, ORIGIN, "found \"%s\", expected PATH=a,b,c or PATH=LOW..HIGH:STEP", text);
        return NULL;
    }
    g_autoptr(Vary) vary = g_new(Vary, 1);
    *vary = (Vary){.path = g_strdup(sides[0]), .unit = ""};
    const char *values = g_strstrip(sides[1]);
    const bool read =
        vary_looks_like_range(values) && !strchr(values, ',')
            ? vary_range_read(vary, values, ORIGIN, error) && (vary->step == 0 || list_steps(vary, error))
            : read_list(vary, values, opened, error);
    return read ? g_steal_pointer(&vary) : NULL;
}

GPtrArray *vary_parse_all(char **texts, OpenedFiles *opened, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)vary_free);
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    size_t least_combinations = 1; /* those that differ from the first in one setting */
    for (; texts && *texts; texts++) {
        Vary *vary = parse(*texts, opened, error);
        if (!vary) {
            return NULL;
        }
        g_ptr_array_add(all, vary);
        if (!g_hash_table_add(paths, vary->path)) {
            origin_fail(error, ORIGIN, "%s is given twice, expected all its values at once", vary->path);
            return NULL;
        }
        least_combinations += MAX(value_count(vary->values), 1) - 1;
        if (least_combinations > LIMIT_COMBINATIONS) {
            origin_fail(error, ORIGIN,
                        "with %s the values are over the limit of a million, expected larger steps",
                        vary->path);
            return NULL;
        }
    }
    return g_steal_pointer(&all);
}

static void append_value(GString *text, const Value *value)
{
    const ValueKind kind = value_kind(value);
    if (kind == VALUE_LIST || kind == VALUE_MAP) {
        g_string_append_c(text, kind == VALUE_MAP ? '{' : '[');
        for (size_t i = 0; i < value_count(value); i++) {
            g_string_append(text, i > 0 ? ", " : "");
            if (kind == VALUE_MAP) {
                g_string_append_printf(text, "%s: ", value_key_at(value, i));
            }
            append_value(text, value_at(value, i));
        }
        g_string_append_c(text, kind == VALUE_MAP ? '}' : ']');
    } else if (kind == VALUE_STRING) {
        g_string_append(text, value_string(value));
    } else {
        g_autofree char *described = value_describe(value);
        g_string_append(text, kind == VALUE_NULL ? "null" : described);
    }
}

char *vary_value_text(const Value *value)
{
    GString *text = g_string_new(NULL);
    append_value(text, value);
    return g_string_free(text, FALSE);
}

char *vary_settings_text(const Value *settings)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < value_count(settings); i++) {
        g_string_append_printf(text, "%s%s=", i > 0 ? " " : "", value_key_at(settings, i));
        append_value(text, value_at(settings, i));
    }
    return g_string_free(text, FALSE);
}
