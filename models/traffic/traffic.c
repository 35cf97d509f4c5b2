#include "models/traffic/traffic.h"

#include "models/traffic/call_graph.h"
#include "models/traffic/requests/connections.h"

/* Quicker requests do not hold up a pod's end. */
#define QUICK_REQUEST_S 1.0

/* Among many workloads flow keeps long queues more coarsely: at the least, a wait is off by 1 part in 128. */
#define QUEUE_ENTRIES_IN_ALL UINT64_C(65536)
#define LEAST_QUEUE_ENTRIES UINT64_C(128)

static inline void step_to(Traffic *traffic, TimeMs to_ms)
{
    if (traffic->graph) {
        call_graph_step_to(traffic->graph, to_ms);
    } else {
        stepper_step_to(traffic, to_ms);
    }
}

static void simulate(Traffic *traffic)
{
    if (traffic->graph) {
        call_graph_simulate(traffic->graph);
    } else {
        stepper_simulate(traffic);
    }
}

static NetworkNode *node_of(const Traffic *traffic)
{
    g_assert(traffic->graph);
    return &traffic->graph->network.nodes[traffic->dispatcher.outcomes.node];
}

double traffic_offered_rps(const ServerModel *model, const TrafficSetup *setup, TimeMs at_ms)
{
    double rps = 0;
    if (model->load) {
        const CurveContext context = load_context(setup);
        curve_rates(model->load, &context, time_floor(at_ms) / SECOND_MS, 1, &rps);
    }
    return rps * server_model_rps_per_load(model);
}

Traffic *traffic_new(TrafficEngine engine, const ServerModel *model, const TrafficSetup *setup)
{
    Traffic *traffic = g_new0(Traffic, 1);
    Random keys = random_stream(random_key(setup->seed, setup->workload, "traffic"));
    traffic->engine = engine;
    traffic->duration_ms = setup->duration_ms;
    traffic->scales_on_inflight = setup->scales_on_inflight;
    traffic->key = random_bits(&keys);
    traffic->noise = random_stream(random_bits(&keys));
    traffic->usage_noise = usage_noise_of(model);
    load_reader_init(&traffic->load, setup);
    dispatcher_init(&traffic->dispatcher, model, random_bits(&keys));
    traffic->dispatcher.memory.allowance = setup->request_allowance;
    pod_groups_init(&traffic->groups, &traffic->dispatcher, setup->history_ms, random_bits(&keys));
    if (engine == TRAFFIC_FLOW) {
        traffic->dispatcher.outcomes.queue_entries =
            CLAMP(QUEUE_ENTRIES_IN_ALL / (setup->neighbours + 1), LEAST_QUEUE_ENTRIES, QUEUE_FINE.entries);
        lookup_init(&traffic->lookup, setup->tables, setup->table_requests, random_bits(&keys));
        pod_groups_resize(&traffic->groups, POD_GROUPS_ANY_SIZE, 0);
    }
    return traffic;
}

void traffic_free(Traffic *traffic)
{
    if (!traffic) {
        return;
    }
    g_clear_pointer(&traffic->graph, call_graph_unref);
    if (traffic->engine == TRAFFIC_FLOW) {
        lookup_clear(&traffic->lookup);
    }
    pod_groups_clear(&traffic->groups);
    dispatcher_clear(&traffic->dispatcher);
    load_reader_clear(&traffic->load);
    g_free(traffic);
}

void traffic_start(Traffic *traffic)
{
    if (!traffic->graph) {
        g_assert(!traffic->started && dispatcher_model(&traffic->dispatcher)->call_count == 0);
        stepper_start(traffic);
    } else if (!traffic->started) {
        call_graph_start(traffic->graph);
    }
}

void traffic_configure(Traffic *traffic, const ServerModel *model)
{
    const ServerModel *before = dispatcher_model(&traffic->dispatcher);
    g_assert(model->kind == before->kind && model->has_users == before->has_users);
    step_to(traffic, traffic->now_ms);
    dispatcher_configure(&traffic->dispatcher, model);
    traffic->usage_noise = usage_noise_of(model);
    load_reader_forget(&traffic->load);
    if (traffic->graph) {
        call_graph_configure(traffic->graph, traffic);
    }
}

