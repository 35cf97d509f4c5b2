/* What traffic.h guarantees of both engines, over seeded random services and random changes to their pods. */
#include "models/base/random.h"
#include "test/traffic/checks.h"

enum {
    CHANGES = 40,
    MOST_PODS = 96,
    MOST_CORES = 4,
    HISTORY_S = 60,
    TABLE_REQUESTS = 2048
};

/* Where a trial's choices come from. */
typedef enum {
    HARSH,   /* any service, on a few pods that come and go */
    GENTLE,  /* even arrivals, of which none can fail once it is in a pod; pods stay */
    SAMPLED, /* so many pods and requests that flow takes a sample */
} Family;

typedef struct {
    bool exists;
    TrafficPod handle;
    int64_t since_s;
    TrafficUsage usage[HISTORY_S]; /* as it was read at each second */
} TrialPod;

typedef struct {
    TrafficEngine engine;
    Family family;
    uint64_t seed;
    Random random;
    Traffic *traffic;
    TrialPod pods[MOST_PODS];
    Histogram latencies;
    TrafficTotals totals; /* when last looked at */
    bool steady;
    int switches; /* between looking up and simulating */
} Trial;

static Dist random_dist(Random *random, double mean_s)
{
    const Dist dists[] = {
        bench_exponential(mean_s), bench_fixed(mean_s), {DIST_LOGNORMAL, mean_s, PICK(random, 0.01, 0.5, 5)}};
    return dists[random_below(random, 3)];
}

static Curve *random_load(Trial *trial)
{
    Random *random = &trial->random;
    const double rps = trial->family == SAMPLED  ? PICK(random, 4000, 1e7)
                       : trial->family == GENTLE ? PICK(random, 12.3, 47.7)
                                                 : PICK(random, 0, 0.01, 3, 30, 150);
    const CurvePiece pieces[] = {{0, rps, 0}, {20, 3 * rps, 0},        {30, rps, 0},
                                 {50, 0, 0},  {60, rps / 2, rps / 50}, {100, 0, 0}};
    g_autoptr(Curve) rate = curve_pieces(pieces, G_N_ELEMENTS(pieces));
    g_autoptr(Curve) bursts = curve_every(17300, PICK(random, 0, 1, 200));
    return curve_sum((const Curve *[]){rate, bursts}, 2);
}

static ServerModel random_model(Trial *trial, ServerModel model)
{
    Random *random = &trial->random;
    const bool harsh = trial->family == HARSH;
    model.cpu_per_request = random_dist(random, harsh ? PICK(random, 1e-6, 0.01, 0.01, 0.4, 20) : 0.005);
    model.wait_per_request = random_dist(random, PICK(random, 0, 0, 0.05, harsh ? 8 : 0.3));
    model.workers = (int32_t)PICK(random, 1, 3, 200, SERVER_UNLIMITED);
    model.shares_cores = random_below(random, 2);
    model.arrivals = trial->family == GENTLE ? ARRIVALS_EVEN : (Arrivals)random_below(random, 2);
    model.think = random_dist(random, PICK(random, 0.2, 5));
    if (model.kind == SERVER_HTTP) {
        model.balance = (Balance)random_below(random, 3);
        model.connection_lifetime_s = PICK(random, 0, 0, 20);
        model.hold_s = PICK(random, 0, 0, 10);
    }
    if (trial->family != GENTLE) {
        model.timeout_s = PICK(random, 0.05, 3, 30, INFINITY);
    }
    if (trial->family != GENTLE && model.kind == SERVER_HTTP) {
        model.max_waiting = (int32_t)PICK(random, 0, 2, 400, SERVER_UNLIMITED, SERVER_UNLIMITED);
        model.serves_abandoned = random_below(random, 2);
        model.retries = (int32_t)PICK(random, 0, 0, 1, 4);
        model.retry_backoff_s = PICK(random, 0, 0.5);
    }
    return model;
}

static TrafficPodState random_state(Random *random)
{
    TrafficPodState state = capacity_unlimited_pod((int32_t)PICK(random, 1, 1, MOST_CORES));
    state.routed = random_below(random, 4) > 0;
    state.listening = random_below(random, 8) > 0;
    state.terminating = random_below(random, 8) == 0;
    state.quota_cores = PICK(random, 0.2, 1.5, INFINITY, INFINITY);
    state.node_cores = random_below(random, 12) == 0 ? 0.7 : INFINITY;
    state.slowdown = PICK(random, 1, 1, 1, 3);
    return state;
}

static void add_pod(Trial *trial, TrialPod *pod, const TrafficPodState *state, TimeMs now_ms)
{
    *pod = (TrialPod){
        .exists = true, .handle = traffic_add_pod(trial->traffic, state), .since_s = now_ms / SECOND_MS};
}

