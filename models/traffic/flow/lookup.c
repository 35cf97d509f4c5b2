/* Which entries a step lies between, and whether it is steady. */
#include "models/traffic/flow/lookup_rows.h"

/* A plan serves while the load stays within this share of the headroom, and so latency within about as much.
 */
#define PLAN_TOLERANCE 0.03

/* The errors of the entries that a moving load passes cancel. Where it stays, for so long and for that share
 * of the time, they do not, and so those entries are measured again by a longer run. */
#define DWELLING_S 240.0
#define DWELLING_SHARE 0.4

enum {
    PASSING_REQUESTS = 65536, /* in the run of any other entry */
    MOST_USES = 32,
};

static void free_use(gpointer data)
{
    TableUse *use = data;
    steady_table_unref(use->table);
    g_clear_pointer(&use->fine_table, steady_table_unref);
    g_free(use);
}

void lookup_init(Lookup *lookup, SteadyTables *tables, int32_t table_requests, uint64_t key)
{
    *lookup = (Lookup){.tables = steady_tables_ref(tables),
                       .table_requests = table_requests,
                       .key = key,
                       .uses = g_ptr_array_new_with_free_func(free_use),
                       .rows = g_array_new(FALSE, TRUE, sizeof(LookupRow)),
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

/* A refusal needs no table, unless it is tried again or affects the balancer. Under CPU contention a grant
 * moves from second to second. */
static bool can_look_up(const ServerModel *model, const TrafficPodState *pod, const TrafficPodState *first)
{
    const bool coupled = model->kind == SERVER_QUEUE || balancer_compares_pods(model);
    if (!pod->listening) {
        return !coupled && model->retries == 0;
    }
    return isinf(pod->node_cores) && isfinite(capacity_rps(model, pod)) &&
           (!coupled || capacity_same_pod(pod, first));
}

static void list_rows(Lookup *lookup, Dispatcher *dispatcher)
{
    const ServerModel *model = dispatcher_model(dispatcher);
    const GPtrArray *routed = dispatcher->balancer.routed;
    if (lookup->uses->len > MOST_USES) {
        lookup_take_latencies(lookup, &dispatcher->outcomes.latencies);
        g_ptr_array_set_size(lookup->uses, 0);
    }
    g_array_set_size(lookup->rows, routed->len);
    lookup->stale = false;
    lookup->possible = routed->len > 0;
    for (guint i = 0; i < routed->len && lookup->possible; i++) {
        LookupRow *row = &g_array_index(lookup->rows, LookupRow, i);
        const TrafficPodState *pod = &endpoint_at(routed, i)->server.state;
        if (i > 0 && capacity_same_pod(pod, &row[-1].endpoint->server.state)) {
            *row = row[-1];
        } else {
            const SteadyKey key = steady_key(model, pod, dispatcher->balancer.pods,
                                             MIN(lookup->table_requests, PASSING_REQUESTS));
            lookup->possible = can_look_up(model, pod, &endpoint_at(routed, 0)->server.state);
            *row = (LookupRow){.use = lookup->possible && pod->listening ? use_of(lookup, &key) : NULL,
                               .capacity_rps = capacity_rps(&key.model, pod),
                               .cpu_s = model->cpu_per_request.mean_s * pod->slowdown};
        }
        row->endpoint = endpoint_at(routed, i);
    }
}

static bool is_safe(const SteadyState *state, const ServerModel *model, const TrafficPodState *pod,
                    double rps)
{
    return lookup_stays_clear(state->fastest_s, state->slowest_s, model->timeout_s) &&
           lookup_stays_clear(0, state->most_waiting, model->max_waiting) &&
           lookup_stays_clear(fmin(rps * state->means.latency_s, state->most_held), state->most_held,
                              pod->most_inflight) &&
           state->longest_wait_s <= pod->probe_timeout_s;
}

static void find_entries(LookupRow *row, const ServerModel *model, double odds)
{
    TableUse *use = row->use;
    row->entry = steady_entry_below(odds);
    row->low_odds = steady_odds(row->entry);
    row->high_odds = steady_odds(row->entry + 1);
    row->steady = row->entry + 1 < STEADY_ENTRIES;
    for (int entry = row->entry + 1; entry >= row->entry && row->steady; entry--) {
        if (!use->states[entry]) {
            use->states[entry] =
                steady_table_entry(use->is_fine[entry] ? use->fine_table : use->table, entry);
        }
        row->steady =
            use->states[entry] && is_safe(use->states[entry], model, &row->endpoint->server.state, row->rps);
    }
}

/* Moves what the rows have served to the entries that they lie between. */
static void flush_rows(Lookup *lookup)
{
    for (guint i = 0; i < lookup->rows->len; i++) {
        LookupRow *row = &g_array_index(lookup->rows, LookupRow, i);
        TableUse *use = row->use;
        if (lookup->measured) {
            lookup->measured_requests += row->requests;
            lookup->measured_tilted += row->tilted;
            lookup->measured_scaled += row->requests * lookup->scale;
        }
        for (int side = 0; side < 2 && row->requests > 0 && !lookup->measured; side++) {
            const double weight = side ? row->upper : 1 - row->upper;
            use->requests[row->entry + side] += weight * row->requests;
            use->tilted[row->entry + side] += weight * row->tilted;
            use->first = MIN(use->first, row->entry);
            use->end = MAX(use->end, row->entry + 2);
        }
        row->requests = row->tilted = 0;
    }
}

/* At the end of a plan. */
static void refine_where_it_dwells(Lookup *lookup, Dispatcher *dispatcher)
{
    for (guint i = 0; i < lookup->rows->len && lookup->possible && !lookup->measured &&
                      lookup->table_requests > PASSING_REQUESTS;
         i++) {
        const LookupRow *row = &g_array_index(lookup->rows, LookupRow, i);
        TableUse *use = row->use;
        if (!row->steady) {
            continue;
        }
        use->dwelt_s[row->entry] += lookup->plan.span_s;
        if (use->dwelt_s[row->entry] < MAX(DWELLING_S, DWELLING_SHARE * lookup->steady_s)) {
            continue;
        }
        if (!use->fine_table) {
            SteadyKey key = use->key;
            key.most_requests = lookup->table_requests;
            use->fine_table = steady_tables_get(lookup->tables, &key);
        }
        for (int entry = row->entry; entry <= row->entry + 1; entry++) {
            if (!use->is_fine[entry]) {
                lookup_take_latencies(lookup, &dispatcher->outcomes.latencies);
                use->is_fine[entry] = lookup->stale = true;
                use->states[entry] = NULL;
            }
        }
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

static inline bool plan_row(Lookup *lookup, LookupRow *row, const ServerModel *model)
{
    Endpoint *endpoint = row->endpoint;
    if (row->rps >= row->capacity_rps) {
        return false;
    }
    const double odds = row->rps / (row->capacity_rps - row->rps);
    if (odds >= row->high_odds || (odds < row->low_odds && row->entry > 0)) {
        find_entries(row, model, odds);
    }
    if (!row->steady) {
        return false;
    }
    const double upper = (odds - row->low_odds) / (row->high_odds - row->low_odds);
    const SteadyState *low = row->use->states[row->entry], *high = row->use->states[row->entry + 1];
    row->upper = CLAMP(upper, 0, 1);
    const double high_rps = row->rps * row->upper, low_rps = row->rps - high_rps;
    const SteadyMeans *below = &low->means, *above = &high->means;
    row->latency_s = below->latency_s + row->upper * (above->latency_s - below->latency_s);
    row->tilt_s = low->tilt_s + row->upper * (high->tilt_s - low->tilt_s);
    add_means(&lookup->plan.sums, below, low_rps * endpoint->server.weight);
    add_means(&lookup->plan.sums, above, high_rps * endpoint->server.weight);
    endpoint->expected = (TrafficPodLoad){row->rps * row->latency_s,
                                          low_rps * below->busy_worker_s + high_rps * above->busy_worker_s,
                                          row->rps * row->cpu_s};
    endpoint->inflight_variance = low_rps * below->pod_variance + high_rps * above->pod_variance;
    lookup->plan.p99_s = MAX(lookup->plan.p99_s, high->p99_s);
    lookup->plan.slowest_s = MAX(lookup->plan.slowest_s, high->slowest_s);
    lookup->plan.utilization = MAX(lookup->plan.utilization, row->rps / row->capacity_rps);
    return true;
}

static void plan_chance(LookupPlan *plan, const ServerModel *model)
{
    const SteadyMeans *sums = &plan->sums;
    plan->count_sd = model->arrivals == ARRIVALS_POISSON ? sqrt(plan->rps) : 0;
    plan->tilt_sd = sqrt(sums->tilt_variance) / plan->rps;
    plan->kept = sums->second_variance > 0 ? sums->second_covariance / sums->second_variance : 0;
    plan->renewed = sqrt(1 - plan->kept * plan->kept);
    plan->inflight_skew = skew_of(sums->latency_s, sums->second_variance);
}

bool lookup_plan(Lookup *lookup, Dispatcher *dispatcher, double rps)
{
    if (lookup_plan_serves(lookup, rps)) {
        return true;
    }
    const ServerModel *model = dispatcher_model(dispatcher);
    LookupPlan *plan = &lookup->plan;
    flush_rows(lookup);
    lookup->steady_s += plan->span_s;
    refine_where_it_dwells(lookup, dispatcher);
    if (lookup->stale) {
        list_rows(lookup, dispatcher);
    }
    lookup->rps = rps;
    lookup->plans++;
    *plan = (LookupPlan){.rps = rps};
    if (rps == 0 || !lookup->possible) {
        return rps == 0;
    }
    for (guint i = 0; i < lookup->rows->len; i++) {
        LookupRow *row = &g_array_index(lookup->rows, LookupRow, i);
        row->rps = rps * row->endpoint->share;
        if (!row->use) {
            plan->refused_share += row->endpoint->share * row->endpoint->server.weight;
        } else if (!plan_row(lookup, row, model)) {
            return false;
        }
    }
    plan_chance(plan, model);
    plan->own_latency_s = plan->sums.latency_s / rps;
    const bool shares_move = model->connection_lifetime_s > 0 && lookup->rows->len > 1;
    const double tolerance_rps = shares_move ? 0 : PLAN_TOLERANCE * (1 - plan->utilization) * rps;
    plan->lowest_rps = rps - tolerance_rps;
    plan->highest_rps = rps + tolerance_rps;
    return true;
}

static void take_measured(Lookup *lookup, Histogram *latencies)
{
    if (lookup->measured_requests > 0) {
        steady_state_add_scaled(lookup->measured, lookup->measured_scaled / lookup->measured_requests,
                                lookup->measured_requests, lookup->measured_tilted, latencies);
    }
    lookup->measured_requests = lookup->measured_tilted = lookup->measured_scaled = 0;
}

void lookup_use_measured(Lookup *lookup, Dispatcher *dispatcher, const SteadyState *state, double scale)
{
    g_assert(state);
    flush_rows(lookup);
    if (state != lookup->measured) {
        take_measured(lookup, &dispatcher->outcomes.latencies);
    }
    lookup->measured = state;
    lookup->scale = scale;
    LookupPlan *plan = &lookup->plan;
    const SteadyMeans own = plan->sums, *means = &state->means;
    plan->sums = (SteadyMeans){0};
    add_means(&plan->sums, means, plan->rps * scale);
    plan->sums.throttled_s = own.throttled_s;
    plan->sums.periods = own.periods;
    plan->sums.throttled_periods = own.throttled_periods;
    plan->p99_s = state->p99_s * scale;
    plan->slowest_s = state->slowest_s * scale;
    plan_chance(plan, dispatcher_model(dispatcher));
    for (guint i = 0; i < lookup->rows->len; i++) {
        LookupRow *row = &g_array_index(lookup->rows, LookupRow, i);
        row->latency_s = means->latency_s * scale;
        row->tilt_s = state->tilt_s * scale;
        row->endpoint->expected.inflight = row->rps * row->latency_s;
        row->endpoint->expected.busy_workers = row->rps * means->busy_worker_s * scale;
        row->endpoint->inflight_variance = row->rps * means->pod_variance * scale;
    }
}

bool lookup_is_safe(const Lookup *lookup, const ServerModel *model, const SteadyState *state)
{
    bool safe = true;
    for (guint i = 0; i < lookup->rows->len && safe; i++) {
        const LookupRow *row = &g_array_index(lookup->rows, LookupRow, i);
        safe = is_safe(state, model, &row->endpoint->server.state, row->rps);
    }
    return safe;
}

bool lookup_servers_are_plain(const Lookup *lookup, const Dispatcher *dispatcher)
{
    const ServerModel *model = dispatcher_model(dispatcher);
    for (guint i = 0; i < dispatcher->endpoints->len; i++) {
        const Endpoint *endpoint = endpoint_at(dispatcher->endpoints, i);
        const Server *server = &endpoint->server;
        const bool serves = lookup->rps > 0 && endpoint_is_routed(endpoint, model) && server->state.listening;
        if (server->held > (serves ? server->callers : 0)) {
            return false;
        }
    }
    return dispatcher->outcomes.retries.due.count == 0;
}

bool lookup_matches_servers(const Lookup *lookup, const Dispatcher *dispatcher)
{
    for (guint i = 0; lookup->rps > 0 && i < lookup->rows->len; i++) {
        const LookupRow *row = &g_array_index(lookup->rows, LookupRow, i);
        if (row->use && (double)row->endpoint->server.held > row->use->states[row->entry + 1]->most_held) {
            return false;
        }
    }
    const double usual = lookup->plan.sums.latency_s + 2 * sqrt(lookup->plan.sums.inflight_variance) +
                         (lookup->rps > 0 ? dispatcher->balancer.pods : 0);
    return lookup_servers_are_plain(lookup, dispatcher) && dispatcher_totals(dispatcher).inflight <= usual;
}

double lookup_inflight_noise(const Lookup *lookup)
{
    return lookup->plan.sums.latency_s > 0
               ? sqrt(lookup->plan.sums.second_variance) / lookup->plan.sums.latency_s
               : 0;
}

void lookup_take_latencies(Lookup *lookup, Histogram *latencies)
{
    flush_rows(lookup);
    take_measured(lookup, latencies);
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