void traffic_advance(Traffic *traffic, TimeMs to_ms)
{
    g_assert(to_ms >= traffic->now_ms);
    traffic->now_ms = to_ms;
    if (to_ms > traffic->stepped_ms) {
        step_to(traffic, time_floor(to_ms));
    }
}

static const PodGroup *group_of(const Traffic *traffic, TrafficPod pod)
{
    return pod_groups_membership(&traffic->groups, pod)->group;
}

static const Server *server_of(const Traffic *traffic, TrafficPod pod)
{
    return &group_of(traffic, pod)->endpoint.server;
}

static bool serves(const TrafficPodState *state)
{
    return state->routed && state->listening;
}

TrafficPod traffic_add_pod(Traffic *traffic, const TrafficPodState *state)
{
    step_to(traffic, traffic->now_ms);
    const TrafficPod pod = pod_groups_add(&traffic->groups, state, traffic->now_ms);
    if (traffic->graph) {
        connections_open(&traffic->graph->network, node_of(traffic), pod);
    }
    return pod;
}

/* Whether those in a pod that stops serving may hold up its end, or be lost with it. */
static bool requests_may_outlast(const LookupPlan *plan, const TrafficPodState *pod)
{
    return plan->p99_s > fmax(QUICK_REQUEST_S, pod->sigterm_in_s) ||
           !lookup_stays_clear(0, plan->slowest_s, pod->killed_in_s);
}

void traffic_change_pod(Traffic *traffic, TrafficPod pod, const TrafficPodState *state)
{
    if (capacity_same_pod(&server_of(traffic, pod)->state, state)) {
        return;
    }
    step_to(traffic, traffic->now_ms);
    if (serves(&server_of(traffic, pod)->state) && !serves(state) &&
        requests_may_outlast(&traffic->lookup.plan, state)) {
        simulate(traffic);
    }
    pod_groups_change(&traffic->groups, pod, state, traffic->now_ms);
}

void traffic_split(Traffic *traffic, double canary_share)
{
    if (traffic->dispatcher.balancer.canary_weight != canary_share) {
        step_to(traffic, traffic->now_ms);
        traffic->dispatcher.balancer.canary_weight = canary_share;
        traffic->dispatcher.stale = true;
    }
}

bool traffic_pod_has_taken(const Traffic *traffic, TrafficPod pod)
{
    return group_of(traffic, pod)->endpoint.has_taken;
}

bool traffic_pod_is_drained(const Traffic *traffic, TrafficPod pod)
{
    const Server *server = server_of(traffic, pod);
    return !server->state.routed && server->held == 0;
}

void traffic_remove_pod(Traffic *traffic, TrafficPod pod)
{
    step_to(traffic, traffic->now_ms);
    if (serves(&server_of(traffic, pod)->state)) {
        simulate(traffic);
    }
    pod_groups_remove(&traffic->groups, pod, traffic->now_ms);
    if (traffic->graph) {
        connections_close(&traffic->graph->network, node_of(traffic), pod);
    }
}

bool traffic_is_steady(const Traffic *traffic)
{
    return !traffic->simulating;
}

TrafficTotals traffic_totals(const Traffic *traffic)
{
    TrafficTotals totals = dispatcher_totals(&traffic->dispatcher);
    if (!traffic->simulating) {
        lookup_read_gauges(&traffic->lookup, &totals);
    }
    return totals;
}

CallTotals traffic_call_totals(const Traffic *traffic, size_t entry)
{
    g_assert(entry < node_of(traffic)->edge_count);
    return node_of(traffic)->edges[entry].totals;
}

ConnectionTotals traffic_connections(const Traffic *traffic)
{
    return traffic->graph ? node_of(traffic)->connections : (ConnectionTotals){0};
}

