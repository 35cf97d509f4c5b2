/* The descriptors' promises: a setting's path and unit reach that very setting through --set, and the bounds
 * are those of the manifests below. */
#include <criterion/criterion.h>

#include "sim/spec/tuning_ranges.h"
#include "test/support/spec_from_text.h"

#define WEB TEXT_DEPLOYMENT("web", "requests: {cpu: 1, memory: 1Gi}")
#define OBJECT(version, kind, name, fields)                                                                  \
    "---\n{apiVersion: " version ", kind: " kind ", metadata: {name: " name "}, spec: {" fields "}}\n"
#define HPA(metric)                                                                                          \
    WEB OBJECT("autoscaling/v2", "HorizontalPodAutoscaler", "web",                                           \
               "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 2,"         \
               " maxReplicas: 9, metrics: [" metric "]")
#define AVERAGE(value) "target: {type: AverageValue, averageValue: " value "}"
#define KEDA(trigger)                                                                                        \
    WEB OBJECT("keda.sh/v1alpha1", "ScaledObject", "a",                                                      \
               "scaleTargetRef: {name: web}, minReplicaCount: 2, maxReplicaCount: 9, triggers: [" trigger    \
               "]")
#define HTTP(fields)                                                                                         \
    WEB OBJECT("http.keda.sh/v1alpha1", "HTTPScaledObject", "web",                                           \
               "scaleTargetRef: {name: web}, replicas: {max: 9}, " fields)
#define KNATIVE(annotations)                                                                                 \
    OBJECT("serving.knative.dev/v1", "Service", "web",                                                       \
           "template: {metadata: {annotations: {" annotations ANNOTATION(                                    \
               "max-scale", "9") "}},"                                                                       \
                                 " spec: {containers: [{image: a}]}}")
#define ANNOTATION(name, value) "autoscaling.knative.dev/" name ": '" value "', "
#define HPA_CLASS ANNOTATION("class", "hpa.autoscaling.knative.dev")
#define REDIS "{type: redis, metadata: {listLength: '25'}}"

typedef struct {
    const char *manifests, *scenario;
    int32_t min, max;
    const char *settings; /* by SettingKind: '+' where it has one */
} Case;

static const Case CASES[] = {
    {WEB TEXT_HPA("web", 2, 9, 30), NULL, 2, 9, "++++-"},
    {HPA("{type: Resource, resource: {name: cpu, " AVERAGE("2") "}}"), NULL, 2, 9, "++++-"},
    {HPA("{type: Resource, resource: {name: memory, " AVERAGE("300M") "}}"), NULL, 2, 9, "++++-"},
    {HPA("{type: Pods, pods: {metric: {name: rps}, " AVERAGE("1500m") "}}"), NULL, 2, 9, "++++-"},
    {KEDA(REDIS), NULL, 2, 9, "+++++"},
    {KEDA("{type: prometheus, metadata: {query: 'sum(rate(a[1m]))', threshold: '0.5'}}"), NULL, 2, 9,
     "+++++"},
    {KEDA("{type: cpu, metricType: AverageValue, metadata: {value: 300m}}"), NULL, 2, 9, "+++++"},
    {KEDA("{type: memory, metricType: AverageValue, metadata: {value: 1Gi}}"), NULL, 2, 9, "+++++"},
    {KEDA("{type: cron, metadata: {timezone: UTC, start: '0 6 * * *', end: '0 9 * * *', desiredReplicas: "
          "'3'}}"),
     NULL, 2, 9, "++-++"},
    {KEDA(REDIS) TEXT_HPA("web", 3, 5, 30), NULL, 2, 9, "++--+"},
    {HTTP("targetPendingRequests: 8"), NULL, 0, 9, "+++-+"},
    {HTTP("scalingMetric: {requestRate: {targetValue: 8}}"), NULL, 0, 9, "+++-+"},
    {KEDA("{type: external-push, metadata: {interceptorRoute: web}}")
         OBJECT("http.keda.sh/v1beta1", "InterceptorRoute", "web",
                "target: {service: web}, scalingMetric: {requestRate: {targetValue: 8}}"),
     NULL, 2, 9, "+++++"},
    {KNATIVE(""), NULL, 0, 9, "+++++"},
    {KNATIVE(ANNOTATION("metric", "rps") ANNOTATION("minScale", "2")), NULL, 2, 9, "+++++"},
    {KNATIVE(HPA_CLASS), NULL, 1, 9, "+++--"},
    {KNATIVE(HPA_CLASS ANNOTATION("metric", "memory") ANNOTATION("target", "300")), NULL, 1, 9, "+++--"},
    {KNATIVE(HPA_CLASS ANNOTATION("metric", "rps") ANNOTATION("target", "30")), NULL, 1, 9, "+++--"},
    {KNATIVE(HPA_CLASS ANNOTATION("metric", "memory")), NULL, 1, 9, "++---"},
    {WEB, "return { apps = { web = { wake = { max = 9 } } } }", 0, 9, "-++-+"},
    {WEB, "return { apps = { web = { wake = true } } }", 0, 100, "-++-+"},
    {WEB, "return { apps = { web = { autoscaler = function() return 1 end } } }", 0, 200000, "-----"},
};

