/* What traffic.h guarantees of both engines, over seeded random services and random changes to their pods. */
#include <criterion/criterion.h>

#include "models/base/random.h"
#include "test/support/flow_bench.h"

enum {
    CHANGES = 60,
    MOST_PODS = 12,
    CONFIGURATIONS = 2
};

#define PICK(random, ...)                                                                                    \
    ((const double[]){__VA_ARGS__}[random_below(random, G_N_ELEMENTS(((const double[]){__VA_ARGS__})))])

static Dist random_dist(Random *random, double mean_s)
{
    const Dist dists[] = {
        bench_exponential(mean_s), bench_fixed(mean_s), {DIST_LOGNORMAL, mean_s, PICK(random, 0.01, 0.5, 5)}};
    return dists[random_below(random, 3)];
}

static Curve *random_load(Random *random, TrafficEngine engine)
{
    const double rps = PICK(random, 0, 0.01, 3, 150, 900, engine == TRAFFIC_FLOW ? 1e7 : 40);
    const CurvePiece pieces[] = {
        {0, rps, 0}, {20, 3 * rps, 0}, {50, 0, 0}, {90, rps / 2, rps / 50}, {140, 0, 0}};
    g_autoptr(Curve) rate = curve_pieces(pieces, G_N_ELEMENTS(pieces));
    g_autoptr(Curve) bursts = curve_every(17300, PICK(random, 0, 1, 500));
    return curve_sum((const Curve *[]){rate, bursts}, 2);
}

static Service random_service(Random *random, ServiceKind kind, const Curve *load)
{
    Service service = bench_service(load);
    service.kind = kind;
    service.arrivals = (Arrivals)random_below(random, 2);
    service.cpu_per_request = random_dist(random, PICK(random, 0, 1e-6, 0.01, 0.01, 0.4, 20));
    service.wait_per_request = random_dist(random, PICK(random, 0, 0, 0.05, 8));
    service.workers = (int32_t)PICK(random, 1, 3, 200, SERVICE_UNLIMITED);
    service.max_waiting = (int32_t)PICK(random, 0, 2, 400, SERVICE_UNLIMITED);
    service.timeout_s = PICK(random, 0, 0.05, 3, 30, INFINITY);
    service.serves_abandoned = random_below(random, 3) == 0;
    service.retries = (int32_t)PICK(random, 0, 0, 1, 4);
    service.balance = (Balance)random_below(random, 3);
    service.connection_lifetime_s = PICK(random, 0, 0, 20);
    service.hold_s = PICK(random, 0, 0, 10);
    return service;
}

static TrafficPodState random_state(Random *random)
{
    TrafficPodState state = bench_pod((int32_t)PICK(random, 1, 1, 4));
    state.routed = random_below(random, 4) > 0;
    state.listening = random_below(random, 8) > 0;
    state.cap_cores = PICK(random, 0.2, 1.5, 4, 4, INFINITY);
    state.slowdown = PICK(random, 1, 1, 1, 3);
    return state;
}

typedef struct {
    TrafficEngine engine;
    uint64_t seed;
    Traffic *traffic;
    TrafficPod pods[MOST_PODS];
    TrafficUsage usage[MOST_PODS]; /* when last looked at */
    bool exists[MOST_PODS];
    Histogram latencies;
    TrafficTotals totals; /* when last looked at */
} Trial;

static void change_a_pod(Trial *trial, Random *random)
{
    const uint32_t i = random_below(random, 1 + (uint32_t)(trial->seed % MOST_PODS));
    const TrafficPodState state = random_state(random);
    if (!trial->exists[i]) {
        trial->pods[i] = traffic_add_pod(trial->traffic, &state);
        trial->usage[i] = (TrafficUsage){0};
        trial->exists[i] = true;
    } else if (random_below(random, 3) > 0) {
        traffic_change_pod(trial->traffic, trial->pods[i], &state);
    } else {
        traffic_remove_pod(trial->traffic, trial->pods[i]);
        trial->exists[i] = false;
    }
}

