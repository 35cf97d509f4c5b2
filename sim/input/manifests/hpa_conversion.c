/* Older HPA versions as autoscaling/v2, after the conversion.go of each in pkg/apis/autoscaling. Values are
 * moved and not copied, so a later message still names the line where one was written. */
#include "sim/input/manifests/hpa_manifest.h"

#include <string.h>

#include "sim/input/document/json.h"
#include "sim/input/manifests/hpa_metric_manifest.h"
#include "sim/spec/limits.h"

/* Where versions without these fields keep them, as JSON. */
#define METRICS_ANNOTATION "autoscaling.alpha.kubernetes.io/metrics"
#define BEHAVIOR_ANNOTATION "autoscaling.alpha.kubernetes.io/behavior"

typedef enum {
    VERSION_V2,
    VERSION_V1,
    VERSION_V2BETA1,
    VERSION_V2BETA2,
} Version;

/* What a flat v2beta1 source calls each thing; NULL where it has none. */
typedef struct {
    const char *utilization, *average, *value, *selector;
    const char *keys[6];
} FlatSource;

static const FlatSource FLAT_SOURCES[] = {
    [HPA_SOURCE_RESOURCE] = {.utilization = "targetAverageUtilization",
                             .average = "targetAverageValue",
                             .keys = {"name", "targetAverageUtilization", "targetAverageValue"}},
    [HPA_SOURCE_CONTAINER_RESOURCE] = {.utilization = "targetAverageUtilization",
                                       .average = "targetAverageValue",
                                       .keys = {"name", "container", "targetAverageUtilization",
                                                "targetAverageValue"}},
    [HPA_SOURCE_PODS] = {.average = "targetAverageValue",
                         .selector = "selector",
                         .keys = {"metricName", "selector", "targetAverageValue"}},
    [HPA_SOURCE_OBJECT] = {.average = "averageValue",
                           .value = "targetValue",
                           .selector = "selector",
                           .keys = {"metricName", "selector", "target", "targetValue", "averageValue"}},
    [HPA_SOURCE_EXTERNAL] = {.average = "targetAverageValue",
                             .value = "targetValue",
                             .selector = "metricSelector",
                             .keys = {"metricName", "metricSelector", "targetValue", "targetAverageValue"}},
};

/* False if there is no such field to carry over. */
static bool carry(const Field *from, const char *key, Value *to, const char *new_key)
{
    const Field field = key ? field_get(from, key) : (Field){0};
    if (field_present(&field)) {
        value_put(to, new_key, value_ref(field.value));
    }
    return field_present(&field);
}

static void put_text(Value *map, const char *key, const char *text)
{
    value_put(map, key, value_new_string(value_origin(map), text));
}

static Value *convert_target(const Field *flat, HpaSource source)
{
    const FlatSource *names = &FLAT_SOURCES[source];
    Value *target = value_new_map(field_origin(flat));
    const bool utilization = carry(flat, names->utilization, target, "averageUtilization");
    const bool average = carry(flat, names->average, target, "averageValue");
    bool placeholder = false;
    if (source == HPA_SOURCE_OBJECT && average) {
        /* This version cannot leave out targetValue, and writes 0 for it. */
        const Field value = field_get(flat, names->value);
        placeholder = field_quantity(&value, (Quantity){0}).milli == 0;
    }
    const bool value = !placeholder && carry(flat, names->value, target, "value");
    if (!utilization && !average && !value) {
        const char *other = names->utilization ? names->utilization : names->value;
        field_fail(flat, "has no target, expected %s%s%s", other ? other : "", other ? " or " : "",
                   names->average);
    }
    put_text(target, "type", utilization ? "Utilization" : average ? "AverageValue" : "Value");
    return target;
}

static Value *metric_entry(HpaSource source, Value *body)
{
    Value *entry = value_new_map(value_origin(body));
    put_text(entry, "type", HPA_SOURCE_TYPES[source]);
    value_put(entry, HPA_SOURCE_KEYS[source], body);
    return entry;
}

static Value *convert_metric(const Field *entry)
{
    const HpaSource source = hpa_metric_source(entry);
    const FlatSource *names = &FLAT_SOURCES[source];
    const Field flat = field_get(entry, HPA_SOURCE_KEYS[source]);
    field_allow_keys(&flat, names->keys);
    Value *body = value_new_map(field_origin(&flat));
    carry(&flat, "name", body, "name");
    carry(&flat, "container", body, "container");
    if (source == HPA_SOURCE_OBJECT) {
        field_require(&flat, "target");
        carry(&flat, "target", body, "describedObject");
    }
    if (names->selector) {
        field_require(&flat, "metricName");
        Value *identifier = value_new_map(field_origin(&flat));
        carry(&flat, "metricName", identifier, "name");
        carry(&flat, names->selector, identifier, "selector");
        value_put(body, "metric", identifier);
    }
    value_put(body, "target", convert_target(&flat, source));
    return metric_entry(source, body);
}

static Value *convert_metrics(const Field *list)
{
    Value *metrics = value_new_list(field_origin(list));
    for (size_t i = 0; i < field_count(list); i++) {
        const Field entry = field_at(list, i);
        value_append(metrics, convert_metric(&entry));
    }
    return metrics;
}

