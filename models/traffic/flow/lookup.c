#include "models/traffic/flow/lookup.h"

#include <float.h>

enum {
    MOST_USES = 32
};

/* One table as this workload reads it, without a lock. */
typedef struct {
    SteadyKey key;
    SteadyTable *table;
    const SteadyState *states[STEADY_ENTRIES]; /* those that it has asked for, and that settle */
    int first, end;                            /* of the entries that have requests */
    double requests[STEADY_ENTRIES], tilted[STEADY_ENTRIES];
} TableUse;

typedef struct {
    Endpoint *endpoint;
    TableUse *use; /* NULL if the pod refuses requests */
    double capacity_rps, cpu_s;

    int entry;                  /* the lower of the two that its load lies between */
    double low_odds, high_odds; /* of those two */
    bool steady;
    double rps;   /* of one pod */
    double upper; /* the weight of the higher entry */
} Row;

static void free_use(gpointer data)
{
    TableUse *use = data;
    steady_table_unref(use->table);
    g_free(use);
}

void lookup_init(Lookup *lookup, SteadyTables *tables, int32_t table_requests, uint64_t key)
{
    *lookup = (Lookup){.tables = steady_tables_ref(tables),
                       .table_requests = table_requests,
                       .key = key,
                       .uses = g_ptr_array_new_with_free_func(free_use),
                       .rows = g_array_new(FALSE, FALSE, sizeof(Row)),
                       .stale = true,
                       .second = -1,
                       .rounding_draw = 0.5};
}

void lookup_clear(Lookup *lookup)
{
    g_array_unref(lookup->rows);
    g_ptr_array_unref(lookup->uses);
    steady_tables_unref(lookup->tables);
}

static TableUse *use_of(Lookup *lookup, const SteadyKey *key)
{
    for (guint i = lookup->uses->len; i-- > 0;) {
        TableUse *use = lookup->uses->pdata[i];
        if (steady_key_equal(&use->key, key)) {
            return use;
        }
    }
    TableUse *use = g_new0(TableUse, 1);
    use->key = *key;
    use->table = steady_tables_get(lookup->tables, key);
    use->first = STEADY_ENTRIES;
    g_ptr_array_add(lookup->uses, use);
    return use;
}

/* A refusal needs no table, unless it is tried again or steers the balancer. A crowded node's grant moves
 * from second to second. */
static bool can_look_up(const Service *service, const TrafficPodState *pod, const TrafficPodState *first)
{
    const bool coupled = service->kind == SERVICE_QUEUE || balancer_compares_pods(service);
    if (!pod->listening) {
        return !coupled && service->retries == 0;
    }
    return isinf(pod->node_cores) && isfinite(capacity_rps(service, pod)) &&
           (!coupled || capacity_same_pod(pod, first));
}

static void list_rows(Lookup *lookup, Dispatcher *dispatcher)
{
    const Service *service = dispatcher_service(dispatcher);
    const GPtrArray *routed = dispatcher->balancer.routed;
    if (lookup->uses->len > MOST_USES) {
        lookup_take_latencies(lookup, &dispatcher->outcomes.latencies);
        g_ptr_array_set_size(lookup->uses, 0);
    }
    g_array_set_size(lookup->rows, routed->len);
    lookup->stale = false;
    lookup->possible = routed->len > 0;
    for (guint i = 0; i < routed->len && lookup->possible; i++) {
        Row *row = &g_array_index(lookup->rows, Row, i);
        const TrafficPodState *pod = &endpoint_at(routed, i)->server.state;
        if (i > 0 && capacity_same_pod(pod, &row[-1].endpoint->server.state)) {
            *row = row[-1];
        } else {
            const SteadyKey key = steady_key(service, pod, dispatcher->balancer.pods, lookup->table_requests);
            lookup->possible = can_look_up(service, pod, &endpoint_at(routed, 0)->server.state);
            *row = (Row){.use = lookup->possible && pod->listening ? use_of(lookup, &key) : NULL,
                         .capacity_rps = capacity_rps(service, pod),
                         .cpu_s = service->cpu_per_request.mean_s * pod->slowdown};
        }
        row->endpoint = endpoint_at(routed, i);
    }
}

