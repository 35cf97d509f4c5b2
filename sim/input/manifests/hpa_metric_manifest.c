/* The rules are those of pkg/apis/autoscaling/validation/validation.go. */
#include "sim/input/manifests/hpa_metric_manifest.h"

#include <string.h>

const char *const HPA_SOURCE_TYPES[] = {"Resource", "ContainerResource", "Pods", "Object", "External", NULL};

static const char *read_name(const Field *map, const char *key)
{
    const Field field = field_require(map, key);
    const char *name = field_string(&field, "");
    if (!*name) {
        field_expected(&field, "a name");
    }
    return name;
}

/* A name that becomes part of a URL. */
static const char *read_path_segment(const Field *map, const char *key)
{
    const char *name = read_name(map, key);
    if (strpbrk(name, "/%") || g_str_equal(name, ".") || g_str_equal(name, "..")) {
        const Field field = field_get(map, key);
        field_expected(&field, "a name without \"/\" or \"%%\", and other than \".\" and \"..\"");
    }
    return name;
}

ObjectReference hpa_reference_read(const Spec *spec, const Field *reference)
{
    field_allow_keys(reference, FIELD_WORDS("apiVersion", "kind", "name"));
    const Field version = field_get(reference, "apiVersion");
    ObjectReference read = {.api_version = field_string(&version, "")};
    read.kind = read_path_segment(reference, "kind");
    read.name = read_path_segment(reference, "name");
    if (spec->kubernetes.minor >= 34 && strchr(read.api_version, '/') != strrchr(read.api_version, '/')) {
        field_expected(&version, "a group and a version, such as apps/v1");
    }
    return read;
}

HpaSource hpa_metric_source(const Field *entry)
{
    field_allow_keys(entry,
                     FIELD_WORDS("type", "resource", "containerResource", "pods", "object", "external"));
    const Field type = field_require(entry, "type");
    const int source = field_choice(&type, HPA_SOURCE_RESOURCE, HPA_SOURCE_TYPES);
    for (int i = 0; HPA_SOURCE_KEYS[i]; i++) {
        const Field other = field_get(entry, HPA_SOURCE_KEYS[i]);
        if (i != source && field_present(&other)) {
            field_fail(&other, "does not go with type %s, expected only `%s`", HPA_SOURCE_TYPES[source],
                       HPA_SOURCE_KEYS[source]);
        }
    }
    field_require(entry, HPA_SOURCE_KEYS[source]);
    return (HpaSource)source;
}

/* Appends one of `matchExpressions` as kubectl writes it. False if the controller cannot use it. */
static bool append_requirement(GString *text, const Field *requirement)
{
    field_allow_keys(requirement, FIELD_WORDS("key", "operator", "values"));
    const Field key = field_get(requirement, "key");
    const Field test = field_get(requirement, "operator");
    const Field values = field_get(requirement, "values");
    const char *test_name = field_string(&test, "");
    const size_t count = field_count(&values);
    g_string_append_printf(text, "%s%s%s", text->len > 0 ? "," : "",
                           g_str_equal(test_name, "DoesNotExist") ? "!" : "", field_string(&key, ""));
    for (size_t i = 0; i < count; i++) {
        const Field value = field_at(&values, i);
        const char *opening = g_str_equal(test_name, "In") ? " in (" : " notin (";
        g_string_append_printf(text, "%s%s%s", i == 0 ? opening : ",", field_string(&value, ""),
                               i + 1 == count ? ")" : "");
    }
    return field_present(&key) &&
           g_strv_contains(count > 0 ? FIELD_WORDS("In", "NotIn") : FIELD_WORDS("Exists", "DoesNotExist"),
                           test_name);
}

/* The API server checks only a selector's shape; one that makes no sense fails the metric at every sync. */
static void read_selector(Spec *spec, const Field *selector, HpaMetric *metric)
{
    field_allow_keys(selector, FIELD_WORDS("matchLabels", "matchExpressions"));
    g_autoptr(GString) text = g_string_new(NULL);
    const Field labels = field_get(selector, "matchLabels");
    for (size_t i = 0; i < field_key_count(&labels); i++) {
        const Field label = field_at(&labels, i);
        g_string_append_printf(text, "%s%s=%s", i > 0 ? "," : "", label.key, field_string(&label, ""));
    }
    const Field expressions = field_get(selector, "matchExpressions");
    for (size_t i = 0; i < field_count(&expressions); i++) {
        const Field requirement = field_at(&expressions, i);
        if (!append_requirement(text, &requirement)) {
            metric->target_type = HPA_TARGET_UNUSABLE;
        }
    }
    if (text->len > 0) {
        metric->selector = spec_printf(spec, "%s", text->str);
        spec_assume(spec, "The metric %s is found by its name alone; its selector (%s) is taken to match.",
                    metric->name, metric->selector);
    }
}

static void read_identifier(Spec *spec, const Field *source, HpaMetric *metric)
{
    const Field identifier = field_require(source, "metric");
    field_allow_keys(&identifier, FIELD_WORDS("name", "selector"));
    metric->name = spec_printf(spec, "%s", read_path_segment(&identifier, "name"));
    const Field selector = field_get(&identifier, "selector");
    read_selector(spec, &selector, metric);
}

