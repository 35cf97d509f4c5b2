#include "test/support/traffic_bench.h"

#include <gsl/gsl_statistics_double.h>

enum {
    BATCHES = 40
};

Dist bench_fixed(double mean_s)
{
    return (Dist){DIST_FIXED, mean_s, 0};
}

Dist bench_exponential(double mean_s)
{
    return (Dist){DIST_EXPONENTIAL, mean_s, 1};
}

ServerModel bench_model(const Curve *load)
{
    return (ServerModel){.load = load,
                         .load_scale = 1,
                         .cpu_per_request = bench_exponential(0.01),
                         .wait_per_request = bench_fixed(0),
                         .workers = SERVER_UNLIMITED,
                         .max_waiting = SERVER_UNLIMITED,
                         .timeout_s = INFINITY};
}

ServerModel bench_exact_model(const Curve *load, double cpu_s)
{
    ServerModel model = bench_model(load);
    model.arrivals = ARRIVALS_EVEN;
    model.balance = BALANCE_ROUND_ROBIN;
    model.cpu_per_request = bench_fixed(cpu_s);
    return model;
}

ServerModel bench_exact_jobs(const Curve *load, double cpu_s)
{
    ServerModel model = bench_exact_model(load, cpu_s);
    model.kind = SERVER_QUEUE;
    model.workers = 1;
    return model;
}

TrafficSetup bench_setup(uint64_t seed)
{
    return (TrafficSetup){
        .seed = seed, .workload = "shop", .history_ms = MINUTE_MS, .table_requests = TRAFFIC_TABLE_REQUESTS};
}

Traffic *bench_traffic_with(TrafficSetup setup, TrafficEngine engine, const ServerModel *model, int pods,
                            TrafficPodState state)
{
    g_autoptr(SteadyTables) own = steady_tables_new();
    setup.tables = setup.tables ? setup.tables : own;
    Traffic *traffic = traffic_new(engine, model, &setup);
    for (int i = 0; i < pods; i++) {
        traffic_add_pod(traffic, &state);
    }
    traffic_start(traffic);
    return traffic;
}

Traffic *bench_traffic(TrafficEngine engine, const ServerModel *model, int pods, int32_t cores)
{
    return bench_traffic_with(bench_setup(1), engine, model, pods, capacity_unlimited_pod(cores));
}

TrafficTotals bench_totals_at(Traffic *traffic, double at_s)
{
    traffic_advance(traffic, time_from_s(at_s));
    return traffic_totals(traffic);
}

TrafficUsage bench_usage_at(Traffic *traffic, TrafficPod pod, double at_s)
{
    traffic_advance(traffic, time_from_s(at_s));
    return traffic_pod_usage(traffic, pod, time_from_s(at_s));
}

double bench_quantile_at(Traffic *traffic, double share, double at_s)
{
    Histogram latencies = {0};
    traffic_advance(traffic, time_from_s(at_s));
    traffic_take_latencies(traffic, &latencies);
    return histogram_quantile_s(&latencies, share);
}

/* Returns how many of its seconds were looked up. */
static double run_batch(Traffic *traffic, int64_t from_s, int64_t span_s, double *stats)
{
    const TrafficTotals from = traffic_totals(traffic);
    double looked_up = 0;
    for (int64_t second = 1; second <= span_s; second++) {
        traffic_advance(traffic, (from_s + second) * SECOND_MS);
        looked_up += traffic_is_steady(traffic);
    }
    const TrafficTotals to = traffic_totals(traffic);
    const double served = to.served - from.served, failed = to.failed - from.failed;
    Histogram latencies = {0};
    traffic_take_latencies(traffic, &latencies);
    stats[BENCH_SERVED_RPS] = served / (double)span_s;
    stats[BENCH_FAILED_SHARE] = failed / (served + failed);
    stats[BENCH_CORES] = (to.cpu_s - from.cpu_s) / (double)span_s;
    stats[BENCH_INFLIGHT] = (to.inflight_s - from.inflight_s) / (double)span_s;
    stats[BENCH_MEAN_S] = (to.latency_sum_s - from.latency_sum_s) / served;
    stats[BENCH_P50_S] = histogram_quantile_s(&latencies, 0.5);
    stats[BENCH_P95_S] = histogram_quantile_s(&latencies, 0.95);
    stats[BENCH_THROTTLED_SHARE] =
        (to.throttled_periods - from.throttled_periods) / (to.periods - from.periods);
    return looked_up;
}

BenchEstimates bench_estimate(Traffic *traffic, double duration_s)
{
    const int64_t span_s = (int64_t)duration_s / BATCHES;
    double stats[BATCHES][BENCH_STATS];
    BenchEstimates estimates = {0};
    for (int64_t batch = 0; batch < BATCHES; batch++) {
        estimates.looked_up += run_batch(traffic, batch * span_s, span_s, stats[batch]);
    }
    estimates.looked_up /= (double)(BATCHES * span_s);
    for (BenchStat stat = 0; stat < BENCH_STATS; stat++) {
        const double mean = gsl_stats_mean(&stats[0][stat], BENCH_STATS, BATCHES);
        const double error = gsl_stats_sd(&stats[0][stat], BENCH_STATS, BATCHES) / sqrt(BATCHES);
        const double from_tables = stat >= BENCH_INFLIGHT ? estimates.looked_up * mean : 0;
        estimates.of[stat] = (Estimate){mean, hypot(error, BENCH_TABLE_ERROR * from_tables)};
    }
    return estimates;
}
