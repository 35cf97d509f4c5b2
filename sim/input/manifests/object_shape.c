#include "sim/input/manifests/object_shape.h"

#include <string.h>

#include "sim/input/document/field.h"

enum {
    DEPTH_MOST = 5 /* below `spec`; a CronJob's pod is at 4 */
};

static const char *text_at(const Value *map, const char *key)
{
    const char *text = value_string(value_get(map, key));
    return text ? text : "";
}

bool list_has_text(const Value *list, const char *text)
{
    for (size_t i = 0; i < value_count(list); i++) {
        if (g_strcmp0(value_string(value_at(list, i)), text) == 0) {
            return true;
        }
    }
    return false;
}

/* The first map at or below this one that passes the test. A chart's values are no object's own fields. */
static const Value *find_map(const Value *map, bool (*test)(const Value *map), int depth)
{
    if (value_kind(map) != VALUE_MAP || depth > DEPTH_MOST) {
        return NULL;
    }
    const Value *found = test(map) ? map : NULL;
    for (size_t i = 0; !found && i < value_count(map); i++) {
        if (!g_str_has_prefix(value_key_at(map, i), "values")) {
            found = find_map(value_at(map, i), test, depth + 1);
        }
    }
    return found;
}

static bool is_pod_template(const Value *map)
{
    return value_get(value_at(value_get(value_get(map, "spec"), "containers"), 0), "image") != NULL;
}

static bool has_replica_range(const Value *map)
{
    return value_get(map, "maxReplicas") || value_get(map, "maxReplicaCount");
}

static bool speaks_of_replicas(const Value *map)
{
    for (size_t i = 0; i < value_count(map); i++) {
        if (strstr(value_key_at(map, i), "eplica")) {
            return true;
        }
    }
    return false;
}

const Value *object_pod_spec(const Value *object)
{
    const Value *template = g_str_equal(text_at(object, "kind"), "Pod")
                                ? object
                                : find_map(value_get(object, "spec"), is_pod_template, 0);
    return value_get(template, "spec");
}

static void collect_references(const Value *value, const char *key, int depth, GPtrArray *found)
{
    const bool aims = g_str_has_suffix(key, "Ref") || g_str_has_suffix(key, "Refs") ||
                      g_str_has_suffix(key, "Reference") ||
                      (depth <= 2 && g_strv_contains(FIELD_WORDS("target", "targets", "scaleTarget"), key));
    if (aims && *text_at(value, "name") &&
        (*text_at(value, "kind") || g_str_has_prefix(key, "scaleTarget"))) {
        g_ptr_array_add(found, (Value *)value);
        return;
    }
    for (size_t i = 0; depth < DEPTH_MOST && i < value_count(value); i++) {
        collect_references(value_at(value, i), value_kind(value) == VALUE_MAP ? value_key_at(value, i) : key,
                           depth + 1, found);
    }
}

static bool is_bystander(const Value *object)
{
    const char *kind = text_at(object, "kind");
    const Value *spec = value_get(object, "spec");
    bool by_name = false;
    for (const char *const *end = FIELD_WORDS("Monitor", "Policy", "Route", "Report", "Binding"); *end;
         end++) {
        by_name = by_name || g_str_has_suffix(kind, *end);
    }
    return by_name && !strstr(kind, "Scal") && !strstr(kind, "scal") && !value_get(spec, "scaleTargetRef") &&
           !find_map(spec, speaks_of_replicas, 0);
}

GPtrArray *object_targets(const Value *object)
{
    GPtrArray *found = g_ptr_array_new();
    if (!is_bystander(object)) {
        collect_references(value_get(object, "spec"), "spec", 0, found);
    }
    return found;
}

bool object_is_workload(const Value *object)
{
    const Value *pod = object_pod_spec(object);
    const char *kind = text_at(object, "kind");
    if (pod) {
        const bool ends = g_str_equal(kind, "Pod") || g_str_has_suffix(kind, "Job") ||
                          g_strv_contains(FIELD_WORDS("Never", "OnFailure"), text_at(pod, "restartPolicy"));
        return !ends;
    }
    g_autoptr(GPtrArray) targets = object_targets(object);
    return targets->len == 0 && !g_str_has_suffix(kind, "Policy") &&
           find_map(value_get(object, "spec"), has_replica_range, 0);
}

const Value *object_self_healing_spec(const Value *object)
{
    const Value *spec = value_get(object, "spec");
    if (g_str_equal(text_at(object, "kind"), "ApplicationSet")) {
        spec = value_get(value_get(spec, "template"), "spec");
    }
    const Value *automated = value_get(value_get(spec, "syncPolicy"), "automated");
    const Value *enabled = value_get(automated, "enabled");
    const bool heals = g_str_has_prefix(text_at(object, "apiVersion"), "argoproj.io/") &&
                       value_bool(value_get(automated, "selfHeal")) &&
                       (value_kind(enabled) == VALUE_NULL || value_bool(enabled));
    return heals ? spec : NULL;
}

bool object_bears_on_scaling(const Value *object)
{
    g_autoptr(GPtrArray) targets = object_targets(object);
    const char *kind = text_at(object, "kind");
    return g_str_equal(kind, "RuntimeClass") || g_str_has_suffix(kind, "NodeClass") || targets->len > 0 ||
           object_pod_spec(object) || object_is_workload(object) || object_self_healing_spec(object);
}
