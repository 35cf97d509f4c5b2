/* Follows each autoscaled workload step by step, and gives each step of an episode to one stage: a hold by
 * its first HPA, else pods on their way (the one that would end the shortage), else the wait for metrics.
 * A step in which callers hide the shortage goes to none of these.
 * Slow and failed requests count when they end, so a backlog that outlasts an episode is not all in it. */
#include "sim/engine/demand.h"
#include "sim/record/recorders.h"

enum {
    STEPS_MOST = 500000, /* over all workloads; a longer run is looked at less often than each second */
    STEP_MOST_S = 15,
    CALM_S = 10,       /* a shorter break does not end an episode */
    BRIEF_S = 15,      /* a shorter episode that changes and fails nothing is chance */
    SLOW_MULTIPLE = 5, /* of the time that a request takes without waiting */
};

typedef struct {
    bool open;
    Episode episode;
    Stage stage;      /* of the step under way; STAGE_KINDS during a break */
    bool hidden;      /* by its callers, during that step */
    double calm_s;    /* of that break */
    double waiting_s; /* on end, for the metrics */
    double spare_pods;
    bool from_load;
    int32_t pods;     /* at the last look */
    int32_t furthest; /* the fewest pods in a shortage, the most in a surplus */
} Track;

typedef struct {
    WorkloadView before;
    double slow_over_s, slow; /* the latter since the last step */
    bool decided;             /* the rest is of the first HPA's last sync */
    bool blind;
    int32_t proposed, stabilized, after;
    double metric_delay_s; /* by when a change has surely reached the HPA */
    Track shortage, surplus;
    TimeMs rests_until_ms; /* under a focus, it is not looked at before then */
} Followed;

typedef struct {
    Result *result;
    TimeMs before_ms;
    Followed workloads[];
} Episodes;

static void served(void *context, size_t workload, const Histogram *latencies)
{
    Episodes *episodes = context;
    Followed *followed = &episodes->workloads[workload];
    if (followed->rests_until_ms > episodes->before_ms) {
        return;
    }
    for (int i = MAX(histogram_bucket(followed->slow_over_s) + 1, latencies->first); i < latencies->end;
         i++) {
        followed->slow += latencies->buckets[i];
    }
}

/* The sync has acted on a reading, so the time since that was there to read was spent waiting for the sync.
 */
static void credit_sync(Track *track, TimeMs readable_ms, TimeMs before_ms)
{
    if (track->open && track->stage == STAGE_METRICS) {
        const double wait_s = CLAMP(time_to_s(before_ms - readable_ms), 0, track->waiting_s);
        track->episode.stage_s[STAGE_METRICS] -= wait_s;
        track->episode.stage_s[STAGE_SYNC] += wait_s;
        track->stage = STAGE_SYNC;
    }
    track->waiting_s = 0;
}

static TimeMs readable_ms(const World *world, const HpaSyncReport *report)
{
    const HpaDecision *decision = report->decision;
    const HpaMetric *metric = &report->hpa->spec.metrics[decision->winner];
    if (hpa_metric_is_resource(metric)) {
        return world_scraped_ms(world, report->workload);
    }
    const MetricSource *collected = &report->hpa->sources[decision->winner];
    if (collected->scrape_period_ms == 0) {
        return decision->at_ms - report->flags->sync_period_ms;
    }
    return metric->source == HPA_SOURCE_PODS ? decision->proposals[decision->winner].newest_sample_ms
                                             : decision->at_ms;
}

static double metric_delay_s(const ControlSpec *control, const HpaSyncReport *report)
{
    TimeMs longest_ms = 2 * (control->scrape_period_ms + control->housekeeping_ms);
    for (size_t i = 0; i < report->hpa->spec.metric_count; i++) {
        if (!hpa_metric_is_resource(&report->hpa->spec.metrics[i])) {
            const MetricSource *collected = &report->hpa->sources[i];
            longest_ms = MAX(longest_ms, collected->scrape_period_ms + collected->window_ms);
        }
    }
    return time_to_s(longest_ms + report->flags->sync_period_ms);
}

