#include "models/traffic/flow/steady_state.h"

#include <string.h>

#include "models/traffic/flow/latency_sample.h"
#include "models/traffic/requests/dispatcher.h"

#define WANTED_ERROR 0.015 /* the standard error of the mean latency, as a share of it */
#define LEAST_SHARE 0.25   /* of the most requests: the tail needs them even where the mean does not */
#define MOST_IN_FLIGHT 1e6

enum {
    LEAST_BATCH = 256, /* requests */
    LEAST_BATCHES = 4,
    LOOKS_PER_BATCH = 4,
    EXACT_PODS = 8,
    MOST_BALANCED_PODS = 32, /* with more, a balancer does hardly better */
    MOST_PULLING_PODS = 1024,
    KEY_WORDS = 17,
};

static int32_t pods_to_run(const ServerModel *model, double pods)
{
    const bool independent =
        model->kind == SERVER_HTTP && model->balance == BALANCE_RANDOM && model->arrivals == ARRIVALS_POISSON;
    if (independent || pods <= EXACT_PODS) {
        return independent ? 1 : (int32_t)pods;
    }
    const double rounded = round(exp2(round(2 * log2(pods)) / 2));
    return (int32_t)fmin(rounded, model->kind == SERVER_QUEUE ? MOST_PULLING_PODS : MOST_BALANCED_PODS);
}

SteadyKey steady_key(const ServerModel *model, const TrafficPodState *pod, double pods, int32_t most_requests)
{
    const bool follows_connections =
        model->balance == BALANCE_LEAST_REQUEST && !balancer_compares_pods(model);
    SteadyKey key = {.model = {.kind = model->kind,
                               .arrivals = model->arrivals,
                               .cpu_per_request = model->cpu_per_request,
                               .wait_per_request = model->wait_per_request,
                               .workers = model->workers,
                               .max_waiting = SERVER_UNLIMITED,
                               .shares_cores = model->shares_cores,
                               .timeout_s = INFINITY,
                               .balance = follows_connections ? BALANCE_RANDOM : model->balance},
                     .pod = capacity_unlimited_pod(pod->cores),
                     .most_requests = most_requests};
    key.pod.slowdown = pod->slowdown;
    if (capacity_quota_binds(model, pod)) {
        key.pod.quota_cores = pod->quota_cores;
        key.pod.tick_s = pod->tick_s;
    }
    key.pods = pods_to_run(&key.model, pods);
    return key;
}

typedef struct {
    double words[KEY_WORDS];
} KeyWords;

static KeyWords words_of(const SteadyKey *key)
{
    const ServerModel *model = &key->model;
    const Dist *cpu = &model->cpu_per_request, *wait = &model->wait_per_request;
    return (KeyWords){{key->pods, key->pod.quota_cores, key->pod.slowdown, key->pod.cores, key->pod.tick_s,
                       cpu->mean_s, cpu->kind, cpu->cv, wait->mean_s, wait->kind, wait->cv, model->kind,
                       model->arrivals, model->workers, model->shares_cores, model->balance,
                       key->most_requests}};
}

bool steady_key_equal(const SteadyKey *one, const SteadyKey *other)
{
    const KeyWords left = words_of(one), right = words_of(other);
    for (size_t i = 0; i < KEY_WORDS; i++) {
        if (left.words[i] != right.words[i]) {
            return false;
        }
    }
    return true;
}

uint64_t steady_key_hash(const SteadyKey *key)
{
    const KeyWords words = words_of(key);
    uint64_t hash = 0;
    for (size_t i = 0; i < KEY_WORDS; i++) {
        uint64_t bits;
        memcpy(&bits, &words.words[i], sizeof bits);
        hash = random_mix(hash + bits);
    }
    return hash;
}

typedef struct {
    const SteadyKey *key;
    Dispatcher dispatcher;
    Endpoint *endpoints;
    double rps, batch_s; /* of all its pods together */
    TrafficTotals start;
    Moments inflight, waiting, in_pod; /* at each look */
    Moments batch_inflight;            /* the means of each batch */
    LatencySample latencies;
} Experiment;

