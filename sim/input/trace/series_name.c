#include "sim/input/trace/series_name.h"

#include <string.h>

void series_name_add_label(GString *name, const char *key, const char *value)
{
    const bool has_labels = g_str_has_suffix(name->str, "}");
    g_string_truncate(name, name->len - has_labels);
    g_string_append_printf(name, "%c%s=\"%s\"}", has_labels ? ',' : '{', key, value);
}

bool series_name_is_wanted(const char *name, const char *wanted)
{
    if (!wanted || g_str_equal(name, wanted) ||
        (g_str_has_prefix(name, wanted) && name[strlen(wanted)] == '{')) {
        return true;
    }
    g_auto(GStrv) pair = g_strsplit_set(wanted, "=:", 2);
    g_autofree char *value = g_strdup_printf("=\"%s\"", wanted);
    g_autofree char *label =
        g_strv_length(pair) == 2 ? g_strdup_printf(",%s=\"%s\"", pair[0], pair[1]) : NULL;
    g_autofree char *listed = g_strdelimit(g_strdup(name), "{", ',');
    return strstr(name, value) || (label && strstr(listed, label));
}
