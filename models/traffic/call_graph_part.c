#include "models/traffic/call_graph_part.h"

#include "models/traffic/call_graph_flow.h"
#include "models/traffic/requests/connections.h"

/* Of the effort that simulating the whole graph takes: the most that a part may have, and that all
 * measurements may add up to. Beyond that, it is cheaper to measure the run's own seconds. */
#define MOST_SHARE 0.5

/* How far a latency may be from that under Poisson arrivals: about two standard errors of its measurement. */
#define POISSON_TOLERANCE 0.05

#define AHEAD_S 300.0          /* of that allowance, which a run may spend before it has earned them */
#define LEAST_MEASURING_S 12.0 /* less is not worth a warm-up */

/* A copy of some members and their routed pods. */
typedef struct {
    GPtrArray *members; /* of GraphMember, in the order of the nodes */
    Dispatcher *dispatchers;
    GPtrArray *endpoints;
    Network network;
} Part;

/* In requests a second; a pod costs about as much as one. */
static double effort_of(const GraphMember *member)
{
    return member->estimate.rps + member->traffic->dispatcher.balancer.pods;
}

double graph_parts_allowance(const CallGraph *graph)
{
    double effort = 0;
    for (uint32_t i = 0; i < graph->count; i++) {
        effort += effort_of(&graph->members[i]);
    }
    return MOST_SHARE * effort;
}

static bool needs_callers(const GraphMember *member)
{
    return member->estimate.rps > 0 && (!member->is_known || member->bunched_rps > 0 ||
                                        fabs(operating_point_excess(member->point) - 1) > POISSON_TOLERANCE);
}

/* Marks the part around a member, and returns its effort. */
static double find_part(const CallGraph *graph, uint32_t around, bool *inside)
{
    for (uint32_t i = 0; i < graph->count; i++) {
        inside[i] = i == around;
    }
    double effort = effort_of(&graph->members[around]);
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t caller = 0; caller < graph->count; caller++) {
            const NetworkNode *node = &graph->network.nodes[caller];
            for (size_t k = 0; k < node->edge_count; k++) {
                const uint32_t callee = graph_callee_index(graph, &node->edges[k]);
                if (inside[caller] ? !inside[callee]
                                   : inside[callee] && needs_callers(&graph->members[callee])) {
                    const uint32_t added = inside[caller] ? callee : caller;
                    inside[added] = grew = true;
                    effort += effort_of(&graph->members[added]);
                }
            }
        }
    }
    return effort;
}

static void copy_pods(Part *part, uint32_t place, uint64_t key)
{
    const GraphMember *member = part->members->pdata[place];
    const GPtrArray *routed = member->traffic->dispatcher.balancer.routed;
    Dispatcher *dispatcher = &part->dispatchers[place];
    for (guint i = 0; i < routed->len; i++) {
        const Endpoint *original = endpoint_at(routed, i);
        for (int32_t copy = 0; copy < original->server.weight; copy++) {
            const uint32_t pod = dispatcher->endpoints->len;
            Endpoint *endpoint = g_new(Endpoint, 1);
            *endpoint = (Endpoint){.order = pod, .pod = pod, .share = original->share};
            server_init(&endpoint->server, dispatcher_model(dispatcher), &original->server.state, key + pod,
                        0);
            endpoint->server.weight = 1;
            g_ptr_array_add(part->endpoints, endpoint);
            dispatcher_add(dispatcher, endpoint);
            connections_open(&part->network, &part->network.nodes[place], pod);
        }
    }
    dispatcher_refresh(dispatcher);
}

/* The calls of members that are left out come as a load of the callee's own. */
static void set_loads(Part *part, const CallGraph *graph, const bool *inside, const uint32_t *places)
{
    for (uint32_t i = 0; i < graph->count; i++) {
        const NetworkNode *node = &graph->network.nodes[i];
        if (inside[i]) {
            part->network.nodes[places[i]].load += graph->members[i].own_load;
        }
        for (size_t k = 0; k < node->edge_count && !inside[i]; k++) {
            const uint32_t callee = graph_callee_index(graph, &node->edges[k]);
            if (inside[callee]) {
                part->network.nodes[places[callee]].load +=
                    graph->members[i].estimate.rps * node->edges[k].model.per_request;
            }
        }
    }
}

static void free_endpoint(gpointer data)
{
    Endpoint *endpoint = data;
    server_clear(&endpoint->server);
    g_free(endpoint);
}

