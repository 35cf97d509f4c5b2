#include "sim/spec/autoscalers/hpa.h"

#define MEBIBYTE 1048576.0

static AutoscalerSetting target_at(const char *path, const HpaMetric *metric)
{
    const double target = (double)metric->target;
    const bool resource = hpa_metric_is_resource(metric);
    if (metric->target_type == HPA_TARGET_UNUSABLE) {
        return (AutoscalerSetting){0};
    }
    if (metric->target_type == HPA_TARGET_UTILIZATION) {
        return (AutoscalerSetting){path, target, NULL};
    }
    if (resource && metric->resource == RESOURCE_MEMORY) {
        return (AutoscalerSetting){path, target / 1000 / MEBIBYTE, "Mi"};
    }
    return resource || metric->target % 1000 != 0 ? (AutoscalerSetting){path, target, "m"}
                                                  : (AutoscalerSetting){path, target / 1000, NULL};
}

ReplicaBounds hpa_bounds(const WorkloadSpec *workload)
{
    const HpaSpec *hpa = &workload_hpa(workload)->spec;
    return (ReplicaBounds){hpa->min_replicas, hpa->max_replicas};
}

AutoscalerSetting hpa_setting(const Spec *spec, const HpaSpec *hpa, SettingKind kind)
{
    switch (kind) {
    case SETTING_MIN_REPLICAS:
        return (AutoscalerSetting){"hpa.minReplicas", hpa->min_replicas, NULL};
    case SETTING_MAX_REPLICAS:
        return (AutoscalerSetting){"hpa.maxReplicas", hpa->max_replicas, NULL};
    case SETTING_TARGET:
        return hpa->metric_count > 0 ? target_at("hpa.target", &hpa->metrics[0]) : (AutoscalerSetting){0};
    case SETTING_SCALE_DOWN_WINDOW:
        return (AutoscalerSetting){"hpa.behavior.scaleDown.stabilizationWindowSeconds",
                                   time_to_s(hpa_window_down_ms(hpa, &spec->control.hpa)), NULL};
    default:
        return (AutoscalerSetting){0};
    }
}

HpaBehaviorSettings hpa_behavior_settings(const Spec *spec, const HpaSpec *hpa)
{
    const HpaFlags *flags = &spec->control.hpa;
    return (HpaBehaviorSettings){
        {"hpa.behavior.scaleUp.tolerance", hpa_tolerance_up(hpa, flags), NULL},
        {"hpa.behavior.scaleDown.tolerance", hpa_tolerance_down(hpa, flags), NULL},
        {"hpa.behavior.scaleUp.stabilizationWindowSeconds", time_to_s(hpa_window_up_ms(hpa)), NULL}};
}

char *hpa_target_path(const HpaSpec *hpa, size_t metric)
{
    const HpaMetric *of = &hpa->metrics[metric];
    const char *field = of->target_type == HPA_TARGET_UTILIZATION ? "averageUtilization"
                        : of->target_type == HPA_TARGET_VALUE     ? "value"
                                                                  : "averageValue";
    return metric == 0
               ? g_strdup("hpa.target")
               : g_strdup_printf("hpa.metrics[%zu].%s.target.%s", metric, HPA_SOURCE_KEYS[of->source], field);
}

void hpa_tune_target(TuningRanges *ranges, const HpaSpec *hpa, size_t metric)
{
    const HpaMetric *of = &hpa->metrics[metric];
    g_autofree char *path = hpa_target_path(hpa, metric);
    const AutoscalerSetting today = target_at(path, of);
    if (!today.path) {
        return;
    }
    if (of->target_type == HPA_TARGET_UTILIZATION && today.value <= 100) {
        tuning_add_steps(ranges, today, STEPS(20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80, 85, 90));
    } else {
        tuning_add_around(ranges, today);
    }
    if (hpa->metric_count > 1) {
        g_array_index(ranges->list, TuningRange, ranges->list->len - 1).target_of =
            g_strjoin(" in ", of->name, of->container, NULL);
    }
}

void hpa_tune_behavior(TuningRanges *ranges, const HpaSpec *hpa)
{
    const HpaBehaviorSettings today = hpa_behavior_settings(ranges->spec, hpa);
    if (ranges->spec->kubernetes.configurable_tolerance) {
        tuning_add_steps(ranges, today.tolerance_up, STEPS(0, 0.02, 0.05, 0.1, 0.2));
        tuning_add_steps(ranges, today.tolerance_down, STEPS(0.02, 0.05, 0.1, 0.2));
    }
    tuning_add_steps(ranges, hpa_setting(ranges->spec, hpa, SETTING_SCALE_DOWN_WINDOW),
                     STEPS(30, 60, 120, 180, 300, 600, 900));
    tuning_add_steps(ranges, today.window_up, STEPS(0, 30, 60, 120));
    tuning_add_choices(
        ranges, "hpa.behavior.scaleUp.policies",
        "[[{type: Percent, value: 50, periodSeconds: 60}, {type: Pods, value: 2, periodSeconds: 60}],"
        " null,"
        " [{type: Percent, value: 400, periodSeconds: 15}, {type: Pods, value: 10, periodSeconds: 15}]]");
    tuning_add_choices(ranges, "hpa.behavior.scaleDown.policies",
                       "[[{type: Percent, value: 10, periodSeconds: 60}], null,"
                       " [{type: Percent, value: 50, periodSeconds: 15}]]");
}

static AutoscalerSetting setting(const Spec *spec, const WorkloadSpec *workload, SettingKind kind)
{
    return hpa_setting(spec, &workload_hpa(workload)->spec, kind);
}

static bool exposes_hpa(const WorkloadSpec *workload G_GNUC_UNUSED)
{
    return true;
}

static void tuning_ranges(TuningRanges *ranges)
{
    const HpaSpec *hpa = &workload_hpa(ranges->workload)->spec;
    for (size_t i = 0; i < hpa->metric_count; i++) {
        hpa_tune_target(ranges, hpa, i);
    }
    tuning_add_minimum(ranges);
    hpa_tune_behavior(ranges, hpa);
}

const Autoscaler HPA_AUTOSCALER = {.name = "the HPA",
                                   .bounds = hpa_bounds,
                                   .setting = setting,
                                   .exposes_hpa = exposes_hpa,
                                   .tuning_ranges = tuning_ranges};
