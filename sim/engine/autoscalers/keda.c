/* A ScaledObject: it polls its triggers, and serves their values to the HPA that it generates. */
#include "sim/engine/autoscalers/keda.h"

#include "sim/engine/autoscaler.h"
#include "sim/engine/autoscalers/keda_steps.h"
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
    if (isnan(value) && collector_is_down(state->collector)) {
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

/* `steps` may be NULL, here and below. */
static void apply(KedaAdapter *adapter, KedaPoll poll, GArray *steps)
{
    Workload *workload = adapter->workload;
    const KedaRules *rules = &workload->spec->keda->rules;
    poll.now_ms = workload_now_ms(workload);
    poll.replicas = workload->replicas;
    const KedaDecision decision = keda_poll(&adapter->state, rules, &poll);
    if (steps) {
        keda_steps_decision(steps, rules, &decision);
    }
    autoscaler_decide(workload, (Decision){.by = &KEDA_AUTOSCALER,
                                           .after = decision.replicas,
                                           .mode = falls_back(adapter) ? DECISION_FALLBACK : DECISION_USUAL});
}

static KedaPoll poll_triggers(const KedaAdapter *adapter, GArray *steps)
{
    const WorkloadSpec *spec = adapter->workload->spec;
    const KedaSpec *keda = spec->keda;
    KedaPoll poll = {0};
    for (size_t i = 0; i < keda->trigger_count; i++) {
        TriggerState *state = state_of(adapter, i);
        KedaActivity activity = KEDA_INACTIVE;
        if (keda->triggers[i].kind != KEDA_TRIGGER_RESOURCE) {
            state->polled = read_trigger(adapter, i);
            state->has_polled = true;
            activity = keda_poll_trigger(&poll, &keda->rules, state->polled, keda->triggers[i].activation,
                                         state->failures);
        }
        if (steps) {
            keda_steps_trigger(steps, spec, (KedaReading){i, state->polled, state->failures}, activity);
        }
    }
    return poll;
}

static void hold_paused(Workload *workload, GArray *steps)
{
    const KedaSpec *keda = workload->spec->keda;
    if (steps) {
        steps_add(steps, "paused", "the annotation %s stops the polls and removes the HPA",
                  keda->has_paused_replicas ? "paused-replicas sets the count," : "paused");
    }
    autoscaler_decide(workload, (Decision){.by = &KEDA_AUTOSCALER,
                                           .after = keda->has_paused_replicas ? keda->paused_replicas
                                                                              : workload->replicas});
}

static void run_poll(void *owner)
{
    KedaAdapter *adapter = owner;
    Workload *workload = adapter->workload;
    const KedaSpec *keda = workload->spec->keda;
    const TimeMs next_ms = workload_now_ms(workload) + keda->rules.polling_ms;
    workload_advance(workload);
    GArray *steps =
        autoscaler_steps(workload, (Turn){.by = &KEDA_AUTOSCALER, .name = "poll", .until_ms = next_ms});
    if (keda->paused) {
        hold_paused(workload, steps);
    } else {
        apply(adapter, poll_triggers(adapter, steps), steps);
    }
    clock_set(&workload->world->clock, &adapter->timer, next_ms, PRIORITY_AUTOSCALERS, run_poll, adapter);
}

static GArray *occasional_steps(const Workload *workload, const char *name, TimeMs lasts_ms)
{
    return autoscaler_steps(workload, (Turn){.by = &KEDA_AUTOSCALER,
                                             .name = name,
                                             .until_ms = workload_now_ms(workload) + lasts_ms,
                                             .occasional = true});
}

void keda_push_activity(Workload *workload)
{
    if (workload->spec->keda->paused) {
        return;
    }
    GArray *steps = occasional_steps(workload, "push", SECOND_MS);
    if (steps) {
        steps_add(steps, "trigger",
                  "the HTTP add-on has seen a request, and does not wait for a poll: active");
    }
    apply(autoscaler_state(workload, &KEDA_ADAPTER), (KedaPoll){.active = true}, steps);
}

static KedaReply reply_to(const Workload *workload, KedaReading reading, bool cached)
{
    const KedaSpec *keda = workload->spec->keda;
    const KedaTrigger *trigger = &keda->triggers[reading.index];
    const HpaMetric *metric = &hpa_of(workload->spec)->spec.metrics[reading.index];
    KedaReply reply = {.value = reading.value, .cached = cached, .threshold = signals_hpa_target(metric)};
    if (isnan(reading.value) && keda_in_fallback(&keda->rules.fallback, reading.failures)) {
        reply.in_fallback = true;
        reply.wanted = keda_fallback_replicas(&keda->rules.fallback, workload->replicas);
        reply.sharers = metric->target_type == HPA_TARGET_VALUE ? workload->stats.ready : 1;
        reply.value = keda_fallback_value(reply.threshold, reply.wanted, reply.sharers);
    } else if (!isnan(reading.value) && trigger->partitions > 0) {
        reply.value =
            keda_kafka_lag(reading.value, reply.threshold, trigger->partitions, trigger->even_partitions);
    }
    return reply;
}

double keda_serve_metric(const Workload *workload, size_t index)
{
    const KedaAdapter *adapter = autoscaler_state(workload, &KEDA_ADAPTER);
    const TriggerState *state = state_of(adapter, index);
    const bool cached = workload->spec->keda->triggers[index].cached && state->has_polled;
    const double value = cached ? state->polled : read_trigger(adapter, index);
    const KedaReading reading = {index, value, state->failures};
    const KedaReply reply = reply_to(workload, reading, cached);
    /* A fresh value that is passed on as it is shows in the HPA's own steps, and at zero the HPA uses none.
     */
    GArray *steps =
        (cached || reply.value != value) && workload->replicas > 0
            ? occasional_steps(workload, "reply", workload->world->spec->control.hpa.sync_period_ms)
            : NULL;
    if (steps) {
        keda_steps_reply(steps, workload->spec, reading, &reply);
    }
    return reply.value;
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
