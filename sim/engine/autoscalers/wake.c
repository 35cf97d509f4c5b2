/* Activation by HTTP requests: the proxy's counts are looked at each second. Under the KEDA HTTP add-on,
 * activity is only pushed to KEDA, which decides. */
#include "models/autoscalers/wake.h"

#include "sim/engine/autoscaler.h"
#include "sim/engine/autoscalers/keda.h"
#include "sim/spec/steps.h"

typedef struct {
    Workload *workload;
    Wake wake;
    Timer timer;
    double requests; /* at the last look */
} WakeAdapter;

static void decide(WakeAdapter *adapter, bool active)
{
    Workload *workload = adapter->workload;
    const TimeMs now_ms = workload_now_ms(workload), idle_ms = workload->spec->wake.idle_ms;
    const WakeDecision decision = wake_look(&adapter->wake, idle_ms, now_ms, active, workload->replicas);
    GArray *steps = autoscaler_steps(
        workload, (Turn){.by = &WAKE_AUTOSCALER, .name = "check", .until_ms = now_ms + SECOND_MS});
    if (steps && active) {
        steps_add(steps, "requests", "one has come in the last second or is still open, so %s",
                  workload->replicas == 0 ? "it activates the workload" : "the HPA sets the count");
    } else if (steps) {
        steps_add(steps, "requests", "none since %s", steps_time(decision.last_active_ms).text);
    }
    if (steps) {
        steps_add(steps, "idle", "%s without a request %s at %s%s", format_time(time_to_s(idle_ms)).text,
                  decision.expired ? "ended" : "would end", steps_time(decision.idle_until_ms).text,
                  decision.expired ? ", so no pod is kept" : "");
    }
    autoscaler_decide(workload, (Decision){.by = &WAKE_AUTOSCALER, .after = decision.replicas});
}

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
        decide(adapter, active);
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
