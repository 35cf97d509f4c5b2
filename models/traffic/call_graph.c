#include "models/traffic/call_graph_flow.h"
#include "models/traffic/call_graph_part.h"
#include "models/traffic/requests/delivery.h"

static bool is_flow(const CallGraph *graph)
{
    return graph->members->traffic->engine == TRAFFIC_FLOW;
}

/* Gives each pod a server of its own, which knows its pod. */
static inline void take_up_pods(Traffic *traffic, TimeMs now_ms)
{
    if (traffic->groups.size == 1 && !traffic->dispatcher.stale && traffic->knows_pods) {
        return;
    }
    pod_groups_resize(&traffic->groups, 1, now_ms);
    stepper_refresh(traffic);
    for (uint32_t pod = 0; pod < traffic->groups.memberships->len; pod++) {
        PodGroup *group = g_array_index(traffic->groups.memberships, Membership, pod).group;
        if (group) {
            group->endpoint.pod = pod;
        }
    }
    traffic->knows_pods = true;
}

static void set_simulating(CallGraph *graph, bool simulating)
{
    graph->simulating = simulating;
    for (uint32_t i = 0; i < graph->count; i++) {
        graph->members[i].traffic->simulating = simulating;
    }
}

static void reseed(CallGraph *graph)
{
    for (uint32_t i = 0; i < graph->count; i++) {
        Traffic *traffic = graph->members[i].traffic;
        stepper_reseed(traffic);
        graph->network.nodes[i].random =
            random_stream(random_mix(~traffic->key + (uint64_t)graph->stepped_ms));
    }
}

/* For the members' estimated rates; 0 if one is overloaded, as such a queue has no steady length. */
static double warm_up_s(const CallGraph *graph)
{
    double service_s = 0, settling_s = graph->settling_s, slowest_s = 0, all_rps = 0;
    for (uint32_t i = 0; i < graph->count; i++) {
        const Traffic *traffic = graph->members[i].traffic;
        const Balancer *balancer = &traffic->dispatcher.balancer;
        const ServerModel *model = dispatcher_model(&traffic->dispatcher);
        const double rps = graph->members[i].estimate.rps;
        if (rps > 0 && !(rps < traffic->capacity_rps)) {
            return 0;
        }
        if (rps > 0) {
            const TrafficPodState *pod = balancer_usual_pod(balancer);
            service_s = fmax(service_s, traffic->service_s + (model->has_users ? model->think.mean_s : 0));
            settling_s = fmax(settling_s,
                              capacity_settling_s(model, pod, balancer->pods, rps / traffic->capacity_rps));
            slowest_s = fmax(slowest_s, traffic->lookup.plan.slowest_s);
            all_rps += rps;
        }
    }
    return all_rps > 0 ? stepper_warm_up_s(service_s, settling_s, slowest_s, all_rps) : 0;
}

/* Returns for how long. */
static double warm_up(CallGraph *graph)
{
    for (uint32_t i = 0; i < graph->count; i++) {
        Traffic *traffic = graph->members[i].traffic;
        take_up_pods(traffic, graph->stepped_ms);
        traffic->dispatcher.now_s = time_to_s(graph->stepped_ms);
        const double own_load = graph->members[i].own_load;
        graph->members[i].own_load = graph->members[i].steady_load;
        graph->network.nodes[i].load = own_load;
    }
    graph_flow_follow_calls(graph);
    const double span_s = warm_up_s(graph);
    for (uint32_t i = 0; i < graph->count; i++) {
        graph->members[i].own_load = graph->network.nodes[i].load;
        graph->network.nodes[i].load = span_s > 0 ? graph->members[i].steady_load : 0;
    }
    graph_flow_follow_calls(graph);
    network_warm_up(&graph->network, span_s,
                    random_mix(~graph->members->traffic->key + (uint64_t)graph->stepped_ms));
    set_simulating(graph, true);
    graph->warmed_up_ms = graph->stepped_ms;
    graph->recovered = false;
    return span_s;
}

void call_graph_simulate(CallGraph *graph)
{
    if (!graph->simulating && graph->members->traffic->started) {
        graph->simulates_until_ms =
            graph->stepped_ms + time_from_s(fmin(warm_up(graph), STEADY_SETTLING_S) / 2);
        reseed(graph);
    }
}

void call_graph_start(CallGraph *graph)
{
    for (uint32_t i = 0; i < graph->count; i++) {
        GraphMember *member = &graph->members[i];
        Traffic *traffic = member->traffic;
        traffic->started = true;
        member->own_load = member->steady_load =
            load_reader_rps(&traffic->load, dispatcher_model(&traffic->dispatcher), 0);
    }
    warm_up(graph);
    for (uint32_t i = 0; i < graph->count; i++) {
        graph->members[i].traffic->settled_rps = graph->members[i].estimate.rps;
    }
}