/* The peak of a run is about the ten-thousandth request's. Where tails fall exponentially, twice as far is
 * then the hundred-millionth. */
static bool stays_clear(double usual, double peak, double limit)
{
    return peak + (peak - usual) <= limit;
}

static bool is_safe(const SteadyState *state, const Service *service, const TrafficPodState *pod, double rps)
{
    return stays_clear(state->fastest_s, state->slowest_s, service->timeout_s) &&
           stays_clear(0, state->most_waiting, service->max_waiting) &&
           stays_clear(fmin(rps * state->means.latency_s, state->most_held), state->most_held,
                       pod->most_inflight) &&
           state->longest_wait_s <= pod->probe_timeout_s;
}

static void find_entries(Row *row, const Service *service, double odds)
{
    TableUse *use = row->use;
    row->entry = steady_entry_below(odds);
    row->low_odds = steady_odds(row->entry);
    row->high_odds = steady_odds(row->entry + 1);
    row->steady = row->entry + 1 < STEADY_ENTRIES;
    for (int entry = row->entry + 1; entry >= row->entry && row->steady; entry--) {
        const SteadyState *state =
            use->states[entry] ? use->states[entry] : steady_table_entry(use->table, entry);
        use->states[entry] = state;
        row->steady = state && is_safe(state, service, &row->endpoint->server.state, row->rps);
    }
}

static inline void add_means(SteadyMeans *restrict sums, const SteadyMeans *restrict means, double rps)
{
    sums->latency_s += rps * means->latency_s;
    sums->waiting_s += rps * means->waiting_s;
    sums->busy_worker_s += rps * means->busy_worker_s;
    sums->throttled_s += rps * means->throttled_s;
    sums->periods += rps * means->periods;
    sums->throttled_periods += rps * means->throttled_periods;
    sums->inflight_variance += rps * means->inflight_variance;
    sums->waiting_variance += rps * means->waiting_variance;
    sums->pod_variance += rps * means->pod_variance;
    sums->second_variance += rps * means->second_variance;
    sums->second_covariance += rps * means->second_covariance;
    sums->tilt_variance += rps * means->tilt_variance;
}

static inline bool plan_row(Lookup *lookup, Row *row, const Service *service)
{
    Endpoint *endpoint = row->endpoint;
    if (row->rps >= row->capacity_rps) {
        return false;
    }
    const double odds = row->rps / (row->capacity_rps - row->rps);
    if (odds >= row->high_odds || (odds < row->low_odds && row->entry > 0)) {
        find_entries(row, service, odds);
    }
    if (!row->steady) {
        return false;
    }
    const double upper = (odds - row->low_odds) / (row->high_odds - row->low_odds);
    const SteadyState *low = row->use->states[row->entry], *high = row->use->states[row->entry + 1];
    row->upper = CLAMP(upper, 0, 1);
    const double high_rps = row->rps * row->upper, low_rps = row->rps - high_rps;
    const SteadyMeans *below = &low->means, *above = &high->means;
    add_means(&lookup->sums, below, low_rps * endpoint->server.weight);
    add_means(&lookup->sums, above, high_rps * endpoint->server.weight);
    endpoint->expected = (TrafficPodLoad){low_rps * below->latency_s + high_rps * above->latency_s,
                                          low_rps * below->busy_worker_s + high_rps * above->busy_worker_s,
                                          row->rps * row->cpu_s};
    endpoint->inflight_variance = low_rps * below->pod_variance + high_rps * above->pod_variance;
    lookup->p99_s = MAX(lookup->p99_s, high->p99_s);
    lookup->utilization = MAX(lookup->utilization, row->rps / row->capacity_rps);
    return true;
}

