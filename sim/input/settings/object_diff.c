#include "sim/input/settings/object_diff.h"

#include "sim/input/document/field.h"

/* What tells the items of a list apart: containers, triggers, policies, requirements and an HPA's metrics. */
static const char *const NAMING_POINTERS[] = {
    "/name",
    "/type",
    "/key",
    "/containerName",
    "/resource/name",
    "/containerResource/name",
    "/containerResource/container",
    "/pods/metric/name",
    "/object/metric/name",
    "/object/describedObject/name",
    "/external/metric/name",
};

static bool are_both(ValueKind kind, const Value *before, const Value *after)
{
    return value_kind(before) == kind && value_kind(after) == kind;
}

static bool is_removed(const Value *before, size_t index, const Value *after)
{
    return value_kind(value_at(before, index)) != VALUE_NULL &&
           value_kind(value_get(after, value_key_at(before, index))) == VALUE_NULL;
}

/* A list whose patchMergeKey in the core API is `name`, with the same items in the same order. */
static bool merges_by_name(const char *key, const Value *before, const Value *after)
{
    bool same = g_strv_contains(FIELD_WORDS("containers", "initContainers", "env"), key) &&
                are_both(VALUE_LIST, before, after) && value_count(before) == value_count(after);
    for (size_t i = 0; same && i < value_count(after); i++) {
        const Value *name = value_get(value_at(after, i), "name");
        same = value_string(name) && value_equal(name, value_get(value_at(before, i), "name"));
        for (size_t earlier = 0; same && earlier < i; earlier++) {
            same = !value_equal(name, value_get(value_at(after, earlier), "name"));
        }
    }
    return same;
}

static PatchType type_at(const char *key, const Value *before, const Value *after, bool built_in)
{
    if (value_equal(before, after)) {
        return PATCH_MERGE;
    }
    const bool by_name = built_in && merges_by_name(key, before, after);
    if (!by_name && !are_both(VALUE_MAP, before, after)) {
        return are_both(VALUE_LIST, before, after) ? PATCH_JSON : PATCH_MERGE;
    }
    PatchType type = by_name ? PATCH_STRATEGIC : PATCH_MERGE;
    for (size_t i = 0; i < value_count(after); i++) {
        const char *inner = by_name ? "" : value_key_at(after, i);
        const PatchType needed = type_at(inner, by_name ? value_at(before, i) : value_get(before, inner),
                                         value_at(after, i), built_in);
        type = MAX(type, needed);
    }
    return type;
}

PatchType diff_type(const Value *before, const Value *after, bool built_in)
{
    return type_at("", before, after, built_in);
}

static void put_differences(Value *changes, const Value *before, const Value *after, bool strategic);

static const Value *changed_items(const Value *before, const Value *after)
{
    Value *items = value_new_list(value_origin(after));
    for (size_t i = 0; i < value_count(after); i++) {
        if (!value_equal(value_at(before, i), value_at(after, i))) {
            Value *item = value_new_map(value_origin(after));
            value_put(item, "name", value_ref(value_get(value_at(after, i), "name")));
            put_differences(item, value_at(before, i), value_at(after, i), true);
            value_append(items, item);
        }
    }
    return items;
}

static void put_differences(Value *changes, const Value *before, const Value *after, bool strategic)
{
    for (size_t i = 0; i < value_count(after); i++) {
        const char *key = value_key_at(after, i);
        const Value *old = value_get(before, key), *new = value_at(after, i);
        if (!value_equal(old, new)) {
            value_put(changes, key,
                      strategic && merges_by_name(key, old, new) ? changed_items(old, new)
                                                                 : diff_merge(old, new, strategic));
        }
    }
    for (size_t i = 0; i < value_count(before); i++) {
        if (is_removed(before, i, after)) {
            value_put(changes, value_key_at(before, i), value_new_null(value_origin(after)));
        }
    }
}

const Value *diff_merge(const Value *before, const Value *after, bool strategic)
{
    if (!are_both(VALUE_MAP, before, after)) {
        return value_ref(after);
    }
    Value *changes = value_new_map(value_origin(after));
    put_differences(changes, before, after, strategic);
    return changes;
}

char *diff_pointer(const char *pointer, const char *key)
{
    GString *text = g_string_new(key);
    g_string_replace(text, "~", "~0", 0);
    g_string_replace(text, "/", "~1", 0);
    g_string_prepend(g_string_prepend_c(text, '/'), pointer);
    return g_string_free(text, FALSE);
}

