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
void kustomize_append_component(GString *text, const Patch *patch)
{
    g_string_append(text, "# A component: it patches your own manifests, and builds nothing alone.\n"
                          "# In your kustomization.yaml, list this folder under `components`.\n"
                          "# Kustomize skips a target whose name or namespace is not in your `resources`,\n"
                          "# so check the result with `kubectl diff -k`.\n"
                          "apiVersion: kustomize.config.k8s.io/v1alpha1\n"
                          "kind: Component\n"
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
