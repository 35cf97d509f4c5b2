/* A ScaledObject: it polls its triggers, and serves their values to the HPA that it generates. */
#include "sim/engine/autoscalers/keda.h"

#include "sim/engine/autoscaler.h"
#include "sim/engine/autoscalers/keda_steps.h"
#include "sim/engine/metrics/collector.h"
#include "sim/engine/metrics/signals.h"

typedef struct {
    Collector *collector; /* of an external trigger */
    CronPhase phase;      /* of a cron trigger */
} TriggerState;

typedef struct {
    Workload *workload;
    KedaHandler *handler;
    KedaTriggerList list; /* the triggers that it reads */
    GArray *triggers;     /* of TriggerState */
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
static double read_trigger(void *context, size_t index)
{
    const KedaAdapter *adapter = context;
    const Workload *workload = adapter->workload;
    const KedaTrigger *trigger = &adapter->list.triggers[index];
    TriggerState *state = state_of(adapter, index);
    if (trigger->kind == KEDA_TRIGGER_CRON) {
        if (now_unix_s(workload) >= state->phase.until_unix_s) {
            state->phase = cron_window_at(&trigger->window, now_unix_s(workload));
        }
        return state->phase.open ? trigger->window_replicas : 0;
    }
    const double value = collector_read(state->collector);
    if (isnan(value) && collector_is_down(state->collector)) {
        return NAN;
    }
    return isnan(value) && !trigger->fails_on_null ? 0 : value; /* the query found no series */
}

static KedaInput input_now(KedaAdapter *adapter)
{
    const Workload *workload = adapter->workload;
    return (KedaInput){.read = read_trigger,
                       .context = adapter,
                       .now_ms = workload_now_ms(workload),
                       .replicas = workload->replicas,
                       .ready = workload->stats.ready};
}

/* `steps` may be NULL, here and below. */
static void apply(const KedaAdapter *adapter, const KedaDecision *decision, GArray *steps)
{
    if (steps) {
        keda_steps_decision(steps, &adapter->handler->rules, decision);
    }
    autoscaler_decide(
        adapter->workload,
        (Decision){.by = &KEDA_AUTOSCALER,
                   .after = decision->replicas,
                   .mode = keda_handler_falls_back(adapter->handler) ? DECISION_FALLBACK : DECISION_USUAL});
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
        const KedaInput input = input_now(adapter);
        const KedaDecision decision = keda_handler_poll(adapter->handler, &input);
        if (steps) {
            keda_steps_poll(steps, adapter->handler, &adapter->list);
        }
        apply(adapter, &decision, steps);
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
    const KedaAdapter *adapter = autoscaler_state(workload, &KEDA_ADAPTER);
    const KedaPoll poll = {
        .now_ms = workload_now_ms(workload), .replicas = workload->replicas, .active = true};
    const KedaDecision decision = keda_poll(&adapter->handler->state, &adapter->handler->rules, &poll);
    apply(adapter, &decision, steps);
}

static bool is_passed_on(const KedaHandler *handler, size_t index)
{
    if (handler->formula || handler->unbuilt) {
        return false;
    }
    const KedaReading *reading = keda_handler_reading(handler, index);
    return !reading->cached && fabs(reading->value - reading->raw) < 0.001;
}

double keda_serve_metric(const Workload *workload, size_t index)
{
    KedaAdapter *adapter = autoscaler_state(workload, &KEDA_ADAPTER);
    const KedaInput input = input_now(adapter);
    const double value = keda_handler_serve(adapter->handler, &input, index);
    /* A fresh value that is passed on as it is shows in the HPA's own steps, and at zero the HPA uses none.
     */
    GArray *steps =
        !is_passed_on(adapter->handler, index) && workload->replicas > 0
            ? occasional_steps(workload, "reply", workload->world->spec->control.hpa.sync_period_ms)
            : NULL;
    if (steps) {
        keda_steps_reply(steps, adapter->handler, &adapter->list, index);
    }
    return value;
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
            const double value = signals_whole_value(signals, workload, &hpa_of(spec)->sources[i]);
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
    adapter->list = keda_configure_handler(workload->spec, adapter->handler);
    const KedaTriggerList *list = &adapter->list;
    g_array_set_size(adapter->triggers, (guint)list->count);
    for (size_t i = 0; i < list->count; i++) {
        TriggerState *state = state_of(adapter, i);
        state->phase.until_unix_s = INT64_MIN;
        if (list->triggers[i].kind == KEDA_TRIGGER_EXTERNAL) {
            state->collector =
                collector_update(state->collector, workload, list->metrics[i].name, &list->sources[i], false);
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
    *adapter = (KedaAdapter){.workload = workload,
                             .handler = keda_handler_new(),
                             .triggers = g_array_new(FALSE, TRUE, sizeof(TriggerState))};
    g_array_set_clear_func(adapter->triggers, clear_trigger);
    configure(adapter);

    /* A new object polls at once. One that was there before time 0 is anywhere in its period. */
    TimeMs first_ms = 0;
    if (spec->app.start != START_FRESH) {
        adapter->handler->state.was_active = steady_floor(workload, &workload->before_run) > 0;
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
    keda_handler_free(adapter->handler);
    g_free(adapter);
}

const AutoscalerAdapter KEDA_ADAPTER = {
    .manages = manages, .settle = settle, .start = start, .reconfigure = configure, .free = release};
