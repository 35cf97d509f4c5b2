/* What a workload suffers through its calls. A minute in which an entry of its calls was late or failed is
 * put down to exactly one trouble, so each request that failed by a call has a finding. */
#include "sim/record/findings/call_advice.h"
#include "sim/record/findings/connection_budget.h"
#include "sim/record/findings/detector.h"
#include "sim/spec/limits.h"
#include "sim/spec/services.h"

#define ROOM_SHARE 0.9 /* of its capacity, under which a callee has room */
#define LEAST_CALLS 30 /* in a minute, for their mean time to say anything */
#define LATE_FACTOR 5  /* times its time without a wait, from which a call is late even if nothing fails */

typedef enum {
    TROUBLE_CONNECTIONS,
    TROUBLE_TIMEOUT,
    TROUBLE_SATURATED,
    TROUBLE_POOL,
    TROUBLE_CALLEE,
    TROUBLE_DELAY, /* it harms nothing here, but passes on to this workload's callers */
    TROUBLE_KINDS,
} TroubleKind;

/* Summed over the minutes of one kind. */
typedef struct {
    IntervalStats intervals; /* `failed` is of the caller's requests */
    double held_s;           /* in which the delay held its workers */
    double calls, failed_calls, tries, timed_out, refused, pool_wait_s;
    double worker_s, delay_s;
    double busiest_pool; /* the most connections that a pod would have used on average */
    int32_t pods_before, most_pods;
    CallModel call; /* these two as in the minute that asked most work of the callee */
    ServiceStats callee;
    double wanted_connections;
} Trouble;

typedef struct {
    Trouble (*entries)[TROUBLE_KINDS]; /* NULL until there is any */
} Troubles;

static bool waits_for_pool(const CallStats *call)
{
    const ServiceStats *callee = call->callee;
    return call->totals.pool_wait_s > call->totals.tries * callee->service_s &&
           callee->utilization < ROOM_SHARE &&
           (callee->served == 0 || callee->latency_s < 2 * callee->service_s);
}

static TroubleKind kind_of(const CallStats *call)
{
    const CallTotals *totals = &call->totals;
    const ServiceStats *callee = call->callee;
    if (callee->dependency && totals->timed_out > totals->refused &&
        callee->too_slow > totals->timed_out / 2) {
        return TROUBLE_TIMEOUT;
    }
    /* A saturated dependency keeps its connections for longer, and more of them would only wait. */
    const bool saturated = callee->dependency && callee->utilization >= OVERLOAD_SHARE;
    if (totals->refused > totals->timed_out && (call->model->pool > 0 || !saturated)) {
        return TROUBLE_CONNECTIONS;
    }
    if (saturated) {
        return TROUBLE_SATURATED;
    }
    if (waits_for_pool(call)) {
        return callee->connections.lacking > 0 ? TROUBLE_CONNECTIONS : TROUBLE_POOL;
    }
    return TROUBLE_CALLEE;
}

/* Late calls have left a backlog of over a second's requests. */
static bool piles_up(const Interval *minute)
{
    return minute->held_by_calls && minute->now->traffic.waiting > fmax(minute->rps, minute->now->ready);
}

static void add_minute(Trouble *trouble, const CallStats *call, const Interval *minute, double failed)
{
    if (trouble->intervals.total_s == 0) {
        trouble->pods_before = minute->before->replicas;
    }
    if (trouble->intervals.total_s == 0 || call->callee->demand_rps * call->callee->service_s >
                                               trouble->callee.demand_rps * trouble->callee.service_s) {
        trouble->call = *call->model;
        trouble->callee = *call->callee;
    }
    Interval own = *minute;
    own.failed = failed;
    own.overloaded = piles_up(minute);
    interval_stats_add_minute(&trouble->intervals, &own);
    trouble->held_s += minute->held_by_calls ? minute->span_s : 0;
    trouble->calls += call->totals.calls;
    trouble->failed_calls += call->totals.failed;
    trouble->tries += call->totals.tries;
    trouble->timed_out += call->totals.timed_out;
    trouble->refused += call->totals.refused;
    trouble->pool_wait_s += call->totals.pool_wait_s;
    trouble->worker_s += call->totals.worker_s;
    trouble->delay_s += call->delay_s;
    trouble->most_pods = MAX(trouble->most_pods, minute->now->replicas);
    trouble->busiest_pool =
        fmax(trouble->busiest_pool, call->demand_rps * call->callee->service_s / fmax(minute->ready_pods, 1));
    trouble->wanted_connections = (double)call->callee->connections.most_wanted;
}

