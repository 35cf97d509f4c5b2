/* What flow adds to the request-level model: tables, the chance in a looked-up step, and samples of pods. The
 * expected values are formulas, fluid arithmetic or the requests engine's, as each test says. */
#include <gsl/gsl_statistics_double.h>
#include <string.h>

#include "test/traffic/checks.h"

static SteadyKey m_m_1_key(int32_t most_requests)
{
    const ServerModel model = bench_model(NULL);
    const TrafficPodState pod = capacity_unlimited_pod(1);
    return steady_key(&model, &pod, 1, most_requests);
}

/* The mean time in M/M/1 is S x (1 + odds). Entries have seeds of their own, so their errors average out. */
Test(table, entries_have_their_stated_error_and_no_bias)
{
    enum {
        FIRST = STEADY_EVEN_ODDS - 14,
        COUNT = 20
    };
    g_autoptr(SteadyTables) tables = steady_tables_new();
    const SteadyKey key = m_m_1_key(TRAFFIC_TABLE_REQUESTS);
    SteadyTable *table = steady_tables_get(tables, &key);
    double sum = 0;
    for (int entry = FIRST; entry < FIRST + COUNT; entry++) {
        const double ratio =
            steady_table_entry(table, entry)->means.latency_s / (0.01 * (1 + steady_odds(entry)));
        BY_CHANCE(ratio, 1, BENCH_TABLE_ERROR);
        sum += ratio;
    }
    BY_CHANCE(sum / COUNT, 1, BENCH_TABLE_ERROR / sqrt(COUNT));
    cr_expect_null(steady_table_entry(table, STEADY_ENTRIES - 1),
                   "so near its capacity, it settles too slowly");
    steady_table_unref(table);
}

enum {
    READERS = 4,
    ENTRIES_READ = 7,
    FEW_REQUESTS = 8192
};

typedef struct {
    SteadyTables *tables;
    int stride; /* each gives another order, as the number of entries is prime */
    const SteadyState *states[ENTRIES_READ];
} Reader;

static gpointer read_entries(gpointer data)
{
    Reader *reader = data;
    const SteadyKey key = m_m_1_key(FEW_REQUESTS);
    SteadyTable *table = steady_tables_get(reader->tables, &key);
    for (int i = 0; i < ENTRIES_READ; i++) {
        const int place = i * reader->stride % ENTRIES_READ;
        reader->states[place] = steady_table_entry(table, STEADY_EVEN_ODDS - place);
    }
    steady_table_unref(table);
    return NULL;
}

static bool same_state(const SteadyState *one, const SteadyState *other)
{
    const size_t size = (size_t)one->bucket_count * sizeof(double);
    return one->means.latency_s == other->means.latency_s &&
           one->means.tilt_variance == other->means.tilt_variance && one->most_held == other->most_held &&
           one->bucket_count == other->bucket_count && memcmp(one->shares, other->shares, size) == 0 &&
           memcmp(one->tilts, other->tilts, size) == 0;
}

Test(table, an_entry_is_the_same_whoever_asks_first_on_any_thread)
{
    g_autoptr(SteadyTables) own = steady_tables_new();
    g_autoptr(SteadyTables) shared = steady_tables_new();
    Reader alone = {.tables = own, .stride = 1}, readers[READERS];
    GThread *threads[READERS];
    read_entries(&alone);
    for (int i = 0; i < READERS; i++) {
        readers[i] = (Reader){.tables = shared, .stride = 2 + i};
        threads[i] = g_thread_new("reader", read_entries, &readers[i]);
    }
    for (int i = 0; i < READERS; i++) {
        g_thread_join(threads[i]);
    }
    for (int place = 0; place < ENTRIES_READ; place++) {
        cr_expect(same_state(readers[0].states[place], alone.states[place]));
        for (int i = 1; i < READERS; i++) {
            cr_expect_eq(readers[i].states[place], readers[0].states[place], "it was measured twice");
        }
    }
}

