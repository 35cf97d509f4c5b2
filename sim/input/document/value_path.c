#include "sim/input/document/value_path.h"

#include <string.h>

#include "sim/spec/limits.h"

typedef struct {
    char *text;
    bool bracketed;
} Step;

static void step_clear(void *step)
{
    g_free(((Step *)step)->text);
}

/* NULL if it is not a path. */
static GArray *parse_steps(const char *path)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    g_array_set_clear_func(steps, step_clear);
    do {
        const bool bracketed = *path == '[';
        if (steps->len > 0 && !bracketed && *path != '.') {
            return NULL;
        }
        path += steps->len > 0 || bracketed;
        const size_t length = strcspn(path, bracketed ? "]" : ".[]");
        if (length == 0 || (bracketed && path[length] != ']') || steps->len == LIMIT_DEPTH) {
            return NULL;
        }
        const size_t quoted = bracketed && length > 2 && strchr("\"'", *path) && path[length - 1] == *path;
        const Step step = {g_strndup(path + quoted, length - 2 * quoted), bracketed};
        g_array_append_val(steps, step);
        path += length + bracketed;
    } while (*path);
    return g_steal_pointer(&steps);
}

static size_t find_item(const Value *list, const Step *step, const Field *setting)
{
    const size_t count = value_count(list);
    guint64 index;
    if (!step->bracketed) {
        field_fail(setting, "\"%s\" follows a list, expected an index first, such as [0]", step->text);
    } else if (g_ascii_string_to_unsigned(step->text, 10, 0, count, &index, NULL)) {
        return index;
    }
    for (size_t i = 0; i < count; i++) {
        const Value *item = value_at(list, i), *name = value_get(item, "name");
        if (g_strcmp0(value_string(name ? name : value_get(item, "to")), step->text) == 0) {
            return i;
        }
    }
    field_fail(setting,
               "the list has no [%s], expected an item's name or an index from 0 to %zu, which adds one",
               step->text, count);
    return count;
}

static const Value *set_steps(const Value *node, const Step *step, size_t count, const Field *setting);

static const Value *set_in_list(const Value *node, const Step *step, size_t count, const Field *setting)
{
    const size_t index = find_item(node, step, setting);
    const Value *item = set_steps(value_at(node, index), step + 1, count - 1, setting);
    Value *list = value_new_list(value_origin(node ? node : setting->value));
    for (size_t i = 0; i < MAX(value_count(node), index + 1); i++) {
        if (i != index || value_kind(item) != VALUE_NULL) {
            value_append(list, value_ref(i == index ? item : value_at(node, i)));
        }
    }
    value_unref(item);
    return list;
}

static const Value *set_steps(const Value *node, const Step *step, size_t count, const Field *setting)
{
    if (count == 0) {
        return value_ref(setting->value);
    }
    const ValueKind kind = value_kind(node);
    if (kind == VALUE_NULL && !field_present(setting)) {
        return value_ref(setting->value);
    }
    if (kind != VALUE_NULL && kind != VALUE_LIST && kind != VALUE_MAP) {
        g_autofree char *found = value_describe(node);
        field_fail(setting, "\"%s\" cannot be set inside %s, expected a map or a list there", step->text,
                   found);
        return value_ref(node);
    }
    const bool is_index = step->bracketed && step->text[strspn(step->text, "0123456789")] == '\0';
    if (value_count(node) > 0 ? kind == VALUE_LIST : is_index) {
        return set_in_list(node, step, count, setting);
    }
    Value *map = kind == VALUE_MAP ? value_copy(node) : value_new_map(value_origin(setting->value));
    value_put(map, step->text, set_steps(value_get(node, step->text), step + 1, count - 1, setting));
    return map;
}

const Value *value_path_set(const Value *root, const char *path, const Field *setting)
{
    g_autoptr(GArray) steps = parse_steps(path);
    if (!steps) {
        field_fail(setting, "not a path, expected keys and indices as in hpa.metrics[0].resource.name");
        return value_ref(root);
    }
    const Value *changed = set_steps(root, &g_array_index(steps, Step, 0), steps->len, setting);
    if (field_ok(setting)) {
        return changed;
    }
    value_unref(changed);
    return value_ref(root);
}
