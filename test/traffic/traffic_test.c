/* What requests meet on their way through a workload. The expected values are arithmetic done on paper. Even
 * arrivals begin half a gap after time 0. */
#include "test/traffic/checks.h"

static Curve *rate_until(double rps, double end_s)
{
    return curve_pieces((const CurvePiece[]){{0, rps, 0}, {end_s, 0, 0}}, 2);
}

static Curve *two_bursts(TimeMs first_ms, double first, TimeMs second_ms, double second)
{
    g_autoptr(Curve) one = curve_burst(first_ms, first);
    g_autoptr(Curve) other = curve_burst(second_ms, second);
    return curve_sum((const Curve *[]){one, other}, 2);
}

static TrafficPod add_pod_at(Traffic *traffic, double at_s)
{
    const TrafficPodState pod = capacity_unlimited_pod(1);
    traffic_advance(traffic, time_from_s(at_s));
    return traffic_add_pod(traffic, &pod);
}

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

/* Whole seconds hold whole periods, so only the kernel's overrun of a tick blurs the counts. */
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

/* Half of 4 s of work is done when the pod drops to a quarter of its speed. */
ON_BOTH_ENGINES(a_change_reaches_running_requests)
{
    g_autoptr(Curve) load = curve_burst(500, 1);
    const ServerModel model = bench_exact_model(load, 4);
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 1, 1);
    traffic_advance(traffic, 2500);
    TrafficPodState pod = capacity_unlimited_pod(1);
    pod.node_cores = 0.5;
    pod.slowdown = 2;
    pod.routed = false;
    traffic_change_pod(traffic, 0, &pod);
    EXACTLY(bench_totals_at(traffic, 10).served, 0);
    cr_expect_not(traffic_pod_is_drained(traffic, 0));
    EXACTLY(bench_totals_at(traffic, 11).latency_sum_s, 2 + 8);
    cr_expect(traffic_pod_is_drained(traffic, 0));
    EXACTLY(traffic_pod_usage(traffic, 0, 2000).cpu_s, 1.5);
    EXACTLY(traffic_pod_usage(traffic, 0, 11000).cpu_s, 2 + 4);
}

ON_BOTH_ENGINES(changes_take_effect_within_a_second)
{
    g_autoptr(Curve) load = curve_constant(100);
    const ServerModel model = bench_exact_model(load, 0.001);
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 0, 1);
    TrafficPodState state = capacity_unlimited_pod(1);
    state.listening = false;
    traffic_advance(traffic, 2250);
    const TrafficPod pod = traffic_add_pod(traffic, &state);
    traffic_advance(traffic, 3600);
    state.listening = true;
    traffic_change_pod(traffic, pod, &state);
    traffic_advance(traffic, 9500);
    state.listening = false;
    state.terminating = true;
    traffic_change_pod(traffic, pod, &state);
    const TrafficTotals totals = bench_totals_at(traffic, 10);
    EXACTLY(totals.failed_by[FAILURE_NO_READY_POD], 225);
    EXACTLY(totals.failed_by[FAILURE_NOT_LISTENING], 135);
    EXACTLY(totals.failed_by[FAILURE_TERMINATING], 50);
    EXACTLY(traffic_pod_usage(traffic, pod, 3 * SECOND_MS).completed, 0);
    EXACTLY(traffic_pod_usage(traffic, pod, 10 * SECOND_MS).completed, 590);
}

/* A turn in the round robin may fall on either side of a change. */
ON_BOTH_ENGINES(a_pod_keeps_its_history_when_it_becomes_like_others)
{
    g_autoptr(Curve) load = curve_constant(600);
    const ServerModel model = bench_exact_model(load, 0.001);
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 2, 1);
    const TrafficPod pod = add_pod_at(traffic, 100);
    traffic_advance(traffic, 130 * SECOND_MS);
    for (int64_t at_s = 70; at_s <= 130; at_s++) {
        const double since_s = (double)MAX(0, at_s - 100);
        WITHIN(traffic_pod_usage(traffic, pod, at_s * SECOND_MS).cpu_s, 0.2 * since_s, 0.001);
        WITHIN(traffic_pod_usage(traffic, 0, at_s * SECOND_MS).cpu_s, 0.3 * (double)at_s - 0.1 * since_s,
               0.001);
    }
}