static Part *part_new(const CallGraph *graph, const bool *inside, uint64_t key)
{
    Part *part = g_new0(Part, 1);
    part->members = g_ptr_array_new();
    part->endpoints = g_ptr_array_new_with_free_func(free_endpoint);
    g_autofree uint32_t *places = g_new(uint32_t, graph->count);
    for (uint32_t i = 0; i < graph->count; i++) {
        places[i] = part->members->len;
        if (inside[i]) {
            g_ptr_array_add(part->members, &graph->members[i]);
        }
    }
    const uint32_t count = part->members->len;
    part->dispatchers = g_new(Dispatcher, count);
    g_autofree Dispatcher **dispatchers = g_new(Dispatcher *, count);
    g_autoptr(GArray) callees = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++) {
        const GraphMember *member = part->members->pdata[i];
        const NetworkNode *node = &graph->network.nodes[member - graph->members];
        dispatchers[i] = &part->dispatchers[i];
        dispatcher_init(dispatchers[i], graph_member_model(member), random_mix(key + i));
        for (size_t k = 0; k < node->edge_count; k++) {
            g_array_append_val(callees, places[graph_callee_index(graph, &node->edges[k])]);
        }
    }
    network_init(&part->network, dispatchers, count, (const uint32_t *)(void *)callees->data);
    for (uint32_t i = 0; i < count; i++) {
        copy_pods(part, i, random_mix(~key + i));
    }
    set_loads(part, graph, inside, places);
    return part;
}

static void part_free(Part *part)
{
    network_clear(&part->network);
    g_ptr_array_unref(part->endpoints);
    for (guint i = 0; i < part->members->len; i++) {
        dispatcher_clear(&part->dispatchers[i]);
    }
    g_free(part->dispatchers);
    g_ptr_array_unref(part->members);
    g_free(part);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Part, part_free)

/* All that have all their callers in the part do, which the unknown ones are sure to. */
static bool learns(const Part *part, guint place)
{
    const GraphMember *member = part->members->pdata[place];
    return member->estimate.rps > 0 && part->network.nodes[place].load == member->own_load;
}

static void run_for(Part *part, double span_s)
{
    network_run(&part->network, part->dispatchers->now_s + span_s);
    for (guint i = 0; i < part->members->len; i++) {
        dispatcher_collect(&part->dispatchers[i], span_s);
    }
}

static void run_second(Part *part, const CallGraph *graph)
{
    for (guint i = 0; i < part->members->len; i++) {
        GraphMember *member = part->members->pdata[i];
        histogram_clear(&part->dispatchers[i].outcomes.latencies);
        if (learns(part, i)) {
            /* Its lookup may have used the state that is about to change. */
            lookup_take_latencies(&member->traffic->lookup, member->latencies);
            member->is_applied = false;
            operating_point_begin_step(member->point, &part->network.nodes[i]);
        }
    }
    run_for(part, 1);
    for (guint i = 0; i < part->members->len; i++) {
        GraphMember *member = part->members->pdata[i];
        if (learns(part, i)) {
            operating_point_end_step(member->point, &part->network.nodes[i], &member->estimate, 1);
            member->is_known |= graph_flow_has_measured(graph, member);
        }
    }
}

static void measure(CallGraph *graph, uint32_t index, double overdraft, bool *inside)
{
    const GraphMember *member = &graph->members[index];
    const double effort = find_part(graph, index, inside);
    double service_s = 0, settling_s = 0, slowest_s = 0;
    for (uint32_t i = 0; i < graph->count; i++) {
        if (inside[i] && graph->members[i].estimate.rps > 0) {
            service_s = fmax(service_s, graph->members[i].traffic->service_s);
            settling_s = fmax(settling_s, graph->members[i].estimate.settling_s);
            slowest_s = fmax(slowest_s, graph->members[i].traffic->lookup.plan.slowest_s);
        }
    }
    const double warm_up_s = WARM_UP_SERVICES * service_s + settling_s;
    if (graph->spare_effort + overdraft < effort * (warm_up_s + slowest_s + LEAST_MEASURING_S)) {
        return;
    }
    const uint64_t key = random_mix(random_mix(member->traffic->key) + (uint64_t)graph->stepped_ms);
    g_autoptr(Part) part = part_new(graph, inside, key);
    network_warm_up(&part->network, warm_up_s, key);
    run_for(part, slowest_s); /* until slow requests, which came after the warm-up, end too */
    graph->spare_effort -= effort * (warm_up_s + slowest_s);
    while (!member->is_known && operating_point_is_safe(member->point) &&
           graph->spare_effort + overdraft > 0) {
        run_second(part, graph);
        graph->spare_effort -= effort;
    }
}

bool graph_parts_measure(CallGraph *graph)
{
    g_autofree bool *inside = g_new(bool, graph->count);
    const double most_effort = graph_parts_allowance(graph);
    bool any = false;
    for (uint32_t i = 0; i < graph->count; i++) {
        const GraphMember *member = &graph->members[i];
        any |= !member->is_known;
        if (!member->is_known &&
            (!operating_point_is_safe(member->point) || find_part(graph, i, inside) > most_effort)) {
            return false;
        }
    }
    for (uint32_t i = 0; i < graph->count; i++) {
        if (!graph->members[i].is_known) {
            measure(graph, i, AHEAD_S * most_effort, inside);
        }
        if (!graph->members[i].is_known) {
            return false;
        }
    }
    return any;
}
