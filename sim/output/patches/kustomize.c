#include "sim/output/patches/kustomize.h"

#include "sim/output/formats/yaml_out.h"

/* Kustomize reads each field of a target as a regular expression. */
static void put_pattern(Value *target, const char *key, const char *text)
{
    if (text && *text) {
        g_autofree char *pattern = g_regex_escape_string(text, -1);
        value_put(target, key, value_new_string(value_origin(target), pattern));
    }
}

static char *target_of(const Value *object)
{
    const Value *metadata = value_get(object, "metadata");
    g_auto(GStrv) api = g_strsplit(value_string(value_get(object, "apiVersion")), "/", 2);
    g_autoptr(Value) target = value_new_map(value_origin(object));
    put_pattern(target, "group", api[1] ? api[0] : NULL);
    put_pattern(target, "kind", value_string(value_get(object, "kind")));
    put_pattern(target, "name", value_string(value_get(metadata, "name")));
    put_pattern(target, "namespace", value_string(value_get(metadata, "namespace")));
    return yaml_line(target);
}

/* JSON patches throughout: Kustomize's strategic merge moves a patched container to the front. */
void kustomize_append_overlay(GString *text, const Patch *patch)
{
    g_string_append(text, "# " KUSTOMIZE_BASE_FILE
                          " is a copy, with the images of its day. Before you apply this,\n"
                          "# put your own base under `resources`, or copy `patches` to your own overlay.\n"
                          "apiVersion: kustomize.config.k8s.io/v1beta1\n"
                          "kind: Kustomization\n"
                          "resources:\n"
                          "- " KUSTOMIZE_BASE_FILE "\n"
                          "patches:\n");
    for (guint i = 0; i < patch->objects->len; i++) {
        const ObjectPatch *object = patch->objects->pdata[i];
        g_autofree char *target = target_of(object->written);
        g_autofree char *operations = yaml_block(object->operations);
        g_auto(GStrv) lines = g_strsplit(g_strchomp(operations), "\n", -1);
        g_string_append_printf(text, "- target: %s\n  patch: |-\n", target);
        for (size_t line = 0; lines[line]; line++) {
            g_string_append_printf(text, "    %s\n", lines[line]);
        }
    }
}

static Value *without(const Value *map, const char *const *keys)
{
    Value *rest = value_new_map(value_origin(map));
    for (size_t i = 0; i < value_count(map); i++) {
        if (!g_strv_contains(keys, value_key_at(map, i))) {
            value_put(rest, value_key_at(map, i), value_ref(value_at(map, i)));
        }
    }
    return rest;
}

void kustomize_append_base(GString *text, const Patch *patch)
{
    yaml_append_comment(text, "The objects that " KUSTOMIZE_FILE " patches, as they were before.");
    for (guint i = 0; i < patch->objects->len; i++) {
        const Value *written = ((const ObjectPatch *)patch->objects->pdata[i])->written;
        g_autoptr(Value) object = without(written, FIELD_WORDS("status"));
        value_put(object, "metadata",
                  without(value_get(written, "metadata"), FIELD_WORDS("uid", "resourceVersion", "generation",
                                                                      "creationTimestamp", "managedFields")));
        g_autofree char *yaml = yaml_block(object);
        g_string_append_printf(text, "---\n%s", yaml);
    }
}
