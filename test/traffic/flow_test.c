/* The expected values are queueing formulas, named at each test, or arithmetic done on paper. */
#include <criterion/criterion.h>
#include <gsl/gsl_statistics_double.h>

#include "test/traffic/engine_checks.h"

#define EXACTLY 1e-9

static Service job_service(const Curve *load, double cpu_s)
{
    Service service = exact_service(load, cpu_s);
    service.kind = SERVICE_QUEUE;
    service.workers = 1;
    service.timeout_s = INFINITY;
    return service;
}

static double completed_in(Traffic *traffic, TrafficPod pod, int64_t second)
{
    traffic_advance(traffic, (second + 1) * SECOND_MS);
    return traffic_pod_usage(traffic, pod, (second + 1) * SECOND_MS).completed -
           traffic_pod_usage(traffic, pod, second * SECOND_MS).completed;
}

/* Time in M/M/1 is exponential with rate mu - lambda, from the first seconds on. */
Test(flow, m_m_1_starts_settled)
{
    const double rates[] = {1, 50, 80, 98};
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        g_autoptr(Curve) load = curve_constant(rates[i]);
        const Service service = bench_service(load);
        const BenchFigures figures = bench_flow(&service, 1, 1, 5);
        NEAR(figures.mean_s, 1 / (100 - rates[i]), 0.01);
        NEAR(figures.p50_s, -log(0.5) / (100 - rates[i]), 0.03);
        NEAR(figures.p95_s, -log(0.05) / (100 - rates[i]), 0.03);
        NEAR(figures.p99_s, -log(0.01) / (100 - rates[i]), 0.03);
        NEAR(figures.failed_share, 0, 0);
    }
}

/* Little's law: 4 are in M/M/1 at a load of 0.8. */
Test(flow, requests_from_before_the_start_are_in_flight_but_not_counted)
{
    g_autoptr(Curve) load = curve_constant(160);
    const Service service = bench_service(load);
    g_autoptr(Traffic) traffic = bench_traffic(&service, 2, bench_pod(1));
    NEAR(traffic_totals(traffic).inflight, 8, EXACTLY);
    NEAR(traffic_totals(traffic).unfinished, 0, 0);
    NEAR(traffic_pod_load(traffic, 1).inflight, 4, EXACTLY);
    const TrafficTotals totals = totals_at(traffic, 60);
    NEAR(totals.requests, 9600, EXACTLY);
    NEAR(totals.inflight_s, 480, 0.005);
    NEAR(totals.waiting, 6.4, 0.005);
}

/* Erlang C(4, 3.2) = 0.5964. */
Test(flow, m_m_c)
{
    g_autoptr(Curve) load = curve_constant(320);
    const Service service = bench_service(load);
    NEAR(bench_flow(&service, 1, 4, 60).mean_s, 0.01 + 0.5964 / 80, 0.005);
}

/* Pollaczek-Khinchine: the mean wait is S x rho x (1 + cv^2) / (2 x (1 - rho)). */
Test(flow, m_g_1)
{
    g_autoptr(Curve) load = curve_constant(60);
    Service service = bench_service(load);
    service.cpu_per_request = bench_fixed(0.01);
    NEAR(bench_flow(&service, 1, 1, 60).mean_s, 0.0175, 0.005);
    service.cpu_per_request = (Dist){DIST_LOGNORMAL, 0.01, 2};
    NEAR(bench_flow(&service, 1, 1, 60).mean_s, 0.0475, 0.005);
}

/* Alone in the pod, a request's quantiles are its cost's: a lognormal's p95 is median x exp(1.645 sigma). */
Test(flow, an_idle_pod_shows_the_cost)
{
    g_autoptr(Curve) load = curve_constant(0.1);
    Service service = bench_service(load);
    service.cpu_per_request = (Dist){DIST_LOGNORMAL, 0.01, 2};
    service.wait_per_request = bench_fixed(0.02);
    const BenchFigures figures = bench_flow(&service, 1, 4, 60);
    NEAR(figures.p50_s, 0.02 + 0.01 / sqrt(5), 0.02);
    NEAR(figures.p95_s, 0.02 + 0.01 / sqrt(5) * exp(1.645 * sqrt(log(5))), 0.02);
}

