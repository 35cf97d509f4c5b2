#include "models/traffic/call_graph_flow.h"

#include "models/traffic/flow/lookup_rows.h"

#define MOST_BUSY 0.95 /* of the workers or a pool */

/* The errors of operating points average out, so one that has stood for a share s of the run's requests may
 * have an error of LEAST_ERROR over the root of s. */
#define LEAST_ERROR 0.02
#define MOST_ERROR 0.035
/* Of that, to stop measuring: else a point on the edge would start it again and again. */
#define MARGIN 0.85

/* For the tail. A workload that only some requests reach needs fewer. */
#define LEAST_REQUESTS 12000.0
#define LEAST_RARE_SHARE 0.25

static GraphMember *callee_of(const CallGraph *graph, const Edge *edge)
{
    return &graph->members[graph_callee_index(graph, edge)];
}

void graph_flow_follow_calls(CallGraph *graph)
{
    for (uint32_t i = 0; i < graph->count; i++) {
        const ServerModel *model = graph_member_model(&graph->members[i]);
        const double per_load = model->has_users ? server_model_rps_per_load(model) / model->load_scale : 1;
        graph->members[i].estimate.rps = graph->members[i].own_load * per_load;
        graph->members[i].bunched_rps = 0;
    }
    for (uint32_t i = 0; i < graph->count; i++) {
        const GraphMember *caller = &graph->members[i];
        const NetworkNode *node = &graph->network.nodes[i];
        for (size_t k = 0; k < node->edge_count; k++) {
            const CallModel *call = &node->edges[k].model;
            GraphMember *callee = callee_of(graph, &node->edges[k]);
            const bool at_once =
                call->per_request > 1 && (call->parallel || graph_member_model(callee)->kind == SERVER_QUEUE);
            callee->estimate.rps += caller->estimate.rps * call->per_request;
            callee->bunched_rps += (at_once ? caller->estimate.rps : caller->bunched_rps) * call->per_request;
        }
    }
}

/* For one of so many workers or connections, each held for `hold_s`. INFINITY where that is not steady. */
static double wait_for_one_s(Estimate *estimate, double rps, double servers, double hold_s)
{
    const double busy = rps * hold_s / servers;
    if (busy >= MOST_BUSY) {
        return INFINITY;
    }
    const double slack = 1 - sqrt(busy);
    estimate->settling_s = MAX(estimate->settling_s, hold_s / servers / (slack * slack));
    return capacity_mean_wait_s(busy, servers, hold_s, 1);
}

static double estimate_calls_s(const CallGraph *graph, Estimate *estimate, const NetworkNode *node,
                               double pod_rps)
{
    double sum_s = 0;
    for (size_t k = 0; k < node->edge_count; k++) {
        const CallModel *call = &node->edges[k].model;
        const GraphMember *callee = callee_of(graph, &node->edges[k]);
        if (graph_member_model(callee)->kind == SERVER_HTTP && call->per_request > 0) {
            const double each_s = callee->estimate.latency_s;
            const double wait_s =
                call->pool > 0 ? wait_for_one_s(estimate, pod_rps * call->per_request, call->pool, each_s)
                               : 0;
            estimate->settling_s = MAX(estimate->settling_s, callee->estimate.settling_s);
            estimate->bunched += callee->estimate.bunched;
            sum_s += capacity_calls_in_turn(call) * (each_s + wait_s);
        }
    }
    return sum_s;
}

/* Its callees come first. */
static void estimate_member(const CallGraph *graph, GraphMember *member, const NetworkNode *node)
{
    const Traffic *traffic = member->traffic;
    const ServerModel *model = graph_member_model(member);
    const LookupPlan *plan = &traffic->lookup.plan;
    const LookupRow *row = &g_array_index(traffic->lookup.rows, LookupRow, 0);
    Estimate *estimate = &member->estimate;
    const double pods = traffic->dispatcher.balancer.pods, pod_rps = plan->rps / pods;
    *estimate = (Estimate){.rps = estimate->rps,
                           .odds = plan->utilization / (1 - plan->utilization),
                           .pod_rps = row->capacity_rps,
                           .pods = pods,
                           .bunched = member->bunched_rps / traffic->capacity_rps,
                           .settling_s = capacity_settling_s(
                               &row->use->key.model, &row->endpoint->server.state, pods, plan->utilization)};
    const double calls_s = estimate_calls_s(graph, estimate, node, pod_rps);
    const double hold_s = traffic->service_s - model->calls_s + calls_s;
    const bool holds_workers = calls_s > 0 && model->workers != SERVER_UNLIMITED;
    estimate->latency_s = plan->own_latency_s + calls_s +
                          (holds_workers ? wait_for_one_s(estimate, pod_rps, model->workers, hold_s) : 0);
    estimate->settling_s = MAX(estimate->settling_s, estimate->latency_s);
}

