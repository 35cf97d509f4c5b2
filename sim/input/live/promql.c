#include "sim/input/live/promql.h"

#include <string.h>

char *promql_escape(const char *value)
{
    /* PromQL has Go's escapes, which include C's. */
    return g_strescape(value, NULL);
}

char *promql_equals(const char *label, const char *value)
{
    g_autofree char *escaped = promql_escape(value);
    return g_strdup_printf("%s=\"%s\"", label, escaped);
}

char *promql_one_of(const char *label, const GPtrArray *values)
{
    g_assert(values->len > 0);
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (guint i = 0; i < values->len; i++) {
        g_autofree char *literal = g_regex_escape_string(values->pdata[i], -1);
        g_string_append_printf(pattern, "%s%s", i > 0 ? "|" : "", literal);
    }
    g_autofree char *escaped = promql_escape(pattern->str);
    return g_strdup_printf("%s=~\"%s\"", label, escaped);
}

char *promql_expand(const char *pattern, const char *const *variables)
{
    GString *text = g_string_new(NULL);
    while (*pattern) {
        const char *const *variable = variables;
        while (*variable && !(*pattern == '$' && g_str_has_prefix(pattern + 1, *variable))) {
            variable += 2;
        }
        if (*variable) {
            g_string_append(text, variable[1]);
            pattern += 1 + strlen(*variable);
        } else {
            g_string_append_c(text, *pattern++);
        }
    }
    return g_string_free(text, FALSE);
}
