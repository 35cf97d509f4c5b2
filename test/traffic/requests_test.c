/* The expected values are queueing formulas, named at each test, or arithmetic done on paper. */
#include <criterion/criterion.h>

#include "models/traffic/requests/fifo.h"
#include "test/traffic/engine_checks.h"

#define EXACTLY(value, wanted) NEAR(value, wanted, 1e-9)

static Traffic *on_pods(const Service *service, int pods, TrafficPodState state)
{
    return bench_traffic_on(TRAFFIC_REQUESTS, service, pods, state);
}

static BenchFigures follow(const Service *service, int pods, int32_t cores, double duration_s)
{
    g_autoptr(Traffic) traffic = on_pods(service, pods, bench_pod(cores));
    return bench_figures(traffic, duration_s);
}

/* Time in M/M/1 is exponential with rate mu - lambda. Little's law gives the integral. */
Test(requests, m_m_1)
{
    g_autoptr(Curve) load = curve_constant(70);
    const Service service = bench_service(load);
    g_autoptr(Traffic) traffic = on_pods(&service, 1, bench_pod(1));
    const BenchFigures figures = bench_figures(traffic, 20000);
    NEAR(figures.mean_s, 1 / 30.0, 0.02);
    NEAR(figures.p50_s, -log(0.5) / 30, 0.02);
    NEAR(figures.p99_s, -log(0.01) / 30, 0.04);
    const TrafficTotals totals = traffic_totals(traffic);
    NEAR(totals.cpu_s, 0.7 * 20000, 0.005);
    NEAR(totals.inflight_s, totals.latency_sum_s, 1e-4);
}

/* Erlang C(4, 3.2) = 0.5964, whether the servers are cores or pods that share a backlog. */
Test(requests, m_m_c)
{
    g_autoptr(Curve) load = curve_constant(320);
    Service service = bench_service(load);
    NEAR(follow(&service, 1, 4, 5000).mean_s, 0.01 + 0.5964 / 80, 0.03);
    service.kind = SERVICE_QUEUE;
    service.workers = 1;
    NEAR(follow(&service, 4, 1, 5000).mean_s, 0.01 + 0.5964 / 80, 0.03);
}

/* Pollaczek-Khinchine: the mean wait is S x rho x (1 + cv^2) / (2 x (1 - rho)). */
Test(requests, m_g_1)
{
    g_autoptr(Curve) load = curve_constant(60);
    Service service = bench_service(load);
    service.cpu_per_request = bench_fixed(0.01);
    NEAR(follow(&service, 1, 1, 10000).mean_s, 0.0175, 0.02);
    service.cpu_per_request = (Dist){DIST_LOGNORMAL, 0.01, 2};
    NEAR(follow(&service, 1, 1, 40000).mean_s, 0.0475, 0.05);
}

/* Under processor sharing the mean is S / (1 - rho) for any distribution. */
Test(requests, a_cap_is_shared_by_the_requests_on_cores)
{
    g_autoptr(Curve) load = curve_constant(30);
    Service service = bench_service(load);
    service.cpu_per_request = bench_fixed(0.01);
    TrafficPodState state = bench_pod(1000);
    state.cap_cores = 0.5;
    g_autoptr(Traffic) traffic = on_pods(&service, 1, state);
    NEAR(bench_figures(traffic, 20000).mean_s, 0.02 / 0.4, 0.02);
    const TrafficTotals totals = traffic_totals(traffic);
    NEAR(totals.throttled_s, totals.latency_sum_s - totals.cpu_s, 1e-3);
}

/* M/M/1/5 at rho = 1.2, and Erlang B(10, 8) = 0.1217. */
Test(requests, losses)
{
    g_autoptr(Curve) load = curve_constant(120);
    Service service = bench_service(load);
    service.max_waiting = 4;
    NEAR(follow(&service, 1, 1, 5000).failed_share, 0.2 * pow(1.2, 5) / (pow(1.2, 6) - 1), 0.02);
    service.load_scale = 80 / 120.0;
    service.max_waiting = 0;
    service.workers = 10;
    service.cpu_per_request = bench_fixed(0);
    service.wait_per_request = bench_exponential(0.1);
    NEAR(follow(&service, 1, 1, 10000).failed_share, 0.1217, 0.02);
}

/* Barrer's M/M/1 with a fixed patience T loses (1 - rho) rho e / (1 - rho^2 e), e = exp(-mu (1 - rho) T). */
Test(requests, callers_give_up)
{
    g_autoptr(Curve) load = curve_constant(90);
    Service service = bench_service(load);
    service.timeout_s = 0.05;
    NEAR(follow(&service, 1, 1, 10000).failed_share, 0.1 * 0.9 * exp(-0.5) / (1 - 0.81 * exp(-0.5)), 0.02);
}