/* Those that have a new plan, and their callers. Returns whether all settle soon. */
static bool estimate(CallGraph *graph)
{
    graph->settling_s = 0;
    for (uint32_t i = graph->count; i-- > 0 && graph->settling_s <= STEADY_SETTLING_S;) {
        GraphMember *member = &graph->members[i];
        const NetworkNode *node = &graph->network.nodes[i];
        member->has_moved = !graph->estimated || member->plans != member->traffic->lookup.plans;
        member->plans = member->traffic->lookup.plans;
        for (size_t k = 0; k < node->edge_count; k++) {
            member->has_moved |= callee_of(graph, &node->edges[k])->has_moved;
        }
        member->is_applied &= !member->has_moved;
        if (member->estimate.rps > 0 && member->has_moved) {
            estimate_member(graph, member, node);
        }
        graph->settling_s =
            MAX(graph->settling_s, member->estimate.rps > 0 ? member->estimate.settling_s : 0);
    }
    return graph->settling_s <= STEADY_SETTLING_S;
}

static inline bool member_is_steady(GraphMember *member, const NetworkNode *node, double span_s,
                                    bool simulating)
{
    Traffic *traffic = member->traffic;
    const ServerModel *model = graph_member_model(member);
    const double rps = member->estimate.rps;
    traffic->settled_rps = traffic->service_s <= 1 ? rps
                                                   : traffic->settled_rps + (rps - traffic->settled_rps) *
                                                                                span_s / traffic->service_s;
    const bool moves = fabs(rps - traffic->settled_rps) > STEADY_CHANGE * rps && (rps > 0 || !simulating);
    /* A backlog's tail is much longer than its variance suggests. */
    const bool follows_backlog = traffic->scales_on_inflight && model->kind == SERVER_QUEUE && rps > 0;
    /* An operating point takes all pods to be as busy, which a split rules out. */
    return !balancer_is_split(&traffic->dispatcher.balancer) && !model->has_users && member->burst == 0 &&
           !moves && !follows_backlog && node->connections.lacking == 0 &&
           (lookup_plan_serves(&traffic->lookup, rps) ||
            lookup_plan(&traffic->lookup, &traffic->dispatcher, rps)) &&
           traffic->lookup.plan.refused_share == 0;
}

bool graph_flow_is_steady(CallGraph *graph, double span_s)
{
    double own_rps = 0;
    for (uint32_t i = 0; i < graph->count; i++) {
        own_rps += graph->members[i].own_load;
    }
    bool steady = own_rps == 0 || own_rps >= LOOKUP_MANY_RPS;
    bool is_planned = graph->estimated;
    for (uint32_t i = 0; i < graph->count && steady; i++) {
        GraphMember *member = &graph->members[i];
        steady = member_is_steady(member, &graph->network.nodes[i], span_s, graph->simulating);
        is_planned &= member->plans == member->traffic->lookup.plans;
    }
    steady = steady && (is_planned || estimate(graph));
    graph->estimated = steady;
    return steady;
}

/* Calls without a pool each take a connection of their own. */
static bool has_connections(const GraphMember *member, const NetworkNode *node, const SteadyState *state)
{
    const int32_t most = graph_member_model(member)->max_connections;
    return most == SERVER_UNLIMITED || node->unpooled_callers == 0 ||
           (double)node->connections.open + 2 * state->most_held * member->estimate.pods <= most;
}

static bool is_known(const CallGraph *graph, const GraphMember *member, OperatingPoint *point, bool measuring)
{
    const double to_come =
        member->estimate.rps * time_to_s(MAX(member->traffic->duration_ms - graph->stepped_ms, 0));
    const double share = (*operating_point_use(point) + 1) / (member->requests + to_come + 1);
    const double error = fmin(LEAST_ERROR / sqrt(share), MOST_ERROR) * (measuring ? MARGIN : 1);
    const double reached = CLAMP(member->estimate.rps / graph->members->estimate.rps, LEAST_RARE_SHARE, 1);
    return operating_point_is_known(point, LEAST_REQUESTS * reached, error);
}

bool graph_flow_has_measured(const CallGraph *graph, const GraphMember *member)
{
    return is_known(graph, member, member->point, true);
}

/* The nearest that is known, else the nearest, else a new one. */
static bool find_point(const CallGraph *graph, GraphMember *member)
{
    if (member->point && operating_point_distance(member->point, &member->estimate) <= 0.5 &&
        is_known(graph, member, member->point, graph->simulating)) {
        return true;
    }
    double least = INFINITY;
    for (guint i = 0; i < member->points->len; i++) {
        OperatingPoint *point = member->points->pdata[i];
        const double distance = operating_point_distance(point, &member->estimate);
        const double rank =
            distance <= 1 ? distance + 2 * !is_known(graph, member, point, graph->simulating) : INFINITY;
        member->point = rank < least ? point : member->point;
        least = MIN(least, rank);
    }
    if (least == INFINITY) {
        member->point = operating_point_new(&member->estimate, graph_member_model(member)->call_count);
        g_ptr_array_add(member->points, member->point);
    }
    return least <= 1;
}

