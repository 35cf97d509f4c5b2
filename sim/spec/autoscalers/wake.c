/* The proxy that activates a workload, with the HPA that it generates above one replica. */
#include "sim/spec/autoscalers/hpa.h"

static ReplicaBounds bounds(const WorkloadSpec *workload)
{
    return (ReplicaBounds){0, hpa_bounds(workload).max};
}

static AutoscalerSetting setting(const Spec *spec G_GNUC_UNUSED, const WorkloadSpec *workload,
                                 SettingKind kind)
{
    const AutoscalerSetting own[SETTING_KINDS] = {
        [SETTING_MAX_REPLICAS] = {"app.wake.max", workload->range.max, NULL},
        [SETTING_TARGET] = {"app.wake.target_concurrency", workload->wake.target_concurrency, NULL},
        [SETTING_IDLE_TIME] = {"app.wake.idle", time_to_s(workload->wake.idle_ms), "s"},
    };
    return own[kind];
}

static void tuning_ranges(TuningRanges *ranges)
{
    tuning_add_steps(ranges, setting(ranges->spec, ranges->workload, SETTING_IDLE_TIME),
                     STEPS(300, 600, 900, 1200, 1800, 2700, 3600, 7200));
    tuning_add_around(ranges, setting(ranges->spec, ranges->workload, SETTING_TARGET));
}

const Autoscaler WAKE_AUTOSCALER = {.name = "the scale-to-zero proxy",
                                    .activates = true,
                                    .bounds = bounds,
                                    .setting = setting,
                                    .tuning_ranges = tuning_ranges};
