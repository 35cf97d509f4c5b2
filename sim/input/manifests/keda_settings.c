#include "sim/input/manifests/keda_settings.h"

#include <string.h>

#include "sim/input/manifests/hpa_percent.h"
#include "sim/input/manifests/keda_modifiers.h"
#include "sim/input/manifests/keda_scalers.h"

G_GNUC_PRINTF(3, 4) static void put(Manifest *manifest, const Field *setting, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *path = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    manifest_set(manifest, path, setting);
}

static const Value *triggers_of(const Manifest *manifest)
{
    return value_get(value_get(manifest->object, "spec"), "triggers");
}

static bool has_formula(const Manifest *manifest)
{
    const Value *advanced = value_get(value_get(manifest->object, "spec"), "advanced");
    return value_string(value_get(value_get(advanced, "scalingModifiers"), "formula")) != NULL;
}

/* Under a formula all external triggers make one metric, in the place of the first. */
static size_t trigger_of_metric(const Manifest *manifest, size_t metric)
{
    const Value *triggers = triggers_of(manifest);
    size_t index = 0;
    for (size_t external = 0; index < value_count(triggers); index++) {
        const bool merged = has_formula(manifest) && (keda_is_resource_trigger(value_at(triggers, index))
                                                          ? keda_modifiers_drop(value_at(triggers, index))
                                                          : external++ > 0);
        if (!merged && metric-- == 0) {
            break;
        }
    }
    return index;
}

/* `type` may be NULL. */
static void set_target(Manifest *manifest, size_t index, const Field *amount, const Field *type)
{
    const Value *trigger = value_at(triggers_of(manifest), index);
    const bool resource = keda_is_resource_trigger(trigger);
    const char *key = keda_threshold_key(trigger);
    g_autoptr(Value) plain =
        value_string(amount->value) && !resource
            ? value_new_number(field_origin(amount), field_quantity(amount, (Quantity){0}).real)
            : hpa_percent_as_number(amount);
    Field field = *amount;
    field.value = plain ? plain : amount->value;
    g_autoptr(Value) quoted = NULL; /* KEDA's schema takes these numbers only as strings */
    if (value_kind(field.value) == VALUE_NUMBER) {
        g_autofree char *digits = g_strdup_printf("%.15g", value_number(field.value));
        quoted = value_new_string(field_origin(amount), digits);
        field.value = quoted;
    }
    const bool composite = has_formula(manifest) && !resource;
    if (composite) {
        put(manifest, &field, "advanced.scalingModifiers.target");
    } else if (key) {
        put(manifest, &field, "triggers[%zu].metadata[%s]", index, key);
    } else {
        field_fail(amount, "trigger %zu of %s has no target to change", index, manifest->label);
    }
    if (type && composite) {
        put(manifest, type, "advanced.scalingModifiers.metricType");
    } else if (type) {
        put(manifest, type, "triggers[%zu].metricType", index);
    }
}

static void set_whole_target(Manifest *manifest, size_t index, const Field *target)
{
    static const char *const TARGET_FIELDS[] = {"averageUtilization", "averageValue", "value"};
    const Field type = field_require(target, "type");
    const Field amount = field_require(
        target, TARGET_FIELDS[field_choice(&type, 0, FIELD_WORDS("Utilization", "AverageValue", "Value"))]);
    set_target(manifest, index, &amount, &type);
}

/* False if the path has no match. */
static bool set_metric(Manifest *manifest, const char *path, const Field *setting)
{
    char *rest;
    const size_t index = trigger_of_metric(manifest, g_ascii_strtoull(path, &rest, 10));
    if (rest == path || index >= value_count(triggers_of(manifest))) {
        return false;
    }
    if (g_str_equal(rest, "]") && !field_present(setting)) {
        put(manifest, setting, "triggers[%zu]", index);
    } else if (g_str_equal(rest, "].containerResource.container")) {
        put(manifest, setting, "triggers[%zu].metadata.containerName", index);
    } else if (g_regex_match_simple("^]\\.\\w+\\.target$", rest, 0, 0)) {
        set_whole_target(manifest, index, setting);
    } else if (g_regex_match_simple("^]\\.\\w+\\.target\\.(averageUtilization|averageValue|value)$", rest, 0,
                                    0)) {
        set_target(manifest, index, setting, NULL);
    } else {
        return false;
    }
    return true;
}

void keda_settings_set_hpa(Manifest *scaled_object, const char *path, const Field *setting)
{
    if (g_str_equal(path, "minReplicas")) {
        put(scaled_object, setting, "minReplicaCount");
    } else if (g_str_equal(path, "maxReplicas")) {
        put(scaled_object, setting, "maxReplicaCount");
    } else if (g_str_has_prefix(path, "behavior")) {
        put(scaled_object, setting, "advanced.horizontalPodAutoscalerConfig.%s", path);
    } else if (g_str_equal(path, "target") && value_count(triggers_of(scaled_object)) > 0) {
        set_target(scaled_object, trigger_of_metric(scaled_object, 0), setting, NULL);
    } else if (!g_str_has_prefix(path, "metrics[") ||
               !set_metric(scaled_object, path + strlen("metrics["), setting)) {
        field_fail(setting,
                   "%s has no field that matches it, expected hpa.minReplicas, hpa.maxReplicas, hpa.target, "
                   "hpa.behavior or a path under `keda.`, such as keda.triggers[0]",
                   scaled_object->label);
    }
}
