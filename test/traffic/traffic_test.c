/* What requests, messages and probes meet in pods that do not change. The expected values are arithmetic done
 * on paper. Even arrivals begin half a gap after time 0. */
#include "test/traffic/checks.h"

ON_BOTH_ENGINES(even_work_at_full_load_never_waits)
{
    g_autoptr(Curve) load = curve_constant(300);
    ServerModel model = bench_exact_model(load, 0.01);
    model.max_waiting = 0;
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 3, 1);
    WITHIN(bench_quantile_at(traffic, 0.99, 600), 0.01, 1e-7);
    EXACTLY(traffic_totals(traffic).requests, 180000);
    EXACTLY(traffic_totals(traffic).failed, 0);
}

ON_BOTH_ENGINES(even_arrivals_of_a_fixed_cost_are_exact)
{
    g_autoptr(Curve) load = curve_constant(7740);
    ServerModel model = bench_exact_model(load, 0.001);
    model.wait_per_request = bench_fixed(0.2);
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 10, 1);
    EXACTLY(bench_quantile_at(traffic, 0.01, 5), 0.201);
    EXACTLY(bench_quantile_at(traffic, 0.99, 15), 0.201);
    WITHIN(traffic_totals(traffic).inflight, 7740 * 0.201, 1);
    cr_expect_eq(traffic_is_steady(traffic), engine == TRAFFIC_FLOW);
    const TrafficUsage used = bench_usage_at(traffic, 3, 15);
    WITHIN(used.cpu_s, 15 * 0.774, 0.001);
    EXACTLY(traffic_sample_usage(traffic, used).cpu_s, used.cpu_s);
}

/* Little's law: 100 a second that stay for 20 s. */
ON_BOTH_ENGINES(requests_from_before_the_start_are_in_flight_but_not_counted)
{
    g_autoptr(Curve) load = curve_constant(100);
    ServerModel model = bench_exact_model(load, 1e-6);
    model.wait_per_request = bench_fixed(20);
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 2, 1);
    EXACTLY(traffic_totals(traffic).inflight, 2000);
    EXACTLY(traffic_pod_load(traffic, 1).inflight, 1000);
    const TrafficTotals totals = bench_totals_at(traffic, 1);
    EXACTLY(totals.inflight, 2000);
    EXACTLY(totals.unfinished, 100);
    EXACTLY(totals.served, 0);
}

/* Whole seconds hold whole periods, so only the kernel's overrun of a tick changes the counts. */
ON_BOTH_ENGINES(a_quota_and_a_slowdown_limit_what_is_served)
{
    g_autoptr(Curve) load = curve_constant(800);
    ServerModel model = bench_exact_model(load, 0.001);
    model.max_waiting = 200;
    TrafficPodState pod = capacity_unlimited_pod(1);
    pod.quota_cores = 0.5;
    g_autoptr(Traffic) traffic = bench_traffic_with(bench_setup(1), engine, &model, 1, pod);
    const TrafficTotals from = bench_totals_at(traffic, 10);
    WITHIN(completed_in(traffic, 0, 10, 20), 5000, 5);
    const TrafficTotals to = traffic_totals(traffic);
    WITHIN(to.cpu_s - from.cpu_s, 5, CPU_QUOTA_TICK_S);
    WITHIN(to.failed_by[FAILURE_NO_WAITING_PLACE] - from.failed_by[FAILURE_NO_WAITING_PLACE], 3000, 10);
    EXACTLY(to.periods - from.periods, 100);
    EXACTLY(to.throttled_periods - from.throttled_periods, 100);
    /* The 800 of a second, and its queue, which is full but for the 50 at most that a period serves. */
    WITHIN(traffic_pod_load(traffic, 0).wanted_cores, 0.8 + 0.175, 0.026);
    pod.slowdown = 2;
    traffic_change_pod(traffic, 0, &pod);
    WITHIN(completed_in(traffic, 0, 20, 30), 2500, 3);
}

ON_BOTH_ENGINES(workers_that_wait_for_io_run_out)
{
    g_autoptr(Curve) load = curve_constant(100);
    ServerModel model = bench_exact_model(load, 0.001);
    model.wait_per_request = bench_fixed(0.199);
    model.workers = 10;
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 1, 4);
    EXACTLY(completed_in(traffic, 0, 9, 10), 50);
    EXACTLY(traffic_pod_load(traffic, 0).busy_workers, 10);
    EXACTLY(traffic_totals(traffic).waiting, 500);
    EXACTLY(traffic_totals(traffic).cpu_s, 0.5);
}

