/* The rules are those of pkg/apis/autoscaling: v2/defaults.go and validation/validation.go. */
#include "sim/input/manifests/hpa_manifest.h"

#include <string.h>

#include "sim/input/manifests/hpa_metric_manifest.h"

enum {
    LONGEST_WINDOW_S = 3600,
    LONGEST_PERIOD_S = 1800,
};

static const HpaMetric DEFAULT_METRIC = {.source = HPA_SOURCE_RESOURCE,
                                         .name = "cpu",
                                         .resource = RESOURCE_CPU,
                                         .target_type = HPA_TARGET_UTILIZATION,
                                         .target = 80};
static const HpaPolicy DEFAULT_UP[] = {{HPA_POLICY_PODS, 4, 15 * SECOND_MS},
                                       {HPA_POLICY_PERCENT, 100, 15 * SECOND_MS}};
static const HpaPolicy DEFAULT_DOWN[] = {{HPA_POLICY_PERCENT, 100, 15 * SECOND_MS}};

static HpaPolicy read_policy(const Field *entry)
{
    field_allow_keys(entry, FIELD_WORDS("type", "value", "periodSeconds"));
    const Field type = field_require(entry, "type");
    const Field value = field_require(entry, "value");
    const Field period = field_require(entry, "periodSeconds");
    HpaPolicy policy = {.type = (HpaPolicyType)field_choice(&type, 0, FIELD_WORDS("Pods", "Percent"))};
    policy.value = (int32_t)field_integer(&value, 1, 1, INT32_MAX);
    policy.period_ms = field_integer(&period, 1, 1, LONGEST_PERIOD_S) * SECOND_MS;
    return policy;
}

static void read_policies(Spec *spec, const Field *list, HpaRules *rules)
{
    const size_t count = field_count(list);
    if (count == 0) {
        field_fail(list, "is empty, expected at least one policy; leave it out to get the defaults");
        return;
    }
    HpaPolicy *policies = spec_alloc(spec, HpaPolicy, count);
    for (size_t i = 0; i < count; i++) {
        const Field entry = field_at(list, i);
        policies[i] = read_policy(&entry);
    }
    rules->policies = policies;
    rules->policy_count = count;
}

static double read_tolerance(const Field *field)
{
    const char *text = value_string(field->value);
    if (text && g_str_has_suffix(text, "%")) {
        field_expected(field, "a fraction and not a percentage: 5%% is written 0.05");
    }
    return field_quantity(field, (Quantity){0}).real;
}

/* Overwrites what is written. True if it had to drop a tolerance. */
static bool read_rules(Spec *spec, const Field *behavior, const char *direction, HpaRules *rules)
{
    const Field written = field_get(behavior, direction);
    field_allow_keys(&written,
                     FIELD_WORDS("stabilizationWindowSeconds", "selectPolicy", "policies", "tolerance"));
    const Field window = field_get(&written, "stabilizationWindowSeconds");
    rules->has_window |= field_present(&window);
    rules->window_ms = field_integer(&window, 0, 0, LONGEST_WINDOW_S) * SECOND_MS;
    const Field select = field_get(&written, "selectPolicy");
    rules->select = (HpaSelect)field_choice(&select, HPA_SELECT_MAX, FIELD_WORDS("Max", "Min", "Disabled"));
    const Field policies = field_get(&written, "policies");
    if (field_present(&policies)) {
        read_policies(spec, &policies, rules);
    }

    /* A gated field is decoded, then dropped before it is validated. */
    const Field tolerance = field_get(&written, "tolerance");
    const double fraction = read_tolerance(&tolerance);
    if (!spec->kubernetes.configurable_tolerance) {
        return field_present(&tolerance);
    }
    if (fraction < 0) {
        field_expected(&tolerance, "a fraction of 0 or more, such as 0.05");
    }
    rules->has_tolerance = field_present(&tolerance);
    rules->tolerance = fraction;
    return false;
}

