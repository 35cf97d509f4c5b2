#include "sim/record/moment.h"

#include <string.h>

#include "models/autoscalers/hpa_text.h"
#include "models/base/compare.h"
#include "sim/engine/autoscaler.h"
#include "sim/engine/run.h"
#include "sim/spec/error.h"

/* The API server's default --event-ttl. */
#define EVENT_LIFE_MS HOUR_MS

typedef struct {
    Moment *moment;
    KeptSync **first_of; /* by workload; NULL for those not asked for */
    KeptTurn *open;      /* the turn under way, if it is kept */
    TimeMs first_ms;     /* of any sync or turn after the moment */
} Recorder;

static void event_free(void *event)
{
    g_free(((KeptEvent *)event)->message);
    g_free(event);
}

static void keep_event(void *context, bool warning, const char *reason, const char *message)
{
    KeptSync *sync = context;
    KeptEvent *event = NULL;
    for (guint i = sync->events->len; !event && i > 0; i--) {
        const KeptEvent *earlier = sync->events->pdata[i - 1];
        if (g_str_equal(earlier->reason, reason) && g_str_equal(earlier->message, message)) {
            event = g_ptr_array_steal_index(sync->events, i - 1);
        }
    }
    if (!event) {
        event = g_new(KeptEvent, 1);
        *event = (KeptEvent){.warning = warning,
                             .reason = g_intern_string(reason),
                             .message = g_strdup(message),
                             .first_ms = sync->decision.at_ms};
    }
    event->count++;
    event->last_ms = sync->decision.at_ms;
    g_ptr_array_add(sync->events, event);
}

static void keep_condition(KeptSync *sync, HpaConditionType type)
{
    const HpaDecision *decision = &sync->decision;
    /* Such a sync leaves ScalingActive alone, whose message speaks of an earlier one's metrics. */
    const bool untouched =
        type == HPA_CONDITION_SCALING_ACTIVE && decision->outcome == HPA_OUTCOME_OUT_OF_BOUNDS;
    if (untouched || decision->conditions[type].reason == HPA_REASON_NONE) {
        return;
    }
    size_t place = 0;
    while (place < sync->condition_count && sync->conditions[place].type != type) {
        place++;
    }
    g_assert(place < HPA_CONDITION_TYPES);
    sync->condition_count = MAX(sync->condition_count, place + 1);
    g_free(sync->conditions[place].message);
    sync->conditions[place] = (KeptCondition){type, hpa_condition_message(&sync->hpa->spec, decision, type)};
}

void kept_sync_take(KeptSync *sync, const World *world, const HpaSyncReport *report)
{
    const HpaDecision *decision = report->decision;
    const WorkloadView view = world_workload(world, report->workload);
    sync->synced = true;
    sync->workload = view.spec;
    sync->ready = view.ready;
    sync->hpa = report->hpa;
    sync->flags = *report->flags;
    g_free(sync->proposals);
    sync->proposals = g_memdup2(decision->proposals, report->hpa->spec.metric_count * sizeof(HpaProposal));
    sync->decision = *decision;
    sync->decision.proposals = sync->proposals;
}

static void keep_sync(void *context, const World *world, const HpaSyncReport *report)
{
    Recorder *recorder = context;
    if (!recorder->first_of[report->workload]) {
        return;
    }
    KeptSync *sync = recorder->first_of[report->workload] + report->index;
    const HpaDecision *decision = report->decision;
    if (decision->at_ms > recorder->moment->at_ms) {
        sync->next_ms = MIN(sync->next_ms, decision->at_ms);
        recorder->first_ms = MIN(recorder->first_ms, decision->at_ms);
        return;
    }
    kept_sync_take(sync, world, report);
    for (HpaConditionType type = 0; type < HPA_CONDITION_TYPES; type++) {
        keep_condition(sync, type);
    }
    hpa_events(&report->hpa->spec, decision, keep_event, sync);
}

KeptTurn kept_turn_begin(const World *world, const Turn *turn)
{
    const WorkloadView view = world_workload(world, turn->workload);
    const KeptTurn kept = {.turn = *turn, .next_ms = TIME_NEVER, .ready = view.ready, .steps = steps_new()};
    steps_add_replicas(kept.steps, view.replicas, view.ready);
    return kept;
}