static void change_a_pod(Trial *trial, TimeMs now_ms)
{
    const uint32_t pods = trial->family == SAMPLED ? MOST_PODS : 1 + (uint32_t)(trial->seed % 8);
    TrialPod *pod = &trial->pods[random_below(&trial->random, pods)];
    const TrafficPodState state = random_state(&trial->random);
    if (!pod->exists) {
        add_pod(trial, pod, &state, now_ms);
    } else if (trial->family == GENTLE || random_below(&trial->random, 3) > 0) {
        traffic_change_pod(trial->traffic, pod->handle, &state);
    } else {
        traffic_remove_pod(trial->traffic, pod->handle);
        pod->exists = false;
    }
}

static bool is_amount(double value)
{
    return isfinite(value) && value >= 0;
}

static bool is_count(double value)
{
    return is_amount(value) && value == floor(value);
}

static bool is_near(double one, double other)
{
    return fabs(one - other) <= 1e-7 * (1 + fabs(other));
}

/* Its counters never jump, and its past stays as it was read then. Returns its CPU time. */
static double look_at_pod(const Trial *trial, TrialPod *pod, int64_t second)
{
    const uint64_t seed = trial->seed;
    const TrafficPodLoad load = traffic_pod_load(trial->traffic, pod->handle);
    HOLDS(seed, is_amount(load.inflight) && is_amount(load.busy_workers) && is_amount(load.wanted_cores));
    HOLDS(seed, load.wanted_cores <= traffic_most_wanted_cores(trial->traffic));
    const TrafficUsage usage = traffic_pod_usage(trial->traffic, pod->handle, second * SECOND_MS);
    const TrafficUsage gained = traffic_usage_since(usage, pod->usage[(second - 1) % HISTORY_S]);
    HOLDS(seed, gained.cpu_s >= -1e-6 && gained.cpu_s <= MOST_CORES + 1e-6);
    HOLDS(seed, gained.expected >= -1e-6 && gained.completed >= gained.expected - 1e-6);
    const int64_t ages_s[] = {1, 7, HISTORY_S};
    for (size_t i = 0; i < G_N_ELEMENTS(ages_s) && second - ages_s[i] >= pod->since_s; i++) {
        const int64_t then_s = second - ages_s[i];
        const TrafficUsage past = traffic_pod_usage(trial->traffic, pod->handle, then_s * SECOND_MS);
        HOLDS(seed, is_near(past.cpu_s, pod->usage[then_s % HISTORY_S].cpu_s));
        HOLDS(seed, is_near(past.completed, pod->usage[then_s % HISTORY_S].completed));
    }
    pod->usage[second % HISTORY_S] = usage;
    return usage.cpu_s;
}

static void check_totals(uint64_t seed, const TrafficTotals *totals, const TrafficTotals *before)
{
    double failed = 0;
    for (size_t kind = 0; kind < FAILURE_KINDS; kind++) {
        HOLDS(seed, is_count(totals->failed_by[kind] - before->failed_by[kind]));
        failed += totals->failed_by[kind];
    }
    HOLDS(seed, failed == totals->failed && is_count(totals->served - before->served));
    HOLDS(seed, totals->requests == totals->served + totals->failed + totals->unfinished);
    HOLDS(seed, is_count(totals->requests - before->requests));
    HOLDS(seed, is_count(totals->interrupted - before->interrupted) && is_count(totals->unfinished));
    HOLDS(seed, is_count(totals->waiting) && is_count(totals->inflight - totals->waiting));
    HOLDS(seed, is_amount(totals->latency_sum_s - before->latency_sum_s));
    HOLDS(seed,
          is_amount(totals->cpu_s - before->cpu_s) && is_amount(totals->throttled_s - before->throttled_s));
    HOLDS(seed, is_amount(totals->inflight_s - before->inflight_s));
    HOLDS(seed, is_amount(totals->busy_worker_s - before->busy_worker_s));
    HOLDS(seed, is_amount(totals->periods - before->periods));
    HOLDS(seed, is_amount(totals->throttled_periods - before->throttled_periods));
}

static void look(Trial *trial, int64_t second)
{
    const TrafficTotals totals = bench_totals_at(trial->traffic, (double)second);
    check_totals(trial->seed, &totals, &trial->totals);
    traffic_take_latencies(trial->traffic, &trial->latencies);
    HOLDS(trial->seed, is_near(trial->latencies.weight, totals.served));
    double cpu_s = 0;
    for (size_t i = 0; i < MOST_PODS; i++) {
        cpu_s += trial->pods[i].exists ? look_at_pod(trial, &trial->pods[i], second) : 0;
    }
    HOLDS(trial->seed, is_near(cpu_s, totals.cpu_s) || (trial->family != GENTLE && cpu_s < totals.cpu_s));
    trial->switches += trial->steady != traffic_is_steady(trial->traffic);
    trial->steady = traffic_is_steady(trial->traffic);
    trial->totals = totals;
}