bool lookup_plan(Lookup *lookup, Dispatcher *dispatcher, double rps)
{
    if (lookup->stale) {
        list_rows(lookup, dispatcher);
    }
    lookup->rps = rps;
    lookup->sums = (SteadyMeans){0};
    lookup->refused_share = lookup->utilization = lookup->p99_s = 0;
    if (rps == 0 || !lookup->possible) {
        return rps == 0;
    }
    for (guint i = 0; i < lookup->rows->len; i++) {
        Row *row = &g_array_index(lookup->rows, Row, i);
        row->rps = rps * row->endpoint->share;
        if (!row->use) {
            lookup->refused_share += row->endpoint->share * row->endpoint->server.weight;
        } else if (!plan_row(lookup, row, dispatcher_service(dispatcher))) {
            return false;
        }
    }
    return true;
}

bool lookup_matches_servers(const Lookup *lookup, const Dispatcher *dispatcher)
{
    const Service *service = dispatcher_service(dispatcher);
    for (guint i = 0; i < dispatcher->endpoints->len; i++) {
        const Endpoint *endpoint = endpoint_at(dispatcher->endpoints, i);
        const Server *server = &endpoint->server;
        const bool serves =
            lookup->rps > 0 && endpoint_is_routed(endpoint, service) && server->state.listening;
        if (server->held > (serves ? server->callers : 0)) {
            return false;
        }
    }
    for (guint i = 0; lookup->rps > 0 && i < lookup->rows->len; i++) {
        const Row *row = &g_array_index(lookup->rows, Row, i);
        if (row->use && (double)row->endpoint->server.held > row->use->states[row->entry + 1]->most_held) {
            return false;
        }
    }
    const double usual = lookup->sums.latency_s + 2 * sqrt(lookup->sums.inflight_variance) +
                         (lookup->rps > 0 ? dispatcher->balancer.pods : 0);
    return dispatcher->outcomes.retries.due.count == 0 && dispatcher_totals(dispatcher).inflight <= usual;
}

double lookup_inflight_noise(const Lookup *lookup)
{
    return lookup->sums.latency_s > 0 ? sqrt(lookup->sums.second_variance) / lookup->sums.latency_s : 0;
}

/* Turns a standard normal into a gamma variate (Wilson and Hilferty). That holds up to a variance of about
 * twice the squared mean; what varies more is so small that rounding it to a count gives the rest. */
static inline double skewed(double mean, double variance, double normal)
{
    if (mean <= 0) {
        return 0;
    }
    const double spread = MIN(variance / (mean * mean), 2) / 9;
    const double root = 1 - spread + normal * sqrt(spread);
    return root > 0 ? mean * root * root * root : 0;
}

/* The draws depend only on the second, so that two policies on one seed meet the same luck. */
static inline void begin_second(Lookup *lookup, int64_t second)
{
    const SteadyMeans *sums = &lookup->sums;
    const uint64_t first = random_mix(lookup->key + (uint64_t)second * RANDOM_GOLDEN_STEP);
    const uint64_t next = random_mix(first);
    const double kept = sums->second_variance > 0 ? sums->second_covariance / sums->second_variance : 0;
    lookup->second = second;
    lookup->count_draw = random_nearly_normal(first);
    lookup->congestion_draw = random_nearly_normal(next);
    lookup->rounding_draw = (double)((first ^ next) >> 48) * 0x1p-16;
    lookup->congestion = kept * lookup->congestion + sqrt(1 - kept * kept) * lookup->congestion_draw;
}

/* One step can tilt only so far. The rest waits for the next, as a long queue takes its time to drain. */
static inline double draw_tilt(Lookup *lookup, double span_s)
{
    const double drawn = lookup->congestion_draw * sqrt(lookup->sums.tilt_variance) / lookup->rps;
    const double wanted_s = lookup->tilt_owed + drawn * span_s;
    const double given_s = CLAMP(wanted_s, -span_s, span_s);
    lookup->tilt_owed = wanted_s - given_s;
    return given_s / span_s;
}

static inline void serve(TableUse *use, int entry, double requests, double tilt, TrafficTotals *totals)
{
    const SteadyState *state = use->states[entry];
    use->requests[entry] += requests;
    use->tilted[entry] += requests * tilt;
    use->first = MIN(use->first, entry);
    use->end = MAX(use->end, entry + 1);
    totals->latency_sum_s += requests * (state->means.latency_s + tilt * state->tilt_s);
}

