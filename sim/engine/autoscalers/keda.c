/* A ScaledObject: it polls its triggers, and serves their values to the HPA that it generates. */
#include "sim/engine/autoscalers/keda.h"

#include "sim/engine/autoscaler.h"
#include "sim/engine/metrics/collector.h"
#include "sim/engine/metrics/signals.h"

typedef struct {
    Collector *collector; /* of an external trigger */
    CronPhase phase;      /* of a cron trigger */
    int64_t failures;     /* in a row */
    bool has_polled;
    double polled;
} TriggerState;

typedef struct {
    Workload *workload;
    KedaState state;
    GArray *triggers; /* of TriggerState */
    Timer timer;
} KedaAdapter;

static bool manages(const WorkloadSpec *spec)
{
    return spec->keda != NULL;
}

static const AttachedHpa *hpa_of(const WorkloadSpec *spec)
{
    return &spec->hpas[spec->keda->hpa_index];
}

static TriggerState *state_of(const KedaAdapter *adapter, size_t index)
{
    return &g_array_index(adapter->triggers, TriggerState, index);
}

static int64_t now_unix_s(const Workload *workload)
{
    return workload->world->spec->starts_at_unix_s + workload_now_ms(workload) / SECOND_MS;
}

/* NAN if the source does not answer. */
static double read_trigger(const KedaAdapter *adapter, size_t index)
{
    const Workload *workload = adapter->workload;
    const KedaTrigger *trigger = &workload->spec->keda->triggers[index];
    TriggerState *state = state_of(adapter, index);
    if (trigger->kind == KEDA_TRIGGER_CRON) {
        if (now_unix_s(workload) >= state->phase.until_unix_s) {
            state->phase = cron_window_at(&trigger->window, now_unix_s(workload));
        }
        return state->phase.open ? trigger->window_replicas : 0;
    }
    const double value = collector_read(state->collector);
    if (isnan(value) && workload_now_ms(workload) < workload->outage_until_ms) {
        state->failures++;
        return NAN;
    }
    /* A query that finds no series is a 0 to KEDA, and so is a negative value. */
    state->failures = 0;
    return isnan(value) ? 0 : fmax((double)collector_to_milli(value) / 1000, 0);
}

static bool falls_back(const KedaAdapter *adapter)
{
    bool any = false;
    for (guint i = 0; i < adapter->triggers->len; i++) {
        any |=
            keda_in_fallback(&adapter->workload->spec->keda->rules.fallback, state_of(adapter, i)->failures);
    }
    return any;
}

static void apply(KedaAdapter *adapter, KedaPoll poll)
{
    Workload *workload = adapter->workload;
    poll.now_ms = workload_now_ms(workload);
    poll.replicas = workload->replicas;
    autoscaler_decide(workload,
                      (Decision){.by = &KEDA_AUTOSCALER,
                                 .after = keda_poll(&adapter->state, &workload->spec->keda->rules, &poll),
                                 .mode = falls_back(adapter) ? DECISION_FALLBACK : DECISION_USUAL});
}

static KedaPoll poll_triggers(const KedaAdapter *adapter)
{
    const KedaSpec *keda = adapter->workload->spec->keda;
    KedaPoll poll = {0};
    for (size_t i = 0; i < keda->trigger_count; i++) {
        if (keda->triggers[i].kind == KEDA_TRIGGER_RESOURCE) {
            continue;
        }
        TriggerState *state = state_of(adapter, i);
        state->polled = read_trigger(adapter, i);
        state->has_polled = true;
        if (isnan(state->polled)) {
            const bool in_fallback = keda_in_fallback(&keda->rules.fallback, state->failures);
            poll.active |= in_fallback;
            poll.error |= !in_fallback;
        } else {
            poll.active |= state->polled > keda->triggers[i].activation;
        }
    }
    return poll;
}

static void run_poll(void *owner)
{
    KedaAdapter *adapter = owner;
    Workload *workload = adapter->workload;
    const KedaSpec *keda = workload->spec->keda;
    workload_advance(workload);
    if (!keda->paused) {
        apply(adapter, poll_triggers(adapter));
    } else if (keda->has_paused_replicas) {
        autoscaler_decide(workload, (Decision){.by = &KEDA_AUTOSCALER, .after = keda->paused_replicas});
    }
    clock_set(&workload->world->clock, &adapter->timer, workload_now_ms(workload) + keda->rules.polling_ms,
              PRIORITY_AUTOSCALERS, run_poll, adapter);
}

void keda_push_activity(Workload *workload)
{
    if (!workload->spec->keda->paused) {
        apply(autoscaler_state(workload, &KEDA_ADAPTER), (KedaPoll){.active = true});
    }
}