/* How the requests that failed by a call are shared among the entries. One may fail in a later minute than
 * its call, and then all share alike. */
static double failure_weight(const CallStats *call)
{
    return call->model->optional ? 0 : call->totals.failed + 1e-9;
}

static void note(void *state, const Interval *minute)
{
    Troubles *troubles = state;
    const size_t count = minute->now->spec->app.model.call_count;
    double weights = 0, delay_s = 0;
    for (size_t i = 0; i < count; i++) {
        weights += failure_weight(&minute->calls[i]);
        delay_s += minute->calls[i].delay_s;
    }
    const double by_calls = interval_failed_by(minute, FAILURE_CALL_FAILED);
    const double by_delay = minute->held_by_calls ? minute->failed : 0;
    for (size_t i = 0; i < count; i++) {
        const CallStats *call = &minute->calls[i];
        const TroubleKind kind = kind_of(call);
        /* An entry that adds little to the delay does not answer for it. */
        const double delay_share = call->delay_s >= delay_s / (double)count / 2 ? call->delay_s / delay_s : 0;
        const double failed = (weights > 0 ? by_calls * failure_weight(call) / weights : 0) +
                              (by_delay > 0 ? by_delay * delay_share : 0);
        const bool holds = minute->held_by_calls && delay_share > 0;
        const bool is_sample = call->totals.calls >= LEAST_CALLS;

        const bool is_late = is_sample && call->delay_s > (1 - 1.0 / LATE_FACTOR) * call->totals.worker_s;
        const bool harms = failed >= SOME_REQUESTS / (double)count || call->totals.failed >= SOME_REQUESTS ||
                           (holds && piles_up(minute)) || is_late ||
                           (call->totals.calls > 0 && kind != TROUBLE_CALLEE);
        if (harms || (holds && is_sample)) {
            troubles->entries =
                troubles->entries ? troubles->entries : g_malloc0_n(count, sizeof *troubles->entries);
            add_minute(&troubles->entries[i][harms ? kind : TROUBLE_DELAY], call, minute, failed);
        }
    }
}

static const char *callee_name(const Report *report, const Trouble *trouble)
{
    return service_name(report->spec, trouble->call.callee);
}

static void report_trouble(Report *report, const Trouble *trouble)
{
    const IntervalStats *intervals = &trouble->intervals;
    report_during(report, intervals);
    report_callee(report, trouble->call.callee);
    if (trouble->held_s < intervals->total_s / 2) {
        report_latest(report)->kind.brings &= ~(uint32_t)SLOW_CALLS;
    }
    if (intervals->failed >= SOME_REQUESTS) {
        report_more(report, "About %s of %s failed as a result.",
                    format_some_requests(intervals->failed).text, report->workload->name);
    } else if (trouble->call.optional && trouble->failed_calls >= SOME_REQUESTS) {
        report_more(report, "The calls are optional, so that failed no request.");
    }
}

static void fix_concurrency(Report *report, const Trouble *trouble)
{
    const DependencySpec *dependency = trouble->callee.dependency;
    const double needed = ceil(trouble->callee.demand_rps * trouble->callee.service_s / SUGGESTED_SHARE);
    const double raised = fmin(fmax(needed, dependency->concurrency + 1.0), 1e6);
    report_fix(report, "Give %s the capacity for %s at once, as by a larger instance or read replicas.",
               dependency->name, format_count(raised, "request").text);
    report_set(report, "dependencies.%s.concurrency=%.0f", dependency->name, raised);
}

static void fix_timeout(Report *report, const Trouble *trouble, size_t entry)
{
    const Dist *time = &service_model(report->spec, trouble->call.callee)->cpu_per_request;
    const double slowest_s = trouble->callee.service_s * (1 + 12 * time->cv);
    report_fix(report, "Let the calls to %s wait longer.", callee_name(report, trouble));
    report_set_in_call(report, report->workload, entry, "timeout",
                       ceil(fmin(2 * fmax(slowest_s, trouble->call.timeout_s), time_to_s(DAY_MS))));
}