/* Each service differs from the first in one thing that its key must hold. */
Test(table, a_run_does_not_depend_on_the_runs_that_filled_its_tables)
{
    g_autoptr(Curve) load = curve_constant(60);
    const ServerModel model = bench_model(load);
    ServerModel others[] = {model, model, model, model, model, model};
    others[1].shares_cores = true;
    others[2].workers = 1;
    others[3].cpu_per_request = (Dist){DIST_LOGNORMAL, 0.01, 1};
    others[4].wait_per_request = bench_fixed(0.01);
    others[5].balance = BALANCE_ROUND_ROBIN;
    g_autoptr(SteadyTables) tables = steady_tables_new();
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        TrafficSetup setup = bench_setup(i);
        setup.table_requests = FEW_REQUESTS;
        g_autoptr(Traffic) first =
            bench_traffic_with(setup, TRAFFIC_FLOW, &others[i], 2, capacity_unlimited_pod(2));
        setup.tables = tables;
        g_autoptr(Traffic) later =
            bench_traffic_with(setup, TRAFFIC_FLOW, &others[i], 2, capacity_unlimited_pod(2));
        cr_expect_eq(bench_totals_at(later, 60).latency_sum_s, bench_totals_at(first, 60).latency_sum_s);
        cr_expect(traffic_is_steady(later));
    }
}

static bool is_looked_up(const ServerModel *model, TrafficPodState pod)
{
    g_autoptr(Traffic) traffic = bench_traffic_with(bench_setup(1), TRAFFIC_FLOW, model, 1, pod);
    traffic_advance(traffic, 30 * SECOND_MS);
    return traffic_is_steady(traffic);
}

/* In M/M/1 at half its capacity, one request in 1,000 takes over 138 ms, or finds 10 others. */
Test(lookup, is_not_used_where_chance_can_reach_a_limit)
{
    g_autoptr(Curve) load = curve_constant(50);
    const ServerModel model = bench_model(load);
    const TrafficPodState pod = capacity_unlimited_pod(1);
    ServerModel services[] = {model, model, model, model, model};
    services[0].timeout_s = 0.138;
    services[1].max_waiting = 10;
    services[2].load_scale = 1.98;
    services[3].load_scale = 0.02;
    services[4].has_users = true;
    TrafficPodState pods[] = {pod, pod};
    pods[0].probe_timeout_s = 0.138;
    pods[1].most_inflight = 10;
    cr_expect(is_looked_up(&model, pod));
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++) {
        cr_expect_not(is_looked_up(&services[i], pod), "service %zu", i);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(pods); i++) {
        cr_expect_not(is_looked_up(&model, pods[i]), "pod %zu", i);
    }
}

/* A surge of 50 a second over the capacity for 60 s leaves 3,000 requests, which take 60 s to go. */
Test(lookup, gives_way_to_an_overload_until_its_backlog_is_gone)
{
    const CurvePiece pieces[] = {{0, 50, 0}, {60, 150, 0}, {120, 50, 0}};
    g_autoptr(Curve) load = curve_pieces(pieces, G_N_ELEMENTS(pieces));
    const ServerModel model = bench_exact_model(load, 0.01);
    g_autoptr(Traffic) traffic = bench_traffic(TRAFFIC_FLOW, &model, 1, 1);
    for (int second = 1; second <= 240; second++) {
        const double backlog = fmax(3000 - 50 * abs(second - 120), 0);
        WITHIN(bench_totals_at(traffic, second).inflight, backlog, 2);
        if (second < 180 || second > 182) {
            cr_expect_eq(traffic_is_steady(traffic), second <= 60 || second > 182, "at %d s", second);
        }
    }
    EXACTLY(traffic_totals(traffic).requests, 180 * 50 + 60 * 150);
}

typedef struct {
    double rps;
    int pods;
    double quota_cores, cpu_cv, io_s;
} Shape;

static const Shape SHAPES[] = {
    {30, 1, INFINITY, 1, 0}, {70, 1, INFINITY, 1, 0}, {60, 2, 0.5, 1, 0},
    {20, 1, 0.3, 0.5, 0},    {40, 1, 0.8, 1, 0.05},
};

static Traffic *traffic_of(TrafficEngine engine, const Shape *shape, const Curve *load)
{
    ServerModel model = bench_model(load);
    model.load_scale = shape->rps;
    model.cpu_per_request =
        (Dist){shape->cpu_cv == 1 ? DIST_EXPONENTIAL : DIST_LOGNORMAL, 0.01, shape->cpu_cv};
    model.wait_per_request = bench_exponential(shape->io_s);
    TrafficPodState pod = capacity_unlimited_pod(1);
    pod.quota_cores = shape->quota_cores;
    return bench_traffic_with(bench_setup(1), engine, &model, shape->pods, pod);
}

