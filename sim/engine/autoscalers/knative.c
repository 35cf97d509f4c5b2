/* Knative's pod autoscaler: it is given the workload's total each second. */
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

static void apply(KnativeAdapter *adapter, const KnativeSpec *spec, const KnativeOutcome *outcome)
{
    Workload *workload = adapter->workload;
    const KnativeDecision *decision = outcome->decision;
    const double mean = decision->panicking ? outcome->means.panic : outcome->means.stable;
    adapter->last = decision->proposed < 0 ? (AutoscalerReading){NAN, NAN}
                                           : (AutoscalerReading){mean / decision->ready, decision->proposed};
    GArray *steps = autoscaler_steps(
        workload, (Turn){.by = &KNATIVE_AUTOSCALER, .name = "decision", .until_ms = outcome->next_tick_ms});
    if (steps) {
        knative_steps(steps, spec, decision);
    }
    autoscaler_decide(workload, (Decision){.by = &KNATIVE_AUTOSCALER,
                                           .after = decision->replicas,
                                           .mode = decision->panicking ? DECISION_PANIC : DECISION_USUAL});
}

static void pass_second(void *owner)
{
    KnativeAdapter *adapter = owner;
    Workload *workload = adapter->workload;
    const KnativeSpec *spec = workload->spec->knative->autoscaler;
    const TimeMs now_ms = workload_now_ms(workload);
    workload_advance(workload);
    const TrafficTotals totals = traffic_totals(workload->traffic);
    const double inflight = totals.inflight_s - adapter->before.inflight_s;
    const double total = spec->metric == KNATIVE_RPS ? totals.requests - adapter->before.requests : inflight;
    adapter->before = totals;
    const KnativeOutcome outcome =
        knative_pass_second(adapter->knative, spec,
                            (KnativeSecond){.now_ms = now_ms,
                                            .total = total >= ROUNDING ? total : 0,
                                            .busy = fmax(total, inflight) >= ROUNDING,
                                            .replicas = workload->replicas,
                                            .ready = workload->stats.ready});
    if (outcome.decided || outcome.decision->replicas != workload->replicas) {
        apply(adapter, spec, &outcome);
    }
    clock_set(&workload->world->clock, &adapter->timer, now_ms + SECOND_MS, PRIORITY_AUTOSCALERS, pass_second,
              adapter);
}

static void *start(Workload *workload)
{
    const KnativeSpec *spec = workload->spec->knative->autoscaler;
    const bool fresh = workload->spec->app.start == START_FRESH;
    KnativeAdapter *adapter = g_new(KnativeAdapter, 1);
    *adapter = (KnativeAdapter){
        .workload = workload, .knative = knative_new(fresh, workload->replicas), .last = {NAN, NAN}};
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