void diff_append_operation(Value *operations, const char *name, const char *pointer, const Value *value)
{
    const Origin origin = value_origin(operations);
    Value *operation = value_new_map(origin);
    value_put(operation, "op", value_new_string(origin, name));
    value_put(operation, "path", value_new_string(origin, pointer));
    if (value) {
        value_put(operation, "value", value_ref(value));
    }
    value_append(operations, operation);
}

static const Value *naming_value(const Value *item, size_t index)
{
    g_auto(GStrv) keys = g_strsplit(NAMING_POINTERS[index] + 1, "/", -1);
    for (size_t i = 0; keys[i]; i++) {
        item = value_get(item, keys[i]);
    }
    return value_string(item) ? item : NULL;
}

static bool are_namesakes(const Value *one, const Value *other)
{
    bool same = true;
    for (size_t i = 0; same && i < G_N_ELEMENTS(NAMING_POINTERS); i++) {
        same = value_equal(naming_value(one, i), naming_value(other, i));
    }
    return same;
}

/* From `first` on. The length of the list if there is none. */
static size_t find_namesake(const Value *list, size_t first, const Value *item)
{
    while (first < value_count(list) && !are_namesakes(value_at(list, first), item)) {
        first++;
    }
    return first;
}

static void append_name_tests(Value *operations, const char *pointer, const Value *item)
{
    for (size_t i = 0; i < G_N_ELEMENTS(NAMING_POINTERS); i++) {
        if (naming_value(item, i)) {
            g_autofree char *inner = g_strconcat(pointer, NAMING_POINTERS[i], NULL);
            diff_append_operation(operations, "test", inner, naming_value(item, i));
        }
    }
}

static void append_change(Value *operations, const char *pointer, const Value *before, const Value *after,
                          bool test_values);

/* `done` items of the list are as in `after` already, so it is the index of the next old one. */
static void append_list_changes(Value *operations, const char *pointer, const Value *before,
                                const Value *after, bool test_values)
{
    size_t done = 0;
    for (size_t i = 0; i <= value_count(before); i++) {
        const bool past_end = i == value_count(before);
        const Value *old = past_end ? NULL : value_at(before, i);
        const size_t match = past_end ? value_count(after) : find_namesake(after, done, old);
        const bool stays = match < value_count(after);
        for (; (stays || past_end) && done < match; done++) {
            g_autofree char *place =
                past_end ? g_strconcat(pointer, "/-", NULL) : g_strdup_printf("%s/%zu", pointer, done);
            diff_append_operation(operations, "add", place, value_at(after, done));
        }
        const Value *new = stays ? value_at(after, match) : NULL;
        if (!past_end && !value_equal(old, new)) {
            g_autofree char *place = g_strdup_printf("%s/%zu", pointer, done);
            const bool ambiguous =
                find_namesake(before, 0, old) < i || find_namesake(before, i + 1, old) < value_count(before);
            append_name_tests(operations, place, old);
            if (stays && !are_both(VALUE_MAP, old, new)) {
                diff_append_operation(operations, "test", place, old);
                diff_append_operation(operations, "replace", place, new);
            } else {
                append_change(operations, place, old, new, test_values || ambiguous);
            }
        }
        done += stays;
    }
}

static void append_map_changes(Value *operations, const char *pointer, const Value *before,
                               const Value *after, bool test_values)
{
    for (size_t i = 0; i < value_count(after); i++) {
        g_autofree char *inner = diff_pointer(pointer, value_key_at(after, i));
        if (value_kind(value_at(after, i)) != VALUE_NULL) {
            append_change(operations, inner, value_get(before, value_key_at(after, i)), value_at(after, i),
                          test_values);
        }
    }
    for (size_t i = 0; i < value_count(before); i++) {
        g_autofree char *inner = diff_pointer(pointer, value_key_at(before, i));
        if (is_removed(before, i, after)) {
            append_change(operations, inner, value_at(before, i), NULL, test_values);
        }
    }
}

static void append_change(Value *operations, const char *pointer, const Value *before, const Value *after,
                          bool test_values)
{
    if (value_equal(before, after)) {
        return;
    }
    if (are_both(VALUE_MAP, before, after)) {
        append_map_changes(operations, pointer, before, after, test_values);
    } else if (are_both(VALUE_LIST, before, after)) {
        append_list_changes(operations, pointer, before, after, test_values);
    } else {
        const bool is_new = value_kind(before) == VALUE_NULL;
        if (test_values && !is_new) {
            diff_append_operation(operations, "test", pointer, before);
        }
        diff_append_operation(operations, is_new ? "add" : after ? "replace" : "remove", pointer, after);
    }
}

void diff_append_operations(Value *operations, const char *pointer, const Value *before, const Value *after)
{
    append_change(operations, pointer, before, after, false);
}