static void hpa_synced(void *context, const World *world, const HpaSyncReport *report)
{
    Episodes *episodes = context;
    Followed *followed = &episodes->workloads[report->workload];
    const HpaDecision *decision = report->decision;
    if (report->index > 0) {
        return;
    }
    followed->decided = decision->outcome == HPA_OUTCOME_DECIDED;
    followed->blind = !followed->decided && decision->outcome != HPA_OUTCOME_OUT_OF_BOUNDS &&
                      !(decision->outcome == HPA_OUTCOME_DISABLED && report->hpa->owner->activates);
    followed->metric_delay_s = metric_delay_s(&episodes->result->spec->control, report);
    followed->proposed = decision->proposed;
    followed->stabilized = decision->stabilized;
    followed->after = decision->after;
    if (followed->decided && decision->proposed != decision->before) {
        credit_sync(decision->proposed > decision->before ? &followed->shortage : &followed->surplus,
                    readable_ms(world, report), episodes->before_ms);
    }
}

/* What held the HPA back at its last sync, going up (1) or down (-1); STAGE_KINDS if nothing did. */
static Stage hpa_hold(const Followed *followed, const WorkloadView *view, int direction)
{
    if (followed->blind) {
        return STAGE_NO_METRICS;
    }
    if (!followed->decided) {
        return STAGE_KINDS;
    }
    const bool at_bound = direction > 0 ? followed->after >= view->spec->range.max
                                        : followed->after <= workload_hpa(view->spec)->spec.min_replicas;
    if (at_bound || direction * (followed->proposed - followed->after) <= 0) {
        return STAGE_KINDS;
    }
    return direction * (followed->stabilized - followed->after) > 0 ? STAGE_RATE_LIMIT : STAGE_STABILIZATION;
}

static Stage hpa_wait(const Followed *followed, const Track *track)
{
    const bool seen = track->open && track->waiting_s > followed->metric_delay_s && followed->decided;
    return seen ? STAGE_TOLERANCE : STAGE_METRICS;
}

static Stage shortage_stage(const Followed *followed, const World *world, size_t workload,
                            const WorkloadView *view, int32_t enough)
{
    const WorkloadSpec *spec = view->spec;
    if (view->ready >= spec->range.max) {
        return STAGE_MAX_REPLICAS;
    }
    const Stage hold = view->replicas < enough ? hpa_hold(followed, view, 1) : STAGE_KINDS;
    const bool coming = view->ready < view->replicas;
    if (hold != STAGE_KINDS && !(coming && hold == STAGE_NO_METRICS)) {
        return hold;
    }
    if (coming) {
        const Stage stage = world_pod_stage(world, workload, MIN(enough, view->replicas));
        /* An overload takes pods out by their probes, and healthy ones would still be too few. */
        const bool capped = view->replicas >= spec->range.max && enough > spec->range.max;
        return stage == STAGE_UNHEALTHY && capped ? STAGE_MAX_REPLICAS : stage;
    }
    const bool by_hpa = spec->hpa_count > 0 && (view->replicas > 0 || !hpa_is_generated(workload_hpa(spec)));
    return by_hpa ? hpa_wait(followed, &followed->shortage) : STAGE_AUTOSCALER;
}

/* A generated HPA never goes to zero. Its owner does, from any count, once its own wait is over: what holds
 * the HPA meanwhile does not make that later. */
static Stage surplus_stage(const Followed *followed, const WorkloadView *view, int32_t fewest)
{
    const WorkloadSpec *spec = view->spec;
    if (spec->hpa_count == 0 || (fewest == 0 && hpa_is_generated(workload_hpa(spec)))) {
        return STAGE_AUTOSCALER;
    }
    const Stage hold = hpa_hold(followed, view, -1);
    return hold != STAGE_KINDS ? hold : hpa_wait(followed, &followed->surplus);
}

static void close_track(Track *track, Result *result)
{
    const Episode *episode = &track->episode;
    const double own_s = episode->lag_s - episode->stage_s[STAGE_UPSTREAM];
    const bool matters =
        own_s >= BRIEF_S || episode->failed >= SOME_REQUESTS || episode->end == EPISODE_CAUGHT_UP;
    if (matters && own_s > 0) {
        g_array_append_val(episode->surplus ? result->scale_downs : result->episodes, *episode);
    }
    track->open = false;
}

