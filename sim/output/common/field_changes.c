#include "sim/output/common/field_changes.h"

#include "sim/output/formats/yaml_out.h"

static void add_fields(GArray *changes, const char *path, const Value *before, const Value *after)
{
    const ValueKind kind = value_kind(after);
    if (kind == VALUE_MAP && (value_count(after) > 0 || value_count(before) > 0)) {
        const Value *const sides[] = {after, before};
        for (size_t s = 0; s < G_N_ELEMENTS(sides); s++) {
            for (size_t i = 0; value_kind(sides[s]) == VALUE_MAP && i < value_count(sides[s]); i++) {
                const char *key = value_key_at(sides[s], i);
                g_autofree char *inner = g_strconcat(path, *path ? "." : "", key, NULL);
                if (s == 0 || !value_get(after, key)) {
                    add_fields(changes, inner, value_get(before, key), value_get(after, key));
                }
            }
        }
        return;
    }
    if (kind == VALUE_LIST && value_count(before) == value_count(after)) {
        for (size_t i = 0; i < value_count(after); i++) {
            g_autofree char *inner = g_strdup_printf("%s[%zu]", path, i);
            add_fields(changes, inner, value_at(before, i), value_at(after, i));
        }
        return;
    }
    g_autofree char *from = value_kind(before) == VALUE_NULL ? g_strdup("unset") : yaml_line(before);
    g_autofree char *to = kind == VALUE_NULL ? g_strdup("unset") : yaml_line(after);
    if (!g_str_equal(from, to)) {
        const FieldChange change = {g_strdup(path), g_strconcat(from, " -> ", to, NULL)};
        g_array_append_val(changes, change);
    }
}

static void change_clear(void *data)
{
    FieldChange *change = data;
    g_free(change->path);
    g_free(change->change);
}

GArray *field_changes(const Value *before, const Value *after)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(FieldChange));
    g_array_set_clear_func(changes, change_clear);
    add_fields(changes, "", before, after);
    return changes;
}
