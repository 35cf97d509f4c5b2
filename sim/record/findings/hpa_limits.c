/* More pods were wanted, and the autoscaler's own settings held them back. */
#include "sim/record/findings/detector.h"
#include "sim/spec/limits.h"

typedef struct {
    int32_t max;
    IntervalStats intervals;
    int32_t proposed;  /* the most; 0 if never over the maximum */
    double needed;     /* likewise */
    bool too_low;      /* for the load alone */
    TimeMs polling_ms; /* of a ScaledJob whose limit is `max` Jobs for each poll; else 0 */
} AtMax;

static void note_at_max(void *state, const Sync *sync)
{
    AtMax *at_max = state;
    const HpaSpec *hpa = &sync->hpa->spec;
    const WorkloadView *view = sync->since.now;
    /* An overload may blind the HPA, by pods that turn unready. The maximum is then still too low. */
    const bool wants_more = sync->winner && sync->decision->proposed > hpa->max_replicas;
    const bool still_short =
        sync->since.overloaded && sync->since.rps > hpa->max_replicas * sync->since.pod_rps;
    /* While pods that it has asked for cannot run, or are starting and will do, the maximum is not what holds
     * it back. */
    const bool will_do = view->ready < view->replicas && sync->since.overloaded &&
                         interval_load_fits(&sync->since, hpa->max_replicas);
    if (sync->decision->before < hpa->max_replicas || !(wants_more || still_short) || view->pending > 0 ||
        view->refused > 0 || will_do) {
        return;
    }
    at_max->max = hpa->max_replicas;
    at_max->too_low |= still_short;
    at_max->proposed = MAX(at_max->proposed, wants_more ? sync->decision->proposed : 0);
    /* Overloaded pods mislead the HPA: a limit caps their CPU, and a backlog grows without bound. So do
     * pods that burn CPU as they start. */
    const AppSpec *app = &view->spec->app;
    const bool trusted = wants_more && app->startup_cores == 0 && app->warmup_ms == 0 &&
                         !sync->since.overloaded && !sync->since.held_by_calls &&
                         view->traffic.waiting < view->ready + sync->since.rps;
    at_max->needed = fmax(at_max->needed, trusted ? sync->decision->proposed
                                                  : workload_pods_for_load(view->spec, sync->kubernetes,
                                                                           sync->since.demand_rps));
    interval_stats_add(&at_max->intervals, &sync->since, sync->since.span_s);
    if (workload_is_queue(view->spec)) { /* It absorbs peaks, and needs pods for the mean. */
        const double mean_rps = at_max->intervals.requests / fmax(at_max->intervals.total_s, 1);
        at_max->needed = workload_pods_for_load(view->spec, sync->kubernetes, mean_rps);
    }
}

/* For an autoscaler that has no HPA. */
static void note_minute_at_max(void *state, const Interval *minute)
{
    AtMax *at_max = state;
    const WorkloadView *view = minute->now;
    const int32_t max = view->spec->range.max;
    const ScaledJobSpec *jobs = view->spec->scaled_job;
    const double poll_s = jobs ? time_to_s(jobs->polling_ms) : 0;
    if (jobs && !jobs->paused && minute->service_s < poll_s) { /* its Jobs end between two polls */
        if (minute->rps * poll_s > max && view->backlog > max && view->pending + view->refused == 0) {
            at_max->max = max;
            at_max->too_low = true;
            at_max->polling_ms = jobs->polling_ms;
            at_max->needed = fmax(at_max->needed, ceil(minute->demand_rps * poll_s));
            interval_stats_add(&at_max->intervals, minute, minute->span_s);
        }
    } else if (workload_is_autoscaled(view->spec) && !workload_has_hpa(view->spec) && view->replicas >= max &&
               view->pending + view->refused == 0 && minute->rps > OVERLOAD_SHARE * max * minute->pod_rps) {
        at_max->max = max;
        at_max->too_low = true;
        at_max->needed = fmax(at_max->needed, ceil(minute->demand_rps / (SUGGESTED_SHARE * minute->pod_rps)));
        interval_stats_add(&at_max->intervals, minute, minute->span_s);
    }
}