/* NULL if it is absent. */
static Value *parse_annotation(const Field *annotation)
{
    const char *text = field_string(annotation, NULL);
    if (!text || !json_check_limits(text, strlen(text), LIMIT_NODES_EXPANDED, field_origin(annotation),
                                    annotation->error)) {
        return NULL;
    }
    json_error_t problem;
    g_autoptr(json_t) json = json_loads(text, JSON_DECODE_INT_AS_REAL, &problem);
    if (!json) {
        field_fail(annotation, "not valid JSON: %s", problem.text);
    }
    return json_to_value(json, field_origin(annotation));
}

static Value *convert_v1_metrics(const Field *body, const Field *annotations)
{
    Field annotation = field_get(annotations, METRICS_ANNOTATION);
    g_autoptr(Value) others = parse_annotation(&annotation);
    annotation.value = others ? others : annotation.value;
    Value *metrics = convert_metrics(&annotation);

    const Field percent = field_get(body, "targetCPUUtilizationPercentage");
    if (field_integer(&percent, 0, 1, INT32_MAX) > 0) {
        Value *target = value_new_map(field_origin(&percent));
        put_text(target, "type", "Utilization");
        value_put(target, "averageUtilization", value_ref(percent.value));
        Value *resource = value_new_map(field_origin(&percent));
        put_text(resource, "name", "cpu");
        value_put(resource, "target", target);
        value_append(metrics, metric_entry(HPA_SOURCE_RESOURCE, resource));
    }
    return metrics;
}

/* The API server writes the behavior annotation with Go's field names: "ScaleUp" for "scaleUp". */
static const Value *with_manifest_keys(const Value *value)
{
    const ValueKind kind = value_kind(value);
    if (kind != VALUE_MAP && kind != VALUE_LIST) {
        return value_ref(value);
    }
    Value *copy =
        kind == VALUE_MAP ? value_new_map(value_origin(value)) : value_new_list(value_origin(value));
    for (size_t i = 0; i < value_count(value); i++) {
        const Value *item = with_manifest_keys(value_at(value, i));
        if (kind == VALUE_LIST) {
            value_append(copy, item);
            continue;
        }
        g_autofree char *key = g_strdup(value_key_at(value, i));
        key[0] = g_ascii_tolower(key[0]);
        value_put(copy, key, item);
    }
    return copy;
}

static void convert_behavior_annotation(const Field *annotations, Value *converted)
{
    const Field annotation = field_get(annotations, BEHAVIOR_ANNOTATION);
    g_autoptr(Value) behavior = parse_annotation(&annotation);
    if (value_count(behavior) > 0) {
        value_put(converted, "behavior", with_manifest_keys(behavior));
    }
}

static void refuse_v2_field(const Field *map, const char *key, const char *version)
{
    const Field field = field_get(map, key);
    if (field_present(&field)) {
        field_fail(&field, "%s has no such field, expected apiVersion: autoscaling/v2 for it", version);
    }
}

static Value *convert_spec(const Field *object, Version version, const char *version_name)
{
    const Field body = field_require(object, "spec");
    const Field metadata = field_get(object, "metadata");
    const Field annotations = field_get(&metadata, "annotations");
    if (field_key_count(&body) == 0) {
        return value_new_map(field_origin(&body));
    }
    if (version == VERSION_V2BETA2) {
        const Field behavior = field_get(&body, "behavior");
        for (size_t i = 0; i < field_key_count(&behavior); i++) {
            const Field rules = field_at(&behavior, i);
            refuse_v2_field(&rules, "tolerance", version_name);
        }
        return value_copy(body.value);
    }
    refuse_v2_field(&body, "behavior", version_name);
    if (version == VERSION_V1) {
        refuse_v2_field(&body, "metrics", version_name);
    }
    field_allow_keys(&body,
                     FIELD_WORDS("scaleTargetRef", "minReplicas", "maxReplicas",
                                 version == VERSION_V1 ? "targetCPUUtilizationPercentage" : "metrics"));
    Value *converted = value_new_map(field_origin(&body));
    carry(&body, "scaleTargetRef", converted, "scaleTargetRef");
    carry(&body, "minReplicas", converted, "minReplicas");
    carry(&body, "maxReplicas", converted, "maxReplicas");
    const Field metrics = field_get(&body, "metrics");
    value_put(converted, "metrics",
              version == VERSION_V1 ? convert_v1_metrics(&body, &annotations) : convert_metrics(&metrics));
    convert_behavior_annotation(&annotations, converted);
    return converted;
}

const Value *hpa_manifest_to_v2(const Field *object)
{
    static const char *const NAMES[] = {"autoscaling/v2", "autoscaling/v1", "autoscaling/v2beta1",
                                        "autoscaling/v2beta2", NULL};
    const Field api_version = field_require(object, "apiVersion");
    const Version version = (Version)field_choice(&api_version, VERSION_V2, NAMES);
    if (version == VERSION_V2) {
        return field_ok(object) ? value_ref(object->value) : NULL;
    }
    g_autoptr(Value) converted = value_copy(object->value);
    put_text(converted, "apiVersion", NAMES[VERSION_V2]);
    value_put(converted, "spec", convert_spec(object, version, NAMES[version]));
    return field_ok(object) ? g_steal_pointer(&converted) : NULL;
}
