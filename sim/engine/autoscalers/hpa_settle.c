#include "sim/engine/autoscalers/hpa_settle.h"

#include "sim/engine/metrics/signals.h"

/* A metric that is on its target but for rounding is not over it. */
#define ROUNDING 1e-9

typedef enum {
    FIT_UNKNOWN,
    FIT_ENOUGH,
    FIT_TOO_FEW,
} Fit;

/* Kafka's scaler hides the lag that would call for more consumers than there are partitions. */
static double as_served(const WorkloadSpec *spec, const AttachedHpa *hpa, size_t index, double value,
                        int32_t pods)
{
    const KedaTrigger *trigger = hpa->owner == &KEDA_AUTOSCALER ? &spec->keda->triggers[index] : NULL;
    if (!trigger || trigger->partitions <= 0) {
        return value;
    }
    const HpaMetric *metric = &hpa->spec.metrics[index];
    const double sharers = metric->target_type == HPA_TARGET_AVERAGE_VALUE ? pods : 1;
    return keda_kafka_lag(value * sharers, signals_hpa_target(metric), trigger->partitions,
                          trigger->even_partitions) /
           sharers;
}

static Fit fit_of(const Workload *workload, const AttachedHpa *hpa, double offered_rps, int32_t pods)
{
    const WorkloadSpec *spec = workload->spec;
    Signals signals = signals_steady(spec, offered_rps, pods);
    g_autofree double *memory_bytes = g_new0(double, spec->pod.container_count);
    for (size_t i = 0; i < spec->pod.container_count; i++) {
        if (spec->pod.containers[i].role != CONTAINER_INIT) {
            memory_bytes[i] =
                memory_working_set_bytes(&spec->app.containers[i].memory, signals.inflight / pods, 0);
        }
    }
    if (signals.served_rps < signals.offered_rps) {
        signals.inflight = signals.backlog = signals.latency_s = INFINITY;
    }
    Fit fit = FIT_UNKNOWN;
    for (size_t i = 0; i < hpa->spec.metric_count; i++) {
        const double value =
            as_served(spec, hpa, i, signals_hpa_value(&signals, workload, hpa, i, memory_bytes), pods);
        if (value > signals_hpa_target(&hpa->spec.metrics[i]) * (1 + ROUNDING)) {
            return FIT_TOO_FEW;
        }
        fit = isnan(value) ? fit : FIT_ENOUGH;
    }
    return fit;
}

int32_t hpa_settle(const Workload *workload, double offered_rps, int32_t replicas)
{
    const AttachedHpa *hpa = workload_hpa(workload->spec);
    /* An HPA does not act on a zero that it did not set itself. */
    int32_t low = MAX(hpa->spec.min_replicas, 1);
    int32_t high = hpa->spec.max_replicas;
    if (fit_of(workload, hpa, offered_rps, low) == FIT_UNKNOWN) {
        return CLAMP(replicas, low, high);
    }
    while (low < high) {
        const int32_t middle = low + (high - low) / 2;
        if (fit_of(workload, hpa, offered_rps, middle) == FIT_TOO_FEW) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}