static bool apply_point(GraphMember *member, const NetworkNode *node)
{
    Traffic *traffic = member->traffic;
    const SteadyState *state = operating_point_state(member->point);
    lookup_use_measured(&traffic->lookup, &traffic->dispatcher, state,
                        operating_point_scale(member->point, &member->estimate));
    return lookup_is_safe(&traffic->lookup, graph_member_model(member), state) &&
           has_connections(member, node, state) &&
           (!traffic->scales_on_inflight || lookup_inflight_noise(&traffic->lookup) <= STEADY_INFLIGHT_NOISE);
}

bool graph_flow_find_points(CallGraph *graph)
{
    bool known = true;
    for (uint32_t i = 0; i < graph->count; i++) {
        GraphMember *member = &graph->members[i];
        member->is_known = member->estimate.rps == 0 || member->is_applied || find_point(graph, member);
        known &= member->is_known;
    }
    for (uint32_t i = 0; i < graph->count && known; i++) {
        GraphMember *member = &graph->members[i];
        member->is_applied = known =
            member->estimate.rps == 0 || member->is_applied || apply_point(member, &graph->network.nodes[i]);
    }
    return known;
}

static double held_by(const GraphMember *member)
{
    const Dispatcher *dispatcher = &member->traffic->dispatcher;
    int64_t held = dispatcher->shared.length;
    for (guint i = 0; i < dispatcher->endpoints->len; i++) {
        held += endpoint_at(dispatcher->endpoints, i)->server.held;
    }
    return (double)held;
}

bool graph_flow_matches_servers(const CallGraph *graph)
{
    bool matches = graph->network.pauses.count == 0;
    for (uint32_t i = 0; i < graph->count && matches; i++) {
        const GraphMember *member = &graph->members[i];
        const Traffic *traffic = member->traffic;
        const SteadyMeans *sums = &traffic->lookup.plan.sums;
        const double pods = member->estimate.rps > 0 ? traffic->dispatcher.balancer.pods : 0;
        matches = lookup_servers_are_plain(&traffic->lookup, &traffic->dispatcher) &&
                  held_by(member) <= sums->latency_s + 2 * sqrt(sums->inflight_variance) + pods;
    }
    return matches;
}

static void count_use(GraphMember *member, double requests)
{
    member->requests += requests;
    *operating_point_use(member->point) += requests;
}

void graph_flow_look_up(CallGraph *graph, int64_t second, double span_s)
{
    for (uint32_t i = 0; i < graph->count; i++) {
        GraphMember *member = &graph->members[i];
        Traffic *traffic = member->traffic;
        member->steady_load = member->own_load;
        if (member->estimate.rps == 0) {
            continue;
        }
        lookup_step(&traffic->lookup, &traffic->dispatcher, second, span_s);
        const double requests = member->estimate.rps * span_s, scaled = requests * traffic->lookup.scale;
        count_use(member, requests);
        const NetworkNode *node = &graph->network.nodes[i];
        const CallTotals *each = operating_point_calls(member->point);
        for (size_t k = 0; k < node->edge_count; k++) {
            CallTotals *totals = &node->edges[k].totals;
            totals->calls += requests * node->edges[k].model.per_request;
            totals->tries += requests * node->edges[k].model.per_request;
            totals->latency_s += scaled * each[k].latency_s;
            totals->worker_s += scaled * each[k].latency_s;
            totals->pool_wait_s += scaled * each[k].pool_wait_s;
        }
    }
}

/* A backlog that is draining looks like a steady load, and is no sample of one. Nor are the first
 * seconds after a warm-up, whose requests are not counted: in those, only the quick ones have had time to
 * end. */
static bool has_recovered(const CallGraph *graph)
{
    bool recovered = true;
    for (uint32_t i = 0; i < graph->count && recovered; i++) {
        const Estimate *estimate = &graph->members[i].estimate;
        const double usual = estimate->rps * estimate->latency_s;
        recovered = held_by(&graph->members[i]) <= 2 * usual + 3 * sqrt(usual) + estimate->pods &&
                    time_to_s(graph->stepped_ms - graph->warmed_up_ms) >=
                        graph->members[i].traffic->lookup.plan.slowest_s;
    }
    return recovered;
}

void graph_flow_begin_measuring(CallGraph *graph)
{
    graph->recovered = graph->recovered || has_recovered(graph);
    for (uint32_t i = 0; i < graph->count && graph->recovered; i++) {
        GraphMember *member = &graph->members[i];
        Dispatcher *dispatcher = &member->traffic->dispatcher;
        lookup_take_latencies(&member->traffic->lookup, member->latencies);
        histogram_merge(member->latencies, &dispatcher->outcomes.latencies);
        histogram_clear(&dispatcher->outcomes.latencies);
        if (member->estimate.rps > 0) {
            operating_point_begin_step(member->point, &graph->network.nodes[i]);
        }
    }
}

void graph_flow_end_measuring(CallGraph *graph, double span_s)
{
    for (uint32_t i = 0; i < graph->count && graph->recovered; i++) {
        GraphMember *member = &graph->members[i];
        if (member->estimate.rps > 0) {
            count_use(member, operating_point_end_step(member->point, &graph->network.nodes[i],
                                                       &member->estimate, span_s));
            member->is_applied = false;
        }
    }
}
