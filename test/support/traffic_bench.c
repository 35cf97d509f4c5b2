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

Service bench_service(const Curve *load)
{
    return (Service){.load = load,
                     .load_scale = 1,
                     .cpu_per_request = bench_exponential(0.01),
                     .wait_per_request = bench_fixed(0),
                     .workers = SERVICE_UNLIMITED,
                     .max_waiting = SERVICE_UNLIMITED,
                     .timeout_s = INFINITY};
}

Service bench_exact_service(const Curve *load, double cpu_s)
{
    Service service = bench_service(load);
    service.arrivals = ARRIVALS_EVEN;
    service.balance = BALANCE_ROUND_ROBIN;
    service.cpu_per_request = bench_fixed(cpu_s);
    return service;
}

Service bench_exact_jobs(const Curve *load, double cpu_s)
{
    Service service = bench_exact_service(load, cpu_s);
    service.kind = SERVICE_QUEUE;
    service.workers = 1;
    return service;
}

TrafficSetup bench_setup(uint64_t seed)
{
    return (TrafficSetup){
        .seed = seed, .workload = "shop", .history_ms = MINUTE_MS, .table_requests = TRAFFIC_TABLE_REQUESTS};
}

Traffic *bench_traffic_with(TrafficSetup setup, TrafficEngine engine, const Service *service, int pods,
                            TrafficPodState state)
{
    g_autoptr(SteadyTables) own = steady_tables_new();
    setup.tables = setup.tables ? setup.tables : own;
    Traffic *traffic = traffic_new(engine, service, &setup);
    for (int i = 0; i < pods; i++) {
        traffic_add_pod(traffic, &state);
    }
    traffic_start(traffic);
    return traffic;
}

Traffic *bench_traffic(TrafficEngine engine, const Service *service, int pods, int32_t cores)
{
    return bench_traffic_with(bench_setup(1), engine, service, pods, capacity_unlimited_pod(cores));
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
static double run_batch(Traffic *traffic, int64_t from_s, int64_t span_s, double *figures)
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
    figures[BENCH_SERVED_RPS] = served / (double)span_s;
    figures[BENCH_FAILED_SHARE] = failed / (served + failed);
    figures[BENCH_CORES] = (to.cpu_s - from.cpu_s) / (double)span_s;
    figures[BENCH_INFLIGHT] = (to.inflight_s - from.inflight_s) / (double)span_s;
    figures[BENCH_MEAN_S] = (to.latency_sum_s - from.latency_sum_s) / served;
    figures[BENCH_P50_S] = histogram_quantile_s(&latencies, 0.5);
    figures[BENCH_P95_S] = histogram_quantile_s(&latencies, 0.95);
    figures[BENCH_THROTTLED_SHARE] =
        (to.throttled_periods - from.throttled_periods) / (to.periods - from.periods);
    return looked_up;
}

BenchEstimates bench_estimate(Traffic *traffic, double duration_s)
{
    const int64_t span_s = (int64_t)duration_s / BATCHES;
    double figures[BATCHES][BENCH_FIGURES];
    BenchEstimates estimates = {0};
    for (int64_t batch = 0; batch < BATCHES; batch++) {
        estimates.looked_up += run_batch(traffic, batch * span_s, span_s, figures[batch]);
    }
    estimates.looked_up /= (double)(BATCHES * span_s);
    for (BenchFigure figure = 0; figure < BENCH_FIGURES; figure++) {
        const double mean = gsl_stats_mean(&figures[0][figure], BENCH_FIGURES, BATCHES);
        const double error = gsl_stats_sd(&figures[0][figure], BENCH_FIGURES, BATCHES) / sqrt(BATCHES);
        const double from_tables = figure >= BENCH_INFLIGHT ? estimates.looked_up * mean : 0;
        estimates.of[figure] = (Estimate){mean, hypot(error, BENCH_TABLE_ERROR * from_tables)};
    }
    return estimates;
}