/* With one setting at `value`, that one reads so, and the others as before. */
static void expect_round_trip(size_t index, const Spec *spec, SettingKind changed, double value)
{
    g_autofree char *text =
        autoscaler_setting_text(autoscaler_setting(spec, spec->workloads, changed), value);
    g_autoptr(Spec) after = spec_from_text(CASES[index].manifests, CASES[index].scenario, TEXT_LIST(text));
    for (SettingKind kind = 0; kind < SETTING_KINDS; kind++) {
        const AutoscalerSetting was = autoscaler_setting(spec, spec->workloads, kind);
        const AutoscalerSetting is = autoscaler_setting(after, after->workloads, kind);
        cr_expect(g_strcmp0(is.path, was.path) == 0 && g_strcmp0(is.unit, was.unit) == 0, "case %zu, %s",
                  index, text);
        cr_expect_float_eq(is.value, kind == changed ? value : was.value, 1e-6, "case %zu, %s: %s is %g",
                           index, text, is.path, is.value);
    }
}

Test(autoscaler_settings, each_path_and_unit_round_trips_through_set)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Spec) spec = spec_from_text(CASES[i].manifests, CASES[i].scenario, NULL);
        const ScalingRange *range = &spec->workloads->range;
        cr_expect(range->min == CASES[i].min && range->max == CASES[i].max, "case %zu", i);
        for (SettingKind kind = 0; kind < SETTING_KINDS; kind++) {
            const AutoscalerSetting setting = autoscaler_setting(spec, spec->workloads, kind);
            cr_expect_eq(setting.path != NULL, CASES[i].settings[kind] == '+', "case %zu, kind %d", i, kind);
            if (setting.path) {
                expect_round_trip(i, spec, kind, setting.value);
                expect_round_trip(i, spec, kind, floor(setting.value) + 3);
            }
        }
    }
}

Test(autoscaler_settings, both_ends_of_each_tuning_range_are_valid)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Spec) spec = spec_from_text(CASES[i].manifests, CASES[i].scenario, NULL);
        g_autoptr(GArray) ranges = tuning_ranges_of(spec, spec->workloads);
        for (guint r = 0; r < 2 * ranges->len; r++) {
            const TuningRange *range = &g_array_index(ranges, TuningRange, r / 2);
            if (!range->steps) {
                continue;
            }
            g_autofree char *text = autoscaler_setting_text(
                (AutoscalerSetting){range->path, 0, range->unit},
                g_array_index(range->steps, double, r % 2 ? range->steps->len - 1 : 0));
            g_autoptr(GError) error = NULL;
            const InputText input = {CASES[i].manifests, CASES[i].scenario, {.settings = TEXT_LIST(text)}};
            g_autoptr(Spec) tuned = spec_try_text(input, &error);
            cr_expect(tuned, "case %zu, %s: %s", i, text, error ? error->message : "");
        }
    }
}
