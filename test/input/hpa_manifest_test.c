/* Verdicts are those of a real API server (test/data/recordings); defaults and conversions are those of
 * pkg/apis/autoscaling. Documents are JSON with single quotes, and backticks for quotes inside a string. */
#include "sim/input/manifests/hpa_manifest.h"

#include <criterion/criterion.h>

#include "sim/input/document/json.h"
#include "test/support/gunzip.h"

#define TARGET                                                                                               \
    "'scaleTargetRef': {'apiVersion': 'apps/v1', 'kind': 'Deployment', 'name': 'web'}, 'maxReplicas': 9"
#define JOBS                                                                                                 \
    "{'type': 'External', 'external': {'metric': {'name': 'jobs'}, 'target': {'type': 'Value', 'value': "    \
    "5}}}"

typedef struct {
    Spec *spec;
    HpaSpec hpa;
    GError *error;
} Read;

static void read_clear(Read *read)
{
    spec_free(read->spec);
    g_clear_error(&read->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Read, read_clear)

static Read read_value(const Value *object, Kubernetes kubernetes)
{
    Read read = {.spec = spec_new()};
    read.spec->kubernetes = kubernetes;
    Field field = field_root(object, NULL, &read.error);
    field.value = hpa_manifest_to_v2(&field);
    if (field.value) {
        hpa_manifest_read(read.spec, &field, &read.hpa);
        value_unref(field.value);
    }
    return read;
}

static Read read_text(int minor, const char *version, const char *annotations, const char *body)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(
        text,
        "{'apiVersion': 'autoscaling/%s', 'metadata': {'name': 'web', 'annotations': {%s}}, 'spec': {%s}}",
        version, annotations, body);
    g_string_replace(text, "'", "\"", 0);
    g_string_replace(text, "`", "\\\"", 0);
    g_autoptr(json_t) json = json_loads(text->str, 0, NULL);
    cr_assert(json, "%s", text->str);
    g_autoptr(Value) object = json_to_value(json, (Origin){"hpa.yaml", 7});
    return read_value(object, kubernetes_release(minor));
}

static Read accepted(int minor, const char *version, const char *annotations, const char *body)
{
    const Read read = read_text(minor, version, annotations, body);
    cr_assert_null(read.error, "%s", read.error ? read.error->message : "");
    return read;
}

static void refused(int minor, const char *version, const char *body, const char *pattern)
{
    g_auto(Read) read = read_text(minor, version, "", body);
    cr_assert(read.error, "%s", body);
    cr_expect(g_pattern_match_simple(pattern, read.error->message), "%s", read.error->message);
}

Test(hpa_manifest, gives_the_verdicts_of_a_real_api_server)
{
    g_autofree char *text = gunzip_text(SOURCE_DIR "/test/data/recordings/validation/verdicts.jsonl.gz");
    g_autoptr(Value) rows = json_parse_documents(text, "verdicts", NULL);
    cr_assert_eq(value_count(rows), 136);
    Kubernetes kubernetes = kubernetes_release(34);
    kubernetes.configurable_tolerance = kubernetes.scale_to_zero = true;
    for (size_t i = 0; i < value_count(rows); i++) {
        const Value *row = value_at(rows, i);
        g_auto(Read) read = read_value(value_get(row, "hpa"), kubernetes);
        cr_expect_eq(read.error == NULL, value_bool(value_get(row, "accepted")), "%s",
                     value_string(value_get(row, "about")));
    }
}

Test(hpa_manifest, every_version_defaults_to_80_percent_cpu_and_no_behavior)
{
    for (const char *const *version = FIELD_WORDS("v1", "v2beta1", "v2beta2", "v2"); *version; version++) {
        g_auto(Read) read = accepted(37, *version, "", TARGET);
        cr_expect(read.hpa.min_replicas == 1 && read.hpa.max_replicas == 9 && !read.hpa.has_behavior);
        cr_assert_eq(read.hpa.metric_count, 1);
        cr_expect(read.hpa.metrics[0].resource == RESOURCE_CPU && read.hpa.metrics[0].target == 80);
    }
}

Test(hpa_manifest, an_empty_behavior_gets_both_directions)
{
    g_auto(Read) read = accepted(37, "v2", "", TARGET ", 'behavior': {}");
    cr_expect(read.hpa.has_behavior && read.hpa.up.has_window && !read.hpa.down.has_window);
    cr_expect(read.hpa.up.policy_count == 2 && read.hpa.down.policy_count == 1);
}

Test(hpa_manifest, a_tolerance_without_its_gate_is_dropped_and_the_behavior_stays)
{
    const char *body = TARGET ", 'behavior': {'scaleDown': {'tolerance': '20m'}}";
    g_auto(Read) off = accepted(34, "v2", "", body);
    cr_expect(off.hpa.has_behavior && off.hpa.tolerance_dropped && !off.hpa.down.has_tolerance);
    g_auto(Read) on = accepted(35, "v2", "", body);
    cr_expect(!on.hpa.tolerance_dropped && on.hpa.down.has_tolerance && !on.hpa.up.has_tolerance);
    cr_expect_eq(on.hpa.down.tolerance, 20 * 0.001);
}