/* No formula is known under a quota, so the requests engine gives the values. */
Test(lookup, has_the_means_of_the_requests_engine_under_a_quota)
{
    g_autoptr(Curve) load = curve_constant(1);
    for (size_t i = 0; i < G_N_ELEMENTS(SHAPES); i++) {
        if (isinf(SHAPES[i].quota_cores)) {
            continue;
        }
        g_autoptr(Traffic) flow = traffic_of(TRAFFIC_FLOW, &SHAPES[i], load);
        g_autoptr(Traffic) requests = traffic_of(TRAFFIC_REQUESTS, &SHAPES[i], load);
        const BenchEstimates looked_up = bench_estimate(flow, 8000), wanted = bench_estimate(requests, 8000);
        EXACTLY(looked_up.looked_up, 1);
        for (BenchStat stat = BENCH_INFLIGHT; stat < BENCH_STATS; stat++) {
            const Estimate estimate = {looked_up.of[stat].mean,
                                       hypot(looked_up.of[stat].error, wanted.of[stat].error)};
            AGREES(estimate, wanted.of[stat].mean);
        }
    }
}

enum {
    WINDOWS = 100,
    LEAST_BATCHES_OF_AN_ENTRY = 32
};

static double spread_of(Traffic *traffic, double quantile)
{
    double logs[WINDOWS];
    for (int i = 0; i < WINDOWS; i++) {
        logs[i] = log(bench_quantile_at(traffic, quantile, 300.0 * (i + 1)));
    }
    return gsl_stats_sd(logs, 1, WINDOWS);
}

/* The logarithm of a standard deviation from n values has a variance of 1 / 2n. There are three of them: one
 * for each engine, and the table's. */
static void expect_the_same_spread(double quantile)
{
    const size_t count = G_N_ELEMENTS(SHAPES);
    const double error = sqrt(1.0 / WINDOWS + 0.5 / LEAST_BATCHES_OF_AN_ENTRY);
    g_autoptr(Curve) load = curve_constant(1);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        g_autoptr(Traffic) flow = traffic_of(TRAFFIC_FLOW, &SHAPES[i], load);
        g_autoptr(Traffic) requests = traffic_of(TRAFFIC_REQUESTS, &SHAPES[i], load);
        const double log_ratio = log(spread_of(flow, quantile) / spread_of(requests, quantile));
        cr_log_info("shape %zu: flow has %.2f of the spread", i, exp(log_ratio));
        cr_expect(traffic_is_steady(flow));
        BY_CHANCE(log_ratio, 0, error);
        sum += log_ratio;
    }
    BY_CHANCE(sum / (double)count, 0, error / sqrt((double)count));
}

Test(lookup, five_minute_windows_differ_as_much_as_simulated_ones)
{
    expect_the_same_spread(0.5);
    expect_the_same_spread(0.95);
    expect_the_same_spread(0.99);
}

enum {
    DRAWS = 20000
};

/* The variance of a sample's variance is about variance^2 x (kurtosis - 1) / n. */
static void expect_moments(const double *draws, double mean, double variance, double table_error)
{
    const double kurtosis = gsl_stats_kurtosis(draws, 1, DRAWS) + 3;
    BY_CHANCE(gsl_stats_mean(draws, 1, DRAWS), mean, hypot(sqrt(variance / DRAWS), table_error * mean));
    BY_CHANCE(gsl_stats_variance(draws, 1, DRAWS), variance,
              variance * hypot(sqrt((kurtosis - 1) / DRAWS), 4 * table_error));
}

/* A Poisson count of mean n has the variance n, and the sum of its costs n x E[cost^2]. */
Test(lookup, counts_and_usage_have_the_noise_of_poisson_arrivals)
{
    g_autoptr(Curve) load = curve_constant(50);
    const ServerModel model = bench_model(load);
    g_autoptr(Traffic) traffic = bench_traffic(TRAFFIC_FLOW, &model, 1, 1);
    g_autofree double *cpu_s = g_new(double, DRAWS), *counts = g_new(double, DRAWS);
    const double sizes[] = {2, 20, 600};
    for (size_t size = 0; size < G_N_ELEMENTS(sizes); size++) {
        const double count = sizes[size];
        for (size_t i = 0; i < DRAWS; i++) {
            const TrafficUsage used =
                traffic_sample_usage(traffic, (TrafficUsage){count * 0.01, count, count});
            cpu_s[i] = used.cpu_s;
            counts[i] = used.completed;
        }
        expect_moments(cpu_s, count * 0.01, count * 2e-4, 0);
        expect_moments(counts, count, count, 0);
    }
    EXACTLY(traffic_sample_usage(traffic, (TrafficUsage){15, 1500, 0}).cpu_s, 15); /* all of it simulated */
    for (int i = 0; i < DRAWS; i++) {
        const double before = traffic_totals(traffic).requests;
        counts[i] = bench_totals_at(traffic, i + 1).requests - before;
    }
    expect_moments(counts, 50, 50, 0);
}