void hpa_behavior_read(Spec *spec, const Field *behavior, HpaSpec *hpa)
{
    field_allow_keys(behavior, FIELD_WORDS("scaleUp", "scaleDown"));
    hpa->has_behavior = field_present(behavior);
    hpa->up =
        (HpaRules){.has_window = true, .policies = DEFAULT_UP, .policy_count = G_N_ELEMENTS(DEFAULT_UP)};
    hpa->down = (HpaRules){.policies = DEFAULT_DOWN, .policy_count = G_N_ELEMENTS(DEFAULT_DOWN)};
    hpa->tolerance_dropped = read_rules(spec, behavior, "scaleUp", &hpa->up);
    hpa->tolerance_dropped |= read_rules(spec, behavior, "scaleDown", &hpa->down);
}

static void check_target(const Spec *spec, const Field *body)
{
    const Field reference = field_require(body, "scaleTargetRef");
    const ObjectReference target = hpa_reference_read(spec, &reference);
    const char *slash = strchr(target.api_version, '/');
    if ((slash && slash != target.api_version) || g_str_equal(target.kind, "ReplicationController")) {
        return;
    }
    const Field version = field_get(&reference, "apiVersion");
    field_fail(&version, "names no API group, expected one such as apps/v1%s",
               spec->kubernetes.minor >= 34
                   ? ""
                   : "; this release would store the HPA, but its controller would never find the target");
}

static void read_metrics(Spec *spec, const Field *body, HpaSpec *hpa)
{
    const Field list = field_get(body, "metrics");
    const size_t count = field_count(&list);
    hpa->metric_count = MAX(count, 1);
    HpaMetric *metrics = spec_alloc(spec, HpaMetric, hpa->metric_count);
    metrics[0] = DEFAULT_METRIC;
    for (size_t i = 0; i < count; i++) {
        const Field entry = field_at(&list, i);
        metrics[i] = hpa_metric_read(spec, &entry);
    }
    hpa->metrics = metrics;
}

static void check_zero_minimum(const Spec *spec, const Field *minimum, const HpaSpec *hpa)
{
    if (!hpa_reads_without_pods(hpa)) {
        field_fail(
            minimum,
            "0 needs an Object or External metric. CPU, memory and Pods metrics are measured on pods, so "
            "with no pod left nothing could show that load has come back. Add a metric that exists "
            "without pods, such as a queue's length, or set minReplicas to 1");
    } else if (!spec->kubernetes.scale_to_zero) {
        field_fail(
            minimum,
            "0 needs the feature gate HPAScaleToZero, which is off on this Kubernetes 1.%d (it is on by "
            "default from 1.37). If your cluster has it, pass --feature-gates HPAScaleToZero=true",
            spec->kubernetes.minor);
    }
}

static void read_bounds(const Spec *spec, const Field *body, HpaSpec *hpa)
{
    const Field minimum = field_get(body, "minReplicas");
    const Field maximum = field_require(body, "maxReplicas");
    hpa->min_replicas = (int32_t)field_integer(&minimum, 1, 0, INT32_MAX);
    hpa->max_replicas = (int32_t)field_integer(&maximum, 1, 1, INT32_MAX);
    if (hpa->max_replicas < hpa->min_replicas) {
        field_expected(&maximum, "at least minReplicas, which is %d", hpa->min_replicas);
    }
    if (hpa->min_replicas == 0) {
        check_zero_minimum(spec, &minimum, hpa);
    }
}

void hpa_manifest_read(Spec *spec, const Field *object, HpaSpec *hpa)
{
    field_allow_keys(object, FIELD_WORDS("apiVersion", "kind", "metadata", "spec", "status"));
    const Field metadata = field_require(object, "metadata");
    const Field name = field_require(&metadata, "name");
    *hpa = (HpaSpec){.name = spec_printf(spec, "%s", field_string(&name, ""))};

    const Field body = field_require(object, "spec");
    field_allow_keys(&body,
                     FIELD_WORDS("scaleTargetRef", "minReplicas", "maxReplicas", "metrics", "behavior"));
    check_target(spec, &body);
    read_metrics(spec, &body, hpa);
    read_bounds(spec, &body, hpa);
    const Field behavior = field_get(&body, "behavior");
    hpa_behavior_read(spec, &behavior, hpa);
}