/* Accounts for the step that has just passed. A break is kept aside until the episode goes on. */
static void pass_step(Track *track, const Followed *followed, const WorkloadView *view, double span_s)
{
    Episode *episode = &track->episode;
    if (track->stage == STAGE_KINDS) {
        track->calm_s += span_s;
        return;
    }
    const bool waiting = !track->hidden && (track->stage == STAGE_METRICS || track->stage == STAGE_TOLERANCE);
    track->waiting_s = waiting ? track->waiting_s + span_s : 0;
    episode->stage_s[track->hidden ? STAGE_UPSTREAM : track->stage] += span_s + track->calm_s;
    episode->lag_s += span_s + track->calm_s;
    track->calm_s = 0;
    episode->spare_pod_s += track->spare_pods * span_s;
    episode->requests += view->traffic.requests - followed->before.traffic.requests;
    episode->failed += view->traffic.failed - followed->before.traffic.failed;
    episode->slow += followed->slow;
}

/* `now` is the episode that would begin here, and `stage` is STAGE_KINDS if there is none. */
static void look(Track *track, Result *result, const Episode *now, Stage stage, bool from_load)
{
    Episode *episode = &track->episode;
    const int direction = now->surplus ? -1 : 1;
    const int32_t pods = now->ready_before;
    if (stage != STAGE_KINDS) {
        if (!track->open) {
            *track = (Track){.open = true, .episode = *now, .furthest = pods};
        }
        episode->needed =
            now->surplus ? MIN(episode->needed, now->needed) : MAX(episode->needed, now->needed);
        episode->ready_after = pods;
        track->furthest = now->surplus ? MAX(track->furthest, pods) : MIN(track->furthest, pods);
        episode->end = EPISODE_UNFINISHED;
        track->spare_pods = now->surplus ? pods - now->needed : 0;
        track->from_load = from_load;
    } else if (track->open && track->stage != STAGE_KINDS) {
        const int32_t since = track->from_load ? track->pods : track->furthest;
        episode->end = direction * (pods - since) > 0 ? EPISODE_CAUGHT_UP : EPISODE_LOAD_MOVED;
        episode->ready_after = pods;
    } else if (track->open && track->calm_s >= CALM_S) {
        close_track(track, result);
    }
    track->stage = stage;
    track->pods = pods;
}

static void follow(Episodes *episodes, const World *world, size_t workload, TimeMs now_ms)
{
    Followed *followed = &episodes->workloads[workload];
    Result *result = episodes->result;
    const WorkloadView view = world_workload(world, workload);
    const double span_s = time_to_s(now_ms - episodes->before_ms);
    if (followed->shortage.open) {
        pass_step(&followed->shortage, followed, &view, span_s);
    }
    if (followed->surplus.open) {
        pass_step(&followed->surplus, followed, &view, span_s);
    }
    const Demand demand = world_demand(world, workload, &followed->before, episodes->before_ms);
    Episode now = {.workload = result->workloads[workload].name,
                   .start_s = time_to_s(now_ms),
                   .ready_before = view.ready,
                   .needed = demand.enough,
                   .slow_over_s = followed->slow_over_s};
    if (!demand.from_load || view.ready == 0) { /* what set it off has arrived already */
        now.requests = view.traffic.requests - followed->before.traffic.requests;
        now.failed = view.traffic.failed - followed->before.traffic.failed;
    }
    look(&followed->shortage, result, &now,
         view.ready < demand.enough ? shortage_stage(followed, world, workload, &view, demand.enough)
                                    : STAGE_KINDS,
         demand.from_load);
    followed->shortage.hidden =
        view.ready < demand.enough && view.ready >= view.replicas &&
        world_demand_is_hidden(world, workload, &followed->before, episodes->before_ms);
    now.surplus = true;
    now.ready_before = MIN(view.ready, view.replicas);
    now.needed = demand.fewest;
    look(&followed->surplus, result, &now,
         now.ready_before > demand.fewest ? surplus_stage(followed, &view, demand.fewest) : STAGE_KINDS,
         demand.from_load);
    followed->before = view;
    followed->slow = 0;
}

/* When a workload without an open episode next needs a look: now, unless there is a focus. An episode that
 * starts before the lead and reaches the one in focus is already the longer of the two. */