/* M/M/1/5 at a load of 1.2; Erlang B(10, 8) = 0.1217. */
Test(flow, waiting_places)
{
    g_autoptr(Curve) load = curve_constant(120);
    Service service = bench_service(load);
    service.max_waiting = 4;
    NEAR(bench_flow(&service, 1, 1, 600).failed_share, 0.2 * pow(1.2, 5) / (pow(1.2, 6) - 1), 0.005);
    service.load_scale = 80.0 / 120;
    service.max_waiting = 0;
    service.workers = 10;
    service.cpu_per_request = bench_fixed(1e-6);
    service.wait_per_request = bench_exponential(0.1);
    NEAR(bench_flow(&service, 1, 1, 600).failed_share, 0.1217, 0.005);
}

/* A birth-death chain with rates 100, 150, 150, ... and 100 arrivals holds 3 x 3 / 4 requests. */
Test(flow, a_cap_between_whole_cores)
{
    g_autoptr(Curve) load = curve_constant(100);
    const Service service = bench_service(load);
    TrafficPodState state = bench_pod(2);
    state.cap_cores = 1.5;
    g_autoptr(Traffic) traffic = bench_traffic(&service, 1, state);
    NEAR(bench_figures(traffic, 60).mean_s, 0.0225, 0.005);
    cr_expect(traffic_totals(traffic).throttled_s > 0);
}

Test(flow, even_arrivals_of_a_fixed_cost_are_exact)
{
    g_autoptr(Curve) load = curve_constant(7740);
    Service service = exact_service(load, 0.001);
    service.wait_per_request = bench_fixed(0.2);
    g_autoptr(Traffic) traffic = bench_traffic(&service, 10, bench_pod(1));
    const BenchFigures figures = bench_figures(traffic, 60);
    NEAR(figures.p50_s, 0.201, EXACTLY);
    NEAR(figures.p99_s, 0.201, EXACTLY);
    NEAR(traffic_totals(traffic).inflight, 7740 * 0.201, EXACTLY);
    NEAR(traffic_totals(traffic).throttled_s, 0, 0);
    const TrafficUsage used = traffic_pod_usage(traffic, 3, 15 * SECOND_MS);
    NEAR(used.cpu_s, 15 * 0.774, EXACTLY);
    NEAR(traffic_blur_usage(traffic, 3, used, 15).cpu_s, used.cpu_s, 0);
}

Test(flow, a_cap_and_a_slowdown_limit_what_is_served)
{
    g_autoptr(Curve) load = curve_constant(800);
    Service service = exact_service(load, 0.001);
    service.max_waiting = 20;
    TrafficPodState state = bench_pod(1);
    state.cap_cores = 0.5;
    g_autoptr(Traffic) traffic = bench_traffic(&service, 1, state);
    NEAR(completed_in(traffic, 0, 9), 500, EXACTLY);
    NEAR(traffic_totals(traffic).cpu_s, 5, EXACTLY);
    NEAR(traffic_totals(traffic).throttled_s, 5, EXACTLY);
    NEAR(traffic_totals(traffic).failed_by[FAILURE_NO_WAITING_PLACE], 3000 - 20, EXACTLY);
    NEAR(traffic_pod_load(traffic, 0).wanted_cores, 0.8, EXACTLY);
    state.slowdown = 2;
    traffic_change_pod(traffic, 0, &state);
    NEAR(completed_in(traffic, 0, 20), 250, EXACTLY);
}

Test(flow, workers_that_wait_for_io_run_out)
{
    g_autoptr(Curve) load = curve_constant(100);
    Service service = exact_service(load, 0.001);
    service.wait_per_request = bench_fixed(0.199);
    service.workers = 10;
    g_autoptr(Traffic) traffic = bench_traffic(&service, 1, bench_pod(4));
    NEAR(completed_in(traffic, 0, 9), 50, EXACTLY);
    NEAR(traffic_pod_load(traffic, 0).busy_workers, 10, EXACTLY);
    NEAR(traffic_pod_load(traffic, 0).delay_s, 10, EXACTLY);
    NEAR(traffic_totals(traffic).cpu_s, 0.5, EXACTLY);
}

/* At twice the capacity, who arrives at t waits t: the first to time out arrives at 30 s and fails at 60 s.
 */
Test(flow, overload_fills_the_line_and_then_times_out)
{
    g_autoptr(Curve) load = curve_constant(200);
    const Service service = exact_service(load, 0.01);
    g_autoptr(Traffic) traffic = bench_traffic(&service, 1, bench_pod(1));
    const BenchFigures early = bench_figures(traffic, 60);
    NEAR(early.failed_share, 0, 0);
    NEAR(early.p50_s, 15, 0.01);
    NEAR(bench_figures(traffic, 600).p50_s, 30.01, 0.001);
    NEAR(traffic_totals(traffic).failed_by[FAILURE_TIMED_OUT], 540 * 100, EXACTLY);
    NEAR(traffic_totals(traffic).waiting, 200 * 30, EXACTLY);
}

