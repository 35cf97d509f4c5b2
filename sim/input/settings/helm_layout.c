#include "sim/input/settings/helm_layout.h"

#include <string.h>

#include "sim/input/manifests/pod_manifest.h"
#include "sim/input/settings/object_diff.h"

#define CONTAINERS "/template/spec/containers"

typedef enum {
    IN_WORKLOAD,
    IN_MAIN_CONTAINER,
    IN_HPA,
} Place;

static const struct {
    const char *field, *key;
    Place place;
    bool usual;
} KEYS[] = {
    {"/replicas", "/replicaCount", IN_WORKLOAD, true},
    {"/template/metadata/annotations", "/podAnnotations", IN_WORKLOAD, true},
    {"/template/spec/nodeSelector", "/nodeSelector", IN_WORKLOAD, true},
    {"/template/spec/tolerations", "/tolerations", IN_WORKLOAD, true},
    {"/template/spec/affinity", "/affinity", IN_WORKLOAD, true},
    {"/strategy", "/strategy", IN_WORKLOAD, false},
    {"/resources", "/resources", IN_MAIN_CONTAINER, true},
    {"/livenessProbe", "/livenessProbe", IN_MAIN_CONTAINER, true},
    {"/readinessProbe", "/readinessProbe", IN_MAIN_CONTAINER, true},
    {"/startupProbe", "/startupProbe", IN_MAIN_CONTAINER, false},
    {"/minReplicas", "/autoscaling/minReplicas", IN_HPA, true},
    {"/maxReplicas", "/autoscaling/maxReplicas", IN_HPA, true},
    {"/metrics/cpu/resource/target/averageUtilization", "/autoscaling/targetCPUUtilizationPercentage", IN_HPA,
     true},
    {"/metrics/memory/resource/target/averageUtilization", "/autoscaling/targetMemoryUtilizationPercentage",
     IN_HPA, true},
    {"/behavior", "/autoscaling/behavior", IN_HPA, false},
};

static const char *item_name(const Value *item)
{
    const Value *resource = value_get(item, "resource");
    return value_string(value_get(resource ? resource : item, "name"));
}

/* By its index if it has no name, or that of an earlier one. */
static char *item_pointer(const char *pointer, const Value *list, size_t index)
{
    const char *name = item_name(value_at(list, index));
    for (size_t i = 0; name && i < index; i++) {
        name = g_strcmp0(name, item_name(value_at(list, i))) == 0 ? NULL : name;
    }
    return name ? diff_pointer(pointer, name) : g_strdup_printf("%s/%zu", pointer, index);
}

static void put_leaves(Value *fields, const char *pointer, const Value *value)
{
    const bool is_map = value_kind(value) == VALUE_MAP;
    if (is_map || g_str_equal(pointer, CONTAINERS) || g_str_equal(pointer, "/metrics")) {
        for (size_t i = 0; i < value_count(value); i++) {
            g_autofree char *inner =
                is_map ? diff_pointer(pointer, value_key_at(value, i)) : item_pointer(pointer, value, i);
            put_leaves(fields, inner, value_at(value, i));
        }
    } else if (value) {
        value_put(fields, pointer, value_ref(value));
    }
}

Value *helm_layout_fields(const Manifest *manifest)
{
    Value *fields = value_new_map(value_origin(manifest->object));
    put_leaves(fields, "", value_get(manifest->object, "spec"));
    return fields;
}

/* What follows `pointer` in `field`, or NULL if that is not it or below it. */
static const char *below(const char *field, const char *pointer)
{
    const char *rest = field && g_str_has_prefix(field, pointer) ? field + strlen(pointer) : NULL;
    return rest && (*rest == '\0' || *rest == '/') ? rest : NULL;
}

static const char *within(const Manifest *manifest, Place place, const char *field)
{
    if (place == IN_HPA) {
        return g_str_equal(manifest->kind->name, "HorizontalPodAutoscaler") ? field : NULL;
    }
    const Value *template = value_get(value_get(manifest->object, "spec"), "template");
    const Value *containers = value_get(value_get(template, "spec"), "containers");
    if (manifest->kind->role != ROLE_WORKLOAD || value_count(containers) == 0) {
        return NULL;
    }
    g_autofree char *container =
        item_pointer(CONTAINERS, containers, pod_manifest_main_container(template, manifest->name));
    return place == IN_WORKLOAD ? field : below(field, container);
}

char *helm_layout_key(const Manifest *manifest, const char *field, bool *usual)
{
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        const char *rest = below(within(manifest, KEYS[i].place, field), KEYS[i].field);
        if (rest) {
            *usual = KEYS[i].usual;
            return g_strconcat(KEYS[i].key, rest, NULL);
        }
    }
    return NULL;
}

static GStrv keys_of(const char *pointer)
{
    GStrv keys = g_strsplit(pointer + (*pointer == '/'), "/", -1);
    for (size_t i = 0; keys[i]; i++) {
        GString *key = g_string_new(keys[i]);
        g_string_replace(key, "~1", "/", 0);
        g_string_replace(key, "~0", "~", 0);
        g_free(keys[i]);
        keys[i] = g_string_free(key, FALSE);
    }
    return keys;
}

static void put_at(Value *map, char **keys, const Value *value)
{
    if (!keys[1]) {
        value_put(map, *keys, value ? value_ref(value) : value_new_null(value_origin(map)));
        return;
    }
    const Value *old = value_get(map, *keys);
    Value *inner = value_kind(old) == VALUE_MAP ? value_copy(old) : value_new_map(value_origin(map));
    put_at(inner, keys + 1, value);
    value_put(map, *keys, inner);
}

void helm_layout_put(Value *values, const char *key, const Value *value)
{
    g_auto(GStrv) keys = keys_of(key);
    put_at(values, keys, value);
}

char *helm_layout_words(const char *pointer)
{
    g_auto(GStrv) keys = keys_of(pointer);
    return g_strjoinv(".", keys);
}
