/* Steady loads against the formulas of queueing theory, which are named at each test. */
#include "test/traffic/checks.h"

static BenchEstimates estimate(TrafficEngine engine, const ServerModel *model, int pods, int32_t cores,
                               double duration_s)
{
    g_autoptr(Traffic) traffic = bench_traffic(engine, model, pods, cores);
    return bench_estimate(traffic, duration_s);
}

/* Otherwise the test of flow would only repeat the other. */
static BenchEstimates looked_up(TrafficEngine engine, const ServerModel *model, int pods, int32_t cores,
                                double duration_s)
{
    const BenchEstimates estimates = estimate(engine, model, pods, cores, duration_s);
    EXACTLY(estimates.looked_up, engine == TRAFFIC_FLOW);
    return estimates;
}

/* Time in M/M/1 is exponential with rate mu - lambda. Little's law gives what is in flight. */
ON_BOTH_ENGINES(m_m_1)
{
    const double rates[] = {15, 50, 75};
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        g_autoptr(Curve) load = curve_constant(2 * rates[i]);
        const ServerModel model = bench_model(load);
        const BenchEstimates run = looked_up(engine, &model, 2, 1, 4000);
        const double mean_s = 1 / (100 - rates[i]);
        AGREES(run.of[BENCH_MEAN_S], mean_s);
        AGREES(run.of[BENCH_P50_S], -log(0.5) * mean_s);
        AGREES(run.of[BENCH_P95_S], -log(0.05) * mean_s);
        AGREES(run.of[BENCH_INFLIGHT], 2 * rates[i] * mean_s);
        AGREES(run.of[BENCH_SERVED_RPS], 2 * rates[i]);
        WITHIN(run.of[BENCH_CORES].mean, rates[i] / 50, SIGMAS * run.of[BENCH_CORES].error + 1e-9);
    }
}

/* Erlang C(4, 3.2) = 0.5964, whether the servers are cores or pods that share a backlog. */
ON_BOTH_ENGINES(m_m_c)
{
    g_autoptr(Curve) load = curve_constant(320);
    ServerModel model = bench_model(load);
    AGREES(looked_up(engine, &model, 1, 4, 2000).of[BENCH_MEAN_S], 0.01 + 0.5964 / 80);
    model.kind = SERVER_QUEUE;
    model.workers = 1;
    AGREES(looked_up(engine, &model, 4, 1, 2000).of[BENCH_MEAN_S], 0.01 + 0.5964 / 80);
}

/* Pollaczek-Khinchine: the mean wait is S x rho x (1 + cv^2) / (2 x (1 - rho)). */
ON_BOTH_ENGINES(m_g_1)
{
    g_autoptr(Curve) load = curve_constant(60);
    ServerModel model = bench_model(load);
    model.cpu_per_request = bench_fixed(0.01);
    AGREES(looked_up(engine, &model, 1, 1, 4000).of[BENCH_MEAN_S], 0.0175);
    model.cpu_per_request = (Dist){DIST_LOGNORMAL, 0.01, 1.5};
    AGREES(looked_up(engine, &model, 1, 1, 20000).of[BENCH_MEAN_S], 0.034375);
}

/* Under processor sharing the mean is S / (1 - rho) for any distribution. */
ON_BOTH_ENGINES(processor_sharing)
{
    g_autoptr(Curve) load = curve_constant(60);
    ServerModel model = bench_model(load);
    model.shares_cores = true;
    model.cpu_per_request = bench_fixed(0.01);
    AGREES(looked_up(engine, &model, 1, 1, 4000).of[BENCH_MEAN_S], 0.025);
    model.cpu_per_request = (Dist){DIST_LOGNORMAL, 0.01, 2};
    AGREES(looked_up(engine, &model, 1, 1, 4000).of[BENCH_MEAN_S], 0.025);
}

/* A birth-death chain with rates 100, 150, 150, ... and 100 arrivals holds 9/4 requests. */
ON_BOTH_ENGINES(a_node_grants_a_fraction_of_a_core)
{
    g_autoptr(Curve) load = curve_constant(100);
    const ServerModel model = bench_model(load);
    TrafficPodState pod = capacity_unlimited_pod(2);
    pod.node_cores = 1.5;
    g_autoptr(Traffic) traffic = bench_traffic_with(bench_setup(1), engine, &model, 1, pod);
    AGREES(bench_estimate(traffic, 4000).of[BENCH_MEAN_S], 0.0225);
}

