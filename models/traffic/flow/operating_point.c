#include "models/traffic/flow/operating_point.h"

/* How far a state may be from the centre, as factors. */
#define NEAR_LATENCY 1.2
#define NEAR_ODDS 1.75
#define NEAR_POD 1.1
#define NEAR_PODS 1.6
#define NEAR_BUNCHED 1.3
#define LIGHT_ODDS 0.25  /* all lighter loads are alike */
#define FEW_BUNCHED 0.02 /* likewise */
#define MANY_PODS 16.0   /* and so are all larger counts */

#define MOST_TIMEOUT_SHARE 0.5
#define WORST_ERROR 0.03 /* with so many requests, that is all it takes */
#define MANY_REQUESTS 262144.0

enum {
    LEAST_BATCH = 256, /* requests */
    LEAST_BATCHES = 12,
};

/* Sums over the steps. */
typedef struct {
    double span_s, served;
    double latency_s, estimated_s; /* over the served */
    double busy_worker_s;
} Sums;

/* Of a gauge's departure from its estimate, over the root of the rate: its variance is then one for each
 * request a second. */
typedef struct {
    Moments inflight, waiting, in_pod, second, lagged;
    double waiting_s, last_second;
} Gauges;

/* One simulated step of the workload. */
typedef struct {
    double span_s;
    TrafficTotals before, after;
    const NetworkNode *node; /* whose peaks are those of the step */
} MeasuredStep;

struct OperatingPoint {
    Estimate centre;
    double used;
    bool unsafe;
    Sums sums, batch;
    Gauges gauges;
    ServerPeaks peaks;
    SteadyState *state; /* NULL until it is asked for */
    CallTotals *calls, *calls_each;
    TrafficTotals before; /* the step that is being measured */
    CallTotals *calls_before;
    size_t edge_count;
    Histogram batch_latencies;
    LatencySample sample;
};

OperatingPoint *operating_point_new(const Estimate *at, size_t edge_count)
{
    OperatingPoint *point = g_new0(OperatingPoint, 1);
    point->centre = *at;
    point->edge_count = edge_count;
    point->calls = g_new0(CallTotals, edge_count);
    point->calls_each = g_new0(CallTotals, edge_count);
    point->calls_before = g_new0(CallTotals, edge_count);
    return point;
}

void operating_point_free(void *element)
{
    OperatingPoint *point = element;
    steady_state_free(point->state);
    g_free(point->calls);
    g_free(point->calls_each);
    g_free(point->calls_before);
    g_free(point);
}

static inline double apart(double one, double other, double near)
{
    return (MAX(one, other) / MIN(one, other) - 1) / (near - 1);
}

double operating_point_distance(const OperatingPoint *point, const Estimate *now)
{
    const Estimate *centre = &point->centre;
    const double by_latency = apart(centre->latency_s, now->latency_s, NEAR_LATENCY);
    const double by_load = apart(MAX(centre->odds, LIGHT_ODDS), MAX(now->odds, LIGHT_ODDS), NEAR_ODDS);
    const double by_pod = apart(centre->pod_rps, now->pod_rps, NEAR_POD);
    const double by_count = apart(MIN(centre->pods, MANY_PODS), MIN(now->pods, MANY_PODS), NEAR_PODS);
    const double by_bunches =
        apart(MAX(centre->bunched, FEW_BUNCHED), MAX(now->bunched, FEW_BUNCHED), NEAR_BUNCHED);
    return fmax(fmax(fmax(by_latency, by_load), fmax(by_pod, by_count)), by_bunches);
}

static void measure_gauges(OperatingPoint *point, const Estimate *now, const MeasuredStep *step)
{
    Gauges *gauges = &point->gauges;
    const double expected = now->rps * now->latency_s, root = sqrt(now->rps);
    const double second =
        ((step->after.inflight_s - step->before.inflight_s) / step->span_s - expected) / root;
    moments_add(&gauges->inflight, (step->after.inflight - expected) / root);
    moments_add(&gauges->waiting, step->after.waiting / root);
    gauges->waiting_s += step->after.waiting / now->rps;
    moments_add(&gauges->second, second);
    moments_add(&gauges->lagged, second - gauges->last_second);
    gauges->last_second = second;
    const GPtrArray *routed = step->node->dispatcher->balancer.routed;
    for (guint i = 0; i < routed->len; i++) {
        const double held = (double)endpoint_at(routed, i)->server.held;
        moments_add(&gauges->in_pod, (held - expected / now->pods) * sqrt(now->pods) / root);
    }
}

static void measure_peaks(OperatingPoint *point, const MeasuredStep *step)
{
    const GPtrArray *routed = step->node->dispatcher->balancer.routed;
    for (guint i = 0; i < routed->len; i++) {
        const ServerPeaks *peaks = &endpoint_at(routed, i)->server.peaks;
        point->peaks =
            (ServerPeaks){MAX(point->peaks.held, peaks->held), MAX(point->peaks.waiting, peaks->waiting),
                          MAX(point->peaks.wait_s, peaks->wait_s)};
    }
    const double *before = step->before.failed_by, *after = step->after.failed_by;
    point->unsafe |= after[FAILURE_TIMED_OUT] > before[FAILURE_TIMED_OUT] ||
                     after[FAILURE_NO_WAITING_PLACE] > before[FAILURE_NO_WAITING_PLACE];
}