Test(flow, serving_abandoned_requests_ends_in_collapse)
{
    g_autoptr(Curve) load = curve_constant(200);
    Service service = exact_service(load, 0.01);
    service.serves_abandoned = true;
    g_autoptr(Traffic) traffic = bench_traffic(&service, 1, bench_pod(1));
    const TrafficTotals totals = totals_at(traffic, 600);
    NEAR(totals.served, 60 * 100, 0.001);
    NEAR(totals.cpu_s, 600, EXACTLY);
    NEAR(traffic_pod_load(traffic, 0).delay_s, 600, EXACTLY);
}

/* 50 at once, 10 ms each: latencies of 10 to 500 ms. */
Test(flow, a_burst_is_worked_off_at_full_speed)
{
    g_autoptr(Curve) load = curve_burst(10400, 50);
    Service service = exact_service(load, 0.01);
    NEAR(bench_flow(&service, 1, 1, 20).mean_s, 0.255, 0.025);
    NEAR(bench_flow(&service, 1, 1, 20).p95_s, 0.48, 0.025);
    service.max_waiting = 9;
    NEAR(bench_flow(&service, 1, 1, 20).failed_share, 0.8, EXACTLY);
    service.load_scale = 0.02;
    NEAR(bench_flow(&service, 1, 1, 20).p99_s, 0.01, EXACTLY);
}

/* By Little's law the integral is the sum of the latencies: 10 ms for one request, and 10 ms x (1 + ... + 50)
 * for 50. */
Test(flow, a_burst_that_ends_within_a_step_was_in_flight)
{
    const double cases[][2] = {{1, 0.01}, {50, 12.75}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Curve) load = curve_burst(5 * SECOND_MS, cases[i][0]);
        const Service service = exact_service(load, 0.01);
        g_autoptr(Traffic) traffic = bench_traffic(&service, 1, bench_pod(1));
        NEAR(totals_at(traffic, 10).inflight_s, cases[i][1], 0.03);
    }
}

Test(flow, changes_take_effect_within_a_second)
{
    g_autoptr(Curve) load = curve_constant(100);
    const Service service = exact_service(load, 0.001);
    g_autoptr(Traffic) traffic = bench_traffic(&service, 0, bench_pod(1));
    TrafficPodState state = bench_pod(1);
    state.listening = false;
    traffic_advance(traffic, 2250);
    const TrafficPod pod = traffic_add_pod(traffic, &state);
    traffic_advance(traffic, 3600);
    state.listening = true;
    traffic_change_pod(traffic, pod, &state);
    const TrafficTotals totals = totals_at(traffic, 10);
    NEAR(totals.failed_by[FAILURE_NO_READY_POD], 225, EXACTLY);
    NEAR(totals.failed_by[FAILURE_NOT_LISTENING], 135, EXACTLY);
    NEAR(traffic_pod_usage(traffic, pod, 3 * SECOND_MS).completed, 0, 0);
    NEAR(traffic_pod_usage(traffic, pod, 10 * SECOND_MS).completed, 640 - 0.1, EXACTLY);
}

Test(flow, a_pod_keeps_its_history_when_it_becomes_like_others)
{
    g_autoptr(Curve) load = curve_constant(600);
    const Service service = exact_service(load, 0.001);
    const TrafficPodState state = bench_pod(1);
    g_autoptr(Traffic) traffic = bench_traffic(&service, 2, state);
    traffic_advance(traffic, 100 * SECOND_MS);
    const TrafficPod pod = traffic_add_pod(traffic, &state);
    traffic_advance(traffic, 130 * SECOND_MS);
    for (int64_t at_s = 70; at_s <= 130; at_s++) {
        const double since_s = (double)MAX(0, at_s - 100);
        NEAR(traffic_pod_usage(traffic, pod, at_s * SECOND_MS).cpu_s, 0.2 * since_s, 0.002);
        NEAR(traffic_pod_usage(traffic, 0, at_s * SECOND_MS).cpu_s, 0.3 * (double)at_s - 0.1 * since_s, 1e-5);
    }
}