static void read_resource(Spec *spec, const Field *source, HpaMetric *metric)
{
    metric->name = spec_printf(spec, "%s", read_name(source, "name"));
    for (int kind = RESOURCE_CPU; kind <= RESOURCE_MEMORY; kind++) {
        if (g_str_equal(metric->name, resource_name((ResourceKind)kind))) {
            metric->resource = (ResourceKind)kind;
        }
    }
}

static void read_container(Spec *spec, const Field *source, HpaMetric *metric)
{
    if (!g_regex_match_simple("^(cpu|memory|ephemeral-storage|hugepages-.+|.+/.+)$", metric->name, 0, 0)) {
        const Field name = field_get(source, "name");
        field_expected(&name, "a container's resource, such as cpu or memory");
    }
    metric->container = spec_printf(spec, "%s", read_name(source, "container"));
    if (!g_regex_match_simple("^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\\z", metric->container, 0, 0)) {
        const Field container = field_get(source, "container");
        field_expected(&container,
                       "a container's name: up to 63 lower-case letters, digits and inner dashes");
    }
}

/* In thousandths; 0 if absent. */
static int64_t read_amount(const Field *target, const char *key)
{
    const Field field = field_get(target, key);
    const int64_t milli = field_quantity(&field, (Quantity){0}).milli;
    if (field_present(&field) && milli <= 0) {
        field_expected(&field, "a quantity above 0");
    }
    return milli;
}

/* Only an Object metric goes by the `type` that is written. The others go by the field that is set. */
static void read_target(const Field *source, HpaMetric *metric)
{
    const Field target = field_require(source, "target");
    field_allow_keys(&target, FIELD_WORDS("type", "averageUtilization", "averageValue", "value"));
    const Field type = field_require(&target, "type");
    const int written = field_choice(&type, 0, FIELD_WORDS("Utilization", "AverageValue", "Value"));
    const Field percent = field_get(&target, "averageUtilization");
    const int64_t utilization = field_integer(&percent, 0, 1, INT32_MAX);
    const int64_t average = read_amount(&target, "averageValue");
    const int64_t value = read_amount(&target, "value");

    HpaTargetType taken = HPA_TARGET_AVERAGE_VALUE;
    switch (metric->source) {
    case HPA_SOURCE_RESOURCE:
    case HPA_SOURCE_CONTAINER_RESOURCE:
        if (!utilization == !average) {
            field_fail(&target, "expected exactly one of averageUtilization and averageValue");
        }
        taken = average ? HPA_TARGET_AVERAGE_VALUE : HPA_TARGET_UTILIZATION;
        break;
    case HPA_SOURCE_PODS:
        field_require(&target, "averageValue");
        break;
    case HPA_SOURCE_OBJECT:
        if (!value && !average) {
            field_fail(&target, "expected a value or an averageValue");
        }
        taken = (HpaTargetType)written;
        break;
    case HPA_SOURCE_EXTERNAL:
        if (!value == !average) {
            field_fail(&target, "expected exactly one of value and averageValue");
        }
        taken = average ? HPA_TARGET_AVERAGE_VALUE : HPA_TARGET_VALUE;
        break;
    }
    const int64_t amounts[] = {
        [HPA_TARGET_UTILIZATION] = metric->source == HPA_SOURCE_OBJECT ? 0 : utilization,
        [HPA_TARGET_AVERAGE_VALUE] = average,
        [HPA_TARGET_VALUE] = value,
    };
    metric->target_type = amounts[taken] ? taken : HPA_TARGET_UNUSABLE;
    metric->target = amounts[taken] ? amounts[taken] : MAX(average, value);
}

static void read_described_object(Spec *spec, const Field *source, HpaMetric *metric)
{
    const Field described = field_require(source, "describedObject");
    const ObjectReference object = hpa_reference_read(spec, &described);
    metric->object_kind = spec_printf(spec, "%s", object.kind);
    metric->object_name = spec_printf(spec, "%s", object.name);
}

HpaMetric hpa_metric_read(Spec *spec, const Field *entry)
{
    static const char *const KEYS[][4] = {
        [HPA_SOURCE_RESOURCE] = {"name", "target"},
        [HPA_SOURCE_CONTAINER_RESOURCE] = {"name", "container", "target"},
        [HPA_SOURCE_PODS] = {"metric", "target"},
        [HPA_SOURCE_OBJECT] = {"metric", "describedObject", "target"},
        [HPA_SOURCE_EXTERNAL] = {"metric", "target"},
    };
    HpaMetric metric = {.source = hpa_metric_source(entry), .resource = RESOURCE_KINDS};
    const Field source = field_get(entry, HPA_SOURCE_KEYS[metric.source]);
    field_allow_keys(&source, KEYS[metric.source]);
    read_target(&source, &metric);
    if (hpa_metric_is_resource(&metric)) {
        read_resource(spec, &source, &metric);
    } else {
        read_identifier(spec, &source, &metric);
    }
    if (metric.source == HPA_SOURCE_CONTAINER_RESOURCE) {
        read_container(spec, &source, &metric);
    } else if (metric.source == HPA_SOURCE_OBJECT) {
        read_described_object(spec, &source, &metric);
    }
    return metric;
}
