/* One server that is given chosen requests: against arithmetic done on paper, against an independent
 * recursion, and its fast path against its plain one. Its quota's periods begin at time 0. */
#include "models/traffic/requests/arrivals.h"
#include "test/traffic/checks.h"

#define MS 0.001
#define NO_OVERRUN_S 1e-11

typedef struct {
    Server server;
    Outcomes outcomes;
} Bench;

/* A request's work is in milliseconds. */
static ServerModel in_ms(void)
{
    ServerModel model = bench_exact_model(NULL, MS);
    model.wait_per_request = bench_fixed(MS);
    return model;
}

static TrafficPodState limited(int32_t cores, double quota_cores, double tick_s)
{
    TrafficPodState pod = capacity_unlimited_pod(cores);
    pod.quota_cores = quota_cores;
    pod.tick_s = tick_s;
    return pod;
}

static Bench *bench_new(ServerModel model, TrafficPodState pod)
{
    Bench *bench = g_new0(Bench, 1);
    outcomes_init(&bench->outcomes, &model, 1);
    server_init(&bench->server, &model, &pod, 1, 0);
    bench->server.weight = 1;
    bench->server.quota.phase_s = 0;
    server_restart(&bench->server, 0);
    return bench;
}

static void bench_free(Bench *bench)
{
    server_clear(&bench->server);
    outcomes_clear(&bench->outcomes);
    g_free(bench);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bench, bench_free)

static Request request_of(double at_ms, float cpu_ms, float io_ms)
{
    return (Request){.arrived_s = at_ms * MS, .sent_s = at_ms * MS, .work = {cpu_ms, io_ms}, .count = 1};
}

static void offer(Bench *bench, double at_ms, float cpu_ms, float io_ms)
{
    const Request request = request_of(at_ms, cpu_ms, io_ms);
    server_offer(&bench->server, &bench->outcomes, &request, request.sent_s);
}

/* Of all requests that have been served by then. */
static double latency_sum_ms(Bench *bench, double at_ms)
{
    server_catch_up(&bench->server, &bench->outcomes, at_ms * MS);
    return bench->outcomes.totals.latency_sum_s / MS;
}

static double cpu_ms(Bench *bench, double at_ms)
{
    server_catch_up(&bench->server, &bench->outcomes, at_ms * MS);
    return bench->server.stats.cpu_s / MS;
}

#define MS_ARE(value, wanted) WITHIN(value, wanted, 1e-5)

Test(quota, a_request_that_fits_runs_at_full_speed)
{
    g_autoptr(Bench) bench = bench_new(in_ms(), limited(1, 0.2, CPU_QUOTA_TICK_S));
    offer(bench, 10, 15, 0);
    offer(bench, 185, 30, 0); /* half in each of two periods */
    MS_ARE(latency_sum_ms(bench, 1000), 15 + 30);
    cr_expect(bench->server.quota.throttled_periods == 0 && bench->server.stats.throttled_s == 0);
}

/* It runs from 10 to 35, 100 to 125 and 200 to 210 ms. An idle time saves up nothing. */
Test(quota, a_longer_request_spans_periods)
{
    g_autoptr(Bench) bench = bench_new(in_ms(), limited(1, 0.25, NO_OVERRUN_S));
    for (int round = 1; round <= 2; round++) {
        offer(bench, (round - 1) * 10000 + 10, 60, 0);
        MS_ARE(latency_sum_ms(bench, round * 10000), round * 200);
        MS_ARE(bench->server.stats.throttled_s / MS, round * (65 + 75));
        EXACTLY(bench->server.quota.throttled_periods, round * 2);
    }
}

/* Together they spend 50 ms by 25 ms. On one core, the first would be done at 30 ms. */
Test(quota, two_cores_spend_it_early)
{
    for (int32_t cores = 1; cores <= 2; cores++) {
        g_autoptr(Bench) bench = bench_new(in_ms(), limited(cores, 0.5, NO_OVERRUN_S));
        offer(bench, 0, 30, 0);
        offer(bench, 0, 30, 0);
        MS_ARE(latency_sum_ms(bench, 1000), cores == 1 ? 30 + 110 : 105 + 105);
    }
}

