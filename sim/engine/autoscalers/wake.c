/* HTTP wake-up: the proxy's counts are looked at each second. Under
 * the KEDA HTTP add-on, activity is only pushed to KEDA, which decides. */
#include "models/autoscalers/wake.h"

#include "sim/engine/autoscaler.h"
#include "sim/engine/autoscalers/keda.h"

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
    const bool active = totals.requests > adapter->requests || totals.unfinished > 0;
    adapter->requests = totals.requests;
    const WorkloadSpec *spec = workload->spec;
    /* A request that a placeholder answers is hardly ever sampled as concurrent. */
    const bool unseen =
        spec->add_on.answers_at_once && !spec->add_on.counts_arrivals && workload->stats.ready == 0;
    if (spec->range.by == &WAKE_AUTOSCALER) {
        const int32_t after =
            wake_look(&adapter->wake, spec->wake.idle_ms, now_ms, active, workload->replicas);
        autoscaler_decide(workload, (Decision){.by = &WAKE_AUTOSCALER, .after = after});
    } else if (active && !unseen) {
        keda_push_activity(workload);
    }
    clock_set(&workload->world->clock, &adapter->timer, now_ms + SECOND_MS, PRIORITY_AUTOSCALERS, look,
              adapter);
}

static bool manages(const WorkloadSpec *spec)
{
    return spec->range.by == &WAKE_AUTOSCALER || (spec->add_on.present && spec->keda);
}

static int32_t settle(const Workload *workload, double offered_rps, int32_t replicas)
{
    return offered_rps > 0 || workload->spec->range.by != &WAKE_AUTOSCALER ? replicas : 0;
}

static void *start(Workload *workload)
{
    WakeAdapter *adapter = g_new(WakeAdapter, 1);
    *adapter = (WakeAdapter){.workload = workload};
    clock_set(&workload->world->clock, &adapter->timer, SECOND_MS, PRIORITY_AUTOSCALERS, look, adapter);
    return adapter;
}

const AutoscalerAdapter WAKE_ADAPTER = {.manages = manages, .settle = settle, .start = start, .free = g_free};