static void simulate_step(CallGraph *graph, TimeMs end_ms, double span_s, bool steady)
{
    call_graph_simulate(graph);
    if (graph->stepped_ms % SECOND_MS == 0) {
        reseed(graph);
    }
    for (uint32_t i = 0; i < graph->count; i++) {
        const GraphMember *member = &graph->members[i];
        take_up_pods(member->traffic, graph->stepped_ms);
        graph->network.nodes[i].load = member->own_load;
        if (member->burst > 0) {
            delivery_burst(&member->traffic->dispatcher, member->burst);
        }
    }
    graph->recovered &= steady;
    if (steady) {
        graph_flow_begin_measuring(graph);
    }
    network_run(&graph->network, time_to_s(end_ms));
    for (uint32_t i = 0; i < graph->count; i++) {
        dispatcher_collect(&graph->members[i].traffic->dispatcher, span_s);
    }
    if (steady) {
        graph_flow_end_measuring(graph, span_s);
    }
}

/* Returns whether the step is still steady and known, now that alike pods are merged. */
static bool stop_simulating(CallGraph *graph)
{
    network_drain(&graph->network);
    set_simulating(graph, false);
    for (uint32_t i = 0; i < graph->count; i++) {
        GraphMember *member = &graph->members[i];
        member->steady_load = member->own_load;
        pod_groups_resize(&member->traffic->groups, POD_GROUPS_ANY_SIZE, graph->stepped_ms);
        stepper_take_up_changes(member->traffic);
    }
    return graph_flow_is_steady(graph, 0);
}

/* Reads each member's load. Returns where the step must end, if sooner than `end_ms`. */
static inline TimeMs begin_step(CallGraph *graph, TimeMs end_ms, bool *must_simulate)
{
    for (uint32_t i = 0; i < graph->count; i++) {
        GraphMember *member = &graph->members[i];
        Traffic *traffic = member->traffic;
        const ServerModel *model = dispatcher_model(&traffic->dispatcher);
        member->own_load = model->load ? load_reader_rps(&traffic->load, model, graph->stepped_ms) : 0;
        member->burst = model->load ? stepper_take_burst(traffic) : 0;
        end_ms = model->load ? MIN(end_ms, load_reader_next_impulse_ms(&traffic->load)) : end_ms;
        traffic->knows_pods &= !traffic->dispatcher.stale;
        stepper_refresh(traffic);
        *must_simulate |= graph->stepped_ms < traffic->simulates_until_ms;
    }
    return end_ms;
}

static inline void step(CallGraph *graph, TimeMs limit_ms)
{
    const int64_t second = graph->stepped_ms / SECOND_MS;
    const TimeMs second_ms = (second + 1) * SECOND_MS;
    bool must_simulate = graph->stepped_ms < graph->simulates_until_ms;
    const TimeMs end_ms = begin_step(graph, MIN(limit_ms, second_ms), &must_simulate);
    const double span_s = end_ms - graph->stepped_ms == SECOND_MS ? 1 : time_to_s(end_ms - graph->stepped_ms);
    for (uint32_t i = 0; i < graph->count; i++) {
        Dispatcher *dispatcher = &graph->members[i].traffic->dispatcher;
        if (dispatcher_model(dispatcher)->connection_lifetime_s > 0) {
            balancer_renew_connections(&dispatcher->balancer, dispatcher_model(dispatcher), span_s);
        }
    }
    bool steady = false, looks_up = false;
    if (is_flow(graph)) {
        graph_flow_follow_calls(graph);
        steady = graph_flow_is_steady(graph, span_s);
        graph->spare_effort += steady ? graph_parts_allowance(graph) * span_s : 0;
        looks_up = steady && graph_flow_find_points(graph) && !must_simulate;
    }
    if (steady && !looks_up && !must_simulate) {
        looks_up = graph_parts_measure(graph) && graph_flow_find_points(graph);
    }
    if (looks_up && graph->simulating) {
        looks_up = graph_flow_matches_servers(graph) && (steady = stop_simulating(graph)) &&
                   graph_flow_find_points(graph);
    }
    if (looks_up) {
        graph_flow_look_up(graph, second, span_s);
    } else {
        simulate_step(graph, end_ms, span_s, steady);
    }
    graph->stepped_ms = end_ms;
    for (uint32_t i = 0; i < graph->count; i++) {
        Traffic *traffic = graph->members[i].traffic;
        traffic->stepped_ms = end_ms;
        if (end_ms == second_ms) {
            pod_groups_end_second(&traffic->groups, second + 1);
        }
    }
}

void call_graph_step_to(CallGraph *graph, TimeMs to_ms)
{
    g_assert(graph->members->traffic->started || to_ms == 0);
    while (graph->stepped_ms < to_ms) {
        step(graph, to_ms);
    }
}