static void report_saturated(Report *report, const Trouble *trouble, size_t entry G_GNUC_UNUSED)
{
    const ServiceStats *callee = &trouble->callee;
    const IntervalStats *intervals = &trouble->intervals;
    const bool is_short = callee->demand_rps > callee->capacity_rps;
    report_raise(report, CODE_DEPENDENCY_BOUND,
                 is_short && !trouble->call.optional ? LEVEL_WARNING : interval_stats_level(intervals),
                 "The dependency %s was saturated for %s, first at %s. With %s at once and %s for each, it "
                 "serves at most %s a second, and the load asked for up to %s.",
                 callee_name(report, trouble), format_duration(intervals->total_s).text,
                 format_time(intervals->periods.first_s).text,
                 format_count(callee->dependency->concurrency, "request").text,
                 format_duration(callee->service_s).text, format_number(callee->capacity_rps).text,
                 format_number(round(callee->demand_rps)).text);
    if (callee->demand_rps < ROOM_SHARE * callee->capacity_rps) {
        report_more(report, "Retries or a backlog made up the rest.");
    }
    if (workload_is_autoscaled(report->workload) && trouble->most_pods > trouble->pods_before) {
        report_more(report, "The autoscaler took %s from %d to %s in vain: more pods cannot help.",
                    report->workload->name, trouble->pods_before,
                    format_count(trouble->most_pods, "pod").text);
    } else {
        report_more(report, "More pods cannot help.");
    }
    report_trouble(report, trouble);
    report_latest(report)->kind.brings |= SLOW_CALLS;
    report_latest(report)->shared = g_strdup(callee_name(report, trouble));
    fix_concurrency(report, trouble);
    report_fix(report, "Fewer or cheaper calls, as with a cache or an index, also help.");
}

static void report_connections(Report *report, const Trouble *trouble, size_t entry G_GNUC_UNUSED)
{
    const IntervalStats *intervals = &trouble->intervals;
    const double limit = trouble->callee.dependency->model.max_connections;
    report_raise(
        report, CODE_CONNECTIONS_EXHAUSTED, interval_stats_level(intervals),
        "The dependency %s ran out of connections for %s, first at %s. It allows %s, and its callers "
        "wanted up to %s.",
        callee_name(report, trouble), format_duration(intervals->total_s).text,
        format_time(intervals->periods.first_s).text, format_number(limit).text,
        format_number(trouble->wanted_connections).text);
    report_connection_budget(report, trouble->call.callee);
    report_trouble(report, trouble);
    report_latest(report)->shared = g_strdup(callee_name(report, trouble));
    report_fix_connections(report, trouble->call.callee, limit, trouble->wanted_connections);
}

static void report_pool(Report *report, const Trouble *trouble, size_t entry)
{
    const IntervalStats *intervals = &trouble->intervals;
    report_raise(
        report, CODE_POOL_TOO_SMALL, interval_stats_level(intervals),
        "For %s, first at %s, calls to %s waited %s on average for a connection, although it had room. "
        "A pod's pool of %d carries at most %s calls a second.",
        format_duration(intervals->total_s).text, format_time(intervals->periods.first_s).text,
        callee_name(report, trouble), format_duration(trouble->pool_wait_s / fmax(trouble->tries, 1)).text,
        trouble->call.pool, format_number(trouble->call.pool / trouble->callee.service_s).text);
    report_trouble(report, trouble);
    report_fix(report, "Give each pod a larger pool.");
    report_set_in_call(report, report->workload, entry, "pool",
                       fmin(ceil(2 * fmax(trouble->busiest_pool, trouble->call.pool)), LIMIT_POOL));
}

static void report_timeout(Report *report, const Trouble *trouble, size_t entry)
{
    report_raise(report, CODE_TIMEOUT_TOO_SHORT, interval_stats_level(&trouble->intervals),
                 "%s to %s (%s) timed out, most of which take longer than their timeout, %s, even without a "
                 "queue; the mean is %s.",
                 format_count(round(trouble->timed_out), "call").text, callee_name(report, trouble),
                 format_percent(trouble->timed_out / fmax(trouble->tries, trouble->timed_out)).text,
                 format_duration(trouble->call.timeout_s).text,
                 format_duration(trouble->callee.service_s).text);
    report_latest(report)->kind.brings = FAILING_CALLS;
    report_trouble(report, trouble);
    fix_timeout(report, trouble, entry);
}

