/* A ScaledObject of the user's own, or the one that an HTTPScaledObject generates. */
#include "sim/spec/autoscalers/hpa.h"

static const HpaSpec *generated_hpa(const WorkloadSpec *workload)
{
    return &workload->hpas[workload->keda->hpa_index].spec;
}

static KedaScaler scaler_of(const KedaTrigger *trigger, const HpaMetric *metric)
{
    return (KedaScaler){.resource = trigger->kind == KEDA_TRIGGER_RESOURCE,
                        .threshold = (double)metric->target / 1000,
                        .activation = trigger->activation,
                        .value_target = metric->target_type == HPA_TARGET_VALUE,
                        .cached = trigger->cached,
                        .connects = trigger->connects,
                        .partitions = trigger->partitions,
                        .even_partitions = trigger->even_partitions};
}

KedaTriggerList keda_configure_handler(const WorkloadSpec *workload, KedaHandler *handler)
{
    const KedaSpec *keda = workload->keda;
    KedaTriggerList list = {0};
    if (!keda->paused) {
        list = (KedaTriggerList){keda->triggers, generated_hpa(workload)->metrics,
                                 workload->hpas[keda->hpa_index].sources, keda->trigger_count};
    }
    handler->rules = keda->rules;
    handler->formula = keda->paused ? NULL : keda->formula;
    if (handler->formula) {
        handler->composite = scaler_of(&list.triggers[keda->composite], &list.metrics[keda->composite]);
        list = keda->terms;
    }
    g_array_set_size(handler->scalers, (guint)list.count);
    for (size_t i = 0; i < list.count; i++) {
        g_array_index(handler->scalers, KedaScaler, i) = scaler_of(&list.triggers[i], &list.metrics[i]);
    }
    return list;
}

double keda_cron_value(const KedaTrigger *trigger, int64_t unix_s)
{
    return cron_window_at(&trigger->window, unix_s).open ? trigger->window_replicas : 0;
}

static ReplicaBounds bounds(const WorkloadSpec *workload)
{
    const KedaSpec *keda = workload->keda;
    if (keda->paused) {
        const int32_t held = keda->has_paused_replicas ? keda->paused_replicas : workload->replicas;
        return (ReplicaBounds){held, MAX(held, 1)};
    }
    return (ReplicaBounds){keda_resting_replicas(&keda->rules), keda->rules.max_replicas};
}

/* Paths under `hpa.` go to an HPA of the user's own, if there is one too. */
static bool has_only_hpa(const WorkloadSpec *workload)
{
    return !workload->keda->paused && workload->hpa_count == 1;
}

static bool exposes_hpa(const WorkloadSpec *workload)
{
    return !workload->add_on.generates && has_only_hpa(workload);
}

PresumedMetric keda_presumed_metric(const KedaTrigger *trigger)
{
    return (PresumedMetric){trigger->presumed, trigger->meaning, trigger->doubt,
                            trigger->kind == KEDA_TRIGGER_CRON};
}

static PresumedMetric presumed_metric(const WorkloadSpec *workload, size_t metric)
{
    return keda_presumed_metric(&workload->keda->triggers[metric]);
}

static AutoscalerSetting setting(const Spec *spec, const WorkloadSpec *workload, SettingKind kind)
{
    const KedaSpec *keda = workload->keda;
    const bool by_add_on = workload->add_on.generates;
    const bool has_target = has_only_hpa(workload) && keda->triggers[0].kind != KEDA_TRIGGER_CRON;
    const AutoscalerSetting own[SETTING_KINDS] = {
        [SETTING_MIN_REPLICAS] = {by_add_on ? "http.replicas.min" : "keda.minReplicaCount",
                                  keda->rules.min_replicas, NULL},
        [SETTING_MAX_REPLICAS] = {by_add_on ? "http.replicas.max" : "keda.maxReplicaCount",
                                  keda->rules.max_replicas, NULL},
        [SETTING_IDLE_TIME] = {by_add_on ? "http.scaledownPeriod" : "keda.cooldownPeriod",
                               time_to_s(keda->rules.cooldown_ms), NULL},
    };
    const bool of_hpa =
        kind == SETTING_TARGET ? has_target : kind == SETTING_SCALE_DOWN_WINDOW && exposes_hpa(workload);
    return of_hpa ? hpa_setting(spec, generated_hpa(workload), kind) : own[kind];
}

static void tuning_ranges(TuningRanges *ranges)
{
    const WorkloadSpec *workload = ranges->workload;
    if (workload->keda->paused) {
        return;
    }
    if (setting(ranges->spec, workload, SETTING_TARGET).path) {
        hpa_tune_target(ranges, generated_hpa(workload), 0);
    }
    tuning_add_minimum(ranges);
    if (workload_scales_to_zero(workload)) {
        tuning_add_steps(ranges, setting(ranges->spec, workload, SETTING_IDLE_TIME),
                         STEPS(30, 60, 120, 300, 600, 900, 1800, 3600));
    }
    if (workload_scales_to_zero(workload) && exposes_hpa(workload)) {
        const AutoscalerSetting polling = {"keda.pollingInterval",
                                           time_to_s(workload->keda->rules.polling_ms), NULL};
        tuning_add_steps(ranges, polling, STEPS(5, 10, 15, 30, 60));
    }
    if (exposes_hpa(workload)) {
        hpa_tune_behavior(ranges, generated_hpa(workload));
    }
}

const Autoscaler KEDA_AUTOSCALER = {.name = "KEDA",
                                    .activates = true,
                                    .bounds = bounds,
                                    .presumed_metric = presumed_metric,
                                    .setting = setting,
                                    .exposes_hpa = exposes_hpa,
                                    .tuning_ranges = tuning_ranges};
