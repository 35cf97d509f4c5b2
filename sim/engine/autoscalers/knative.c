/* Knative's pod autoscaler: it is given the workload's total each second, and asked every other second. */
#include "sim/engine/autoscaler.h"
#include "sim/engine/autoscalers/knative_steps.h"
#include "sim/engine/metrics/signals.h"

/* A total is the difference of two large sums, and a load that is just on its target is not over it. */
#define ROUNDING 1e-6

typedef struct {
    Workload *workload;
    Knative *knative;
    Timer timer;
    TrafficTotals before;
    TimeMs tick_ms; /* of the next decision */
    AutoscalerReading last;
} KnativeAdapter;

static bool manages(const WorkloadSpec *spec)
{
    return spec->knative && spec->knative->autoscaler;
}

static double steady_total(const KnativeSpec *spec, const Signals *signals)
{
    return spec->metric == KNATIVE_RPS ? signals->offered_rps : signals->inflight;
}

static int32_t settle(const Workload *workload, double offered_rps, int32_t replicas G_GNUC_UNUSED)
{
    const KnativeSpec *spec = workload->spec->knative->autoscaler;
    if (offered_rps <= 0) {
        return workload->spec->range.min;
    }
    int32_t high = spec->max;
    int32_t low = MIN(MAX(spec->min, spec->activation), high);
    while (low < high) {
        const int32_t middle = low + (high - low) / 2;
        const Signals signals = signals_steady(workload->spec, offered_rps, middle);
        const bool piles_up = spec->metric == KNATIVE_CONCURRENCY && signals.served_rps < signals.offered_rps;
        if (piles_up || steady_total(spec, &signals) > middle * knative_target(spec) + ROUNDING) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void decide(KnativeAdapter *adapter, const KnativeSpec *spec, TimeMs now_ms)
{
    Workload *workload = adapter->workload;
    const int32_t ready = workload->stats.ready;
    const KnativeMeans means = knative_means(adapter->knative, spec, now_ms / SECOND_MS);
    const KnativeDecision decision =
        knative_decide(adapter->knative, spec, now_ms, means, workload->replicas, ready);
    adapter->last = (AutoscalerReading){(decision.panicking ? means.panic : means.stable) / MAX(ready, 1),
                                        decision.proposed < 0 ? NAN : (double)decision.proposed};
    GArray *steps = autoscaler_steps(
        workload, (Turn){.by = &KNATIVE_AUTOSCALER, .name = "decision", .until_ms = adapter->tick_ms});
    if (steps) {
        knative_steps(steps, spec, &decision);
    }
    autoscaler_decide(workload, (Decision){.by = &KNATIVE_AUTOSCALER,
                                           .after = decision.replicas,
                                           .mode = decision.panicking ? DECISION_PANIC : DECISION_USUAL});
}

static void pass_second(void *owner)
{
    KnativeAdapter *adapter = owner;
    Workload *workload = adapter->workload;
    const KnativeSpec *spec = workload->spec->knative->autoscaler;
    const TimeMs now_ms = workload_now_ms(workload);
    workload_advance(workload);
    const TrafficTotals totals = traffic_totals(workload->traffic);
    const double total = spec->metric == KNATIVE_RPS ? totals.requests - adapter->before.requests
                                                     : totals.inflight_s - adapter->before.inflight_s;
    adapter->before = totals;
    const bool busy = total >= ROUNDING;
    if (busy || workload->stats.ready > 0) {
        knative_record(adapter->knative, spec, now_ms / SECOND_MS, busy ? total : 0);
    }
    const bool due = now_ms >= adapter->tick_ms;
    adapter->tick_ms += due ? KNATIVE_TICK_MS : 0;
    if (due || (busy && workload->replicas == 0)) {
        decide(adapter, spec, now_ms);
    }
    clock_set(&workload->world->clock, &adapter->timer, now_ms + SECOND_MS, PRIORITY_AUTOSCALERS, pass_second,
              adapter);
}

static void *start(Workload *workload)
{
    const KnativeSpec *spec = workload->spec->knative->autoscaler;
    const bool fresh = workload->spec->app.start == START_FRESH;
    KnativeAdapter *adapter = g_new(KnativeAdapter, 1);
    *adapter = (KnativeAdapter){.workload = workload,
                                .knative = knative_new(fresh, workload->replicas),
                                .tick_ms = KNATIVE_TICK_MS,
                                .last = {NAN, NAN}};
    for (int64_t second = 1 - spec->window_ms / SECOND_MS; second <= 0 && workload->stats.ready > 0;
         second++) {
        knative_record(adapter->knative, spec, second, steady_total(spec, &workload->before_run));
    }
    clock_set(&workload->world->clock, &adapter->timer, SECOND_MS, PRIORITY_AUTOSCALERS, pass_second,
              adapter);
    return adapter;
}

static void release(void *state)
{
    KnativeAdapter *adapter = state;
    knative_free(adapter->knative);
    g_free(adapter);
}

static AutoscalerReading reading(const void *state)
{
    return ((const KnativeAdapter *)state)->last;
}

const AutoscalerAdapter KNATIVE_ADAPTER = {
    .manages = manages, .settle = settle, .start = start, .free = release, .reading = reading};