/* Without a queue, the quantiles are the cost's: a lognormal's p95 is its median x exp(1.645 sigma). */
ON_BOTH_ENGINES(a_pod_with_cores_to_spare_shows_the_cost)
{
    g_autoptr(Curve) load = curve_constant(20);
    ServerModel model = bench_model(load);
    model.cpu_per_request = (Dist){DIST_LOGNORMAL, 0.01, 2};
    model.wait_per_request = bench_fixed(0.02);
    const BenchEstimates run = looked_up(engine, &model, 1, 16, 2000);
    AGREES(run.of[BENCH_P50_S], 0.02 + 0.01 / sqrt(5));
    AGREES(run.of[BENCH_P95_S], 0.02 + 0.01 / sqrt(5) * exp(1.645 * sqrt(log(5))));
}

/* M/M/1/5 at rho = 1.2 and at 0.5, and Erlang B(10, 8) = 0.1217. */
ON_BOTH_ENGINES(waiting_places)
{
    g_autoptr(Curve) load = curve_constant(1);
    ServerModel model = bench_model(load);
    model.max_waiting = 4;
    model.load_scale = 120;
    AGREES(estimate(engine, &model, 1, 1, 2000).of[BENCH_FAILED_SHARE],
           0.2 * pow(1.2, 5) / (pow(1.2, 6) - 1));
    model.load_scale = 50;
    AGREES(estimate(engine, &model, 1, 1, 4000).of[BENCH_FAILED_SHARE], 1 / 63.0);
    model.load_scale = 80;
    model.max_waiting = 0;
    model.workers = 10;
    model.cpu_per_request = bench_fixed(1e-6);
    model.wait_per_request = bench_exponential(0.1);
    AGREES(estimate(engine, &model, 1, 10, 4000).of[BENCH_FAILED_SHARE], 0.1217);
}

/* With e = exp(-(mu - lambda) T), the share e of M/M/1 takes longer than T. If those leave at T, the share is
 * (1 - rho) e / (1 - rho e) (Barrer). */
ON_BOTH_ENGINES(callers_give_up)
{
    g_autoptr(Curve) load = curve_constant(70);
    ServerModel model = bench_model(load);
    model.timeout_s = 0.05;
    const double e = exp(-1.5);
    AGREES(estimate(engine, &model, 1, 1, 4000).of[BENCH_FAILED_SHARE], 0.3 * e / (1 - 0.7 * e));
    model.serves_abandoned = true;
    AGREES(estimate(engine, &model, 1, 1, 4000).of[BENCH_FAILED_SHARE], e);
}

/* In a lasting overload the queue stands at its timeout, and what is served depends only on the gaps between
 * arrivals and on their cost. It is the same with 200 waiting and with 12,000. */
Test(requests, a_long_queue_that_drops_work_serves_no_more_than_a_short_one)
{
    g_autoptr(Curve) load = curve_constant(200);
    ServerModel model = bench_model(load);
    model.cpu_per_request = bench_fixed(0.01);
    double served[2];
    for (int i = 0; i < 2; i++) {
        model.timeout_s = i == 0 ? 1 : 60;
        g_autoptr(Traffic) traffic = bench_traffic(TRAFFIC_REQUESTS, &model, 1, 1);
        const double before = bench_totals_at(traffic, 200).served;
        served[i] = bench_totals_at(traffic, 1200).served - before;
    }
    /* Two counts differ by the root of their sum, times about 2 as successes come in streaks. */
    BY_CHANCE(served[1], served[0], 2 * sqrt(served[0] + served[1]));
}

/* Mitzenmacher: with two choices among many pods, the mean is S x the sum of rho^(2^i - 2) from i = 1. That
 * is the limit, which n pods miss by about 1 / n. */
ON_BOTH_ENGINES(least_request)
{
    g_autoptr(Curve) load = curve_constant(14000);
    ServerModel model = bench_model(load);
    model.balance = BALANCE_LEAST_REQUEST;
    Estimate mean_s = looked_up(engine, &model, 200, 1, 40).of[BENCH_MEAN_S];
    mean_s.error = hypot(mean_s.error, mean_s.mean / 200);
    AGREES(mean_s, 0.01 * (1 + pow(0.7, 2) + pow(0.7, 6) + pow(0.7, 14)));
}

