/* What callers do about a slow or missing pod: timeouts, holds and retries. The expected values are
 * arithmetic done on paper. Even arrivals begin half a gap after time 0. */
#include "test/traffic/checks.h"

/* At twice the capacity, who arrives at t waits t. So those of the first 15 s are served, by 30 s. After that
 * the pod works for callers who have gone, or drops each request half done. */
ON_BOTH_ENGINES(a_lasting_overload_ends_in_collapse)
{
    g_autoptr(Curve) load = curve_constant(200);
    for (int serves = 0; serves <= 1; serves++) {
        ServerModel model = bench_exact_model(load, 0.01);
        model.timeout_s = 15;
        model.serves_abandoned = serves;
        g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 1, 1);
        QUANTILE_IS(bench_quantile_at(traffic, 0.5, 29), 29 / 4.0);
        EXACTLY(traffic_totals(traffic).failed, 0);
        const TrafficTotals totals = bench_totals_at(traffic, 600);
        EXACTLY(totals.inflight, 15 * 200);
        WITHIN(totals.served, 15 * 200, 4);
        EXACTLY(totals.cpu_s, 600);
        WITHIN(traffic_pod_load(traffic, 0).inflight, serves ? 600 * 100 : 15 * 200, 4);
    }
}

/* Ten requests of 1 s come at once. At 2.5 s two are done, one has begun and seven wait. */
ON_BOTH_ENGINES(a_timeout_covers_the_whole_try)
{
    g_autoptr(Curve) load = curve_burst(1000, 10);
    for (int serves = 0; serves <= 1; serves++) {
        ServerModel model = bench_exact_model(load, 1);
        model.timeout_s = 2.5;
        model.serves_abandoned = serves;
        g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 1, 1);
        EXACTLY(bench_totals_at(traffic, 3).failed, 0);
        EXACTLY(bench_totals_at(traffic, 4).failed_by[FAILURE_TIMED_OUT], 8);
        EXACTLY(traffic_pod_load(traffic, 0).inflight, serves ? 7 : 0);
        const TrafficTotals totals = bench_totals_at(traffic, 20);
        EXACTLY(totals.served, 2);
        EXACTLY(totals.inflight_s, 1 + 2 + 8 * 2.5);
        EXACTLY(totals.cpu_s, serves ? 10 : 2.5);
    }
}

/* One worker, and requests of 5.1 s at 1 s and 4 s, whose callers leave after 2 s. */
ON_BOTH_ENGINES(a_timeout_in_io_frees_the_worker_only_if_the_work_is_dropped)
{
    g_autoptr(Curve) load = two_bursts(1000, 1, 4000, 1);
    for (int serves = 0; serves <= 1; serves++) {
        ServerModel model = bench_exact_model(load, 0.1);
        model.wait_per_request = bench_fixed(5);
        model.workers = 1;
        model.timeout_s = 2;
        model.serves_abandoned = serves;
        g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 1, 1);
        const TrafficTotals totals = bench_totals_at(traffic, 20);
        EXACTLY(totals.failed_by[FAILURE_TIMED_OUT], 2);
        EXACTLY(totals.inflight_s, 4);
        EXACTLY(totals.busy_worker_s, serves ? 10.2 : 4);
    }
}

/* One request a second; a pod comes at 20 s, when those of the last 5 s are still held. */
ON_BOTH_ENGINES(a_proxy_holds_requests_for_a_while)
{
    g_autoptr(Curve) load = rate_until(1, 20);
    ServerModel model = bench_exact_model(load, 0.001);
    model.hold_s = 5;
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 0, 1);
    EXACTLY(bench_totals_at(traffic, 20).waiting, 5);
    add_pod_at(traffic, 20);
    const TrafficTotals totals = bench_totals_at(traffic, 30);
    EXACTLY(totals.failed_by[FAILURE_HELD_TOO_LONG], 15);
    EXACTLY(totals.latency_sum_s, 4.5 + 3.5 + 2.5 + 1.5 + 0.5 + 0.015);
}

/* Likewise, but it is the callers who leave after 5 s. Two of the five lack the 2 s that an answer takes. */
ON_BOTH_ENGINES(a_timeout_includes_the_hold)
{
    g_autoptr(Curve) load = rate_until(1, 20);
    ServerModel model = bench_exact_model(load, 1e-6);
    model.wait_per_request = bench_fixed(2);
    model.hold_s = 60;
    model.timeout_s = 5;
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 0, 1);
    add_pod_at(traffic, 20);
    const TrafficTotals totals = bench_totals_at(traffic, 30);
    EXACTLY(totals.failed_by[FAILURE_HELD_TOO_LONG], 15);
    EXACTLY(totals.failed_by[FAILURE_TIMED_OUT], 2);
    WITHIN(totals.latency_sum_s, 4.5 + 3.5 + 2.5, 1e-4);
}

/* Two requests of 2 s at 0.5 s. The second times out at 3 s and goes to a pod that has come since. */
ON_BOTH_ENGINES(a_retry_begins_at_the_timeout)
{
    g_autoptr(Curve) load = curve_burst(500, 2);
    ServerModel model = bench_exact_model(load, 2);
    model.timeout_s = 2.5;
    model.serves_abandoned = true;
    model.retries = 1;
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 1, 1);
    add_pod_at(traffic, 1);
    const TrafficTotals totals = bench_totals_at(traffic, 20);
    EXACTLY(totals.served, 2);
    EXACTLY(totals.latency_sum_s, 2 + 4.5);
    EXACTLY(totals.cpu_s, 6);
}

/* In an overload each request is tried twice, so the pod is offered 400 a second and does 100 of them. */
ON_BOTH_ENGINES(retries_add_work_and_no_capacity)
{
    g_autoptr(Curve) load = curve_constant(200);
    ServerModel model = bench_exact_model(load, 0.01);
    model.timeout_s = 5;
    model.serves_abandoned = true;
    model.retries = 1;
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 1, 1);
    const TrafficTotals from = bench_totals_at(traffic, 60);
    const double held = traffic_pod_load(traffic, 0).inflight;
    WITHIN(bench_totals_at(traffic, 120).failed - from.failed, 60 * 200, 2);
    WITHIN(traffic_pod_load(traffic, 0).inflight - held, 60 * 300, 2);
}

/* Pauses of 10, 20 and 40 s, each times a factor that is even between 0.5 and 1.5: their sum has a mean of
 * 70 s and a variance of (10^2 + 20^2 + 40^2) / 12. Counting by seconds adds half a second. */
ON_BOTH_ENGINES(the_backoff_doubles_with_jitter)
{
    const double count = 10000, variance = 2100 / 12.0;
    g_autoptr(Curve) load = curve_burst(0, count);
    ServerModel model = bench_exact_model(load, 0.01);
    model.retries = 3;
    model.retry_backoff_s = 10;
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 0, 1);
    double failed = bench_totals_at(traffic, 35).failed, sum_s = 0, squares = 0;
    EXACTLY(failed, 0);
    EXACTLY(traffic_totals(traffic).unfinished, count);
    EXACTLY(traffic_totals(traffic).inflight, 0);
    for (int second = 36; second <= 105; second++) {
        const double now = bench_totals_at(traffic, second).failed - failed;
        sum_s += now * (second - 0.5);
        squares += now * pow(second - 70.5, 2);
        failed += now;
    }
    EXACTLY(failed, count);
    BY_CHANCE(sum_s / count, 70, sqrt(variance / count));
    BY_CHANCE(squares / count, variance, variance * sqrt(2 / count));
}
