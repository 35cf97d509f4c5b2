#include "sim/spec/autoscalers/hpa.h"

const char *const JOB_STRATEGY_NAMES[] = {"default", "custom", "accurate", "eager", NULL};

static ReplicaBounds bounds(const WorkloadSpec *workload)
{
    return (ReplicaBounds){workload->scaled_job->rules.min_jobs, workload->scaled_job->rules.max_jobs};
}

static AutoscalerSetting setting(const Spec *spec G_GNUC_UNUSED, const WorkloadSpec *workload,
                                 SettingKind kind)
{
    const ScaledJobRules *rules = &workload->scaled_job->rules;
    const AutoscalerSetting own[SETTING_KINDS] = {
        [SETTING_MIN_REPLICAS] = {"keda.minReplicaCount", rules->min_jobs, NULL},
        [SETTING_MAX_REPLICAS] = {"keda.maxReplicaCount", rules->max_jobs, NULL},
    };
    return own[kind];
}

static LoadTarget load_target(const WorkloadSpec *workload G_GNUC_UNUSED)
{
    return (LoadTarget){SIGNAL_INFLIGHT, NAN, 0};
}

static void tuning_ranges(TuningRanges *ranges)
{
    const AutoscalerSetting polling = {"keda.pollingInterval",
                                       time_to_s(ranges->workload->scaled_job->polling_ms), NULL};
    tuning_add_minimum(ranges);
    tuning_add_steps(ranges, polling, STEPS(5, 10, 15, 30, 60));
}

const Autoscaler SCALED_JOB_AUTOSCALER = {.name = "KEDA",
                                          .activates = true,
                                          .bounds = bounds,
                                          .setting = setting,
                                          .load_target = load_target,
                                          .tuning_ranges = tuning_ranges};