/* Returns how many of so many requests that is. */
static double refuse(Lookup *lookup, double count, TrafficTotals *totals)
{
    double refused = 0;
    for (guint i = 0; i < lookup->rows->len; i++) {
        const Row *row = &g_array_index(lookup->rows, Row, i);
        const Server *server = &row->endpoint->server;
        if (!row->use) {
            lookup->refused_owed += count * row->endpoint->share * server->weight;
            const double whole = CLAMP(round(lookup->refused_owed), 0, count - refused);
            lookup->refused_owed -= whole;
            totals->failed_by[server_refusal(server)] += whole;
            refused += whole;
        }
    }
    totals->failed += refused;
    return refused;
}

void lookup_step(Lookup *lookup, Dispatcher *dispatcher, int64_t second, double span_s)
{
    if (lookup->rps == 0) {
        return;
    }
    if (second != lookup->second) {
        begin_second(lookup, second);
    }
    TrafficTotals *totals = &dispatcher->outcomes.totals;
    const SteadyMeans *sums = &lookup->sums;
    const double rps =
        lookup->rps + (dispatcher->source.is_even ? 0 : lookup->count_draw * sqrt(lookup->rps));
    const double count = source_skip(&dispatcher->source, MAX(rps, 0) * span_s);
    const double served = count - (lookup->refused_share > 0 ? refuse(lookup, count, totals) : 0);
    const double per_share = served > 0 ? served / MAX(1 - lookup->refused_share, DBL_EPSILON) : 0;
    const double tilt = draw_tilt(lookup, span_s);
    for (guint i = 0; i < lookup->rows->len; i++) {
        const Row *row = &g_array_index(lookup->rows, Row, i);
        Endpoint *endpoint = row->endpoint;
        if (row->use) {
            const double requests = per_share * endpoint->share * endpoint->server.weight;
            const double expected = row->rps * span_s;
            serve(row->use, row->entry, requests * (1 - row->upper), tilt, totals);
            serve(row->use, row->entry + 1, requests * row->upper, tilt, totals);
            totals->cpu_s += expected * endpoint->server.weight * row->cpu_s;
            endpoint->used.cpu_s += expected * row->cpu_s;
            endpoint->used.completed += expected;
            endpoint->used.expected += expected;
        }
    }
    totals->served += served;
    totals->inflight_s += span_s * skewed(sums->latency_s, sums->second_variance, lookup->congestion);
    totals->busy_worker_s += span_s * sums->busy_worker_s;
    totals->throttled_s += span_s * sums->throttled_s;
    totals->periods += span_s * sums->periods;
    totals->throttled_periods += span_s * sums->throttled_periods;
}

void lookup_read_gauges(const Lookup *lookup, TrafficTotals *totals)
{
    const SteadyMeans *sums = &lookup->sums;
    const double rounding = sums->inflight_variance > 0 ? lookup->rounding_draw : 0.5;
    const double inflight = skewed(sums->latency_s, sums->inflight_variance, lookup->congestion);
    const double waiting = skewed(sums->waiting_s, sums->waiting_variance, lookup->congestion);
    totals->inflight = (double)(int64_t)(inflight + rounding);
    totals->waiting = (double)(int64_t)(MIN(waiting, inflight) + rounding);
}

void lookup_take_latencies(Lookup *lookup, Histogram *latencies)
{
    for (guint i = 0; i < lookup->uses->len; i++) {
        TableUse *use = lookup->uses->pdata[i];
        for (int entry = use->first; entry < use->end; entry++) {
            if (use->requests[entry] > 0) {
                steady_state_add_latencies(use->states[entry], use->requests[entry], use->tilted[entry],
                                           latencies);
            }
            use->requests[entry] = use->tilted[entry] = 0;
        }
        use->first = STEADY_ENTRIES;
        use->end = 0;
    }
}