static void measure_calls(OperatingPoint *point, const MeasuredStep *step)
{
    for (size_t i = 0; i < point->edge_count; i++) {
        const Edge *edge = &step->node->edges[i];
        const CallTotals *before = &point->calls_before[i];
        point->calls[i].latency_s += edge->totals.latency_s - before->latency_s;
        point->calls[i].pool_wait_s += edge->totals.pool_wait_s - before->pool_wait_s;
        point->unsafe |= edge->slowest_s > MOST_TIMEOUT_SHARE * edge->model.timeout_s ||
                         edge->totals.refused > before->refused;
    }
}

static void add_sums(Sums *sums, const Sums *more)
{
    *sums =
        (Sums){sums->span_s + more->span_s, sums->served + more->served, sums->latency_s + more->latency_s,
               sums->estimated_s + more->estimated_s, sums->busy_worker_s + more->busy_worker_s};
}

void operating_point_begin_step(OperatingPoint *point, NetworkNode *node)
{
    const Dispatcher *dispatcher = node->dispatcher;
    g_assert(dispatcher->outcomes.latencies.weight == 0);
    point->before = dispatcher->outcomes.totals;
    for (guint i = 0; i < dispatcher->endpoints->len; i++) {
        endpoint_at(dispatcher->endpoints, i)->server.peaks = (ServerPeaks){0};
    }
    for (size_t i = 0; i < node->edge_count; i++) {
        point->calls_before[i] = node->edges[i].totals;
        node->edges[i].slowest_s = 0;
    }
}

double operating_point_end_step(OperatingPoint *point, const NetworkNode *node, const Estimate *now,
                                double span_s)
{
    const MeasuredStep *step =
        &(MeasuredStep){span_s, point->before, dispatcher_totals(node->dispatcher), node};
    const double served = step->after.served - step->before.served;
    const Sums sums = {step->span_s, served, step->after.latency_sum_s - step->before.latency_sum_s,
                       served * now->latency_s, step->after.busy_worker_s - step->before.busy_worker_s};
    add_sums(&point->sums, &sums);
    add_sums(&point->batch, &sums);
    histogram_merge(&point->batch_latencies, &node->dispatcher->outcomes.latencies);
    if (step->span_s == 1) {
        measure_gauges(point, now, step);
    }
    measure_peaks(point, step);
    measure_calls(point, step);
    if (point->batch.served >= LEAST_BATCH && point->batch.span_s >= 2 * now->settling_s) {
        latency_sample_add(&point->sample, &point->batch_latencies,
                           point->batch.latency_s / point->batch.estimated_s);
        histogram_clear(&point->batch_latencies);
        point->batch = (Sums){0};
    }
    g_clear_pointer(&point->state, steady_state_free);
    return served;
}

bool operating_point_is_safe(const OperatingPoint *point)
{
    return !point->unsafe;
}

bool operating_point_is_known(const OperatingPoint *point, double requests, double error)
{
    const LatencySample *sample = &point->sample;
    return !point->unsafe && sample->batch_means.count >= LEAST_BATCHES && sample->all.weight >= requests &&
           point->gauges.second.count >= LEAST_BATCHES &&
           latency_sample_error(sample) <= (sample->all.weight >= MANY_REQUESTS ? WORST_ERROR : error);
}

static SteadyMeans describe_means(const OperatingPoint *point)
{
    const Sums *sums = &point->sums;
    const Gauges *gauges = &point->gauges;
    const double second = moments_variance(&gauges->second);
    return (SteadyMeans){.latency_s = sums->latency_s / sums->served,
                         .waiting_s = gauges->waiting_s / gauges->waiting.count,
                         .busy_worker_s = sums->busy_worker_s / sums->served,
                         .inflight_variance = moments_variance(&gauges->inflight),
                         .waiting_variance = moments_variance(&gauges->waiting),
                         .pod_variance = moments_variance(&gauges->in_pod),
                         .second_variance = second,
                         /* The variance of a difference is twice the variance less twice the covariance. */
                         .second_covariance =
                             CLAMP(second - moments_variance(&gauges->lagged) / 2, 0, 0.99 * second)};
}

const SteadyState *operating_point_state(OperatingPoint *point)
{
    if (point->state) {
        return point->state;
    }
    SteadyState *state = point->state = g_new0(SteadyState, 1);
    state->means = describe_means(point);
    state->longest_wait_s = point->peaks.wait_s;
    state->most_held = (double)point->peaks.held;
    state->most_waiting = (double)point->peaks.waiting;
    latency_sample_describe(&point->sample, true, state);
    for (size_t i = 0; i < point->edge_count; i++) {
        point->calls_each[i] = (CallTotals){.latency_s = point->calls[i].latency_s / point->sums.served,
                                            .pool_wait_s = point->calls[i].pool_wait_s / point->sums.served};
    }
    return state;
}

double operating_point_scale(const OperatingPoint *point, const Estimate *now)
{
    return now->latency_s * point->sums.served / point->sums.estimated_s;
}

double operating_point_excess(const OperatingPoint *point)
{
    return point->sums.latency_s / point->sums.estimated_s;
}

const CallTotals *operating_point_calls(const OperatingPoint *point)
{
    return point->calls_each;
}

double *operating_point_use(OperatingPoint *point)
{
    return &point->used;
}