/* Criterion's assertions are slow even when they pass. */
#define HOLDS(trial, condition)                                                                              \
    if (!(condition)) {                                                                                      \
        cr_assert_fail("seed %d: %s", (int)(trial)->seed, #condition);                                       \
    }

static bool is_amount(double value)
{
    return isfinite(value) && value >= 0;
}

static void look_at_pod(Trial *trial, size_t i, TimeMs now_ms)
{
    const TrafficPodLoad load = traffic_pod_load(trial->traffic, trial->pods[i]);
    HOLDS(trial, is_amount(load.inflight) && is_amount(load.delay_s) && is_amount(load.wanted_cores));
    HOLDS(trial, is_amount(load.busy_workers) && load.busy_workers <= load.inflight * 1.000001);
    const TrafficUsage usage = traffic_pod_usage(trial->traffic, trial->pods[i], now_ms);
    HOLDS(trial, usage.cpu_s >= trial->usage[i].cpu_s - 1e-6);
    HOLDS(trial, usage.completed >= trial->usage[i].completed - 1e-6);
    HOLDS(trial, usage.cpu_s - trial->usage[i].cpu_s <= 4.001); /* no pod has more cores */
    const TrafficUsage earlier = traffic_pod_usage(trial->traffic, trial->pods[i], now_ms - MINUTE_MS);
    HOLDS(trial, earlier.cpu_s >= -1e-6 && earlier.cpu_s <= usage.cpu_s + 1e-6);
    trial->usage[i] = usage;
}

static void look(Trial *trial, TimeMs now_ms)
{
    const TrafficTotals totals = traffic_totals(trial->traffic);
    const double slack = 1e-7 * (1 + totals.requests + totals.inflight);
    HOLDS(trial, fabs(totals.requests - totals.served - totals.failed - totals.unfinished) <= slack);
    HOLDS(trial, totals.served >= trial->totals.served && totals.failed >= trial->totals.failed);
    HOLDS(trial, is_amount(totals.latency_sum_s) && is_amount(totals.cpu_s) && is_amount(totals.throttled_s));
    HOLDS(trial, is_amount(totals.inflight_s) && is_amount(totals.busy_worker_s));
    HOLDS(trial, is_amount(totals.waiting) && totals.waiting <= totals.inflight + slack);
    double failed = 0;
    for (size_t kind = 0; kind < FAILURE_KINDS; kind++) {
        failed += totals.failed_by[kind];
    }
    HOLDS(trial, fabs(failed - totals.failed) <= slack);
    traffic_take_latencies(trial->traffic, &trial->latencies);
    HOLDS(trial, fabs(trial->latencies.weight - totals.served) <= slack);
    for (size_t i = 0; i < MOST_PODS; i++) {
        if (trial->exists[i]) {
            look_at_pod(trial, i, now_ms);
        }
    }
    trial->totals = totals;
}

static void run_trial(Trial *trial, bool watched)
{
    Random random = random_stream(trial->seed);
    g_autoptr(Curve) load = random_load(&random, trial->engine);
    const ServiceKind kind = random_below(&random, 4) == 0 ? SERVICE_QUEUE : SERVICE_HTTP;
    const Service services[CONFIGURATIONS] = {random_service(&random, kind, load),
                                              random_service(&random, kind, load)};
    g_autoptr(Traffic) traffic = trial->traffic =
        bench_traffic_on(trial->engine, &services[0], 0, bench_pod(1));
    TimeMs now_ms = 0;
    for (int change = 0; change < CHANGES; change++) {
        const TimeMs next_ms = now_ms + (change < 4 ? 0 : (TimeMs)PICK(&random, 0, 1, 1000, 2700, 12000));
        for (TimeMs at_ms = time_floor(now_ms) + SECOND_MS; watched && at_ms <= next_ms; at_ms += SECOND_MS) {
            traffic_advance(traffic, at_ms);
            look(trial, at_ms);
        }
        now_ms = next_ms;
        traffic_advance(traffic, now_ms);
        change_a_pod(trial, &random);
        if (change == CHANGES / 2) {
            traffic_configure(traffic, &services[1]);
        }
    }
    traffic_take_latencies(traffic, &trial->latencies);
    trial->totals = traffic_totals(traffic);
}

static double bucket_sum(const Histogram *histogram)
{
    double sum = 0;
    for (int i = 0; i < HISTOGRAM_BUCKETS; i++) {
        sum += histogram->buckets[i];
    }
    return sum;
}

static void books_balance_and_watching_changes_nothing(TrafficEngine engine, uint64_t cases)
{
    for (uint64_t seed = 0; seed < cases; seed++) {
        Trial watched = {.engine = engine, .seed = seed};
        Trial alone = {.engine = engine, .seed = seed};
        run_trial(&watched, true);
        run_trial(&alone, false);
        HOLDS(&alone,
              watched.totals.served == alone.totals.served && watched.totals.failed == alone.totals.failed);
        HOLDS(&alone, watched.totals.latency_sum_s == alone.totals.latency_sum_s);
        HOLDS(&alone, watched.totals.cpu_s == alone.totals.cpu_s);
        HOLDS(&alone, fabs(bucket_sum(&alone.latencies) - alone.totals.served) <= 1e-6 * alone.totals.served);
        if (alone.totals.served > 0) {
            const double p95_s = histogram_quantile_s(&alone.latencies, 0.95);
            HOLDS(&alone, fabs(histogram_quantile_s(&watched.latencies, 0.95) - p95_s) <= 1e-6 * p95_s);
        }
    }
}

Test(traffic_property, of_the_flow_engine)
{
    books_balance_and_watching_changes_nothing(TRAFFIC_FLOW, 600);
}

Test(traffic_property, of_the_requests_engine)
{
    books_balance_and_watching_changes_nothing(TRAFFIC_REQUESTS, 300);
}