/* Each pod has 400 requests of 4 s under way, evenly far along. */
ON_BOTH_ENGINES(a_pod_drains_or_dies)
{
    g_autoptr(Curve) load = curve_constant(300);
    ServerModel model = bench_exact_model(load, 1e-6);
    model.wait_per_request = bench_fixed(4);
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 3, 1);
    traffic_advance(traffic, 100 * SECOND_MS);
    TrafficPodState pod = capacity_unlimited_pod(1);
    pod.routed = false;
    traffic_change_pod(traffic, 0, &pod);
    traffic_change_pod(traffic, 1, &pod);
    traffic_advance(traffic, 103 * SECOND_MS);
    cr_expect_not(traffic_pod_is_drained(traffic, 0));
    traffic_remove_pod(traffic, 0);
    EXACTLY(traffic_totals(traffic).failed_by[FAILURE_POD_DIED], 100);
    traffic_advance(traffic, 105 * SECOND_MS);
    cr_expect(traffic_pod_is_drained(traffic, 1));
    traffic_remove_pod(traffic, 1);
    EXACTLY(traffic_totals(traffic).failed, 100);
}

/* Two requests of 5 s at 1 s; the pod dies at 3 s, and another comes at 4 s. */
ON_BOTH_ENGINES(a_dead_pod_fails_requests_and_gives_messages_back)
{
    g_autoptr(Curve) load = curve_burst(1000, 2);
    for (ServerKind kind = SERVER_HTTP; kind <= SERVER_QUEUE; kind++) {
        ServerModel model = bench_exact_model(load, 5);
        model.kind = kind;
        g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 1, 1);
        traffic_advance(traffic, 3000);
        traffic_remove_pod(traffic, 0);
        add_pod_at(traffic, 4);
        const TrafficTotals totals = bench_totals_at(traffic, 20);
        EXACTLY(totals.failed_by[FAILURE_POD_DIED], kind == SERVER_HTTP ? 2 : 0);
        EXACTLY(totals.interrupted, kind == SERVER_HTTP ? 0 : 1);
        EXACTLY(totals.latency_sum_s, kind == SERVER_HTTP ? 0 : 8 + 13);
    }
}

/* Of two random pods among four, one is the new one half the time. The others still have their backlog. */
ON_BOTH_ENGINES(least_request_favours_an_empty_pod)
{
    g_autoptr(Curve) load = curve_constant(360);
    ServerModel model = bench_model(load);
    model.balance = BALANCE_LEAST_REQUEST;
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 3, 1);
    traffic_advance(traffic, 100 * SECOND_MS);
    const TrafficPodState large = capacity_unlimited_pod(4);
    BY_CHANCE(completed_in(traffic, traffic_add_pod(traffic, &large), 100, 120), 3600, sqrt(3600));
}

/* The new pod's share is (1 - exp(-t/T)) / 2, which is 1 / 2e on average over the first T. Each second takes
 * the share of its end, which adds half a second's worth. */
ON_BOTH_ENGINES(long_connections_fill_a_new_pod_slowly)
{
    g_autoptr(Curve) load = curve_constant(1000);
    for (Balance balance = BALANCE_RANDOM; balance <= BALANCE_LEAST_REQUEST; balance++) {
        ServerModel model = bench_exact_model(load, 0.0001);
        model.balance = balance;
        model.connection_lifetime_s = 100;
        g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 1, 1);
        const TrafficPod pod = add_pod_at(traffic, 1);
        const double wanted = 100000 / (2 * G_E) + 250 * (1 - 1 / G_E);
        BY_CHANCE(completed_in(traffic, pod, 1, 101), wanted, sqrt(wanted));
        traffic_remove_pod(traffic, 0);
        WITHIN(completed_in(traffic, pod, 102, 103), 1000, 1);
    }
}

/* 600 jobs of 1 s wait 100 s for four pods, and then take 1 to 150 s. */
ON_BOTH_ENGINES(a_backlog_waits_for_pods)
{
    g_autoptr(Curve) load = curve_burst(10 * SECOND_MS, 600);
    const ServerModel model = bench_exact_jobs(load, 1);
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 0, 1);
    EXACTLY(bench_totals_at(traffic, 110).waiting, 600);
    for (int i = 0; i < 4; i++) {
        add_pod_at(traffic, 110);
    }
    EXACTLY(completed_in(traffic, 2, 150, 160), 10);
    const TrafficTotals totals = bench_totals_at(traffic, 261);
    EXACTLY(totals.latency_sum_s, 600 * 175.5);
    EXACTLY(totals.unfinished, 0);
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

Test(requests, the_traffic_does_not_depend_on_the_pods)
{
    g_autoptr(Curve) load = rate_until(50, 100);
    const ServerModel model = bench_model(load);
    g_autoptr(Traffic) few = bench_traffic(TRAFFIC_REQUESTS, &model, 0, 1);
    g_autoptr(Traffic) many = bench_traffic(TRAFFIC_REQUESTS, &model, 0, 1);
    add_pod_at(few, 0);
    for (int i = 0; i < 7; i++) {
        add_pod_at(many, i * 2.9);
    }
    const TrafficTotals one = bench_totals_at(few, 200), other = bench_totals_at(many, 200);
    EXACTLY(one.requests, other.requests);
    EXACTLY(one.cpu_s, other.cpu_s);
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