Test(hpa_manifest, v2beta1_sources_are_converted)
{
    g_auto(Read) read = accepted(
        37, "v2beta1", "",
        TARGET ", 'metrics': ["
               "{'type': 'Resource', 'resource': {'name': 'memory', 'targetAverageValue': '1Ki'}},"
               "{'type': 'ContainerResource', 'containerResource': "
               "{'name': 'cpu', 'container': 'app', 'targetAverageUtilization': 60}},"
               "{'type': 'Pods', 'pods': {'metricName': 'rps', 'targetAverageValue': 10}},"
               "{'type': 'Object', 'object': {'metricName': 'hits', 'targetValue': '0', 'averageValue': 3, "
               "'target': {'kind': 'Service', 'name': 'web'}}},"
               "{'type': 'External', 'external': {'metricName': 'jobs', 'targetValue': '2k', "
               "'metricSelector': {'matchLabels': {'queue': 'mail'}}}}]");
    static const struct {
        const char *name;
        HpaTargetType type;
        int64_t target;
    } WANTED[] = {{"memory", HPA_TARGET_AVERAGE_VALUE, 1024000},
                  {"cpu", HPA_TARGET_UTILIZATION, 60},
                  {"rps", HPA_TARGET_AVERAGE_VALUE, 10000},
                  {"hits", HPA_TARGET_AVERAGE_VALUE, 3000},
                  {"jobs", HPA_TARGET_VALUE, 2000000}};
    cr_assert_eq(read.hpa.metric_count, G_N_ELEMENTS(WANTED));
    for (size_t i = 0; i < G_N_ELEMENTS(WANTED); i++) {
        const HpaMetric *metric = &read.hpa.metrics[i];
        cr_expect_str_eq(metric->name, WANTED[i].name);
        cr_expect(metric->source == i && metric->target_type == WANTED[i].type &&
                  metric->target == WANTED[i].target);
    }
    cr_expect_str_eq(read.hpa.metrics[4].selector, "queue=mail");
}

Test(hpa_manifest, v1_annotations_hold_metrics_and_behavior)
{
    g_auto(Read) read =
        accepted(37, "v1",
                 "'autoscaling.alpha.kubernetes.io/metrics': "
                 "'[{`type`: `Pods`, `pods`: {`metricName`: `rps`, `targetAverageValue`: `10`}}]',"
                 "'autoscaling.alpha.kubernetes.io/behavior': '{`ScaleUp`: null, `ScaleDown`: "
                 "{`StabilizationWindowSeconds`: 60, `Policies`: [{`Type`: `Pods`, `Value`: 2, "
                 "`PeriodSeconds`: 30}]}}'",
                 TARGET ", 'targetCPUUtilizationPercentage': 40");
    cr_assert_eq(read.hpa.metric_count, 2);
    cr_expect(read.hpa.metrics[0].source == HPA_SOURCE_PODS && read.hpa.metrics[1].target == 40);
    cr_expect(read.hpa.has_behavior && read.hpa.down.window_ms == 60000 &&
              read.hpa.down.policies[0].value == 2);
}

Test(hpa_manifest, what_the_controller_cannot_use_is_accepted_and_marked)
{
    g_auto(Read) read = accepted(
        37, "v2", "",
        TARGET ", 'metrics': ["
               "{'type': 'Object', 'object': {'metric': {'name': 'hits'}, 'describedObject': "
               "{'kind': 'Service', 'name': 'web'}, 'target': {'type': 'Value', 'averageValue': 3}}},"
               "{'type': 'Pods', 'pods': {'target': {'type': 'Value', 'averageValue': 3}, 'metric': {'name': "
               "'rps', 'selector': {'matchExpressions': [{'key': 'a', 'operator': 'In'}]}}}}]");
    cr_expect_eq(read.hpa.metrics[0].target_type, HPA_TARGET_UNUSABLE);
    cr_expect_eq(read.hpa.metrics[1].target_type, HPA_TARGET_UNUSABLE);
}

Test(hpa_manifest, a_minimum_of_zero_says_what_it_needs)
{
    refused(37, "v2", TARGET ", 'minReplicas': 0",
            "hpa.yaml:7: spec.minReplicas: *Object or External*CPU*no pod*");
    refused(36, "v2", TARGET ", 'minReplicas': 0, 'metrics': [" JOBS "]", "*HPAScaleToZero*");
    g_auto(Read) read = accepted(37, "v2", "", TARGET ", 'minReplicas': 0, 'metrics': [" JOBS "]");
    cr_expect_eq(read.hpa.min_replicas, 0);
}

Test(hpa_manifest, a_field_of_another_version_is_refused_with_its_place)
{
    refused(37, "v1", TARGET ", 'metrics': []",
            "hpa.yaml:7: spec.metrics: autoscaling/v1 has no*autoscaling/v2*");
    refused(37, "v2beta1", TARGET ", 'behavior': {}", "*spec.behavior: autoscaling/v2beta1 has no*");
    refused(37, "v2beta1", TARGET ", 'metrics': [" JOBS "]",
            "*spec.metrics[0].external.metric: unknown key*");
    refused(37, "v2beta2", TARGET ", 'behavior': {'scaleUp': {'tolerance': 0}}",
            "*scaleUp.tolerance: *v2beta2*");
    refused(37, "v2", TARGET ", 'targetCPUUtilizationPercentage': 5", "*Percentage: unknown key*");
    refused(37, "v2", TARGET ", 'behaviour': {}", "*did you mean \"behavior\"*");
    refused(37, "v3", TARGET, "*apiVersion: *autoscaling/v2*");
}

Test(hpa_manifest, a_target_without_an_api_group_is_refused)
{
    const char *body = "'scaleTargetRef': {'kind': 'Deployment', 'name': 'web'}, 'maxReplicas': 9";
    refused(34, "v2", body, "*scaleTargetRef.apiVersion: *apps/v1");
    refused(33, "v2", body, "*never find the target");
}
