/* Finds the workloads that are joined by calls, and gives each such set a graph. */
#include "models/traffic/call_graph.h"
#include "models/traffic/requests/calls.h"
#include "models/traffic/requests/connections.h"

static const ServerModel *model_of(const Traffic *traffic)
{
    return dispatcher_model(&traffic->dispatcher);
}

static size_t root_of(size_t *parents, size_t index)
{
    while (parents[index] != index) {
        index = parents[index] = parents[parents[index]];
    }
    return index;
}

/* Callers before their callees (Kahn). */
static size_t *in_call_order(Traffic **all, size_t count)
{
    g_autofree size_t *callers = g_new0(size_t, count);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < model_of(all[i])->call_count; k++) {
            callers[model_of(all[i])->calls[k].callee]++;
        }
    }
    size_t *order = g_new0(size_t, count), listed = 0;
    for (size_t i = 0; i < count; i++) {
        if (callers[i] == 0) {
            order[listed++] = i;
        }
    }
    for (size_t next = 0; next < listed; next++) {
        const ServerModel *model = model_of(all[order[next]]);
        for (size_t k = 0; k < model->call_count; k++) {
            if (--callers[model->calls[k].callee] == 0) {
                order[listed++] = model->calls[k].callee;
            }
        }
    }
    g_assert(listed == count);
    return order;
}

static void join(Traffic **all, const GArray *indexes)
{
    CallGraph *graph = g_new0(CallGraph, 1);
    graph->count = indexes->len;
    graph->members = g_new0(GraphMember, graph->count);
    g_ref_count_init(&graph->references);
    g_autofree Dispatcher **dispatchers = g_new0(Dispatcher *, graph->count);
    for (uint32_t i = 0; i < graph->count; i++) {
        Traffic *traffic = all[g_array_index(indexes, size_t, i)];
        g_assert(traffic->groups.count == 0);
        traffic->graph = graph;
        g_ref_count_inc(&graph->references);
        dispatchers[i] = &traffic->dispatcher;
        dispatchers[i]->outcomes.node = i;
        graph->members[i] = (GraphMember){.traffic = traffic,
                                          .points = g_ptr_array_new_with_free_func(operating_point_free),
                                          .latencies = g_new0(Histogram, 1)};
    }
    g_autoptr(GArray) callees = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < graph->count; i++) {
        const ServerModel *model = dispatcher_model(dispatchers[i]);
        for (size_t k = 0; k < model->call_count; k++) {
            g_array_append_val(callees, all[model->calls[k].callee]->dispatcher.outcomes.node);
        }
    }
    network_init(&graph->network, dispatchers, graph->count, (const uint32_t *)(void *)callees->data);
    call_graph_unref(graph);
}

void traffic_connect(Traffic **all, size_t count)
{
    g_autofree size_t *parents = g_new(size_t, count);
    for (size_t i = 0; i < count; i++) {
        parents[i] = i;
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < model_of(all[i])->call_count; k++) {
            const size_t callee = root_of(parents, model_of(all[i])->calls[k].callee);
            parents[root_of(parents, i)] = callee;
        }
    }
    g_autofree size_t *order = in_call_order(all, count);
    g_autofree GArray **sets = g_new0(GArray *, count);
    for (size_t i = 0; i < count; i++) {
        GArray **set = &sets[root_of(parents, order[i])];
        *set = *set ? *set : g_array_new(FALSE, FALSE, sizeof(size_t));
        g_array_append_val(*set, order[i]);
    }
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GArray) set = sets[i];
        if (set && set->len > 1) {
            join(all, set);
        }
    }
}

void call_graph_unref(CallGraph *graph)
{
    if (!g_ref_count_dec(&graph->references)) {
        return;
    }
    for (uint32_t i = 0; i < graph->count; i++) {
        g_ptr_array_unref(graph->members[i].points);
        g_free(graph->members[i].latencies);
    }
    network_clear(&graph->network);
    g_free(graph->members);
    g_free(graph);
}

/* What was measured may not hold under the new model, in any member. */
static void forget_points(CallGraph *graph)
{
    for (uint32_t i = 0; i < graph->count && graph->members->traffic->engine == TRAFFIC_FLOW; i++) {
        GraphMember *member = &graph->members[i];
        lookup_take_latencies(&member->traffic->lookup, member->latencies);
        g_ptr_array_set_size(member->points, 0);
        member->point = NULL;
        member->requests = 0;
        member->traffic->lookup.measured = NULL;
    }
    graph->estimated = false;
}

void call_graph_configure(CallGraph *graph, Traffic *traffic)
{
    NetworkNode *node = &graph->network.nodes[traffic->dispatcher.outcomes.node];
    const ServerModel *model = model_of(traffic);
    g_assert(model->call_count == node->edge_count);
    for (size_t i = 0; i < node->edge_count; i++) {
        g_assert(model->calls[i].callee == node->edges[i].model.callee);
        node->edges[i].callee->unpooled_callers +=
            (model->calls[i].pool == 0) - (node->edges[i].model.pool == 0);
        node->edges[i].model = model->calls[i];
    }
    g_autoptr(GArray) pods = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t pod = 0; pod < traffic->groups.memberships->len; pod++) {
        if (g_array_index(traffic->groups.memberships, Membership, pod).group) {
            g_array_append_val(pods, pod);
        }
    }
    connections_configure(&graph->network, node, pods);
    calls_reset_deadlines(&graph->network);
    forget_points(graph);
}

void call_graph_take_latencies(CallGraph *graph, const Traffic *traffic, Histogram *latencies)
{
    Histogram *own = graph->members[traffic->dispatcher.outcomes.node].latencies;
    histogram_merge(latencies, own);
    histogram_clear(own);
}