/* For the coming second: as much as came in the last one, and what it has yet to do. */
static double wanted_cores(const Dispatcher *dispatcher, const PodGroup *group)
{
    const ServerModel *model = dispatcher_model(dispatcher);
    const Server *server = &group->endpoint.server;
    const double cpu_s = model->cpu_per_request.mean_s * server->state.slowdown;
    const bool pulls = model->kind == SERVER_QUEUE && endpoint_is_routed(&group->endpoint, model);
    const double backlog = pulls ? (double)dispatcher->shared.length / MAX(dispatcher->balancer.pods, 1) : 0;
    const double to_do = backlog + (double)(server->held - server->blocked);
    const double cores = cpu_s < 1 ? (group->last_offered + to_do) * cpu_s : MAX(group->last_offered, to_do);
    const double by_workers =
        model->workers * cpu_s / (cpu_s + model->calls_s + model->wait_per_request.mean_s);
    const double most = MIN(server->state.cores, MAX(by_workers, server->running));
    return cores > 0 ? MIN(cores, most) : 0;
}

static TrafficPodLoad simulated_load(const Traffic *traffic, const PodGroup *group)
{
    const Dispatcher *dispatcher = &traffic->dispatcher;
    const int64_t held = group->endpoint.server.held;
    const double claimed = dispatcher_claimed(dispatcher, &group->endpoint);
    return (TrafficPodLoad){.inflight = (double)held + claimed,
                            .busy_workers =
                                (double)MIN(held, dispatcher_model(dispatcher)->workers) + claimed,
                            .wanted_cores = wanted_cores(dispatcher, group)};
}

static TrafficPodLoad group_load(const Traffic *traffic, const PodGroup *group)
{
    if (traffic->simulating) {
        return simulated_load(traffic, group);
    }
    const bool is_loaded = traffic->lookup.rps > 0 && serves(&group->endpoint.server.state);
    return is_loaded ? group->endpoint.expected : (TrafficPodLoad){0};
}

TrafficPodLoad traffic_pod_load(const Traffic *traffic, TrafficPod pod)
{
    return group_load(traffic, group_of(traffic, pod));
}

double traffic_most_wanted_cores(const Traffic *traffic)
{
    double most = 0;
    for (guint i = 0; i < traffic->dispatcher.endpoints->len; i++) {
        const double wanted = group_load(traffic, pod_groups_at(&traffic->groups, i)).wanted_cores;
        most = MAX(most, wanted);
    }
    return most;
}

TrafficUsage traffic_pod_usage(const Traffic *traffic, TrafficPod pod, TimeMs at_ms)
{
    g_assert(at_ms <= traffic->stepped_ms);
    return pod_groups_usage(&traffic->groups, pod, at_ms);
}

void traffic_take_latencies(Traffic *traffic, Histogram *latencies)
{
    Histogram *own = &traffic->dispatcher.outcomes.latencies;
    histogram_merge(latencies, own);
    histogram_clear(own);
    if (traffic->graph) {
        call_graph_take_latencies(traffic->graph, traffic, latencies);
    }
    if (traffic->engine == TRAFFIC_FLOW) {
        lookup_take_latencies(&traffic->lookup, latencies);
    }
}

void traffic_simulate_until(Traffic *traffic, TimeMs until_ms)
{
    step_to(traffic, traffic->now_ms);
    simulate(traffic);
    traffic->simulates_until_ms = MAX(traffic->simulates_until_ms, until_ms);
}

bool traffic_pod_has_answered(Traffic *traffic, TrafficPod pod, TimeMs sent_ms)
{
    const ServerModel *model = dispatcher_model(&traffic->dispatcher);
    step_to(traffic, traffic->now_ms);
    /* A backlog is not in the pod, and does not delay what else it is asked. */
    return model->kind == SERVER_QUEUE ||
           server_has_answered(server_of(traffic, pod), model, time_to_s(sent_ms));
}

TrafficUsage traffic_sample_usage(Traffic *traffic, TrafficUsage used)
{
    return sampling_noise_usage(&traffic->noise, &traffic->usage_noise, used);
}

TrafficPodLoad traffic_sample_pod_load(Traffic *traffic, TrafficPod pod)
{
    const PodGroup *group = group_of(traffic, pod);
    TrafficPodLoad load = group_load(traffic, group);
    if (!traffic->simulating && group->endpoint.inflight_variance > 0) {
        const ServerModel *model = dispatcher_model(&traffic->dispatcher);
        const double usual = model->kind == SERVER_QUEUE ? load.busy_workers : load.inflight;
        load.inflight = sampling_noise_count(&traffic->noise, usual, group->endpoint.inflight_variance);
        load.busy_workers = MIN(load.inflight, model->workers);
    }
    return load;
}