double keda_serve_metric(const Workload *workload, size_t index)
{
    const KedaAdapter *adapter = autoscaler_state(workload, &KEDA_ADAPTER);
    const KedaSpec *keda = workload->spec->keda;
    const KedaTrigger *trigger = &keda->triggers[index];
    const TriggerState *state = state_of(adapter, index);
    const HpaMetric *metric = &hpa_of(workload->spec)->spec.metrics[index];
    const double threshold = signals_hpa_target(metric);
    const double value = trigger->cached && state->has_polled ? state->polled : read_trigger(adapter, index);
    if (!isnan(value)) {
        return trigger->partitions > 0
                   ? keda_kafka_lag(value, threshold, trigger->partitions, trigger->even_partitions)
                   : value;
    }
    if (!keda_in_fallback(&keda->rules.fallback, state->failures)) {
        return NAN;
    }
    return keda_fallback_value(&keda->rules.fallback, threshold, workload->replicas,
                               metric->target_type == HPA_TARGET_VALUE ? workload->stats.ready : 1);
}

/* The replicas that the triggers insist on in a steady state: 0 if none is active. */
static int32_t steady_floor(const Workload *workload, const Signals *signals)
{
    const WorkloadSpec *spec = workload->spec;
    int32_t replicas = spec->keda->rules.forced_active;
    for (size_t i = 0; i < spec->keda->trigger_count; i++) {
        const KedaTrigger *trigger = &spec->keda->triggers[i];
        if (trigger->kind == KEDA_TRIGGER_CRON &&
            cron_window_at(&trigger->window, now_unix_s(workload)).open) {
            replicas = MAX(replicas, trigger->window_replicas);
        } else if (trigger->kind == KEDA_TRIGGER_EXTERNAL) {
            const double value =
                signals_source_value(signals, &spec->app.model, &hpa_of(spec)->sources[i], false);
            const bool active = isnan(value) ? signals->offered_rps > 0 : value > trigger->activation;
            replicas = MAX(replicas, active);
        }
    }
    return replicas;
}

static int32_t settle(const Workload *workload, double offered_rps, int32_t replicas)
{
    const KedaSpec *keda = workload->spec->keda;
    if (keda->paused) {
        return keda->has_paused_replicas ? keda->paused_replicas : replicas;
    }
    const Signals signals = signals_steady(workload->spec, offered_rps, replicas);
    const int32_t least = MIN(steady_floor(workload, &signals), keda->rules.max_replicas);
    const bool can_rest = keda->rules.has_idle || keda->rules.min_replicas == 0;
    return least == 0 && can_rest ? keda_resting_replicas(&keda->rules) : MAX(replicas, least);
}

static void clear_trigger(void *element)
{
    collector_free(((TriggerState *)element)->collector);
}

static void configure(void *owner)
{
    KedaAdapter *adapter = owner;
    Workload *workload = adapter->workload;
    const KedaSpec *keda = workload->spec->keda;
    g_array_set_size(adapter->triggers, (guint)keda->trigger_count);
    for (size_t i = 0; i < keda->trigger_count; i++) {
        const AttachedHpa *hpa = hpa_of(workload->spec);
        TriggerState *state = state_of(adapter, i);
        state->phase.until_unix_s = INT64_MIN;
        if (keda->triggers[i].kind == KEDA_TRIGGER_EXTERNAL) {
            state->collector = collector_update(state->collector, workload, hpa->spec.metrics[i].name,
                                                &hpa->sources[i], false);
        } else {
            g_clear_pointer(&state->collector, collector_free);
        }
    }
}

static void *start(Workload *workload)
{
    World *world = workload->world;
    const WorkloadSpec *spec = workload->spec;
    KedaAdapter *adapter = g_new(KedaAdapter, 1);
    *adapter =
        (KedaAdapter){.workload = workload, .triggers = g_array_new(FALSE, TRUE, sizeof(TriggerState))};
    g_array_set_clear_func(adapter->triggers, clear_trigger);
    configure(adapter);

    /* A new object polls at once. One that was there before time 0 is anywhere in its period. */
    TimeMs first_ms = 0;
    if (spec->app.start != START_FRESH) {
        adapter->state.was_active = steady_floor(workload, &workload->before_run) > 0;
        first_ms = world_phase_ms(world, world->spec->control.sync_phase_ms, spec->keda->rules.polling_ms,
                                  spec->name, "poll") %
                   spec->keda->rules.polling_ms;
    }
    clock_set(&world->clock, &adapter->timer, first_ms, PRIORITY_AUTOSCALERS, run_poll, adapter);
    return adapter;
}

static void release(void *owner)
{
    KedaAdapter *adapter = owner;
    g_array_unref(adapter->triggers);
    g_free(adapter);
}

const AutoscalerAdapter KEDA_ADAPTER = {
    .manages = manages, .settle = settle, .start = start, .reconfigure = configure, .free = release};