static void report_at_max(const void *state, Report *report)
{
    const AtMax *at_max = state;
    const IntervalStats *intervals = &at_max->intervals;
    if (intervals->total_s < LASTING_S) {
        return;
    }
    const int32_t max = at_max->max;
    const ShortText held = format_duration(intervals->total_s),
                    first = format_time(intervals->periods.first_s);
    if (at_max->polling_ms > 0) {
        report_raise(report, CODE_AT_MAX_REPLICAS, LEVEL_WARNING,
                     "The ScaledJob starts at most %s (maxReplicaCount) every %s (pollingInterval), each for "
                     "one message, and more messages than that came for %s, first at %s.",
                     format_count(max, "Job").text, format_ms(at_max->polling_ms).text, held.text,
                     first.text);
    } else if (at_max->proposed > 0) {
        report_raise(report, CODE_AT_MAX_REPLICAS, interval_stats_level(intervals),
                     "The HPA wanted up to %s pods and was held at its maximum of %d for %s, first at %s.",
                     format_number(at_max->proposed).text, max, held.text, first.text);
    } else {
        report_raise(report, CODE_AT_MAX_REPLICAS, interval_stats_level(intervals),
                     "The workload was at its maximum of %d, and the load was more than so many pods can "
                     "serve, for %s, first at %s.%s",
                     max, held.text, first.text,
                     workload_has_hpa(report->workload) ? " The HPA's metrics did not show that." : "");
    }
    report_harm(report, intervals);
    if (at_max->too_low) {
        report_latest(report)->kind.follows = SLOW_CALLS;
    }
    if (at_max->needed > max) {
        report_fix(report, "Raise the maximum: the peak calls for about %s pods.",
                   format_number(at_max->needed).text);
    } else if (report->workload->app.startup_cores > 0 || report->workload->app.warmup_ms > 0) {
        report_fix(report,
                   "The maximum covers the load itself; the rest was the CPU of pods that were starting.");
        return;
    } else {
        report_fix(report, "The maximum covers the load itself; a higher one clears the backlog sooner.");
    }
    const double raised = fmin(ceil(1.25 * fmax(at_max->needed, max)), LIMIT_PODS);
    report_set_autoscaler(report, SETTING_MAX_REPLICAS, raised);
    if (at_max->needed > max && intervals->failed >= SOME_REQUESTS) {
        report_fix(report,
                   "Raise the maximum, and have the pods ready before the peak: new ones come too late.");
        report_set_autoscaler(report, SETTING_MAX_REPLICAS, raised);
        report_set_autoscaler(report, SETTING_MIN_REPLICAS, fmin(at_max->needed, raised));
    }
}

const Detector DETECT_AT_MAX_REPLICAS = {.state_size = sizeof(AtMax),
                                         .synced = note_at_max,
                                         .minute_passed = note_minute_at_max,
                                         .report = report_at_max};

typedef struct {
    const HpaSpec *hpa;
    IntervalStats intervals;
    int32_t climb_from; /* where the climb under way began */
    int32_t climb_syncs, most_syncs;
    int32_t step;                /* that would have made any climb in one sync */
    int32_t from, wanted, given; /* the sync that fell shortest */
    TimeMs at_ms;
} RateLimit;

static void note_rate_limit(void *state, const Sync *sync)
{
    RateLimit *limit = state;
    const HpaDecision *decision = sync->decision;
    /* A sync's limit takes its toll in the interval after it. */
    if (limit->climb_syncs > 0) {
        interval_stats_add(&limit->intervals, &sync->since, sync->since.span_s);
    }
    const int32_t wanted =
        sync->winner ? MIN(MIN(decision->proposed, decision->stabilized), sync->hpa->spec.max_replicas) : 0;
    if (wanted <= decision->after || wanted <= decision->before) {
        limit->climb_syncs = 0;
        return;
    }
    if (limit->climb_syncs++ == 0) {
        limit->climb_from = decision->before;
    }
    limit->most_syncs = MAX(limit->most_syncs, limit->climb_syncs);
    limit->step = MAX(limit->step, wanted - limit->climb_from);
    if (wanted - decision->after > limit->wanted - limit->given) {
        limit->hpa = &sync->hpa->spec;
        limit->at_ms = decision->at_ms;
        limit->from = decision->before;
        limit->wanted = wanted;
        limit->given = decision->after;
    }
}

static void report_rate_limit(const void *state, Report *report)
{
    const RateLimit *limit = state;
    if (limit->most_syncs < 2) {
        return;
    }
    const HpaSpec *hpa = limit->hpa;
    const char *rule = !hpa->has_behavior
                           ? "Without `behavior` a sync may only double the pods, or go to 4. That"
                       : hpa->up.select == HPA_SELECT_DISABLED ? "scaleUp has selectPolicy: Disabled. That"
                                                               : "The scaleUp policies";
    report_raise(report, CODE_RATE_LIMITED, interval_stats_level(&limit->intervals),
                 "%s held the HPA back for %s: at %s it had %s, wanted %d and got %d.", rule,
                 format_duration(limit->intervals.total_s).text,
                 format_time(time_to_s(time_floor(limit->at_ms))).text, format_count(limit->from, "pod").text,
                 limit->wanted, limit->given);
    report_harm(report, &limit->intervals);
    report_fix(report, "Allow larger steps.");
    report_set_in_hpa(report,
                      "behavior.scaleUp.policies=[{type: Pods, value: %d, periodSeconds: 15}, "
                      "{type: Percent, value: 100, periodSeconds: 15}]",
                      MAX(limit->step, 4));
    if (hpa->has_behavior && hpa->up.select != HPA_SELECT_MAX) {
        report_set_in_hpa(report, "behavior.scaleUp.selectPolicy=Max");
    }
}

const Detector DETECT_RATE_LIMITED = {
    .state_size = sizeof(RateLimit), .synced = note_rate_limit, .report = report_rate_limit};