/* Mitzenmacher: with two choices among many pods, the mean is S x the sum of rho^(2^i - 2) from i = 1. */
Test(requests, least_request)
{
    g_autoptr(Curve) load = curve_constant(16000);
    Service service = bench_service(load);
    service.balance = BALANCE_LEAST_REQUEST;
    NEAR(follow(&service, 200, 1, 60).mean_s, 0.01 * (1 + 0.64 + 0.2621 + 0.0440 + 0.0012), 0.02);
}

Test(requests, even_work_at_full_load_never_waits)
{
    g_autoptr(Curve) load = curve_constant(300);
    Service service = exact_service(load, 0.01);
    service.max_waiting = 0;
    g_autoptr(Traffic) traffic = on_pods(&service, 3, bench_pod(1));
    NEAR(bench_figures(traffic, 600).p99_s, 0.01, 1e-5);
    EXACTLY(traffic_totals(traffic).requests, 180000);
    EXACTLY(traffic_totals(traffic).failed, 0);
}

/* Ten requests of 1 s come at once. Three begin within 2.5 s. */
Test(requests, abandoned_work_costs_cpu_only_if_it_is_served)
{
    g_autoptr(Curve) load = curve_burst(1000, 10);
    for (int serves = 0; serves <= 1; serves++) {
        Service service = exact_service(load, 1);
        service.timeout_s = 2.5;
        service.serves_abandoned = serves;
        g_autoptr(Traffic) traffic = on_pods(&service, 1, bench_pod(1));
        const TrafficTotals totals = totals_at(traffic, 20);
        EXACTLY(totals.served, 3);
        EXACTLY(totals.failed_by[FAILURE_TIMED_OUT], 7);
        EXACTLY(totals.cpu_s, serves ? 10 : 3);
    }
}

/* The second request times out at 3 s and goes to a pod that has come since. */
Test(requests, a_retry_begins_at_the_time_out)
{
    g_autoptr(Curve) load = curve_burst(500, 2);
    Service service = exact_service(load, 10);
    service.timeout_s = 2.5;
    service.retries = 1;
    const TrafficPodState state = bench_pod(1);
    g_autoptr(Traffic) traffic = on_pods(&service, 1, state);
    traffic_advance(traffic, 1000);
    traffic_add_pod(traffic, &state);
    const TrafficTotals totals = totals_at(traffic, 20);
    EXACTLY(totals.served, 2);
    EXACTLY(totals.latency_sum_s, 10 + 12.5);
}

/* Half of 4 s of work is done when the pod drops to a quarter of its speed. */
Test(requests, a_change_reaches_running_requests)
{
    g_autoptr(Curve) load = curve_burst(500, 1);
    const Service service = exact_service(load, 4);
    TrafficPodState state = bench_pod(1);
    g_autoptr(Traffic) traffic = on_pods(&service, 1, state);
    traffic_advance(traffic, 2500);
    state.cap_cores = 0.5;
    state.slowdown = 2;
    state.routed = false;
    traffic_change_pod(traffic, 0, &state);
    EXACTLY(totals_at(traffic, 10).served, 0);
    cr_expect_not(traffic_pod_is_drained(traffic, 0));
    EXACTLY(totals_at(traffic, 11).latency_sum_s, 2 + 8);
    cr_expect(traffic_pod_is_drained(traffic, 0));
    EXACTLY(traffic_pod_usage(traffic, 0, 2000).cpu_s, 1.5);
    EXACTLY(traffic_pod_usage(traffic, 0, 11000).cpu_s, 2 + 4);
}

Test(requests, a_dead_pod_fails_requests_and_gives_messages_back)
{
    g_autoptr(Curve) load = curve_burst(1000, 2);
    for (ServiceKind kind = SERVICE_HTTP; kind <= SERVICE_QUEUE; kind++) {
        Service service = exact_service(load, 5);
        service.kind = kind;
        const TrafficPodState state = bench_pod(1);
        g_autoptr(Traffic) traffic = on_pods(&service, 1, state);
        traffic_advance(traffic, 3000);
        traffic_remove_pod(traffic, 0);
        traffic_advance(traffic, 4000);
        traffic_add_pod(traffic, &state);
        const TrafficTotals totals = totals_at(traffic, 20);
        EXACTLY(totals.failed_by[FAILURE_POD_DIED], kind == SERVICE_HTTP ? 2 : 0);
        EXACTLY(totals.latency_sum_s, kind == SERVICE_HTTP ? 0 : 8 + 13);
    }
}