/* Each pod has 10 requests of 20 s under way, evenly far along. */
Test(flow, a_pod_drains_or_dies)
{
    g_autoptr(Curve) load = curve_constant(1.5);
    Service service = exact_service(load, 1e-6);
    service.wait_per_request = bench_fixed(20);
    TrafficPodState state = bench_pod(1);
    g_autoptr(Traffic) traffic = bench_traffic(&service, 3, state);
    traffic_advance(traffic, 100 * SECOND_MS);
    state.routed = false;
    traffic_change_pod(traffic, 0, &state);
    traffic_change_pod(traffic, 1, &state);
    traffic_advance(traffic, 115 * SECOND_MS);
    cr_expect(!traffic_pod_is_drained(traffic, 0));
    traffic_remove_pod(traffic, 0);
    NEAR(traffic_totals(traffic).failed_by[FAILURE_POD_DIED], 2.5, 0.001);
    traffic_advance(traffic, 121 * SECOND_MS);
    cr_expect(traffic_pod_is_drained(traffic, 1));
    traffic_remove_pod(traffic, 1);
    NEAR(traffic_totals(traffic).failed, 2.5, 0.001);
}

/* Of two random pods among four, one is the new one half the time. */
Test(flow, least_request_favours_an_empty_pod)
{
    g_autoptr(Curve) load = curve_constant(360);
    Service service = bench_service(load);
    service.balance = BALANCE_LEAST_REQUEST;
    g_autoptr(Traffic) traffic = bench_traffic(&service, 3, bench_pod(1));
    traffic_advance(traffic, 100 * SECOND_MS);
    const TrafficPodState state = bench_pod(4);
    NEAR(completed_in(traffic, traffic_add_pod(traffic, &state), 102), 180, 0.01);
}

/* A new pod's share nears its due as 1 - exp(-t / lifetime). */
Test(flow, long_connections_fill_a_new_pod_slowly)
{
    g_autoptr(Curve) load = curve_constant(200);
    Service service = exact_service(load, 0.001);
    service.connection_lifetime_s = 120;
    const TrafficPodState state = bench_pod(1);
    g_autoptr(Traffic) traffic = bench_traffic(&service, 1, state);
    traffic_advance(traffic, 100 * SECOND_MS);
    const TrafficPod pod = traffic_add_pod(traffic, &state);
    NEAR(completed_in(traffic, pod, 219), 100 * (1 - exp(-1)), 0.01);
    traffic_remove_pod(traffic, 0);
    NEAR(completed_in(traffic, pod, 221), 200, 0.001);
}

/* Half of all tries meet the pod that does not listen: an eighth of the requests meet it three times. */
Test(flow, retries_get_past_a_bad_pod)
{
    g_autoptr(Curve) load = curve_constant(100);
    Service service = bench_service(load);
    service.retries = 2;
    g_autoptr(Traffic) traffic = bench_traffic(&service, 1, bench_pod(4));
    TrafficPodState deaf = bench_pod(4);
    deaf.listening = false;
    traffic_add_pod(traffic, &deaf);
    NEAR(bench_figures(traffic, 600).failed_share, 0.125, 0.001);
}

/* Capacity is 100 of 200 x (1 + p) tries, so p = 1 - 0.5 / (1 + p), and p^2 = 1/2 of the requests fail. Of
 * those served, p / (1 + p) = 41% are on their second try. */
Test(flow, retries_add_latency_and_no_capacity)
{
    g_autoptr(Curve) load = curve_constant(200);
    Service service = exact_service(load, 0.01);
    service.timeout_s = 5;
    service.retries = 1;
    const BenchFigures figures = bench_flow(&service, 1, 1, 3600);
    NEAR(figures.failed_share, 0.5, 0.02);
    NEAR(figures.mean_s, 5 + 5 * (M_SQRT2 - 1), 0.05);
    NEAR(figures.p95_s, 10, 0.02);
}

/* No pod until 100 s: those of the last 20 s are still held, and have waited 10 s on average. */
Test(flow, a_proxy_holds_requests_for_a_while)
{
    const CurvePiece pieces[] = {{0, 1, 0}, {100, 0, 0}};
    g_autoptr(Curve) load = curve_pieces(pieces, 2);
    Service service = exact_service(load, 0.001);
    service.hold_s = 20;
    service.timeout_s = 5;
    const TrafficPodState state = bench_pod(1);
    g_autoptr(Traffic) traffic = bench_traffic(&service, 0, state);
    NEAR(totals_at(traffic, 100).waiting, 20, EXACTLY);
    traffic_add_pod(traffic, &state);
    NEAR(bench_figures(traffic, 110).mean_s, 10, 0.005);
    NEAR(traffic_totals(traffic).served, 20, EXACTLY);
    NEAR(traffic_totals(traffic).failed_by[FAILURE_HELD_TOO_LONG], 80, EXACTLY);
}

