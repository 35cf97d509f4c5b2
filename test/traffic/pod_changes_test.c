/* What requests and messages meet when pods come, change and go. The expected values are arithmetic done on
 * paper. Even arrivals begin half a gap after time 0. */
#include "test/traffic/checks.h"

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