void kept_turn_decide(KeptTurn *kept, const Decision *decision)
{
    kept->decided = true;
    kept->decision = *decision;
    steps_add_result(kept->steps, decision->before, decision->after);
}

static void turn_free(void *turn)
{
    g_array_unref(((KeptTurn *)turn)->steps);
    g_free(turn);
}

static KeptTurn *find_turn(const Moment *moment, const Turn *turn)
{
    for (guint i = moment->turns->len; i-- > 0;) {
        KeptTurn *kept = moment->turns->pdata[i];
        if (kept->turn.workload == turn->workload && kept->turn.by == turn->by &&
            g_str_equal(kept->turn.name, turn->name)) {
            return kept;
        }
    }
    return NULL;
}

/* Only a turn that may still be the latest at the moment is worded. */
static GArray *keep_turn(void *context, const World *world, const Turn *turn)
{
    Recorder *recorder = context;
    Moment *moment = recorder->moment;
    recorder->open = NULL;
    if (!recorder->first_of[turn->workload] || turn->until_ms <= moment->at_ms) {
        return NULL;
    }
    KeptTurn *kept = find_turn(moment, turn);
    if (turn->at_ms > moment->at_ms) {
        recorder->first_ms = MIN(recorder->first_ms, turn->at_ms);
        if (kept && !turn->occasional) {
            kept->next_ms = MIN(kept->next_ms, turn->at_ms);
        }
        return NULL;
    }
    if (kept && kept->turn.at_ms < turn->at_ms) {
        g_ptr_array_remove(moment->turns, g_steal_pointer(&kept));
    }
    if (!kept) {
        const bool repeats = !turn->occasional && turn->until_ms <= moment->spec->duration_ms;
        kept = g_new(KeptTurn, 1);
        *kept = kept_turn_begin(world, turn);
        kept->next_ms = repeats ? turn->until_ms : TIME_NEVER;
        g_ptr_array_add(moment->turns, kept);
    }
    recorder->open = kept;
    return kept->steps;
}

static void keep_decision(void *context, const World *world G_GNUC_UNUSED, const Decision *decision)
{
    KeptTurn *kept = g_steal_pointer(&((Recorder *)context)->open);
    if (kept && kept->turn.by == decision->by && kept->turn.workload == decision->workload) {
        kept_turn_decide(kept, decision);
    }
}

static int compare_turns(const void *left, const void *right)
{
    const Turn *a = &(*(const KeptTurn *const *)left)->turn, *b = &(*(const KeptTurn *const *)right)->turn;
    if (a->workload != b->workload) {
        return COMPARE(a->workload, b->workload);
    }
    const int by_name = strcmp(a->by->name, b->by->name);
    return by_name ? by_name : strcmp(a->name, b->name);
}

static void add_syncs(Moment *moment, size_t asked, KeptSync **first_of)
{
    const Spec *spec = moment->spec;
    size_t most = 1;
    for (size_t i = 0; i < spec->workload_count; i++) {
        most += spec->workloads[i].hpa_count;
    }
    moment->syncs = g_new0(KeptSync, most);
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        if (asked != EVERY_WORKLOAD && asked != i) {
            continue;
        }
        first_of[i] = &moment->syncs[moment->sync_count];
        for (size_t nth = 0; nth < workload->hpa_count; nth++) {
            moment->syncs[moment->sync_count++] =
                (KeptSync){.workload_index = i,
                           .workload = workload,
                           .hpa = &workload->hpas[nth],
                           .next_ms = TIME_NEVER,
                           .events = g_ptr_array_new_with_free_func(event_free)};
        }
    }
}

static bool check_autoscaled(const Spec *spec, size_t asked, GError **error)
{
    for (size_t i = 0; i < spec->workload_count; i++) {
        if ((asked == EVERY_WORKLOAD || asked == i) && autoscalers_manage(&spec->workloads[i])) {
            return true;
        }
    }
    const bool several = asked == EVERY_WORKLOAD && spec->workload_count > 1;
    g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "%s has %s autoscaler, so there is no decision to show",
                several ? "no workload" : spec->workloads[asked == EVERY_WORKLOAD ? 0 : asked].name,
                several ? "an" : "no");
    return false;
}