/* One request a second from 0.5 s; a pod comes at 20 s, when those of the last 5 s are still held. */
Test(requests, a_proxy_holds_requests_for_a_while)
{
    g_autoptr(Curve) load = curve_constant(1);
    Service service = exact_service(load, 0);
    service.hold_s = 5;
    const TrafficPodState state = bench_pod(1);
    g_autoptr(Traffic) traffic = on_pods(&service, 0, state);
    EXACTLY(totals_at(traffic, 20).waiting, 5);
    traffic_add_pod(traffic, &state);
    const TrafficTotals totals = totals_at(traffic, 30);
    EXACTLY(totals.failed_by[FAILURE_HELD_TOO_LONG], 15);
    EXACTLY(totals.latency_sum_s, 4.5 + 3.5 + 2.5 + 1.5 + 0.5);
}

/* The new pod's share is (1 - exp(-t/T)) / 2, which is 1 / 2e on average over the first T. */
Test(requests, long_connections_fill_a_new_pod_slowly)
{
    g_autoptr(Curve) load = curve_constant(1000);
    for (Balance balance = BALANCE_RANDOM; balance <= BALANCE_LEAST_REQUEST; balance++) {
        Service service = exact_service(load, 0.0001);
        service.balance = balance;
        service.connection_lifetime_s = 100;
        const TrafficPodState state = bench_pod(1);
        g_autoptr(Traffic) traffic = on_pods(&service, 1, state);
        traffic_advance(traffic, 1000);
        const TrafficPod pod = traffic_add_pod(traffic, &state);
        traffic_advance(traffic, 101000);
        NEAR(traffic_pod_usage(traffic, pod, 101000).completed, 100000 / (2 * G_E), 0.03);
    }
}

/* Little's law: 100 a second that stay for 20 s. */
Test(requests, a_run_starts_settled)
{
    g_autoptr(Curve) load = curve_constant(100);
    Service service = exact_service(load, 0);
    service.wait_per_request = bench_fixed(20);
    g_autoptr(Traffic) traffic = on_pods(&service, 2, bench_pod(1));
    NEAR(totals_at(traffic, 0).inflight, 2000, 0.001);
    const TrafficTotals totals = totals_at(traffic, 1);
    NEAR(totals.inflight, 2000, 0.001);
    EXACTLY(totals.unfinished, 100);
    EXACTLY(totals.served, 0);
}

Test(requests, the_traffic_does_not_depend_on_the_pods)
{
    const CurvePiece pieces[] = {{0, 50, 0}, {100, 0, 0}};
    g_autoptr(Curve) load = curve_pieces(pieces, 2);
    const Service service = bench_service(load);
    g_autoptr(Traffic) few = on_pods(&service, 1, bench_pod(1));
    g_autoptr(Traffic) many = on_pods(&service, 7, bench_pod(1));
    const TrafficPodState state = bench_pod(2);
    traffic_advance(many, 20300);
    traffic_add_pod(many, &state);
    const TrafficTotals early[] = {totals_at(few, 30), totals_at(many, 30)};
    EXACTLY(early[0].requests, early[1].requests);
    /* Only the few requests from before time 0 differ; other draws would put the sums 2% apart. */
    NEAR(totals_at(few, 200).cpu_s, totals_at(many, 200).cpu_s, 0.002);
}

Test(requests, an_endless_line_stays_small_and_keeps_its_ages)
{
    Fifo line = {0};
    WorkSource spare = {.random = random_stream(1)};
    const int count = 2000000;
    for (int i = 0; i < count; i++) {
        fifo_push(&line, &(Request){.arrived_s = i, .entered_s = i});
    }
    cr_expect_lt(line.entries, 40000);
    double worst = 0;
    for (int i = 0; i < count; i++) {
        worst = fmax(worst, fabs(fifo_pop(&line, &spare).arrived_s - i) / (i + 1));
    }
    cr_expect_leq(worst, 1 / 4096.0);
    cr_expect_eq(line.entries, 0);
    fifo_free(&line);
}

/* A backlog builds up behind too few pods, whose workers outnumber their cores. */
Test(requests, the_engines_agree_on_a_queue)
{
    const CurvePiece pieces[] = {{0, 100, 0}, {60, 500, 0}, {180, 100, 0}};
    g_autoptr(Curve) load = curve_pieces(pieces, 3);
    Service service = bench_service(load);
    service.kind = SERVICE_QUEUE;
    service.workers = 4;
    service.timeout_s = INFINITY;
    g_autoptr(Traffic) flow = bench_traffic(&service, 3, bench_pod(1));
    g_autoptr(Traffic) requests = on_pods(&service, 3, bench_pod(1));
    NEAR(totals_at(requests, 180).waiting, totals_at(flow, 180).waiting, 0.03);
    NEAR(traffic_pod_load(requests, 0).busy_workers, traffic_pod_load(flow, 0).busy_workers, 0.01);
    NEAR(bench_figures(requests, 400).p95_s, bench_figures(flow, 400).p95_s, 0.05);
    NEAR(traffic_totals(requests).busy_worker_s, traffic_totals(flow).busy_worker_s, 0.05);
}
