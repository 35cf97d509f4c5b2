/* HTTP wake-up: the proxy's counts are looked at each second, which is as fine as the flow engine goes. */
#include "models/autoscalers/wake.h"

#include "sim/engine/autoscaler.h"

/* The flow engine's counts are fractions: less than this is rounding, or the tail of a drained line. */
#define LEAST_REQUESTS 1e-6

typedef struct {
    Workload *workload;
    Wake wake;
    Timer timer;
    double requests; /* at the last look */
} WakeAdapter;

static void look(void *owner)
{
    WakeAdapter *adapter = owner;
    Workload *workload = adapter->workload;
    const TimeMs now_ms = workload_now_ms(workload);
    workload_advance(workload);
    const TrafficTotals totals = traffic_totals(workload->traffic);
    const bool active =
        totals.requests - adapter->requests > LEAST_REQUESTS || totals.unfinished > LEAST_REQUESTS;
    adapter->requests = totals.requests;
    const int32_t replicas =
        wake_look(&adapter->wake, workload->spec->wake.idle_ms, now_ms, active, workload->replicas);
    workload_scale(workload, replicas, ACTOR_WAKE);
    clock_set(&workload->world->clock, &adapter->timer, now_ms + SECOND_MS, PRIORITY_AUTOSCALERS, look,
              adapter);
}

static bool steers(const WorkloadSpec *spec)
{
    return spec->range.by == SCALER_WAKE;
}

static int32_t settle(const Workload *workload G_GNUC_UNUSED, double offered_rps, int32_t replicas)
{
    return offered_rps > 0 ? replicas : 0;
}

static void *start(Workload *workload)
{
    WakeAdapter *adapter = g_new(WakeAdapter, 1);
    *adapter = (WakeAdapter){.workload = workload};
    clock_set(&workload->world->clock, &adapter->timer, SECOND_MS, PRIORITY_AUTOSCALERS, look, adapter);
    return adapter;
}

const AutoscalerAdapter WAKE_ADAPTER = {.steers = steers, .settle = settle, .start = start, .free = g_free};