static bool check_decided(const Moment *moment, TimeMs first_ms, GError **error)
{
    bool any = moment->turns->len > 0;
    for (size_t i = 0; i < moment->sync_count; i++) {
        any |= moment->syncs[i].synced;
    }
    if (!any && first_ms == TIME_NEVER) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "no autoscaler has decided by %s, expected a later time or a longer duration",
                    steps_time(moment->at_ms).text);
    } else if (!any) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "%s is before an autoscaler's first decision, expected %s or later",
                    format_time(time_to_s(moment->at_ms)).text, steps_time(first_ms).text);
    }
    return any;
}

static void drop_expired_events(const Moment *moment)
{
    for (size_t i = 0; i < moment->sync_count; i++) {
        GPtrArray *events = moment->syncs[i].events;
        while (events->len > 0 && moment->at_ms - ((KeptEvent *)events->pdata[0])->last_ms >= EVENT_LIFE_MS) {
            g_ptr_array_remove_index(events, 0);
        }
    }
}

/* Far enough to see the sync after the moment, whichever version of the spec sets its period, and the first
 * turn of an autoscaler that takes one a minute. */
static TimeMs horizon_ms(const Spec *spec, TimeMs at_ms)
{
    TimeMs wait_ms = MAX(MAX(spec->control.hpa.sync_period_ms, spec->control.sync_phase_ms), MINUTE_MS);
    for (size_t i = 0; i < spec->event_count; i++) {
        if (spec->events[i].kind == TIMED_SET) {
            wait_ms = MAX(wait_ms, spec->events[i].version->control.hpa.sync_period_ms);
        }
    }
    return MIN(spec->duration_ms, time_floor(MAX(at_ms, 0) + wait_ms) + SECOND_MS);
}

Moment *moment_of_run(const Spec *spec, TrafficEngine engine, uint64_t seed, size_t workload, TimeMs at_ms,
                      GError **error)
{
    g_assert(workload == EVERY_WORKLOAD || workload < spec->workload_count);
    g_autoptr(Moment) moment = g_new(Moment, 1);
    *moment = (Moment){.spec = spec,
                       .engine = engine,
                       .seed = seed,
                       .at_ms = at_ms,
                       .turns = g_ptr_array_new_with_free_func(turn_free)};
    g_autofree KeptSync **first_of = g_new0(KeptSync *, spec->workload_count);
    add_syncs(moment, workload, first_of);
    if (!check_autoscaled(spec, workload, error)) {
        return NULL;
    }
    if (at_ms > spec->duration_ms) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "%s is past the end of the run, expected at most %s",
                    steps_time(at_ms).text, format_time(time_to_s(spec->duration_ms)).text);
        return NULL;
    }
    Spec shortened = *spec;
    shortened.duration_ms = horizon_ms(spec, at_ms);
    Recorder recorder = {.moment = moment, .first_of = first_of, .first_ms = TIME_NEVER};
    const Observer observer = {
        .context = &recorder, .hpa_synced = keep_sync, .steps_for = keep_turn, .decided = keep_decision};
    if (!run_simulate(&shortened, engine, seed, &observer, 1, error) ||
        !check_decided(moment, recorder.first_ms, error)) {
        return NULL;
    }
    drop_expired_events(moment);
    g_ptr_array_sort(moment->turns, compare_turns);
    return g_steal_pointer(&moment);
}

void moment_free(Moment *moment)
{
    for (size_t i = 0; i < moment->sync_count; i++) {
        KeptSync *sync = &moment->syncs[i];
        for (size_t place = 0; place < sync->condition_count; place++) {
            g_free(sync->conditions[place].message);
        }
        g_free(sync->proposals);
        g_ptr_array_unref(sync->events);
    }
    g_free(moment->syncs);
    g_ptr_array_unref(moment->turns);
    g_free(moment);
}