static TimeMs next_look_ms(const Result *result, size_t workload, TimeMs now_ms)
{
    TimeMs next_ms = result->focus ? result->spec->duration_ms : now_ms;
    for (guint i = 0; result->focus && i < result->focus->len; i++) {
        const Episode *episode = result->focus->pdata[i];
        const double lead_s = episode->lag_s + CALM_S + 3 * STEP_MOST_S;
        if (time_to_s(now_ms) <= episode->start_s + episode->lag_s &&
            g_str_equal(episode->workload, result->workloads[workload].name)) {
            next_ms = MIN(next_ms, time_from_s(episode->start_s - lead_s));
        }
    }
    return MAX(next_ms, now_ms);
}

static void follow_or_rest(Episodes *episodes, const World *world, size_t workload, TimeMs now_ms)
{
    Followed *followed = &episodes->workloads[workload];
    if (followed->rests_until_ms > episodes->before_ms) { /* `before` is not of the last step */
        if (now_ms >= followed->rests_until_ms) {
            followed->before = world_workload(world, workload);
            followed->slow = 0;
        }
        return;
    }
    follow(episodes, world, workload, now_ms);
    if (!followed->shortage.open && !followed->surplus.open) {
        followed->rests_until_ms = next_look_ms(episodes->result, workload, now_ms);
    }
}

static void tick(void *context, const World *world, TimeMs now_ms)
{
    Episodes *episodes = context;
    const Spec *spec = episodes->result->spec;
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (workload_is_autoscaled(&spec->workloads[i])) {
            follow_or_rest(episodes, world, i, now_ms);
        }
    }
    episodes->before_ms = now_ms;
}

static TimeMs rests_until_ms(const void *context)
{
    const Episodes *episodes = context;
    const Spec *spec = episodes->result->spec;
    TimeMs until_ms = spec->duration_ms;
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (workload_is_autoscaled(&spec->workloads[i])) {
            until_ms = MIN(until_ms, episodes->workloads[i].rests_until_ms);
        }
    }
    return until_ms;
}

static int by_start(const void *left, const void *right)
{
    const Episode *a = left, *b = right;
    return (a->start_s > b->start_s) - (a->start_s < b->start_s);
}

static void finish(void *context)
{
    Episodes *episodes = context;
    Result *result = episodes->result;
    for (size_t i = 0; i < result->workload_count; i++) {
        Track *tracks[] = {&episodes->workloads[i].shortage, &episodes->workloads[i].surplus};
        for (size_t j = 0; j < G_N_ELEMENTS(tracks); j++) {
            if (tracks[j]->open) {
                close_track(tracks[j], result);
            }
        }
    }
    g_array_sort(result->episodes, by_start);
    g_array_sort(result->scale_downs, by_start);
}

static double slow_over_s(const Spec *spec, const WorkloadSpec *workload)
{
    const Expect *expects[] = {&workload->expect, &spec->expect};
    for (size_t i = 0; i < G_N_ELEMENTS(expects); i++) {
        if (expects[i]->has[STAT_P95] || expects[i]->has[STAT_P99]) {
            return expects[i]->limit[expects[i]->has[STAT_P95] ? STAT_P95 : STAT_P99];
        }
    }
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    return SLOW_MULTIPLE * capacity_service_s(&workload->app.model, &pod);
}

TimeMs episodes_step_ms(const Spec *spec)
{
    const double step_s = ceil(time_to_s(spec->duration_ms) * (double)spec->workload_count / STEPS_MOST);
    return SECOND_MS * (TimeMs)CLAMP(step_s, 1, STEP_MOST_S);
}

Recorder episodes_recorder(Result *result)
{
    Episodes *episodes = g_malloc0(sizeof(Episodes) + result->workload_count * sizeof(Followed));
    episodes->result = result;
    result->episodes = g_array_new(FALSE, FALSE, sizeof(Episode));
    result->scale_downs = g_array_new(FALSE, FALSE, sizeof(Episode));
    for (size_t i = 0; i < result->workload_count; i++) {
        episodes->workloads[i].slow_over_s = slow_over_s(result->spec, &result->spec->workloads[i]);
    }
    const Observer observer = {.context = episodes,
                               .hpa_synced = hpa_synced,
                               .tick_ms = episodes_step_ms(result->spec),
                               .tick = tick,
                               .rests_until_ms = result->focus ? rests_until_ms : NULL,
                               .served = served};
    return (Recorder){.observer = observer, .release = g_free, .finish = finish};
}