/* M/M/1 holds rho / (1 - rho) requests, with a variance of rho / (1 - rho)^2. */
Test(lookup, a_pods_gauge_has_the_noise_of_its_queue)
{
    g_autoptr(Curve) load = curve_constant(50);
    const ServerModel model = bench_model(load);
    g_autoptr(Traffic) traffic = bench_traffic(TRAFFIC_FLOW, &model, 1, 1);
    traffic_advance(traffic, SECOND_MS);
    g_autofree double *inflight = g_new(double, DRAWS);
    for (int i = 0; i < DRAWS; i++) {
        inflight[i] = traffic_sample_pod_load(traffic, 0).inflight;
    }
    expect_moments(inflight, 1, 2, BENCH_TABLE_ERROR);
}

/* Of a sum over a sample of the pods, each of which has met so many Poisson events. */
static double sample_error(double sum, double events_of_a_pod)
{
    const double least_sample = 16;
    return sum / sqrt(least_sample * events_of_a_pod);
}

/* Twice the capacity until 20 s: each pod's backlog grows by 100 a second, and is gone at 40 s. Waits are
 * even up to 20 s. */
Test(sample, thousands_of_overloaded_pods)
{
    const int pods = 4000;
    const CurvePiece pieces[] = {{0, 200.0 * pods, 0}, {20, 0, 0}};
    g_autoptr(Curve) load = curve_pieces(pieces, G_N_ELEMENTS(pieces));
    const ServerModel model = bench_model(load);
    g_autoptr(Traffic) traffic = bench_traffic(TRAFFIC_FLOW, &model, pods, 1);
    const TrafficTotals peak = bench_totals_at(traffic, 20);
    BY_CHANCE(peak.requests, 4000.0 * pods, sample_error(4000.0 * pods, 4000));
    BY_CHANCE(peak.served, 2000.0 * pods, sample_error(2000.0 * pods, 2000));
    WITHIN(peak.cpu_s, 20.0 * pods, 0.05 * pods);
    for (TrafficPod pod = 0; pod < (TrafficPod)pods; pod += 499) {
        BY_CHANCE(traffic_pod_load(traffic, pod).inflight, 2000, sqrt(4000 + 2000));
        BY_CHANCE(bench_usage_at(traffic, pod, 20).completed, 2000, sqrt(2000));
    }
    const TrafficTotals end = bench_totals_at(traffic, 60);
    EXACTLY(end.served, peak.requests);
    BY_CHANCE(end.latency_sum_s / end.served, 10, sample_error(10, 2000 / 3.0));
}

/* At twice the capacity, those of the first 5 s are served, and all later ones time out. */
Test(sample, thousands_of_pods_collapse_and_some_die)
{
    const int pods = 4000;
    g_autoptr(Curve) load = curve_constant(200.0 * pods);
    ServerModel model = bench_exact_model(load, 0.01);
    model.timeout_s = 5;
    model.serves_abandoned = true;
    g_autoptr(Traffic) traffic = bench_traffic(TRAFFIC_FLOW, &model, pods, 1);
    const TrafficTotals totals = bench_totals_at(traffic, 30);
    WITHIN(totals.served / pods, 5 * 200, 3);
    WITHIN(totals.failed_by[FAILURE_TIMED_OUT] / pods, 20 * 200, 3);
    for (TrafficPod pod = 0; pod < 10; pod++) {
        traffic_remove_pod(traffic, pod * 300);
    }
    WITHIN(traffic_totals(traffic).failed_by[FAILURE_POD_DIED] / 10, 5 * 200, 1);
}

/* Ten pods serve 1,000 a second, whatever comes, and each of those has waited for 50 others. */
Test(sample, a_flood)
{
    g_autoptr(Curve) load = curve_constant(1e7);
    ServerModel model = bench_exact_model(load, 0.01);
    model.max_waiting = 50;
    g_autoptr(Traffic) traffic = bench_traffic(TRAFFIC_FLOW, &model, 10, 1);
    QUANTILE_IS(bench_quantile_at(traffic, 0.5, 60), 0.51);
    const TrafficTotals totals = traffic_totals(traffic);
    const double batch = 1e7 / 1000; /* at most, or pods would be idle */
    WITHIN(totals.requests, 6e8, batch);
    WITHIN(totals.served, 60000, 10);
    EXACTLY(totals.failed_by[FAILURE_NO_WAITING_PLACE], totals.failed);
}

