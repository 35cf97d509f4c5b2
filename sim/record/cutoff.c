/* Ends a run that has missed a bound on service by the ratio of its Cutoff. A window that has passed, a
 * backlog and the count of slow or failed requests cannot improve, so the rest of the run could not mend the
 * miss. */
#include "sim/engine/effort.h"
#include "sim/record/recorders.h"

enum {
    TICK_MS = 30 * SECOND_MS
};

/* The share of the requests that may be slower than a bound. */
static const double TAILS[] = {[STAT_P50] = 0.5, [STAT_P95] = 0.05, [STAT_P99] = 0.01};

typedef struct {
    double most[BOUNDED_STATS];       /* the tightest bound times the ratio; NAN without one */
    double slow[G_N_ELEMENTS(TAILS)]; /* requests that took longer */
} Limits;

typedef struct {
    Result *result;
    double ratio;
    double expected_requests; /* of the whole run and all workloads; NAN until it is needed */
    Limits limits[];          /* by workload */
} Watch;

static void served(void *context, size_t workload, const Histogram *latencies)
{
    Limits *limits = &((Watch *)context)->limits[workload];
    for (StatKind kind = STAT_P50; kind <= STAT_P99; kind++) {
        if (isnan(limits->most[kind])) {
            continue;
        }
        for (int i = MAX(histogram_bucket(limits->most[kind]) + 1, latencies->first); i < latencies->end;
             i++) {
            limits->slow[kind] += latencies->buckets[i];
        }
    }
}

/* Whether `count` is over `share` of the whole run's requests. Summing the load is costly, so those that have
 * come are asked first. */
static bool exceeds_share(Watch *watch, double count, double share, double requests_so_far)
{
    if (!(count > share * requests_so_far)) {
        return false;
    }
    if (isnan(watch->expected_requests)) {
        watch->expected_requests = effort_of_load(watch->result->spec, INFINITY);
    }
    return count > share * watch->expected_requests;
}

static bool misses_a_total(Watch *watch, size_t workload, const TrafficTotals *traffic)
{
    const Limits *limits = &watch->limits[workload];
    for (StatKind kind = STAT_P50; kind <= STAT_P99; kind++) {
        if (exceeds_share(watch, limits->slow[kind], TAILS[kind], traffic->requests)) {
            return true;
        }
    }
    return exceeds_share(watch, traffic->failed, limits->most[STAT_FAILED], traffic->requests) ||
           watch->result->workloads[workload].backlog_max > limits->most[STAT_BACKLOG];
}

/* During a run, only a check with a window has a value. */
static bool misses_a_window(const Watch *watch)
{
    const GArray *checks = watch->result->checks;
    for (guint i = 0; i < checks->len; i++) {
        const Expectation *bound = &g_array_index(checks, Check, i).outcome;
        if (bound->value > watch->ratio * bound->limit) {
            return true;
        }
    }
    return false;
}

static void tick(void *context, const World *world, TimeMs now_ms)
{
    Watch *watch = context;
    Result *result = watch->result;
    if (now_ms == result->spec->duration_ms) {
        return;
    }
    result->stopped = misses_a_window(watch);
    for (size_t i = 0; i < result->workload_count && !result->stopped; i++) {
        const TrafficTotals traffic = world_workload(world, i).traffic;
        result->stopped = misses_a_total(watch, i, &traffic);
    }
}

static bool ends_run(const void *context)
{
    return ((const Watch *)context)->result->stopped;
}

Recorder cutoff_recorder(Result *result, const Cutoff *cutoff)
{
    Watch *watch = g_malloc0(sizeof(Watch) + result->workload_count * sizeof(Limits));
    *watch = (Watch){.result = result, .ratio = cutoff->ratio, .expected_requests = NAN};
    for (size_t i = 0; i < result->workload_count; i++) {
        for (StatKind kind = 0; kind < BOUNDED_STATS; kind++) {
            const bool has = cutoff->also && cutoff->also[i].has[kind];
            watch->limits[i].most[kind] = has ? cutoff->ratio * cutoff->also[i].limit[kind] : NAN;
        }
    }
    for (guint i = 0; i < result->checks->len; i++) {
        const Check *check = &g_array_index(result->checks, Check, i);
        double *most = &watch->limits[check->workload].most[check->outcome.kind];
        *most = fmin(*most, cutoff->ratio * check->outcome.limit);
    }
    return (Recorder){.observer = {.context = watch,
                                   .tick_ms = TICK_MS,
                                   .tick = tick,
                                   .served = served,
                                   .ends_run = ends_run},
                      .release = g_free};
}