/* Each of two pods is E2/M/1, whose mean is S / (1 - x) for the root x = (2 rho / (2 rho + 1 - x))^2. At
 * rho = 1/2 that is (3 - sqrt 5) / 2. */
ON_BOTH_ENGINES(round_robin)
{
    g_autoptr(Curve) load = curve_constant(100);
    ServerModel model = bench_model(load);
    model.balance = BALANCE_ROUND_ROBIN;
    AGREES(looked_up(engine, &model, 2, 1, 2000).of[BENCH_MEAN_S], 0.01 / (1 - (3 - sqrt(5)) / 2));
}

/* Half of all tries meet the pod that does not listen, so n tries all do with a chance of 2^-n. */
ON_BOTH_ENGINES(retries_get_past_a_bad_pod)
{
    g_autoptr(Curve) load = curve_constant(100);
    for (int32_t retries = 0; retries <= 2; retries += 2) {
        ServerModel model = bench_model(load);
        model.retries = retries;
        g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 1, 4);
        TrafficPodState closed = capacity_unlimited_pod(4);
        closed.listening = false;
        traffic_add_pod(traffic, &closed);
        const TrafficTotals totals = bench_totals_at(traffic, 600);
        const double share = ldexp(0.5, -retries);
        BY_CHANCE(totals.failed / totals.requests, share, sqrt(share * (1 - share) / totals.requests));
    }
}

/* The machine repairman: 10 users get 10 x (1 - Erlang B(10, 10)) = 7.854 answers a second, and Little's law
 * gives their latency. It holds for any distribution of the thinking. */
ON_BOTH_ENGINES(users_wait_for_their_answer)
{
    g_autoptr(Curve) users = curve_constant(10);
    ServerModel model = bench_model(users);
    model.has_users = true;
    model.cpu_per_request = bench_exponential(0.1);
    const Dist thinks[] = {bench_exponential(1), bench_fixed(1)};
    for (size_t i = 0; i < G_N_ELEMENTS(thinks); i++) {
        model.think = thinks[i];
        const BenchEstimates run = estimate(engine, &model, 1, 1, 12000);
        AGREES(run.of[BENCH_SERVED_RPS], 7.854);
        AGREES(run.of[BENCH_MEAN_S], 10 / 7.854 - 1);
    }
}

/* A pod of M/M/1 at rho = 0.8 holds 4 requests, with a variance of 20. */
ON_BOTH_ENGINES(a_run_starts_with_its_steady_queues)
{
    g_autoptr(Curve) load = curve_constant(80 * 400);
    const ServerModel model = bench_model(load);
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 400, 1);
    const TrafficTotals totals = traffic_totals(traffic);
    const double error = hypot(sqrt(20 * 400), engine == TRAFFIC_FLOW ? BENCH_TABLE_ERROR * 1600 : 0);
    BY_CHANCE(totals.inflight, 4 * 400, error);
    BY_CHANCE(totals.waiting, 3.2 * 400, error);
    EXACTLY(totals.requests, 0);
}

/* M/M/infinity holds rate x time on average, here 1,000, though the oldest came 4,000 requests ago. With a
 * timeout of T, the share exp(-T / mean) fails. */
Test(requests, slow_requests_count_as_memory_only_while_they_last)
{
    g_autoptr(Curve) load = curve_constant(100);
    ServerModel model = bench_model(load);
    model.cpu_per_request = bench_fixed(1e-6);
    model.wait_per_request = bench_exponential(10);
    model.timeout_s = 40;
    int64_t allowance = 2000;
    TrafficSetup setup = bench_setup(1);
    setup.request_allowance = &allowance;
    g_autoptr(Traffic) traffic =
        bench_traffic_with(setup, TRAFFIC_REQUESTS, &model, 1, capacity_unlimited_pod(1));
    const BenchEstimates estimates = bench_estimate(traffic, 8000);
    cr_expect_geq(allowance, 0);
    AGREES(estimates.of[BENCH_INFLIGHT], 1000 * (1 - exp(-4)));
    AGREES(estimates.of[BENCH_FAILED_SHARE], exp(-4));
}