/* 100 million requests at 1 s keep 1,000 pods busy for 1,000 s. */
Test(sample, a_huge_burst)
{
    g_autoptr(Curve) load = curve_burst(SECOND_MS, 1e8);
    ServerModel model = bench_exact_model(load, 0.01);
    model.timeout_s = 10.005;
    g_autoptr(Traffic) traffic = bench_traffic(TRAFFIC_FLOW, &model, 1000, 1);
    const TrafficTotals totals = bench_totals_at(traffic, 20);
    WITHIN(totals.requests, 1e8, 1e8 / 1e4);
    EXACTLY(totals.served, 1000 * 1000);
    EXACTLY(totals.latency_sum_s / totals.served, 5.005);
    EXACTLY(totals.failed_by[FAILURE_TIMED_OUT], totals.requests - totals.served);
}

/* 2,000 pods do 20,000 jobs a second. Half as many again for 60 s leave 600,000, which are gone at 90 s.
 * Waits are even up to 30 s. */
Test(sample, a_large_queue)
{
    const CurvePiece pieces[] = {{0, 30000, 0}, {60, 0, 0}};
    g_autoptr(Curve) load = curve_pieces(pieces, G_N_ELEMENTS(pieces));
    const ServerModel model = bench_exact_jobs(load, 0.1);
    g_autoptr(Traffic) traffic = bench_traffic(TRAFFIC_FLOW, &model, 2000, 1);
    WITHIN(bench_totals_at(traffic, 60).waiting, 600000, 2000);
    WITHIN(bench_usage_at(traffic, 1234, 60).completed, 600, 1);
    WITHIN(bench_totals_at(traffic, 89).waiting, 20000, 2000);
    const TrafficTotals totals = bench_totals_at(traffic, 91);
    EXACTLY(totals.unfinished, 0);
    WITHIN(totals.served, 1.8e6, 2000 / 16.0);
    WITHIN(totals.latency_sum_s / totals.served, 15.1, 0.1);
}

/* Each request is tried five times within 11 s, and pods with two places can serve only a ten-thousandth of
 * them. */
Test(sample, a_flood_ends_while_its_retries_pause)
{
    const CurvePiece pieces[] = {{0, 1e7, 0}, {3, 0, 0}};
    g_autoptr(Curve) load = curve_pieces(pieces, G_N_ELEMENTS(pieces));
    ServerModel model = bench_exact_model(load, 0.01);
    model.max_waiting = 2;
    model.retries = 4;
    model.retry_backoff_s = 0.5;
    g_autoptr(Traffic) traffic = bench_traffic(TRAFFIC_FLOW, &model, 10, 1);
    const TrafficTotals totals = bench_totals_at(traffic, 20);
    EXACTLY(totals.unfinished, 0);
    WITHIN(totals.failed, 3e7, 3e5);
}

/* The two old pods keep nearly all connections, at 80% each. In M/M/1 they hold 8 together, and over 100 once
 * in 200 million looks. */
Test(lookup, hands_over_the_queues_of_pods_with_unequal_shares)
{
    const CurvePiece pieces[] = {{0, 160, 0}};
    g_autoptr(Curve) rate = curve_pieces(pieces, 1);
    g_autoptr(Curve) burst = curve_burst(70 * SECOND_MS, 1);
    g_autoptr(Curve) load = curve_sum((const Curve *[]){rate, burst}, 2);
    ServerModel model = bench_model(load);
    model.connection_lifetime_s = 3600;
    g_autoptr(Traffic) traffic = bench_traffic(TRAFFIC_FLOW, &model, 2, 1);
    traffic_advance(traffic, MINUTE_MS);
    const TrafficPodState state = capacity_unlimited_pod(1);
    for (int i = 0; i < 8; i++) {
        traffic_add_pod(traffic, &state);
    }
    traffic_advance(traffic, 70 * SECOND_MS);
    cr_assert(traffic_is_steady(traffic));
    cr_expect_lt(bench_totals_at(traffic, 71).inflight, 100);
    cr_expect_not(traffic_is_steady(traffic));
}