/* Pods that pull from one backlog are one M/M/c queue: Erlang C(4, 3.2) = 0.5964. */
Test(flow, a_backlog_pools_its_pods)
{
    g_autoptr(Curve) load = curve_constant(3.2);
    Service service = job_service(load, 1);
    service.arrivals = ARRIVALS_POISSON;
    service.cpu_per_request = bench_exponential(1);
    NEAR(bench_flow(&service, 4, 4, 600).mean_s, 1 + 0.5964 / 0.8, 0.01);
}

/* 600 jobs of 1 s wait 100 s for four pods, and then 1 to 150 s. */
Test(flow, a_backlog_waits_for_pods)
{
    g_autoptr(Curve) load = curve_burst(10 * SECOND_MS, 600);
    const Service service = job_service(load, 1);
    const TrafficPodState state = bench_pod(4);
    g_autoptr(Traffic) traffic = bench_traffic(&service, 0, state);
    NEAR(totals_at(traffic, 110).waiting, 600, EXACTLY);
    for (int i = 0; i < 4; i++) {
        traffic_add_pod(traffic, &state);
    }
    NEAR(completed_in(traffic, 2, 150), 1, EXACTLY);
    NEAR(bench_figures(traffic, 261).mean_s, 175.5, 0.005);
    NEAR(traffic_totals(traffic).served, 600, EXACTLY);
    NEAR(traffic_totals(traffic).unfinished, 0, 0);
}

Test(flow, the_messages_of_a_dead_pod_go_back)
{
    g_autoptr(Curve) load = curve_burst(SECOND_MS, 20);
    const Service service = job_service(load, 10);
    g_autoptr(Traffic) traffic = bench_traffic(&service, 2, bench_pod(1));
    const double waiting = totals_at(traffic, 5).waiting;
    traffic_remove_pod(traffic, 0);
    NEAR(traffic_totals(traffic).waiting, waiting + 1, EXACTLY);
    NEAR(totals_at(traffic, 300).served, 20, EXACTLY);
}

/* A line of many thousand seconds is kept coarsely. At twice the capacity, waits are even up to half the
 * time. */
Test(flow, an_old_backlog_keeps_its_ages)
{
    g_autoptr(Curve) load = curve_constant(2);
    const Service service = job_service(load, 1);
    NEAR(bench_flow(&service, 1, 1, 100000).p95_s, 47500, 0.01);
}

/* A compound Poisson sum of n costs has the variance n x E[cost^2]. */
Test(flow, counting_noise_has_the_size_of_poisson_arrivals)
{
    enum {
        DRAWS = 20000
    };
    const Service service = bench_service(NULL);
    g_autoptr(Traffic) traffic = bench_traffic(&service, 1, bench_pod(1));
    g_autofree double *cpu_s = g_new(double, DRAWS);
    g_autofree double *counts = g_new(double, DRAWS);
    const double sizes[] = {2, 20, 600};
    for (size_t size = 0; size < G_N_ELEMENTS(sizes); size++) {
        const double count = sizes[size];
        for (size_t i = 0; i < DRAWS; i++) {
            cpu_s[i] = traffic_blur_usage(traffic, 0, (TrafficUsage){count * 0.01, count}, 15).cpu_s;
            counts[i] = traffic_blur_count(traffic, count);
        }
        NEAR(gsl_stats_mean(cpu_s, 1, DRAWS), count * 0.01, 0.02);
        NEAR(gsl_stats_variance(cpu_s, 1, DRAWS), count * 2e-4, 0.05);
        NEAR(gsl_stats_mean(counts, 1, DRAWS), count, 0.02);
        NEAR(gsl_stats_variance(counts, 1, DRAWS), count, 0.05);
    }
    NEAR(traffic_blur_usage(traffic, 0, (TrafficUsage){15, 1500}, 15).cpu_s, 15, 0); /* a full pod */
    NEAR(traffic_blur_gauge(traffic, 600), 600, 0);                                  /* nothing arrives */
}

Test(flow, the_offered_rate_is_what_arrives)
{
    g_autoptr(Curve) load = curve_noise(0.3, 10, 0);
    Service service = bench_service(load);
    service.load_scale = 40;
    const TrafficSetup setup = {.seed = 7, .workload = "shop"};
    g_autoptr(Traffic) traffic = traffic_new(TRAFFIC_FLOW, &service, &setup);
    double offered = 0;
    for (TimeMs at_ms = 500; at_ms < 300 * SECOND_MS; at_ms += SECOND_MS) {
        offered += traffic_offered_rps(&service, &setup, at_ms);
    }
    NEAR(totals_at(traffic, 300).requests, offered, EXACTLY);
}