/* Of 25 ms, the tick at 28 ms finds 3 too many. That leaves 22 for the next period, whose tick is at 24. */
Test(quota, an_overrun_is_repaid)
{
    g_autoptr(Bench) bench = bench_new(in_ms(), limited(1, 0.25, 4 * MS));
    offer(bench, 0, 60, 0);
    MS_ARE(cpu_ms(bench, 99), 28);
    MS_ARE(cpu_ms(bench, 199), 52);
    MS_ARE(latency_sum_ms(bench, 1000), 208);
}

Test(quota, an_overrun_that_no_tick_saw_holds_up_the_next_request)
{
    g_autoptr(Bench) bench = bench_new(in_ms(), limited(1, 0.25, 4 * MS));
    offer(bench, 0, 27, 0);
    MS_ARE(latency_sum_ms(bench, 50), 27);
    offer(bench, 50, 5, 0);
    MS_ARE(latency_sum_ms(bench, 1000), 27 + 55);
    EXACTLY(bench->server.quota.throttled_periods, 1);
}

/* As nr_periods: each period with work, and one idle period after it. The last request's are still open. */
Test(quota, periods_are_counted_while_the_timer_runs)
{
    const double cases[][2] = {{100, 10}, {200, 20}, {1000, 20}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Bench) bench = bench_new(in_ms(), limited(1, 0.25, CPU_QUOTA_TICK_S));
        for (int request = 0; request <= 10; request++) {
            offer(bench, 10 + request * cases[i][0], 5, 0);
        }
        EXACTLY(bench->server.quota.periods, cases[i][1]);
    }
}

Test(quota, one_that_cannot_bind_has_no_periods)
{
    ServerModel model = in_ms();
    model.workers = 1;
    g_autoptr(Bench) bench = bench_new(model, limited(4, 1, CPU_QUOTA_TICK_S));
    offer(bench, 0, 1000, 0);
    MS_ARE(latency_sum_ms(bench, 2000), 1000);
    EXACTLY(bench->server.quota.periods, 0);
}

/* 401 periods grant 10,025 ms, which ticks round up to 10,028. The last 7 ms come at 40.1 s. Whole periods
 * are skipped only where the server is left alone for long. */
Test(quota, a_long_job_runs_at_its_pace)
{
    for (int step_ms = 70; step_ms <= 70000; step_ms *= 1000) {
        g_autoptr(Bench) bench = bench_new(in_ms(), limited(1, 0.25, CPU_QUOTA_TICK_S));
        offer(bench, 0, 10035, 0);
        for (int at_ms = step_ms; at_ms <= 70000; at_ms += step_ms) {
            cpu_ms(bench, at_ms);
        }
        MS_ARE(latency_sum_ms(bench, 70000), 40107);
        MS_ARE(cpu_ms(bench, 70000), 10035);
        MS_ARE(bench->server.stats.throttled_s / MS, 40107 - 10035);
        EXACTLY(bench->server.quota.periods, 401);
        EXACTLY(bench->server.quota.throttled_periods, 401);
    }
}

/* The second request spends the rest of 20 ms by 21 ms. The first one's I/O ends at 35 ms. */
Test(quota, the_answer_to_finished_io_waits_for_the_next_period)
{
    g_autoptr(Bench) bench = bench_new(in_ms(), limited(1, 0.2, NO_OVERRUN_S));
    offer(bench, 0, 5, 30);
    offer(bench, 6, 25, 0);
    MS_ARE(latency_sum_ms(bench, 99), 0);
    MS_ARE(latency_sum_ms(bench, 101), 100);
    MS_ARE(latency_sum_ms(bench, 1000), 100 + 104);
}