static void report_degraded(Report *report, const Trouble *trouble, size_t entry)
{
    const IntervalStats *intervals = &trouble->intervals;
    const double usual_s = trouble->worker_s - trouble->delay_s;
    g_autoptr(GString) how = g_string_new(NULL);
    if (trouble->delay_s > usual_s && usual_s > 0) {
        g_string_printf(how, "took %s instead of %s",
                        format_duration(trouble->callee.service_s * trouble->worker_s / usual_s).text,
                        format_duration(trouble->callee.service_s).text);
    }
    if (trouble->failed_calls >= SOME_REQUESTS && trouble->calls > 0) {
        g_string_append_printf(how, "%sfailed %s of the time", how->len > 0 ? " and " : "",
                               format_percent(fmin(trouble->failed_calls / trouble->calls, 1)).text);
    }
    report_raise(report, CODE_CALLEE_DEGRADED, interval_stats_level(intervals),
                 "For %s, first at %s, calls to %s %s.", format_duration(intervals->total_s).text,
                 format_time(intervals->periods.first_s).text, callee_name(report, trouble),
                 how->len > 0 ? how->str : "were late or failed");
    report_trouble(report, trouble);
    report_latest(report)->is_slow = trouble->delay_s > usual_s;
    if (!trouble->callee.dependency) {
        Report theirs = *report;
        theirs.workload = &report->spec->workloads[trouble->call.callee];
        const TrafficPodState pod = workload_pod_state(&theirs.workload->app, &theirs.workload->pod);
        const double pod_rps = capacity_rps(&theirs.workload->app.model, &pod);
        const double pods =
            fmax(trouble->callee.demand_rps / SUGGESTED_SHARE, 1.5 * trouble->callee.capacity_rps);
        report_fix_by_reserve(&theirs, ceil(pods / pod_rps));
        report_fix_more(&theirs, "That is for %s, not for its caller.", theirs.workload->name);
    } else if (trouble->callee.dependency->concurrency != SERVER_UNLIMITED) {
        fix_concurrency(report, trouble);
    }
    if (trouble->timed_out > trouble->failed_calls / 2) {
        fix_timeout(report, trouble, entry);
    }
}

static void report_delay(Report *report, const Trouble *trouble, size_t entry)
{
    report_degraded(report, trouble, entry);
    report_latest(report)->is_link = true;
}

/* Pools that can outgrow the limit, although no run has shown it. Under `check` that is a warning if the
 * autoscalers alone can get there. */
static void report_outgrown_limit(Report *report, size_t service)
{
    const double limit = service_model(report->spec, service)->max_connections;
    if (limit == SERVER_UNLIMITED) {
        return;
    }
    const ConnectionBudget budget = connection_budget(report->spec, service);
    if (budget.in_rollout <= limit) {
        return;
    }
    report_raise(report, CODE_CONNECTIONS_EXHAUSTED,
                 !report->run && budget.at_max > limit ? LEVEL_WARNING : LEVEL_INFO,
                 "The dependency %s allows %s, and its callers can want %s.",
                 service_name(report->spec, service), format_count(limit, "connection").text,
                 format_number(budget.in_rollout).text);
    report_connection_budget(report, service);
    report_callee(report, service);
    report_latest(report)->kind.brings = 0;
    report_latest(report)->shared = g_strdup(service_name(report->spec, service));
    report_fix_connections(report, service, limit, 0);
}

static bool is_notable(const Trouble *trouble)
{
    return trouble->intervals.total_s >= NOTABLE_S || trouble->intervals.failed > 0;
}

static void report_troubles(const void *state, Report *report)
{
    static void (*const REPORTS[TROUBLE_KINDS])(Report *, const Trouble *, size_t) = {
        [TROUBLE_CONNECTIONS] = report_connections, [TROUBLE_TIMEOUT] = report_timeout,
        [TROUBLE_SATURATED] = report_saturated,     [TROUBLE_POOL] = report_pool,
        [TROUBLE_CALLEE] = report_degraded,         [TROUBLE_DELAY] = report_delay};
    const Troubles *troubles = state;
    const ServerModel *model = &report->workload->app.model;
    for (size_t i = 0; i < model->call_count; i++) {
        for (TroubleKind kind = 0; troubles->entries && kind < TROUBLE_KINDS; kind++) {
            const Trouble *own = troubles->entries[i];
            const bool repeats = kind == TROUBLE_DELAY &&
                                 (is_notable(&own[TROUBLE_CALLEE]) || is_notable(&own[TROUBLE_SATURATED]));
            if (is_notable(&own[kind]) && !repeats) {
                REPORTS[kind](report, &own[kind], i);
            }
        }
        if (model->calls[i].pool > 0 &&
            !(troubles->entries && is_notable(&troubles->entries[i][TROUBLE_CONNECTIONS]))) {
            report_outgrown_limit(report, model->calls[i].callee);
        }
    }
}

static void clear(void *state)
{
    g_free(((Troubles *)state)->entries);
}

const Detector DETECT_CALLEES = {
    .state_size = sizeof(Troubles), .minute_passed = note, .report = report_troubles, .clear = clear};