/* 50 at once, 10 ms each: latencies of 10 to 500 ms, whose sum is also the integral of what is in flight. */
ON_BOTH_ENGINES(a_burst_is_worked_off_at_full_speed)
{
    g_autoptr(Curve) load = curve_burst(10400, 50);
    ServerModel model = bench_exact_model(load, 0.01);
    g_autoptr(Traffic) patient = bench_traffic(engine, &model, 1, 1);
    QUANTILE_IS(bench_quantile_at(patient, 0.95, 20), 0.48);
    EXACTLY(traffic_totals(patient).latency_sum_s, 12.75);
    EXACTLY(traffic_totals(patient).inflight_s, 12.75);
    model.max_waiting = 9;
    g_autoptr(Traffic) narrow = bench_traffic(engine, &model, 1, 1);
    EXACTLY(bench_totals_at(narrow, 20).failed_by[FAILURE_NO_WAITING_PLACE], 40);
    model.load_scale = 0.02;
    g_autoptr(Traffic) scaled = bench_traffic(engine, &model, 1, 1);
    EXACTLY(bench_totals_at(scaled, 20).latency_sum_s, 0.01);
}

/* Three requests of 1 s at 1 s, and more behind the probe at 2 s. */
ON_BOTH_ENGINES(a_probe_waits_for_those_before_it)
{
    g_autoptr(Curve) load = two_bursts(1000, 3, 2000, 5);
    const ServerModel model = bench_exact_model(load, 1);
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 1, 1);
    traffic_advance(traffic, 500);
    cr_expect(traffic_pod_has_answered(traffic, 0, 500));
    traffic_advance(traffic, 3990);
    cr_expect_not(traffic_pod_has_answered(traffic, 0, 1500));
    traffic_advance(traffic, 4010);
    cr_expect(traffic_pod_has_answered(traffic, 0, 1500));
    cr_expect_not(traffic_pod_has_answered(traffic, 0, 2500));
}

/* Three requests of 1 s at 1 s share a core, so all end at 4 s. */
ON_BOTH_ENGINES(a_probe_needs_a_free_worker_unless_the_pod_pulls_jobs)
{
    g_autoptr(Curve) load = curve_burst(1000, 3);
    for (ServerKind kind = SERVER_HTTP; kind <= SERVER_QUEUE; kind++) {
        for (int32_t workers = 3; workers <= 4; workers++) {
            ServerModel model = bench_exact_model(load, 1);
            model.kind = kind;
            model.shares_cores = true;
            model.workers = workers;
            g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 1, 1);
            traffic_advance(traffic, 3990);
            cr_expect_eq(traffic_pod_has_answered(traffic, 0, 1500), workers == 4 || kind == SERVER_QUEUE);
            traffic_advance(traffic, 4010);
            cr_expect(traffic_pod_has_answered(traffic, 0, 1500));
        }
    }
}

/* Ten jobs of 1 s at 1 s, on one core. A job that has begun is safe from the timeout. */
ON_BOTH_ENGINES(spare_workers_claim_jobs_and_old_jobs_expire)
{
    g_autoptr(Curve) load = curve_burst(SECOND_MS, 10);
    ServerModel model = bench_exact_jobs(load, 1);
    model.workers = 4;
    model.timeout_s = 2.5;
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 1, 1);
    EXACTLY(bench_totals_at(traffic, 2).busy_worker_s, 4);
    EXACTLY(traffic_pod_load(traffic, 0).busy_workers, 4);
    EXACTLY(bench_totals_at(traffic, 20).served, 3);
    EXACTLY(traffic_totals(traffic).failed_by[FAILURE_TIMED_OUT], 7);
}

/* A long queue is kept coarsely. At twice the capacity, waits are even up to half the time. */
ON_BOTH_ENGINES(an_old_backlog_keeps_its_ages)
{
    g_autoptr(Curve) load = curve_constant(2);
    const ServerModel model = bench_exact_jobs(load, 1);
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 1, 1);
    const TrafficTotals totals = bench_totals_at(traffic, 100000);
    WITHIN(totals.latency_sum_s / totals.served, 25000, 25000 / 1024.0);
}

ON_BOTH_ENGINES(the_offered_rate_is_what_arrives)
{
    g_autoptr(Curve) load = curve_noise(0.3, 10, 0);
    ServerModel model = bench_exact_model(load, 0.001);
    model.load_scale = 40;
    const TrafficSetup setup = bench_setup(7);
    g_autoptr(Traffic) traffic = bench_traffic_with(setup, engine, &model, 1, capacity_unlimited_pod(1));
    double offered = 0;
    for (TimeMs at_ms = 500; at_ms < 300 * SECOND_MS; at_ms += SECOND_MS) {
        offered += traffic_offered_rps(&model, &setup, at_ms);
    }
    WITHIN(bench_totals_at(traffic, 300).requests, offered, 0.5);
}