/* `requests` is derived from the other counters, so only the load itself can show that none was lost. */
static void check_arrivals(const Trial *trial, const ServerModel *model, TimeMs end_ms)
{
    const TrafficSetup setup = bench_setup(trial->seed);
    g_autoptr(GArray) impulses = g_array_new(FALSE, FALSE, sizeof(Impulse));
    curve_impulses(model->load, &(CurveContext){0}, 0, end_ms, impulses);
    double sent = 0;
    for (guint i = 0; i < impulses->len; i++) {
        sent += g_array_index(impulses, Impulse, i).count;
    }
    for (TimeMs at_ms = 0; at_ms < end_ms; at_ms += SECOND_MS) {
        sent += traffic_offered_rps(model, &setup, at_ms);
    }
    HOLDS(trial->seed, fabs(trial->totals.requests - sent) <= 0.5 + 1e-6);
}

/* Pods come after the start, so that no request is from before it. */
static void run_trial(Trial *trial, SteadyTables *tables, bool watched)
{
    trial->random = random_stream(trial->seed);
    g_autoptr(Curve) load = random_load(trial);
    ServerModel base = bench_model(load);
    base.kind = random_below(&trial->random, 4) == 0 ? SERVER_QUEUE : SERVER_HTTP;
    base.has_users =
        trial->family == HARSH && base.kind == SERVER_HTTP && !curve_has_impulses(load) && trial->seed % 2;
    const ServerModel first = random_model(trial, base), second = random_model(trial, base);
    TrafficSetup setup = bench_setup(trial->seed);
    setup.tables = tables;
    setup.table_requests = TABLE_REQUESTS;
    const TrafficPodState usual = capacity_unlimited_pod(1);
    g_autoptr(Traffic) traffic = trial->traffic = bench_traffic_with(setup, trial->engine, &first, 0, usual);
    for (size_t i = 0; i < (trial->family == SAMPLED ? MOST_PODS : 1); i++) {
        add_pod(trial, &trial->pods[i], &usual, 0);
    }
    TimeMs now_ms = 0;
    for (int change = 0; change <= CHANGES; change++) {
        const TimeMs next_ms = change < CHANGES
                                   ? now_ms + (TimeMs)PICK(&trial->random, 0, 1, 1000, 2700, 9000)
                                   : time_floor(now_ms) + SECOND_MS;
        for (int64_t at_s = now_ms / SECOND_MS + 1; watched && at_s <= next_ms / SECOND_MS; at_s++) {
            look(trial, at_s);
        }
        now_ms = next_ms;
        traffic_advance(traffic, now_ms);
        if (change == CHANGES / 2) {
            traffic_configure(traffic, &second);
        } else if (change < CHANGES) {
            change_a_pod(trial, now_ms);
        }
    }
    traffic_take_latencies(traffic, &trial->latencies);
    trial->totals = traffic_totals(traffic);
    /* Under flow, a request from a warm-up is counted a second time if it fails. */
    const bool is_exact = trial->family == GENTLE || trial->engine == TRAFFIC_REQUESTS;
    if (is_exact && first.arrivals == ARRIVALS_EVEN && second.arrivals == ARRIVALS_EVEN && !base.has_users) {
        check_arrivals(trial, &base, now_ms);
    }
}

static double bucket_sum(const Histogram *histogram)
{
    double sum = 0;
    for (int i = 0; i < HISTOGRAM_BUCKETS; i++) {
        sum += histogram->buckets[i];
    }
    return sum;
}

/* Returns the mean number of switches between looking up and simulating. */
static double run_trials(TrafficEngine engine, Family family, uint64_t count)
{
    g_autoptr(SteadyTables) tables = steady_tables_new();
    double switches = 0;
    for (uint64_t seed = 0; seed < count; seed++) {
        g_autofree Trial *watched = g_new(Trial, 1), *alone = g_new(Trial, 1);
        *watched = *alone = (Trial){.engine = engine, .family = family, .seed = seed};
        run_trial(watched, tables, true);
        run_trial(alone, tables, false);
        const TrafficTotals *seen = &watched->totals, *unseen = &alone->totals;
        HOLDS(seed, seen->served == unseen->served && seen->failed == unseen->failed);
        HOLDS(seed, seen->latency_sum_s == unseen->latency_sum_s && seen->cpu_s == unseen->cpu_s);
        HOLDS(seed, seen->inflight_s == unseen->inflight_s && seen->periods == unseen->periods);
        HOLDS(seed, is_near(bucket_sum(&alone->latencies), unseen->served));
        HOLDS(seed, unseen->served == 0 || is_near(histogram_quantile_s(&watched->latencies, 0.95),
                                                   histogram_quantile_s(&alone->latencies, 0.95)));
        switches += watched->switches;
    }
    return switches / (double)count;
}

ON_BOTH_ENGINES(counters_balance_and_watching_changes_nothing)
{
    cr_expect_eq(run_trials(engine, HARSH, 300) > 1, engine == TRAFFIC_FLOW);
}

Test(flow, no_request_or_cpu_time_is_lost_between_looking_up_and_simulating)
{
    cr_expect_gt(run_trials(TRAFFIC_FLOW, GENTLE, 100), 4);
}

Test(flow, the_guarantees_hold_for_a_sample_of_pods)
{
    cr_expect_gt(run_trials(TRAFFIC_FLOW, SAMPLED, 6), 1);
}
