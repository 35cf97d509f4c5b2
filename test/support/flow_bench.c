#include "test/support/flow_bench.h"

#include <gsl/gsl_randist.h>

#include "models/base/random.h"

Dist bench_fixed(double mean_s)
{
    return (Dist){DIST_FIXED, mean_s, 0};
}

Dist bench_exponential(double mean_s)
{
    return (Dist){DIST_EXPONENTIAL, mean_s, 1};
}

Service bench_service(const Curve *load)
{
    return (Service){.load = load,
                     .load_scale = 1,
                     .cpu_per_request = bench_exponential(0.01),
                     .wait_per_request = bench_fixed(0),
                     .workers = SERVICE_UNLIMITED,
                     .max_waiting = SERVICE_UNLIMITED,
                     .timeout_s = 30};
}

TrafficPodState bench_pod(int32_t cores)
{
    return capacity_unlimited_pod(cores);
}

Traffic *bench_traffic_on(TrafficEngine engine, const Service *service, int pods, TrafficPodState state)
{
    g_autoptr(SteadyTables) tables = steady_tables_new();
    const TrafficSetup setup = {.seed = 1,
                                .workload = "shop",
                                .history_ms = MINUTE_MS,
                                .tables = tables,
                                .table_requests = TRAFFIC_TABLE_REQUESTS};
    Traffic *traffic = traffic_new(engine, service, &setup);
    for (int i = 0; i < pods; i++) {
        traffic_add_pod(traffic, &state);
    }
    traffic_start(traffic);
    return traffic;
}

Traffic *bench_traffic(const Service *service, int pods, TrafficPodState state)
{
    return bench_traffic_on(TRAFFIC_FLOW, service, pods, state);
}

static BenchFigures figures_of(const TrafficTotals *totals, const Histogram *latencies)
{
    return (BenchFigures){totals->failed / totals->requests, totals->latency_sum_s / totals->served,
                          histogram_quantile_s(latencies, 0.5), histogram_quantile_s(latencies, 0.95),
                          histogram_quantile_s(latencies, 0.99)};
}

BenchFigures bench_figures(Traffic *traffic, double until_s)
{
    Histogram latencies = {0};
    traffic_advance(traffic, time_from_s(until_s));
    traffic_take_latencies(traffic, &latencies);
    const TrafficTotals totals = traffic_totals(traffic);
    return figures_of(&totals, &latencies);
}

BenchFigures bench_flow(const Service *service, int pods, int32_t cores, double duration_s)
{
    g_autoptr(Traffic) traffic = bench_traffic(service, pods, bench_pod(cores));
    return bench_figures(traffic, duration_s);
}

enum {
    MOST_SERVERS = 64,
    REMEMBERED = 1 << 14
};

/* First come, first served, so a request's times follow from those before it (Kiefer and Wolfowitz). */
typedef struct {
    double worker_free_s[MOST_SERVERS], core_free_s[MOST_SERVERS];
    double turn_s[REMEMBERED]; /* when each admitted request stops waiting */
    unsigned admitted, waiting_from;
} ReferencePod;

typedef struct {
    const Service *service;
    int pods;
    int32_t cores;
    gsl_rng *random;
    ReferencePod *all;
    TrafficTotals totals;
    Histogram latencies;
} Reference;

static double draw_s(const Reference *reference, const Dist *dist)
{
    if (dist->kind == DIST_LOGNORMAL) {
        const double variance = log1p(dist->cv * dist->cv);
        return gsl_ran_lognormal(reference->random, log(dist->mean_s) - variance / 2, sqrt(variance));
    }
    return dist->kind == DIST_FIXED ? dist->mean_s : gsl_ran_exponential(reference->random, dist->mean_s);
}

static double *earliest(double *times_s, int32_t count)
{
    double *best = times_s;
    for (int32_t i = 1; i < count; i++) {
        best = times_s[i] < *best ? &times_s[i] : best;
    }
    return best;
}

static unsigned waiting_at(ReferencePod *pod, double now_s)
{
    while (pod->waiting_from < pod->admitted && pod->turn_s[pod->waiting_from % REMEMBERED] <= now_s) {
        pod->waiting_from++;
    }
    return pod->admitted - pod->waiting_from;
}

static unsigned inflight_at(ReferencePod *pod, double now_s)
{
    return waiting_at(pod, now_s) + (pod->core_free_s[0] > now_s);
}

static ReferencePod *choose_pod(const Reference *reference, double now_s)
{
    const unsigned long pods = (unsigned long)reference->pods;
    if (reference->service->balance == BALANCE_ROUND_ROBIN) {
        return &reference->all[(unsigned long)reference->totals.requests % pods];
    }
    const unsigned long first = gsl_rng_uniform_int(reference->random, pods);
    ReferencePod *one = &reference->all[first];
    if (reference->service->balance == BALANCE_RANDOM) {
        return one;
    }
    ReferencePod *other =
        &reference->all[(first + 1 + gsl_rng_uniform_int(reference->random, pods - 1)) % pods];
    return inflight_at(other, now_s) < inflight_at(one, now_s) ? other : one;
}

static void follow_request(Reference *reference, double now_s, double end_s)
{
    const Service *service = reference->service;
    ReferencePod *pod = choose_pod(reference, now_s);
    const bool has_workers = service->workers != SERVICE_UNLIMITED;
    double *worker_s = earliest(pod->worker_free_s, has_workers ? service->workers : 1);
    double *core_s = earliest(pod->core_free_s, reference->cores);
    const double start_s = MAX(now_s, MAX(*core_s, *worker_s));
    const double deadline_s = now_s + service->timeout_s;
    reference->totals.requests++;
    if (start_s > now_s && waiting_at(pod, now_s) >= (unsigned)service->max_waiting) {
        reference->totals.failed++;
        return;
    }
    const bool late = start_s > deadline_s;
    pod->turn_s[pod->admitted++ % REMEMBERED] = late && !service->serves_abandoned ? deadline_s : start_s;
    reference->totals.failed += late && deadline_s < end_s;
    if (!late || service->serves_abandoned) {
        *core_s = start_s + draw_s(reference, &service->cpu_per_request);
        const double done_s = *core_s + draw_s(reference, &service->wait_per_request);
        *worker_s = has_workers ? done_s : 0;
        if (!late && done_s < end_s) {
            reference->totals.served++;
            reference->totals.latency_sum_s += done_s - now_s;
            histogram_add(&reference->latencies, done_s - now_s, 1);
        }
    }
}

BenchFigures bench_requests(const Service *service, int pods, int32_t cores, double duration_s, int runs)
{
    g_assert(cores <= MOST_SERVERS &&
             (service->workers <= MOST_SERVERS || service->workers == SERVICE_UNLIMITED));
    Random random = random_stream(1);
    gsl_rng generator = random_as_gsl(&random);
    Reference reference = {.service = service, .pods = pods, .cores = cores, .random = &generator};
    for (int run = 0; run < runs; run++) {
        reference.all = g_new0(ReferencePod, (size_t)pods);
        for (int second = 0; second < duration_s; second++) {
            double rps = 0;
            curve_rates(service->load, &(CurveContext){0}, second, 1, &rps);
            double now_s = second + gsl_ran_exponential(&generator, 1 / rps);
            while (now_s < second + 1) {
                follow_request(&reference, now_s, duration_s);
                now_s += gsl_ran_exponential(&generator, 1 / rps);
            }
        }
        g_free(reference.all);
    }
    return figures_of(&reference.totals, &reference.latencies);
}
