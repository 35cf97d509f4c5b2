/* A Knative Service, under Knative's own autoscaler or in its HPA class. */
#include "models/autoscalers/knative.h"
#include "sim/spec/autoscalers/hpa.h"

static ReplicaBounds bounds(const WorkloadSpec *workload)
{
    const KnativeSpec *own = workload->knative->autoscaler;
    return own ? (ReplicaBounds){MAX(own->min, !own->scales_to_zero), own->max} : hpa_bounds(workload);
}

/* The annotation takes a plain number, in the unit that the metric's target has in an HPA. */
static AutoscalerSetting target_of_hpa(const Spec *spec, const WorkloadSpec *workload)
{
    const double value = hpa_setting(spec, &workload_hpa(workload)->spec, SETTING_TARGET).value;
    return (AutoscalerSetting){workload->knative->ignores_metric ? NULL : "knative.target", value, NULL};
}

static AutoscalerSetting setting(const Spec *spec, const WorkloadSpec *workload, SettingKind kind)
{
    const KnativeSpec *own = workload->knative->autoscaler;
    if (kind == SETTING_MIN_REPLICAS) {
        return (AutoscalerSetting){"knative.min-scale", own ? own->min : workload->range.min, NULL};
    }
    if (kind == SETTING_MAX_REPLICAS) {
        return (AutoscalerSetting){"knative.max-scale", workload->range.max, NULL};
    }
    if (!own) {
        return kind == SETTING_TARGET ? target_of_hpa(spec, workload) : (AutoscalerSetting){0};
    }
    const AutoscalerSetting others[SETTING_KINDS] = {
        [SETTING_TARGET] = {"knative.target", own->capacity, NULL},
        [SETTING_SCALE_DOWN_WINDOW] = {"knative.scale-down-delay", time_to_s(own->scale_down_delay_ms), "s"},
        [SETTING_IDLE_TIME] = {"knative.window", time_to_s(own->window_ms), "s"},
    };
    return others[kind];
}

static LoadTarget load_target(const WorkloadSpec *workload)
{
    const KnativeSpec *own = workload->knative->autoscaler;
    return (LoadTarget){own->metric == KNATIVE_RPS ? SIGNAL_RPS : SIGNAL_INFLIGHT, knative_target(own),
                        own->capacity / knative_target(own) - 1};
}

static void tuning_ranges(TuningRanges *ranges)
{
    const Spec *spec = ranges->spec;
    const WorkloadSpec *workload = ranges->workload;
    const KnativeSpec *own = workload->knative->autoscaler;
    if (!own) {
        tuning_add_minimum(ranges);
        return;
    }
    const AutoscalerSetting utilization = {"knative.target-utilization-percentage", own->utilization * 100,
                                           NULL};
    const AutoscalerSetting panic = {"knative.panic-threshold-percentage", own->panic_threshold * 100, NULL};
    tuning_add_around(ranges, setting(spec, workload, SETTING_TARGET));
    tuning_add_steps(ranges, utilization, STEPS(50, 60, 70, 80, 90, 100));
    if (own->activation > 1) {
        /* The webhook refuses a minimum above the activation scale, which is at least 2. */
        tuning_add_steps(ranges, setting(spec, workload, SETTING_MIN_REPLICAS), STEPS(0, 1, 2));
    } else {
        tuning_add_minimum(ranges);
    }
    tuning_add_steps(ranges, setting(spec, workload, SETTING_IDLE_TIME), STEPS(20, 30, 60, 120, 300));
    tuning_add_steps(ranges, setting(spec, workload, SETTING_SCALE_DOWN_WINDOW),
                     STEPS(0, 30, 60, 120, 300, 600, 900));
    tuning_add_steps(ranges, panic, STEPS(120, 150, 200, 300));
}

const Autoscaler KNATIVE_AUTOSCALER = {.name = "Knative",
                                       .bounds = bounds,
                                       .setting = setting,
                                       .load_target = load_target,
                                       .tuning_ranges = tuning_ranges};