static Experiment *experiment_new(const SteadyKey *key, double rps, double settling_s, uint64_t seed)
{
    Experiment *experiment = g_new0(Experiment, 1);
    experiment->key = key;
    experiment->rps = rps;
    experiment->batch_s = fmax(fmin(2 * settling_s, key->most_requests / rps / (2 * LEAST_BATCHES)),
                               MAX(LEAST_BATCH, 4 * LOOKS_PER_BATCH * key->pods) / rps);
    experiment->endpoints = g_new0(Endpoint, (size_t)key->pods);
    dispatcher_init(&experiment->dispatcher, &key->model, seed);
    for (int32_t i = 0; i < key->pods; i++) {
        Endpoint *endpoint = &experiment->endpoints[i];
        endpoint->order = (uint64_t)i;
        server_init(&endpoint->server, &key->model, &key->pod, seed + endpoint->order, 0);
        endpoint->server.weight = 1;
        dispatcher_add(&experiment->dispatcher, endpoint);
    }
    dispatcher_refresh(&experiment->dispatcher);
    return experiment;
}

static void experiment_free(Experiment *experiment)
{
    for (int32_t i = 0; i < experiment->key->pods; i++) {
        server_clear(&experiment->endpoints[i].server);
    }
    dispatcher_clear(&experiment->dispatcher);
    g_free(experiment->endpoints);
    g_free(experiment);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_free)

static void run_and_look(Experiment *experiment, double span_s)
{
    Dispatcher *dispatcher = &experiment->dispatcher;
    dispatcher_run(dispatcher, dispatcher->now_s + span_s, experiment->rps);
    const TrafficTotals totals = dispatcher_totals(dispatcher);
    moments_add(&experiment->inflight, totals.inflight);
    moments_add(&experiment->waiting, totals.waiting);
    for (int32_t i = 0; i < experiment->key->pods; i++) {
        moments_add(&experiment->in_pod, (double)experiment->endpoints[i].server.held);
    }
}

static void run_batch(Experiment *experiment)
{
    Outcomes *outcomes = &experiment->dispatcher.outcomes;
    const TrafficTotals before = outcomes->totals;
    for (int look = 0; look < LOOKS_PER_BATCH; look++) {
        run_and_look(experiment, experiment->batch_s / LOOKS_PER_BATCH);
    }
    const double sum_s = outcomes->totals.latency_sum_s - before.latency_sum_s;
    const double mean_s = sum_s / fmax(outcomes->latencies.weight, 1);
    moments_add(&experiment->batch_inflight,
                (outcomes->totals.inflight_s - before.inflight_s) / experiment->batch_s);
    latency_sample_add(&experiment->latencies, &outcomes->latencies, mean_s);
    histogram_clear(&outcomes->latencies);
}

static bool leaves_nothing_to_chance(const SteadyKey *key)
{
    const ServerModel *model = &key->model;
    const bool in_turn = model->kind == SERVER_QUEUE || model->balance != BALANCE_RANDOM || key->pods == 1;
    return model->arrivals == ARRIVALS_EVEN && in_turn && model->cpu_per_request.cv == 0 &&
           (model->wait_per_request.cv == 0 || model->wait_per_request.mean_s == 0);
}

static bool has_run_enough(const Experiment *experiment)
{
    const Moments *batches = &experiment->latencies.batch_means;
    const double requests = batches->count * experiment->batch_s * experiment->rps;
    if (batches->count < LEAST_BATCHES) {
        return false;
    }
    /* A short run that has not met a long queue yet would look precise. */
    const bool trusted = (requests >= LEAST_SHARE * experiment->key->most_requests ||
                          leaves_nothing_to_chance(experiment->key)) &&
                         batches->count >= 8 * LEAST_BATCHES;
    return requests >= experiment->key->most_requests ||
           (trusted &&
            sqrt(moments_variance(batches) / batches->count) <= WANTED_ERROR * moments_mean(batches));
}

/* A count of mean m under 1 has a variance of at least m (1 - m), even if no look has found it above 0. */
static double variance_of_count(const Moments *looks, double mean)
{
    return fmax(moments_variance(looks), mean * (1 - mean));
}

/* Takes what is in flight for an Ornstein-Uhlenbeck process with the variances that were measured, of an
 * instant and of a batch. Its means over seconds then follow. */
static void describe_chance(SteadyMeans *means, const Experiment *experiment)
{
    const double rps = experiment->rps, pods = experiment->key->pods;
    const double instant = variance_of_count(&experiment->inflight, means->latency_s * rps);
    const double long_run = moments_variance(&experiment->batch_inflight) * experiment->batch_s;
    const double memory_s = instant > 0 ? long_run / (2 * instant) : 0;
    const double second = memory_s > 0 ? long_run * (1 + memory_s * expm1(-1 / memory_s)) : 0;
    means->inflight_variance = instant / rps;
    means->waiting_variance = variance_of_count(&experiment->waiting, means->waiting_s * rps) / rps;
    means->pod_variance = variance_of_count(&experiment->in_pod, means->latency_s * rps / pods) * pods / rps;
    means->second_variance = second / rps;
    means->second_covariance = second > 0 ? second * (long_run - second) / (long_run + second) / rps : 0;
}