Test(quota, a_caller_gives_up_while_it_is_throttled)
{
    ServerModel model = in_ms();
    model.timeout_s = 50 * MS;
    g_autoptr(Bench) bench = bench_new(model, limited(1, 0.2, NO_OVERRUN_S));
    offer(bench, 0, 30, 0);
    MS_ARE(cpu_ms(bench, 1000), 20);
    MS_ARE(bench->server.stats.inflight_s / MS, 50);
    EXACTLY(bench->outcomes.totals.failed_by[FAILURE_TIMED_OUT], 1);
}

/* Requests of 30, 10 and 20 ms come at once. */
Test(server, workers_take_turns_or_share_the_cores)
{
    static const struct {
        bool shares;
        int32_t workers, cores;
        double ends_ms[3];
    } CASES[] = {
        {false, SERVER_UNLIMITED, 1, {30, 40, 60}},
        {false, SERVER_UNLIMITED, 2, {30, 10, 30}},
        {true, SERVER_UNLIMITED, 1, {60, 30, 50}},
        {true, SERVER_UNLIMITED, 2, {35, 15, 25}},
        {true, 2, 1, {60, 20, 60}},
        {true, 1, 4, {30, 40, 60}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        ServerModel model = in_ms();
        model.shares_cores = CASES[i].shares;
        model.workers = CASES[i].workers;
        g_autoptr(Bench) bench = bench_new(model, capacity_unlimited_pod(CASES[i].cores));
        offer(bench, 0, 30, 0);
        offer(bench, 0, 10, 0);
        offer(bench, 0, 20, 0);
        MS_ARE(latency_sum_ms(bench, 1000), CASES[i].ends_ms[0] + CASES[i].ends_ms[1] + CASES[i].ends_ms[2]);
        MS_ARE(cpu_ms(bench, 1000), 60);
    }
}

/* From 40 ms two share the core. At 50 ms the first caller leaves, and the second has 10 ms of work left. */
Test(server, dropped_work_leaves_its_share_to_the_others)
{
    for (int serves = 0; serves <= 1; serves++) {
        ServerModel model = in_ms();
        model.shares_cores = true;
        model.timeout_s = 50 * MS;
        model.serves_abandoned = serves;
        g_autoptr(Bench) bench = bench_new(model, capacity_unlimited_pod(1));
        offer(bench, 0, 100, 0);
        offer(bench, 40, 15, 0);
        MS_ARE(latency_sum_ms(bench, 1000), serves ? 30 : 20);
        MS_ARE(cpu_ms(bench, 1000), serves ? 115 : 60);
    }
}

enum {
    MOST_SERVERS = 8
};

/* First come, first served, so a request's times follow from those before it (Kiefer and Wolfowitz). */
typedef struct {
    double worker_free_s[MOST_SERVERS], core_free_s[MOST_SERVERS];
    double served, latency_sum_s, cpu_s;
} Recursion;

static double *earliest(double *times_s, int32_t count)
{
    double *best = times_s;
    for (int32_t i = 1; i < count; i++) {
        best = times_s[i] < *best ? &times_s[i] : best;
    }
    return best;
}

static void recur(Recursion *pod, const ServerModel *model, int32_t cores, const Request *request)
{
    const bool has_workers = model->workers != SERVER_UNLIMITED;
    double *worker_s = earliest(pod->worker_free_s, has_workers ? model->workers : 1);
    double *core_s = earliest(pod->core_free_s, cores);
    const double start_s = fmax(request->sent_s, fmax(*core_s, *worker_s));
    const double deadline_s = request->sent_s + model->timeout_s;
    const double cut_s = model->serves_abandoned ? INFINITY : deadline_s;
    const double done_s = start_s + request->work.cpu * MS + request->work.io * MS;
    if (start_s < cut_s) {
        *core_s = fmin(start_s + request->work.cpu * MS, cut_s);
        *worker_s = has_workers ? fmin(done_s, cut_s) : 0;
        pod->cpu_s += *core_s - start_s;
    }
    if (done_s <= deadline_s) {
        pod->served++;
        pod->latency_sum_s += done_s - request->sent_s;
    }
}

static bool same(double one, double other)
{
    return fabs(one - other) <= 1e-9 * fmax(fabs(other), 1);
}

/* Too few requests for a queue to merge any, which would change their work. */
Test(server, follows_the_recursion_of_first_come_first_served)
{
    for (uint64_t seed = 0; seed < 2000; seed++) {
        Random random = random_stream(seed);
        ServerModel model = in_ms();
        model.workers = (int32_t)PICK(&random, 1, 2, 5, MOST_SERVERS, SERVER_UNLIMITED);
        model.timeout_s = PICK(&random, 0.02, 0.1, INFINITY);
        model.serves_abandoned = random_below(&random, 2);
        const int32_t cores = (int32_t)PICK(&random, 1, 2, 4);
        const double gap_ms = PICK(&random, 2, 5, 15), io_ms = PICK(&random, 0, 5, 40);
        g_autoptr(Bench) bench = bench_new(model, capacity_unlimited_pod(cores));
        Recursion wanted = {0};
        double at_ms = 0;
        for (int i = 0; i < (int)QUEUE_COARSE.entries; i++) {
            at_ms += gap_ms * random_exponential(&random);
            const float work_ms = (float)(10 * random_exponential(&random));
            const Request request = request_of(at_ms, work_ms, (float)(io_ms * random_exponential(&random)));
            server_offer(&bench->server, &bench->outcomes, &request, request.sent_s);
            recur(&wanted, &model, cores, &request);
        }
        HOLDS(seed, same(latency_sum_ms(bench, 1e6) * MS, wanted.latency_sum_s));
        HOLDS(seed, same(bench->server.stats.cpu_s, wanted.cpu_s));
        HOLDS(seed, bench->outcomes.totals.served == wanted.served);
        HOLDS(seed, bench->outcomes.totals.failed == QUEUE_COARSE.entries - wanted.served);
    }
}

static void expect_same_state(uint64_t seed, const Bench *fast, const Bench *plain)
{
    const Server *one = &fast->server, *other = &plain->server;
#define SAME(field)                                                                                          \
    if (!same((double)one->field, (double)other->field)) {                                                   \
        cr_assert_fail("seed %d at %g s: %s is %.12g, not %.12g", (int)seed, other->now_s, #field,           \
                       (double)one->field, (double)other->field);                                            \
    }
    SAME(held)
    SAME(callers)
    SAME(uncounted)
    SAME(running)
    SAME(stats.completed)
    SAME(stats.offered)
    SAME(stats.cpu_s)
    SAME(stats.inflight_s)
    SAME(stats.busy_worker_s)
    SAME(stats.throttled_s)
    SAME(peaks.held)
    SAME(peaks.waiting)
    SAME(peaks.wait_s)
    SAME(quota.periods)
    SAME(quota.throttled_periods)
    SAME(quota.throttled)
#undef SAME
    HOLDS(seed, one->last_begun_s == other->last_begun_s);
    HOLDS(seed, fast->outcomes.totals.served == plain->outcomes.totals.served);
    HOLDS(seed, fast->outcomes.totals.failed == plain->outcomes.totals.failed);
    HOLDS(seed, same(fast->outcomes.totals.latency_sum_s, plain->outcomes.totals.latency_sum_s));
    HOLDS(seed, same(fast->outcomes.latencies.highest_s, plain->outcomes.latencies.highest_s));
}

static void give_both_a_step(Bench *fast, Bench *plain, Random *random, double from_s, double to_s)
{
    const double gap_s =
        PICK(random, 0.7, 1.2, 2, 10) / capacity_rps(&plain->outcomes.model, &plain->server.state);
    const Caller caller = random_below(random, 8) == 0 ? CALLER_UNCOUNTED : CALLER_WAITS;
    if (random_below(random, 4) == 0) { /* they wait as one entry */
        Request batch = request_of(from_s / MS, 1, 1);
        batch.count = 2 + random_below(random, 20);
        server_offer(&fast->server, &fast->outcomes, &batch, from_s);
        server_offer(&plain->server, &plain->outcomes, &batch, from_s);
    }
    double at_s = from_s + gap_s * random_exponential(random);
    while (at_s < to_s) {
        Request request = request_of(at_s / MS, (float)random_exponential(random), 1);
        request.caller = (uint8_t)caller;
        *arrivals_announce(&fast->server) = request;
        server_offer(&plain->server, &plain->outcomes, &request, request.sent_s);
        at_s += gap_s * random_exponential(random);
    }
    arrivals_take(&fast->server, &fast->outcomes, to_s);
    server_catch_up(&plain->server, &plain->outcomes, to_s);
}

Test(server, taking_a_steps_arrivals_at_once_is_as_offering_each)
{
    for (uint64_t seed = 0; seed < 1500; seed++) {
        Random random = random_stream(seed);
        ServerModel model = bench_exact_model(NULL, PICK(&random, 0.004, 0.03, 0.15));
        model.workers = (int32_t)PICK(&random, 1, SERVER_UNLIMITED);
        model.timeout_s = PICK(&random, 0.0517, 1.0313, INFINITY, INFINITY);
        model.serves_abandoned = random_below(&random, 2);
        /* With round numbers, rounding would decide whether a tick finds the quota spent. */
        const double quota_cores = PICK(&random, INFINITY, G_PI / 100, G_PI / 24, G_PI / 6, G_PI / 3.2);
        TrafficPodState pod = limited(1, quota_cores, CPU_QUOTA_TICK_S);
        pod.slowdown = PICK(&random, 1, 1, 2.5);
        g_autoptr(Bench) fast = bench_new(model, pod);
        g_autoptr(Bench) plain = bench_new(model, pod);
        HOLDS(seed, arrivals_run_in_turn(&fast->server, &model));
        double now_s = 0;
        for (int step = 0; step < 20; step++) {
            const double to_s = now_s + PICK(&random, 0.02, 1, 2) * random_uniform(&random);
            give_both_a_step(fast, plain, &random, now_s, to_s);
            expect_same_state(seed, fast, plain);
            now_s = to_s;
        }
    }
}

/* Twice what it can serve, so that half of all requests wait, and the last served came at half time. */
Test(server, an_overload_that_is_taken_at_once_keeps_a_short_queue_and_its_waits)
{
    ServerModel model = bench_exact_model(NULL, 0.01);
    model.timeout_s = INFINITY;
    g_autoptr(Bench) bench = bench_new(model, limited(1, INFINITY, CPU_QUOTA_TICK_S));
    bench->outcomes.queue_entries = 128;
    for (int second = 0; second < 100; second++) {
        for (int i = 0; i < 200; i++) {
            *arrivals_announce(&bench->server) = request_of(1000.0 * second + 5 * i, 1, 1);
        }
        arrivals_take(&bench->server, &bench->outcomes, second + 1);
    }
    cr_expect_float_eq(bench->outcomes.totals.served, 10000, 1);
    cr_expect_eq(bench->server.held, 20000 - (int64_t)bench->outcomes.totals.served);
    cr_expect_lt(ring_length(&bench->server.queue.entries), 400);
    cr_expect_float_eq(bench->outcomes.totals.latency_sum_s / 10000, 25, 25.0 / 100);
}

Test(request_queue, an_endless_one_stays_small_and_keeps_its_ages)
{
    RequestQueue queue = {0};
    WorkSource spare = {.random = random_stream(1)};
    const int count = 1000000;
    for (int i = 0; i < count; i++) {
        request_queue_push(&queue, &(Request){.arrived_s = i, .sent_s = i, .count = 1}, QUEUE_FINE);
    }
    cr_expect_leq((double)ring_length(&queue.entries),
                  QUEUE_FINE.entries * (1 + log((double)count / QUEUE_FINE.entries)));
    double worst = 0;
    for (int i = 0; i < count; i++) {
        worst = fmax(worst, fabs(request_queue_pop(&queue, 1, &spare).arrived_s - i) / (i + 1));
    }
    cr_expect_leq(worst, 1.0 / QUEUE_FINE.entries);
    cr_expect_eq(ring_length(&queue.entries), 0);
    request_queue_clear(&queue);
}