static SteadyState *describe(const Experiment *experiment)
{
    const TrafficTotals *from = &experiment->start, *to = &experiment->dispatcher.outcomes.totals;
    const double served = to->served - from->served;
    SteadyState *state = g_new0(SteadyState, 1);
    state->means =
        (SteadyMeans){.latency_s = (to->latency_sum_s - from->latency_sum_s) / served,
                      .waiting_s = moments_mean(&experiment->waiting) / experiment->rps,
                      .busy_worker_s = (to->busy_worker_s - from->busy_worker_s) / served,
                      .throttled_s = (to->throttled_s - from->throttled_s) / served,
                      .periods = (to->periods - from->periods) / served,
                      .throttled_periods = (to->throttled_periods - from->throttled_periods) / served};
    latency_sample_describe(&experiment->latencies, !leaves_nothing_to_chance(experiment->key), state);
    if (!leaves_nothing_to_chance(experiment->key)) {
        describe_chance(&state->means, experiment);
    }
    for (int32_t i = 0; i < experiment->key->pods; i++) {
        const ServerPeaks *peaks = &experiment->endpoints[i].server.peaks;
        state->longest_wait_s = fmax(state->longest_wait_s, peaks->wait_s);
        state->most_held = fmax(state->most_held, (double)peaks->held);
        state->most_waiting = fmax(state->most_waiting, (double)peaks->waiting);
    }
    return state;
}

/* The formula for capacity can be too kind, as where throttling holds up the workers' I/O. */
static bool falls_behind(const Experiment *experiment)
{
    const Dispatcher *dispatcher = &experiment->dispatcher;
    const double inflight = dispatcher_totals(dispatcher).inflight;
    return inflight > MOST_IN_FLIGHT || inflight > 4 * STEADY_SETTLING_S * experiment->rps + LEAST_BATCH ||
           moments_mean(&experiment->latencies.batch_means) > 2 * STEADY_SETTLING_S;
}

SteadyState *steady_state_measure(const SteadyKey *key, double utilization, uint64_t seed)
{
    const double settling_s = capacity_settling_s(&key->model, &key->pod, key->pods, utilization);
    const double rps = utilization * capacity_rps(&key->model, &key->pod) * key->pods;
    if (!(settling_s <= STEADY_SETTLING_S &&
          rps * capacity_service_s(&key->model, &key->pod) < MOST_IN_FLIGHT)) {
        return NULL;
    }
    g_autoptr(Experiment) experiment = experiment_new(key, rps, settling_s, seed);
    Dispatcher *dispatcher = &experiment->dispatcher;
    dispatcher_run(dispatcher, fmax(4 * settling_s, experiment->batch_s), rps);
    histogram_clear(&dispatcher->outcomes.latencies);
    experiment->start = dispatcher->outcomes.totals;
    do {
        run_batch(experiment);
        if (falls_behind(experiment)) {
            return NULL;
        }
    } while (!has_run_enough(experiment));
    return describe(experiment);
}

void steady_state_free(SteadyState *state)
{
    if (state) {
        g_free(state->shares);
        g_free(state->tilts);
        g_free(state);
    }
}

void steady_state_add_latencies(const SteadyState *state, double requests, double tilted, Histogram *into)
{
    double *restrict buckets = histogram_extend(into, state->from_s, state->slowest_s, requests);
    for (int i = 0; i < state->bucket_count; i++) {
        buckets[i] += requests * state->shares[i] + tilted * state->tilts[i];
    }
}

void steady_state_add_scaled(const SteadyState *state, double scale, double requests, double tilted,
                             Histogram *into)
{
    const int source = histogram_bucket(state->from_s), last = histogram_bucket(state->slowest_s * scale);
    histogram_extend(into, state->from_s * scale, state->slowest_s * scale, requests);
    int target = histogram_bucket(state->from_s * scale);
    double from_s = state->from_s * scale;
    for (int i = 0; i < state->bucket_count; i++) {
        const double to_s = MIN(histogram_edge_s(source + i + 1), state->slowest_s) * scale;
        double weight = requests * state->shares[i] + tilted * state->tilts[i];
        for (double edge_s; target < last && (edge_s = histogram_edge_s(target + 1)) < to_s; target++) {
            const double part = weight * MAX(edge_s - from_s, 0) / (to_s - from_s);
            into->buckets[target] += part;
            weight -= part;
            from_s = edge_s;
        }
        into->buckets[target] += weight;
        from_s = to_s;
    }
}
